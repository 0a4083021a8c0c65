"""Overlaps and gaps among named colliders, less the pairs that the level's rules excuse."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from ..collision.broad_phase import candidate_pairs
from ..collision.overlaps import Overlap, overlap_boxes, overlaps_among, pair_limit
from ..collision.predicates import extent, grown
from ..collision.queries import measure
from ..tolerances import DEFAULT_TOLERANCE
from .findings import Collider, Finding

NamePairs = frozenset[tuple[str, str]]
"""Each pair in sorted order."""


def name_pairs(pairs: Iterable[Sequence[str]]) -> NamePairs:
    return frozenset((min(a, b), max(a, b)) for a, b in pairs)


class Rules(NamedTuple):
    tolerance: float = DEFAULT_TOLERANCE
    allowance: float = 0.0
    """Added to the tolerance per unit of distance from the origin."""
    gap_width: float = 0.0
    """Cracks narrower than this are findings. Zero looks for none."""
    ignore_same_body: bool = False
    ignore_apart: bool = False
    """Whether to excuse pairs that share no depth along the plane's normal."""
    allowed_layers: NamePairs = frozenset()
    accepted: NamePairs = frozenset()

    def excuses(self, a: Collider, b: Collider) -> bool:
        return (
            (self.ignore_same_body and a.body == b.body != "")
            or (min(a.layer, b.layer), max(a.layer, b.layer)) in self.allowed_layers
            or (min(a.name, b.name), max(a.name, b.name)) in self.accepted
            or (self.ignore_apart and self._apart(a, b))
        )

    def slack(self, distance_from_origin: float) -> float:
        return self.tolerance + self.allowance * distance_from_origin

    def _apart(self, a: Collider, b: Collider) -> bool:
        if not (a.span and b.span):
            return False
        slack = self.slack(max(map(abs, a.span + b.span)))
        shared = min(a.span[1], b.span[1]) - max(a.span[0], b.span[0])
        # A solid that stands on another is apart from it; a flat shape meets all that it touches.
        solid = min(a.span[1] - a.span[0], b.span[1] - b.span[0]) > slack
        return shared <= slack if solid else shared < -slack


def check_colliders(colliders: Iterable[Collider], rules: Rules) -> tuple[list[Finding], str]:
    """The findings, and a warning if they stop at the limit."""
    ordered = sorted(colliders, key=collider_order)
    shapes = [collider.shape for collider in ordered]
    pairs = candidate_pairs(overlap_boxes(shapes, rules.tolerance, rules.allowance))
    found = _overlaps(ordered, pairs, rules)
    if rules.gap_width:
        boxes = [(*grown(shape.bounds, rules.gap_width / 2), i) for i, shape in enumerate(shapes)]
        found = chain(found, _gaps(ordered, candidate_pairs(boxes), rules))
    limit = pair_limit(len(ordered))
    findings = list(islice(found, limit + 1))
    if len(findings) <= limit:
        return findings, ""
    return findings[:limit], f"stopped at the limit of {limit:,} pairs; fix these and check again"


def check_pair(a: Collider, b: Collider, rules: Rules) -> Finding | None:
    """What `check_colliders` would say of these two."""
    pair = sorted((a, b), key=collider_order)
    gaps = _gaps(pair, [(0, 1)], rules) if rules.gap_width else ()
    return next(chain(_overlaps(pair, [(0, 1)], rules), gaps), None)


def collider_order(collider: Collider) -> tuple[str, str]:
    return collider.name, collider.part


def _unexcused(
    colliders: Sequence[Collider], pairs: Iterable[tuple[int, int]], rules: Rules
) -> Iterable[tuple[int, int]]:
    if not (rules.ignore_same_body or rules.ignore_apart or rules.allowed_layers or rules.accepted):
        return pairs
    return ((i, j) for i, j in pairs if not rules.excuses(colliders[i], colliders[j]))


def _overlaps(
    colliders: Sequence[Collider], pairs: Iterable[tuple[int, int]], rules: Rules
) -> Iterator[Finding]:
    shapes = [collider.shape for collider in colliders]
    pairs = _unexcused(colliders, pairs, rules)
    for found in overlaps_among(shapes, pairs, rules.tolerance, rules.allowance):
        yield _overlap_finding(colliders[found.first], colliders[found.second], found)


def _overlap_finding(a: Collider, b: Collider, found: Overlap) -> Finding:
    if found.kind == "duplicate":
        message = f'"{a.label}" and "{b.label}" are the same shape in the same place'
    elif found.kind == "contained":
        a_size, b_size = (x1 - x0 + y1 - y0 for x0, y0, x1, y1 in (a.shape.bounds, b.shape.bounds))
        inner, outer = (a, b) if a_size < b_size else (b, a)
        message = f'"{inner.label}" lies inside "{outer.label}", {found.depth:.4g} deep'
    else:
        message = f'"{a.label}" and "{b.label}" overlap by {found.depth:.4g}'
    details = {
        "kind": found.kind.value,
        "depth": found.depth,
        "normal": found.normal,
        "point": found.point,
    }
    return Finding("overlap", (a.name, b.name), message, details, (a, b))


def _gaps(
    colliders: Sequence[Collider], pairs: Iterable[tuple[int, int]], rules: Rules
) -> Iterator[Finding]:
    for pair in _unexcused(colliders, pairs, rules):
        a, b = colliders[min(pair)], colliders[max(pair)]
        found = measure(a.shape, b.shape, -rules.gap_width)
        slack = rules.slack(max(extent(a.shape.bounds), extent(b.shape.bounds)))
        if found and slack < -found[0] < rules.gap_width:
            depth, normal, point = found
            message = f'"{a.label}" and "{b.label}" leave a gap of {-depth:.4g}'
            details = {"width": -depth, "normal": normal, "point": point}
            yield Finding("gap", (a.name, b.name), message, details, (a, b))
