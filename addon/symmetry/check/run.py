"""Check Symmetry, on the current scene."""

from collections.abc import Mapping
from typing import NamedTuple

from bpy.types import Object

from ....core.check.findings import Finding
from ....core.errors import SpiritLevelError
from ....core.maths.linalg import Vec3
from ....core.progress import Steps, portion
from ....core.symmetry.asymmetries import Asymmetry, find_asymmetries
from ....core.symmetry.symmetry import Symmetry
from ...access import current_layer, current_scene
from ...scene.relations import Use, objects_of, references
from ..stored.sources import sources_in, taking_part, tree_of
from .figures import Placed
from .reading import figures_of, only_steers

# Objects read between two looks at the keyboard.
_BATCH = 2000


class SymmetryCheck(NamedTuple):
    """It holds names and numbers only, so it outlives undo."""

    symmetry: Symmetry
    tolerance: float
    figures: dict[str, list[Placed]]
    """Of the objects that findings name first."""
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
        return [p for f in figures[:: len(figures) // 200 + 1] for p in f.under(matrix).lines()]


def check_symmetry(symmetry: Symmetry, tolerance: float) -> Steps[SymmetryCheck]:
    current_layer().update()
    everything = list(current_scene().objects)
    parents = {obj.parent for obj in everything}
    objects = [
        obj
        for obj in taking_part(everything)
        if not only_steers(obj, parents)
        and not (obj.type == "EMPTY" and obj.empty_display_type == "IMAGE")
    ]
    if not objects:
        raise SpiritLevelError("the scene has no object whose symmetry could be checked")
    # A finding names first the one that the other should follow.
    trees = (tree_of(source) for source in sources_in(current_scene().collection))
    originals = {obj for tree in trees for collection in tree for obj in collection.objects}
    objects.sort(key=lambda obj: (obj not in originals, obj.name))
    targets = (r.target for obj in everything for r in references(obj) if r.use is Use.TARGET)
    helpers = {o for target in targets for o in objects_of(target) if o.hide_render or not o.data}
    figures: dict[Object, list[Placed]] = {}
    for start in range(0, len(objects), _BATCH):
        for obj, own in figures_of(objects[start : start + _BATCH]).items():
            figures[obj] = own
            # A cutter's other half may be a stand-in, and shows in what it cuts.
            for figure in own if obj in helpers else ():
                figure.owner = figure.owner._replace(is_optional=True)
        yield 0.4 * len(figures) / len(objects)
    search = find_asymmetries([f for own in figures.values() for f in own], symmetry, tolerance)
    found: list[Asymmetry] = yield from portion(search, 0.4, 1.0)
    by_name = {obj.name: own for obj, own in figures.items()}
    return SymmetryCheck(
        symmetry,
        tolerance,
        {a.objects[0]: by_name[a.objects[0]] for a in found},
        {a.objects: a.peers for a in found},
        len(objects),
        [asymmetry.finding(symmetry) for asymmetry in found],
        [f'"{o.name}" holds NaN, so its symmetry is unknown' for o in figures if not figures[o]],
    )
