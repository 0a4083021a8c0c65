"""Mirrored copies of data and collections, made once and found again.

A copy carries a record of its source's name and of what both held. While both still hold that,
mirroring the source gives the copy, and mirroring the copy gives the source. The source itself
is never written to, and gains no user.
"""

import json
from collections.abc import Callable
from functools import partial
from typing import Any

import bpy
from bpy.types import ID, Collection

from ...core.linalg import FLIP_X, Matrix
from .fingerprints import Fingerprints
from .journal import Journal

_HOMES = {
    "ARMATURE": ("armatures",),
    "CAMERA": ("cameras",),
    "COLLECTION": ("collections",),
    "CURVE": ("curves",),
    "CURVES": ("hair_curves",),
    "GREASEPENCIL": ("grease_pencils",),
    "GREASEPENCIL_V3": ("grease_pencils_v3", "grease_pencils"),
    "LATTICE": ("lattices",),
    "MESH": ("meshes",),
    "META": ("metaballs",),
    "POINTCLOUD": ("pointclouds",),
}


def _record(block: ID) -> dict[str, Any]:
    try:
        record = json.loads(block.spirit_level_origin or "{}")
    except ValueError:
        return {}
    # Copying a data-block copies its record too, which then speaks of another.
    return record if isinstance(record, dict) and record.get("name") == block.name else {}


class Twins:
    def __init__(self, journal: Journal, outer: "Twins | None" = None) -> None:
        self._journal, self._outer = journal, outer
        self._made: dict[tuple[ID, Matrix, float], ID] = dict(outer._made) if outer else {}
        self._digest = Fingerprints()
        self._indexes: dict[str, tuple[dict[str, ID], dict[str, list[ID]]]] = {}

    def of(self, source: Any, matrix: Matrix, make: Callable[[], Any], tilt: float = 0.0) -> Any:
        """The source with the matrix and tilt baked in: a twin that holds, or else `make()`."""
        key = source, matrix, tilt
        if key not in self._made:
            plain_flip = matrix == FLIP_X and not tilt
            twin = self._find(source) if plain_flip else None
            if twin is None:
                digest = self._digest(source) if plain_flip else ""
                twin = make()
                twin.use_fake_user, twin.spirit_level_origin = False, ""
                self._journal.on_success(partial(_introduce, twin, source, digest))
            else:
                self._journal.on_success(partial(_retire, source, twin))
            self._made[key] = twin
        return self._made[key]

    def has(self, source: Any, matrix: Matrix) -> bool:
        return (source, matrix, 0.0) in self._made or (
            matrix == FLIP_X and bool(self._find(source))
        )

    def share(self) -> None:
        """Hands what was made to the edit that this one is part of, now that it is kept."""
        if self._outer:
            self._outer._made |= self._made

    def _find(self, block: ID) -> ID | None:
        by_name, copies = self._index(block.id_type)
        source = by_name.get(_record(block).get("source", ""))
        pairs = [(block, source)] if source else []
        pairs += [(copy, block) for copy in copies.get(block.name_full, ())]
        for copy, original in pairs:
            if _record(copy).get("digests") == [self._digest(copy), self._digest(original)]:
                return original if copy == block else copy
        return None

    def _index(self, kind: str) -> tuple[dict[str, ID], dict[str, list[ID]]]:
        if kind not in self._indexes:
            blocks = [block for home in _HOMES[kind] for block in getattr(bpy.data, home, ())]
            copies: dict[str, list[ID]] = {}
            for block in blocks:
                if not block.library and (source := _record(block).get("source")):
                    copies.setdefault(str(source), []).append(block)
            self._indexes[kind] = {block.name_full: block for block in blocks}, copies
        return self._indexes[kind]


def _introduce(copy: ID, source: ID, source_digest: str) -> None:
    """Exports go by name, so a copy that took all the source's users takes its name too."""
    renamed = not source.users and not source.library
    if renamed:
        name, spare = source.name, copy.name
        copy.name = f"{spare} "
        source.name = spare
        copy.name = name
    if source_digest:
        record = {"name": copy.name, "source": source.name_full, "renamed": renamed}
        copy.spirit_level_origin = json.dumps(
            record | {"digests": [Fingerprints()(copy), source_digest]}
        )


def _retire(copy: ID, source: ID) -> None:
    """Once all its users have gone back to the source, a copy of ours is deleted."""
    record = _record(copy)
    if record.get("source") == source.name_full and not copy.users:
        name = copy.name
        discard(copy)
        if record.get("renamed"):
            source.name = name


def discard(block: ID) -> None:
    """Deletes a block of ours, and for a collection whatever was only in it."""
    inside = [*block.children, *block.objects] if isinstance(block, Collection) else []
    content = getattr(block, "instance_collection", None) or getattr(block, "data", None)
    bpy.data.batch_remove([block])
    for other in inside:
        if not other.users:
            discard(other)
    if content and not content.users and _record(content):
        discard(content)
