"""What the overlay shows, as plain lists of points, in groups that are redone only when touched."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from ...core.maths.linalg import Vec3
from ...core.scene.collider import Collider
from .level import SceneLevel
from .wireframes import depth_of, lifted, outline_of

_GROUP_SIZE = 64


class Strokes(NamedTuple):
    """Two points to a line, and one to a dot."""

    lines: list[Vec3]
    dots: list[Vec3]


class Picture(NamedTuple):
    clear: Strokes
    overlapping: Strokes
    markers: Strokes


class Drawing:
    def __init__(self, level: SceneLevel) -> None:
        self._level = level
        self._groups: list[dict[int, Picture]] = []
        self._group_of: dict[int, int] = {}
        self._stale: set[int] = set()
        self.redo([], level.tracker.colliders)

    def redo(self, gone: Iterable[Collider], touched: Iterable[Collider]) -> None:
        gone_ids, free = {id(collider) for collider in gone}, []
        for key in gone_ids:
            free.append(group := self._group_of.pop(key))
            del self._groups[group][key]
        for collider in touched:
            key = id(collider)
            if key not in gone_ids:
                if key not in self._group_of:
                    self._group_of[key] = free.pop() if free else self._group_with_room()
                self._groups[self._group_of[key]][key] = self._picture(collider)
                self._stale.add(self._group_of[key])
        self._stale.update(free)

    def take_changes(self) -> Iterator[tuple[int, Picture]]:
        """Each group that has changed since the last call, whole."""
        while self._stale:
            group = self._stale.pop()
            layers = zip(_blank(), *self._groups[group].values(), strict=True)
            yield group, Picture(*map(_joined, layers))

    def _group_with_room(self) -> int:
        if not self._groups or len(self._groups[-1]) >= _GROUP_SIZE:
            self._groups.append({})
        return len(self._groups) - 1

    def _picture(self, collider: Collider) -> Picture:
        axes, findings = self._level.options.axes, self._level.tracker.involving(collider)
        outline, none = Strokes(*outline_of(collider, axes)), Strokes([], [])
        points = [finding.details["point"] for finding in findings if finding.pair[0] is collider]
        dots = points if collider.solid else [lifted(p, depth_of(collider), axes) for p in points]
        if any(finding.code == "overlap" for finding in findings):
            return Picture(none, outline, Strokes([], dots))
        return Picture(outline, none, Strokes([], dots))


def _blank() -> Picture:
    return Picture(Strokes([], []), Strokes([], []), Strokes([], []))


def _joined(strokes: Sequence[Strokes]) -> Strokes:
    lines, dots = (list(chain.from_iterable(part)) for part in zip(*strokes, strict=True))
    return Strokes(lines, dots)
