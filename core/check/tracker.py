"""The findings among a set of colliders, kept current as a few of them change."""

from collections.abc import Iterable, Iterator
from math import floor, frexp

from ..flat.overlaps import pair_limit
from ..flat.predicates import Bounds, extent, grown
from ..rules.pairs import collider_order
from ..rules.step import step_reach, step_search
from ..scene.collider import Collider, footprint
from ..scene.findings import Finding
from ..scene.settings import Settings
from .pairs import check_colliders, check_pair

_Cell = tuple[int, int, int]


class Grid:
    """Colliders by place. Each lies in one cell, on the level whose cells are just large enough."""

    def __init__(self, colliders: Iterable[Collider]) -> None:
        self._levels: dict[int, dict[tuple[int, int], dict[int, Collider]]] = {}
        for collider in colliders:
            self.add(collider)

    def add(self, collider: Collider) -> None:
        level, x, y = _cell(footprint(collider.shape.bounds))
        self._levels.setdefault(level, {}).setdefault((x, y), {})[id(collider)] = collider

    def remove(self, collider: Collider) -> None:
        level, x, y = _cell(footprint(collider.shape.bounds))
        cells = self._levels[level]
        del cells[x, y][id(collider)]
        if not cells[x, y]:
            del cells[x, y]

    def near(self, bounds: Bounds) -> Iterator[Collider]:
        """Those whose bounds meet or touch these."""
        x0, y0, x1, y1 = bounds
        for level, cells in self._levels.items():
            scale = 2.0**-level
            xs = range(floor(x0 * scale) - 1, floor(x1 * scale) + 1)
            ys = range(floor(y0 * scale) - 1, floor(y1 * scale) + 1)
            if (xs.stop - xs.start) * (ys.stop - ys.start) > len(cells):
                groups = cells.values()
            else:
                groups = filter(None, (cells.get((x, y)) for x in xs for y in ys))
            for group in groups:
                for collider in group.values():
                    a, b, c, d = footprint(collider.shape.bounds)
                    if a <= x1 and b <= y1 and c >= x0 and d >= y0:
                        yield collider


def _cell(bounds: Bounds) -> _Cell:
    x0, y0, x1, y1 = bounds
    size = max(x1 - x0, y1 - y0)
    level = frexp(size)[1] if size > 1e-9 else 0
    return level, floor(x0 * 2.0**-level), floor(y0 * 2.0**-level)


class Tracker:
    def __init__(
        self,
        colliders: Iterable[Collider],
        settings: Settings,
        checked: tuple[list[Finding], str] | None = None,
    ) -> None:
        """`checked` is what `check_colliders` says of them, for a caller that knows it."""
        self._settings = settings
        self._colliders = {id(collider): collider for collider in colliders}
        self._grid: Grid | None = None
        self._check_all(checked)

    @property
    def colliders(self) -> list[Collider]:
        return list(self._colliders.values())

    @property
    def size(self) -> int:
        return len(self._colliders)

    @property
    def findings(self) -> list[Finding]:
        return list(self._findings.values())

    @property
    def grid(self) -> Grid:
        """Made on first use, since a single check has no need of it."""
        if self._grid is None:
            self._grid = Grid(self._colliders.values())
        return self._grid

    def involving(self, collider: Collider) -> list[Finding]:
        return list(self._by_collider.get(id(collider), {}).values())

    def replace(self, old: list[Collider], new: list[Collider]) -> list[Collider]:
        """Returns the colliders whose findings may have changed, the new ones included."""
        grid, touched = self.grid, list(new)
        for collider in old:
            grid.remove(collider)
            del self._colliders[id(collider)]
            for key, finding in self._by_collider.pop(id(collider), {}).items():
                first, second = finding.pair
                other = second if first is collider else first
                del self._findings[key], self._by_collider[id(other)][key]
                touched.append(other)
        afresh = bool(self.incomplete) or len(new) > 50 + len(self._colliders) // 20
        for collider in new:
            bounds = footprint(collider.shape.bounds)
            margin = self._settings.gap_width + 3 * self._settings.slack(extent(bounds))
            for other in () if afresh else grid.near(grown(bounds, margin)):
                if finding := check_pair(collider, other, self._settings):
                    self._record(finding)
                    touched.append(other)
            grid.add(collider)
            self._colliders[id(collider)] = collider
            afresh = afresh or len(self._findings) > pair_limit(len(self._colliders))
        if afresh:
            self._check_all()
            return self.colliders
        return touched + self._renew_steps(old + new) if self._settings.step_height else touched

    def _renew_steps(self, changed: list[Collider]) -> list[Collider]:
        """A collider may bury or lay bare a step between two others. Returns those affected."""
        settings, grid = self._settings, self.grid
        near = {id(c): c for one in changed for c in grid.near(step_reach(one, settings))}
        stale = {
            id(finding): finding
            for collider in near.values()
            for finding in self.involving(collider)
            if finding.code == "step" and all(id(c) in near for c in finding.pair)
        }
        for key, finding in stale.items():
            del self._findings[key]
            for collider in finding.pair:
                del self._by_collider[id(collider)][key]
        ordered = sorted(near.values(), key=collider_order)
        search = step_search(ordered, settings, 2 if changed[0].solid else 1, grid.near)
        fresh = list(search.find(search.pairs)) if search else []
        for finding in fresh:
            self._record(finding)
        return [collider for finding in (*stale.values(), *fresh) for collider in finding.pair]

    def _check_all(self, checked: tuple[list[Finding], str] | None = None) -> None:
        self._findings: dict[int, Finding] = {}
        self._by_collider: dict[int, dict[int, Finding]] = {}
        findings, self.incomplete = checked or check_colliders(
            self._colliders.values(), self._settings
        )
        for finding in findings:
            self._record(finding)

    def _record(self, finding: Finding) -> None:
        self._findings[id(finding)] = finding
        for collider in finding.pair:
            self._by_collider.setdefault(id(collider), {})[id(finding)] = finding
