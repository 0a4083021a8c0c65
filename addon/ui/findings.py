"""The panel at the top: the checks, and their findings once there are any.

While findings are worked through its height stays the same, so no button moves.
"""

from pathlib import Path
from typing import Any

from bpy.types import Context, Menu, UILayout, UIList

from ...core.scene.findings import Finding
from ..access import present, scene_settings
from ..check.live import monitor
from ..check.results import active_row, latest, lists
from ..check.rows import Heading, amount_of, subjects_of, unmarked
from ..operators.check_level import fix_of
from ..operators.check_symmetry import fixes_for
from .base import (
    ICON_PIXELS,
    Popover,
    TabPanel,
    draw_lines,
    fitted,
    fitted_label,
    main_button,
    pixels_across,
    pixels_of,
    rows_down,
    wrapped,
)
from .captions import captions

_CAPTION_LINES, _VERDICT_LINES = 7, 4
# In a low viewport the list gives way, so that the other jobs stay in sight.
_FEWEST_ROWS, _MOST_ROWS, _OTHER_ROWS = 5, 12, 34
# The width of the popover with the whole caption, and of its text.
_POPOVER_UNITS, _POPOVER_PIXELS = 20, 380
# In pixels: a list's frame with its scroll bar, and the padding of a label in it.
LIST_MARGIN, _LABEL_MARGIN = 26, 8


class SPIRIT_LEVEL_UL_findings(UIList):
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
        line = active_row(latest.lines, index)
        if isinstance(line, Heading):
            layout.alert = not line.is_note
            count = f"{line.size:,} {'note' if line.size == 1 else 'notes'}"
            arrow = "DOWNARROW_HLT" if line.is_open else "RIGHTARROW"
            draw_row(layout, [line.label], count if line.is_note else f"{line.size:,}", arrow)
        elif line is not None:
            findings = latest.listed[line]
            draw_row(layout, subjects_of(findings), amount_of(findings), "NONE", is_optional=True)

    def draw_filter(self, context: Context, layout: UILayout) -> None:
        row = layout.row(align=True)
        row.prop(lists(), "code", text="")
        row.prop(lists(), "search", text="", icon="VIEWZOOM")


def draw_row(
    layout: UILayout, names: list[str], figure: str, icon: Any, is_optional: bool = False
) -> None:
    """An optional figure gives way to the names."""
    whole, beside = pixels_across() - LIST_MARGIN, pixels_of(figure) + _LABEL_MARGIN
    room = whole - _LABEL_MARGIN - (0 if icon == "NONE" else ICON_PIXELS)
    is_crowded = is_optional and pixels_of(", ".join(names)) > room - beside
    if not figure or (is_crowded and figure[0] != "×"):
        layout.label(text=fitted(names, room), icon=icon, translate=False)
        return
    split = layout.split(factor=1 - beside / max(whole, 2 * beside), align=True)
    split.label(text=fitted(names, room - beside), icon=icon, translate=False)
    right = split.row()
    right.alignment = "RIGHT"
    right.label(text=figure)


class SPIRIT_LEVEL_PT_check(TabPanel):
    bl_label = "Check"

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, scene_settings()
        row = main_button(layout, "spirit_level.check_level", icon="CHECKMARK")
        row.menu("SPIRIT_LEVEL_MT_findings", text="", icon="DOWNARROW_HLT")
        row = layout.row(align=True)
        halves = row.split(factor=0.62, align=True)
        halves.operator("spirit_level.flag_overlaps")
        halves.prop(settings, "live", toggle=True)
        row.prop(settings, "show_overlay", text="", icon="OVERLAY")
        if latest.findings:
            _draw_findings(layout)
        elif latest.findings is not None:
            _draw_caption(layout, _VERDICT_LINES, is_padded=False)
        if not latest.whole and monitor.level and monitor.level.has_no_colliders:
            _offer_colliders(layout.row(align=True))


def _draw_findings(layout: UILayout) -> None:
    shown, height = lists(), min(max(_FEWEST_ROWS, rows_down() - _OTHER_ROWS), _MOST_ROWS)
    kind = SPIRIT_LEVEL_UL_findings.__name__
    layout.template_list(
        kind, "", shown, "lines", shown, "active_line", rows=height, maxrows=height
    )
    column = layout.column(align=True)
    _draw_fix(column.row(align=True), next(iter(latest.active_findings), None))
    row = column.row(align=True)
    row.operator("spirit_level.step_finding", text="", icon="TRIA_UP").step = -1
    row.operator("spirit_level.step_finding", text="Next", icon="TRIA_DOWN").step = 1
    accept, count = row.row(align=True), len(latest.active_findings)
    accept.enabled = bool(count) and not (latest.whole and latest.whole.is_imported)
    accept.operator("spirit_level.accept_pair")
    if count > 1:
        button: Any = accept.operator("spirit_level.accept_pair", text=f"All {count:,}")
        button.whole_row = True
    again = row.row(align=True)
    again.alert = monitor.out_of_date
    again.operator(_last_check(), text="", icon="FILE_REFRESH")
    _draw_caption(layout, _CAPTION_LINES, is_padded=True)


