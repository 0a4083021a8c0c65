"""The plain question about pairs of colliders, which Flag Overlaps asks and Live keeps current."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain

from ..flat.overlaps import pair_limit
from ..progress import Steps, finish, in_batches, portion
from ..rules.gap import gaps
from ..rules.overlap import overlaps
from ..rules.pairs import Pairs, Search, collider_order
from ..rules.registry import RULES
from ..scene.collider import Collider
from ..scene.findings import Finding
from ..scene.settings import Settings

Watch = Callable[[Sequence[Collider], Pairs], Pairs]
"""Passes on the pairs that are about to be tested, one at a time."""


def check_colliders(
    colliders: Iterable[Collider], settings: Settings, y_down: bool = False
) -> tuple[list[Finding], str]:
    """The findings, and a warning if they stop at the limit."""
    return finish(checking_colliders(colliders, settings, y_down))


def checking_colliders(
    colliders: Iterable[Collider],
    settings: Settings,
    y_down: bool = False,
    watch: Watch | None = None,
    up: int = 2,
) -> Steps[tuple[list[Finding], str]]:
    """`check_colliders`, with progress. `up` is the upward axis of solids."""
    ordered = sorted(colliders, key=collider_order)
    if not (ordered and ordered[0].solid):
        up = -1 if y_down else 1
    asked = (rule.search(ordered, settings, up) for rule in RULES.values() if rule.search)
    searches = [search for search in asked if search]

    def test(search: Search, pairs: Pairs) -> Iterator[Finding]:
        return search.find(watch(ordered, pairs) if watch else pairs)

    limit, findings = pair_limit(len(ordered)), []
    for done, search in enumerate(searches):
        batches = in_batches(partial(test, search), search.pairs, limit + 1 - len(findings))
        findings += yield from portion(batches, done / len(searches), (done + 1) / len(searches))
    if len(findings) <= limit:
        return findings, ""
    return findings[:limit], f"stopped at the limit of {limit:,} pairs; fix these and check again"


def check_pair(a: Collider, b: Collider, settings: Settings) -> Finding | None:
    """What `check_colliders` would say of these two, but for steps."""
    pair = sorted((a, b), key=collider_order)
    cracks = gaps(pair, [(0, 1)], settings) if settings.gap_width else ()
    return next(chain(overlaps(pair, [(0, 1)], settings), cracks), None)
