"""The Symmetry panel."""

from typing import Any

from bpy.types import Context, UILayout

from ...core.wording import counted, printable
from ..access import is_source
from ..operators.symmetry import draw_place, watch
from ..symmetry.stored.focus import collection_in_focus, settings_in_focus
from ..symmetry.stored.recipe import team_words
from ..symmetry.stored.status import Status
from .base import (
    ICON_PIXELS,
    MAIN_HEIGHT,
    FoldedPanel,
    Popover,
    TabPanel,
    fitted,
    paragraph,
    pixels_across,
    pixels_of,
    plane_eye,
)
from .reflect import draw_keep_readable

_CONFLICTS_SHOWN = 8


def _status() -> Status | None:
    """None for a collection that is no source yet."""
    focus = collection_in_focus()
    return watch.status(focus) if focus and is_source(focus) else None


class SPIRIT_LEVEL_PT_symmetry(TabPanel):
    bl_label = "Symmetry"

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, settings_in_focus()
        focus, status = collection_in_focus(), _status()
        row = layout.row(align=True)
        row.scale_y = MAIN_HEIGHT
        halves = row.split(factor=0.62, align=True)
        build = halves.row(align=True)
        build.enabled = bool(focus)
        build.operator("spirit_level.symmetrize", text="Update Copies" if status else "Symmetrize")
        halves.operator("spirit_level.check_symmetry", text="Check")
        row = layout.row(align=True)
        thirds = row.split(factor=0.36, align=True)
        thirds.prop(settings, "symmetry", text="")
        rest = thirds.split(factor=0.52, align=True)
        rest.prop(settings, "count")
        place = "Plane" if settings.symmetry == "MIRROR" else "Axis"
        rest.popover("SPIRIT_LEVEL_PT_symmetry_place", text=place)
        plane_eye(row, settings)
        column = layout.column(align=True)
        column.scale_y = 0.8
        if focus is None:
            column.label(text="Click a collection in the Outliner", icon="INFO")
            return
        room = pixels_across() - ICON_PIXELS - pixels_of("Source: ")
        name = fitted([printable(focus.name)], room)
        column.label(text=f"Source: {name}", icon="OUTLINER_COLLECTION", translate=False)
        if status:
            _draw_status(column, status)


def _draw_status(layout: UILayout, status: Status) -> None:
    if status.error:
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


class SPIRIT_LEVEL_PT_symmetry_place(Popover):
    bl_label = "Mirror Plane or Axis"
    bl_description = "Choose the plane to mirror across, or the axis to turn about"
    bl_ui_units_x = 14

    def draw(self, context: Context) -> None:
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        draw_place(self.layout, settings_in_focus())


class SPIRIT_LEVEL_PT_symmetry_copies(_SymmetryPart):
    bl_label = "Edited Copies"

    @classmethod
    def poll(cls, context: Context) -> bool:
        focus = collection_in_focus()
        return bool(focus and is_source(focus))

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
            detail = f" ({note.detail})" if note.detail else ""
            paragraph(box, printable(f'"{note.name}" {note.text}{detail}'), "ERROR")
        if more := conflicts[_CONFLICTS_SHOWN:]:
            layout.label(text=f"And {len(more):,} more")
        elif not conflicts:
            paragraph(layout, "No conflicts. The buttons act on the selected copies.")


class SPIRIT_LEVEL_PT_symmetry_teams(FoldedPanel):
    bl_label = "Teams"
    bl_parent_id = "SPIRIT_LEVEL_PT_symmetry_options"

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
        draw_keep_readable(layout)
        layout.row().prop(settings, "forward", expand=True)
        layout.prop(settings, "tolerance")
        column = layout.column()
        column.use_property_split = False
        column.prop(settings, "share_meshes")
        column.prop(settings, "keep_modifiers")
        button: Any = layout.operator(
            "spirit_level.check_symmetry", text="Save Report…", icon="EXPORT"
        )
        button.browse = True


CLASSES = (
    SPIRIT_LEVEL_PT_symmetry_place,
    SPIRIT_LEVEL_PT_symmetry,
    SPIRIT_LEVEL_PT_symmetry_options,
    SPIRIT_LEVEL_PT_symmetry_teams,
    SPIRIT_LEVEL_PT_symmetry_copies,
)
