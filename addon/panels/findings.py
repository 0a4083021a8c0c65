"""The list of findings, and the list of notes from the last edit."""

from typing import Any

from bpy.types import Context, UILayout, UIList

from ...core.level.findings import Finding
from ...core.reports.plain import counted, printable
from ..access import current_scene
from ..live import monitor
from ..results import active_row, latest, lists
from ..rows import shortened
from ..units import length_text
from .base import TabPanel, characters_across, paragraph

_WARNINGS_SHOWN = 3
# In characters: what a row's icon, padding and scroll bar take.
_ROW_MARGIN = 12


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
        index: int,
    ) -> None:
        figure = f"×{item.count:,}" if item.count > 1 else item.amount
        # The number tells rows apart where long names leave nothing else that does.
        number = f"{index + 1}  " * (key == "active_finding")
        room = characters_across() - _ROW_MARGIN - len(figure) - len(number)
        text = number + shortened(item.subjects.split("\n"), room)
        split = layout.split(factor=1 - (len(figure) + 1.5) / (characters_across() - 5), align=True)
        split.label(text=text, icon=item.icon, translate=False)
        right = split.row()
        right.alignment = "RIGHT"
        right.label(text=figure)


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
            _offer_colliders(layout)
        elif error:
            paragraph(layout, context, error.capitalize(), "ERROR")
        warnings = level.warnings() if level else []
        more = [f"And {len(warnings) - _WARNINGS_SHOWN:,} more in the Info editor"]
        said = [*warnings[:_WARNINGS_SHOWN], *more * (len(warnings) > _WARNINGS_SHOWN)]
        if latest.findings:
            _draw_list(layout, context)
        elif not error:
            clean = (
                f"{counted(level.tracker.size, 'collider')}, no findings"
                if level
                else "All transforms are sound"
            )
            layout.label(text=clean, icon="CHECKMARK")
        for text in filter(None, [latest.choice, *said]):
            paragraph(layout, context, text[0].upper() + text[1:], "INFO")


def _offer_colliders(layout: UILayout) -> None:
    offers = {"ALL": "Check All Objects"}
    if any(obj.rigid_body for obj in current_scene().objects):
        offers = {"PHYSICS": "Check Rigid Bodies"} | offers
    for colliders, text in offers.items():
        button: Any = layout.operator("spirit_level.flag_overlaps", text=text)
        button.colliders, button.remember = colliders, True


def _draw_list(layout: UILayout, context: Context) -> None:
    """The buttons come before any text that varies, so that they stay under the pointer."""
    shown = lists()
    row = layout.row(align=True)
    row.prop(shown, "code", text="")
    row.prop(shown, "search", text="", icon="VIEWZOOM")
    layout.template_list(
        "SPIRIT_LEVEL_UL_rows", "findings", shown, "findings", shown, "active_finding", rows=5
    )
    row = layout.row(align=True)
    row.operator("spirit_level.step_finding", text="Previous", icon="TRIA_UP").step = -1
    row.operator("spirit_level.step_finding", text="Next", icon="TRIA_DOWN").step = 1
    if findings := latest.active_findings:
        _draw_active(layout.box(), context, findings)
    cut_short = latest.matching > len(latest.listed)
    listed = f". The first {len(latest.listed)} rows of {latest.matching:,}" * cut_short
    paragraph(layout, context, latest.tally + listed)
    column = layout.column(align=True)
    column.operator("spirit_level.separate_selection", text="Separate Selected…", icon="GROUP")
    column.operator("spirit_level.select_duplicates", icon="DUPLICATE")


def _draw_active(layout: UILayout, context: Context, findings: list[Finding]) -> None:
    finding, focus = findings[0], latest.focus
    if focus:
        row = layout.row(align=True)
        moving = row.row(align=True)
        moving.enabled = focus.distance > 0
        button: Any = moving.operator("spirit_level.separate")
        (button.first, button.second), button.swap = finding.objects, lists().swap
        row.prop(lists(), "swap", text="", icon="ARROW_LEFTRIGHT")
        row.separator()
        row.operator("spirit_level.accept_pair")
        if len(findings) > 1:
            text = f"Accept All {len(findings):,}"
            layout.operator("spirit_level.accept_pair", text=text).whole_row = True
    elif finding.code in ("mirrored", "sheared"):
        layout.operator("spirit_level.repair_transforms", icon="TOOL_SETTINGS")
    paragraph(layout, context, printable(finding.message))
    for obj in map(current_scene().objects.get, dict.fromkeys(finding.objects)):
        if obj and (obj.hide_select or not obj.visible_get()):
            paragraph(layout, context, printable(f'"{obj.name}" is hidden or cannot be selected'))
    if focus and focus.distance:
        text = f'Separate moves "{focus.mover}" by {length_text(focus.distance)}'
        paragraph(layout, context, printable(text))
    elif focus and focus.obstacle:
        paragraph(layout, context, printable(f'"{focus.mover}" cannot move: {focus.obstacle}'))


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
