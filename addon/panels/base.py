"""What the panels share."""

import textwrap
from typing import TYPE_CHECKING, Any

from bpy.types import Context, Panel, UILayout

from ..access import current_region, user_preferences
from ..sidebar import TAB

# At an interface scale of 1: an average character, the tab strip with the margins, and a row.
_CHARACTER_PIXELS, _MARGIN_PIXELS, _ROW_PIXELS = 5.8, 52, 20

Line = tuple[str, Any]
"""A text and its icon."""


class TabPanel(Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = TAB
    if TYPE_CHECKING:
        layout: Any  # The stubs allow None, which it never is while a panel is drawn.

    def form(self) -> UILayout:
        """The layout, with labels to the left of their values."""
        layout = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        return layout


class FoldedPanel(TabPanel):
    bl_options = {"DEFAULT_CLOSED"}


class Popover(Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "HEADER"
    if TYPE_CHECKING:
        layout: Any


def _scale() -> float:
    return user_preferences().system.ui_scale or 1  # It is zero where there is no window.


def characters_across() -> int:
    return int((current_region().width / _scale() - _MARGIN_PIXELS) / _CHARACTER_PIXELS)


def rows_down() -> int:
    return int(current_region().height / _scale() / _ROW_PIXELS)


def wrapped(text: str, icon: Any, characters: int) -> list[Line]:
    """Labels do not wrap by themselves."""
    lines = textwrap.wrap(text, max(12, characters - 4 * (icon != "NONE")))
    indent = "NONE" if icon == "NONE" else "BLANK1"
    return [(line, indent if number else icon) for number, line in enumerate(lines)]


def draw_lines(layout: UILayout, lines: list[Line]) -> UILayout:
    column = layout.column(align=True)
    column.scale_y = 0.8
    for text, icon in lines:
        column.label(text=text, icon=icon, translate=False)
    return column


def paragraph(layout: UILayout, context: Context, text: str, icon: Any = "NONE") -> None:
    draw_lines(layout, wrapped(text, icon, characters_across()))


def main_button(layout: UILayout, operator: str, **looks: Any) -> UILayout:
    row = layout.row(align=True)
    row.scale_y = 1.3
    row.operator(operator, **looks)
    return row


def plane_eye(row: UILayout, settings: Any) -> None:
    icon = "HIDE_OFF" if settings.plane_in_sight else "HIDE_ON"
    row.prop(settings, "plane_in_sight", text="", icon=icon)
