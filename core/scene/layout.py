"""The one choice of 2D or 3D, and of the plane, for a level that could be either.

Boxes and points are in Blender's axes, with z up, whatever file they come from.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from statistics import median
from typing import NamedTuple

from ..maths.linalg import Vec3
from ..solid.boxes import Box, size_of
from .collider import Collider
from .findings import Finding
from .settings import Settings

# A collider this thin, beside its size, is a flat shape.
_THIN = 0.01
# The share of colliders that must be flat to make a level 2D, or must pass through its plane.
_MOSTLY_FLAT, _ONE_LAYER = 2 / 3, 0.98
# Flat shapes this near, as a share of their size or of a metre, differ only in drawing order.
_DRAWING_ORDER = 0.1
# In metres. A flat shape this wide both ways that holds the spawns is a floor, and no wall.
_FLOOR = 2.5
_PLANES = ("YZ", "XZ", "XY")
_VIEWS = {"XY": "the top", "XZ": "the front", "YZ": "the side"}


class Layout(NamedTuple):
    space: str
    plane: str
    """Of a level in 3D, the plane that an export takes."""

    @property
    def label(self) -> str:
        return "3D" if self.space == "SOLID" else f"2D, seen from {_VIEWS[self.plane]}"

    @property
    def choice(self) -> str:
        """For a report, where nobody asked for it."""
        if self.space == "SOLID":
            return "it is checked in 3D; for a 2D game, set Check In or pass --space flat"
        return (
            f"it is checked in {self.label} ({self.plane}); "
            "if that is wrong, set Check In and Seen From, or pass --space or --plane"
        )


def given_layout(space: str, plane: str) -> Layout | None:
    """Where the user's words leave no doubt. A plane alone means 2D. Empty or AUTO is no word."""
    if space == "SOLID":
        return Layout(space, plane if plane in _PLANES else "XY")
    return Layout("FLAT", plane) if plane in _PLANES else None


def choose_layout(
    boxes: Sequence[Box],
    space: str = "",
    plane: str = "",
    spawns: Sequence[Vec3] = (),
    metre: float = 1.0,
) -> Layout:
    """`boxes` are round the colliders' meshes or, in a level with none, round all meshes."""
    if given := given_layout(space, plane):
        return given
    guess = guess_layout(boxes, spawns, metre)
    return guess._replace(space="FLAT") if space == "FLAT" else guess


def guess_layout(boxes: Sequence[Box], spawns: Sequence[Vec3] = (), metre: float = 1.0) -> Layout:
    """2D only where most are flat and face one way, and the level has no depth beside them."""
    sized = [box for box in boxes if box[:3] != box[3:]]
    if not sized:
        return Layout("SOLID", _plane_of_solids(boxes) if boxes else "XY")
    thin = [_thin_axes(box) for box in sized]
    # A line lies in two planes, and speaks for neither against a face.
    votes = Counter(axis for axes in thin for axis in axes)
    axis = max((2, 1, 0), key=votes.__getitem__)
    if votes[axis] < _MOSTLY_FLAT * len(sized):
        return Layout("SOLID", _plane_of_solids(sized))
    flat = [box for box, axes in zip(sized, thin, strict=True) if axis in axes]
    depth = median(box[axis] + box[axis + 3] for box in flat) / 2
    slack = _DRAWING_ORDER * min(median(map(size_of, flat)), metre)
    if axis == 2:
        has_depth = _are_floors(flat, spawns, depth + slack, metre) or not all(
            box[2] < depth + slack if 2 in axes else box[2] < depth - slack / 10
            for box, axes in zip(sized, thin, strict=True)
        )
        has_depth = has_depth or any(
            box[5] < depth - slack or box[2] > depth + slack for box in boxes
        )
    else:
        # Seen from the side, flat shapes at other depths are backdrops.
        others = (box for box, axes in zip(sized, thin, strict=True) if axis not in axes)
        has_depth = not all(box[axis] - slack < depth < box[axis + 3] + slack for box in others)
    return Layout("SOLID" if has_depth else "FLAT", _PLANES[axis])


def layout_hint(
    colliders: Sequence[Collider],
    overlaps: Callable[[], list[Finding]],
    rules: Settings,
    plane: str,
) -> str:
    """For a check in 2D on a plane that the user chose, and that seems not to suit; or nothing."""
    spans = {collider.span for collider in colliders if collider.span}
    have_depth = spans and max(low for low, _ in spans) >= min(high for _, high in spans)
    pairs = [finding.pair for finding in overlaps()] if have_depth and len(spans) > 1 else []
    apart = sum(rules.apart_in_depth(*pair) for pair in pairs)
    if 2 * sum(map(_is_edge_on, colliders)) > len(colliders):
        cause = f"most colliders are seen edge-on on {plane}"
    elif 2 * apart > len(pairs):
        cause = f"{apart:,} of the {len(pairs):,} overlaps on {plane} are apart in depth"
    else:
        return ""
    first, second = map("XYZ".index, plane)
    better = guess_layout([box_of(c, (first, second, 3 - first - second)) for c in colliders]).plane
    if better == plane:
        return f"{cause}; try 3D (--space solid), or ignore pairs that are Apart in Depth"
    return (
        f"{cause}; try it from {_VIEWS[better]} (--plane {better.lower()}), or 3D (--space solid)"
    )


def _is_edge_on(collider: Collider) -> bool:
    x0, y0, x1, y1 = collider.shape.bounds
    low, high = collider.span or (0.0, 0.0)
    return min(x1 - x0, y1 - y0) < _THIN * (high - low)


def box_of(collider: Collider, axes: tuple[int, int, int]) -> Box:
    if solid := collider.solid:
        return solid.bounds
    u0, v0, u1, v1 = collider.shape.bounds
    ranges = dict(zip(axes, ((u0, u1), (v0, v1), collider.span or (0.0, 0.0)), strict=True))
    return tuple(ranges[axis][end] for end in (0, 1) for axis in range(3))


def _thin_axes(box: Box) -> list[int]:
    sizes = [box[axis + 3] - box[axis] for axis in range(3)]
    _, middle, longest = sorted(sizes)
    # Beside its width, so that a long wall is no line.
    most = max(_THIN * middle, 1e-6 * longest)
    return [axis for axis in range(3) if sizes[axis] <= most]


def _are_floors(flat: Sequence[Box], spawns: Sequence[Vec3], top: float, metre: float) -> bool:
    if any(z > top for _, _, z in spawns):
        return True
    wide = [b for b in flat if min(b[3] - b[0], b[4] - b[1]) > _FLOOR * metre] if spawns else []
    held = sum(any(b[0] < x < b[3] and b[1] < y < b[4] for b in wide) for x, y, _ in spawns)
    return bool(held) and 2 * held >= len(spawns)


def _plane_of_solids(boxes: Sequence[Box]) -> str:
    """The one that all pass through, or along which the level is spread; else from the top."""
    extents = [max(b[axis + 3] for b in boxes) - min(b[axis] for b in boxes) for axis in range(3)]
    axes = [axis for axis in (2, 1, 0) if _is_one_layer(boxes, axis)]
    axes = axes or [axis for axis in (1, 0) if 2 * extents[axis] < extents[2]] or [2]
    return _PLANES[min(axes, key=lambda axis: round(extents[axis], 3))]


def _is_one_layer(boxes: Sequence[Box], axis: int) -> bool:
    middle = sorted(box[axis] + box[axis + 3] for box in boxes)[len(boxes) // 2] / 2
    return sum(box[axis] < middle < box[axis + 3] for box in boxes) >= _ONE_LAYER * len(boxes)
