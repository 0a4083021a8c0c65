"""Where faces of two meshes lie in one plane and face one way.

The directions of the simpler mesh are looked up among the other's, so that only faces which are
parallel are compared. Of two dense meshes, the simpler one's largest facets stand for it.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from math import hypot
from typing import NamedTuple

from ..maths.linalg import Vec3, cross, dot
from .boxes import box_around, grown, moved_box
from .directions import Directions
from .faces import Face
from .form import Form
from .rings import Ring, area_of, behind, sides_of
from .vectors import minus, plus, times

_KEPT_FORMS = 256


class Patch(NamedTuple):
    """What two triangles share."""

    ring: Ring
    area: float
    normal: Vec3
    numbers: tuple[int, int]


class Coplanar:
    """Serves one check."""

    def __init__(self) -> None:
        self._directions = lru_cache(_KEPT_FORMS)(Directions)

    def patches(self, a: Form, b: Form, offset: Vec3, slack: float) -> Iterator[Patch]:
        """In the first one's frame, with the second moved by `offset`."""
        ours, theirs = self._directions(a), self._directions(b)
        if len(ours.facets) <= len(theirs.facets):
            parallel = theirs.facing(ours.normals)
        else:
            parallel = [(own, other) for other, own in ours.facing(theirs.normals)]
        room, back = grown(moved_box(b.bounds, offset), slack), times(offset, -1)
        for own, other in parallel:
            faces = ours.faces(own, room)
            if len(faces) > 2:
                around = box_around(face.bounds for face in faces)
                if not theirs.faces(other, grown(moved_box(around, back), slack)):
                    continue
            for face in faces:
                if others := theirs.faces(other, grown(moved_box(face.bounds, back), slack)):
                    yield from _shared(face, others, offset, slack)

    def area_in_plane(self, form: Form, point: Vec3, normal: Vec3, slack: float) -> float:
        """Of its faces that lie in this plane and face this way."""
        directions, level = self._directions(form), dot(normal, point)
        return sum(
            area_of(face.corners)
            for _, facet in directions.facing([normal])
            for face in directions.faces(facet, form.bounds)
            if abs(dot(normal, face.corners[0]) - level) <= slack
        )


def _shared(face: Face, others: Sequence[Face], offset: Vec3, slack: float) -> Iterator[Patch]:
    u, v, w = normal = face.normal
    level, walls = face.level - dot(normal, offset), None
    for other in others:
        rises = [u * x + v * y + w * z - level for x, y, z in other.corners]
        if min(rises) > slack or max(rises) < -slack:
            continue
        if walls is None:
            ways = (
                (cross(minus(end, start), normal), start) for start, end in sides_of(face.corners)
            )
            walls = [(times(way, 1 / hypot(*way)), start) for way, start in ways]
        ring: Ring = [plus(corner, offset) for corner in other.corners]
        for outward, start in walls:
            ring = behind(ring, outward, dot(outward, start))
        if ring and max(map(abs, rises)) > slack:
            ring = behind(
                behind(ring, normal, face.level + slack), times(normal, -1), slack - face.level
            )
        if ring:
            yield Patch(ring, area_of(ring), normal, (face.number, other.number))
