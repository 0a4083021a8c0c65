"""Whether two data-blocks hold the same, going by every property that Blender lists."""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, Collection, Key, Mesh, Object

from ..scene.geometry import array_of, positions
from ..write.journal import Journal
from .contents import (
    DTYPES,
    chosen_colors,
    custom_properties,
    has_unreadable_data,
    is_plain,
    layers_of,
    meaning_of_name,
    own_settings,
    properties_of,
    unlisted_normals,
    weights_of,
)
from .mesh_values import mesh_values

# Mirroring about a point and back rounds a location twice, at the size of that point.
_ROUNDING, _LOCATION_ROUNDING = 1e-6, 2e-5
# Blender stores a custom normal as two 16-bit angles.
_NORMAL_ROUNDING = 5e-3
_MANY = 4

# A mesh's layers lie in arrays that a read can move: the first look at a vertex's groups adds one.
# So these are copied out by `mesh_values`, and the walk never holds a pointer into them.
_MESH_LAYERS = frozenset({
    "attributes", "vertices", "edges", "loops", "polygons", "uv_layers", "uv_layer_clone",
    "uv_layer_stencil", "vertex_colors", "skin_vertices",
})  # fmt: skip

_Pair = tuple[Any, Any]


class _DifferenceError(Exception):
    """Ends a comparison at the first difference."""


class Comparer:
    """Serves while no object is given other data."""

    def __init__(self, journal: Journal, related: Callable[[ID, ID], bool]) -> None:
        """Two blocks that a pair refers to differ, unless `related` and alike in turn."""
        self._journal, self._related = journal, related
        self._listed: dict[type, list[Any]] = {}

    def match(self, a: ID, b: ID) -> dict[ID, ID] | None:
        """If they hold the same: for `a` and each block that is part of it, its like in `b`."""
        if isinstance(a, Mesh) and isinstance(b, Mesh) and not _same_positions(a, b):
            return None  # This spares nearly every mirrored mesh the walk.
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
        _require(custom_properties(a) == custom_properties(b))
        if isinstance(a, Mesh):
            _require(_same_values(mesh_values(a), mesh_values(b)))
        for prop in self._properties(a):
            self._compare_property(prop, getattr(a, prop.identifier), getattr(b, prop.identifier))

    def _properties(self, struct: Any) -> list[Any]:
        kind = type(struct)
        if kind not in self._listed:
            apart = _MESH_LAYERS if kind is Mesh else ()
            self._listed[kind] = [
                prop for prop in properties_of(struct.bl_rna) if prop.identifier not in apart
            ]
        return self._listed[kind]

    @staticmethod
    def _own_properties(collection: Any) -> list[Any]:
        """Such as which item is active."""
        return properties_of(collection.srna) if collection.srna else []

    def _compare_property(self, prop: Any, a: Any, b: Any) -> None:
        if prop.type == "POINTER":
            self._follow(a, b)
        elif prop.type == "COLLECTION":
            for own in self._own_properties(prop):
                key = own.identifier
                self._compare_property(own, getattr(a, key, None), getattr(b, key, None))
            self._compare_items(prop, a, b)
        elif prop.type in DTYPES:
            if prop.is_array:
                a, b = np.array(a), np.array(b)
            elif a == b:
                return
            _require(_close(a, b, prop) if prop.type == "FLOAT" else np.array_equal(a, b))
        else:
            _require(a == b)

    def _compare_items(self, prop: Any, a: Any, b: Any) -> None:
        if prop.identifier == "attributes":
            a, b = layers_of(a), layers_of(b)
        _require(len(a) == len(b))
        if len(a) <= _MANY or isinstance(a, list) or not is_plain(a[0].bl_rna):
            for x, y in zip(a, b, strict=True):
                self._follow(x, y)
            return
        for part in properties_of(a[0].bl_rna):
            if part.type in DTYPES:
                layout = part.identifier, max(1, part.array_length), DTYPES[part.type]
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
        _require(meaning_of_name(a, a == self._top) == meaning_of_name(b, a == self._top))
        if not getattr(a, "use_auto_texspace", True):
            _require(
                (a.texspace_location, a.texspace_size) == (b.texspace_location, b.texspace_size)
            )
        if isinstance(a, Collection):
            for members in ((a.objects, b.objects), (a.children, b.children)):
                for x, y in zip(*members, strict=False):
                    self._pair_blocks(x, y)
        elif isinstance(a, Object):
            ours, theirs = own_settings(a), own_settings(b)
            # Release 1.0 gave its stand-ins the shape None, whatever their source had.
            if a == self._top and ours.get("shape") == "NONE":
                ours["shape"] = theirs["shape"] = "NONE"
            _require(ours == theirs)
            _require(not has_unreadable_data(a) and not has_unreadable_data(b))
        elif isinstance(a, Mesh | bpy.types.Lattice):
            _require(chosen_colors(a) == chosen_colors(b))
            _require(a not in self._sculpted and b not in self._sculpted)
            ours, theirs = unlisted_normals(a), unlisted_normals(b)
            _require(
                ours.shape == theirs.shape and np.allclose(ours, theirs, atol=_NORMAL_ROUNDING)
            )
            groups = self._vertex_groups(a)
            _require(groups == self._vertex_groups(b))
            _require(not groups or weights_of(a) == weights_of(b))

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


def _same_positions(a: Mesh, b: Mesh) -> bool:
    """Roughly, as the walk has the last word."""
    ours, theirs = positions(a), positions(b)
    if ours.shape != theirs.shape:
        return False
    with np.errstate(invalid="ignore"):
        return not (np.abs(ours - theirs) > 10 * _ROUNDING * (1 + np.abs(theirs))).any()


def _same_values(ours: dict[Hashable, np.ndarray], theirs: dict[Hashable, np.ndarray]) -> bool:
    def same(a: np.ndarray, b: np.ndarray) -> bool:
        if np.array_equal(a, b):
            return True
        rounded = a.dtype == np.float32 and a.shape == b.shape
        return rounded and np.allclose(a, b, _ROUNDING, _ROUNDING, equal_nan=True)

    return ours.keys() == theirs.keys() and all(same(ours[key], theirs[key]) for key in ours)


def _require(alike: object) -> None:
    if not alike:
        raise _DifferenceError


def _close(a: Any, b: Any, prop: Any) -> bool:
    if np.array_equal(a, b):
        return True
    least = _LOCATION_ROUNDING if prop.identifier == "location" else _ROUNDING
    return np.shape(a) == np.shape(b) and np.allclose(a, b, _ROUNDING, least, equal_nan=True)
