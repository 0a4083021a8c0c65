"""Uses the installed extension in a real Blender window, as a user would. Needs ImageMagick.

blender --enable-event-simulate --python tests/window/drive.py -- SCREENSHOT_FOLDER
"""

import os
import runpy
import subprocess
import sys
import traceback
from pathlib import Path

import bpy
import numpy as np
from mathutils import Quaternion

MODULE = "bl_ext.user_default.spirit_level"
OUT = Path(sys.argv[-1])
DEMO = runpy.run_path(str(Path(__file__).resolve().parents[2] / "scripts" / "demo.py"))


class ErrorLog:
    """Blender prints what goes wrong in a panel, a timer or a draw handler, and carries on."""

    text = ""

    def write(self, text):
        ErrorLog.text += text
        return sys.__stderr__.write(text)

    def flush(self):
        sys.__stderr__.flush()


def window():
    return bpy.context.window_manager.windows[0]


def region(kind):
    area = next(area for area in window().screen.areas if area.type == "VIEW_3D")
    return area, next(region for region in area.regions if region.type == kind)


def in_view():
    area, main = region("WINDOW")
    return bpy.context.temp_override(window=window(), area=area, region=main)


def press(key, x=600, y=500, **held):
    window().event_simulate("MOUSEMOVE", "NOTHING", x=x, y=y)
    yield 0.15
    for value in ("PRESS", "RELEASE"):
        window().event_simulate(key, value, x=x, y=y, **held)
        yield 0.1
    yield 0.3


def pixels(name):
    """Blender's own screenshot is black on a virtual display."""
    path = OUT / f"{name}.png"
    subprocess.run(["import", "-window", "root", "-depth", "8", f"PNG24:{path}"], check=True)
    raw = subprocess.run(["convert", path, "rgb:-"], check=True, capture_output=True).stdout
    return np.frombuffer(raw, np.uint8).reshape(-1, 3).astype(int)


def red_pixels(name):
    red, green, blue = pixels(name).T
    return int(((red > 230) & (green < 45) & (blue < 45)).sum())


def show_tab(open_panels):
    """Python cannot unfold a panel, so those wanted are registered again under a new name."""
    panels = [
        cls
        for cls in sys.modules[f"{MODULE}.addon.registration"]._CLASSES
        if "_PT_" in cls.__name__
    ]
    for cls in reversed(panels):
        bpy.utils.unregister_class(cls)
    for cls in panels:
        name = cls.__name__.partition("_PT_")[2]
        cls.bl_idname = f"{cls.__name__}_{len(open_panels)}"
        cls.bl_options = set() if name in open_panels else {"DEFAULT_CLOSED"}
        if hasattr(cls, "bl_parent_id"):
            cls.bl_parent_id = f"{cls.bl_parent_id.rstrip('0123456789_')}_{len(open_panels)}"
        bpy.utils.register_class(cls)
    region("UI")[0].tag_redraw()
    yield 0.7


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
    yield 1
    region("UI")[1].active_panel_category = "Spirit Level"
    yield 0.5


def run(operator, **options):
    with in_view():
        return getattr(bpy.ops.spirit_level, operator)("INVOKE_DEFAULT", True, **options)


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
    assert red_pixels("clear") < 20
    yield from press("G")
    for x in range(600, 480, -20):
        window().event_simulate("MOUSEMOVE", "NOTHING", x=x, y=500)
        yield 0.2
    yield 0.5
    assert red_pixels("dragging") > 300, "the outline did not turn red during the drag"
    yield from press("RET", x=500)
    yield from press("Z", ctrl=True)
    yield 1.5
    assert red_pixels("undone") < 20, "the outline stayed red after undo"
    bpy.data.objects["Crate.L-col"].location.x -= 1


def reflect_and_flag():
    with in_view():
        bpy.ops.object.select_all(action="SELECT")
    bpy.context.scene.spirit_level.duplicate = True
    assert run("reflect") == run("flag_overlaps") == {"FINISHED"}
    with in_view():
        bpy.ops.object.select_all(action="DESELECT")
    bpy.data.objects["Bench.R-col"].select_set(True)
    bpy.context.view_layer.objects.active = bpy.data.objects["Bench.R-col"]
    yield 1
    assert red_pixels("overview") > 1000


def click(x, y):
    """In pixels from the top left of the screenshots."""
    yield from press("LEFTMOUSE", x, window().height - y)
    yield 0.6


