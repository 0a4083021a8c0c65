"""Keying what was just set, where the user has auto-keying on."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from bpy.types import Object

from ..access import current_scene, present, user_preferences
from ..scene.animation import animated_paths, curves_in
from .fcurves import keys_of, put_keys
from .journal import Journal


def auto_key(journal: Journal, obj: Object, paths: Iterable[str]) -> None:
    tools = present(current_scene().tool_settings)
    if not tools.use_keyframe_insert_auto:
        return
    replacing = tools.auto_keying_mode == "REPLACE_KEYS"
    options: Any = {"INSERTKEY_REPLACE"} if replacing else set()
    existing_only = replacing or user_preferences().edit.use_keyframe_insert_available
    for path in paths:
        if not existing_only or path in animated_paths(obj):
            _insert(journal, obj, path, options)


def _insert(journal: Journal, obj: Object, path: str, options: Any) -> None:
    if obj.animation_data is None:
        obj.animation_data_create()
        journal.on_failure(obj.animation_data_clear)
    animation = present(obj.animation_data)
    had_action, before = animation.action, _curves(animation, path)
    for curve in before:
        journal.on_failure(partial(put_keys, curve, keys_of(curve)))
    obj.keyframe_insert(path, group="Object Transforms", options=options)
    if animation.action and not had_action:
        journal.made(animation.action)
    elif animation.action:
        curves = curves_in(animation.action, getattr(animation, "action_slot", None))
        for curve in set(_curves(animation, path)).difference(before):
            journal.on_failure(partial(curves.remove, curve))


def _curves(animation: Any, path: str) -> list[Any]:
    curves = animation.action and curves_in(
        animation.action, getattr(animation, "action_slot", None)
    )
    return [curve for curve in curves or () if curve.data_path == path]
