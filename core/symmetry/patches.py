"""What is left of a triangle once other faces in its plane are taken from it."""

from collections.abc import Iterator, Sequence
from math import dist, hypot
from typing import NamedTuple

from ..maths.linalg import Matrix, Vec3, cross, dot
from ..solid.boxes import Box, box_of
from ..solid.closest import on_triangle
from ..solid.vectors import Triangle, area_vector, between, centroid, heights, minus, unit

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
        (p, q, r, u), (s, t, m, v), (i, j, k, w), _ = turn
        a, b, c = [
            (p * x + q * y + r * z + u, s * x + t * y + m * z + v, i * x + j * y + k * z + w)
            for x, y, z in self.corners
        ]
        x, y, z = self.normal
        normal = p * x + q * y + r * z, s * x + t * y + m * z, i * x + j * y + k * z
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
    covers = [_Cover.of(other, slack) for other in near if patch.lies_on(other, slack, any_facing)]
    waiting: list[tuple[Polygon, list[_Cover]]] = [(patch.corners, covers)]
    while waiting:
        polygon, covers = waiting.pop()
        covers = [cover for cover in covers if cover.meets(polygon)]
        if not covers:
            yield polygon
            continue
        # The one in the middle takes most, and halves the rest.
        middle = [sum(values) / len(polygon) for values in zip(*polygon, strict=True)]
        distances = [dist(cover.middle, middle) for cover in covers]
        for normal, level in covers.pop(distances.index(min(distances))).sides:
            outside, polygon = _split(polygon, normal, level)
            if len(outside) > 2:
                waiting.append((outside, covers))


class _Cover(NamedTuple):
    sides: list[tuple[Vec3, float]]
    """The planes of a triangle's edges, moved outward by the slack."""
    middle: Vec3

    @classmethod
    def of(cls, patch: Patch, slack: float) -> "_Cover":
        (a, b, c), sides = patch.corners, []
        for start, end in ((a, b), (b, c), (c, a)):
            outward = unit(cross(minus(end, start), patch.normal))
            sides.append((outward, dot(outward, start) + slack))
        return cls(sides, centroid(a, b, c))

    def meets(self, polygon: Polygon) -> bool:
        """Or may."""
        return all(min(heights(polygon, normal)) <= level for normal, level in self.sides)


def _split(polygon: Polygon, normal: Vec3, level: float) -> tuple[Polygon, Polygon]:
    """What lies above a plane, and the rest."""
    rises = [height - level for height in heights(polygon, normal)]
    above, below = [], []
    for index, corner in enumerate(polygon):
        before, height = rises[index - 1], rises[index]
        if (before > 0) != (height > 0):
            crossing = between(polygon[index - 1], corner, before / (before - height))
            above.append(crossing)
            below.append(crossing)
        (above if height > 0 else below).append(corner)
    return above, below
