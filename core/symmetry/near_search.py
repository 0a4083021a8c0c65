"""Pairing what is left once exact images are set aside.

Each place that is still empty takes the nearest figure that is left over, and the fuller orbit
counts as right, so that one fault is one finding.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from math import dist
from statistics import fmean, median
from typing import NamedTuple

from ..maths.linalg import Vec3, transform_point, translation_matrix
from ..maths.symmetry import Symmetry
from ..progress import Steps, portion
from ..solid.boxes import Box, box_around, box_distance, center_of, size_of
from .asymmetry import MISSING, OFFSET, SHAPE, Asymmetry, Piece
from .orbits import Figure, Orbit, Owner, open_turns, slack_at

# In sizes of the object, how far from its place a figure still counts as the counterpart: one of
# the same shape, one of another shape, and the figure itself.
_REACH_ALIKE, _REACH_UNLIKE, _REACH_SELF = 2.0, 0.5, 0.25


def offset_between(start: Figure, end: Figure) -> Vec3:
    (x, y, z), (u, v, w) = center_of(start.box), center_of(end.box)
    return u - x, v - y, w - z


def middle_of(point: Vec3, symmetry: Symmetry, turn: int) -> Vec3:
    """The nearest point that the turn does not move."""
    images = [transform_point(symmetry.transforms[t], point) for t in symmetry.products_of({turn})]
    x, y, z = map(fmean, zip(*images, strict=True))
    return x, y, z


def sizes_of(figures: Sequence[Piece]) -> dict[str, float]:
    """Of each whole object. Tiny ones count as larger, since a nudge is no smaller for them."""
    boxes: dict[str, list[Box]] = {}
    for figure in figures:
        boxes.setdefault(figure.owner.name, []).append(figure.box)
    sizes = {name: size_of(box_around(own)) for name, own in boxes.items()}
    typical = median([size for size in sizes.values() if size] or [1.0])
    return {name: max(size, typical / 4) if size else typical for name, size in sizes.items()}


def _are_akin(a: Owner, b: Owner) -> bool:
    """A mesh is no counterpart of another's collider, nor a spawn of an ammo marker."""
    ours, theirs = a.traits.uses, b.traits.uses
    shares_use = bool(ours & theirs) or not (ours and theirs)
    return a.kind == b.kind and a.traits.words == b.traits.words and shares_use


class _Offer(NamedTuple):
    """A figure for an empty place. The least is the best."""

    rank: tuple[object, ...]
    orbit: int
    turn: int
    image: Piece
    figure: Piece


class NearSearch:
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
                suits = distance <= reach and not rival and _are_akin(figure.owner, seed.owner)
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
