"""A static tree of bounding boxes, for repeated questions about one shape's edges or parts."""

from collections.abc import Sequence
from math import isqrt
from typing import Any

from .predicates import Bounds

Node = tuple[Any, ...]
"""Bounds first. Then a list of child nodes or, in a leaf, whatever the owner stored."""

_BRANCHES = 6


def build_tree(leaves: Sequence[Node]) -> list[Node]:
    """Groups neighbours in the sequence, so it should follow a ring or be `spatially_sorted`."""
    level = list(leaves)
    while len(level) > _BRANCHES:
        parents: list[Node] = []
        for start in range(0, len(level), _BRANCHES):
            group = level[start : start + _BRANCHES]
            x0, y0, x1, y1, *_ = zip(*group, strict=True)
            parents.append((min(x0), min(y0), max(x1), max(y1), group))
        level = parents
    return level


def spatially_sorted(leaves: Sequence[Node]) -> list[Node]:
    """In vertical strips, each from bottom to top."""
    ordered = sorted(leaves, key=lambda leaf: leaf[0])
    strip = _BRANCHES**2 * (isqrt(len(ordered) // _BRANCHES**2) + 1)
    return [
        leaf
        for start in range(0, len(ordered), strip)
        for leaf in sorted(ordered[start : start + strip], key=lambda leaf: leaf[1])
    ]


def leaves_near(tree: list[Node], bounds: Bounds) -> list[Node]:
    """The leaves whose boxes meet or touch these bounds."""
    x0, y0, x1, y1 = bounds
    found: list[Node] = []
    groups = [tree]
    for group in groups:
        for node in group:
            if node[0] <= x1 and node[2] >= x0 and node[1] <= y1 and node[3] >= y0:
                if type(node[4]) is list:
                    groups.append(node[4])
                else:
                    found.append(node)
    return found
