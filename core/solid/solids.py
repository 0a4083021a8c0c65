"""Every kind of solid, made from its sizes and its world matrix, which may be any affine one.

What cannot be a solid raises a `GeometryError`, whose message follows the object's name.
"""

from collections.abc import Sequence
from functools import lru_cache, partial
from itertools import product
from math import cos, hypot, isfinite, pi, sin

from ..errors import GeometryError
from ..maths.linalg import IDENTITY, Matrix, Vec3, cross, dot, from_columns, transform_point
from ..maths.tolerances import MAX_COORDINATE, ZERO_SCALE
from .faces import Rows
from .form import Form, form_of
from .mesh import Hull, Mesh, Triangles
from .placed import PlacedSolid, place
from .round import round_triangles
from .vectors import AXES, ZERO, along, square_to, times, unit

# Scene units. A world boundary is a box that reaches this far, as it does in Jolt.
BOUNDARY_REACH = 1000.0
# Axes whose lengths and angles differ by less than this share leave a sphere round.
_EVEN = 2e-5
_CYLINDER_STEPS = 64

_CUBE = Hull("cube", [(x, y, z) for x, y, z in product((-1.0, 1.0), repeat=3)])
_POINT = Hull("point", [ZERO])
_SEGMENT = Hull("segment", [(0.0, 0.0, -1.0), (0.0, 0.0, 1.0)])


def box_solid(world: Matrix, half_sizes: Vec3) -> PlacedSolid:
    """About the origin."""
    _check_sizes(*half_sizes)
    return _placed(_CUBE, world, half_sizes)


def sphere_solid(world: Matrix, radius: float) -> PlacedSolid:
    """About the origin. Under a stretch it is faceted, and its bounds are still exact."""
    return capsule_solid(world, radius, 0.0)


def capsule_solid(world: Matrix, radius: float, half_length: float, axis: int = 2) -> PlacedSolid:
    """About the origin. `half_length` is from there to the centre of either cap."""
    _check_sizes(radius, half_length)
    rows, origin = _split(world)
    if radius and not is_even(world):
        sizes = radius, radius, radius
        return _placed(_stretched(half_length / radius), _along(world, axis), sizes)
    run = rows[0][axis] * half_length, rows[1][axis] * half_length, rows[2][axis] * half_length
    return place(_round_form(run, radius * hypot(*rows[0])), origin)


def capsule_between(start: Vec3, end: Vec3, radius: float) -> PlacedSolid:
    """By the centres of its caps in the world. It may be a sphere, a segment or a point."""
    (x, y, z), (u, v, w) = start, end
    run = (u - x) / 2, (v - y) / 2, (w - z) / 2
    return place(_round_form(run, radius), along(start, run, 1.0))


def cylinder_solid(world: Matrix, radius: float, half_height: float, axis: int = 2) -> PlacedSolid:
    """About the origin. It is faceted, and its bounds are still exact."""
    _check_sizes(radius, half_height)
    return _placed(_CYLINDER, _along(world, axis), (radius, radius, half_height))


def hull_solid(world: Matrix, points: Mesh | Sequence[Vec3]) -> PlacedSolid:
    """The users of one `Mesh` share its hull."""
    mesh = points.hull if isinstance(points, Mesh) else Hull(tuple(points), points)
    return _placed(mesh, world)


def mesh_solid(world: Matrix, mesh: Mesh) -> PlacedSolid:
    """Its triangles and loose edges as they are. Closed parts that face outward are filled."""
    if not (mesh.triangles.corners or mesh.triangles.wires):
        return hull_solid(world, mesh)
    return _placed(mesh, world)


def boundary_solid(world: Matrix, normal: Vec3, distance: float) -> PlacedSolid:
    """All behind the plane that lies this far along its normal from the origin."""
    rows, _ = _split(world)
    if not isfinite(sum(normal) + distance) or not any(normal):
        raise GeometryError("its plane has no direction")
    first, second = ([dot(row, way) for row in rows] for way in square_to(unit(normal)))
    outward = unit(cross(first, second))
    if dot(outward, [dot(row, normal) for row in rows]) < 0:
        outward = times(outward, -1)
    if not any(outward):
        raise GeometryError("it has a scale of zero")
    on_plane = transform_point(world, times(unit(normal), distance))
    frame = from_columns((*square_to(outward), outward), along(on_plane, outward, -BOUNDARY_REACH))
    return box_solid(frame, (BOUNDARY_REACH, BOUNDARY_REACH, BOUNDARY_REACH))._replace(
        is_boundless=True
    )


