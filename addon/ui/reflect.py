"""The Reflect panel."""

from bpy.types import Context, UILayout

from ..access import scene_settings
from ..settings.choices import PLANES_WITH_AN_AXIS
from .base import FoldedPanel, Popover, TabPanel, main_button, plane_eye


class SPIRIT_LEVEL_PT_reflect(TabPanel):
    bl_label = "Reflect"

    def draw(self, context: Context) -> None:
        layout, settings = self.form(), scene_settings()
        main_button(layout, "spirit_level.reflect", text="Reflect", icon="MOD_MIRROR")
        layout.prop(settings, "duplicate")
        row = _labelled(layout, "Mirror Plane")
        row.prop(settings, "mirror_plane", text="")
        plane_eye(row, settings)
        # Always one row, so that nothing below it moves.
        if settings.mirror_plane in PLANES_WITH_AN_AXIS:
            _labelled(layout, "Axis").prop(settings, "mirror_axis", expand=True)
        elif settings.mirror_plane == "CUSTOM":
            _labelled(layout, "").popover("SPIRIT_LEVEL_PT_custom_plane")
        else:
            hint, is_face = _labelled(layout, ""), settings.mirror_plane == "FACE"
            hint.active = False
            hint.label(text="Click it in Edit Mode" if is_face else "Through the origin")


def _labelled(layout: UILayout, label: str) -> UILayout:
    """With more room for the field than Blender's own split leaves."""
    split = layout.split(factor=0.32, align=True)
    split.use_property_split = False
    split.label(text=label)
    return split.row(align=True)


class SPIRIT_LEVEL_PT_custom_plane(Popover):
    bl_label = "Normal and Point"
    bl_description = "Type where the plane lies"

    def draw(self, context: Context) -> None:
        for key in ("normal", "point"):
            self.layout.column().prop(scene_settings(), key)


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


CLASSES = (SPIRIT_LEVEL_PT_custom_plane, SPIRIT_LEVEL_PT_reflect, SPIRIT_LEVEL_PT_reflect_options)
