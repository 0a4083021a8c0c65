"""A tree of boxes over a mesh's triangles. A branch is split only once a query enters it."""

from collections.abc import Sequence
from operator import add, itemgetter

from ..maths.linalg import Vec3
from .hull import Corners

_LEAF = 12

_Columns = list[list[float]]
"""For each triangle: the least x, y and z, the greatest, and their sums."""


class Branch:
    __slots__ = ("_branches", "_columns", "bounds", "indices")

    def __init__(self, indices: list[int], bounds: Sequence[float], columns: _Columns) -> None:
        self.indices, self.bounds, self._columns = indices, bounds, columns
        self._branches: list[Branch] = []

    def branches(self) -> list["Branch"]:
        """Four; or none in a leaf, which keeps its triangles' `indices`."""
        if len(self.indices) > _LEAF:
            sizes = [self.bounds[axis + 3] - self.bounds[axis] for axis in range(3)]
            first = sizes.index(max(sizes))
            sizes[first] /= 2
            second = sizes.index(max(sizes))
            halves = self._halves(self.indices, first)
            quarters = [part for half in halves for part in self._halves(half, second)]
            self._branches = [Branch(part, self._around(part), self._columns) for part in quarters]
            self.indices = []
        return self._branches

    def _halves(self, indices: list[int], axis: int) -> tuple[list[int], list[int]]:
        indices.sort(key=self._columns[6 + axis].__getitem__)
        return indices[: len(indices) // 2], indices[len(indices) // 2 :]

    def _around(self, indices: list[int]) -> tuple[float, ...]:
        x0, y0, z0, x1, y1, z1 = map(itemgetter(*indices), self._columns[:6])
        return min(x0), min(y0), min(z0), max(x1), max(y1), max(z1)


def trunk_of(points: Sequence[Vec3], corners: Sequence[Corners], bounds: Sequence[float]) -> Branch:
    indices = list(range(len(corners)))
    if len(corners) <= _LEAF:
        return Branch(indices, bounds, [])
    pickers = [itemgetter(*column) for column in zip(*corners, strict=True)]
    lows, highs = [], []
    for values in zip(*points, strict=True):
        triples = list(zip(*(pick(values) for pick in pickers), strict=True))
        # Written out, this is three times as quick as `min` and `max`.
        lows.append([(a if a < c else c) if a < b else (b if b < c else c) for a, b, c in triples])
        highs.append([(a if a > c else c) if a > b else (b if b > c else c) for a, b, c in triples])
    sums = [list(map(add, low, high)) for low, high in zip(lows, highs, strict=True)]
    return Branch(indices, bounds, lows + highs + sums)
