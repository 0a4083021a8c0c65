"""Follows the manual's steps by buttons, and takes its pictures.

tests/window/run SCREENSHOT_FOLDER manual
"""

import runpy
import sys
from math import radians
from pathlib import Path
from types import SimpleNamespace

import bpy
from bpy_extras.view3d_utils import region_2d_to_location_3d
from mathutils import Euler, Vector

sys.path.append(str(Path(__file__).parent))
from screen import (
    OUT,
    button,
    choose_file,
    click,
    drive,
    find,
    in_view,
    latest,
    module,
    open_tab,
    picture,
    press,
    region,
    show_tab,
)

LEVELS = Path(__file__).resolve().parents[2] / "scripts" / "pictures"
build_red_half = runpy.run_path(str(LEVELS / "fort.py"))["build_red_half"]
write_cave = runpy.run_path(str(LEVELS / "cave.py"))["write_cave"]
WIDTH = 1120


def findings():
    return latest().findings


def named(name):
    return bpy.data.objects[name]


def move(name, **step):
    select(name)
    with in_view():
        offset = [step.get(axis, 0) for axis in "xyz"]
        bpy.ops.transform.translate("EXEC_DEFAULT", True, value=offset)
    yield 0.5


def settings():
    return bpy.context.scene.spirit_level


def select(*names):
    for obj in bpy.context.view_layer.objects:
        obj.select_set(obj.name in names)
    bpy.context.view_layer.objects.active = named(names[0]) if names else None


def shoot(name, height, target, distance, tilt=52, turn=0):
    """The viewport's top right corner, with the target in the middle of what the tab leaves."""
    main, sidebar = region("WINDOW")[1], region("UI")[1]
    view = main.data
    view.view_perspective = "PERSP" if tilt else "ORTHO"
    view.view_rotation = Euler((radians(tilt), 0, radians(turn))).to_quaternion()
    view.view_location, view.view_distance = target, distance
    view.update()
    left, bottom = sidebar.x + sidebar.width - WIDTH, sidebar.y + sidebar.height - height
    middle = (left + sidebar.x) / 2 - main.x, bottom + height / 2 - main.y
    view.view_location += Vector(target) - region_2d_to_location_3d(main, view, middle, target)
    yield from press("ESC", 20, 500)  # Takes the pointer off the buttons.
    yield 1.5
    picture(f"manual_{name}", SimpleNamespace(x=left, y=bottom, width=WIDTH, height=height))


def new_plain_file():
    yield from press("ESC")
    bpy.ops.wm.read_homefile(use_empty=True, load_ui=False)
    yield 1
    space = region("WINDOW")[0].spaces.active
    space.show_region_toolbar = space.show_region_tool_header = space.show_gizmo_navigate = False
    for part in ("floor", "ortho_grid", "axis_x", "axis_y", "cursor", "text", "relationship_lines"):
        setattr(space.overlay, f"show_{part}", False)
    bpy.context.preferences.system.viewport_aa = "FXAA"
    space.shading.show_shadows, space.shading.shadow_intensity = True, 0.3
    space.shading.studio_light, space.lens, space.clip_start = "outdoor.sl", 80, 1
    yield from open_tab()


def start_with_red_half(*panels):
    yield from new_plain_file()
    with in_view():
        build_red_half()
        layer = bpy.context.view_layer
        layer.active_layer_collection = layer.layer_collection.children["Red Half"]
        bpy.ops.ed.undo_push()
    yield from show_tab(panels, alone=True)


def mirror_a_map():
    yield from start_with_red_half("symmetry")
    yield from button("symmetrize(")
    assert named("Blue_Spawn").active_material.name == "Blue Team"
    yield from move("Red_Tree2", y=-0.3)
    yield from button("symmetrize(")
    yield from move("Cover2.R-col", x=1.6, y=-0.8)
    yield from button("check_symmetry()")
    yield from show_tab(["check", "symmetry"], alone=True)
    yield from button("step_finding", "step=1")
    yield from shoot("symmetry", 545, (0, -0.5, -1), 63, tilt=42)
    yield from button("fix_asymmetry", "swap=False")
    assert (findings(), round(named("Cover2.R-col").location.x, 4)) == ([], 5)


def clear_findings():
    half = bpy.data.collections["Red Half"]
    named("Red_Ground").spirit_level.shape = "OUTLINE"
    half.objects.link(start := bpy.data.objects.new("Red_PlayerStart", None))
    half.objects.link(named("Crate2.L-col").copy())
    rug = bpy.data.objects.new("Red_Rug", named("Cover1.L-col").data.copy())
    rug.data.materials[0] = bpy.data.materials["Red Team"]
    rug.location, rug.scale = (-6.5, -4.5, -0.1), (2, 0.7, 0.1)
    half.objects.link(rug)
    start.location = (-5, 3.2, 0)
    yield from show_tab(["check", "reflect", "symmetry", "transform"], alone=True)
    yield from button("symmetrize(")
    yield from button("check_level(")
    assert [f.code for f in latest().whole.report.errors] == ["duplicate", "stuck", "flicker"]
    yield from show_tab(["check", "reflect", "symmetry", "transform"], alone=True)
    yield from button("step_finding", "step=1")
    yield from button("step_finding", "step=1")
    select()
    yield from shoot("overview", 790, (0.3, 0, 0), 61, tilt=44, turn=-14)
    yield from show_tab(["check"], alone=True)
    yield from shoot("findings", 400, (-5, 3.2, 0.9), 20, tilt=62, turn=35)
    for _ in range(3):
        yield from button("fix_finding")
    assert latest().whole.report.errors == []


