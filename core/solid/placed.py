"""A form at its place in the world. `Solid` says what its calls mean."""

from math import dist, inf
from typing import NamedTuple

from ..flat.overlaps import OverlapKind
from ..maths.linalg import Vec3, cross, dot
from .boxes import grown, holds_point, moved_box
from .closest import on_segment
from .convex import SolidContact
from .faces import Face, mapped_faces
from .form import Form
from .form_pairs import are_same, gap_between, lies_in, measure_forms
from .mesh import Triangles
from .protocol import Hit
from .round import round_hits, round_triangles
from .vectors import AXES, Triangle, along, minus, plus, square_to, unit


class PlacedSolid(NamedTuple):
    form: Form
    origin: Vec3
    bounds: tuple[float, ...]
    is_boundless: bool = False

    @property
    def is_convex(self) -> bool:
        return self.form.mesh.is_convex

    @property
    def is_closed(self) -> bool:
        return self.form.encloses

    @property
    def triangle_count(self) -> int:
        return len(self.form.mesh.triangles.corners)

    def moved(self, offset: Vec3) -> "PlacedSolid":
        return place(self.form, plus(self.origin, offset), self.is_boundless)

    def measure(self, other: "PlacedSolid", floor: float) -> SolidContact | None:
        found = measure_forms(self.form, other.form, minus(other.origin, self.origin), floor)
        return found and SolidContact(found.depth, found.normal, plus(found.point, self.origin))

    def gap(self, other: "PlacedSolid", limit: float) -> SolidContact | None:
        found = gap_between(self.form, other.form, minus(other.origin, self.origin), limit)
        return found and SolidContact(found.depth, found.normal, plus(found.point, self.origin))

    def is_same(self, other: "PlacedSolid", slack: float) -> bool:
        return are_same(self.form, other.form, minus(other.origin, self.origin), slack)

    def kind_with(self, other: "PlacedSolid", slack: float) -> OverlapKind:
        for inner, outer in ((self, other), (other, self)):
            room, (x0, y0, z0, x1, y1, z1) = grown(outer.bounds, slack), inner.bounds
            if (
                holds_point(room, (x0, y0, z0))
                and holds_point(room, (x1, y1, z1))
                and lies_in(inner.form, outer.form, minus(inner.origin, outer.origin), slack)
            ):
                return OverlapKind.CONTAINED
        return OverlapKind.PARTIAL

    def ray(self, origin: Vec3, direction: Vec3, reach: float = inf) -> Hit | None:
        form, start, direction = self.form, minus(origin, self.origin), unit(direction)
        if form.radius:
            hits = round_hits(*form.axis, form.radius, start, direction)
            found = min((hit for hit in hits if 0 <= hit[0] <= reach), default=None)
        else:
            hit = form.faces.first_hit(start, direction, reach)
            found = hit and (hit[0], hit[1].normal)
        if not found:
            return None
        distance, normal = found
        return Hit(distance, normal, along(origin, direction, distance), dot(normal, direction) > 0)

    def nearest(self, point: Vec3) -> Vec3:
        form, point = self.form, minus(point, self.origin)
        if form.radius:
            start, end = form.axis
            center = on_segment(point, start, end)
            outward = unit(minus(point, center))
            if not any(outward):
                outward = square_to(unit(minus(end, start)))[0] if start != end else AXES[2]
            return plus(along(center, outward, form.radius), self.origin)
        feet = [on_segment(point, *wire) for wire in form.wires]
        if found := form.faces.nearest(point):
            feet.append(found[1])
        foot = min(feet or [on_segment(point, *form.axis)], key=lambda foot: dist(foot, point))
        return plus(foot, self.origin)

    def holds(self, point: Vec3) -> bool:
        if not holds_point(self.bounds, point):
            return False
        form, point = self.form, minus(point, self.origin)
        if form.radius:
            return dist(point, on_segment(point, *form.axis)) < form.radius
        return form.faces.holds(point)

    def reaches(self, point: Vec3, slack: float) -> bool:
        if not holds_point(grown(self.bounds, slack), point):
            return False
        return self.holds(point) or dist(point, self.nearest(point)) < slack

    def skin(self) -> tuple[Triangles, float]:
        form, own = self.form, self.form.mesh.triangles
        points = [plus(point, self.origin) for point in form.mapped(own.points)]
        if dot(form.rows[0], cross(form.rows[1], form.rows[2])) < 0:
            own = own._replace(corners=[(c, b, a) for a, b, c in own.corners])
        return own._replace(points=points), form.radius

    def triangles(self) -> list[Triangle]:
        form = self.form
        if not form.radius:
            return [self._in_world(face.corners) for face in self._faces()]
        points, corners = round_triangles(*form.axis, form.radius, 16)[:2]
        return [self._in_world((points[a], points[b], points[c])) for a, b, c in corners]

    def faces_up(self, least_cosine: float, up: int = 2) -> list[Triangle]:
        faces = self._faces()
        if all(face.normal[up] <= 0 for face in faces) and self.is_convex:
            # A plane stops bodies from both sides.
            found = (face.corners for face in faces if -face.normal[up] >= least_cosine)
            return [self._in_world((c, b, a)) for a, b, c in found]
        return [self._in_world(face.corners) for face in faces if face.normal[up] >= least_cosine]

    def _faces(self) -> list[Face]:
        mesh = self.form.mesh
        return mapped_faces(mesh, self.form.rows, range(len(mesh.triangles.corners)))

    def _in_world(self, triangle: Triangle) -> Triangle:
        (a, b, c), origin = triangle, self.origin
        return plus(a, origin), plus(b, origin), plus(c, origin)


def place(form: Form, origin: Vec3, is_boundless: bool = False) -> PlacedSolid:
    return PlacedSolid(form, origin, moved_box(form.bounds, origin), is_boundless)
