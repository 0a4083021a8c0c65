"""What is kept of a check once its scene is gone. It is plain data, which any process can take."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ..check.report import FileReport
from ..rules.registry import report_order
from ..scene.findings import Finding, Severity, Unread

FIXABLE = "fixable"
"""Among a finding's details, where `--fix` can mend it."""


@dataclass
class FileRecord:
    """The fields of a `FileReport`, with the findings in the order of reports."""

    path: str
    colliders: int = 0
    findings: list[Finding] = field(default_factory=list)
    warnings: Sequence[str] = ()
    error: str = ""
    known: int = 0
    excused: int = 0
    unread: Sequence[Unread] = ()
    not_checked: dict[str, str] = field(default_factory=dict)
    choices: Sequence[str] = ()

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity is Severity.ERROR]

    @property
    def notes(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity is Severity.NOTE]

    @property
    def has_failed(self) -> bool:
        """Whether nothing is known of it."""
        return bool(self.error) and not self.findings

    def where(self, line: int | None) -> str:
        return f"{self.path}:{line}" if line else self.path


class PassedOver(NamedTuple):
    path: str
    """A file, or a folder that was not searched."""
    kind: str
    """Follows a count: "ignored by git"."""
    reason: str = ""
    """Given where it may well be a level, so that the user should know."""


class Run(NamedTuple):
    files: Sequence[FileRecord]
    passed_over: Sequence[PassedOver] = ()
    fixed: int = 0


def record_of(report: FileReport, fixable: Container[int] = ()) -> FileRecord:
    """`fixable` holds the ids of findings."""
    findings = []
    for finding in sorted(report.findings, key=report_order):
        details = {**finding.details, FIXABLE: True} if id(finding) in fixable else finding.details
        findings.append(Finding(*finding[:3], dict(details), severity=finding.severity))
    return FileRecord(
        report.path,
        len(report.colliders),
        findings,
        report.warnings,
        report.error,
        report.known,
        report.excused,
        report.unread,
        report.not_checked,
        report.choices,
    )


def run_of(reports: Sequence[FileReport]) -> Run:
    return Run([record_of(report) for report in reports])


def line_of(finding: Finding) -> int | None:
    places = finding.details.get("places")
    return places[0]["line"] if places else None
