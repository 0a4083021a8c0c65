"""Choosing, before anything is changed, each object's D in the G·W·D of `core.edit.plan`."""

from collections.abc import Mapping
from functools import cached_property
from math import prod
from typing import Any, NamedTuple

from bpy.types import Object

from ...core.edit.plan import (
    carried_below,
    change_of,
    local_squaring,
    needs_flip,
    taking_axes,
    undoing,
    world_squaring,
)
from ...core.maths.axes import has_shear, similarity_of
from ...core.maths.linalg import (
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
from ...core.maths.trs import decompose_affine
from ...core.rules.transforms import is_flat, is_stretched
from ..scene.audit import audit_content
from ..scene.matrices import SceneMatrices, lineage, parent_inverse, total_scale
from ..scene.relations import children_by_parent, instanced_collection
from ..write.placement import turns_or_scales
from .bake.kinds import kind_of
from .flips import Flips
from .ladder import APPLY_MODIFIERS, PLACE, SHARE, Axes, Foothold, Rung, rungs_from
from .request import Fault, Goal, Problem, Request

_A_STRETCH = diagonal(2.0, 1.0, 1.0)


class Plan(NamedTuple):
    transform: Matrix
    """G."""
    change: Matrix
    """D."""
    carried: Matrix
    """What happens to its local matrix from the parent's side."""
    foothold: Foothold
    keeps_content: bool = False
    """It instances objects that are all reflected with it, so it needs no mirrored collection."""
    drops_signs: bool = False
    """A repair turns two negative axes into the half turn that they amount to."""

    @property
    def rung(self) -> Rung:
        return self.foothold.rung

    @property
    def moves(self) -> bool:
        return self.transform is not IDENTITY or self.change is not IDENTITY

    @property
    def acts(self) -> bool:
        """It moves, or must make up for a change of its parent's."""
        return self.moves or self.carried is not IDENTITY or self.drops_signs

    @property
    def uses_rung(self) -> bool:
        """Most rungs have nothing to do unless the axes change."""
        return self.change is not IDENTITY or self.rung is APPLY_MODIFIERS

    @property
    def baked(self) -> Matrix:
        """D's inverse."""
        change = self.change
        return change if change is IDENTITY or change is FLIP_X else undoing(change)


class Planner:
    """Plans parents before their children."""

    def __init__(
        self,
        request: Request,
        transforms: Mapping[Object, Matrix],
        matrices: SceneMatrices,
        flips: Flips,
    ) -> None:
        self._request, self._goal, self._flips = request, request.goal, flips
        self._transforms, self._matrices = transforms, matrices
        self.plans: dict[Object, Plan] = {}

    def add(self, obj: Object, at: Foothold) -> None:
        transform, carried = self._transforms[obj], self._carried(obj)
        if self._goal is Goal.SCALE or at.rung.axes is Axes.KEPT:
            self.plans[obj] = Plan(transform, IDENTITY, carried, at)
            return
        flip = IDENTITY
        if needs_flip(self._is_mirrored(obj), transform):
            flip = (at.rung is SHARE and self._flips.keeping_mesh(obj)) or self._flips.of(obj)
        if self._goal is Goal.POSE or at.rung is PLACE:
            self.plans[obj] = Plan(transform, flip, carried, at)
        elif turn := self._turn_with_content(obj, flip, carried):
            self.plans[obj] = Plan(transform, turn, carried, at, keeps_content=True)
        else:
            change, at = self._first_to_serve(obj, at, flip, carried)
            signed = self._goal is Goal.REPAIR and min(*obj.scale, *obj.delta_scale) < 0
            drops_signs = signed and at.rung.axes is not Axes.KEPT
            self.plans[obj] = Plan(transform, change, carried, at, drops_signs=drops_signs)

    @cached_property
    def _children(self) -> dict[Object, list[Object]]:
        return children_by_parent(self._transforms)

    def _first_to_serve(
        self, obj: Object, at: Foothold, flip: Matrix, carried: Matrix
    ) -> tuple[Matrix, Foothold]:
        squared = self._squared(obj, flip, carried) if at.rung.axes is Axes.SQUARED else flip
        changes = {Axes.SQUARED: squared, Axes.FLIPPED: flip, Axes.KEPT: IDENTITY}
        rung = next(
            rung
            for rung in rungs_from(at.rung)
            if changes[rung.axes] is IDENTITY
            or rung.can_serve(obj, changes[rung.axes], self._request)
        )
        if rung is not at.rung:
            label = kind_of(obj).label
            unfit = Fault(Problem.SHAPE, f"a mirror or shear cannot be applied to its {label}")
            at = Foothold(rung, at.pinned, at.fault or unfit)
        return changes[rung.axes], at

    def _carried(self, obj: Object) -> Matrix:
        parent, transform = obj.parent, self._transforms[obj]
        if parent is None:
            return self._carried_as_root(obj, transform)
        above = self.plans.get(parent)
        if above is not None and above.transform == transform:
            return self._carried_with_parent(obj, parent, above)
        if transform is IDENTITY:
            return IDENTITY
        anchor = self._matrices.anchor(obj)
        moved = chain(above.transform, anchor, above.change) if above else anchor
        return carried_below(transform, anchor, moved)

    def _carried_as_root(self, obj: Object, transform: Matrix) -> Matrix:
        path = _path_followed(obj) if obj.constraints else None
        if path is None or path not in self._transforms or self._goal is Goal.POSE:
            return transform
        # Its channels are an offset from the path, as a child's are from its parent.
        flips = needs_flip(self._is_mirrored(path), self._transforms[path])
        return FLIP_X if flips and self._goal is not Goal.SCALE else IDENTITY

    def _carried_with_parent(self, obj: Object, parent: Object, above: Plan) -> Matrix:
        matrices, shift = self._matrices, IDENTITY
        # A bone or vertex that it hangs from moves with its owner's data only if that is baked.
        if (self._goal is Goal.POSE or above.rung is PLACE) and obj.parent_type != "OBJECT":
            shift = chain(matrices.world(parent), above.change, inverse(matrices.world(parent)))
        if obj.parent_type == "VERTEX":  # It takes the vertex's place, and none of its axes.
            anchor = matrices.anchor(obj)
            moved = translation_matrix(column(chain(above.transform, shift, anchor), 3))
            return carried_below(above.transform, anchor, moved)
        if above.change is IDENTITY:
            return IDENTITY
        if shift is not IDENTITY:
            return chain(inverse(matrices.anchor(obj)), inverse(shift), matrices.anchor(obj))
        if above.change == FLIP_X and obj.parent_type == "VERTEX_3":
            # Three vertices give a frame whose Z is their normal, which the flip reverses.
            return diagonal(1.0, 1.0, -1.0)
        return above.baked

    def _is_mirrored(self, obj: Object) -> bool:
        volume = determinant(self._matrices.world(obj))
        if volume and all(total_scale(obj)):
            return volume < 0
        signs = (
            v
            for link in lineage(obj)
            for v in (*total_scale(link), determinant(parent_inverse(link)))
        )
        return prod(-1 if value < 0 else 1 for value in signs) < 0

    def _turn_with_content(self, obj: Object, flip: Matrix, carried: Matrix) -> Matrix | None:
        content, transform = instanced_collection(obj), self._transforms[obj]
        if content is None or flip is IDENTITY or determinant(transform) > 0 or content.library:
            return None
        if any(self._transforms.get(member) != transform for member in content.all_objects):
            return None
        turn = FLIP_X if linear_part(transform) == FLIP_X else inverse(linear_part(transform))
        local = chain(carried, self._matrices.local(obj), turn)
        fits = not has_shear(local) and not has_shear(chain(self._matrices.world(obj), turn))
        return turn if fits and (turn == FLIP_X or not turns_or_scales(obj)) else None

    def _squared(self, obj: Object, flip: Matrix, carried: Matrix) -> Matrix:
        """The flip, and whatever else rids the object of the shear that this edit answers for."""
        if self._goal is Goal.REPAIR:
            square = self._repair_squaring(obj, chain(self._matrices.world(obj), flip))
        elif similarity_of(carried) or has_shear(self._matrices.local(obj)):
            return flip
        else:
            square = local_squaring(chain(carried, self._matrices.local(obj), flip))
        return change_of(flip, square, square is not IDENTITY and turns_or_scales(obj))

    def _repair_squaring(self, obj: Object, world: Matrix) -> Matrix:
        parts = decompose_affine(world)
        if is_flat(parts):
            return IDENTITY
        if frame := self._frame_to_take(obj):
            return taking_axes(world, frame, obj in self._children)
        harms = is_stretched(parts) and self._shears_others(obj, world)
        return world_squaring(world, harms and _can_hold_stretch(obj))

    def _shears_others(self, obj: Object, world: Matrix) -> bool:
        children = self._children.get(obj, ())
        return (
            any(map(self._is_sheared, children))
            or (bool(children) and has_shear(world))
            or any(found.code == "sheared" for found in audit_content(obj, self._matrices))
        )

    def _is_sheared(self, obj: Object) -> bool:
        return has_shear(self._matrices.world(obj)) or has_shear(self._matrices.local(obj))

    def _frame_to_take(self, obj: Object) -> Matrix | None:
        """Its parent's axes, where those stay stretched and only taking them ends its shear."""
        parent = obj.parent
        if parent is None:
            return None
        above = self.plans.get(parent)
        frame = linear_part(
            chain(self._matrices.world(parent), above.change if above else IDENTITY)
        )
        if obj in self._request.aligned:
            return frame
        has_no_aim = obj.type == "MESH" or instanced_collection(obj)
        if not (above and has_no_aim and obj.parent_type == "OBJECT" and self._is_sheared(obj)):
            return None
        sound = determinant(frame) > 0 and not has_shear(frame)
        return frame if sound and is_stretched(decompose_affine(frame)) else None


def _can_hold_stretch(obj: Object) -> bool:
    kind = kind_of(obj)
    return kind.takes(obj, _A_STRETCH) or kind.takes_nodes


def _path_followed(obj: Object) -> Object | None:
    constraints: list[Any] = list(obj.constraints)
    return next((c.target for c in constraints if c.type == "FOLLOW_PATH" and not c.mute), None)
