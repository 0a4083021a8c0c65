"""Numbers as the user sees and types them."""

import bpy

from .access import current_scene, present


def length_text(value: float) -> str:
    units = present(current_scene().unit_settings)
    if units.system == "NONE":
        return f"{value:.2g} u" if abs(value) < 10 else f"{value:,.0f} u"
    return bpy.utils.units.to_string(
        units.system, "LENGTH", value * units.scale_length, precision=2
    )


def metre() -> float:
    """In the scene's units."""
    units = present(current_scene().unit_settings)
    return 1.0 if units.system == "NONE" else as_typed(1 / units.scale_length)


def as_typed(value: float) -> float:
    """0.0001 comes back from a 32-bit property as 0.0000999999975."""
    return float(f"{value:.7g}")
