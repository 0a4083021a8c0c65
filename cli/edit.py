"""The commands that change a scene: reflect and repair.

A Godot scene, and glTF that stays glTF, are edited directly. All else goes through Blender.
"""

from argparse import Namespace
from codecs import BOM_UTF8
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType

from ..core.collector import collector_paused
from ..core.edit.notes import Note, Outcome
from ..core.errors import SpiritLevelError
from ..core.formats.gltf.document import GLTF_SUFFIXES, Document, NeedsBlenderError, read_document
from ..core.formats.gltf.edit import reflect_document, repair_document
from ..core.formats.gltf.losses import list_losses, sheared_nodes
from ..core.formats.gltf.saving import save_document
from ..core.formats.godot.edit.draft import Draft, Result
from ..core.formats.godot.edit.reflect import reflect_scene
from ..core.formats.godot.edit.repair import repair_scene
from ..core.formats.output_files import FileKind, check_output, write_together
from ..core.formats.project import Project
from ..core.maths.reflection import householder
from ..core.progress import finish
from ..core.reports.plain import counted, printable
from .console import CLEAN, FINDINGS, Console
from .decoding import decompress
from .inputs import SCENE_SUFFIXES, check_scene_path, opened, refuse_input_as_output

_GODOT_SUFFIXES = (".tscn", ".escn")


def reflect(arguments: Namespace, console: Console) -> int:
    householder(arguments.normal, arguments.point)  # Refuses a bad plane before Blender starts.

    def in_file(document: Document) -> Outcome:
        return reflect_document(
            document,
            arguments.normal,
            arguments.point,
            patterns=arguments.select,
            handedness=arguments.handedness,
            duplicate=arguments.duplicate,
        )

    def in_text(draft: Draft) -> Result:
        return reflect_scene(
            draft,
            arguments.normal,
            arguments.point,
            patterns=arguments.select,
            handedness=arguments.handedness,
            duplicate=arguments.duplicate,
        )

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

    if _is_for_godot(arguments):
        return _edit_text(arguments, console, "Reflected", in_text)
    return _edit_scene(arguments, console, "Reflected", in_blender, in_file)


def repair(arguments: Namespace, console: Console) -> int:
    def in_file(document: Document) -> Outcome:
        return repair_document(document, arguments.select)

    def in_blender(scenes: ModuleType) -> Outcome:
        chosen = scenes.chosen_objects(arguments.select)
        return finish(scenes.repair_in_steps(chosen, arguments.keep_modifiers), console.share_done)

    if _is_for_godot(arguments):
        return _edit_text(
            arguments, console, "Repaired", lambda it: repair_scene(it, arguments.select)
        )
    return _edit_scene(arguments, console, "Repaired", in_blender, in_file)


def _is_for_godot(arguments: Namespace) -> bool:
    return arguments.file.suffix.lower() in (*_GODOT_SUFFIXES, ".scn")


def _edit_text(
    arguments: Namespace, console: Console, verb: str, edit: Callable[[Draft], Result]
) -> int:
    source, output = arguments.file, arguments.output
    if source.suffix.lower() == ".scn":
        raise SpiritLevelError(f"{source}: it is a binary Godot scene; save it as .tscn")
    if output.suffix.lower() not in _GODOT_SUFFIXES:
        raise SpiritLevelError(f"{output}: the output of a Godot scene must end in .tscn")
    refuse_input_as_output(arguments)
    check_output(output, FileKind.GODOT_EXPORT, arguments.overwrite)
    console.progress(str(source))
    try:
        with collector_paused():
            draft, changed, notes = edit(Draft.of_file(source, Project()))
            text = draft.text_for(output)
    except SpiritLevelError as error:
        raise SpiritLevelError(f"{source}: {error}") from None
    with source.open("rb") as file:
        mark = "\ufeff" if file.read(len(BOM_UTF8)) == BOM_UTF8 else ""
    write_together({output: mark + text})
    return _tell(console, verb, Outcome(changed, notes), output, "node")


