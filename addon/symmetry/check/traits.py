"""What a player notices of an object besides its shape, read from Blender."""

from typing import Any

from bpy.types import Object

from ....core.scene.marks import says_spawn, words_of
from ....core.scene.node import Light
from ....core.scene.physics import BodyKind
from ....core.symmetry.traits import ONE_WAY, SEEN, Traits, marker_words
from ...access import collider_settings, has_settings
from ...scene.colliders.marks import Marks
from ...scene.colliders.physics import PHYSICS

_PHYSICS_FITS = {"MESH": "OUTLINE", "CONVEX_HULL": "HULL"}
# A custom property of one of these names says what a marker is.
_KIND_KEYS = {"type", "kind", "class", "classname", "item", "pickup", "entity"}
_ARROWS = ("ARROWS", "SINGLE_ARROW")
_ONLY_SEEN = Traits(frozenset({SEEN}))


class TraitReader:
    def __init__(self, forward: str) -> None:
        self._marks, self._forward = Marks(), forward

    def of_surface(self, obj: Object, holder: Object) -> Traits:
        """`holder` is the object itself, or the one in the scene that instances it."""
        marks = self._marks
        fit = marks.shape_of(obj, marks.shape_of(holder) if holder != obj else None)
        is_hidden = obj.hide_render or holder.hide_render
        if not fit:
            return Traits() if is_hidden else _ONLY_SEEN
        if fit == PHYSICS and (body := obj.rigid_body):
            fit = _PHYSICS_FITS.get(body.collision_shape, body.collision_shape)
        uses = {self._body_kind(obj) or self._body_kind(holder) or BodyKind.STATIC}
        is_drawn = obj.type != "EMPTY" and not (is_hidden or marks.only_collides(obj))
        if is_drawn and not marks.only_collides(holder):
            uses.add(SEEN)
        if has_settings(obj) and collider_settings(obj).one_way:
            uses.add(ONE_WAY)
        return Traits(frozenset(uses), fit)

    def of_marker(self, obj: Object, holder: Object) -> Traits:
        if obj.type == "LIGHT":
            return Traits(light=light_of(obj))
        if obj.type != "EMPTY":
            return Traits()
        traits, is_spawn = self.of_surface(obj, holder), says_spawn(obj.name)
        if traits.fit and not is_spawn:
            return traits
        kinds = (value for key, value in obj.items() if _KIND_KEYS.intersection(words_of(key)))
        words = marker_words(obj.name, *(kind for kind in kinds if isinstance(kind, str)))
        if obj.empty_display_type in ("CUBE", "SPHERE") and not is_spawn:
            return Traits(words=words)  # A volume, which faces no way.
        # Constraints can follow only a flip of X.
        axes = (0, 2) if self._forward == "X" and not obj.constraints else (1, 2)
        return Traits(
            words=words, axes=axes, is_aimed=is_spawn or obj.empty_display_type in _ARROWS
        )

    def _body_kind(self, obj: Object) -> str | None:
        return self._marks.body_kind(self._marks.body_above(obj) or obj)


def light_of(obj: Object) -> Light:
    light: Any = obj.data
    power = 0.0 if obj.hide_render else light.energy * 2 ** getattr(light, "exposure", 0.0)
    cone = light.spot_size if light.type == "SPOT" else 0.0
    reach = light.cutoff_distance if light.use_custom_distance else 0.0
    return Light(light.type.lower(), power, cone, reach)
