"""The words that every report shares, and the report in JSON."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence

from ..check.report import FileReport
from ..rules.registry import CODES, RULES
from ..scene.findings import Finding, Unread
from ..wording import counted
from .records import FIXABLE, FileRecord, Run, run_of

REPORT_VERSION = 1


def tally(findings: Iterable[Finding]) -> str:
    return tally_of_codes(Counter([finding.code for finding in findings]))


def tally_of_codes(counts: Counter[str]) -> str:
    return ", ".join(
        counted(counts[code], *(RULES[code].nouns if code in RULES else (code, code)))
        for code in CODES
        if counts[code]
    )


def summary(report: FileReport | FileRecord) -> str:
    """Of one file."""
    colliders = report.colliders if isinstance(report, FileRecord) else len(report.colliders)
    verdict = tally(report.findings) or ("not checked" if report.error else "no findings")
    known = f" ({report.known:,} more in the baseline)" if report.known else ""
    return f"{counted(colliders, 'collider')}, {verdict}{known}"


def total(run: Run) -> str:
    """The one line that says how a run went."""
    checked = [file for file in run.files if not file.has_failed]
    colliders = counted(sum(file.colliders for file in checked), "collider")
    scope = f"Checked {counted(len(checked), 'file')} with {colliders}"
    if 0 < (bare := sum(not file.colliders for file in checked)) < len(checked):
        scope += f" ({counted(bare, 'has', 'have')} none)"
    if kinds := Counter(entry.kind for entry in run.passed_over):
        listed = ", ".join(f"{count:,} {kind}" for kind, count in kinds.most_common())
        scope += f", passed over {kinds.total():,} ({listed})"
    errors = sum(len(file.errors) for file in checked)
    verdict = counted(errors, "error") if errors else "no errors"
    if fixable := sum(FIXABLE in it.details for file in checked for it in file.errors):
        verdict += f" ({fixable:,} fixable with --fix)"
    counts = (
        (len(run.files) - len(checked), "file could not be read", "files could not be read"),
        (run.fixed, "fixed", "fixed"),
        (sum(len(file.notes) for file in checked), "note", "notes"),
        (sum(file.excused for file in checked), "excused", "excused"),
        (sum(file.known for file in checked), "in the baseline", "in the baseline"),
        (sum(len(file.unread) for file in checked), "part unread", "parts unread"),
    )
    return f"{scope}: " + ", ".join([verdict, *(counted(*row) for row in counts if row[0])])


def unread_text(part: Unread) -> str:
    return f'"{part.name}": {part.reason}'


def lacks(file: FileRecord) -> list[str]:
    """The rules that were not checked, with one line for each reason."""
    codes: dict[str, list[str]] = {}
    for code, reason in file.not_checked.items():
        codes.setdefault(reason, []).append(code)
    return [f"{', '.join(same)}: {reason}" for reason, same in codes.items()]


def remarks(file: FileRecord) -> list[str]:
    """All that a report says of a file besides its findings."""
    return [
        *(f"unread: {unread_text(part)}" for part in file.unread),
        *(f"not checked: {lack}" for lack in lacks(file)),
        *(f"chosen: {choice}" for choice in file.choices),
        *(f"warning: {warning}" for warning in file.warnings),
    ]


def json_report(reports: Sequence[FileReport] | Run) -> str:
    run = reports if isinstance(reports, Run) else run_of(reports)
    passed_over = [{"path": it.path, "reason": it.reason or it.kind} for it in run.passed_over]
    document = {"version": REPORT_VERSION, "files": [_file_json(file) for file in run.files]}
    document |= {"passed_over": passed_over, **({"fixed": run.fixed} if run.fixed else {})}
    return json.dumps(document, indent=2) + "\n"


def _file_json(file: FileRecord) -> dict[str, object]:
    findings = [
        {"code": f.code, "severity": f.severity, "objects": f.objects}
        | {**f.details, "message": f.message}
        for f in file.findings
    ]
    unread = [
        {"name": part.name, "reason": part.reason, **(part.place.record() if part.place else {})}
        for part in file.unread
    ]
    entry = {"path": file.path, "colliders": file.colliders, "findings": findings, "unread": unread}
    extras = ("not_checked", "choices", "warnings", "error", "known", "excused")
    return entry | {key: getattr(file, key) for key in extras if getattr(file, key)}
