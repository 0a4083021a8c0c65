"""Uses the installed extension in a real Blender window, as a user would. Needs ImageMagick.

blender --enable-event-simulate --python tests/window/drive.py -- SCREENSHOT_FOLDER
"""

import runpy
import sys
from pathlib import Path

import bpy
from mathutils import Quaternion

sys.path.append(str(Path(__file__).parent))
from screen import (
    MODULE,
    OUT,
    click,
    confirm_file_browser,
    drive,
    find,
    finished,
    flagged_pixels,
    in_view,
    interrupt,
    module,
    more_fixes,
    open_tab,
    pixels,
    press,
    region,
    run,
    show_tab,
    window,
)

DEMO = runpy.run_path(str(Path(__file__).resolve().parents[2] / "scripts" / "demo.py"))


def set_up():
    yield from press("ESC")
    with in_view():
        DEMO["build_west_wing"]()
        space = bpy.context.space_data
        space.show_region_ui, space.overlay.show_axis_x, space.overlay.show_axis_y = (
            True,
            False,
            False,
        )
        space.overlay.show_cursor = False
        space.shading.color_type, space.shading.single_color = "SINGLE", (0.2, 0.22, 0.25)
        view = space.region_3d
        view.view_rotation, view.view_perspective = Quaternion(), "ORTHO"
        view.view_location, view.view_distance = (1.6, 0, 0), 13
        bpy.ops.ed.undo_push()
    yield from open_tab()


def live_overlay():
    scene, objects = bpy.context.scene, bpy.data.objects
    objects["Crate.L-col"].location.x += 1
    scene.spirit_level.live = True
    with in_view():
        bpy.ops.object.select_all(action="DESELECT")
    objects["Chest.L-col"].select_set(True)
    bpy.context.view_layer.objects.active = objects["Chest.L-col"]
    with in_view():
        bpy.ops.ed.undo_push()
    yield 1.5
    assert flagged_pixels("clear") < 20
    yield from press("G")
    for x in range(600, 480, -20):
        window().event_simulate("MOUSEMOVE", "NOTHING", x=x, y=500)
        yield 0.2
    yield 0.5
    assert flagged_pixels("dragging") > 300, "the outline did not change colour during the drag"
    yield from press("RET", x=500)
    yield from press("Z", ctrl=True)
    yield 1.5
    assert flagged_pixels("undone") < 20, "the outline stayed flagged after undo"
    bpy.data.objects["Crate.L-col"].location.x -= 1


def reflect_and_flag():
    with in_view():
        bpy.ops.object.select_all(action="SELECT")
    bpy.context.scene.spirit_level.duplicate = True
    assert run("reflect", at_once=True) == run("flag_overlaps", at_once=True) == {"FINISHED"}
    with in_view():
        bpy.ops.object.select_all(action="DESELECT")
    bpy.data.objects["Bench.R-col"].select_set(True)
    bpy.context.view_layer.objects.active = bpy.data.objects["Bench.R-col"]
    yield 1
    assert flagged_pixels("overview") > 1000


def buttons():
    objects, settings = bpy.data.objects, bpy.context.scene.spirit_level
    lists = bpy.context.window_manager.spirit_level
    yield from show_tab(["findings"])
    x, y = yield from find("step_finding", "step=-1")
    yield from press("LEFTMOUSE", x, y + 168)  # A row of the list.
    row = lists.findings[lists.active_finding]
    assert lists.active_finding >= 0
    assert {obj.name for obj in bpy.context.selected_objects} == {row.first, row.second}
    pixels("framed")
    yield from click("separate(")
    yield from finished()
    assert len(lists.findings) == 2
    yield from click("accept_pair")
    assert len(settings.accepted) == len(lists.findings) == 1
    yield from more_fixes("TWO")  # Select Duplicates.
    assert not bpy.context.selected_objects
    yield from show_tab(["reflect", "transform", "colliders"])
    objects["Chest.L-col"].scale.y *= -1
    yield from click("audit_transforms")
    yield from click("repair_transforms")
    yield from finished()
    assert min(objects["Chest.L-col"].scale) > 0
    yield from click(".reflect(")
    yield from finished()
    assert bpy.context.selected_objects[0].name == "Chest.R-col.001"
    # The redo panel's places are those of the default layout in a window of 1600 by 1000.
    yield from press("LEFTMOUSE", 100, window().height - 882)
    pixels("redo")
    for ticked in (False, True):  # Its Duplicate tick.
        yield from press("LEFTMOUSE", 183, window().height - 781)
        yield 0.6
        assert ("Chest.R-col.001" in bpy.data.objects) == ticked
    yield from click("flag_overlaps")
    yield from finished()
    assert "Chest.R-col" in {obj.name for obj in bpy.context.selected_objects}
    bpy.context.window_manager.clipboard = "1 2 3"
    assert run("apply_trs") == {"RUNNING_MODAL"}, "bare numbers must raise a question"
    yield 0.7
    pixels("question")
    yield from press("ESC")


