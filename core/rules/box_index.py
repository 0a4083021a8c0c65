"""Which of many bounds, flat or solid, meet a box."""

from collections.abc import Sequence

from ..flat.box_tree import Node, build_tree, leaves_near, spatially_sorted
from ..scene.collider import footprint
from .geometry import Box

# A tree costs about as much to build as this many looks at every box.
_SCANS = 40


class BoxIndex:
    def __init__(self, boxes: Sequence[Box], up: int) -> None:
        self.boxes, self._up, self._asked = boxes, up, 0
        self._leaves: list[Node] = [(*footprint(box, up), i) for i, box in enumerate(boxes)]
        self._tree: list[Node] = []

    def near(self, box: Box) -> list[int]:
        x0, y0, x1, y1 = flat = footprint(box, self._up)
        self._asked += 1
        if self._asked == _SCANS:
            self._tree = build_tree(spatially_sorted(self._leaves))
        if self._tree:
            found = sorted(leaf[4] for leaf in leaves_near(self._tree, flat))
        else:
            found = [
                i for a, b, c, d, i in self._leaves if a <= x1 and c >= x0 and b <= y1 and d >= y0
            ]
        if len(box) == 4:
            return found
        up, boxes = self._up, self.boxes
        return [i for i in found if boxes[i][up] <= box[up + 3] and box[up] <= boxes[i][up + 3]]
