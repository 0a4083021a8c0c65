"""Drawing panels and menus with no window, into a layout that checks and records its items."""

from contextlib import contextmanager
from functools import partial
from types import SimpleNamespace
from typing import NamedTuple

import bpy

ICONS = bpy.types.UILayout.bl_rna.functions["label"].parameters["icon"].enum_items.keys()
_SIDE_BY_SIDE = ("row", "split")


class Item(NamedTuple):
    kind: str
    name: str
    text: str
    line: int
    """How many lines lie above it."""


class Layout:
    def __init__(self, items=None, line=None):
        self.items, self._line = [] if items is None else items, line

    def __getattr__(self, name):
        assert name in bpy.types.UILayout.bl_rna.functions, name
        return partial(self._nested, name)

    def _next_line(self):
        below = self.items[-1].line + 1 if self.items else 0
        return below if self._line is None else self._line

    def _nested(self, kind, *_, **__):
        inner = Layout(self.items, self._next_line() if kind in _SIDE_BY_SIDE else self._line)
        return (Layout(self.items), inner) if kind == "panel" else inner

    def _add(self, kind, name, label, text=None, icon="NONE", **_):
        assert icon in ICONS, icon
        self.items.append(Item(kind, name, label if text is None else text, self._next_line()))

    def label(self, **looks):
        self._add("label", "", "", **looks)

    def prop(self, owner, key, **looks):
        self._add("prop", key, owner.bl_rna.properties[key].name, **looks)

    def prop_enum(self, owner, key, value, **looks):
        self._add("prop", key, owner.bl_rna.properties[key].enum_items[value].name, **looks)

    def operator(self, name, **looks):
        group, _, short = name.partition(".")
        self._add(
            "operator", short, getattr(getattr(bpy.ops, group), short).get_rna_type().name, **looks
        )
        return SimpleNamespace()

    def menu(self, name, **looks):
        self._add("menu", name, getattr(bpy.types, name).bl_label, **looks)

    popover = menu

    def template_list(self, kind, _name, owner, key, *_, **__):
        assert hasattr(bpy.types, kind) and hasattr(owner, key)
        self._add("list", key, "")


@contextmanager
def in_viewport(kind="WINDOW"):
    window = bpy.context.window_manager.windows[0]
    area = next(area for area in window.screen.areas if area.type == "VIEW_3D")
    region = next(region for region in area.regions if region.type == kind)
    with bpy.context.temp_override(window=window, area=area, region=region):
        yield


def drawn(draw, cls=None):
    """The items of a panel's or a menu's class, or of a function that was appended to a menu."""
    if isinstance(draw, type):
        return drawn(draw.draw, draw)
    methods = {
        key: value
        for base in reversed(cls.__mro__ if cls else ())
        if base.__module__.startswith("spirit_level")
        for key, value in vars(base).items()
        if not key.startswith("__") and key != "bl_rna"
    }
    owner = type("Drawn", (), methods | {"layout": Layout()})()
    with in_viewport():
        draw(owner, bpy.context)
    return owner.layout.items
