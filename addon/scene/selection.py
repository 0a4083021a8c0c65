"""Selecting objects by name, and framing them."""

from collections.abc import Iterable, Sequence

import bpy
from bpy.types import Area, Context, Object
from mathutils import Vector

from ..access import current_area, current_layer, current_view, current_viewport, user_preferences

# How many times its own size the view shows around a finding.
_ROOM = 2.2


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


def frame_points(points: Iterable[Sequence[float]], objects: Iterable[Object]) -> None:
    """These points, together with these objects."""
    corners = [(o.matrix_world @ Vector(c))[:] for o in objects for c in o.bound_box]
    columns = list(zip(*points, *corners, strict=True))
    frame_box([*map(min, columns), *map(max, columns)])


def frame_box(box: Sequence[float]) -> None:
    """Centres the viewport on these bounds, clear of the sidebar and with room around them."""
    area, view, viewport = current_area(), current_view(), current_viewport()
    if not (area and view and viewport):
        return
    width, height, covered = _pixels(area)
    low, high = Vector(box[:3]), Vector(box[3:])
    units_per_pixel = _ROOM * ((high - low).length or 1.0) / max(1, min(width - covered, height))
    # Blender's viewport shows 72 mm at the focal length, across its longer side.
    look_at((low + high) / 2, units_per_pixel * max(width, height) * viewport.lens / 72)


def look_at(point: Sequence[float] | Vector, distance: float) -> None:
    """From this far, with the point in the middle of what the sidebar leaves free."""
    area, view, viewport = current_area(), current_view(), current_viewport()
    if not (area and view and viewport):
        return
    width, height, covered = _pixels(area)
    if view.view_perspective == "CAMERA":
        view.view_perspective = "PERSP"
    units_per_pixel = distance * 72 / viewport.lens / max(width, height)
    aside = view.view_rotation @ Vector((units_per_pixel * covered / 2, 0, 0))
    view.view_distance, view.view_location = distance, Vector(point[:]) + aside


def _pixels(area: Area) -> tuple[int, int, int]:
    """The view's width and height, and how much of that width the sidebar covers."""
    regions = {region.type: region for region in area.regions}
    covered = regions["UI"].width if user_preferences().system.use_region_overlap else 0
    return regions["WINDOW"].width, regions["WINDOW"].height, covered
