"""Deciding, before anything is changed, how each object's axes are to change.

An object's world matrix W becomes G·W·D. G is the mirror, or the identity for a repair. D changes
the object's own axes, and its inverse is baked into the data so that the look is G's doing alone.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, IntEnum, auto
from math import prod
from typing import NamedTuple

from bpy.types import Object

from ...core.frames import diagonal_of, has_shear, similarity_of, squaring, tidied
from ...core.level.audit import is_flat, is_stretched
from ...core.linalg import (
    FLIP_X,
    IDENTITY,
    Matrix,
    chain,
    column,
    determinant,
    diagonal,
    inverse,
    linear_part,
    translation_matrix,
)
from ...core.trs import decompose_affine
from ..scene.audit import audit_content
from ..scene.matrices import Places, lineage, parent_inverse
from ..scene.relations import children_by_parent, instanced_collection
from .bake.data import can_bake
from .bake.finishing import TAKES_NODES, ends_with_flip
from .channels import total_scale
from .placement import turns_or_scales


class Goal(Enum):
    BAKE = auto()
    POSE = auto()
    SCALE = auto()
    REPAIR = auto()


class Way(IntEnum):
    """The ways to get an object right, best first. After a failed check the next is tried."""

    NATIVE = auto()
    """The data and the settings of its modifiers are mirrored."""
    NODES = auto()
    """A last modifier transforms the result of the others."""
    FROZEN = auto()
    """The result of its modifiers becomes its mesh."""
    FLIP_ONLY = auto()
    """As NATIVE, but shear stays in the matrix."""
    NEGATIVE = auto()
    """Its axes stay as they are, at the price of a negative scale."""
    LEFT = auto()


@dataclass
class Approach:
    way: Way = Way.NATIVE
    pinned: bool = False
    """Its constraints and drivers are switched off, and their result is kept."""
    reason: str = ""


class Plan(NamedTuple):
    mirror: Matrix
    """G."""
    change: Matrix
    """D."""
    carried: Matrix
    """What happens to its local matrix from the parent's side."""
    way: Way
    keeps_content: bool = False
    """It instances objects that are all reflected with it, so it needs no mirrored collection."""

    @property
    def moves(self) -> bool:
        return self.mirror is not IDENTITY or self.change is not IDENTITY


