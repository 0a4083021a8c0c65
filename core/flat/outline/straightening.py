"""Ridding an island of the corners along straight runs, without letting its rings cross."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise
from math import dist

from ..body import distance_to_edge
from ..box_tree import Node, build_tree, leaves_near, spatially_sorted
from ..predicates import Ring, Vec2, bounds_of, convex_hull, turn
from ..rings import ring_edges
from .islands import Island


def straightened(island: Island, reach: float, *, drop_needles: bool = False) -> Island:
    """Without the corners within `reach` of the edge that replaces them.

    Corners at which two rings touch stay. A needle is a spike or a crack no wider than the reach.
    """
    straightener = _Straightener(island, reach)
    return [straightener.ring(ring, drop_needles) for ring in island]


def shared_corners(island: Island) -> set[Vec2]:
    uses = Counter(point for ring in island for point in ring) if len(island) > 1 else {}
    return {point for point, count in uses.items() if count > 1}


class _Straightener:
    def __init__(self, island: Island, reach: float) -> None:
        self._island, self._reach = island, reach
        self._pinned = shared_corners(island)

    def ring(self, ring: Ring, drop_needles: bool) -> Ring:
        doubtful = _doubtful_corners(ring, 2 * self._reach)
        if doubtful:
            kept = self._without_straight_runs(ring, doubtful)
            if drop_needles:
                kept = self._without_needles(kept)
            ring = tuple(kept) if len(kept) > 2 else ring
        first = ring.index(min(ring))
        return ring[first:] + ring[:first]

    def _without_straight_runs(self, ring: Ring, doubtful: set[int]) -> list[Vec2]:
        """Douglas and Peucker's method, between the corners that are sure to stay."""
        count, twice = len(ring), ring * 2
        sure = [i for i, point in enumerate(ring) if i not in doubtful or point in self._pinned]
        kept = sure[:] or [ring.index(min(ring))]
        spans = list(pairwise([*kept, kept[0] + count]))
        for start, end in spans:
            if middle := self._needed_corner(twice[start : end + 1]):
                kept.append(start + middle)
                spans += (start, start + middle), (start + middle, end)
        # The farthest point from a chord may lie in the middle of a run that is parallel to it.
        order, fixed = sorted(index % count for index in kept), set(sure)
        result: list[int] = []
        for place, index in enumerate(order):
            start = result[-1] if result else order[-1]
            end = order[place + 1] if place + 1 < len(order) else (result or order)[0]
            if index in fixed or self._needed_corner(
                twice[start : end + 1 + count * (end <= start)]
            ):
                result.append(index)
        return [ring[index] for index in result]

    def _needed_corner(self, run: Ring) -> int:
        """The place of the corner that stands out most; or 0, if one edge can replace the run."""
        if len(run) < 3:
            return 0
        chord = run[0], run[-1]
        offsets = [distance_to_edge(point, chord)[0] for point in run[1:-1]]
        worst = max(offsets)
        if worst <= self._reach and chord[0] != chord[1] and self._is_clear(run):
            return 0
        return offsets.index(worst) + 1

    def _without_needles(self, ring: list[Vec2]) -> list[Vec2]:
        first = ring.index(min(ring))
        kept: list[Vec2] = []
        for point in ring[first:] + ring[: first + 1]:
            while len(kept) > 1 and self._is_needle(kept[-2], kept[-1], point):
                kept.pop()
            kept.append(point)
        return kept[:-1]

    def _is_needle(self, a: Vec2, tip: Vec2, b: Vec2) -> bool:
        """Whether the outline turns back along itself at the tip."""
        near, far = (a, b) if dist(a, tip) < dist(b, tip) else (b, a)
        return (
            distance_to_edge(near, (tip, far))[0] <= self._reach
            and tip not in self._pinned
            and self._is_clear((a, tip, b))
        )

    def _is_clear(self, run: Sequence[Vec2]) -> bool:
        """Whether no other corner lies in the run's hull, where its chord could cut that off."""
        hull = convex_hull(run)
        if len(hull) < 3:
            return True
        own, sides = set(run), list(ring_edges(hull))
        return not any(
            point not in own and all(turn(a, b, point) >= 0 for a, b in sides)
            for point in self._corners_near(hull)
        )

    def _corners_near(self, points: Ring) -> Iterable[Vec2]:
        return (leaf[4] for leaf in leaves_near(self._tree, bounds_of(points)))

    @cached_property
    def _tree(self) -> list[Node]:
        leaves = [(*point, *point, point) for ring in self._island for point in ring]
        return build_tree(spatially_sorted(leaves))


def _doubtful_corners(ring: Ring, height: float) -> set[int]:
    """Those whose triangle with their neighbours is no thicker than this. Only they can go."""
    found: set[int] = set()
    (ax, ay), (bx, by) = ring[-2:]
    for index, (cx, cy) in enumerate(ring, -1):
        ux, uy, vx, vy = bx - ax, by - ay, cx - bx, cy - by
        if abs(ux * vy - uy * vx) <= height * (abs(ux) + abs(uy) + abs(vx) + abs(vy)):
            found.add(index % len(ring))
        ax, ay, bx, by = bx, by, cx, cy
    return found
