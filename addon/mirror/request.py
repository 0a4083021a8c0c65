"""What an edit is asked to do, and what it answers."""

from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, NamedTuple

from bpy.types import ID, Collection, Object

from ...core.maths.linalg import Matrix, diagonal
from ..notes import Note

FLIP_Y = diagonal(1.0, -1.0, 1.0)


class Goal(Enum):
    BAKE = auto()
    """The exact image with positive scale: a mirror goes into the data."""
    POSE = auto()
    """The image of its place and aim. Shapes stay as they are."""
    SCALE = auto()
    """The exact image, with a mirror left in the scale."""
    REPAIR = auto()
    """Nothing moves, and mirrors and shear go into the data."""

    @property
    def bakes(self) -> bool:
        return self in (Goal.BAKE, Goal.REPAIR)


@dataclass(frozen=True)
class Request:
    goal: Goal
    transforms: Mapping[Object, Matrix]
    """For each object, in world space: a mirror, a turn, a move, or any product of those."""
    duplicate: bool = False
    keep_modifiers: bool = False
    aligned: Set[Object] = frozenset()
    """To be repaired by taking their parent's axes."""
    bystanders: Set[Object] = frozenset()
    """Among the objects, those that are only checked, since they depend on the others."""
    in_prefab: bool = False
    """The objects are a new copy of a prefab, on which nothing outside may have a hold."""
    in_image: bool = False
    """That prefab is a mirrored duplicate's, so it shares none of those inside it either."""
    forward: str = "Y"
    """The axis that markers face along."""
    share_meshes: bool = False
    """A mesh that is its own mirror image stays as it is, and so does its texture."""
    apart: Set[Collection] = frozenset()
    """If given, duplicates go only into annexes of these, outside every scene, and get no names."""
    counterpart: Callable[[Any], Any] | None = None
    """For a prefab, or a material inside one: what duplicates show in its place."""
    leaves_out: Callable[[Object], bool] | None = None
    """Whether duplicates do without this part of a prefab."""
    places_signs: bool = True
    """False inside a prefab whose mirror only undoes its instancer's, so that no look changes."""


class Problem(Enum):
    SHAPE = auto()
    PLACE = auto()
    """The matrix is wrong, rather than the geometry."""


class Fault(NamedTuple):
    problem: Problem
    reason: str
    """Completes "because …", in the same words for every object with this cause."""
    detail: str = ""

    def note(self, name: str, outcome: str, warning: bool = True, advice: str = "") -> Note:
        text = ". ".join(filter(None, (f"{outcome}, because {self.reason}", advice)))
        return Note(name, text, warning, self.detail)


NO_PLACE = Fault(Problem.PLACE, "it or its parent has a scale of 0, or NaN in its transform")


@dataclass
class Result:
    images: dict[Object, Object] = field(default_factory=dict)
    """For each object that was served, its copy; or itself, if it was edited in place."""
    changed: set[Object] = field(default_factory=set)
    """The images that needed any change."""
    left: dict[Object, Fault] = field(default_factory=dict)
    """The objects that no rung serves. They are as they were, and have no copy."""
    fallen_back: dict[Object, Fault] = field(default_factory=dict)
    """Why the best way would not do, for the images where it would not."""
    notes: list[Note] = field(default_factory=list)
    axes: dict[Object, Matrix] = field(default_factory=dict)
    """How the axes changed, of the images that the best way served."""
    carriers: dict[Object, Object] = field(default_factory=dict)
    """For an image whose keys needed one, the empty that was made its parent."""
    annexes: dict[Collection, Collection] = field(default_factory=dict)
    """For a source's collection that could not take the duplicates, the one that has."""
    made: set[ID] = field(default_factory=set)
    """All that is new."""
