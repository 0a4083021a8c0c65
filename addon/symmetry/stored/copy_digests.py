"""Digests of copies, which tell an edit by the user from a change that came from the source."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from bpy.types import ID, Collection, Material, Object

from ...derived.fingerprints import Fingerprints, digest
from ...write.journal import Journal
from .aspects import HOMES, digests_of
from .source_changes import SHARED_TYPES, SourceChanges


class Digested(NamedTuple):
    digests: dict[str, str]
    derived: dict[str, set[ID]]
    """For each aspect, the blocks behind it that are the copy's, and no source's."""
    reached: dict[str, set[ID]]


class CopyDigests:
    """What was derived for a copy counts by its content, and all else by which block it is."""

    def __init__(self, journal: Journal, changes: SourceChanges) -> None:
        self._journal, self._changes, self._tokens = journal, changes, changes.tokens
        self._shared = set(changes.ledger.shared)
        self._shared_before = frozenset(self._shared)
        self._former_prints = Fingerprints(self._identify_as_before)
        self._named: dict[ID, str | None] = {}
        self._prints = Fingerprints(self._identify)
        self._lasting = {link.copy for _, _, link in changes.links()}

    @property
    def shared(self) -> list[str]:
        """For the ledger."""
        return sorted(filter(self._tokens.find, self._shared))

    def add_lasting(self, block: Object | Collection) -> str:
        """For a copy or its collection, before anything that points at it is read."""
        self._tokens.adopt(block)
        self._lasting.add(token := self._tokens.written(self._journal, block))
        return token

    def read(self, copy: Object, homes: Iterable[Collection]) -> Digested:
        digests, reached = digests_of(copy, self._prints)
        digests[HOMES] = digest(sorted(self._tokens.written(self._journal, home) for home in homes))
        derived = {
            aspect: {block for block in blocks if block != copy and not self._identify(block)}
            for aspect, blocks in reached.items()
        }
        return Digested(digests, derived, reached)

    def edited(self, copy: Object, digests: Mapping[str, str], base: Mapping[str, str]) -> set[str]:
        """The aspects in which it has left its base.

        A source may since have taken a block that was derived for it, which then counts otherwise
        with no edit. So what differs is read again, as the last update would have read it.
        """
        aspects = {key for key in {*digests, *base} if digests.get(key) != base.get(key)}
        before = digests_of(copy, self._former_prints)[0] if aspects - {HOMES} else {}
        return {key for key in aspects if key == HOMES or before.get(key) != base.get(key)}

    def _identify_as_before(self, block: ID) -> str | None:
        name = self._identify(block)
        return None if name in self._shared and name not in self._shared_before else name

    def _identify(self, block: ID) -> str | None:
        if block not in self._named:
            self._named[block] = self._name_for(block)
        return self._named[block]

    def _name_for(self, block: ID) -> str | None:
        if block.is_embedded_data or block.id_type == "KEY":
            return block.id_type  # It is read as a part of its owner.
        if isinstance(block, Material):
            return self._tokens.written(self._journal, block)
        if block.id_type in SHARED_TYPES:
            return block.name_full
        token, changes = self._tokens.of(block), self._changes
        if token in self._lasting:
            return token
        if block in changes.reached or block in changes.token_of or token in self._shared:
            self._shared.add(token)
            return self._tokens.written(self._journal, block)
        return None
