"""How Reflect and Repair change a node, in Blender, in a glTF file and in a Godot scene.

A world matrix W becomes G·W·D. G is the mirror, or the identity for a repair. D changes the node's
own axes, and its inverse goes into the node's content and on to its children, so that what is seen
is G's doing alone. A local matrix L thus becomes C·L·D, where C is what the parent hands down.

Each source knows which changes its nodes can take, and chooses among the ones worked out here.
"""

from typing import NamedTuple

from ..maths.axes import diagonal_of, has_shear, squaring, tidied
from ..maths.linalg import IDENTITY, Matrix, chain, determinant, inverse, linear_part


class Step(NamedTuple):
    carried: Matrix
    """C."""
    change: Matrix
    """D."""
    handed_down: Matrix
    """From the node's old axes to its new ones: what keeps its content the image under G."""

    @property
    def moves(self) -> bool:
        return self.carried != IDENTITY or self.change != IDENTITY

    def applied_to(self, local: Matrix) -> Matrix:
        return chain(self.carried, local, self.change)


def step_of(carried: Matrix, change: Matrix) -> Step:
    return Step(carried, change, undoing(change))


def undoing(change: Matrix) -> Matrix:
    """D's inverse. A flip is its own, and stays the same object."""
    return change if chain(change, change) == IDENTITY else inverse(change)


def carried_below(transform: Matrix, parent: Matrix, new_parent: Matrix | None = None) -> Matrix:
    """C for a node whose parent does not share its G. The parent's are world matrices."""
    return chain(inverse(new_parent or parent), transform, parent)


def needs_flip(is_mirrored: bool, transform: Matrix) -> bool:
    """Whether G·W is a mirror, which D must then undo."""
    return is_mirrored != (determinant(transform) < 0)


def local_squaring(local: Matrix) -> Matrix:
    """What frees a local matrix of the shear that a stretched parent's C gave it."""
    return squaring(local) if has_shear(local) and determinant(local) else IDENTITY


def world_squaring(world: Matrix, sheds_stretch: bool) -> Matrix:
    """What frees a world matrix of shear; and of all scale, where that harms what lies below."""
    if sheds_stretch:
        return squaring(world, uniform=True)
    return squaring(world) if has_shear(world) else IDENTITY


def taking_axes(world: Matrix, frame: Matrix, has_children: bool) -> Matrix:
    """Below a parent that stays stretched, only that parent's own axes are free of shear."""
    if has_children:
        frame = chain(frame, squaring(frame, uniform=True))
    return chain(inverse(linear_part(world)), frame)


def change_of(flip: Matrix, square: Matrix, is_keyed: bool = False) -> Matrix:
    """D. Keys of rotation and scale can follow a stretch along the axes, but no shear."""
    if square is IDENTITY or (is_keyed and not diagonal_of(square)):
        return flip
    return tidied(chain(flip, square))
