"""Reflecting objects and all their descendants across a plane."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial

import bpy
from bpy.types import Object

from ...core.errors import GeometryError
from ...core.linalg import Matrix, chain, inverse, is_finite
from ...core.reflection import householder
from ..colliders.rules import accept_among_copies
from ..scene.animation import unassigned_actions
from ..scene.current import current_scene
from ..scene.matrices import Places
from ..scene.relations import (
    children_by_parent,
    is_linked,
    objects_in_use,
    parents_first,
    with_descendants,
)
from .copies import duplicate as duplicate_objects
from .engine import Engine
from .journal import Journal, transaction
from .outcome import LINKED, Note, Outcome
from .plans import Goal
from .stand_ins import dismiss_stand_ins


def reflect_objects(
    objects: Iterable[Object],
    normal: Sequence[float],
    point: Sequence[float],
    *,
    in_parent_space: bool = False,
    goal: Goal = Goal.BAKE,
    duplicate: bool = False,
    keep_modifiers: bool = False,
) -> Outcome:
    plane = householder(normal, point)
    with transaction() as journal:
        family = with_descendants(objects, children_by_parent(objects_in_use()))
        mirrors, left = _mirrors(family, plane, in_parent_space)
        if not duplicate:
            left |= {obj: LINKED for obj in family if is_linked(obj)}
        while True:
            mark = journal.mark()
            sources = [obj for obj in mirrors if obj not in left]
            movers = (
                duplicate_objects(journal, sources) if duplicate else {obj: obj for obj in sources}
            )
            moves = {movers[obj]: mirrors[obj] for obj in sources}
            result = Engine(journal, goal, moves, keep_modifiers).run()
            if not result.left:
                break
            left |= {obj: result.left[movers[obj]] for obj in sources if movers[obj] in result.left}
            journal.roll_back(mark)
        if duplicate:
            journal.on_success(partial(accept_among_copies, current_scene(), movers))
            journal.on_success(partial(_hand_over_selection, movers))
        journal.on_success(partial(dismiss_stand_ins, Journal()))
        verb = "was not copied" if duplicate else "was left alone"
        notes = [Note(obj.name, f"{verb}, because {reason}") for obj, reason in left.items()]
        return Outcome(len(sources), notes + result.notes + _loose_ends(movers, goal))


def _mirrors(
    family: list[Object], plane: Matrix, in_parent_space: bool
) -> tuple[dict[Object, Matrix], dict[Object, str]]:
    """Each object's mirror in world space, and the objects that can have none."""
    places, mirrors, left = Places(family), {}, {}
    for obj in parents_first(family):
        try:
            if not is_finite(places.world(obj)):
                raise GeometryError
            if obj.parent in mirrors or not (in_parent_space and obj.parent):
                mirrors[obj] = mirrors.get(obj.parent, plane)
            else:
                frame = places.world(obj.parent)
                mirrors[obj] = chain(frame, plane, inverse(frame))
        except GeometryError:
            left[obj] = "it or its parent has a scale of zero or holds NaN"
    return mirrors, left


def _hand_over_selection(copies: Mapping[Object, Object]) -> None:
    layer = bpy.context.view_layer
    layer.update()
    present = set(layer.objects)
    for source, copy in copies.items():
        if source in present and copy in present:
            if source.hide_get():
                copy.hide_set(True)
            copy.select_set(source.select_get())
            source.select_set(False)
    if copies.get(layer.objects.active) in present:
        layer.objects.active = copies[layer.objects.active]


def _loose_ends(movers: Mapping[Object, Object], goal: Goal) -> list[Note]:
    """What lies outside any one object, where the self-check cannot see it."""
    notes = []
    for obj in movers.values():
        if obj.type == "META":
            family = obj.name.split(".")[0]
            kin = (
                o
                for o in bpy.context.scene.objects
                if o.type == "META" and o.name.split(".")[0] == family
            )
            if any(other not in movers.values() for other in kin):
                notes.append(
                    Note(obj.name, "changes the surface of metaballs that were not reflected")
                )
        elif obj.rigid_body and obj.rigid_body.type == "ACTIVE" and not obj.rigid_body.kinematic:
            notes.append(Note(obj.name, "is simulated, so only its starting place is mirrored"))
        elif obj.type == "ARMATURE" and goal is Goal.BAKE:
            spare = [a.name for a in unassigned_actions(obj) if not a.name.endswith("unreflected")]
            if spare:
                reason = "has actions that are not assigned to it, and so were not mirrored"
                notes.append(Note(obj.name, f"{reason}: {', '.join(spare)}"))
    return notes
