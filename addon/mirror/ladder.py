"""The ways to get an object right, best first. After a fault it takes the next that can mend it."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

import bpy
from bpy.types import Mesh, Object

from ...core.maths.linalg import FLIP_X, IDENTITY, Matrix, inverse
from ..derived.copies import Copies
from ..derived.records import clear_record
from ..scene.animation import drivers_of
from ..scene.stage import renders_otherwise, staged
from .bake.kinds import kind_of
from .bake.meshes import bake_mesh
from .node_modifiers import (
    ends_with_flip,
    is_ours,
    realized,
    replace_result,
    starts_with_flip,
    transform_input,
    transform_result,
)
from .request import FLIP_Y, Fault, Goal, Problem, Request


class Axes(Enum):
    """How far a rung changes the object's own axes."""

    SQUARED = auto()
    """Rid of the mirror, and of the shear that the edit answers for."""
    FLIPPED = auto()
    """Rid of the mirror only."""
    KEPT = auto()


Finish = Callable[[], None]


@dataclass(frozen=True)
class Rung:
    can_serve: Callable[[Object, Matrix, Request], bool]
    """Given the change of axes that it would have to make up for."""
    axes: Axes = Axes.SQUARED
    bakes_data: bool = False
    flips_modifiers: bool = False
    prepare: Callable[[Copies, Object, Matrix], Finish] | None = None
    """Called with the baked matrix before anything changes. Returns what to do afterwards."""
    outcome: str = ""
    """What the user is told."""
    advice: str = ""
    warning: bool = False
    has_left_traces: Callable[[Object], bool] = bool
    """False where it only undid what an earlier edit added, which needs no note."""


def _has_our_last_modifier(obj: Object) -> bool:
    return bool(obj.modifiers) and is_ours(obj.modifiers[-1])


def _takes_bake(obj: Object, change: Matrix, _request: Request) -> bool:
    # Where an earlier edit added modifiers to flip it, taking those away is the better way.
    return kind_of(obj).takes(obj, change) and not (change == FLIP_X and ends_with_flip(obj))


def _can_wrap(obj: Object, change: Matrix, _request: Request) -> bool:
    only_at_end = change == FLIP_X and ends_with_flip(obj) and not starts_with_flip(obj)
    return obj.type == "MESH" and bool(obj.modifiers) and not only_at_end


def _wrap(copies: Copies, obj: Object, baked: Matrix) -> Finish:
    def finish() -> None:
        transform_input(copies, obj, baked if baked == FLIP_X else inverse(baked))
        transform_result(copies, obj, baked)

    return finish


def _can_end_with_nodes(obj: Object, _change: Matrix, _request: Request) -> bool:
    return kind_of(obj).takes_nodes and (obj.type != "MESH" or bool(obj.modifiers))


def _can_apply(obj: Object, _change: Matrix, request: Request) -> bool:
    return obj.type == "MESH" and bool(obj.modifiers) and not request.keep_modifiers


def _apply_modifiers(copies: Copies, obj: Object, baked: Matrix) -> Finish:
    meshes = [_result_of(copies, obj, as_rendered=False)]
    if renders_otherwise(obj):
        meshes.append(_result_of(copies, obj, as_rendered=True))
    for mesh in meshes:
        bake_mesh(mesh, baked)
    return lambda: replace_result(copies, obj, *meshes)


def _result_of(copies: Copies, obj: Object, as_rendered: bool) -> Mesh:
    with realized(copies, obj) as whole, staged([whole], as_rendered) as stage:
        stage.evaluate()
        mesh: Mesh = bpy.data.meshes.new_from_object(
            stage.evaluated(whole), preserve_all_data_layers=True, depsgraph=stage.depsgraph
        )
    clear_record(copies.journal.made(mesh))
    return mesh


SHARE = Rung(lambda _obj, change, _request: change in (FLIP_X, FLIP_Y), flips_modifiers=True)
"""Only an object whose mesh is its own mirror image starts here."""
BAKE = Rung(_takes_bake, bakes_data=True, flips_modifiers=True)
WRAP_MODIFIERS = Rung(
    _can_wrap,
    bakes_data=True,
    prepare=_wrap,
    outcome="got a Spirit Level modifier above and below its own",
    advice="Keep those two first and last",
    has_left_traces=_has_our_last_modifier,
)
END_WITH_NODES = Rung(
    _can_end_with_nodes,
    prepare=lambda copies, obj, baked: lambda: transform_result(copies, obj, baked),
    outcome="got a Spirit Level modifier",
    advice="Keep it last, and export with Apply Modifiers on",
    has_left_traces=_has_our_last_modifier,
)
APPLY_MODIFIERS = Rung(
    _can_apply,
    bakes_data=True,
    flips_modifiers=True,
    prepare=_apply_modifiers,
    outcome="had its modifiers applied and switched off",
    advice="Edits to its mesh will not show until you remove Spirit Level Applied and switch the "
    "others on. Keep Modifiers prevents this",
    warning=True,
)
KEEP_SHEAR = Rung(_takes_bake, Axes.FLIPPED, bakes_data=True, flips_modifiers=True)
KEEP_AXES = Rung(lambda *_: True, Axes.KEPT)
PLACE = Rung(lambda *_: True, Axes.FLIPPED)
"""Where a sign starts. Nothing makes up for the flip of its axes, so it reads as before."""
LADDER = (SHARE, BAKE, WRAP_MODIFIERS, END_WITH_NODES, APPLY_MODIFIERS, KEEP_SHEAR, KEEP_AXES)


class Foothold(NamedTuple):
    """Where an object stands on the ladder."""

    rung: Rung = BAKE
    pinned: bool = False
    """Its constraints and drivers are switched off, and their result is kept."""
    fault: Fault | None = None
    """What brought it here."""


TOP = Foothold()


def rungs_from(rung: Rung) -> tuple[Rung, ...]:
    return (PLACE, KEEP_AXES) if rung is PLACE else LADDER[LADDER.index(rung) :]


def step_down(
    obj: Object, at: Foothold, change: Matrix, moves: bool, fault: Fault, request: Request
) -> Foothold | None:
    """None where nothing is left to try, so that the object must be left alone."""
    goal = request.goal
    if fault.problem is Problem.SHAPE and change is IDENTITY:
        # A Boolean's rounding depends on where it stands. All other rungs are about the axes.
        can_fall = goal is Goal.BAKE and moves and at.rung not in rungs_from(APPLY_MODIFIERS)
        applies = can_fall and _can_apply(obj, change, request)
        return Foothold(APPLY_MODIFIERS, at.pinned, at.fault or fault) if applies else None
    if fault.problem is Problem.SHAPE:
        can_fall = goal.bakes and at.rung is not KEEP_AXES
        return Foothold(rungs_from(at.rung)[1], at.pinned, at.fault or fault) if can_fall else None
    if moves and not at.pinned and (obj.constraints or drivers_of(obj)):
        return Foothold(at.rung, True, fault)
    if goal is Goal.REPAIR and at.rung is not KEEP_AXES:
        return Foothold(KEEP_AXES, False, fault)
    return None
