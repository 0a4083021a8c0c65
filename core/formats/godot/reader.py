"""A Godot scene as a level: the 2D shapes that its physics would hold, in the saved pose."""

from collections import Counter
from collections.abc import Hashable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ...errors import GeometryError, ParseError
from ...flat.outline.placing import Affine
from ...flat.predicates import Vec2
from ...flat.shapes import Shape
from ...scene.collider import Collider, Place
from ...scene.physics import Physics
from ...scene.scene import Scene
from ..builder import NO_AREA, CellLayer, LevelBuilder, Piece
from ..drawn_rings import filled
from ..figures import (
    DOWN,
    IDENTITY,
    chained,
    heading,
    mapped,
    transformed,
    translation,
    untranslated,
)
from ..linked_files import inside
from ..options import ReadOptions
from . import nodes, tiles_3, tiles_4
from .resources import Document, Fields, Project, UnsupportedError
from .tiles import Tile, TileLayer
from .tree import MAX_NODES, SHAPE_NODES, TILE_NODES, Node, Scenes

MAX_SCENE_CELLS = 10_000_000
_NO_BODY = "shapes whose parent is none of Godot's bodies or areas are left out"


def read_scene(text: str, path: Path, options: ReadOptions) -> Scene:
    return _SceneReader(Project(path).document(path, text), LevelBuilder(options)).read()


class _Body(NamedTuple):
    path: str
    physics: Physics
    layer: str


class _Visit(NamedTuple):
    """A node, and what it takes from those above it."""

    node: Node
    path: str
    line: int
    """In the level's own file: that of the node, or of the instance that brings it."""
    parents: Affine = IDENTITY
    body: _Body | None = None
    """Its parent, if that is a body or an area."""
    tile_scenes: tuple[Document, ...] = ()
    """The scenes that tile maps have placed on the way here."""


