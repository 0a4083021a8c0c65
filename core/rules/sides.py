"""The comparison of a map's sides, for the rule `asymmetric`."""

from ..maths.engines import GLTF
from ..maths.symmetry import Symmetry
from ..progress import Steps, portion
from ..scene.findings import Figure, Finding
from ..scene.scene import Source
from ..solid.boxes import boxes_meet
from ..symmetry.asymmetries import Figures, find_asymmetries
from ..symmetry.asymmetry import CODE, MISSING, Asymmetry
from ..symmetry.placed import Placed
from ..symmetry.scene_figures import SceneFigures, has_depth, require_flat
from .level import Level


def compare_sides(
    level: Level, symmetry: Symmetry, outdated: list[Finding]
) -> Steps[list[Finding]]:
    scene = level.scene
    if scene.source is Source.GLTF and scene.up == 1:
        # It is given in Blender's axes, as for Reflect and Symmetrize.
        symmetry = symmetry.in_axes(GLTF.axes)
    if not has_depth(scene):
        require_flat(symmetry)
    reader = SceneFigures(scene, symmetry)
    figures = yield from portion(scene.figures() if scene.figures else reader.read(), 0.0, 0.3)
    pieces, *rest = figures
    if extras := {node.name for node in level.extra_copies if not node.part}:
        pieces = [piece for piece in pieces if piece.owner.name not in extras]
    search = find_asymmetries(Figures(pieces, *rest), symmetry, level.settings.symmetry_tolerance)
    findings = [
        _finding(asymmetry, level, reader, symmetry)
        for asymmetry in (yield from portion(search, 0.3, 1.0))
        if not _may_be_unread(asymmetry, level, symmetry)
    ]
    return _with_outdated(findings, outdated)


def _with_outdated(findings: list[Finding], outdated: list[Finding]) -> list[Finding]:
    """Where an edit that awaits its update shows as an asymmetry, that one finding tells both."""
    causes = {name: problem for problem in outdated for name in problem.objects}
    named = {name for finding in findings for name in finding.objects}
    told = [problem for problem in outdated if not named.issuperset(problem.objects)]
    for finding in findings:
        if cause := next(filter(None, map(causes.get, finding.objects)), None):
            details = {**cause.details, **finding.details}
            finding = finding._replace(
                message=f"{finding.message}: {cause.message}", details=details
            )
        told.append(finding)
    return told


def _may_be_unread(asymmetry: Asymmetry, level: Level, symmetry: Symmetry) -> bool:
    """Whether the counterpart that it lacks may lie in what was not read."""
    if asymmetry.kind != MISSING:
        return False
    image = asymmetry.part or asymmetry.first.under(symmetry.transforms[asymmetry.turns[0]]).box
    for part in level.scene.unread:
        if part.bounds and len(part.bounds) == len(image) and boxes_meet(part.bounds, image):
            level.undecided[CODE] = f'"{part.name}" was not read, and may hold counterparts'
            return True
    return False


def _finding(
    asymmetry: Asymmetry, level: Level, reader: SceneFigures, symmetry: Symmetry
) -> Finding:
    is_3d = has_depth(level.scene)
    finding = asymmetry.finding(symmetry, 3 if is_3d else 2)
    nodes = tuple(filter(None, map(reader.node_of, finding.objects)))
    sides = dict.fromkeys((asymmetry.first, asymmetry.second))
    pair = tuple(reader.colliders[side] for side in sides if side in reader.colliders)
    if is_3d or len(pair) != len(finding.objects):
        pair = ()
    places = [it.place.record() for it in pair or nodes if it.place]
    details = {**finding.details, "places": places} if places else finding.details
    figure = None
    if isinstance(first := asymmetry.first, Placed):
        figure = Figure(lines=first.under(symmetry.transforms[asymmetry.turns[0]]).lines())
    return finding._replace(details=details, pair=pair, nodes=nodes, figure=figure)
