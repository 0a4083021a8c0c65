"""The check command: many files in, one report out."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from ..core.check.baseline import (
    Baseline,
    excuse_known,
    format_baseline,
    parse_baseline,
    read_baseline,
)
from ..core.check.report import FileReport
from ..core.errors import ParseError, SpiritLevelError
from ..core.formats.linked_files import project_files
from ..core.formats.output_files import FileKind, check_output, write_together
from ..core.formats.table import LEVEL_SUFFIXES
from ..core.reports.github import github_report
from ..core.reports.junit import junit_report
from ..core.reports.plain import json_report, text_report
from ..core.reports.svg import svg_report
from .console import CLEAN, COULD_NOT, FINDINGS, Console
from .file_check import TILED_REMEDY
from .inputs import SCENE_SUFFIXES, same_file
from .jobs import check_files
from .symmetry import symmetry_to_check

REPORTS = {"text": text_report, "json": json_report, "junit": junit_report, "github": github_report}
_NO_LEVELS = "the folder holds no scene file, collider list, or map or scene with 2D shapes"


def check(arguments: Namespace, console: Console) -> int:
    symmetry_to_check(arguments)  # Refuses a bad one before any work.
    _check_outputs(arguments)
    baseline = _baseline(arguments.baseline) if arguments.baseline else {}
    reports = _reports(arguments, console)

    texts: dict[Path, str] = {}
    if path := arguments.write_baseline:
        texts[path] = format_baseline(reports, path, _earlier_baseline(path))
        baseline = parse_baseline(texts[path])
    for report in reports if baseline else ():
        excuse_known(report, baseline, arguments.write_baseline or arguments.baseline)
    if arguments.svg:
        texts[arguments.svg] = svg_report(reports)
    text = REPORTS[arguments.format](reports)
    write_together(texts | ({arguments.output: text} if arguments.output else {}))
    if not arguments.output and arguments.format != "text":
        console.write(text)
    else:
        console.write(_text_without_errors(reports))
    for report in reports:
        if report.error:
            console.complain(f"{report.path}: {report.error}")
    return _exit_status(reports)


def _text_without_errors(reports: list[FileReport]) -> str:
    """Errors go to standard error, and must not show twice on a terminal."""
    checked = (r for r in reports if r.colliders or r.findings or not r.error)
    return text_report([replace(r, error="") if r.findings else r for r in checked])


def _exit_status(reports: list[FileReport]) -> int:
    if any(report.error and not report.findings for report in reports):
        return COULD_NOT
    return FINDINGS if any(report.findings for report in reports) else CLEAN


def _earlier_baseline(path: Path) -> Baseline:
    try:
        return read_baseline(path)
    except ParseError:
        return {}  # It is new, or holds nothing that could be kept.


def _baseline(path: Path) -> Baseline:
    try:
        return read_baseline(path)
    except ParseError as error:
        raise ParseError(f"{path}: {error}") from None


def _check_outputs(arguments: Namespace) -> None:
    """Before any work, so that a slip costs neither a file nor a wait."""
    outputs = [
        (path, kind)
        for path, kind in (
            (arguments.output, FileKind.REPORT),
            (arguments.svg, FileKind.MAP),
            (arguments.write_baseline, FileKind.BASELINE),
        )
        if path
    ]
    for index, (path, kind) in enumerate(outputs):
        inputs = [*arguments.files, *[arguments.baseline] * (kind is not FileKind.BASELINE)]
        if any(other and same_file(path, other) for other in inputs):
            raise SpiritLevelError(f"{path} is an input, so nothing is written over it")
        if any(same_file(path, other) for other, _ in outputs[:index]):
            raise SpiritLevelError(f"{path} is given for two outputs; choose a name for each")
        check_output(path, kind)


def _reports(arguments: Namespace, console: Console) -> list[FileReport]:
    folders = {path: _files_in(path) for path in arguments.files if path.is_dir()}
    paths = [*dict.fromkeys(file for path in arguments.files for file in folders.get(path, [path]))]
    reports = dict(zip(paths, check_files(paths, arguments, console), strict=True))
    empty = (folder for folder, files in folders.items() if not any(map(reports.get, files)))
    return [
        *filter(None, reports.values()),
        *(
            FileReport(str(folder), error=_no_levels(folders[folder], arguments))
            for folder in empty
        ),
    ]


def _no_levels(files: list[Path], arguments: Namespace) -> str:
    if arguments.layers:
        return f"{_NO_LEVELS} on the layers that --layers names"
    has_maps = any(file.suffix.lower() in (".tmx", ".tmj") for file in files)
    return _NO_LEVELS + TILED_REMEDY * has_maps


def _files_in(folder: Path) -> list[Path]:
    suffixes = (*SCENE_SUFFIXES, *LEVEL_SUFFIXES)
    files = (path for path in project_files(folder) if path.suffix.lower() in suffixes)
    return sorted(files, key=Path.as_posix)
