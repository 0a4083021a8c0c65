"""Baselines: the findings that a project already has, so that only new ones fail."""

import json
import os
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ..errors import ParseError
from ..formats.text_files import check_version, parse_json, read_text
from ..rules.registry import report_order
from .report import FileReport

_VERSION = 1
_Entry = tuple[str, tuple[str, ...]]
Baseline = dict[str, Counter[_Entry]]


def _key(path: str, baseline_path: Path) -> str:
    """Relative to the baseline and with forward slashes, so that it serves every checkout."""
    with suppress(ValueError):  # Windows has no relative path to another drive.
        path = os.path.relpath(Path(path).resolve(), baseline_path.resolve().parent)
    return Path(path).as_posix()


def format_baseline(reports: Sequence[FileReport], path: Path, earlier: Baseline) -> str:
    """A file that could not be checked, or not all of it, keeps its earlier entries."""
    files = []
    for report in reports:
        ordered = sorted(report.findings, key=report_order)
        entries = [(finding.code, finding.objects) for finding in ordered]
        if report.error:
            found = Counter((code, tuple(sorted(objects))) for code, objects in entries)
            entries += (Counter(_entries_for(report, earlier, path)) - found).elements()
        findings = [{"code": code, "objects": objects} for code, objects in entries]
        files.append({"path": _key(report.path, path), "findings": findings})
    return json.dumps({"version": _VERSION, "files": files}, indent=2) + "\n"


def _entries_for(report: FileReport, baseline: Baseline, path: Path) -> Counter[_Entry] | None:
    return baseline.get(_key(report.path, path)) or baseline.get(Path(report.path).as_posix())


def read_baseline(path: Path) -> Baseline:
    return parse_baseline(read_text(path))


def parse_baseline(text: str) -> Baseline:
    document = parse_json(text)
    try:
        check_version(document, _VERSION)
        return {
            entry["path"].replace("\\", "/"): Counter(
                (finding["code"], tuple(sorted(finding["objects"])))
                for finding in entry["findings"]
            )
            for entry in document["files"]
        }
    except (AttributeError, KeyError, TypeError):
        raise ParseError("it is not a baseline; write one with --write-baseline") from None


def excuse_known(report: FileReport, baseline: Baseline, path: Path) -> None:
    """Each entry excuses one finding, so a further overlap of the same two objects is new."""
    known, new = Counter(_entries_for(report, baseline, path)), []
    for finding in sorted(report.findings, key=report_order):
        key = finding.code, tuple(sorted(finding.objects))
        known[key] -= 1
        if known[key] < 0:
            new.append(finding)
    report.known, report.findings = len(report.findings) - len(new), new
