"""What the panels share."""

import re
import textwrap
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import blf
from bpy.types import Panel, UILayout

from ...core.wording import printable
from ..access import current_region, user_preferences
from ..check.rows import elided
from ..operators.sidebar import TAB

# At an interface scale of 1. The margin is the tab strip with the panel's own.
_NARROW_PIXELS, _MARGIN_PIXELS, _ROW_PIXELS, ICON_PIXELS = 5.2, 60, 20, 26
_USUAL_POINTS, _FEWEST_CHARACTERS = 11, 12
_NARROWEST_PIXELS, _FEWEST_OF_A_NAME = 3, 9
MAIN_HEIGHT = 1.3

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


def pixels_across() -> float:
    """Of a panel's content. Like all pixels here, at an interface scale of 1."""
    return current_region().width / _scale() - _MARGIN_PIXELS


def pixels_of(text: str) -> float:
    style: Any = user_preferences().ui_styles
    blf.size(0, (style[0].widget.points if style else _USUAL_POINTS) * _scale())
    return blf.dimensions(0, text)[0] / _scale()


def fitted(names: Sequence[str], pixels: float) -> str:
    """The first in full if it can be, and then as much of the others as still says something."""
    first, rest = names[0], ", ".join(names[1:])
    for room in range(len(rest), min(len(rest), _FEWEST_OF_A_NAME) - 1, -1):
        text = f"{first}, {elided(rest, room)}" if rest else first
        if room < pixels / _NARROWEST_PIXELS and pixels_of(text) <= pixels:
            return text
    return _longest_that_fits(lambda room: elided(first, room), len(first), pixels)


def fitted_label(label: str, pixels: float) -> str:
    """The words stay whole, and the names in quotes give way."""
    label = printable(label)

    def with_room(room: int) -> str:
        return re.sub(r'"([^"]+)"', lambda name: f'"{elided(name[1], room)}"', label)

    return _longest_that_fits(with_room, len(label), pixels)


def _longest_that_fits(text_for: Callable[[int], str], most: int, pixels: float) -> str:
    texts = map(text_for, range(min(most, int(pixels / _NARROWEST_PIXELS)), 4, -1))
    return next((text for text in texts if pixels_of(text) <= pixels), text_for(min(most, 4)))


def rows_down() -> int:
    return int(current_region().height / _scale() / _ROW_PIXELS)


def wrapped(text: str, icon: Any, pixels: float) -> list[Line]:
    """Labels do not wrap by themselves."""
    if icon != "NONE":
        pixels -= ICON_PIXELS
    characters = max(_FEWEST_CHARACTERS, int(pixels / _NARROW_PIXELS))
    text = re.sub(r"(?<=\d) (?=m\b|m²)", "\N{NO-BREAK SPACE}", text)
    lines = textwrap.wrap(text, characters)
    while characters > _FEWEST_CHARACTERS and any(pixels_of(line) > pixels for line in lines):
        characters -= 1
        lines = textwrap.wrap(text, characters)
    indent = "NONE" if icon == "NONE" else "BLANK1"
    return [(line, indent if number else icon) for number, line in enumerate(lines)]


def draw_lines(layout: UILayout, lines: list[Line]) -> UILayout:
    column = layout.column(align=True)
    column.scale_y = 0.8
    for text, icon in lines:
        column.label(text=text, icon=icon, translate=False)
    return column


def paragraph(layout: UILayout, text: str, icon: Any = "NONE") -> None:
    draw_lines(layout, wrapped(text, icon, pixels_across()))


def main_button(layout: UILayout, operator: str, **looks: Any) -> UILayout:
    row = layout.row(align=True)
    row.scale_y = MAIN_HEIGHT
    row.operator(operator, **looks)
    return row


def plane_eye(row: UILayout, settings: Any) -> None:
    icon = "HIDE_OFF" if settings.plane_in_sight else "HIDE_ON"
    row.prop(settings, "plane_in_sight", text="", icon=icon)
