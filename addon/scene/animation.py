"""An object's F-curves, in actions with and without slots."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, cast

import bpy
from bpy.types import Action, DriverTarget, FCurve, Object

if TYPE_CHECKING:  # Blender 4.2 has none.
    from bpy.types import ActionKeyframeStrip


def action_users(block: Any) -> list[Any]:
    """The animation data itself and its NLA strips: all that has an `action`."""
    animation = getattr(block, "animation_data", None)
    if animation is None:
        return []
    strips = [strip for track in animation.nla_tracks for strip in track.strips]
    for strip in strips:
        strips += strip.strips
    return [user for user in (animation, *strips) if user.action]


def curves_in(action: Action, slot: Any) -> Any:
    """The collection of F-curves, or None. Blender 4.4 brought slots, and 5.0 dropped the rest."""
    if not hasattr(action, "slots"):
        return action.fcurves
    strips = [cast("ActionKeyframeStrip", s) for layer in action.layers for s in layer.strips]
    bags = (strip.channelbag(slot) for strip in strips)
    bag = next(filter(None, bags), None) if slot else None
    return bag.fcurves if bag else None


def curves_of(user: Any) -> list[FCurve]:
    return list(curves_in(user.action, getattr(user, "action_slot", None)) or ())


def drivers_of(block: Any) -> list[FCurve]:
    animation = getattr(block, "animation_data", None)
    return list(animation.drivers) if animation else []


def driver_targets(drivers: list[FCurve]) -> list[DriverTarget]:
    variables = (
        variable for curve in drivers if curve.driver for variable in curve.driver.variables
    )
    return [target for variable in variables for target in variable.targets]


def data_drivers(obj: Object) -> list[FCurve]:
    """Those of its data and its shape keys."""
    data = obj.data
    return drivers_of(data) + drivers_of(getattr(data, "shape_keys", None)) if data else []


def _all_curves(obj: Object) -> Iterator[FCurve]:
    for user in action_users(obj):
        yield from curves_of(user)
    yield from drivers_of(obj)


def animated_paths(obj: Object) -> set[str]:
    return {curve.data_path for curve in _all_curves(obj)} if obj.animation_data else set()


def animated_blocks(obj: Object) -> list[Any]:
    """Of the object, its data, its shape keys and its modifiers' node trees and textures."""
    blocks = [obj, obj.data, getattr(obj.data, "shape_keys", None)]
    blocks += [getattr(m, key, None) for m in obj.modifiers for key in ("node_group", "texture")]
    return [block for block in blocks if action_users(block) or drivers_of(block)]


def unassigned_actions(rig: Object) -> list[tuple[Action, Any]]:
    """Actions that nothing plays and whose curves name this rig's bones, each with its slot."""
    bones = tuple(bone.path_from_id() for bone in rig.pose.bones) if rig.pose else ()
    return [
        (action, slot)
        for action in bpy.data.actions
        for slot in getattr(action, "slots", [None])
        if not (slot.users() if slot else action.users - action.use_fake_user)
        if any(curve.data_path.startswith(bones) for curve in curves_in(action, slot) or ())
    ]
