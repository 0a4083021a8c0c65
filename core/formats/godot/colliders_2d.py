"""The 2D shapes that a scene's physics would hold, in the saved pose."""

from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import replace
from functools import cache
from math import atan2, dist

from ...errors import GeometryError, ParseError
from ...flat.outline.placing import Affine, shifted
from ...flat.predicates import Vec2
from ...flat.shapes import Shape
from ...maths.linalg import IDENTITY
from ...scene.collider import Collider, Place
from ...scene.grid import CellLayer, Piece
from ...scene.physics import Physics
from ..builder import NO_AREA
from ..figures import (
    DOWN,
    chained,
    halfway,
    heading,
    mapped,
    rotation,
    transformed,
    translation,
    untranslated,
)
from . import tiles_3, tiles_4
from .classes import SHAPES_2D, TILE_MAPS, VIEWPORTS, is_laid_out_at_run_time
from .reading import Body, Reading, body_of
from .resources import Fields, Link, UnsupportedError
from .shapes_2d import polygon_of, shape_of
from .tiles import Tile, TileLayer
from .transforms import affine_of
from .tree import MAX_NODES, instance
from .walk import Placed, walk

MAX_SCENE_CELLS = 10_000_000
# Pixels, for a scene with no tiles.
_USUAL_TILE = 32.0
# Pixels. Within this reach, no shape is past any limit.
_NEAR = 1e9


