"""Naming the meshes and other data of copies. Engines read marks such as -col from those too."""

from collections.abc import Set
from itertools import count

from bpy.types import ID

from ....core.scene.marks import name_stem
from ...derived.names import longest_name, rename
from ...derived.records import recordable_blocks
from ...derived.tokens import note_name
from ...scene.relations import is_linked
from ...write.journal import Journal
from ..stored.ledger import DATA_NAME
from ..stored.source_changes import SourceChanges
from .tally import Tally

_NUMBER = ".001"


def name_data(
    journal: Journal, changes: SourceChanges, tally: Tally, resets: Set[tuple[int, str]]
) -> None:
    """New data takes the name of what it replaces. That changes only when the source's does."""
    if not tally.former_data:
        return
    names = _Names(journal, changes)
    given: dict[tuple[int, str], ID] = {}
    # Those that had a name come first, as linked duplicates share one.
    for (turn, token), former in sorted(tally.former_data.items(), key=lambda item: not item[1]):
        entries, data = changes.ledger.entries[turn], changes.copies[turn][token].data
        model, entry = changes.members[token].data, entries[token]
        if not (data and model):
            continue
        if data in changes.reached or is_linked(data):
            entries[token] = entry._replace(data_names=(model.name, ""))
            continue
        was, ours = entry.data_names or ("", "")
        wish = changes.recipe.teams.name(model.name, turn)
        is_users = former and ours and name_stem(former.name) != name_stem(ours)
        conflicts = set(entry.conflicts)
        if data != former and data not in tally.made:  # A linked duplicate's, which has its name.
            conflicts.discard(DATA_NAME)
            given[turn, token] = data
        elif former and is_users and (turn, token) not in resets:
            names.inherit(data, former)
            if name_stem(was) != name_stem(model.name):
                conflicts.add(DATA_NAME)
        else:
            conflicts.discard(DATA_NAME)
            given[turn, token] = data
            stays = was == model.name and not is_users and changes.has_same_recipe
            if former and (stays or name_stem(former.name) == name_stem(wish)):
                names.inherit(data, former)
            else:
                names.give(data, wish)
        entries[token] = entry._replace(
            data_names=(model.name, ours), conflicts=(*sorted(conflicts),)
        )
    names.apply()
    for (turn, token), data in given.items():
        entries = changes.ledger.entries[turn]
        own = entries[token].data_names[0], data.name
        entries[token] = entries[token]._replace(data_names=own)


class _Names:
    def __init__(self, journal: Journal, changes: SourceChanges) -> None:
        self._journal, self._leaving = journal, journal.discarded
        self._in_use = {
            copy.data for own in changes.copies.values() for copy in own.values() if copy.data
        } | changes.reached
        self._taken = {(block.id_type, block.name) for block in recordable_blocks()}
        self._chosen: dict[ID, str] = {}

    def inherit(self, data: ID, former: ID) -> None:
        if data in self._chosen:
            return
        is_free = former in self._leaving or not (former.users or former in self._in_use)
        if data == former:
            self._chosen[data] = data.name
        elif is_free and former not in self._chosen and former.id_type == data.id_type:
            self._chosen |= {data: former.name, former: data.name}
        else:
            self.give(data, former.name)

    def give(self, data: ID, wish: str) -> None:
        if data in self._chosen:
            return
        stem, room = name_stem(wish), longest_name() - len(_NUMBER)
        if name_stem(data.name) == stem:
            self._chosen[data] = data.name
            return
        stem = stem.encode()[-room:].decode(errors="ignore")  # Marks end a name.
        numbered = (f"{stem}.{number:03}" if number else wish for number in count())
        self._chosen[data] = name = next(
            name
            for name in numbered
            if (data.id_type, name) not in self._taken and len(name.encode()) <= longest_name()
        )
        self._taken.add((data.id_type, name))

    def apply(self) -> None:
        changed = {block: name for block, name in self._chosen.items() if block.name != name}
        rename(self._journal, changed)
        for block in changed:
            note_name(self._journal, block)
