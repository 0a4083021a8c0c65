"""Steps: ledges between colliders that touch, too low to be meant and high enough to stop a player.

A step lies between two floors, so it is looked for upwards only. One that another collider buries
is no finding, which makes this the one check that a third collider has a say in.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any

from ..collision.box_tree import build_tree, leaves_near, spatially_sorted
from ..collision.broad_phase import candidate_pairs
from ..collision.predicates import Bounds, extent, grown
from ..tolerances import FLOAT64_NOISE
from .findings import Collider, Finding
from .ledges import FlatFloors, Ledge
from .physics import BodyKind
from .rules import Rules
from .solid_ledges import SolidFloors


def find_steps(
    colliders: Sequence[Collider],
    rules: Rules,
    y_down: bool,
    overlap: Callable[[Collider, Collider], bool],
) -> Iterator[Finding]:
    """At most one for each pair, and none for a pair whose `overlap` is a finding already."""
    solid = [collider for collider in colliders if collider.physics.kind is not BodyKind.AREA]
    search = _Search(solid, rules, y_down)
    for first, second in map(sorted, candidate_pairs(search.boxes)):
        a, b = solid[first], solid[second]
        ledge = search.ledge(first, second) or search.ledge(second, first)
        if ledge and not _is_excused(a, b, rules) and not overlap(a, b):
            message = f'"{a.label}" and "{b.label}" leave a step of {ledge.height:.4g}'
            details = {"height": ledge.height, "normal": ledge.normal, "point": ledge.point}
            yield Finding("step", (a.name, b.name), message, details, (a, b))


def step_reach(bounds: Bounds, rules: Rules) -> Bounds:
    """All colliders that have a say in a step of a collider with these bounds meet this box."""
    return grown(bounds, 3 * (rules.step_height + _slack(extent(bounds), rules)))


def _slack(size: float, rules: Rules) -> float:
    return rules.slack(size) + FLOAT64_NOISE * size


def _is_excused(a: Collider, b: Collider, rules: Rules) -> bool:
    """Shapes that may overlap, as those of one body or one layer, stop a player all the same."""
    layers = rules.allowed_layers if a.layer != b.layer else frozenset()
    strict = rules._replace(ignore_same_body=False, ignore_masked=False, allowed_layers=layers)
    return strict.excuses(a, b)


class _Search:
    def __init__(self, colliders: Sequence[Collider], rules: Rules, y_down: bool) -> None:
        self._colliders, self._rules, self._y_down = colliders, rules, y_down
        self._slacks: list[float] = []
        self.boxes: list[tuple[float, float, float, float, int]] = []
        for index, collider in enumerate(colliders):
            box = collider.solid.bounds if collider.solid else collider.shape.bounds
            (x0, y0, *_), (x1, y1, *_) = box, box[len(box) // 2 :]
            self._slacks.append(_slack(max(map(abs, box)), rules))
            self.boxes.append((*grown((x0, y0, x1, y1), self._slacks[-1]), index))
        self._tree = build_tree(spatially_sorted(self.boxes))
        self._floors: Callable[[int], Any] = cache(self._floors_of)

    def ledge(self, lower: int, upper: int) -> Ledge | None:
        low, high = self._floors(lower), self._floors(upper)
        slack, limit = max(self._slacks[lower], self._slacks[upper]), self._rules.step_height
        if low.is_level and high.highest - low.lowest <= slack:  # As nearly all tiles are.
            return None
        touch = cache(lambda: low.touches(high, slack))
        for ledge in high.ledges_over(low, slack, limit):
            if not touch():
                return None
            if self._is_in_the_open(ledge, lower, upper):
                return ledge
        return None

    def _floors_of(self, index: int) -> FlatFloors | SolidFloors:
        collider = self._colliders[index]
        if collider.solid:
            return SolidFloors(collider.solid)
        return FlatFloors(collider.shape, self._y_down)

    def _is_in_the_open(self, ledge: Ledge, lower: int, upper: int) -> bool:
        margin = min(ledge.height / 16, self._slacks[upper])  # Spans the seams of what buries it.
        return not any(
            self._floors(index).reaches(point, margin)
            for point in ledge.clearings
            for *_, index in leaves_near(self._tree, (point[0], point[1], point[0], point[1]))
            if index in (lower, upper) or self._buries(index, upper)
        )

    def _buries(self, index: int, upper: int) -> bool:
        """What moves, lets a player through or stands elsewhere in depth does not."""
        other, collider = self._colliders[index], self._colliders[upper]
        fixed = other.physics.kind is BodyKind.STATIC and not other.physics.one_way
        return fixed and not _is_excused_by_layout(other, collider, self._rules)


def _is_excused_by_layout(a: Collider, b: Collider, rules: Rules) -> bool:
    return _is_excused(a, b, rules._replace(accepted=frozenset(), accepted_parts=frozenset()))
