"""Two colliders that reach into each other."""

from collections.abc import Container, Hashable, Iterator, Sequence
from functools import partial
from typing import Any

from ..flat.broad_phase import candidate_pairs
from ..flat.overlaps import OverlapKind, overlap_boxes, overlaps_among
from ..maths.linalg import Vec3
from ..progress import Steps
from ..scene.collider import Collider
from ..scene.findings import Finding, Severity
from ..scene.node import Node, Role
from ..scene.scene import Source
from ..scene.settings import Settings
from ..solid.overlap import solid_overlap
from .characters import is_scripted_figure
from .level import Level
from .pairs import Pairs, Search, near_pairs, unexcused
from .rule import COLLIDERS, Option, Rule

# Flat shapes this near along the normal, as a share of their size, differ only in drawing order.
_DRAWING_ORDER = 0.1
# In metres: how far physics pushes a body out of scenery, and out of another, with nobody noticing.
_UNSEEN_PUSH, _UNSEEN_JUMP = 0.125, 0.1


def _find(level: Level) -> Steps[list[Finding]]:
    colliders = level.colliders
    search = _search(colliders, level.settings, level.scene.upward)
    if level.settings.all_pairs:
        return [_weighed(level, finding) for finding in (yield from level.search(search))]
    deepest: dict[Hashable, Finding] = {}

    def find(pairs: Pairs) -> Iterator[Finding]:
        for finding in search.find(_unsettled(level, pairs, deepest)):
            key = _bodies(*finding.pair), level.excuses(finding)
            if (known := deepest.get(key)) is None:
                yield finding
            if known is None or finding.details["depth"] > known.details["depth"]:
                deepest[key] = finding

    yield from level.search(Search(find, search.pairs))
    told = level.told("stuck") | level.told("collider_off")
    return [
        _weighed(level, finding)
        for finding in deepest.values()
        if not any(told.intersection(node.lineage()) for node in level.nodes_of(finding))
    ]


def _is_cell(collider: Collider) -> bool:
    return bool(collider.place and collider.place.cell)


def _bodies(*pair: Collider) -> Hashable:
    return frozenset((c.layer,) if _is_cell(c) else c.body or c.label for c in pair)


def _unsettled(level: Level, pairs: Pairs, found: Container[Hashable]) -> Pairs:
    """Two layers may share thousands of cells, and the first says it all."""
    colliders, is_cell = level.colliders, level.is_cell
    for i, j in pairs:
        if is_cell[i] and is_cell[j]:
            a, b = colliders[i], colliders[j]
            if a.place is b.place or (found and (_bodies(a, b), False) in found):
                continue
        yield i, j


def _weighed(level: Level, finding: Finding) -> Finding:
    """Levels are built by sinking scenery into scenery, but for flat ones that feed an export."""
    scene = level.scene
    if not (scene.is_solid or scene.source in (Source.GODOT, Source.TILED)):
        return finding
    loose = [collider for collider in finding.pair if not level.is_scenery(collider)]
    unseen = _UNSEEN_PUSH if len(loose) == 1 else _UNSEEN_JUMP
    is_felt = loose and round(finding.details["depth"] / scene.metre, 3) >= unseen
    is_felt = is_felt and not any(collider.physics.one_way for collider in finding.pair)
    is_felt = is_felt and not any(is_scripted_figure(level, collider) for collider in loose)
    if is_felt and not level.shared(_alternatives).issuperset(map(level.body_of, finding.pair)):
        return finding
    return finding._replace(severity=Severity.NOTE)


def _alternatives(level: Level) -> set[Node]:
    """Several kinds of body on the very same spot are there for a script to choose from."""
    spots: dict[Vec3, list[Node]] = {}
    for node in level.nodes:
        if node.is_body and node.role is Role.MOVING and level.scene.source is Source.GODOT:
            spots.setdefault(node.position, []).append(node)
    mixed = (spot for spot in spots.values() if len({(n.kind, n.prefab) for n in spot}) > 1)
    return {node for spot in mixed for node in spot}


def _search(colliders: Sequence[Collider], settings: Settings, _upward: int) -> Search:
    shapes = [collider.shape for collider in colliders]
    if colliders and colliders[0].solid:
        # Flat solids overlap their duplicates at no depth at all.
        pairs = near_pairs([shape.bounds for shape in shapes], settings.tolerance + 1e-12)
    else:
        pairs = candidate_pairs(overlap_boxes(shapes, settings.tolerance, settings.allowance))
    return Search(partial(_overlaps, colliders, shapes, settings), pairs)


def are_overlapping(a: Collider, b: Collider, settings: Settings) -> bool:
    """Whether that is a finding."""
    return any(overlaps((a, b), [(0, 1)], settings))


def overlaps(colliders: Sequence[Collider], pairs: Pairs, settings: Settings) -> Iterator[Finding]:
    return _overlaps(colliders, [collider.shape for collider in colliders], settings, pairs)


def _overlaps(
    colliders: Sequence[Collider], shapes: Sequence[Any], settings: Settings, pairs: Pairs
) -> Iterator[Finding]:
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
    "Overlaps",
    ("overlap", "overlaps"),
    _find,
    finds="Two bodies or tile layers whose colliders reach into each other.",
    why="Bodies that start inside each other jump apart. Scenery in scenery does no harm.",
    example="A crate that is pushed into another.",
    remedy="Move one of them, or accept the pair.",
    severity_note="in 3D, Godot and Tiled, a note between two pieces of scenery, "
    "for scripted characters but the player, and where a body is under about 10 cm in",
    needs=(COLLIDERS,),
    options=(Option("tolerance", "tolerance", "Tolerance", "depth that still counts as touching"),),
    search=_search,
)
