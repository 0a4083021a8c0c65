"""The figures of a level of 2D shapes, such as a Tiled map."""

from functools import cached_property
from itertools import pairwise
from math import dist
from statistics import fmean

from ..flat.body import Body
from ..flat.outline.pieces import convex_within
from ..flat.predicates import Vec2, bounds_of
from ..flat.shapes import Shape, body_of
from ..maths.linalg import Matrix, Vec3
from ..solid.box_index import BoxIndex
from ..solid.boxes import Box, box_of
from ..solid.vectors import AXES
from .orbits import Owner
from .patches import Patch


class Outline:
    """A figure: one part of a collider's shape."""

    def __init__(self, owner: Owner, shape: Shape, body: Body | None = None) -> None:
        """An image has a `body` of its own, and no use for its shape."""
        self.owner, self._shape = owner, shape
        self.body = body = body or body_of(shape)
        (left, bottom, right, top), radius = bounds_of(body.vertices), body.radius
        self.has_area, self.is_convex = body.solid and not radius, bool(body.hull)
        self.box = left - radius, bottom - radius, 0.0, right + radius, top + radius, 0.0

    def under(self, matrix: Matrix) -> "Outline":
        (a, b, _, x), (c, d, _, y), *_ = matrix

        def moved(point: Vec2) -> Vec2:
            return a * point[0] + b * point[1] + x, c * point[0] + d * point[1] + y

        edges = [(moved(start), moved(end)) for start, end in self.body.edges]
        if self.body.solid:
            return Outline(self.owner, self._shape, Body((), self.body.radius, edges))
        return Outline(
            self.owner, self._shape, Body(tuple(map(moved, self.body.hull)), self.body.radius)
        )

    def fits(self, other: "Outline", slack: float) -> bool:
        same = self._samples == other._samples and self.body.radius == other.body.radius
        return same or self.gap(other) <= slack

    def gap(self, other: "Outline") -> float:
        nearest = (b.body.nearest(p) for a, b in ((self, other), (other, self)) for p in a._samples)
        furthest = max(found[0] for found in nearest if found)
        return furthest + abs(self.body.radius - other.body.radius)

    def is_congruent(self, other: "Outline", slack: float) -> bool:
        ours, theirs = self._spokes(), other._spokes()
        return len(ours) == len(theirs) and all(
            abs(a - b) <= slack for a, b in zip(ours, theirs, strict=True)
        )

    def is_flipped(self, other: "Outline", slack: float) -> bool:
        return False

    def direction(self, axis: int) -> Vec3:
        return AXES[axis]

    def holds(self, point: Vec3) -> bool:
        return False

    def patches(self, box: Box | None = None) -> list[Patch]:
        return [self._patches[index] for index in self._index.meeting(box or self.box)]

    @cached_property
    def _patches(self) -> list[Patch]:
        pieces = convex_within(self._shape, 3, False, 0.0) if self.has_area else ()
        hulls = ([(x, y, 0.0) for x, y in body_of(piece).hull] for piece in pieces)
        triangles = ((hull[0], b, c) for hull in hulls for b, c in pairwise(hull[1:]))
        return [Patch(corners, AXES[2], box_of(corners)) for corners in triangles]

    @cached_property
    def _index(self) -> BoxIndex:
        return BoxIndex([patch.box for patch in self._patches])

    @cached_property
    def _samples(self) -> set[Vec2]:
        middles = (((a[0] + b[0]) / 2, (a[1] + b[1]) / 2) for a, b in self.body.edges)
        return {*self.body.vertices, *middles}

    def _spokes(self) -> list[float]:
        center = [*map(fmean, zip(*self._samples, strict=True))]
        return [self.body.radius, *sorted(dist(center, point) for point in self._samples)]
