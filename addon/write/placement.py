"""Giving an object a new local matrix through its parent inverse and channels, keys included.

The new local matrix is X·B·D: B is the object's basis, D the change of its own axes, and X all
that acts on it from the parent's side. Flipping axes only flips the signs of channels, which is
exact for keys too. What is left over goes to the parent inverse, the rotation or its delta.
"""

from collections.abc import Iterator, Sequence
from math import copysign, prod
from typing import Any

import bpy
from bpy.types import Object

from ...core.maths.axes import diagonal_of, has_shear, similarity_of
from ...core.maths.linalg import (
    IDENTITY,
    Matrix,
    Vec3,
    chain,
    column,
    determinant,
    diagonal,
    inverse,
    linear_part,
    matrices_close,
)
from ...core.maths.rotations import NO_ROTATION, Quaternion, quaternion_product
from ...core.maths.trs import decompose_affine, with_signs
from ..notes import UnfitError
from ..scene.animation import animated_paths, drivers_of
from ..scene.matrices import parent_inverse, rows, total_scale
from .channels import (
    read_rotation,
    rotation_key,
    write_channel,
    write_location,
    write_rotation,
    write_rotation_and_scale,
)
from .fcurves import can_mix
from .journal import Journal
from .poses import mirror_poses, pose_of, turn_of
from .setting_edits import SettingEdits

_POSITIVE = (1.0, 1.0, 1.0)


def turns_or_scales(obj: Object) -> bool:
    """Whether keys or drivers move its rotation or scale."""
    return bool(
        animated_paths(obj) & {"scale", "delta_scale", rotation_key(obj), rotation_key(obj, True)}
    )


def flip_rotation(edits: SettingEdits, owner: Any, flips: Vec3, delta: bool = False) -> None:
    """The same rotation, seen with these axes reversed."""
    if key := rotation_key(owner, delta):
        x, y, z = flips
        signs = (y * z, x * z, x * y)
        edits.scale(owner, key, signs if key.endswith("euler") else (1.0, *signs))


