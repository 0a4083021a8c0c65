"""Choosing each node's step of the shared plan, before anything is written."""

from functools import cached_property

from ...edit.plan import (
    Step,
    carried_below,
    change_of,
    local_squaring,
    needs_flip,
    step_of,
    taking_axes,
    world_squaring,
)
from ...maths.axes import diagonal_of, has_shear, similarity_of
from ...maths.linalg import FLIP_X, IDENTITY, Matrix, chain, inverse, linear_part
from ...maths.trs import decompose_affine
from ...rules.transforms import is_flat, is_stretched
from .hierarchy import Hierarchy
from .schema import INSTANCING, PHYSICS_EXTENSIONS


def is_flattened(tree: Hierarchy, index: int) -> bool:
    parts = decompose_affine(tree.worlds[index])
    return is_flat(parts) or parts.skew > 1.57


def is_sheared(tree: Hierarchy, index: int) -> bool:
    return has_shear(tree.worlds[index]) or has_shear(tree.locals[index])


def is_rigid(tree: Hierarchy, index: int) -> bool:
    """Whether it holds something that can be flipped, but neither stretched nor sheared."""
    extensions = tree.nodes[index].get("extensions", {})
    return (
        index in tree.bones
        or bool(tree.joints_of(index))
        or any(name in extensions for name in (INSTANCING, *PHYSICS_EXTENSIONS))
    )


def plan_reflection(
    tree: Hierarchy, family: set[int], mirror: Matrix, handedness: str
) -> dict[int, Step]:
    flipping = rigs_to_bake(tree, family) if handedness == "scale" else family
    steps: dict[int, Step] = {}
    for index in filter(family.__contains__, tree.order):
        parent, local = tree.parents.get(index), tree.locals[index]
        if parent is None:
            carried = mirror
        elif parent in steps:
            carried = steps[parent].handed_down
        else:
            carried = carried_below(mirror, tree.worlds[parent])
        if tree.joints_of(index) and local == IDENTITY and index not in tree.keyed:
            # Its joints place it, and the format asks that it has no transform of its own.
            steps[index] = Step(IDENTITY, IDENTITY, carried)
        elif handedness == "pose" and index in tree.bones:
            steps[index] = _posed_bone(tree, index, carried)
        else:
            flips = index in flipping and needs_flip(tree.mirrored[index], mirror)
            flip = FLIP_X if flips else IDENTITY
            bakes = handedness == "bake"
            steps[index] = step_of(carried, _squared(tree, index, carried, flip) if bakes else flip)
    return steps


def rigs_to_bake(tree: Hierarchy, family: set[int]) -> set[int]:
    """A skinned mesh with no mirrored parent cannot have a negative scale to turn its faces."""
    loose = (index for index in family if tree.parents.get(index) not in family)
    return tree.with_ancestors(joint for index in loose for joint in tree.joints_of(index))


def _posed_bone(tree: Hierarchy, index: int, carried: Matrix) -> Step:
    """A rig is a shape, so it moves as a whole and stays unmirrored."""
    local = tree.locals[index]
    own, rest = (IDENTITY, carried) if index in tree.parents else (chain(carried, FLIP_X), FLIP_X)
    if is_flattened(tree, index):
        return Step(own, IDENTITY, rest)
    return Step(own, IDENTITY, chain(inverse(local), rest, local))


def _squared(tree: Hierarchy, index: int, carried: Matrix, flip: Matrix) -> Matrix:
    """The flip, and whatever else frees the local matrix of shear that C would give it."""
    if similarity_of(carried) or is_rigid(tree, index) or tree.turns_or_scales(index):
        return flip
    if is_flattened(tree, index):
        return flip
    return change_of(flip, local_squaring(chain(carried, tree.locals[index], flip)))


class RepairPlanner:
    def __init__(self, tree: Hierarchy) -> None:
        self._tree = tree
        self._steps: dict[int, Step] = {}

    @cached_property
    def _stiff(self) -> set[int]:
        """Nodes that cannot take a stretch from their parent, or have such a descendant."""
        tree = self._tree
        return tree.with_ancestors(
            index for index in tree.order if is_rigid(tree, index) or tree.turns_or_scales(index)
        )

    def ancestors_at_fault(self, family: set[int]) -> dict[int, int]:
        """Unselected ancestors that must be repaired too, each with the child that needs it."""
        tree, ancestors = self._tree, {}
        queue = sorted(family)
        for index in queue:
            parent = tree.parents.get(index)
            if parent is None or parent in family or parent in ancestors:
                continue
            at_fault = tree.mirrored[parent] or has_shear(tree.worlds[parent])
            if at_fault or (is_sheared(tree, index) and not self._can_take_axes(index)):
                ancestors[parent] = index
                queue.append(parent)
        return ancestors

    def plan(self, family: set[int]) -> dict[int, Step]:
        tree, steps = self._tree, self._steps
        for index in filter(family.__contains__, tree.order):
            above = steps.get(tree.parents.get(index, -1))
            carried = above.handed_down if above else IDENTITY
            flip = FLIP_X if tree.mirrored[index] else IDENTITY
            square = self._squaring(index, chain(tree.worlds[index], flip))
            if square is IDENTITY:
                steps[index] = step_of(carried, _squared(tree, index, carried, flip))
            else:
                steps[index] = step_of(carried, change_of(flip, square))
        return steps

    def _can_take_axes(self, index: int) -> bool:
        return index not in self._stiff and not self._tree.is_aimed(index)

    def _squaring(self, index: int, world: Matrix) -> Matrix:
        tree, children = self._tree, self._tree.children[index]
        if is_flattened(tree, index) or is_rigid(tree, index) or self._stiff.intersection(children):
            return IDENTITY
        if is_sheared(tree, index):
            frame = self._frame_above(index)
            if index in self._stiff or has_shear(frame):
                return IDENTITY
            if not is_stretched(decompose_affine(frame)):
                return world_squaring(world, sheds_stretch=bool(children))
            if not self._can_take_axes(index):
                return IDENTITY
            return taking_axes(world, frame, bool(children))
        if is_stretched(decompose_affine(world)) and any(is_sheared(tree, i) for i in children):
            square = world_squaring(world, sheds_stretch=True)
            return square if diagonal_of(square) or index not in self._stiff else IDENTITY
        return IDENTITY

    def _frame_above(self, index: int) -> Matrix:
        """The axes that its parent will have."""
        parent = self._tree.parents.get(index)
        if parent is None:
            return IDENTITY
        change = self._steps[parent].change if parent in self._steps else IDENTITY
        return linear_part(chain(self._tree.worlds[parent], change))
