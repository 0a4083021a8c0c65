"""The pie menu's shortcut, and the overlay's colors."""

from typing import Any

from bpy.props import FloatProperty, FloatVectorProperty
from bpy.types import AddonPreferences, Context

from ..access import present, user_preferences
from .shortcut import draw_shortcut

_PACKAGE = (__package__ or "").rsplit(".", 2)[0]
# Blender selects in orange, which to colour-blind eyes is red, yellow and green too.
_DEFAULTS = {
    "outline_color": (1.0, 1.0, 1.0, 0.9),
    "overlap_color": (0.8, 0.0, 1.0, 1.0),
    "marker_color": (1.0, 1.0, 1.0, 1.0),
    "mover_color": (0.3, 1.0, 1.0, 1.0),
    "partner_color": (0.2, 0.4, 1.0, 1.0),
    "plane_color": (0.2, 0.6, 1.0, 1.0),
    "line_width": 1.5,
}


def _color(key: str, name: str, description: str) -> Any:
    return FloatVectorProperty(
        name=name,
        description=description,
        subtype="COLOR_GAMMA",
        size=4,
        min=0,
        max=1,
        default=_DEFAULTS[key],
    )


class Preferences(AddonPreferences):
    bl_idname = _PACKAGE

    outline_color: _color("outline_color", "Outline", "Colliders that overlap nothing")
    overlap_color: _color("overlap_color", "Fault", "Overlaps, flickering faces and stuck players")
    marker_color: _color(
        "marker_color", "Marker", "The place of each finding, and the active one's arrow"
    )
    mover_color: _color(
        "mover_color", "Moves", "What the active finding's fix would move or delete"
    )
    partner_color: _color("partner_color", "Stays", "The active finding's other objects")
    plane_color: _color("plane_color", "Mirror Plane", "The mirror plane and its handles")
    line_width: FloatProperty(
        name="Line Width",
        description="Of outlines, in pixels",
        min=1,
        max=8,
        default=_DEFAULTS["line_width"],
    )

    def draw(self, context: Context) -> None:
        layout = present(self.layout)
        draw_shortcut(layout)
        layout.use_property_split = True
        for key in _DEFAULTS:
            layout.prop(self, key)


def preference(key: str) -> Any:
    """The default where the package was registered from a script, which has no preferences."""
    addon = user_preferences().addons.get(_PACKAGE)
    return getattr(addon.preferences, key) if addon else _DEFAULTS[key]
