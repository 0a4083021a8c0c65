"""The Reflect panel."""

from bpy.types import Context

from ..access import scene_settings
from ..choices import draw_plane_options
from .base import TabPanel, main_button


class SPIRIT_LEVEL_PT_reflect(TabPanel):
    bl_label = "Reflect"

    def draw(self, context: Context) -> None:
        layout, settings = self.form(), scene_settings()
        draw_plane_options(layout, settings)
        column = layout.column(align=True)
        column.prop(settings, "show_plane")
        column.prop(settings, "duplicate")
        main_button(layout, "spirit_level.reflect", icon="MOD_MIRROR")


class SPIRIT_LEVEL_PT_reflect_options(TabPanel):
    bl_label = "Options"
    bl_parent_id = "SPIRIT_LEVEL_PT_reflect"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        layout, settings = self.form(), scene_settings()
        layout.prop(settings, "mirror_space")
        layout.prop(settings, "handedness")
        layout.prop(settings, "forward")
        layout.prop(settings, "keep_modifiers")
        layout.operator("spirit_level.clean_up", icon="TRASH")


CLASSES = (SPIRIT_LEVEL_PT_reflect, SPIRIT_LEVEL_PT_reflect_options)
