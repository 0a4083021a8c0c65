"""GitHub's workflow commands, which show each finding in a pull request at its file and line."""

import os
from collections.abc import Sequence
from pathlib import Path

from ..check.report import FileReport
from ..rules.registry import report_order
from .plain import counted, printable, tally


def github_report(reports: Sequence[FileReport]) -> str:
    """Names and paths appear only within commands, where they cannot start one of their own."""
    verdict = tally(finding for report in reports for finding in report.findings)
    verdict = verdict or ("not checked" if any(r.error for r in reports) else "no findings")
    colliders = counted(sum(len(report.colliders) for report in reports), "collider")
    lines = [f"spirit-level: {colliders}, {verdict}"]
    for report in reports:
        file = _in_repository(report.path)
        for finding in sorted(report.findings, key=report_order):
            places = finding.details.get("places")
            line = places[0]["line"] if places else 1
            lines.append(_command("error", finding.message, file, line, finding.code))
        lines += [_command("warning", text, file, 1, "warning") for text in report.warnings]
        if report.error:
            lines.append(_command("error", report.error, file, 1, "not checked"))
    return "".join(f"{line}\n" for line in lines)


def _in_repository(path: str) -> str:
    root, file = Path(os.environ.get("GITHUB_WORKSPACE", ".")).resolve(), Path(path).resolve()
    return (file.relative_to(root) if file.is_relative_to(root) else Path(path)).as_posix()


def _command(severity: str, message: str, file: str, line: int, title: str) -> str:
    file = _escaped(file).replace(":", "%3A").replace(",", "%2C")
    return f"::{severity} file={file},line={line},title={title}::{_escaped(message)}"


def _escaped(text: str) -> str:
    return printable(text).replace("%", "%25")
