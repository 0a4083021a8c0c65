"""Moves that end an overlap, and what else each would upset.

The shortest move may sink a floor tile, or push a crate into the next. So slides along given
directions are tried too, and each is judged by the overlaps, gaps and steps that it makes.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from math import hypot
from typing import NamedTuple

from ..flat.outline.placing import shifted
from ..flat.predicates import Bounds, grown
from ..flat.queries import Relation, measure, relate
from ..flat.separation import shortest_escape
from ..flat.shapes import Compound, Shape
from ..scene.collider import Collider, footprint
from ..scene.physics import BodyKind
from ..scene.settings import Settings
from ..solid.overlap import solid_overlap
from ..solid.protocol import Solid
from ..solid.separation import solid_escape

Offset = tuple[float, ...]
"""In the colliders' own two or three axes, of which the last points up."""
Near = Callable[[Bounds], Iterable[Collider]]

# Places that are tried along a slide before the first free one is narrowed down.
_STRIDES = 8


class Upsets(NamedTuple):
    """What a move does to the neighbours. The least is the best."""

    overlaps: int = 0
    seams: int = 0
    """Contacts that it opens, and tops that are level no more."""


class Mover:
    """Colliders that move as one."""

    def __init__(self, own: Sequence[Collider], settings: Settings) -> None:
        self._own, self._settings = own, settings
        self._ids = set(map(id, own))
        # Half the tolerance is left for the rounding of the new location.
        self._slack = max(settings.slack_between(collider, collider) for collider in own) / 2

    def shortest(self, near: Near) -> Offset | None:
        """None if it is buried among too many."""
        if solids := [collider.solid for collider in self._own if collider.solid]:

            def solids_near(trial: Solid) -> Iterator[Solid]:
                return (other.solid for other in self._others(near, trial) if other.solid)

            return solid_escape(solids, solids_near, self._slack)

        def shapes_near(trial: Shape) -> Iterator[Shape]:
            return (other.shape for other in self._others(near, trial))

        shapes = [collider.shape for collider in self._own]
        whole = Compound(shapes) if shapes[1:] else shapes[0]
        return shortest_escape(whole, shapes_near, self._slack)

    def slide(self, near: Near, direction: Offset, limit: float) -> Offset | None:
        """The first free place that way. None if there is none within the limit."""

        def is_free(distance: float) -> bool:
            offset = tuple(distance * part for part in direction)
            return next(self._met(near, offset, self._overlaps), None) is None

        stride = limit / _STRIDES
        free = next((n * stride for n in range(1, _STRIDES + 1) if is_free(n * stride)), None)
        if free is None:
            return None
        blocked = free - stride
        while free - blocked > max(self._slack / 64, 1e-9 * limit):
            middle = (blocked + free) / 2
            blocked, free = (blocked, middle) if is_free(middle) else (middle, free)
        # It counts as free while it still reaches in by the slack.
        return tuple((free + self._slack) * part for part in direction)

    def upsets(self, near: Near, offset: Offset) -> Upsets:
        still = tuple(0.0 for _ in offset)
        overlapped, touched = (
            {id(other): other for other in self._met(near, still, test)}
            for test in (self._overlaps, self._touches)
        )
        new = {id(other) for other in self._met(near, offset, self._overlaps)} - overlapped.keys()
        kept = {id(other) for other in self._met(near, offset, self._touches)}
        firm = [other for other in touched.values() if other.physics.kind is not BodyKind.AREA]
        seams = sum(id(other) not in kept and id(other) not in overlapped for other in firm)
        if abs(offset[-1]) > 2 * self._slack:
            top = max(collider.shape.bounds[-1] for collider in self._own)
            seams += sum(abs(other.shape.bounds[-1] - top) <= 2 * self._slack for other in firm)
        return Upsets(len(new), seams)

    def _met(
        self, near: Near, offset: Offset, test: Callable[[Collider, Collider], bool]
    ) -> Iterator[Collider]:
        for collider in self._own:
            moved = _moved(collider, offset) if hypot(*offset) else collider
            others = self._others(near, moved.shape)
            yield from (other for other in others if test(other, moved))

    def _others(self, near: Near, trial: Shape | Solid) -> Iterator[Collider]:
        excuses = self._settings.excuses
        for other in near(grown(footprint(trial.bounds), 4 * self._slack)):
            if id(other) not in self._ids and not all(excuses(c, other) for c in self._own):
                yield other

    def _overlaps(self, a: Collider, b: Collider) -> bool:
        if a.solid and b.solid:
            return solid_overlap(a.solid, b.solid, self._slack) is not None
        return relate(a.shape, b.shape, self._slack) is Relation.OVERLAPPING

    def _touches(self, a: Collider, b: Collider) -> bool:
        floor = -4 * self._slack - 1e-9
        if a.solid and b.solid:
            return a.solid.measure(b.solid, floor) is not None
        return measure(a.shape, b.shape, floor) is not None


def _moved(collider: Collider, offset: Offset) -> Collider:
    if solid := collider.solid:
        return collider._replace(shape=solid.moved((offset[0], offset[1], offset[2])))
    return collider._replace(shape=shifted(collider.shape, (offset[0], offset[1])))
