"""The questions about two forms of any kinds, with the second moved by an offset."""

from collections.abc import Iterator, Sequence
from functools import partial
from math import dist

from ..maths.linalg import Vec3, dot
from .boxes import box_of, boxes_meet, grown, moved_box
from .closest import of_segment_and_triangle, on_segment
from .convex import Convex, SolidContact, distance_between, measure_boxes, measure_solids
from .faces import Face
from .form import Form
from .mesh import Mesh
from .mesh_pair import MeshPair
from .round import measure_round, round_triangles
from .triangle_pairs import is_level, meeting_line, near_faces, touching_pairs
from .vectors import AXES, between, centroid, heights, minus, plus, thinned, times, unit

# Meshes are stored in 32 bits: this share of a solid's size is lost to rounding.
_ROUNDING = 2.0**-22
_MOST_CORNERS = 100
_ON_LINE = 1e-6


def measure_forms(a: Form, b: Form, offset: Vec3, floor: float) -> SolidContact | None:
    if a.is_box and b.is_box:
        return measure_boxes(a.bounds, moved_box(b.bounds, offset), floor)
    if a.mesh.is_convex and b.mesh.is_convex and (first := a.convex) and (second := b.convex):
        return measure_solids(first, second, floor, offset)
    found = [*_measure_thin(a, b, offset, floor)]
    found += [_swapped(it, offset) for it in _measure_thin(b, a, times(offset, -1), floor)]
    if a.has_faces and b.has_faces:
        rounding = _ROUNDING * max(map(abs, a.bounds + b.bounds))
        deepest = MeshPair(a, b, offset, max(floor, rounding)).measure()
        if not deepest and floor < 0:
            deepest = _gap(a, b, offset, -floor, rounding)
        if deepest:
            found.append(deepest)
    return max(found, default=None)


def gap_between(a: Form, b: Form, offset: Vec3, limit: float) -> SolidContact | None:
    """Quicker than `measure_forms`, since it stops where it finds them touching."""
    if a.is_box and b.is_box:
        found = measure_forms(a, b, offset, -limit)
    elif a.mesh.is_convex and b.mesh.is_convex and (first := a.convex) and (second := b.convex):
        found = distance_between(first, second, limit, offset)
    elif a.has_faces and b.has_faces and not (a.mesh.triangles.wires or b.mesh.triangles.wires):
        rounding = _ROUNDING * max(map(abs, a.bounds + b.bounds))
        found = _gap(a, b, offset, limit, rounding)
        if not found or found.depth:
            found = next(filter(None, MeshPair(a, b, offset, rounding).by_islands()), found)
    else:
        found = measure_forms(a, b, offset, -limit)
    return found._replace(depth=0.0) if found and found.depth > 0 else found


def _swapped(contact: SolidContact, offset: Vec3) -> SolidContact:
    return SolidContact(contact.depth, times(contact.normal, -1), plus(contact.point, offset))


def _measure_thin(a: Form, b: Form, offset: Vec3, floor: float) -> Iterator[SolidContact]:
    """What has no faces in b, against a: a sphere, a capsule, a point, or loose edges."""
    segments = b.wires
    if b.mesh.is_convex and not b.has_faces and a.has_faces:
        segments.append(b.axis)
    for start, end in segments:
        ends = plus(start, offset), plus(end, offset)
        if not boxes_meet(grown(box_of(ends), b.radius + abs(floor)), a.bounds):
            continue
        if convex := a.convex:
            found = measure_solids(convex, Convex(ends, b.radius), floor)
        else:
            found = measure_round(a, *ends, b.radius, floor) if a.has_faces else None
        if found:
            yield found


