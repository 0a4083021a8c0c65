"""A level, in the one form that every reader makes and every rule and writer takes."""

from collections.abc import Callable, Mapping, Sequence
from enum import StrEnum
from typing import Any, NamedTuple

from ..maths.linalg import Vec3
from ..progress import Steps
from .collider import Collider
from .findings import Finding, Unread
from .settings import Settings
from .tree import Tree


class Source(StrEnum):
    BLENDER = "Blender"
    GLTF = "glTF"
    GODOT = "Godot"
    TILED = "Tiled"
    LIST = "collider list"


class Scene(NamedTuple):
    colliders: Sequence[Collider]
    """Of the level itself: helpers have none."""
    settings: Settings = Settings()
    """Its file's own, and then the user's."""
    y_down: bool = False
    """Whether it is in an editor's pixels with y down, as Tiled and Godot's 2D are."""
    problems: Sequence[Finding] = ()
    """What only the reader can find: above all a `bad_collider` for each that is broken."""
    warnings: Sequence[str] = ()
    tree: Tree = Tree()
    source: Source = Source.LIST
    is_solid: bool = False
    """Whether it is checked in 3D."""
    up: int = 2
    """The nodes' axis that points up: 2 in Blender, and 1 in glTF and Godot."""
    plane: tuple[int, int] = (0, 1)
    """The nodes' two axes that flat shapes lie on."""
    metre: float = 1.0
    """In the scene's units. In pixels, it is about a tile."""
    unread: Sequence[Unread] = ()
    choices: Sequence[str] = ()
    """What the reader chose for the user, and how to choose otherwise."""
    middle: Vec3 | None = None
    """Of a map that has a size, and whose origin is a corner."""
    figures: Callable[[], Steps[Sequence[Any]]] | None = None
    """What the symmetry check compares, where the reader knows more than its nodes say."""

    @property
    def upward(self) -> int:
        """The colliders' axis that points up: 2 or 1, or -1 where y points down."""
        if self.is_solid:
            return self.up
        return -1 if self.y_down else 1

    def with_settings(self, changes: Mapping[str, Any]) -> "Scene":
        return self._replace(settings=self.settings.with_changes(changes))
