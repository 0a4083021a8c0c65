"""A Tiled map as a level, in the pixels in which Tiled draws it."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, compress
from pathlib import Path
from typing import NamedTuple

from ...errors import GeometryError, ParseError
from ...flat.outline.placing import Affine
from ...flat.predicates import Vec2
from ...flat.shapes import Rect, Shape
from ...scene.collider import Collider, Place
from ...scene.scene import Scene
from ..builder import NO_AREA, Cell, CellLayer, LevelBuilder, Piece
from ..figures import chained, transformed, translation
from ..linked_files import inside
from ..options import NotALevelError, ReadOptions
from .cells import Block, blocks_of, cell_count, is_blank
from .grids import grid_of
from .objects import position_of, shape_of, turn_of
from .properties import BODY, physics_from
from .records import Record, parse_record
from .tilesets import Library, Tile, is_tile, tile_of

MAX_MAP_CELLS = 100_000_000


def read_map(text: str, path: Path, options: ReadOptions) -> Scene:
    record = parse_record(text)
    if (kind := record.text("type", "map")) != "map":
        raise NotALevelError(f"it is not a Tiled map, but a {kind:.40}; check a map that uses it")
    builder = LevelBuilder(options)
    reader = _MapReader(record, path.parent, builder)
    layers = [layer for layer in _layers_in(record) if builder.collides(layer.name)]
    if record.text("infinite").lower() in ("1", "true"):
        layers = [layer for layer in layers if not (layer.has_cells and is_blank(layer.record))]
    _require_few_enough_cells(layers)
    for layer in layers:
        with inside(f'layer "{layer.name}"'):
            reader.read_layer(layer)
    return builder.level()


class _Layer(NamedTuple):
    record: Record
    name: str
    """With those of the groups that hold it."""
    offset: Vec2
    has_cells: bool
    """Otherwise it has objects."""


def _layers_in(group: Record, prefix: str = "", outer: Vec2 = (0.0, 0.0)) -> Iterator[_Layer]:
    for record in group.children("layers"):
        kind, name = record.text("type"), prefix + (record.text("name") or "Layer")
        with inside(f'layer "{name}"'):
            offset = outer[0] + record.number("offsetx"), outer[1] + record.number("offsety")
            if kind not in ("group", "imagelayer", "tilelayer", "objectgroup"):
                raise ParseError(f"its type, {kind!r:.40}, is unknown")
        if kind == "group":
            yield from _layers_in(record, f"{name}/", offset)
        elif kind != "imagelayer":
            yield _Layer(record, name, offset, kind == "tilelayer")


def _require_few_enough_cells(layers: list[_Layer]) -> None:
    total = 0
    for layer in layers:
        with inside(f'layer "{layer.name}"'):
            total += cell_count(layer.record) if layer.has_cells else 0
            if total > MAX_MAP_CELLS:
                raise ParseError(f"it takes the map over the limit of {MAX_MAP_CELLS:,} cells")


class _MapReader:
    def __init__(self, record: Record, folder: Path, builder: LevelBuilder) -> None:
        self._builder, self._folder = builder, folder
        self._grid = grid_of(record)
        self._library = Library()
        self._tilesets = self._library.tilesets(record.children("tilesets"), folder)
        self._plain_tiles = bool(builder.options.layers) and builder.options.plain_tiles
        self._pieces: dict[tuple[Tile, Affine], list[Piece]] = {}

    def read_layer(self, layer: _Layer) -> None:
        if layer.has_cells:
            self._read_cells(layer.record, self._builder.unique(layer.name), layer.offset)
            return
        for record in layer.record.children("objects"):
            with inside(f"object {record.text('id'):.20} on line {record.line}"):
                self._read_object(record, layer.name, layer.offset)

    def _read_cells(self, layer: Record, name: str, offset: Vec2) -> None:
        blocks = blocks_of(layer)
        uses = Counter(filter(None, chain.from_iterable(block.gids for block in blocks)))
        place = Place(layer.line, offset, layer=name)
        solid = {gid: pieces for gid in uses if (pieces := self._cell_pieces(gid, place))}
        corner, (dx, dy) = self._grid.corner, offset

        def origin(column: int, row: int) -> Vec2:
            x, y = corner(column, row)
            return x + dx, y + dy

        if solid:
            counts = [(pieces, uses[gid]) for gid, pieces in solid.items()]
            self._builder.add_cells(CellLayer(name, origin), counts, _solid_cells(blocks, solid))

    def _cell_pieces(self, gid: int, place: Place) -> list[Piece]:
        """From the top left of the cell. The tile's image stands on its bottom left."""
        if not is_tile(gid):
            return []
        tile, grid = tile_of(gid, self._tilesets), self._grid
        if self._counts_whole(tile) and (outline := grid.outline()):
            return [self._builder.piece("Cell", outline)]
        if not self._collides(tile, place):
            return []
        fitted = tile.tileset.record.text("tilerendersize") == "grid"
        box = (grid.width, grid.height) if fitted else tile.size
        standing = translation(0, grid.height - box[1])
        return self._tile_pieces(tile, chained(standing, tile.drawn_in(box, grid)), place)

    def _read_object(self, record: Record, layer: str, offset: Vec2) -> None:
        record, tilesets = self._library.resolved(record, self._folder, self._tilesets)
        label = record.text("name") or record.text("type") or record.text("class") or "object"
        number = record.integer("id") or None
        name = self._builder.unique(f"{layer}/{label}" + (f" (id {number})" if number else ""))
        x, y = position_of(record, self._grid.projection)
        place = Place(record.line, (x + offset[0], y + offset[1]), layer=layer, object_id=number)
        if is_tile(gid := record.integer("gid")):
            pieces = self._object_pieces(record, tile_of(gid, tilesets), place)
            self._builder.add_tile_object(name, pieces, place)
        elif shape := self._shape(record, name, place, self._grid.projection, translation(*offset)):
            properties = record.properties()
            body, physics = str(properties.get(BODY) or ""), physics_from(properties)
            self._builder.add(Collider(name, shape, "", layer, body, physics=physics, place=place))

    def _object_pieces(self, record: Record, tile: Tile, place: Place) -> list[Piece]:
        """From the object's position."""
        if not self._collides(tile, place):
            return []
        box = record.number("width") or tile.size[0], record.number("height") or tile.size[1]
        alignment = tile.tileset.record.text("objectalignment", "unspecified")
        if alignment == "unspecified":
            alignment = self._grid.object_alignment
        across = 0.0 if "left" in alignment else 1.0 if "right" in alignment else 0.5
        down = 0.0 if "top" in alignment else 1.0 if "bottom" in alignment else 0.5
        aligned = translation(-across * box[0], -down * box[1])
        affine = chained(turn_of(record), aligned, tile.drawn_in(box, self._grid))
        return self._tile_pieces(tile, affine, place)

    def _counts_whole(self, tile: Tile) -> bool:
        return self._plain_tiles and not tile.collision_objects

    def _collides(self, tile: Tile, place: Place) -> bool:
        if not tile.exists:
            self._builder.warn(f'layer "{place.layer}" uses "{tile.name}", which does not exist')
        return self._plain_tiles or bool(tile.collision_objects)

    def _tile_pieces(self, tile: Tile, affine: Affine, place: Place) -> list[Piece]:
        if (tile, affine) not in self._pieces:
            with inside(f'"{tile.name}"'):
                self._pieces[tile, affine] = [
                    self._builder.piece(tile.name, shape, physics_from(record.properties()))
                    for shape, record in self._tile_shapes(tile, affine, place)
                    if shape
                ]
        return self._pieces[tile, affine]

    def _tile_shapes(
        self, tile: Tile, affine: Affine, place: Place
    ) -> Iterator[tuple[Shape | None, Record]]:
        if self._counts_whole(tile):
            width, height = tile.size
            image = Rect((width / 2, height / 2), (abs(width), abs(height)))
            yield transformed(image, affine), tile.record
        for record in tile.collision_objects:
            record, _ = self._library.resolved(record, tile.tileset.folder, [])
            yield self._shape(record, tile.name, place, tile.projection, affine), record

    def _shape(
        self, record: Record, name: str, place: Place, projection: Affine, outer: Affine
    ) -> Shape | None:
        if record.has("polyline"):
            self._builder.leave_out(name, NO_AREA)
        try:
            return shape_of(record, projection, outer)
        except GeometryError as error:
            self._builder.refuse(name, error, place)
            return None


def _solid_cells(blocks: list[Block], solid: Mapping[int, Sequence[Piece]]) -> Iterator[Cell]:
    for left, top, width, gids, line, lines_per_row in blocks:
        for index in compress(range(len(gids)), gids):
            if pieces := solid.get(gids[index]):
                row, column = divmod(index, width)
                yield left + column, top + row, line + row * lines_per_row, pieces
