"""Clean Up."""

from typing import Any

from bpy.types import Context, Event

from ...core.progress import Steps
from ...core.wording import counted, printable
from ..access import present, window_manager
from ..derived.leftovers import delete_leftovers, leftovers
from .base import in_object_mode
from .long_running import LongRunning

_MOST_LISTED = 15


class CleanUp(LongRunning):
    """List and delete the meshes, collections and helpers made by Reflect that nothing uses"""

    bl_idname = "spirit_level.clean_up"
    bl_label = "Clean Up Unused Copies"
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return in_object_mode(cls)

    def invoke(self, context: Context, event: Event) -> set[Any]:
        self._lines = [f"{block.id_type.title()}: {block.name}" for block in leftovers()]
        if not self._lines:
            return self.execute(context)
        title = f"Delete {counted(len(self._lines), 'Unused Data-Block')}?"
        return window_manager().invoke_props_dialog(self, title=title, confirm_text="Delete")

    def draw(self, context: Context) -> None:
        column = present(self.layout).column(align=True)
        for line in self._lines[:_MOST_LISTED]:
            column.label(text=printable(line), translate=False)
        if len(self._lines) > _MOST_LISTED:
            column.label(text=f"and {len(self._lines) - _MOST_LISTED:,} more")

    def steps(self, context: Context) -> Steps[bool]:
        count = yield from delete_leftovers()
        self.say(
            "INFO",
            f"deleted {counted(count, 'data-block')}" if count else "there are no unused copies",
        )
        return count > 0


CLASSES = (CleanUp,)
