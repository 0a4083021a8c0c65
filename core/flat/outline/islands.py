"""From the edges of a region's boundary to its islands, each an outer ring and its holes."""

from collections.abc import Iterable, Iterator, Sequence

from ..body import Body
from ..box_tree import build_tree, leaves_near, spatially_sorted
from ..predicates import Ring, Vec2, bounds_of, turn
from ..rings import Edge, ring_edges, signed_area

Island = list[Ring]
"""The outer ring, anticlockwise, and then the holes, clockwise."""


def rings_of(boundary: Iterable[Edge]) -> Iterator[Ring]:
    """Simple loops, from edges that have the region on their left and meet only at their ends."""
    exits: dict[Vec2, list[Vec2]] = {}
    for start, end in boundary:
        exits.setdefault(start, []).append(end)
    forks = {point: list(ends) for point, ends in exits.items() if len(ends) > 1}
    for origin, ends in exits.items():
        while ends:
            first = origin, ends.pop()
            walk, point = [origin], first[1]
            while True:
                options = forks.get(point)
                if options is None and point == origin:
                    break
                following = sharpest_left(walk[-1], point, options) if options else exits[point][0]
                if (point, following) == first:
                    break
                exits[point].remove(following)
                walk.append(point)
                point = following
            yield from _simple_loops(walk)


def sharpest_left(previous: Vec2, point: Vec2, options: Sequence[Vec2]) -> Vec2:
    """Turning that way keeps apart two islands that touch at a corner."""
    best = options[0]
    for option in options[1:]:
        goes_left, best_goes_left = (turn(previous, point, end) > 0 for end in (option, best))
        if goes_left if goes_left != best_goes_left else turn(point, best, option) > 0:
            best = option
    return best


def _simple_loops(walk: list[Vec2]) -> Iterator[Ring]:
    """A walk comes to a point twice where a hole touches another ring."""
    if len(set(walk)) == len(walk):
        yield tuple(walk)
        return
    path: list[Vec2] = []
    places: dict[Vec2, int] = {}
    for point in (*walk, walk[0]):
        if point in places:
            loop = tuple(path[places[point] :])
            del path[places[point] :]
            for passed in loop:
                del places[passed]
            yield loop
        places[point] = len(path)
        path.append(point)


def islands_of(outers: Sequence[Ring], holes: Iterable[Ring]) -> list[Island]:
    """Gives each hole to the outer ring that it lies in."""
    if len(outers) == 1:
        return [[outers[0], *holes]]
    islands = [[outer] for outer in outers]
    areas = [signed_area(outer) for outer in outers]
    tree = build_tree(spatially_sorted([(*bounds_of(ring), i) for i, ring in enumerate(outers)]))
    bodies: dict[int, Body] = {}

    def holds(index: int, hole: Ring) -> bool:
        if index not in bodies:
            bodies[index] = Body((), edges=list(ring_edges(outers[index])))
        return next(filter(None, map(bodies[index].locate, hole)), 0) > 0

    for hole in holes:
        # Outers that hold the hole are nested, so the smallest is the innermost.
        near = leaves_near(tree, (*hole[0], *hole[0]))
        around = sorted((leaf[4] for leaf in near), key=areas.__getitem__)
        for index in around:
            if index == around[-1] or holds(index, hole):
                islands[index].append(hole)
                break
    return islands