def _edit_scene(
    arguments: Namespace,
    console: Console,
    verb: str,
    in_blender: Callable[[ModuleType], Outcome],
    in_file: Callable[[Document], Outcome],
) -> int:
    """Reads the command's file, edits it, writes its output and tells the user."""
    source, output = arguments.file, arguments.output
    check_scene_output(arguments)
    console.progress(str(source))
    if not all(path.suffix.lower() in GLTF_SUFFIXES for path in (source, output)):
        return _tell(console, verb, _through_blender(arguments, console, in_blender), output)
    try:
        check_scene_path(source)
        outcome = _edited_gltf(source, output, in_file)
    except SpiritLevelError as error:
        raise SpiritLevelError(f"{source}: {error}") from None
    return _tell(console, verb, outcome, output)


def _edited_gltf(source: Path, output: Path, edit: Callable[[Document], Outcome]) -> Outcome:
    """A compressed file stays so unless one of its meshes has to change."""
    try:
        outcome = edit(document := read_document(source))
    except NeedsBlenderError as reason:
        if not (names := decompress(document := read_document(source))):
            raise SpiritLevelError(
                f"{reason}, and no Blender here can unpack that; export it without compression, "
                "or run `blender --command spirit_level`"
            ) from None
        outcome = edit(document)
        text = "holds its meshes unpacked, as they had to change; compress it again to ship it"
        outcome.notes.append(Note(output.name, text, False, f"it had {', '.join(names)}"))
    save_document(document, output)
    return outcome


def save_without_losses(scenes: ModuleType, source: Path, output: Path) -> None:
    """Saves the scene that Blender made of `source`. From glTF to glTF, only if it lost nothing."""
    if not all(path.suffix.lower() in GLTF_SUFFIXES for path in (source, output)):
        scenes.save_scene(output)
        return
    with TemporaryDirectory() as folder:
        scenes.save_scene(trial := Path(folder, output.name))
        after = read_document(trial)
        if losses := list_losses(read_document(source), after):
            raise SpiritLevelError(
                f"nothing was written, as on its way through Blender it would lose "
                f"{', '.join(losses)}; write a .blend, or use `reflect --duplicate`"
            )
        save_document(after, output)


def check_scene_output(arguments: Namespace) -> None:
    suffix = arguments.output.suffix.lower()
    if suffix not in SCENE_SUFFIXES:
        endings = ", ".join(SCENE_SUFFIXES)
        raise SpiritLevelError(f"{arguments.output}: the output must end in {endings}")
    check_output(arguments.output, FileKind.BLEND if suffix == ".blend" else FileKind.GLTF)
    refuse_input_as_output(arguments)


def _through_blender(
    arguments: Namespace, console: Console, edit: Callable[[ModuleType], Outcome]
) -> Outcome:
    with opened(arguments.file, console) as scenes:
        if arguments.file.suffix.lower() in GLTF_SUFFIXES:
            _refuse_shear(read_document(arguments.file))
        outcome = edit(scenes)
        scenes.save_scene(arguments.output)
    return outcome


def _refuse_shear(document: Document) -> None:
    if sheared := sheared_nodes(document):
        raise SpiritLevelError(
            f"Blender would drop the shear of {counted(len(sheared), 'node')}, such as "
            f'"{sheared[0]}"; first repair it into a .glb'
        )


def tell_notes(console: Console, notes: list[Note], most_names: int | None = None) -> None:
    for group in Outcome(0, notes).groups:
        kind = "warning" if group.warning else "note"
        console.write(f"{kind}: {printable(group.message(most_names))}\n")


def _tell(console: Console, verb: str, outcome: Outcome, output: Path, unit: str = "object") -> int:
    tell_notes(console, outcome.notes)
    console.write(f"{verb} {counted(outcome.changed, unit)}, and wrote {output}\n")
    return FINDINGS if any(note.warning for note in outcome.notes) else CLEAN
