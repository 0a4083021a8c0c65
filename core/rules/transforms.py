"""Faults of a transform that engines handle badly, and the ancestor that causes each."""

from collections.abc import Iterator, Sequence
from functools import partial, reduce
from math import degrees
from typing import NamedTuple

from ..check.findings import Finding
from ..maths.linalg import Matrix, is_finite
from ..maths.tolerances import SKEW_TOLERANCE, ZERO_SCALE
from ..maths.trs import Decomposition, decompose_affine
from ..progress import Steps
from .level import Level
from .rule import Rule


class Link(NamedTuple):
    """An object in a chain of parents, with its matrix relative to the next one up."""

    name: str
    local: Matrix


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


def _find(code: str, level: Level) -> Steps[list[Finding]]:
    yield 1.0
    return [finding for finding in level.scene.problems if finding.code == code]


TRANSFORM_RULES = tuple(
    Rule(c, c, (c, c), partial(_find, c), "", "", "", "")
    for c in ("mirrored", "sheared", "zero_scale")
)
TRANSFORM_CODES = tuple(rule.code for rule in TRANSFORM_RULES)
