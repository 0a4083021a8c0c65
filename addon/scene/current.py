"""The scene and view layer being worked on. Blender always has both; its stubs do not say so."""

from typing import cast

import bpy
from bpy.types import Scene, ViewLayer


def current_scene() -> Scene:
    return cast(Scene, bpy.context.scene)


def current_layer() -> ViewLayer:
    return cast(ViewLayer, bpy.context.view_layer)
