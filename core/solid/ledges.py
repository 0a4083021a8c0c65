"""Where a floor of one solid ends a little above a floor of another."""

from collections.abc import Iterator
from math import hypot, inf

from ..flat.box_tree import Node, build_tree, leaves_near, spatially_sorted
from ..flat.ledges import Ledge, Vector
from ..flat.outline.walkable import FLOOR_COSINE
from ..flat.predicates import bounds_of, grown
from ..maths.linalg import Vec3, cross, dot, normalized
from .protocol import Solid

_Face = tuple[Vec3, Vec3, Vec3]
_Rim = tuple[Vec3, Vec3]
"""An edge that has a floor on its left alone."""

# Along a rim, the places that are tried: another collider may stand on some of it.
_SHARES = (0.5, 0.2, 0.8, 0.02, 0.98)


class SolidFloors:
    """The faces of one solid that are floors, and their rims. It holds them with Z up."""

    def __init__(self, solid: Solid, up: int = 2) -> None:
        self.solid, self._up = solid, up
        faces = [
            (_rolled(a, 2 - up), _rolled(b, 2 - up), _rolled(c, 2 - up))
            for a, b, c in solid.faces_up(FLOOR_COSINE, up)
        ]
        sides = [side for a, b, c in faces for side in ((a, b), (b, c), (c, a))]
        known = set(sides)
        rims = [(a, b) for a, b in sides if (b, a) not in known]
        self._floors, self._rims = _tree_of(faces), _tree_of(rims)
        self.lowest = min((corner[2] for face in faces for corner in face), default=inf)
        self.highest = max((end[2] for rim in rims for end in rim), default=-inf)
        self.is_level = all(a[2] == b[2] for a, b in sides)

    def touches(self, other: "SolidFloors", slack: float) -> bool:
        return self.solid.gap(other.solid, slack) is not None

    def reaches(self, point: Vector, slack: float) -> bool:
        x, y, z = point
        return self.solid.reaches((x, y, z), slack)

    def ledges_over(self, lower: "SolidFloors", slack: float, limit: float) -> Iterator[Ledge]:
        box, up = lower.solid.bounds, self._up
        (x0, y0, _), (x1, y1, top) = _rolled(box[:3], 2 - up), _rolled(box[3:], 2 - up)
        reach = 2 * (limit + slack)
        for leaf in leaves_near(self._rims, grown((x0, y0, x1, y1), reach)):
            a, b = rim = leaf[4]
            if min(a[2], b[2]) < top + reach:
                for *_, face in leaves_near(lower._floors, grown(leaf[:4], reach)):
                    for height, point, normal, clearings in _ledges(rim, face, slack, limit):
                        point, normal, *free = (
                            _rolled(vector, up - 2) for vector in (point, normal, *clearings)
                        )
                        yield Ledge(height, point, normal, (free[0], free[1]))


def _rolled(vector: Vector, places: int) -> Vec3:
    """A turn that takes each axis to one that many places on."""
    return vector[-places % 3], vector[(1 - places) % 3], vector[(2 - places) % 3]


def _tree_of(figures: list[_Face] | list[_Rim]) -> list[Node]:
    leaves = [(*bounds_of(corner[:2] for corner in figure), figure) for figure in figures]
    return build_tree(spatially_sorted(leaves))


def _ledges(rim: _Rim, face: _Face, slack: float, limit: float) -> Iterator[Ledge]:
    normal = normalized(cross(_from(face[0], face[1]), _from(face[0], face[2])))
    first, last = (dot(_from(face[0], end), normal) for end in rim)
    along = _from(*rim)
    outward = cross(along, normal)
    if max(first, last) <= slack or min(first, last) >= limit or not hypot(*outward):
        return
    outward = normalized(outward)
    start, end = _stretch_over(face, normal, _moved(rim[0], outward, 2 * slack), along)
    if first != last:
        low, high = sorted((bound - first) / (last - first) for bound in (slack, limit))
        start, end = max(start, low), min(end, high)
    if (end - start) * hypot(*along) <= 4 * slack:  # They meet at a corner at most.
        return
    for share in (start + (end - start) * part for part in _SHARES):
        point, height = _moved(rim[0], along, share), first + (last - first) * share
        before = _moved(_moved(point, outward, height / 2), normal, -height / 4)
        on_top = _moved(_moved(point, outward, -height / 4), normal, height / 2)
        yield Ledge(height, point, normal, (before, on_top))


def _stretch_over(face: _Face, normal: Vec3, origin: Vec3, along: Vec3) -> tuple[float, float]:
    """The shares of a segment between which it lies over the face."""
    start, end = 0.0, 1.0
    for a, b in zip(face, (*face[1:], face[0]), strict=True):
        inward = cross(normal, _from(a, b))
        depth, rate = dot(_from(a, origin), inward), dot(along, inward)
        if rate > 0:
            start = max(start, -depth / rate)
        elif rate < 0:
            end = min(end, -depth / rate)
        elif depth < 0:
            return 0.0, 0.0
    return start, end


def _from(a: Vec3, b: Vec3) -> Vec3:
    return b[0] - a[0], b[1] - a[1], b[2] - a[2]


def _moved(point: Vec3, direction: Vec3, distance: float) -> Vec3:
    (x, y, z), (u, v, w) = point, direction
    return x + u * distance, y + v * distance, z + w * distance
