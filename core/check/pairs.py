"""Overlaps, gaps and steps among named colliders, less the pairs that the level's rules excuse."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain

from ..flat.broad_phase import candidate_pairs
from ..flat.overlaps import OverlapKind, overlap_boxes, overlaps_among, pair_limit
from ..flat.predicates import grown
from ..flat.queries import measure
from ..progress import Steps, finish, in_batches, portion
from ..rules.step import step_search
from ..solid.overlap import shared_extent, solid_overlap
from .findings import Collider, Finding
from .settings import NamePairs, Rules

# Flat shapes this near along the normal, as a share of their size, differ only in drawing order.
_DRAWING_ORDER = 0.1

_Pairs = Iterable[tuple[int, int]]
_Find = Callable[[_Pairs], Iterator[Finding]]
Watch = Callable[[Sequence[Collider], _Pairs], _Pairs]
"""Passes on the pairs that are about to be tested, one at a time."""


def name_pairs(pairs: Iterable[Sequence[str]]) -> NamePairs:
    return frozenset((min(a, b), max(a, b)) for a, b in pairs)


ENGINE_RULES = ("ignore_same_body", "ignore_areas", "ignore_masked")
"""The rules by which a physics engine itself lets shapes overlap."""


def check_colliders(
    colliders: Iterable[Collider], rules: Rules, y_down: bool = False
) -> tuple[list[Finding], str]:
    """The findings, and a warning if they stop at the limit."""
    return finish(checking_colliders(colliders, rules, y_down))


def checking_colliders(
    colliders: Iterable[Collider], rules: Rules, y_down: bool = False, watch: Watch | None = None
) -> Steps[tuple[list[Finding], str]]:
    """`check_colliders`, with progress."""
    ordered = sorted(colliders, key=collider_order)
    shapes = [collider.shape for collider in ordered]
    boxes = overlap_boxes(shapes, rules.tolerance, rules.allowance)
    searches: list[tuple[_Find, _Pairs]] = [
        (partial(_overlaps, ordered, rules=rules), candidate_pairs(boxes))
    ]
    if rules.gap_width:
        boxes = [(*grown(shape.bounds, rules.gap_width / 2), i) for i, shape in enumerate(shapes)]
        searches.append((partial(_gaps, ordered, rules=rules), candidate_pairs(boxes)))
    if rules.step_height:
        searches.append(step_search(ordered, rules, y_down, partial(are_overlapping, rules=rules)))

    def test(find: _Find, pairs: _Pairs) -> Iterator[Finding]:
        return find(watch(ordered, pairs) if watch else pairs)

    limit, findings = pair_limit(len(ordered)), []
    for done, (find, pairs) in enumerate(searches):
        batches = in_batches(partial(test, find), pairs, limit + 1 - len(findings))
        findings += yield from portion(batches, done / len(searches), (done + 1) / len(searches))
    if len(findings) <= limit:
        return findings, ""
    return findings[:limit], f"stopped at the limit of {limit:,} pairs; fix these and check again"


def check_pair(a: Collider, b: Collider, rules: Rules) -> Finding | None:
    """What `check_colliders` would say of these two, but for steps."""
    pair = sorted((a, b), key=collider_order)
    gaps = _gaps(pair, [(0, 1)], rules) if rules.gap_width else ()
    return next(chain(_overlaps(pair, [(0, 1)], rules), gaps), None)


def are_overlapping(a: Collider, b: Collider, rules: Rules) -> bool:
    """Whether that is a finding."""
    return any(_overlaps((a, b), [(0, 1)], rules))


def collider_order(collider: Collider) -> tuple[str, str]:
    return collider.name, collider.part


def _unexcused(
    colliders: Sequence[Collider], pairs: Iterable[tuple[int, int]], rules: Rules
) -> Iterable[tuple[int, int]]:
    if not rules.excuses_any:
        return pairs
    return ((i, j) for i, j in pairs if not rules.excuses(colliders[i], colliders[j]))


def _overlaps(
    colliders: Sequence[Collider], pairs: Iterable[tuple[int, int]], rules: Rules
) -> Iterator[Finding]:
    pairs = _unexcused(colliders, pairs, rules)
    if colliders and colliders[0].solid:
        for pair in pairs:
            a, b = colliders[min(pair)], colliders[max(pair)]
            if (
                a.solid
                and b.solid
                and (hit := solid_overlap(a.solid, b.solid, rules.slack_between(a, b)))
            ):
                yield _overlap_finding(a, b, hit[1], *hit[0])
        return
    shapes = [collider.shape for collider in colliders]
    found = overlaps_among(shapes, pairs, rules.tolerance, rules.allowance)
    for first, second, depth, normal, point, kind in found:
        a, b = colliders[first], colliders[second]
        if kind is OverlapKind.DUPLICATE and not _at_one_height(a, b, rules):
            kind = OverlapKind.PARTIAL
        yield _overlap_finding(a, b, kind, depth, normal, point)


def _at_one_height(a: Collider, b: Collider, rules: Rules) -> bool:
    if not (a.span and b.span):
        return True
    slack = rules.slack(max(map(abs, a.span + b.span)))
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


def _gaps(
    colliders: Sequence[Collider], pairs: Iterable[tuple[int, int]], rules: Rules
) -> Iterator[Finding]:
    width = rules.gap_width
    for pair in _unexcused(colliders, pairs, rules):
        a, b = colliders[min(pair)], colliders[max(pair)]
        if a.solid and b.solid:
            found = shared_extent(a.solid, b.solid) > -width and a.solid.measure(b.solid, -width)
        else:
            found = measure(a.shape, b.shape, -width)
        if found and rules.slack_between(a, b) < -found[0] < width:
            depth, normal, point = found
            message = f'"{a.label}" and "{b.label}" leave a gap of {-depth:.4g}'
            details = {"width": -depth, "normal": normal, "point": point}
            yield Finding("gap", (a.name, b.name), message, details, (a, b))
