"""The export command."""

from argparse import ArgumentParser, Namespace

from ..core.errors import SpiritLevelError
from ..core.formats.collider_list import format_collider_list
from ..core.level.check import collider_order
from ..core.output_files import FileKind, write_text
from ..core.reports.plain import counted, printable
from .console import CLEAN, FINDINGS, Console
from .flags import add_files, add_level_flags
from .inputs import check_own_output, level_of, same_file


def add_flags(parser: ArgumentParser) -> None:
    add_files(parser, "a scene file or a collider list", "the JSON file to write")
    add_level_flags(parser)


def export(arguments: Namespace, console: Console) -> int:
    check_own_output(arguments, FileKind.COLLIDER_LIST)
    path, level = arguments.file, level_of(arguments, console)
    if level.problems and same_file(path, arguments.output):
        raise SpiritLevelError(f"{path} is left as it is, since {level.problems[0].message}")
    if not level.colliders:
        raise SpiritLevelError(f"{path}: no collider was found; mark some, or pass --colliders all")
    colliders = sorted(level.colliders, key=collider_order)
    text = format_collider_list(level._replace(colliders=colliders), path.name)
    write_text(arguments.output, text, FileKind.COLLIDER_LIST)
    unreadable = [finding.message for finding in level.problems if finding.code == "bad_collider"]
    for message in (*unreadable, *level.warnings):
        console.write(f"warning: {printable(message)}\n")
    console.write(f"Wrote {counted(len(colliders), 'collider')} to {arguments.output}\n")
    return FINDINGS if unreadable else CLEAN
