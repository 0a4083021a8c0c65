"""Baselines: the findings that a project already has, so that only new ones fail."""

import json
import os
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ..errors import ParseError
from ..level.findings import FileReport, report_order
from ..text_files import check_version, parse_json, read_text

_VERSION = 1
Baseline = dict[str, Counter[tuple[str, tuple[str, ...]]]]


def _key(path: str, baseline_path: Path) -> str:
    """Relative to the baseline and with forward slashes, so that it serves every checkout."""
    with suppress(ValueError):  # Windows has no relative path to another drive.
        path = os.path.relpath(Path(path).resolve(), baseline_path.resolve().parent)
    return Path(path).as_posix()


def format_baseline(reports: Sequence[FileReport], path: Path) -> str:
    files = [
        {
            "path": _key(report.path, path),
            "findings": [
                {"code": f.code, "objects": f.objects}
                for f in sorted(report.findings, key=report_order)
            ],
        }
        for report in reports
    ]
    return json.dumps({"version": _VERSION, "files": files}, indent=2) + "\n"


def read_baseline(path: Path) -> Baseline:
    document = parse_json(read_text(path))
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
    entries = baseline.get(_key(report.path, path)) or baseline.get(Path(report.path).as_posix())
    known, new = Counter(entries), []
    for finding in sorted(report.findings, key=report_order):
        key = finding.code, tuple(sorted(finding.objects))
        known[key] -= 1
        if known[key] < 0:
            new.append(finding)
    report.known, report.findings = len(report.findings) - len(new), new
