"""Everything that is added to Blender, and taken away again in reverse order."""

import atexit
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import Any

import bpy

from .check import live, results
from .derived.exporters import kept_out_of_exports
from .exchange.preview import preview
from .operators import benchmark as benchmark_operators
from .operators import (
    check_level,
    check_symmetry,
    clean_up,
    copy_paste,
    drag_plane,
    layers,
    separate,
)
from .operators import collision as collision_operators
from .operators import exchange as exchange_operators
from .operators import findings as findings_operators
from .operators import reflect as reflect_operators
from .operators import symmetry as symmetry_operators
from .operators import transform as transform_operators
from .settings import common, plane_choice, stored
from .settings import layers as layer_settings
from .symmetry.update import migrate_digests
from .ui import (
    benchmark,
    collision,
    exchange,
    findings,
    handles,
    last_edit,
    menu,
    preferences,
    reflect,
    symmetry,
    transform,
)
from .ui.shortcut import shortcut

_CLASSES: tuple[Any, ...] = (
    preferences.Preferences,
    *stored.CLASSES,
    *results.CLASSES,
    *reflect_operators.CLASSES,
    *clean_up.CLASSES,
    *drag_plane.CLASSES,
    *symmetry_operators.CLASSES,
    *check_symmetry.CLASSES,
    *copy_paste.CLASSES,
    *transform_operators.CLASSES,
    *check_level.CLASSES,
    *collision_operators.CLASSES,
    *findings_operators.CLASSES,
    *separate.CLASSES,
    *layers.CLASSES,
    *exchange_operators.CLASSES,
    *benchmark_operators.CLASSES,
    # Panels appear in this order.
    *findings.CLASSES,
    *reflect.CLASSES,
    *symmetry.CLASSES,
    *transform.CLASSES,
    *last_edit.CLASSES,
    *collision.CLASSES,
    *exchange.CLASSES,
    *benchmark.CLASSES,
    *menu.CLASSES,
    *handles.CLASSES,
)
_registered = ExitStack()


def register(command_line: Callable[[Sequence[str]], int]) -> None:
    unregister()
    with ExitStack() as undo:
        for cls in _CLASSES:
            bpy.utils.register_class(cls)
            undo.callback(bpy.utils.unregister_class, cls)
        for owner, name, definition in (*stored.PROPERTIES, *results.PROPERTIES):
            setattr(owner, name, definition)
            undo.callback(delattr, owner, name)
        for host, draw in (*menu.MENU_ENTRIES, *exchange.MENU_ENTRIES):
            host.append(draw)
            undo.callback(host.remove, draw)
        undo.enter_context(shortcut())
        undo.enter_context(kept_out_of_exports())
        command = bpy.utils.register_cli_command("spirit_level", command_line)
        undo.callback(bpy.utils.unregister_cli_command, command)
        live.register()
        undo.callback(live.unregister)
        undo.callback(symmetry_operators.watch.stop)
        bpy.app.handlers.load_post.append(migrate_digests.after_load)
        undo.callback(bpy.app.handlers.load_post.remove, migrate_digests.after_load)
        undo.callback(preview.forget)
        if not bpy.app.background:
            from .ui import overlay

            overlay.register()
            undo.callback(overlay.unregister)
        if not bpy.app.binary_path:
            _allow_clean_exit(undo)
        _registered.push(undo.pop_all())


def _allow_clean_exit(undo: ExitStack) -> None:
    """The bpy module of Blender 4 crashes or hangs at exit if anything still holds on to it."""
    atexit.register(unregister)
    undo.callback(atexit.unregister, unregister)
    # Blender never lets go of a property's callback, and so of its globals, which hold bpy.
    # Python empties those at exit only if their module is still alive.
    for module in (plane_choice, common, layer_settings, results):
        vars(module)["_itself"] = module


def unregister() -> None:
    _registered.close()
