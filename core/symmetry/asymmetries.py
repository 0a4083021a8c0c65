"""Checking a level's symmetry: what nearly matches, and what has no counterpart.

Exact images are set aside first. Each place that is still empty then takes the nearest figure that
is left over, and the fuller orbit counts as right, so that one fault is one finding.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from math import dist
from statistics import fmean, median
from types import MappingProxyType
from typing import Any, NamedTuple, Protocol

from ..check.findings import Finding
from ..maths.linalg import Vec3, transform_point, translation_matrix
from ..progress import Steps, portion
from ..solid.boxes import Box, box_around, box_distance, center_of, size_of
from .orbits import Figure, Orbit, broken_orbits, open_turns, slack_at
from .symmetry import Symmetry

OFFSET, SHAPE, MISSING = "offset", "shape", "missing"
# In sizes of the object, how far from its place a figure still counts as the counterpart: one of
# the same shape, one of another shape, and the figure itself.
_REACH_ALIKE, _REACH_UNLIKE, _REACH_SELF = 2.0, 0.5, 0.25


class Piece(Figure, Protocol):
    """A figure that can tell how badly it fits."""

    def gap(self, other: Any) -> float:
        """The least slack with which the two would fit."""
        ...

    def is_congruent(self, other: Any, slack: float) -> bool:
        """Whether it seems to have the same shape and size, wherever it is."""
        ...


class Asymmetry(NamedTuple):
    kind: str
    first: Piece
    second: Piece | None
    """What is near the first one's image: another figure, itself, or nothing."""
    turns: tuple[int, ...]
    """Those that take the first to where a counterpart should be."""
    distance: float = 0.0
    is_shifted: bool = False
    """Moving the second would do, without a turn."""
    peers: Mapping[str, int] = MappingProxyType({})
    """By name, the first and those that match it, each with its turn."""

    @property
    def objects(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(f.owner.name for f in (self.first, self.second) if f))

    def finding(self, symmetry: Symmetry, dimensions: int = 3) -> Finding:
        place = center_of(self.first.under(symmetry.transforms[self.turns[0]]).box)
        details = {"kind": self.kind, "point": place[:dimensions], "turns": self.turns}
        details |= {} if self.kind == MISSING else {"distance": self.distance}
        return Finding("asymmetric", self.objects, self._message(place[:dimensions]), details)

    def _message(self, place: Sequence[float]) -> str:
        first, *others = (f'"{name}"' for name in self.objects)
        amount = f"{self.distance:.3g}"
        if self.kind == MISSING:
            where = ", ".join(f"{round(value, 3) + 0.0:.10g}" for value in place)
            more = f", nor in {len(self.turns) - 1} more of the parts" * (len(self.turns) > 1)
            return f"{first} has no counterpart at ({where}){more}"
        if not others and self.is_shifted:
            return f"{first} is off the middle by {amount}"
        if not others:
            return f"{first} stands in the middle, and differs from its own image by {amount}"
        if self.kind == SHAPE:
            return f"{first} and {others[0]} are shaped differently, by up to {amount}"
        turned = "" if self.is_shifted else "turned differently, and "
        return f"{first} and {others[0]} are {turned}off by {amount}"


def find_asymmetries(
    figures: Sequence[Piece], symmetry: Symmetry, tolerance: float
) -> Steps[list[Asymmetry]]:
    """At most one for each object or pair. Of two that are equally right, the earlier is first."""
    broken = yield from portion(broken_orbits(figures, symmetry, tolerance), 0.0, 0.7)
    if not broken:
        return []
    search = _NearSearch(broken, symmetry, tolerance, _sizes_of(figures))
    return _by_objects((yield from portion(search.run(), 0.7, 1.0)))


def offset_between(start: Figure, end: Figure) -> Vec3:
    (x, y, z), (u, v, w) = center_of(start.box), center_of(end.box)
    return u - x, v - y, w - z


def middle_of(point: Vec3, symmetry: Symmetry, turn: int) -> Vec3:
    """The nearest point that the turn does not move."""
    images = [transform_point(symmetry.transforms[t], point) for t in symmetry.products_of({turn})]
    x, y, z = map(fmean, zip(*images, strict=True))
    return x, y, z


def _sizes_of(figures: Sequence[Piece]) -> dict[str, float]:
    """Of each whole object. Tiny ones count as larger, since a nudge is no smaller for them."""
    boxes: dict[str, list[Box]] = {}
    for figure in figures:
        boxes.setdefault(figure.owner.name, []).append(figure.box)
    sizes = {name: size_of(box_around(own)) for name, own in boxes.items()}
    typical = median([size for size in sizes.values() if size] or [1.0])
    return {name: max(size, typical / 4) if size else typical for name, size in sizes.items()}


class _Offer(NamedTuple):
    """A figure for an empty place. The least is the best."""

    rank: tuple[object, ...]
    orbit: int
    turn: int
    image: Piece
    figure: Piece