def walkthrough():
    """The steps of docs/walkthrough.md in Blender. It leaves both exports among the pictures."""
    yield from new_plain_file()
    with in_view():
        bpy.context.scene.collection.children.link(bpy.data.collections.new("Red"))
        layer = bpy.context.view_layer
        layer.active_layer_collection = layer.layer_collection.children["Red"]
        for name, size, location in (
            ("Floor-col", (20, 12, 1), (0, 0, -0.5)),
            ("Red_Wall-col", (1, 6, 3), (-6, 0, 1.4)),
            ("Red_Crate-convcol", (1, 1, 1), (-3, 2, 0.5)),
        ):
            bpy.ops.mesh.primitive_cube_add(size=1, location=location, scale=size)
            layer.objects.active.name = name
        bpy.ops.object.empty_add(location=(-6, 0, 0))
        layer.objects.active.name = "Red_Spawn"
        bpy.ops.ed.undo_push()
    yield from show_tab(["check", "symmetry"], alone=True)
    yield from button("symmetrize(")
    assert len(bpy.data.objects) == 7
    yield from button("check_level(")
    (error,) = latest().whole.report.errors
    assert error.code == "stuck" and "2 sides" in error.message
    _, y = yield from find("flag_overlaps")
    yield from press("LEFTMOUSE", region("UI")[1].x + 100, y - 55)  # The row under the heading.
    assert latest().active_findings == [error]
    yield from shoot("walkthrough", 420, (0, 0, 0.3), 62, tilt=64, turn=22)
    yield from button("fix_finding")
    assert [finding.severity for finding in findings()] == ["note"]
    assert abs(named("Blue_Spawn").location.x + named("Red_Spawn").location.x) < 1e-5
    export("arena.glb")
    with in_view():
        named("Red_Crate-convcol").location.y = -2
        bpy.ops.mesh.primitive_cube_add(size=1, location=(-8, 4, 1), scale=(1, 1, 2))
        layer.objects.active.name = "Red_Pillar-col"
        bpy.ops.ed.undo_push()
    yield from button("symmetrize(")
    assert named("Blue_Crate-convcol").location.y == -2
    export("arena_again.glb")


def export(name):
    with in_view():
        bpy.ops.export_scene.gltf(filepath=str(OUT / name), export_extras=True, export_apply=True)


def reflect():
    yield from start_with_red_half("reflect", "reflect_options")
    select("Red_Keep", "Red_Flag")
    wanted = {"Red_Keep", "Red_Flag", "Red_Ground"}
    bpy.data.batch_remove([obj for obj in bpy.data.objects if obj.name not in wanted])
    named("Red_Ground").location = (-6, 2, 0)
    named("Red_Ground").scale = (1.3, 0.5, 0.5)
    settings().mirror_plane, settings().point = "CUSTOM", (-6, 2, 0)
    yield from button("duplicate")
    yield from button(".reflect(")
    assert (len(bpy.data.objects), bpy.context.object.scale[:]) == (5, (1, 1, 1))
    yield from shoot("reflect", 480, (-6, 2, 1.3), 36, tilt=62, turn=4)


def repair_transforms():
    yield from start_with_red_half("transform")
    named("Red_Flag").scale.x = named("Red_Tower2").scale.y = -1
    crate, cover = named("Crate1.L-col"), named("Cover1.L-col")
    crate.parent, crate.location, cover.scale.y = cover, (-1.7, 0, 0), 1.7
    yield from button("audit_transforms")
    assert sorted(each.code for each in findings()) == ["mirrored", "mirrored", "sheared"]
    yield from show_tab(["check", "transform"], alone=True)
    yield from shoot("repair", 480, (-7.5, -1, 0), 56, tilt=50, turn=30)
    yield from button("repair_transforms")
    assert findings() == []


def move_transforms():
    yield from start_with_red_half("transform", "engine")
    select("Cover2.L-col")
    settings().convention = "GODOT"
    yield from button("extract_trs")
    assert bpy.context.window_manager.clipboard.startswith("Transform3D(")
    path = OUT / "fort.tscn"
    path.write_text(
        '[gd_scene format=3]\n[node name="Fort" type="Node3D"]\n'
        '[node name="Cover2_L" type="MeshInstance3D" parent="."]\n'
        "transform = Transform3D(0.8, 0, 0.6, 0, 1, 0, -0.6, 0, 0.8, -5.5, 0, -3)\n"
    )
    _, y = yield from find("apply_trs")
    sidebar = region("UI")[1]
    yield from press("LEFTMOUSE", sidebar.x + sidebar.width - 48, y)  # The file button.
    yield from choose_file(path)
    assert named("Cover2.L-col").location[:] == (-5.5, 3, 0)
    yield from shoot("transforms", 480, (-6.5, 3, 1), 28, tilt=58, turn=25)


def export_colliders():
    yield from new_plain_file()
    yield from show_tab(["exchange"], alone=True)
    settings().pixel_scale, settings().plane = 16, "XY"
    yield from click("import_colliders")
    yield from choose_file(write_cave(OUT / "cave.tmx"))
    yield from button(".merge")
    settings().convex = 8
    yield from button("preview_export")
    select()
    shading = region("WINDOW")[0].spaces.active.shading
    shading.show_shadows, shading.light = False, "FLAT"
    shading.color_type, shading.single_color = "SINGLE", (0.2, 0.21, 0.23)
    yield from shoot("export", 360, (16, -6, 0), 59, tilt=0)
    yield from click("export_colliders")
    yield from choose_file(OUT / "cave.tscn")
    shapes = (OUT / "cave.tscn").read_text().count('type="Collision')
    assert module("exchange.preview").preview.summary.endswith(f"as {shapes} shapes")


if __name__ == "__main__":
    drive(
        walkthrough,
        mirror_a_map,
        clear_findings,
        reflect,
        repair_transforms,
        move_transforms,
        export_colliders,
    )
