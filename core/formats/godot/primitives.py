"""The triangles of Godot's built-in meshes and CSG shapes, from their sizes. Y is up."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from math import cos, pi, sin, tau

from ...errors import GeometryError
from ...flat.outline.pieces import convex_pieces
from ...flat.predicates import Vec2
from ...flat.rings import ring_edges
from ...flat.shapes import Shape, body_of
from ...maths.linalg import IDENTITY, Matrix, Vec3, transform_point, translation_matrix
from ...solid.mesh import Mesh, Triangles
from .resources import Fields

# More change nothing that a check could see, and a damaged file may ask for any number.
_MOST_STEPS = 256

Face = tuple[Vec3, Vec3, Vec3]
_Profile = tuple[Vec2, ...]
"""Radii and heights, anticlockwise round the section of a solid of revolution."""


def welded(faces: Iterable[Face]) -> Triangles:
    numbers: dict[Vec3, int] = {}
    number = numbers.setdefault
    corners = [
        (number(a, len(numbers)), number(b, len(numbers)), number(c, len(numbers)))
        for a, b, c in faces
        if a != b != c != a
    ]
    return Triangles(list(numbers), corners)


@lru_cache(4096)
def _shared(make: Callable[..., Iterable[Face]], *sizes: object) -> Mesh:
    return Mesh((make.__name__, *sizes), lambda: welded(make(*sizes)))


def box(size: Vec3) -> Mesh:
    x, y = abs(size[0]) / 2, abs(size[1]) / 2
    return _shared(_prism, ((-x, -y), (x, -y), (x, y), (-x, y)), abs(size[2]) / 2)


def prism(mesh: Fields) -> Mesh:
    x, y, z = (abs(side) / 2 for side in mesh.vector_3d("size", (1.0, 1.0, 1.0)))
    peak = (2 * mesh.number("left_to_right", 0.5) - 1) * x
    return _shared(_prism, ((-x, -y), (x, -y), (peak, y)), z)


def _prism(ring: Sequence[Vec2], half_depth: float) -> Iterable[Face]:
    fan = [(ring[0], a, b) for a, b in pairwise(ring[1:])]
    ends = [translation_matrix((0, 0, z)) for z in (half_depth, -half_depth)]
    return _swept(fan, ends)


def plane(mesh: Fields) -> Mesh:
    side, facing = (1.0, 2) if mesh.type == "QuadMesh" else (2.0, 1)
    size, facing = mesh.vector("size", (side, side)), mesh.integer("orientation", facing)
    return _shared(_plane, size, facing, mesh.vector_3d("center_offset"))


def _plane(size: Vec2, facing: int, centre: Vec3) -> Iterable[Face]:
    def corner(u: float, v: float) -> Vec3:
        u, v = u * size[0] / 2, v * size[1] / 2
        x, y, z = (0.0, v, -u) if facing == 0 else (u, 0.0, -v) if facing == 1 else (u, v, 0.0)
        return x + centre[0], y + centre[1], z + centre[2]

    a, b, c, d = corner(-1, -1), corner(1, -1), corner(1, 1), corner(-1, 1)
    return (a, b, c), (a, c, d)


def cylinder(mesh: Fields) -> Mesh:
    y = mesh.number("height", 2.0) / 2
    if mesh.type.startswith("CSG"):
        radius = mesh.number("radius", 0.5)
        profile = (0.0, -y), (radius, -y), (0.0 if mesh.flag("cone") else radius, y), (0.0, y)
        return _shared(_turned, profile, _steps(mesh, "sides", 8), pi / 2)
    side = [(mesh.number("bottom_radius", 0.5), -y), (mesh.number("top_radius", 0.5), y)]
    if mesh.flag("cap_bottom", True):
        side.insert(0, (0.0, -y))
    if mesh.flag("cap_top", True):
        side.append((0.0, y))
    return _shared(_turned, tuple(side), _steps(mesh, "radial_segments", 64), 0.0)


def sphere(mesh: Fields) -> Mesh:
    radius = mesh.number("radius", 0.5)
    if mesh.type.startswith("CSG"):
        profile = _arc(radius, radius, 0.0, -pi / 2, pi / 2, _steps(mesh, "rings", 6, 1))
        return _shared(_turned, profile, _steps(mesh, "radial_segments", 12), 0.0)
    is_half = mesh.flag("is_hemisphere")
    height = mesh.number("height", 1.0) / (1 if is_half else 2)
    profile = _arc(radius, height, 0.0, -pi / 2, pi / 2, _steps(mesh, "rings", 32, 1) + 1)
    if is_half:
        profile = tuple((r, max(y, 0.0)) for r, y in profile)
    return _shared(_turned, profile, _steps(mesh, "radial_segments", 64), 0.0)


def capsule(mesh: Fields) -> Mesh:
    radius, half_length = capsule_sizes(mesh)
    rings = _steps(mesh, "rings", 8, 0) + 1
    below = _arc(radius, radius, -half_length, -pi / 2, 0.0, rings)
    above = _arc(radius, radius, half_length, 0.0, pi / 2, rings)
    return _shared(_turned, below + above, _steps(mesh, "radial_segments", 64), pi)


def capsule_sizes(capsule: Fields) -> tuple[float, float]:
    """The radius, and the length from the middle to a cap. Godot fits each size to the other."""
    radius = capsule.number("radius", 0.5)
    half_height = capsule.number("height", max(2.0, 2 * radius)) / 2
    radius = min(radius, half_height)
    return radius, half_height - radius


def torus(mesh: Fields) -> Mesh:
    inner, outer = sorted((mesh.number("inner_radius", 0.5), mesh.number("outer_radius", 1.0)))
    if mesh.type.startswith("CSG"):
        around, across = _steps(mesh, "sides", 8), _steps(mesh, "ring_sides", 6)
        first, start = 0.0, pi / 2
    else:
        around, across = _steps(mesh, "rings", 64), _steps(mesh, "ring_segments", 32)
        first, start = pi, pi
    tube = (outer - inner) / 2
    ring = [(inner + tube + r, y) for r, y in _arc(tube, tube, 0.0, first, first + tau, across)]
    return _shared(_turned, (*ring[:-1], ring[0]), around, start)


def _steps(mesh: Fields, key: str, default: int, least: int = 3) -> int:
    return min(max(mesh.integer(key, default), least), _MOST_STEPS)


def _arc(wide: float, high: float, y: float, start: float, end: float, steps: int) -> _Profile:
    angles = (start + (end - start) * step / steps for step in range(steps + 1))
    return tuple((round(cos(angle), 12) * wide, y + sin(angle) * high) for angle in angles)


def _turned(profile: _Profile, steps: int, start: float) -> Iterable[Face]:
    """`start` is the angle of the first corner, from Z towards X."""
    angles = [start + tau * step / steps for step in range(steps)]
    columns = [[(r * sin(a), y, r * cos(a)) for r, y in profile] for a in angles]
    for left, right in pairwise([*columns, columns[0]]):
        for (a, d), (b, c) in zip(pairwise(left), pairwise(right), strict=True):
            yield from ((a, b, c), (a, c, d))


def extruded(shape: Shape | None, front: float, back: float) -> Mesh:
    """Of a shape on the XY plane, between two values of Z."""
    ends = tuple(translation_matrix((0, 0, z)) for z in (front, back))
    return _shared(_swept, _triangles_of(shape), ends)


def spun(shape: Shape | None, angle: float, steps: int) -> Mesh:
    """Of a shape on the XY plane, about Y."""
    steps = min(max(steps, 1), _MOST_STEPS)
    turns = [angle * step / steps for step in range(steps + 1)]
    frames = [
        ((cos(a), 0.0, sin(a), 0.0), IDENTITY[1], (-sin(a), 0.0, cos(a), 0.0), IDENTITY[3])
        for a in turns
    ]
    if angle >= tau:
        frames[-1] = frames[0]
    if shape and shape.bounds[0] + shape.bounds[2] < 0:
        frames.reverse()
    return _shared(_swept, _triangles_of(shape), tuple(frames))


def _triangles_of(shape: Shape | None) -> tuple[Sequence[Vec2], ...]:
    if shape is None:
        raise GeometryError("its polygon has no area")
    return tuple(tuple(body_of(piece).vertices) for piece in convex_pieces(shape, 3))


def _swept(triangles: Sequence[Sequence[Vec2]], frames: Sequence[Matrix]) -> Iterable[Face]:
    """Each frame lies behind the one before it, as seen from the front of the triangles."""

    def at(frame: Matrix, point: Vec2) -> Vec3:
        return transform_point(frame, (*point, 0.0))

    edges = {edge: None for triangle in triangles for edge in ring_edges(triangle)}
    for near, far in pairwise(frames):
        for a, b in edges:
            if (b, a) not in edges:
                yield at(near, a), at(far, a), at(far, b)
                yield at(near, a), at(far, b), at(near, b)
    if (first := frames[0]) != (last := frames[-1]):
        for a, b, c in triangles:
            yield at(first, a), at(first, b), at(first, c)
            yield at(last, a), at(last, c), at(last, b)
