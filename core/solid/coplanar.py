"""Where faces of two meshes lie in one plane and face one way.

A mesh's triangles are grouped by their direction once. Each form sorts those groups into the cells
of a grid over all directions, so two forms compare only the faces of the cells that both have.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import product
from math import hypot
from typing import NamedTuple

from ..maths.linalg import Vec3, cross, dot
from .box_index import BoxIndex
from .boxes import Box, boxes_meet, grown, moved_box
from .faces import Face, mapped_faces
from .form import Form
from .mesh import Mesh
from .rings import Ring, area_of, behind, sides_of
from .vectors import minus, plus, times

_Cell = tuple[int, int, int]

# Cells for each unit of a normal; and how far a normal may be off, as a share of a cell.
_CELLS, _FRINGE = 250, 0.125
_GROUP_CELLS = 4000
_FEW_FACES, _KEPT_FORMS = 24, 256


class Patch(NamedTuple):
    """What two triangles share."""

    ring: Ring
    area: float
    normal: Vec3
    numbers: tuple[int, int]


def _groups(mesh: Mesh) -> list[tuple[float, Vec3, list[int]]]:
    """The area, normal and triangles of each direction, from the largest."""
    points, corners = mesh.triangles[:2]
    groups: dict[_Cell, tuple[list[float], Vec3, list[int]]] = {}
    for number, (a, b, c) in enumerate(corners):
        (x, y, z), (p, q, r), (u, v, w) = points[a], points[b], points[c]
        p, q, r, u, v, w = p - x, q - y, r - z, u - x, v - y, w - z
        x, y, z = q * w - r * v, r * u - p * w, p * v - q * u
        if (length := hypot(x, y, z)) > 1e-150:
            x, y, z = x / length, y / length, z / length
            cell = round(x * _GROUP_CELLS), round(y * _GROUP_CELLS), round(z * _GROUP_CELLS)
            if group := groups.get(cell):
                group[0].append(length)
                group[2].append(number)
            else:
                groups[cell] = [length], (x, y, z), [number]
    found = [(sum(lengths) / 2, normal, numbers) for lengths, normal, numbers in groups.values()]
    return sorted(found, key=lambda group: -group[0])


class _Directions:
    """A form's triangles, by the cell that their normal lies in or next to."""

    def __init__(self, form: Form, least_area: float) -> None:
        self._form = form
        self.own: dict[_Cell, list[int]] = {}
        self.near: dict[_Cell, list[int]] = {}
        self._faces: dict[tuple[_Cell, bool], tuple[list[Face], BoxIndex | None]] = {}
        first, second, third = form.rows
        # These carry areas as the rows carry lengths, and keep the outside out under a mirror.
        sign = -1 if dot(first, cross(second, third)) < 0 else 1
        carriers = [
            times(cross(*two), sign) for two in ((second, third), (third, first), (first, second))
        ]
        (a, b, c), (d, e, f), (g, h, i) = carriers
        most_growth = hypot(a, b, c, d, e, f, g, h, i)
        for area, (x, y, z), numbers in form.mesh.shared(_groups):
            if area * most_growth < least_area:
                break
            x, y, z = a * x + b * y + c * z, d * x + e * y + f * z, g * x + h * y + i * z
            if area * (growth := hypot(x, y, z)) >= least_area:
                scale = _CELLS / growth
                self._add(x * scale, y * scale, z * scale, numbers)

    def _add(self, x: float, y: float, z: float, numbers: list[int]) -> None:
        cell = i, j, k = round(x), round(y), round(z)
        self.own.setdefault(cell, []).extend(numbers)
        cells = [cell]
        if max(abs(x - i), abs(y - j), abs(z - k)) > 0.5 - _FRINGE:
            cells = product(*({round(at - _FRINGE), round(at + _FRINGE)} for at in (x, y, z)))
        for other in cells:
            self.near.setdefault(other, []).extend(numbers)

    def faces(self, cell: _Cell, box: Box, is_own: bool) -> list[Face]:
        """Those that meet this box."""
        if (cell, is_own) not in self._faces:
            numbers = (self.own if is_own else self.near)[cell]
            faces = mapped_faces(self._form.mesh, self._form.rows, numbers)
            index = BoxIndex([face.bounds for face in faces]) if len(faces) > _FEW_FACES else None
            self._faces[cell, is_own] = faces, index
        faces, index = self._faces[cell, is_own]
        if index:
            return [faces[number] for number in index.meeting(box)]
        return [face for face in faces if boxes_meet(face.bounds, box)]


class Coplanar:
    """Serves one check. Directions in which a form shows less than `least_area` are left out."""

    def __init__(self, least_area: float) -> None:
        self._directions = lru_cache(_KEPT_FORMS)(lambda form: _Directions(form, least_area))

    def patches(self, a: Form, b: Form, offset: Vec3, slack: float) -> Iterator[Patch]:
        """In the first one's frame, with the second moved by `offset`."""
        ours, theirs = self._directions(a), self._directions(b)
        room, back = grown(moved_box(b.bounds, offset), slack), times(offset, -1)
        for cell in sorted(ours.own.keys() & theirs.near.keys()):
            for face in ours.faces(cell, room, True):
                others = theirs.faces(cell, grown(moved_box(face.bounds, back), slack), False)
                yield from _shared(face, others, offset, slack)

    def area_in_plane(self, form: Form, point: Vec3, normal: Vec3, slack: float) -> float:
        """Of its faces that lie in this plane and face this way."""
        x, y, z = (round(part * _CELLS) for part in normal)
        directions, level = self._directions(form), dot(normal, point)
        if (x, y, z) not in directions.near:
            return 0.0
        faces = directions.faces((x, y, z), form.bounds, False)
        return sum(
            area_of(f.corners) for f in faces if abs(dot(normal, f.corners[0]) - level) <= slack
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
