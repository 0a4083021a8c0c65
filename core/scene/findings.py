"""What a check finds, in the one form that the list and every report share."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from types import MappingProxyType
from typing import Any, NamedTuple

from ..maths.linalg import Vec3
from .changes import Fix
from .collider import Collider, Place
from .node import Node


class Severity(StrEnum):
    ERROR = "error"
    """It fails a check."""
    NOTE = "note"


class Figure(NamedTuple):
    """What shows a fault, in the nodes' space: a flicker's patch, or the player at a spawn."""

    triangles: Sequence[tuple[Vec3, Vec3, Vec3]] = ()
    lines: Sequence[tuple[Vec3, Vec3]] = ()
    seen_from: Vec3 | None = None
    """A direction from the fault towards the open, where the rule knows one."""


class Finding(NamedTuple):
    code: str
    objects: tuple[str, ...]
    message: str
    details: Mapping[str, Any] = MappingProxyType({})
    """The keys that the JSON report adds for this code."""
    pair: tuple[Collider, ...] = ()
    nodes: tuple[Node, ...] = ()
    """Those that it is about; the first is the one to look at."""
    severity: Severity = Severity.ERROR
    fixes: tuple[Fix, ...] = ()
    """The likeliest first."""
    figure: Figure | None = None

    @property
    def labels(self) -> frozenset[str]:
        return frozenset([part.label for part in (*self.nodes, *self.pair)] or self.objects)


class Unread(NamedTuple):
    """A part of a level that the game has, and the check does not."""

    name: str
    """A node, or a file that several use."""
    reason: str
    place: Place | None = None
    bounds: tuple[float, ...] | None = None
    """As those of the scene's colliders. Without them it may lie anywhere."""
    may_collide: bool = True
