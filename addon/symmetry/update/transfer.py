"""Giving one object an aspect of another, as far as Python can write it."""

from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from typing import Any

from bpy.types import ID, Material, Object
from mathutils import Matrix

from ...access import collider_settings, editable_collider_settings
from ...derived.contents import custom_properties, default_of, properties_of
from ...scene.animation import curves_of, drivers_of
from ...scene.relations import references
from ...write.journal import Journal
from ..stored.aspects import DATA, MATERIALS, PLACEMENT, SETTING, STACKS

# What Blender raises where a property cannot be written, or not now.
_REFUSALS = (AttributeError, TypeError, RuntimeError, ValueError)
# Later aspects hang on these: slots on the data, and a parent's bone on the parent.
_FIRST = ("data", "instance_type", "parent")
_DEEPEST = 4


def transfer(journal: Journal, aspects: Iterable[str], giver: Object, taker: Object) -> None:
    """What is refused stays as it was, so the caller must look at the result."""
    # A stack is put in order once it has its items.
    for aspect in sorted(aspects, key=lambda key: (key not in _FIRST, key in STACKS, key)):
        with suppress(*_REFUSALS):
            _Transfer(journal, giver, taker).run(aspect)


def transfer_settings(journal: Journal, keys: Iterable[str], giver: ID, taker: ID) -> None:
    """Of an object's data."""
    for key in sorted(keys):
        with suppress(KeyError, *_REFUSALS):
            _Transfer(journal, giver, taker).setting(key)


def set_data(journal: Journal, obj: Object, data: ID | None) -> None:
    """Data with fewer slots drops those that the object filled, so they are remembered."""
    for index, slot in enumerate(obj.material_slots):
        journal.on_failure(partial(_fill_slot, obj, index, slot.link, slot.material))
    journal.set(obj, "data", data)


def set_material(journal: Journal, obj: Object, index: int, link: Any, material: Any) -> None:
    slot = obj.material_slots[index]
    journal.on_failure(partial(_fill_slot, obj, index, slot.link, slot.material))
    _fill_slot(obj, index, link, material)


def materials_of(obj: Object) -> list[Material | None]:
    return [slot.material for slot in obj.material_slots]


def keep_materials(journal: Journal, obj: Object, materials: Iterable[Material | None]) -> None:
    """Makes it show these, in slots of its own where its data holds others."""
    for index, (slot, material) in enumerate(zip(obj.material_slots, materials, strict=False)):
        if material and slot.material != material:
            set_material(journal, obj, index, "OBJECT", material)


def _fill_slot(obj: Object, index: int, link: Any, material: Any) -> None:
    slot = obj.material_slots[index]
    if link == "OBJECT" or slot.link == "OBJECT":
        slot.link = "OBJECT"
        slot.material = material if link == "OBJECT" else None
        slot.link = link


