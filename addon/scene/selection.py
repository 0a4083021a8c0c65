"""Selecting objects by name, and framing them."""

from collections.abc import Iterable

import bpy
from bpy.types import Context, Object

from ..access import current_area, current_layer


def select_only(context: Context, names: Iterable[str]) -> list[Object]:
    """Returns the objects that could be selected. Outside Object Mode nothing changes."""
    if context.mode != "OBJECT":
        return []
    wanted, objects = set(names), current_layer().objects
    found = [o for o in objects if o.name in wanted and o.visible_get() and not o.hide_select]
    # Any change of selection makes Blender go over the whole scene again.
    for obj in set(found).symmetric_difference(objects.selected):
        obj.select_set(not obj.select_get())
    if found and objects.active not in found:
        objects.active = found[0]
    return found


def show_objects(context: Context, names: Iterable[str]) -> None:
    area = current_area()
    if select_only(context, names) and area and area.type == "VIEW_3D":
        region = next(region for region in area.regions if region.type == "WINDOW")
        with context.temp_override(region=region):
            bpy.ops.view3d.view_selected()
