"""The names of our properties, and how they are declared."""

from typing import Any

from bpy.types import Context

from .plane_choice import note_choice

# The names of our properties on Blender's data.
GROUP, COLLECTION_MARK = "spirit_level", "spirit_level_colliders"
SYMMETRY = "spirit_level_symmetry"
RECORD, LEGACY_ORIGIN = "spirit_level_record", "spirit_level_origin"


def _touch(settings: Any, _context: Context) -> None:
    """Makes a change from a script reach the live check, as one from a button does."""
    settings.id_data.update_tag()


def stored(**more: Any) -> dict[str, Any]:
    """Not animatable, and noticed when changed."""
    return {"options": set(), "update": _touch, **more}


def placing() -> dict[str, Any]:
    """Shows the plane while it is changed."""
    return stored(update=note_choice)


def overridable(**more: Any) -> dict[str, Any]:
    return stored(override={"LIBRARY_OVERRIDABLE"}, **more)
