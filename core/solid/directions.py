"""A mesh's triangles by the way that they face, and which of them face a given way."""

from functools import cached_property
from itertools import product
from math import hypot
from typing import NamedTuple

from ..maths.linalg import Vec3, cross, dot
from .box_index import BoxIndex
from .boxes import Box
from .faces import Face, Rows, mapped_faces
from .form import Form
from .mesh import Mesh
from .vectors import AXES, times, unit

# Cells for each unit of a normal; and how far rounding may move a normal, as a share of a cell.
_CELLS, _FRINGE = 250, 0.04
_AROUND = list(product((-_FRINGE, _FRINGE), repeat=3))
_FACET_CELLS = 4000
_FEW_FACES, _FEW_FACETS, _MOST_FACETS = 40, 30, 400
# A map that stretches one way this much more than another magnifies the rounding of normals.
_MOST_STRETCH = 10


class Facet(NamedTuple):
    """All of a mesh's triangles that face one way."""

    area: float
    normal: Vec3
    numbers: list[int]


def facets_of(mesh: Mesh) -> list[Facet]:
    """From the largest."""
    points, corners = mesh.triangles[:2]
    groups: dict[float, tuple[list[float], Vec3, list[int]]] = {}
    for number, (a, b, c) in enumerate(corners):
        (x, y, z), (p, q, r), (u, v, w) = points[a], points[b], points[c]
        p, q, r, u, v, w = p - x, q - y, r - z, u - x, v - y, w - z
        x, y, z = q * w - r * v, r * u - p * w, p * v - q * u
        if (length := hypot(x, y, z)) > 1e-150:
            scale = _FACET_CELLS / length
            cell = _cell(x * scale, y * scale, z * scale)
            if group := groups.get(cell):
                group[0].append(length)
                group[2].append(number)
            else:
                groups[cell] = [length], (x / length, y / length, z / length), [number]
    found = [Facet(sum(sizes) / 2, normal, numbers) for sizes, normal, numbers in groups.values()]
    return sorted(found, key=lambda facet: -facet.area)


def _cell(x: float, y: float, z: float) -> float:
    return ((x + 0.5) // 1 * 16384 + (y + 0.5) // 1) * 16384 + (z + 0.5) // 1


def _normals(facets: list[Facet], rows: Rows) -> list[Vec3]:
    first, second, third = rows
    # These carry areas as the rows carry lengths, and keep the outside out under a mirror.
    sign = -1 if dot(first, cross(second, third)) < 0 else 1
    carriers = cross(second, third), cross(third, first), cross(first, second)
    (a, b, c), (d, e, f), (g, h, i) = (times(carrier, sign) for carrier in carriers)
    return [
        (a * x + b * y + c * z, d * x + e * y + f * z, g * x + h * y + i * z)
        for _, (x, y, z), _ in facets
    ]


def _grid_of(mesh: Mesh, rows: Rows = AXES) -> dict[float, list[int]]:
    """The facets whose normal lies in each cell, or within rounding of it."""
    cells: dict[float, list[int]] = {}
    low, high = 0.5 - _FRINGE, 0.5 + _FRINGE
    for index, normal in enumerate(_normals(mesh.shared(facets_of), rows)):
        x, y, z = times(normal, _CELLS / (hypot(*normal) or 1.0))
        found = {_cell(x, y, z)}
        if low < x % 1 < high or low < y % 1 < high or low < z % 1 < high:
            found = {_cell(x + p, y + q, z + r) for p, q, r in _AROUND}
        for cell in found:
            cells.setdefault(cell, []).append(index)
    return cells


class Directions:
    """Of one form. Its facets go by their index."""

    def __init__(self, form: Form) -> None:
        self._form, self.facets = form, form.mesh.shared(facets_of)
        self._faces: dict[int, tuple[list[Face], BoxIndex | None]] = {}

    @cached_property
    def normals(self) -> list[Vec3]:
        """Of its largest facets, at any length."""
        return _normals(self.facets[:_MOST_FACETS], self._form.rows)

    def facing(self, normals: list[Vec3]) -> list[tuple[int, int]]:
        """The index of one of these, and that of a facet which faces about that way."""
        cells, ((a, b, c), (d, e, f), (g, h, i)) = self._grid
        found = []
        for index, (x, y, z) in enumerate(normals):
            x, y, z = a * x + d * y + g * z, b * x + e * y + h * z, c * x + f * y + i * z
            if length := hypot(x, y, z):
                scale = _CELLS / length
                if facets := cells.get(_cell(x * scale, y * scale, z * scale)):
                    found += [(index, facet) for facet in facets]
        return found

    @cached_property
    def _grid(self) -> tuple[dict[float, list[int]], Rows]:
        """With the map from the grid's space. All users of a dense mesh share one, in its own."""
        mesh, rows = self._form.mesh, self._form.rows
        lengths = [hypot(*column) for column in zip(*rows, strict=True)]
        first, second, third = map(unit, rows)
        is_mild = max(lengths) < _MOST_STRETCH * min(lengths) * abs(
            dot(first, cross(second, third))
        )
        if len(self.facets) > _FEW_FACETS and is_mild:
            return mesh.shared(_grid_of), rows
        return _grid_of(mesh, rows), AXES

    def faces(self, facet: int, box: Box) -> list[Face]:
        """Those that meet this box."""
        if facet not in self._faces:
            faces = mapped_faces(self._form.mesh, self._form.rows, self.facets[facet].numbers)
            index = BoxIndex([face.bounds for face in faces]) if len(faces) > _FEW_FACES else None
            self._faces[facet] = faces, index
        faces, index = self._faces[facet]
        if index:
            return [faces[number] for number in index.meeting(box)]
        x0, y0, z0, x1, y1, z1 = box
        return [
            face
            for face in faces
            for a, b, c, d, e, f in (face[0],)
            if a <= x1 and d >= x0 and b <= y1 and e >= y0 and c <= z1 and f >= z0
        ]
