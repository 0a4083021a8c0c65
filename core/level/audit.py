"""Faults of a transform that engines handle badly, and the ancestor that causes each."""

from collections.abc import Iterator, Sequence
from math import degrees
from typing import NamedTuple

from ..linalg import Matrix, is_finite
from ..tolerances import SKEW_TOLERANCE, ZERO_SCALE
from ..trs import Decomposition, decompose_affine
from .findings import Finding


class Link(NamedTuple):
    """An object in a chain of parents, with its matrix relative to the next one up."""

    name: str
    local: Matrix


def audit_transform(
    world: Matrix, lineage: Sequence[Link], instancer: str = ""
) -> Iterator[Finding]:
    """`lineage` starts with the object and ends with its root."""
    name = lineage[0].name
    label = f'"{instancer} > {name}"' if instancer else f'"{name}"'

    def finding(code: str, message: str, culprit: str, **details: float) -> Finding:
        return Finding(
            code, (instancer or name,), f"{label} {message}", {"culprit": culprit, **details}
        )

    broken = [link.name for link in lineage if not is_finite(link.local)]
    if broken:
        yield finding(
            "zero_scale", f'has no place: "{broken[-1]}" holds NaN or infinity', broken[-1]
        )
        return
    placed = decompose_affine(world)
    own, *above = parts = [decompose_affine(link.local) for link in lineage]
    ancestors = list(zip((link.name for link in lineage[1:]), above, strict=True))

    if is_flat(own) or is_flat(placed):
        culprit = next(
            (link.name for link, p in zip(lineage, parts, strict=True) if is_flat(p)), name
        )
        cause = "has a scale of zero" if culprit == name else f'is flattened by "{culprit}"'
        yield finding("zero_scale", cause, culprit)
        return
    if own.mirrored:
        cancelled = "" if placed.mirrored else ", which undoes a mirrored parent"
        yield finding("mirrored", f"has a negative scale{cancelled}", name)
    elif placed.mirrored:
        culprit = next((other for other, p in ancestors if p.mirrored), name)
        yield finding("mirrored", f'is mirrored by the negative scale of "{culprit}"', culprit)
    if own.sheared or placed.sheared:
        culprit = next((other for other, p in ancestors if is_stretched(p)), name)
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
