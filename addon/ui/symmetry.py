"""The Symmetry panel."""

from typing import Any

from bpy.types import Context, UILayout

from ...core.check.findings import Finding
from ...core.reports.plain import counted, printable
from ..access import is_source
from ..operators.check_symmetry import fixes_for
from ..operators.symmetry import draw_place, watch
from ..symmetry.stored.focus import collection_in_focus, settings_in_focus
from ..symmetry.stored.recipe import team_words
from ..symmetry.stored.status import Status
from .base import (
    ICON_PIXELS,
    FoldedPanel,
    fitted,
    main_button,
    paragraph,
    pixels_across,
    pixels_of,
    plane_eye,
)

_CONFLICTS_SHOWN = 8


def _status() -> Status | None:
    """None for a collection that is no source yet."""
    focus = collection_in_focus()
    return watch.status(focus) if focus and is_source(focus) else None


class SPIRIT_LEVEL_PT_symmetry(FoldedPanel):
    bl_label = "Symmetry"

    def draw(self, context: Context) -> None:
        layout, settings = self.form(), settings_in_focus()
        focus, status = collection_in_focus(), _status()
        text, icon = ("Update Copies", "FILE_REFRESH") if status else ("Symmetrize", "MOD_ARRAY")
        main_button(layout, "spirit_level.symmetrize", text=text, icon=icon).enabled = bool(focus)
        row = layout.row(align=True)
        row.operator("spirit_level.check_symmetry", icon="VIEWZOOM")
        button: Any = row.operator("spirit_level.check_symmetry", text="", icon="EXPORT")
        button.browse = True
        row = layout.row(align=True)
        row.prop(settings, "symmetry")
        plane_eye(row, settings)
        layout.prop(settings, "count")
        room = pixels_across() - ICON_PIXELS - pixels_of("Source: ")
        name = fitted([printable(focus.name)], room) if focus else "no collection"
        column = layout.column(align=True)
        column.label(text=f"Source: {name}", icon="OUTLINER_COLLECTION", translate=False)
        _draw_status(column, status, bool(focus))


def _draw_status(layout: UILayout, status: Status | None, chosen: bool) -> None:
    if status is None:
        text = "It has no copies yet" if chosen else "Click one in the Outliner"
        layout.label(text=text, icon="INFO")
    elif status.error:
        paragraph(layout, printable(status.error[0].upper() + status.error[1:]), "ERROR")
    elif status.out_of_date:
        layout.label(text=f"{counted(status.out_of_date, 'object')} out of date", icon="TIME")
    elif not status.is_current:
        layout.label(text="Collections out of date", icon="TIME")
    elif status.conflicts:
        layout.label(text=f"Up to date, {counted(len(status.conflicts), 'conflict')}", icon="ERROR")
    else:
        layout.label(text="Up to date", icon="CHECKMARK")


class _SymmetryPart(FoldedPanel):
    bl_parent_id = "SPIRIT_LEVEL_PT_symmetry"


class SPIRIT_LEVEL_PT_symmetry_place(_SymmetryPart):
    bl_label = "Mirror Plane or Axis"

    def draw(self, context: Context) -> None:
        draw_place(self.form(), settings_in_focus())


class SPIRIT_LEVEL_PT_symmetry_copies(_SymmetryPart):
    bl_label = "Edited Copies"

    def draw(self, context: Context) -> None:
        layout, status = self.layout, _status()
        column = layout.column(align=True)
        column.enabled = status is not None
        row = column.row(align=True)
        for remedy in ("Reset", "Keep", "Detach"):
            row.operator("spirit_level.resolve_copies", text=remedy).remedy = remedy.upper()
        column.operator("spirit_level.detach_all", text="Detach All…", icon="UNLINKED")
        conflicts = status.conflicts if status else ()
        for note in conflicts[:_CONFLICTS_SHOWN]:
            box = layout.box()
            row = box.row(align=True)
            for remedy in ("Reset", "Keep", "Detach"):
                button = row.operator("spirit_level.resolve_copies", text=remedy)
                button.remedy, button.name = remedy.upper(), note.name
            detail = f" ({note.detail})" * bool(note.detail)
            paragraph(box, printable(f'"{note.name}" {note.text}{detail}'), "ERROR")
        if more := conflicts[_CONFLICTS_SHOWN:]:
            layout.label(text=f"And {len(more):,} more")
        elif not conflicts:
            paragraph(layout, "No conflicts. The buttons act on the selected copies.")


class SPIRIT_LEVEL_PT_symmetry_teams(_SymmetryPart):
    bl_label = "Teams"

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, settings_in_focus()
        if not settings.has_own_teams:
            layout.operator("spirit_level.edit_teams", icon="GREASEPENCIL")
            column = layout.column(align=True)
            for first, second in team_words(settings):
                column.label(text=f"{first} and {second}", translate=False)
            return
        layout.operator("spirit_level.edit_teams", text="Add Word Pair", icon="ADD").add = 1
        column = layout.column(align=True)
        for index, pair in enumerate(settings.teams):
            row = column.row(align=True)
            row.prop(pair, "first", text="")
            row.prop(pair, "second", text="")
            row.operator("spirit_level.edit_teams", text="", icon="X").remove = index


class SPIRIT_LEVEL_PT_symmetry_options(_SymmetryPart):
    bl_label = "Options"

    def draw(self, context: Context) -> None:
        layout, settings = self.form(), settings_in_focus()
        layout.operator("spirit_level.leave_out", text="Leave Out or Take In", icon="REMOVE")
        layout.row().prop(settings, "forward", expand=True)
        layout.prop(settings, "tolerance")
        column = layout.column()
        column.use_property_split = False
        column.prop(settings, "share_meshes")
        column.prop(settings, "keep_modifiers")


def draw_asymmetry_fixes(row: UILayout, findings: list[Finding]) -> None:
    for swap, fix in enumerate(fixes_for(findings[0])):
        half = row.row(align=True)
        half.enabled = fix is not None
        button: Any = half.operator("spirit_level.fix_asymmetry", text=fix.label if fix else " ")
        button.swap = bool(swap)


CLASSES = (
    SPIRIT_LEVEL_PT_symmetry,
    SPIRIT_LEVEL_PT_symmetry_place,
    SPIRIT_LEVEL_PT_symmetry_copies,
    SPIRIT_LEVEL_PT_symmetry_teams,
    SPIRIT_LEVEL_PT_symmetry_options,
)
