"""A solid about its object's origin. Copies that are only moved share one."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from mathutils.bvhtree import BVHTree

from .....core.maths.linalg import Vec3
from .....core.solid.convex import Convex
from .shell import Shell, area_vectors, cross, dots, units

NO_WIRES = np.empty((0, 2), np.int32)
# Rays start this far aside, as a share of the solid's size, so that none runs along an edge.
_ASIDE = np.array([1.37e-9, 2.91e-9, 0.0])


class Faces(NamedTuple):
    corners: np.ndarray
    normals: np.ndarray
    low: np.ndarray
    high: np.ndarray

    def within(self, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        """The indices of those whose bounds meet this box."""
        return np.flatnonzero(((self.low <= high) & (self.high >= low)).all(1))


class Form:
    def __init__(
        self,
        points: np.ndarray,
        shell: Callable[[], Shell],
        *,
        radius: float = 0.0,
        is_convex: Callable[[], bool] = lambda: True,
        mirrored: bool = False,
        wires: np.ndarray = NO_WIRES,
    ) -> None:
        """The shell, with the same vertices, is asked for only once another solid comes near."""
        self.points, self.radius, self.wires = points, radius, wires
        self._shell, self._is_convex, self._mirrored = shell, is_convex, mirrored
        self.low, self.high = points.min(0) - radius, points.max(0) + radius
        self.bounds: list[float] = [*self.low.tolist(), *self.high.tolist()]

    @cached_property
    def shell(self) -> Shell:
        return self._shell()

    @cached_property
    def convex(self) -> Convex | None:
        if not self._is_convex():
            return None
        return Convex(list(dict.fromkeys(map(tuple, self.points.tolist()))), self.radius)

    @cached_property
    def triangles(self) -> np.ndarray:
        """Facing outward, under a mirror too."""
        return self.shell.welded[:, ::-1] if self._mirrored else self.shell.welded

    @cached_property
    def faces(self) -> Faces:
        corners = self.points[
            self.shell.triangles[:, ::-1] if self._mirrored else self.shell.triangles
        ]
        a, b, c = corners.transpose(1, 0, 2)
        low, high = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
        return Faces(corners, units(area_vectors(corners)), low, high)

    @cached_property
    def encloses(self) -> bool:
        return bool(self.shell.enclosing.any())

    @cached_property
    def tree(self) -> Any:
        return BVHTree.FromPolygons(
            self.points.tolist(), self.shell.triangles.tolist(), all_triangles=True
        )

    def nearest(self, point: np.ndarray | Vec3) -> tuple[float, np.ndarray, int]:
        """The distance to its surface, the point there, and that triangle's index."""
        foot, _, index, distance = self.tree.find_nearest(tuple(point))
        return (np.inf, np.zeros(3), -1) if foot is None else (distance, np.array(foot[:]), index)

    def holds(self, points: np.ndarray) -> np.ndarray:
        """Whether each point lies in a closed island, going by the faces straight above it."""
        faces, points = self.faces, points + _ASIDE * (self.high - self.low).max()
        x, y = points[:, 0, None], points[:, 1, None]
        near = faces.within(points.min(0), np.array([x.max(), y.max(), np.inf]))
        near = near[self.shell.enclosing[near] & (faces.normals[near, 2] != 0)]
        low, high = faces.low[near].T, faces.high[near].T
        which, index = np.nonzero((low[0] <= x) & (high[0] >= x) & (low[1] <= y) & (high[1] >= y))
        corners = faces.corners[near[index]] - points[which, None]
        normals = faces.normals[near[index]]
        following = corners[:, (1, 2, 0)]
        turns = corners[..., 0] * following[..., 1] - corners[..., 1] * following[..., 0]
        up = np.sign(normals[:, 2])
        hit = ((turns * up[:, None]).min(1) > 0) & (dots(corners[:, 0], normals) * up > 0)
        winding = np.bincount(which[hit], up[hit], len(points))
        return winding != 0 if self.shell.is_oriented else winding % 2 == 1

    def surrounds(self, points: np.ndarray) -> np.ndarray:
        """For an open shell: whether the backs of its faces fill most of each point's sky."""
        a, b, c = units(self.faces.corners[None] - points[:, None, None]).transpose(2, 0, 1, 3)
        angles = np.arctan2(dots(a, cross(b, c)), 1 + dots(a, b) + dots(b, c) + dots(c, a))
        return angles.sum(1) / (2 * np.pi) > 0.6
