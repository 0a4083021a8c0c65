"""Working a real Blender window as a user would. Needs ImageMagick, and --enable-event-simulate.

Each step is a generator that yields the seconds to wait, since Blender must run meanwhile.
"""

import os
import subprocess
import sys
import time
import traceback
from pathlib import Path

import bpy
import numpy as np
from bpy_extras.view3d_utils import location_3d_to_region_2d

MODULE = "bl_ext.user_default.spirit_level"
OUT = Path(sys.argv[sys.argv.index("--") + 1])
ROOT = Path(__file__).resolve().parents[2]
DATA = Path(os.environ.get("SPIRIT_LEVEL_DATA") or ROOT.parent / "shared" / "data")
sys.path.append(str(ROOT / "tests" / "support"))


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


def drag(start, end, **held):
    """Leaves the button down, so that the drag can be looked at; `drop` ends it."""
    for nudge in (2, 1, 0):
        window().event_simulate("MOUSEMOVE", "NOTHING", x=start[0] + nudge, y=start[1])
        yield 0.2
    window().event_simulate("LEFTMOUSE", "PRESS", x=start[0], y=start[1])
    yield 0.1
    if held.get("ctrl"):
        window().event_simulate("LEFT_CTRL", "PRESS", x=start[0], y=start[1], **held)
    for x, y in np.linspace(start, end, 5).astype(int).tolist():
        yield 0.1
        window().event_simulate("MOUSEMOVE", "NOTHING", x=x, y=y, **held)
    yield 0.3


def drop(end, **held):
    window().event_simulate("LEFTMOUSE", "RELEASE", x=end[0], y=end[1], **held)
    yield 0.1
    window().event_simulate("LEFT_CTRL", "RELEASE", x=end[0], y=end[1])
    yield 1


def flick(key, end, name, **held):
    """Chooses from a pie: holds its key, points at a slice, and lets go."""
    window().event_simulate("MOUSEMOVE", "NOTHING", x=600, y=500)
    yield 0.1
    window().event_simulate(key, "PRESS", x=600, y=500, **held)
    yield 0.7
    for nudge in (1, 0):
        window().event_simulate("MOUSEMOVE", "NOTHING", x=end[0] + nudge, y=end[1])
        yield 0.3
    picture(name)
    window().event_simulate(key, "RELEASE", x=end[0], y=end[1])
    yield 1.5


def type_text(text):
    for letter in text:
        key = "SPACE" if letter == " " else letter.upper()
        window().event_simulate(key, "PRESS", x=600, y=500, unicode=letter)
        window().event_simulate(key, "RELEASE", x=600, y=500)
    yield 0.7


def on_screen(point):
    main = region("WINDOW")[1]
    x, y = location_3d_to_region_2d(main, main.data, point)
    return round(main.x + x), round(main.y + y)


def picture(name, part=None):
    """Of the screen, or of one area or region. Blender's own is black on a virtual display."""
    path, crop = OUT / f"{name}.png", []
    if part:
        top = window().height - part.y - part.height
        crop = ["-crop", f"{part.width}x{part.height}+{part.x}+{top}", "+repage"]
    subprocess.run(["import", "-window", "root", "-depth", "8", *crop, f"PNG24:{path}"], check=True)
    return path


def pixels(name):
    raw = subprocess.run(["convert", picture(name), "rgb:-"], check=True, capture_output=True)
    return np.frombuffer(raw.stdout, np.uint8).reshape(-1, 3).astype(int)


def flagged_pixels(name):
    red, green, blue = pixels(name).T
    return int(((red > 190) & (green < 70) & (blue > 215)).sum())


_SHOWN = [0]


def panels():
    """The sidebar's, by their short names."""
    return {
        cls.__name__.partition("_PT_")[2]: cls
        for cls in module("registration")._CLASSES
        if getattr(cls, "bl_region_type", "") == "UI"
    }


def parent_of(name):
    """Its short name, or an empty one."""
    return getattr(panels()[name], "bl_parent_id", "").partition("_PT_")[2].rstrip("0123456789_")


def show_tab(open_panels, alone=False):
    """Python cannot unfold a panel, so those wanted are registered again under a new name."""
    _SHOWN[0] += 1
    _SEEN.clear()
    for cls in reversed(panels().values()):
        bpy.utils.unregister_class(cls)
    for name, cls in panels().items():
        cls.bl_idname = f"{cls.__name__}_{_SHOWN[0]}"
        cls.bl_options = set() if name in open_panels else {"DEFAULT_CLOSED"}
        # A panel is hidden by giving it to a mode that is not in use.
        cls.bl_context = "posemode" if alone and name not in open_panels else ""
        if parent := parent_of(name):
            cls.bl_parent_id = panels()[parent].bl_idname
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
    region("UI")[1].tag_redraw()
    _SEEN.clear()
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


