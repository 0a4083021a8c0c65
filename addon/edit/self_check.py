"""Comparing an edit's result with what it should be, wherever that is not certain beforehand."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import bpy
from bpy.types import Object

from ...core.linalg import chain, determinant
from ..scene.animation import action_users, data_drivers, drivers_of
from ..scene.geometry import makes_instances
from ..scene.matrices import follows_plainly
from ..scene.relations import constraints_of, depends_on
from .bake.data import SHAPELESS
from .likeness import has_mirrored_instances, looks_of, same_place, unlikeness
from .plans import Plan, Way

_TIMED_MODIFIERS = frozenset(
    {"NODES", "WAVE", "BUILD", "OCEAN", "MESH_CACHE", "MESH_SEQUENCE_CACHE"}
)
# Where in the animated range to look. Uneven, so that no cycle hides between the samples.
_MOMENTS = (0.0, 0.17, 0.41, 0.59, 0.83, 1.0)


class Fault(NamedTuple):
    reason: str
    misplaced: bool = False
    """The matrix is wrong, rather than the geometry."""


def _animated_blocks(obj: Object) -> list[object]:
    blocks = (obj, obj.data, getattr(obj.data, "shape_keys", None))
    return [block for block in blocks if action_users(block) or drivers_of(block)]


def moves_in_time(obj: Object) -> bool:
    """By itself, or through anything that it depends on."""
    queue = [obj]
    for other in queue:
        if _animated_blocks(other) or any(m.type in _TIMED_MODIFIERS for m in other.modifiers):
            return True
        queue += depends_on(other).difference(queue)
    return False


def _shape_is_uncertain(obj: Object) -> bool:
    if obj.type == "ARMATURE":
        return bool(constraints_of(obj) or obj.animation_data)
    if obj.type == "MESH":
        return bool(obj.modifiers or data_drivers(obj)) or makes_instances(obj)
    return obj.type not in SHAPELESS and obj.type != "LATTICE"


class SelfCheck:
    """Made before the edit, to remember how things looked."""

    def __init__(self, objects: Iterable[Object], shapes: bool, now_only: set[Object]) -> None:
        objects = list(objects)
        self._shaped = {obj for obj in objects if shapes and _shape_is_uncertain(obj)}
        watched = [
            o for o in objects if o in self._shaped or o.animation_data or not follows_plainly(o)
        ]
        moving = [obj for obj in watched if obj not in now_only and moves_in_time(obj)]
        self._frames: dict[int | None, list[Object]] = {None: watched}
        self._frames |= dict.fromkeys(_sample_frames(objects) if moving else (), moving)
        self._before = looks_of(self._frames, self._shaped)

    def faults(self, plans: Mapping[Object, Plan], any_split: bool) -> dict[Object, Fault]:
        faults: dict[Object, Fault] = {}
        for (obj, frame), after in looks_of(self._frames, self._shaped).items():
            plan, before = plans.get(obj), self._before[obj, frame]
            if plan is None or obj in faults:
                continue
            when = "" if frame is None else f" on frame {frame}"
            if not same_place(chain(plan.mirror, before.matrix, plan.change), after.matrix):
                mover = (
                    "constraints"
                    if obj.constraints
                    else "drivers"
                    if drivers_of(obj)
                    else "keys or parent"
                )
                faults[obj] = Fault(f"its {mover} would put it elsewhere{when}", misplaced=True)
            elif reason := unlikeness(before, plan.mirror, after, any_split):
                faults[obj] = Fault(f"{reason}{when}{_suspects(obj)}")
            elif (
                plan.way is Way.NATIVE
                and plan.moves
                and determinant(after.matrix) > 0
                and has_mirrored_instances(after)
            ):
                faults[obj] = Fault("its instances would have a negative scale")
        return faults


def _suspects(obj: Object) -> str:
    names = [
        m.name for m in obj.modifiers if m.show_viewport and not m.name.startswith("Spirit Level")
    ]
    kinds = dict.fromkeys(name.split(".")[0] for name in names)
    return f" under {', '.join(kinds)}" if kinds else ""


def _sample_frames(objects: list[Object]) -> set[int]:
    scene = bpy.context.scene
    users = [
        user for obj in objects for block in _animated_blocks(obj) for user in action_users(block)
    ]
    ends = [
        end
        for user in users
        for end in (
            (user.frame_start, user.frame_end)
            if hasattr(user, "frame_end")
            else user.action.frame_range
        )
    ] or [scene.frame_start, scene.frame_end]
    first, last = min(ends), max(ends)
    return {round(first + (last - first) * moment) for moment in _MOMENTS}
