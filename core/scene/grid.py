"""Layers of flat tiles, in bulk: a cell's colliders are made when something first asks for them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, product
from math import ceil, dist, floor
from typing import Any, NamedTuple

from ..flat.outline.placing import shifted
from ..flat.predicates import Bounds, Vec2, bounds_around, bounds_of
from ..flat.shapes import Shape
from .collider import Collider, Place
from .physics import Physics

Cell = tuple[int, int]
"""A column and a row."""

# Staggered rows show at the near ones, and rounding to whole pixels at the far ones.
_PROBES = (1, 1), (2, 3), (3, 2), (-32765, 32767)
# In cells.
_ROUNDING = 1e-6


class Piece(NamedTuple):
    """One shape of a tile, about the origin of the cell or object that holds the tile."""

    shape: Shape
    physics: Physics
    tile: str
    corners: int


Content = tuple[int, Sequence[Piece]]
"""The line that holds a cell, and its tile: one object for all the layer's cells that hold that."""


class CellLayer(NamedTuple):
    name: str
    origin: Callable[[int, int], Vec2]
    """Of the cell in a column and a row."""
    node: str = ""
    body: str = ""
    """Where all its cells belong to one body. Otherwise each is a body of its own."""


class Lattice(NamedTuple):
    """Cells at even steps."""

    start: Vec2
    across: Vec2
    down: Vec2

    def in_cells(self, box: Bounds) -> Bounds:
        """The bounds of a box of offsets, in columns and rows."""
        (a, c), (b, d) = self.across, self.down
        area = a * d - b * c
        corners = product(box[::2], box[1::2])
        return bounds_of([((d * x - b * y) / area, (a * y - c * x) / area) for x, y in corners])


class Grid:
    def __init__(
        self, layer: CellLayer, cells: Mapping[Cell, Content], tiles: Sequence[Sequence[Piece]]
    ) -> None:
        self.layer, self.cells, self.tiles = layer, cells, tiles
        self._made: dict[Cell, list[Collider]] = {}

    def __iter__(self) -> Iterator[Collider]:
        return chain.from_iterable(map(self.at, self.cells))

    @cached_property
    def count(self) -> int:
        return sum([len(pieces) for _, pieces in self.cells.values()])

    def at(self, cell: Cell) -> list[Collider]:
        """The same objects each time."""
        if known := self._made.get(cell):
            return known
        # An export makes every cell's, so the records skip their constructors.
        (layer, origin, node, body), (line, pieces) = self.layer, self.cells[cell]
        position, record = origin(*cell), tuple.__new__
        place = record(Place, (line, position, node, layer, cell, None))
        whole = name = f"{layer} ({cell[0]}, {cell[1]})"
        made = self._made[cell] = []
        for number, (shape, physics, tile, _) in enumerate(pieces, 1):
            if len(pieces) > 1:
                name, body = f"{whole} #{number}", body or whole
            shape = shifted(shape, position)
            made.append(
                record(Collider, (name, shape, "", layer, body, None, physics, tile, place))
            )
        return made

    @cached_property
    def lattice(self) -> Lattice | None:
        """Without one, it cannot be asked what lies where."""
        origin = self.layer.origin
        (x, y), right, below = origin(0, 0), origin(1, 0), origin(0, 1)
        (a, c), (b, d) = across, down = (right[0] - x, right[1] - y), (below[0] - x, below[1] - y)
        step = abs(a * d - b * c) ** 0.5
        is_even = all(
            dist(origin(i, j), (x + a * i + b * j, y + c * i + d * j)) < _ROUNDING * step
            for i, j in _PROBES
        )
        return Lattice((x, y), across, down) if is_even else None

    @cached_property
    def tile_boxes(self) -> dict[int, Bounds]:
        """By the id of each tile's pieces, about its cell's origin."""
        return {id(tile): bounds_around(it.shape.bounds for it in tile) for tile in self.tiles}

    @cached_property
    def bounds(self) -> Bounds:
        """They hold all its tiles, and may be larger. Only with a lattice."""
        left, top, right, bottom = self._extent
        corners = [self.layer.origin(*cell) for cell in product((left, right), (top, bottom))]
        x0, y0, x1, y1 = map(sum, zip(bounds_of(corners), self._reach, strict=True))
        return x0, y0, x1, y1

    def box_at(self, cell: Cell) -> Bounds:
        (x, y), (x0, y0, x1, y1) = (
            self.layer.origin(*cell),
            self.tile_boxes[id(self.cells[cell][1])],
        )
        return x0 + x, y0 + y, x1 + x, y1 + y

    def cells_near(self, box: Sequence[float]) -> list[Cell]:
        """Those whose tiles' bounds meet or touch a finite box. Only with a lattice."""
        assert self.lattice
        (x0, y0, x1, y1), (x, y), (a, b, c, d) = box, self.lattice.start, self._reach
        u0, v0, u1, v1 = self.lattice.in_cells((x0 - x - c, y0 - y - d, x1 - x - a, y1 - y - b))
        left, top, right, bottom = self._extent
        columns, rows = _between(u0, u1, left, right), _between(v0, v1, top, bottom)
        cells: Iterable[Cell] = self.cells
        if len(columns) * len(rows) < len(self.cells):
            cells = filter(self.cells.__contains__, product(columns, rows))
        return [
            cell
            for cell in cells
            if (own := self.box_at(cell))[0] <= x1
            and own[2] >= x0
            and own[1] <= y1
            and own[3] >= y0
        ]

    @cached_property
    def _reach(self) -> Bounds:
        return bounds_around(self.tile_boxes.values())

    @cached_property
    def _extent(self) -> tuple[int, int, int, int]:
        columns, rows = zip(*self.cells, strict=True)
        return min(columns), min(rows), max(columns), max(rows)


def _between(low: float, high: float, first: int, last: int) -> range:
    return range(max(ceil(low - _ROUNDING), first), min(floor(high + _ROUNDING), last) + 1)


class Colliders(Sequence[Collider]):
    """Those of some grids, and then the loose ones."""

    def __init__(self, grids: Sequence[Grid], loose: Sequence[Collider] = ()) -> None:
        self.grids, self.loose = grids, loose

    def __iter__(self) -> Iterator[Collider]:
        return chain(*self.grids, self.loose)

    def __len__(self) -> int:
        return len(self.loose) + sum(grid.count for grid in self.grids)

    def __bool__(self) -> bool:
        return bool(self.grids or self.loose)

    def __getitem__(self, index: Any) -> Any:
        return next(iter(self)) if index == 0 and self else self._all[index]

    @cached_property
    def _all(self) -> list[Collider]:
        return list(self)


def grids_and_loose(colliders: Sequence[Collider]) -> tuple[Sequence[Grid], Sequence[Collider]]:
    return (
        (colliders.grids, colliders.loose) if isinstance(colliders, Colliders) else ((), colliders)
    )
