"""The plane's handles, the menus and the dialogs.

tests/window/run SCREENSHOT_FOLDER tab
"""

import runpy
import sys
from math import cos, radians, sin
from pathlib import Path

import bpy
from mathutils import Quaternion, Vector

sys.path.append(str(Path(__file__).parent))
from screen import (
    ROOT,
    click,
    confirm_file_browser,
    drag,
    drive,
    drop,
    find,
    flick,
    in_view,
    latest,
    module,
    on_screen,
    open_tab,
    picture,
    pixels,
    press,
    region,
    run,
    type_text,
    window,
)

DEMO = runpy.run_path(str(ROOT / "scripts" / "demo.py"))
# In pixels, from the center of the handles.
RING, ARROW_HEAD = 60, 108


def set_up():
    with in_view():
        DEMO["build_west_wing"]()
        space = bpy.context.space_data
        space.overlay.show_axis_x = space.overlay.show_axis_y = space.overlay.show_cursor = False
        space.shading.color_type, space.shading.single_color = "SINGLE", (0.2, 0.22, 0.25)
        view = space.region_3d
        view.view_rotation, view.view_perspective = Quaternion(), "ORTHO"
        view.view_location, view.view_distance = (1.6, 0, 0), 13
        bpy.ops.ed.undo_push()
    yield from open_tab()


def choose(name):
    with in_view():
        bpy.ops.object.select_all(action="DESELECT")
        bpy.data.objects[name].select_set(True)
        bpy.context.view_layer.objects.active = bpy.data.objects[name]
        bpy.ops.ed.undo_push()


def plane_is_drawn(name):
    red, green, blue = pixels(name).T
    return ((abs(red - 51) < 8) & (abs(green - 153) < 8) & (blue > 245)).sum() > 400


def last_operator():
    return bpy.context.window_manager.operators[-1].bl_idname.partition("_OT_")[2]


def beside(point, pixels_away, degrees=0):
    x, y = on_screen(point)
    angle = radians(degrees)
    return round(x + pixels_away * cos(angle)), round(y + pixels_away * sin(angle))


def drag_and_drop(name, start, end):
    yield from drag(start, end, ctrl=True)
    picture(name)
    yield from drop(end, ctrl=True)


def choosing_the_plane():
    settings = bpy.context.scene.spirit_level
    choose("Chest.L-col")
    yield 0.5
    assert not plane_is_drawn("first_sight")
    place = yield from find("mirror_plane")
    for wheel in ("WHEELDOWNMOUSE", "WHEELUPMOUSE"):
        yield from press(wheel, *place, ctrl=True)
    yield 0.5
    assert settings.mirror_plane == "WORLD_X"
    assert plane_is_drawn("chosen")
    yield from drag_and_drop(
        "sliding", beside((0, 0, 0), ARROW_HEAD), beside((1.1, 0, 0), ARROW_HEAD)
    )
    assert (settings.mirror_plane, settings.point[:]) == ("CUSTOM", (1, 0, 0)), settings.point[:]
    yield from drag_and_drop("turning", beside((1, 0, 0), RING, 45), beside((1, 0, 0), RING, 136))
    assert settings.normal[:] == (0, 1, 0)
    yield from drag(beside((1, 0, 0), RING, 45), beside((1, 0, 0), RING, 10))
    yield from press("ESC")
    yield from drop((600, 500))
    assert settings.normal[:] == (0, 1, 0)
    yield from click("plane_in_sight")
    yield 0.5
    assert not plane_is_drawn("hidden")
    settings.mirror_plane = "WORLD_X"


def dragging_in_the_redo_panel():
    choose("Chest.L-col")
    x, count = bpy.context.object.location.x, len(bpy.data.objects)
    yield from click(".reflect(")
    yield 1
    assert plane_is_drawn("redo")
    for start, end in ((0, 1), (1, -1)):
        yield from drag_and_drop(
            "redo_sliding", *(beside((at, 0, 0), ARROW_HEAD) for at in (start, end))
        )
        assert abs(bpy.data.objects["Chest.L-col"].location.x - (2 * end - x)) < 1e-5
    picture("redo_dragged")
    yield from press("Z", ctrl=True)
    yield 1
    assert (bpy.data.objects["Chest.L-col"].location.x, len(bpy.data.objects)) == (x, count)
    assert not plane_is_drawn("redo_undone")


