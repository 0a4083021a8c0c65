"""A mesh in its own space, shared by all that use it and read only when asked for."""

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property, partial
from math import isfinite
from typing import NamedTuple, TypeVar, cast

from ..errors import GeometryError
from ..maths.linalg import Vec3
from .box_index import BoxIndex
from .branches import Branch, trunk_of
from .hull import hull_of
from .shell import Shell
from .vectors import heights, times

_Made = TypeVar("_Made")

# A tree of many points pays once they are measured along more directions than this.
_MANY_POINTS, _SPANS_PER_TREE = 600, 12
_FEW_POINTS = 40


class Triangles(NamedTuple):
    points: Sequence[Vec3]
    corners: Sequence[tuple[int, int, int]]
    """Indices of points, anticlockwise as seen from the front."""
    slots: Sequence[int] = ()
    """For each triangle, which of its user's materials it has. With none, all have the first."""
    wires: Sequence[tuple[int, int]] = ()
    """Edges that belong to no face."""


class Mesh:
    _PICKLED: tuple[str, ...] = ()

    def __init__(
        self, key: Hashable, read: Callable[[], Triangles], bounds: tuple[float, ...] | None = None
    ) -> None:
        """Meshes of equal geometry have equal keys. `bounds` spares the read, if it is known."""
        self.key, self._read, self._bounds = key, read, bounds
        self._spans_measured = 0
        self._made: dict[object, object] = {}

    def __getstate__(self) -> dict[str, object]:
        """Without its reader, which may hold a file, and without what is worked out from it."""
        plain = Mesh(self.key, partial(Triangles, *self.triangles), self._bounds)
        return {name: getattr(self, name) for name in self._PICKLED} | vars(plain)

    def shared(self, make: Callable[["Mesh"], _Made]) -> _Made:
        """What this function makes of it, worked out once for all its users."""
        if make not in self._made:
            self._made[make] = make(self)
        return cast(_Made, self._made[make])

    @cached_property
    def triangles(self) -> Triangles:
        return self._read()

    @cached_property
    def bounds(self) -> tuple[float, ...]:
        """Its least x, y and z, then its greatest."""
        if self._bounds:
            return self._bounds
        columns = list(zip(*self.triangles.points, strict=True)) or [(0.0,)] * 3
        if not isfinite(sum(map(sum, columns))):
            return (float("nan"),) * 6
        return (*map(min, columns), *map(max, columns))

    @cached_property
    def shell(self) -> Shell:
        return Shell(self.triangles.points, self.triangles.corners, self.bounds)

    @cached_property
    def trunk(self) -> Branch:
        return trunk_of(self.triangles.points, self.triangles.corners, self.bounds)

    @cached_property
    def hull(self) -> "Mesh":
        return Hull(("hull", self.key), self.triangles.points, self.bounds)

    @cached_property
    def is_convex(self) -> bool:
        return not self.triangles.wires and self.shell.is_convex

    @cached_property
    def outer_points(self) -> Sequence[Vec3]:
        """Enough of its points to give its hull."""
        return list(dict.fromkeys(self.triangles.points))

    @cached_property
    def _point_tree(self) -> BoxIndex:
        return BoxIndex([point + point for point in self.outer_points])

    def span(self, direction: Vec3) -> tuple[float, float]:
        """The least and the greatest product of this with its points."""
        if direction.count(0.0) >= 2:
            factor = sum(direction)
            axis = direction.index(factor)
            low, high = self.bounds[axis] * factor, self.bounds[axis + 3] * factor
            return (low, high) if factor > 0 else (high, low)
        self._spans_measured += 1
        if self._spans_measured > _SPANS_PER_TREE and len(self.outer_points) > _MANY_POINTS:
            return -self._point_tree.reach(times(direction, -1)), self._point_tree.reach(direction)
        found = heights(self.outer_points, direction)
        return min(found), max(found)


class Hull(Mesh):
    """The convex hull of points. Its faces are found only if something needs them."""

    _PICKLED = ("is_convex",)

    def __init__(
        self, key: Hashable, points: Sequence[Vec3], bounds: tuple[float, ...] | None = None
    ) -> None:
        if not points:
            raise GeometryError("it has no points")
        around = bounds or Mesh(key, partial(Triangles, points, ())).bounds
        super().__init__(key, partial(_hull_triangles, points), around)
        self.is_convex = True
        if len(points) <= _FEW_POINTS:
            self.outer_points = list(dict.fromkeys(points))

    @cached_property
    def hull(self) -> Mesh:
        return self


def _hull_triangles(points: Sequence[Vec3]) -> Triangles:
    return Triangles(*hull_of(points))
