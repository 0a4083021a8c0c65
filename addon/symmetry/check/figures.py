"""Evaluated geometry at its place in the world, and how far one piece is from another."""

from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from mathutils.bvhtree import BVHTree
from mathutils.kdtree import KDTree

from ....core.maths.linalg import Matrix, Vec3
from ....core.solid.boxes import box_around, center_of
from ....core.symmetry.orbits import FigureIndex, Owner

_NONE = np.empty(0, np.int32)
_MOST_EDGES = 20_000
# A box of eight corners has 48 ways of lying on itself.
_MOST_ORDERS = 48
_CROSS = 0.25 * np.repeat(np.eye(3), 2, axis=0) * np.tile([[1], [-1]], (3, 1))


class Geometry:
    """In its own space, where all that share it share what is learnt about it."""

    def __init__(
        self,
        vertices: np.ndarray,
        centers: np.ndarray | None = None,
        corners: np.ndarray = _NONE,
        starts: np.ndarray = _NONE,
    ) -> None:
        """`centers` are those of the faces, and `starts` say where each begins in `corners`."""
        self.samples = vertices if centers is None else np.concatenate([vertices, centers])
        """With the faces' centres, since a hole leaves every vertex in place."""
        self.corners, self.starts = corners, starts
        self.orders: dict[Geometry, list[tuple[np.ndarray, np.ndarray]]] = {}
        """Ways in which its samples have lain on another's, there and back."""

    @cached_property
    def faces(self) -> list[list[int]]:
        corners = self.corners.tolist()
        return [corners[a:b] for a, b in pairwise([*self.starts.tolist(), len(corners)])]


class Placed:
    """A figure: a piece of geometry under a matrix."""

    def __init__(self, owner: Owner, geometry: Geometry, matrix: np.ndarray) -> None:
        self.owner, self.geometry, self.matrix = owner, geometry, matrix
        points = self.points()
        self.box = (*points.min(0).tolist(), *points.max(0).tolist())

    def points(self) -> np.ndarray:
        """Not kept, as a forest of instances would fill the memory."""
        return self.geometry.samples @ self.matrix[:3, :3].T + self.matrix[:3, 3]

    def under(self, matrix: Matrix | np.ndarray) -> "Placed":
        return Placed(self.owner, self.geometry, np.asarray(matrix) @ self.matrix)

    def fits(self, other: "Placed", slack: float) -> bool:
        ours, theirs = self.points(), other.points()
        if len(ours) == len(theirs) and _all_within(ours - theirs, slack):
            return True
        known = self.geometry.orders.setdefault(other.geometry, [])
        for there, back in known:
            if _all_within(ours - theirs[there], slack) and _all_within(theirs - ours[back], slack):
                return True
        orders = []
        for figure, rival in ((self, other), (other, self)):
            order, gap = figure._distance_to(rival, slack)
            if gap > slack:
                return False
            orders.append(order)
        if len(known) < _MOST_ORDERS:
            known.append((orders[0], orders[1]))
        return True

    def gap(self, other: "Placed") -> float:
        return max(a._distance_to(b)[1] for a, b in ((self, other), (other, self)))

    def is_congruent(self, other: "Placed", slack: float) -> bool:
        ours, theirs = (
            np.sort(np.linalg.norm(p - p.mean(0), axis=1)) for p in (self.points(), other.points())
        )
        return len(ours) == len(theirs) and bool(np.abs(ours - theirs).max() <= slack)

    def lines(self) -> list[Vec3]:
        """Its edges, as pairs of points. Of a dense mesh, only some."""
        points, geometry = self.points(), self.geometry
        if len(geometry.starts):
            following = np.arange(1, len(geometry.corners) + 1)
            following[np.append(geometry.starts[1:], len(following)) - 1] = geometry.starts
            edges = np.unique(np.sort([geometry.corners, geometry.corners[following]], 0).T, axis=0)
            ends = points[edges[:: len(edges) // _MOST_EDGES + 1]]
        else:
            ends = points[:: len(points) // 200 + 1, None] + _CROSS
        return [(x, y, z) for x, y, z in ends.reshape(-1, 3).tolist()]

    def _distance_to(self, other: "Placed", slack: float | None = None) -> tuple[np.ndarray, float]:
        """For each sample the other's nearest, and the furthest that any is from that surface.

        With a slack, that distance is right only in being above it or not.
        """
        center = center_of(other.box)  # Blender's trees work in 32 bits.
        ours, theirs = self.points() - center, other.points() - center
        tree = KDTree(len(theirs))
        for index, sample in enumerate(theirs.tolist()):
            tree.insert(sample, index)
        tree.balance()
        order = np.array([tree.find(point)[1] for point in ours.tolist()])
        distances = np.linalg.norm(ours - theirs[order], axis=1)
        furthest = slack or 0.0
        if distances.max() <= furthest or not len(other.geometry.starts):
            return order, float(distances.max())
        # Faces may be cut differently, so a point with no sample near it is tried on the surface.
        surface: Any = BVHTree.FromPolygons(theirs.tolist(), other.geometry.faces)
        own_surface: Any = BVHTree.FromPolygons(ours.tolist(), self.geometry.faces)
        first_center = len(ours) - len(self.geometry.starts)
        for index in np.argsort(-distances):
            if distances[index] <= furthest or (slack is not None and furthest > slack):
                break
            point: Any = ours[index].tolist()
            if index >= first_center:  # That of a hollow face lies beside it.
                point = own_surface.find_nearest(point)[0] or point
            reached = surface.find_nearest(point)[3]
            furthest = max(furthest, min(distances[index], np.inf if reached is None else reached))
        return order, float(furthest)


class Assembly:
    """A figure: a whole object, which fits another only if each of its parts has its match."""

    def __init__(self, parts: list[Placed]) -> None:
        self.parts, self.owner = parts, parts[0].owner
        self.box = box_around(part.box for part in parts) if parts[1:] else parts[0].box

    def under(self, matrix: Matrix | np.ndarray) -> "Assembly":
        return Assembly([part.under(matrix) for part in self.parts])

    def fits(self, other: "Assembly", slack: float) -> bool:
        index = FigureIndex(other.parts, slack)
        for part in self.parts:
            if (match := next(index.matches(part), None)) is None:
                return False
            index.remove(match)
        return len(self.parts) == len(other.parts)


def _all_within(offsets: np.ndarray, slack: float) -> bool:
    return bool(np.einsum("ij,ij->i", offsets, offsets).max() <= slack * slack)
