"""Long edits show their progress, and Esc leaves the scene as it was.

tests/window/run SCREENSHOT_FOLDER long_edits
"""

import sys
from pathlib import Path

import bpy

sys.path.append(str(Path(__file__).resolve().parent))
from screen import drive, in_view, interrupt, pixels, run, window

COUNT = 30


def state():
    return (
        len(bpy.data.scenes),
        sorted(bpy.data.meshes.keys()),
        [
            (obj.name, obj.data.name, obj.matrix_basis.copy(), obj.select_get())
            for obj in bpy.data.objects
        ],
    )


def build():
    """Modifiers make the self-check look at each, and one is moved without a key."""
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.meshes])
    with in_view():
        bpy.ops.mesh.primitive_monkey_add(size=0.5)
        first = bpy.context.object
        first.modifiers.new("Subdivision", "SUBSURF").levels = 2
        first.scale.x, first.display_type = -1, "BOUNDS"
        for index in range(1, COUNT):
            obj = first.copy()
            obj.data, obj.location = first.data.copy(), (index % 6 + 1, index // 6, 0)
            bpy.context.scene.collection.objects.link(obj)
        first.keyframe_insert("location")
        bpy.ops.object.select_all(action="SELECT")
    yield 0.5
    first.location.z = 2
    yield 0.5


def is_running():
    return any(op.bl_idname.startswith("SPIRIT_LEVEL") for op in window().modal_operators)


def cancel_then_finish(name, operator, **options):
    yield from build()
    before = state()
    assert run(operator, **options) == {"RUNNING_MODAL"}
    yield 0
    pixels(f"{name}_running")
    yield from interrupt()
    assert not is_running()
    assert state() == before
    pixels(f"{name}_cancelled")
    run(operator, **options)
    while is_running():
        yield 0.2
    selected = bpy.context.view_layer.objects.selected
    assert not any(obj.matrix_world.is_negative for obj in selected)
    assert (len(selected), max(obj.location.z for obj in selected)) == (COUNT, 2)
    assert len(bpy.data.scenes) == 1
    pixels(f"{name}_done")


def duplicate():
    yield from cancel_then_finish("duplicate", "reflect", duplicate=True)


def repair():
    yield from cancel_then_finish("repair", "repair_transforms")


drive(duplicate, repair)
