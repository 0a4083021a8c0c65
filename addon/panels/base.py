"""What the panels share."""

import textwrap
from typing import TYPE_CHECKING, Any

from bpy.types import Context, Panel, UILayout

from ..access import current_region, user_preferences

# At an interface scale of 1: an average character, and what the tab strip and margins take.
_CHARACTER_PIXELS, _MARGIN_PIXELS = 5.8, 52


class TabPanel(Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Spirit Level"
    if TYPE_CHECKING:
        layout: Any  # The stubs allow None, which it never is while a panel is drawn.

    def form(self) -> UILayout:
        """The layout, with labels to the left of their values."""
        layout = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        return layout


def characters_across() -> int:
    pixels = current_region().width / user_preferences().system.ui_scale - _MARGIN_PIXELS
    return int(pixels / _CHARACTER_PIXELS)


def paragraph(layout: UILayout, context: Context, text: str, icon: Any = "NONE") -> None:
    """Labels do not wrap by themselves."""
    width = max(12, characters_across() - 4 * (icon != "NONE"))
    column = layout.column(align=True)
    column.scale_y = 0.8
    for number, line in enumerate(textwrap.wrap(text, width)):
        column.label(
            text=line, icon="BLANK1" if number and icon != "NONE" else icon, translate=False
        )


def main_button(layout: UILayout, operator: str, **looks: Any) -> UILayout:
    row = layout.row(align=True)
    row.scale_y = 1.3
    row.operator(operator, **looks)
    return row
