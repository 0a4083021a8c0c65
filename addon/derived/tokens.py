"""Knowing a data-block again after a rename, a reload or an append: by the token in its record."""

from collections.abc import Set

from bpy.types import ID

from ..scene.relations import is_linked
from ..write.journal import Journal
from .records import Record, Role, new_token, read_record, recordable_blocks, token_on, write_record


class Tokens:
    def __init__(self) -> None:
        self._bearers: dict[str, list[ID]] = {}
        self._tokens: dict[ID, str] = {}
        self._unwritten: set[ID] = set()
        self.near: Set[ID] = frozenset()
        """Of several blocks with one token, these come first."""
        for block in recordable_blocks():
            if token := token_on(block):
                self._tokens[block] = token
                self._bearers.setdefault(token, []).append(block)

    def find(self, token: str) -> ID | None:
        """A duplicate has the token too. The block that has kept its name, or is older, wins."""
        bearers = self._bearers.get(token)
        if not bearers or len(bearers) == 1:
            return bearers[0] if bearers else None
        return min(bearers, key=lambda b: (b not in self.near, _is_renamed(b), b.session_uid))

    def duplicates(self, token: str) -> list[ID]:
        """The other blocks that still bear it."""
        return [block for block in self._bearers.get(token, ()) if block != self.find(token)]

    def of(self, block: ID) -> str:
        """A block with none of its own gets one, which holds once it is written."""
        token = self._tokens.get(block)
        if token and self.find(token) == block:
            return token
        if block.is_embedded_data or is_linked(block):
            token = f"{block.id_type} {block.name_full}"
        else:
            token = new_token()
            self._unwritten.add(block)
        self._assign(block, token)
        return token

    def written(self, journal: Journal, block: ID, role: Role = Role.SOURCE) -> str:
        token = self.of(block)
        if block in self._unwritten:
            self._unwritten.remove(block)
            record = Record(token, new_token(), role, block.name)
            # An edit may have given it one meanwhile, by whose family its copies know it.
            if (newer := read_record(block)) and newer.token not in self._bearers:
                record = newer._replace(token=token)
            write_record(journal, block, record)
        return token

    def adopt(self, block: ID) -> None:
        """For one that got its record since this was made."""
        if (token := token_on(block)) and block not in self._tokens:
            self._assign(block, token)

    def hand_over(self, journal: Journal, old: ID, new: ID) -> None:
        token = self.of(old)
        write_record(journal, new, Record(token, new_token(), Role.SOURCE, new.name))
        self._assign(new, token)

    def is_copy(self, block: ID) -> bool:
        record = read_record(block)
        return bool(record and record.role is not Role.SOURCE and self.find(record.token) == block)

    def _assign(self, block: ID, token: str) -> None:
        if len(rivals := self._bearers.get(self._tokens.get(block, ""), ())) > 1:
            self._bearers[self._tokens[block]] = [other for other in rivals if other != block]
        self._tokens[block], self._bearers[token] = token, [block]


def note_name(journal: Journal, block: ID) -> None:
    """Brings the name in its record up to date."""
    record = None if is_linked(block) else read_record(block)
    if record and record.name != block.name:
        write_record(journal, block, record._replace(name=block.name))


def _is_renamed(block: ID) -> bool:
    record = read_record(block)
    return not record or record.name != block.name
