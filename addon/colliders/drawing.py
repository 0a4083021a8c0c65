"""What the overlay shows, as plain lists of points, in groups that are redone only when touched."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from ...core.collision.predicates import Vec2
from ...core.collision.rings import ring_edges
from ...core.level.findings import Collider
from ...core.linalg import Vec3
from ...core.outline.tracing import traced
from .level import Level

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
    def __init__(self, level: Level) -> None:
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
            yield (
                group,
                Picture(
                    *(
                        Strokes(
                            *(list(chain.from_iterable(part)) for part in zip(*layer, strict=True))
                        )
                        for layer in layers
                    )
                ),
            )

    def _group_with_room(self) -> int:
        if not self._groups or len(self._groups[-1]) >= _GROUP_SIZE:
            self._groups.append({})
        return len(self._groups) - 1

    def _picture(self, collider: Collider) -> Picture:
        depth = sum(collider.span or (0, 0)) / 2
        normal_axis = self._level.options.axes[2]

        def lifted(point: Vec2) -> Vec3:
            u, v = point
            return (
                (u, v, depth)
                if normal_axis == 2
                else (u, depth, v)
                if normal_axis
                else (depth, u, v)
            )

        picture, findings = _blank(), self._level.tracker.involving(collider)
        outline = (
            picture.overlapping if any(f.code == "overlap" for f in findings) else picture.clear
        )
        for ring in traced(collider.shape):
            if len(ring) == 1:
                outline.dots.append(lifted(ring[0]))
            else:
                outline.lines.extend(lifted(end) for edge in ring_edges(ring) for end in edge)
        for finding in findings:
            # The arrow shows the way out for the smaller one, which is likelier to be moved.
            if min(reversed(finding.pair), key=_girth) is collider:
                point = finding.details["point"]
                picture.markers.dots.append(lifted(point))
                if finding.code == "overlap":
                    x0, y0, x1, y1 = collider.shape.bounds
                    # A shallow overlap still needs an arrow that can be seen.
                    length = max(finding.details["depth"], min(x1 - x0, y1 - y0) / 4)
                    length *= 1 if finding.pair[1] is collider else -1
                    arrow = _arrow(point, finding.details["normal"], length)
                    picture.markers.lines.extend(map(lifted, arrow))
        return picture


def _girth(collider: Collider) -> float:
    x0, y0, x1, y1 = collider.shape.bounds
    return round(x1 - x0 + y1 - y0, 4)


def _blank() -> Picture:
    return Picture(Strokes([], []), Strokes([], []), Strokes([], []))


def _arrow(start: Vec2, direction: Vec2, length: float) -> list[Vec2]:
    dx, dy = direction[0] * length, direction[1] * length
    x, y = tip = start[0] + dx, start[1] + dy
    barbs = [(x - 0.3 * dx + side * dy, y - 0.3 * dy - side * dx) for side in (0.18, -0.18)]
    return [start, tip, tip, barbs[0], tip, barbs[1]]