def symmetry_axis():
    settings = bpy.context.scene.spirit_level.symmetry
    with in_view():
        settings.symmetry, settings.count = "ROTATION", 3
    yield 1
    assert plane_is_drawn("axis")
    yield from drag_and_drop(
        "axis_sliding", *(beside((0, at, 0), ARROW_HEAD, 90) for at in (0, -2))
    )
    assert settings.point[:] == (0, -2, 0)
    settings.symmetry, settings.count, settings.point = "MIRROR", 4, Vector()
    view = region("WINDOW")[1].data
    top, view.view_rotation = view.view_rotation.copy(), (0.85, 0.42, 0.14, 0.28)
    yield 1
    picture("quadrants")
    view.view_rotation, settings.count, settings.plane_in_sight = top, 2, False


def search(words):
    yield from press("F3")
    yield from type_text(words)
    picture(f"search_{words.replace(' ', '_')}")
    yield from press("RET")
    yield 0.7


def menus():
    choose("Chest.L-col")
    assert run("extract_trs") == {"FINISHED"}
    for words, operator in (
        ("reflect", "reflect"),
        ("paste transform", "apply_trs"),
        ("mirror flip", "reflect"),
        ("fix negative scale", "repair_transforms"),
    ):
        yield from search(words)
        assert last_operator() == operator, words
    yield from press("RIGHTMOUSE", 500, 700)
    yield 0.7
    picture("right_click")
    yield from press("ESC")
    with in_view():
        bpy.context.space_data.show_region_ui = False
    bpy.data.objects["Crate.L-col"].scale.x *= -1
    yield 1
    yield from flick("M", (760, 500), "pie", shift=True, alt=True)
    assert latest().whole
    assert region("UI")[1].width > 1, "the findings did not come into sight"


def changing_the_shortcut():
    keymap = bpy.context.window_manager.keyconfigs.user.keymaps["Object Mode"]
    (item,) = (
        i for i in keymap.keymap_items if getattr(i.properties, "name", "").startswith("SPIRIT")
    )
    item.type, item.shift_ui, item.alt_ui = "F7", False, False
    choose("Chest.L-col")
    yield 0.5
    yield from flick("F7", (440, 500), "pie_on_another_key")
    assert last_operator() == "reflect"
    area = region("WINDOW")[0]
    area.type = "PREFERENCES"
    bpy.context.preferences.active_section = "ADDONS"
    bpy.context.window_manager.addon_search = "Spirit Level"
    with bpy.context.temp_override(window=window(), area=area):
        bpy.ops.preferences.addon_expand(module=module("ui.preferences").Preferences.bl_idname)
    yield 2
    picture("preferences", area)
    area.type = "VIEW_3D"
    yield 1


def dialogs():
    """Each is confirmed as it opens."""
    base, errors = module("operators.base").BaseOperator, []
    say = base.say
    base.say = lambda self, level, text: (
        errors.append(text) if level == "ERROR" else say(self, level, text)
    )
    choose("Crate.L-col")
    for text in ("1 2 3", "1 0 0 0  0 1 0 0  0 0 1 0  4 5 6 1"):
        bpy.context.window_manager.clipboard = text
        if run("apply_trs") == {"RUNNING_MODAL"}:
            yield 0.7
            picture("question")
            yield from press("RET")
    bpy.data.objects["Crate.L-col"].location = bpy.data.objects["Chest.L-col"].location + Vector(
        (0.5, 0, 0)
    )
    for operator in ("separate_selection", "clean_up"):
        if run(operator) == {"RUNNING_MODAL"}:
            yield 0.7
            picture(operator)
            yield from press("RET")
    for operator in (
        "check_level",
        "extract_trs",
        "apply_trs",
        "import_colliders",
        "export_colliders",
    ):
        assert run(operator, browse=True) == {"RUNNING_MODAL"}
        yield from confirm_file_browser()
    base.say = say
    assert not errors, errors


def cancelling_a_dialog():
    choose("Crate.L-col")
    before = bpy.context.object.location[:]
    assert run("separate_selection", at_once=True) == {"RUNNING_MODAL"}
    yield 0.7
    yield from press("ESC")
    assert bpy.context.object.location[:] == before


if __name__ == "__main__":
    drive(
        set_up,
        choosing_the_plane,
        dragging_in_the_redo_panel,
        symmetry_axis,
        cancelling_a_dialog,
        menus,
        changing_the_shortcut,
        dialogs,
    )
