"""Short digests of what data-blocks hold, to tell later whether they have changed.

They cover what the comparison covers. Values at their defaults are left out, so that a digest
outlives a Blender that adds a property; and so are keyed values, which change with the frame.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from hashlib import blake2b
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from bpy.types import ID, Collection, Key, Lattice, Mesh, Object, bpy_struct

from ..scene.animation import action_users, curves_of, drivers_of
from ..scene.geometry import array_of
from .contents import (
    DTYPES,
    chosen_colors,
    custom_properties,
    default_of,
    is_plain,
    layers_of,
    meaning_of_name,
    own_settings,
    properties_of,
    unlisted_normals,
    weights_of,
)

# Besides what is harmless: other views of what is read anyway, and what an evaluation fills in.
_SAID_ELSEWHERE = re.compile(
    r"Mesh\.(vertices|edges|loops|polygons|uv_layer\w*|vertex_colors|is_editmode)"
    r"|Object\.(mode|active_shape_key\w*|use_mesh_mirror_\w|motion_path|material_slots|vertex_groups)"
    r"|Object\.animation_visualization|PoseBone\.(matrix_basis|motion_path)|\w+\.face_count"
    r"|Collection\.(objects|children)|AnimData\.(action_suitable_slots|last_slot_identifier)"
    r"|\w+\.materials"  # Read from the slots of the object that shows them.
    # Blender prints a warning whenever this is read from most sockets.
    r"|NodeTreeInterfaceSocket\w*\.default_input"
)
_FEW = 99
_LAST_STEP = re.compile(r'(.*?)\.?(\w+|\["(?:[^"\\]|\\.)*"\])', re.DOTALL)
# Looking a method up on a struct searches all its properties first, which takes far longer.
is_set: Any = bpy_struct.is_property_set

Identify = Callable[[Any], str | None]
"""What stands for a block that is pointed at. None, if that is its content."""
Keyed = dict[int, dict[str, set[int]]]
"""By a struct's address and a property's name, the components that keys or drivers move."""


def digest(value: object) -> str:
    return blake2b(repr(value).encode(errors="replace"), digest_size=6).hexdigest()


class _Layout(NamedTuple):
    """How to read one type of struct."""

    simple: list[str]
    read_simple: Callable[[Any], tuple[Any, ...]]
    compound: list[tuple[str, Callable[[Any], Any]]]
    defaults: list[Any]
    pointers: list[str]
    optional: list[str]
    """An add-on's groups, which reading would create."""
    collections: list[str]
    seen: dict[tuple[Any, ...], dict[str, Any]]


