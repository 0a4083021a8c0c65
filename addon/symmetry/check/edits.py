"""The changes to one object that make it like another."""

import re
from typing import Any

from bpy.types import Object

from ....core.errors import SpiritLevelError
from ....core.maths.axes import has_shear
from ....core.maths.linalg import Matrix, chain, determinant, inverse
from ....core.maths.trs import decompose_affine, with_signs
from ....core.scene.marks import name_stem
from ...access import collider_settings, editable_collider_settings
from ...derived.fingerprints import Fingerprints
from ...derived.records import Origins
from ...mirror.edit import edit_objects
from ...mirror.request import Result
from ...notes import LINKED
from ...scene.animation import animated_paths
from ...scene.matrices import SceneMatrices, parent_inverse, total_scale
from ...scene.relations import homes_by_object, is_linked
from ...write.channels import write_location, write_rotation_and_scale
from ...write.journal import Journal
from ..stored.aspects import digests_of
from ..stored.recipe import Recipe
from ..update.retiring import discard_made
from ..update.transfer import keep_materials, materials_of, transfer

_SHAPE_ASPECTS = ("data", "instance_collection", "instance_type", "modifiers", "empty_display_size")
_CHANNELS = ("location", "rotation_", "scale", "delta_")
_LIGHT_KEYS = ("type", "energy", "exposure", "spot_size", "use_custom_distance", "cutoff_distance")
_MARK = re.compile(r"[-_]((conv)?col(only)?|rigid)$", re.IGNORECASE)


def require_free(obj: Object) -> None:
    if is_linked(obj):
        raise SpiritLevelError(f'"{obj.name}" cannot be changed, because {LINKED}')
    if any(path.startswith(_CHANNELS) for path in animated_paths(obj)):
        raise SpiritLevelError(f'"{obj.name}" is moved by keys or drivers, so change those')


def copy_light(journal: Journal, follower: Object, leader: Object) -> None:
    """Its color stays, which may be its team's."""
    light: Any = follower.data
    if light.users > 1 or is_linked(light):
        journal.set(follower, "data", journal.made(light.copy()))
    journal.set(follower, "hide_render", leader.hide_render)
    for key in _LIGHT_KEYS:
        if hasattr(leader.data, key):
            journal.set(follower.data, key, getattr(leader.data, key))


def copy_collision(journal: Journal, follower: Object, leader: Object) -> None:
    """The mark at the end of the name, and the settings that say how it collides."""
    journal.set(follower, "hide_render", leader.hide_render)
    for key in ("shape", "body", "one_way"):
        if (value := getattr(collider_settings(leader), key)) != getattr(
            collider_settings(follower), key
        ):
            journal.set(editable_collider_settings(follower), key, value)
    mark, stem = _MARK.search(name_stem(leader.name)), name_stem(follower.name)
    wanted = _MARK.sub("", stem) + (mark[0] if mark else "")
    if wanted != stem:
        journal.set(follower, "name", wanted + follower.name[len(stem) :])


def place(journal: Journal, obj: Object, world: Matrix) -> None:
    basis = chain(inverse(chain(SceneMatrices([obj]).anchor(obj), parent_inverse(obj))), world)
    if has_shear(basis):
        raise SpiritLevelError(f'"{obj.name}" cannot take that place without shear')
    parts = decompose_affine(basis)
    x, y, z = (-1.0 if value < 0 else 1.0 for value in total_scale(obj))
    if x * y * z * determinant(basis) > 0:
        parts = with_signs(parts, (x, y, z))
    write_location(journal, obj, parts.translation)
    write_rotation_and_scale(journal, obj, parts)


def reshape(
    journal: Journal, follower: Object, leader: Object, transform: Matrix, recipe: Recipe
) -> None:
    """It stays the same object, so whatever points at it still does."""
    if follower.type != leader.type:
        raise SpiritLevelError(
            f'"{follower.name}" is another type of object than "{leader.name}"; '
            "delete it, check again, and add its image"
        )
    result = image_of(journal, [leader], transform, recipe, apart=True)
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
    place(journal, follower, world)
    if determinant(world):
        for child in follower.children:
            kept = chain(inverse(world), was, parent_inverse(child))
            journal.set(child, "matrix_parent_inverse", kept)
    journal.discard(result.annexes.values())
    discard_made(journal, result.made, Origins())


def image_of(
    journal: Journal, objects: list[Object], transform: Matrix, recipe: Recipe, apart: bool
) -> Result:
    homes = set(homes_by_object().get(objects[0], ())) if apart else set()
    result = edit_objects(journal, recipe.request(dict.fromkeys(objects, transform), homes))
    for obj, fault in result.left.items():
        raise SpiritLevelError(f'"{obj.name}" can have no image, because {fault.reason}')
    return result
