"""The check command: many files in, one report out."""

import os
from argparse import Namespace
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from ..core.check.baseline import Baseline, format_baseline, known_in, read_baseline
from ..core.check.keys import KEYS
from ..core.check.request import Request
from ..core.check.settings_file import SettingsFiles
from ..core.collector import collector_paused
from ..core.errors import ParseError, SpiritLevelError
from ..core.formats.output_files import FileKind, check_output, write_together
from ..core.reports.github import github_report, job_summary
from ..core.reports.junit import junit_report
from ..core.reports.plain import json_report, total
from ..core.reports.records import FileRecord, Run
from ..core.reports.svg import svg_pieces
from ..core.reports.text import failure_lines, text_report
from ..core.scene.scene import Scene
from ..core.wording import counted
from .console import CLEAN, COULD_NOT, FINDINGS, Console
from .file_check import Wants
from .fixing import Rewrite, diff_of, rewrites, write_rewrites
from .flags import flags_given
from .folders import IN_ADD_ONS
from .gathering import Gathering
from .inputs import same_file
from .jobs import check_files
from .selection import Job, Selection, expanded

_OUTPUTS = {"output": FileKind.REPORT, "svg": FileKind.MAP, "write-baseline": FileKind.BASELINE}
_NEED_A_SYMMETRY = {"point", "axis", "symmetry-tolerance", "forward", "team"}
_ONLY_ADD_ONS = "all its scenes are in addons/; name that folder to have them checked"
_NO_LEVELS = "it holds no Godot scene, Tiled map, glTF or Blender file, or collider list to check"


def check(arguments: Namespace, console: Console) -> int:
    paths, flags = expanded(arguments.paths or [Path()]), flags_given(arguments, KEYS.values())
    settings = SettingsFiles()
    first = settings.of(paths[0] if paths[0].is_dir() else paths[0].parent)
    asked = Request(first.values).overridden(flags).values
    if asked.get("fix") and asked.get("diff"):
        raise SpiritLevelError("give either --fix or --diff, and not both")
    _check_outputs(asked, paths)
    console.watch(asked[key] for key in _OUTPUTS if key in asked)
    selection = Selection(
        paths, flags | ({"baseline": None} if "write-baseline" in asked else {}), settings
    )
    jobs = selection.jobs
    _check_requests([job.request for job in jobs] or [Request(asked)], flags)

    wants = Wants(asked.get("format") == "html", "svg" in asked, "write-baseline" in asked)
    with TemporaryFile() as spool:

        @collector_paused()  # The check of each file collects its own garbage.
        def gather(wants: Wants) -> Gathering:
            return Gathering(check_files(jobs, wants, console, asked.get("jobs")), spool)

        is_fixing = asked.get("fix") or asked.get("diff")
        found = gather(Wants() if is_fixing else wants)
        changes = _rewrites(jobs, found, console) if is_fixing else {}
        if asked.get("diff"):
            return _show_diff(changes, _run_of(found, selection, paths, flags), console)
        console.watch(changes)
        write_rewrites(changes)
        if is_fixing and (changes or any(wants)):
            found = gather(wants)
        fixed = sum(change.fixed for change in changes.values())
        run = _run_of(found, selection, paths, flags)._replace(fixed=fixed)
        _report(run, found, asked, console)
    return _exit_status(run)


def _check_outputs(asked: Mapping[str, Any], paths: Sequence[Path]) -> None:
    """Before any work, so that a slip costs neither a file nor a wait."""
    outputs = [(asked[key], kind) for key, kind in _OUTPUTS.items() if key in asked]
    for index, (path, kind) in enumerate(outputs):
        inputs = paths if kind is FileKind.BASELINE else [*paths, asked.get("baseline")]
        if any(other and same_file(path, other) for other in inputs):
            raise SpiritLevelError(f"{path} is an input, so nothing is written over it")
        if any(same_file(path, other) for other, _ in outputs[:index]):
            raise SpiritLevelError(f"{path} is given for two outputs; choose a name for each")
        check_output(path, kind)


def _check_requests(requests: Sequence[Request], flags: Mapping[str, Any]) -> None:
    """A bad symmetry or baseline is refused once, and not for each level."""
    symmetries = [request.symmetry(Scene(())) for request in requests]
    if (idle := sorted(flags.keys() & _NEED_A_SYMMETRY)) and not any(symmetries):
        raise SpiritLevelError(f"--{idle[0]} needs --mirror or --rotation")
    for baseline in filter(None, {request.values.get("baseline") for request in requests}):
        read_baseline(baseline)


