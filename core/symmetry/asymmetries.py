"""Checking a level's symmetry, for every source.

Exact images are set aside first, and compared in all but shape. Then goes what is only split into
objects in another way. What is left is paired by nearness, and one cause is made one finding.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from math import dist
from typing import NamedTuple

from ..collector import collector_paused
from ..maths.linalg import transform_point
from ..maths.symmetry import Symmetry
from ..progress import Steps, each, portion
from ..solid.boxes import Box, box_distance, boxes_meet, center_of, grown, size_of
from .asymmetry import COLLISION, FACING, MISSING, OFFSET, SHAPE, Asymmetry, Piece
from .covering import Cover
from .differences import differences_in
from .near_search import NearSearch, sizes_of
from .orbits import Orbit, open_turns, orbits_of
from .traits import side_words


class Kin(NamedTuple):
    prop: str
    """The object that it is a part or a collider of, or else its own name."""
    carriers: Sequence[str] = ()
    """Its ancestors."""


class Figures(NamedTuple):
    """A level, as the comparison takes it."""

    pieces: Sequence[Piece]
    kin_of: Callable[[str], Kin] = Kin
    teams: Sequence[Sequence[str]] = ()
    """The user's own words for them."""


def find_asymmetries(
    level: Figures, symmetry: Symmetry, tolerance: float
) -> Steps[list[Asymmetry]]:
    """At most one for each prop or pair. Of two that are equally right, the earlier is first."""
    with collector_paused():
        found = yield from _search(level, symmetry, tolerance)
    return _by_props(_by_objects(found), level.pieces, level.kin_of) if found else []


def _search(level: Figures, symmetry: Symmetry, tolerance: float) -> Steps[list[Asymmetry]]:
    figures, _, teams = level
    _forget_sides(figures, teams)
    count = len(symmetry.transforms)
    alike = yield from portion(orbits_of(figures, symmetry, tolerance, True), 0.0, 0.5)
    whole = [orbit for orbit in alike if len(orbit) == count]
    settled = {figure for orbit in whole for figure in orbit.values()}
    rest = [figure for figure in figures if figure not in settled]
    unlike = yield from portion(orbits_of(rest, symmetry, tolerance, False), 0.5, 0.6)
    compared = each(lambda orbit: differences_in(orbit, symmetry, tolerance), whole + unlike)
    differences = [a for own in (yield from portion(compared, 0.6, 0.7)) for a in own]
    leftovers = _Leftovers(Cover(rest, tolerance), symmetry, tolerance)
    found = [a for a in differences if not leftovers.is_made_up_for(a)]
    if broken := [orbit for orbit in unlike if len(orbit) < count]:
        found += yield from portion(leftovers.run(broken, sizes_of(figures)), 0.7, 1.0)
    return found


def _forget_sides(figures: Sequence[Piece], teams: Iterable[Sequence[str]]) -> None:
    markers = [figure for figure in figures if figure.owner.traits.words]
    sides = side_words((marker.owner.traits for marker in markers), teams)
    for marker in markers:
        owner = marker.owner
        traits = owner.traits._replace(words=owner.traits.words - sides)
        marker.owner = owner._replace(traits=traits, role=(traits.uses, traits.words))