_SEEN = {}


def find(*words):
    """Where in the sidebar the button lies whose command or property holds all these words."""
    sidebar, clipboard = region("UI")[1], bpy.context.window_manager.clipboard
    columns = [sidebar.x + int(sidebar.width * share) for share in (0.3, 0.7)]
    rows = range(sidebar.y + sidebar.height - 30, sidebar.y, -18)
    # Small buttons lie at the right edge, and are looked for last.
    grid = [(x, y) for y in rows for x in columns]
    grid += [(sidebar.x + sidebar.width - 48, y) for y in rows]

    def is_wanted(place):
        return all(word in _SEEN.get(place, "") for word in words)

    # Each look costs a redraw, so it starts where the button was, and then where it has not looked.
    for place in sorted(grid, key=lambda place: (not is_wanted(place), place in _SEEN)):
        _SEEN[place] = yield from _under_pointer(*place)
        if is_wanted(place):
            bpy.context.window_manager.clipboard = clipboard
            return place
    raise AssertionError(f"no button in the sidebar has {words}")


def click(*words):
    place = yield from find(*words)
    yield from press("LEFTMOUSE", *place)


def finished():
    """Waits for an operator that shows its progress."""
    while any(each.bl_idname.startswith("SPIRIT_LEVEL") for each in window().modal_operators):
        yield 0.2


def interrupt():
    """Esc with no pause before it, in which a fast machine would finish the work."""
    for value in ("PRESS", "RELEASE"):
        window().event_simulate("ESC", value, x=600, y=500)
    yield 0.3


def button(*words):
    yield from click(*words)
    yield from finished()
    yield 0.5


def latest():
    return module("check.results").latest


def new_file():
    yield from press("ESC")
    bpy.ops.wm.read_homefile(use_empty=True, load_ui=False)
    yield 0.5
    yield from open_tab()


def choose_file(path):
    """In the file browser that is opening."""
    yield 3
    params = bpy.context.window_manager.windows[-1].screen.areas[0].spaces.active.params
    params.directory, params.filename = bytes(path.parent), path.name
    yield from confirm_file_browser()


def run(operator, at_once=False, **options):
    """`at_once` keeps a slow machine from turning it into one that shows its progress."""
    long_running = module("operators.long_running")
    patience = long_running._PATIENCE
    long_running._PATIENCE = 600 if at_once else patience
    try:
        with in_view():
            return getattr(bpy.ops.spirit_level, operator)("INVOKE_DEFAULT", True, **options)
    finally:
        long_running._PATIENCE = patience


def confirm_file_browser():
    yield 2
    browser = bpy.context.window_manager.windows[-1]
    with bpy.context.temp_override(window=browser, area=browser.screen.areas[0]):
        bpy.ops.file.execute()
    yield 1.5
    yield from finished()


def _waited(scene):
    """However slow the machine, Blender handles its events and redraws between two steps."""
    for pause in scene():
        until = time.monotonic() + pause
        yield 0
        yield max(0, until - time.monotonic())


def _install():
    try:
        with in_view():
            bpy.ops.extensions.package_install_files(
                filepath=str(OUT / "spirit_level.zip"), repo="user_default", enable_on_install=True
            )
        yield from press("ESC")  # The splash screen.
    except Exception:
        traceback.print_exc()


def drive(*scenes):
    """Installs the zip in the picture folder, and plays the scenes named, or all of them.

    One that fails does not stop the rest.
    """
    wanted = sys.argv[sys.argv.index("--") + 2 :]

    def steps():
        yield from _waited(_install)
        for scene in (scene for scene in scenes if not wanted or scene.__name__ in wanted):
            print("window test:", scene.__name__, flush=True)
            try:
                yield from _waited(scene)
            except Exception:
                traceback.print_exc()
                picture(f"failure_{scene.__name__}")
        failed = "Traceback" in ErrorLog.text
        print("window test:", "FAILED" if failed else "passed", flush=True)
        os._exit(failed)

    preferences = bpy.context.preferences
    preferences.view.show_tooltips = False  # They would get into the pictures.
    preferences.system.viewport_aa, preferences.view.smooth_view = "OFF", 0  # They are slow.
    sys.stderr, running = ErrorLog(), steps()
    bpy.app.timers.register(lambda: next(running), first_interval=2, persistent=True)
