"""Putting a change of axes into a shape's own size or points, where that is exact."""

from collections.abc import Callable, Sequence
from itertools import product
from math import hypot

from ....maths.axes import diagonal_of
from ....maths.linalg import (
    IDENTITY,
    Matrix,
    Vec3,
    determinant,
    dot,
    inverse,
    transform_point,
    transpose,
)
from ..resources import Fields
from ..syntax import Call
from .properties import Setting, Settings, wish_for
from .sharing import Wish
from .values import packed, vector

SWAP_XZ: Matrix = (IDENTITY[2], IDENTITY[1], IDENTITY[0], IDENTITY[3])
"""The mirror that leaves the squares of a height map split along the same diagonal."""


class UnfitError(Exception):
    """A node cannot take a change exactly. The message follows "because"."""


def factors(baked: Matrix, what: str, same: Sequence[int] = ()) -> Vec3:
    """Of a stretch along the axes, without signs. Those that are named must be the `same`."""
    if (found := diagonal_of(baked)) is None:
        raise UnfitError(f"{what} cannot be sheared")
    x, y, z = sizes = abs(found[0]), abs(found[1]), abs(found[2])
    if any(abs(sizes[axis] / sizes[same[0]] - 1) > 1e-5 for axis in same):
        raise UnfitError(f"{what} cannot be stretched that way")
    return x, y, z


def scaled(fields: Fields, **rules: tuple[float, float]) -> Settings:
    """For each key, its default and its factor."""
    return {key: Setting(float(fields.number(key, d) * by), d) for key, (d, by) in rules.items()}


def sized(
    fields: Fields, default: Sequence[float], by: Sequence[float], key: str = "size"
) -> Settings:
    size = fields.numbers(key, len(default)) or default
    return {key: Setting(vector([a * b for a, b in zip(size, by, strict=False)]), vector(default))}


def moved_points(fields: Fields, key: str, baked: Matrix, width: int, group: int = 0) -> Settings:
    """Under a mirror, each `group` of points, or else the whole list, changes its direction."""
    own = fields.points_3d(key) if width == 3 else [(x, y, 0.0) for x, y in fields.points(key)]
    points = [transform_point(baked, point) for point in own]
    if determinant(baked) < 0 and group != 1:
        step = group or len(points) or 1
        points = [it for i in range(0, len(points), step) for it in reversed(points[i : i + step])]
    return {key: Setting(packed(points, width), packed((), width))}


def baked_shape(shape: Fields, baked: Matrix) -> Wish:
    if shape.value("unread"):
        raise UnfitError("its model's import makes its shape")
    if shape.type in ("BoxShape3D", "RectangleShape2D"):
        return _box(shape, baked)
    if shape.type not in _BAKERS:
        raise UnfitError("its kind of shape is not known")
    return wish_for(shape, _BAKERS[shape.type](shape, baked))


def _box(shape: Fields, baked: Matrix) -> Wish:
    """A sheared one becomes the hull of its corners."""
    default = (1.0, 1.0, 1.0) if shape.type == "BoxShape3D" else (20.0, 20.0)
    width = len(default)
    size = (
        shape.numbers("size", width)
        or [2 * it for it in shape.numbers("extents", width)]
        or default
    )
    if by := diagonal_of(baked):
        new = [side * abs(factor) for side, factor in zip(size, by, strict=False)]
        if new == list(size):
            return Wish(shape)
        is_stated = shape.value("extents") is not None
        return wish_for(
            shape,
            {"size": Setting(vector(new), None if is_stated else vector(default)), "extents": None},
        )
    signs = list(product((-1, 1), repeat=3)) if width == 3 else [(-1, -1), (1, -1), (1, 1), (-1, 1)]
    corners = ([*(s * side / 2 for s, side in zip(it, size, strict=True)), 0.0] for it in signs)
    points = [transform_point(baked, corner) for corner in corners]
    hull = packed(points if determinant(baked) > 0 else points[::-1], width)
    settings = {"size": None, "extents": None, "points": Setting(hull)}
    return wish_for(shape, settings, f"ConvexPolygonShape{width}D")


def _sphere(shape: Fields, baked: Matrix) -> Settings:
    return scaled(shape, radius=(0.5, factors(baked, "a sphere", (0, 1, 2))[0]))


def _circle(shape: Fields, baked: Matrix) -> Settings:
    return scaled(shape, radius=(10.0, factors(baked, "a circle", (0, 1))[0]))