def _rewrites(jobs: Sequence[Job], found: Gathering, console: Console) -> dict[Path, Rewrite]:
    read = {file.path for file in found.files if not file.has_failed}
    sound = [job for job in jobs if str(job.path) in read]
    return rewrites(sound, found.with_fixes, console) if found.with_fixes else {}


def _run_of(
    found: Gathering, selection: Selection, paths: Sequence[Path], flags: Mapping[str, Any]
) -> Run:
    """A folder with no level at all is most likely the wrong one, so it fails."""
    files = [*found.files, *selection.failures]
    passed_over = [*selection.passed_over, *found.passed_over]
    levels = [
        it.path
        for it in (*files, *passed_over)
        if isinstance(it, FileRecord) or it.kind == "excluded"
    ]
    for path in paths:
        is_demanding = path.is_dir() or ("layers" in flags and not files)
        if is_demanding and not any(
            Path(level).absolute().is_relative_to(path.absolute()) for level in levels
        ):
            near = (
                it.reason for it in passed_over if it.reason and Path(it.path).is_relative_to(path)
            )
            if reason := next(near, ""):
                files.append(FileRecord(str(path), error=f"nothing was checked: {reason}"))
            elif any(it.kind == IN_ADD_ONS for it in passed_over):
                files.append(FileRecord(str(path), error=_ONLY_ADD_ONS))
            elif path.is_dir():
                files.append(FileRecord(str(path), error=_NO_LEVELS))
    return Run(files, passed_over)


def _show_diff(changes: Mapping[Path, Rewrite], run: Run, console: Console) -> int:
    """Standard output has the patch alone."""
    console.write("".join(diff_of(changes)))
    _tell_failures(run, console)
    console.complain(f"{total(run)}; --fix would change {counted(len(changes), 'file')}")
    return max(_exit_status(run), FINDINGS if changes else CLEAN)


def _report(run: Run, found: Gathering, asked: Mapping[str, Any], console: Console) -> None:
    form, is_verbose = asked.get("format", "text"), asked.get("verbose", False)
    texts: dict[Path, Iterable[str]] = {}
    if path := asked.get("write-baseline"):
        texts[path] = format_baseline(_with_earlier(found, path), path)
    if path := asked.get("svg"):
        texts[path] = svg_pieces(found.maps(), found.map_heights)
    if form == "html":
        from ..core.reports.page import html_pieces  # Few runs need it.

        report = html_pieces(run, found.picture)
    elif form == "text":
        report = [text_report(run, is_verbose, with_failures=True)]
    else:
        report = [{"json": json_report, "junit": junit_report, "github": github_report}[form](run)]
    if path := asked.get("output"):
        texts[path] = report
    write_together(texts)
    if form == "github" and (summary := os.environ.get("GITHUB_STEP_SUMMARY")):
        with Path(summary).open("a", encoding="utf-8") as file:
            file.write(job_summary(run))
    if not path and form != "text":
        for piece in report:
            console.write(piece)
        _tell_failures(run, console)
        return
    # On a terminal the two streams mix, and the total is still the last line.
    *lines, last = text_report(run, is_verbose, console.has_colour).splitlines(keepends=True)
    console.write("".join(lines))
    _tell_failures(run, console)
    console.write(last)


def _with_earlier(found: Gathering, path: Path) -> Baseline:
    """A file that could not be checked, or not all of it, keeps its earlier entries."""
    earlier: Baseline = {}
    with suppress(ParseError):  # It is new, or holds nothing that could be kept.
        earlier = read_baseline(path)
    levels = dict(found.known)
    for file in found.files:
        if file.error:
            seen = {entry.identity for entry in levels[file.path]}
            kept = (it for it in known_in(file.path, earlier, path) if it.identity not in seen)
            levels[file.path] = [*levels[file.path], *kept]
    return levels


def _tell_failures(run: Run, console: Console) -> None:
    console.flush()
    for line in failure_lines(run):
        console.complain(line)
    console.flush()


def _exit_status(run: Run) -> int:
    if any(file.error and not (file.errors or file.known) for file in run.files):
        return COULD_NOT
    return FINDINGS if any(file.errors for file in run.files) else CLEAN
