"""The Import and Export panel, and the entries in File > Import and File > Export."""

from typing import Any

import bpy
from bpy.types import Context, Menu, UILayout

from ...core.wording import printable
from ..access import (
    collider_settings,
    current_layer,
    editable_collider_settings,
    present,
    scene_settings,
)
from ..check.results import active_row
from ..exchange.preview import preview
from ..scene.colliders.bodies import body_above
from .base import FoldedPanel, main_button, paragraph

_MENU_TEXT = "Colliders: Godot, Tiled (.tscn/.tmx/.json)"


class SPIRIT_LEVEL_PT_exchange(FoldedPanel):
    bl_label = "Import and Export"

    def draw(self, context: Context) -> None:
        layout, settings = self.form(), scene_settings()
        row = main_button(layout, "spirit_level.import_colliders", text="Import…", icon="IMPORT")
        row.operator("spirit_level.export_colliders", text="Export…", icon="EXPORT")
        layout.prop(settings, "pixel_scale", text="Pixels / Unit")
        layout.prop(settings, "merge")
        layout.prop(settings, "convex")
        layout.operator("spirit_level.preview_export", icon="OVERLAY", depress=preview.is_shown)
        if preview.is_shown and preview.summary:
            paragraph(layout, printable(preview.summary))


class _SubPanel(FoldedPanel):
    bl_parent_id = "SPIRIT_LEVEL_PT_exchange"


class SPIRIT_LEVEL_PT_body(_SubPanel):
    bl_label = "Body"

    def draw(self, context: Context) -> None:
        layout, obj = self.form(), current_layer().objects.active
        if obj is None:
            paragraph(layout, "Select a collider, or the parent of several")
            return
        settings = editable_collider_settings(obj)
        layout.label(text=obj.name, icon="OBJECT_DATA", translate=False)
        layout.prop(settings, "body")
        layout.prop(settings, "one_way")
        tilt = layout.row()
        tilt.active = settings.one_way
        tilt.prop(settings, "one_way_angle")
        _draw_bits(layout, settings)
        if collider_settings(obj).body == "AUTO" and (body := body_above(obj.parent)):
            paragraph(layout, printable(f'Part of "{body.name}"'), icon="INFO")


class SPIRIT_LEVEL_PT_layer_bits(_SubPanel):
    bl_label = "Layer in the Engine"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return len(scene_settings().layers) > 0

    def draw(self, context: Context) -> None:
        layout, settings = self.form(), scene_settings()
        layout.template_list(
            "UI_UL_list", "spirit_level_bits", settings, "layers", settings, "active_layer", rows=2
        )
        if layer := active_row(settings.layers, settings.active_layer):
            _draw_bits(layout, layer)
            if not layer.own_bits:
                layout.label(text=f"On collision layer {layer.number + 1}", icon="INFO")


def _draw_bits(layout: UILayout, settings: Any) -> None:
    layout.prop(settings, "own_bits")
    if settings.own_bits:
        column = layout.column()
        column.use_property_split = False
        column.prop(settings, "layer_bits")
        column.prop(settings, "mask_bits")


def _draw_import(menu: Menu, _context: Context) -> None:
    present(menu.layout).operator("spirit_level.import_colliders", text=_MENU_TEXT)


def _draw_export(menu: Menu, _context: Context) -> None:
    present(menu.layout).operator("spirit_level.export_colliders", text=_MENU_TEXT)


CLASSES = (SPIRIT_LEVEL_PT_exchange, SPIRIT_LEVEL_PT_body, SPIRIT_LEVEL_PT_layer_bits)
MENU_ENTRIES = (
    (bpy.types.TOPBAR_MT_file_import, _draw_import),
    (bpy.types.TOPBAR_MT_file_export, _draw_export),
)
