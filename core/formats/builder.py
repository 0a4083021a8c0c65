"""Gathering the colliders of a map or a scene into a level, within the limits."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise
from typing import NamedTuple

from ..errors import ParseError
from ..flat.outline.placing import shifted
from ..flat.predicates import Vec2
from ..flat.shapes import Shape
from ..maths.tolerances import FLOAT32_ALLOWANCE
from ..scene.collider import Collider, Place
from ..scene.findings import Figure, Finding
from ..scene.physics import STATIC, Physics
from ..scene.scene import Scene
from ..scene.settings import ENGINE_EXCUSES, Settings
from .figures import corner_count
from .options import ReadOptions

# Pixels. Far below what a player can see, and above what editors lose by saving six digits.
PIXEL_TOLERANCE = 0.01
MAX_COLLIDERS = 2_000_000
MAX_CORNERS = 20_000_000
_MAX_WARNINGS, _MAX_NAMES = 20, 3
NO_AREA = "lines, rays and empty shapes have no area, and are left out"


class Piece(NamedTuple):
    """One shape of a tile, about the origin of the cell or object that holds the tile."""

    shape: Shape
    physics: Physics
    tile: str
    corners: int


Cell = tuple[int, int, int, Sequence[Piece]]
"""Its column, its row, the line that holds it, and its tile's shapes."""


class CellLayer(NamedTuple):
    name: str
    origin: Callable[[int, int], Vec2]
    """Of the cell in a column and a row."""
    node: str = ""
    body: str = ""
    """Where all its cells belong to one body. Otherwise each is a body of its own."""


class LevelBuilder:
    """Tiles are counted at once and placed last, so a level past a limit is refused early."""

    def __init__(self, options: ReadOptions) -> None:
        self.options = options
        self._colliders: list[Iterable[Collider]] = []
        self._cells: list[Iterator[Collider]] = []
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
        self, layer: CellLayer, uses: Iterable[tuple[Sequence[Piece], int]], cells: Iterable[Cell]
    ) -> None:
        """`uses` tells how many of the cells hold each tile."""
        for pieces, count in uses:
            self._reserve(count * len(pieces), count * sum(piece.corners for piece in pieces))
        self._cells.append(_placed_cells(layer, cells))

    def refuse(self, name: str, cause: object, place: Place, ring: Sequence[Vec2] = ()) -> None:
        """For what the engine may well collide with, but which cannot be read.

        `ring` is its outline in the level, where that shows what is wrong.
        """
        message = f'"{name}" cannot be read: {cause}'
        finding = Finding("bad_collider", (name,), message, {"places": [place.record()]})
        if ring:
            lines = [((*a, 0.0), (*b, 0.0)) for a, b in pairwise((*ring, ring[0]))]
            finding = finding._replace(figure=Figure(lines=lines))
        self._problems.setdefault(message, finding)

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
        colliders = list(chain(*self._cells, *self._colliders))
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


def _placed_cells(layer: CellLayer, cells: Iterable[Cell]) -> Iterator[Collider]:
    # Nearly every collider of a level comes this way, so the records skip their constructors.
    layer_name, origin, node, shared_body = layer
    record = tuple.__new__
    for column, row, line, pieces in cells:
        position = origin(column, row)
        place = record(Place, (line, position, node, layer_name, (column, row), None))
        cell = name = f"{layer_name} ({column}, {row})"
        body = shared_body
        for number, (shape, physics, tile, _) in enumerate(pieces, 1):
            if len(pieces) > 1:
                name, body = f"{cell} #{number}", shared_body or cell
            shape = shifted(shape, position)
            yield record(Collider, (name, shape, "", layer_name, body, None, physics, tile, place))
