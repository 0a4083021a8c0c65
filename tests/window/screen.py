"""Working a real Blender window as a user would. Needs ImageMagick, and --enable-event-simulate.

Each step is a generator that yields the seconds to wait, since Blender must run meanwhile.
"""

import os
import subprocess
import sys
import traceback
from pathlib import Path

import bpy
import numpy as np

MODULE = "bl_ext.user_default.spirit_level"
OUT = Path(sys.argv[sys.argv.index("--") + 1])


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
    yield 0.05
    for value in ("PRESS", "RELEASE"):
        window().event_simulate(key, value, x=x, y=y, **held)
        yield 0.05
    yield 0.15


def pixels(name):
    """Blender's own screenshot is black on a virtual display."""
    path = OUT / f"{name}.png"
    subprocess.run(["import", "-window", "root", "-depth", "8", f"PNG24:{path}"], check=True)
    raw = subprocess.run(["convert", path, "rgb:-"], check=True, capture_output=True).stdout
    return np.frombuffer(raw, np.uint8).reshape(-1, 3).astype(int)


def flagged_pixels(name):
    red, green, blue = pixels(name).T
    return int(((red > 190) & (green < 70) & (blue > 215)).sum())


_SHOWN = [0]


def show_tab(open_panels):
    """Python cannot unfold a panel, so those wanted are registered again under a new name."""
    panels = [
        cls
        for cls in sys.modules[f"{MODULE}.addon.registration"]._CLASSES
        if "_PT_" in cls.__name__
    ]
    _SHOWN[0] += 1
    for cls in reversed(panels):
        bpy.utils.unregister_class(cls)
    for cls in panels:
        name = cls.__name__.partition("_PT_")[2]
        cls.bl_idname = f"{cls.__name__}_{_SHOWN[0]}"
        cls.bl_options = set() if name in open_panels else {"DEFAULT_CLOSED"}
        if hasattr(cls, "bl_parent_id"):
            cls.bl_parent_id = f"{cls.bl_parent_id.rstrip('0123456789_')}_{_SHOWN[0]}"
        bpy.utils.register_class(cls)
    region("UI")[0].tag_redraw()
    yield 0.7


def module(name):
    return sys.modules[f"{MODULE}.addon.{name}"]


def open_tab():
    with in_view():
        bpy.context.space_data.show_region_ui = True
    yield 1
    region("UI")[1].active_panel_category = "Spirit Level"
    yield 0.5


def _under_pointer(x, y):
    """The Python that Blender would copy for the button there."""
    area, sidebar = region("UI")
    for nudge in (1, 0):
        window().event_simulate("MOUSEMOVE", "NOTHING", x=x + nudge, y=y)
    yield 0.01
    with bpy.context.temp_override(window=window(), area=area, region=sidebar):
        for copy in (bpy.ops.ui.copy_python_command_button, bpy.ops.ui.copy_data_path_button):
            if copy.poll() and copy() == {"FINISHED"}:
                return bpy.context.window_manager.clipboard
    return ""


_PLACES = {}


def find(*words):
    """Where in the sidebar the button lies whose command or property holds all these words."""
    sidebar, clipboard = region("UI")[1], bpy.context.window_manager.clipboard
    columns = [sidebar.x + int(sidebar.width * share) for share in (0.25, 0.45, 0.65, 0.8)]
    grid = [(x, y) for y in range(sidebar.y + sidebar.height - 30, sidebar.y, -15) for x in columns]
    last = _PLACES.get(words)
    for place in sorted(grid, key=lambda p: abs(p[1] - last[1]) + (p != last)) if last else grid:
        command = yield from _under_pointer(*place)
        if all(word in command for word in words):
            _PLACES[words] = place
            bpy.context.window_manager.clipboard = clipboard
            return place
    raise AssertionError(f"no button in the sidebar has {words}")


def click(*words):
    place = yield from find(*words)
    yield from press("LEFTMOUSE", *place)


def run(operator, **options):
    with in_view():
        return getattr(bpy.ops.spirit_level, operator)("INVOKE_DEFAULT", True, **options)


def drive(*scenes):
    """Those named on the command line, or all."""
    wanted = sys.argv[sys.argv.index("--") + 2 :]
    chosen = [scene for scene in scenes if not wanted or scene.__name__ in wanted]
    steps = (pause for scene in chosen for pause in scene())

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
