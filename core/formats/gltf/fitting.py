"""The collider that a mesh makes under a matrix: a solid, or its outline on a plane."""

from functools import lru_cache
from itertools import product
from math import cos, hypot, sin, tau

from ...errors import GeometryError
from ...flat.outline.fitting import as_rect_if_one, fit_capsule, fit_circle, fit_hull, fit_rect
from ...flat.outline.placing import shifted
from ...flat.predicates import convex_hull
from ...flat.shapes import Shape
from ...maths.linalg import IDENTITY, Matrix, Vec3, cross, determinant, dot, transform_point
from ...maths.tolerances import FLOAT32_ALLOWANCE, ZERO_SCALE
from ...solid.boxes import box_of
from ...solid.fitting import fitted
from ...solid.mesh import Mesh, Triangles
from ...solid.protocol import Solid
from ...solid.round import round_triangles
from ...solid.solids import is_even
from .bodies import PhysicsShape
from .models import Models
from .outlines import silhouette

_CYLINDER_STEPS = 64

_Span = tuple[float, float]


class Fitter:
    def __init__(self, plane: tuple[int, int] | None) -> None:
        """With no plane, it makes solids."""
        self.plane = plane
        self._flat = lru_cache(4096)(_flat_shape)

    def fit(self, kind: str, mesh: Mesh, world: Matrix) -> tuple[Shape | Solid, _Span | None]:
        """And, of a flat shape, its extent along the line of sight."""
        if not mesh.triangles.points:
            raise GeometryError("it has no geometry")
        if self.plane is None:
            return fitted(kind, mesh, world), None
        rows = (world[axis] for axis in (*self.plane, 3 - sum(self.plane)))
        (a, b, c, x), (d, e, f, y), (g, h, i, z) = rows
        shape, (low, high) = self._flat(kind, mesh, (a, b, c), (d, e, f), (g, h, i))
        return shifted(shape, (x, y)), (low + z, high + z)


def _flat_shape(kind: str, mesh: Mesh, across: Vec3, up: Vec3, sight: Vec3) -> tuple[Shape, _Span]:
    view, lengths = cross(across, up), (hypot(*across), hypot(*up))
    if min(lengths) < ZERO_SCALE or hypot(*view) <= 1e-7 * lengths[0] * lengths[1]:
        raise GeometryError("it has a scale of zero")
    triangles = mesh.triangles
    points = [(dot(across, point), dot(up, point)) for point in triangles.points]
    depths = [dot(sight, point) for point in triangles.points]
    span, reach = (min(depths), max(depths)), max(map(abs, mesh.bounds)) * max(lengths)
    if kind == "OUTLINE":
        lines = ((a, b, b) for a, b in triangles.wires)
        return silhouette(points, [*triangles.corners, *lines], reach), span
    hull = convex_hull(points)
    own_axes = [axis for axis in zip(across, up, strict=True) if hypot(*axis) > 1e-4 * lengths[0]]
    if kind == "CIRCLE" and is_even(tuple((*row, 0.0) for row in (across, up, sight))):
        return fit_circle(hull), span
    if kind == "CAPSULE":
        return fit_capsule(hull, own_axes), span
    if kind == "BOX" and len(own_axes) == 2:
        return fit_rect(hull, own_axes), span
    return as_rect_if_one(fit_hull(hull, FLOAT32_ALLOWANCE * reach)), span


def placed_bounds(box: tuple[float, ...], world: Matrix) -> tuple[float, ...]:
    corners = product(*zip(box[:3], box[3:], strict=True))
    return tuple(box_of(transform_point(world, corner) for corner in corners))


def shape_mesh(shape: PhysicsShape, models: Models) -> tuple[str, Mesh]:
    """A physics shape as a mesh, and the kind of collider to fit to that."""
    if shape.kind not in ("hull", "triangles"):
        return _primitive(shape.kind, shape.size)
    kind = "HULL" if shape.kind == "hull" else "OUTLINE"
    parts = [(models.mesh(index), matrix) for index, matrix in shape.meshes]
    if len(parts) == 1 and parts[0][1] == IDENTITY:
        return kind, parts[0][0]
    return kind, Mesh(tuple((mesh.key, at) for mesh, at in parts), lambda: _joined(parts))


def _joined(parts: list[tuple[Mesh, Matrix]]) -> Triangles:
    points: list[Vec3] = []
    corners: list[tuple[int, int, int]] = []
    for mesh, matrix in parts:
        start, is_mirrored = len(points), determinant(matrix) < 0
        points += [transform_point(matrix, point) for point in mesh.triangles.points]
        for a, b, c in mesh.triangles.corners:
            b, c = (c, b) if is_mirrored else (b, c)
            corners.append((a + start, b + start, c + start))
    return Triangles(points, corners)


@lru_cache(256)
def _primitive(kind: str, size: Vec3) -> tuple[str, Mesh]:
    """Round ones stand along Y."""
    below, height, above = size
    ends = ((-height / 2, below), (height / 2, above))
    points: list[Vec3] = []
    if kind == "box":
        mark = "BOX"
        points += [(x, y, z) for x, y, z in product(*((-side / 2, side / 2) for side in size))]
    elif kind == "cylinder":
        mark, turns = "HULL", [tau * step / _CYLINDER_STEPS for step in range(_CYLINDER_STEPS)]
        points += [(r * cos(turn), y, r * sin(turn)) for y, r in ends for turn in turns]
    elif kind in ("sphere", "capsule"):
        mark = "HULL" if below != above else "CAPSULE" if height else "CIRCLE"
        for y, radius in dict.fromkeys(ends):
            points += round_triangles((0.0, y, 0.0), (0.0, y, 0.0), radius).points
    else:
        raise GeometryError(f'its physics shape is of the unknown type "{kind:.40}"')
    return mark, Mesh((kind, size), lambda: Triangles(points, ()))
