"""The symmetrize command, and the flags with which check gates a symmetry."""

from argparse import ArgumentParser, Namespace
from typing import Any

from ..core.check.report import FileReport
from ..core.errors import SpiritLevelError
from ..core.formats.gltf.document import GLTF_SUFFIXES, read_document
from ..core.maths.tolerances import SYMMETRY_TOLERANCE
from ..core.scene.scene import Scene
from ..core.symmetry.flat import flat_asymmetries
from ..core.symmetry.symmetry import Symmetry, symmetry_of
from .console import CLEAN, FINDINGS, Console
from .edit import check_scene_output, tell_losses, tell_notes
from .flags import VECTOR, add_scene_files, count, distance
from .inputs import opened


def _add_shape_flags(parser: ArgumentParser, summary: str, *normal_aliases: str) -> Any:
    group = parser.add_argument_group("symmetry", summary)
    kinds = group.add_mutually_exclusive_group()
    kinds.add_argument(
        "--mirror", *normal_aliases, help="across the plane with this normal", **VECTOR
    )
    kinds.add_argument("--rotation", type=count, metavar="COUNT", help="in this many turned parts")
    group.add_argument(
        "--quadrants", action="store_true", help="with --mirror: also across a second plane"
    )
    group.add_argument("--point", help="on the plane or the axis; the origin by default", **VECTOR)
    group.add_argument("--axis", help="that parts turn about or meet in; Z by default", **VECTOR)
    return group


def add_symmetry_flags(parser: ArgumentParser) -> None:
    _add_shape_flags(parser, "Also flag what is not symmetric.").add_argument(
        "--symmetry-tolerance",
        type=distance,
        metavar="T",
        help=f"how far off a counterpart may be; --tolerance, or else {SYMMETRY_TOLERANCE}",
    )


def add_symmetrize_flags(parser: ArgumentParser) -> None:
    add_scene_files(parser)
    parser.add_argument(
        "--collection", metavar="NAME", help="the source; by default, all that have copies"
    )
    group = _add_shape_flags(parser, "Each defaults to what the collection remembers.", "--normal")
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
        "--no-share-meshes",
        action="store_const",
        const=False,
        dest="share_meshes",
        help="mirror a symmetric mesh too, with its texture",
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


def symmetry_to_check(arguments: Namespace) -> Symmetry | None:
    given = _shape_given(arguments)
    if "symmetry" not in given and (given or arguments.symmetry_tolerance is not None):
        raise SpiritLevelError(
            "--point, --axis and --symmetry-tolerance need --mirror or --rotation"
        )
    return _completed(given) if given else None


def add_asymmetries(report: FileReport, arguments: Namespace, level: Scene | None) -> None:
    """`level` is None for the scene that Blender has open."""
    if not (symmetry := symmetry_to_check(arguments)):
        return
    tolerances = arguments.symmetry_tolerance, arguments.tolerance, SYMMETRY_TOLERANCE
    tolerance = next(value for value in tolerances if value is not None)
    if level:
        report.findings += flat_asymmetries(level, symmetry, tolerance)
    else:
        from .scene_symmetry import add_scene_asymmetries  # It imports bpy.

        add_scene_asymmetries(report, symmetry, tolerance)


def symmetrize(arguments: Namespace, console: Console) -> int:
    given, output = _shape_given(arguments), arguments.output
    if "symmetry" in given:
        _completed(given)  # Refuses a bad one before Blender starts.
    ways = {key: getattr(arguments, key) for key in ("forward", "share_meshes", "keep_modifiers")}
    given |= {key: value for key, value in ways.items() if value is not None}
    check_scene_output(arguments)
    is_gltf, stays_gltf = (p.suffix.lower() in GLTF_SUFFIXES for p in (arguments.file, output))
    with opened(arguments.file, console) as scenes:
        from .scene_symmetry import symmetrize_scene  # It imports bpy.

        before = read_document(arguments.file) if is_gltf and stays_gltf else None
        update = symmetrize_scene(arguments.collection, given, arguments.team, is_gltf)
        scenes.save_scene(output)
    tell_notes(console, update.notes)
    lost = before and tell_losses(console, before, output, "symmetrize needs a scene")
    console.write(f"{update.summary}, and wrote {output}\n")
    return CLEAN if update.is_exact and not lost else FINDINGS
