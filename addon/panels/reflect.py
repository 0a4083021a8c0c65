"""The Reflect panel."""

from bpy.types import Context

from ..access import scene_settings
from ..choices import draw_plane_details
from .base import FoldedPanel, TabPanel, main_button, plane_eye


class SPIRIT_LEVEL_PT_reflect(TabPanel):
    bl_label = "Reflect"

    def draw(self, context: Context) -> None:
        layout, settings = self.form(), scene_settings()
        main_button(layout, "spirit_level.reflect", text="Reflect", icon="MOD_MIRROR")
        layout.prop(settings, "duplicate")
        split = layout.split(factor=0.32, align=True)
        split.use_property_split = False
        split.label(text="Mirror Plane")
        row = split.row(align=True)
        row.prop(settings, "mirror_plane", text="")
        plane_eye(row, settings)
        draw_plane_details(layout, settings)


class SPIRIT_LEVEL_PT_reflect_options(FoldedPanel):
    bl_label = "Options"
    bl_parent_id = "SPIRIT_LEVEL_PT_reflect"

    def draw(self, context: Context) -> None:
        layout, settings = self.form(), scene_settings()
        layout.prop(settings, "handedness")
        for key in ("mirror_space", "forward"):
            layout.row().prop(settings, key, expand=True)
        layout.prop(settings, "keep_modifiers")
        layout.operator("spirit_level.clean_up", text="Clean Up Unused Copies…", icon="TRASH")


CLASSES = (SPIRIT_LEVEL_PT_reflect, SPIRIT_LEVEL_PT_reflect_options)
