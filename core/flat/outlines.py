"""How one body's outline lies against another's: where it is inside, nearest and deepest."""

from collections.abc import Sequence
from itertools import pairwise
from math import inf
from typing import TypeVar

from ..maths.tolerances import FLOAT64_NOISE
from .body import Body, Nearest, between, distance_to_edge
from .box_tree import leaves_near
from .predicates import Vec2, bounds_of, extent, grown
from .rings import Edge

# A search along an edge ends once it can gain less than this share of what it has found.
_PRECISION = 1e-12
_MAX_SPLITS = 60
_Item = TypeVar("_Item")


def closest_points(a: Body, b: Body, within: float) -> tuple[float, Vec2, Vec2] | None:
    """The gap between outlines that do not cross, and its ends on a and on b."""
    best = None
    for source, target in ((a, b), (b, a)):
        if len(target.vertices) == 1 < len(source.vertices):
            continue
        for vertex in _scattered(source.vertices):
            if found := target.nearest(vertex, within):
                within = found[0]
                best = (within, vertex, found[1]) if source is a else (within, found[1], vertex)
    return best


def crossing_shares(edge: Edge, body: Body) -> list[float]:
    """How far along the edge, from 0 to 1, the body's outline meets it. A few extra do no harm."""
    (ax, ay), (bx, by) = edge
    dx, dy = bx - ax, by - ay
    bounds = bounds_of(edge)
    noise = FLOAT64_NOISE * extent(bounds)
    # A corner within rounding of the edge counts: there an outline may stop running along it.
    graze = noise * (abs(dx) + abs(dy))
    shares = []
    for *_, ((cx, cy), (ex, ey)) in leaves_near(body.tree, grown(bounds, noise)):
        start, end = dx * (cy - ay) - dy * (cx - ax), dx * (ey - ay) - dy * (ex - ax)
        meetings = [along for along, side in ((0, start), (1, end)) if abs(side) <= graze]
        if start < 0 < end or end < 0 < start:
            meetings.append(start / (start - end))
        for along in meetings:
            x, y = cx - ax + along * (ex - cx), cy - ay + along * (ey - cy)
            share = (x * dx + y * dy) / (dx * dx + dy * dy or 1.0)
            if -1e-9 <= share <= 1 + 1e-9:
                shares.append(min(max(share, 0.0), 1.0))
    return shares


def outline_pieces(source: Body, target: Body, inside: bool = True) -> list[Edge]:
    """The stretches of the source's outline that are in or on the target, or else outside it."""
    pieces = []
    known_end, state = None, False
    for edge in source.edges:
        if shares := crossing_shares(edge, target):
            cuts = [between(*edge, share) for share in sorted({0.0, 1.0, *shares})]
            pieces += [
                piece
                for piece in pairwise(cuts)
                if (target.locate(between(*piece, 0.5)) >= 0) == inside
            ]
            known_end = None
            continue
        # Along a ring, the side changes only where an edge meets the target's outline.
        if edge[0] != known_end:
            side = target.locate(between(*edge, 0.5))
            state = side >= 0
            known_end = edge[0] if side else None
        if known_end:
            known_end = edge[1]
        if state == inside:
            pieces.append(edge)
    return pieces


def farthest_point(pieces: list[Edge], body: Body, beyond: float) -> tuple[Vec2, Nearest] | None:
    """The point of the pieces that is farthest from the body's outline, if `beyond` that far.

    The distance to one edge is convex along a piece, so it peaks at an end. That bounds the
    distance to the whole outline, and a piece is split only while its bound beats the best.
    """
    best = None
    recent: Edge | None = None

    def probe(point: Vec2) -> tuple[Vec2, Nearest]:
        nonlocal best, beyond, recent
        found = body.nearest(point, inf, beyond)
        assert found
        recent = found[2]
        if found[0] > beyond:
            best, beyond = (point, found), found[0]
        return point, found

    for start, end in _scattered(pieces):
        # Neighbouring pieces mostly lie near the same edge, which spares two searches.
        if recent and all(distance_to_edge(point, recent)[0] <= beyond for point in (start, end)):
            continue
        stack = [(probe(start), probe(end), 0)]
        while stack:
            first, last, splits = stack.pop()
            (p, (near_p, _, edge_p)), (q, (near_q, _, edge_q)) = first, last
            far_q, far_p = distance_to_edge(q, edge_p)[0], distance_to_edge(p, edge_q)[0]
            if min(far_p, far_q) <= beyond * (1 + _PRECISION) or splits == _MAX_SPLITS:
                continue
            # Where the two edges would be equally far if distances changed linearly.
            share = (far_p - near_p) / (far_p - near_p + far_q - near_q)
            point = between(p, q, share if splits % 3 < 2 else 0.5)
            if point not in (p, q):
                middle = probe(point)
                stack += (first, middle, splits + 1), (middle, last, splits + 1)
    return best


def _scattered(items: Sequence[_Item]) -> Sequence[_Item]:
    """A sparse sample first, whose best result lets a search skip most of the rest."""
    return items if len(items) < 64 else [*items[::256], *items[::16], *items]
