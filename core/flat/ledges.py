"""Where a floor of one flat shape ends a little above a floor of another."""

from collections.abc import Iterator
from math import dist, inf
from typing import NamedTuple

from .box_tree import build_tree, leaves_near, spatially_sorted
from .outline.tracing import traced
from .outline.walkable import is_floor
from .predicates import Vec2, bounds_of, grown, turn
from .queries import measure
from .rings import ring_edges
from .shapes import Point, Shape, body_of, parts_of

Vector = tuple[float, ...]


class Ledge(NamedTuple):
    height: float
    point: Vector
    """On its lip."""
    normal: Vector
    """Of the lower floor."""
    clearings: tuple[Vector, Vector]
    """A point before it and one on top of it. Unless both are in the open, nobody meets it."""

    @property
    def foot(self) -> Vector:
        """On the lower floor, beneath its lip."""
        return tuple(at - self.height * up for at, up in zip(self.point, self.normal, strict=True))


class _Lip(NamedTuple):
    """The end of a floor, where the outline drops away."""

    point: Vec2
    foot: Vec2
    """The other end of the edge that drops."""
    ahead: bool
    """Whether it is at the end of its floor's edge, rather than the start."""


class FlatFloors:
    """The floors of one shape, and their lips."""

    def __init__(self, shape: Shape, y_down: bool) -> None:
        self.shape = shape
        floors, lips = [], []
        for before, point, after in _corners(shape):
            arrives, leaves = is_floor(before, point, y_down), is_floor(point, after, y_down)
            if leaves:
                floors.append((*bounds_of((point, after)), (point, after)))
            if arrives != leaves and turn(before, point, after) >= 0:
                lips.append((*point, *point, _Lip(point, after if arrives else before, arrives)))
        self._floors, self._lips = (build_tree(spatially_sorted(own)) for own in (floors, lips))
        up = -1 if y_down else 1
        self.lowest = min((up * y for leaf in floors for y in leaf[1:4:2]), default=inf)
        self.highest = max((up * leaf[1] for leaf in lips), default=-inf)
        self.is_level = all(leaf[1] == leaf[3] for leaf in floors)

    def touches(self, other: "FlatFloors", slack: float) -> bool:
        return measure(self.shape, other.shape, -slack) is not None

    def reaches(self, point: Vector, slack: float) -> bool:
        return measure(self.shape, Point(point), -slack) is not None

    def ledges_over(self, lower: "FlatFloors", slack: float, limit: float) -> Iterator[Ledge]:
        reach = 2 * (limit + slack)
        for leaf in leaves_near(self._lips, grown(lower.shape.bounds, reach)):
            for *_, floor in leaves_near(lower._floors, grown(leaf[:4], reach)):
                if ledge := _ledge(leaf[4], *floor, slack=slack, limit=limit):
                    yield ledge


def _corners(shape: Shape) -> Iterator[tuple[Vec2, Vec2, Vec2]]:
    """Each between its neighbours, with the shape on the left. A segment has two sides."""
    for part in parts_of(shape):
        body = body_of(part)
        if body.solid:
            edges = body.edges
        else:
            edges = [(a, b) for a, b in ring_edges(traced(part)[0]) if a != b]
        ends: dict[Vec2, list[Vec2]] = {}
        for a, b in edges:
            ends.setdefault(a, []).append(b)
        yield from ((a, b, c) for a, b in edges for c in ends[b])


def _ledge(lip: _Lip, a: Vec2, b: Vec2, *, slack: float, limit: float) -> Ledge | None:
    """Measured square to the lower floor, which runs from a to b."""
    length, (x, y) = dist(a, b), lip.point
    ux, uy = (b[0] - a[0]) / length, (b[1] - a[1]) / length
    nx, ny = uy, -ux
    if not lip.ahead:
        ux, uy, a, b = -ux, -uy, b, a

    def from_lip(point: Vec2) -> Vec2:
        """How far out from the lip, and how far below it."""
        dx, dy = point[0] - x, point[1] - y
        return dx * ux + dy * uy, -dx * nx - dy * ny

    def place(out: float, down: float) -> Vec2:
        return x + out * ux - down * nx, y + out * uy - down * ny

    starts, height = from_lip(a)
    if not slack < height < limit or starts > height + slack or starts + length <= 2 * slack:
        return None
    out, down = from_lip(lip.foot)
    if out > 0 and out >= down:  # A ramp, as seen from the lower floor.
        return None
    lean, margin = out / down * height if out > 0 else 0.0, height / 4
    clearings = place(lean + margin, height / 2), place(-margin, -2 * margin)
    return Ledge(height, lip.point, (nx + 0.0, ny + 0.0), clearings)
