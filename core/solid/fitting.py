"""The box, sphere and capsule that a mesh stands for, as `UBX_`, `USP_` and `UCP_` ask."""

from collections.abc import Sequence
from heapq import nlargest
from math import dist, hypot, prod
from typing import TypeVar

from ..maths.linalg import Matrix, Vec3, chain, column, cross, from_columns, transform_point
from ..maths.linalg import translation_matrix as moved_by
from .boxes import center_of
from .mesh import Mesh
from .placed import PlacedSolid
from .solids import box_solid, capsule_between, hull_solid, mesh_solid, sphere_solid
from .vectors import AXES, ZERO, along, area_vector, heights, minus, plus, times, unit

_Fit = TypeVar("_Fit")

_FACES_TRIED = 4


def fitted(kind: str, mesh: Mesh, world: Matrix) -> PlacedSolid:
    """The solid that a collider of this kind, as marks name them, makes of a mesh."""
    if kind in ("BOX", "RECT"):
        return fitted_box(world, mesh)
    if kind == "CIRCLE":
        return fitted_sphere(world, mesh)
    if kind == "CAPSULE":
        return fitted_capsule(world, mesh)
    return hull_solid(world, mesh) if kind == "HULL" else mesh_solid(world, mesh)


def fitted_box(world: Matrix, mesh: Mesh) -> PlacedSolid:
    """Along the mesh's own axes, unless those of one of its largest faces fit it more tightly."""
    hull_solid(world, mesh)  # It says what is wrong with either.
    frame, half_sizes = mesh.shared(_box_around)
    return box_solid(chain(world, frame), half_sizes)


def fitted_sphere(world: Matrix, mesh: Mesh) -> PlacedSolid:
    hull_solid(world, mesh)
    center = center_of(mesh.bounds)
    radius = max(dist(center, point) for point in mesh.outer_points)
    return sphere_solid(chain(world, moved_by(center)), radius)


def fitted_capsule(world: Matrix, mesh: Mesh) -> PlacedSolid:
    """The least one along one of its axes or along its length, as it lies in the world."""
    form, center = hull_solid(world, mesh).form, center_of(mesh.bounds)
    points = form.mapped([minus(point, center) for point in mesh.outer_points])
    axes = [*(unit(column(world, axis)) for axis in range(3)), _longest_axis(points)]
    run, radius = _first_of_least([_capsule_along(points, axis) for axis in axes if any(axis)])
    middle = transform_point(world, center)
    return capsule_between(minus(middle, run), plus(middle, run), radius)


def _first_of_least(fits: Sequence[tuple[float, _Fit]]) -> _Fit:
    least = min(volume for volume, _ in fits)
    return next(fit for volume, fit in fits if volume <= least * 1.001)


def _box_around(mesh: Mesh) -> tuple[Matrix, Vec3]:
    points, corners = mesh.triangles[:2]
    faces = ((points[a], points[b], points[c]) for a, b, c in corners)
    frames = [AXES]
    for a, b, c in nlargest(_FACES_TRIED, faces, key=lambda face: hypot(*area_vector(*face))):
        if any(normal := unit(area_vector(a, b, c))):
            sides = (unit(minus(*ends)) for ends in ((a, b), (b, c), (c, a)))
            frames += [(side, cross(normal, side), normal) for side in sides]
    # So that a flat mesh is judged by its area.
    padding = 1e-3 * max(mesh.bounds[axis + 3] - mesh.bounds[axis] for axis in range(3))
    fits = []
    for frame in frames:
        spans = [mesh.span(axis) for axis in frame]
        fits.append((prod(high - low + padding for low, high in spans), (frame, spans)))
    frame, spans = _first_of_least(fits)
    center = ZERO
    for axis, (low, high) in zip(frame, spans, strict=True):
        center = along(center, axis, (low + high) / 2)
    x, y, z = ((high - low) / 2 for low, high in spans)
    return from_columns(frame, center), (x, y, z)


def _longest_axis(points: Sequence[Vec3]) -> Vec3:
    """That of their greatest spread, by squaring their moments until one direction is left."""
    columns = list(zip(*points, strict=True))
    moments = [[sum(map(prod, zip(p, q, strict=True))) for q in columns] for p in columns]
    rows = [(x, y, z) for x, y, z in moments]
    for _ in range(12):
        size = max(hypot(*row) for row in rows) or 1.0
        rows = [times(row, 1 / size) for row in rows]
        rows = [(x, y, z) for x, y, z in (heights(rows, row) for row in rows)]
    return unit(max(rows, key=lambda row: hypot(*row)))


def _capsule_along(points: Sequence[Vec3], axis: Vec3) -> tuple[float, tuple[Vec3, float]]:
    reached = heights(points, axis)
    radius = max(hypot(*along(p, axis, -at)) for p, at in zip(points, reached, strict=True))
    half = max(0.0, max(map(abs, reached)) - radius)
    return radius**2 * (4 / 3 * radius + 2 * half), (times(axis, half), radius)
