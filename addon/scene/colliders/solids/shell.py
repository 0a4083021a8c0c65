"""What a mesh's triangles amount to: which parts are closed, and whether the whole is convex."""

from functools import cached_property

import numpy as np

from .....core.flat.rings import signed_area
from ..hulls import hull_of

# Vertices this close, as a share of the mesh's size, are one: exporters split them at every seam.
_WELD = 2.0**-20
# Beyond this many pairs of a vertex and a face, a mesh is taken for concave without looking.
_CONVEXITY_EFFORT = 20_000_000


def cross(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Several times quicker than NumPy's own on short arrays."""
    x, y, z, u, v, w = a[..., 0], a[..., 1], a[..., 2], b[..., 0], b[..., 1], b[..., 2]
    return np.stack([y * w - z * v, z * u - x * w, x * v - y * u], -1)


def dots(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.einsum("...i,...i->...", a, b)


def units(vectors: np.ndarray) -> np.ndarray:
    """A zero vector stays zero."""
    return vectors / np.maximum(np.sqrt(dots(vectors, vectors)), 1e-150)[..., None]


def area_vectors(corners: np.ndarray) -> np.ndarray:
    """Each triangle's normal, twice as long as its area."""
    return cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])


class Shell:
    """In the mesh's own space, so that linked duplicates share it."""

    def __init__(self, points: np.ndarray, triangles: np.ndarray) -> None:
        self.points, self.triangles = points, triangles

    @cached_property
    def welded(self) -> np.ndarray:
        """The triangles, by the first vertex at each place."""
        low = self.points.min(0)
        step = max(float((self.points.max(0) - low).max()), 1e-30) * _WELD
        cells = np.rint((self.points - low) / step).astype(np.int64) @ (1 << 42, 1 << 21, 1)
        _, first, places = np.unique(cells, return_index=True, return_inverse=True)
        return first[places][self.triangles]

    @cached_property
    def edges(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each edge's two vertices; and for each side of each triangle, its edge and direction."""
        tails, heads = self.welded.ravel(), self.welded[:, (1, 2, 0)].ravel()
        count = len(self.points)
        codes = np.minimum(tails, heads) * count + np.maximum(tails, heads)
        codes, edge_of_side = np.unique(codes, return_inverse=True)
        return np.stack(np.divmod(codes, count), 1), edge_of_side, np.sign(heads - tails)

    @cached_property
    def islands(self) -> np.ndarray:
        """For each vertex, the least vertex that it is connected to."""
        labels, (tails, heads) = np.arange(len(self.points)), self.edges[0].T
        while len(tails):
            a, b = labels[tails], labels[heads]
            labels[np.maximum(a, b)] = np.minimum(a, b)
            while not np.array_equal(shorter := labels[labels], labels):
                labels = shorter
            apart = labels[tails] != labels[heads]
            tails, heads = tails[apart], heads[apart]
        return labels

    @cached_property
    def _closed(self) -> np.ndarray:
        """For each triangle, whether its island has no border."""
        ends, edge_of_side, _ = self.edges
        border = ends[(np.bincount(edge_of_side) % 2 == 1) & (ends[:, 0] != ends[:, 1]), 0]
        if not len(border):
            return np.ones(len(self.triangles), bool)
        is_open = np.zeros(len(self.points), bool)
        is_open[self.islands[border]] = True
        return ~is_open[self.islands[self.welded[:, 0]]]

    @cached_property
    def is_oriented(self) -> bool:
        """Whether neighbouring faces of its closed islands all face the same way."""
        _, edge_of_side, directions = self.edges
        return not np.bincount(edge_of_side, directions * np.repeat(self._closed, 3)).any()

    @cached_property
    def is_inside_out(self) -> bool:
        """Closed, and facing inward. It then holds things as a room does."""
        if len(self.triangles) < 4:
            return False
        corners = self.points[self.triangles] - self.points[0]
        volume = dots(corners[:, 0], cross(corners[:, 1], corners[:, 2])).sum()
        flat = volume > -1e-9 * np.abs(corners).max() ** 3
        return not flat and bool(self._closed.all()) and self.is_oriented

    @cached_property
    def enclosing(self) -> np.ndarray:
        """For each triangle, whether it bounds a volume."""
        return self._closed & (not (self._closed.any() and self.is_inside_out))

    @cached_property
    def dent(self) -> float:
        """About how far it falls short of its hull. Infinite if it is plainly not convex."""
        corners = self.points[self.triangles]
        areas = area_vectors(corners)
        sizes = np.sqrt(dots(areas, areas))
        if not len(sizes) or not sizes.max():
            return np.inf
        normal = areas[sizes.argmax()] / sizes.max()
        thickness = float(np.ptp(self.points @ normal))
        if thickness <= 1e-6 * np.abs(self.points).max():
            return thickness if self._fills_its_hull(normal, areas) else np.inf
        if len(corners) * len(self.points) > _CONVEXITY_EFFORT or not self.enclosing.all():
            return np.inf
        real = sizes > 1e-8 * sizes.max()
        return self._furthest_in_front(units(areas[real]), corners[real, 0])

    def _fills_its_hull(self, normal: np.ndarray, areas: np.ndarray) -> bool:
        axis = int(np.abs(normal).argmax())
        hull = hull_of(np.delete(self.points, axis, 1))
        seen = areas[:, axis] / 2
        covered = max(seen[seen > 0].sum(), -seen[seen < 0].sum())
        return abs(covered - abs(signed_area(hull))) <= 1e-6 * covered

    def _furthest_in_front(self, normals: np.ndarray, anchors: np.ndarray) -> float:
        """A few faces first, since those already give most concave meshes away."""
        heights, size, dent = dots(normals, anchors), np.ptp(self.points, axis=0).max(), 0.0
        step = max(1, len(normals) // 32)
        for chosen in [slice(0, None, step)] + [
            slice(i, i + 512) for i in range(0, len(normals), 512)
        ]:
            dent = max(dent, ((self.points @ normals[chosen].T).max(0) - heights[chosen]).max())
            if dent > 1e-3 * size:
                return np.inf
        return float(dent)
