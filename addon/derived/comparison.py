"""Whether two data-blocks hold the same, going by every property that Blender lists."""

import re
from collections.abc import Callable, Iterator
from functools import cache, cached_property
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, Action, Collection, Key, Mesh, Object

from ...core.level.names import marked_mesh_shape, marked_shape, name_stem, names_colliders
from ..access import collider_settings
from ..scene.geometry import array_of
from ..write.journal import Journal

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
_DTYPES: dict[str, Any] = {"FLOAT": np.float32, "INT": np.int32, "BOOLEAN": bool}
# Mirroring about a point and back rounds a location twice, at the size of that point.
_ROUNDING, _LOCATION_ROUNDING = 1e-6, 2e-5
_MANY = 4

_Pair = tuple[Any, Any]


class _DifferenceError(Exception):
    """Ends a comparison at the first difference."""


class Comparer:
    """Serves while no object is given other data."""

    def __init__(self, journal: Journal, related: Callable[[ID, ID], bool]) -> None:
        """Two blocks that a pair refers to differ, unless `related` and alike in turn."""
        self._journal, self._related = journal, related

    def match(self, a: ID, b: ID) -> dict[ID, ID] | None:
        """If they hold the same: for `a` and each block that is part of it, its like in `b`."""
        self._blocks: dict[ID, ID] = {a: b}
        self._structs: dict[tuple[int, type], int] = {}
        self._queue: list[_Pair] = [(a, b)]
        self._top = a
        try:
            for x, y in self._queue:
                self._compare_structs(x, y)
        except _DifferenceError:
            return None
        return self._blocks

    def _compare_structs(self, a: Any, b: Any) -> None:
        _require(a.bl_rna.identifier == b.bl_rna.identifier)
        if isinstance(a, ID):
            self._compare_unlisted(a, b)
        _require(_custom_properties(a) == _custom_properties(b))
        for prop in _properties(a.bl_rna):
            self._compare_property(prop, getattr(a, prop.identifier), getattr(b, prop.identifier))

    def _compare_property(self, prop: Any, a: Any, b: Any) -> None:
        if prop.type == "POINTER":
            self._follow(a, b)
        elif prop.type == "COLLECTION":
            for own in _properties(prop.srna) if prop.srna else ():
                key = own.identifier
                self._compare_property(own, getattr(a, key, None), getattr(b, key, None))
            self._compare_items(prop, a, b)
        elif prop.type in _DTYPES:
            if prop.is_array:
                a, b = np.array(a), np.array(b)
            _require(_close(a, b, prop) if prop.type == "FLOAT" else np.array_equal(a, b))
        else:
            _require(a == b)

    def _compare_items(self, prop: Any, a: Any, b: Any) -> None:
        if prop.identifier == "attributes":
            a, b = _layers(a), _layers(b)
        _require(len(a) == len(b))
        if len(a) <= _MANY or isinstance(a, list) or not _is_plain(a[0].bl_rna):
            for x, y in zip(a, b, strict=True):
                self._follow(x, y)
            return
        for part in _properties(a[0].bl_rna):
            if part.type in _DTYPES:
                layout = part.identifier, max(1, part.array_length), _DTYPES[part.type]
                x, y = array_of(a, *layout), array_of(b, *layout)
                _require(_close(x, y, part) if part.type == "FLOAT" else np.array_equal(x, y))
            elif part.type != "COLLECTION":
                key = part.identifier
                _require(all(getattr(x, key) == getattr(y, key) for x, y in zip(a, b, strict=True)))

    def _follow(self, a: Any, b: Any) -> None:
        if a is None or b is None:
            _require(a is b)
        elif isinstance(a, ID):
            if a in self._blocks:
                _require(self._blocks[a] == b)
            elif a != b:
                _require(isinstance(a, Key) or a.is_embedded_data or self._related(a, b))
                self._pair_blocks(a, b)
        elif (key := (a.as_pointer(), type(a))) in self._structs:
            _require(self._structs[key] == b.as_pointer())
        elif a != b:
            self._structs[key] = b.as_pointer()
            self._queue.append((a, b))

    def _pair_blocks(self, a: ID, b: ID) -> None:
        if a != b and a not in self._blocks:
            self._blocks[a] = b
            self._queue.append((a, b))

    def _compare_unlisted(self, a: Any, b: Any) -> None:
        """What Blender does not list as a property, or what is not compared as it stands."""
        _require(_meaning_of_name(a, a == self._top) == _meaning_of_name(b, a == self._top))
        if not getattr(a, "use_auto_texspace", True):
            _require(
                (a.texspace_location, a.texspace_size) == (b.texspace_location, b.texspace_size)
            )
        if isinstance(a, Collection):
            for members in ((a.objects, b.objects), (a.children, b.children)):
                for x, y in zip(*members, strict=False):
                    self._pair_blocks(x, y)
        elif isinstance(a, Object):
            ours, theirs = collider_settings(a), collider_settings(b)
            # Release 1.0 gave its stand-ins the shape None, whatever their source had.
            _require(ours.shape == theirs.shape or (a == self._top and ours.shape == "NONE"))
            _require((ours.layer_number, ours.fixed) == (theirs.layer_number, theirs.fixed))
            _require(not _has_unreadable_data(a) and not _has_unreadable_data(b))
        elif isinstance(a, Mesh | bpy.types.Lattice):
            _require(_chosen_colors(a) == _chosen_colors(b))
            _require(a not in self._sculpted and b not in self._sculpted)
            groups = self._vertex_groups(a)
            _require(groups == self._vertex_groups(b))
            _require(not groups or _weights(a) == _weights(b))

    def _vertex_groups(self, data: Any) -> list[tuple[str, bool]]:
        """The data holds them, but shows them only through an object."""
        if data not in self._holders:
            self._holders[data] = self._journal.made(bpy.data.objects.new(".holder", data))
            self._journal.discard([self._holders[data]])
        return [(group.name, group.lock_weight) for group in self._holders[data].vertex_groups]

    @cached_property
    def _holders(self) -> dict[Any, Object]:
        return {obj.data: obj for obj in bpy.data.objects}

    @cached_property
    def _sculpted(self) -> set[Any]:
        """Python cannot read what is sculpted on a Multires modifier."""
        objects = bpy.data.objects
        return {o.data for o in objects if any(m.type == "MULTIRES" for m in o.modifiers)}


