"""Bringing the tab into sight."""

from contextlib import suppress
from typing import Any

import bpy

from ..access import current_area, current_viewport, window_manager

TAB = "Spirit Level"


def open_tab() -> None:
    """In the current viewport, if there is one."""
    area, viewport = current_area(), current_viewport()
    if not (area and viewport):
        return
    if not viewport.show_region_ui:
        viewport.show_region_ui = True
    address = area.as_pointer()

    def turn_to_tab() -> None:
        # The area is looked up again, as it may have been closed meanwhile.
        areas = (each for window in window_manager().windows for each in window.screen.areas)
        regions: list[Any] = [r for a in areas if a.as_pointer() == address for r in a.regions]
        for region in regions:
            if region.type == "UI":
                with suppress(AttributeError, TypeError):  # It was closed again.
                    region.active_panel_category = TAB
                    region.tag_redraw()

    # A sidebar has no tabs until it has been drawn.
    bpy.app.timers.register(turn_to_tab, first_interval=0.1)
