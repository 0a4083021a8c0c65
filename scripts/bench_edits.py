"""The benchmarks of Reflect and Repair, beside Blender's own operators."""

from collections.abc import Callable, Iterator
from functools import partial
from math import tau

import bpy
import numpy as np
from exactness import NORMAL, POINT, mirror_operator
from peers import Row, growth, require, speed, timed
from world_geometry import mirror_matrix

import spirit_level
from spirit_level.core.bench.summary import duration


def _new_file() -> None:
    if not hasattr(bpy.types.Scene, "spirit_level"):
        spirit_level.register()
    bpy.ops.wm.read_homefile(use_empty=True)


def _select_props(count: int, mesh_each: bool) -> None:
    """Lopsided boxes in rows, each turned its own way."""
    _new_file()
    bpy.ops.mesh.primitive_cube_add(size=1)
    mesh = bpy.context.object.data
    mesh.vertices[0].co.x -= 0.3
    bpy.data.objects.remove(bpy.context.object)
    for index in range(count):
        obj = bpy.data.objects.new(f"Prop{index:05}", mesh.copy() if mesh_each else mesh)
        obj.location, obj.rotation_euler.z = (index % 100, index // 100, 0), index % tau
        bpy.context.scene.collection.objects.link(obj)
    bpy.ops.object.select_all(action="SELECT")
    bpy.context.view_layer.objects.active = obj
    bpy.context.view_layer.update()


def _seconds(edit: Callable[[], object]) -> float:
    """Until Blender has brought the scene up to date."""
    return timed(lambda: (edit(), bpy.context.view_layer.update()))[0]


def _first_corners() -> np.ndarray:
    """Of the selected objects, in the world. None may have a negative scale."""
    objects = sorted(bpy.context.selected_objects, key=lambda obj: obj.name)
    require(not any(obj.matrix_world.is_negative for obj in objects), "a scale is negative")
    return np.array([(*obj.matrix_world @ obj.data.vertices[0].co, 1) for obj in objects])


def _seconds_to_mirror(edit: Callable[[], object], count: int, mesh_each: bool) -> float:
    _select_props(count, mesh_each)
    expected = _first_corners() @ mirror_matrix(NORMAL, POINT).T
    seconds = _seconds(edit)
    require(np.allclose(_first_corners(), expected, atol=1e-3), "it is not the mirror image")
    return seconds


def _reflect(**options: bool) -> None:
    bpy.ops.spirit_level.reflect(normal=NORMAL, point=POINT, **options)


def _mirror_and_apply_scale() -> None:
    mirror_operator()
    bpy.ops.object.transform_apply(location=False, rotation=False, scale=True)


def reflect() -> Iterator[Row]:
    edits = _reflect, _mirror_and_apply_scale
    rounds = [[_seconds_to_mirror(edit, 3_000, False) for edit in edits] for _ in range(9)]
    yield (
        "Reflect 3,000 linked duplicates, against Mirror and Apply Scale",
        speed(*np.min(rounds, 0)),
    )


def duplicate() -> Iterator[Row]:
    def ours(count: int) -> float:
        return _seconds_to_mirror(partial(_reflect, duplicate=True), count, True)

    def blenders(count: int) -> float:
        _select_props(count, True)
        seconds = _seconds(bpy.ops.object.duplicate)
        require(len(bpy.data.meshes) > 2 * count, "Blender did not copy the meshes")
        return seconds

    for few, many in ((500, 5_000), (1_000, 10_000)):
        # A long run evens out the noise by itself; the best of short ones would flatter them.
        figures = [growth(np.median([f(few) for _ in range(3)]), f(many)) for f in (ours, blenders)]
        yield (
            f"Reflect with Duplicate and a mesh each, {few:,} to {many:,}",
            "{}; Blender's Duplicate takes {}".format(*figures),
        )


def repair() -> Iterator[Row]:
    _new_file()
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=500, y_subdivisions=500)
    bpy.context.object.modifiers.new("Triangulate", "TRIANGULATE")
    evaluating = _seconds(bpy.context.view_layer.update)
    repairing = _seconds(bpy.ops.spirit_level.repair_transforms)
    require(len(bpy.data.meshes) == 1, "Repair copied a sound mesh")
    yield (
        "Repair a sound mesh of 250,000 faces with a modifier",
        f"{duration(repairing)}; Blender evaluates it in {duration(evaluating)}",
    )
