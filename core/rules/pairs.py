"""What the rules about pairs of colliders share."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

from ..flat.broad_phase import candidate_pairs
from ..flat.predicates import grown
from ..scene.collider import Collider, footprint
from ..scene.findings import Finding
from ..scene.settings import Settings

Pairs = Iterable[tuple[int, int]]


class Search(NamedTuple):
    """Among colliders, by their indices."""

    find: Callable[[Pairs], Iterator[Finding]]
    pairs: Pairs
    """Those that could have a finding."""


Searcher = Callable[[Sequence[Collider], Settings, int], Search | None]
"""It also gets the shapes' axis that points up: 2 or 1, or -1 where y points down."""


collider_order: Callable[[Collider], tuple[str, str]] = attrgetter("name", "part")


def unexcused(colliders: Sequence[Collider], pairs: Pairs, settings: Settings) -> Pairs:
    if not settings.excuses_any:
        return pairs
    return ((i, j) for i, j in pairs if not settings.excuses(colliders[i], colliders[j]))


def near_pairs(boxes: Sequence[tuple[float, ...]], margin: float) -> Pairs:
    """The pairs of bounds, flat or solid, that are less than `margin` apart along every axis."""
    if not boxes or len(boxes[0]) == 4:
        return candidate_pairs([(*grown(footprint(b), margin / 2), i) for i, b in enumerate(boxes)])
    # The sweep is flat, so it looks along the axis on which the boxes crowd each other most.
    sample = boxes[:: len(boxes) // 256 + 1]
    along = min(range(3), key=lambda axis: _spread(sample, axis))
    u, v = (axis for axis in range(3) if axis != along)
    flat = [(b[u], b[v], b[u + 3] + margin, b[v + 3] + margin, i) for i, b in enumerate(boxes)]
    return (
        (i, j)
        for i, j in candidate_pairs(flat)
        if boxes[i][along] < boxes[j][along + 3] + margin
        and boxes[j][along] < boxes[i][along + 3] + margin
    )


def _spread(boxes: Sequence[tuple[float, ...]], axis: int) -> float:
    """How many boxes of middling size would fit side by side."""
    sizes = sorted(box[axis + 3] - box[axis] for box in boxes)
    length = max(box[axis + 3] for box in boxes) - min(box[axis] for box in boxes)
    return length / (sizes[len(sizes) // 2] + 1e-3)