def _gap(a: Form, b: Form, offset: Vec3, limit: float, rounding: float) -> SolidContact | None:
    """Their least distance, if it is below the limit. It is zero for those that touch."""
    if touch := _first_touch(a, b, offset, rounding):
        return touch
    best = None
    near = near_faces(a.faces, b.faces, offset, limit)
    for first, second in ((face, other) for face, others in near for other in others):
        if not boxes_meet(grown(first.bounds, limit), moved_box(second.bounds, offset)):
            continue
        if _clearance(first, second, offset) >= limit - rounding:
            continue
        p, q, r = (plus(corner, offset) for corner in second.corners)
        sides = [(p, q), (q, r), (r, p)]
        pairs = [
            of_segment_and_triangle(*side, first.corners, first.normal)[::-1] for side in sides
        ]
        pairs += [of_segment_and_triangle(it, it, (p, q, r), second.normal) for it in first.corners]
        own, other = min(pairs, key=lambda pair: dist(*pair))
        if (distance := dist(own, other)) <= rounding:
            return SolidContact(0.0, first.normal, own)
        if distance < limit:
            limit = distance
            best = SolidContact(-distance, unit(minus(other, own)), between(own, other))
    return best


def _first_touch(a: Form, b: Form, offset: Vec3, rounding: float) -> SolidContact | None:
    for pair in touching_pairs(a.faces, b.faces, offset, rounding):
        if not is_level(pair, rounding) and (ends := meeting_line(pair, rounding)):
            return SolidContact(0.0, pair[0][0].normal, ends[0])
    return None


def _clearance(first: Face, second: Face, offset: Vec3) -> float:
    """How far one lies wholly to one side of the other's plane: no more than their distance."""
    least = 0.0
    for host, guest, sign in ((first, second, 1), (second, first, -1)):
        level = host.level - sign * dot(host.normal, offset)
        rises = heights(guest.corners, host.normal)
        least = max(least, min(rises) - level, level - max(rises))
    return least


def meeting_lines(a: Form, b: Form, offset: Vec3) -> Iterator[tuple[Vec3, Vec3]]:
    """Where their surfaces cross, for drawing."""
    for pair in touching_pairs(_faceted(a).faces, _faceted(b).faces, offset, _ON_LINE):
        if not is_level(pair, _ON_LINE) and (ends := meeting_line(pair, _ON_LINE)):
            yield ends


def _faceted(form: Form) -> Form:
    if not form.radius:
        return form
    return Form(Mesh(form, partial(round_triangles, *form.axis, form.radius, 16)), AXES)


def are_same(a: Form, b: Form, offset: Vec3, slack: float) -> bool:
    """Of two whose bounds are the same."""
    if a is b or (a.rows == b.rows and a.radius == b.radius and a.mesh.key == b.mesh.key):
        return True
    if a.has_faces and b.has_faces:
        return _lies_on(a, b, times(offset, -1), slack) and _lies_on(b, a, offset, slack)
    own = a.mapped(a.mesh.outer_points)
    other = [plus(point, offset) for point in b.mapped(b.mesh.outer_points)]
    return (
        abs(a.radius - b.radius) <= slack
        and _are_among(own, other, slack)
        and _are_among(other, own, slack)
    )


def _are_among(points: Sequence[Vec3], others: Sequence[Vec3], slack: float) -> bool:
    tried = thinned(points, _MOST_CORNERS)
    return all(any(dist(point, other) <= slack for other in others) for point in tried)


def _lies_on(form: Form, host: Form, offset: Vec3, slack: float) -> bool:
    slack, faces = max(slack, _ROUNDING * max(map(abs, host.bounds))), host.faces
    points, corners = form.mesh.triangles[:2]
    tried = [
        centroid(points[a], points[b], points[c]) for a, b, c in thinned(corners, _MOST_CORNERS)
    ]
    if set(form.mapped(points)) != {
        minus(it, offset) for it in host.mapped(host.mesh.outer_points)
    }:
        tried += form.mesh.outer_points
    return all(faces.is_near(plus(point, offset), slack) for point in form.mapped(tried))


def lies_in(inner: Form, outer: Form, offset: Vec3, slack: float) -> bool:
    """Judged by its corners. Here it is the inner one that is moved."""
    corners = inner.mapped(thinned(inner.mesh.outer_points, _MOST_CORNERS))
    points = [plus(corner, offset) for corner in corners]
    if outer.radius:
        start, end = outer.axis
        farthest = max(dist(point, on_segment(point, start, end)) for point in points)
        return farthest + inner.radius <= outer.radius + slack
    if not outer.encloses:
        return False
    faces = outer.faces
    if inner.radius:
        return all(faces.holds(p) and not faces.nearest(p, inner.radius - slack) for p in points)
    return all(faces.holds(point) or faces.is_near(point, slack) for point in points)
