"""What a data-block holds: every property that Blender lists, less a short list."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
from bpy.types import ID, Action, Collection, Mesh, Object

from ...core.scene.marks import marked_mesh_shape, marked_shape, name_stem, names_colliders
from ..access import collider_settings, has_settings
from ..scene.geometry import array_of

# All that is not compared. Anything else that differs, known to us or not, makes two blocks differ.
_HARMLESS = re.compile(
    # What is selected, active or folded open.
    r"select(_\w+)?|(vertex|edge)_selection|is_active|is_selected|show_expanded|is_expanded"
    r"|open_\w+_panel|total_\w+_sel"
    r"|(MeshPolygons|ArmatureBones|ObjectModifiers|ObjectConstraints)\.active"
    r"|(AttributeGroup\w*|BoneCollections)\.active(_index|_name)?|Object\.active_material(_index)?"
    # Bookkeeping. Names, collider settings and texture space are compared apart.
    r"|rna_type|ID\.(name|name_full|users|use_fake_user|use_extra_user|tag|session_uid|original)"
    r"|ID\.(preview|library\w*|is_library_indirect|is_editable|is_linked_packed|is_runtime_data)"
    r"|ID\.spirit_level_(record|origin)|Object\.spirit_level|persistent_uid|Key\.user"
    r"|Collection\.spirit_level_symmetry|Attribute\.storage_type"
    # What Blender works out from the rest, and only for what it has evaluated.
    r"|Object\.(matrix_world|matrix_local|matrix_basis|dimensions|bound_box|is_instancer)"
    r"|PoseBone\.(matrix|matrix_channel|head|tail|length|bone|is_in_ik_chain)"
    r"|Collection\.all_objects|execution_time|error_\w+|is_valid|node_warnings|Curves\.normals"
    r"|PointCache(Item)?\.(info|is_outdated)|Node\.(dimensions|width)|NodeLink\.is_hidden"
    r"|NodeSocket\.(is_(icon_visible|inactive|linked)|inferred_\w+)"
    r"|Mesh\.(loop_triangle\w+|\w+_normals)|Mesh(Vertex|Loop|Polygon)\.(normal|\w*tangent\w*)"
    r"|MeshVertex\.undeformed_co|MeshPolygon\.(center|area|vertices)|texspace_(location|size)"
    # Its default depends on the version that made the node.
    r"|GeometryNodeRealizeInstances\.realize_to_point_domain"
    # Other views of the attributes. Reading some of them adds layers, which moves the rest.
    r"|MeshUVLoopLayer\.(data|uv|pin)|MeshLoopColorLayer\.data|color_attributes"
)
# The layers in which a mesh keeps its selection.
_SELECTION_LAYERS = (".select_", ".uv_select_", ".vs.", ".es.")
DTYPES: dict[str, Any] = {"FLOAT": np.float32, "INT": np.int32, "BOOLEAN": bool}


def meaning_of_name(block: ID, top: bool) -> object:
    """Engines name nodes and clips after objects and actions. Elsewhere only a marker counts."""
    if isinstance(block, Action) or (isinstance(block, Object) and not top):
        return name_stem(block.name)
    if isinstance(block, Collection):
        return names_colliders(block.name) if top else name_stem(block.name)
    return marked_shape(block.name) if isinstance(block, Object) else marked_mesh_shape(block.name)


def has_unreadable_data(obj: Object) -> bool:
    """Combed hair, and what modifiers have bound or baked."""
    bakes = [bake for modifier in obj.modifiers for bake in getattr(modifier, "bakes", ())]
    bound = any(getattr(m, key, False) for m in obj.modifiers for key in ("is_bound", "is_bind"))
    return bool(bakes) or bound or any(system.is_edited for system in obj.particle_systems)


def layers_of(attributes: Any) -> list[Any]:
    kept = (layer for layer in attributes if not layer.name.startswith(_SELECTION_LAYERS))
    return sorted(kept, key=lambda layer: layer.name)


def chosen_colors(data: Any) -> tuple[str, str] | None:
    colors = getattr(data, "color_attributes", None)
    return (colors.active_color_name, colors.default_color_name) if colors else None


def weights_of(data: Any) -> list[list[tuple[int, float]]]:
    points = data.vertices if isinstance(data, Mesh) else data.points
    return [[(member.group, member.weight) for member in point.groups] for point in points]


def custom_properties(struct: Any) -> dict[str, Any]:
    try:
        keys = struct.keys()
    except TypeError:  # Most kinds of struct cannot have any.
        return {}
    listed = struct.bl_rna.properties
    return {key: (_plain(struct[key]), _looks(struct, key)) for key in keys if key not in listed}


def _plain(value: Any) -> Any:
    if hasattr(value, "to_dict") or hasattr(value, "to_list"):
        return value.to_dict() if hasattr(value, "to_dict") else value.to_list()
    return [_plain(item) for item in value] if isinstance(value, list) else value


def _looks(struct: Any, key: str) -> Any:
    """A custom property's limits, default and description."""
    try:
        return struct.id_properties_ui(key).as_dict()
    except TypeError:
        return None


def properties_of(struct_type: Any) -> list[Any]:
    """Not cached for all, as the inputs of a node tree have a type that is made afresh."""
    listed = dict(struct_type.properties.items())  # Looking each up would search them all.
    kept = _kept_keys(struct_type.identifier, tuple(_ancestry(struct_type)), tuple(listed))
    return [listed[key] for key in kept]


@cache
def _kept_keys(name: str, ancestry: tuple[str, ...], keys: tuple[str, ...]) -> list[str]:
    prefixes = ("", *(f"{owner}." for owner in (name, *ancestry)))
    return [key for key in keys if not any(_HARMLESS.fullmatch(p + key) for p in prefixes)]


def _ancestry(struct_type: Any) -> Iterator[str]:
    while struct_type := struct_type.base:
        yield struct_type.identifier


def is_plain(struct_type: Any) -> bool:
    """Whether many such items can be read at once: vertices, keys, the values of a layer."""
    properties = properties_of(struct_type)
    nested = {p.identifier for p in properties if p.type in ("POINTER", "COLLECTION")}
    sized = all(p.array_length or not p.is_array for p in properties if p.type in DTYPES)
    # Weights are compared with the names of their groups.
    return sized and nested <= {"groups"} and "name" not in struct_type.properties


def unlisted_normals(data: Any) -> np.ndarray:
    """Blender 4.2 does not show custom normals among the attributes."""
    hidden = getattr(data, "has_custom_normals", False) and "custom_normal" not in data.attributes
    return array_of(data.corner_normals, "vector") if hidden else np.empty((0, 3))


def own_settings(obj: Object) -> dict[str, Any]:
    """Those of our settings on it that are not at their defaults."""
    if not has_settings(obj):
        return {}
    settings, found = collider_settings(obj), {}
    for prop in properties_of(settings.bl_rna):
        if prop.identifier != "layer" and settings.is_property_set(prop.identifier):
            value = getattr(settings, prop.identifier)
            value = value[:] if getattr(prop, "is_array", False) else value
            if value != default_of(prop):
                found[prop.identifier] = value
    return found


def default_of(prop: Any) -> Any:
    if prop.type == "ENUM" and prop.is_enum_flag:
        return prop.default_flag
    return prop.default_array[:] if getattr(prop, "is_array", False) else prop.default
