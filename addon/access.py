"""Typed ways into Blender's data, for where its stubs fall short.

The stubs allow None for much that Blender always has, give the context's members as methods, and
cannot know what we register.
"""

from types import SimpleNamespace
from typing import TypeVar, cast

import bpy
from bpy.types import (
    Area,
    Collection,
    Object,
    Preferences,
    Region,
    RegionView3D,
    Scene,
    SpaceView3D,
    ViewLayer,
    WindowManager,
)

from .settings.stored import (
    COLLECTION_MARK,
    GROUP,
    SYMMETRY,
    ObjectSettings,
    SceneSettings,
    SymmetrySettings,
)

_Value = TypeVar("_Value")
_UNSET = cast(
    ObjectSettings,
    SimpleNamespace(
        shape="AUTO",
        layer_number=0,
        fixed=False,
        body="AUTO",
        own_bits=False,
        one_way=False,
        left_out=False,
        keep_readable=False,
    ),
)


def present(value: _Value | None) -> _Value:
    """For what cannot be None at this point, whatever the stubs say."""
    assert value is not None
    return value


def current_scene() -> Scene:
    return cast(Scene, bpy.context.scene)


def current_layer() -> ViewLayer:
    return cast(ViewLayer, bpy.context.view_layer)


def window_manager() -> WindowManager:
    return cast(WindowManager, bpy.context.window_manager)


def current_mode() -> str:
    return cast(str, bpy.context.mode)


def current_area() -> Area | None:
    return cast("Area | None", bpy.context.area)


def current_region() -> Region:
    """While something is drawn."""
    return cast(Region, bpy.context.region)


def current_viewport() -> SpaceView3D | None:
    space = bpy.context.space_data
    return space if isinstance(space, SpaceView3D) else None


def current_view() -> RegionView3D | None:
    viewport = current_viewport()
    return cast("RegionView3D | None", bpy.context.region_data) or (viewport and viewport.region_3d)


def current_collection() -> Collection | None:
    return cast("Collection | None", bpy.context.collection)


def user_preferences() -> Preferences:
    return cast(Preferences, bpy.context.preferences)


def scene_settings(scene: Scene | None = None) -> SceneSettings:
    """Of the current scene by default."""
    return getattr(scene or bpy.context.scene, GROUP)


def has_settings(block: Scene | Object) -> bool:
    """Merely reading our settings stores an empty group, which exporters would write out."""
    return block.is_property_set(GROUP)


def collider_settings(obj: Object) -> ObjectSettings:
    """For reading only."""
    return getattr(obj, GROUP) if obj.is_property_set(GROUP) else _UNSET


def editable_collider_settings(obj: Object) -> ObjectSettings:
    return getattr(obj, GROUP)


def is_marked_collection(collection: Collection) -> bool:
    return getattr(collection, COLLECTION_MARK)


def symmetry_settings(collection: Collection) -> SymmetrySettings:
    """Reading them stores them, so ask `is_source` first."""
    return getattr(collection, SYMMETRY)


def is_source(collection: Collection) -> bool:
    return collection.is_property_set(SYMMETRY) and bool(symmetry_settings(collection).ledger)
