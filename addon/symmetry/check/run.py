"""Check Symmetry, on the current scene."""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from bpy.types import Object

from ....core.errors import SpiritLevelError
from ....core.maths.linalg import Vec3
from ....core.maths.symmetry import Symmetry
from ....core.progress import Steps, portion
from ....core.scene.findings import Finding
from ....core.solid.vectors import thinned
from ....core.symmetry.asymmetries import Figures, Kin, find_asymmetries
from ...access import current_layer, current_scene, symmetry_settings
from ...scene.matrices import lineage
from ...scene.props import Props
from ...scene.relations import Use, objects_of, references
from ...settings.symmetry import SymmetrySettings
from ..stored.recipe import scene_defaults, team_words
from ..stored.sources import sources_in, taking_part, tree_of
from .figures import ArrayPlaced
from .reading import figures_of, only_steers

# Objects read between two looks at the keyboard.
_BATCH = 2000
_MOST_EDGES = 20_000


class SymmetryCheck(NamedTuple):
    """It holds names and numbers only, so it outlives undo."""

    symmetry: Symmetry
    tolerance: float
    figures: dict[str, list[ArrayPlaced]]
    """Of the objects that findings name."""
    peers: dict[tuple[str, ...], Mapping[str, int]]
    """For a finding's objects, those that match the first one, each with its turn."""
    checked: int
    """How many objects."""
    findings: list[Finding]
    warnings: list[str]

    def ghost(self, finding: Finding) -> list[Vec3]:
        """Lines that show where the counterpart should be."""
        matrix = self.symmetry.transforms[finding.details["turns"][0]]
        figures = self.figures.get(finding.objects[0], [])
        shown = (figure.under(matrix) for figure in thinned(figures, 200))
        return [end for figure in shown for line in figure.lines(_MOST_EDGES) for end in line]


def check_symmetry(symmetry: Symmetry, tolerance: float) -> Steps[SymmetryCheck]:
    by_object = yield from portion(_read_objects(), 0.0, 0.4)
    if not by_object:
        raise SpiritLevelError("the scene has no object whose symmetry could be checked")
    level = _as_level(by_object)
    found = yield from portion(find_asymmetries(level, symmetry, tolerance), 0.4, 1.0)
    by_name = {obj.name: own for obj, own in by_object.items()} if found else {}
    return SymmetryCheck(
        symmetry,
        tolerance,
        {name: by_name[name] for a in found for name in a.objects},
        {a.objects: a.peers for a in found},
        len(by_object),
        [asymmetry.finding(symmetry) for asymmetry in found],
        [
            f'"{o.name}" holds NaN, so its symmetry is unknown'
            for o in by_object
            if not by_object[o]
        ],
    )


def scene_figures() -> Steps[Figures]:
    """For Check Level, which then compares what the button does."""
    return _as_level((yield from _read_objects()))


def forward_axis() -> str:
    """That which markers face along."""
    return _settings()[0].forward


def _settings() -> list[SymmetrySettings]:
    """Those of the sources, the largest first, and then the scene's."""
    sources = reversed(sources_in(current_scene().collection))
    return [*map(symmetry_settings, sources), scene_defaults()]


def _read_objects() -> Steps[dict[Object, list[ArrayPlaced]]]:
    current_layer().update()
    everything = list(current_scene().objects)
    parents = {obj.parent for obj in everything}
    objects = [
        obj
        for obj in taking_part(everything)
        if not only_steers(obj, parents)
        and not (obj.type == "EMPTY" and obj.empty_display_type == "IMAGE")
    ]
    # A finding names first the one that the other should follow.
    trees = (tree_of(source) for source in sources_in(current_scene().collection))
    originals = {obj for tree in trees for collection in tree for obj in collection.objects}
    objects.sort(key=lambda obj: (obj not in originals, obj.name))
    targets = (r.target for obj in everything for r in references(obj) if r.use is Use.TARGET)
    helpers = {o for target in targets for o in objects_of(target) if o.hide_render or not o.data}
    figures: dict[Object, list[ArrayPlaced]] = {}
    forward = forward_axis()
    for start in range(0, len(objects), _BATCH):
        figures |= figures_of(objects[start : start + _BATCH], forward=forward)
        yield len(figures) / len(objects)
    # A cutter's other half may be a stand-in, and shows in what it cuts.
    for figure in (figure for obj in helpers for figure in figures.get(obj, ())):
        figure.owner = figure.owner._replace(is_optional=True)
    return figures


def _as_level(figures: Mapping[Object, list[ArrayPlaced]]) -> Figures:
    @cache
    def kin() -> dict[str, Kin]:
        props, found = Props(current_scene().objects), {}
        for obj in figures:
            # An empty that only holds a prop has no figure, so its mesh stands for it.
            head = next(member for member in props.members(obj) if member in figures)
            found[obj.name] = Kin(head.name, [link.name for link in lineage(obj.parent)])
        return found

    teams = [pair for settings in _settings() for pair in team_words(settings)]
    return Figures([f for own in figures.values() for f in own], lambda name: kin()[name], teams)
