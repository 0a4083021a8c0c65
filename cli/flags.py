"""The flags and kinds of value that several commands share."""

from argparse import ArgumentParser, ArgumentTypeError
from math import isfinite
from pathlib import Path
from typing import Any

from ..core.rules.registry import CODES

VECTOR: dict[str, Any] = {"type": float, "nargs": 3, "metavar": ("X", "Y", "Z")}


def distance(text: str) -> float:
    try:
        if isfinite(value := float(text)) and value >= 0:
            return value
    except ValueError:
        pass
    raise ArgumentTypeError(f"expected a number, zero or more, not {text!r}")


def count(text: str) -> int:
    if not (text.isdecimal() and int(text) > 0):
        raise ArgumentTypeError(f"expected a whole number above zero, not {text!r}")
    return int(text)


def codes(text: str) -> list[str]:
    chosen = text.lower().split(",")
    if not set(chosen) <= set(CODES):
        raise ArgumentTypeError(f"the codes are {', '.join(CODES)}")
    return chosen


def add_level_flags(parser: ArgumentParser, solids: bool = False) -> None:
    group = parser.add_argument_group("settings", "Each defaults to what is saved in the file.")
    if solids:
        group.add_argument(
            "--space", type=str.lower, choices=("flat", "solid"), help="on a plane, or in 3D"
        )
    group.add_argument(
        "--plane", type=str.lower, choices=("xy", "xz", "yz"), help="the plane to check on"
    )
    group.add_argument(
        "--colliders",
        type=str.lower,
        choices=("marked", "all", "physics"),
        help="which objects count",
    )
    group.add_argument(
        "--tolerance", type=distance, metavar="T", help="depth that still counts as touching"
    )
    group.add_argument(
        "--gaps",
        type=distance,
        metavar="WIDTH",
        dest="gap_width",
        help="flag narrower cracks; 0 for none",
    )
    group.add_argument(
        "--steps",
        type=distance,
        metavar="HEIGHT",
        dest="step_height",
        help="flag lower ledges between colliders that touch; 0 for none",
    )
    group.add_argument(
        "--layers",
        action="append",
        default=[],
        metavar="PATTERN",
        help="only these layers collide, and in Tiled their plain tiles too; * and ? are wildcards",
    )
    group.add_argument(
        "--no-plain-tiles",
        action="store_false",
        dest="plain_tiles",
        help="with --layers, count only the tiles that have collision shapes",
    )
    group.add_argument(
        "--all-pairs",
        action="store_true",
        help="also flag what the engine allows: one body's shapes, areas, masks that never meet",
    )


def add_files(parser: ArgumentParser, source: str, output: str) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help=source)
    parser.add_argument("-o", "--output", type=Path, metavar="OUT", required=True, help=output)
    parser.add_argument(
        "--overwrite",
        action="store_true",
        help="let OUT replace FILE, or a scene or map that is no export",
    )


def add_scene_files(parser: ArgumentParser) -> None:
    add_files(parser, "a .blend, .glb or .gltf file", "the .blend, .glb or .gltf file to write")
