"""Which cells of a level's grids a rule can have anything to say about.

Nearly all lie side by side with their like, far from anything loose, and are never made.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import product

from ..flat.box_tree import build_tree, leaves_near, spatially_sorted
from ..flat.overlaps import overlaps_among
from ..flat.predicates import Bounds, Vec2, grown
from ..scene.collider import Collider
from ..scene.grid import Cell, Grid
from ..scene.physics import BodyKind
from ..scene.settings import Settings

# By the size of a cell: where its top left corner may lie from its origin.
_CORNERS = (-0.5, -0.5), (0.0, 0.0)


def stays_in_bulk(grid: Grid, settings: Settings) -> bool:
    """Not where every pair is asked for, or where its cells are bodies to check one by one."""
    if settings.all_pairs or settings.gap_width or settings.step_height:
        return False
    kinds = (piece.physics.kind for tile in grid.tiles for piece in tile)
    return grid.lattice is not None and BodyKind.MOVING not in kinds


class Tiles:
    def __init__(self, grids: Sequence[Grid], settings: Settings) -> None:
        self._grids, self._settings = grids, settings
        leaves = [(*grid.bounds, index) for index, grid in enumerate(grids)]
        self._tree = build_tree(spatially_sorted(leaves))
        self._spills: dict[Grid, tuple[Vec2, list[Cell]]] = {}

    def near(self, box: Bounds) -> Iterator[Collider]:
        """All of each cell whose tile's bounds meet these."""
        for leaf in leaves_near(self._tree, box):
            grid = self._grids[leaf[4]]
            for cell in grid.cells_near(box):
                yield from grid.at(cell)

    def overlapping(self, is_excused: Callable[[Collider, Collider], bool]) -> Iterator[Collider]:
        """For each two layers that overlap, and each that overlaps itself: a pair that shows it."""
        for index, grid in enumerate(self._grids):
            for other in (leaf[4] for leaf in leaves_near(self._tree, grid.bounds)):
                if other >= index and self._can_collide(grid, self._grids[other]):
                    for pair in self._overlaps(grid, self._grids[other]):
                        yield from pair
                        if not is_excused(*pair):
                            break

    def _can_collide(self, a: Grid, b: Grid) -> bool:
        if self._settings.ignore_same_body and a.layer.body == b.layer.body != "":
            return False
        ours, theirs = ({it.physics for tile in grid.tiles for it in tile} for grid in (a, b))
        return not self._settings.ignore_masked or any(p.meets(q) for p, q in product(ours, theirs))

    def _overlaps(self, a: Grid, b: Grid) -> Iterator[tuple[Collider, Collider]]:
        settings = self._settings
        apart: set[Hashable] = set()
        for here, there in self._neighbours(a, b):
            (x, y), (u, v) = a.layer.origin(*here), b.layer.origin(*there)
            key = id(a.cells[here][1]), id(b.cells[there][1]), u - x, v - y
            if key in apart or (a is b and here == there):
                continue
            apart.add(key)
            for p, q in product(a.at(here), b.at(there)):
                found = overlaps_among(
                    (p.shape, q.shape), [(0, 1)], settings.tolerance, settings.allowance
                )
                if not settings.excuses(p, q) and any(found):
                    apart.discard(key)
                    yield p, q

    def _neighbours(self, a: Grid, b: Grid) -> Iterator[tuple[Cell, Cell]]:
        """Where two layers have the same cells, a tile that keeps to its cell meets only one."""
        (our_corner, ours), (their_corner, theirs) = self._spill(a), self._spill(b)
        if a is b:
            theirs = ()
        elif (a.lattice, our_corner) == (b.lattice, their_corner):
            yield from ((cell, cell) for cell in sorted(a.cells.keys() & b.cells.keys()))
        else:
            ours, theirs = (a.cells, ()) if len(a.cells) < len(b.cells) else ((), b.cells)
        shrink = -self._settings.tolerance / 4
        for here in ours:
            yield from ((here, there) for there in b.cells_near(grown(a.box_at(here), shrink)))
        for there in theirs:
            yield from ((here, there) for here in a.cells_near(grown(b.box_at(there), shrink)))

    def _spill(self, grid: Grid) -> tuple[Vec2, Sequence[Cell]]:
        """The corner that most of its tiles keep to, and the cells whose tiles stick out."""
        if grid not in self._spills:
            tried = ((corner, self._sticking_out(grid, corner)) for corner in _CORNERS)
            corner, tiles = min(tried, key=lambda attempt: len(attempt[1]))
            cells = grid.cells.items() if tiles else ()
            self._spills[grid] = corner, [at for at, (_, tile) in cells if id(tile) in tiles]
        return self._spills[grid]

    def _sticking_out(self, grid: Grid, corner: Vec2) -> set[int]:
        """Far enough that two tiles could overlap by the tolerance."""
        assert grid.lattice
        (left, top), shrink, tiles = corner, -self._settings.tolerance / 4, set()
        for tile, box in grid.tile_boxes.items():
            x0, y0, x1, y1 = grid.lattice.in_cells(grown(box, shrink))
            if x0 < left or y0 < top or x1 > left + 1 or y1 > top + 1:
                tiles.add(tile)
        return tiles
