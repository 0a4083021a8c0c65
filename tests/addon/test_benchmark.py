import json
from itertools import count

import bpy
from command_line import spirit_level
from layouts import drawn
from scenes import primitive, tile

from spirit_level.addon.check import costs
from spirit_level.addon.check.live import monitor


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


def test_the_costliest_collider_is_the_one_in_most_tests_and_a_click_selects_it(
    tmp_path, monkeypatch
):
    # On a clock that ticks when it is read, a collider's cost is its number of tests.
    monkeypatch.setattr(costs, "perf_counter", count().__next__)
    tile("Floor", size=20)
    for index in range(8):
        tile(f"Crate {index}", 2 * index - 8).hide_viewport = index == 0
    primitive("cube", "Not marked")
    bpy.ops.spirit_level.flag_overlaps()
    checked = monitor.level
    bpy.ops.spirit_level.benchmark(cases={"SCENE"}, filepath=str(tmp_path / "timings.json"))
    saved = json.loads((tmp_path / "timings.json").read_text())
    scene = saved["scene"]
    assert (scene["colliders"], scene["costliest"][0]["name"]) == (9, "Floor")
    assert scene["seconds"] == sum(timing["seconds"] for timing in saved["timings"])
    bpy.context.view_layer.update()
    assert (monitor.level, monitor.out_of_date) == (checked, False)
    buttons = [i for i in drawn(bpy.types.SPIRIT_LEVEL_PT_benchmark_scene) if i.kind == "operator"]
    assert [button.text for button in buttons] == [cost["name"] for cost in scene["costliest"]]
    assert bpy.ops.spirit_level.show_costly(name="Floor") == {"FINISHED"}
    assert bpy.ops.spirit_level.show_costly(name="Crate 0") == {"CANCELLED"}
    assert [obj.name for obj in bpy.context.selected_objects] == ["Floor"]
