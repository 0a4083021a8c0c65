"""Candidate pairs from boxes: a sweep along x inside horizontal bands.

Bands start only where a box does, so empty space costs nothing, and they grow until tall boxes
no longer multiply the work. A row, a column and a field of tiles all take n log n.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from math import inf
from operator import itemgetter

Box = tuple[float, float, float, float, int]
"""Bounds, then the index by which the box is reported."""

# On average, a box may lie in this many bands.
_COPIES = 3
# In heights of a smallish box. Measured best: fewer copies outweigh the extra comparisons.
_BAND_HEIGHT = 3.5
_SAMPLES = 512


def candidate_pairs(boxes: Sequence[Box]) -> Iterator[tuple[int, int]]:
    """Each pair of boxes that share area, once. Boxes that only abut are no pair."""
    if len(boxes) < 2:
        return
    floors = _band_floors(boxes)
    bands: list[list[Box]] = [[] for _ in floors]
    ceilings = [*floors[1:], inf]
    for box in boxes:
        band = bisect_right(ceilings, box[1])
        bands[band].append(box)
        while box[3] > ceilings[band]:
            band += 1
            bands[band].append(box)
    left = itemgetter(0)
    for floor, members in zip(floors, bands, strict=True):
        members.sort(key=left)
        members.append((inf, 0.0, 0.0, 0.0, -1))
        for ahead, (_, bottom, right, top, index) in enumerate(members[:-1], 1):
            other = members[ahead]
            while other[0] < right:
                # A pair belongs to the band in which the higher of the two starts.
                if other[1] < top and other[3] > bottom and (bottom >= floor or other[1] >= floor):
                    yield index, other[4]
                ahead += 1
                other = members[ahead]


def _band_floors(boxes: Sequence[Box]) -> list[float]:
    # Any floors give the right pairs, so every seventh box will do to choose them.
    bottoms = sorted([box[1] for box in boxes[::7]])
    sample = boxes[:: max(1, len(boxes) // _SAMPLES) | 1]
    heights = sorted(box[3] - box[1] for box in sample)
    height = _BAND_HEIGHT * heights[len(heights) // 4] or (bottoms[-1] - bottoms[0]) / len(boxes)
    while True:
        floors, position = [-inf], 0
        while position < len(bottoms):
            floors.append(bottoms[position])
            position = bisect_right(bottoms, bottoms[position] + height, position)
        copies = sum(bisect_left(floors, box[3]) - bisect_right(floors, box[1]) for box in sample)
        if copies <= (_COPIES - 1) * len(sample):
            return floors
        height = height * 2 or (bottoms[-1] - bottoms[0]) or inf
