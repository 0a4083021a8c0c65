"""Sliding and turning the plane by its handles."""

from math import atan2, degrees, floor, log10, radians
from typing import Any, cast

import bpy
from bpy.props import BoolProperty, IntProperty
from bpy.types import Context, Event, Operator
from bpy_extras.view3d_utils import region_2d_to_origin_3d, region_2d_to_vector_3d
from mathutils import Quaternion, Vector
from mathutils.geometry import intersect_line_line, intersect_line_plane

from ..access import current_area, current_region, current_view, present, window_manager
from ..check import results
from ..scene.guides import NORMAL, Guide, shown_guide
from ..units import length_text

_ANGLE_STEP = radians(5)
_PLANE_KEYS = ("mirror_plane", "normal", "point")


def slide(guide: Guide, direction: int, distance: float, step: float = 0) -> float:
    """With a step, it lands on the world's grid. Returns how far it moved."""
    along = guide.directions[direction]
    distance = _snapped(distance, guide.point.dot(along), step)
    guide.place(guide.point + along * distance, Quaternion())
    return distance


def turn(guide: Guide, direction: int, angle: float, step: float = 0) -> float:
    """With a step, it lands on a whole number of steps from the world's axes."""
    about = guide.directions[direction]
    level = Vector((1, 0, 0) if abs(about.z) > 0.999 else (0, 0, 1))
    angle = _snapped(angle, _angle_about(about, level, guide.directions[NORMAL]), step)
    guide.place(guide.point, Quaternion(about, angle))
    return angle


def _snapped(change: float, start: float, step: float) -> float:
    return round((start + change) / step) * step - start if step else change


def _angle_about(axis: Vector, start: Vector, end: Vector) -> float:
    return atan2(axis.dot(cast(Vector, start.cross(end))), start.dot(end))


class DragPlane(Operator):
    """Slide the plane. Hold Ctrl to snap"""

    bl_idname = "spirit_level.drag_plane"
    bl_label = "Move Plane"
    # With an undo step of its own, it would close the redo panel whose plane it moves.
    bl_options = {"INTERNAL", "BLOCKING"}

    direction: IntProperty(min=0, max=2, options={"HIDDEN"})
    turns: BoolProperty(options={"HIDDEN"})

    @classmethod
    def poll(cls, context: Context) -> bool:
        return current_view() is not None and shown_guide() is not None

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        return "Turn the plane. Hold Ctrl to snap" if properties.turns else ""

    def invoke(self, context: Context, event: Event) -> set[Any]:
        self._guide = present(shown_guide())
        self._grip = self._under_pointer(event)
        if self._grip is None:
            return {"CANCELLED"}
        values = {key: getattr(self._guide.options, key, None) for key in _PLANE_KEYS}
        self._before = {key: value[:] for key, value in values.items() if value is not None}
        self._moved = False
        window_manager().modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> set[Any]:
        if event.type in ("ESC", "RIGHTMOUSE"):
            for key, value in self._before.items():
                setattr(self._guide.options, key, value)
            self._tell(None)
            return {"CANCELLED"}
        if event.type == "LEFTMOUSE" and event.value == "RELEASE":
            self._tell(None)
            # Only now, since an edit of a whole level is too slow to follow the pointer.
            if self._moved and self._guide.is_redo:
                bpy.ops.ed.undo_redo("EXEC_DEFAULT", True)
            elif self._moved:
                bpy.ops.ed.undo_push(message=self.bl_label)
            return {"FINISHED"}
        if event.type in ("MOUSEMOVE", "LEFT_CTRL", "RIGHT_CTRL"):
            self._follow(event)
        return {"RUNNING_MODAL"}

    def _follow(self, event: Event) -> None:
        guide, grip, now = self._guide, present(self._grip), self._under_pointer(event)
        if now is None or (now == grip and not self._moved):
            return
        direction, self._moved = guide.directions[self.direction], True
        if self.turns:
            angle = _angle_about(direction, grip, now)
            angle = turn(guide, self.direction, angle, _ANGLE_STEP * event.ctrl)
            self._tell(f"Turned by {degrees(angle):.1f}°")
        else:
            step = 10.0 ** floor(log10(max(present(current_view()).view_distance, 1e-3) / 10))
            distance = slide(guide, self.direction, direction.dot(now - grip), step * event.ctrl)
            self._tell(f"Moved by {length_text(distance)}")

    def _under_pointer(self, event: Event) -> Vector | None:
        """On the arrow's line or in the ring's plane, from the handles' center."""
        view = current_region(), present(current_view())
        pixel = event.mouse_region_x, event.mouse_region_y
        center, direction = self._guide.point, self._guide.directions[self.direction]
        eye = region_2d_to_origin_3d(*view, pixel) - center
        ahead = eye + region_2d_to_vector_3d(*view, pixel) * max(1, eye.length)
        if self.turns:
            return intersect_line_plane(eye, ahead, Vector(), direction)
        nearest = intersect_line_line(Vector(), direction, eye, ahead)
        return nearest[0] if nearest else None

    def _tell(self, text: str | None) -> None:
        present(current_area()).header_text_set(text and f"{text}. Ctrl snaps, Esc cancels")
        results.redraw()


CLASSES = (DragPlane,)
