"""Verdicts in exact arithmetic, for pairs too close to touching for floats to call."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cmp_to_key
from itertools import groupby

from .body import Body
from .box_tree import leaves_near
from .predicates import Vec2, bounds_of, grown, on_segment, segments_cross, turn
from .rings import Edge

_Ray = tuple[Vec2, int, bool]
"""Where an edge goes from a shared point, its body's number, and whether it starts there."""


def penetration_sign(a: Body, b: Body) -> int:
    """1 if the bodies penetrate, 0 if they only touch, -1 if they are apart."""
    sign = _outline_sign(a, b)
    radii = Fraction(a.radius) + Fraction(b.radius)
    if not radii:
        return sign
    if sign >= 0:
        return 1
    within = float(radii) * 2
    squares = [
        _square_distance(vertex, node[4])
        for source, target in ((a, b), (b, a))
        for vertex in source.vertices
        for node in leaves_near(target.tree, grown((*vertex, *vertex), within))
    ]
    if not squares:
        return -1
    return (min(squares) < radii**2) - (min(squares) > radii**2)


def _outline_sign(a: Body, b: Body) -> int:
    """Edges cross; or the insides meet around a shared point; or a ring lies wholly inside."""
    fans: dict[Vec2, set[_Ray]] = {}
    for edge in a.edges:
        for *_, other in leaves_near(b.tree, bounds_of(edge)):
            if segments_cross(*edge, *other):
                return 1
            for point in {*edge, *other}:
                if on_segment(point, *edge) and on_segment(point, *other):
                    fans.setdefault(point, set()).update(_rays_from(point, (edge, other)))
    if any(_insides_meet(point, fan, (a.solid, b.solid)) for point, fan in fans.items()):
        return 1
    if _has_ring_inside(a, b) or _has_ring_inside(b, a):
        return 1
    return 0 if fans else -1


def _rays_from(point: Vec2, edges: tuple[Edge, Edge]) -> Iterator[_Ray]:
    for owner, (start, end) in enumerate(edges):
        rays = (end, owner, True), (start, owner, False)
        yield from (ray for ray in rays if ray[0] != point)


def _has_ring_inside(source: Body, target: Body) -> bool:
    """Where no edges cross, the first corner of each ring tells."""
    previous_end = None
    for start, end in source.edges if target.solid else ():
        if start != previous_end and target.locate(start) > 0:
            return True
        previous_end = end
    return False


def _insides_meet(center: Vec2, fan: set[_Ray], solid: tuple[bool, bool]) -> bool:
    """Walks round the point. A body's inside begins at an edge that starts there."""

    def anticlockwise(first: _Ray, second: _Ray) -> int:
        return (first[0] < center) - (second[0] < center) or turn(center, second[0], first[0])

    angle = cmp_to_key(anticlockwise)
    rays = sorted(fan, key=angle)
    inside = [False, False]
    for _, owner, starts in rays:
        inside[owner] = starts and solid[owner]
    for _, group in groupby(rays, key=angle):
        along = list(group)
        if len(along) == 1 and inside[1 - along[0][1]]:
            return True
        for _, owner, starts in along:
            inside[owner] = starts and solid[owner]
        if all(inside):
            return True
    return False


def _square_distance(point: Vec2, edge: Edge) -> Fraction:
    x, y, ax, ay, bx, by = map(Fraction, (*point, *edge[0], *edge[1]))
    x, y, dx, dy = x - ax, y - ay, bx - ax, by - ay
    along = min(max((x * dx + y * dy) / (dx * dx + dy * dy), 0), 1) if dx or dy else 0
    return (x - along * dx) ** 2 + (y - along * dy) ** 2
