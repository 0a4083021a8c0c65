"""Bringing the records of releases 1.0 and 1.1 up to date."""

import json
from contextlib import suppress
from functools import partial

import bpy
from bpy.types import ID

from ..scene.relations import with_instanced
from ..settings.common import LEGACY_ORIGIN, RECORD
from ..write.journal import Journal
from .records import (
    FOLLOWED,
    Record,
    Role,
    library_record,
    new_token,
    read_record,
    recordable_blocks,
    write_record,
)

_STAND_IN, _NODE_TREE = "stand-in for ", "transform "


def upgrade_records(journal: Journal) -> None:
    blocks = list(recordable_blocks())
    _turn_marks_into_records(journal, blocks)
    _set_images_apart(journal, blocks)


def _set_images_apart(journal: Journal, blocks: list[ID]) -> None:
    """Release 1.1 kept what it made for duplicates in the family of its source."""
    old = {
        block: record
        for block in blocks
        if b'"role": "copy"' in (stored := getattr(block, RECORD)) and b'"image_of"' not in stored
        if not block.library and (record := read_record(block))
    }
    if not old:
        return
    of_duplicates: set[ID | None] = set()
    for obj in bpy.data.objects:
        if (record := read_record(obj)) and record.generation:
            for part in with_instanced([obj]):
                of_duplicates |= {part.data, part.instance_collection}
    for block, record in old.items():
        apart = record._replace(family=new_token(), image_of=record.family + FOLLOWED)
        write_record(journal, block, apart if block in of_duplicates else record)


def _turn_marks_into_records(journal: Journal, blocks: list[ID]) -> None:
    """Release 1.0 wrote three forms of text in `spirit_level_origin`."""
    marks = {
        block: getattr(block, LEGACY_ORIGIN)
        for block in blocks
        if block.is_property_set(LEGACY_ORIGIN) and not block.library
    }
    named = {(block.id_type, block.name_full): block for block in blocks} if marks else {}
    copies: dict[ID, tuple[ID, Role]] = {}
    for block, mark in marks.items():
        _remove_mark(journal, block, mark)
        if mark.startswith(_NODE_TREE):
            write_record(journal, block, Record(new_token(), mark, Role.COPY, block.name))
        elif (claim := _claim(block, mark)) and (source := named.get((block.id_type, claim[0]))):
            copies[block] = source, claim[1]
    for copy, (_, role) in copies.items():
        family = _family(journal, _first_source(copy, copies))
        write_record(journal, copy, Record(new_token(), family, role, copy.name))


def _claim(block: ID, mark: str) -> tuple[str, Role] | None:
    """The source's name. A mark that the user's own duplicate inherited claims nothing."""
    if mark.startswith(_STAND_IN):
        source = mark.removeprefix(_STAND_IN)
        stem, _, number = block.name.rpartition(".")
        return (source, Role.STAND_IN) if number.isdigit() and source.startswith(stem) else None
    with suppress(ValueError, KeyError, TypeError):
        fields = json.loads(mark)
        return (str(fields["source"]), Role.COPY) if fields["name"] == block.name else None


def _first_source(copy: ID, copies: dict[ID, tuple[ID, Role]]) -> ID:
    line = [copy]
    while line[-1] in copies and copies[line[-1]][0] not in line:
        line.append(copies[line[-1]][0])
    return line[-1]


def _family(journal: Journal, source: ID) -> str:
    record = library_record(source) if source.library else read_record(source)
    if record is None:
        record = Record(new_token(), new_token(), Role.SOURCE, source.name)
        write_record(journal, source, record)
    return record.family


def _remove_mark(journal: Journal, block: ID, mark: str) -> None:
    journal.on_failure(partial(setattr, block, LEGACY_ORIGIN, mark))
    block.property_unset(LEGACY_ORIGIN)
    # Blender 5 also keeps what Blender 4 stored, as a custom property.
    if LEGACY_ORIGIN in block:
        journal.on_failure(partial(block.__setitem__, LEGACY_ORIGIN, block[LEGACY_ORIGIN]))
        del block[LEGACY_ORIGIN]
