import json

import bpy
from command_line import spirit_level
from scenes import tile


def test_the_operator_and_the_command_run_the_same_cases(tmp_path):
    tile("A"), tile("B", 0.5)
    bpy.ops.spirit_level.benchmark(invoke_count=10, filepath=str(tmp_path / "timings.json"))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"))
    ours = json.loads((tmp_path / "timings.json").read_text())["timings"]
    theirs = json.loads(
        spirit_level(
            "bench", tmp_path / "level.blend", "--invoke-count", 10, "--format", "json"
        ).stdout
    )["timings"]
    assert [(t["group"], t["name"]) for t in ours] == [(t["group"], t["name"]) for t in theirs]
    assert [t["name"] for t in ours[-3:]] == ["reading", "broad phase", "narrow phase"]
    # mathutils takes a flat triangle to hold a far point.
    assert [(t["group"], t["name"]) for t in ours if t["disagreements"]] == [
        ("Point in triangle", "mathutils")
    ]
