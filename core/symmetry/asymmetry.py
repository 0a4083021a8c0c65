"""One way in which a level is not symmetric, and the words for it."""

from collections.abc import Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple, Protocol

from ..maths.linalg import Vec3
from ..maths.symmetry import Symmetry
from ..scene.findings import Finding
from ..solid.boxes import Box, center_of
from .orbits import Figure
from .patches import Patch

CODE = "asymmetric"
OFFSET, SHAPE, MISSING = "offset", "shape", "missing"
FACING, COLLISION, MARKER, LIGHT = "facing", "collision", "marker", "light"


class Piece(Figure, Protocol):
    """A figure that can tell how badly it fits."""

    @property
    def has_area(self) -> bool: ...

    @property
    def is_convex(self) -> bool: ...

    def gap(self, other: Any) -> float:
        """The least slack with which the two would fit."""
        ...

    def is_congruent(self, other: Any, slack: float) -> bool:
        """Whether it seems to have the same shape and size, wherever it is."""
        ...

    def is_flipped(self, other: Any, slack: float) -> bool:
        """Of two that fit: whether some of their faces look opposite ways."""
        ...

    def direction(self, axis: int) -> Vec3:
        """Of one of its own axes."""
        ...

    def patches(self, box: Box | None = None) -> Iterable[Patch]:
        """Its triangles: all, or at least those that meet a box."""
        ...

    def holds(self, point: Vec3) -> bool: ...


class Asymmetry(NamedTuple):
    kind: str
    first: Piece
    second: Piece | None
    """What is near the first one's image: another figure, itself, or nothing."""
    turns: tuple[int, ...]
    """Those that take the first to where a counterpart should be."""
    distance: float = 0.0
    is_shifted: bool = False
    """Moving the second would do, without a turn."""
    peers: Mapping[str, int] = MappingProxyType({})
    """By name, the first and those that match it, each with its turn."""
    sentence: str = ""
    """Of two that have one place and shape: how they differ, with {0} and {1} for their names."""
    part: Box | None = None
    """Where only this part is at fault, and the rest is the image of other objects."""
    props: tuple[str, ...] = ()
    """What to name, where that is not the figures' own objects."""

    @property
    def objects(self) -> tuple[str, ...]:
        own = (figure.owner.name for figure in (self.first, self.second) if figure)
        return tuple(dict.fromkeys(self.props or own))

    def finding(self, symmetry: Symmetry, dimensions: int = 3) -> Finding:
        box = self.part or self.first.under(symmetry.transforms[self.turns[0]]).box
        place = center_of(box)[:dimensions]
        details = {"kind": self.kind, "point": place, "turns": self.turns}
        if self.kind in (OFFSET, SHAPE):
            details["distance"] = self.distance
        if self.part:
            details["in_part"] = True
        return Finding(CODE, self.objects, self._message(place), details)

    def _message(self, place: Sequence[float]) -> str:
        names = [f'"{name}"' for name in self.objects]
        first, second = names[0], names[-1]
        amount = f"{self.distance:.3g}"
        if self.sentence:
            return self.sentence.format(first, second)
        if self.kind == MISSING:
            digits = 2 if self.part else 3  # A part ends a tolerance short.
            where = ", ".join(f"{round(value, digits) + 0.0:.10g}" for value in place)
            subject = f"a part of {first}" if self.part else first
            if self.first.owner.is_second_shape and not self.props:
                subject = f"the collider of {first}"
            others = len(self.turns) - 1
            more = f", nor in {others} more of the parts" if others else ""
            return f"{subject} has no counterpart at ({where}){more}"
        if first == second and self.is_shifted:
            return f"{first} is off the middle by {amount}"
        if first == second:
            return f"{first} stands in the middle, and differs from its own image by {amount}"
        if self.part:
            return f"{first} differs from its counterpart, which is a part of {second}"
        if self.kind == SHAPE:
            return f"{first} and {second} are shaped differently, by up to {amount}"
        turned = "" if self.is_shifted else "turned differently, and "
        return f"{first} and {second} are {turned}off by {amount}"
