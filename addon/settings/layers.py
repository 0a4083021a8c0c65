"""Collider layers, and an engine's bits."""

from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    BoolVectorProperty,
    IntProperty,
    StringProperty,
)
from bpy.types import Context, PropertyGroup

from .common import (
    GROUP,
    overridable,
    stored,
)

MAX_LAYERS = 32
DEFAULT_LAYER = "Default"


def _bits(name: str, description: str) -> Any:
    first = [not bit for bit in range(32)]
    looks = overridable(size=32, subtype="LAYER", default=first)
    return BoolVectorProperty(name=name, description=description, **looks)


class EngineBits:
    own_bits: BoolProperty(
        name="Own Bits",
        description="Choose the engine's collision layers by hand",
        **overridable(),
    )
    layer_bits: _bits("Is On", "The engine's collision layers that it is on")
    mask_bits: _bits("Detects", "The engine's collision layers that it detects")


class ColliderLayer(EngineBits, PropertyGroup):
    name: StringProperty(name="Name", description="The layer's name", **stored())
    number: IntProperty(description="Never changes, so objects keep their layer when it is renamed")
    may_overlap: BoolVectorProperty(
        name="May Overlap",
        description="Do not flag overlaps between these two layers",
        size=MAX_LAYERS,
        **stored(),
    )
    """By layer number. Each pair is stored on the layer with the higher number."""


def layer_names(settings: Any) -> dict[int, str]:
    """By number, and distinct even where the user's names are not."""
    names = {0: DEFAULT_LAYER}
    for layer in settings.layers:
        clash = not layer.name or layer.name in names.values()
        names[layer.number] = f"{layer.name} ({layer.number})" if clash else layer.name
    return names


# Blender keeps pointers into the strings of a computed enum, so they must outlive the call.
_items: dict[tuple[int, str], tuple[str, str, str, int]] = {}


def layer_items(_settings: Any, _context: Context | None) -> list[tuple[str, str, str, int]]:
    return [
        _items.setdefault((number, name), (name, name, "Put the object on this layer", number))
        for number, name in layer_names(getattr(bpy.context.scene, GROUP)).items()
    ]


def get_layer(settings: Any) -> int:
    return (
        settings.layer_number
        if settings.layer_number in layer_names(getattr(bpy.context.scene, GROUP))
        else 0
    )


def set_layer(settings: Any, number: int) -> None:
    settings.layer_number = number
