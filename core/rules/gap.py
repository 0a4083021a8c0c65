"""Cracks between colliders that were meant to touch."""

from collections.abc import Iterator, Sequence
from functools import partial

from ..flat.queries import measure
from ..progress import Steps
from ..scene.collider import Collider
from ..scene.findings import Finding
from ..scene.settings import Settings
from ..solid.overlap import shared_extent
from .floors import floor_notes, floor_pairs, sign, top_of
from .geometry import grown_box, reaches
from .level import Level
from .pairs import Pairs, Search, near_pairs, unexcused
from .rule import COLLIDERS, Option, Rule


def _find(level: Level) -> Steps[list[Finding]]:
    settings, colliders = level.settings, level.colliders
    if settings.gap_width:
        return (yield from level.search(_search(colliders, settings, level.scene.upward)))
    settings = settings._replace(gap_width=level.floor_margin, ignore_same_body=False)
    pairs = (p for p in level.shared(floor_pairs) if not _are_flush(level, *p))
    search = Search(partial(gaps, colliders, settings=settings), pairs)
    found = yield from level.search(search)
    return floor_notes(finding for finding in found if _is_open_crack(level, finding))


def _are_flush(level: Level, first: int, second: int) -> bool:
    """As nearly all floors lie, which spares measuring them."""
    a, b = level.colliders[first], level.colliders[second]
    p, q = a.shape.bounds, b.shape.bounds
    half = len(p) // 2
    shared = min(min(p[i + half] - q[i], q[i + half] - p[i]) for i in range(half))
    return abs(shared) <= level.settings.slack_between(a, b)


def _is_open_crack(level: Level, finding: Finding) -> bool:
    """Whether it runs down between the two, and nothing else fills or covers it."""
    up, width = abs(level.scene.upward), finding.details["width"]
    if abs(finding.details["normal"][up]) > 0.5:
        return False
    point = [*finding.details["point"]]
    point[up] = max((top_of(level, c) for c in finding.pair), key=lambda top: -sign(level) * top)
    return not any(
        level.is_scenery(other)
        and all(other is not own for own in finding.pair)
        and reaches(other, point, width / 2)
        for other in level.near(grown_box((*point, *point), width))
    )


def _search(colliders: Sequence[Collider], settings: Settings, _upward: int) -> Search | None:
    if not settings.gap_width:
        return None
    pairs = near_pairs([collider.shape.bounds for collider in colliders], settings.gap_width)
    return Search(partial(gaps, colliders, settings=settings), pairs)


def gaps(colliders: Sequence[Collider], pairs: Pairs, settings: Settings) -> Iterator[Finding]:
    width = settings.gap_width
    for pair in unexcused(colliders, pairs, settings):
        a, b = colliders[min(pair)], colliders[max(pair)]
        if a.solid and b.solid:
            found = shared_extent(a.solid, b.solid) > -width and a.solid.gap(b.solid, width)
        else:
            found = measure(a.shape, b.shape, -width)
        if found and settings.slack_between(a, b) < -found[0] < width:
            depth, normal, point = found
            message = f'"{a.label}" and "{b.label}" leave a gap of {-depth:.4g}'
            details = {"width": -depth, "normal": normal, "point": point}
            yield Finding("gap", (a.name, b.name), message, details, (a, b))


GAP = Rule(
    "gap",
    "Gaps",
    ("gap", "gaps"),
    _find,
    finds="A crack between two floors; with a width, between any two colliders.",
    why="Rays, shots and small things fall through it.",
    example="Two floor tiles that are 5 mm apart.",
    remedy="Snap one of them to the other.",
    severity_note="a note unless you give the width",
    needs=(COLLIDERS,),
    options=(Option("gap_width", "gaps", "Gaps", "flag all narrower cracks; 0 for none"),),
    search=_search,
)
