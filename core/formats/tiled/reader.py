"""A Tiled map as a level, in the pixels in which Tiled draws it."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, compress
from pathlib import Path

from ...errors import GeometryError
from ...flat.outline.placing import Affine
from ...flat.predicates import Vec2, bounds_around
from ...flat.shapes import Rect, Shape
from ...scene.collider import Collider, Place
from ...scene.grid import Cell, CellLayer, Colliders, Content, Piece, grids_and_loose
from ...scene.node import Role
from ...scene.physics import BodyKind
from ...scene.scene import Scene, Source
from ...scene.tree import ROLES, Tree
from ..builder import NO_AREA, LevelBuilder
from ..figures import chained, halfway, mapped, transformed, translation, untranslated
from ..linked_files import inside
from ..options import NotALevelError, ReadOptions
from ..output_files import EXPORT_MARK
from ..project import Project
from .cells import Block, blocks_of, is_blank
from .grids import grid_of
from .layers import Layer, layers_in, require_few_enough_cells
from .meanings import class_of, is_area, is_spawn, solid_layers
from .nodes import Entry, nodes_of
from .objects import placement_of, position_of, shape_of, turn_of
from .properties import BODY, physics_from
from .records import Record, parse_record
from .tilesets import Library, Tile, is_tile, tile_of

_MOST_NAMED, _MOST_SPAWNS = 6, 20
# Ground that fills more of a map than this is seen from above.
_MOST_GROUND = 0.6


def read_map(path: Path, options: ReadOptions, project: Project) -> Scene:
    record = parse_record(text := project.text(path))
    if (kind := record.text("type", "map")) != "map":
        raise NotALevelError(f"it is not a Tiled map, but a {kind:.40}; check a map that uses it")
    reader = _MapReader(record, path.parent, LevelBuilder(options), Library(project))
    reader.is_our_export = EXPORT_MARK in text[:1000]
    return reader.read()


class _MapReader:
    def __init__(
        self, record: Record, folder: Path, builder: LevelBuilder, library: Library
    ) -> None:
        self._record, self._builder, self._folder = record, builder, folder
        self._grid = grid_of(record)
        self._library = library
        self.is_our_export = False
        """Then each object says what it is, whatever its layer is called."""
        self._tilesets = self._library.tilesets(record.children("tilesets"), folder)
        self._layers = [*layers_in(record)]
        self._solid = solid_layers((layer.name, layer.record) for layer in self._layers)
        self._plain_tiles = False
        """Whether the tiles of the layer in hand count whole."""
        self._pieces: dict[tuple[Tile, Affine, bool], list[Piece]] = {}
        self._guessed_ground: set[str] = set()
        self._entries: list[Entry] = []

    def read(self) -> Scene:
        builder, grid = self._builder, self._grid
        layers = [
            layer for layer in self._layers if builder.collides(layer.name) or not layer.has_cells
        ]
        is_infinite = self._record.text("infinite").lower() in ("1", "true")
        if is_infinite:
            layers = [layer for layer in layers if not (layer.has_cells and is_blank(layer.record))]
        require_few_enough_cells(layers)
        for layer in layers:
            with inside(f'layer "{layer.name}"'):
                self._read_layer(layer)
        scene = builder.level()
        if self._guessed_ground:
            scene = scene._replace(colliders=self._without_trodden_ground(scene.colliders))
        if is_infinite and scene.colliders:
            box = bounds_around(collider.shape.bounds for collider in scene.colliders)
        else:
            box = grid.bounds(self._record.integer("width"), self._record.integer("height"))
        return scene._replace(
            tree=Tree(partial(nodes_of, self._entries, scene.colliders)),
            source=Source.TILED,
            metre=min(grid.width, grid.height),
            choices=[] if builder.options.layers else [self._choice(scene)],
            middle=((box[0] + box[2]) / 2, (box[1] + box[3]) / 2, 0.0),
        )

    def _without_trodden_ground(self, colliders: Sequence[Collider]) -> Sequence[Collider]:
        """Where most spawns lie on the ground and not above it, the map is seen from above."""
        grids, loose = grids_and_loose(colliders)
        guessed = [grid for grid in grids if grid.layer.name in self._guessed_ground]
        ground = [grid.box_at(cell) for grid in guessed for cell in grid.cells]
        spawns = [e.middle for e in self._entries if e.middle][:_MOST_SPAWNS]
        trodden = sum(any(a <= x < c and b < y <= d for a, b, c, d in ground) for x, y in spawns)
        if 2 * trodden <= len(spawns):
            return colliders
        return Colliders([grid for grid in grids if grid not in guessed], loose)

    def _choice(self, scene: Scene) -> str:
        grids, loose = grids_and_loose(scene.colliders)
        parts = [(grid.layer.name, it.physics) for grid in grids for it in chain(*grid.tiles)]
        parts += [(collider.layer, collider.physics) for collider in loose]
        names = [*{name: None for name, physics in parts if physics.kind is not BodyKind.AREA}]
        if not names:
            return "no layer seems to be solid; name those that are with --layers"
        listed = ", ".join(f'"{name}"' for name in names[:_MOST_NAMED])
        if len(names) > _MOST_NAMED:
            listed += f" and {len(names) - _MOST_NAMED:,} more"
        return f"solid layers: {listed}; choose others with --layers"

    def _read_layer(self, layer: Layer) -> None:
        options = self._builder.options
        self._plain_tiles = bool(options.layers) and options.plain_tiles
        name = self._builder.unique(layer.name)
        place = Place(layer.record.line, layer.offset, layer=name)
        entry = Entry(name, layer.record, place, ignored=layer.ignored)
        if layer.has_cells:
            self._entries.append(entry._replace(content=self._read_cells(layer, place)))
            return
        self._entries.append(entry)
        for record in layer.record.children("objects"):
            with inside(f"object {record.text('id'):.20} on line {record.line}"):
                self._read_object(record, layer)

    def _read_cells(self, layer: Layer, place: Place) -> Hashable:
        """Returns what tells its cells from another layer's, or None if it has none."""
        blocks = blocks_of(layer.record)
        uses = Counter(chain.from_iterable(block.gids for block in blocks))
        tiles = {gid: tile_of(gid, self._tilesets) for gid in uses if is_tile(gid)}
        corner, (dx, dy) = self._grid.corner, layer.offset

        def origin(column: int, row: int) -> Vec2:
            x, y = corner(column, row)
            return x + dx, y + dy

        if missing := {gid: () for gid, tile in tiles.items() if not tile.exists}:
            (column, row), (line, _) = next(_cells_with(blocks, missing))
            first = place._replace(line=line, position=origin(column, row), cell=(column, row))
            count = sum(uses[gid] for gid in missing)
            cells = (cell for cell, _ in _cells_with(blocks, missing))
            middles = (halfway(origin(x, y), origin(x + 1, y + 1)) for x, y in cells)
            name = tiles[next(iter(missing))].name
            self._builder.refuse_cells(name, count, first, middles, self._grid.width)
        if self._is_solid_as_drawn(
            layer, tiles, sum(map(uses.__getitem__, tiles)) / (uses.total() or 1)
        ):
            self._plain_tiles = True
        solid = {
            gid: pieces
            for gid, tile in tiles.items()
            if gid not in missing and (pieces := self._cell_pieces(tile, place))
        }
        if solid:
            counts = [(pieces, uses[gid]) for gid, pieces in solid.items()]
            cells = _cells_with(blocks, solid)
            self._builder.add_cells(CellLayer(place.layer, origin), counts, cells)
        return tuple((*b[:3], hash(tuple(b.gids))) for b in blocks) if tiles else None

    def _is_solid_as_drawn(self, layer: Layer, tiles: Mapping[int, Tile], filled: float) -> bool:
        options = self._builder.options
        if options.layers or not (options.finds_solid_layers and options.plain_tiles):
            return False
        # An author who draws shapes on some tiles means the others to have none.
        if not self._solid.include(layer.name) or any(t.collision_objects for t in tiles.values()):
            return False
        if layer.name not in self._solid.ground:
            return True
        if filled <= _MOST_GROUND:
            self._guessed_ground.add(layer.name)
        return filled <= _MOST_GROUND

    def _cell_pieces(self, tile: Tile, place: Place) -> list[Piece]:
        """From the top left of the cell. The tile's image stands on its bottom left."""
        grid = self._grid
        if self._counts_whole(tile) and (outline := grid.outline()):
            return [self._builder.piece("Cell", outline)]
        if not self._collides(tile):
            return []
        fitted = tile.tileset.record.text("tilerendersize") == "grid"
        box = (grid.width, grid.height) if fitted else tile.size
        standing = translation(0, grid.height - box[1])
        return self._tile_pieces(tile, chained(standing, tile.drawn_in(box, grid)), place)

    def _read_object(self, record: Record, layer: Layer) -> None:
        record, tilesets = self._library.resolved(record, self._folder, self._tilesets)
        label = record.text("name") or class_of(record) or "object"
        number = record.integer("id") or None
        name = self._builder.unique(f"{layer.name}/{label}" + (f" (id {number})" if number else ""))
        (x, y), (dx, dy) = position_of(record, self._grid.projection), layer.offset
        place = Place(record.line, (x + dx, y + dy), layer=layer.name, object_id=number)
        tile = tile_of(gid, tilesets) if is_tile(gid := record.integer("gid")) else None
        kind = class_of(record) or (class_of(tile.record) if tile else "")
        physics = physics_from(properties := record.properties())
        role = ROLES[physics.kind]
        if is_spawn(record, kind, layer.name):
            role = Role.SPAWN
        elif role is Role.SCENERY and self._is_area(record, kind, layer):
            role = Role.AREA
        if role in (Role.SPAWN, Role.AREA):
            physics = physics._replace(kind=BodyKind.AREA)
        middle = self._middle(record, tile, place) if role is Role.SPAWN else None
        self._entries.append(Entry(name, record, place, role, kind, tile, middle))
        if not self._builder.collides(layer.name):
            return
        if tile and not tile.exists:
            self._builder.refuse(name, f'"{tile.name}" is not in its tile set', place)
        elif tile:
            pieces = self._object_pieces(record, tile, place)
            if physics.kind is BodyKind.AREA:
                pieces = [p._replace(physics=p.physics._replace(kind=physics.kind)) for p in pieces]
            self._builder.add_tile_object(name, pieces, place)
        elif shape := self._shape(record, name, place, self._grid.projection, translation(dx, dy)):
            body = str(properties.get(BODY) or "")
            self._builder.add(Collider(name, shape, "", layer.name, body, None, physics, "", place))

    def _is_area(self, record: Record, kind: str, layer: Layer) -> bool:
        if self._builder.options.layers:
            return is_area(record, kind, self._builder.collides(layer.name))
        if self.is_our_export:
            return False
        is_solid = self._solid.include(layer.name)
        return is_area(record, kind, is_solid if is_solid or self._solid.certain else None)

    def _middle(self, record: Record, tile: Tile | None, place: Place) -> Vec2:
        """Of a tile's image or a rectangle."""
        width, height = record.number("width"), record.number("height")
        if tile:
            inner = self._image_placement(record, tile)
            width, height = tile.size
        else:
            inner = chained(turn_of(record), untranslated(self._grid.projection))
        return mapped((width / 2, height / 2), chained(translation(*place.position), inner))

    def _object_pieces(self, record: Record, tile: Tile, place: Place) -> list[Piece]:
        """From the object's position."""
        if not self._collides(tile):
            return []
        return self._tile_pieces(tile, self._image_placement(record, tile), place)

    def _image_placement(self, record: Record, tile: Tile) -> Affine:
        box = record.number("width") or tile.size[0], record.number("height") or tile.size[1]
        alignment = tile.tileset.record.text("objectalignment", "unspecified")
        if alignment == "unspecified":
            alignment = self._grid.object_alignment
        across = 0.0 if "left" in alignment else 1.0 if "right" in alignment else 0.5
        down = 0.0 if "top" in alignment else 1.0 if "bottom" in alignment else 0.5
        aligned = translation(-across * box[0], -down * box[1])
        return chained(turn_of(record), aligned, tile.drawn_in(box, self._grid))

    def _counts_whole(self, tile: Tile) -> bool:
        if tile.collision_objects:
            return False
        is_asked = self._builder.options.finds_solid_layers
        return self._plain_tiles or (is_asked and tile.number in tile.tileset.solid_tiles)

    def _collides(self, tile: Tile) -> bool:
        return bool(tile.collision_objects) or self._counts_whole(tile)

    def _tile_pieces(self, tile: Tile, affine: Affine, place: Place) -> list[Piece]:
        key = tile, affine, self._plain_tiles
        if key not in self._pieces:
            with inside(f'"{tile.name}"'):
                self._pieces[key] = [
                    self._builder.piece(tile.name, shape, physics_from(record.properties()))
                    for shape, record in self._tile_shapes(tile, affine, place)
                    if shape
                ]
        return self._pieces[key]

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
            affine = placement_of(record, projection, outer)
            is_placed = record.has("polygon") and record.line == place.line
            ring = [mapped(p, affine) for p in record.points("polygon")] if is_placed else []
            self._builder.refuse(name, error, place, ring)
            return None


def _cells_with(
    blocks: list[Block], solid: Mapping[int, Sequence[Piece]]
) -> Iterator[tuple[Cell, Content]]:
    for left, top, width, gids, line, lines_per_row in blocks:
        for index in compress(range(len(gids)), gids):
            if (pieces := solid.get(gids[index])) is not None:
                row, column = divmod(index, width)
                yield (left + column, top + row), (line + row * lines_per_row, pieces)
