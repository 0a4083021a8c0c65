"""The panel that tells, object by object, what the last edit could not do or did another way."""

from typing import Any

from bpy.types import Context, UILayout, UIList

from ..check.results import active_row, latest, lists
from .base import TabPanel, paragraph
from .findings import draw_row

_MOST_ROWS = 4


class SPIRIT_LEVEL_UL_notes(UIList):
    def draw_item(  # pyright: ignore[reportIncompatibleMethodOverride]
        self,
        context: Context,
        layout: UILayout,
        data: Any,
        item: Any,
        icon: Any,
        owner: Any,
        key: Any,
    ) -> None:
        draw_row(layout, [item.first], f"×{item.count:,}" if item.count > 1 else "", item.icon)


class SPIRIT_LEVEL_PT_last_edit(TabPanel):
    bl_label = "Last Edit"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(latest.notes)

    def draw(self, context: Context) -> None:
        shown, kind = lists(), SPIRIT_LEVEL_UL_notes.__name__
        rows = min(len(shown.notes), _MOST_ROWS)
        self.layout.template_list(kind, "", shown, "notes", shown, "active_note", rows=rows)
        if note := active_row(shown.notes, shown.active_note) or active_row(shown.notes, 0):
            paragraph(self.layout, note.message)


CLASSES = (SPIRIT_LEVEL_UL_notes, SPIRIT_LEVEL_PT_last_edit)
