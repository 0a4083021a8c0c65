"""All overlapping pairs among many shapes: broad phase, then narrow phase."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from itertools import islice
from typing import NamedTuple

from ..tolerances import FLOAT64_NOISE
from .broad_phase import Box, candidate_pairs
from .containment import covers
from .predicates import Vec2
from .queries import checked_tolerance, overlap
from .shapes import Compound, Shape, parts_of


class OverlapKind(StrEnum):
    PARTIAL = "partial"
    CONTAINED = "contained"
    DUPLICATE = "duplicate"


class Overlap(NamedTuple):
    """Two indices, `first` < `second`, and their `Contact`."""

    first: int
    second: int
    depth: float
    normal: Vec2
    point: Vec2
    kind: OverlapKind


class OverlapLimitWarning(UserWarning):
    """`find_overlaps` stopped at its limit, so its list is incomplete."""


def pair_limit(shape_count: int) -> int:
    """Real levels have fewer overlaps than shapes; n stacked on one spot would have n²/2."""
    return max(100_000, 5 * shape_count)


def find_overlaps(
    shapes: Iterable[Shape], tolerance: float = 0.0, *, limit: int | None = None
) -> list[Overlap]:
    """The pairs that `relate` calls overlapping, sorted by their indices.

    Past `limit` pairs (100,000 or five a shape, whichever is more) the search stops with an
    `OverlapLimitWarning`.
    """
    shapes = list(shapes)
    tolerance = checked_tolerance(tolerance)
    limit = pair_limit(len(shapes)) if limit is None else limit
    pairs = candidate_pairs(overlap_boxes(shapes, tolerance))
    found = list(islice(overlaps_among(shapes, pairs, tolerance), limit + 1))
    if len(found) > limit:
        found.pop()
        message = f"stopped at the limit of {limit:,} overlapping pairs; there are more"
        warnings.warn(message, OverlapLimitWarning, stacklevel=2)
    found.sort()
    return found


def overlap_boxes(shapes: Sequence[Shape], tolerance: float, allowance: float = 0.0) -> list[Box]:
    """Bounds shrunk by the tolerance, so that abutting tiles never reach the narrow phase."""
    boxes: list[Box] = []
    # A little is held back, since the subtraction rounds.
    shrink = tolerance * 0.5
    thin = 3 * tolerance
    for index, shape in enumerate(shapes):
        try:
            x0, y0, x1, y1 = shape._bounds
        except AttributeError:
            parts_of(shape)  # Names what was given instead of a shape.
            raise
        if allowance:
            own = tolerance + allowance * max(-x0, -y0, x1, y1)
            shrink, thin = own * 0.5, 3 * own
        if x1 - x0 > thin < y1 - y0 and type(shape) is not Compound:
            boxes.append((x0, y0, x1 - shrink, y1 - shrink, index))
        else:
            # Points and segments overlap their duplicates at no depth at all.
            pad = thin + FLOAT64_NOISE * max(-x0, -y0, x1, y1) + 1e-300
            boxes.append((x0 - pad, y0 - pad, x1 + pad, y1 + pad, index))
    return boxes


def overlaps_among(
    shapes: Sequence[Shape],
    pairs: Iterable[tuple[int, int]],
    tolerance: float,
    allowance: float = 0.0,
) -> Iterator[Overlap]:
    """The narrow phase. `allowance` adds to the tolerance per unit of distance from the origin."""
    stacks: dict[Shape, Overlap] = {}  # In a stack of n copies, n²/2 pairs share one answer.
    for first, second in pairs:
        if first > second:
            first, second = second, first
        a, b = shapes[first], shapes[second]
        p, q = a._bounds, b._bounds
        identical = p == q and a == b
        if identical and (known := stacks.get(a)):
            yield Overlap(first, second, *known[2:])
            continue
        size = max(-p[0], -p[1], p[2], p[3], -q[0], -q[1], q[2], q[3])
        slack, noise = tolerance + allowance * size, FLOAT64_NOISE * size
        if found := overlap(a, b, slack, 2 * noise):
            depth, normal, point = found
            slack += noise
            kind = _KINDS[covers(a, b, slack) + covers(b, a, slack)]
            result = Overlap(first, second, depth if depth > 0 else 0.0, normal, point, kind)
            if identical:
                stacks[a] = result
            yield result


_KINDS = (OverlapKind.PARTIAL, OverlapKind.CONTAINED, OverlapKind.DUPLICATE)
