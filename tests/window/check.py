"""Check Level, Flag Overlaps and Live by their buttons: each rule's picture, and real levels.

tests/window/run SCREENSHOT_FOLDER check
"""

import sys
from pathlib import Path

import bpy
from mathutils import Quaternion

sys.path.append(str(Path(__file__).parent))
from screen import (
    DATA,
    MODULE,
    OUT,
    button,
    drive,
    find,
    finished,
    flagged_pixels,
    in_view,
    interrupt,
    latest,
    module,
    new_file,
    open_tab,
    panels,
    parent_of,
    picture,
    press,
    region,
    run,
    show_tab,
    window,
)

# isort: split
from arena import FAULTS, add, slab, sound_arena

_STRETCHED_BARREL = """[gd_scene format=3]
[sub_resource type="CylinderShape3D" id="1"]
[sub_resource type="BoxShape3D" id="2"]
size = Vector3(12, 1, 12)
[node name="Level" type="StaticBody3D"]
[node name="Floor" type="CollisionShape3D" parent="."]
position = Vector3(0, -1.5, 0)
shape = SubResource("2")
[node name="Barrel" type="StaticBody3D" parent="."]
scale = Vector3(3, 1, 1)
[node name="Shape" type="CollisionShape3D" parent="Barrel"]
shape = SubResource("1")
"""


def look_at_each(name, most=20):
    for number in range(min(most, len(latest().listed))):
        run("step_finding")
        yield 0.3
        picture(f"{name}_{number:02}_{latest().active_findings[0].code}")


def every_rule():
    yield from new_file()
    picture("first_sight")
    with in_view():
        sound_arena()
        for plant in FAULTS.values():
            plant()
        slab("Tile A-col", (-6, -6, 1), (2, 2, 0.2))
        slab("Tile B-col", (-3.995, -6, 1), (2, 2, 0.2))
        slab("Tile C-col", (-8, -6, 1.01), (2, 2, 0.2))
        bpy.ops.ed.undo_push()
    yield from button("check_level(")
    assert {finding.code for finding in latest().whole.report.errors} == set(FAULTS)
    picture("checked")
    yield from look_at_each("error")
    module("check.results").deactivate()
    yield from button("step_finding", "step=1")
    while latest().listed:
        finding = latest().active_findings[0]
        can_fix = module("operators.check_level").fix_of(finding, False)
        yield from button("fix_finding" if can_fix else "accept_pair")
        assert finding.labels not in [left.labels for left in latest().whole.report.errors]
    picture("mended")
    _, y = yield from find("flag_overlaps")
    yield from press("LEFTMOUSE", region("UI")[1].x + 100, y - 32)  # The first heading.
    assert latest().listed
    latest().opened.clear()
    module("check.results").sift()
    run("step_finding", step=-1)
    yield from look_at_each("note")


def every_panel():
    with in_view():
        bpy.ops.spirit_level.add_layer()
    bpy.context.view_layer.objects.active = bpy.data.objects["Crate"]
    module("check.results").list_notes(
        module("notes").Outcome(0, [module("notes").Note("Crate", "was left alone")]).groups
    )
    tops = [name for name in panels() if not parent_of(name)]
    for top in tops[1:]:
        family = [name for name in panels() if top in (name, parent_of(name))]
        yield from show_tab([*family, *(n for n in panels() if parent_of(n) in family)], alone=True)
        picture(f"panel_{top}", region("UI")[1])
    yield from show_tab(tops[:5])


def real_levels():
    for name in ("scenes/scifi_level.blend", "levels-3d/top_down.blend"):
        bpy.ops.wm.open_mainfile(filepath=str(DATA / name), load_ui=False)
        yield 0.5
        yield from open_tab()
        yield from button("check_level(")
        picture(Path(name).stem)
        yield from look_at_each(Path(name).stem, 4)


def imported_scene():
    yield from new_file()
    (path,) = DATA.glob("projects/*/fps/fps_example.tscn")
    with in_view():
        bpy.ops.spirit_level.import_colliders(filepath=str(path))
    yield 0.5
    yield from look_at_each("imported", 2)


def shear_and_scale():
    yield from new_file()
    with in_view():
        sound_arena()
        shelf = add("Shelf", location=(-4, -4, 0), scale=(2.5, 1, 1))
        slab("Box", (0, 0, 0.5), (1, 1, 1), "Wood", parent=shelf, rotation_euler=(0, 0, 0.7))
        bpy.ops.ed.undo_push()
    yield from button("check_level(")
    yield from look_at_each("shear", 1)
    assert latest().active_findings[0].code == "sheared"
    yield from new_file()
    (path := OUT / "barrel.tscn").write_text(_STRETCHED_BARREL)
    with in_view():
        bpy.ops.spirit_level.import_colliders(filepath=str(path))
    yield 0.5
    yield from look_at_each("scale", 1)
    assert latest().active_findings[0].code == "scaled"


def live():
    yield from new_file()
    with in_view():
        slab("Wall-col", (0, 0, 0), (1, 6, 2))
        crate = slab("Crate-col", (1.4, 0, 0), (1, 1, 1), "Wood")
        crate.select_set(True)
        bpy.context.view_layer.objects.active = crate
        view = bpy.context.space_data.region_3d
        view.view_rotation, view.view_perspective = Quaternion(), "ORTHO"
        view.view_location, view.view_distance = (0, 0, 0), 13
    yield from button(".live")
    yield 1
    assert flagged_pixels("clear") < 20
    yield from press("G")
    for x in range(600, 480, -30):
        window().event_simulate("MOUSEMOVE", "NOTHING", x=x, y=500)
        yield 0.2
    yield 0.5
    assert flagged_pixels("dragging") > 300, "the outline did not change color during the drag"
    yield from press("RET", x=500)
    yield from button("step_finding", "step=1")
    picture("overlap")
    yield from button("separate(")
    assert latest().findings == [] and flagged_pixels("separated") < 20


def long_check():
    """Esc keeps the last findings."""
    bpy.context.scene.spirit_level.live = False
    with in_view():
        bpy.ops.mesh.primitive_monkey_add()
    mesh, before = bpy.context.view_layer.objects.active.data, latest().findings
    for index in range(400):
        add(f"Monkey {index}-col", mesh, location=(100 + index, 0, 0), rotation_euler=(index, 1, 0))
    assert run("check_level") == {"RUNNING_MODAL"}
    yield 0
    picture("check_running")
    yield from interrupt()
    assert not window().modal_operators, "Esc did not cancel"
    assert latest().findings is before
    yield from finished()


def disabling():
    handlers = module("check.live")._HANDLERS
    with in_view():
        bpy.ops.preferences.addon_disable(module=MODULE)
    region("WINDOW")[0].tag_redraw()
    yield 0.5
    assert flagged_pixels("disabled") < 20
    assert not any(handler in hooks for hooks, handler in handlers)


if __name__ == "__main__":
    drive(
        every_rule,
        every_panel,
        real_levels,
        imported_scene,
        shear_and_scale,
        live,
        long_check,
        disabling,
    )
