"""Opening a symmetric level in another version of Blender.

Digests cover the properties that Blender lists, so each version has its own. Until they are taken
again, a change in the source cannot be told from an edit of the copy, and would be a conflict.
"""

from contextlib import suppress
from typing import Any

from bpy.app import handlers
from bpy.types import Collection

from ....core.errors import SpiritLevelError
from ....core.progress import finish
from ...access import current_mode, current_scene
from ...write.journal import transaction
from ..stored.ledger import BLENDER, read_ledger
from ..stored.sources import sources_in
from .steps import changes_in, update_copies


@handlers.persistent
def after_load(*_: Any) -> None:
    for source in sources_in(current_scene().collection) if current_mode() == "OBJECT" else ():
        # The panel and the next update tell of any trouble.
        with suppress(SpiritLevelError):
            if read_ledger(source).blender != BLENDER:
                _take_digests_again(source)


def _take_digests_again(source: Collection) -> None:
    """By an update that changes no copy. One that would is left for the user to ask for."""
    with transaction() as journal:
        start = journal.mark()
        update = finish(update_copies(journal, changes_in(source)))
        if update.added or update.changed or update.deleted:
            journal.roll_back(start)
