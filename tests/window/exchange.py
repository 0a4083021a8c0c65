"""Imports a real level, previews it and exports it, in a real Blender window.

tests/window/run SCREENSHOT_FOLDER exchange
"""

import sys
from pathlib import Path

import bpy
from mathutils import Quaternion

sys.path.append(str(Path(__file__).parent))
from screen import OUT, click, drive, in_view, module, open_tab, pixels, press, show_tab, window

NATIVE = Path(__file__).resolve().parents[3] / "shared" / "data" / "native"
LEVEL = NATIVE / "godot4" / "platformer" / "level" / "level.tscn"


def choose_file(path, shot):
    """In the file browser that is opening."""
    yield 3
    browser = bpy.context.window_manager.windows[-1]
    area = browser.screen.areas[0]
    params = area.spaces.active.params
    params.directory, params.filename = bytes(path.parent), path.name
    yield 1.5
    pixels(shot)
    with bpy.context.temp_override(window=browser, area=area):
        bpy.ops.file.execute()
    yield from until_idle()


def until_idle():
    yield 2
    while window().modal_operators:
        yield 0.5


def frame_all():
    with in_view():
        bpy.ops.object.select_all(action="DESELECT")
        view = bpy.context.space_data.region_3d
        view.view_rotation, view.view_perspective = Quaternion(), "ORTHO"
        view.view_location, view.view_distance = (6, -3, 0), 22
    yield 1


def set_up():
    yield from press("ESC")
    bpy.data.batch_remove(bpy.data.objects)
    with in_view():
        bpy.ops.ed.undo_push()
        bpy.ops.wm.call_menu(name="TOPBAR_MT_file_import")
    yield 1
    pixels("import_menu")
    yield from press("ESC")
    yield from open_tab()
    yield from show_tab(["exchange", "body", "layer_bits"])


def drop_and_undo():
    with in_view():
        bpy.ops.wm.drop_import_file(
            "INVOKE_DEFAULT", True, directory=str(LEVEL.parent), files=[{"name": LEVEL.name}]
        )
    yield 1.5
    pixels("dropped")
    yield from press("RET")
    yield from until_idle()
    assert sum(obj.type == "MESH" for obj in bpy.data.objects) == 368
    pixels("dropped_and_imported")
    yield from press("Z", ctrl=True)
    yield 1
    assert not bpy.data.objects and not bpy.context.scene.spirit_level.layers


def import_and_preview():
    yield from click("import_colliders")
    yield from choose_file(LEVEL, "import_browser")
    settings = bpy.context.scene.spirit_level
    assert settings.pixel_scale == 100
    yield from frame_all()
    yield from click("preview_export")
    yield 2
    preview = module("exchange.preview").preview
    assert preview.summary == "368 colliders as 368 shapes"
    counts = []
    for key, value in (("merge", True), ("convex", 8)):
        setattr(settings, key, value)
        window().screen.areas[-1].tag_redraw()
        yield from press("ESC")
        yield 3
        pixels(f"preview_{key}")
        counts.append(int(preview.summary.split()[3]))
    assert counts[0] < counts[1] < 368


def export():
    yield from click("export_colliders")
    yield from choose_file(OUT / "level.tscn", "export_browser")
    pixels("exported")
    shapes = (OUT / "level.tscn").read_text().count('type="Collision')
    assert module("exchange.preview").preview.summary == f"368 colliders as {shapes} shapes"


def collection_exporter():
    layer = bpy.context.view_layer
    layer.active_layer_collection = layer.layer_collection.children["level"]
    area = next(area for area in window().screen.areas if area.type == "PROPERTIES")
    with bpy.context.temp_override(window=window(), area=area):
        bpy.ops.collection.exporter_add(name="SPIRIT_LEVEL_FH_godot")
        area.spaces.active.context = "COLLECTION"
        bpy.data.collections["level"].exporters[0].export_properties.filepath = str(
            OUT / "again.tscn"
        )
        bpy.ops.screen.screen_full_area()
    yield 2
    pixels("collection_exporter")
    with bpy.context.temp_override(window=window()):
        bpy.ops.wm.collection_export_all()
    assert (OUT / "again.tscn").read_bytes() == (OUT / "level.tscn").read_bytes()


if __name__ == "__main__":
    drive(set_up, drop_and_undo, import_and_preview, export, collection_exporter)
