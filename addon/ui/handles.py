"""The arrows and rings on the plane that is in sight."""

from typing import Any

from bpy.types import Context, GizmoGroup
from mathutils import Matrix, Vector

from ..access import current_view, current_viewport, present
from ..scene.guides import ALONG, NORMAL, UP, shown_guide
from .preferences import preference

# Cosines with the line of sight. An arrow seen end-on, or a ring edge-on, cannot be dragged.
_END_ON, _EDGE_ON = 0.98, 0.15


class SPIRIT_LEVEL_GGT_plane(GizmoGroup):
    bl_idname = "SPIRIT_LEVEL_GGT_plane"
    bl_label = "Mirror Plane"
    bl_space_type = "VIEW_3D"
    bl_region_type = "WINDOW"
    bl_options = {"3D", "PERSISTENT"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return present(current_viewport()).overlay.show_overlays and shown_guide() is not None

    def setup(self, context: Context) -> None:
        self._arrows = {each: self._handle(each, turns=False) for each in (NORMAL, ALONG)}
        self._rings = {each: self._handle(each, turns=True) for each in (UP, ALONG)}

    def _handle(self, direction: int, turns: bool) -> Any:
        handle: Any = self.gizmos.new("GIZMO_GT_dial_3d" if turns else "GIZMO_GT_arrow_3d")
        handle.line_width, handle.scale_basis = 3, 0.8 if turns else 1.3
        handle.color_highlight, handle.alpha_highlight = (1, 1, 1), 1
        drag = handle.target_set_operator("spirit_level.drag_plane")
        drag.direction, drag.turns = direction, turns
        return handle

    def draw_prepare(self, context: Context) -> None:
        if (guide := shown_guide()) is None:
            return
        sight = present(current_view()).view_rotation @ Vector((0, 0, 1))
        facing = [abs(sight.dot(direction)) for direction in guide.directions]
        for index, arrow in self._arrows.items():
            arrow.hide = index not in guide.slides or facing[index] > _END_ON
        for index, ring in self._rings.items():
            ring.hide = index not in guide.turns or facing[index] < _EDGE_ON
        for index, handle in (*self._arrows.items(), *self._rings.items()):
            if handle.is_modal:  # It follows the pointer by itself.
                continue
            aim = guide.directions[index].to_track_quat("Z", "Y")
            handle.matrix_basis = Matrix.LocRotScale(guide.point, aim, None)
            handle.color, handle.alpha = preference("plane_color")[:3], 1


CLASSES = (SPIRIT_LEVEL_GGT_plane,)
