"""An example for Blender with the extension enabled. It exits with 1 if anything is found.

blender --background level.blend --python-exit-code 2 --python scripts/repair_and_check.py
"""

import json
import sys
from pathlib import Path

import bpy

path = Path(bpy.data.filepath).with_suffix(".report.json")
bpy.ops.object.select_all(action="SELECT")
bpy.ops.spirit_level.repair_transforms()
bpy.ops.spirit_level.flag_overlaps(colliders="ALL", filepath=str(path))

findings = json.loads(path.read_text(encoding="utf-8"))["files"][0]["findings"]
for finding in findings:
    print(finding["message"])
sys.exit(1 if findings else 0)