def _require(alike: object) -> None:
    if not alike:
        raise _DifferenceError


def _close(a: Any, b: Any, prop: Any) -> bool:
    if np.array_equal(a, b):
        return True
    least = _LOCATION_ROUNDING if prop.identifier == "location" else _ROUNDING
    return np.shape(a) == np.shape(b) and np.allclose(a, b, _ROUNDING, least, equal_nan=True)


def _meaning_of_name(block: ID, top: bool) -> object:
    """Engines name nodes and clips after objects and actions. Elsewhere only a marker counts."""
    if isinstance(block, Action) or (isinstance(block, Object) and not top):
        return name_stem(block.name)
    if isinstance(block, Collection):
        return names_colliders(block.name) if top else name_stem(block.name)
    return marked_shape(block.name) if isinstance(block, Object) else marked_mesh_shape(block.name)


def _has_unreadable_data(obj: Object) -> bool:
    """Combed hair, and what modifiers have bound or baked."""
    bakes = [bake for modifier in obj.modifiers for bake in getattr(modifier, "bakes", ())]
    bound = any(getattr(m, key, False) for m in obj.modifiers for key in ("is_bound", "is_bind"))
    return bool(bakes) or bound or any(system.is_edited for system in obj.particle_systems)


def _layers(attributes: Any) -> list[Any]:
    kept = (layer for layer in attributes if not layer.name.startswith(_SELECTION_LAYERS))
    return sorted(kept, key=lambda layer: layer.name)


def _chosen_colors(data: Any) -> tuple[str, str] | None:
    colors = getattr(data, "color_attributes", None)
    return (colors.active_color_name, colors.default_color_name) if colors else None


def _weights(data: Any) -> list[list[tuple[int, float]]]:
    points = data.vertices if isinstance(data, Mesh) else data.points
    return [[(member.group, member.weight) for member in point.groups] for point in points]


def _custom_properties(struct: Any) -> dict[str, Any]:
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


def _properties(struct_type: Any) -> list[Any]:
    """Not cached for all, as the inputs of a node tree have a type that is made afresh."""
    name = struct_type.identifier
    kept = _kept_keys(name, tuple(_ancestry(struct_type)), tuple(struct_type.properties.keys()))
    return [struct_type.properties[key] for key in kept]


@cache
def _kept_keys(name: str, ancestry: tuple[str, ...], keys: tuple[str, ...]) -> list[str]:
    prefixes = ("", *(f"{owner}." for owner in (name, *ancestry)))
    return [key for key in keys if not any(_HARMLESS.fullmatch(p + key) for p in prefixes)]


def _ancestry(struct_type: Any) -> Iterator[str]:
    while struct_type := struct_type.base:
        yield struct_type.identifier


def _is_plain(struct_type: Any) -> bool:
    """Whether many such items can be read at once: vertices, keys, the values of a layer."""
    properties = _properties(struct_type)
    nested = {p.identifier for p in properties if p.type in ("POINTER", "COLLECTION")}
    sized = all(p.array_length or not p.is_array for p in properties if p.type in _DTYPES)
    # Weights are compared with the names of their groups.
    return sized and nested <= {"groups"} and "name" not in struct_type.properties
