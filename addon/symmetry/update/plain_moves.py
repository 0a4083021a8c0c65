"""The short cut for the commonest edit: a plain object was moved, and nothing else."""

from collections.abc import Mapping, Set

from bpy.types import Object

from ....core.errors import GeometryError
from ....core.maths.axes import similarity_of
from ....core.maths.linalg import FLIP_X, IDENTITY, Matrix, chain, determinant, inverse
from ...mirror.request import FLIP_Y
from ...notes import UnfitError
from ...scene.matrices import SceneMatrices, follows_plainly, parent_inverse
from ...write.journal import Journal
from ...write.placement import Placement
from ...write.setting_edits import SettingEdits
from ..stored.aspects import CHANNELS, PLACEMENT
from ..stored.copy_digests import CopyDigests
from ..stored.source_changes import SourceChanges
from .transfer import transfer

AXES = {"": IDENTITY, "X": FLIP_X, "Y": FLIP_Y}


def axes_key(change: Matrix | None) -> str | None:
    return next((key for key, matrix in AXES.items() if matrix == change), None)


class PlainMoves:
    def __init__(
        self, journal: Journal, changes: SourceChanges, prints: CopyDigests, turn: int
    ) -> None:
        self._journal, self._changes, self._prints = journal, changes, prints
        self._links, self._copies = changes.ledger.links[turn], changes.copies[turn]
        self._transform = changes.recipe.symmetry.transforms[turn]

    def carry_out(self, token: str, wanted: Mapping[str, bool]) -> bool:
        """False where a fresh image is needed. `wanted` says which sources this part copies."""
        changes, link, copy = self._changes, self._links.get(token), self._copies.get(token)
        was, obj = changes.ledger.sources.get(token), changes.members[token]
        if not (was and link and copy) or link.axes is None or link.detached or link.conflicts:
            return False
        if was.stamp.rest != changes.stamps[token].rest or not self._is_plain(token):
            return False
        if changes.ledger.recipe != changes.recipe.stamp or not wanted[token]:
            return False
        mine, base = self._prints.read(copy, ()).digests, link.base
        carried = self._carried(obj, wanted)
        if carried is None or any(mine.get(key) != base.get(key) for key in PLACEMENT):
            return False
        if copy.animation_data or not self._place(obj, copy, carried, AXES[link.axes]):
            return False
        now = self._prints.read(copy, ()).digests
        kept = {key: value for key, value in base.items() if key not in PLACEMENT}
        self._links[token] = link.with_base(kept | {k: now[k] for k in PLACEMENT if k in now})
        return True

    def left_behind(self, moved: Set[str]) -> set[str]:
        """The sources that depend on moved ones in some other way than by riding on them."""
        changes, queue, left = self._changes, list(moved), set()
        for token in queue:
            for user in changes.users.get(token, ()):
                link = self._links.get(user)
                rides = link and link.axes is not None and self._is_plain(user)
                if rides:
                    queue.append(user)
                else:
                    left.add(user)
        return left

    def _is_plain(self, token: str) -> bool:
        """Its image does not depend on where it or anything but its parent is."""
        changes = self._changes
        obj = changes.members[token]
        if obj.modifiers or obj.animation_data or obj.rigid_body_constraint:
            return False
        others = changes.uses.get(token, set()) - {changes.token_of.get(obj.parent or obj)}
        return follows_plainly(obj) and not others and not (obj.field and obj.field.type != "NONE")

    def _carried(self, obj: Object, wanted: Mapping[str, bool]) -> Matrix | None:
        """What acts on its local matrix from the parent's side."""
        if obj.parent is None:
            return self._transform
        above = self._changes.token_of.get(obj.parent)
        if above and wanted[above]:
            link = self._links.get(above)
            known = link and above in self._copies
            return AXES[link.axes] if link and known and link.axes is not None else None
        frame = SceneMatrices([obj.parent]).world(obj.parent)
        if determinant(frame) <= 0 or not similarity_of(frame):
            return None
        return chain(inverse(frame), self._transform, frame)

    def _place(self, obj: Object, copy: Object, carried: Matrix, change: Matrix) -> bool:
        journal, mark = self._journal, self._journal.mark()
        transfer(journal, CHANNELS, obj, copy)
        if obj.parent:
            journal.set(copy, "matrix_parent_inverse", obj.matrix_parent_inverse)
        placement = Placement(journal, SettingEdits(journal, copy), copy, change)
        try:
            if placement.move(chain(carried, parent_inverse(obj)), self._transform, False) is None:
                return True
        except (UnfitError, GeometryError):
            pass
        journal.roll_back(mark)
        return False
