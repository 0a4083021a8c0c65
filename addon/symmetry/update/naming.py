"""Naming copies after their sources. A name that the user gave a copy stays."""

from collections.abc import Mapping, Set
from functools import partial

import bpy
from bpy.types import Object

from ....core.scene.marks import UNREAL_PREFIX, name_stem
from ....core.symmetry.copy_names import family_stem, name_families, names_for_copies
from ....core.symmetry.teams import Teams
from ...derived.names import longest_name, rename
from ...derived.tokens import note_name
from ...write.journal import Journal
from ..stored.ledger import NAME, NO_SOURCE, CopyEntry
from ..stored.source_changes import SourceChanges


def is_named_by_user(copy: Object, entry: CopyEntry) -> bool:
    """Appending may change only a name's number."""
    return bool(entry.name) and name_stem(copy.name) != name_stem(entry.name)


def name_copies(
    journal: Journal, changes: SourceChanges, resets: Set[tuple[int, str]]
) -> set[Object]:
    """Returns those that it renamed."""
    leaving = {block.name: block for block in journal.discarded if isinstance(block, Object)}
    chosen = {turn: _to_name(changes, turn, resets) for turn in changes.recipe.symmetry.turns}
    copies = [changes.copies[turn][token] for turn, tokens in chosen.items() for token in tokens]
    if not copies:
        return set()
    taken = _names_of_others({*leaving.values(), *copies})
    names: dict[Object, str] = {}
    for turn, tokens in chosen.items():
        entries, own = changes.ledger.entries[turn], changes.copies[turn]
        for token, name in _choose_names(changes, turn, tokens, taken).items():
            names[own[token]] = name
            conflicts = tuple(aspect for aspect in entries[token].conflicts if aspect != NAME)
            entries[token] = entries[token]._replace(name=name, conflicts=conflicts)
            taken.add(name)
    renamed = {copy for copy, name in names.items() if copy.name != name}
    blocking = filter(None, map(leaving.get, names.values()))
    rename(journal, {obj: f"..{obj.session_uid}" for obj in blocking} | names)
    for copy in names:
        note_name(journal, copy)
    return renamed


def _choose_names(
    changes: SourceChanges, turn: int, tokens: Mapping[str, bool], taken: set[str]
) -> dict[str, str]:
    entries, stamps = changes.ledger.entries[turn], changes.stamps
    names = {
        token: entries[token].name
        for token, is_due in tokens.items()
        if not is_due and entries[token].name not in taken
    }
    given = {
        stamps[token].name: names.get(token, copy.name)
        for token, copy in changes.copies[turn].items()
        if token in stamps and (token in names or token not in tokens)
    }
    sources = {stamps[token].name: token for token in tokens if token not in names}
    for_turn, taken = partial(changes.recipe.teams.name, turn=turn), {*taken, *names.values()}
    new = names_for_copies([*sources], taken, longest_name(), for_turn, given)
    return names | {sources[old]: name for old, name in new.items()}


def name_like_sources(
    journal: Journal, copies: Mapping[Object, Object], teams: Teams, turn: int
) -> None:
    """For copies that belong to no ledger."""
    taken = _names_of_others(set(copies.values()))
    sources = [source.name for source in copies]
    names = names_for_copies(sources, taken, longest_name(), partial(teams.name, turn=turn))
    rename(journal, {copy: names[source.name] for source, copy in copies.items()})


def _names_of_others(objects: Set[Object]) -> set[str]:
    """A linked object may have the name of a local one."""
    return {obj.name for obj in bpy.data.objects if obj not in objects}


def _to_name(changes: SourceChanges, turn: int, resets: Set[tuple[int, str]]) -> dict[str, bool]:
    """For each, whether it needs a new name, and not just the one back that it was given."""
    entries, copies, stamps = changes.ledger.entries[turn], changes.copies[turn], changes.stamps
    following = [
        token
        for token, entry in entries.items()
        if token in copies and token in changes.members
        if not entry.detached and NO_SOURCE not in entry.conflicts
    ]
    due = {token for token in following if _is_due(changes, turn, token, (turn, token) in resets)}
    # Engines tie colliders to their mesh by name, so those go with it.
    if meshes := [token for token in due if not UNREAL_PREFIX.match(stamps[token].name)]:
        families = name_families([stamps[token].name for token in following])
        renamed = {families[stamps[token].name] for token in meshes}
        pieces = (token for token in following if UNREAL_PREFIX.match(stamps[token].name))
        due.update(token for token in pieces if families[stamps[token].name] in renamed)
    chosen = {}
    for token in following:
        entry, was = entries[token], changes.ledger.sources.get(token)
        if (turn, token) in resets or (token in due and not is_named_by_user(copies[token], entry)):
            chosen[token] = token in due
        elif was and name_stem(was.stamp.name) != name_stem(stamps[token].name):
            entries[token] = entry._replace(conflicts=(*sorted({NAME, *entry.conflicts}),))
    return chosen


def _is_due(changes: SourceChanges, turn: int, token: str, is_reset: bool) -> bool:
    entry, was = changes.ledger.entries[turn][token], changes.ledger.sources.get(token)
    name = changes.stamps[token].name
    if not entry.name or (was and was.stamp.name != name):
        return True
    if was and changes.has_same_recipe and not is_reset:
        return False
    wish = changes.recipe.teams.name(family_stem(name), turn)
    return name_stem(wish) != name_stem(family_stem(entry.name))
