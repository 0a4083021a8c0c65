"""A short move that frees solids from their neighbours.

The direction of each overlap, their sum and the six axes are tried, and the shortest that serves
wins. For one convex pair that is the shortest of all.
"""

from collections.abc import Callable, Iterable, Sequence
from math import hypot, inf

from ..maths.linalg import Vec3, normalized
from .convex import SolidContact
from .overlap import solid_overlap
from .protocol import Solid

_AXES: tuple[Vec3, ...] = ((0, 0, 1), (1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, -1))
_MOST_STEPS, _MOST_DIRECTIONS = 80, 6


def solid_escape(
    solids: Sequence[Solid], neighbours: Callable[[Solid], Iterable[Solid]], slack: float
) -> Vec3 | None:
    """`neighbours` gives all that might overlap a solid at a trial position."""

    def contacts(direction: Vec3, distance: float) -> list[SolidContact]:
        moved = [solid.moved(_times(direction, distance)) for solid in solids]
        found = (solid_overlap(other, own, slack) for own in moved for other in neighbours(own))
        return sorted((hit[0] for hit in found if hit), reverse=True)

    start = contacts(_AXES[0], 0.0)
    if not start:
        return 0.0, 0.0, 0.0
    total = [sum(hit.normal[axis] * hit.depth for hit in start) for axis in range(3)]
    directions = [hit.normal for hit in start[:_MOST_DIRECTIONS]]
    directions += [normalized(total)] if hypot(*total) > slack else []
    best, way = inf, _AXES[0]
    for direction in dict.fromkeys([*directions, *_AXES]):
        distance = _first_free(lambda t, d=direction: contacts(d, t), start[0].depth, best, slack)
        if distance < best - slack:
            best, way = distance, direction
    return _times(way, best) if best < inf else None


def _first_free(
    contacts: Callable[[float], list[SolidContact]], depth: float, limit: float, slack: float
) -> float:
    """A step as long as the depth cannot pass a free place. A longer one is narrowed down."""
    blocked = 0.0
    for count in range(_MOST_STEPS):
        if blocked + depth >= limit - slack:
            break
        free = blocked + max(depth, 2 * slack, 0.3 * blocked * (count > 2))
        if hits := contacts(free):
            blocked, depth = free, hits[0].depth
            continue
        blocked += depth
        while free - blocked > max(slack, 1e-7 * free):
            middle = (blocked + free) / 2
            blocked, free = (middle, free) if contacts(middle) else (blocked, middle)
        return free
    return inf


def _times(direction: Vec3, distance: float) -> Vec3:
    return direction[0] * distance, direction[1] * distance, direction[2] * distance
