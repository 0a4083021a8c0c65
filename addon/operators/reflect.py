"""Reflect."""

from bpy.types import Context

from ...core.progress import Steps
from ..access import current_layer, present, scene_settings
from ..mirror.reflect import reflect_in_steps
from ..mirror.request import Goal
from ..scene.planes import plane_of
from ..settings import choices
from .base import FRESH, EditsSelection
from .long_running import LongRunning


class Reflect(LongRunning, EditsSelection):
    """Reflect the selected objects and their children across a plane, leaving no negative scale"""

    bl_idname = "spirit_level.reflect"
    bl_label = "Reflect / Mirror"

    mirror_plane: choices.mirror_plane(options=FRESH)
    mirror_axis: choices.mirror_axis(options=FRESH)
    normal: choices.normal(options=FRESH)
    point: choices.point(options=FRESH)
    space: choices.mirror_space(options=FRESH)
    handedness: choices.handedness(options=FRESH)
    duplicate: choices.duplicate(options=FRESH)
    forward: choices.forward(options=FRESH)
    keep_modifiers: choices.keep_modifiers(options=FRESH)

    panel_defaults = {
        "space": "mirror_space",
        "keep_modifiers": "keep_modifiers",
        "forward": "forward",
        **{
            key: key
            for key in ("mirror_plane", "mirror_axis", "normal", "point", "handedness", "duplicate")
        },
    }

    def take_defaults(self, context: Context) -> None:
        """A normal or a point from a script makes the plane a custom one."""
        current_layer().update()
        missing = [key for key in ("normal", "point") if not self.given(key)]
        if len(missing) < 2 and not self.given("mirror_plane"):
            self.mirror_plane = "CUSTOM"
            if missing:
                normal, point = plane_of(scene_settings())
                setattr(self, missing[0], normal if missing == ["normal"] else point)
        super().take_defaults(context)
        # Or a redo would take the normal and point that this run leaves for a script's.
        self.mirror_plane = self.mirror_plane

    def steps(self, context: Context) -> Steps[bool]:
        # Kept, so that switching to Custom in the redo panel starts from this plane.
        self.normal, self.point = normal, point = plane_of(self)
        outcome = yield from reflect_in_steps(
            context.selected_objects,
            normal,
            point,
            in_parent_space=self.space == "PARENT",
            goal=Goal[self.handedness],
            duplicate=self.duplicate,
            keep_modifiers=self.keep_modifiers,
            forward=self.forward,
        )
        self.tell("Reflected", outcome)
        return outcome.changed > 0

    def draw(self, context: Context) -> None:
        layout = present(self.layout)
        layout.use_property_split = True
        # The redo panel grows upwards, so here what varies comes first.
        if self.mirror_plane == "CUSTOM":
            for key in ("normal", "point"):
                layout.column().prop(self, key)
        elif self.mirror_plane in choices.PLANES_WITH_AN_AXIS:
            layout.row().prop(self, "mirror_axis", expand=True)
        for key in ("mirror_plane", "duplicate", "handedness", "space", "forward"):
            layout.prop(self, key)
        layout.prop(self, "keep_modifiers")


CLASSES = (Reflect,)
