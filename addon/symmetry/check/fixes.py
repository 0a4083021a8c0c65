"""Mending an asymmetry: either side follows the other."""

from collections.abc import Iterator, Mapping
from itertools import product

import numpy as np
from bpy.types import Object

from ....core.errors import GeometryError, SpiritLevelError
from ....core.maths.axes import has_shear
from ....core.maths.linalg import Matrix, chain, determinant, diagonal, inverse, translation_matrix
from ....core.maths.trs import decompose_affine, with_signs
from ....core.solid.boxes import center_of
from ....core.symmetry.asymmetries import middle_of, offset_between
from ....core.symmetry.orbits import coincide
from ....core.symmetry.symmetry import Symmetry
from ...access import current_layer
from ...derived.fingerprints import Fingerprints
from ...derived.records import Origins
from ...mirror.edit import edit_objects
from ...mirror.request import Result
from ...notes import LINKED, Note
from ...scene.animation import animated_paths
from ...scene.matrices import SceneMatrices, parent_inverse, total_scale
from ...scene.relations import homes_by_object, is_linked
from ...write.channels import write_location, write_rotation_and_scale
from ...write.journal import Journal, transaction
from ..stored.aspects import digests_of
from ..stored.recipe import Recipe
from ..update.expected_copies import dress
from ..update.naming import name_like_sources
from ..update.retiring import discard_made
from ..update.transfer import keep_materials, materials_of, transfer
from .figures import Assembly
from .reading import figures_of

_SHAPE_ASPECTS = ("data", "instance_collection", "instance_type", "modifiers", "empty_display_size")
_CHANNELS = ("location", "rotation_", "scale", "delta_")


def follow(
    followers: Mapping[Object, Matrix], leader: Object, recipe: Recipe, tolerance: float
) -> None:
    """Each becomes the leader's image under its matrix."""
    with transaction() as journal:
        for follower, transform in followers.items():
            _require_free(follower)
            _follow(journal, follower, leader, transform, recipe, tolerance)
            _require_match(follower, leader, transform, tolerance)


def center(obj: Object, symmetry: Symmetry, turn: int, tolerance: float) -> None:
    _require_free(obj)
    with transaction() as journal:
        start = center_of(_whole(obj).box)
        step = np.subtract(middle_of(start, symmetry, turn), start).tolist()
        _place(journal, obj, chain(translation_matrix(step), SceneMatrices([obj]).world(obj)))
        _require_match(obj, obj, symmetry.transforms[turn], tolerance)


def add_counterparts(obj: Object, turns: list[int], recipe: Recipe) -> list[Note]:
    """They are the user's own, beside the object in its collections."""
    notes = []
    with transaction() as journal:
        for turn in turns:
            result = _image_of(journal, obj, recipe.symmetry.transforms[turn], recipe, apart=False)
            dress(journal, result.images[obj], recipe.teams, turn, {})
            name_like_sources(journal, result.images, recipe.teams, turn)
            notes += [note._replace(name=result.images[obj].name) for note in result.notes]
    return notes


def delete(obj: Object) -> None:
    """Its children stay where they are."""
    if is_linked(obj):
        raise SpiritLevelError(f'"{obj.name}" cannot be deleted, because {LINKED}')
    with transaction() as journal:
        matrices = SceneMatrices(obj.children)
        for child, world in [(child, matrices.world(child)) for child in obj.children]:
            _require_free(child)
            journal.set(child, "parent", None)
            _place(journal, child, world)
        journal.discard([obj])


def _follow(
    journal: Journal,
    obj: Object,
    leader: Object,
    transform: Matrix,
    recipe: Recipe,
    tolerance: float,
) -> None:
    """It is only moved and turned where that will do, and otherwise takes the other's shape too."""
    goal, own, matrices = _whole(leader).under(transform), _whole(obj), SceneMatrices([obj, leader])
    world = matrices.world(obj)
    for pose in _poses(world, matrices.world(leader), transform, own, goal):
        if coincide(own.under(chain(pose, inverse(world))), goal, tolerance):
            _place(journal, obj, pose)
            return
    _reshape(journal, obj, leader, transform, recipe)


