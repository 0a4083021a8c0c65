"""The entries in the Object menu."""

from bpy.types import Context, Menu

from ..access import present

_SECTIONS = (
    ("reflect", "clean_up"),
    ("extract_trs", "apply_trs", "audit_transforms", "repair_transforms"),
    ("flag_overlaps", "mark_colliders", "mark_fixed", "separate_selection", "select_duplicates"),
)


class SPIRIT_LEVEL_MT_object(Menu):
    bl_label = "Spirit Level"

    def draw(self, context: Context) -> None:
        layout = present(self.layout)
        layout.operator_context = "INVOKE_REGION_WIN"
        for number, section in enumerate(_SECTIONS):
            if number:
                layout.separator()
            for operator in section:
                layout.operator(f"spirit_level.{operator}")


def draw_in_object_menu(menu: Menu, _context: Context) -> None:
    layout = present(menu.layout)
    layout.separator()
    layout.menu(SPIRIT_LEVEL_MT_object.__name__)


CLASSES = (SPIRIT_LEVEL_MT_object,)
