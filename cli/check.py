"""The check command: many files in, one report out."""

from argparse import Namespace
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ..core.errors import ParseError, SpiritLevelError
from ..core.formats.options import NotALevelError
from ..core.formats.table import read_level
from ..core.level.findings import FileReport
from ..core.output_files import FileKind, check_output, write_together
from ..core.reports.baseline import (
    Baseline,
    excuse_known,
    format_baseline,
    parse_baseline,
    read_baseline,
)
from ..core.reports.junit import junit_report
from ..core.reports.plain import json_report, text_report
from ..core.reports.svg import svg_report
from .console import CLEAN, COULD_NOT, FINDINGS, Console
from .inputs import SCENE_SUFFIXES, overrides_of, same_file, scene_path

REPORTS = {"text": text_report, "json": json_report, "junit": junit_report}
NO_COLLIDERS = "no collider was found"


def check(arguments: Namespace, console: Console) -> int:
    _check_outputs(arguments)
    baseline = _baseline(arguments.baseline) if arguments.baseline else {}
    reports = list(_check_files(arguments, console))
    texts: dict[Path, str] = {}
    if path := arguments.write_baseline:
        try:
            earlier = read_baseline(path)
        except ParseError:
            earlier = {}  # It is new, or holds nothing that could be kept.
        texts[path] = format_baseline(reports, path, earlier)
        baseline = parse_baseline(texts[path])
    for report in reports if baseline else ():
        excuse_known(report, baseline, arguments.write_baseline or arguments.baseline)
    if arguments.svg:
        texts[arguments.svg] = svg_report(reports)
    text = REPORTS[arguments.format](reports)
    write_together(texts | ({arguments.output: text} if arguments.output else {}))
    if not arguments.output and arguments.format != "text":
        console.write(text)
    if arguments.output or arguments.format == "text":
        # Errors go to standard error below, and must not show twice on a terminal.
        checked = (r for r in reports if r.colliders or r.findings or not r.error)
        console.write(
            text_report(
                [replace(report, error="") if report.findings else report for report in checked]
            )
        )
    for report in reports:
        if report.error:
            console.complain(f"{report.path}: {report.error}")
    if any(report.error and not report.findings for report in reports):
        return COULD_NOT
    return FINDINGS if any(report.findings for report in reports) else CLEAN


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


def _check_files(arguments: Namespace, console: Console) -> Iterator[FileReport]:
    named = {path for path in arguments.files if not path.is_dir()}
    folders = {path: _files_in(path) for path in arguments.files if path not in named}
    paths = dict.fromkeys(file for path in arguments.files for file in folders.get(path, [path]))
    checked = set()
    for number, path in enumerate(paths, 1):
        console.progress(f"[{number}/{len(paths)}] {path}")
        try:
            report = _check_file(path, arguments, console)
        except SpiritLevelError as error:
            if isinstance(error, NotALevelError) and path not in named:
                continue  # Folders hold other JSON too.
            report = FileReport(str(path), error=str(error))
        except Exception as error:  # One odd file must not cost the others their check.
            report = FileReport(str(path), error=f"the check failed ({error!r}); please report it")
        checked.add(path)
        report.findings = [f for f in report.findings if f.code not in arguments.ignore]
        yield report
    for folder, files in folders.items():
        if checked.isdisjoint(files):
            yield FileReport(str(folder), error="the folder holds no scene file or collider list")


def _files_in(folder: Path) -> list[Path]:
    files = (
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in (*SCENE_SUFFIXES, ".json")
        and not path.is_dir()
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    )
    return sorted(files, key=Path.as_posix)


def _check_file(path: Path, arguments: Namespace, console: Console) -> FileReport:
    overrides = overrides_of(arguments)
    if path.suffix.lower() in SCENE_SUFFIXES:
        scene_path(path)
        with console.blender() as scenes:
            report = scenes.check_file(path, overrides)
    else:
        report = read_level(path).with_rules(overrides).report(str(path))
        if overrides.get("space") == "SOLID":
            report.warnings.append("a collider list holds 2D shapes, so it is checked flat")
    if report.has_no_colliders and "overlap" in arguments.ignore:
        report.error = ""
    elif report.has_no_colliders:
        remedy = "mark some, or pass --colliders all or physics; "
        remedy += "--ignore overlap checks transforms alone"
        report.error = (
            f"{NO_COLLIDERS}; {remedy}" if path.suffix.lower() in SCENE_SUFFIXES else NO_COLLIDERS
        )
    return report
