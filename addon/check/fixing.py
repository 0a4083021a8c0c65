"""Carrying out a finding's fix on the objects of the scene."""

from collections.abc import Sequence

import bpy
from bpy.types import Object

from ...core.errors import GeometryError, SpiritLevelError
from ...core.maths.linalg import Matrix, chain, inverse, translation_matrix
from ...core.maths.trs import decompose_affine
from ...core.scene.changes import Delete, Fix, Move, Put
from ...core.scene.node import Node
from ..access import collider_settings, current_layer, current_scene, present
from ..notes import LINKED
from ..scene.animation import animated_paths
from ..scene.appearance import same_place
from ..scene.matrices import SceneMatrices, parent_inverse, rows
from ..scene.props import Props
from ..scene.relations import (
    children_by_parent,
    depends_on,
    homes_by_object,
    instanced_collection,
    is_linked,
    with_descendants,
)
from ..write.channels import write_location, write_rotation_and_scale
from ..write.journal import Journal, transaction


def carry_out(fix: Fix) -> None:
    """All of it, or nothing. Raises with the object and the cause."""
    deleted = [object_of(change.node) for change in fix.changes if isinstance(change, Delete)]
    with transaction() as journal:
        _delete(journal, deleted)
        for obj, world in _places(fix).items():
            _put(journal, obj, world)


def object_of(node: Node) -> Object:
    if node.part:
        raise SpiritLevelError(f'"{node.label}" is part of an instance; mend it in its collection')
    return current_scene().objects[node.name]


def _places(fix: Fix) -> dict[Object, Matrix]:
    places, props, matrices = {}, Props(current_scene().objects), SceneMatrices()
    for change in fix.changes:
        if isinstance(change, Put):
            places[object_of(change.node)] = change.world
        elif isinstance(change, Move):
            obj, shift = object_of(change.node), translation_matrix(change.offset)
            # A prop takes along the colliders that only their names tie to it.
            for root in props.roots(obj) if props.head(obj) == obj else [obj]:
                places[root] = chain(shift, matrices.world(root))
    return places


def _put(journal: Journal, obj: Object, world: Matrix) -> None:
    def refusal(cause: str) -> SpiritLevelError:
        return SpiritLevelError(f'"{obj.name}" was not moved, because {cause}')

    if is_linked(obj):
        raise refusal(LINKED)
    if collider_settings(obj).fixed:
        raise refusal("it is marked as fixed")
    if "location" in animated_paths(obj):
        raise refusal("its location is animated; move its keys")
    matrices, before = SceneMatrices([obj]), obj.location[:]
    try:
        basis = chain(inverse(chain(matrices.anchor(obj), parent_inverse(obj))), world)
    except GeometryError:
        raise refusal("its parent has a scale of zero") from None
    parts, own = decompose_affine(basis), rows(obj.matrix_basis)
    write_location(journal, obj, parts.translation)
    if not same_place(_unmoved(own), _unmoved(basis)):
        write_rotation_and_scale(journal, obj, parts)
    steps = zip(obj.lock_location, before, obj.location[:], strict=True)
    if any(is_locked and abs(old - new) > 1e-6 for is_locked, old, new in steps):
        raise refusal("its location is locked")
    current_layer().update()
    if not same_place(world, SceneMatrices([obj]).world(obj)):
        raise refusal("its constraints or its parent's scale hold it elsewhere")


def _unmoved(matrix: Matrix) -> Matrix:
    return chain(translation_matrix((-matrix[0][3], -matrix[1][3], -matrix[2][3])), matrix)


def _delete(journal: Journal, objects: Sequence[Object]) -> None:
    if not objects:
        return
    family = set(with_descendants(objects, children_by_parent(current_scene().objects)))
    for obj in family:
        if obj.library:
            raise SpiritLevelError(f'"{obj.name}" was not deleted, because {LINKED}')
    for user in bpy.data.objects:
        # An instance of their collection is better off without the copies too.
        if user in family or not user.users or instanced_collection(user):
            continue
        if used := depends_on(user) & family:
            raise SpiritLevelError(
                f'"{min(obj.name for obj in used)}" was not deleted, because "{user.name}" '
                "uses it; point that at the original, or delete the original instead"
            )
    scene, homes = current_scene(), homes_by_object()
    root = present(scene.collection)
    here = {root, *root.children_recursive}
    if world := scene.rigidbody_world:
        here.update(home for home in (world.collection, world.constraints) if home)
    for obj in family:
        if here.issuperset(homes[obj]):
            journal.discard([obj])
            continue
        for home in here.intersection(homes[obj]):  # Another scene keeps it.
            journal.unlink(home, obj)
