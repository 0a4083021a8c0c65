"""Gathering the colliders of a map or a scene into a level, within the limits."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise

from ..errors import ParseError
from ..flat.outline.placing import shifted
from ..flat.predicates import Vec2
from ..flat.shapes import Shape
from ..maths.tolerances import FLOAT32_ALLOWANCE
from ..scene.collider import Collider, Place
from ..scene.findings import Figure, Finding
from ..scene.grid import Cell, CellLayer, Colliders, Content, Grid, Piece
from ..scene.physics import STATIC, Physics
from ..scene.scene import Scene
from ..scene.settings import ENGINE_EXCUSES, Settings
from ..wording import counted
from .figures import corner_count
from .options import ReadOptions

# Pixels. Far below what a player can see, and above what editors lose by saving six digits.
PIXEL_TOLERANCE = 0.01
MAX_COLLIDERS = 2_000_000
MAX_CORNERS = 20_000_000
_MAX_WARNINGS, _MAX_NAMES = 20, 3
# Of the first so many cells that lack their tile, those within so many of the very first are drawn.
_MOST_MARKED, _MARKED_CELLS = 2000, 6
NO_AREA = "lines, rays and empty shapes have no area, and are left out"

_Tile = Sequence[Piece]


class LevelBuilder:
    """Tiles are counted at once and placed last, so a level past a limit is refused early."""

    def __init__(self, options: ReadOptions) -> None:
        self.options = options
        self._colliders: list[Iterable[Collider]] = []
        self._grids: list[tuple[CellLayer, Iterable[tuple[Cell, Content]], list[_Tile]]] = []
        self._problems: dict[str, Finding] = {}
        self._warnings: dict[str, None] = {}
        self._left_out: dict[str, dict[str, None]] = {}
        self._names: Counter[str] = Counter()
        self._tiles: dict[tuple[str, Shape], str] = {}
        self._layers: dict[str, bool] = {}
        self._count = self._corners = 0

    def collides(self, layer: str) -> bool:
        if layer not in self._layers:
            self._layers[layer] = self.options.chooses(layer)
        return self._layers[layer]

    def unique(self, name: str) -> str:
        self._names[name] += 1
        return name if self._names[name] == 1 else self.unique(f"{name} [{self._names[name]}]")

    def piece(self, tile: str, shape: Shape, physics: Physics = STATIC) -> Piece:
        """Each shape of a tile, and each way that it is turned or scaled, has a name of its own."""
        if (tile, shape) not in self._tiles:
            self._tiles[tile, shape] = self.unique(tile)
        return Piece(shape, physics, self._tiles[tile, shape], corner_count(shape))

    def add(self, collider: Collider) -> None:
        self._reserve(1, corner_count(collider.shape))
        self._colliders.append((collider,))

    def add_tile_object(self, name: str, pieces: Sequence[Piece], place: Place) -> None:
        self._reserve(len(pieces), sum(piece.corners for piece in pieces))
        self._colliders.append(_placed_object(name, pieces, place))

    def add_cells(
        self,
        layer: CellLayer,
        uses: Sequence[tuple[_Tile, int]],
        cells: Iterable[tuple[Cell, Content]],
    ) -> None:
        """`uses` tells how many of the cells hold each tile."""
        for pieces, count in uses:
            self._reserve(count * len(pieces), count * sum(piece.corners for piece in pieces))
        self._grids.append((layer, cells, [pieces for pieces, _ in uses]))

    def refuse(self, name: str, cause: object, place: Place, ring: Sequence[Vec2] = ()) -> None:
        """For what the engine may well collide with, but which cannot be read.

        `ring` is its outline in the level, where that shows what is wrong.
        """
        self._add_problem(f'"{name}" cannot be read: {cause}', name, place, [ring] if ring else [])

    def refuse_cells(
        self, tile: str, count: int, place: Place, middles: Iterable[Vec2], size: float
    ) -> None:
        """For those whose tiles are not in their set. `tile` and `place` are the first one's."""
        more = f", and in {counted(count - 1, 'more cell')}" if count > 1 else ""
        fault = f"holds a tile that its tile set lacks ({tile}) in cell {place.cell}{more}"
        (x0, y0), *_ = some = list(islice(middles, _MOST_MARKED))
        near = [(x, y) for x, y in some if max(abs(x - x0), abs(y - y0)) < _MARKED_CELLS * size]
        half = size / 2
        rings = [[(x - half, y), (x, y - half), (x + half, y), (x, y + half)] for x, y in near]
        self._add_problem(f'"{place.layer}" {fault}', place.layer, place, rings)

    def _add_problem(
        self, message: str, name: str, place: Place, rings: Sequence[Sequence[Vec2]]
    ) -> None:
        lines = [((*a, 0.0), (*b, 0.0)) for ring in rings for a, b in pairwise((*ring, ring[0]))]
        finding = Finding("bad_collider", (name,), message, {"places": [place.record()]})
        self._problems.setdefault(
            message, finding._replace(figure=Figure(lines=lines) if lines else None)
        )

    def leave_out(self, name: str, reason: str) -> None:
        """For what a game may collide with, but which is no collider. Each reason is said once."""
        self._left_out.setdefault(reason, {})[name] = None

    def warn(self, warning: str) -> None:
        self._warnings[warning] = None

    def level(self) -> Scene:
        self.options.require_a_match(self._layers)
        warnings = list(self._warnings)
        if len(warnings) > _MAX_WARNINGS:
            warnings[_MAX_WARNINGS:] = [f"and {len(warnings) - _MAX_WARNINGS:,} more warnings"]
        for reason, names in self._left_out.items():
            listed = ", ".join(f'"{name}"' for name in islice(names, _MAX_NAMES))
            more = f" and {len(names) - _MAX_NAMES:,} more" * (len(names) > _MAX_NAMES)
            warnings.append(f"{reason}: {listed}{more}")
        grids = [Grid(layer, dict(cells), tiles) for layer, cells, tiles in self._grids]
        colliders = Colliders(grids, list(chain(*self._colliders)))
        rules = Settings(PIXEL_TOLERANCE, FLOAT32_ALLOWANCE)
        level = Scene(colliders, rules, True, list(self._problems.values()), warnings)
        return level.with_settings(dict.fromkeys(ENGINE_EXCUSES, True))

    def _reserve(self, count: int, corners: int) -> None:
        self._count += count
        self._corners += corners
        if self._count > MAX_COLLIDERS or self._corners > MAX_CORNERS:
            limit = f"{MAX_COLLIDERS:,} colliders or {MAX_CORNERS:,} corners"
            raise ParseError(f"it takes the level over the limit of {limit}")


def _placed_object(name: str, pieces: Sequence[Piece], place: Place) -> Iterator[Collider]:
    for number, (shape, physics, tile, _) in enumerate(pieces, 1):
        own, body = (f"{name} #{number}", name) if len(pieces) > 1 else (name, "")
        shape = shifted(shape, (place.position[0], place.position[1]))
        yield Collider(own, shape, "", place.layer, body, physics=physics, tile=tile, place=place)