class _Leftovers:
    def __init__(self, cover: Cover, symmetry: Symmetry, tolerance: float) -> None:
        self._cover, self._symmetry, self._tolerance = cover, symmetry, tolerance

    def is_made_up_for(self, found: Asymmetry) -> bool:
        """As where a wall collides itself, and its counterpart has a collider of the same shape."""
        first, second = found.first, found.second
        if (
            found.kind != COLLISION
            or not second
            or first.owner.traits.uses == second.owner.traits.uses
        ):
            return False
        turn = found.turns[0]
        ways = (first, turn), (second, self._symmetry.undoing(turn))
        return all(self._cover.of(f, self._symmetry.transforms[t]) is not None for f, t in ways)

    def run(self, orbits: list[Orbit[Piece]], sizes: dict[str, float]) -> Steps[list[Asymmetry]]:
        helpers = yield from portion(each(self._helpers, orbits), 0.0, 0.4)
        covered = {o[0]: own for o, own in zip(orbits, helpers, strict=True) if own is not None}
        users = Counter(helper for own in covered.values() for helper in own)
        faulty = {f for orbit in orbits if orbit[0] not in covered for f in orbit.values()}

        def stays(seed: Piece) -> bool:
            """One that lies within a single other may be that one's counterpart, with a hole."""
            own = covered.get(seed)
            return own is None or (
                len(own) == 1 and all(users[f] == 1 and f in faulty for f in own)
            )

        left = [orbit for orbit in orbits if stays(orbit[0])]
        if not left:
            return []
        near = NearSearch(left, self._symmetry, self._tolerance, sizes)
        found = yield from portion(near.run(), 0.4, 1.0)
        found = [a for a in found if not (a.kind == MISSING and a.first in covered)]
        return list(self._narrowed(found, covered, users))

    def _helpers(self, orbit: Orbit[Piece]) -> set[Piece] | None:
        helpers: set[Piece] = set()
        for turn in open_turns(orbit, self._symmetry):
            if (own := self._cover.of(orbit[0], self._symmetry.transforms[turn])) is None:
                return None
            helpers |= own
        return helpers - {*orbit.values()}

    def _narrowed(
        self, found: list[Asymmetry], covered: dict[Piece, set[Piece]], users: Counter[Piece]
    ) -> Iterator[Asymmetry]:
        """Of an object that stands for several, only the part that is at fault is reported."""
        alone = {a.first: a for a in found if a.kind == MISSING and a.first not in users}
        for asymmetry in [a for a in found if a.kind != MISSING or a.first not in alone]:
            first, second, turn = asymmetry.first, asymmetry.second, asymmetry.turns[0]
            joined, other = (first, second) if first in users else (second, first)
            if joined is None or joined not in users:
                yield asymmetry
                continue
            onto = turn if joined is first else self._symmetry.undoing(turn)
            part = self._cover.lacking(joined, self._symmetry.transforms[onto])
            if part and other not in covered and other not in (None, joined):
                yield self._in_part(other, joined, onto, part)
            elif part and (match := _nearest(alone, joined, part)):
                del alone[match]
                yield self._in_part(match, joined, onto, part)
            elif part and (other is None or users[joined] > 1):
                yield Asymmetry(MISSING, joined, None, (onto,), part=part)
            else:
                yield asymmetry
        yield from alone.values()

    def _in_part(self, single: Piece, joined: Piece, onto: int, part: Box) -> Asymmetry:
        """`part` is where the joined one's image lacks something, near the single one."""
        turn, transforms = self._symmetry.undoing(onto), self._symmetry.transforms
        own = self._cover.lacking(single, transforms[turn]) or joined.box
        distance = dist(transform_point(transforms[onto], center_of(own)), center_of(part))
        return Asymmetry(SHAPE, single, joined, (turn,), distance, part=own)


def _nearest(figures: Iterable[Piece], like: Piece, part: Box) -> Piece | None:
    uses = like.owner.traits.uses
    near = (
        figure
        for figure in figures
        if figure.owner.traits.uses & uses
        and boxes_meet(grown(figure.box, min(size_of(figure.box), size_of(part))), part)
    )
    return min(near, key=lambda figure: box_distance(figure.box, part), default=None)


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


def _by_props(
    found: list[Asymmetry], figures: Sequence[Piece], kin_of: Callable[[str], Kin]
) -> list[Asymmetry]:
    """An object speaks for its colliders, and one that is off for all that it carries."""
    kin = {name: kin_of(name) for name in {figure.owner.name for figure in figures}}
    astray = {name for a in found if a.kind in (OFFSET, SHAPE, MISSING) for name in a.objects}
    moved = {name for a in found if a.kind == OFFSET for name in a.objects}

    def is_spoken_for(name: str, kind: str) -> bool:
        prop, carriers = kin[name]
        is_carried = kind in (OFFSET, FACING) and not moved.isdisjoint(carriers)
        return is_carried or (prop != name and prop in astray)

    groups: dict[object, list[Asymmetry]] = {}
    for asymmetry in found:
        names = asymmetry.objects
        if not any(is_spoken_for(name, asymmetry.kind) for name in names):
            key = frozenset(kin[name].prop for name in names), asymmetry.kind
            groups.setdefault(key, []).append(asymmetry)
    sizes, merged = Counter(own.prop for own in kin.values()), []
    for group in groups.values():
        props = tuple(kin[name].prop for name in group[0].objects)
        # A body or an instance has no figure of its own, and is named if all its parts are off.
        is_whole = len(group) >= sizes[props[0]] and len(set(props)) == len(props)
        merged += [group[0]._replace(props=props)] if is_whole else group
    return merged
