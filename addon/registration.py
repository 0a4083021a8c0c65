"""Everything that is added to Blender, and taken away again in reverse order."""

import atexit
from collections.abc import Callable, Sequence
from contextlib import ExitStack

import bpy

from . import live, preferences, results, settings
from .operators import benchmark as benchmark_operators
from .operators import clean_up, layers
from .operators import collision as collision_operators
from .operators import exchange as exchange_operators
from .operators import findings as findings_operators
from .operators import reflect as reflect_operators
from .operators import transform as transform_operators
from .panels import benchmark, collision, exchange, findings, menu, reflect, transform

_CLASSES = (
    preferences.Preferences,
    *settings.CLASSES,
    *results.CLASSES,
    *reflect_operators.CLASSES,
    *clean_up.CLASSES,
    *transform_operators.CLASSES,
    *collision_operators.CLASSES,
    *findings_operators.CLASSES,
    *layers.CLASSES,
    *exchange_operators.CLASSES,
    *benchmark_operators.CLASSES,
    # Panels appear in this order.
    *reflect.CLASSES,
    *transform.CLASSES,
    *collision.CLASSES,
    *findings.CLASSES,
    *exchange.CLASSES,
    *benchmark.CLASSES,
    *menu.CLASSES,
)
_registered = ExitStack()


def register(command_line: Callable[[Sequence[str]], int]) -> None:
    unregister()
    with ExitStack() as undo:
        for cls in _CLASSES:
            bpy.utils.register_class(cls)
            undo.callback(bpy.utils.unregister_class, cls)
        for owner, name, definition in (*settings.PROPERTIES, *results.PROPERTIES):
            setattr(owner, name, definition)
            undo.callback(delattr, owner, name)
        bpy.types.VIEW3D_MT_object.append(menu.draw_in_object_menu)
        undo.callback(bpy.types.VIEW3D_MT_object.remove, menu.draw_in_object_menu)
        for file_menu, draw in exchange.MENU_ENTRIES:
            file_menu.append(draw)
            undo.callback(file_menu.remove, draw)
        command = bpy.utils.register_cli_command("spirit_level", command_line)
        undo.callback(bpy.utils.unregister_cli_command, command)
        live.register()
        undo.callback(live.unregister)
        if not bpy.app.background:
            from . import overlay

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
    for module in (settings, results):
        vars(module)["_itself"] = module


def unregister() -> None:
    _registered.close()