def _last_check() -> str:
    if latest.whole:
        return "spirit_level.check_level"
    if "asymmetric" in latest.checked:
        return "spirit_level.check_symmetry"
    return "spirit_level.flag_overlaps" if monitor.level else "spirit_level.audit_transforms"


def _draw_fix(row: UILayout, finding: Finding | None) -> None:
    """Always one row: a button that names what it does and, if there is another way, a swap."""
    operator, label, arguments, can_swap = _offer(finding, lists().swap) if finding else _NO_OFFER
    part = row.row(align=True)
    part.enabled = bool(operator)
    text = fitted_label(label, pixels_across() - (ICON_PIXELS if can_swap else 0) - _LABEL_MARGIN)
    button = part.operator(f"spirit_level.{operator or 'fix_finding'}", text=text, translate=False)
    for key, value in arguments.items():
        setattr(button, key, value)
    if can_swap:
        row.prop(lists(), "swap", text="", icon="ARROW_LEFTRIGHT")


_Offer = tuple[str, str, dict[str, object], bool]
"""An operator or none, its text and its arguments, and whether there is another way."""
_NO_OFFER: _Offer = "", "Fix", {}, False


def _offer(finding: Finding, swap: bool) -> _Offer:
    if latest.whole and latest.whole.is_imported:
        return "", f'Fix It in "{Path(latest.whole.report.path).name}"', {}, False
    if latest.whole and (fix := fix_of(finding, swap)):
        return "fix_finding", fix.label, {"swap": swap}, len(finding.fixes) > 1
    if finding.code == "overlap" and finding.pair and (focus := latest.focus):
        first, second = (collider.name for collider in finding.pair)
        label = f'Separate: Move "{unmarked(focus.mover)}"'
        if not focus.distance:
            return "", label, {}, True
        return "separate", label, {"first": first, "second": second, "swap": swap}, True
    if source := finding.details.get("source") if finding.code == "asymmetric" else "":
        return "symmetrize", f'Update Copies of "{source}"', {"collection": source}, False
    if finding.code == "asymmetric" and not latest.whole:
        usual, other = fixes_for(finding)
        if chosen := (other if swap else usual) or usual or other:
            return "fix_asymmetry", chosen.label, {"swap": chosen is other}, bool(usual and other)
    if finding.code in ("mirrored", "sheared"):
        return "repair_transforms", f'Repair "{finding.objects[0]}"', {}, False
    return "", "Fix It by Hand", {}, False


def _offer_colliders(row: UILayout) -> None:
    button: Any = row.operator("spirit_level.flag_overlaps", text="Check All Objects")
    button.colliders, button.remember = "ALL", True


def _draw_caption(layout: UILayout, height: int, is_padded: bool) -> None:
    lines = [line for caption in captions() for line in wrapped(*caption, pixels_across())]
    if len(lines) > height:
        draw_lines(layout, lines[: height - 1]).popover("SPIRIT_LEVEL_PT_caption", text="Read All")
    else:
        draw_lines(layout, lines + [("", "NONE")] * (height - len(lines) if is_padded else 0))


class SPIRIT_LEVEL_PT_caption(Popover):
    bl_label = "Findings"
    bl_description = "Show the rest of this text"
    bl_ui_units_x = _POPOVER_UNITS

    def draw(self, context: Context) -> None:
        for caption in captions():
            draw_lines(self.layout, wrapped(*caption, _POPOVER_PIXELS))


class SPIRIT_LEVEL_MT_findings(Menu):
    """Fix many findings at once, or save a report"""

    bl_label = "More"

    def draw(self, context: Context) -> None:
        layout: Any = present(self.layout)
        layout.operator_context = "INVOKE_REGION_WIN"
        layout.operator("spirit_level.separate_selection", text="Separate Selected…", icon="GROUP")
        layout.operator("spirit_level.select_duplicates", icon="DUPLICATE")
        layout.operator("spirit_level.mark_fixed", icon="PINNED")
        layout.separator()
        for operator, label in (("check_level", "Check Level"), ("flag_overlaps", "Flag Overlaps")):
            text = f"Save Report of {label}…"
            layout.operator(f"spirit_level.{operator}", text=text, icon="EXPORT").browse = True


CLASSES = (
    SPIRIT_LEVEL_UL_findings,
    SPIRIT_LEVEL_MT_findings,
    SPIRIT_LEVEL_PT_caption,
    SPIRIT_LEVEL_PT_check,
)
