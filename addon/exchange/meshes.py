"""A shape as a mesh, from which the check reads that same shape back."""

from collections.abc import Iterator
from itertools import chain
from math import cos, dist, sin, tau
from typing import NamedTuple

import bpy
from bpy.types import Mesh

from ...core.flat.outline.pieces import without_holes
from ...core.flat.outline.tracing import traced
from ...core.flat.predicates import Ring, Vec2
from ...core.flat.rings import signed_area
from ...core.flat.shapes import Capsule, Circle, Point, Rect, Shape, parts_of
from ...core.formats.writing import plainest
from ...core.maths.tolerances import FLOAT64_NOISE
from ..check.wireframes import Axes, lifted

_FITS = {Rect: "RECT", Circle: "CIRCLE", Capsule: "CAPSULE", Point: "POINT"}
_CIRCLE_CORNERS = 48


class Flat(NamedTuple):
    """A shape about its own middle, and where that goes."""

    fit: str
    """The object's `shape` setting."""
    rings: tuple[Ring, ...]
    """Anticlockwise. Two corners make an edge, and one a vertex."""
    center: Vec2
    angle: float
    is_exact: bool = True

    def has_mesh_of(self, other: "Flat") -> bool:
        """But for the rounding that moving a tile to its cell brings."""
        slack = FLOAT64_NOISE * max(map(abs, chain(self.center, other.center, *self.rings[0])))
        return list(map(len, self.rings)) == list(map(len, other.rings)) and all(
            dist(a, b) <= slack
            for a, b in zip(chain(*self.rings), chain(*other.rings), strict=True)
        )


def flat_of(shape: Shape) -> Flat:
    parts = [plainest(part) for part in parts_of(shape)]
    x0, y0, x1, y1 = shape.bounds
    x, y = (x0 + x1) / 2, (y0 + y1) / 2
    if len(parts) == 1 and isinstance(rect := parts[0], Rect):
        w, h = rect.size[0] / 2, rect.size[1] / 2
        return Flat("RECT", (((-w, -h), (w, -h), (w, h), (-w, h)),), rect.center, rect.angle)
    rings = tuple(tuple((u - x, v - y) for u, v in ring) for part in parts for ring in _rings(part))
    if len(parts) == 1:
        return Flat(_FITS.get(type(parts[0]), "OUTLINE"), rings, (x, y), 0.0)
    is_exact = not any(isinstance(part, Circle | Capsule | Point) for part in parts)
    return Flat("OUTLINE", rings, (x, y), 0.0, is_exact)


def new_mesh(name: str, rings: tuple[Ring, ...], thickness: float, axes: Axes) -> Mesh:
    numbers: dict[Vec2, int] = {}
    runs = [[numbers.setdefault(corner, len(numbers)) for corner in ring] for ring in rings]
    runs = [list(dict.fromkeys(run)) for run in runs]
    faces, edges = [run for run in runs if len(run) > 2], [run for run in runs if len(run) == 2]
    depths = (thickness / 2, -thickness / 2) if thickness else (0.0,)
    if thickness:
        faces, edges = _prism(faces, edges, len(numbers)), []
        if axes == (0, 2, 1):  # These three are left-handed.
            faces = [face[::-1] for face in faces]
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata([lifted(at, depth, axes) for depth in depths for at in numbers], edges, faces)
    return mesh


def _rings(part: Shape) -> Iterator[Ring]:
    if isinstance(part, Circle):
        (x, y), radius = part.center, part.radius
        angles = (tau * step / _CIRCLE_CORNERS for step in range(_CIRCLE_CORNERS))
        yield tuple((x + radius * cos(angle), y + radius * sin(angle)) for angle in angles)
        return
    for piece in without_holes(part):
        (ring,) = traced(piece)
        yield ring if signed_area(ring) >= 0 else ring[::-1]


def _prism(fronts: list[list[int]], edges: list[list[int]], count: int) -> list[list[int]]:
    """The vertices of the back follow the `count` of the front."""
    sides = [(a, b) for face in fronts for a, b in zip(face, face[1:] + face[:1], strict=True)]
    inner = {(b, a) for a, b in sides}
    rim = [side for side in sides if side not in inner] + edges
    backs = [[corner + count for corner in reversed(face)] for face in fronts]
    return fronts + backs + [[b, a, a + count, b + count] for a, b in rim]
