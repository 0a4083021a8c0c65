"""A mesh in its own space, shared by all that use it and read only when asked for."""

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from typing import NamedTuple

from ..maths.linalg import Vec3


class Triangles(NamedTuple):
    points: Sequence[Vec3]
    corners: Sequence[tuple[int, int, int]]
    """Indices of points, anticlockwise as seen from the front."""
    slots: Sequence[int] = ()
    """For each triangle, which of its user's materials it has. With none, all have the first."""


class Mesh:
    def __init__(
        self, key: Hashable, read: Callable[[], Triangles], bounds: tuple[float, ...] | None = None
    ) -> None:
        """Meshes of equal geometry have equal keys. `bounds` spares the read, if it is known."""
        self.key, self._read, self._bounds = key, read, bounds

    @cached_property
    def triangles(self) -> Triangles:
        return self._read()

    @cached_property
    def bounds(self) -> tuple[float, ...]:
        """Its least x, y and z, then its greatest."""
        if self._bounds:
            return self._bounds
        columns = list(zip(*self.triangles.points, strict=True)) or [(0.0,)] * 3
        return (*map(min, columns), *map(max, columns))
