"""The commands and their flags."""

import re
from argparse import ArgumentParser, Namespace
from pathlib import Path

from .. import __version__
from ..core.check.keys import LEVEL_KEYS, RUN_KEYS, SPACE, SYMMETRY_KEYS, VERDICT_KEYS
from ..core.check.settings_file import SETTINGS_NAME
from .check import check
from .console import Console
from .edit import reflect, repair
from .export import add_export_flags, export
from .flags import VECTOR, add_files, add_keys, count
from .rule import rule
from .symmetry import add_symmetrize_flags, symmetrize


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="spirit-level",
        description="Check game levels, mirror them and repair their transforms.",
        epilog="Exit status: 0 clean, 1 errors, 2 could not check.",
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

    _add_check_flags(add(check, "find what is wrong in levels"))
    _add_rule_flags(add(rule, "explain a rule: what it finds, why that matters, and what to do"))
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
        "paths",
        nargs="*",
        type=Path,
        metavar="PATH",
        help="levels, folders of them, or files that levels use; this folder by default",
    )
    parser.epilog = f"Each long flag is also a key of {SETTINGS_NAME}, and wins over it."
    add_keys(parser, "the run", "", RUN_KEYS)
    add_keys(parser, "what fails", "Errors fail a check, and notes do not.", VERDICT_KEYS)
    add_keys(parser, "levels", "Each defaults to what suits the level.", (SPACE, *LEVEL_KEYS))
    add_keys(parser, "symmetry", "Also flag what is not symmetric.", SYMMETRY_KEYS)


def _add_rule_flags(parser: ArgumentParser) -> None:
    parser.add_argument("code", nargs="?", metavar="CODE", help="with none, all are listed")


def _add_edit_flags(parser: ArgumentParser) -> None:
    kinds = ".blend, .glb, .gltf or .tscn file"
    add_files(parser, f"a {kinds}", f"the {kinds} to write")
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
    parser.add_argument(
        "--normal",
        required=True,
        help="the plane's normal, in Blender's axes; for a Godot scene, in Godot's",
        **VECTOR,
    )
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


def bench(arguments: Namespace, console: Console) -> int:
    from .bench import run_bench  # The other commands start sooner without it.

    return run_bench(arguments, console)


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
