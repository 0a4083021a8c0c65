"""What Check Level came to, in a few words."""

from ...core.check.report import FileReport
from ...core.reports.plain import counted


def verdict_of(report: FileReport) -> str:
    errors = len(report.errors)
    parts = [counted(errors, "error") if errors else "No errors"]
    if notes := len(report.findings) - errors:
        parts.append(counted(notes, "note"))
    if excused := report.excused + report.known:
        parts.append(f"{excused:,} excused")
    if report.unread:
        parts.append(f"{counted(len(report.unread), 'part')} not checked")
    verdict = ", ".join(parts)
    return f"{verdict}; {report.error}" if report.error else verdict
