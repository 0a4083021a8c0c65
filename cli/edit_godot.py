"""Reflect and repair of a Godot scene, in its text."""

from argparse import Namespace
from codecs import BOM_UTF8
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from ..core.collector import collector_paused
from ..core.edit.notes import Outcome
from ..core.errors import SpiritLevelError
from ..core.formats.godot.edit.draft import Draft, Result
from ..core.formats.godot.edit.reflect import reflect_scene
from ..core.formats.godot.edit.repair import repair_scene
from ..core.formats.output_files import FileKind, check_output, write_together
from ..core.formats.project import Project
from .inputs import refuse_input_as_output


def reflect(arguments: Namespace, request: Mapping[str, Any]) -> Outcome:
    return _edited(arguments, partial(reflect_scene, **request))


def repair(arguments: Namespace) -> Outcome:
    return _edited(arguments, lambda draft: repair_scene(draft, arguments.select))


@collector_paused()
def _edited(arguments: Namespace, edit: Callable[[Draft], Result]) -> Outcome:
    source, output = arguments.file, arguments.output
    if source.suffix.lower() == ".scn":
        raise SpiritLevelError(f"{source}: it is a binary Godot scene; save it as .tscn")
    if output.suffix.lower() not in (".tscn", source.suffix.lower()):
        raise SpiritLevelError(f"{output}: the output of a Godot scene must end in .tscn")
    refuse_input_as_output(arguments)
    check_output(output, FileKind.GODOT_EXPORT, arguments.overwrite)
    try:
        draft, changed, notes = edit(Draft.of_file(source, Project()))
        text = draft.text_for(output)
    except SpiritLevelError as error:
        raise SpiritLevelError(f"{source}: {error}") from None
    with source.open("rb") as file:
        mark = "\ufeff" if file.read(len(BOM_UTF8)) == BOM_UTF8 else ""
    write_together({output: mark + text})
    return Outcome(changed, notes)
