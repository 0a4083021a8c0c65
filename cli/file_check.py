"""Checking one file, of any kind: read its scenes, apply the settings, run the rules."""

import gc
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ..core.check.baseline import Known, known_of
from ..core.check.report import FileReport
from ..core.collector import collector_paused
from ..core.errors import ParseError, SpiritLevelError
from ..core.formats.linked_files import normalised
from ..core.formats.options import NoSuchLayerError, NotALevelError
from ..core.formats.project import Project
from ..core.progress import finish
from ..core.reports.records import FileRecord, PassedOver, record_of
from ..core.reports.svg import level_map
from ..core.rules.registry import report_order
from ..core.text_files import decoded, read_bytes
from .console import Console, NoBlenderError
from .fixing import fixable_findings, offers_fixes
from .inputs import scenes_of
from .selection import Job

_FULL_SWEEP_BYTES = 2_000_000


class Wants(NamedTuple):
    """What is made of a scene besides its findings, by the process that holds it."""

    pictures: bool = False
    map: bool = False
    baseline: bool = False


class Outcome(NamedTuple):
    record: FileRecord | PassedOver
    pictures: Sequence[str] = ()
    """One for each finding."""
    maps: Sequence[tuple[str, int]] = ()
    known: Sequence[Known] = ()
    offers_fixes: bool = False


class FileChecker:
    def __init__(self, wants: Wants, console: Console) -> None:
        self._wants, self._console, self._project = wants, console, Project()

    def check(self, job: Job) -> Outcome:
        try:
            with collector_paused():
                outcome = self._check(job)
                self._free(job.path)
            return outcome
        except SpiritLevelError as error:
            return Outcome(
                self._passed_over(job, error) or FileRecord(str(job.path), error=str(error))
            )
        except Exception as error:  # One odd file must not cost the others their check.
            return Outcome(
                FileRecord(str(job.path), error=f"the check failed ({error!r}); please report it")
            )

    def _free(self, level: Path) -> None:
        """The scene is young, and only the documents that the project has dropped are old."""
        self._project.forget_if_large(normalised(level))
        if self._project.dropped_bytes < _FULL_SWEEP_BYTES:
            gc.collect(0)
        else:
            self._project.dropped_bytes = 0
            gc.collect()

    def _check(self, job: Job) -> Outcome:
        path, request, show = str(job.path), job.request, self._console.share_done
        with scenes_of(job.path, request, self._project, self._console) as scenes:
            reports = _without_repeats([finish(request.checking(it, path), show) for it in scenes])
            whole, known = _joined(reports), []
            if self._wants.baseline:
                known = [known_of(finding) for finding in sorted(whole.findings, key=report_order)]
                reports = [replace(it, findings=[], known=len(it.findings)) for it in reports]
                whole = _joined(reports)
            fixable = fixable_findings(job.path, whole, self._project) if job.may_fix else []
            record = record_of(whole, set(map(id, fixable)))
            if (
                request.values.get("space") == "solid"
                and whole.scene
                and whole.colliders
                and not whole.scene.is_solid
            ):
                record.warnings = [*record.warnings, "it holds 2D shapes, so it is checked flat"]
            pictures = _pictures(reports) if self._wants.pictures else []
            maps = [level_map(report) for report in reports] if self._wants.map else []
        return Outcome(record, pictures, maps, known, job.may_fix and offers_fixes(whole))

    def _passed_over(self, job: Job, error: SpiritLevelError) -> PassedOver | None:
        path, suffix = str(job.path), job.path.suffix.lower()
        if job.must_be_level:
            return None
        if isinstance(error, NoSuchLayerError):
            return PassedOver(path, "without those layers", str(error))
        if isinstance(error, NotALevelError) or (suffix == ".json" and _is_other_json(job)):
            return PassedOver(path, "with no level")
        # A Godot project holds these as art, and would never be clean if they failed it.
        is_art = not job.is_named and self._project.godot_root(normalised(job.path).parent)
        if is_art and (isinstance(error, NoBlenderError) or suffix == ".scn"):
            return PassedOver(path, "unreadable here", str(error))
        return None


def _pictures(reports: Sequence[FileReport]) -> list[str]:
    """In the order of reports."""
    from ..core.reports.pictures.illustrator import Illustrator  # Few runs need it.

    drawn = []
    for report in reports:
        if report.scene:
            illustrator = Illustrator(report.scene)
            drawn += [(report_order(it), illustrator.picture(it)) for it in report.findings]
    return [picture for _, picture in sorted(drawn, key=lambda pair: pair[0])]


def _without_repeats(reports: list[FileReport]) -> list[FileReport]:
    """What several scenes of a file share is listed once."""
    seen = set()
    for report in reports:
        report.findings = [it for it in report.findings if report_order(it) not in seen]
        seen.update(map(report_order, report.findings))
    return reports


def _joined(reports: Sequence[FileReport]) -> FileReport:
    first, *others = reports
    if not others:
        return first
    lacks = first.not_checked.items()
    return replace(
        first,
        colliders=[*{c.label: c for report in reports for c in report.colliders}.values()],
        findings=[finding for report in reports for finding in report.findings],
        warnings=[*dict.fromkeys(text for report in reports for text in report.warnings)],
        error=next((report.error for report in reports if report.error), ""),
        known=sum(report.known for report in reports),
        unread=[*dict.fromkeys(part for report in reports for part in report.unread)],
        not_checked={
            code: why for code, why in lacks if all(code in it.not_checked for it in others)
        },
        excused=sum(report.excused for report in reports),
        choices=[*dict.fromkeys(choice for report in reports for choice in report.choices)],
    )


def _is_other_json(job: Job) -> bool:
    """Such as a tool's settings with comments. One that is cut short may have been a level."""
    try:
        text = decoded(read_bytes(job.path).replace(b"\0", b""), "replace").rstrip()
    except ParseError:
        return False
    return text.endswith(("}", "]")) and not re.search(
        r'"colliders"\s*:\s*\[|"tilewidth"', text, re.I
    )
