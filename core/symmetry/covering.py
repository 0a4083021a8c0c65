"""Whether a figure's image is there all the same, in other objects or in a part of one.

Each face must lie under faces that look its way, or else be buried, as is the cut between the two
halves of a wall.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple

from ..maths.linalg import Matrix, inverse, transform_point
from ..solid.box_index import BoxIndex
from ..solid.boxes import Box, box_around, box_of, grown
from ..solid.vectors import along, between
from .asymmetry import Piece
from .orbits import slack_at
from .patches import Patch, Polygon, bare_parts

# Up to this many faces, each is simply tried.
_FEW = 100

_Cell = tuple[float, float, float]


class _Mesh(NamedTuple):
    """A figure's faces, by the cells in which their corners lie."""

    triangles: set[tuple[_Cell, ...]]
    inner: set[_Cell]
    """The corners that are on no rim of a hole."""


def _cells(patch: Patch, size: float) -> tuple[_Cell, ...]:
    """Beginning at the least. The cells are off the round numbers, on which levels are built."""
    a, b, c = (
        ((x / size + 0.37) // 1, (y / size + 0.37) // 1, (z / size + 0.37) // 1)
        for x, y, z in patch.corners
    )
    return min((a, b, c), (b, c, a), (c, a, b))


def _mesh_of(figure: Piece, size: float) -> _Mesh:
    triangles = {_cells(patch, size) for patch in figure.patches()}
    edges = {edge for a, b, c in triangles for edge in ((a, b), (b, c), (c, a))}
    rims = {start for start, end in edges if (end, start) not in edges}
    return _Mesh(triangles, {start for start, _ in edges} - rims)


class Cover:
    def __init__(self, figures: Sequence[Piece], tolerance: float) -> None:
        """`figures` are those that have no exact counterpart."""
        self._figures = [figure for figure in figures if figure.has_area]
        self._tolerance = tolerance
        self._meshes: dict[Piece, _Mesh] = {}

    def of(self, figure: Piece, turn: Matrix) -> set[Piece] | None:
        """Those that make up its image, for each of its uses. None if some of it is lacking."""
        if not (figure.has_area and figure.owner.traits.uses):
            return None
        helpers: set[Piece] = set()
        return None if any(self._bare(figure, turn, helpers)) else helpers

    def lacking(self, figure: Piece, turn: Matrix) -> Box | None:
        """Around what is not there of its image."""
        boxes = [box_of(polygon) for polygon in self._bare(figure, turn, set())]
        return box_around(boxes) if boxes else None

    def _bare(self, figure: Piece, turn: Matrix, helpers: set[Piece]) -> Iterator[Polygon]:
        slack = slack_at(figure.box, self._tolerance) + 1e-9
        for use in sorted(figure.owner.traits.uses):
            for image in self._without_twins(figure, turn, use, helpers):
                box, near = grown(image.box, slack), []
                for other in self._near(box, use):
                    own = list(other.patches(box))
                    near += own
                    if any(image.lies_on(cover, slack) for cover in own):
                        helpers.add(other)
                for polygon in bare_parts(image, near, slack):
                    if not self._is_buried(polygon, image, turn, use, slack):
                        yield polygon

    def _without_twins(
        self, figure: Piece, turn: Matrix, use: str, helpers: set[Piece]
    ) -> Iterator[Patch]:
        """The images of its faces that need a closer look, the most suspect first."""
        images = (patch.under(turn) for patch in figure.patches())
        first = list(islice(images, _FEW))
        if len(first) < _FEW:
            yield from first
            return
        cell, calm = self._tolerance / 2 or 1e-9, []
        for image in chain(first, images):
            corners = _cells(image, cell)
            others = self._near(grown(image.box, self._tolerance), use)
            for other in others:
                if other not in self._meshes:
                    self._meshes[other] = _mesh_of(other, cell)
            meshes = [self._meshes[other] for other in others]
            if twins := [o for o in others if corners in self._meshes[o].triangles]:
                helpers.update(twins)
            elif any(mesh.inner.issuperset(corners) for mesh in meshes):
                calm.append(image)
            else:
                yield image
        yield from calm

    def _is_buried(
        self, polygon: Polygon, image: Patch, turn: Matrix, use: str, slack: float
    ) -> bool:
        """On the figure's own side."""
        x, y, z = (sum(values) / len(polygon) for values in zip(*polygon, strict=True))
        back = inverse(turn)
        for corner in ((x, y, z), *polygon):
            point = transform_point(
                back, along(between(corner, (x, y, z), 0.1), image.normal, 3 * slack)
            )
            if not any(other.holds(point) for other in self._near(point + point, use)):
                return False
        return True

    def _near(self, box: Box, use: str) -> list[Piece]:
        near = (self._figures[index] for index in self._index.meeting(box))
        return [figure for figure in near if use in figure.owner.traits.uses]

    @cached_property
    def _index(self) -> BoxIndex:
        return BoxIndex([figure.box for figure in self._figures])
