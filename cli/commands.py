"""The commands that work on one file: reflect, repair, export and bench."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from ..core.bench.cases import core_cases
from ..core.bench.runner import Case, Timing, run_cases
from ..core.bench.summary import timings_json, timings_text
from ..core.errors import ParseError, SpiritLevelError
from ..core.level.check import collider_order
from ..core.level.collider_list import format_collider_list, parse_collider_list
from ..core.level.findings import FileReport
from ..core.output_files import FileKind, check_output, write_text
from ..core.reflection import householder
from ..core.reports.plain import counted, printable
from ..core.text_files import read_text
from .console import CLEAN, FINDINGS, Console

SCENE_SUFFIXES = (".blend", ".glb", ".gltf")
_ALL_CASES = ("TRIANGLE", "PAIRS", "MATRICES", "BROAD_PHASE", "SCENE")


def overrides_of(arguments: Namespace) -> dict[str, Any]:
    flags = {
        key: getattr(arguments, key, None)
        for key in ("space", "plane", "colliders", "tolerance", "gap_width")
    }
    return {
        key: v.upper() if isinstance(v, str) else v for key, v in flags.items() if v is not None
    }


def same_file(a: Path, b: Path) -> bool:
    """Not for a device such as /dev/null, which may well serve twice."""
    if a.exists() and b.exists():
        return a.is_file() and a.samefile(b)
    return a.resolve() == b.resolve()


def scene_path(path: Path) -> None:
    """What can be refused without starting Blender."""
    if not path.is_file():
        raise ParseError("there is no such file; check the path")
    if path.suffix.lower() not in SCENE_SUFFIXES:
        raise ParseError(f"a scene file ends in {', '.join(SCENE_SUFFIXES)}")
    if not path.stat().st_size:
        raise ParseError("the file is empty; save it again")


@contextmanager
def _opened(path: Path, console: Console) -> Iterator[ModuleType]:
    try:
        scene_path(path)
        with console.blender() as scenes:
            for warning in scenes.open_scene(path):
                console.complain(f"{path}: warning: {warning}")
            yield scenes
    except SpiritLevelError as error:
        raise SpiritLevelError(f"{path}: {error}") from None


def _check_output(arguments: Namespace, kind: FileKind) -> None:
    output = arguments.output
    check_output(output, kind)
    if same_file(arguments.file, output) and not arguments.overwrite:
        raise SpiritLevelError(f"{output} is the input; choose another name, or pass --overwrite")


def _check_scene_output(arguments: Namespace) -> None:
    suffix = arguments.output.suffix.lower()
    if suffix not in SCENE_SUFFIXES:
        endings = ", ".join(SCENE_SUFFIXES)
        raise SpiritLevelError(f"{arguments.output}: the output must end in {endings}")
    _check_output(arguments, FileKind.BLEND if suffix == ".blend" else FileKind.GLTF)


def _tell(console: Console, verb: str, outcome: Any, output: Path) -> int:
    for group in outcome.groups:
        console.write(f"{'warning' if group.warning else 'note'}: {printable(group.message())}\n")
    console.write(f"{verb} {counted(outcome.changed, 'object')}, and wrote {output}\n")
    return FINDINGS if any(note.warning for note in outcome.notes) else CLEAN


def reflect(arguments: Namespace, console: Console) -> int:
    householder(arguments.normal, arguments.point)  # Refuses a bad plane before Blender starts.
    _check_scene_output(arguments)
    with _opened(arguments.file, console) as scenes:
        outcome = scenes.reflect_objects(
            scenes.chosen_objects(arguments.select),
            arguments.normal,
            arguments.point,
            goal=scenes.Goal[arguments.handedness.upper()],
            duplicate=arguments.duplicate,
            keep_modifiers=arguments.keep_modifiers,
        )
        scenes.save_scene(arguments.output)
    return _tell(console, "Reflected", outcome, arguments.output)


def repair(arguments: Namespace, console: Console) -> int:
    _check_scene_output(arguments)
    with _opened(arguments.file, console) as scenes:
        chosen = scenes.chosen_objects(arguments.select)
        outcome = scenes.repair_objects(chosen, arguments.keep_modifiers)
        scenes.save_scene(arguments.output)
    return _tell(console, "Repaired", outcome, arguments.output)


def export(arguments: Namespace, console: Console) -> int:
    _check_output(arguments, FileKind.COLLIDER_LIST)
    path, overrides = arguments.file, overrides_of(arguments)
    if path.suffix.lower() == ".json":
        try:
            colliders, problems, rules = parse_collider_list(read_text(path))
        except SpiritLevelError as error:
            raise SpiritLevelError(f"{path}: {error}") from None
        if problems and same_file(path, arguments.output):
            raise SpiritLevelError(f"{path} is left as it is, since {problems[0].message}")
        rules = rules._replace(**{k: v for k, v in overrides.items() if k in rules._fields})
        report = FileReport(str(path), colliders, problems)
    else:
        with _opened(path, console) as scenes:
            level = scenes.scene_level(overrides | {"space": "FLAT"})  # A list holds 2D shapes.
            report, rules = level.report(str(path)), level.options.rules
    if not report.colliders:
        raise SpiritLevelError(f"{path}: no collider was found; mark some, or pass --colliders all")
    colliders = sorted(report.colliders, key=collider_order)
    text = format_collider_list(colliders, rules, path.name)
    write_text(arguments.output, text, FileKind.COLLIDER_LIST)
    unreadable = [finding.message for finding in report.findings if finding.code == "bad_collider"]
    for message in (*unreadable, *report.warnings):
        console.write(f"warning: {printable(message)}\n")
    console.write(f"Wrote {counted(len(colliders), 'collider')} to {arguments.output}\n")
    return FINDINGS if unreadable else CLEAN


def bench(arguments: Namespace, console: Console) -> int:
    timings: list[Timing] = []

    def time(cases: list[Case]) -> None:
        for share in run_cases(cases, arguments.invoke_count, timings):
            console.progress(f"{share:.0%}")

    if arguments.file:
        with _opened(arguments.file, console) as scenes:
            time(scenes.all_cases(_ALL_CASES))
    else:
        try:
            with console.blender() as scenes:
                time(scenes.all_cases(_ALL_CASES[:-1]))
        except SpiritLevelError:
            console.complain("Blender is not installed, so mathutils is left out")
            time(core_cases(_ALL_CASES))
    console.write((timings_json if arguments.format == "json" else timings_text)(timings))
    return CLEAN
