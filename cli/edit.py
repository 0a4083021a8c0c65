"""The commands that change a scene: reflect and repair.

A Godot scene, and glTF that stays glTF, are edited directly. All else goes through Blender. Each
editor is imported only when it is needed, so that `check` starts without them.
"""

from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from types import ModuleType

from ..core.edit.notes import Note, Outcome
from ..core.errors import SpiritLevelError
from ..core.formats.gltf.document import GLTF_SUFFIXES
from ..core.formats.output_files import FileKind, check_output
from ..core.maths.reflection import householder
from ..core.progress import finish
from ..core.wording import counted, printable
from .console import CLEAN, FINDINGS, Console
from .inputs import SCENE_SUFFIXES, opened, refuse_input_as_output

_GODOT_SUFFIXES = (".tscn", ".escn", ".scn")


def reflect(arguments: Namespace, console: Console) -> int:
    householder(arguments.normal, arguments.point)  # Refuses a bad plane before Blender starts.

    def in_blender(scenes: ModuleType) -> Outcome:
        steps = scenes.reflect_in_steps(
            scenes.chosen_objects(arguments.select),
            arguments.normal,
            arguments.point,
            goal=scenes.Goal[arguments.handedness.upper()],
            duplicate=arguments.duplicate,
            keep_modifiers=arguments.keep_modifiers,
        )
        return finish(steps, console.share_done)

    editor = _editor_for(arguments, console)
    if editor:
        asked = {
            key: getattr(arguments, key) for key in ("normal", "point", "handedness", "duplicate")
        }
        outcome = editor.reflect(arguments, {**asked, "patterns": arguments.select})
    else:
        outcome = _in_blender(arguments, console, in_blender)
    return _tell(console, "Reflected", outcome, arguments.output)


def repair(arguments: Namespace, console: Console) -> int:
    def in_blender(scenes: ModuleType) -> Outcome:
        chosen = scenes.chosen_objects(arguments.select)
        return finish(scenes.repair_in_steps(chosen, arguments.keep_modifiers), console.share_done)

    editor = _editor_for(arguments, console)
    outcome = editor.repair(arguments) if editor else _in_blender(arguments, console, in_blender)
    return _tell(console, "Repaired", outcome, arguments.output)


def _editor_for(arguments: Namespace, console: Console) -> ModuleType | None:
    """None where it takes Blender."""
    console.progress(str(arguments.file))
    if arguments.file.suffix.lower() in _GODOT_SUFFIXES:
        from . import edit_godot

        return edit_godot
    check_scene_output(arguments)
    return _gltf_editor() if _is_gltf(arguments.file) and _is_gltf(arguments.output) else None


def _gltf_editor() -> ModuleType:
    from . import edit_gltf

    return edit_gltf


def _is_gltf(path: Path) -> bool:
    return path.suffix.lower() in GLTF_SUFFIXES


def save_without_losses(scenes: ModuleType, source: Path, output: Path) -> None:
    """Saves the scene that Blender made of `source`. From glTF to glTF, only if it lost nothing."""
    if _is_gltf(source) and _is_gltf(output):
        _gltf_editor().save_if_whole(scenes, source, output)
        return
    if _is_gltf(source):
        _gltf_editor().refuse_shear(source)
    scenes.save_scene(output)


def check_scene_output(arguments: Namespace) -> None:
    suffix = arguments.output.suffix.lower()
    if suffix not in SCENE_SUFFIXES:
        endings = ", ".join(SCENE_SUFFIXES)
        raise SpiritLevelError(f"{arguments.output}: the output must end in {endings}")
    check_output(arguments.output, FileKind.BLEND if suffix == ".blend" else FileKind.GLTF)
    refuse_input_as_output(arguments)


def _in_blender(
    arguments: Namespace, console: Console, edit: Callable[[ModuleType], Outcome]
) -> Outcome:
    with opened(arguments.file, console) as scenes:
        outcome = edit(scenes)
        save_without_losses(scenes, arguments.file, arguments.output)
    return outcome


def tell_notes(console: Console, notes: list[Note], most_names: int | None = None) -> None:
    for group in Outcome(0, notes).groups:
        kind = "warning" if group.warning else "note"
        console.write(f"{kind}: {printable(group.message(most_names))}\n")


def _tell(console: Console, verb: str, outcome: Outcome, output: Path) -> int:
    tell_notes(console, outcome.notes)
    unit = "node" if output.suffix.lower() in _GODOT_SUFFIXES else "object"
    console.write(f"{verb} {counted(outcome.changed, unit)}, and wrote {output}\n")
    return FINDINGS if any(note.warning for note in outcome.notes) else CLEAN
