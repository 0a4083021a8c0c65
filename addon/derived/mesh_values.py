"""All that a mesh holds for its elements, copied out of Blender."""

from collections.abc import Hashable, Iterator
from typing import Any

import numpy as np
from bpy.types import Mesh

from ..scene.geometry import array_of
from .contents import DTYPES, layers_of, properties_of

# Blender drops or adds these as it pleases while they hold only zeros.
_OPTIONAL = ("sharp_", "material_index", "uv_seam", "freestyle_", ".")
_value_fields: dict[type, list[tuple[str, int, Any]]] = {}


def mesh_values(mesh: Mesh) -> dict[Hashable, np.ndarray]:
    """Less what is selected, and the weights, whose groups only an object can name."""
    values: dict[Hashable, np.ndarray] = {
        "faces": array_of(mesh.polygons, "loop_start", 1, np.int32),
        "UV maps": np.array(
            [(m.name, m.active, m.active_render, m.active_clone) for m in mesh.uv_layers], str
        ),
    }
    for layer in layers_of(mesh.attributes):
        for field, array in _fields_of(layer.data):
            if not layer.name.startswith(_OPTIONAL) or array.dtype.kind in "SU" or array.any():
                values[layer.name, layer.domain, layer.data_type, field] = array
    for skin in mesh.skin_vertices:
        values |= {("skin", field): array for field, array in _fields_of(skin.data)}
    for name in ("edges", "polygons"):
        items = getattr(mesh, name)
        # Before Blender 5 these marks are no attribute.
        if items and hasattr(items[0], "use_freestyle_mark"):
            values["Freestyle", name] = array_of(items, "use_freestyle_mark", 1, bool)
    return values


def _fields_of(items: Any) -> Iterator[tuple[str, np.ndarray]]:
    if not len(items):
        return
    kind = type(items[0])
    if kind not in _value_fields:
        _value_fields[kind] = [
            (prop.identifier, max(1, getattr(prop, "array_length", 1)), DTYPES.get(prop.type))
            for prop in properties_of(items[0].bl_rna)
        ]
    for field, width, dtype in _value_fields[kind]:
        if dtype:
            yield field, array_of(items, field, width, dtype)
        else:
            yield field, np.array([getattr(item, field) for item in items])
