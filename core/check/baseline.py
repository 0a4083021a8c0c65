"""Baselines: the findings that a project already has, so that only new ones fail."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import ParseError
from ..formats.linked_files import inside
from ..rules.registry import report_order
from ..scene.findings import Finding
from ..text_files import check_version, parse_json, read_bytes
from .report import FileReport

_VERSION = 1
_MEASURES = ("depth", "width", "height", "area", "distance")
# A measure may grow this many times over, so that a nudge or a rounding fails no job.
_GROWTH = 1.25
_ORDINAL = re.compile(r" \[\d+\]")


class Known(NamedTuple):
    """One finding, as a baseline has it."""

    code: str
    objects: tuple[str, ...]
    sizes: Mapping[str, float]
    at: tuple[tuple[float, ...], ...] = ()
    """Where those objects stand that have no id, and so are numbered only by their order."""

    @property
    def identity(self) -> tuple[object, ...]:
        names = (_ORDINAL.sub("", name) for name in self.objects) if self.at else self.objects
        return self.code, tuple(sorted(names)), self.at

    def covers(self, other: "Known") -> bool:
        return all(
            other.sizes.get(key, 0) <= size * (_GROWTH if key in _MEASURES else 1)
            for key, size in self.sizes.items()
        )

    def record(self) -> dict[str, object]:
        record: dict[str, object] = {"code": self.code, "objects": self.objects, **self.sizes}
        return {**record, "at": self.at} if self.at else record


Baseline = Mapping[str, Sequence[Known]]
"""By the path of each level."""


def known_of(finding: Finding) -> Known:
    return _known({"code": finding.code, "objects": finding.objects, **finding.details})


def _known(record: Mapping[str, Any]) -> Known:
    """From a baseline's record, or a JSON report's."""
    measured = (key for key in (*_MEASURES, "count") if type(record.get(key)) in (int, float))
    sizes = {
        key: record[key] if key == "count" else float(f"{record[key]:.6g}") for key in measured
    }
    anonymous = [
        place["position"]
        for place in record.get("places", ())
        if not place.keys() & {"node", "cell", "object_id"}
    ]
    at = sorted(tuple(round(x, 2) for x in spot) for spot in record.get("at", anonymous))
    return Known(
        record["code"].strip().lower(), tuple(map(str, record["objects"])), sizes, tuple(at)
    )


def _key(path: str, baseline_path: Path) -> str:
    """Relative to the baseline and with forward slashes, so that it serves every checkout."""
    with suppress(ValueError):  # Windows has no relative path to another drive.
        path = os.path.relpath(Path(path).resolve(), baseline_path.resolve().parent)
    return Path(path).as_posix()


def known_in(level: str, baseline: Baseline, path: Path) -> Sequence[Known]:
    return baseline.get(_key(level, path)) or baseline.get(Path(level).as_posix(), ())


def format_baseline(levels: Mapping[str, Sequence[Known]], path: Path) -> str:
    files = [
        {"path": _key(level, path), "findings": [entry.record() for entry in entries]}
        for level, entries in levels.items()
        if entries
    ]
    return json.dumps({"version": _VERSION, "files": files}, indent=2) + "\n"


def read_baseline(path: Path) -> Baseline:
    with inside(str(path)):
        return parse_baseline(read_bytes(path))


@lru_cache(maxsize=1)  # Each level of a run asks for it.
def parse_baseline(data: bytes) -> Baseline:
    document = parse_json(data)
    try:
        check_version(document, _VERSION)
        return {
            entry["path"].replace("\\", "/"): [_known(record) for record in entry["findings"]]
            for entry in document["files"]
        }
    except (AttributeError, KeyError, TypeError, OverflowError):
        raise ParseError("it is not a baseline; write one with --write-baseline") from None


def excuse_known(report: FileReport, baseline: Baseline, path: Path) -> None:
    """Each entry excuses one finding, so a further overlap of the same two objects is new."""
    unused: dict[tuple[object, ...], list[Known]] = {}
    for entry in sorted(known_in(report.path, baseline, path), key=_smallest_first):
        unused.setdefault(entry.identity, []).append(entry)
    ordered = sorted(report.findings, key=report_order)
    new = [finding for finding in ordered if not _use_entry(known_of(finding), unused)]
    report.known, report.findings = len(ordered) - len(new), new


def _smallest_first(entry: Known) -> float:
    return max(entry.sizes.values(), default=float("inf"))


def _use_entry(found: Known, unused: Mapping[tuple[object, ...], list[Known]]) -> bool:
    # A baseline of 1.0 or 1.1 has neither places nor sizes, and lists a duplicate as an overlap.
    by_name = found._replace(at=())
    identities = [found.identity, by_name.identity]
    if found.code == "duplicate":
        identities.append(by_name._replace(code="overlap").identity)
    for index, identity in enumerate(identities):
        for entry in unused.get(identity, ()):
            if entry.covers(found) and not (index == 2 and entry.sizes):
                unused[identity].remove(entry)
                return True
    return False