class _SceneReader:
    def __init__(self, document: Document, builder: LevelBuilder) -> None:
        self._document, self._builder = document, builder
        self._scenes = Scenes(builder.warn)
        self._root = self._scenes.root_of(document)
        self._node_count, self._cell_count = self._root.size, 0
        self._pending: list[_Visit] = []
        # The instances of a scene share their fields, and so all that is made from them.
        self._shape_of, self._polygon_of = cache(nodes.shape_of), cache(_polygon_of)
        self._layers_of = cache(_layers_of)

    def read(self) -> Scene:
        root = self._root
        name = f"/{root.name}" if root.name in root.children else root.name
        self._pending = [_Visit(root, name, root.line)] if root.matters else []
        while self._pending:
            visit = self._pending.pop()
            with inside(f'node "{visit.path}"'):
                self._visit(visit)
        return self._builder.level()

    def _visit(self, visit: _Visit) -> None:
        node, path, fields = visit.node, visit.path, visit.node.fields
        transform = nodes.global_transform(fields, visit.parents)
        place = Place(visit.line, mapped((0.0, 0.0), transform), path)
        try:
            if node.unsupported:
                raise UnsupportedError(node.unsupported)
            if fields.type in SHAPE_NODES:
                self._read_shape(visit, place)
            elif fields.type in TILE_NODES:
                self._read_tile_map(visit, transform, place)
        except (GeometryError, UnsupportedError) as error:
            self._builder.refuse(path, error, place)
        if fields.type in nodes.VIEWPORTS:
            self._builder.warn(
                f'"{path}" may have a world of its own, but is checked with the rest'
            )
        elif nodes.is_laid_out_at_run_time(fields):
            self._builder.warn(f'"{path}" is laid out at run time, so its shapes may lie elsewhere')
        physics = nodes.physics_of(fields)
        body = physics and _Body(path, physics, nodes.layer_of(fields))
        prefix = "" if node is self._root else f"{path}/"
        for child in reversed(node.children.values()):
            if child.matters:
                line = child.line if child.document is self._document and child.line else visit.line
                self._pending.append(
                    _Visit(child, prefix + child.name, line, transform, body, visit.tile_scenes)
                )

    def _read_shape(self, visit: _Visit, place: Place) -> None:
        fields = visit.node.fields
        if fields.flag("disabled"):
            return
        if not visit.body:
            # Also the child of a body whose class comes from an extension.
            self._builder.leave_out(visit.path, _NO_BODY)
            return
        body, physics, layer = visit.body
        if not self._builder.collides(f"{layer}/{visit.path}" if layer else visit.path):
            return
        if fields.type == "CollisionPolygon2D":
            shape = self._polygon_of(fields)
        elif resource := fields.resource("shape"):
            shape = self._shape_of(resource)
        else:
            return
        transform = chained(visit.parents, nodes.local_transform(fields))
        if not (shape := shape and transformed(shape, transform)):
            self._builder.leave_out(visit.path, NO_AREA)
            return
        if fields.flag("one_way_collision"):
            direction = fields.vector("one_way_collision_direction", DOWN)
            physics = physics._replace(one_way=heading(direction, transform))
        self._builder.add(
            Collider(visit.path, shape, "", layer, body, physics=physics, place=place)
        )

    def _read_tile_map(self, visit: _Visit, transform: Affine, place: Place) -> None:
        fields = visit.node.fields
        if not (tile_set := fields.resource("tile_set")):
            self._builder.warn(f'"{visit.path}" has no tile set, so its cells do not collide')
            return
        if tile_set.type != "TileSet" or tile_set.is_godot_3 != fields.is_godot_3:
            raise UnsupportedError("its tile set is not one of the same version of Godot")
        for layer, uses in self._layers_of(fields, tile_set):
            self._cell_count += len(layer.cells)
            if self._cell_count > MAX_SCENE_CELLS:
                raise ParseError(f"it takes the scene over the limit of {MAX_SCENE_CELLS:,} cells")
            name = f"{visit.path}/{layer.name}" if layer.name else visit.path
            if self._builder.collides(name):
                named = place._replace(layer=self._builder.unique(name))
                self._read_layer(layer, uses, visit, transform, named)

    def _read_layer(
        self,
        layer: TileLayer,
        uses: Counter[Hashable],
        visit: _Visit,
        transform: Affine,
        place: Place,
    ) -> None:
        parent = visit.body if visit.node.fields.flag("collision_use_parent") else None
        tiles = {key: layer.tile(key) for key in uses}
        solid = {
            key: list(self._pieces(tile, transform, parent and parent.physics, place))
            for key, tile in tiles.items()
        }

        def origin(column: int, row: int) -> Vec2:
            return mapped(layer.origin(column, row), transform)

        self._builder.add_cells(
            CellLayer(place.layer, origin, visit.path, parent.path if parent else ""),
            [(pieces, uses[key]) for key, pieces in solid.items()],
            ((*cell, visit.line, solid[key]) for cell, key in layer.cells.items() if solid[key]),
        )
        has_scenes = any(tile.scene for tile in tiles.values())
        for cell, key in layer.cells.items() if has_scenes else ():
            if scene := tiles[key].scene:
                root = self._scenes.instance(scene[0])
                parents = chained(transform, translation(*layer.origin(*cell)), scene[1])
                path = "{} ({}, {})/{}".format(place.layer, *cell, root.name)
                self._place_scene(_Visit(root, path, visit.line, parents, None, visit.tile_scenes))

    def _pieces(
        self, tile: Tile, transform: Affine, parent: Physics | None, place: Place
    ) -> Iterator[Piece]:
        name, linear = f"{place.layer}: {tile.name}", untranslated(transform)
        if not tile.exists:
            self._builder.warn(f'"{place.layer}" uses {tile.name}, which its tile set lacks')
        for make_shape, own, physics, one_way in tile.shapes:
            try:
                shape = make_shape()
                shape = shape and transformed(shape, chained(linear, own))
            except (GeometryError, UnsupportedError) as error:
                self._builder.refuse(name, error, place)
                continue
            if shape:
                direction = one_way and heading(DOWN, chained(linear, one_way))
                physics = (parent or physics)._replace(one_way=direction)
                yield self._builder.piece(tile.name, shape, physics)
            else:
                self._builder.leave_out(name, NO_AREA)

    def _place_scene(self, visit: _Visit) -> None:
        document = visit.node.document
        if document is self._document or document in visit.tile_scenes:
            raise ParseError(f"{document.path.name} holds itself as a tile")
        self._node_count += visit.node.size
        if self._node_count > MAX_NODES:
            raise ParseError(f"its tiles take the scene over the limit of {MAX_NODES:,} nodes")
        if visit.node.matters:
            self._pending.append(visit._replace(tile_scenes=(*visit.tile_scenes, document)))


def _layers_of(node: Fields, tile_set: Fields) -> list[tuple[TileLayer, Counter[Hashable]]]:
    """Each with how many of its cells hold each tile."""
    layers = (tiles_3 if node.is_godot_3 else tiles_4).layers_of(node, tile_set)
    return [(layer, Counter(layer.cells.values())) for layer in layers]


def _polygon_of(node: Fields) -> Shape | None:
    return None if node.integer("build_mode") else filled(node.points("polygon"))
