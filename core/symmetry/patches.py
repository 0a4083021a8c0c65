"""What is left of a triangle once other faces in its plane are taken from it."""

from collections.abc import Iterator, Sequence
from math import dist, hypot
from typing import NamedTuple

from ..maths.linalg import Matrix, Vec3, cross, dot, linear_part, transform_point
from ..solid.boxes import Box, box_of, boxes_meet, grown
from ..solid.closest import on_triangle
from ..solid.vectors import Triangle, area_vector, between, centroid, minus, unit

Polygon = Sequence[Vec3]
"""Convex."""


class Patch(NamedTuple):
    """A triangle in the world."""

    corners: Triangle
    """Anticlockwise about the normal."""
    normal: Vec3
    box: Box

    def under(self, turn: Matrix) -> "Patch":
        """Of a symmetry, which keeps lengths."""
        a, b, c = (transform_point(turn, corner) for corner in self.corners)
        normal = transform_point(linear_part(turn), self.normal)
        corners = (a, b, c) if dot(area_vector(a, b, c), normal) > 0 else (c, b, a)
        return Patch(corners, normal, box_of(corners))

    def is_level_with(self, other: "Patch", slack: float) -> bool:
        """The smaller one's plane may be far off at the larger one's corners."""
        return any(
            all(abs(dot(minus(corner, a.corners[0]), a.normal)) <= slack for corner in b.corners)
            for a, b in ((self, other), (other, self))
        )

    def lies_on(self, other: "Patch", slack: float, any_facing: bool = False) -> bool:
        agreement = dot(self.normal, other.normal)
        return (abs(agreement) if any_facing else agreement) > 0.5 and self.is_level_with(
            other, slack
        )


def bare_parts(
    patch: Patch, near: Sequence[Patch], slack: float, any_facing: bool = False
) -> Iterator[Polygon]:
    """Those that are further than the slack from all of `near` that face its way."""
    a, b, c = patch.corners
    if hypot(*area_vector(a, b, c)) <= slack * max(dist(a, b), dist(b, c), dist(c, a)):
        # A sliver's plane is rounding, so only its place counts.
        middle = centroid(a, b, c)
        if all(dist(middle, on_triangle(middle, o.corners, o.normal)) > slack for o in near):
            yield patch.corners
        return
    covers = [other for other in near if patch.lies_on(other, slack, any_facing)]
    waiting: list[tuple[Polygon, list[Patch]]] = [(patch.corners, covers)]
    while waiting:
        polygon, covers = waiting.pop()
        box = grown(box_of(polygon), slack)
        covers = [cover for cover in covers if boxes_meet(cover.box, box)]
        if not covers:
            yield polygon
            continue
        # The middle one halves the rest, where they come in rows.
        (a, b, c), normal, _ = covers.pop(len(covers) // 2)
        for start, end in ((a, b), (b, c), (c, a)):
            outward = unit(cross(minus(end, start), normal))
            outside, polygon = _split(polygon, outward, dot(outward, start) + slack)
            if len(outside) > 2:
                waiting.append((outside, covers))


def _split(polygon: Polygon, normal: Vec3, level: float) -> tuple[Polygon, Polygon]:
    """What lies above a plane, and the rest."""
    heights = [dot(normal, corner) - level for corner in polygon]
    above, below = [], []
    for index, corner in enumerate(polygon):
        before, height = heights[index - 1], heights[index]
        if (before > 0) != (height > 0):
            crossing = between(polygon[index - 1], corner, before / (before - height))
            above.append(crossing)
            below.append(crossing)
        (above if height > 0 else below).append(corner)
    return above, below
