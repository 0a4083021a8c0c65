"""Steps: ledges between colliders that touch, too low to be meant and high enough to stop a player.

A step lies between two floors, so it is looked for upwards only. One that another collider buries
is no finding, which makes this the one check that a third collider has a say in.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import Any

from ..check.findings import Collider, Finding
from ..check.settings import Rules
from ..flat.box_tree import build_tree, leaves_near, spatially_sorted
from ..flat.broad_phase import Box, candidate_pairs
from ..flat.ledges import FlatFloors, Ledge, Vector
from ..flat.predicates import Bounds, extent, grown
from ..maths.tolerances import FLOAT64_NOISE
from ..scene.physics import BodyKind
from ..solid.ledges import SolidFloors
from ..solid.overlap import shared_extent

Pairs = Iterable[tuple[int, int]]
Overlapping = Callable[[Collider, Collider], bool]
"""Whether the overlap of the two is a finding, which leaves no need for another."""
Near = Callable[[Bounds], Iterable[Collider]]
"""All colliders whose bounds meet a box."""


def step_search(
    colliders: Sequence[Collider],
    rules: Rules,
    y_down: bool,
    overlapping: Overlapping,
    near: Near | None = None,
) -> tuple[Callable[[Pairs], Iterator[Finding]], Iterator[tuple[int, int]]]:
    """What finds the steps among pairs of indices, and the pairs that could have one.

    With `near`, the colliders may be a few of a level's.
    """
    boxes: list[Box] = [
        (*grown(collider.shape.bounds, _slack(collider, rules)), index)
        for index, collider in enumerate(colliders)
        if collider.physics.kind is not BodyKind.AREA
    ]
    tree = cache(lambda: build_tree(spatially_sorted(boxes)))
    near = near or (lambda bounds: (colliders[leaf[4]] for leaf in leaves_near(tree(), bounds)))
    search = _Search(rules, y_down, near)

    def find(pairs: Pairs) -> Iterator[Finding]:
        for pair in pairs:
            a, b = colliders[min(pair)], colliders[max(pair)]
            ledge = search.ledge(a, b) or search.ledge(b, a)
            if ledge and not _is_excused(a, b, rules) and not overlapping(a, b):
                message = f'"{a.label}" and "{b.label}" leave a step of {ledge.height:.4g}'
                details = {"height": ledge.height, "normal": ledge.normal, "point": ledge.point}
                yield Finding("step", (a.name, b.name), message, details, (a, b))

    return find, candidate_pairs(boxes)


def step_reach(collider: Collider, rules: Rules) -> Bounds:
    """Where this collider has a say in a step, both colliders of the step meet this box."""
    return grown(collider.shape.bounds, 4 * (rules.step_height + _slack(collider, rules)))


def _slack(collider: Collider, rules: Rules) -> float:
    solid = collider.solid
    size = max(map(abs, solid.bounds)) if solid else extent(collider.shape.bounds)
    return rules.slack(size) + FLOAT64_NOISE * size


def _holds(box: Sequence[float], point: Vector, margin: float) -> bool:
    return all(box[axis] - margin <= at <= box[axis + 3] + margin for axis, at in enumerate(point))


def _is_excused(a: Collider, b: Collider, rules: Rules) -> bool:
    """Shapes that may overlap, as those of one body or one layer, stop a player all the same."""
    layers = rules.allowed_layers if a.layer != b.layer else frozenset()
    strict = rules._replace(ignore_same_body=False, ignore_masked=False, allowed_layers=layers)
    return strict.excuses(a, b)


class _Search:
    def __init__(self, rules: Rules, y_down: bool, near: Near) -> None:
        self._rules, self._y_down, self._near = rules, y_down, near
        self._unaccepted = rules._replace(accepted=frozenset(), accepted_parts=frozenset())
        self._known: dict[int, tuple[FlatFloors | SolidFloors, float]] = {}

    def ledge(self, lower: Collider, upper: Collider) -> Ledge | None:
        limit = self._rules.step_height
        if lower.solid and upper.solid and shared_extent(lower.solid, upper.solid) < -limit:
            return None
        (low, first_slack), (high, second_slack) = self._floors(lower), self._floors(upper)
        slack = max(first_slack, second_slack)
        if low.is_level and high.highest - low.lowest <= slack:  # As nearly all tiles are.
            return None
        touch = cache(lambda: low.touches(high, slack))
        for ledge in high.ledges_over(low, slack, limit):
            meet_at_foot = high.reaches(ledge.foot, slack) and low.reaches(ledge.foot, slack)
            if (meet_at_foot or touch()) and self._is_in_the_open(ledge, lower, upper, slack):
                return ledge
        return None

    def _floors(self, collider: Collider) -> tuple[Any, float]:
        """With its slack. The colliders of one check are all flat or all solid."""
        if id(collider) not in self._known:
            solid = collider.solid
            floors = SolidFloors(solid) if solid else FlatFloors(collider.shape, self._y_down)
            self._known[id(collider)] = floors, _slack(collider, self._rules)
        return self._known[id(collider)]

    def _is_in_the_open(self, ledge: Ledge, lower: Collider, upper: Collider, slack: float) -> bool:
        margin = min(ledge.height / 16, slack)  # Spans the seams of what buries it.
        return not any(
            self._floors(other)[0].reaches(point, margin)
            for point in ledge.clearings
            for other in self._around(point, lower, upper, margin)
            if other is lower or other is upper or self._buries(other, upper)
        )

    def _around(
        self, point: Vector, lower: Collider, upper: Collider, margin: float
    ) -> Iterable[Collider]:
        if not upper.solid:
            return self._near(grown((point[0], point[1], point[0], point[1]), margin))
        # A solid's shape lies on any two of the axes, so the point cannot be looked up.
        p, q = step_reach(lower, self._rules), step_reach(upper, self._rules)
        shared = max(p[0], q[0]), max(p[1], q[1]), min(p[2], q[2]), min(p[3], q[3])
        return (c for c in self._near(shared) if c.solid and _holds(c.solid.bounds, point, margin))

    def _buries(self, other: Collider, upper: Collider) -> bool:
        """What moves, lets a player through or stands elsewhere in depth does not."""
        fixed = other.physics.kind is BodyKind.STATIC and not other.physics.one_way
        return fixed and not _is_excused(other, upper, self._unaccepted)
