"""An object's F-curves, in actions with and without slots."""

from collections.abc import Iterator
from typing import Any

import bpy
from bpy.types import Action, FCurve, Object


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
    bags = (strip.channelbag(slot) for layer in action.layers for strip in layer.strips)
    bag = next(filter(None, bags), None) if slot else None
    return bag.fcurves if bag else None


def curves_of(user: Any) -> list[FCurve]:
    return list(curves_in(user.action, getattr(user, "action_slot", None)) or ())


def drivers_of(block: Any) -> list[FCurve]:
    animation = getattr(block, "animation_data", None)
    return list(animation.drivers) if animation else []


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


def unassigned_actions(armature: Object) -> list[Action]:
    """Actions kept only by a fake user whose curves name this armature's bones."""
    bones = tuple(bone.path_from_id() for bone in armature.pose.bones)
    return [
        action
        for action in bpy.data.actions
        if action.use_fake_user
        and action.users == 1
        and any(
            curve.data_path.startswith(bones)
            for slot in getattr(action, "slots", [None])
            for curve in curves_in(action, slot) or ()
        )
    ]
