"""Cracks between colliders that were meant to touch."""

from collections.abc import Iterator, Sequence
from functools import partial

from ..check.findings import Finding
from ..check.settings import Settings
from ..flat.queries import measure
from ..progress import Steps
from ..scene.collider import Collider
from ..solid.overlap import shared_extent
from .level import Level
from .pairs import Pairs, Search, near_pairs, unexcused
from .rule import COLLIDERS, Option, Rule


def _find(level: Level) -> Steps[list[Finding]]:
    return level.search(_search)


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
            found = shared_extent(a.solid, b.solid) > -width and a.solid.measure(b.solid, -width)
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
