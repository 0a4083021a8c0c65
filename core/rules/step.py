"""Steps: ledges between colliders that touch, too low to be meant and high enough to stop a player.

A step lies between two floors, so it is looked for upwards only. One that another collider buries
is no finding, which makes this the one check that a third collider has a say in.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import Any

from ..flat.box_tree import build_tree, leaves_near, spatially_sorted
from ..flat.broad_phase import Box, candidate_pairs
from ..flat.ledges import FlatFloors, Ledge, Vector
from ..flat.predicates import Bounds, grown
from ..maths.tolerances import FLOAT64_NOISE
from ..progress import Steps
from ..scene.collider import Collider, footprint
from ..scene.findings import Finding
from ..scene.physics import BodyKind
from ..scene.settings import Settings
from ..solid.ledges import SolidFloors
from ..solid.overlap import shared_extent
from .floors import floor_notes, floor_pairs, top_of
from .geometry import reaches
from .level import Level
from .overlap import are_overlapping
from .pairs import Pairs, Search
from .rule import COLLIDERS, Option, Rule

# In metres. Engines' own margins swallow a lower ledge.
_UNFELT = 0.001

Near = Callable[[Bounds], Iterable[Collider]]
"""All colliders whose footprints meet a box."""


def _find(level: Level) -> Steps[list[Finding]]:
    settings, colliders, upward = level.settings, level.colliders, level.scene.upward
    if settings.step_height:
        return (yield from level.search(step_search(colliders, settings, upward)))
    settings = settings._replace(step_height=level.floor_margin)
    pairs = [
        (i, j)
        for i, j in level.shared(floor_pairs)
        if abs(top_of(level, colliders[i]) - top_of(level, colliders[j]))
        > _UNFELT * level.scene.metre
    ]
    search = step_search(colliders, settings, upward, level.over)
    return floor_notes((yield from level.search(search and search._replace(pairs=pairs))))


def step_search(
    colliders: Sequence[Collider], settings: Settings, upward: int, near: Near | None = None
) -> Search | None:
    """With `near`, the colliders may be a few of a level's."""
    if not settings.step_height:
        return None

    @cache
    def boxes() -> list[Box]:
        return [
            (*grown(footprint(collider.shape.bounds, upward), _slack(collider, settings)), index)
            for index, collider in enumerate(colliders)
            if collider.physics.kind is not BodyKind.AREA
        ]

    def pairs() -> Pairs:
        yield from candidate_pairs(boxes())

    tree = cache(lambda: build_tree(spatially_sorted(boxes())))
    near = near or (lambda bounds: (colliders[leaf[4]] for leaf in leaves_near(tree(), bounds)))
    search = _Search(settings, upward, near)

    def find(pairs: Pairs) -> Iterator[Finding]:
        for pair in pairs:
            a, b = colliders[min(pair)], colliders[max(pair)]
            ledge = search.ledge(a, b) or search.ledge(b, a)
            if ledge and not _is_excused(a, b, settings) and not are_overlapping(a, b, settings):
                message = f'"{a.label}" and "{b.label}" leave a step of {ledge.height:.4g}'
                details = {"height": ledge.height, "normal": ledge.normal, "point": ledge.point}
                yield Finding("step", (a.name, b.name), message, details, (a, b))

    return Search(find, pairs())


def step_reach(collider: Collider, settings: Settings, upward: int = 2) -> Bounds:
    """Where this collider has a say in a step, both colliders of the step meet this box."""
    return grown(
        footprint(collider.shape.bounds, upward),
        4 * (settings.step_height + _slack(collider, settings)),
    )


def _slack(collider: Collider, settings: Settings) -> float:
    size = max(map(abs, collider.shape.bounds))
    return settings.slack(size) + FLOAT64_NOISE * size


def _holds(box: Sequence[float], point: Vector, margin: float) -> bool:
    return all(box[axis] - margin <= at <= box[axis + 3] + margin for axis, at in enumerate(point))


def _is_excused(a: Collider, b: Collider, settings: Settings) -> bool:
    """Shapes that may overlap, as those of one body or one layer, stop a player all the same."""
    layers = settings.allowed_layers if a.layer != b.layer else frozenset()
    strict = settings._replace(ignore_same_body=False, ignore_masked=False, allowed_layers=layers)
    return strict.excuses(a, b)


class _Search:
    def __init__(self, settings: Settings, upward: int, near: Near) -> None:
        self._settings, self._upward, self._near = settings, upward, near
        self._unaccepted = settings._replace(accepted=frozenset(), accepted_parts=frozenset())
        self._known: dict[int, tuple[FlatFloors | SolidFloors, float]] = {}

    def ledge(self, lower: Collider, upper: Collider) -> Ledge | None:
        limit = self._settings.step_height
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
            floors = (
                SolidFloors(solid, self._upward)
                if solid
                else FlatFloors(collider.shape, self._upward < 0)
            )
            self._known[id(collider)] = floors, _slack(collider, self._settings)
        return self._known[id(collider)]

    def _is_in_the_open(self, ledge: Ledge, lower: Collider, upper: Collider, slack: float) -> bool:
        margin = min(ledge.height / 16, slack)  # Spans the seams of what buries it.
        return not any(
            reaches(other, point, margin)
            for point in ledge.clearings
            for other in self._around(point, upper, margin)
            if other is lower or other is upper or self._buries(other, upper)
        )

    def _around(self, point: Vector, upper: Collider, margin: float) -> Iterable[Collider]:
        near = self._near(grown(footprint((*point, *point), self._upward), margin))
        if not upper.solid:
            return near
        return (other for other in near if _holds(other.shape.bounds, point, margin))

    def _buries(self, other: Collider, upper: Collider) -> bool:
        """What moves, lets a player through or stands elsewhere in depth does not."""
        fixed = other.physics.kind is BodyKind.STATIC and not other.physics.one_way
        return fixed and not _is_excused(other, upper, self._unaccepted)


STEP = Rule(
    "step",
    "Steps",
    ("step", "steps"),
    _find,
    finds="A low ledge between two floors that touch.",
    why="The player stops at a lip that nobody can see.",
    example="One floor tile that lies 3 mm above the next.",
    remedy="Move one side by the height that the finding gives.",
    severity_note="a note unless you give the height",
    needs=(COLLIDERS,),
    options=(Option("step_height", "steps", "Steps", "flag all lower ledges; 0 for none"),),
    search=step_search,
)
