"""Copy and Paste in a real window: tests/window/run SCREENSHOT_FOLDER paste"""

import sys
from pathlib import Path

import bpy

sys.path.append(str(Path(__file__).parent))
from screen import OUT, click, drive, in_view, open_tab, pixels, press, run, show_tab


def places():
    return {obj.name: obj.location[:] for obj in bpy.context.scene.objects}


def many_objects():
    yield from press("ESC")
    yield from open_tab()
    yield from show_tab(["transform", "engine"])
    with in_view():
        bpy.ops.object.select_all(action="SELECT")
    before = places()
    yield from click("extract_trs")
    with in_view():
        bpy.ops.transform.translate("EXEC_DEFAULT", True, value=(1, 2, 3))
    moved = places()
    yield from click("apply_trs")
    pixels("pasted_many")
    assert places() == before != moved
    yield from press("Z", ctrl=True)
    assert places() == moved


def godot_scene():
    with in_view():
        bpy.ops.object.select_all(action="DESELECT")
    bpy.data.objects["Cube"].name = "Cube.004"
    nodes = "".join(
        f'[node name="{name}" type="Node3D" parent="."]\nposition = Vector3(1, 2, 3)\n'
        for name in ("Cube_004", "Spawn")
    )
    path = OUT / "level.tscn"
    path.write_text(f'[gd_scene format=3]\n[node name="Level" type="Node3D"]\n{nodes}')
    assert run("apply_trs", browse=True, filepath=str(path)) == {"RUNNING_MODAL"}
    yield 3
    pixels("browser")
    browser = bpy.context.window_manager.windows[-1]
    with bpy.context.temp_override(window=browser, area=browser.screen.areas[0]):
        bpy.ops.file.execute()
    yield 2
    pixels("pasted_scene")
    assert places()["Cube.004"] == (1, -3, 2)


def dialog_confirmed_unchanged():
    bpy.data.objects["Cube.004"].select_set(True)
    bpy.context.scene.spirit_level.convention = "UNITY"
    bpy.context.window_manager.clipboard = "(4, 5, 6)"
    yield from click("apply_trs")
    yield 0.5
    pixels("dialog")
    yield from press("RET")
    yield 0.5
    pixels("pasted_vector")
    assert places()["Cube.004"] == (-4, -6, 5)


if __name__ == "__main__":
    drive(many_objects, godot_scene, dialog_confirmed_unchanged)