class Placement:
    def __init__(self, journal: Journal, edits: SettingEdits, obj: Object, change: Matrix) -> None:
        self._journal, self._edits, self._obj, self._change = journal, edits, obj, change
        self._keyed = animated_paths(obj)
        self._stretch = diagonal_of(change)
        self._old_signs = _signs(total_scale(obj))
        self._new_signs = _POSITIVE
        self.location_map = IDENTITY
        """What `move` did to the space in which the object's channels are given."""

    def move(self, lead: Matrix, transform: Matrix, may_mirror: bool) -> Object | None:
        """`lead` is X. Returns the empty that had to be added to carry the object, if any.

        With `may_mirror`, a mirror goes on one axis of the scale rather than in the data.
        """
        obj, old_inverse = self._obj, parent_inverse(self._obj)
        if may_mirror and determinant(lead) * determinant(old_inverse) * prod(self._old_signs) < 0:
            basis = chain(inverse(old_inverse), lead, rows(obj.matrix_basis))
            self._new_signs = _signs(decompose_affine(basis).scale)
            if prod(self._new_signs) > 0:
                self._new_signs = (-1.0, 1.0, 1.0)  # It is flat, so any axis will do.
        for new_inverse in self._parent_inverses(lead, transform, old_inverse):
            rest = lead if new_inverse is IDENTITY else chain(inverse(new_inverse), lead)
            if self._by_signs(rest) or self._by_decomposing(rest):
                if obj.parent and not matrices_close(new_inverse, old_inverse, 1e-9):
                    self._journal.set(obj, "matrix_parent_inverse", new_inverse)
                return None
        flips = self._flips()
        if flips is None or obj.parent or has_shear(chain(lead, diagonal(*flips))):
            raise UnfitError("its location, rotation and scale cannot hold the result")
        carrier = self._journal.made(bpy.data.objects.new(f"{obj.name} carrier", None))
        self._journal.set(carrier, "matrix_basis", chain(lead, diagonal(*flips)))
        self._journal.set(obj, "parent", carrier)
        self._journal.set(obj, "parent_type", "OBJECT")
        self._journal.set(obj, "matrix_parent_inverse", IDENTITY)
        if not self._by_signs(diagonal(*flips)):
            raise UnfitError("its keyframes cannot be mirrored")
        return carrier

    def _flips(self) -> Vec3 | None:
        if self._stretch is None:
            return None
        x, y, z = map(
            prod, zip(self._old_signs, _signs(self._stretch), self._new_signs, strict=True)
        )
        return x, y, z

    def _parent_inverses(self, lead: Matrix, transform: Matrix, old: Matrix) -> Iterator[Matrix]:
        """In order of preference. Keys stay closest to what they were when it takes all it can."""
        if not self._obj.parent:
            yield IDENTITY
            return
        flips = self._flips()
        flipped = flips and chain(lead, diagonal(*flips))
        if flipped and self._keyed:
            yield flipped
        if old is not IDENTITY:
            # After Ctrl+P the channels read as world coordinates. Across an axis they still can;
            # turning both matrices obliquely would add rounding that a stretched parent magnifies.
            if (
                diagonal_of(transform)
                and determinant(undone := chain(lead, inverse(transform))) > 0
            ):
                yield undone
            if (
                flipped
                and determinant(old) > 0
                and determinant(flipped) > 0
                and diagonal_of(chain(lead, inverse(old)))
            ):
                yield flipped
        if determinant(old):
            yield old
        yield IDENTITY
        if flipped:
            yield flipped

    def _by_signs(self, rest: Matrix) -> bool:
        """By flipping and scaling channels, as keys can follow. If False, nothing was done."""
        obj, flips, stretch = self._obj, self._flips(), self._stretch
        found = flips and similarity_of(chain(linear_part(rest), diagonal(*flips)))
        if not (flips and stretch and found):
            return False
        turn, size, mirrors = found
        if mirrors or not self._can_move(rest):
            return False
        turning = max(map(abs, turn[1:])) > 1e-7
        into_delta = rotation_key(obj) in self._keyed
        delta_key = rotation_key(obj, True)
        if turning and (delta_key in self._keyed or (into_delta and not delta_key)):
            return False
        self._move(rest)
        for delta in (False, True):
            flip_rotation(self._edits, obj, flips, delta)
        if turning:
            self._turn(turn, into_delta)
        factors = zip(_signs(obj.scale), stretch, self._new_signs, strict=True)
        self._edits.scale(obj, "scale", [old * abs(by) * size * new for old, by, new in factors])
        self._edits.scale(obj, "delta_scale", _signs(obj.delta_scale))
        return True

    def _turn(self, turn: Quaternion, into_delta: bool) -> None:
        obj = self._obj
        w, x, y, z = delta = read_rotation(obj, delta=True)
        if into_delta:
            write_rotation(self._journal, obj, quaternion_product(turn, delta), delta=True)
            return
        if delta != NO_ROTATION:
            turn = quaternion_product((w, -x, -y, -z), quaternion_product(turn, delta))
        write_rotation(self._journal, obj, quaternion_product(turn, read_rotation(obj)))

    def _by_decomposing(self, rest: Matrix) -> bool:
        """By a new rotation and scale, which must not be keyed. If False, nothing was done."""
        obj = self._obj
        basis = chain(rest, rows(obj.matrix_basis), self._change)
        wrong_hand = determinant(basis) * prod(self._new_signs) <= 0
        if wrong_hand or has_shear(basis) or turns_or_scales(obj) or not self._can_move(rest):
            return False
        self._move(rest)
        write_channel(self._journal, obj, "delta_scale", [abs(value) for value in obj.delta_scale])
        write_rotation_and_scale(
            self._journal, obj, with_signs(decompose_affine(basis), self._new_signs)
        )
        return True

    def _can_move(self, rest: Matrix) -> bool:
        keyed = self._keyed & {"location", "delta_location"}
        return (
            not keyed
            or diagonal_of(rest) is not None
            or all(can_mix(self._obj, path) for path in keyed)
        )

    def _move(self, rest: Matrix) -> None:
        self.location_map = rest
        if factors := diagonal_of(rest):
            self._edits.scale(self._obj, "location", factors, column(rest, 3))
            self._edits.scale(self._obj, "delta_location", factors)
        else:
            self._edits.mix("location", rest[:3])
            self._edits.mix("delta_location", [(x, y, z, 0.0) for x, y, z, _ in rest[:3]])


def mirror_still_root(journal: Journal, obj: Object, mirror: Matrix) -> bool:
    """What `Placement` does to an unkeyed root whose X is flipped, ten times quicker.

    False, with nothing done, unless it has Euler angles, a positive scale and no deltas.
    """
    pose = pose_of(obj) if turn_of(mirror) else None
    if pose:
        mirror_poses(journal, {obj: pose}, mirror)
    return pose is not None


def pin(journal: Journal, obj: Object, local: Matrix) -> None:
    """Switches off its constraints and transform drivers, and holds it at this local matrix."""
    channels = {"location", "scale", rotation_key(obj)}
    drivers = drivers_of(obj)
    for mover in [
        *obj.constraints,
        *(d for d in drivers if d.data_path.removeprefix("delta_") in channels),
    ]:
        journal.set(mover, "mute", True)
    parts = decompose_affine(local)
    write_location(journal, obj, parts.translation)
    write_rotation_and_scale(journal, obj, parts)
    if obj.parent:
        journal.set(obj, "matrix_parent_inverse", chain(local, inverse(rows(obj.matrix_basis))))


def _signs(values: Sequence[float] | Any) -> Vec3:
    x, y, z = values
    return copysign(1, x + 0.0), copysign(1, y + 0.0), copysign(1, z + 0.0)
