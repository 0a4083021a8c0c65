"""The Transforms panel, with the active object in an engine's numbers."""

from collections.abc import Iterable
from math import degrees

from bpy.types import Context, UILayout

from ...core.errors import SpiritLevelError
from ...core.maths.engines import BLENDER, UNITY, engine_named
from ..access import current_layer, scene_settings
from ..scene.engine_space import UNITY_AIM_HINT, euler_shown, extract, is_aimed
from ..scene.matrices import SceneMatrices, lineage, needs_stage
from .base import FoldedPanel, TabPanel, main_button, paragraph


class SPIRIT_LEVEL_PT_transform(TabPanel):
    bl_label = "Transforms"

    def draw(self, context: Context) -> None:
        row = main_button(
            self.layout, "spirit_level.audit_transforms", text="Check", icon="VIEWZOOM"
        )
        row.operator("spirit_level.repair_transforms", text="Repair", icon="TOOL_SETTINGS")


class SPIRIT_LEVEL_PT_engine(FoldedPanel):
    bl_label = "Copy and Paste"
    bl_parent_id = "SPIRIT_LEVEL_PT_transform"

    def draw(self, context: Context) -> None:
        layout, settings = self.form(), scene_settings()
        row = layout.row()
        copy, paste = row.row(align=True), row.row(align=True)
        copy.operator("spirit_level.extract_trs", text="Copy", icon="COPYDOWN")
        copy.operator("spirit_level.extract_trs", text="", icon="EXPORT").browse = True
        paste.operator("spirit_level.apply_trs", text="Paste", icon="PASTEDOWN")
        paste.operator("spirit_level.apply_trs", text="", icon="IMPORT").browse = True
        layout.prop(settings, "convention")
        layout.prop(settings, "paste_convention")
        layout.row().prop(settings, "transform_space", expand=True)
        if settings.convention == "UNREAL":
            layout.label(text="Copy one field:")
            row = layout.row(align=True)
            for part, label in (
                ("TRANSLATION", "Location"),
                ("ROTATION", "Rotation"),
                ("SCALE", "Scale"),
            ):
                row.operator("spirit_level.extract_trs", text=label).part = part
        _draw_numbers(layout.box())


def _draw_numbers(layout: UILayout) -> None:
    obj, settings = current_layer().objects.active, scene_settings()
    # A panel may not create data, which evaluating a hidden, animated object takes.
    if obj is None or any(map(needs_stage, lineage(obj))):
        layout.label(text="No active object" if obj is None else "Unhide it to see its numbers")
        return
    engine = engine_named(settings.convention)
    try:
        parts = extract(obj, engine, settings.transform_space == "LOCAL", SceneMatrices()).parts
    except SpiritLevelError as error:
        paragraph(layout, str(error), "ERROR")
        return
    column = layout.column(align=True)
    column.scale_y = 0.85
    _draw_vector(
        column, "Location (cm)" if engine.key == "unreal" else "Location", parts.translation
    )
    _draw_vector(
        column,
        f"Rotation ({'degrees' if engine.in_degrees else 'radians'})",
        euler_shown(obj, engine, parts),
    )
    _draw_vector(
        column,
        f"Quaternion ({'wxyz' if engine is BLENDER else 'xyzw'})",
        engine.ordered(parts.rotation),
    )
    _draw_vector(column, "Scale", parts.scale)
    if engine is UNITY and is_aimed(obj):
        paragraph(layout, f"These are {UNITY_AIM_HINT}", "INFO")
    if parts.mirrored:
        layout.label(text="Mirrored", icon="ERROR")
    if parts.sheared:
        layout.label(text=f"Sheared by {degrees(parts.skew):.4g}°", icon="ERROR")


def _draw_vector(layout: UILayout, label: str, values: Iterable[float]) -> None:
    layout.label(text=label)
    row = layout.row(align=True)
    for value in values:
        row.label(text=f"{round(value, 3) + 0.0:.7g}")


CLASSES = (SPIRIT_LEVEL_PT_transform, SPIRIT_LEVEL_PT_engine)
