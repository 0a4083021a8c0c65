- id: spirit-level
  name: Spirit Level
  description: Check the changed levels, and those that use a changed tile set, prefab or model
  entry: spirit-level check
  language: python
  # It checks on all cores itself, and finds the users of all changed files at once.
  require_serial: true
  files: (?i)(\.(tscn|escn|tres|res|meshlib|glb|gltf|glb\.import|gltf\.import|tmx|tmj|tsx|tsj|tx|tj|world|json)|(^|/)spirit-level\.toml)$
  exclude: (^|/)(addons/|\.)
