"""The short cut for the commonest edit: an object that stands alone was moved, and nothing else."""

from bpy.types import Object

from ....core.errors import GeometryError
from ....core.maths.linalg import FLIP_X, IDENTITY, Matrix
from ...mirror.request import FLIP_Y
from ...notes import UnfitError
from ...write.journal import Journal
from ...write.placement import Placement
from ...write.setting_edits import SettingEdits
from ..stored.aspects import CHANNELS, DATA, PLACEMENT, PREFAB
from ..stored.copy_digests import CopyDigests
from ..stored.resting import resting_world
from ..stored.sightings import unpacked
from ..stored.source_changes import SourceChanges
from .transfer import transfer

AXES = {"": IDENTITY, "X": FLIP_X, "Y": FLIP_Y}


def axes_key(change: Matrix | None) -> str | None:
    return next((key for key, matrix in AXES.items() if matrix == change), None)


class PlainMoves:
    def __init__(
        self, journal: Journal, changes: SourceChanges, digests: CopyDigests, turn: int
    ) -> None:
        self._journal, self._changes, self._digests = journal, changes, digests
        self._entries, self._copies = changes.ledger.entries[turn], changes.copies[turn]
        self._transform = changes.recipe.symmetry.transforms[turn]
        self._parents = {copy.parent for copy in self._copies.values()}

    def carry_out(self, token: str) -> bool:
        """False where the source's image must be made."""
        changes, entry, copy = self._changes, self._entries.get(token), self._copies.get(token)
        was, seen = changes.ledger.sources.get(token), entry and unpacked(entry.image_seen)
        if not (was and entry and copy and seen) or entry.axes is None:
            return False
        if entry.detached or entry.conflicts or entry.copy_seen or token in changes.ledger.sharing:
            return False
        if was.stamp.rest != changes.stamps[token].rest or not self._stands_alone(token):
            return False
        if (
            changes.ledger.recipe != changes.recipe.stamp
            or copy.animation_data
            or copy in self._parents
        ):
            return False
        mine, base = self._digests.read(copy, ()).digests, entry.base
        if any(mine.get(key) != base.get(key) for key in (*PLACEMENT, DATA, PREFAB)):
            return False
        if not self._place(changes.members[token], copy, AXES[entry.axes]):
            return False
        now, world = self._digests.read(copy, ()).digests, resting_world(copy)
        kept = {key: value for key, value in base.items() if key not in PLACEMENT}
        entry = entry._replace(image_seen=seen._replace(world=world, frame=world).packed())
        self._entries[token] = entry.with_base(kept | {k: now[k] for k in PLACEMENT if k in now})
        return True

    def _stands_alone(self, token: str) -> bool:
        """No image depends on where it is, nor its own on anything else."""
        changes = self._changes
        obj = changes.members[token]
        if obj.parent or token in changes.users or token in changes.uses:
            return False
        attached = (
            obj.modifiers or obj.constraints or obj.animation_data or obj.rigid_body_constraint
        )
        return not attached and not (obj.field and obj.field.type != "NONE")

    def _place(self, obj: Object, copy: Object, change: Matrix) -> bool:
        journal, mark = self._journal, self._journal.mark()
        transfer(journal, CHANNELS, obj, copy)
        placement = Placement(journal, SettingEdits(journal, copy), copy, change)
        try:
            if placement.move(self._transform, self._transform, False) is None:
                return True
        except (UnfitError, GeometryError):
            pass
        journal.roll_back(mark)
        return False
