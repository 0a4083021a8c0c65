"""What counts as a finding in a level, and which pairs are excused."""

from typing import NamedTuple

from ..maths.tolerances import DEFAULT_TOLERANCE
from ..scene.physics import BodyKind
from .findings import Collider

NamePairs = frozenset[tuple[str, str]]
"""Each pair in sorted order."""


class Rules(NamedTuple):
    tolerance: float = DEFAULT_TOLERANCE
    allowance: float = 0.0
    """Added to the tolerance per unit of distance from the origin."""
    gap_width: float = 0.0
    """Cracks narrower than this are findings. Zero looks for none."""
    ignore_same_body: bool = False
    ignore_apart: bool = False
    """Whether to excuse pairs that share no depth along the plane's normal."""
    allowed_layers: NamePairs = frozenset()
    accepted: NamePairs = frozenset()
    """By name, so with all their parts."""
    accepted_parts: NamePairs = frozenset()
    """By label."""
    step_height: float = 0.0
    """Ledges lower than this are findings. Zero looks for none."""
    ignore_areas: bool = False
    ignore_masked: bool = False
    """Whether to excuse pairs of which neither has the other's layer in its mask."""

    def excuses(self, a: Collider, b: Collider) -> bool:
        return (
            (self.ignore_same_body and a.body == b.body != "")
            or (min(a.layer, b.layer), max(a.layer, b.layer)) in self.allowed_layers
            or (min(a.name, b.name), max(a.name, b.name)) in self.accepted
            or (min(a.label, b.label), max(a.label, b.label)) in self.accepted_parts
            or (self.ignore_apart and not a.solid and self.apart_in_depth(a, b))
            or (self.ignore_areas and BodyKind.AREA in (a.physics.kind, b.physics.kind))
            or (self.ignore_masked and not a.physics.meets(b.physics))
        )

    @property
    def excuses_any(self) -> bool:
        switches = (self.ignore_same_body, self.ignore_apart, self.ignore_areas, self.ignore_masked)
        return any((*switches, self.allowed_layers, self.accepted, self.accepted_parts))

    def slack_between(self, a: Collider, b: Collider) -> float:
        bounds = (
            a.solid.bounds + b.solid.bounds
            if a.solid and b.solid
            else a.shape.bounds + b.shape.bounds
        )
        return self.slack(max(map(abs, bounds)))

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
