"""The self-check: an edit's result beside what it should be, wherever that is not certain."""

from collections.abc import Callable, Generator, Mapping, Set
from contextlib import closing
from typing import NamedTuple

from bpy.types import Object

from ...core.maths.linalg import chain, determinant
from ...core.progress import Steps, portion
from ..access import present
from ..scene.animation import drivers_of
from ..scene.appearance import (
    Look,
    Surface,
    difference,
    has_mirrored_instances,
    looks_on,
    same_place,
)
from ..scene.geometry import MESH_LIKE
from ..scene.matrices import follows_plainly, lineage
from ..scene.relations import is_simulated
from ..scene.stage import LiveStage, staged
from ..scene.timing import telling_frames
from ..write.unkeyed import update_keeping_unkeyed
from .bake.kinds import kind_of
from .ladder import BAKE, PLACE, SHARE
from .node_modifiers import is_ours
from .plan import Plan
from .request import Fault, Problem


class _Moment(NamedTuple):
    obj: Object
    frame: int | None = None
    """None is now."""
    rendered: bool = False


class SelfCheck:
    def __init__(self, shapes: bool, now_only: Set[Object]) -> None:
        self._shapes, self._now_only = shapes, now_only
        self._known: set[Object] = set()
        self._groups: list[_Group] = []
        self._before: dict[_Moment, Look] = {}

    def watch(self, objects: list[Object]) -> Steps[None]:
        """Remembers how they look, so the scene must be as it was before the edit."""
        if new := [obj for obj in objects if obj not in self._known]:
            self._known.update(new)
            self._groups.append(group := _Group(new, self._shapes, self._now_only))
            yield from group.show(self._before.__setitem__)

    def faults(self, plans: Mapping[Object, Plan], any_split: bool) -> Steps[dict[Object, Fault]]:
        faults: dict[Object, Fault] = {}

        def judge(moment: _Moment, after: Look) -> None:
            obj, frame, rendered = moment
            if obj in plans and obj not in faults:
                fault = _fault(obj, plans[obj], self._before[moment], after, any_split)
                if fault:
                    when = "" if frame is None else f"on frame {frame}"
                    details = ("in renders" if rendered else when, fault.detail)
                    faults[obj] = fault._replace(detail=", ".join(filter(None, details)))

        for index, group in enumerate(self._groups):
            count = len(self._groups)
            yield from portion(group.show(judge), index / count, (index + 1) / count)
        return faults


class _Group:
    """Objects that are looked at together, each where and when it could be wrong."""

    def __init__(self, objects: list[Object], shapes: bool, now_only: Set[Object]) -> None:
        self._shaped = {obj for obj in objects if shapes and kind_of(obj).is_doubtful(obj)}
        watched = [
            o for o in objects if o in self._shaped or o.animation_data or not follows_plainly(o)
        ]
        frames = {obj: set() if obj in now_only else telling_frames(obj) for obj in watched}
        # A stage plays the keys again, and so does not show what was changed without keying.
        keyed = (obj for obj in watched if frames[obj] or obj in now_only)
        self._live = [
            o for o in keyed if o.visible_get() and not any(map(is_simulated, lineage(o)))
        ]
        live = set(self._live)
        self._staged = [obj for obj in watched if obj not in live or frames[obj]]
        self._rendered = [
            obj
            for obj in watched
            if obj in self._shaped and any(m.show_render != m.show_viewport for m in obj.modifiers)
        ]
        self._frames: dict[int | None, list[Object]] = {None: [o for o in watched if o not in live]}
        for obj in watched:
            for frame in frames[obj]:
                self._frames.setdefault(frame, []).append(obj)

    def show(self, judge: Callable[[_Moment, Look], object]) -> Steps[None]:
        total = len(self._live) + len(self._rendered) + sum(map(len, self._frames.values()))
        with closing(self._looks()) as looks:
            for done, (moment, look) in enumerate(looks, 1):
                judge(moment, look)
                yield done / total

    def _looks(self) -> Generator[tuple[_Moment, Look], None, None]:
        if self._live:
            update_keeping_unkeyed()
            looks = looks_on(LiveStage(self._live), self._live, self._shaped, _surface)
            yield from ((_Moment(obj), look) for obj, look in looks.items())
        if self._staged:
            with staged(self._staged) as stage:
                for frame, objects in self._frames.items():
                    stage.evaluate(frame)
                    looks = looks_on(stage, objects, self._shaped, _surface)
                    yield from ((_Moment(obj, frame), look) for obj, look in looks.items())
        if self._rendered:
            with staged(self._rendered, as_rendered=True) as stage:
                stage.evaluate()
                looks = looks_on(stage, self._rendered, self._shaped, _surface)
            yield from ((_Moment(obj, rendered=True), look) for obj, look in looks.items())


def _surface(evaluated: Object) -> Surface:
    """Blender lists each kind of geometry that an object makes as an instance of that kind."""
    original = present(evaluated.original)
    tessellated = evaluated.type == "MESH" and original.type in MESH_LIKE
    same_kind = tessellated or evaluated.type == original.type
    return kind_of(original if same_kind else evaluated).surface(evaluated)


def _fault(obj: Object, plan: Plan, before: Look, after: Look, any_split: bool) -> Fault | None:
    if not same_place(chain(plan.transform, before.matrix, plan.change), after.matrix):
        return Fault(Problem.PLACE, f"its {_movers(obj)} would put it in the wrong place")
    if plan.rung is PLACE:
        return None
    shares = plan.rung is SHARE
    if reason := difference(before, plan.transform, after, any_split or shares, not shares):
        return Fault(Problem.SHAPE, reason, _suspects(obj))
    baked = plan.rung in (SHARE, BAKE) and plan.moves and determinant(after.matrix) > 0
    if baked and has_mirrored_instances(after):
        return Fault(Problem.SHAPE, "its instances would have a negative scale")
    return None


def _movers(obj: Object) -> str:
    if obj.constraints:
        return "constraints"
    return "drivers" if drivers_of(obj) else "keyframes or parent"


def _suspects(obj: Object) -> str:
    names = [m.name for m in obj.modifiers if (m.show_viewport or m.show_render) and not is_ours(m)]
    kinds = dict.fromkeys(name.split(".")[0] for name in names)
    return f"modifiers: {', '.join(kinds)}" if kinds else ""
