"""The Object menu, the right-click menu and the pie. F3 searches the first."""

from typing import Any

import bpy
from bpy.types import Context, Menu

from ..access import present
from .shortcut import PIE

# Each entry starts with the words on its button, and goes on with those that people search for.
_SECTIONS: tuple[dict[str, str], ...] = (
    {
        "check_level": "Check Level / Find Duplicates, Z-Fighting, Stuck Spawns",
        "step_finding": "Next Finding",
    },
    {
        "reflect": "Reflect / Mirror / Flip",
        "clean_up": "Clean Up Unused Copies…",
    },
    {
        "symmetrize": "Symmetrize / Mirror or Rotate Half a Map",
        "check_symmetry": "Check Symmetry / Find Asymmetric Objects",
        "leave_out": "Leave Out of Symmetry or Take In",
    },
    {
        "audit_transforms": "Check Transforms / Find Negative Scale or Shear",
        "repair_transforms": "Repair Transforms / Fix Negative Scale or Shear",
        "extract_trs": "Copy Transform for Unity, Godot or Unreal",
        "apply_trs": "Paste Transform from Unity, Godot or Unreal",
    },
    {
        "flag_overlaps": "Flag Overlaps / Check Colliders for Collisions",
        "separate_selection": "Separate Selected / Push Apart…",
        "select_duplicates": "Select Duplicates",
        "mark_colliders": "Mark or Unmark Colliders",
        "mark_fixed": "Mark or Unmark Fixed",
    },
)
# Blender fills a pie in this order: left, right, bottom, top, then the corners from the top left.
_SLICES: tuple[tuple[str, str, Any], ...] = (
    ("reflect", "Reflect", "MOD_MIRROR"),
    ("check_level", "Check Level", "CHECKMARK"),
    ("step_finding", "Next Finding", "TRIA_DOWN"),
    ("symmetrize", "Symmetrize", "MOD_ARRAY"),
    ("extract_trs", "Copy Transform", "COPYDOWN"),
    ("apply_trs", "Paste Transform", "PASTEDOWN"),
    ("flag_overlaps", "Flag Overlaps", "SELECT_INTERSECT"),
    ("repair_transforms", "Repair Transforms", "TOOL_SETTINGS"),
)


class SPIRIT_LEVEL_MT_object(Menu):
    bl_label = "Spirit Level"

    def draw(self, context: Context) -> None:
        layout = present(self.layout)
        layout.operator_context = "INVOKE_REGION_WIN"
        for number, section in enumerate(_SECTIONS):
            if number:
                layout.separator()
            for operator, text in section.items():
                layout.operator(f"spirit_level.{operator}", text=text)


class SPIRIT_LEVEL_MT_pie(Menu):
    bl_idname = PIE
    bl_label = "Spirit Level"

    def draw(self, context: Context) -> None:
        pie = present(self.layout).menu_pie()
        pie.operator_context = "INVOKE_REGION_WIN"
        for operator, text, icon in _SLICES:
            pie.operator(f"spirit_level.{operator}", text=text, icon=icon)


def _draw_submenu(menu: Menu, _context: Context) -> None:
    layout = present(menu.layout)
    layout.separator()
    layout.menu(SPIRIT_LEVEL_MT_object.__name__)


CLASSES = (SPIRIT_LEVEL_MT_object, SPIRIT_LEVEL_MT_pie)
MENU_ENTRIES = (
    (bpy.types.VIEW3D_MT_object, _draw_submenu),
    (bpy.types.VIEW3D_MT_object_context_menu, _draw_submenu),
)
