"""A left-to-right sweep over edges that do not cross, in exact arithmetic."""

from collections.abc import Iterable, Iterator
from functools import cmp_to_key

from .predicates import Vec2, orientation, turn


class SweptEdge:
    """An edge from its lesser end to its greater. Crossing it upwards adds `weight`."""

    __slots__ = ("end", "start", "weight", "winding")

    def __init__(self, start: Vec2, end: Vec2, weight: int) -> None:
        self.start, self.end, self.weight = start, end, weight
        self.winding = 0
        """The winding number just above the edge, set when the sweep reaches it."""


def directed_edge(a: Vec2, b: Vec2) -> SweptEdge:
    """The edge of a ring that has its inside on the left."""
    return SweptEdge(a, b, 1) if a < b else SweptEdge(b, a, -1)


def sweep(
    edges: Iterable[SweptEdge],
) -> Iterator[tuple[Vec2, SweptEdge | None, list[SweptEdge], SweptEdge | None]]:
    """For each vertex: the edge below it, those that leave it bottom to top, and the edge above.

    An edge that passes through a vertex is cut there, and its remainder leaves the vertex.
    """
    leaving: dict[Vec2, list[SweptEdge]] = {}
    for edge in edges:
        leaving.setdefault(edge.start, []).append(edge)
        leaving.setdefault(edge.end, [])
    active: list[SweptEdge] = []
    for vertex in sorted(leaving):
        x, y = vertex
        low, high = 0, len(active)
        while low < high:
            middle = (low + high) // 2
            (ax, ay), (bx, by) = active[middle].start, active[middle].end
            if (y > ay and y > by) or (
                (y >= ay or y >= by) and orientation(ax, ay, bx, by, x, y) > 0
            ):
                low = middle + 1
            else:
                high = middle
        fan = leaving[vertex]
        while high < len(active) and turn(active[high].start, active[high].end, vertex) == 0:
            edge = active[high]
            if edge.end != vertex:
                fan.append(SweptEdge(vertex, edge.end, edge.weight))
                edge.end = vertex
            high += 1
        if len(fan) > 1:
            fan.sort(key=_BOTTOM_TO_TOP)
        below = active[low - 1] if low else None
        winding = below.winding if below else 0
        for edge in fan:
            edge.winding = winding = winding + edge.weight
        yield vertex, below, fan, active[high] if high < len(active) else None
        active[low:high] = fan


def _compare_slopes(first: SweptEdge, second: SweptEdge) -> int:
    return turn(first.start, second.end, first.end)


_BOTTOM_TO_TOP = cmp_to_key(_compare_slopes)
