"""Which fix a finding gets. A copy that Symmetrize keeps is reset, so that it goes on following."""

from ....core.errors import SpiritLevelError
from ....core.maths.linalg import Matrix, chain, inverse
from ....core.scene.findings import Finding
from ....core.symmetry.asymmetry import LIGHT, MARKER, OFFSET, SHAPE
from ...access import current_layer, current_scene
from ...notes import Note
from ...scene.props import Props
from ...write.journal import Journal, transaction
from ..stored.recipe import Recipe
from ..stored.sources import sources_in
from ..update.symmetrize import restore
from .fixes import Mender
from .run import SymmetryCheck


def mend(finding: Finding, swap: bool, check: SymmetryCheck, recipe: Recipe) -> list[Note]:
    """With `swap`, the first object follows the second, or one that is alone is deleted."""
    if len(finding.objects) == 1:
        return _mend_one(finding, swap, check, recipe)
    objects, symmetry, kind = current_scene().objects, recipe.symmetry, finding.details["kind"]
    leader, turn = objects[finding.objects[swap]], symmetry.transforms[finding.details["turns"][0]]
    followers = {finding.objects[1]: turn}
    if swap:
        peers = check.peers[finding.objects].items()
        followers = {name: chain(symmetry.transforms[t], inverse(turn)) for name, t in peers}
    # A reset would take a light's tint too.
    is_reset = kind != LIGHT and len(followers) == 1
    sources = sources_in(current_scene().collection)
    is_reset = is_reset and restore(sources, symmetry, leader, objects[finding.objects[not swap]])
    if is_reset and kind not in (OFFSET, SHAPE):
        return []
    current_layer().update()
    mender = Mender(recipe, check.tolerance)
    with transaction() as journal:
        if kind == MARKER:
            _exchange(journal, mender, finding, swap, check)
            return []
        for name, transform in followers.items():
            mender.follow(journal, objects[name], leader, transform, kind)
    return []


def _mend_one(finding: Finding, swap: bool, check: SymmetryCheck, recipe: Recipe) -> list[Note]:
    scene, turns = current_scene(), finding.details["turns"]
    obj = scene.objects[finding.objects[0]]
    is_off = finding.details["kind"] == OFFSET
    sources = sources_in(scene.collection)
    if not (swap or is_off) and restore(sources, recipe.symmetry, obj, None):
        for member in Props(scene.objects).members(obj):
            if member != obj:
                restore(sources, recipe.symmetry, member, None)
        return []
    mender = Mender(recipe, check.tolerance)
    with transaction() as journal:
        if swap:
            mender.delete(journal, obj)
        elif is_off:
            mender.center(journal, obj, turns[0])
        else:
            return mender.add_images(journal, obj, turns)
    return []


def _exchange(
    journal: Journal, mender: Mender, finding: Finding, swap: bool, check: SymmetryCheck
) -> None:
    """Two markers that were swapped are two findings, and each has the other's counterpart."""
    objects, transforms = current_scene().objects, check.symmetry.transforms
    leader, follower = finding.objects[swap], finding.objects[not swap]

    def kind_of(name: str) -> frozenset[str]:
        return check.figures[name][0].owner.traits.words

    def turn_from(found: Finding, name: str) -> Matrix:
        turn = transforms[found.details["turns"][0]]
        return turn if name == found.objects[0] else inverse(turn)

    for other in check.findings:
        if other.details["kind"] != MARKER or other == finding:
            continue
        for stray, partner in (other.objects, other.objects[::-1]):
            if (kind_of(stray), kind_of(partner)) == (kind_of(leader), kind_of(follower)):
                for name, found, model in ((stray, finding, leader), (follower, other, partner)):
                    turn = turn_from(found, model)
                    mender.follow(journal, objects[name], objects[model], turn, OFFSET)
                return
    raise SpiritLevelError(
        f'"{follower}" was left as it is: rename it after "{leader}". '
        "If their names differ only by team, add those two words under Teams"
    )
