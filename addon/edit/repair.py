"""Removing mirrors and shear from objects while nothing moves on screen."""

from collections.abc import Iterable
from functools import partial

from bpy.types import Object

from ...core.frames import has_shear
from ...core.linalg import IDENTITY, determinant
from ..scene.audit import audit_by_object
from ..scene.matrices import Places
from ..scene.relations import (
    children_by_parent,
    depends_on,
    is_linked,
    objects_in_use,
    with_descendants,
)
from .engine import Engine
from .journal import Journal, transaction
from .outcome import LINKED, Note, Outcome
from .placement import turns_or_scales
from .plans import Goal
from .stand_ins import dismiss_stand_ins


def repair_objects(objects: Iterable[Object], keep_modifiers: bool = False) -> Outcome:
    with transaction() as journal:
        everything = objects_in_use()
        children = children_by_parent(everything)
        asked = with_descendants(objects, children)
        ancestors, aligned = _ancestors_at_fault(asked)
        family = with_descendants([*asked, *ancestors], children)
        members = set(family)
        contents = {obj: obj.instance_collection for obj in family}
        bystanders = [
            o for o in everything if o not in members and not members.isdisjoint(depends_on(o))
        ]
        left = {obj: LINKED for obj in (*family, *bystanders) if is_linked(obj)}
        while True:
            mark = journal.mark()
            result = Engine(
                journal,
                Goal.REPAIR,
                {obj: IDENTITY for obj in (*family, *bystanders) if obj not in left},
                keep_modifiers,
                aligned=frozenset(aligned),
                bystanders=frozenset(bystanders),
                spared=frozenset(left),
            ).run()
            if not result.left:
                break
            left |= result.left
            journal.roll_back(mark)
        journal.on_success(partial(dismiss_stand_ins, Journal()))
        changed = [
            o for o, plan in result.plans.items() if plan.moves or plan.carried is not IDENTITY
        ]
        notes = result.notes + [
            Note(obj.name, f'was repaired too, as the cause of the fault in "{child.name}"', False)
            for obj, child in ancestors.items()
            if obj in result.plans and result.plans[obj].moves
        ]
    reasons = result.reasons | left
    remaining = audit_by_object(asked, Places(asked))
    for obj, finding in [(other, f) for other, found in remaining.items() for f in found]:
        keyed = finding.code == "sheared" and turns_or_scales(obj)
        reason = reasons.get(obj) or ("its rotation or scale is animated" if keyed else "")
        fault = finding.message.removeprefix(f'"{obj.name}" ')
        notes.append(
            Note(obj.name, f"could not be repaired: {fault}{f'; {reason}' if reason else ''}")
        )
    refilled = [obj for obj, content in contents.items() if obj.instance_collection != content]
    return Outcome(len({*changed, *refilled}), notes)


def _ancestors_at_fault(family: list[Object]) -> tuple[dict[Object, Object], set[Object]]:
    """Unselected ancestors that must be repaired too, each with the child that needs it.

    Also the children that can spare theirs, by taking its axes and baking the rest.
    """
    places, members = Places(family), set(family)
    ancestors, aligned = {}, set()
    queue = list(family)
    for obj in queue:
        parent = obj.parent
        if parent is None or parent in members:
            continue
        above = places.world(parent)
        if determinant(above) > 0 and not has_shear(above):
            if not (has_shear(places.world(obj)) or has_shear(places.local(obj))):
                continue
            if (
                obj.type == "MESH"
                and obj.data.users == 1
                and not (obj.animation_data or obj.modifiers)
            ):
                aligned.add(obj)
                continue
        ancestors[parent] = obj
        members.add(parent)
        queue.append(parent)
    return ancestors, aligned