class _NearSearch:
    def __init__(
        self,
        orbits: list[Orbit[Piece]],
        symmetry: Symmetry,
        tolerance: float,
        sizes: dict[str, float],
    ) -> None:
        self._orbits, self._symmetry = orbits, symmetry
        self._tolerance, self._sizes = tolerance, sizes
        self._homes = {f: index for index, orbit in enumerate(orbits) for f in orbit.values()}
        centers = {figure: center_of(figure.box) for figure in self._homes}
        spreads = [max(values) - min(values) for values in zip(*centers.values(), strict=True)]
        self._axis = spreads.index(max(spreads))
        self._in_line = sorted(centers, key=lambda figure: centers[figure][self._axis])
        self._along = [centers[figure][self._axis] for figure in self._in_line]

    def run(self) -> Steps[list[Asymmetry]]:
        empty = {i: open_turns(orbit, self._symmetry) for i, orbit in enumerate(self._orbits)}
        offers = yield from portion(self._all_offers(empty), 0.0, 0.3)
        found, following = yield from portion(self._fill_places(empty, offers), 0.3, 1.0)
        for index, turns in empty.items():
            seed = self._orbits[index][0]
            if turns and index not in following and not seed.owner.is_optional:
                found.append(Asymmetry(MISSING, seed, None, tuple(turns)))
        return found

    def _all_offers(self, empty: dict[int, list[int]]) -> Steps[list[_Offer]]:
        """The best first. `empty` has, by orbit, the turns whose places are empty."""
        offers = []
        for index, turns in empty.items():
            offers += [offer for turn in turns for offer in self._offers(index, turn)]
            yield index / len(empty)
        return self._in_order(offers)

    def _fill_places(
        self, empty: dict[int, list[int]], offers: list[_Offer]
    ) -> Steps[tuple[list[Asymmetry], set[int]]]:
        """Takes the filled ones out of `empty`. Also returns the orbits that gave up a figure."""
        found, leading, taken, following = [], set(), set(), set()
        for done, (_, index, turn, image, figure) in enumerate(offers):
            home, seed = self._homes[figure], self._orbits[index][0]
            is_free = figure is seed or (figure not in taken and home not in leading)
            if turn not in empty[index] or index in following or not is_free:
                continue
            if asymmetry := self._measure(seed, turn, image, figure):
                peers = {f.owner.name: t for t, f in reversed(self._orbits[index].items())}
                found.append(asymmetry._replace(peers=peers))
                empty[index].remove(turn)
                leading.add(index)
                taken.add(figure)
                following |= {home} - {index}
            yield done / len(offers)
        return found, following

    def _in_order(self, offers: list[_Offer]) -> list[_Offer]:
        """The two ways round of one pair measure a little differently, but rank as one."""
        pairs = [frozenset((self._orbits[offer.orbit][0], offer.figure)) for offer in offers]
        ranked = sorted(zip(offers, pairs, strict=True), key=lambda each: each[0].rank)
        best = {pair: offer.rank for offer, pair in reversed(ranked)}
        ranked.sort(key=lambda each: (best[each[1]], each[0].orbit))
        return [offer for offer, _ in ranked]

    def _offers(self, index: int, turn: int) -> Iterator[_Offer]:
        orbit = self._orbits[index]
        seed = orbit[0]
        image, size = seed.under(self._symmetry.transforms[turn]), self._sizes[seed.owner.name]
        along, reach = center_of(image.box)[self._axis], _REACH_ALIKE * size
        step = max(slack_at(image.box, self._tolerance), 1e-9)
        span = bisect_left(self._along, along - reach), bisect_right(self._along, along + reach)
        for figure in self._in_line[slice(*span)]:
            distance, home = box_distance(image.box, figure.box), self._homes[figure]
            if figure is seed:
                suits = distance <= _REACH_SELF * (size_of(seed.box) or size)
            else:
                rival = home == index or len(self._orbits[home]) > len(orbit)
                suits = distance <= reach and not rival and figure.owner.kind == seed.owner.kind
            if suits:
                other_role = figure.owner.role != seed.owner.role
                rank = -len(orbit), figure is seed, round(distance / step), other_role
                yield _Offer(rank, index, turn, image, figure)

    def _measure(self, seed: Piece, turn: int, image: Piece, near: Piece) -> Asymmetry | None:
        """None if it is too unlike to be the counterpart from where it is."""
        slack = slack_at(image.box, self._tolerance)
        offset = offset_between(near, image)
        moved = near.under(translation_matrix(offset))
        if box_distance(moved.box, image.box) <= slack and moved.fits(image, slack):
            center = center_of(near.box)
            goal = middle_of(center, self._symmetry, turn) if near is seed else center_of(image.box)
            return Asymmetry(OFFSET, seed, near, (turn,), dist(center, goal), is_shifted=True)
        if near is not seed and image.is_congruent(near, slack):
            return Asymmetry(OFFSET, seed, near, (turn,), image.gap(near))
        smaller = min(self._sizes[figure.owner.name] for figure in (seed, near))
        if box_distance(image.box, near.box) > _REACH_UNLIKE * smaller:
            return None
        return Asymmetry(SHAPE, seed, near, (turn,), image.gap(near))


def _by_objects(asymmetries: list[Asymmetry]) -> list[Asymmetry]:
    """The worst of an object's parts speaks for it, and a counterpart rules out having none."""
    paired = {name for a in asymmetries if len(a.objects) > 1 for name in a.objects}
    lacking = {a.objects[0] for a in asymmetries if a.kind == MISSING}
    worst: dict[frozenset[str], Asymmetry] = {}
    for asymmetry in sorted(asymmetries, key=lambda a: (a.kind != SHAPE, -a.distance)):
        name, *others = asymmetry.objects
        if others or (name not in paired and (asymmetry.kind == MISSING or name not in lacking)):
            worst.setdefault(frozenset(asymmetry.objects), asymmetry)
    return list(worst.values())
