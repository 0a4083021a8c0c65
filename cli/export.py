"""The export command."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace

from ..core.errors import SpiritLevelError
from ..core.formats.export import (
    WRITERS,
    export_summary,
    export_warnings,
    exported,
    writer_for,
)
from ..core.formats.output_files import write_together
from ..core.formats.writing import WriteOptions
from ..core.reports.plain import printable
from .console import CLEAN, FINDINGS, Console
from .edit import tell_notes
from .flags import add_files, add_level_flags, distance
from .inputs import SCENE_SUFFIXES, level_of, refuse_input_as_output, same_file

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
    add("--merge", action="store_true", help="join static colliders that touch, leaving no seams")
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
    add_level_flags(parser)


def export(arguments: Namespace, console: Console) -> int:
    path, output = arguments.file, arguments.output
    refuse_input_as_output(arguments)
    writer = writer_for(output, arguments.overwrite)
    level = level_of(arguments, console)
    if level.problems and same_file(path, output):
        raise SpiritLevelError(f"{path} is left as it is, since {level.problems[0].message}")
    if not level.colliders:
        advice = "; mark some, or pass --colliders all" * (path.suffix.lower() in SCENE_SUFFIXES)
        raise SpiritLevelError(f"{path}: no collider was found{advice}")

    scale = arguments.scale or 1.0
    options = WriteOptions(scale, arguments.merge, arguments.convex, arguments.godot, path.name)
    written = exported(level, writer, options)
    write_together({output: written.text})

    unreadable = [finding.message for finding in level.problems if finding.code == "bad_collider"]
    warnings = [*unreadable, *level.warnings, *export_warnings(level, writer, options)]
    if scale != 1 and (level.y_down or not writer.for_engine):
        warnings.append("--scale is not used, as it applies only from y up to Tiled or Godot")
    for message in warnings:
        console.write(f"warning: {printable(message)}\n")
    tell_notes(console, written.notes, _MOST_NAMES)
    console.write(f"{export_summary(level, written, output)}\n")
    return FINDINGS if unreadable else CLEAN
