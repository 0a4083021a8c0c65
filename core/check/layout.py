"""Telling from its colliders whether a level is top-down, side-on or 3D."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ..scene.collider import Collider
from ..solid.boxes import Box
from .findings import Finding
from .settings import Settings

# A collider this thin, beside its size, is a flat shape.
_THIN = 0.01
# The share of colliders that must be flat, or must pass through one plane, to make a level 2D.
_MOSTLY_FLAT, _ONE_LAYER = 2 / 3, 0.98
_PLANES = ("YZ", "XZ", "XY")
_SEEN_FROM = {"XY": "Top", "XZ": "Front", "YZ": "Side"}


class Layout(NamedTuple):
    space: str
    plane: str

    @property
    def label(self) -> str:
        view = "top-down" if self.plane == "XY" else "side-on"
        return "3D" if self.space == "SOLID" else f"2D, {view} ({self.plane})"


def box_of(collider: Collider, axes: tuple[int, int, int]) -> Box:
    if solid := collider.solid:
        return solid.bounds
    u0, v0, u1, v1 = collider.shape.bounds
    ranges = dict(zip(axes, ((u0, u1), (v0, v1), collider.span or (0.0, 0.0)), strict=True))
    return tuple(ranges[axis][end] for end in (0, 1) for axis in range(3))


def guess_layout(boxes: Sequence[Box]) -> Layout:
    """2D where most colliders are flat and face one way, or all stand in one layer."""
    sized = [box for box in boxes if box[:3] != box[3:]]
    flat = Counter(axis for box in sized if (axis := _thin_axis(box)) is not None)
    for axis, count in flat.most_common(1):
        if count >= _MOSTLY_FLAT * len(sized):
            return Layout("FLAT", _PLANES[axis])
    if not sized:
        return Layout("FLAT", "XY")
    layers = [axis for axis in (2, 1, 0) if _is_one_layer(sized, axis)]
    if not layers:
        return Layout("SOLID", "XY")
    extents = [max(b[axis + 3] for b in sized) - min(b[axis] for b in sized) for axis in range(3)]
    return Layout("FLAT", _PLANES[min(layers, key=lambda axis: round(extents[axis], 3))])


def _thin_axis(box: Box) -> int | None:
    sizes = [box[axis + 3] - box[axis] for axis in range(3)]
    thin = [axis for axis in range(3) if sizes[axis] <= _THIN * max(sizes)]
    return thin[0] if len(thin) == 1 else None


def _is_one_layer(boxes: Sequence[Box], axis: int) -> bool:
    middle = sorted(box[axis] + box[axis + 3] for box in boxes)[len(boxes) // 2] / 2
    return sum(box[axis] < middle < box[axis + 3] for box in boxes) >= _ONE_LAYER * len(boxes)


def layout_hint(
    colliders: Sequence[Collider], findings: Sequence[Finding], rules: Settings, plane: str
) -> str:
    """For a check in 2D whose plane seems not to suit the level; or nothing."""
    overlaps = [finding.pair for finding in findings if finding.code == "overlap"]
    apart = sum(rules.apart_in_depth(*pair) for pair in overlaps)
    edge_on = sum(map(_is_edge_on, colliders))
    if 2 * edge_on > len(colliders):
        cause = f"most colliders are seen edge-on on {plane}"
    elif 2 * apart > len(overlaps):
        cause = f"{apart:,} of the {len(overlaps):,} overlaps on {plane} are apart in depth"
    else:
        return ""
    first, second = map("XYZ".index, plane)
    better = guess_layout([box_of(c, (first, second, 3 - first - second)) for c in colliders])
    if better.space == "FLAT" and better.plane != plane:
        side = _SEEN_FROM[better.plane]
        other = f"Seen From {side}, which is {better.plane} (--plane {better.plane.lower()})"
        return f"{cause}; try {other}, or 3D (--space solid)"
    return f"{cause}; try 3D (--space solid), or ignore pairs that are Apart in Depth"


def _is_edge_on(collider: Collider) -> bool:
    x0, y0, x1, y1 = collider.shape.bounds
    low, high = collider.span or (0.0, 0.0)
    return min(x1 - x0, y1 - y0) < _THIN * (high - low)
