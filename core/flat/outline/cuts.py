"""Choosing the cuts that take the dents out of a polygon.

A cut from a dent into the cone between its two edges' extensions leaves no dent there. Every cut
adds a piece, so those that mend a dent at both ends come first, as many as can be had. Each
remaining dent then takes its best cut. Among equals, the best leaves no sliver and no seam in a
floor.
"""

from collections import Counter
from collections.abc import Iterator
from heapq import heapify, heappop, heappush
from math import dist
from typing import NamedTuple

from ..body import distance_to_edge
from ..predicates import Vec2
from .subdivision import Corner, Hit, Subdivision, area
from .walkable import is_floor

# How many corners round a dent are tried as the other end of its cut.
_NEIGHBOURS = 60
# How many of those in its cone are tried when no dent is among them.
_TRIES = 6
# A cut makes a sliver if it passes a corner, or leaves an edge, at less than this slope.
_SLIVER = 0.03
# What a cut costs: 1 at the limit of a sliver, and these for its other faults.
_SEAM_IN_FLOOR, _SEAM_BETWEEN_FLOORS, _NEW_CORNER, _UPRIGHT = 2.0, 0.5, 0.1, 0.1
# Two cuts are better than one that costs this much.
_TOO_COSTLY = 4.0


class _Link(NamedTuple):
    """A cut that would mend two dents."""

    cost: float
    first: Corner
    second: Corner


