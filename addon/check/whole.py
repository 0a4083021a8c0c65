"""The result of Check Level."""

from collections.abc import Callable
from typing import NamedTuple

from ...core.check.report import FileReport
from ...core.wording import counted
from .level import SceneLevel


class Whole(NamedTuple):
    report: FileReport
    level: SceneLevel
    again: Callable[[], SceneLevel]
    """Checks and lists once more."""
    under_live: bool
    """Whether Live was on already. Turning it on gives it the list."""
    scene: int
    """Its `session_uid`."""
    is_imported: bool
    """Whether the findings are those of a file that was imported, and are mended there."""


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
