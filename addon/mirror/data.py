"""Giving objects the data that makes up for the change of their axes."""

from collections.abc import Mapping, Set
from functools import partial
from typing import Any

import bpy
from bpy.types import ID, Object

from ...core.maths.linalg import FLIP_X, IDENTITY
from ...core.progress import Steps
from ..derived.copies import Copies
from ..derived.records import Role
from ..notes import UnfitError
from ..write.actions import ActionEdits
from ..write.setting_edits import SettingEdits
from .bake.kinds import DataChange, Kind, kind_of
from .bake.meshes import flip_in_place
from .bake.modifiers import guide_tilts
from .ladder import PLACE
from .plan import Plan
from .request import FLIP_Y, Fault, Problem

_FLIP = DataChange(FLIP_X)


def bake_data(
    copies: Copies, actions: ActionEdits, plans: Mapping[Object, Plan], plain: Set[Object]
) -> Steps[dict[Object, Fault]]:
    """Returns the objects whose data could not take it."""
    faults: dict[Object, Fault] = {}
    groups, results = _users_by_change(copies, plans, plain), []
    for done, ((source, change), users) in enumerate(groups.items()):
        yield done / len(groups)
        alone = source.users == len(users) and copies.may_change_in_place(source)
        if alone and change == _FLIP and flip_in_place(copies.journal, source):
            continue
        make = partial(_baked_copy, copies, actions, kind_of(users[0]), source, change)
        try:
            results.append((copies.once(source, change, make), users))
        except UnfitError as error:
            faults |= dict.fromkeys(users, Fault(Problem.SHAPE, str(error)))
    # In one step, as Blender rebuilds its whole graph at each pause after new data was assigned.
    for data, users in results:
        for obj in users:
            copies.journal.set(obj, "data", data)
    return faults


def _users_by_change(
    copies: Copies, plans: Mapping[Object, Plan], plain: Set[Object]
) -> dict[tuple[ID, DataChange], list[Object]]:
    baking = {
        obj: plan
        for obj, plan in plans.items()
        if obj not in plain and plan.change is not IDENTITY
        if plan.rung.bakes_data or (plan.rung is PLACE and obj.type == "FONT")
    }
    tilts = guide_tilts(
        obj for obj, plan in baking.items() if plan.rung.flips_modifiers and plan.change == FLIP_X
    )
    objects = [obj for obj in bpy.data.objects if obj not in plain] if baking or plain else ()
    sculpted = {o.data for o in objects if o.modifiers and o.modifiers[0].type == "MULTIRES"}
    users: dict[tuple[Any, DataChange], list[Object]] = {}
    flipping: dict[Any, list[Object]] = {}
    for obj in plans:
        if obj in plain:
            if (data := obj.data) not in flipping:
                change = _FLIP._replace(sculpted=data in sculpted, side=copies.side_of(obj))
                flipping[data] = users.setdefault((data, change), [])
            flipping[data].append(obj)
        elif obj in baking and kind_of(obj).changes_data(obj, baked := baking[obj].baked):
            change = DataChange(
                baked, tilts.get(obj, 0.0), obj.data in sculpted, copies.side_of(obj)
            )
            users.setdefault((obj.data, change), []).append(obj)
    return users


def _baked_copy(
    copies: Copies, actions: ActionEdits, kind: Kind, source: ID, change: DataChange
) -> ID:
    def bake(data: Any) -> ID:
        if kind.bake:
            kind.bake(data, change)
        return data

    def redo(other: ID) -> ID:
        return bake(copies.journal.made(other.copy()))

    # Only a flip is ever asked for again, or undone by another. A sculpt cannot be compared.
    reusable = change.matrix in (FLIP_X, FLIP_Y) and not change.sculpted
    copy = bake(copies.of(source, Role.COPY if reusable else None, redo, change.side))
    if kind.adjust_data:
        edits = SettingEdits(copies.journal, copy)
        kind.adjust_data(edits, copy, change.matrix)
        edits.carry_to_animation(actions)
    return copy