def buttons():
    """The places are those of the default layout in a window of 1600 by 1000."""
    objects, settings = bpy.data.objects, bpy.context.scene.spirit_level
    lists = bpy.context.window_manager.spirit_level
    yield from click(1150, 714)  # The second finding.
    assert {obj.name for obj in bpy.context.selected_objects} == {
        lists.findings[1].first,
        lists.findings[1].second,
    }
    pixels("framed")
    yield from click(1110, 834)  # Separate.
    assert len(lists.findings) == 2
    yield from click(1150, 693)
    yield from click(1230, 834)  # Accept.
    assert len(settings.accepted) == len(lists.findings) == 1
    yield from click(1170, 860)  # Select Duplicates.
    assert not bpy.context.selected_objects
    objects["Chest.L-col"].scale.y *= -1
    yield from click(1110, 298)  # Audit.
    yield from click(1230, 298)  # Repair.
    assert min(objects["Chest.L-col"].scale) > 0
    yield from click(1170, 204)  # Reflect.
    assert bpy.context.selected_objects[0].name == "Chest.R-col.001"
    yield from click(100, 882)  # Unfold the redo panel.
    pixels("redo")
    yield from click(183, 856)  # Its Duplicate tick, off and on again.
    assert "Chest.R-col.001" not in bpy.data.objects  # Undo has freed what was held above.
    yield from click(183, 856)
    assert "Chest.R-col.001" in bpy.data.objects
    yield from click(1160, 443)  # Flag Overlaps.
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
    assert run("reflect", duplicate=False) == {"FINISHED"}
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
    yield from click(1110, 815)  # Copy.
    assert bpy.context.window_manager.clipboard.startswith("UnityEditor")
    yield from click(1210, 815)  # Paste.
    assert bpy.context.window_manager.operators[-1].name == "Apply TRS"
    settings.show_plane = False
    yield from show_tab(["colliders", "marking", "rules", "layers", "accepted"])
    pixels("colliders")
    yield from click(1272, 685)  # Add a layer.
    yield from click(1272, 705)  # Remove it.
    yield from click(1272, 857)  # Remove an accepted pair.
    assert (len(settings.layers), len(settings.accepted)) == (1, 1)
    yield from click(1170, 331)  # Mark or Unmark Selected.
    assert bpy.context.object.spirit_level.shape == "NONE"


def benchmark():
    latest = sys.modules[f"{MODULE}.addon.results"].latest
    yield from show_tab(["benchmark"])
    bpy.context.scene.spirit_level.invoke_count = 100_000
    yield from click(1150, 379)  # Run.
    yield 3
    pixels("benchmark_running")
    assert 0 < latest.benchmark_progress < 1
    yield from press("ESC")
    assert latest.benchmark_progress is None, "Esc did not cancel"
    run("benchmark", invoke_count=500)
    while latest.benchmark_progress is not None:
        yield 0.5
    yield 0.5
    pixels("benchmark_done")
    assert len(latest.timings) == 40
    yield from click(1250, 379)  # Copy the results.
    assert '"timings"' in bpy.context.window_manager.clipboard
    for operator in ("export_benchmark", "flag_overlaps", "extract_trs", "apply_trs"):
        path = OUT / f"{operator.replace('apply', 'extract')}.json"
        assert run(operator, browse=True, filepath=str(path)) == {"RUNNING_MODAL"}
        yield 2
        browser = bpy.context.window_manager.windows[-1]
        with bpy.context.temp_override(window=browser, area=browser.screen.areas[0]):
            bpy.ops.file.execute()
        yield 1.5
        assert path.exists()


def disabling():
    live = sys.modules[f"{MODULE}.addon.live"]
    with in_view():
        bpy.ops.preferences.addon_disable(module=MODULE)
    region("WINDOW")[0].tag_redraw()
    yield 1
    assert red_pixels("disabled") < 20
    assert not any(map(bpy.app.timers.is_registered, (live._refresh_now, live._refresh_when_idle)))
    assert not any(handler in hooks for hooks, handler in live._HANDLERS)


def drive(*scenes):
    steps = (pause for scene in scenes for pause in scene())

    def advance():
        try:
            return next(steps)
        except StopIteration:
            failed = "Traceback" in ErrorLog.text
        except Exception:
            pixels("failure")
            failed = traceback.print_exc() or True
        print("window test:", "FAILED" if failed else "passed", flush=True)
        os._exit(failed)

    sys.stderr = ErrorLog()
    bpy.app.timers.register(advance, first_interval=2, persistent=True)


if __name__ == "__main__":
    drive(set_up, live_overlay, reflect_and_flag, buttons, rig, every_panel, benchmark, disabling)