class Fingerprints:
    """Serves while no block that it has read by content is changed."""

    def __init__(self, identify: Identify, names: bool = False) -> None:
        """With `names`, renaming a block changes its digest."""
        self._identify, self._names = identify, names
        self._layouts: dict[type, _Layout] = {}
        self._columns: dict[type, list[Any] | None] = {}
        """For each type of item that can be read in bulk, its properties."""
        self._known: dict[ID, tuple[str, set[ID]]] = {}
        self._weights: dict[ID, str] = {}
        self._open: dict[ID, str] = {}
        self.reached: set[ID] = set()
        """Every block that was met since this was last emptied."""

    @contextmanager
    def within(self, block: ID) -> Iterator[None]:
        """While its parts are read, a pointer back at the block leads no further."""
        outer, self._open = self._open, self._open | {block: "itself"}
        try:
            yield
        finally:
            self._open = outer

    def of_pointer(self, block: ID) -> str:
        self.reached.add(block)
        if block in self._open:
            return self._open[block]
        inner = isinstance(block, Key) or block.is_embedded_data
        return (None if inner else self._identify(block)) or self._of_content(block)

    def of_struct(self, struct: Any, keyed: Keyed) -> str:
        """With all that lies within it. Nothing, if all is at its default."""
        queue, places, found = [struct], {(struct.as_pointer(), type(struct)): 0}, []

        def follow(other: Any) -> object:
            if other is None or isinstance(other, ID):
                return other and self.of_pointer(other)
            place = places.setdefault((other.as_pointer(), type(other)), len(queue))
            if place == len(queue):
                queue.append(other)
            return place

        for item in queue:
            values, parts = self.values_of(item, keyed), self.parts_of(item)
            nested = [(key, self._of_part(key, part, follow, keyed)) for key, part in parts]
            found.append((type(item).__name__ * isinstance(item, ID), values, nested))
        return "" if found == [("", {}, [])] else digest(found)

    def values_of(self, struct: Any, keyed: Keyed) -> dict[str, Any]:
        """Its numbers, texts and custom properties. The result must not be changed."""
        layout = self._layout_of(struct)
        raw = (
            *layout.read_simple(struct),
            *[freeze(getattr(struct, key)) for key, freeze in layout.compound],
        )
        values = layout.seen.get(raw)
        if values is None:
            keys = (*layout.simple, *(key for key, _ in layout.compound))
            listed = zip(keys, raw, layout.defaults, strict=True)
            values = layout.seen[raw] = {k: v for k, v, default in listed if v != default}
        if custom := custom_properties(struct):
            values = values | {f'["{key}"]': self.of_custom(custom[key]) for key in sorted(custom)}
        moving = keyed.get(struct.as_pointer()) if keyed else None
        return _without(values, moving, layout) if moving else values

    def parts_of(self, struct: Any) -> list[tuple[str, Any]]:
        """Its pointers and collections that are not empty."""
        layout = self._layout_of(struct)
        keys = [*layout.pointers, *(key for key in layout.optional if self._is_used(struct, key))]
        parts = [(key, part) for key in keys if (part := getattr(struct, key)) is not None]
        return parts + [(key, part) for key in layout.collections if (part := getattr(struct, key))]

    def _is_used(self, struct: Any, key: str) -> bool:
        """Merely showing an add-on's settings stores an empty group."""
        group = getattr(struct, key) if is_set(struct, key) else None
        if group is None or isinstance(group, ID):
            return group is not None
        return bool(self.values_of(group, {}) or self.parts_of(group))

    def _of_part(
        self, key: str, part: Any, follow: Callable[[Any], object], keyed: Keyed
    ) -> object:
        if not hasattr(part, "foreach_get"):
            return follow(part)
        items = layers_of(part) if key == "attributes" else part
        first = None if isinstance(items, list) else items[0]  # An empty slot is None too.
        if first is not None and type(first) not in self._columns:
            kind = first.bl_rna
            self._columns[type(first)] = properties_of(kind) if is_plain(kind) else None
        columns = self._columns.get(type(first))
        if columns is None or (keyed and len(items) < _FEW):  # A few may be keyed one by one.
            return [follow(item) for item in items]
        return [_of_column(items, prop) for prop in columns]

    def _of_content(self, block: Any) -> str:
        if block in self._known:
            found, reached = self._known[block]
            self.reached |= reached
            return found
        outer, self.reached = self.reached, set()
        with self.within(block):
            name = block.name_full if self._names else meaning_of_name(block, top=False)
            found = digest((name, self._unlisted(block), self.of_struct(block, keyed_in(block))))
        if self.reached.isdisjoint(self._open):
            self._known[block] = found, self.reached
        self.reached = outer | self.reached
        return found

    def _unlisted(self, block: Any) -> object:
        if isinstance(block, Collection):
            members = [*block.objects, *block.children]
            self.reached.update(members)
            self._open |= {
                m: f"member {i}" for i, m in enumerate(block.all_objects) if m not in self._open
            }
            return [self._of_content(member) for member in members]
        if isinstance(block, Object):
            slots = [
                slot.material and self.of_pointer(slot.material) for slot in block.material_slots
            ]
            return (
                any(slots) and slots,  # Exporters add an empty one to a mesh that has none.
                [group.name for group in block.vertex_groups],
                own_settings(block),
            )
        if isinstance(block, Mesh):
            faces = array_of(block.polygons, "loop_start", 1, np.int32)
            return _of_array(faces), _of_array(unlisted_normals(block)), chosen_colors(block)
        return None

    def of_weights(self, obj: Object) -> str:
        """Its data holds them, but shows their groups only through an object."""
        if not (obj.vertex_groups and isinstance(obj.data, Mesh | Lattice)):
            return ""
        if obj.data not in self._weights:
            names = [group.name for group in obj.vertex_groups]
            self._weights[obj.data] = digest((names, weights_of(obj.data)))
        return self._weights[obj.data]

    def of_custom(self, value: Any) -> Any:
        if isinstance(value, ID):
            return self.of_pointer(value)
        if isinstance(value, dict):
            return [(key, self.of_custom(value[key])) for key in sorted(value)]
        return [self.of_custom(v) for v in value] if isinstance(value, list | tuple) else value

    def _layout_of(self, struct: Any) -> _Layout:
        layout = self._layouts.get(type(struct))
        if layout is None:
            layout = self._layouts[type(struct)] = _layout(struct.bl_rna)
        return layout