def rig():
    """Baking an armature enters Edit Mode on a scratch scene, which the window must not notice."""
    with in_view():
        bpy.ops.object.armature_add()
    assert run("reflect", at_once=True, duplicate=False) == {"FINISHED"}
    yield 0.5
    assert (bpy.context.mode, len(bpy.data.scenes)) == ("OBJECT", 1)
    with in_view():
        bpy.ops.object.delete()
    bpy.data.objects["Bench.R-col"].select_set(True)
    bpy.context.view_layer.objects.active = bpy.data.objects["Bench.R-col"]


def every_panel():
    settings = bpy.context.scene.spirit_level
    settings.convention, settings.mirror_plane, settings.show_plane = "UNITY", "CUSTOM", True
    settings.normal = (1, 0.3, 0.5)
    yield from show_tab(["reflect", "reflect_options", "transform", "engine"])
    pixels("transform")
    assert run("add_layer") == run("accept_pair") == {"FINISHED"}
    yield from click("extract_trs")
    assert bpy.context.window_manager.clipboard.startswith("UnityEditor")
    yield from click("apply_trs")
    assert bpy.context.window_manager.operators[-1].name == "Paste Transform"
    settings.show_plane = False
    yield from show_tab(["collider_settings", "marking", "rules", "layers", "accepted"])
    pixels("colliders")
    yield from show_tab(["collider_settings", "layers", "accepted"])
    yield from click("add_layer")
    yield from click("remove_layer")
    yield from click("remove_accepted_pair")
    assert (len(settings.layers), len(settings.accepted)) == (1, 1)
    yield from click("assign_layer")
    yield from show_tab(["collider_settings", "marking"])
    yield from click("mark_fixed")
    yield from click("mark_colliders")
    marked = bpy.context.object.spirit_level
    assert (marked.shape, marked.layer, marked.fixed) == ("NONE", "Layer 1", True)


def benchmark():
    latest = module("results").latest
    yield from show_tab(["benchmark", "benchmark_scene", "benchmark_triangle"])
    bpy.context.scene.spirit_level.invoke_count = 100_000
    yield from click(".benchmark(")
    yield 2
    pixels("benchmark_running")
    assert window().modal_operators
    yield from press("ESC")
    assert not (window().modal_operators or latest.benchmark.timings), "Esc did not cancel"
    bpy.context.scene.spirit_level.property_unset("invoke_count")
    yield from click(".benchmark(")
    while window().modal_operators:
        yield 0.2
    yield 0.5
    pixels("benchmark_done")
    assert len(latest.benchmark.timings) == 40
    yield from click("show_costly")
    assert [o.name for o in bpy.context.view_layer.objects.selected] == [
        latest.benchmark.scene.costliest[0].name
    ]
    for name in ("options", "pairs", "matrices", "broad_phase"):
        yield from show_tab(["benchmark", f"benchmark_{name}"])
        pixels(f"benchmark_{name}")
    run("export_benchmark")
    assert '"timings"' in bpy.context.window_manager.clipboard
    for operator in ("export_benchmark", "flag_overlaps", "extract_trs", "apply_trs"):
        path = OUT / f"{operator.replace('apply', 'extract')}.json"
        assert run(operator, browse=True, filepath=str(path)) == {"RUNNING_MODAL"}
        yield from confirm_file_browser()
        assert path.exists()


def long_check():
    """Esc keeps the settings, the selection and the last findings, and every object's place."""
    latest, layer = module("results").latest, bpy.context.view_layer
    bpy.context.scene.spirit_level.live = False  # Or it would check the new objects itself.
    with in_view():
        bpy.ops.mesh.primitive_monkey_add()
    monkey = layer.objects.active
    for index in range(300):
        copy = monkey.copy()
        copy.name, copy.location.x = f"Monkey {index}-col", 100 + index
        copy.rotation_euler = index, index / 3, 0
        bpy.context.scene.collection.objects.link(copy)
    with in_view():
        bpy.ops.object.select_all(action="DESELECT")
    monkey.select_set(True)
    before = latest.findings
    assert run("flag_overlaps", colliders="ALL", remember=True) == {"RUNNING_MODAL"}
    yield 0
    pixels("check_running")
    yield from interrupt()
    assert not window().modal_operators, "Esc did not cancel"
    assert (latest.findings is before, list(layer.objects.selected)) == (True, [monkey])
    assert bpy.context.scene.spirit_level.colliders == "MARKED"
    run("flag_overlaps")
    while window().modal_operators:
        yield 0.2
    pixels("check_done")
    assert len(layer.objects.selected) >= 300
    places = [obj.location[:] for obj in layer.objects]
    assert run("separate") == {"RUNNING_MODAL"}
    while places == [obj.location[:] for obj in layer.objects]:
        yield 0
    yield from interrupt()
    assert places == [obj.location[:] for obj in layer.objects], "Esc did not take Separate back"


def disabling():
    live = module("live")
    with in_view():
        bpy.ops.preferences.addon_disable(module=MODULE)
    region("WINDOW")[0].tag_redraw()
    yield 1
    assert flagged_pixels("disabled") < 20
    assert not any(map(bpy.app.timers.is_registered, (live._refresh_now, live._refresh_when_idle)))
    assert not any(handler in hooks for hooks, handler in live._HANDLERS)


if __name__ == "__main__":
    drive(
        set_up,
        live_overlay,
        reflect_and_flag,
        buttons,
        rig,
        every_panel,
        benchmark,
        long_check,
        disabling,
    )
