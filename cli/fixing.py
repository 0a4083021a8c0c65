"""`--fix` and `--diff`: the safe fixes, made in memory and then written all together."""

import codecs
import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from difflib import unified_diff
from pathlib import Path
from typing import NamedTuple

from ..core.check.report import FileReport
from ..core.collector import collector_paused
from ..core.errors import SpiritLevelError
from ..core.formats.linked_files import normalised
from ..core.formats.links import Links
from ..core.formats.output_files import write_together
from ..core.formats.project import Project
from ..core.formats.table import read_levels
from ..core.formats.tiled.fixing import MapText
from ..core.progress import finish
from ..core.scene.changes import Fix
from ..core.scene.findings import Finding, Severity
from ..core.scene.scene import Source
from .console import Console
from .selection import Job


class Rewrite(NamedTuple):
    before: str
    after: str
    """Both are the whole file, with its byte order mark and its own line ends."""
    fixed: int


def fixable_findings(path: Path, report: FileReport, project: Project) -> list[Finding]:
    """Among the errors. Notes are fixed too, but there may be thousands to judge."""
    offered = [pair for pair in _safe_fixes(report) if pair[0].severity is Severity.ERROR]
    if not (offered and report.scene):
        return []
    fixes = [fix for _, fix in offered]
    try:
        if report.scene.source is Source.TILED:
            fixes = MapText(project.text(path)).fixable(fixes)
        else:
            from ..core.formats.godot.edit.fixes import fixable  # Slow to import.

            fixes = fixable(path, fixes, project)
    except SpiritLevelError:
        return []  # A file that cannot be edited has been checked all the same.
    possible = set(map(id, fixes))
    return [finding for finding, fix in offered if id(fix) in possible]


def offers_fixes(report: FileReport) -> bool:
    return bool(_safe_fixes(report))


def _safe_fixes(report: FileReport) -> list[tuple[Finding, Fix]]:
    if not (report.scene and report.scene.source in (Source.GODOT, Source.TILED)):
        return []
    firsts = ((it, next((fix for fix in it.fixes if fix.is_safe), None)) for it in report.findings)
    return [(finding, fix) for finding, fix in firsts if fix]


def rewrites(jobs: Sequence[Job], flagged: set[Path], console: Console) -> dict[Path, Rewrite]:
    """Prefabs go first, as a level's fix builds on them.

    One fix may uncover another, in its own file, its users or its prefabs: two props become twins
    once one has lost a doubled child. So all of those are looked at again, until nothing changes.
    """
    links, levels = Links(), {normalised(job.path): job for job in jobs if job.may_fix}
    uses = {path: links.used_by(path) for path in levels}
    offering = {normalised(path) for path in flagged}
    waiting, texts, counts = set(offering), dict[Path, str](), Counter[Path]()
    while waiting:
        # Levels that wait for no prefab cannot affect each other, and so share what was parsed.
        ready = [path for path in waiting if not (uses[path] & waiting) - {path}] or [min(waiting)]
        project = Project(dict(texts))
        waiting.difference_update(ready)
        for path in sorted(ready):
            console.progress(f"fixing {levels[path].path}")
            text, count = _fixed_once(levels[path], project)
            if count and text != project.text(path):
                texts[path] = text
                counts[path] += count
                users = (user for user in levels if path in uses[user])
                waiting |= {path, *users, *(uses[path] & offering)}
    return {levels[path].path: _rewrite(path, text, counts[path]) for path, text in texts.items()}


def _rewrite(path: Path, text: str, fixed: int) -> Rewrite:
    data = path.read_bytes()
    mark = "\ufeff" if data.startswith(codecs.BOM_UTF8) else ""
    return Rewrite(data.decode(), mark + text, fixed)


@collector_paused()
def _fixed_once(job: Job, project: Project) -> tuple[str, int]:
    """The new text, and how many findings that mends."""
    try:
        (scene,) = read_levels(job.path, job.request.read_options, project)
        report = finish(job.request.checking(scene, str(job.path)))
        if not (fixes := [fix for _, fix in _safe_fixes(report)]):
            return "", 0
        if scene.source is Source.TILED:
            text, done = MapText(project.text(job.path)).fixed(fixes)
        else:
            from ..core.formats.godot.edit.fixes import fixed_text

            text, done = fixed_text(job.path, fixes, project)
    except SpiritLevelError as error:
        raise SpiritLevelError(
            f"{job.path} cannot be fixed, so no file was changed: {error}"
        ) from None
    return text, len(done)


def write_rewrites(changes: Mapping[Path, Rewrite]) -> None:
    """All or none."""
    for path in changes:
        if not os.access(path, os.W_OK):
            raise SpiritLevelError(f"{path} is read-only, so no file was changed; make it writable")
    try:
        write_together({path: change.after for path, change in changes.items()})
    except BaseException:
        # Some may have been moved into place before another could not be.
        done = (
            path for path, change in changes.items() if path.read_bytes() == change.after.encode()
        )
        write_together({path: changes[path].before for path in done})
        raise


def diff_of(changes: Mapping[Path, Rewrite]) -> Iterator[str]:
    """As `git apply` and `patch -p1` take it."""
    for path in sorted(changes):
        before, after = (_lines(text) for text in changes[path][:2])
        name = path.as_posix().lstrip("/")
        for line in unified_diff(before, after, f"a/{name}", f"b/{name}"):
            yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"


def _lines(text: str) -> list[str]:
    """Only a line feed ends one, unlike in `splitlines`."""
    *whole, rest = text.split("\n")
    return [f"{line}\n" for line in whole] + ([rest] if rest else [])
