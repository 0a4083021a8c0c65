"""The commands that change a scene: reflect and repair."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from ..core.errors import SpiritLevelError
from ..core.output_files import FileKind
from ..core.reflection import householder
from ..core.reports.plain import counted, printable
from .console import CLEAN, FINDINGS, Console
from .inputs import SCENE_SUFFIXES, check_own_output, opened


def _check_scene_output(arguments: Namespace) -> None:
    suffix = arguments.output.suffix.lower()
    if suffix not in SCENE_SUFFIXES:
        endings = ", ".join(SCENE_SUFFIXES)
        raise SpiritLevelError(f"{arguments.output}: the output must end in {endings}")
    check_own_output(arguments, FileKind.BLEND if suffix == ".blend" else FileKind.GLTF)


def _tell(console: Console, verb: str, outcome: Any, output: Path) -> int:
    for group in outcome.groups:
        console.write(f"{'warning' if group.warning else 'note'}: {printable(group.message())}\n")
    console.write(f"{verb} {counted(outcome.changed, 'object')}, and wrote {output}\n")
    return FINDINGS if any(note.warning for note in outcome.notes) else CLEAN


def reflect(arguments: Namespace, console: Console) -> int:
    householder(arguments.normal, arguments.point)  # Refuses a bad plane before Blender starts.
    _check_scene_output(arguments)
    with opened(arguments.file, console) as scenes:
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
    with opened(arguments.file, console) as scenes:
        chosen = scenes.chosen_objects(arguments.select)
        outcome = scenes.repair_objects(chosen, arguments.keep_modifiers)
        scenes.save_scene(arguments.output)
    return _tell(console, "Repaired", outcome, arguments.output)
