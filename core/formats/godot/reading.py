"""What the 2D and the 3D reader share: the level's nodes, its bodies, and what was left unread."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from ...errors import GeometryError, ParseError
from ...scene.findings import Unread
from ...scene.node import Drawing
from ...scene.physics import BodyKind, Physics
from ...solid.boxes import box_around
from ..builder import LevelBuilder
from ..gltf.fitting import placed_bounds
from ..options import ReadOptions
from .animation import node_path
from .classes import layer_of, physics_of
from .resources import Document, UnsupportedError
from .tree import tree_of
from .walk import Placed, walk

_NO_BODY = "shapes whose parent is none of Godot's bodies or areas are left out"
_REMOVE, _MAKE_STATIC = 0, 1

Bounds = tuple[float, ...]


class Body(NamedTuple):
    placed: Placed
    physics: Physics
    layer: str


def body_of(placed: Placed | None) -> Body | None:
    """None unless it is a body or an area that is in the physics space."""
    if not (placed and (physics := physics_of(placed.fields))):
        return None
    if not placed.is_processed:
        mode = placed.fields.integer("disable_mode")
        if mode == _REMOVE:
            return None
        if mode == _MAKE_STATIC and physics.kind is BodyKind.MOVING:
            physics = physics._replace(kind=BodyKind.STATIC, node_type="")
    return Body(placed, physics, layer_of(placed.fields))


class Reading:
    def __init__(self, document: Document, options: ReadOptions) -> None:
        self.document, self.builder = document, LevelBuilder(options)
        root, warnings = tree_of(document)
        for warning in warnings:
            self.builder.warn(warning)
        self.nodes = walk(root)
        self.drawings: dict[Placed, Drawing] = {}
        self.helpers: set[Placed] = set()
        """The nodes that are no part of the level, with all below them."""
        self._joints = _joints_by_body(self.nodes)
        self._unread: dict[tuple[str, str], Unread] = {}

    @property
    def unread(self) -> list[Unread]:
        return list(self._unread.values())

    def leave_unread(
        self,
        placed: Placed,
        error: UnsupportedError,
        bounds: Bounds | None = None,
        may_collide: bool = True,
    ) -> None:
        """A file is named once, with bounds round all that use it."""
        name, place = error.file or placed.path, placed.place
        bounds = bounds or (error.bounds and placed_bounds(error.bounds, placed.world))
        may_collide = may_collide and not _is_carried(placed)
        if earlier := self._unread.get((name, str(error))):
            place = earlier.place
            if earlier.may_collide == may_collide:
                bounds = bounds and earlier.bounds and box_around((bounds, earlier.bounds))
            elif earlier.may_collide:
                return
        self._unread[name, str(error)] = Unread(name, str(error), place, bounds, may_collide)

    @contextmanager
    def at(self, placed: Placed, may_collide: bool = True) -> Iterator[None]:
        """What cannot be read costs the level this one node, unless its file is damaged."""
        try:
            yield
        except UnsupportedError as error:
            self.leave_unread(placed, error, None, may_collide)
        except GeometryError as error:
            self.builder.refuse(placed.path, error, placed.place)
        except ParseError as error:
            raise ParseError(f'node "{placed.path}": {error}') from None

    def body_for(self, shape: Placed) -> Body | None:
        """None where the shape does not collide, or is not on the chosen layers."""
        if shape.fields.flag("disabled"):
            return None
        parent = shape.parent
        if not (parent and parent.space is shape.space and physics_of(parent.fields)):
            # A scene of one shape is made to be put under a body. An unread scene may be one.
            if parent and not parent.node.is_opaque:
                self.builder.leave_out(shape.path, _NO_BODY)
            return None
        body = body_of(parent)
        if body and parent in self._joints:
            body = body._replace(physics=body.physics._replace(joints=self._joints[parent]))
        return body if body and self.is_chosen(f"{body.layer}/{shape.path}".lstrip("/")) else None

    def is_chosen(self, path: str) -> bool:
        return not self.builder.options.layers or self.builder.collides(path)


def _joints_by_body(nodes: list[Placed]) -> dict[Placed, frozenset[str]]:
    """Those that keep their two bodies from colliding, as they do unless told otherwise."""
    joints: dict[Placed, frozenset[str]] = {}
    for joint in (placed for placed in nodes if "Joint" in placed.fields.type):
        fields = joint.fields
        if fields.flag("disable_collision", fields.flag("exclude_nodes_from_collision", True)):
            paths = (node_path(fields.value(key)) for key in ("node_a", "node_b"))
            for body in filter(None, map(joint.at, filter(None, paths))):
                joints[body] = joints.get(body, frozenset()) | {joint.path}
    return joints


def _is_carried(placed: Placed | None) -> bool:
    """What an area or a moving body holds, such as a player's model, is no wall or floor."""
    while placed and not physics_of(placed.fields):
        placed = placed.parent
    physics = placed and physics_of(placed.fields)
    return bool(
        physics and physics.kind is not BodyKind.STATIC and "Animatable" not in physics.node_type
    )
