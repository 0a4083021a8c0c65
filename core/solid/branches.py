"""A tree of boxes over a mesh's triangles. A branch is split only once a query enters it."""

from collections.abc import Sequence
from operator import itemgetter

from ..maths.linalg import Vec3
from .hull import Corners

_LEAF = 12
# A branch with more than this is cut in sixteen at once, which spares a round of sorting.
_LARGE = 1500

_Columns = list[list[float]]
"""For each triangle: the least x, y and z, then the greatest."""


class Branch:
    __slots__ = ("_branches", "_columns", "bounds", "indices")

    def __init__(self, indices: list[int], bounds: Sequence[float], columns: _Columns) -> None:
        self.indices, self.bounds, self._columns = indices, bounds, columns
        self._branches: list[Branch] = []

    def branches(self) -> list["Branch"]:
        """None in a leaf, which keeps its triangles' `indices`."""
        if len(self.indices) > _LEAF:
            count = 4 if len(self.indices) > _LARGE else 2
            sizes = [self.bounds[axis + 3] - self.bounds[axis] for axis in range(3)]
            first = sizes.index(max(sizes))
            sizes[first] /= count
            second = sizes.index(max(sizes))
            slabs = self._cut(self.indices, first, count)
            parts = [part for slab in slabs for part in self._cut(slab, second, count)]
            self._branches = [Branch(part, self._around(part), self._columns) for part in parts]
            self.indices = []
        return self._branches

    def _cut(self, indices: list[int], axis: int, count: int) -> list[list[int]]:
        indices.sort(key=self._columns[axis].__getitem__)
        size = len(indices)
        return [indices[size * i // count : size * (i + 1) // count] for i in range(count)]

    def _around(self, indices: list[int]) -> tuple[float, ...]:
        x0, y0, z0, x1, y1, z1 = map(itemgetter(*indices), self._columns)
        return min(x0), min(y0), min(z0), max(x1), max(y1), max(z1)


def trunk_of(points: Sequence[Vec3], corners: Sequence[Corners], bounds: Sequence[float]) -> Branch:
    indices = list(range(len(corners)))
    if len(corners) <= _LEAF:
        return Branch(indices, bounds, [])
    lows, highs = [], []
    for axis in range(3):
        at = [point[axis] for point in points]
        triples = [(at[a], at[b], at[c]) for a, b, c in corners]
        # Written out, this is three times as quick as `min` and `max`.
        lows.append([(a if a < c else c) if a < b else (b if b < c else c) for a, b, c in triples])
        highs.append([(a if a > c else c) if a > b else (b if b > c else c) for a, b, c in triples])
    return Branch(indices, bounds, lows + highs)
