"""Which plane is in sight: one that is being chosen in the sidebar, or whose eye is open."""

from typing import Any

from bpy.props import BoolProperty
from bpy.types import Context

# Not stored in the file, so that choosing a plane changes nothing but the plane.
_being_chosen: set[tuple[int, str]] = set()


def _identity(settings: Any) -> tuple[int, str]:
    return settings.id_data.session_uid, settings.path_from_id()


def is_being_chosen(settings: Any) -> bool:
    return _identity(settings) in _being_chosen


def note_choice(settings: Any, context: Context) -> None:
    """The update callback of whatever places a plane."""
    settings.id_data.update_tag()
    area: Any = context.area
    if area and area.type == "VIEW_3D":
        end_choice()
        _being_chosen.add(_identity(settings))
        area.tag_redraw()


def end_choice() -> None:
    _being_chosen.clear()


def _is_in_sight(settings: Any) -> bool:
    return settings.show_plane or is_being_chosen(settings)


def _put_in_sight(settings: Any, shown: bool) -> None:
    end_choice()
    settings.show_plane = shown
    settings.id_data.update_tag()


class PlaneChoice:
    """For the settings that hold a plane."""

    show_plane: BoolProperty(description="Keep the plane in sight", options=set())
    plane_in_sight: BoolProperty(
        name="Show Plane",
        description="Show it in the viewport, with an arrow that slides it and rings that turn it",
        get=_is_in_sight,
        set=_put_in_sight,
        options=set(),
    )
