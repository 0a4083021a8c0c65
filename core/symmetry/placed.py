"""A mesh at its place in the world, and how far one is from another."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from math import dist
from typing import NamedTuple, Self
from weakref import WeakKeyDictionary

from ..maths.linalg import Matrix, Vec3, chain, column, determinant, dot
from ..solid.box_index import BoxIndex
from ..solid.boxes import Box, grown, moved_box
from ..solid.closest import on_triangle
from ..solid.faces import Face, Faces, mapped_faces
from ..solid.mesh import Mesh, Triangles
from ..solid.vectors import AXES, along, centroid, minus, plus, thinned, times, unit
from .matching import NOWHERE, Corners, Fit, fit_of_triangles, nearest_indices, renumbered, welded
from .orbits import Owner
from .patches import Patch, bare_parts

# A box of eight corners has 48 ways of lying on itself.
_MOST_ORDERS = 48
# How many of the places where two meshes differ are measured.
_MOST_MEASURED = 600
_CROSS = 0.25


def point_mesh(*points: Vec3) -> Mesh:
    return Mesh(points, partial(Triangles, points, ()))


POINT = point_mesh((0.0, 0.0, 0.0))
AIM = point_mesh((0.0, 0.0, 0.0), (0.0, 0.0, -1.0))


class _Order(NamedTuple):
    """A way in which one mesh's points have lain on another's."""

    there: Sequence[int]
    back: Sequence[int]
    """Both are empty where the points have the same order."""
    is_reversed: bool
    fit: Fit


_orders: WeakKeyDictionary[Mesh, WeakKeyDictionary[Mesh, list[_Order]]] = WeakKeyDictionary()


class Placed:
    """A figure: all within a radius of a mesh under a matrix. A marker's mesh is a point or two."""

    def __init__(self, owner: Owner, mesh: Mesh, matrix: Matrix, radius: float = 0.0) -> None:
        self.owner, self.mesh, self.matrix, self.radius = owner, mesh, matrix, radius
        (a, b, c, x), (d, e, f, y), (g, h, i, z), _ = matrix
        self._rows, self._origin = ((a, b, c), (d, e, f), (g, h, i)), (x, y, z)
        (x0, x1), (y0, y1), (z0, z1) = map(mesh.span, self._rows)
        self.box: Box = x0 + x, y0 + y, z0 + z, x1 + x, y1 + y, z1 + z
        if radius:
            self.box = grown(self.box, radius)
        self._last_fit: tuple[object, Fit] = None, Fit.APART

    def under(self, matrix: Matrix) -> Self:
        return type(self)(self.owner, self.mesh, chain(matrix, self.matrix), self.radius)

    def corners(self) -> list[Vec3]:
        """Not kept, as a forest of instances would fill the memory."""
        (a, b, c), (d, e, f), (g, h, i) = self._rows
        u, v, w = self._origin
        return [
            (a * x + b * y + c * z + u, d * x + e * y + f * z + v, g * x + h * y + i * z + w)
            for x, y, z in self.mesh.triangles.points
        ]

    def direction(self, axis: int) -> Vec3:
        return unit(column(self.matrix, axis))

    @property
    def has_area(self) -> bool:
        return bool(self.mesh.triangles.corners)

    @property
    def is_convex(self) -> bool:
        return self.mesh.is_convex

    def patches(self, box: Box | None = None) -> Iterator[Patch]:
        """All, or those that meet a box."""
        local = moved_box(box or grown(self.box, 1.0), times(self._origin, -1.0))
        return map(self._patch, self._faces.within(local))

    def lines(self, most: int = 2000) -> list[tuple[Vec3, Vec3]]:
        """To draw it: its edges, of a dense mesh only some, or a cross at each of its points."""
        points, corners = self.corners(), thinned(self.mesh.triangles.corners, most // 3 + 1)
        edges = {(min(e), max(e)) for a, b, c in corners for e in ((a, b), (b, c), (c, a))}
        if edges:
            return [(points[start], points[end]) for start, end in sorted(edges)]
        reach = self.radius or _CROSS
        crosses = ((point, axis) for point in thinned(points, most // 3 + 1) for axis in AXES)
        lines = [(along(at, axis, -reach), along(at, axis, reach)) for at, axis in crosses]
        aims = (self.direction(axis) for axis in self.owner.traits.axes)
        return lines + [(points[0], along(points[0], aim, 4 * _CROSS)) for aim in aims]

    def holds(self, point: Vec3) -> bool:
        return self._faces.holds(minus(point, self._origin))

    def fits(self, other: Self, slack: float) -> bool:
        return self._fit(other, slack) is not Fit.APART

    def is_flipped(self, other: Self, slack: float) -> bool:
        return self.has_area and self._fit(other, slack) is Fit.FLIPPED

    def gap(self, other: Self) -> float:
        ours, theirs = self.corners(), other.corners()
        slack = 1e-6 * max(map(abs, self.box))
        furthest = 0.0
        for a, b, own, rival in ((self, other, ours, theirs), (other, self, theirs, ours)):
            order = nearest_indices(own, rival, slack)
            samples = [own[index] for index, found in enumerate(order) if found == NOWHERE]
            # With the faces' middles, since a hole leaves every corner in place.
            numbers = thinned(_unmatched(*a._renumbered(b, order)), _MOST_MEASURED)
            middles = [centroid(*patch.corners) for patch in a._patches_at(numbers)]
            for point in (*thinned(samples, _MOST_MEASURED), *middles):
                furthest = max(furthest, b._distance_to(point, rival, furthest))
        return furthest + abs(self.radius - other.radius)

    def is_congruent(self, other: Self, slack: float) -> bool:
        if len(self.mesh.triangles.corners) != len(other.mesh.triangles.corners):
            return False
        ours, theirs = self._spokes(), other._spokes()
        return len(ours) == len(theirs) and all(
            abs(a - b) <= slack for a, b in zip(ours, theirs, strict=True)
        )

    def lies_on(self, other: "Placed", order: Sequence[int], slack: float) -> bool:
        """Whether each corner is at the other's that the order names, or at that of its index."""
        ours, theirs = self.corners(), other.corners()
        if not order and len(ours) != len(theirs):
            return False
        targets = map(theirs.__getitem__, order) if order else theirs
        return max(map(dist, ours, targets)) <= slack

    def _fit(self, other: Self, slack: float) -> Fit:
        """Whether two fit, and then whether they are flipped, is one question asked twice."""
        question = self.mesh, self.matrix, self.radius, round(slack, 9)
        if other._last_fit[0] != question:
            other._last_fit = question, self._fit_afresh(other, slack)
        return other._last_fit[1]

    def _fit_afresh(self, other: Self, slack: float) -> Fit:
        slack -= abs(self.radius - other.radius)
        if slack < 0 or self.has_area != other.has_area:
            return Fit.APART
        reverse = self._is_mirrored != other._is_mirrored
        known = _orders.setdefault(self.mesh, WeakKeyDictionary()).setdefault(other.mesh, [])
        for there, back, is_reversed, fit in known:
            is_on = is_reversed == reverse and self.lies_on(other, there, slack)
            if is_on and (not back or other.lies_on(self, back, slack)):
                return fit
        there: Sequence[int] = ()
        back: Sequence[int] = ()
        if not self.lies_on(other, (), slack):
            ours, theirs = self.corners(), other.corners()
            there, back = nearest_indices(ours, theirs, slack), nearest_indices(theirs, ours, slack)
        has_twins = NOWHERE not in there and NOWHERE not in back
        if not self.has_area:
            return Fit.SAME if has_twins else Fit.APART
        fit = self._fit_of_faces(other, there, back, slack)
        if fit is not Fit.APART and has_twins and len(known) < _MOST_ORDERS:
            known.append(_Order(there, back, reverse, fit))
        return fit

    def _fit_of_faces(
        self, other: Self, there: Sequence[int], back: Sequence[int], slack: float
    ) -> Fit:
        """Where corners alone leave a doubt, each face is tried on the other's faces."""
        ours, theirs = self._renumbered(other, there)
        fit, doubtful = fit_of_triangles(set(ours), set(theirs), other.mesh.triangles.points)
        for a, b, own, rival in ((self, other, ours, theirs), (other, self, theirs, ours)):
            numbers, seen = _unmatched(own, rival, doubtful), set[Vec3]()
            for patch in a._patches_at(numbers):
                # So many faces are small ones, of which the corners and the middle tell enough.
                if len(numbers) > _MOST_MEASURED and b._bears(patch, seen, slack):
                    continue
                near = list(b.patches(grown(patch.box, slack)))
                if any(bare_parts(patch, near, slack)):
                    if any(bare_parts(patch, near, slack, any_facing=True)):
                        return Fit.APART
                    fit = Fit.FLIPPED
        return fit

    def _bears(self, patch: Patch, seen: set[Vec3], slack: float) -> bool:
        """Whether its corners and middle lie on faces that look its way. `seen` were found to."""
        for point in (centroid(*patch.corners), *patch.corners):
            if point not in seen:
                local = minus(point, self._origin)
                near = self._faces.within(grown(local + local, slack))
                alike = (face for face in near if dot(face.normal, patch.normal) > 0.5)
                feet = (on_triangle(local, face.corners, face.normal) for face in alike)
                if all(dist(local, foot) > slack for foot in feet):
                    return False
                seen.add(point)
        return True

    def _renumbered(self, other: Self, order: Sequence[int]) -> tuple[list[Corners], list[Corners]]:
        """Its triangles and the other's, both over the other's points."""
        weld = [*welded(other.mesh.triangles.points), NOWHERE]
        mapping = [weld[index] for index in order] if order else weld
        reverse = self._is_mirrored != other._is_mirrored
        ours = renumbered(self.mesh.triangles.corners, mapping, reverse)
        return ours, renumbered(other.mesh.triangles.corners, weld, False)

    def _patches_at(self, numbers: Iterable[int]) -> Iterator[Patch]:
        for number in numbers:
            yield from map(self._patch, mapped_faces(self.mesh, self._rows, [number]))

    def _distance_to(self, point: Vec3, corners: list[Vec3], enough: float) -> float:
        """Or any distance up to `enough`."""
        found = self.has_area and self._faces.nearest(minus(point, self._origin), enough=enough)
        if found:
            return found[0]
        if len(corners) > _MOST_MEASURED and self._cloud.meeting(grown(point + point, enough / 2)):
            return enough
        return min(dist(point, corner) for corner in corners)

    def _spokes(self) -> list[float]:
        points = set(self.corners())
        center = [sum(values) / len(points) for values in zip(*points, strict=True)]
        return [self.radius, *sorted(dist(center, point) for point in points)]

    def _patch(self, face: Face) -> Patch:
        (a, b, c), origin = face.corners, self._origin
        corners = plus(a, origin), plus(b, origin), plus(c, origin)
        return Patch(corners, face.normal, moved_box(face.bounds, origin))

    @property
    def _is_mirrored(self) -> bool:
        return determinant(self.matrix) < 0

    @cached_property
    def _faces(self) -> Faces:
        return Faces(self.mesh, self._rows, moved_box(self.box, times(self._origin, -1.0)))

    @cached_property
    def _cloud(self) -> BoxIndex:
        return BoxIndex([corner + corner for corner in self.corners()])


def _unmatched(ours: list[Corners], theirs: list[Corners], at: set[int] | None = None) -> list[int]:
    """Their numbers, perhaps only of those at these corners. The most suspect come first."""
    twins = set(theirs)
    numbers = [
        number
        for number, corners in enumerate(ours)
        if corners not in twins and (at is None or not at.isdisjoint(corners))
    ]
    return sorted(numbers, key=lambda number: ours[number][0] != NOWHERE)
