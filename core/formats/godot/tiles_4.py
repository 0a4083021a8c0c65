"""Godot 4's TileMapLayer, and the TileMap that came before it."""

import re
from collections.abc import Callable, Iterator
from functools import cache, partial

from ...flat.outline.placing import Affine
from ...flat.predicates import Vec2
from ...flat.shapes import Shape
from ...scene.physics import BodyKind, Physics
from ..drawn_rings import filled
from ..figures import IDENTITY, TRANSPOSE, chained, flipping
from .classes import bits_of
from .resources import Fields, UnsupportedError, kept
from .tiles import Tile, TileLayer, TileShape, cells_in, packed_integers

_HORIZONTAL, _VERTICAL, _TRANSPOSED = 4096, 8192, 16384
_EMPTY_SOURCE = 0xFFFF
_POLYGON = re.compile(r"(\d+:\d+/\d+)/(physics_layer_\d+/)(polygon_\d+/)points")
_LAYER = re.compile(r"layer_(\d{1,9})/tile_data")

# By `tile_layout`: from a cell to its place in cells, where it is the rows that are offset.
_LAYOUTS: tuple[Callable[[int, int], Vec2], ...] = (
    lambda x, y: (x + y % 2 / 2, y),
    lambda x, y: (x + (1 - y % 2) / 2, y),
    lambda x, y: (x + y / 2, y),
    lambda x, y: (x / 2, 2 * y + x),
    lambda x, y: ((x + y) / 2, y - x),
    lambda x, y: ((x - y) / 2, y + x),
)
# And where it is the columns.
_UPRIGHT_LAYOUTS: tuple[Callable[[int, int], Vec2], ...] = (
    lambda x, y: (x, y + x % 2 / 2),
    lambda x, y: (x, y + (1 - x % 2) / 2),
    lambda x, y: (2 * x + y, y / 2),
    lambda x, y: (x, y + x / 2),
    lambda x, y: (x + y, (y - x) / 2),
    lambda x, y: (x - y, (y + x) / 2),
)
# By `tile_shape` (square, isometric, half-offset, hexagon): how far apart the offset rows are.
_PITCHES = (1.0, 0.5, 1.0, 0.75)


def layers_of(node: Fields, tile_set: Fields) -> Iterator[TileLayer]:
    moving = node.flag("use_kinematic_bodies") or node.flag("collision_animatable")
    collides = node.flag("collision_enabled", True)
    if (key := (_Tiles, moving, collides)) not in tile_set.made:
        tile_set.made[key] = cache(_Tiles(tile_set, moving, collides).tile)
    tile = tile_set.made[key]
    origin = _centres(tile_set)
    if node.type == "TileMapLayer":
        if node.flag("enabled", True):
            yield TileLayer("", cells_in(_layer_bytes(node), "4H"), origin, tile)
        return
    numbers = sorted(int(match[1]) for key in node.names() if (match := _LAYER.fullmatch(key)))
    if node.value("tile_data") or (numbers and node.integer("format", 2) != 2):
        raise UnsupportedError("its cells are in an older format; save the scene again in Godot 4")
    for number in numbers:
        if node.flag(f"layer_{number}/enabled", True):
            name = node.value(f"layer_{number}/name") or f"Layer {number}" * (len(numbers) > 1)
            cells = cells_in(packed_integers(node, f"layer_{number}/tile_data"), "4H")
            yield TileLayer(str(name), cells, origin, tile)


def _layer_bytes(node: Fields) -> bytes:
    data = node.packed_bytes("tile_map_data")
    if any(data[:2]):
        raise UnsupportedError("its cells are in a newer format; update Spirit Level to read them")
    return data[2:]


def _centres(tile_set: Fields) -> Callable[[int, int], Vec2]:
    width, height = tile_set.vector("tile_size", (16, 16))
    shape, layout = tile_set.integer("tile_shape"), tile_set.integer("tile_layout")
    if not shape:
        return lambda x, y: ((x + 0.5) * width, (y + 0.5) * height)
    if shape not in range(len(_PITCHES)) or layout not in range(len(_LAYOUTS)):
        raise UnsupportedError("the shape or layout of its tiles is unknown")
    upright = tile_set.integer("tile_offset_axis")
    arrange = (_UPRIGHT_LAYOUTS if upright else _LAYOUTS)[layout]
    across, down = (_PITCHES[shape], 1.0) if upright else (1.0, _PITCHES[shape])

    def centre(column: int, row: int) -> Vec2:
        x, y = arrange(column, row)
        return (x * across + 0.5) * width, (y * down + 0.5) * height

    return centre


class _Tiles:
    def __init__(self, tile_set: Fields, moving: bool, collides: bool) -> None:
        self._tile_set, self._collides = tile_set, collides
        self._kind = BodyKind.MOVING if moving else BodyKind.STATIC
        self._node_type = "AnimatableBody2D" if moving else ""
        self._source = cache(lambda number: tile_set.resource(f"sources/{number}"))

    def tile(self, cell: tuple[int, int, int, int]) -> Tile:
        source_id, x, y, flagged = cell
        alternative = flagged & ~(_HORIZONTAL | _VERTICAL | _TRANSPOSED)
        key = f"{x}:{y}/{alternative}"
        name = f"source {source_id} tile {key}"
        transform, source = _turn(flagged - alternative), self._source(source_id)
        if source is None:
            return Tile(name, exists=source_id == _EMPTY_SOURCE)
        if source.type == "TileSetScenesCollectionSource":
            scene = source.link(f"scenes/{alternative}/scene")
            return Tile(name, scene=scene and (scene, transform), exists=bool(scene))
        polygons = _polygons_by_tile(source).get(key, ())
        shapes = [
            TileShape(
                cache(partial(_polygon, source, f"{key}/{layer}{polygon}points")),
                transform,
                Physics(self._kind, *bits_of(self._tile_set, layer), None, self._node_type),
                IDENTITY if source.flag(f"{key}/{layer}{polygon}one_way") else None,
            )
            for layer, polygon in polygons
            if self._collides
        ]
        return Tile(name, shapes, exists=bool(polygons) or key in source.names())


@cache
def _turn(flags: int) -> Affine:
    flips = flipping(flags & _HORIZONTAL, flags & _VERTICAL)
    return chained(flips, TRANSPOSE) if flags & _TRANSPOSED else flips


def _polygon(source: Fields, key: str) -> Shape | None:
    return filled(source.points(key))


@kept
def _polygons_by_tile(source: Fields) -> dict[str, list[tuple[str, str]]]:
    polygons: dict[str, list[tuple[str, str]]] = {}
    for key in sorted(key for key in source.names() if key.endswith("points")):
        if match := _POLYGON.fullmatch(key):
            polygons.setdefault(match[1], []).append((match[2], match[3]))
    return polygons
