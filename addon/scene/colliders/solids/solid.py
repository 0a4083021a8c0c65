"""A form at its place, and the queries between two."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .....core.flat.overlaps import OverlapKind
from .....core.maths.linalg import Vec3
from .....core.solid.convex import Convex, SolidContact, measure_solids
from .form import Form
from .forms import POINT, round_form
from .meshes import MeshPair, contact_of, nearest_side, thinned
from .shell import units

# Blender's tree of triangles works in 32 bits: this share of a solid's size is lost to rounding.
_TREE_ROUNDING = 1e-6
_MOST_CORNERS = 200


class PlacedSolid(NamedTuple):
    form: Form
    origin: Vec3
    bounds: tuple[float, ...]
    """Its least x, y and z, then its greatest."""

    def moved(self, offset: Vec3) -> "PlacedSolid":
        x, y, z = self.origin
        return place(self.form, (x + offset[0], y + offset[1], z + offset[2]))

    def measure(self, other: "PlacedSolid", floor: float) -> SolidContact | None:
        """None unless the depth is above `floor`. A negative one asks for gaps too."""
        found = _measure(self.form, other.form, np.subtract(other.origin, self.origin), floor)
        if found is None:
            return None
        (x, y, z), (u, v, w) = found.point, self.origin
        return found._replace(point=(x + u, y + v, z + w))

    def is_same(self, other: "PlacedSolid", slack: float) -> bool:
        """Of two whose bounds are the same."""
        a, b, offset = self.form, other.form, np.subtract(other.origin, self.origin)
        if a is b:
            return True
        if a.radius or b.radius or not (len(a.triangles) and len(b.triangles)):
            gaps = np.linalg.norm(
                a.points[:_MOST_CORNERS, None] - b.points[:_MOST_CORNERS] - offset, axis=2
            )
            return (
                abs(a.radius - b.radius) <= slack
                and max(gaps.min(0).max(), gaps.min(1).max()) <= slack
            )
        return _lies_on(a, b, -offset, slack) and _lies_on(b, a, offset, slack)

    def kind_with(self, other: "PlacedSolid", slack: float) -> OverlapKind:
        for inner, outer in ((self, other), (other, self)):
            margins = np.subtract(outer.bounds, inner.bounds) * (-1, -1, -1, 1, 1, 1)
            offset = np.subtract(inner.origin, outer.origin)
            if margins.min() >= -slack and _lies_in(inner.form, outer.form, offset, slack):
                return OverlapKind.CONTAINED
        return OverlapKind.PARTIAL

    def faces_up(self, least_cosine: float) -> list[tuple[Vec3, Vec3, Vec3]]:
        """The triangles whose normal has at least this z. A sphere or a capsule has none."""
        faces = self.form.faces
        corners, rises = faces.corners + self.origin, faces.normals[:, 2]
        if self.form.convex and rises.max(initial=-1) <= 0:  # A plane stops bodies from both sides.
            corners, rises = corners[:, ::-1], -rises
        corners = corners[rises >= least_cosine]
        return [(tuple(a), tuple(b), tuple(c)) for a, b, c in corners.tolist()]

    def reaches(self, point: Vec3, slack: float) -> bool:
        return self.measure(place(POINT, point), -slack) is not None


def place(form: Form, origin: Vec3) -> PlacedSolid:
    (x, y, z), (a, b, c, d, e, f) = origin, form.bounds
    return PlacedSolid(form, origin, (a + x, b + y, c + z, d + x, e + y, f + z))


def _measure(a: Form, b: Form, offset: np.ndarray, floor: float) -> SolidContact | None:
    if a.convex and b.convex:
        x, y, z = offset.tolist()
        return measure_solids(a.convex, b.convex, floor, (x, y, z))
    found = [*_measure_thin(a, b, offset, floor)]
    found += [_swapped(contact, offset) for contact in _measure_thin(b, a, -offset, floor)]
    if len(a.triangles) and len(b.triangles):
        rounding = _TREE_ROUNDING * max(map(abs, a.bounds + b.bounds))
        deep = MeshPair(a, b, offset, max(floor, rounding)).measure()
        found += [deep] if deep else _gap(a, b, offset, floor) if floor < 0 else []
    return max(found, default=None)


def _swapped(contact: SolidContact, offset: np.ndarray) -> SolidContact:
    return contact_of(contact.depth, -np.array(contact.normal), contact.point + offset)


def _measure_thin(a: Form, b: Form, offset: np.ndarray, floor: float) -> Iterator[SolidContact]:
    """What has no faces in b, against a: a sphere, a capsule, a point, or loose edges."""
    if b.convex and not len(b.triangles) and len(a.triangles):
        yield from _measure_round(a, b.points[[0, -1]] + offset, b.radius, floor)
    ends = b.points[b.wires] + offset
    near = ((ends.min(1) <= a.high + abs(floor)) & (ends.max(1) >= a.low - abs(floor))).all(1)
    for wire in ends[near] if a.convex or len(a.triangles) else ():
        yield from filter(None, [_measure(a, round_form(wire, 0.0), np.zeros(3), floor)])


def _measure_round(
    mesh: Form, ends: np.ndarray, radius: float, floor: float
) -> Iterator[SolidContact]:
    """Against the few triangles that could be nearest to its axis, and the mesh's inside."""
    (start, end), faces = ends, mesh.faces
    margin = radius + abs(floor)
    near = faces.within(ends.min(0) - margin, ends.max(0) + margin)
    tried = {mesh.nearest(point)[2] for point in ends} if len(near) else set()
    if len(near) and (length := float(np.linalg.norm(end - start))):
        tried.add(int(near[nearest_side(faces.corners[near], start, end)]))
        hits = (
            mesh.tree.ray_cast(tuple(p), tuple(q - p), length)[2] for p, q in (ends, ends[::-1])
        )
        tried.update(hit for hit in hits if hit is not None)
    body = Convex([(x, y, z) for x, y, z in ends.tolist()], radius)
    for index in tried - {-1}:
        triangle = Convex([(x, y, z) for x, y, z in faces.corners[index].tolist()])
        yield from filter(None, [measure_solids(triangle, body, floor)])
    points = np.linspace(start, end, 5)
    for point in points[mesh.holds(points)] if mesh.encloses else ():
        distance, foot, _ = mesh.nearest(point)
        if distance > _TREE_ROUNDING * max(map(abs, mesh.bounds)) and distance + radius > floor:
            yield contact_of(distance + radius, units(foot - point), point)


