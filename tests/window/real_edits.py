"""Follows the manual's steps for edits on real levels, by buttons. It reads ../shared/data.

tests/window/run SCREENSHOT_FOLDER real_edits
"""

import sys
from pathlib import Path

import bpy
import numpy as np
from mathutils import Quaternion
from mathutils.kdtree import KDTree

sys.path.append(str(Path(__file__).parent))
from exchange import choose_file
from screen import (
    DATA,
    OUT,
    drive,
    find,
    in_view,
    module,
    open_tab,
    picture,
    press,
    region,
    show_tab,
)
from symmetry import button


def vertices():
    """Evaluated, in the world, by object."""
    found = {}
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        if instance.object.type == "MESH" and not instance.is_instance:
            places = [instance.matrix_world @ each.co for each in instance.object.data.vertices]
            found[instance.object.name] = np.array(places).reshape(-1, 3)
    return found


def furthest(points, others):
    tree = KDTree(len(others))
    for index, point in enumerate(others):
        tree.insert(point, index)
    tree.balance()
    return max((tree.find(point)[2] for point in points), default=0)


def misplaced(before, signs=(1, 1, 1)):
    after = vertices()
    return [name for name in before if furthest(before[name] * signs, after[name]) > 1e-3]


def mirrored():
    return [obj.name for obj in bpy.context.scene.objects if obj.matrix_world.is_negative]


def select_all(action="SELECT"):
    with in_view():
        bpy.ops.object.select_all(action=action)
        bpy.ops.ed.undo_push()


def open_level(path, *panels):
    yield from press("ESC")
    if path.suffix == ".blend":
        bpy.ops.wm.open_mainfile(filepath=str(path), load_ui=False)
    else:
        bpy.ops.wm.read_homefile(use_empty=True, load_ui=False)
    yield 1
    select_all()
    with in_view():
        if path.suffix == ".glb":
            bpy.ops.import_scene.gltf(filepath=str(path))
        bpy.context.space_data.region_3d.view_rotation = Quaternion((0.94, 0.34, 0, 0)).normalized()
        bpy.ops.view3d.view_selected()
    yield from open_tab()
    yield from show_tab([*panels, "findings"], alone=True)


def reflect():
    yield from open_level(DATA / "levels-3d" / "top_down.blend", "reflect")
    before = vertices()
    yield from button(".reflect(")
    picture("reflected")
    assert (misplaced(before, (-1, 1, 1)), mirrored()) == ([], [])
    yield from press("Z", ctrl=True)
    yield 1
    assert misplaced(before) == []


def repair():
    yield from open_level(DATA / "scenes" / "NegativeScaleTest.glb", "transform")
    before, at_fault = vertices(), mirrored()
    select_all("DESELECT")
    yield from show_tab(["transform"], alone=True)  # The list's own button has the same command.
    yield from button("audit_transforms")
    yield from show_tab(["findings", "transform"], alone=True)
    picture("checked")
    assert at_fault and set(at_fault) <= {obj.name for obj in bpy.context.selected_objects}
    yield from button("repair_transforms")
    picture("repaired")
    assert (misplaced(before), mirrored(), module("results").latest.findings) == ([], [], [])


def bring_back_a_layout():
    yield from open_level(DATA / "levels-3d" / "top_down.blend", "transform", "engine")
    before = vertices()
    with in_view():
        bpy.ops.export_scene.gltf(filepath=str(OUT / "layout.glb"), export_animations=False)
        bpy.ops.transform.rotate("EXEC_DEFAULT", True, value=0.5)
    select_all("DESELECT")
    assert misplaced(before)
    _, y = yield from find("apply_trs")
    sidebar = region("UI")[1]
    yield from press("LEFTMOUSE", sidebar.x + sidebar.width - 48, y)  # The file button.
    yield from choose_file(OUT / "layout.glb", "layout_browser")
    picture("layout")
    assert misplaced(before) == [], misplaced(before)


if __name__ == "__main__":
    bpy.context.preferences.system.viewport_aa = "OFF"  # It is slow without a graphics card.
    drive(reflect, repair, bring_back_a_layout)
