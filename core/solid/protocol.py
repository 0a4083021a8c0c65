"""The few calls through which everything else sees a solid."""

from typing import Any, NamedTuple, Protocol

from ..flat.overlaps import OverlapKind
from ..maths.linalg import Vec3
from .convex import SolidContact
from .mesh import Triangles


class Hit(NamedTuple):
    distance: float
    normal: Vec3
    """Of the face's front, whichever side was hit."""
    point: Vec3
    is_back: bool
    """Whether the ray came from behind the face, as it does from inside a solid."""


class Solid(Protocol):
    @property
    def bounds(self) -> tuple[float, ...]:
        """Its least x, y and z, then its greatest."""
        ...

    @property
    def is_convex(self) -> bool: ...

    @property
    def is_closed(self) -> bool:
        """Whether it has an inside. A sheet has none, nor has a room whose faces look inward."""
        ...

    @property
    def is_boundless(self) -> bool:
        """Whether it is a world boundary, of which the bounds hold only a part."""
        ...

    @property
    def triangle_count(self) -> int: ...

    def moved(self, offset: Vec3) -> "Solid": ...

    def measure(self, other: Any, floor: float) -> SolidContact | None:
        """None unless the depth is above `floor`. A negative one asks for gaps too."""
        ...

    def gap(self, other: Any, limit: float) -> SolidContact | None:
        """None beyond the limit. Its depth is minus their distance, and zero if they overlap."""
        ...

    def is_same(self, other: Any, slack: float) -> bool:
        """Of two whose bounds are the same."""
        ...

    def kind_with(self, other: Any, slack: float) -> OverlapKind: ...

    def ray(self, origin: Vec3, direction: Vec3, reach: float = ...) -> Hit | None:
        """The first place, within this distance, where the ray meets its surface."""
        ...

    def nearest(self, point: Vec3) -> Vec3:
        """On its surface, from inside too."""
        ...

    def holds(self, point: Vec3) -> bool: ...

    def reaches(self, point: Vec3, slack: float) -> bool:
        """Whether the point is inside, or this near to its surface."""
        ...

    def skin(self) -> tuple[Triangles, float]:
        """Its exact shape in the world: all within this radius of these points and triangles."""
        ...

    def triangles(self) -> list[tuple[Vec3, Vec3, Vec3]]:
        """Its surface in the world, anticlockwise from the front. A round one is faceted."""
        ...

    def faces_up(self, least_cosine: float, up: int = 2) -> list[tuple[Vec3, Vec3, Vec3]]:
        """The triangles whose normal has at least this much along that axis. A ball has none."""
        ...
