"""The export command."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace

from ..core.edit.notes import Note
from ..core.errors import SpiritLevelError
from ..core.formats.export import (
    WRITERS,
    export_summary,
    export_warnings,
    exported,
    writer_for,
)
from ..core.formats.output_files import EXPORT_MARK, write_together
from ..core.formats.scenery import bare_bodies, scenery_of
from ..core.formats.writing import WriteOptions
from ..core.scene.findings import Unread
from ..core.scene.scene import Scene, Source
from ..core.text_files import read_text
from ..core.wording import printable
from .console import CLEAN, FINDINGS, Console
from .edit import tell_notes
from .flags import add_files, add_level_flags, distance
from .inputs import level_of, refuse_input_as_output, same_file

_MOST_NAMES = 10


def _scale(text: str) -> float:
    if not (value := distance(text)):
        raise ArgumentTypeError("expected a number above zero")
    return value


def _corners(text: str) -> int:
    if not text.isdecimal() or int(text) in (1, 2):
        raise ArgumentTypeError(f"expected 3 corners or more, or 0 for no cuts, not {text!r}")
    return int(text)


def add_export_flags(parser: ArgumentParser) -> None:
    add_files(parser, "a level of any kind", f"the file to write: {', '.join(WRITERS)}")
    add = parser.add_argument
    add(
        "--merge",
        action="store_true",
        help="join static colliders that touch; of a game's Godot scene, write only its scenery",
    )
    add(
        "--convex", type=_corners, default=0, metavar="N", help="cut to pieces of N corners at most"
    )
    add(
        "--scale",
        type=_scale,
        metavar="PIXELS_PER_UNIT",
        help="from a level with y up to Tiled or Godot; 1 by default",
    )
    add("--godot", type=int, choices=(3, 4), default=4, help="the version of a .tscn; 4 by default")
    add("--skip-unread", action="store_true", help="write the rest where a part cannot be read")
    add_level_flags(parser)


def export(arguments: Namespace, console: Console) -> int:
    path, output = arguments.file, arguments.output
    refuse_input_as_output(arguments)
    writer = writer_for(output, arguments.overwrite)
    level = level_of(arguments, console)
    if level.problems and same_file(path, output):
        raise SpiritLevelError(f"{path} is left as it is, since {level.problems[0].message}")
    _refuse_losses(level, arguments)
    notes: list[Note] = []
    if level.source is Source.GODOT and EXPORT_MARK not in read_text(path):
        level, notes = scenery_of(level) if arguments.merge else (level, bare_bodies(level))
    if not level.colliders:
        raise SpiritLevelError(f"{path}: {_why_empty(level, notes)}")

    scale = arguments.scale or 1.0
    options = WriteOptions(scale, arguments.merge, arguments.convex, arguments.godot, path.name)
    written = exported(level, writer, options)
    write_together({output: written.text})

    unreadable = [finding.message for finding in level.problems if finding.code == "bad_collider"]
    unreadable += [f'"{part.name}" is left out: {part.reason}' for part in _unread(level)]
    warnings = [*unreadable, *level.warnings, *export_warnings(level, writer, options)]
    if scale != 1 and (level.y_down or not writer.for_engine):
        warnings.append("--scale is not used, as it applies only from y up to Tiled or Godot")
    for message in warnings:
        console.write(f"warning: {printable(message)}\n")
    tell_notes(console, [*notes, *written.notes], _MOST_NAMES)
    console.write(f"{export_summary(level, written, output)}\n")
    return FINDINGS if unreadable else CLEAN


def _unread(level: Scene) -> list[Unread]:
    return [part for part in level.unread if part.may_collide]


def _refuse_losses(level: Scene, arguments: Namespace) -> None:
    path = arguments.file
    if level.is_solid:
        raise SpiritLevelError(
            f"{path} is a 3D scene, and an export is 2D. To get its outlines, bring it into "
            "Blender with File > Import > Colliders, and export from there"
        )
    if (unread := _unread(level)) and not arguments.skip_unread:
        more = f" (and {len(unread) - 1:,} more)" if unread[1:] else ""
        raise SpiritLevelError(
            f'{path}: nothing was written, as the colliders of "{unread[0].name}"{more} would be '
            f"missing: {unread[0].reason}. Pass --skip-unread to write the rest"
        )


def _why_empty(level: Scene, left_out: list[Note]) -> str:
    if left_out:
        return "it has no scenery that stands still; without --merge, all its shapes are written"
    if level.source in (Source.BLENDER, Source.GLTF):
        return "no collider was found; mark some, or pass --colliders all"
    return "no collider was found"
