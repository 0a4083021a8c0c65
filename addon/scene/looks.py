"""Meshes with their materials, in the form that the rules take."""

from collections.abc import Hashable, Iterator
from typing import Any

import bpy
import numpy as np
from bpy.types import NodeTree, Object, ShaderNodeTree

from ...core.scene.marks import name_stem
from ...core.scene.node import Drawing, Material, UVs
from ...core.solid.mesh import Mesh
from .colliders.array_mesh import ArrayMesh
from .colliders.models import Model, Models
from .geometry import array_of

# Nodes that give one value all over a surface, if their inputs do.
_EVEN = ("BSDF", "EMISSION", "MIX", "ADD_SHADER", "RGB", "VALUE", "MATH", "REROUTE", "OUTPUT")
_BY_UVS = ("TEX_IMAGE", "MAPPING", "NORMAL_MAP", "SEPARATE", "INVERT", "HUE_SAT", "VALTORGB")
_CLEAR = ("BSDF_TRANSPARENT", "BSDF_GLASS", "BSDF_REFRACTION")


class Looks:
    """Serves one pass over a scene that does not change meanwhile."""

    def __init__(self, models: Models, stored_models: dict[int, Model | None]) -> None:
        """`stored_models` holds the meshes that are read already, by `session_uid`."""
        self._models, self._stored_models = models, stored_models
        self._meshes: dict[Hashable, Mesh] = {}
        self._stored: dict[int, Drawing | None] = {}
        self._materials: dict[bpy.types.Material | None, Material] = {None: Material()}

    def of_stored(self, obj: Object, mesh: bpy.types.Mesh) -> Drawing | None:
        uid = mesh.session_uid
        if uid not in self._stored:
            model = self._stored_models.get(uid) or self._models.of_mesh(mesh)
            self._stored[uid] = model and self._drawing(model, mesh)
        return self._dressed(self._stored[uid], obj)

    def of_evaluated(self, obj: Object, mesh: bpy.types.Mesh | None) -> Drawing | None:
        model = self._models.of_mesh(mesh)
        return self._dressed(self._drawing(model, mesh), obj) if mesh and model else None

    def _drawing(self, model: Model, mesh: bpy.types.Mesh) -> Drawing:
        materials = tuple(map(self._material, mesh.materials)) or (Material(),)
        slots = np.empty(0, np.int32)
        if len(materials) > 1:
            slots = array_of(mesh.loop_triangles, "material_index", 1, np.int32)
            slots = slots.clip(0, len(materials) - 1)
        is_mapped = any(it.follows_uvs and not it.is_plain for it in materials)
        uvs = _uvs_of(mesh) if is_mapped else None
        if not slots.any():  # It then shares with its collider all that is worked out from it.
            return Drawing(model.mesh, materials, uvs=uvs)
        key = model.key, slots.tobytes()
        if key not in self._meshes:
            arrays = model.points, model.triangles, model.loose_edges
            self._meshes[key] = ArrayMesh(model.key, *arrays, slots)
        return Drawing(self._meshes[key], materials, uvs=uvs)

    def _dressed(self, drawing: Drawing | None, obj: Object) -> Drawing | None:
        """With the materials that are linked to the object, in place of its mesh's."""
        own = {i: slot.material for i, slot in enumerate(obj.material_slots) if slot.link != "DATA"}
        if not (drawing and own):
            return drawing
        pairs = enumerate(drawing.materials)
        materials = (self._material(own[index]) if index in own else old for index, old in pairs)
        return drawing._replace(materials=tuple(materials))

    def _material(self, material: Any) -> Material:
        material = material and material.original
        if material not in self._materials:
            self._materials[material] = _read_material(material)
        return self._materials[material]


def _read_material(material: bpy.types.Material) -> Material:
    """Its name is part of its look, since games swap materials by name. "Red.001" is still red."""
    uses_nodes = bpy.app.version >= (5,) or material.use_nodes
    nodes = list(_nodes_in_use(material.node_tree)) if uses_nodes and material.node_tree else []
    color = material.diffuse_color[:]
    return Material(
        repr((name_stem(material.name), color, [_described(node) for node in nodes])),
        is_plain=all(node.type.startswith(_EVEN) for node in nodes),
        is_two_sided=not material.use_backface_culling,
        is_see_through=any(map(_is_clear, nodes)) if nodes else color[3] < 1,
        follows_uvs=all(map(_follows_uvs, nodes)),
    )


def _follows_uvs(node: Any) -> bool:
    if node.type == "TEX_COORD":
        return not any(output.is_linked for output in node.outputs if output.name != "UV")
    return node.type.startswith((*_EVEN, *_BY_UVS)) and getattr(node, "projection", "") != "BOX"


def _uvs_of(mesh: bpy.types.Mesh) -> UVs | None:
    if not (layer := next((it for it in mesh.uv_layers if it.active_render), None)):
        return None
    uvs = array_of(layer.uv, "vector", 2)
    corners = array_of(mesh.loop_triangles, "loops", 3, np.int32)
    return lambda triangle: uvs[corners[triangle]].tolist()


def _nodes_in_use(tree: NodeTree) -> Iterator[Any]:
    output = tree.get_output_node("ALL") if isinstance(tree, ShaderNodeTree) else None
    feeds: dict[Any, list[Any]] = {}
    for link in tree.links:
        feeds.setdefault(link.to_node, []).append(link.from_node)
    nodes = [output] if output else []
    for node in nodes:
        yield node
        nodes += [other for other in dict.fromkeys(feeds.get(node, ())) if other not in nodes]


def _described(node: Any) -> tuple[object, ...]:
    values: list[Any] = [
        getattr(socket, "default_value", None) for socket in node.inputs if not socket.is_linked
    ]
    if node.type in ("RGB", "VALUE"):
        values.append(node.outputs[0].default_value)
    block = getattr(node, "image", None) or getattr(node, "node_tree", None)
    numbers = [tuple(value) if hasattr(value, "__len__") else value for value in values]
    return node.type, block and name_stem(block.name), numbers


def _is_clear(node: Any) -> bool:
    if node.type != "BSDF_PRINCIPLED":
        return node.type in _CLEAR
    alpha, passed = node.inputs["Alpha"], node.inputs["Transmission Weight"]
    return alpha.is_linked or alpha.default_value < 1 or passed.default_value > 0