def _capsule(shape: Fields, baked: Matrix) -> Settings:
    is_solid = shape.type.endswith("3D")
    by = factors(baked, "a capsule", (0, 1, 2) if is_solid else (0, 1))[0]
    radius, height = (0.5, 2.0) if is_solid else (10.0, 30.0)
    # Each of the two gives way to the other, so one that is left out need not have its default.
    own_height = shape.number("height", max(height, 2 * shape.number("radius", radius)))
    own_radius = min(shape.number("radius", radius), own_height / 2)
    if by == 1:
        return {}
    return {"radius": Setting(own_radius * by, radius), "height": Setting(own_height * by, height)}


def _cylinder(shape: Fields, baked: Matrix) -> Settings:
    x, y, _ = factors(baked, "a cylinder", (0, 2))
    return scaled(shape, radius=(0.5, x), height=(2.0, y))


def _height_map(shape: Fields, baked: Matrix) -> Settings:
    width, depth = shape.integer("map_width", 2), shape.integer("map_depth", 2)
    heights = [height * baked[1][1] for height in shape.numbers("map_data", width * depth)]
    ground = (baked[0], IDENTITY[1], baked[2], IDENTITY[3])
    if ground not in (IDENTITY, SWAP_XZ) or baked[1][0] or baked[1][2]:
        raise UnfitError("the squares of a height map cannot be stretched")
    if ground == SWAP_XZ:
        heights = [height for x in range(width) for height in heights[x::width]]
        width, depth = depth, width
    data = {"map_data": Setting(Call("PackedFloat32Array", heights))} if heights else {}
    return {"map_width": Setting(width, 2), "map_depth": Setting(depth, 2), **data}


def _moved_plane(normal: Sequence[float], distance: float, baked: Matrix) -> tuple[Vec3, float]:
    rows = transpose(inverse(baked))
    x, y, z = (dot(row, normal) for row in rows[:3])
    share = hypot(*normal) / (hypot(x, y, z) or 1.0)
    return (x * share, y * share, z * share), distance * share


def _boundary_3d(shape: Fields, baked: Matrix) -> Settings:
    *normal, distance = shape.numbers("plane", 4) or (0, 1, 0, 0)
    normal, distance = _moved_plane(normal, distance, baked)
    return {"plane": Setting(Call("Plane", [*normal, distance]), Call("Plane", [0, 1, 0, 0]))}


def _boundary_2d(shape: Fields, baked: Matrix) -> Settings:
    normal = (*shape.vector("normal", (0.0, -1.0)), 0.0)
    normal, distance = _moved_plane(normal, shape.number("distance"), baked)
    return {
        "normal": Setting(vector(normal[:2]), vector((0, -1))),
        "distance": Setting(distance, 0.0),
    }


def moved_vector(fields: Fields, key: str, default: Sequence[float], baked: Matrix) -> Settings:
    point = transform_point(baked, [*(fields.numbers(key, len(default)) or default), 0.0])
    return {key: Setting(vector(point[: len(default)]), vector(default))}


def _segment(shape: Fields, baked: Matrix) -> Settings:
    return {**moved_vector(shape, "a", (0, 0), baked), **moved_vector(shape, "b", (0, 10), baked)}


def _ray(shape: Fields, baked: Matrix) -> Settings:
    axis, length = (2, 1.0) if shape.type.endswith("3D") else (1, 20.0)
    return scaled(shape, length=(length, factors(baked, "a ray")[axis]))


_BAKERS: dict[str, Callable[[Fields, Matrix], Settings]] = {
    "SphereShape3D": _sphere,
    "CircleShape2D": _circle,
    "CapsuleShape3D": _capsule,
    "CapsuleShape2D": _capsule,
    "CylinderShape3D": _cylinder,
    "ConvexPolygonShape3D": lambda shape, baked: moved_points(shape, "points", baked, 3, 1),
    "ConvexPolygonShape2D": lambda shape, baked: moved_points(shape, "points", baked, 2),
    "ConcavePolygonShape3D": lambda shape, baked: moved_points(shape, "data", baked, 3, 3),
    "ConcavePolygonShape2D": lambda shape, baked: moved_points(shape, "segments", baked, 2, 1),
    "HeightMapShape3D": _height_map,
    "WorldBoundaryShape3D": _boundary_3d,
    "WorldBoundaryShape2D": _boundary_2d,
    "SegmentShape2D": _segment,
    "SeparationRayShape3D": _ray,
    "SeparationRayShape2D": _ray,
}
