"""Where faces of two meshes lie in one plane and face one way.

The directions of the simpler mesh are looked up among the other's, so that only faces which are
parallel are compared. Of two dense meshes, the simpler one's largest facets stand for it.
A huge mesh is not sorted by direction: its tree gives the faces that are near the other.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from math import dist, hypot
from typing import NamedTuple

from ..maths.linalg import Vec3, cross, dot
from .boxes import box_around, grown, moved_box
from .directions import Directions
from .faces import Face
from .form import Form
from .rings import Ring, area_of, behind, sides_of
from .triangle_pairs import near_faces
from .vectors import minus, plus, thinned, times

_KEPT_FORMS = 256
# The cosine of an angle of about one cell of `Directions`.
_PARALLEL = 1 - 2e-6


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
        if a.is_huge or b.is_huge:
            for face, others in near_faces(a.faces, b.faces, offset, slack):
                facing = [other for other in others if dot(face.normal, other.normal) > _PARALLEL]
                yield from _shared(face, facing, offset, slack)
            return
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
        """Of its faces that lie in this plane and face this way. Of a huge mesh, a rough limit."""
        if form.is_huge:
            x, y, z = (form.bounds[axis + 3] - form.bounds[axis] for axis in range(3))
            return abs(normal[0]) * y * z + abs(normal[1]) * x * z + abs(normal[2]) * x * y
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


def without_seams(patches: list[Patch], sliver: float) -> list[Patch]:
    """Those of one plane are a seam if together they are narrower than this."""
    planes: dict[tuple[float, ...], list[Patch]] = {}
    for patch in patches:
        level = dot(patch.normal, patch.ring[0]) / sliver
        planes.setdefault(
            (*(round(part, 1) for part in patch.normal), round(level + 0.13)), []
        ).append(patch)
    kept = []
    for members in planes.values():
        # Sides that two patches share cancel.
        outline: dict[Vec3, float] = {}
        for start, end in (side for patch in members for side in sides_of(patch.ring)):
            x, y, z = (round(part / sliver, 2) for part in plus(start, end))
            if outline.pop((x, y, z), None) is None:
                outline[x, y, z] = dist(start, end)
        if 2 * sum(patch.area for patch in members) >= sliver * sum(outline.values()):
            kept += members
    return kept


def sample_of(patches: list[Patch], most: int) -> list[tuple[Patch, float]]:
    """With weights: the largest, and a few that stand for the area of all the rest."""
    if len(patches) <= most:
        return [(patch, 1.0) for patch in patches]
    ordered, half = sorted(patches, key=lambda patch: -patch.area), most // 2
    some = thinned(ordered[half:], half)
    weight = sum(patch.area for patch in ordered[half:]) / sum(patch.area for patch in some)
    return [(patch, 1.0) for patch in ordered[:half]] + [(patch, weight) for patch in some]
