"""Sorting a level's geometry into orbits: the sets of figures that are each other's images."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import product
from math import floor
from typing import Any, Generic, NamedTuple, Protocol, Self, TypeVar

from ..maths.linalg import Matrix
from ..maths.symmetry import Symmetry
from ..progress import Steps
from ..solid.boxes import Box, box_distance, center_of
from .traits import Traits

# Of the distance from the origin: what Blender's 32-bit matrices lose.
_ROUNDING = 5e-7
# In slacks. Most searches then look into one cell.
_CELL = 64


class Owner(NamedTuple):
    """The object that a figure is, or is a part of."""

    name: str
    kind: str
    """Figures of two kinds never match: a light is no counterpart of a marker."""
    role: Hashable = None
    """Only settles which of several equal figures is whose, as with a mesh and its collider."""
    is_optional: bool = False
    """It needs no counterpart."""
    traits: Traits = Traits()
    is_second_shape: bool = False
    """It is the collider of an object that is also drawn, as another figure."""


class Figure(Protocol):
    owner: Owner

    @property
    def box(self) -> Box: ...

    def under(self, matrix: Matrix) -> Self: ...

    def fits(self, other: Any, slack: float) -> bool:
        """Whether no point of either is further than this from the other."""
        ...


_Figure = TypeVar("_Figure", bound=Figure)
Orbit = dict[int, _Figure]
"""By turn, the figure that is the image of turn 0's. One that is its own image is there twice."""


def slack_at(box: Box, tolerance: float) -> float:
    return tolerance + _ROUNDING * max(map(abs, box))


def coincide(a: Figure, b: Figure, tolerance: float) -> bool:
    slack = slack_at(a.box, tolerance)
    return a.owner.kind == b.owner.kind and box_distance(a.box, b.box) <= slack and a.fits(b, slack)


def open_turns(orbit: Orbit[_Figure], symmetry: Symmetry) -> list[int]:
    """One for each image that is lacking."""
    idle = {turn for turn, figure in orbit.items() if figure is orbit[0]}
    return [t for t in symmetry.turns if t not in orbit and symmetry.first_alike(t, idle) == t]


def seen_from(orbit: Orbit[_Figure], turn: int, symmetry: Symmetry) -> Orbit[_Figure]:
    """The same figures, with that turn's as the first."""
    back = symmetry.undoing(turn)
    turned = {symmetry.product(t, back): figure for t, figure in orbit.items()}
    return {t: turned[t] for t in sorted(turned)}


class FigureIndex(Generic[_Figure]):
    """Finds the figures that coincide with another."""

    def __init__(self, figures: Iterable[_Figure], tolerance: float) -> None:
        figures = list(figures)
        widest = max((slack_at(figure.box, tolerance) for figure in figures), default=0.0)
        self._tolerance, self._size = tolerance, _CELL * widest or 1.0
        self._cells: dict[tuple[int, ...], list[_Figure]] = {}
        for figure in figures:
            self._cells.setdefault(self._cell_of(figure), []).append(figure)

    def remove(self, figure: _Figure) -> None:
        self._cells[self._cell_of(figure)].remove(figure)

    def matches(self, image: _Figure) -> Iterator[_Figure]:
        slack = slack_at(image.box, self._tolerance)
        spans = [{self._step(v - slack), self._step(v + slack)} for v in center_of(image.box)]
        for cell in product(*spans):
            for figure in self._cells.get(cell, ()):
                if coincide(image, figure, self._tolerance):
                    yield figure

    def _cell_of(self, figure: _Figure) -> tuple[int, ...]:
        return tuple(map(self._step, center_of(figure.box)))

    def _step(self, value: float) -> int:
        # Off the round numbers, on which levels are built.
        return floor(value / self._size + 0.37)


def orbits_of(
    figures: Sequence[_Figure], symmetry: Symmetry, tolerance: float, by_role: bool
) -> Steps[list[Orbit[_Figure]]]:
    """Each figure serves in one, so a double needs a double. Earlier figures start them."""
    index, placed, orbits = FigureIndex(figures, tolerance), set(), []
    for seed in figures:
        if seed not in placed:
            orbits.append(_orbit_of(seed, index, symmetry, tolerance, by_role))
            placed.update(orbits[-1].values())
            yield len(placed) / len(figures)
    return orbits


def _orbit_of(
    seed: _Figure, index: FigureIndex[_Figure], symmetry: Symmetry, tolerance: float, by_role: bool
) -> Orbit[_Figure]:
    index.remove(seed)
    orbit, idle = {0: seed}, set()
    for turn in symmetry.turns:
        if (earlier := symmetry.first_alike(turn, idle)) != turn:
            orbit |= {turn: orbit[earlier]} if earlier in orbit else {}
            continue
        image = seed.under(symmetry.transforms[turn])
        if coincide(image, seed, tolerance):
            orbit[turn] = seed
            idle = symmetry.products_of({turn, *idle})
            continue
        alike = (f for f in index.matches(image) if not by_role or f.owner.role == seed.owner.role)
        if found := next(alike, None):
            index.remove(found)
            orbit[turn] = found
    return orbit