def keyed_in(block: Any) -> Keyed:
    keyed: Keyed = {}
    if getattr(block, "animation_data", None) is None:
        return keyed
    curves = [curve for user in action_users(block) for curve in curves_of(user)]
    for curve in (*curves, *drivers_of(block)):
        steps = _LAST_STEP.fullmatch(curve.data_path)
        with suppress(ValueError, AttributeError):  # The path may lead nowhere.
            if steps:
                owner = block.path_resolve(steps[1]) if steps[1] else block
                moving = keyed.setdefault(owner.as_pointer(), {})
                moving.setdefault(steps[2], set()).add(curve.array_index)
    return keyed


def _without(
    values: dict[str, Any], moving: dict[str, set[int]], layout: _Layout
) -> dict[str, Any]:
    defaults = dict(
        zip((key for key, _ in layout.compound), layout.defaults[len(layout.simple) :], strict=True)
    )
    still = {key: value for key, value in values.items() if key not in moving}
    for key in sorted(moving.keys() & defaults.keys()):
        vector = enumerate(values.get(key, defaults[key]))
        still[key] = tuple(0.0 if index in moving[key] else value for index, value in vector)
    return still


def listed_properties(struct_type: Any) -> list[Any]:
    """Those that a digest covers."""
    return [
        prop
        for prop in properties_of(struct_type)
        if not _SAID_ELSEWHERE.fullmatch(f"{struct_type.identifier}.{prop.identifier}")
    ]


def _layout(struct_type: Any) -> _Layout:
    listed = listed_properties(struct_type)
    values = [prop for prop in listed if prop.type not in ("POINTER", "COLLECTION")]
    compound = [(prop, freeze) for prop in values if (freeze := _freezer(prop))]
    simple = [prop for prop in values if not _freezer(prop)]
    keys = [prop.identifier for prop in simple]
    pointers = [prop for prop in listed if prop.type == "POINTER"]
    return _Layout(
        keys,
        attrgetter(*keys)
        if len(keys) > 1
        else lambda struct: tuple(getattr(struct, k) for k in keys),
        [(prop.identifier, freeze) for prop, freeze in compound],
        [*map(default_of, simple), *(_frozen_default(prop) for prop, _ in compound)],
        _identifiers(prop for prop in pointers if not prop.is_runtime),
        _identifiers(prop for prop in pointers if prop.is_runtime),
        _identifiers(prop for prop in listed if prop.type == "COLLECTION"),
        {},
    )


def _identifiers(props: Iterable[Any]) -> list[str]:
    return [prop.identifier for prop in props]


def _freezer(prop: Any) -> Callable[[Any], Any] | None:
    if prop.type == "ENUM":
        return (lambda flags: tuple(sorted(flags))) if prop.is_enum_flag else None
    if not getattr(prop, "is_array", False):
        return None
    if prop.array_dimensions[1]:
        return lambda rows: tuple([value for row in rows for value in row[:]])
    return lambda vector: vector[:]


def _frozen_default(prop: Any) -> tuple[Any, ...]:
    return tuple(sorted(default_of(prop)) if prop.type == "ENUM" else default_of(prop))


def _of_column(items: Any, prop: Any) -> object:
    if prop.type == "ENUM" and not prop.is_enum_flag:
        return _of_array(array_of(items, prop.identifier, 1, np.int32))
    if prop.type in DTYPES:
        width = max(1, prop.array_length)
        return _of_array(array_of(items, prop.identifier, width, DTYPES[prop.type]))
    return None if prop.type == "COLLECTION" else [getattr(item, prop.identifier) for item in items]


def _of_array(values: np.ndarray | None) -> str:
    if values is None:
        return ""
    # Adding zero turns -0.0, which a mirror leaves, into 0.0.
    return blake2b((values + values.dtype.type(0)).tobytes(), digest_size=8).hexdigest()
