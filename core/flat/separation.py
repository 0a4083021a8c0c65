"""The shortest move that frees a shape from all its neighbours.

The moves at which two shapes touch lie on segments: a corner of one sliding along a side of the
other. The shortest free move is the nearest point of such a segment, or a crossing of two, so
those are tried in order of length. Neighbours join the search only when a move runs into them.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from math import atan2, ceil, cos, hypot, pi, sin, tau

from .body import Body, between, distance_to_edge, outward_normal
from .broad_phase import candidate_pairs
from .outline.placing import shifted
from .predicates import Vec2, bounds_of, grown
from .queries import Relation, relate
from .rings import Edge, ring_edges
from .shapes import Shape, body_of, parts_of

MAX_OBSTACLES = 100
# Round corners are followed on tangents this many radians apart, outside the true arc.
_ARC_STEP = pi / 48
_ORIGIN = (0.0, 0.0)

_Corner = tuple[Vec2, float, float]
"""A convex corner, the angle at which its fan of normals starts, and the fan's width."""


def shortest_escape(
    shape: Shape, neighbours: Callable[[Shape], Iterable[Shape]], tolerance: float
) -> Vec2 | None:
    """None if the shape is buried among more than `MAX_OBSTACLES` others.

    `neighbours` gives all that might overlap the shape at a trial position.
    """

    def blocks(obstacle: Shape, moved: Shape) -> bool:
        x0, y0, x1, y1 = grown(moved.bounds, tolerance)
        a, b, c, d = obstacle.bounds
        near = a <= x1 and b <= y1 and c >= x0 and d >= y0
        return near and relate(obstacle, moved, tolerance) is Relation.OVERLAPPING

    obstacles: list[Shape] = []
    slides: list[Edge] = []
    move, moved = _ORIGIN, shape
    while met := [other for other in neighbours(moved) if blocks(other, moved)]:
        obstacles += met
        if len(obstacles) > MAX_OBSTACLES:
            return None
        slides += [slide for other in met for slide in _slides(other, shape)]
        # More obstacles never allow a shorter move, so what was refused stays refused.
        shortest = hypot(*move) - tolerance
        for move in _candidates(slides, shortest):
            moved = shifted(shape, move)
            if not any(blocks(other, moved) for other in reversed(obstacles)):
                break
        else:
            return None
    return move


def _candidates(slides: list[Edge], shortest: float) -> list[Vec2]:
    slides = [slide for slide in slides if max(hypot(*slide[0]), hypot(*slide[1])) >= shortest]
    moves = {distance_to_edge(_ORIGIN, slide)[1] for slide in slides}
    moves.update(end for slide in slides for end in slide)
    boxes = [(*bounds_of(slide), index) for index, slide in enumerate(slides)]
    for first, second in candidate_pairs(boxes):
        (ax, ay), (bx, by) = slides[first]
        start, end = ((bx - ax) * (y - ay) - (by - ay) * (x - ax) for x, y in slides[second])
        if start * end < 0:
            moves.add(between(*slides[second], start / (start - end)))
    return sorted(
        (move for move in moves if hypot(*move) >= shortest), key=lambda m: (hypot(*m), m)
    )


def _slides(obstacle: Shape, shape: Shape) -> Iterator[Edge]:
    for fixed in map(body_of, parts_of(obstacle)):
        for moving in map(body_of, parts_of(shape)):
            radius = fixed.radius + moving.radius
            yield from _corners_along_sides(fixed, moving, radius)
            for (ax, ay), (bx, by) in _corners_along_sides(moving, fixed, radius):
                yield (-ax, -ay), (-bx, -by)
            if radius:
                yield from _arcs(fixed, moving, radius)


def _sides(body: Body) -> Iterable[Edge]:
    return ring_edges(body.hull) if len(body.hull) > 1 else () if body.hull else body.edges


def _corners(body: Body) -> list[_Corner]:
    if len(body.hull) == 1:
        return [(body.hull[0], 0.0, tau)]
    angles = [(side, atan2(*outward_normal(side)[::-1])) for side in _sides(body)]
    leaving = {side[0]: angle for side, angle in angles}
    fans = ((side[1], angle, (leaving[side[1]] - angle) % tau) for side, angle in angles)
    return [fan for fan in fans if fan[2] <= pi + 1e-9]


def _corners_along_sides(host: Body, guest: Body, radius: float) -> Iterator[Edge]:
    corners = _corners(guest)
    for side in _sides(host):
        (ax, ay), (bx, by) = side
        nx, ny = outward_normal(side)
        facing = atan2(-ny, -nx)
        for (x, y), start, width in corners:
            if (facing - start + 1e-9) % tau <= width + 2e-9:
                dx, dy = nx * radius - x, ny * radius - y
                yield (ax + dx, ay + dy), (bx + dx, by + dy)


def _arcs(fixed: Body, moving: Body, radius: float) -> Iterator[Edge]:
    """One corner rolling round another. One tangent touches the arc where it is nearest."""
    others = _corners(moving)
    for (ax, ay), start, width in _corners(fixed):
        for (bx, by), other_start, other_width in others:
            lead = (other_start + pi - start) % tau
            if lead > width and lead + other_width < tau:
                continue
            x, y = ax - bx, ay - by
            steps = max(1, ceil(width / _ARC_STEP))
            angles = {start + width * step / steps for step in range(steps + 1)}
            nearest = start + (atan2(-y, -x) - start) % tau
            for low, high in pairwise(sorted(angles | {min(nearest, start + width)})):
                middle, distance = (low + high) / 2, radius / cos((high - low) / 2)
                bend = x + distance * cos(middle), y + distance * sin(middle)
                yield (x + radius * cos(low), y + radius * sin(low)), bend
                yield bend, (x + radius * cos(high), y + radius * sin(high))
