"""Reflect and repair of a glTF file, in the file itself; and what Blender would lose of one."""

from argparse import Namespace
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import Any

from ..core.edit.notes import Note, Outcome
from ..core.errors import SpiritLevelError
from ..core.formats.gltf.document import Document, NeedsBlenderError, read_document
from ..core.formats.gltf.edit import reflect_document, repair_document
from ..core.formats.gltf.losses import list_losses, sheared_nodes
from ..core.formats.gltf.saving import save_document
from ..core.wording import counted
from .decoding import decompress
from .inputs import check_scene_path


def reflect(arguments: Namespace, request: Mapping[str, Any]) -> Outcome:
    return _edited(arguments, partial(reflect_document, **request))


def repair(arguments: Namespace) -> Outcome:
    return _edited(arguments, lambda document: repair_document(document, arguments.select))


def _edited(arguments: Namespace, edit: Callable[[Document], Outcome]) -> Outcome:
    """A compressed file stays so unless one of its meshes has to change."""
    source, output = arguments.file, arguments.output
    try:
        check_scene_path(source)
        try:
            outcome = edit(document := read_document(source))
        except NeedsBlenderError as reason:
            note = _unpack(document := read_document(source), output, reason)
            outcome = edit(document)
            outcome.notes.append(note)
        save_document(document, output)
    except SpiritLevelError as error:
        raise SpiritLevelError(f"{source}: {error}") from None
    return outcome


def _unpack(document: Document, output: Path, reason: NeedsBlenderError) -> Note:
    if not (names := decompress(document)):
        raise SpiritLevelError(
            f"{reason}, and no Blender here can unpack that; export it without compression, "
            "or run `blender --command spirit_level`"
        )
    text = "holds its meshes unpacked, as they had to change; compress it again to ship it"
    return Note(output.name, text, False, f"it had {', '.join(names)}")


def save_if_whole(scenes: ModuleType, source: Path, output: Path) -> None:
    """Saves the scene that Blender made of a glTF file as glTF, unless that loses anything."""
    with TemporaryDirectory() as folder:
        scenes.save_scene(trial := Path(folder, output.name))
        after = read_document(trial)
        if losses := list_losses(read_document(source), after):
            raise SpiritLevelError(
                f"nothing was written, as on its way through Blender it would lose "
                f"{', '.join(losses)}; write a .blend, or use `reflect --duplicate`"
            )
        save_document(after, output)


def refuse_shear(source: Path) -> None:
    if sheared := sheared_nodes(read_document(source)):
        raise SpiritLevelError(
            f"Blender would drop the shear of {counted(len(sheared), 'node')}, such as "
            f'"{sheared[0]}"; first repair it into a .glb'
        )
