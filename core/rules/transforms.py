"""Faults of a transform that engines handle badly, and the ancestor that causes each."""

from collections.abc import Iterator, Sequence
from functools import partial, reduce
from itertools import takewhile
from math import degrees, isfinite
from typing import NamedTuple

from ..maths.linalg import Matrix, Vec3, is_finite
from ..maths.tolerances import SKEW_TOLERANCE, ZERO_SCALE
from ..maths.trs import Decomposition, decompose_affine
from ..progress import Steps
from ..scene.collider import PART_SEPARATOR
from ..scene.findings import Finding
from ..scene.node import Node
from ..scene.scene import Source
from .level import Level
from .rule import Need, Rule


class Link(NamedTuple):
    """An object in a chain of parents, with its matrix relative to the next one up."""

    name: str
    local: Matrix
    scale: Vec3 | None = None
    """As it is stored."""


class Culprits(NamedTuple):
    """Of a chain of parents, the nearest with each fault; and the highest that holds NaN."""

    broken: str | None = None
    flat: str | None = None
    mirrored: str | None = None
    stretched: str | None = None

    def with_child(self, link: Link) -> "Culprits":
        if self.broken is not None:
            return self
        if not is_finite(link.local):
            return Culprits(link.name)
        parts = decompose_affine(link.local)
        return Culprits(
            None,
            link.name if is_flat(parts) else self.flat,
            link.name if parts.mirrored else self.mirrored,
            link.name if is_stretched(parts) else self.stretched,
        )


def audit_transform(
    world: Matrix, lineage: Sequence[Link], instancer: str = ""
) -> Iterator[Finding]:
    """`lineage` starts with the object and ends with its root."""
    above = reduce(Culprits.with_child, lineage[:0:-1], Culprits())
    return audit_link(world, lineage[0], above, instancer)


def audit_link(
    world: Matrix, link: Link, above: Culprits, instancer: str = ""
) -> Iterator[Finding]:
    """`audit_transform` for many objects, which then share what is known of their parents."""
    name = link.name
    label = f'"{instancer} > {name}"' if instancer else f'"{name}"'

    def finding(code: str, message: str, culprit: str, **details: float) -> Finding:
        return Finding(
            code, (instancer or name,), f"{label} {message}", {"culprit": culprit, **details}
        )

    if above.broken is not None or not is_finite(link.local):
        culprit = above.broken or name
        yield finding("zero_scale", f'has no place: "{culprit}" holds NaN or infinity', culprit)
        return
    own, placed = decompose_affine(link.local), decompose_affine(world)
    if is_flat(own) or is_flat(placed):
        culprit = name if is_flat(own) else above.flat or name
        cause = "has a scale of zero" if culprit == name else f'is flattened by "{culprit}"'
        yield finding("zero_scale", cause, culprit)
        return
    if own.mirrored:
        cancelled = "" if placed.mirrored else ", which undoes a mirrored parent"
        yield finding("mirrored", f"has a negative scale{cancelled}", name)
    elif placed.mirrored:
        culprit = above.mirrored or name
        yield finding("mirrored", f'is mirrored by the negative scale of "{culprit}"', culprit)
    elif link.scale and min(link.scale) < 0:
        yield finding("mirrored", "has a negative scale on two axes, which is a half turn", name)
    if own.sheared or placed.sheared:
        culprit = above.stretched or name
        skew = degrees(placed.skew if placed.sheared else own.skew)
        where = "" if placed.sheared else " in its local matrix, which exporters drop,"
        cause = "its parent inverse" if culprit == name else f'the non-uniform scale of "{culprit}"'
        message = f"has {skew:.4g}° of skew{where} from {cause}"
        yield finding("sheared", message, culprit, skew_degrees=skew)


def is_flat(parts: Decomposition) -> bool:
    return min(map(abs, parts.scale)) < ZERO_SCALE


def is_stretched(parts: Decomposition) -> bool:
    """Whether a turned child would be sheared by it."""
    lengths = list(map(abs, parts.scale))
    return parts.sheared or max(lengths) - min(lengths) > SKEW_TOLERANCE * max(lengths) / 4


