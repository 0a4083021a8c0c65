"""The pie menu's shortcut."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from bpy.types import UILayout

from ..access import window_manager

PIE = "SPIRIT_LEVEL_MT_pie"
_KEYMAP, _CALL = "Object Mode", "wm.call_menu_pie"


@contextmanager
def shortcut() -> Iterator[None]:
    """Blender keeps the user's changes to it in their own keymap."""
    configs: Any = window_manager().keyconfigs
    if configs.addon is None:
        yield
        return
    items = configs.addon.keymaps.new(name=_KEYMAP).keymap_items
    item = items.new(_CALL, "M", "PRESS", shift=True, alt=True)
    item.properties.name = PIE
    try:
        yield
    finally:
        items.remove(item)


def draw_shortcut(layout: UILayout) -> None:
    configs: Any = window_manager().keyconfigs
    keymap = configs.user.keymaps.get(_KEYMAP)
    items = [i for i in keymap.keymap_items if i.idname == _CALL] if keymap else []
    for item in (item for item in items if item.properties.name == PIE):
        split = layout.split(factor=0.4)
        label = split.row()
        label.alignment = "RIGHT"
        label.label(text="Pie Menu")
        row = split.row()
        row.prop(item, "active", text="")
        row.prop(item, "type", text="", full_event=True)