def _require_match(obj: Object, leader: Object, transform: Matrix, tolerance: float) -> None:
    current_layer().update()
    if not coincide(_whole(obj), _whole(leader).under(transform), tolerance):
        raise SpiritLevelError(
            f'"{obj.name}" cannot be fixed by itself: its constraints, its parent or '
            "a modifier's target would keep it asymmetric"
        )


def _require_free(obj: Object) -> None:
    if is_linked(obj):
        raise SpiritLevelError(f'"{obj.name}" cannot be changed, because {LINKED}')
    if any(path.startswith(_CHANNELS) for path in animated_paths(obj)):
        raise SpiritLevelError(f'"{obj.name}" is moved by keys or drivers, so change those')


def _whole(obj: Object) -> Assembly:
    if not (parts := figures_of([obj])[obj]):
        raise GeometryError(f'"{obj.name}" holds NaN')
    return Assembly(parts)


def _poses(
    world: Matrix, leading: Matrix, transform: Matrix, own: Assembly, goal: Assembly
) -> Iterator[Matrix]:
    """World matrices that may make it the image, the least change first. Its hand stays."""
    if not determinant(world):
        return
    yield chain(translation_matrix(offset_between(own, goal)), world)
    poses = (
        chain(transform, leading, diagonal(*signs)) for signs in product((1.0, -1.0), repeat=3)
    )
    same_hand = (pose for pose in poses if determinant(pose) * determinant(world) > 0)
    yield from sorted(same_hand, key=lambda pose: np.abs(np.subtract(pose, world)).sum())


def _place(journal: Journal, obj: Object, world: Matrix) -> None:
    basis = chain(inverse(chain(SceneMatrices([obj]).anchor(obj), parent_inverse(obj))), world)
    if has_shear(basis):
        raise SpiritLevelError(f'"{obj.name}" cannot take that place without shear')
    parts = decompose_affine(basis)
    x, y, z = (-1.0 if value < 0 else 1.0 for value in total_scale(obj))
    if x * y * z * determinant(basis) > 0:
        parts = with_signs(parts, (x, y, z))
    write_location(journal, obj, parts.translation)
    write_rotation_and_scale(journal, obj, parts)


def _reshape(
    journal: Journal, follower: Object, leader: Object, transform: Matrix, recipe: Recipe
) -> None:
    """It stays the same object, so whatever points at it still does."""
    if follower.type != leader.type:
        raise SpiritLevelError(
            f'"{follower.name}" is another type of object than "{leader.name}"; '
            "delete it, check again, and add the counterpart"
        )
    result = _image_of(journal, leader, transform, recipe, apart=True)
    image = result.images[leader]
    prints = Fingerprints(lambda block: block.name_full)
    listed = {*digests_of(image, prints)[0], *digests_of(follower, prints)[0]}
    matrices = SceneMatrices([image, follower])
    was, world = matrices.world(follower), matrices.world(image)
    materials = materials_of(follower)
    transfer(journal, [a for a in listed if a.partition("/")[0] in _SHAPE_ASPECTS], image, follower)
    for modifier in follower.modifiers:
        if modifier.name not in image.modifiers:  # It goes only when the fix ends.
            journal.set(modifier, "show_viewport", False)
    keep_materials(journal, follower, materials)
    _place(journal, follower, world)
    for child in follower.children if determinant(world) else ():
        journal.set(
            child, "matrix_parent_inverse", chain(inverse(world), was, parent_inverse(child))
        )
    journal.discard(result.annexes.values())
    discard_made(journal, result.made, Origins())


def _image_of(
    journal: Journal, obj: Object, transform: Matrix, recipe: Recipe, apart: bool
) -> Result:
    homes = set(homes_by_object().get(obj, ())) if apart else set()
    result = edit_objects(journal, recipe.request({obj: transform}, homes))
    for fault in result.left.values():
        raise SpiritLevelError(f'"{obj.name}" can have no image, because {fault.reason}')
    return result
