"""Tile sets and templates, each read once, and how a tile's image is laid into a box."""

from math import radians
from pathlib import Path
from typing import NamedTuple

from ...errors import ParseError
from ...flat.outline.placing import Affine
from ...flat.predicates import Vec2
from ..figures import IDENTITY, TRANSPOSE, chained, flipping, rotation, scaling, translation
from ..linked_files import inside, located, png_size, required
from ..project import Project
from .grids import Grid, isometric_projection
from .meanings import collides_by_property
from .objects import SHAPE_KEYS
from .records import Record, parse_record

_HORIZONTAL, _VERTICAL, _DIAGONAL, _THIRD_TURN = (1 << bit for bit in (31, 30, 29, 28))
_FLAGS = _HORIZONTAL | _VERTICAL | _DIAGONAL | _THIRD_TURN


class Tileset:
    def __init__(self, record: Record, folder: Path) -> None:
        self.record, self.folder = record, folder
        self.name = record.text("name") or "tile set"
        listed = record.fields.get("tiles")
        if isinstance(listed, dict):  # Before Tiled 1.2, JSON kept them by their numbers.
            numbered = ((key, fields) for key, fields in listed.items() if key.isdecimal())
            tiles = [Record(Record(fields).fields | {"id": key}) for key, fields in numbered]
        else:
            tiles = record.children("tiles")
        self.tiles = {tile.integer("id"): tile for tile in tiles}
        self.solid_tiles = {
            n for n, t in self.tiles.items() if collides_by_property(t.properties())
        }
        self.collision_objects = {
            number: tile.child("objectgroup").children("objects")
            for number, tile in self.tiles.items()
        }


Tilesets = list[tuple[int, Tileset]]
"""Each with its first gid, the highest first."""


class Tile(NamedTuple):
    tileset: Tileset
    number: int
    flags: int

    @property
    def name(self) -> str:
        return f"{self.tileset.name} tile {self.number}"

    @property
    def record(self) -> Record:
        return self.tileset.tiles.get(self.number) or Record({})

    @property
    def collision_objects(self) -> list[Record]:
        return self.tileset.collision_objects.get(self.number, [])

    @property
    def exists(self) -> bool:
        count = self.tileset.record.integer("tilecount")
        return self.number in self.tileset.tiles or not 0 < count <= self.number

    @property
    def size(self) -> Vec2:
        """Of its own part of an image, its own image, or the tiles of its set."""
        own, shared = self.record, self.tileset.record
        width = own.number("width") or own.number("imagewidth")
        height = own.number("height") or own.number("imageheight")
        if width and height:
            return width, height
        image = own.has("image") and png_size(located(self.tileset.folder, own.text("image")))
        width, height = image or (shared.number("tilewidth"), shared.number("tileheight"))
        if min(width, height) <= 0:
            raise ParseError(f'"{self.name}" has no size; save its tile set again')
        return width, height

    @property
    def projection(self) -> Affine:
        """From the coordinates of its collision shapes to its image."""
        grid = self.tileset.record.child("grid")
        width, height = grid.integer("width"), grid.integer("height")
        if grid.text("orientation") != "isometric" or min(width, height) < 1:
            return IDENTITY
        return chained(
            translation(0, self.size[1] - height), isometric_projection(width, height, 1)
        )

    def drawn_in(self, box: Vec2, grid: Grid) -> Affine:
        """From its image to a box of this size, whose top left is the origin."""
        (width, height), settings = self.size, self.tileset.record
        scale = box[0] / width, box[1] / height
        if settings.text("fillmode") == "preserve-aspect-fit":
            scale = min(scale), min(scale)
        offset = settings.child("tileoffset")
        x = box[0] / 2 + offset.number("x") * scale[0]
        y = box[1] / 2 + offset.number("y") * scale[1]
        turn = flipping(self.flags & _HORIZONTAL, self.flags & _VERTICAL)
        if grid.turns_by_sixths:
            degrees = 60 * bool(self.flags & _DIAGONAL) + 120 * bool(self.flags & _THIRD_TURN)
            turn = chained(rotation(radians(degrees)), turn)
        elif self.flags & _DIAGONAL:
            # The image's sides swap, and its bottom left stays on that of the box.
            shift = (box[1] - box[0]) / 2
            x, y, turn = x + shift, y + shift, chained(turn, TRANSPOSE)
        centred = translation(-width / 2, -height / 2)
        return chained(translation(x, y), turn, scaling(*scale), centred)


def tile_of(gid: int, tilesets: Tilesets) -> Tile:
    number = gid & 0xFFFFFFFF & ~_FLAGS
    for first, tileset in tilesets:
        if first <= number:
            return Tile(tileset, number - first, gid & _FLAGS)
    raise ParseError(f"tile {number} belongs to no tile set; add the missing one to the map")


def is_tile(gid: int) -> bool:
    return bool(gid & 0xFFFFFFFF & ~_FLAGS)


class Library:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._templates: dict[tuple[Path, str], tuple[Record, Tilesets]] = {}

    def tilesets(self, entries: list[Record], folder: Path) -> Tilesets:
        found = [(entry.integer("firstgid", 1), self._tileset(entry, folder)) for entry in entries]
        return sorted(found, key=lambda item: item[0])[::-1]

    def resolved(self, record: Record, folder: Path, tilesets: Tilesets) -> tuple[Record, Tilesets]:
        """An object with what it takes from its template, and the tile sets that its gid means."""
        if not (source := record.text("template")):
            return record, tilesets
        if (folder, source) not in self._templates:
            with inside(f'the template "{source}"'):
                self._templates[folder, source] = self._template(required(folder, source))
        template, its_tilesets = self._templates[folder, source]
        replaced = ("id", "x", "y", *(SHAPE_KEYS if any(map(record.has, SHAPE_KEYS)) else ()))
        inherited = {key: value for key, value in template.fields.items() if key not in replaced}
        own = Record(inherited | record.fields)
        own.fields["properties"] = template.properties() | record.properties()
        return own, tilesets if record.has("gid") else its_tilesets

    def _template(self, path: Path) -> tuple[Record, Tilesets]:
        record = self._project.parsed(path, _read_template)
        if not record.has("object"):
            raise ParseError("it holds no object")
        entries = [record.child("tileset")] if record.has("tileset") else []
        return record.child("object"), self.tilesets(entries, path.parent)

    def _tileset(self, entry: Record, folder: Path) -> Tileset:
        source = entry.text("source")
        if not source or source.startswith((":/", "qrc:")):  # Built into Tiled, for automapping.
            return Tileset(entry, folder)
        with inside(f'the tile set "{source}"'):
            return self._project.parsed(required(folder, source), _read_tileset)


def _read_tileset(path: Path, project: Project) -> Tileset:
    record = parse_record(project.text(path))
    if record.text("type", "tileset") != "tileset" or not record.has("tilewidth"):
        raise ParseError("it is not a tile set")
    return Tileset(record, path.parent)


def _read_template(path: Path, project: Project) -> Record:
    return parse_record(project.text(path))
