"""A collider: one geometry, flat or solid, at its place in the world."""

from math import dist
from typing import Any, Generic, NamedTuple, TypeVar

from ..flat.predicates import Bounds
from ..flat.shapes import Shape
from ..solid.protocol import Solid
from .physics import STATIC, Physics

PART_SEPARATOR = " > "

_Geometry = TypeVar("_Geometry", bound=Shape | Solid, covariant=True)


def label_of(name: str, part: str) -> str:
    return name + PART_SEPARATOR + part if part else name


class Place(NamedTuple):
    """Where something in a level's file is found, in that file and in its editor."""

    line: int
    """In the level's own file, even where an instanced scene or a tile set holds the thing."""
    position: tuple[float, ...]
    """Of the node, cell or object, in the editor's units."""
    node: str = ""
    layer: str = ""
    cell: tuple[int, ...] | None = None
    object_id: int | None = None

    def record(self) -> dict[str, Any]:
        """As the JSON report has it."""
        return {key: value for key, value in self._asdict().items() if value not in ("", None)}


class Collider(NamedTuple, Generic[_Geometry]):
    name: str
    """The object's name. Instances carry their instancer's."""
    shape: _Geometry
    """Those of one scene are all flat or all solid."""
    part: str = ""
    """Which of an instancer's instances this is."""
    layer: str = ""
    body: str = ""
    """Equal, and not empty, for the shapes of one body."""
    span: tuple[float, float] | None = None
    """Of a flat shape that stands for something in 3D: its extent along the line of sight."""
    physics: Physics = STATIC
    tile: str = ""
    """Colliders of one level that name the same tile differ only by a translation."""
    place: Place | None = None

    @property
    def solid(self) -> Solid | None:
        """Its shape, unless that is flat."""
        return None if isinstance(shape := self.shape, Shape) else shape

    @property
    def size(self) -> float:
        """The diagonal of its bounds."""
        bounds = self.shape.bounds
        return dist(bounds[: len(bounds) // 2], bounds[len(bounds) // 2 :])

    @property
    def label(self) -> str:
        return label_of(self.name, self.part)


def footprint(bounds: tuple[float, ...], up: int = 2) -> Bounds:
    """Flat bounds as they are, and those of a solid as seen from above."""
    if len(bounds) == 4:
        return bounds
    across = 1 if up == 2 else 2
    return bounds[0], bounds[across], bounds[3], bounds[across + 3]
