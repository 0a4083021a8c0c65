"""The two panels at the top: the check, and its findings or the notes of the last edit.

Nothing that they show changes their height, so findings stay in sight and no button moves.
"""

from typing import Any

from bpy.types import Context, Menu, UILayout, UIList

from ...core.check.findings import Finding
from ..access import current_scene, present, scene_settings
from ..check.live import monitor
from ..check.results import latest, lists
from .base import (
    ICON_PIXELS,
    Popover,
    TabPanel,
    draw_lines,
    fitted,
    main_button,
    pixels_across,
    pixels_of,
    rows_down,
    wrapped,
)
from .captions import captions
from .symmetry import draw_asymmetry_fixes

_CAPTION_LINES = 5
# In a low viewport the list gives way, so that the rest of the two panels stays in sight.
_FEWEST_ROWS, _MOST_ROWS, _OTHER_ROWS = 3, 8, 18
# The width of the popover with the whole caption, and of its text.
_POPOVER_UNITS, _POPOVER_PIXELS = 20, 380
# In pixels: a list's frame with its scroll bar, and the padding of a label in it.
_LIST_MARGIN, _LABEL_MARGIN = 26, 8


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
        whole, beside = pixels_across() - _LIST_MARGIN, pixels_of(figure) + _LABEL_MARGIN
        room = whole - beside - ICON_PIXELS - _LABEL_MARGIN - pixels_of(number)
        text = number + fitted(item.subjects.split("\n"), room)
        split = layout.split(factor=1 - beside / max(whole, 2 * beside), align=True)
        split.label(text=text, icon=item.icon, translate=False)
        right = split.row()
        right.alignment = "RIGHT"
        right.label(text=figure)


class SPIRIT_LEVEL_PT_colliders(TabPanel):
    bl_label = "Colliders"

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, scene_settings()
        row = main_button(layout, "spirit_level.flag_overlaps", icon="SELECT_INTERSECT")
        row.operator("spirit_level.flag_overlaps", text="", icon="EXPORT").browse = True
        row = layout.row(align=True)
        row.prop(settings, "live", toggle=True, icon="RECORD_ON" if settings.live else "RECORD_OFF")
        row.prop(settings, "show_overlay", toggle=True, icon="OVERLAY")


class SPIRIT_LEVEL_PT_findings(TabPanel):
    bl_label = "Findings"

    def draw(self, context: Context) -> None:
        layout, shown = self.layout, lists()
        on_findings = shown.page == "FINDINGS"
        _draw_pages(layout.row(align=True))
        row = layout.row(align=True)
        row.enabled = on_findings and bool(latest.findings)
        row.prop(shown, "code", text="")
        row.prop(shown, "search", text="", icon="VIEWZOOM")
        rows, active = ("findings", "active_finding") if on_findings else ("notes", "active_note")
        height = min(max(_FEWEST_ROWS, rows_down() - _OTHER_ROWS), _MOST_ROWS)
        layout.template_list(
            "SPIRIT_LEVEL_UL_rows", "", shown, rows, shown, active, rows=height, maxrows=height
        )
        row = layout.row(align=True)
        row.operator("spirit_level.step_finding", text="Previous", icon="TRIA_UP").step = -1
        row.operator("spirit_level.step_finding", text="Next", icon="TRIA_DOWN").step = 1
        row.separator()
        row.menu("SPIRIT_LEVEL_MT_findings", text="", icon="DOWNARROW_HLT")
        _draw_fixes(layout.row(align=True), latest.active_findings if on_findings else [])
        _draw_caption(layout)


def _draw_pages(row: UILayout) -> None:
    found, notes = latest.findings, latest.notes
    text = "Findings" if found is None else f"Findings ({len(found):,})"
    row.prop_enum(lists(), "page", "FINDINGS", text=text)
    page = row.row(align=True)
    page.alert = lists().page != "NOTES" and any(group.warning for group in notes)
    page.prop_enum(lists(), "page", "NOTES", text=f"Notes ({len(notes):,})" if notes else "Notes")
    row.separator()
    again = row.row(align=True)
    again.enabled, again.alert = found is not None, monitor.out_of_date
    again.operator(_last_check(), text="", icon="FILE_REFRESH")


