"""What objects look like, and whether one look is another under a matrix."""

from collections.abc import Collection, Mapping
from math import radians
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Mesh, Object

from ...core.linalg import Matrix, determinant
from ..scene.geometry import (
    Piece,
    array_of,
    evaluated_pieces,
    mesh_of,
    positions,
    transformed,
    turned_normals,
)
from ..scene.matrices import rows
from ..scene.stage import staged
from .bake.data import strokes_of

# Of an object's size, and of its distance from the origin, where 32-bit floats coarsen.
_PRECISION, _ROUNDING = 1e-4, 2e-6
_NORMAL_PRECISION = radians(1)
_GRIDS = 40
_NOTHING = np.empty((0, 3))


class Surface(NamedTuple):
    points: np.ndarray
    corners: np.ndarray = _NOTHING
    insets: np.ndarray = _NOTHING
    """For each corner, a point just inside its face, which tells that face from its neighbours."""
    face_normals: np.ndarray = _NOTHING
    corner_normals: np.ndarray = _NOTHING

    def under(self, matrix: Matrix) -> "Surface":
        places = (transformed(points, matrix) for points in self[:3])
        return Surface(*places, *(turned_normals(normals, matrix) for normals in self[3:]))


class Look(NamedTuple):
    matrix: Matrix
    pieces: list[Piece]


def looks_of(
    frames: Mapping[int | None, Collection[Object]], shaped: Collection[Object]
) -> dict[tuple[Object, int | None], Look]:
    """Each frame's objects: their matrices, and geometry too for those in `shaped`. None is now."""
    looks: dict[tuple[Object, int | None], Look] = {}
    if not frames[None]:
        return looks
    with staged(frames[None]) as stage:
        for frame, objects in frames.items():
            stage.evaluate(frame)
            actors = {obj: stage.actors[obj] for obj in objects if obj in shaped}
            pieces = evaluated_pieces(stage.depsgraph, actors, _surface)
            for obj in objects:
                looks[obj, frame] = Look(
                    rows(stage.evaluated(obj).matrix_world), pieces.get(obj, [])
                )
    return looks


def same_place(expected: Matrix, found: Matrix) -> bool:
    want, got = np.array(expected)[:3], np.array(found)[:3]
    size = np.abs(want[:, :3]).max()
    slack = _PRECISION * size + _ROUNDING * np.abs(want[:, 3]).max() * np.array([0, 0, 0, 1])
    return bool((np.abs(want - got) <= slack).all())


def unlikeness(before: Look, mirror: Matrix, after: Look, any_split: bool) -> str:
    """What is wrong with `after` as the image of `before`, or nothing.

    With `any_split`, a flat region may be cut into faces differently, as Booleans tend to do.
    """
    expected, found = _whole(before.pieces).under(mirror), _whole(after.pieces)
    if not len(expected.points) and not len(found.points):
        return ""
    both = np.concatenate([expected.points, found.points])
    if not np.isfinite(both).all():
        return "its geometry holds NaN"
    cell = max(_PRECISION * np.ptp(both, axis=0).max(), 4 * _ROUNDING * np.abs(both).max(), 1e-12)
    if not _same_rows(expected.points / cell, found.points / cell):
        return "its shape would change"
    for normals, fault in (
        ("face_normals", "its faces would change"),
        ("corner_normals", "its shading would change"),
    ):
        keys = (
            np.hstack(
                [
                    (s.corners if any_split else s.insets) / cell,
                    getattr(s, normals) / _NORMAL_PRECISION,
                ]
            )
            for s in (expected, found)
        )
        if not _same_rows(*keys):
            return fault
    return ""


def has_mirrored_instances(look: Look) -> bool:
    return any(determinant(piece.matrix) < 0 for piece in look.pieces if piece.source)


def _whole(pieces: list[Piece]) -> Surface:
    surfaces = [piece.data.under(piece.matrix) for piece in pieces] or [Surface(_NOTHING)]
    return Surface(*map(np.concatenate, zip(*surfaces, strict=True)))


def _same_rows(a: np.ndarray, b: np.ndarray) -> bool:
    """Whether every row of each has a row of the other within about 1, in any order.

    Rows that share a cell of a unit grid are that close. A pair that one grid happens to part is
    caught by another, shifted at random.
    """
    generator = np.random.default_rng(0)
    weights = generator.integers(1, 2**62, a.shape[1])
    lone_a, lone_b = np.ones(len(a), bool), np.ones(len(b), bool)
    for attempt in range(_GRIDS):
        shift = generator.random(a.shape[1])
        cells_a, cells_b = (np.floor(side + shift).astype(np.int64) @ weights for side in (a, b))
        lone = lone_a.sum() + lone_b.sum()
        lone_a[lone_a] = ~np.isin(cells_a[lone_a], cells_b)
        lone_b[lone_b] = ~np.isin(cells_b[lone_b], cells_a)
        if not lone_a.any() and not lone_b.any():
            return True
        if attempt and lone_a.sum() + lone_b.sum() == lone > 100:
            break
    return False


def _surface(evaluated: Object) -> Surface:
    data: Any = evaluated.data
    with mesh_of(evaluated) as mesh:
        if mesh:
            # A metaball's mesh is a sampling of its surface, whose faces no mirror keeps.
            is_ball = evaluated.original.type == "META"
            return Surface(positions(mesh)) if is_ball else _mesh_surface(mesh)
    if evaluated.type == "ARMATURE":
        bones = evaluated.pose.bones
        points = [p[:] for b in bones for p in (b.head, b.tail, b.head + b.z_axis * b.length)]
        return Surface(np.array(points).reshape(-1, 3))
    if evaluated.type == "GPENCIL":
        return Surface(
            np.concatenate([_NOTHING, *(array_of(s.points, "co") for s in strokes_of(data))])
        )
    if evaluated.type == "GREASEPENCIL":
        drawn = [
            (frame.drawing, layer) for layer in data.layers if (frame := layer.current_frame())
        ]
        placed = (
            transformed(positions(drawing), rows(layer.matrix_local))
            for drawing, layer in drawn
            if drawing
        )
        return Surface(np.concatenate([_NOTHING, *placed]))
    if evaluated.type in ("LIGHT", "CAMERA"):  # As instances, whose aim no other check sees.
        return Surface(np.array([(0.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, -2.0)]))
    return Surface(positions(data) if hasattr(data, "attributes") else np.zeros((1, 3)))


def _mesh_surface(mesh: Mesh) -> Surface:
    points = positions(mesh)
    if not len(mesh.polygons):
        return Surface(points)
    sizes = array_of(mesh.polygons, "loop_total", 1, np.int32)
    corners = points[array_of(mesh.loops, "vertex_index", 1, np.int32)]
    starts = np.cumsum(sizes) - sizes
    centers = np.repeat(np.add.reduceat(corners, starts) / sizes[:, None], sizes, axis=0)
    reach = np.maximum.reduceat(np.linalg.norm(corners - centers, axis=1), starts)
    # A sliver has no normal to speak of: rounding decides where it points.
    real = np.repeat(
        array_of(mesh.polygons, "area", 1) > reach * 1e-4 * np.abs(points).max(), sizes
    )
    face_normals = np.repeat(array_of(mesh.polygon_normals, "vector"), sizes, axis=0)
    corner_normals = array_of(mesh.corner_normals, "vector")
    per_corner = corners, 0.75 * corners + 0.25 * centers, face_normals, corner_normals
    return Surface(points, *(values[real] for values in per_corner))
