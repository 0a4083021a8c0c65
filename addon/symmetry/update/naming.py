"""Naming copies after their sources. A name that the user gave a copy stays."""

from collections.abc import Mapping, Set
from functools import partial

import bpy
from bpy.types import Object

from ....core.scene.marks import name_stem
from ....core.symmetry.copy_names import name_families, names_for_copies
from ....core.symmetry.teams import Teams
from ...derived.duplicates import longest_name, rename
from ...derived.tokens import note_name
from ...write.journal import Journal
from ..stored.ledger import NAME, NO_SOURCE, CopyEntry
from ..stored.source_changes import SourceChanges


def is_named_by_user(copy: Object, link: CopyEntry) -> bool:
    """Appending may change only a name's number."""
    return bool(link.name) and name_stem(copy.name) != name_stem(link.name)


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
        sources = {changes.stamps[token].name: token for token in tokens}
        for_turn = partial(changes.recipe.teams.name, turn=turn)
        for old, new in names_for_copies([*sources], taken, longest_name(), for_turn).items():
            links, token = changes.ledger.links[turn], sources[old]
            names[changes.copies[turn][token]] = new
            conflicts = tuple(aspect for aspect in links[token].conflicts if aspect != NAME)
            links[token] = links[token]._replace(name=new, conflicts=conflicts)
            taken.add(new)
    renamed = {copy for copy, name in names.items() if copy.name != name}
    blocking = filter(None, map(leaving.get, names.values()))
    rename(journal, {obj: f"..{obj.session_uid}" for obj in blocking} | names)
    for copy in names:
        note_name(journal, copy)
    return renamed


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


def _to_name(changes: SourceChanges, turn: int, resets: Set[tuple[int, str]]) -> list[str]:
    """Engines tie a mesh to its colliders and levels of detail by name, so those go together."""
    ledger, links, copies = changes.ledger, changes.ledger.links[turn], changes.copies[turn]
    following = [
        token
        for token, link in links.items()
        if token in copies and token in changes.members
        if not link.detached and NO_SOURCE not in link.conflicts
    ]
    known = ledger.sources if ledger.recipe == changes.recipe.stamp else {}
    renamed = {
        t for t in following if t not in known or known[t].stamp.name != changes.stamps[t].name
    }
    due = renamed | {t for t in following if not links[t].name or (turn, t) in resets}
    if not due:
        return []
    families = name_families([changes.stamps[token].name for token in following])
    stems = {families[changes.stamps[token].name] for token in due}
    tokens = []
    for token in (t for t in following if families[changes.stamps[t].name] in stems):
        link, was = links[token], ledger.sources.get(token)
        if not is_named_by_user(copies[token], link) or (turn, token) in resets:
            tokens.append(token)
        elif was and name_stem(was.stamp.name) != name_stem(changes.stamps[token].name):
            links[token] = link._replace(conflicts=(*sorted({NAME, *link.conflicts}),))
    return tokens
