"""Giving a copy what has changed in its source's data, beside what the user changed in its own."""

from collections.abc import Hashable, Set
from typing import Any

import numpy as np
from bpy.types import ID, Mesh, Object

from ...access import present
from ...derived.contents import chosen_colors
from ...derived.records import clear_record
from ...mirror.bake.meshes import bake_mesh
from ...scene.geometry import array_of
from ...write.journal import Journal
from ..stored.aspects import ATTRIBUTE, BLOCK, DATA, MATERIALS, is_of_data
from ..stored.copy_digests import CopyDigests
from ..stored.data_digests import COLORS, attribute_values, set_attribute_values
from .following import Pair
from .placing import as_rows
from .tally import Tally
from .transfer import set_data, transfer_settings


class DataMerger:
    def __init__(self, journal: Journal, digests: CopyDigests, tally: Tally) -> None:
        self._journal, self._digests, self._tally = journal, digests, tally
        self._merged: dict[Hashable, ID] = {}
        """So that copies which shared their data still do."""

    def merge(self, pair: Pair, following: Set[str], kept: Set[str]) -> set[str]:
        """Returns the aspects that cannot follow."""
        copy, image = pair.copy, pair.image
        new, own = set(filter(is_of_data, following)), set(filter(is_of_data, kept))
        data = copy.data
        if data is None or copy.type != image.type or data == image.data:
            return set()
        if BLOCK in own and pair.mine.shares_shape:
            return new  # The user gave it some source's data, which is not ours to change.
        settings_only = new and DATA not in new and not any(map(_is_of_faces, new))
        if settings_only and MATERIALS not in following and _are_sole_users(pair):
            transfer_settings(self._journal, map(_key, new), present(image.data), data)
            self._digests.forget(data)
        elif not own and not (MATERIALS in kept and _slots(copy.data) != _slots(image.data)):
            if new or MATERIALS in following or not _are_sole_users(pair):
                set_data(self._journal, copy, image.data)
        elif new or MATERIALS in following:
            return self._combine(pair, new - {BLOCK}, own - {BLOCK}, MATERIALS in kept)
        return set()

    def bake(self, copy: Object, matrix: np.ndarray) -> None:
        """Into a mesh of the copy's own."""
        mesh: Any = self._duplicate(copy.data)
        bake_mesh(mesh, as_rows(matrix))
        self._tally.spare.add(present(copy.data))
        self._journal.set(copy, "data", mesh)

    def _combine(self, pair: Pair, new: Set[str], own: Set[str], keeps_slots: bool) -> set[str]:
        """Starts from the data that has the shape, and carries the other's aspects over."""
        copy, image, refused = pair.copy, pair.image, set()
        of_faces = set(filter(_is_of_faces, own if DATA in new else new))
        if of_faces and not _have_same_faces(copy.data, image.data):
            refused = {aspect for aspect in new if aspect == DATA or _is_of_faces(aspect)}
            new = new - refused
        ground, giver, carried = (image, copy, own) if DATA in new else (copy, image, new)
        key = copy.data, image.data, frozenset(new), frozenset(own), keeps_slots
        if key not in self._merged:
            data = self._merged[key] = self._duplicate(ground.data)
            _set_slots(data, _slots((copy if keeps_slots else image).data))
            for aspect in sorted(filter(_is_of_faces, carried)):
                _carry_layer(aspect, giver.data, data)
            settings = (_key(aspect) for aspect in carried if not _is_of_faces(aspect))
            transfer_settings(self._journal, settings, present(giver.data), data)
        set_data(self._journal, copy, self._merged[key])
        return refused

    def _duplicate(self, data: Any) -> ID:
        made = self._journal.made(data.copy())
        clear_record(made)
        made.use_fake_user = False
        self._tally.made.add(made)
        self._tally.spare.add(made)
        return made


def _is_of_faces(aspect: str) -> bool:
    return aspect == COLORS or aspect.startswith(f"{ATTRIBUTE}/")


def _key(aspect: str) -> str:
    return aspect.partition("/")[2]


def _are_sole_users(pair: Pair) -> bool:
    return all(obj.data and obj.data.users == 1 for obj in (pair.copy, pair.image)) and not (
        BLOCK in pair.mine.digests or BLOCK in pair.theirs.digests
    )


def _slots(data: ID | None) -> list[ID | None]:
    """Exporters add an empty one to a mesh that has none."""
    materials: list[ID | None] = list(getattr(data, "materials", ()))
    return materials if any(materials) else []


def _set_slots(data: Any, materials: list[ID | None]) -> None:
    """Not by clearing them, which would reset which face has which."""
    if _slots(data) == materials:
        return
    while len(data.materials) > len(materials):
        data.materials.pop()
    for index, material in enumerate(materials):
        if index < len(data.materials):
            data.materials[index] = material
        else:
            data.materials.append(material)


def _corner_order(mesh: Mesh) -> np.ndarray:
    """By face and then by vertex, whichever way round each face goes."""
    sizes = array_of(mesh.polygons, "loop_total", 1, np.int32)
    return np.lexsort((_corner_vertices(mesh), np.repeat(np.arange(len(sizes)), sizes)))


def _corner_vertices(mesh: Mesh) -> np.ndarray:
    return array_of(mesh.loops, "vertex_index", 1, np.int32)


def _have_same_faces(a: Any, b: Any) -> bool:
    def wiring(mesh: Mesh) -> list[np.ndarray]:
        return [
            np.array(len(mesh.vertices)),
            array_of(mesh.edges, "vertices", 2, np.int32),
            array_of(mesh.polygons, "loop_total", 1, np.int32),
            _corner_vertices(mesh)[_corner_order(mesh)],
        ]

    return all(map(np.array_equal, wiring(a), wiring(b)))


def _carry_layer(aspect: str, giver: Any, mesh: Any) -> None:
    if aspect == COLORS:
        if colors := chosen_colors(giver):
            chosen = mesh.color_attributes
            chosen.active_color_name, chosen.default_color_name = colors
        return
    name = aspect.removeprefix(f"{ATTRIBUTE}/")
    wanted, old = giver.attributes.get(name), mesh.attributes.get(name)
    kind = wanted and (wanted.data_type, wanted.domain)
    values = attribute_values(wanted) if wanted else None
    if old and kind != (old.data_type, old.domain):
        mesh.attributes.remove(old)
    if values is not None:
        if kind[1] == "CORNER":
            values[_corner_order(mesh)] = values[_corner_order(giver)]
        layer = mesh.attributes.get(name) or mesh.attributes.new(name, *kind)
        set_attribute_values(layer, values)
        mesh.update()