def is_square(matrix: Matrix) -> bool:
    """A quick way to clear nearly all matrices: they are not flat, sheared or mirrored."""
    (a, b, c, x), (d, e, f, y), (g, h, i, z) = matrix[:3]
    first, second, third = a * a + d * d + g * g, b * b + e * e + h * h, c * c + f * f + i * i
    lean = SKEW_TOLERANCE**2 / 4
    return (
        min(first, second, third) > 4 * ZERO_SCALE**2
        and (a * b + d * e + g * h) ** 2 < lean * first * second
        and (a * c + d * f + g * i) ** 2 < lean * first * third
        and (b * c + e * f + h * i) ** 2 < lean * second * third
        and a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g) > 0
        and isfinite(x + y + z)
    )


def transform_faults(level: Level) -> list[Finding]:
    if not _IS_EXPORTED.is_met(level):
        return []
    culprits: dict[Node | None, Culprits] = {None: Culprits()}
    codes: dict[str, set[str]] = {}
    findings = []
    for node in level.nodes:
        is_sound = is_square(node.world) and (node.local is node.world or is_square(node.local))
        if is_sound and min(node.scale or (1,)) > 0:
            continue
        unknown = takewhile(lambda link: link not in culprits, node.lineage())
        for link in reversed([*unknown]):
            culprits[link] = culprits[link.parent].with_child(_link(link))
        instancer = node.name if node.part else ""
        for finding in audit_link(node.world, _link(node), culprits[node.parent], instancer):
            if level.scene.source is Source.GLTF:
                message = finding.message.replace("its parent inverse", "its own matrix")
                finding = finding._replace(message=message)
            # What an instancer does to all its content is said once, of the instancer.
            # And a collider is one thing with the prop that passes its fault on.
            is_passed_on = finding.details["culprit"] != _link(node).name
            if (
                is_passed_on
                and _only_collides(node)
                and finding.code in codes.get(_above(node), ())
            ):
                continue
            if finding.code not in codes.get(instancer, ()):
                findings.append(finding._replace(nodes=(node,)))
            if not instancer:
                codes.setdefault(node.name, set()).add(finding.code)
    return findings


def _only_collides(node: Node) -> bool:
    return bool(node.colliders) and not (node.drawing and node.drawing.is_shown)


def _above(node: Node) -> str:
    return node.parent.name if node.parent else ""


def _link(node: Node) -> Link:
    return Link(node.part.rpartition(PART_SEPARATOR)[2] or node.name, node.local, node.scale)


def _find(code: str, level: Level) -> Steps[list[Finding]]:
    yield 1.0
    return [finding for finding in level.shared(transform_faults) if finding.code == code]


_IS_EXPORTED = Need(
    lambda level: level.scene.source in (Source.BLENDER, Source.GLTF),
    "it is no Blender scene or glTF file",
)
MIRRORED = Rule(
    "mirrored",
    "Negative Scale",
    ("mirrored", "mirrored"),
    partial(_find, "mirrored"),
    finds="An object under a negative scale.",
    why="Engines may draw it inside out, and refuse or misplace its collider.",
    example="A wall that was flipped with S, X, -1.",
    remedy="Press Repair, or run `spirit-level repair`.",
    needs=(_IS_EXPORTED,),
)
SHEARED = Rule(
    "sheared",
    "Shear",
    ("sheared", "sheared"),
    partial(_find, "sheared"),
    finds="An object whose axes are no longer square.",
    why="Exporters and engines drop the shear, so it arrives in another shape.",
    example="A turned crate whose parent is stretched along one axis.",
    remedy="Press Repair, or run `spirit-level repair`.",
    needs=(_IS_EXPORTED,),
)
ZERO_SCALED = Rule(
    "zero_scale",
    "Zero Scale",
    ("zero scale", "zero scales"),
    partial(_find, "zero_scale"),
    finds="An object that a scale of zero flattens, or whose transform holds NaN.",
    why="It vanishes or turns black, and physics engines log errors about it.",
    example="A floor that was flattened with S, Z, 0 in Object Mode.",
    remedy="Set the scale back to 1, and flatten the mesh in Edit Mode.",
    needs=(_IS_EXPORTED,),
)
TRANSFORM_CODES = (MIRRORED.code, SHEARED.code, ZERO_SCALED.code)
