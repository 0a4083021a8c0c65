"""Where Tiled draws a cell or a point, in each orientation of a map."""

from itertools import product, starmap

from ...errors import ParseError
from ...flat.outline.placing import Affine
from ...flat.predicates import Bounds, Vec2, bounds_of
from ...flat.shapes import Polygon
from ..figures import IDENTITY
from .records import Record


def isometric_projection(width: int, height: int, rows: int) -> Affine:
    """From the coordinates that objects are stored in to the screen."""
    across = width / height / 2
    return across, -across, rows * width // 2, 0.5, 0.5, 0.0


class Grid:
    """An orthogonal map's."""

    projection = IDENTITY
    object_alignment = "bottomleft"
    turns_by_sixths = False
    """Whether a tile's two lowest flags turn it by 60 and 120 degrees."""

    def __init__(self, record: Record) -> None:
        self.width, self.height = record.integer("tilewidth"), record.integer("tileheight")
        if min(self.width, self.height) < 1:
            raise ParseError("'tilewidth' and 'tileheight' must be given, and above zero")

    def corner(self, column: int, row: int) -> Vec2:
        """The top left of the box around a cell."""
        return column * self.width, row * self.height

    def bounds(self, columns: int, rows: int) -> Bounds:
        """Of a map of this size. Every other row or column of some is shifted."""
        ends = (
            {0, min(1, count - 1), count - 1, max(count - 2, 0)}
            for count in (columns or 1, rows or 1)
        )
        x0, y0, x1, y1 = bounds_of(starmap(self.corner, product(*ends)))
        return x0, y0, x1 + self.width, y1 + self.height

    def outline(self) -> Polygon | None:
        """Of a cell that is no rectangle, from that corner."""
        return None


class _Isometric(Grid):
    object_alignment = "bottom"

    def __init__(self, record: Record) -> None:
        super().__init__(record)
        self.projection = isometric_projection(self.width, self.height, record.integer("height"))

    def corner(self, column: int, row: int) -> Vec2:
        x = self.projection[2] + (column - row - 1) * self.width / 2
        return x, (column + row) * self.height / 2

    def outline(self) -> Polygon:
        x, y = self.width / 2, self.height / 2
        return Polygon([(x, 0), (2 * x, y), (x, 2 * y), (0, y)])


class _Staggered(Grid):
    """Every other row or column is shifted. A diamond is a hexagon whose sides have no length."""

    def __init__(self, record: Record) -> None:
        super().__init__(record)
        self.turns_by_sixths = record.text("orientation").lower() == "hexagonal"
        self._by_column = record.text("staggeraxis").lower() == "x"
        self._shifted_parity = int(record.text("staggerindex").lower() != "even")
        # Tiled lays these maps out in whole pixels, so a cell loses what cannot be halved.
        across, along = (self.height, self.width) if self._by_column else (self.width, self.height)
        self._side = record.integer("hexsidelength") if self.turns_by_sixths else 0
        self._tip = int((along - self._side) / 2) or int(not self._side)
        self._across = max(across & ~1, 2)
        sizes = self._across, 2 * self._tip + self._side
        self.width, self.height = sizes[::-1] if self._by_column else sizes

    def corner(self, column: int, row: int) -> Vec2:
        place, band = (row, column) if self._by_column else (column, row)
        across = (place + (band % 2 == self._shifted_parity) / 2) * self._across
        along = band * (self._tip + self._side)
        return (along, across) if self._by_column else (across, along)

    def outline(self) -> Polygon:
        middle, tip, shoulder = self._across / 2, self._tip, self._tip + self._side
        right = [(middle, 0), (2 * middle, tip), (2 * middle, shoulder)]
        ring = dict.fromkeys([*right, (middle, shoulder + tip), (0, shoulder), (0, tip)])
        return Polygon([point[::-1] if self._by_column else point for point in ring])


_GRIDS = {
    "orthogonal": Grid,
    "isometric": _Isometric,
    "staggered": _Staggered,
    "hexagonal": _Staggered,
}


def grid_of(record: Record) -> Grid:
    orientation = record.text("orientation", "orthogonal").lower()
    if orientation not in _GRIDS:
        known = ", ".join(_GRIDS)
        raise ParseError(f"the orientation {orientation!r:.40} is not supported, only {known}")
    return _GRIDS[orientation](record)
