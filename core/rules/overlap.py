"""Two colliders that reach into each other."""

from collections.abc import Iterator, Sequence
from functools import partial

from ..check.findings import Finding
from ..check.settings import Settings
from ..flat.broad_phase import candidate_pairs
from ..flat.overlaps import OverlapKind, overlap_boxes, overlaps_among
from ..progress import Steps
from ..scene.collider import Collider
from ..solid.overlap import solid_overlap
from .level import Level
from .pairs import Pairs, Search, near_pairs, unexcused
from .rule import COLLIDERS, Option, Rule

# Flat shapes this near along the normal, as a share of their size, differ only in drawing order.
_DRAWING_ORDER = 0.1


def _find(level: Level) -> Steps[list[Finding]]:
    return level.search(_search)


def _search(colliders: Sequence[Collider], settings: Settings, _upward: int) -> Search:
    shapes = [collider.shape for collider in colliders]
    if colliders and colliders[0].solid:
        # Flat solids overlap their duplicates at no depth at all.
        pairs = near_pairs([shape.bounds for shape in shapes], settings.tolerance + 1e-12)
    else:
        pairs = candidate_pairs(overlap_boxes(shapes, settings.tolerance, settings.allowance))
    return Search(partial(overlaps, colliders, settings=settings), pairs)


def are_overlapping(a: Collider, b: Collider, settings: Settings) -> bool:
    """Whether that is a finding."""
    return any(overlaps((a, b), [(0, 1)], settings))


def overlaps(colliders: Sequence[Collider], pairs: Pairs, settings: Settings) -> Iterator[Finding]:
    pairs = unexcused(colliders, pairs, settings)
    if colliders and colliders[0].solid:
        for pair in pairs:
            a, b = colliders[min(pair)], colliders[max(pair)]
            if (
                a.solid
                and b.solid
                and (hit := solid_overlap(a.solid, b.solid, settings.slack_between(a, b)))
            ):
                yield _overlap_finding(a, b, hit[1], *hit[0])
        return
    shapes = [collider.shape for collider in colliders]
    found = overlaps_among(shapes, pairs, settings.tolerance, settings.allowance)
    for first, second, depth, normal, point, kind in found:
        a, b = colliders[first], colliders[second]
        if kind is OverlapKind.DUPLICATE and not _at_one_height(a, b, settings):
            kind = OverlapKind.PARTIAL
        yield _overlap_finding(a, b, kind, depth, normal, point)


def _at_one_height(a: Collider, b: Collider, settings: Settings) -> bool:
    if not (a.span and b.span):
        return True
    slack = settings.slack(max(map(abs, a.span + b.span)))
    flat = max(a.span[1] - a.span[0], b.span[1] - b.span[0]) <= slack
    apart = max(abs(a.span[0] - b.span[0]), abs(a.span[1] - b.span[1]))
    return apart <= slack + _DRAWING_ORDER * a.size * flat


def _overlap_finding(
    a: Collider, b: Collider, kind: OverlapKind, depth: float, normal: object, point: object
) -> Finding:
    if kind is OverlapKind.DUPLICATE:
        message = f'"{a.label}" and "{b.label}" are the same shape in the same place'
    elif kind is OverlapKind.CONTAINED:
        inner, outer = (a, b) if a.size < b.size else (b, a)
        message = f'"{inner.label}" lies inside "{outer.label}", {depth:.4g} deep'
    else:
        message = f'"{a.label}" and "{b.label}" overlap by {depth:.4g}'
    details = {"kind": kind.value, "depth": depth, "normal": normal, "point": point}
    return Finding("overlap", (a.name, b.name), message, details, (a, b))


OVERLAP = Rule(
    "overlap",
    "Overlapping Colliders",
    ("overlap", "overlaps"),
    _find,
    finds="Two bodies or tile layers whose colliders reach into each other.",
    why="Bodies that start inside each other jump apart. Scenery in scenery does no harm.",
    example="A crate that is pushed into another.",
    remedy="Move one of them, or accept the pair.",
    severity_note="a note between two pieces of scenery in 3D, in Godot or in Tiled",
    needs=(COLLIDERS,),
    options=(Option("tolerance", "tolerance", "Tolerance", "depth that still counts as touching"),),
    search=_search,
)
