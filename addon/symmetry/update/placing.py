"""Writing the channels that put a copy where it belongs."""

from collections.abc import Container, Set
from functools import cached_property

import bpy
import numpy as np
from bpy.types import Object
from numpy.linalg import inv

from ....core.maths.axes import has_shear
from ....core.maths.linalg import Matrix
from ....core.maths.trs import decompose_affine
from ...scene.matrices import parent_inverse, rows
from ...scene.relations import children_by_parent
from ...write.channels import write_location, write_rotation_and_scale
from ...write.journal import Journal
from ..stored.aspects import CHANNELS
from ..stored.resting import SAME, resting_world
from ..stored.sightings import alike
from .motion import is_invertible
from .transfer import transfer


def as_rows(matrix: np.ndarray) -> Matrix:
    return rows([tuple(row) for row in matrix.tolist()])


def needs_shear(world: np.ndarray, parent: Object | None) -> bool:
    """A child holds shear in its parent inverse, and nothing else can."""
    return parent is None and has_shear(as_rows(world))


def has_place_of(image: Object, world: np.ndarray) -> bool:
    """Whether its very channels, under the parent's copy as that now is, give this matrix."""
    return alike(resting_world(image), world)


def place(journal: Journal, copy: Object, world: np.ndarray, image: Object, kept: Set[str]) -> bool:
    """False if it was there. Numbers that were typed stay as they are, where they can."""
    if alike(resting_world(copy), world):
        return False
    channels = {key: getattr(copy, key)[:] for key in ("location", "scale")}
    transfer(journal, CHANNELS - kept, image, copy)
    if not alike(resting_world(copy), world):
        for key, values in channels.items():
            journal.set(copy, key, values)
        set_world(journal, copy, world)
    return True


def set_world(journal: Journal, obj: Object, world: np.ndarray) -> None:
    """But for any shear, where it has no parent."""
    above = resting_world(obj.parent)
    if not is_invertible(lead := above @ np.array(parent_inverse(obj))):
        return
    basis = as_rows(inv(lead) @ world)
    parts = decompose_affine(basis)
    write_location(journal, obj, parts.translation)
    write_rotation_and_scale(journal, obj, parts)
    if obj.parent and has_shear(basis):
        rest = inv(above) @ world @ inv(np.array(rows(obj.matrix_basis)))
        journal.set(obj, "matrix_parent_inverse", as_rows(rest))


def hang_from(journal: Journal, obj: Object, frame: np.ndarray) -> None:
    """By its parent inverse, so that its channels and keys count from this frame in the world."""
    above = resting_world(obj.parent)
    if is_invertible(above) and not alike(above @ np.array(parent_inverse(obj)), frame):
        journal.set(obj, "matrix_parent_inverse", as_rows(inv(above) @ frame))


class Riders:
    """What hangs on a copy stays in place when only the copy's origin or axes change."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal

    def hold(self, copy: Object, change: np.ndarray, placed_anew: Container[Object]) -> None:
        """`change` is that of the copy's own space."""
        if alike(change, SAME):
            return
        for child in self._children.get(copy, ()):
            if child not in placed_anew and child.parent == copy and child.parent_type == "OBJECT":
                held = inv(change) @ np.array(parent_inverse(child))
                self._journal.set(child, "matrix_parent_inverse", as_rows(held))

    @cached_property
    def _children(self) -> dict[Object, list[Object]]:
        return children_by_parent(obj for obj in bpy.data.objects if not obj.library)