class Cutter:
    def __init__(self, polygon: Subdivision, flat: float, y_down: bool) -> None:
        """A dent no deeper than `flat` is taken for a straight run."""
        self._polygon, self._flat, self._y_down = polygon, flat / polygon.size, y_down

    def mend_all(self) -> None:
        dents = [corner for corner in self._polygon.corners if self.is_dent(corner)]
        self._mend_pairs(dents)
        for dent in dents:
            for corner in list(dent.twins):
                if self.is_dent(corner):
                    self.mend(corner)

    def mend(self, dent: Corner) -> None:
        hits = list(self._rays(dent))
        ends = [end for end in self._ends_for(dent, hits) if self._mends(dent, end)]
        ends.sort(key=lambda end: dist(dent.at, end.at))
        hits += filter(None, (self._sight(dent, end) for end in ends[:_TRIES]))
        self._polygon.cut(dent, min(hits, key=lambda hit: self._cost(dent, hit)))

    def _mend_pairs(self, dents: list[Corner]) -> None:
        """A greedy matching: the dent with the fewest partners left chooses first."""
        links = self._links(dents)
        choices = Counter({dent: len(own) for dent, own in links.items()})
        places = {dent: place for place, dent in enumerate(dents)}
        queue = [(count, places[dent]) for dent, count in choices.items() if count]
        heapify(queue)
        while queue:
            dent = dents[heappop(queue)[1]]
            if dent not in links:
                continue
            options = [link for link in links[dent] if link.second in links]
            options.sort(key=lambda link: choices[link.second] + link.cost)
            done = next(([dent, link.second] for link in options if self._try(link)), [dent])
            for link in [link for corner in done for link in links.pop(corner)]:
                choices[link.second] -= 1
                heappush(queue, (choices[link.second], places[link.second]))

    def _links(self, dents: list[Corner]) -> dict[Corner, list[_Link]]:
        links: dict[Corner, list[_Link]] = {dent: [] for dent in dents}
        tried: set[tuple[Corner, Corner]] = set()
        for dent in dents:
            for end in self._ends_for(dent, list(self._rays(dent))):
                for other in end.twins:
                    if other not in links or (other, dent) in tried:
                        continue
                    tried.add((dent, other))
                    hit = self._sight_of_partner(dent, other)
                    if hit and (cost := self._cost(dent, hit)) < _TOO_COSTLY:
                        links[dent].append(_Link(cost, dent, other))
                        links[other].append(_Link(cost, other, dent))
        return links

    def _try(self, link: _Link) -> bool:
        """Earlier cuts may be in its way by now, or too close."""
        hit = self._sight_of_partner(link.first, link.second)
        if not hit or self._cost(link.first, hit) >= _TOO_COSTLY:
            return False
        self._polygon.cut(link.first, hit)
        return True

    def _sight_of_partner(self, dent: Corner, other: Corner) -> Hit | None:
        hit = self._mends(dent, other) and self._mends(other, dent) and self._sight(dent, other)
        return hit if hit and hit.corner is other else None

    def _sight(self, start: Corner, end: Corner) -> Hit | None:
        direction = end.x - start.x, end.y - start.y
        hit = start.opens_to(*direction) and self._polygon.cast(start, *direction)
        return hit if hit and (hit.x, hit.y) == (end.x, end.y) else None

    def _rays(self, dent: Corner) -> Iterator[Hit]:
        """Along both sides of its cone, between them, and level if the cone allows."""
        (ax, ay), (bx, by) = sides = [
            (dent.x - end.x, dent.y - end.y) for end in (dent.before, dent.after)
        ]
        first, second = abs(ax) + abs(ay), abs(bx) + abs(by)
        sides.append((ax * second + bx * first, ay * second + by * first))
        if ay * by < 0:
            sides.append((1 if ay < 0 else -1, 0))
        return (self._polygon.cast(dent, *side) for side in sides)

    def _ends_for(self, dent: Corner, rays: list[Hit]) -> list[Corner]:
        ends = list(self._polygon.neighbours(dent, _NEIGHBOURS))
        for hit in rays:
            ends += hit.corner, hit.corner.after, *hit.passed[-_NEIGHBOURS:]
        return list(dict.fromkeys(end.twins[0] for end in ends))

    def is_dent(self, corner: Corner) -> bool:
        return self._turns_right(corner.before, corner, corner.after)

    def _mends(self, dent: Corner, end: Corner) -> bool:
        return not (
            self._turns_right(dent.before, dent, end) or self._turns_right(end, dent, dent.after)
        )

    def _turns_right(self, a: Corner, b: Corner, c: Corner) -> bool:
        return area(a, b, c) < 0 and distance_to_edge(b.at, (a.at, c.at))[0] >= self._flat

    def _cost(self, start: Corner, hit: Hit) -> float:
        a, b, end = start.at, self._polygon.rough(hit.x, hit.y), hit.corner
        length = dist(a, b)
        if not length:
            return 0.0
        behind = end if hit.on_edge else end.before
        slopes = [_slope(a, b, corner.at) for corner in (start.before, start.after)]
        slopes += [_slope(b, a, corner.at) for corner in (behind, end.after)]
        slopes += [_clearance(corner.at, a, b) / length for corner in hit.passed]
        cost = _SLIVER / max(min(slopes), 1e-30) + _UPRIGHT * abs(b[1] - a[1]) / length
        if hit.on_edge:
            stub = min(dist(b, end.at), dist(b, end.after.at))
            cost += _NEW_CORNER + _SLIVER * min(length / max(stub, 1e-30) / 10, 100)
            return cost + _SEAM_IN_FLOOR * self._is_floor(end)
        return cost + _SEAM_BETWEEN_FLOORS * (self._is_floor(behind) and self._is_floor(end))

    def _is_floor(self, edge: Corner) -> bool:
        return edge.on_outline and is_floor(edge.at, edge.after.at, self._y_down)


def _slope(corner: Vec2, a: Vec2, b: Vec2) -> float:
    """The tangent of the angle at the corner, up to 1."""
    ux, uy, vx, vy = a[0] - corner[0], a[1] - corner[1], b[0] - corner[0], b[1] - corner[1]
    across, along = abs(ux * vy - uy * vx), ux * vx + uy * vy
    return across / along if along > across else 1.0


def _clearance(point: Vec2, a: Vec2, b: Vec2) -> float:
    """How far the point is from the cut, if it lies beside it."""
    distance, foot = distance_to_edge(point, (a, b))
    return 1.0 if foot in (a, b) or point in (a, b) else distance
