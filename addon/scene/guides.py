"""The plane or axis that the viewport shows, and what its handles do to it."""

from math import cos, isfinite, sin, tau
from typing import Any, NamedTuple, cast

import bpy
from bpy_extras.view3d_utils import location_3d_to_region_2d
from mathutils import Matrix, Quaternion, Vector

from ...core.errors import SpiritLevelError
from ...core.maths.symmetry import MAX_PARTS
from ..access import (
    current_area,
    current_layer,
    current_region,
    current_scene,
    current_view,
    has_settings,
    is_source,
    present,
    scene_settings,
    symmetry_settings,
    window_manager,
)
from ..settings.plane_choice import is_being_chosen
from .planes import carried_normal, plane_of

_WITH_A_PLANE = ("SPIRIT_LEVEL_OT_reflect", "SPIRIT_LEVEL_OT_symmetrize")

# The directions of a guide, in the order of `Guide.directions`.
NORMAL, UP, ALONG = range(3)


class Guide(NamedTuple):
    """In world space."""

    options: Any
    """The settings that it shows, or the arguments of the operator in the redo panel."""
    is_redo: bool
    point: Vector
    directions: tuple[Vector, Vector, Vector]
    parts: int
    is_rotation: bool
    frame: Matrix
    """The space that `options` are given in."""

    @property
    def is_one_plane(self) -> bool:
        return not self.is_rotation and self.parts != 4

    @property
    def slides(self) -> tuple[int, ...]:
        """The directions in which moving it changes the result."""
        return (NORMAL,) if self.is_one_plane else (NORMAL, ALONG)

    @property
    def turns(self) -> tuple[int, ...]:
        return () if self.is_rotation else (UP, ALONG) if self.is_one_plane else (UP,)

    def sheets(self, size: float) -> list[list[Vector]]:
        """The corners of the rectangles that part the level, each from the axis outwards."""
        normal, up, along = (direction * size for direction in self.directions)
        if self.is_one_plane:
            spans = [(-along, along)]
        else:
            angles = (tau * part / self.parts for part in range(self.parts))
            spans = [(Vector(), along * cos(angle) + normal * sin(angle)) for angle in angles]
        low, high = self.point - up, self.point + up
        return [[low + near, low + far, high + far, high + near] for near, far in spans]

    def place(self, point: Vector, turn: Quaternion) -> None:
        """Writes the plane to its options, turned and through this point."""
        if hasattr(self.options, "mirror_plane"):
            self.options.mirror_plane = "CUSTOM"
        if not self.is_rotation:
            normal = self.frame.to_3x3().transposed() @ (turn @ self.directions[NORMAL])
            self.options.normal = _tidy(normal.normalized())
        self.options.point = _tidy(self.frame.inverted_safe() @ point)


def _tidy(vector: Vector) -> list[float]:
    """A quarter turn must give an exact axis, or every object would be left slightly turned."""
    return [round(value, 6) + 0.0 for value in vector[:]]


def shown_guide() -> Guide | None:
    """What is being chosen comes first, then the redo panel's, then one whose eye is open."""
    stored = _stored_planes()
    chosen = next(filter(is_being_chosen, stored), None)
    if chosen is None and (operator := _in_redo_panel()):
        return guide_of(operator.properties, is_redo=True)
    settings = chosen or next((settings for settings in stored if settings.show_plane), None)
    return settings and guide_of(settings)


def _stored_planes() -> list[Any]:
    sources = [symmetry_settings(each) for each in bpy.data.collections if is_source(each)]
    if not has_settings(current_scene()):
        return sources
    return [scene_settings(), scene_settings().symmetry, *sources]


def _in_redo_panel() -> Any:
    area, operators = current_area(), window_manager().operators
    # Blender shrinks a hidden region to one pixel.
    is_open = area and any(region.type == "HUD" and region.width > 1 for region in area.regions)
    last = operators[-1] if is_open and len(operators) else None
    return last if last and last.bl_idname in _WITH_A_PLANE else None


def guide_of(options: Any, is_redo: bool = False) -> Guide | None:
    """None where the options give no plane. Their button names the cause."""
    normal: Any = options.normal
    point, up = options.point, Vector((0, 0, 1))
    parts, is_rotation, frame = 2, False, Matrix()
    if hasattr(options, "count"):
        parts, is_rotation = min(max(options.count, 2), MAX_PARTS), options.symmetry == "ROTATION"
        if is_rotation or parts == 4:
            up = Vector(options.axis)
        if is_rotation:
            normal = _square_to(up, Vector((1, 0, 0)))
    else:
        frame = _parent_frame(options.space if is_redo else options.mirror_space)
        try:
            # An edit leaves the plane that it used, since the object that gave it may have moved.
            normal, point = (normal, point) if is_redo else plane_of(options)
        except SpiritLevelError:
            return None
    if not all(map(isfinite, (*normal, *point, *up[:]))):
        return None
    normal = carried_normal(frame, Vector(normal))
    if not (normal.length and up.length):
        return None
    up = _square_to(normal, up)
    directions = normal, up, cast(Vector, up.cross(normal))
    guide = Guide(options, is_redo, frame @ Vector(point), directions, parts, is_rotation, frame)
    return _brought_into_view(guide) if guide.is_one_plane else guide


def _parent_frame(space: str) -> Matrix:
    active = current_layer().objects.active
    parent = active.parent if active and space == "PARENT" else None
    return parent.matrix_world.copy() if parent else Matrix()


def _square_to(direction: Vector, wanted: Vector) -> Vector:
    """The unit vector nearest to `wanted` that is square to the direction."""
    unit = direction.normalized()
    rest = wanted.normalized() - unit * unit.dot(wanted.normalized())
    return (rest if rest.length > 1e-3 else unit.orthogonal()).normalized()


def _brought_into_view(guide: Guide) -> Guide:
    """Any point of a plane will do, so its handles need never be off the screen."""
    view, region = current_view(), current_region()
    if view is None or region is None:
        return guide
    pixel = location_3d_to_region_2d(region, present(view), guide.point)
    if pixel and 0.1 < pixel.x / region.width < 0.75 and 0.1 < pixel.y / region.height < 0.9:
        return guide
    center = view.view_location
    return guide._replace(point=center - (center - guide.point).project(guide.directions[NORMAL]))
