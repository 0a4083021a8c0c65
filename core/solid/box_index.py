"""Which of many boxes meet a given one."""

from collections.abc import Sequence
from heapq import heappop, heappush
from math import inf

from ..maths.linalg import Vec3
from .boxes import Box
from .branches import Branch


class BoxIndex:
    def __init__(self, boxes: Sequence[Box]) -> None:
        self._boxes = boxes
        columns = [list(column) for column in zip(*boxes, strict=True)] or [[0.0]] * 6
        around = (*map(min, columns[:3]), *map(max, columns[3:]))
        self._trunk = Branch(list(range(len(boxes))), around, columns)

    def meeting(self, box: Box) -> list[int]:
        """Their indices, in order. Touching counts, and the box may be endless."""
        x0, y0, z0, x1, y1, z1 = box
        found, waiting = [], [self._trunk]
        for branch in waiting:
            a, b, c, d, e, f = branch.bounds
            if a <= x1 and d >= x0 and b <= y1 and e >= y0 and c <= z1 and f >= z0:
                waiting += branch.branches()
                for index in branch.indices:
                    a, b, c, d, e, f = self._boxes[index]
                    if a <= x1 and d >= x0 and b <= y1 and e >= y0 and c <= z1 and f >= z0:
                        found.append(index)
        return sorted(found)

    def reach(self, direction: Vec3) -> float:
        """The greatest product of this with a point of any box."""
        u, v, w = direction
        i, j, k = 3 * (u > 0), 1 + 3 * (v > 0), 2 + 3 * (w > 0)
        best, waiting, count = -inf, [(-inf, 0, self._trunk)], 0
        while waiting and -waiting[0][0] > best:
            branch = heappop(waiting)[2]
            for inner in branch.branches():
                box = inner.bounds
                heappush(
                    waiting, (-u * box[i] - v * box[j] - w * box[k], count := count - 1, inner)
                )
            for box in map(self._boxes.__getitem__, branch.indices):
                best = max(best, u * box[i] + v * box[j] + w * box[k])
        return best
