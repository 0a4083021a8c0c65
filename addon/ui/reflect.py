"""The Reflect panel."""

from bpy.types import Context, UILayout

from ..access import current_layer, editable_collider_settings, scene_settings
from ..settings.choices import PLANES_WITH_AN_AXIS
from .base import (
    ICON_PIXELS,
    MAIN_HEIGHT,
    FoldedPanel,
    Popover,
    TabPanel,
    fitted_label,
    pixels_across,
    plane_eye,
)


class SPIRIT_LEVEL_PT_reflect(TabPanel):
    bl_label = "Reflect"

    def draw(self, context: Context) -> None:
        layout, settings = self.form(), scene_settings()
        row = layout.row(align=True)
        row.scale_y, row.use_property_split = MAIN_HEIGHT, False
        halves = row.split(factor=0.55)
        halves.operator("spirit_level.reflect", text="Reflect")
        halves.prop(settings, "duplicate")
        row = _labelled(layout, "Mirror Plane")
        row.prop(settings, "mirror_plane", text="")
        plane_eye(row, settings)
        if settings.mirror_plane in PLANES_WITH_AN_AXIS:
            _labelled(layout, "Axis").prop(settings, "mirror_axis", expand=True)
        elif settings.mirror_plane == "CUSTOM":
            _labelled(layout, "").popover("SPIRIT_LEVEL_PT_custom_plane")
        elif settings.mirror_plane == "FACE":
            hint = _labelled(layout, "")
            hint.active = False
            hint.label(text="Click it in Edit Mode")


def draw_keep_readable(layout: UILayout) -> None:
    """Of the active object. Text always stays readable."""
    obj = current_layer().objects.active
    if obj and obj.type != "FONT":
        row = layout.row()
        row.use_property_split = False
        text = fitted_label(f'Keep "{obj.name}" Readable', pixels_across() - ICON_PIXELS)
        row.prop(editable_collider_settings(obj), "keep_readable", text=text, translate=False)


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
        draw_keep_readable(layout)
        layout.operator("spirit_level.clean_up", text="Clean Up Unused Copies…", icon="TRASH")


CLASSES = (SPIRIT_LEVEL_PT_custom_plane, SPIRIT_LEVEL_PT_reflect, SPIRIT_LEVEL_PT_reflect_options)
