"""The symmetry of a level of 2D shapes, such as a Tiled map."""

from functools import cached_property
from math import dist
from statistics import fmean

from ..check.findings import Finding
from ..errors import GeometryError
from ..flat.body import Body
from ..flat.predicates import Vec2, bounds_of
from ..flat.shapes import body_of, parts_of
from ..maths.linalg import Matrix
from ..progress import finish
from ..scene.collider import Collider
from ..scene.scene import Scene
from .asymmetries import find_asymmetries
from .orbits import Owner
from .symmetry import Symmetry


class _Outline:
    """A figure: one part of a collider's shape."""

    def __init__(self, collider: Collider, body: Body) -> None:
        self.collider, self.body = collider, body
        self.owner = Owner(collider.name, "", (collider.layer, collider.physics))
        (left, bottom, right, top), radius = bounds_of(body.vertices), body.radius
        self.box = left - radius, bottom - radius, 0.0, right + radius, top + radius, 0.0

    def under(self, matrix: Matrix) -> "_Outline":
        (a, b, _, x), (c, d, _, y), *_ = matrix

        def moved(point: Vec2) -> Vec2:
            return a * point[0] + b * point[1] + x, c * point[0] + d * point[1] + y

        edges = [(moved(start), moved(end)) for start, end in self.body.edges]
        if self.body.solid:
            return _Outline(self.collider, Body((), self.body.radius, edges))
        return _Outline(self.collider, Body(tuple(map(moved, self.body.hull)), self.body.radius))

    def fits(self, other: "_Outline", slack: float) -> bool:
        same = self._samples == other._samples and self.body.radius == other.body.radius
        return same or self.gap(other) <= slack

    def gap(self, other: "_Outline") -> float:
        nearest = (b.body.nearest(p) for a, b in ((self, other), (other, self)) for p in a._samples)
        furthest = max(found[0] for found in nearest if found)
        return furthest + abs(self.body.radius - other.body.radius)

    def is_congruent(self, other: "_Outline", slack: float) -> bool:
        ours, theirs = self._spokes(), other._spokes()
        return len(ours) == len(theirs) and all(
            abs(a - b) <= slack for a, b in zip(ours, theirs, strict=True)
        )

    @cached_property
    def _samples(self) -> set[Vec2]:
        middles = (((a[0] + b[0]) / 2, (a[1] + b[1]) / 2) for a, b in self.body.edges)
        return {*self.body.vertices, *middles}

    def _spokes(self) -> list[float]:
        center = [*map(fmean, zip(*self._samples, strict=True))]
        return [self.body.radius, *sorted(dist(center, point) for point in self._samples)]


def flat_asymmetries(level: Scene, symmetry: Symmetry, tolerance: float) -> list[Finding]:
    """The symmetry is given in the level's own axes and units."""
    for matrix in symmetry.transforms:
        if abs(matrix[2][2] - 1) > 1e-9:
            raise GeometryError(
                "its shapes are 2D, so a mirror's normal must have no Z, and an axis only Z"
            )
    figures = [_Outline(c, body_of(part)) for c in level.colliders for part in parts_of(c.shape)]
    findings = []
    for asymmetry in finish(find_asymmetries(figures, symmetry, tolerance)):
        finding = asymmetry.finding(symmetry, dimensions=2)
        sides = dict.fromkeys((asymmetry.first, asymmetry.second))
        pair = tuple(figure.collider for figure in sides if isinstance(figure, _Outline))
        places = [collider.place.record() for collider in pair if collider.place]
        details = {**finding.details, "places": places} if places else finding.details
        findings.append(finding._replace(details=details, pair=pair))
    return findings