class _Transfer:
    def __init__(self, journal: Journal, giver: Any, taker: Any) -> None:
        self._journal, self._giver, self._taker = journal, giver, taker

    def run(self, aspect: str) -> None:
        kind, _, name = aspect.partition("/")
        if aspect in PLACEMENT:
            self._channels(PLACEMENT[aspect])
        elif kind in STACKS and name:
            self._stack_item(kind, name)
        elif kind in STACKS:
            self._stack_order(kind)
        elif kind == SETTING:
            self._own_setting(name)
        elif aspect == MATERIALS:
            self._materials()
        elif aspect == DATA:
            set_data(self._journal, self._taker, self._giver.data)
        elif aspect == "animation_data":
            self._animation()
        else:
            self.setting(aspect)

    def setting(self, key: str) -> None:
        giver, taker = self._giver, self._taker
        if key.startswith('["'):
            self._custom(giver, taker, key[2:-2])
        else:
            self._property(giver, taker, giver.bl_rna.properties[key], 0)

    def _materials(self) -> None:
        giver, taker = self._giver, self._taker
        for index, slot in enumerate(giver.material_slots[: len(taker.material_slots)]):
            set_material(self._journal, taker, index, slot.link, slot.material)
        keep_materials(self._journal, taker, materials_of(giver))

    def _channels(self, keys: tuple[str, ...]) -> None:
        """Setting the first may rewrite the others, so all are remembered first."""
        properties = self._giver.bl_rna.properties
        for key in keys[1:]:
            old = getattr(self._taker, key)
            old = old.copy() if isinstance(old, Matrix) else old[:]
            self._journal.on_failure(partial(setattr, self._taker, key, old))
        for key in keys:
            self._property(self._giver, self._taker, properties[key], 0)

    def _own_setting(self, key: str) -> None:
        settings = editable_collider_settings(self._taker)
        default = default_of(settings.bl_rna.properties[key])
        self._journal.set(settings, key, getattr(collider_settings(self._giver), key, default))

    def _stack_item(self, kind: str, name: str) -> None:
        wanted, stack = getattr(self._giver, kind).get(name), getattr(self._taker, kind)
        if wanted is None:
            for holder, key, _, _ in references(self._taker):
                if holder == stack[name]:  # Or its target would still seem to be in use.
                    self._journal.set(holder, key, None)
            self._journal.remove_at_end(stack, stack[name])
        elif (item := self._item(kind, wanted)).type == wanted.type:
            self._struct(wanted, item, 0)

    def _stack_order(self, kind: str) -> None:
        stack = getattr(self._taker, kind)
        names = [item.name for item in getattr(self._giver, kind) if item.name in stack]
        # Items that only the taker has keep their places.
        order = iter(names)
        wanted = [next(order) if item.name in names else item.name for item in stack]
        for index, name in enumerate(wanted):
            if (place := stack.find(name)) != index:
                stack.move(place, index)
                self._journal.on_failure(partial(stack.move, index, place))

    def _item(self, kind: str, wanted: Any) -> Any:
        stack = getattr(self._taker, kind)
        if wanted.name not in stack:
            new = (
                stack.new(wanted.name, wanted.type)
                if kind == "modifiers"
                else stack.new(wanted.type)
            )
            self._journal.on_failure(partial(stack.remove, new))
            new.name = wanted.name
        return stack[wanted.name]

    def _animation(self) -> None:
        wanted: Any = self._giver.animation_data
        if self._taker.animation_data is None:
            self._taker.animation_data_create()
            self._journal.on_failure(self._taker.animation_data_clear)
        own: Any = self._taker.animation_data
        if slot := getattr(own, "action_slot", None):
            self._journal.on_failure(partial(setattr, own, "action_slot", slot))
        self._journal.set(own, "action", wanted and wanted.action)
        if slot := getattr(wanted, "action_slot", None):
            own.action_slot = slot
        if wanted:
            self._add_drivers()
            self._struct(wanted, own, 0)
        # Blender would play the new keys only on the next frame.
        if wanted and wanted.action:
            for curve in curves_of(wanted):
                with suppress(*_REFUSALS):
                    self._keyed_value(curve.data_path, curve.array_index)

    def _add_drivers(self) -> None:
        drivers = self._taker.animation_data.drivers
        for curve in drivers_of(self._giver):
            if not drivers.find(curve.data_path, index=curve.array_index):
                added = drivers.from_existing(src_driver=curve)
                self._journal.on_failure(partial(drivers.remove, added))
                self._taker.update_tag()

    def _keyed_value(self, path: str, index: int) -> None:
        owner, _, key = path.rpartition(".")
        giver, taker = (
            obj.path_resolve(owner) if owner else obj for obj in (self._giver, self._taker)
        )
        wanted: Any = getattr(giver, key)
        if hasattr(wanted, "__len__") and not isinstance(wanted, str):
            wanted = [wanted[i] if i == index else old for i, old in enumerate(getattr(taker, key))]
        self._journal.set(taker, key, wanted)

    def _struct(self, giver: Any, taker: Any, depth: int) -> None:
        # Pointers first: a node tree brings its inputs, and a target its bones.
        for prop in sorted(properties_of(giver.bl_rna), key=lambda prop: prop.type != "POINTER"):
            if prop.identifier not in ("name", "matrix_basis"):
                with suppress(*_REFUSALS):
                    self._property(giver, taker, prop, depth)
        for key in {*custom_properties(giver), *custom_properties(taker)}:
            self._custom(giver, taker, key)

    def _property(self, giver: Any, taker: Any, prop: Any, depth: int) -> None:
        key = prop.identifier
        wanted: Any = getattr(giver, key)
        own = getattr(taker, key)
        if prop.type == "COLLECTION":
            if len(wanted) == len(own):
                for pair in zip(wanted, own, strict=True):
                    self._nested(*pair, depth)
        elif prop.type == "POINTER" and not isinstance(wanted or own, ID):
            if key not in ("parent", "child"):  # Other bones, which get their own turn.
                self._nested(wanted, own, depth)
        elif not prop.is_readonly:
            if getattr(prop, "is_array", False) and not prop.array_dimensions[1]:
                wanted, own = wanted[:], own[:]
            elif prop.type == "POINTER" and wanted == self._giver:
                wanted = self._taker
            if wanted != own:
                self._journal.set(taker, key, wanted)

    def _nested(self, wanted: Any, own: Any, depth: int) -> None:
        """Never into another block, which others may share."""
        if wanted and own and own.id_data == self._taker and depth < _DEEPEST:
            self._struct(wanted, own, depth + 1)

    def _custom(self, giver: Any, taker: Any, key: str) -> None:
        set_custom(self._journal, taker, key, custom_properties(giver).get(key))


def set_custom(journal: Journal, holder: Any, key: str, entry: tuple[Any, Any] | None) -> None:
    """`entry` is a value with its limits and description, or None to delete the property."""
    if entry != (old := custom_properties(holder).get(key)):
        journal.on_failure(partial(_set_custom, holder, key, old))
        _set_custom(holder, key, entry)


def _set_custom(holder: Any, key: str, entry: tuple[Any, Any] | None) -> None:
    holder.id_data.update_tag()  # Blender does not notice a custom property by itself.
    if entry is None:
        holder.pop(key, None)
        return
    holder[key], looks = entry
    with suppress(TypeError):
        holder.id_properties_ui(key).clear()
        holder.id_properties_ui(key).update(**looks or {})