class Planner:
    """Plans parents before their children."""

    def __init__(
        self,
        goal: Goal,
        mirrors: Mapping[Object, Matrix],
        places: Places,
        aligned: frozenset[Object],
    ) -> None:
        self._goal, self._mirrors, self._places, self._aligned = goal, mirrors, places, aligned
        self._children = children_by_parent(mirrors)
        self.plans: dict[Object, Plan] = {}

    def add(self, obj: Object, approach: Approach) -> None:
        mirror, carried, way = self._mirrors[obj], self._carried(obj), approach.way
        if self._goal is Goal.SCALE or way is Way.NEGATIVE:
            self.plans[obj] = Plan(mirror, IDENTITY, carried, way)
            return
        flip = FLIP_X if self._is_mirrored(obj) != (determinant(mirror) < 0) else IDENTITY
        if self._goal is Goal.POSE:
            self.plans[obj] = Plan(mirror, flip, carried, way)
        elif turn := self._turn_with_content(obj, flip, carried):
            self.plans[obj] = Plan(mirror, turn, carried, way, keeps_content=True)
        else:
            change = self._squared(obj, flip, carried) if way < Way.FLIP_ONLY else flip
            while change is not IDENTITY and not _can_serve(way, obj, change):
                way = Way(way + 1)
                change = (
                    change if way < Way.FLIP_ONLY else flip if way is Way.FLIP_ONLY else IDENTITY
                )
                approach.reason = approach.reason or f"{_kind(obj)} data cannot take the change"
            self.plans[obj] = Plan(mirror, change, carried, way)

    def _carried(self, obj: Object) -> Matrix:
        parent, mirror, places = obj.parent, self._mirrors[obj], self._places
        if parent is None:
            path = _path_followed(obj) if obj.constraints else None
            if path is None or path not in self._mirrors or self._goal is Goal.POSE:
                return mirror
            # Its channels are an offset from the path, as a child's are from its parent.
            flips = self._is_mirrored(path) != (determinant(self._mirrors[path]) < 0)
            return FLIP_X if flips and self._goal is not Goal.SCALE else IDENTITY
        above = self.plans.get(parent)
        if above is None or above.mirror != mirror:
            if mirror is IDENTITY:
                return IDENTITY
            anchor = places.anchor(obj)
            moved = chain(above.mirror, anchor, above.change) if above else anchor
            return chain(inverse(moved), mirror, anchor)
        # A bone or vertex that it hangs from moves with its owner's data only if that is baked.
        shift = (
            chain(places.world(parent), above.change, inverse(places.world(parent)))
            if (self._goal is Goal.POSE and obj.parent_type != "OBJECT")
            else IDENTITY
        )
        if obj.parent_type == "VERTEX":  # It takes the vertex's place, and none of its axes.
            anchor = places.anchor(obj)
            moved = translation_matrix(column(chain(mirror, shift, anchor), 3))
            return chain(inverse(moved), mirror, anchor)
        if above.change is IDENTITY:
            return IDENTITY
        if shift is not IDENTITY:
            return chain(inverse(places.anchor(obj)), inverse(shift), places.anchor(obj))
        if above.change == FLIP_X:
            # Three vertices give a frame whose Z is their normal, which the flip reverses.
            return diagonal(1.0, 1.0, -1.0) if obj.parent_type == "VERTEX_3" else FLIP_X
        return inverse(above.change)

    def _is_mirrored(self, obj: Object) -> bool:
        volume = determinant(self._places.world(obj))
        if volume and all(total_scale(obj)):
            return volume < 0
        signs = (
            v
            for link in lineage(obj)
            for v in (*total_scale(link), determinant(parent_inverse(link)))
        )
        return prod(-1 if value < 0 else 1 for value in signs) < 0

    def _turn_with_content(self, obj: Object, flip: Matrix, carried: Matrix) -> Matrix | None:
        content, mirror = instanced_collection(obj), self._mirrors[obj]
        if content is None or flip is IDENTITY or determinant(mirror) > 0 or content.library:
            return None
        turn = linear_part(mirror)
        if any(self._mirrors.get(member) != mirror for member in content.all_objects):
            return None
        local = chain(carried, self._places.local(obj), turn)
        fits = not has_shear(local) and not has_shear(chain(self._places.world(obj), turn))
        return turn if fits and (turn == FLIP_X or not turns_or_scales(obj)) else None

    def _squared(self, obj: Object, flip: Matrix, carried: Matrix) -> Matrix:
        """The flip, and whatever else rids the object of the shear that this edit answers for."""
        if self._goal is Goal.REPAIR:
            square = self._repair_squaring(obj, chain(self._places.world(obj), flip))
        elif similarity_of(carried) or has_shear(self._places.local(obj)):
            return flip
        else:
            local = chain(carried, self._places.local(obj), flip)
            square = squaring(local) if has_shear(local) and determinant(local) else IDENTITY
        # Keys of rotation and scale can follow a stretch along the axes, but no shear.
        if square is IDENTITY or (not diagonal_of(square) and turns_or_scales(obj)):
            return flip
        return tidied(chain(flip, square))

    def _repair_squaring(self, obj: Object, world: Matrix) -> Matrix:
        places, parts = self._places, decompose_affine(world)
        if is_flat(parts):
            return IDENTITY
        children = self._children.get(obj, ())
        shears_others = is_stretched(parts) and (
            any(has_shear(places.world(c)) or has_shear(places.local(c)) for c in children)
            or (bool(children) and has_shear(world))
            or any(found.code == "sheared" for found in audit_content(obj, places))
        )
        if obj in self._aligned and obj.parent:
            frame = linear_part(places.world(obj.parent))
            frame = chain(frame, squaring(frame, uniform=True)) if children else frame
            return chain(inverse(linear_part(world)), frame)
        return squaring(world, shears_others) if shears_others or has_shear(world) else IDENTITY


def _path_followed(obj: Object) -> Object | None:
    return next((c.target for c in obj.constraints if c.type == "FOLLOW_PATH" and not c.mute), None)


def _can_serve(way: Way, obj: Object, change: Matrix) -> bool:
    if way is Way.NODES:
        return obj.type in TAKES_NODES and (obj.type != "MESH" or bool(obj.modifiers))
    if way is Way.FROZEN:
        render_only = any(m.show_render and not m.show_viewport for m in obj.modifiers)
        return obj.type == "MESH" and bool(obj.modifiers) and not render_only
    if way is Way.NATIVE and change == FLIP_X and ends_with_flip(obj):
        return False
    return can_bake(obj, change)


def _kind(obj: Object) -> str:
    return "text" if obj.type == "FONT" else obj.type.lower()
