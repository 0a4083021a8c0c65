"""The solids of Godot's 3D shapes."""

from collections.abc import Callable
from functools import partial
from math import isfinite

from ...errors import GeometryError, ParseError
from ...maths.linalg import Matrix
from ...solid.mesh import Hull, Mesh, Triangles
from ...solid.protocol import Solid
from ...solid.solids import (
    boundary_solid,
    box_solid,
    capsule_solid,
    cylinder_solid,
    hull_solid,
    mesh_solid,
    sphere_solid,
)
from ..drawn_rings import filled
from .primitives import capsule_sizes, extruded, welded
from .resources import Fields, UnsupportedError, kept
from .syntax import Call

MAX_HEIGHT_POINTS = 513 * 513

Maker = Callable[[Matrix], Solid]
"""Of a shape's solid, under a world matrix."""

_UP = 1


@kept
def maker_of(shape: Fields) -> Maker | None:
    """None for a ray, and for a shape with no points."""
    if isinstance(reason := shape.value("unread"), UnsupportedError):
        raise reason
    match shape.type:
        case "BoxShape3D":
            x, y, z = shape.vector_3d("extents", (0.5, 0.5, 0.5))  # As Godot 3 had it.
            x, y, z = shape.vector_3d("size", (2 * x, 2 * y, 2 * z))
            return partial(box_solid, half_sizes=(x / 2, y / 2, z / 2))
        case "SphereShape3D":
            return partial(sphere_solid, radius=shape.number("radius", 0.5))
        case "CapsuleShape3D":
            radius, half_length = capsule_sizes(shape)
            return partial(capsule_solid, radius=radius, half_length=half_length, axis=_UP)
        case "CylinderShape3D":
            radius, height = shape.number("radius", 0.5), shape.number("height", 2.0)
            return partial(cylinder_solid, radius=radius, half_height=height / 2, axis=_UP)
        case "WorldBoundaryShape3D":
            x, y, z, distance = shape.numbers("plane", 4) or (0.0, 1.0, 0.0, 0.0)
            return partial(boundary_solid, normal=(x, y, z), distance=distance)
        case "ConvexPolygonShape3D":
            mesh = shape.value("imported") or _hull(shape)
            return mesh and partial(hull_solid, points=mesh)
        case "ConcavePolygonShape3D":
            return _of_triangles(shape.value("imported") or _triangles(shape))
        case "HeightMapShape3D":
            return _of_triangles(_height_map(shape))
        case "SeparationRayShape3D":
            return None
    raise UnsupportedError(f"{shape.type:.40} is not a shape that is supported")


@kept
def polygon_maker(node: Fields) -> Maker | None:
    """Of a CollisionPolygon3D."""
    shape, half_depth = filled(node.points("polygon")), abs(node.number("depth", 1.0)) / 2
    return shape and _of_triangles(extruded(shape, half_depth, -half_depth))


def _of_triangles(mesh: Mesh | None) -> Maker | None:
    return partial(mesh_solid, mesh=mesh) if mesh and mesh.triangles.corners else None


def _hull(shape: Fields) -> Mesh | None:
    points = tuple(shape.points_3d("points"))
    return Hull(points, points) if points else None


def _triangles(shape: Fields) -> Mesh:
    points = shape.points_3d("data")
    if len(points) % 3:
        raise GeometryError("its points are not a whole number of triangles")
    # Godot's fronts are clockwise.
    triangles = welded(zip(points[::3], points[2::3], points[1::3], strict=True))
    return Mesh(_Key(points), lambda: triangles)


class _Key(tuple[object, ...]):
    """A long tuple that is hashed only once."""

    def __hash__(self) -> int:
        if "hash" not in vars(self):
            vars(self)["hash"] = super().__hash__()
        return vars(self)["hash"]


def _height_map(shape: Fields) -> Mesh:
    """Its points are one unit apart, about its origin. A height of NaN is a hole."""
    width, depth = shape.integer("map_width", 2), shape.integer("map_depth", 2)
    data = shape.value("map_data")
    heights = data.arguments if isinstance(data, Call) else []
    if min(width, depth) < 1 or not all(type(height) in (int, float) for height in heights):
        raise ParseError("its height map must have a size, and hold numbers")
    if heights and len(heights) != width * depth:
        raise GeometryError(f"its height map has {len(heights):,} of {width * depth:,} heights")
    x0, z0 = (1 - width) / 2, (1 - depth) / 2
    if width * depth > MAX_HEIGHT_POINTS:
        finite = list(filter(isfinite, heights)) or [0.0]
        reason = f"its height map is over the limit of {MAX_HEIGHT_POINTS:,} points"
        raise UnsupportedError(reason, bounds=(x0, min(finite), z0, -x0, max(finite), -z0))
    heights = heights or [0.0] * (width * depth)
    points = [(x0 + i % width, float(y), z0 + i // width) for i, y in enumerate(heights)]
    cells = (row * width + column for row in range(depth - 1) for column in range(width - 1))
    corners = [
        face for i in cells for face in ((i, i + width, i + 1), (i + 1, i + width, i + width + 1))
    ]
    triangles = Triangles(points, corners)
    if not isfinite(sum(heights)):
        faces = ((points[a], points[b], points[c]) for a, b, c in corners)
        triangles = welded(face for face in faces if all(isfinite(y) for _, y, _ in face))
    return Mesh(_Key((width, *heights)), lambda: triangles)
