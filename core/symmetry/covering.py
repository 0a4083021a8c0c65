"""Whether a figure's image is there all the same, in other objects or in a part of one.

Each face must lie under faces that look its way, or else be buried, as is the cut between the two
halves of a wall.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property

from ..maths.linalg import Matrix, inverse, transform_point
from ..solid.box_index import BoxIndex
from ..solid.boxes import Box, box_around, box_of, grown
from ..solid.vectors import along, between
from .asymmetry import Piece
from .orbits import slack_at
from .patches import Patch, Polygon, bare_parts


class Cover:
    def __init__(self, figures: Sequence[Piece], tolerance: float) -> None:
        """`figures` are those that have no exact counterpart."""
        self._figures = [figure for figure in figures if figure.has_area]
        self._tolerance = tolerance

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
            for patch in figure.patches():
                image = patch.under(turn)
                box, near = grown(image.box, slack), []
                for other in self._near(box, use):
                    own = list(other.patches(box))
                    near += own
                    if any(image.lies_on(cover, slack) for cover in own):
                        helpers.add(other)
                for polygon in bare_parts(image, near, slack):
                    if not self._is_buried(polygon, image, turn, use, slack):
                        yield polygon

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
