"""The readable report, and the JSON one."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any
from unicodedata import category

from ..check.findings import Finding
from ..check.report import FileReport
from ..rules.registry import CODES, report_order

REPORT_VERSION = 1


def printable(text: str) -> str:
    """On one line, with what a terminal or XML would act on written as an escape."""
    if text.isprintable():
        return text
    unsafe = ("Cc", "Cs", "Cn", "Zl", "Zp")
    return "".join(ascii(char)[1:-1] if category(char) in unsafe else char for char in text)


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def tally(findings: Iterable[Finding]) -> str:
    return tally_of_codes(Counter([finding.code for finding in findings]))


def tally_of_codes(counts: Counter[str]) -> str:
    nouns = {
        "overlap": "overlap",
        "gap": "gap",
        "step": "step",
        "bad_collider": "bad collider",
        "zero_scale": "zero scale",
    }
    return ", ".join(
        counted(counts[code], nouns[code]) if code in nouns else f"{counts[code]:,} {code}"
        for code in CODES
        if counts[code]
    )


def summary(report: FileReport) -> str:
    verdict = tally(report.findings) or ("not checked" if report.error else "no findings")
    known = f" ({report.known:,} more in the baseline)" if report.known else ""
    return f"{counted(len(report.colliders), 'collider')}, {verdict}{known}"


def text_report(reports: Sequence[FileReport]) -> str:
    lines = []
    for report in reports:
        checked = report.colliders or report.findings or not report.error
        lines.append(f"{report.path}: {summary(report) if checked else 'not checked'}")
        lines += [f"  {f.code}: {f.message}" for f in sorted(report.findings, key=report_order)]
        lines += [f"  warning: {warning}" for warning in report.warnings]
        lines += [f"  error: {report.error}"] if report.error else []
    return "".join(f"{printable(line)}\n" for line in lines)


def json_report(reports: Sequence[FileReport]) -> str:
    files = []
    for report in reports:
        findings = [
            {"code": f.code, "objects": f.objects, **f.details, "message": f.message}
            for f in sorted(report.findings, key=report_order)
        ]
        entry: dict[str, Any] = {
            "path": report.path,
            "colliders": len(report.colliders),
            "findings": findings,
        }
        extras = {"warnings": report.warnings, "error": report.error, "known": report.known}
        files.append(entry | {key: value for key, value in extras.items() if value})
    return json.dumps({"version": REPORT_VERSION, "files": files}, indent=2) + "\n"
