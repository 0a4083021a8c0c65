"""Removing mirrors and shear from objects while nothing moves on screen."""

from collections.abc import Iterable, Iterator

from bpy.types import Object

from ...core.maths.axes import has_shear
from ...core.maths.linalg import IDENTITY, determinant
from ...core.progress import Steps
from ..notes import Note, Outcome
from ..scene.audit import audit_by_object
from ..scene.matrices import SceneMatrices
from ..scene.relations import children_by_parent, depends_on, objects_in_use, with_descendants
from ..write.journal import transaction
from ..write.placement import turns_or_scales
from ..write.unkeyed import update_keeping_unkeyed
from .edit import edit_in_steps
from .request import Goal, Request, Result

_LEFT_OVER = {
    "mirrored": "is still mirrored",
    "sheared": "is still sheared",
    "zero_scale": "has a scale of zero",
}
_REMEDIES = {
    "sheared": "Give its parent the same scale on all three axes",
    "zero_scale": "Set its scale by hand",
}


def repair_in_steps(objects: Iterable[Object], keep_modifiers: bool = False) -> Steps[Outcome]:
    with transaction() as journal:
        everything = objects_in_use()
        children = children_by_parent(everything)
        asked = with_descendants(objects, children)
        ancestors, aligned = _ancestors_at_fault(asked)
        family = dict.fromkeys(with_descendants([*asked, *ancestors], children), IDENTITY)
        bystanders = [
            o for o in everything if o not in family and not family.keys().isdisjoint(depends_on(o))
        ]
        request = Request(
            Goal.REPAIR,
            family | dict.fromkeys(bystanders, IDENTITY),
            keep_modifiers=keep_modifiers,
            aligned=aligned,
            bystanders=set(bystanders),
        )
        result = yield from edit_in_steps(journal, request)
        update_keeping_unkeyed()
        text = "was repaired too, because its scale mirrored or sheared a selected child"
        notes = [
            Note(obj.name, text, False, f'"{child.name}"')
            for obj, child in ancestors.items()
            if obj in result.changed
        ]
        gone = journal.discarded
        kept = [obj for obj in asked if obj not in gone]
        return Outcome(len(result.changed), [*result.notes, *notes, *_unrepaired(kept, result)])


def _unrepaired(objects: list[Object], result: Result) -> Iterator[Note]:
    for obj, findings in audit_by_object(objects, SceneMatrices(objects)).items():
        for finding in findings:
            fault = result.left.get(obj) or result.fallen_back.get(obj)
            text = f"could not be repaired, and {_LEFT_OVER[finding.code]}"
            if fault:
                text += f", because {fault.reason}"
            elif finding.code == "sheared" and turns_or_scales(obj):
                text += ", because its rotation or scale is animated"
            if finding.code in _REMEDIES:
                text += f". {_REMEDIES[finding.code]}"
            yield Note(obj.name, text, True, finding.message)


def _ancestors_at_fault(family: list[Object]) -> tuple[dict[Object, Object], set[Object]]:
    """Unselected ancestors that must be repaired too, each with the child that needs it.

    Also the children that can spare theirs, by taking its axes and baking the rest.
    """
    matrices, members = SceneMatrices(family), set(family)
    ancestors, aligned = {}, set()
    queue = list(family)
    for obj in queue:
        parent = obj.parent
        if parent is None or parent in members:
            continue
        above = matrices.world(parent)
        if determinant(above) > 0 and not has_shear(above):
            if not (has_shear(matrices.world(obj)) or has_shear(matrices.local(obj))):
                continue
            alone = obj.type == "MESH" and obj.data and obj.data.users == 1
            if alone and not (obj.animation_data or obj.modifiers):
                aligned.add(obj)
                continue
        ancestors[parent] = obj
        members.add(parent)
        queue.append(parent)
    return ancestors, aligned