class FlatColliders:
    def __init__(self, reading: Reading) -> None:
        self._reading, self._builder = reading, reading.builder
        self._cells_by_size: Counter[float] = Counter()
        self._layers_of = cache(_layers_of)  # The instances of a scene share their fields.
        self._seen_above: set[Placed] = set()

    @property
    def tile_size(self) -> float:
        sizes = +self._cells_by_size
        return sizes.most_common(1)[0][0] if sizes else _USUAL_TILE

    def read(self) -> None:
        for placed in self._reading.nodes:  # Which grows by the scenes that tiles place.
            if placed.fields.type in SHAPES_2D:
                with self._reading.at(placed):
                    self._read_shape(placed)
            elif placed.fields.type in TILE_MAPS:
                with self._reading.at(placed):
                    self._read_tile_map(placed)

    def _read_shape(self, placed: Placed) -> None:
        fields, path = placed.fields, placed.path
        if not (body := self._reading.body_for(placed)):
            return
        if fields.type == "CollisionPolygon2D":
            try:
                shape = polygon_of(fields)
            except GeometryError as error:
                ring = [
                    mapped(point, affine_of(placed.world)) for point in fields.points("polygon")
                ]
                self._builder.refuse(path, error, placed.place, ring)
                return
        elif resource := fields.resource("shape"):
            shape = shape_of(resource)
        else:
            return
        transform = affine_of(placed.world)
        if placed.is_top_level or body.physics.node_type == "RigidBody2D":
            transform = chained(_simulated(body), affine_of(placed.local))
        if not (shape := shape and _under(shape, transform)):
            self._builder.leave_out(path, NO_AREA)
            return
        physics = body.physics
        if fields.flag("one_way_collision"):
            direction = fields.vector("one_way_collision_direction", DOWN)
            physics = physics._replace(one_way=heading(direction, transform))
        self._doubt_ancestors(placed)
        self._builder.add(
            Collider(path, shape, "", body.layer, body.placed.path, None, physics, "", placed.place)
        )

    def _doubt_ancestors(self, placed: Placed) -> None:
        above = placed.parent
        while above and above not in self._seen_above:
            self._seen_above.add(above)
            if above.fields.type in VIEWPORTS:
                doubt = "may have a world of its own, but is checked with the rest"
                self._builder.warn(f'"{above.path}" {doubt}')
            elif is_laid_out_at_run_time(above.fields):
                doubt = "is laid out at run time, so its shapes may lie elsewhere"
                self._builder.warn(f'"{above.path}" {doubt}')
            above = above.parent

    def _read_tile_map(self, placed: Placed) -> None:
        fields = placed.fields
        if not (tile_set := fields.resource("tile_set")):
            if any(key.endswith(("tile_data", "tile_map_data")) for key in fields.names()):
                self._builder.warn(f'"{placed.path}" has no tile set, so its cells do not collide')
            return
        if tile_set.type != "TileSet" or tile_set.is_godot_3 != fields.is_godot_3:
            raise UnsupportedError("its tile set is not one of the same version of Godot")
        size = (
            fields.vector("cell_size", (64, 64))
            if fields.is_godot_3
            else tile_set.vector("tile_size", (16, 16))
        )
        a, b, _, c, d, _ = affine_of(placed.world)
        side = min(size) * abs(a * d - b * c) ** 0.5
        for layer, uses in self._layers_of(fields):
            self._cells_by_size[side if side > 0 else _USUAL_TILE] += len(layer.cells)
            if self._cells_by_size.total() > MAX_SCENE_CELLS:
                raise ParseError(f"it takes the scene over the limit of {MAX_SCENE_CELLS:,} cells")
            name = f"{placed.path}/{layer.name}" if layer.name else placed.path
            if self._builder.collides(name):
                place = placed.place._replace(layer=self._builder.unique(name))
                self._read_layer(layer, uses, placed, place)

    def _read_layer(
        self, layer: TileLayer, uses: Counter[Hashable], placed: Placed, place: Place
    ) -> None:
        transform = affine_of(placed.world)
        parent = body_of(placed.parent) if placed.fields.flag("collision_use_parent") else None
        tiles = {key: layer.tile(key) for key in uses}
        solid = {
            key: pieces
            for key, tile in tiles.items()
            if tile.shapes
            and (pieces := list(self._pieces(tile, transform, parent and parent.physics, place)))
        }

        def moved_origin(column: int, row: int) -> Vec2:
            return mapped(layer.origin(column, row), transform)

        origin = layer.origin if placed.world == IDENTITY else moved_origin
        if lacking := {key for key, tile in tiles.items() if not tile.exists}:
            cells = [cell for cell, key in layer.cells.items() if key in lacking]
            name = tiles[layer.cells[cells[0]]].name
            at = place._replace(cell=cells[0], position=origin(*cells[0]))
            step = int(placed.fields.is_godot_3)  # Its origins are corners.
            middles = (halfway(origin(x, y), origin(x + step, y + step)) for x, y in cells)
            self._builder.refuse_cells(
                name, len(cells), at, middles, dist(origin(0, 0), origin(1, 0))
            )
        if solid:
            self._doubt_ancestors(placed)
            held = {key: (placed.line, pieces) for key, pieces in solid.items()}
            self._builder.add_cells(
                CellLayer(place.layer, origin, placed.path, parent.placed.path if parent else ""),
                [(pieces, uses[key]) for key, pieces in solid.items()],
                ((at, held[key]) for at, key in layer.cells.items() if key in held),
            )
        if scenes := {key: tile.scene for key, tile in tiles.items() if tile.scene}:
            for cell, key in layer.cells.items():
                if key in scenes:
                    link, flips = scenes[key]
                    at = chained(transform, translation(*layer.origin(*cell)), flips)
                    self._place_scene(link, at, placed, "{} ({}, {})".format(place.layer, *cell))

    def _pieces(
        self, tile: Tile, transform: Affine, parent: Physics | None, place: Place
    ) -> Iterator[Piece]:
        name, linear = f"{place.layer}: {tile.name}", untranslated(transform)
        is_plain = linear == (1, 0, 0, 0, 1, 0)
        for make_shape, own, physics, one_way in tile.shapes:
            try:
                shape = make_shape()
                shape = shape and _under(shape, own if is_plain else chained(linear, own))
            except (GeometryError, UnsupportedError) as error:
                self._builder.refuse(name, error, place)
                continue
            if shape:
                direction = one_way and heading(DOWN, chained(linear, one_way))
                physics = (parent or physics)._replace(one_way=direction)
                yield self._builder.piece(tile.name, shape, physics)
            else:
                self._builder.leave_out(name, NO_AREA)

    def _place_scene(self, link: Link, at: Affine, layer: Placed, cell_name: str) -> None:
        """The scene hangs from a stand-in for its cell, which is no node of the level."""
        root, nodes = instance(link).root, self._reading.nodes
        above: Placed | None = layer
        while above:
            if above.node.document.path == root.document.path:
                raise ParseError(f"{root.document.path.name} holds itself as a tile")
            above = above.parent
        if len(nodes) + root.size > MAX_NODES:
            raise ParseError(f"its tiles take the scene over the limit of {MAX_NODES:,} nodes")
        a, b, x, c, d, y = at
        cell = replace(layer, world=((a, b, 0.0, x), (c, d, 0.0, y), *IDENTITY[2:]), children={})
        root = root.copy(root.document)
        root.prefab = link.name
        added = walk(root, cell, f"{cell_name}/{root.name}")
        added[0].parent, added[0].local, added[0].is_top_level = layer, added[0].world, True
        nodes += added


def _under(shape: Shape, transform: Affine) -> Shape | None:
    """Most are only moved, which takes far less."""
    a, b, x, c, d, y = transform
    if a == d == 1 and b == c == 0 and max(map(abs, (x, y, *shape.bounds))) < _NEAR:
        return shifted(shape, (x, y)) if x or y else shape
    return transformed(shape, transform)


def _simulated(body: Body) -> Affine:
    """A rigid body loses its scale, and keeps the direction of its x axis."""
    a, _, x, c, _, y = transform = affine_of(body.placed.world)
    if body.physics.node_type == "RigidBody2D":
        return chained(translation(x, y), rotation(atan2(c, a)))
    return transform


def _layers_of(node: Fields) -> list[tuple[TileLayer, Counter[Hashable]]]:
    """Each with how many of its cells hold each tile."""
    tile_set = node.resource("tile_set")
    layers = (tiles_3 if node.is_godot_3 else tiles_4).layers_of(node, tile_set) if tile_set else ()
    return [(layer, Counter(layer.cells.values())) for layer in layers]
