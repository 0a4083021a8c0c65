"""The few calls through which everything else sees a solid."""

from typing import Any, Protocol

from ..flat.overlaps import OverlapKind
from ..maths.linalg import Vec3
from .convex import SolidContact


class Solid(Protocol):
    @property
    def bounds(self) -> tuple[float, ...]:
        """Its least x, y and z, then its greatest."""
        ...

    def moved(self, offset: Vec3) -> "Solid": ...

    def measure(self, other: Any, floor: float) -> SolidContact | None: ...

    def is_same(self, other: Any, slack: float) -> bool: ...

    def kind_with(self, other: Any, slack: float) -> OverlapKind: ...

    def faces_up(self, least_cosine: float) -> list[tuple[Vec3, Vec3, Vec3]]: ...

    def reaches(self, point: Vec3, slack: float) -> bool: ...
