"""Blender's meshes as figures. NumPy places the large ones; all else is the core's comparison."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ....core.maths.linalg import Matrix, Vec3
from ....core.solid.boxes import box_around
from ....core.solid.mesh import Mesh, Triangles
from ....core.symmetry.orbits import FigureIndex
from ....core.symmetry.placed import Placed

# Up to this many points, plain Python is quicker.
_FEW = 48
_NO_TRIANGLES = np.empty((0, 3), np.int32)


class ArrayMesh(Mesh):
    def __init__(self, points: np.ndarray, corners: np.ndarray = _NO_TRIANGLES) -> None:
        super().__init__(object(), partial(_triangles_of, points, corners))
        self.points, self.has_faces = points, bool(len(corners))

    def span(self, direction: Vec3) -> tuple[float, float]:
        if len(self.points) > _FEW:
            heights = self.points @ direction
            return float(heights.min()), float(heights.max())
        u, v, w = direction
        few = [u * x + v * y + w * z for x, y, z in self.triangles.points]
        return min(few), max(few)


class ArrayPlaced(Placed):
    @property
    def has_area(self) -> bool:
        return self.mesh.has_faces if isinstance(self.mesh, ArrayMesh) else super().has_area

    def points(self) -> np.ndarray:
        mesh, matrix = self.mesh, np.array(self.matrix)
        own = mesh.points if isinstance(mesh, ArrayMesh) else np.array(mesh.triangles.points)
        return own @ matrix[:3, :3].T + matrix[:3, 3]

    def lies_on(self, other: Placed, order: Sequence[int], slack: float) -> bool:
        is_large = isinstance(self.mesh, ArrayMesh) and len(self.mesh.points) > _FEW
        if not (is_large and isinstance(other, ArrayPlaced)):
            return super().lies_on(other, order, slack)
        ours, theirs = self.points(), other.points()
        if not order and len(ours) != len(theirs):
            return False
        offsets = ours - (theirs[order] if order else theirs)
        return bool(np.einsum("ij,ij->i", offsets, offsets).max() <= slack * slack)


class Assembly:
    """A figure: a whole object, which fits another only if each of its parts has its match."""

    def __init__(self, parts: list[ArrayPlaced]) -> None:
        self.parts, self.owner = parts, parts[0].owner
        self.box = box_around(part.box for part in parts) if parts[1:] else parts[0].box

    def under(self, matrix: Matrix) -> "Assembly":
        return Assembly([part.under(matrix) for part in self.parts])

    def fits(self, other: "Assembly", slack: float) -> bool:
        index = FigureIndex(other.parts, slack)
        for part in self.parts:
            if (match := next(index.matches(part), None)) is None:
                return False
            index.remove(match)
        return len(self.parts) == len(other.parts)


def _triangles_of(points: np.ndarray, corners: np.ndarray) -> Triangles:
    places, indices = ([*zip(*array.T.tolist(), strict=True)] for array in (points, corners))
    return Triangles(places, indices)
