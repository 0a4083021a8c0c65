"""Builds a two-team map by buttons, and reworks it. It reads ../shared/data.

tests/window/run SCREENSHOT_FOLDER symmetry
"""

import runpy
import sys
from pathlib import Path

import bpy
from mathutils import Quaternion

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "tests" / "window"))
from screen import click, drive, finished, in_view, module, open_tab, picture, press, show_tab  # noqa: E402

DEMO = runpy.run_path(str(ROOT / "scripts" / "demo.py"))


def named(name):
    return bpy.data.objects[name]


def status():
    return module("operators.symmetry").watch._status


def work_on(collection):
    layer = bpy.context.view_layer
    layer.active_layer_collection = layer.layer_collection.children[collection]
    with in_view():
        bpy.ops.ed.undo_push()
    yield from open_tab()
    yield from show_tab({"symmetry", "symmetry_copies"}, alone=True)


def select(name):
    with in_view():
        bpy.ops.object.select_all(action="DESELECT")
        named(name).select_set(True)
        bpy.context.view_layer.objects.active = named(name)


def move(name, **step):
    select(name)
    with in_view():
        bpy.ops.transform.translate(
            "EXEC_DEFAULT", True, value=[step.get(axis, 0) for axis in "xyz"]
        )
    yield 1


def button(*words):
    yield from click(*words)
    yield from finished()
    yield 1.5


def two_teams():
    yield from press("ESC")
    with in_view():
        DEMO["build_west_wing"]()
        view = bpy.context.space_data.region_3d
        view.view_rotation = Quaternion((0.94, 0.34, 0, 0)).normalized()
        view.view_location, view.view_distance = (1.5, 0, 0), 17
    yield from work_on("Red Half")
    picture("before")
    yield from button("symmetrize(")
    assert named("Blue_Spawn").active_material.name == "Blue Team"
    picture("symmetrized")

    yield from move("Chest.L-col", y=1)
    with in_view():
        bpy.ops.object.duplicate_move(
            "EXEC_DEFAULT", True, TRANSFORM_OT_translate={"value": (-1.5, 0, 0)}
        )
        select("Bench.L-col")
        bpy.ops.object.delete("EXEC_DEFAULT", True)
    yield 3
    assert status().out_of_date == 3
    picture("out_of_date")
    yield from button("symmetrize(")
    assert (len(bpy.data.objects), "Bench.R-col" in bpy.data.objects) == (49, False)
    yield from press("Z", ctrl=True)
    yield 3
    assert ("Bench.R-col" in bpy.data.objects, status().out_of_date) == (True, 3)
    yield from button("symmetrize(")

    yield from move("Blue_Spawn", y=1)
    yield from move("Red_Spawn", y=-1)
    yield from button("symmetrize(")
    yield 2
    picture("conflict")
    yield from button("resolve_copies", "Blue_Spawn")
    assert named("Blue_Spawn").location.y == -1

    yield from move("USP_Pillar.R", x=0.6, y=0.3)
    yield from button("check_symmetry()")
    yield from show_tab({"findings", "symmetry"}, alone=True)
    yield from button("step_finding", "step=1")
    picture("asymmetric")
    yield from button("fix_asymmetry", "swap=True")
    assert module("results").latest.findings == []
    assert round(named("USP_Pillar.L").location.x, 3) == -3.6
    yield from button("symmetrize(")
    yield 2
    assert status() == (0, True, (), "")
    picture("fixed")


def real_level():
    yield from press("ESC")
    bpy.ops.wm.open_mainfile(
        filepath=str(ROOT.parent / "shared/data/scenes/scifi_level.blend"), load_ui=False
    )
    yield 1
    with in_view():
        for layer in bpy.context.view_layer.layer_collection.children:
            layer.hide_viewport = False
        bpy.ops.object.select_all(action="SELECT")
        bpy.ops.object.move_to_collection(
            collection_index=0, is_new=True, new_collection_name="Wing"
        )
        settings = bpy.context.scene.spirit_level.symmetry
        settings.symmetry, settings.count, settings.point = "ROTATION", 3, (60, 0, 0)
    yield from work_on("Wing")
    yield from button("symmetrize(")
    yield from button("check_symmetry()")
    with in_view():
        bpy.ops.view3d.view_all()
    yield 2
    picture("real_level")
    assert module("results").latest.findings == [], module("results").latest.findings


if __name__ == "__main__":
    bpy.context.preferences.system.viewport_aa = "OFF"  # It is slow without a graphics card.
    drive(two_teams, real_level)
