"""Keeping values that the user has changed but not keyed.

Blender plays an action again when it is edited or gets a new user, which would undo them.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import bpy
from bpy.types import ID

from ..access import current_layer
from ..scene.animation import action_users, curves_of


def update_keeping_unkeyed() -> None:
    """Brings the view layer up to date."""
    held = [(block, path, _value(block, path)) for block, path in _keyed_paths()]
    current_layer().update()
    lost = [(block, path, value) for block, path, value in held if _value(block, path) != value]
    for block, path, value in lost:
        _assign(block, path, value)
    if lost:
        current_layer().update()


def _keyed_paths() -> Iterator[tuple[ID, str]]:
    data = bpy.data
    for blocks in (data.objects, data.shape_keys, data.lights, data.cameras, data.curves):
        for block in blocks:
            if block.animation_data:
                users = action_users(block)
                for path in {curve.data_path for user in users for curve in curves_of(user)}:
                    yield block, path


def _value(block: ID, path: str) -> Any:
    """None where the path leads nowhere, as that of a deleted bone."""
    with suppress(ValueError):
        value: Any = block.path_resolve(path)
        return value[:] if hasattr(value, "__len__") else value


def _assign(block: ID, path: str, value: Any) -> None:
    if path.endswith('"]'):
        owner, _, key = path[:-2].rpartition('["')
        holder: Any = block.path_resolve(owner) if owner else block
        holder[bpy.utils.unescape_identifier(key)] = value
        block.update_tag()
    else:
        owner, _, key = path.rpartition(".")
        setattr(block.path_resolve(owner) if owner else block, key, value)
