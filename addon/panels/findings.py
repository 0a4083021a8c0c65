"""The list of findings, and the list of notes from the last edit."""

from typing import Any

from bpy.types import Context, UILayout, UIList

from ...core.reports.plain import counted
from ..live import monitor
from ..results import active_row, latest, lists
from .base import TabPanel, paragraph

_WARNINGS_SHOWN = 3


class SPIRIT_LEVEL_UL_rows(UIList):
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
        layout.label(text=item.name, icon=item.icon, translate=False)
        if item.amount:
            amount = layout.row()
            amount.alignment = "RIGHT"
            amount.label(text=item.amount)


class SPIRIT_LEVEL_PT_findings(TabPanel):
    bl_label = "Findings"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return latest.findings is not None

    def draw(self, context: Context) -> None:
        layout, level = self.layout, monitor.level
        if monitor.out_of_date:
            row = layout.row()
            row.label(text="Out of date", icon="TIME")
            row.operator(
                "spirit_level.flag_overlaps" if level else "spirit_level.audit_transforms",
                text="Check Again",
            )
        error = level.error() if level else ""
        if level and level.has_no_colliders:
            layout.label(text="No collider was found", icon="ERROR")
            layout.operator(
                "spirit_level.flag_overlaps", text="Check All Objects"
            ).colliders = "ALL"
        elif error:
            paragraph(layout, context, error.capitalize(), "ERROR")
        for warning in level.warnings()[:_WARNINGS_SHOWN] if level else ():
            paragraph(layout, context, warning, "INFO")
        if latest.findings:
            _draw_list(layout, context)
        elif not error:
            clean = (
                f"{counted(level.tracker.size, 'collider')}, no findings"
                if level
                else "All transforms are sound"
            )
            layout.label(text=clean, icon="CHECKMARK")


def _draw_list(layout: UILayout, context: Context) -> None:
    shown = lists()
    paragraph(layout, context, latest.tally)
    row = layout.row(align=True)
    row.prop(shown, "code", text="")
    row.prop(shown, "search", text="", icon="VIEWZOOM")
    layout.template_list(
        "SPIRIT_LEVEL_UL_rows", "findings", shown, "findings", shown, "active_finding", rows=4
    )
    if latest.matching > len(latest.listed):
        layout.label(text=f"The first {len(latest.listed)} of {latest.matching:,}")
    if finding := active_row(latest.listed, shown.active_finding):
        paragraph(layout, context, shown.findings[shown.active_finding].message)
        if finding.pair:
            row = layout.row(align=True)
            row.operator("spirit_level.separate", icon="FULLSCREEN_ENTER")
            row.operator("spirit_level.accept_pair", icon="CHECKMARK")
            layout.operator("spirit_level.select_duplicates", icon="DUPLICATE")
        elif finding.code in ("mirrored", "sheared"):
            layout.operator("spirit_level.repair_transforms", icon="TOOL_SETTINGS")


class SPIRIT_LEVEL_PT_notes(TabPanel):
    bl_label = "Notes on the Last Edit"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return len(lists().notes) > 0

    def draw(self, context: Context) -> None:
        shown = lists()
        self.layout.template_list(
            "SPIRIT_LEVEL_UL_rows", "notes", shown, "notes", shown, "active_note", rows=2
        )
        paragraph(
            self.layout,
            context,
            (active_row(shown.notes, shown.active_note) or shown.notes[0]).message,
        )


CLASSES = (SPIRIT_LEVEL_UL_rows, SPIRIT_LEVEL_PT_findings, SPIRIT_LEVEL_PT_notes)
