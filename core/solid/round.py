"""Spheres and capsules: all that lies within a radius of a segment, which may be a point."""

from collections.abc import Iterator
from math import cos, dist, hypot, pi, sin, sqrt

from ..maths.linalg import Vec3, dot
from .boxes import box_of, grown, size_of
from .closest import of_segment_and_triangle, on_segment
from .convex import Convex, SolidContact, measure_solids
from .faces import Face
from .form import Form
from .mesh import Triangles
from .vectors import AXES, along, between, minus, plus, square_to, times, unit

# An axis this near to a surface, as a share of the mesh's size, lies on it.
_ON_SURFACE = 1e-9
_MOST_STEPS = 24


def round_triangles(start: Vec3, end: Vec3, radius: float, steps: int = 32) -> Triangles:
    """With corners on its surface. `steps` go round it, and are a multiple of four."""
    axis = unit(minus(end, start)) if start != end else AXES[2]
    first, second = square_to(axis)
    turns = [2 * pi * step / steps for step in range(steps)]
    ring = [along(times(first, cos(turn)), second, sin(turn)) for turn in turns]
    tilts = turns[: steps // 4]
    rows = [(start, -tilt) for tilt in reversed(tilts)] + [(end, tilt) for tilt in tilts]
    points = [
        along(along(center, axis, radius * sin(tilt)), way, radius * cos(tilt))
        for center, tilt in dict.fromkeys(rows)
        for way in ring
    ]
    count, corners = len(points), []
    for index in range(count):
        after = index - index % steps + (index + 1) % steps
        if index < steps:
            corners.append((count, after, index))
        if index < count - steps:
            corners += [(index, after, after + steps), (index, after + steps, index + steps)]
        else:
            corners.append((index, after, count + 1))
    return Triangles([*points, along(start, axis, -radius), along(end, axis, radius)], corners)


def round_hits(
    start: Vec3, end: Vec3, radius: float, origin: Vec3, direction: Vec3
) -> Iterator[tuple[float, Vec3]]:
    """Where a line meets its surface: how far along the line, and the normal there."""
    axis = unit(minus(end, start))
    rest = minus(origin, start)
    tube = along(rest, axis, -dot(rest, axis)), along(direction, axis, -dot(direction, axis))
    for offset, way in (tube, (rest, direction), (minus(origin, end), direction)):
        if (square := dot(way, way)) < 1e-24:
            continue
        middle = -dot(offset, way) / square
        if (room := radius**2 - hypot(*along(offset, way, middle)) ** 2) < 0:
            continue
        for distance in (middle - sqrt(room / square), middle + sqrt(room / square)):
            point = along(origin, direction, distance)
            outward = minus(point, on_segment(point, start, end))
            if abs(hypot(*outward) - radius) <= 1e-9 * (radius + abs(distance)):
                yield distance, unit(outward)


def measure_round(
    mesh: Form, start: Vec3, end: Vec3, radius: float, floor: float
) -> SolidContact | None:
    """A mesh against a capsule. While the axis is clear of it, the nearest point tells all."""
    found = _deepest(mesh, start, end, radius, floor)
    if found and found.depth > radius and start != end:
        found = _way_out(mesh, start, end, radius, found)
    return found if found and found.depth > floor else None


def _deepest(
    mesh: Form, start: Vec3, end: Vec3, radius: float, floor: float
) -> SolidContact | None:
    """A move that would not yet free it. Nothing, if even the true one is `floor` at most."""
    faces, noise = mesh.faces, _ON_SURFACE * size_of(mesh.bounds)
    box = box_of((start, end))

    def measure(face: Face) -> tuple[float, tuple[Vec3, Vec3]]:
        ends = of_segment_and_triangle(start, end, face.corners, face.normal)
        return dist(*ends), ends

    found = []
    nearest = faces.least(box, measure, max(radius - floor, 0.0) + 2 * noise, noise)
    if nearest and nearest[0] <= noise:
        body = Convex((start, end), radius)
        pierced = [face for face in faces.within(grown(box, noise)) if measure(face)[0] <= noise]
        found += [measure_solids(Convex(face.corners), body, -1.0) for face in pierced[:8]]
        tried = [between(start, end, step / 4) for step in range(5)]
    elif faces.holds(start):
        tried = [between(start, end, step / 4) for step in range(5)]
    elif nearest:
        distance, (center, foot) = nearest
        normal = unit(minus(center, foot))
        return SolidContact(radius - distance, normal, along(foot, normal, (distance - radius) / 2))
    else:
        return None
    for point in filter(faces.holds, dict.fromkeys(tried)):
        if (surface := faces.nearest(point)) and surface[0] > noise:
            found.append(SolidContact(surface[0] + radius, unit(minus(surface[1], point)), point))
    return max(filter(None, found), default=None)


def _way_out(
    mesh: Form, start: Vec3, end: Vec3, radius: float, least: SolidContact
) -> SolidContact:
    """The axis is in the mesh, and one small face says little. The shortest of a few ways out.

    A step as long as a depth cannot pass a free place, so no way is taken for longer than it is.
    """
    axis, done = unit(minus(end, start)), 1e-4 * least.depth
    ways = [least.normal]
    if hit := mesh.faces.first_hit(start, axis, dist(start, end)):
        ways += [hit[1].normal, times(hit[1].normal, -1)]
    ways += [times(way, sign) for way in (axis, *square_to(axis)) for sign in (1, -1)]
    best = least._replace(depth=float("inf"))
    for way in dict.fromkeys(ways):
        distance = least.depth
        for _ in range(_MOST_STEPS):
            offset = times(way, distance)
            found = _deepest(mesh, plus(start, offset), plus(end, offset), radius, done)
            if not found or found.depth <= done or distance >= best.depth:
                break
            distance += found.depth
        if distance < best.depth:
            best = least._replace(depth=distance, normal=way)
        if best.depth <= least.depth + done:
            break
    return best
