"""Whatever is not part of an edit must go on seeing the changed objects as they were."""

from collections.abc import Mapping, Set

import bpy
from bpy.types import Object

from ..derived.copies import Copies
from ..derived.stand_ins import StandIns
from ..notes import Note
from ..scene.relations import (
    Reference,
    Use,
    fixed_targets,
    material_targets,
    references,
)
from .plan import Plan
from .request import Goal


def protect_dependents(
    copies: Copies,
    goal: Goal,
    plans: Mapping[Object, Plan],
    refilled: Set[Object],
    left: Set[Object],
    plain: Set[Object],
) -> list[Note]:
    """`refilled` instancers get a collection of their own. `left` objects dropped out."""
    changing = {obj for obj, plan in plans.items() if obj in plain or plan.moves}
    if not changing:
        return []
    needs: list[tuple[Object, Reference]] = []
    notes = []
    targets = {material: material_targets(material) for material in bpy.data.materials}
    painted: dict[object, set[Object]] = {m: t for m, t in targets.items() if t & changing}
    for obj in [obj for obj in bpy.data.objects if obj not in plain and obj.users]:
        plan = plans.get(obj)
        # A repair moves nothing, and has among its plans all that could feel it.
        outside = plan is None and (goal is not Goal.REPAIR or obj in left)
        has_content = obj in refilled or bool(plan and plan.keeps_content)
        found = references(obj)
        needs += [
            (obj, reference)
            for reference in found
            if _needs_stand_in(reference.use, goal, outside, has_content)
        ]
        if outside:
            followed = fixed_targets(obj) | {r.target for r in found if r.use is Use.JOINT}
            if painted:
                followed.update(*(painted.get(slot.material, ()) for slot in obj.material_slots))
            text = "may look different, because it uses an object that changed. Check it"
            notes += [Note(obj.name, text, detail=f'"{o.name}"') for o in followed & changing]
    stand_ins = StandIns(copies, shown=False)
    stand_ins.leave_behind(needs, changing)
    return notes + stand_ins.notes


def _needs_stand_in(use: Use, goal: Goal, outside: bool, has_content: bool) -> bool:
    if use is Use.PROFILE:
        return goal is not Goal.POSE
    if use is Use.CONTENT:
        return goal is not Goal.REPAIR and not has_content
    return outside and use is not Use.JOINT