def _gap(a: Form, b: Form, offset: np.ndarray, floor: float) -> list[SolidContact]:
    """From the corners of each to the other's surface."""
    if MeshPair(a, b, offset, _TREE_ROUNDING * max(map(abs, a.bounds + b.bounds))).meets():
        return []
    found = []
    for host, guest, shift, swap in ((a, b, offset, False), (b, a, -offset, True)):
        points = guest.points + shift
        points = points[((points >= host.low + floor) & (points <= host.high - floor)).all(1)]
        for point in points:
            distance, foot, _ = host.nearest(point)
            contact = contact_of(-distance, units(point - foot), (point + foot) / 2)
            found += [_swapped(contact, offset) if swap else contact] * (-distance > floor)
    return found


def _lies_on(form: Form, host: Form, offset: np.ndarray, slack: float) -> bool:
    slack = max(slack, _TREE_ROUNDING * max(map(abs, host.bounds)))
    corners = thinned(form.faces.corners, _MOST_CORNERS) + offset
    points = np.vstack([corners.mean(1), form.points[np.unique(form.triangles)] + offset])
    return all(host.nearest(point)[0] <= slack for point in points)


def _lies_in(inner: Form, outer: Form, offset: np.ndarray, slack: float) -> bool:
    """Judged by its corners."""
    points = thinned(inner.points, _MOST_CORNERS) + offset
    if outer.radius:
        start, run = outer.points[0], outer.points[-1] - outer.points[0]
        shares = np.clip((points - start) @ run / max(run @ run, 1e-300), 0, 1)
        distances = np.linalg.norm(points - start - shares[:, None] * run, axis=1)
        return distances.max() + inner.radius <= outer.radius + slack
    if not len(outer.triangles) or not outer.encloses:
        return False
    held = outer.holds(points)
    if inner.radius:
        return bool(held.all()) and all(outer.nearest(p)[0] >= inner.radius - slack for p in points)
    return all(outer.nearest(point)[0] <= slack for point in points[~held])