def is_even(world: Matrix) -> bool:
    """Whether it leaves a sphere round."""
    x, y, z = (row[:3] for row in world[:3])
    square = dot(x, x)
    errors = dot(y, y) - square, dot(z, z) - square, dot(x, y), dot(y, z), dot(z, x)
    return max(map(abs, errors)) <= _EVEN * square


def _check_sizes(*sizes: float) -> None:
    if not all(0 <= size < MAX_COORDINATE for size in sizes):
        raise GeometryError("its size is negative, NaN or infinite")


def _split(world: Matrix) -> tuple[Rows, Vec3]:
    (a, b, c, x), (d, e, f, y), (g, h, i, z) = world[:3]
    _, middle, longest = sorted((hypot(a, d, g), hypot(b, e, h), hypot(c, f, i)))
    if not isfinite(a + b + c + d + e + f + g + h + i + x + y + z):
        raise GeometryError("its transform holds NaN or infinity")
    if max(longest, abs(x), abs(y), abs(z)) > MAX_COORDINATE:
        raise GeometryError("its transform holds too large a number")
    if middle < ZERO_SCALE:
        raise GeometryError("it has a scale of zero")
    return ((a, b, c), (d, e, f), (g, h, i)), (x, y, z)


def _placed(mesh: Mesh, world: Matrix, sizes: Vec3 | None = None) -> PlacedSolid:
    rows, origin = _split(world)
    if sizes:
        ((a, b, c), (d, e, f), (g, h, i)), (x, y, z) = rows, sizes
        rows = (a * x, b * y, c * z), (d * x, e * y, f * z), (g * x, h * y, i * z)
    if not sum(map(abs, mesh.bounds)) < MAX_COORDINATE:
        raise GeometryError("a vertex holds NaN or infinity")
    return place(form_of(mesh, rows), origin)


def _along(world: Matrix, axis: int) -> Matrix:
    """With its own axes renamed, so that this one is z."""
    rows = ((row[(axis + 1) % 3], row[(axis + 2) % 3], row[axis], row[3]) for row in world[:3])
    return (*rows, IDENTITY[3])


@lru_cache(1024)
def _round_form(run: Vec3, radius: float) -> Form:
    if not any(run):
        return Form(_POINT, AXES, radius)
    return Form(_SEGMENT, ((0.0, 0.0, run[0]), (0.0, 0.0, run[1]), (0.0, 0.0, run[2])), radius)


class _Curved(Mesh):
    """Faceted and convex, with the exact extent of a unit ball or disc that is swept along z."""

    _PICKLED = ("is_convex", "_half_length", "_ball")

    def __init__(self, triangles: partial[Triangles], half_length: float, ball: float) -> None:
        height = half_length + ball
        super().__init__(("curved", half_length, ball), triangles, (-1, -1, -height, 1, 1, height))
        self.is_convex, self._half_length, self._ball = True, half_length, ball

    def span(self, direction: Vec3) -> tuple[float, float]:
        x, y, z = direction
        reach = hypot(x, y, z * self._ball) + abs(z) * self._half_length
        return -reach, reach


@lru_cache(64)
def _stretched(half_length: float) -> Mesh:
    ends = (0.0, 0.0, -half_length), (0.0, 0.0, half_length)
    return _Curved(partial(round_triangles, *ends, 1.0), half_length, 1.0)


def _cylinder_triangles(steps: int) -> Triangles:
    turns = [2 * pi * step / steps for step in range(steps)]
    points = [(cos(turn), sin(turn), z) for z in (-1.0, 1.0) for turn in turns]
    corners = []
    for index in range(steps):
        after = (index + 1) % steps
        corners += [(index, after, after + steps), (index, after + steps, index + steps)]
        if index and after:
            corners += [(0, after, index), (steps, index + steps, after + steps)]
    return Triangles(points, corners)


_CYLINDER = _Curved(partial(_cylinder_triangles, _CYLINDER_STEPS), 1.0, 0.0)
