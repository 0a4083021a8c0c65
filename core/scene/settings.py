"""What counts as a finding in a level, and which pairs are excused."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ..maths.symmetry import Symmetry
from ..maths.tolerances import DEFAULT_TOLERANCE, SYMMETRY_TOLERANCE
from .collider import Collider
from .node import Node
from .physics import BodyKind

NamePairs = frozenset[tuple[str, str]]
"""Each pair in sorted order."""

ENGINE_EXCUSES = ("ignore_same_body", "ignore_areas", "ignore_masked")
"""The settings by which a physics engine itself lets shapes overlap."""


def name_pairs(pairs: Iterable[Sequence[str]]) -> NamePairs:
    return frozenset((min(a, b), max(a, b)) for a, b in pairs)


class Settings(NamedTuple):
    tolerance: float = DEFAULT_TOLERANCE
    allowance: float = 0.0
    """Added to the tolerance per unit of distance from the origin."""
    gap_width: float = 0.0
    """Cracks narrower than this are findings. With zero, only floors are searched."""
    ignore_same_body: bool = False
    ignore_apart: bool = False
    """Whether to excuse pairs that share no depth along the plane's normal."""
    allowed_layers: NamePairs = frozenset()
    accepted: NamePairs = frozenset()
    """By name, so with all their parts."""
    accepted_parts: NamePairs = frozenset()
    """By label."""
    step_height: float = 0.0
    """Ledges lower than this are findings. With zero, only floors are searched."""
    ignore_areas: bool = False
    ignore_masked: bool = False
    """Whether to excuse pairs of which neither has the other's layer in its mask."""
    all_pairs: bool = False
    """Whether a check lists every overlap of two shapes, as Flag Overlaps does."""
    strict: bool = False
    """Whether notes are errors."""
    ignore: frozenset[str] = frozenset()
    """The codes that are switched off."""
    ignore_objects: tuple[str, ...] = ()
    """Patterns for the objects that are excused, with all below them."""
    accepted_findings: frozenset[tuple[str, frozenset[str]]] = frozenset()
    """Each is a code, with the labels that a finding of it may have."""
    symmetry: Symmetry | None = None
    symmetry_tolerance: float = SYMMETRY_TOLERANCE
    options: Mapping[str, Any] | None = None
    """The values of the rules' other options, by key."""

    def with_changes(self, changes: Mapping[str, Any]) -> "Settings":
        own = {key: value for key, value in changes.items() if key in self._fields}
        if others := {key: value for key, value in changes.items() if key not in own}:
            own["options"] = {**(self.options or {}), **others}
        return self._replace(**own)

    def option(self, key: str, default: float) -> float:
        return (self.options or {}).get(key) or default

    def accepts(self, a: Collider | Node, b: Collider | Node) -> bool:
        return (min(a.name, b.name), max(a.name, b.name)) in self.accepted or (
            min(a.label, b.label),
            max(a.label, b.label),
        ) in self.accepted_parts

    def accepts_finding(self, code: str, labels: frozenset[str]) -> bool:
        return any(code == own and labels <= known for own, known in self.accepted_findings)

    def excuses(self, a: Collider, b: Collider) -> bool:
        return bool(
            (self.ignore_same_body and a.body == b.body != "")
            or (self.ignore_masked and not a.physics.meets(b.physics))
            or (self.ignore_areas and BodyKind.AREA in (a.physics.kind, b.physics.kind))
            or (self.allowed_layers and (*sorted((a.layer, b.layer)),) in self.allowed_layers)
            or ((self.accepted or self.accepted_parts) and self.accepts(a, b))
            or (self.ignore_apart and not a.solid and self.apart_in_depth(a, b))
        )

    @property
    def excuses_any(self) -> bool:
        switches = (self.ignore_same_body, self.ignore_apart, self.ignore_areas, self.ignore_masked)
        return any((*switches, self.allowed_layers, self.accepted, self.accepted_parts))

    def slack_between(self, a: Collider, b: Collider) -> float:
        return self.slack(max(map(abs, a.shape.bounds + b.shape.bounds)))

    def slack(self, distance_from_origin: float) -> float:
        return self.tolerance + self.allowance * distance_from_origin

    def apart_in_depth(self, a: Collider, b: Collider) -> bool:
        if not (a.span and b.span):
            return False
        slack = self.slack(max(map(abs, a.span + b.span)))
        shared = min(a.span[1], b.span[1]) - max(a.span[0], b.span[0])
        # A solid that stands on another is apart from it; a flat shape meets all that it touches.
        solid = min(a.span[1] - a.span[0], b.span[1] - b.span[0]) > slack
        return shared <= slack if solid else shared < -slack
