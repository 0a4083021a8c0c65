"""The commands and their flags."""

import re
from argparse import ArgumentParser
from pathlib import Path

from .. import __version__
from ..core.rules.registry import CODES
from .bench import bench
from .check import REPORTS, check
from .edit import reflect, repair
from .export import add_export_flags, export
from .flags import VECTOR, add_level_flags, add_scene_files, codes, count
from .symmetry import add_symmetrize_flags, add_symmetry_flags, symmetrize


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="spirit-level",
        description="Mirror levels, repair transforms and find overlapping colliders.",
        epilog="Exit status: 0 clean, 1 findings, 2 could not check.",
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")

    def add(command: object, summary: str) -> ArgumentParser:
        sub = subparsers.add_parser(
            getattr(command, "__name__", ""), help=summary, description=summary
        )
        sub.set_defaults(command=command)
        # Before Python 3.14, argparse takes a number such as -1e-3 for a flag.
        sub._negative_number_matcher = re.compile(r"-\.?\d")
        return sub

    _add_check_flags(add(check, "find overlapping colliders and broken transforms"))
    _add_reflect_flags(add(reflect, "mirror a scene across a plane, leaving no negative scale"))
    _add_edit_flags(add(repair, "remove mirroring and shear, with nothing moving"))
    add_symmetrize_flags(
        add(symmetrize, "build the rest of a level from one collection, or update it")
    )
    add_export_flags(add(export, "write a level's colliders for an engine, or as a list"))
    _add_bench_flags(add(bench, "time the maths"))
    return parser


def _add_check_flags(parser: ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="+",
        type=Path,
        metavar="FILE",
        help="scene files, Tiled maps, Godot scenes, collider lists, or folders of them",
    )
    add_level_flags(parser, solids=True)
    add_symmetry_flags(parser)
    parser.add_argument(
        "--format", type=str.lower, choices=REPORTS, default="text", help="of the report"
    )
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="OUT",
        help="write the report here instead of printing it",
    )
    parser.add_argument(
        "-j", "--jobs", type=count, default=1, metavar="N", help="files to check at once"
    )
    parser.add_argument("--svg", type=Path, metavar="OUT", help="also draw a map of each level")
    parser.add_argument(
        "--ignore",
        type=codes,
        action="extend",
        default=[],
        metavar="CODE",
        help=f"switch off: {', '.join(CODES)}",
    )
    parser.add_argument(
        "--baseline",
        type=Path,
        metavar="JSON",
        help="fail only on findings that are not in this file",
    )
    parser.add_argument(
        "--write-baseline", type=Path, metavar="JSON", help="record today's findings as known"
    )


def _add_edit_flags(parser: ArgumentParser) -> None:
    add_scene_files(parser)
    parser.add_argument(
        "--keep-modifiers", action="store_true", help="never apply modifiers to stay exact"
    )
    parser.add_argument(
        "--select",
        action="append",
        metavar="PATTERN",
        help="only objects or collections of this name; * and ? are wildcards",
    )


def _add_reflect_flags(parser: ArgumentParser) -> None:
    _add_edit_flags(parser)
    parser.add_argument("--normal", required=True, help="the plane's normal", **VECTOR)
    parser.add_argument(
        "--point", default=(0, 0, 0), help="a point of the plane; the origin by default", **VECTOR
    )
    parser.add_argument(
        "--duplicate", action="store_true", help="keep the originals, and reflect copies"
    )
    parser.add_argument(
        "--handedness",
        type=str.lower,
        choices=("bake", "pose", "scale"),
        default="bake",
        help="where the mirror goes",
    )


def _add_bench_flags(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file", nargs="?", type=Path, metavar="FILE", help="a scene whose check is timed too"
    )
    parser.add_argument(
        "--invoke-count", type=count, default=2000, metavar="N", help="calls to time in each case"
    )
    parser.add_argument(
        "--format", type=str.lower, choices=("text", "json"), default="text", help="of the results"
    )
