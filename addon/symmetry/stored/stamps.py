"""Stamps of source objects, which change whenever anything about one does.

Every update reads every source, so this is most of what a small one costs. An object's numbers are
read for all at once, and objects whose settings are alike share one reading of those.
"""

from collections.abc import Iterable
from hashlib import blake2b
from operator import attrgetter
from typing import Any

import numpy as np
from bpy.types import ID, Collection, Mesh, Object

from ...derived.contents import DTYPES, custom_properties, properties_of
from ...derived.fingerprints import Fingerprints, Identify, digest, is_set, listed_properties
from ...settings.common import GROUP, RECORD
from .aspects import ROTATIONS, read_aspects, read_extras, read_parts
from .data_digests import DataDigests

_PLACE = ("location", "scale", *ROTATIONS)
_PARENT_INVERSE = "matrix_parent_inverse"
# Every object has these.
_FIXTURES = ("display", "lineart", "light_linking")
_BLOCKS = ("data", "parent", "instance_collection")
_read_blocks = attrgetter(*_BLOCKS)
_BULK = {**DTYPES, "ENUM": np.int32}


class Stamper:
    def __init__(self, tree: list[Collection], identify: Identify) -> None:
        self._given = identify
        self._fingerprints = Fingerprints(self._identify, names=True)
        self._data = DataDigests(self._fingerprints)
        self._settings: dict[tuple[Any, ...], tuple[str, set[ID]]] = {}
        listed = listed_properties(Object.bl_rna)
        numbers = [prop for prop in listed if prop.type in _BULK]
        apart = (*_PLACE, _PARENT_INVERSE)
        groups = (
            [prop for prop in numbers if prop.identifier in _PLACE],
            [prop for prop in numbers if prop.identifier == _PARENT_INVERSE],
            [prop for prop in numbers if prop.identifier not in apart],
        )
        self._numbers: dict[Object, tuple[bytes, ...]] = {}
        # Not by `all_objects`, which Blender builds in quadratic time.
        for collection in tree:
            objects = list(collection.objects)
            rows = (_rows(collection.objects, len(objects), group) for group in groups)
            self._numbers |= zip(objects, zip(*rows, strict=True), strict=True) if objects else ()
        texts = [prop.identifier for prop in listed if prop.type == "STRING"]
        fixtures = [prop for prop in listed if prop.identifier in _FIXTURES]
        inner = [
            f"{p.identifier}.{own.identifier}"
            for p in fixtures
            for own in properties_of(p.fixed_type)
        ]
        self._read_rest = attrgetter(*texts, *inner)
        pointers = [
            p for p in listed if p.type == "POINTER" and not (p.is_runtime or p in fixtures)
        ]
        lists = [prop.identifier for prop in listed if prop.type == "COLLECTION"]
        others = [prop.identifier for prop in pointers if prop.identifier not in _BLOCKS]
        self._read_attachments = attrgetter(*others, *lists, "vertex_groups")
        self._groups = [
            GROUP,
            *(p.identifier for p in listed if p.type == "POINTER" and p.is_runtime),
        ]
        self._bare: dict[tuple[Any, ...], tuple[str, set[ID]]] = {}

    def stamp(self, obj: Object, homes: tuple[str, ...]) -> tuple[str, str, set[ID]]:
        """The digests of its place and of all the rest, and the blocks that it leads to."""
        place, parent_inverse, numbers = self._numbers[obj]
        x, y, z = obj.scale[:]
        # A move keeps the signs of the scale, and so whether the object is mirrored.
        setting = homes, (x > 0) - (x < 0), (y > 0) - (y < 0), (z > 0) - (z < 0), parent_inverse
        alike = numbers, self._read_rest(obj)
        if not self._is_bare(obj):
            return self._read(obj, place, setting, alike)
        key = setting, alike, _read_blocks(obj)
        if key not in self._bare:
            self._bare[key] = self._read(obj, place, setting, alike)[1:]
        return _of_bytes(place), *self._bare[key]

    def of_blocks(self, blocks: Iterable[ID]) -> tuple[list[str], set[ID]]:
        """Their digests, and the blocks that they lead to."""
        self._fingerprints.reached = set()
        return sorted(map(self._fingerprints.of_pointer, blocks)), self._fingerprints.reached

    def _identify(self, block: ID) -> str | None:
        if not isinstance(block, Mesh):
            return self._given(block)
        digested = self._data.of(block)
        self._fingerprints.reached |= digested.reached
        return digest((block.name_full, sorted(digested.digests.items())))

    def _is_bare(self, obj: Object) -> bool:
        """It has numbers, texts and the usual pointers, and nothing else."""
        return not (
            any(self._read_attachments(obj))
            or [*obj.keys()] not in ([], [RECORD])
            or any(is_set(obj, group) for group in self._groups)
            or any(slot.link == "OBJECT" for slot in obj.material_slots)
        )

    def _read(
        self, obj: Object, place: bytes, setting: object, alike: tuple[Any, ...]
    ) -> tuple[str, str, set[ID]]:
        fingerprints = self._fingerprints
        fingerprints.reached = set()
        with fingerprints.within(obj):
            if obj.animation_data:  # Keyed values must be left out.
                aspects = list(read_aspects(obj, fingerprints))
                place = repr([aspect for aspect in aspects if aspect[0] in _PLACE]).encode()
                rest = [aspect for aspect in aspects if aspect[0] not in _PLACE]
            else:
                parts = [part for part in fingerprints.parts_of(obj) if part[0] not in _FIXTURES]
                rest = [*read_parts(parts, fingerprints, {}), *read_extras(obj, fingerprints)]
                rest += [
                    self._settings_of(obj, alike),
                    fingerprints.of_custom(custom_properties(obj)),
                ]
        return _of_bytes(place), digest((rest, setting)), fingerprints.reached

    def _settings_of(self, obj: Object, alike: tuple[Any, ...]) -> str:
        fingerprints = self._fingerprints
        if alike not in self._settings:
            values = fingerprints.values_of(obj, {}).items()
            own = [(k, v) for k, v in values if k not in (*_PLACE, _PARENT_INVERSE) and k[0] != "["]
            outer, fingerprints.reached = fingerprints.reached, set()
            fixtures = [fingerprints.of_struct(getattr(obj, name), {}) for name in _FIXTURES]
            self._settings[alike], fingerprints.reached = (
                (digest((own, fixtures)), fingerprints.reached),
                outer,
            )
        settings, reached = self._settings[alike]
        fingerprints.reached |= reached
        return settings


def _of_bytes(data: bytes) -> str:
    return blake2b(data, digest_size=6).hexdigest()


def _rows(objects: Any, count: int, props: Iterable[Any]) -> list[bytes]:
    columns = []
    for prop in props:
        values = np.empty((count, max(1, getattr(prop, "array_length", 1))), _BULK[prop.type])
        objects.foreach_get(prop.identifier, values.reshape(-1))
        columns.append(values.view(np.uint8))
    return [row.tobytes() for row in np.hstack(columns)]
