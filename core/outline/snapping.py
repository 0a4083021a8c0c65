"""Snap rounding: edges on an integer grid, rerouted so that they meet only at their ends.

Every end and crossing makes its grid cell hot, and each edge is bent through the centre of every
hot cell that it passes. That creates no new crossing, and all of it is exact integer arithmetic.
"""

from collections.abc import Iterable
from itertools import pairwise

from ..collision.box_tree import build_tree, leaves_near, spatially_sorted
from ..collision.broad_phase import candidate_pairs

Cell = tuple[int, int]
Weights = dict[tuple[Cell, Cell], int]
"""Edges from their lesser end, and how many more times each runs forwards than backwards."""


def summed(edges: Iterable[tuple[Cell, Cell, int]]) -> Weights:
    weights: Weights = {}
    for a, b, weight in edges:
        if a < b:
            weights[a, b] = weights.get((a, b), 0) + weight
        elif b < a:
            weights[b, a] = weights.get((b, a), 0) - weight
    return {edge: weight for edge, weight in weights.items() if weight}


def noded(weights: Weights, effort: float) -> Weights | None:
    """None once more than `effort` pairs of edges have had to be compared."""
    edges = [(*a, *b) for a, b in weights]
    boxes = [
        (ax, min(ay, by), bx, max(ay, by), index) for index, (ax, ay, bx, by) in enumerate(edges)
    ]
    hot = {end for edge in weights for end in edge}
    for count, (first, second) in enumerate(candidate_pairs(boxes)):
        if count > effort:
            return None
        (ax, ay, bx, by), (cx, cy, ex, ey) = edges[first], edges[second]
        dx, dy = bx - ax, by - ay
        start, end = dx * (cy - ay) - dy * (cx - ax), dx * (ey - ay) - dy * (ex - ax)
        if start < 0 < end or end < 0 < start:
            fx, fy = ex - cx, ey - cy
            near = fx * (ay - cy) - fy * (ax - cx)
            if near * (near + start - end) < 0:
                span = start - end
                x, y = cx * span + fx * start, cy * span + fy * start
                hot.add(((2 * x + span) // (2 * span), (2 * y + span) // (2 * span)))
    tree = build_tree(spatially_sorted([(x, y, x, y, None) for x, y in hot]))
    pieces = []
    for ((a, b), weight), box in zip(weights.items(), boxes, strict=True):
        cells = leaves_near(tree, box[:4])
        route = _route(a, b, cells) if len(cells) > 2 else (a, b)
        pieces += [(p, q, weight) for p, q in pairwise(route)]
    return summed(pieces)


def _route(a: Cell, b: Cell, cells: list[tuple[int, ...]]) -> list[Cell]:
    ax, ay = a
    dx, dy = b[0] - ax, b[1] - ay
    reach = dx + abs(dy)
    # A cell owns its lower left corner alone, to agree with how crossings are rounded.
    most = reach + (dy < 0)
    passed = [
        (x, y) for x, y, _, _, _ in cells if -reach < 2 * (dx * (y - ay) - dy * (x - ax)) < most
    ]
    return sorted(passed, key=lambda cell: cell[0] * dx + cell[1] * dy)
