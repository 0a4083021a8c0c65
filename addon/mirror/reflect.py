"""Reflecting objects and all their descendants across a plane."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any

import bpy
from bpy.types import Object

from ...core.errors import GeometryError
from ...core.maths.linalg import Matrix, chain, inverse, is_finite
from ...core.maths.reflection import householder
from ...core.progress import Steps, finish
from ...core.scene.marks import UNREAL_PREFIX, is_collision_only, name_stem
from ..access import current_layer, current_scene, present
from ..derived.records import Origins
from ..notes import Note, Outcome
from ..scene.matrices import SceneMatrices
from ..scene.props import Props
from ..scene.relations import (
    Use,
    children_by_parent,
    fixed_targets,
    is_simulated,
    objects_of,
    parents_first,
    references,
    with_descendants,
)
from ..write.accepted import accept_among_copies
from ..write.journal import Journal, transaction
from .edit import edit_in_steps
from .request import NO_PLACE, Goal, Request


def reflect_objects(
    objects: Iterable[Object], normal: Sequence[float], point: Sequence[float], **options: Any
) -> Outcome:
    return finish(reflect_in_steps(objects, normal, point, **options))


def reflect_in_steps(
    objects: Iterable[Object],
    normal: Sequence[float],
    point: Sequence[float],
    *,
    in_parent_space: bool = False,
    goal: Goal = Goal.BAKE,
    duplicate: bool = False,
    keep_modifiers: bool = False,
    forward: str = "Y",
) -> Steps[Outcome]:
    plane = householder(normal, point)
    with transaction() as journal:
        family = parents_first(_with_descendants(objects))
        mirrors = (
            _in_parent_spaces(family, plane) if in_parent_space else dict.fromkeys(family, plane)
        )
        pieces = _loose_colliders(mirrors.keys())
        if pieces:
            for obj in parents_first(_with_descendants(pieces)):
                mirrors.setdefault(obj, mirrors[pieces.get(obj) or present(obj.parent)])
        request = Request(goal, mirrors, duplicate, keep_modifiers, forward=forward)
        result = yield from edit_in_steps(journal, request)
        if duplicate:
            accept_among_copies(journal, current_scene(), result.images)
            _hand_over_selection(journal, result.images)
        verb = "was not copied" if duplicate else "was left alone"
        left = {obj: NO_PLACE for obj in family if obj not in mirrors} | result.left
        notes = [fault.note(obj.name, verb) for obj, fault in left.items()]
        images = set(result.images.values())
        text = "was reflected too, because it is the collider of a selected object"
        notes += [Note(result.images[o].name, text, False) for o in pieces if o in result.images]
        notes += loose_ties(result.images)
        return Outcome(len(images), [*notes, *result.notes, *_metaballs(images), *_bodies(images)])


def _with_descendants(objects: Iterable[Object]) -> list[Object]:
    """But for our own copies, which have a parent only because their sources have."""
    children = [obj for obj in bpy.data.objects if obj.parent and obj.users]
    if children:
        origins, shown = Origins(), set(current_scene().objects)
        ours = filter(origins.is_unclaimed, origins.records)
        backstage = {obj for block in ours for obj in objects_of(block)} - shown
        children = [
            obj for obj in children if obj not in backstage and not origins.is_stand_in(obj)
        ]
    return with_descendants(objects, children_by_parent(children))


def _loose_colliders(movers: Set[Object]) -> dict[Object, Object]:
    """Each with its mover: those that only their name ties to it, as `UCX_Crate_01` to `Crate`."""
    objects = current_scene().objects
    named = [
        obj
        for obj in objects
        if obj not in movers and (UNREAL_PREFIX.match(obj.name) or is_collision_only(obj.name))
    ]
    if not named:
        return {}
    props, names = Props(objects), set(objects.keys())

    def is_twins(piece: Object, head: Object) -> bool:
        """Shift+D gives `Crate.001` a piece `UCX_Crate_01.001`, whose name still says `Crate`."""
        number = piece.name.removeprefix(name_stem(piece.name))
        return bool(number) and head.name + number in names

    heads = {piece: props.head(piece) for piece in named}
    return {p: head for p, head in heads.items() if head in movers and not is_twins(p, head)}


def _in_parent_spaces(family: list[Object], plane: Matrix) -> dict[Object, Matrix]:
    """Each object's mirror in world space, for those that can have one. Parents come first."""
    matrices, mirrors = SceneMatrices(family), {}
    for obj in family:
        if obj.parent is None or obj.parent in mirrors:
            mirrors[obj] = mirrors.get(obj.parent, plane)
        elif is_finite(frame := matrices.world(obj.parent)):
            with suppress(GeometryError):
                mirrors[obj] = chain(frame, plane, inverse(frame))
    return mirrors


def _hand_over_selection(journal: Journal, copies: Mapping[Object, Object]) -> None:
    layer = current_layer()
    for copy in islice(copies.values(), 1):
        copy.visible_get()  # This gives all new objects their place in the view layer.
    shown = set(layer.objects)
    for source, copy in copies.items():
        if source in shown and copy in shown:
            if source.hide_get():
                copy.hide_set(True)
            copy.select_set(selected := source.select_get())
            journal.on_failure(partial(source.select_set, selected))
            source.select_set(False)
    if layer.objects.active and copies.get(layer.objects.active) in shown:
        journal.set(layer.objects, "active", copies[layer.objects.active])


def loose_ties(images: Mapping[Object, Object]) -> Iterator[Note]:
    """What no stand-in can serve, and the self-check cannot see."""
    moved = set(images.values())
    for source, image in images.items():
        if image.rigid_body_constraint:
            text = "is a joint to a rigid body that stayed behind. Select both of its bodies too"
            for _, _, body, use in references(image):
                if use is Use.JOINT and body not in moved:
                    yield Note(image.name, text, detail=f'"{body.name}"')
        if image != source:
            text = "still uses an original object, through a driver, a node or its focus. Check it"
            for target in fixed_targets(image) & images.keys():
                yield Note(image.name, text, detail=f'"{target.name}"')


def _metaballs(images: set[Object]) -> list[Note]:
    """Those of one name melt into one surface, which the self-check sees only in part."""

    def family(obj: Object) -> str:
        return obj.name.split(".")[0]

    balls = [obj for obj in images if obj.type == "META"] if bpy.data.metaballs else []
    others = (obj for obj in current_scene().objects if obj.type == "META" and obj not in images)
    divided = set(map(family, others)) if balls else set()
    text = "melts into metaballs that stayed behind, so their surface changed. Select them all"
    return [Note(obj.name, text) for obj in balls if family(obj) in divided]


def _bodies(images: set[Object]) -> list[Note]:
    world = current_scene().rigidbody_world
    if not (world and world.enabled and world.collection):
        return []
    return [
        Note(obj.name, "is an active rigid body, so only its starting place is mirrored", False)
        for obj in images.intersection(world.collection.all_objects)
        if is_simulated(obj)
    ]
