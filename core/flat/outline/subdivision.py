"""A polygon that is being cut into faces, in exact arithmetic.

Each face is a loop of corners with the face on its left. A cut runs from a corner to the first
thing in its way, so cuts never cross, and the faces always cover the polygon exactly.
"""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from ..predicates import Ring, Vec2, as_integers, bounds_of
from ..rings import Edge
from .edge_tree import EdgeTree
from .islands import sharpest_left

# Where a cut ends on an edge, that point is rounded to a grid this many bits finer than the input.
_SPARE_BITS = 128
# As a share of the polygon's size: what the float coordinates may be off by.
_ROUNDING = 1e-12


class Corner:
    """A face's corner, which also stands for the edge that leaves it."""

    __slots__ = ("after", "at", "before", "on_outline", "twins", "x", "y")

    def __init__(self, x: int, y: int, at: Vec2, twins: "list[Corner] | None" = None) -> None:
        self.x, self.y = x, y
        self.at = at
        """Roughly, with the polygon scaled into the unit square."""
        self.before = self.after = self
        self.on_outline = True
        """Whether the edge that leaves it is the polygon's own, rather than a cut."""
        self.twins = [] if twins is None else twins
        """All the corners at this point."""
        self.twins.append(self)

    def link(self, after: "Corner") -> None:
        self.after, after.before = after, self

    def opens_to(self, dx: int, dy: int) -> bool:
        """Whether this direction leads strictly into the face."""
        ahead = (self.after.x - self.x) * dy - (self.after.y - self.y) * dx > 0
        behind = (self.x - self.before.x) * dy - (self.y - self.before.y) * dx > 0
        return ahead and behind if area(self.before, self, self.after) >= 0 else ahead or behind


def area(a: Corner, b: Corner, c: Corner) -> int:
    """Twice that of the triangle: positive where the way from a through b to c turns left."""
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x)


class Hit(NamedTuple):
    """Where a ray first meets the face's boundary."""

    corner: Corner
    """The corner that it meets, or the one whose edge it meets."""
    x: int
    y: int
    passed: list[Corner]
    """Corners near its way, one for each point."""

    @property
    def on_edge(self) -> bool:
        return self.x != self.corner.x or self.y != self.corner.y


class Subdivision:
    def __init__(self, edges: Sequence[Edge]) -> None:
        """The edges have the polygon on their left, and meet only at their ends."""
        points = list(dict.fromkeys(start for start, _ in edges))
        unit, *numbers = as_integers(1.0, *(float(value) for point in points for value in point))
        self._unit = unit << _SPARE_BITS
        whole = [number << _SPARE_BITS for number in numbers]
        cells = dict(zip(points, zip(whole[::2], whole[1::2], strict=True), strict=True))
        x0, y0, x1, y1 = map(int, bounds_of(cells.values()))
        self._origin, self._size = (x0, y0), max(x1 - x0, y1 - y0)
        self.size = self._size / self._unit
        """The length that is 1 in a corner's `at`."""

        twins: dict[Vec2, list[Corner]] = {point: [] for point in points}
        leaving: dict[Vec2, dict[Vec2, Corner]] = {point: {} for point in points}
        for a, b in edges:
            leaving[a][b] = Corner(*cells[a], self.rough(*cells[a]), twins[a])
        self.corners = [leaving[a][b] for a, b in edges]
        self._tree = EdgeTree([(*here[0].at, here[0]) for here in twins.values()])
        for (a, b), corner in zip(edges, self.corners, strict=True):
            self._join(corner, leaving[b][sharpest_left(a, b, list(leaving[b]))])

    def rough(self, x: int, y: int) -> Vec2:
        return (x - self._origin[0]) / self._size, (y - self._origin[1]) / self._size

    def neighbours(self, corner: Corner, count: int) -> Iterator[Corner]:
        """About the nearest, one for each point."""
        return islice(self._tree.points_around(corner.at), count)

    def cast(self, start: Corner, dx: int, dy: int) -> Hit:
        """The direction must lead into the face."""
        longest = max(abs(dx), abs(dy))
        far = start.at[0] + dx / longest, start.at[1] + dy / longest
        x, y = start.x, start.y
        best: Corner | None = None
        share, whole, travelled = 0, 0, 2.0
        passed: list[Corner] = []
        for enters, leaf in self._tree.leaves_along(start.at, far):
            if enters > travelled + _ROUNDING:
                break
            passed += leaf.points
            for edge in leaf.edges:
                end = edge.after
                # Only edges that face the ray can stop it, and they run from its right to its left.
                right = dx * (edge.y - y) - dy * (edge.x - x)
                if right > 0 or (left := dx * (end.y - y) - dy * (end.x - x)) < 0 or left == right:
                    continue
                ahead = (edge.x - x) * (end.y - y) - (edge.y - y) * (end.x - x)
                if ahead > 0 and (best is None or ahead * whole < share * (left - right)):
                    best, share, whole = edge, ahead, left - right
                    travelled = share * longest / (whole * self._size)
        assert best, "a face is closed, so something is in the way"
        x, y = x + dx * share // whole, y + dy * share // whole
        for end in (best, best.after):
            if abs(end.x - x) + abs(end.y - y) < 1 << _SPARE_BITS // 4:
                back = start.x - end.x, start.y - end.y
                facing = next((twin for twin in end.twins if twin.opens_to(*back)), end)
                return Hit(facing, end.x, end.y, passed)
        return Hit(best, x, y, passed)

    def cut(self, start: Corner, hit: Hit) -> None:
        end = hit.corner
        if hit.on_edge:
            end = self._insert(hit.corner, Corner(hit.x, hit.y, self.rough(hit.x, hit.y)))
        # Both corners keep the edges that leave them, so the tree's entries stay true.
        copies = [Corner(corner.x, corner.y, corner.at, corner.twins) for corner in (start, end)]
        for copy, corner, other in zip(copies, (start, end), (end, start), strict=True):
            copy.on_outline = False
            copy.before, corner.before.after = corner.before, copy
            copy.after = other
        for copy in copies:
            self._join(copy, copy.after)
        self.corners += copies

    def faces(self) -> Iterator[Ring]:
        seen: set[Corner] = set()
        for corner in self.corners:
            ring: list[Vec2] = []
            while corner not in seen:
                seen.add(corner)
                ring.append((corner.x / self._unit, corner.y / self._unit))
                corner = corner.after
            if ring:
                yield tuple(ring)

    def _insert(self, edge: Corner, corner: Corner) -> Corner:
        corner.on_outline = edge.on_outline
        self._join(corner, edge.after)
        edge.link(corner)
        self.corners.append(corner)
        return corner

    def _join(self, start: Corner, end: Corner) -> None:
        start.link(end)
        self._tree.add_edge(start.at, end.at, start)
