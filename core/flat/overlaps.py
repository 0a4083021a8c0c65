"""All overlapping pairs among many shapes: broad phase, then narrow phase."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from itertools import islice
from operator import itemgetter
from typing import NamedTuple

from ..collector import collector_paused
from ..maths.tolerances import FLOAT64_NOISE
from .broad_phase import Box, candidate_pairs
from .containment import covers
from .direct import rect_rect
from .predicates import Vec2
from .queries import checked_tolerance, overlap
from .shapes import Compound, Rect, Shape, parts_of

_PAIR_NOISE = 2 * FLOAT64_NOISE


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


@collector_paused()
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
    # Two stable sorts on plain numbers are quicker than one on records.
    found.sort(key=itemgetter(1))
    found.sort(key=itemgetter(0))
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
    partial, record = OverlapKind.PARTIAL, tuple.__new__
    for first, second in pairs:
        if first > second:
            first, second = second, first
        a, b = shapes[first], shapes[second]
        ax0, ay0, ax1, ay1 = a._bounds
        bx0, by0, bx1, by1 = b._bounds
        identical = ax0 == bx0 and ay1 == by1 and a == b
        if identical and (known := stacks.get(a)):
            yield Overlap(first, second, *known[2:])
            continue
        # The largest coordinate, mostly without the cost of a call.
        size = ax1 if ax1 > bx1 else bx1
        if ay1 > size or by1 > size:
            size = ay1 if ay1 > by1 else by1
        least = -size
        if ax0 < least or ay0 < least or bx0 < least or by0 < least:
            size = max(-ax0, -ay0, -bx0, -by0)
        slack, noise = tolerance + allowance * size, _PAIR_NOISE * size
        if type(a) is Rect and type(b) is Rect:
            # The commonest pair skips the dispatch, unless it is too close to call.
            found = rect_rect(a, b, slack - noise)
            if (found[0] <= slack + noise) if found else (-slack <= ax0 - bx0 <= slack):
                found = overlap(a, b, slack, noise)
        else:
            found = overlap(a, b, slack, noise)
        if found:
            depth, normal, point = found
            slack += noise * 0.5
            # Most pairs stick out on opposite sides, so that neither can hold the other.
            if (ax0 - bx0 > slack < ax1 - bx1 if ax0 > bx0 else bx0 - ax0 > slack < bx1 - ax1) or (
                ay0 - by0 > slack < ay1 - by1 if ay0 > by0 else by0 - ay0 > slack < by1 - ay1
            ):
                kind = partial
            else:
                kind = _KINDS[covers(a, b, slack) + covers(b, a, slack)]
            result = record(
                Overlap, (first, second, depth if depth > 0.0 else 0.0, normal, point, kind)
            )
            if identical:
                stacks[a] = result
            yield result


_KINDS = (OverlapKind.PARTIAL, OverlapKind.CONTAINED, OverlapKind.DUPLICATE)
