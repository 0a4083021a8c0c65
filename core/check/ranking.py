"""Findings as rows, one for each cause: errors first, by rule, and the worst at the top."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from ..rules.registry import CODES
from ..scene.findings import Finding, Severity
from .causes import cause_of

# Up to this many rows, putting each in its place is quicker than sorting all.
_FEW = 32


class Group(NamedTuple):
    """The rows under one heading."""

    severity: Severity
    code: str


class _Entry(NamedTuple):
    is_note: bool
    code: int
    minus_size: float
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
        self.counts: Counter[str] = Counter()
        """Of all findings, listed or not, by code."""
        self.rows: list[list[Finding]] = []
        """A row that has not changed stays the same list."""
        self._ranked: list[_Row] = []
        self._by_cause: dict[Hashable, _Row] = {}
        self._known: dict[int, Finding] = {}

    def index(self, cause: Hashable) -> int:
        """Of its row, or -1."""
        row = self._by_cause.get(cause)
        return bisect_left(self._ranked, row) if row else -1

    def groups(self) -> Iterator[tuple[Group, range]]:
        """Each with the indices of its rows."""
        start, ranked = 0, self._ranked
        while start < len(ranked):
            first = ranked[start].entries[0]
            end = bisect_right(ranked, first[:2], start, key=lambda row: row.entries[0][:2])
            yield Group(first.finding.severity, first.finding.code), range(start, end)
            start = end

    def update(self, findings: Sequence[Finding]) -> None:
        before, self._known = self._known, dict(zip(map(id, findings), findings, strict=True))
        changed: dict[Hashable, list[_Entry]] = {}
        for key in before.keys() ^ self._known.keys():
            is_new = key not in before
            finding = self._known[key] if is_new else before[key]
            self.counts[finding.code] += 1 if is_new else -1
            if self._lists(finding):
                added = changed.setdefault(cause_of(finding), [])
                if is_new:
                    added.append(_entry(finding))
        renewed = [self._renew(cause, added) for cause, added in changed.items()]
        if len(renewed) > _FEW:
            self._ranked = sorted(self._by_cause.values())
            self.rows = [row.findings for row in self._ranked]
        else:
            for old, new in renewed:
                self._replace(old, new)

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

    def _replace(self, old: _Row | None, new: _Row | None) -> None:
        if old:
            index = bisect_left(self._ranked, old)
            del self._ranked[index], self.rows[index]
        if new:
            index = bisect_left(self._ranked, new)
            self._ranked.insert(index, new)
            self.rows.insert(index, new.findings)


def _entry(finding: Finding) -> _Entry:
    size = finding.details.get("depth") or finding.details.get("area", 0)
    is_note, code = finding.severity is Severity.NOTE, CODES.index(finding.code)
    return _Entry(is_note, code, -size, finding.message, id(finding), finding)
