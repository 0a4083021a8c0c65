"""The benchmarks of a symmetric level: an update and a check, beside the first Symmetrize."""

from collections.abc import Iterator
from math import tau

import bpy
from peers import Row, require, speed, timed

import spirit_level
from spirit_level.addon.check.results import latest

_OBJECTS, _MESHES, _ROUNDS = 5_000, 50, 2


def _build_half() -> bpy.types.Object:
    """Lopsided boxes in rows, each turned its own way. Returns the last."""
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.mesh.primitive_cube_add(size=1)
    meshes = [bpy.context.object.data.copy() for _ in range(_MESHES)]
    bpy.data.objects.remove(bpy.context.object)
    for index, mesh in enumerate(meshes):
        mesh.vertices[0].co.x -= 0.01 * (index + 1)
    half = bpy.data.collections.new("Half")
    bpy.context.scene.collection.children.link(half)
    for index in range(_OBJECTS):
        obj = bpy.data.objects.new(f"Prop{index:05}", meshes[index % _MESHES])
        obj.location = -2 - 2 * (index % 100), 2 * (index // 100), 0
        obj.rotation_euler.z = index % tau
        half.objects.link(obj)
    bpy.context.view_layer.update()
    return obj


def _symmetrize() -> None:
    bpy.ops.spirit_level.symmetrize(collection="Half")


def rows() -> Iterator[Row]:
    spirit_level.register()
    firsts, updates, checks = [], [], []
    for _ in range(_ROUNDS):
        prop = _build_half()
        firsts.append(timed(_symmetrize)[0])
        for _ in range(3):
            prop.location.y += 0.5
            bpy.context.view_layer.update()
            updates.append(timed(_symmetrize)[0])
        checks.append(timed(bpy.ops.spirit_level.check_symmetry)[0])
        require(len(bpy.data.objects) == 2 * _OBJECTS, "a copy is missing")
        require(latest.findings == [], "the level is not symmetric")
    for work, seconds in (("An update after one move", updates), ("Check Symmetry", checks)):
        row = f"{work}, {_OBJECTS:,} source objects, against the first Symmetrize"
        yield row, speed(min(seconds), min(firsts))
