"""The symmetrize command."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from typing import Any

from ..core.errors import SpiritLevelError
from ..core.formats.gltf.document import GLTF_SUFFIXES
from ..core.maths.symmetry import Symmetry, symmetry_of
from .console import CLEAN, FINDINGS, Console
from .edit import check_scene_output, save_without_losses, tell_notes
from .flags import VECTOR, add_scene_files, count
from .inputs import opened


def _add_shape_flags(parser: ArgumentParser) -> Any:
    group = parser.add_argument_group("symmetry", "Each defaults to what the collection remembers.")
    kinds = group.add_mutually_exclusive_group()
    kinds.add_argument("--mirror", "--normal", help="across the plane with this normal", **VECTOR)
    kinds.add_argument("--rotation", type=count, metavar="COUNT", help="in this many turned parts")
    group.add_argument(
        "--quadrants", action="store_true", help="with --mirror: also across a second plane"
    )
    group.add_argument("--point", help="on the plane or the axis; the origin by default", **VECTOR)
    group.add_argument("--axis", help="that parts turn about or meet in; Z by default", **VECTOR)
    return group


def add_symmetrize_flags(parser: ArgumentParser) -> None:
    add_scene_files(parser)
    parser.add_argument(
        "--collection", metavar="NAME", help="the source; by default, all that have copies"
    )
    group = _add_shape_flags(parser)
    group.add_argument(
        "--forward", type=str.upper, choices=("X", "Y"), help="the axis that markers face along"
    )
    group.add_argument(
        "--team",
        nargs=2,
        action="append",
        metavar=("WORD", "OTHER"),
        help="a pair of words to swap, in place of the collection's list",
    )
    group.add_argument(
        "--share-meshes",
        action=BooleanOptionalAction,
        help="let a copy share a mesh that is its own image, so that its texture is not mirrored",
    )
    group.add_argument(
        "--keep-modifiers",
        action="store_const",
        const=True,
        help="never apply modifiers to stay exact",
    )


def _shape_given(arguments: Namespace) -> dict[str, Any]:
    if arguments.quadrants and not arguments.mirror:
        raise SpiritLevelError("--quadrants needs --mirror")
    given = {"normal": arguments.mirror, "axis": arguments.axis, "point": arguments.point}
    given = {key: tuple(vector) for key, vector in given.items() if vector}
    if arguments.mirror:
        return given | {"symmetry": "MIRROR", "count": 4 if arguments.quadrants else 2}
    return given | (
        {"symmetry": "ROTATION", "count": arguments.rotation} if arguments.rotation else {}
    )


def _completed(given: dict[str, Any]) -> Symmetry:
    vectors = {"normal": (1, 0, 0), "axis": (0, 0, 1), "point": (0, 0, 0)}
    return symmetry_of(
        given["symmetry"], given["count"], *(given.get(*item) for item in vectors.items())
    )


def symmetrize(arguments: Namespace, console: Console) -> int:
    given, output = _shape_given(arguments), arguments.output
    if "symmetry" in given:
        _completed(given)  # Refuses a bad one before Blender starts.
    ways = {key: getattr(arguments, key) for key in ("forward", "share_meshes", "keep_modifiers")}
    given |= {key: value for key, value in ways.items() if value is not None}
    check_scene_output(arguments)
    is_gltf = arguments.file.suffix.lower() in GLTF_SUFFIXES
    with opened(arguments.file, console) as scenes:
        from .scene_symmetry import symmetrize_scene  # It imports bpy.

        update = symmetrize_scene(arguments.collection, given, arguments.team, is_gltf)
        save_without_losses(scenes, arguments.file, output)
    tell_notes(console, update.notes)
    console.write(f"{update.summary}, and wrote {output}\n")
    return CLEAN if update.is_exact else FINDINGS
