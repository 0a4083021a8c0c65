"""The shortest visit: installs the zip, presses Check Level and a fix, and undoes that.

tests/window/run SCREENSHOT_FOLDER
"""

import sys
from pathlib import Path

import bpy

sys.path.append(str(Path(__file__).parent))
from screen import button, drive, flagged_pixels, in_view, latest, new_file, press

# isort: split
from arena import FAULTS, sound_arena


def check_and_fix():
    yield from new_file()
    with in_view():
        sound_arena()
        FAULTS["stuck"]()
        bpy.ops.ed.undo_push()
    stuck_at = bpy.data.objects["Red Spawn"].location[:]
    yield from button("check_level(")
    assert [finding.code for finding in latest().whole.report.errors] == ["stuck"]
    yield from button("step_finding", "step=1")
    assert flagged_pixels("stuck") > 200, "the player is not drawn at the spawn"
    yield from button("fix_finding")
    assert not latest().whole.report.errors
    assert bpy.data.objects["Red Spawn"].location[:] != stuck_at
    yield from press("Z", ctrl=True)
    yield 0.5
    assert bpy.data.objects["Red Spawn"].location[:] == stuck_at


if __name__ == "__main__":
    drive(check_and_fix)
