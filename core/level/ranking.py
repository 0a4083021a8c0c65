"""Findings as rows, one for each cause: overlaps first, and the deepest at the top."""

from bisect import bisect_left, insort
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from .causes import cause_of
from .findings import CODES, Finding

# Up to this many rows, putting each in its place is quicker than sorting all.
_FEW = 32


class _Entry(NamedTuple):
    code: int
    minus_depth: float
    message: str
    identity: int
    """Unique, so that a comparison ends here."""
    finding: Finding


class _Row(NamedTuple):
    entries: list[_Entry]
    findings: list[Finding]


class Ranking:
    """While an object is dragged few findings change, so only their rows are made again."""

    def __init__(self, code: str = "all", search: str = "") -> None:
        """It lists only the findings with this code, and with this text in their message."""
        self.filter = code, search
        self._ranked: list[_Row] = []
        self._by_cause: dict[Hashable, _Row] = {}
        self._known: dict[int, Finding] = {}

    def __len__(self) -> int:
        return len(self._ranked)

    def rows(self, most: int) -> list[list[Finding]]:
        """A row that has not changed stays the same list."""
        return [row.findings for row in self._ranked[:most]]

    def index(self, cause: Hashable) -> int:
        """Of its row, or -1."""
        row = self._by_cause.get(cause)
        return bisect_left(self._ranked, row) if row else -1

    def update(self, findings: Sequence[Finding]) -> None:
        before, self._known = self._known, dict(zip(map(id, findings), findings, strict=True))
        gone = filter(self._lists, map(before.__getitem__, before.keys() - self._known.keys()))
        changed: dict[Hashable, list[_Entry]] = {cause_of(finding): [] for finding in gone}
        for key in self._known.keys() - before.keys():
            if self._lists(new := self._known[key]):
                code, depth = CODES.index(new.code), new.details.get("depth", 0)
                entry = _Entry(code, -depth, new.message, key, new)
                changed.setdefault(cause_of(new), []).append(entry)
        renewed = [self._renew(cause, added) for cause, added in changed.items()]
        if len(renewed) > _FEW:
            self._ranked = sorted(self._by_cause.values())
            return
        for old, new in renewed:
            if old:
                del self._ranked[bisect_left(self._ranked, old)]
            if new:
                insort(self._ranked, new)

    def _lists(self, finding: Finding) -> bool:
        code, search = self.filter
        return code in ("all", finding.code) and (
            not search or search.casefold() in finding.message.casefold()
        )

    def _renew(self, cause: Hashable, added: list[_Entry]) -> tuple[_Row | None, _Row | None]:
        """Returns its row as it was, and as it is."""
        old = self._by_cause.pop(cause, None)
        kept = [entry for entry in old.entries if entry.identity in self._known] if old else []
        if entries := sorted(kept + added):
            self._by_cause[cause] = _Row(entries, [entry.finding for entry in entries])
        return old, self._by_cause.get(cause)
