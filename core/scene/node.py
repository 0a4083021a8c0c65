"""The nodes of a level's tree, as every reader makes them."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from ..maths.linalg import IDENTITY, Matrix, Vec3, column
from ..solid.mesh import Mesh
from .collider import Collider, Place, label_of


class Role(StrEnum):
    SCENERY = "scenery"
    """Also what only groups, lights or marks something."""
    MOVING = "moving body"
    AREA = "area"
    SPAWN = "spawn"
    HELPER = "helper"
    """No part of the level: a Boolean's cutter, an unused kit piece, what no engine imports."""


class Material(NamedTuple):
    key: Hashable = ""
    """Equal for materials that look the same."""
    is_plain: bool = True
    """Whether it looks the same all over: it has no texture, vertex colors or shader."""
    is_two_sided: bool = False
    is_see_through: bool = False
    follows_uvs: bool = False
    """Whether its look at a point depends on nothing but the mesh's UVs there."""


UVs = Callable[[int], Sequence[Sequence[float]]]
"""Gives those of a triangle's corners, or none."""


class Drawing(NamedTuple):
    mesh: Mesh
    materials: tuple[Material, ...] = (Material(),)
    """By slot."""
    is_shown: bool = True
    """False where the player never sees it: it or an ancestor is hidden, or it only collides."""
    uvs: UVs | None = None


class Light(NamedTuple):
    """It shines along its own -Z."""

    kind: str
    """Point, spot, area or sun, in lower case."""
    power: float
    cone: float = 0.0
    """The whole angle, in radians."""
    reach: float = 0.0


# Pyright holds it read-only. Freezing it at run time too would make each one four times as dear.
@dataclass(frozen=TYPE_CHECKING, slots=True, eq=False, repr=False)
class Node:
    """In 2D the matrices hold z as it is. A layer of tiles or cells is one node."""

    name: str
    """As findings name it: an object's name, or a Godot node's path. With `part`, it is unique."""
    parent: "Node | None" = None
    local: Matrix = IDENTITY
    world: Matrix = IDENTITY
    role: Role = Role.SCENERY
    """The shapes and meshes below a body, and all below a helper, have its role too."""
    part: str = ""
    """Inside an instance that its editor cannot open, as in Blender: the path below `name`."""
    kind: str = ""
    """Its editor's word: a Godot class, a Blender type, or Tiled's class."""
    place: Place | None = None
    prefab: str = ""
    """What it is an instance of: a collection, a scene file or a template. Its parts lie below."""
    is_inherited: bool = False
    """Whether a prefab brings it, so that it is edited there."""
    drawing: Drawing | None = None
    colliders: Sequence[Collider] = ()
    """The very objects that are among the scene's."""
    shape_kind: str = ""
    """Of an engine's own shape: box, sphere, capsule, cylinder, hull, triangles or other."""
    is_body: bool = False
    """Whether it is an engine's body or area, or is marked as one."""
    is_animated: bool = False
    """Whether keys, a constraint or a path move it, so that its saved place says little."""
    traits: Hashable = None
    """All else that its author set and that tells it from a twin: a script, a sprite, overrides,
    custom properties. Not its name, id, place, masks, or whether it collides."""
    scale: Vec3 | None = None
    """As it is stored, where that may hold signs that its matrix does not show."""
    ignored: frozenset[str] = frozenset()
    """The codes that are excused on it and on all below it; "all" excuses every one."""
    image_of: str = ""
    """Of a copy that Symmetrize keeps: its source's name."""
    light: Light | None = None
    is_sprite: bool = False
    """Whether it is seen though it has no mesh: a sprite, tiles or particles."""
    is_layer: bool = False
    """Whether it shows all below it in a way of its own: in an order, a tint or a parallax."""
    script: Callable[[], str] | None = None
    """Of a node that has one: it gives the text, or none if that cannot be read."""

    def __repr__(self) -> str:
        return f"Node({self.label!r})"

    @property
    def label(self) -> str:
        return label_of(self.name, self.part)

    @property
    def position(self) -> Vec3:
        return column(self.world, 3)

    def lineage(self) -> Iterator["Node"]:
        """Itself, then its ancestors."""
        node: Node | None = self
        while node:
            yield node
            node = node.parent
