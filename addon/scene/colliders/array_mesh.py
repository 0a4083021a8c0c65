"""The core's mesh, over Blender's arrays."""

from collections.abc import Hashable
from functools import cached_property, partial
from typing import Any

import numpy as np

from ....core.maths.linalg import Vec3
from ....core.solid.branches import Branch
from ....core.solid.mesh import Mesh, Triangles

_MANY = 300
_NO_SLOTS = np.empty(0, np.int32)


class ArrayMesh(Mesh):
    """NumPy makes the passes over the whole of a large mesh, and the core does all the rest."""

    def __init__(
        self,
        key: Hashable,
        points: np.ndarray,
        corners: np.ndarray,
        wires: np.ndarray,
        slots: np.ndarray = _NO_SLOTS,
    ) -> None:
        bounds = (*points.min(0).tolist(), *points.max(0).tolist())
        super().__init__(key, partial(_triangles, points, corners, wires, slots), bounds)
        self._points, self._corners = points, corners

    def __reduce__(self) -> tuple[Any, ...]:
        return Mesh, (self.key, partial(Triangles, *self.triangles), self.bounds)

    @cached_property
    def trunk(self) -> Branch:
        a, b, c = self._points[self._corners].transpose(1, 2, 0)
        columns = np.vstack([np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)])
        return Branch(list(range(len(self._corners))), self.bounds, columns.tolist())

    def span(self, direction: Vec3) -> tuple[float, float]:
        if len(self._points) < _MANY or direction.count(0.0) >= 2:
            return super().span(direction)
        heights = self._points @ direction
        return float(heights.min()), float(heights.max())


def _triangles(
    points: np.ndarray, corners: np.ndarray, wires: np.ndarray, slots: np.ndarray
) -> Triangles:
    return Triangles(_tuples(points), _tuples(corners), slots.tolist(), _tuples(wires))


def _tuples(rows: np.ndarray) -> list[Any]:
    return list(zip(*rows.T.tolist(), strict=True))
