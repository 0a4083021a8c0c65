"""Numbers as the user sees and types them."""

from .access import current_scene, present


def length_text(value: float) -> str:
    """Always in metres, as the findings' own messages are."""
    return f"{_rounded(value / metre())} m"


def area_text(value: float) -> str:
    return f"{_rounded(value / metre() ** 2, 2)} m²"


def _rounded(value: float, digits: int = 3) -> str:
    return f"{float(f'{value:.{digits}g}'):,.9f}".rstrip("0").rstrip(".")


def metre() -> float:
    """In the scene's units."""
    units = present(current_scene().unit_settings)
    return 1.0 if units.system == "NONE" else as_typed(1 / units.scale_length)


def as_typed(value: float) -> float:
    """0.0001 comes back from a 32-bit property as 0.0000999999975."""
    return float(f"{value:.7g}")
