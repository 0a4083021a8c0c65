"""An edit as changes to nodes. Each source carries them out in its own way."""

from typing import NamedTuple

from ..maths.linalg import Matrix, Vec3
from .node import Node


class Delete(NamedTuple):
    """With all below it."""

    node: Node


class Move(NamedTuple):
    """With all below it."""

    node: Node
    offset: Vec3
    """In the world."""


class Put(NamedTuple):
    """With all below it."""

    node: Node
    world: Matrix


class Unscale(NamedTuple):
    """Repair: its stretch, shear and mirror go into its shapes, and nothing moves."""

    node: Node


Change = Delete | Move | Put | Unscale


class Fix(NamedTuple):
    label: str
    """What it does and to what, for a button: 'Delete "Crate.001"'."""
    changes: tuple[Change, ...]
    is_safe: bool = False
    """Whether the game plays as meant afterwards, provided that nothing names a deleted node."""
