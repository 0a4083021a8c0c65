"""The names of copies. Engines hang overrides on names, so one that was given stays."""

from collections.abc import Iterable, Iterator, Mapping, Set
from functools import cache
from typing import Any

from bpy.types import ID, Collection, Object

from ...core.scene.marks import name_stem
from ..write.journal import Journal
from .records import read_record
from .tokens import note_name

_NUMBER = ".001"


@cache
def longest_name() -> int:
    """In bytes."""
    name_property: Any = Object.bl_rna.properties["name"]
    return name_property.length_max - 1


def rename(journal: Journal, names: Mapping[Any, str]) -> None:
    """In two steps, as one may hold the name that is meant for another."""
    wrong = [block for block, name in names.items() if block.name != name]
    for block in wrong:
        journal.set(block, "name", f".{block.session_uid}")
    for block in wrong:
        journal.set(block, "name", names[block])


def keep_ending(copy: ID, source_name: str) -> None:
    """Blender cuts a long name at its end to fit a number, and markers such as -col stand there."""
    stem, room = name_stem(source_name).encode(), longest_name() - len(_NUMBER)
    if len(stem) > room:
        copy.name = stem[-room:].decode(errors="ignore") + _NUMBER


def hand_over_names(journal: Journal, heirs: Mapping[ID, ID], gone: Set[ID]) -> None:
    """Each new copy takes the name of the one that it replaces, and so do the parts of a prefab.

    Only blocks in `gone` give up their names, and none does whose source has been renamed.
    """
    successions: dict[ID, ID] = {}
    taken: set[ID] = set()
    queue: list[tuple[ID | None, ID | None]] = list(heirs.items())
    for old, new in queue:
        if not (old and new) or old in successions or new in taken:
            continue
        if old in gone and new not in gone:
            successions[old] = new
            taken.add(new)
            queue += _parts_in_pairs(old, new)
    handed = {old: new for old, new in successions.items() if _stem(old) == _stem(new)}
    names = {new: old.name for old, new in handed.items()}
    rename(journal, {old: f"..{old.session_uid}" for old in handed} | names)
    for block in names:
        note_name(journal, block)


def _parts_in_pairs(old: ID, new: ID) -> Iterator[tuple[ID | None, ID | None]]:
    if isinstance(old, Collection) and isinstance(new, Collection):
        yield from _paired(old.all_objects, new.all_objects)
        yield from _paired(old.children_recursive, new.children_recursive)
    elif isinstance(old, Object) and isinstance(new, Object):
        yield old.data, new.data
        yield old.instance_collection, new.instance_collection
        if old.animation_data and new.animation_data:
            yield old.animation_data.action, new.animation_data.action


def _paired(old: Iterable[ID], new: Iterable[ID]) -> Iterator[tuple[ID, ID]]:
    """By the part that each was made from. Those of release 1.1 do not say, and go by order."""
    by_source: dict[str, ID] = {}
    by_stem: dict[str, list[ID]] = {}
    for part in old:
        if source := _source_of(part):
            by_source.setdefault(source, part)
        else:
            by_stem.setdefault(_stem(part), []).append(part)
    for part in new:
        if known := by_source.get(_source_of(part)):
            yield known, part
        elif alike := by_stem.get(_stem(part)):
            yield alike.pop(0), part


def _source_of(part: ID) -> str:
    record = read_record(part)
    return record.image_of if record else ""


def _stem(block: ID) -> str:
    return name_stem(block.name)
