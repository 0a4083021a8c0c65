"""The Check Settings panel and its sub-panels."""

from typing import Any

from bpy.types import Context, UILayout, UIList

from ...core.scene.marks import marked_shape, names_colliders
from ..access import (
    collider_settings,
    current_collection,
    current_layer,
    current_scene,
    editable_collider_settings,
    scene_settings,
)
from ..check.results import active_row
from ..check.rows import label_of_code, unmarked
from ..scene.accepted import labels_in, labels_of
from ..settings.layers import layer_names
from ..settings.scenes import RULE_OPTIONS
from .base import FoldedPanel, fitted, paragraph, pixels_across

# In pixels: the icon, the frame and scroll bar of the list, and its button.
_BESIDE_A_PAIR = 88


class SPIRIT_LEVEL_PT_collider_settings(FoldedPanel):
    bl_label = "Check Settings"

    def draw(self, context: Context) -> None:
        layout, settings = self.form(), scene_settings()
        layout.prop(settings, "colliders", text="Colliders")
        layout.prop(settings, "space")
        row = layout.row()
        row.active = settings.space != "SOLID"
        row.prop(settings, "plane")
        column = layout.column(align=True)
        for option in RULE_OPTIONS:
            column.prop(settings, option.key)


class _SubPanel(FoldedPanel):
    bl_parent_id = "SPIRIT_LEVEL_PT_collider_settings"


class SPIRIT_LEVEL_PT_marking(_SubPanel):
    bl_label = "Marking"

    def draw(self, context: Context) -> None:
        layout, obj = self.form(), current_layer().objects.active
        layout.operator("spirit_level.mark_colliders", icon="PHYSICS")
        layout.operator("spirit_level.mark_fixed", icon="PINNED")
        if obj:
            layout.label(text=obj.name, icon="OBJECT_DATA", translate=False)
            layout.prop(editable_collider_settings(obj), "shape")
            layout.prop(editable_collider_settings(obj), "layer")
            layout.prop(editable_collider_settings(obj), "fixed")
        collection = current_collection()
        if collection and collection != current_scene().collection:
            layout.label(text=collection.name, icon="OUTLINER_COLLECTION", translate=False)
            if names_colliders(collection.name):
                layout.label(text="Its name marks it", icon="INFO")
            else:
                layout.prop(collection, "spirit_level_colliders")
        is_auto = obj and collider_settings(obj).shape == "AUTO"
        if obj and is_auto and (shape := marked_shape(obj.name, obj.type != "EMPTY")):
            paragraph(layout, f"The object's name makes it: {shape.title()}", "INFO")


class SPIRIT_LEVEL_PT_rules(_SubPanel):
    bl_label = "Overlaps, Gaps and Steps"

    def draw(self, context: Context) -> None:
        layout, settings = self.form(), scene_settings()
        layout.prop(settings, "tolerance")
        for heading, switch, size in (
            ("Gaps", "find_gaps", "gap_width"),
            ("Steps", "find_steps", "step_height"),
        ):
            row = layout.row(heading=heading)
            row.prop(settings, switch, text="")
            field = row.row()
            field.active = getattr(settings, switch)
            field.prop(settings, size, text="")
        column = layout.column(align=True)
        column.use_property_split = False
        column.label(text="Ignore Overlaps")
        column.prop(settings, "ignore_apart")
        column.prop(settings, "ignore_same_body")
        column.prop(settings, "ignore_as_engine")


class SPIRIT_LEVEL_PT_layers(_SubPanel):
    bl_label = "Layers"

    def draw(self, context: Context) -> None:
        layout, settings = self.form(), scene_settings()
        row = layout.row()
        row.template_list(
            "UI_UL_list",
            "spirit_level_layers",
            settings,
            "layers",
            settings,
            "active_layer",
            rows=3,
        )
        buttons = row.column(align=True)
        buttons.operator("spirit_level.add_layer", text="", icon="ADD")
        buttons.operator("spirit_level.remove_layer", text="", icon="REMOVE")
        layout.operator("spirit_level.assign_layer")
        if active := active_row(settings.layers, settings.active_layer):
            column = layout.column(heading="May Overlap", align=True)
            layers = {layer.number: layer for layer in settings.layers}
            for number, name in layer_names(settings).items():
                low, high = sorted((number, active.number))
                column.prop(layers[high], "may_overlap", index=low, text=name, translate=False)


class SPIRIT_LEVEL_UL_accepted(UIList):
    def draw_item(  # pyright: ignore[reportIncompatibleMethodOverride]
        self,
        context: Context,
        layout: UILayout,
        data: Any,
        item: Any,
        icon: Any,
        owner: Any,
        key: Any,
    ) -> None:
        if key == "active_accepted":
            names = [*map(unmarked, labels_of(item))]
        else:
            names = [*map(unmarked, labels_in(item)[:1]), label_of_code(item.code)]
        text = fitted(names, pixels_across() - _BESIDE_A_PAIR)
        layout.label(text=text, icon="CHECKMARK", translate=False)


class SPIRIT_LEVEL_PT_accepted(_SubPanel):
    bl_label = "Accepted"

    def draw(self, context: Context) -> None:
        settings, kind = scene_settings(), SPIRIT_LEVEL_UL_accepted.__name__
        if not (settings.accepted or settings.accepted_findings):
            paragraph(self.layout, "The findings that you accept are kept here.")
        for items, active in (
            ("accepted_findings", "active_accepted_finding"),
            ("accepted", "active_accepted"),
        ):
            if getattr(settings, items):
                row = self.layout.row()
                row.template_list(kind, items, settings, items, settings, active, rows=3)
                button = row.operator("spirit_level.remove_accepted_pair", text="", icon="REMOVE")
                button.is_finding = items == "accepted_findings"


CLASSES = (
    SPIRIT_LEVEL_PT_collider_settings,
    SPIRIT_LEVEL_PT_marking,
    SPIRIT_LEVEL_PT_rules,
    SPIRIT_LEVEL_PT_layers,
    SPIRIT_LEVEL_UL_accepted,
    SPIRIT_LEVEL_PT_accepted,
)
