name: Spirit Level
description: Check a game's levels, mark errors in the pull request, and list them all in the job's summary
inputs:
  args:
    description: Paths and flags for `spirit-level check`. With none, it checks the working directory.
    default: ""
  blender:
    description: Whether to install Blender, which only .blend files and compressed glTF need
    default: "false"
  working-directory:
    description: The folder to run in
    default: .
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.13"
        update-environment: false
    - name: Install the libraries that Blender needs
      if: inputs.blender == 'true' && runner.os == 'Linux'
      shell: bash
      run: |
        sudo apt-get update -q
        sudo apt-get install -qy libgl1 libsm6 libxfixes3 libxi6 libxkbcommon0 libxrender1 libxxf86vm1
    - name: Check the levels
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        EXTRA: ${{ inputs.blender == 'true' && '[blender]' || '' }}
        ARGS: ${{ inputs.args }}
      # The arguments are split as a shell splits words, and are never run by one.
      run: |
        "$PYTHON" -P -m venv "$RUNNER_TEMP/spirit-level"
        python="$RUNNER_TEMP/spirit-level/bin/python"
        [ -e "$python" ] || python="$RUNNER_TEMP/spirit-level/Scripts/python"
        "$python" -P -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH$EXTRA"
        "$python" -P -c 'import os, shlex, sys, spirit_level.cli
        sys.argv[1:] = ["check", "--format", "github", *shlex.split(os.environ["ARGS"])]
        spirit_level.cli.run()'
