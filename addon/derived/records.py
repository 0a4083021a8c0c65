"""The record of origin that a copy and its source each carry.

A record only says where to look. Users duplicate, rename, edit and append whatever we mark, so
nothing is reused or deleted on its word alone. It is kept as bytes, which exporters skip.
"""

import json
import re
from collections.abc import Iterator
from enum import StrEnum
from functools import partial
from secrets import token_hex
from typing import NamedTuple

import bpy
from bpy.types import ID

from ..settings.common import RECORD
from ..write.journal import Journal

_VERSION = 2
_TOKEN = re.compile(rb'{"version": %d, "token": "(\w+)"' % _VERSION)
# Blender renames its collections of data from one version to the next.
_HOMES = (
    "actions", "armatures", "cameras", "collections", "curves", "grease_pencils",
    "grease_pencils_v3", "hair_curves", "lattices", "lightprobes", "lights", "materials", "meshes",
    "metaballs", "node_groups", "objects", "pointclouds", "speakers", "volumes",
)  # fmt: skip

FOLLOWED = " followed"
"""Ends `image_of` in what Symmetrize made, which a duplicate by Reflect must not share either."""


class Role(StrEnum):
    SOURCE = "source"
    COPY = "copy"
    STAND_IN = "stand-in"


class Record(NamedTuple):
    token: str
    """Its own. A duplicate that the user makes has the same, which is how it is found out."""
    family: str
    """Shared by a source and all that is derived from it, so no name is needed to find them."""
    role: Role
    name: str
    """What the block was called when this was written."""
    kept: bool = False
    """Its fake user is ours: an edit took its last real user."""
    generation: int = 0
    """How many times over it is a duplicate that Reflect made."""
    image_of: str = ""
    """For what was made for a duplicate: its source's family. It heads a family of its own, so
    that no later edit makes the two share."""


def new_token() -> str:
    return token_hex(8)


def recordable_blocks() -> Iterator[ID]:
    for home in _HOMES:
        yield from getattr(bpy.data, home, ())


def read_record(block: ID) -> Record | None:
    """None also for one that is damaged, or from a later version."""
    stored = getattr(block, RECORD)
    if not stored:
        return None
    try:
        fields = json.loads(stored)
        if fields.get("version") != _VERSION:
            return None
        token, family, name = (str(fields[key]) for key in ("token", "family", "name"))
        history = bool(fields["kept"]), int(fields["generation"]), str(fields.get("image_of", ""))
        return Record(token, family, Role(fields["role"]), name, *history)
    except (ValueError, KeyError, AttributeError, TypeError):
        return None


def token_on(block: ID) -> str:
    """As `read_record` gives it, or nothing; ten times quicker."""
    found = _TOKEN.match(getattr(block, RECORD))
    return found[1].decode() if found else ""


def claims_to_stand_in(block: ID) -> bool:
    """A duplicate that the user made of one has another name."""
    record = b"stand-in" in getattr(block, RECORD) and read_record(block)
    return bool(record) and record.role is Role.STAND_IN and record.name == block.name


def write_record(journal: Journal, block: ID, record: Record) -> None:
    if not block.is_property_set(RECORD):
        journal.on_failure(partial(block.property_unset, RECORD))
    journal.set(block, RECORD, json.dumps({"version": _VERSION, **record._asdict()}).encode())


def clear_record(new_block: ID) -> None:
    """Copying a data-block copies its record too, which then speaks of another."""
    if getattr(new_block, RECORD):
        new_block.property_unset(RECORD)


class Origins:
    """The records of the whole file, as they were when this was made."""

    def __init__(self) -> None:
        bearers: dict[str, list[tuple[ID, Record]]] = {}
        self.records: dict[ID, Record] = {}
        for block in recordable_blocks():
            if block.library:
                self.records[block] = library_record(block)
            elif record := read_record(block):
                bearers.setdefault(record.token, []).append((block, record))
        for claims in bearers.values():
            # One bearer may have been renamed. Among several, the others are duplicates.
            self.records |= {b: r for b, r in claims if len(claims) == 1 or b.name == r.name}
        self._families: dict[str, list[ID]] = {}
        self._images: dict[str, list[ID]] = {}
        for block, record in self.records.items():
            self._families.setdefault(record.family, []).append(block)
            if record.image_of:
                self._images.setdefault(record.image_of, []).append(block)

    def images(self, of: str) -> list[ID]:
        return self._images.get(of, [])

    def heads_family(self, block: ID) -> bool:
        return not self.is_copy(block) or bool(self.records[block].image_of)

    def family(self, name: str) -> list[ID]:
        """Sources first."""
        return sorted(self._families.get(name, ()), key=lambda b: not self.heads_family(b))

    def relatives(self, block: ID) -> list[ID]:
        """With the block itself, if it has a record."""
        record = self.records.get(block)
        return self.family(record.family) if record else []

    def is_copy(self, block: ID) -> bool:
        return block in self.records and self.records[block].role is not Role.SOURCE

    def is_unclaimed(self, block: ID) -> bool:
        """A copy of ours that the user has not renamed, marked as an asset or given a fake user."""
        if not self.is_copy(block) or block.asset_data:
            return False
        record = self.records[block]
        return block.name == record.name and (record.kept or not block.use_fake_user)

    def is_stand_in(self, block: ID) -> bool:
        return self.is_unclaimed(block) and self.records[block].role is Role.STAND_IN


def library_record(block: ID) -> Record:
    """A linked block cannot be written to, but neither can it be renamed."""
    family = f"{block.id_type} {block.name_full}"
    return Record(family, family, Role.SOURCE, block.name)
