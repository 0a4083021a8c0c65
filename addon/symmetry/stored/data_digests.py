"""An object's data in aspects: its shape, each attribute of a mesh, and each setting."""

from hashlib import blake2b
from typing import Any, NamedTuple

import numpy as np
from bpy.types import ID, Attribute, Curve, Mesh

from ...derived.contents import chosen_colors, layers_of, unlisted_normals
from ...derived.fingerprints import Fingerprints, digest, keyed_in
from ...scene.geometry import array_of
from .aspects import ATTRIBUTE, DATA, read_parts
from .shapes import curve_structure

# For each type of attribute: the property that holds its values, their width and their type.
_COLUMNS: dict[str, tuple[str, int, type]] = {
    "BOOLEAN": ("value", 1, bool),
    "INT": ("value", 1, np.int32),
    "INT8": ("value", 1, np.int32),
    "INT16_2D": ("value", 2, np.int32),
    "INT32_2D": ("value", 2, np.int32),
    "FLOAT": ("value", 1, np.float32),
    "FLOAT2": ("vector", 2, np.float32),
    "FLOAT_VECTOR": ("vector", 3, np.float32),
    "FLOAT_COLOR": ("color", 4, np.float32),
    "BYTE_COLOR": ("color_srgb", 4, np.float32),
    "QUATERNION": ("value", 4, np.float32),
    "FLOAT4X4": ("value", 16, np.float32),
}
COLORS = f"{DATA}/color_attributes"
"""The aspect that says which of them is shown and rendered."""
_WIRING = (".corner_vert", ".edge_verts")
# What changes with the points when Blender moves those, or cannot be written apart from them.
_OF_THE_SHAPE = frozenset({"position", "custom_normal", "offset_x", "offset_y", "type"})
_NESTED = ("dof", "cycles")
# Blender adds and drops these as it pleases while they hold only zeros.
_OPTIONAL = frozenset({"material_index", "sharp_face", "sharp_edge", "uv_seam"})
# Hiding and pinning serve only the editing, and the edges of faces follow from the wiring.
_UNSEEN = (".hide_", ".pn.", ".corner_edge")


class DigestedData(NamedTuple):
    digests: dict[str, str]
    structure: str
    """What its points are joined into, wherever they are."""
    reached: set[ID]


class DataDigests:
    """Reads meshes several times quicker than `Fingerprints`, and alike in any Blender."""

    def __init__(self, fingerprints: Fingerprints) -> None:
        self._fingerprints = fingerprints
        self._known: dict[ID, DigestedData] = {}

    def of(self, data: ID) -> DigestedData:
        if data not in self._known:
            fingerprints = self._fingerprints
            outer, fingerprints.reached = fingerprints.reached, set()
            with fingerprints.within(data):
                digests, structure = self._read(data)
            self._known[data] = DigestedData(digests, structure, fingerprints.reached)
            fingerprints.reached = outer
        return self._known[data]

    def forget(self, data: ID) -> None:
        """After it was changed."""
        self._known.pop(data, None)

    def _read(self, data: ID) -> tuple[dict[str, str], str]:
        fingerprints, keyed, is_mesh = self._fingerprints, keyed_in(data), isinstance(data, Mesh)
        parts = [
            part
            for part in fingerprints.parts_of(data)
            if not (is_mesh and part[0] == "attributes")
        ]
        values = {
            **fingerprints.values_of(data, keyed),
            **dict(read_parts(parts, fingerprints, keyed)),
        }
        with_shape = _OF_THE_SHAPE.union(key for key, _ in parts).difference(_NESTED)
        shape = {key: value for key, value in values.items() if key in with_shape}
        digests = {f"{DATA}/{k}": digest(v) for k, v in values.items() if k not in with_shape}
        structure = curve_structure(data) if isinstance(data, Curve) else ""
        if isinstance(data, Mesh):
            layers = self._layers(data)
            starts = _of_array(array_of(data.polygons, "loop_start", 1, np.int32))
            structure = digest([starts, *(layers.get(name) for name in _WIRING)])
            for name, found in layers.items():
                if name in _OF_THE_SHAPE or name.startswith("."):
                    shape[name] = found
                else:
                    digests[f"{ATTRIBUTE}/{name}"] = found
            if data.has_custom_normals:
                shape["normals"] = _of_array(unlisted_normals(data))
            if colors := chosen_colors(data):
                digests[COLORS] = digest(colors)
        digests[DATA] = digest((data.id_type, structure, sorted(shape.items())))
        return digests, structure

    def _layers(self, mesh: Mesh) -> dict[str, str]:
        found = {}
        for layer in layers_of(mesh.attributes):
            name = layer.name.replace(".uv_seam", "uv_seam")  # Blender 4.5 renamed it.
            if name.startswith(_UNSEEN):
                continue
            if layer.data_type not in _COLUMNS:  # It counts with the shape, as hidden layers do.
                found[f".{name}"] = self._fingerprints.of_struct(layer, {})
                continue
            values = attribute_values(layer)
            if not (name in _OPTIONAL or name.startswith(".")) or values.any():
                found[name] = _of_array(values, layer.domain + layer.data_type)
        return found


def attribute_values(layer: Attribute) -> np.ndarray:
    key, width, dtype = _COLUMNS[layer.data_type]
    return array_of(getattr(layer, "data"), key, width, dtype)  # noqa: B009


def set_attribute_values(layer: Attribute, values: np.ndarray) -> None:
    items: Any = getattr(layer, "data")  # noqa: B009
    items.foreach_set(_COLUMNS[layer.data_type][0], values.ravel())


def _of_array(values: np.ndarray, kind: str = "") -> str:
    # Adding zero turns -0.0, which a mirror leaves, into 0.0.
    content = (values + values.dtype.type(0)).tobytes()
    return blake2b(kind.encode() + content, digest_size=6).hexdigest()
