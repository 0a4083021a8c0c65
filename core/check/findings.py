"""What a check finds, in the one form that the list and every report share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import dist
from types import MappingProxyType
from typing import Any, NamedTuple, Protocol

from ..flat.overlaps import OverlapKind
from ..flat.predicates import Vec2
from ..flat.shapes import Shape
from ..maths.linalg import Vec3
from ..scene.physics import STATIC, Physics
from ..solid.convex import SolidContact

COLLIDER_CODES = ("overlap", "gap", "step", "bad_collider")
TRANSFORM_CODES = ("mirrored", "sheared", "zero_scale")
CODES = (*COLLIDER_CODES, *TRANSFORM_CODES, "asymmetric")
PART_SEPARATOR = " > "


def label_of(name: str, part: str) -> str:
    return name + PART_SEPARATOR + part if part else name


class Solid(Protocol):
    """A collider in 3D. Meshes need more than the standard library, so the caller brings these."""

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


class Place(NamedTuple):
    """Where a collider of a Tiled map or a Godot scene is found in its editor and its file."""

    line: int
    """In the level's own file, even where an instanced scene or a tile set holds the shape."""
    position: Vec2
    """Of the node, cell or object, in the editor's pixels."""
    node: str = ""
    layer: str = ""
    cell: tuple[int, int] | None = None
    object_id: int | None = None

    def record(self) -> dict[str, Any]:
        """As the JSON report has it."""
        return {key: value for key, value in self._asdict().items() if value not in ("", None)}


class Collider(NamedTuple):
    name: str
    """The object's name. Instances carry their instancer's."""
    shape: Shape
    part: str = ""
    """Which of an instancer's instances this is."""
    layer: str = ""
    body: str = ""
    span: tuple[float, float] | None = None
    """Its least and greatest position along the plane's normal."""
    solid: Solid | None = None
    """In a check in 3D, where `shape` is only the hull of its footprint."""
    physics: Physics = STATIC
    tile: str = ""
    """Colliders of one level that name the same tile differ only by a translation."""
    place: Place | None = None

    @property
    def size(self) -> float:
        """The diagonal of its bounds."""
        bounds = self.solid.bounds if self.solid else self.shape.bounds
        return dist(bounds[: len(bounds) // 2], bounds[len(bounds) // 2 :])

    @property
    def label(self) -> str:
        return label_of(self.name, self.part)


class Finding(NamedTuple):
    code: str
    objects: tuple[str, ...]
    message: str
    details: Mapping[str, Any] = MappingProxyType({})
    """The keys that the JSON report adds for this code."""
    pair: tuple[Collider, ...] = ()


def report_order(finding: Finding) -> tuple[int, tuple[str, ...], str]:
    return CODES.index(finding.code), finding.objects, finding.message


@dataclass
class FileReport:
    path: str
    colliders: Sequence[Collider] = ()
    findings: list[Finding] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    error: str = ""
    """Why the file was not checked, or not all of it."""
    known: int = 0
    """How many findings a baseline excused."""
    axes: tuple[int, int] = (0, 1)
    """Of a check in 3D: the two that the colliders' shapes are drawn on."""
    y_down: bool = False

    @property
    def has_no_colliders(self) -> bool:
        """Not even unreadable ones, so that no finding would not mean a clean level."""
        return not self.colliders and all(f.code != "bad_collider" for f in self.findings)