def _last_check() -> str:
    if "asymmetric" in latest.checked:
        return "spirit_level.check_symmetry"
    return "spirit_level.flag_overlaps" if monitor.level else "spirit_level.audit_transforms"


def _draw_fixes(row: UILayout, findings: list[Finding]) -> None:
    """Always one row of buttons."""
    if findings:
        _FIXES.get(findings[0].code, _draw_pair_fixes)(row, findings)
    elif monitor.level and monitor.level.has_no_colliders:
        _offer_colliders(row)
    else:
        _draw_pair_fixes(row, [])


def _draw_pair_fixes(row: UILayout, findings: list[Finding]) -> None:
    focus = latest.focus if findings else None
    row.enabled = focus is not None
    split = row.split(factor=0.52)
    left, right = split.row(align=True), split.split(factor=0.67, align=True)
    moving = left.row(align=True)
    moving.enabled = bool(focus and focus.distance > 0)
    button: Any = moving.operator("spirit_level.separate")
    if focus:
        (button.first, button.second), button.swap = findings[0].objects, lists().swap
    left.prop(lists(), "swap", text="", icon="ARROW_LEFTRIGHT")
    right.operator("spirit_level.accept_pair")
    whole_row = right.row(align=True)
    whole_row.enabled = len(findings) > 1
    button = whole_row.operator("spirit_level.accept_pair", text="All")
    button.whole_row = True


def _draw_repair(row: UILayout, _findings: list[Finding]) -> None:
    row.operator("spirit_level.repair_transforms", icon="TOOL_SETTINGS")


_FIXES = {"mirrored": _draw_repair, "sheared": _draw_repair, "asymmetric": draw_asymmetry_fixes}


def _offer_colliders(row: UILayout) -> None:
    offers = {"ALL": "Check All Objects"}
    if any(obj.rigid_body for obj in current_scene().objects):
        offers = {"PHYSICS": "Rigid Bodies", "ALL": "All Objects"}
    for colliders, text in offers.items():
        button: Any = row.operator("spirit_level.flag_overlaps", text=text)
        button.colliders, button.remember = colliders, True


def _draw_caption(layout: UILayout) -> None:
    lines = [line for caption in captions() for line in wrapped(*caption, pixels_across())]
    if len(lines) <= _CAPTION_LINES:
        draw_lines(layout, lines + [("", "NONE")] * (_CAPTION_LINES - len(lines)))
    else:
        column = draw_lines(layout, lines[: _CAPTION_LINES - 1])
        column.popover("SPIRIT_LEVEL_PT_caption", text="Read All")


class SPIRIT_LEVEL_PT_caption(Popover):
    bl_label = "Findings"
    bl_description = "Show the rest of this text"
    bl_ui_units_x = _POPOVER_UNITS

    def draw(self, context: Context) -> None:
        for caption in captions():
            draw_lines(self.layout, wrapped(*caption, _POPOVER_PIXELS))


class SPIRIT_LEVEL_MT_findings(Menu):
    """Fix many findings at once"""

    bl_label = "More Fixes"

    def draw(self, context: Context) -> None:
        layout = present(self.layout)
        layout.operator_context = "INVOKE_REGION_WIN"
        layout.operator("spirit_level.separate_selection", text="Separate Selected…", icon="GROUP")
        layout.operator("spirit_level.select_duplicates", icon="DUPLICATE")
        layout.operator("spirit_level.mark_fixed", icon="PINNED")


CLASSES = (
    SPIRIT_LEVEL_UL_rows,
    SPIRIT_LEVEL_MT_findings,
    SPIRIT_LEVEL_PT_caption,
    SPIRIT_LEVEL_PT_colliders,
    SPIRIT_LEVEL_PT_findings,
)
