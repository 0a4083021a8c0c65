"""The objects that take part in an edit, where each stands on the ladder, and one try for all."""

from collections.abc import Callable, Mapping

from bpy.types import Object

from ...core.edit.plan import needs_flip
from ...core.errors import GeometryError
from ...core.maths.axes import has_shear
from ...core.maths.linalg import FLIP_X, IDENTITY, chain, determinant
from ...core.progress import Steps, each, portion
from ..derived.copies import Copies
from ..derived.node_targets import expose_targets
from ..derived.stand_ins import StandIns
from ..notes import SHEARED, Note
from ..scene.matrices import SceneMatrices, lineage
from ..scene.relations import depends_on, instanced_collection, parents_first
from ..scene.timing import influences, moves_in_time
from ..write.poses import Pose
from .apply import Attempt
from .flips import Flips
from .ladder import KEEP_AXES, PLACE, SHARE, TOP, Foothold, step_down
from .node_modifiers import ends_with_flip
from .plain import by_transform, plain_plan
from .plan import Plan, Planner
from .prefabs import Prefabs
from .request import NO_PLACE, Fault, Goal, Problem, Request, Result
from .signs import is_sign, reversals_of
from .textures import unmirrored_textures
from .verify import SelfCheck


class Cast:
    """The images in `result`, with the stand-ins that they need."""

    def __init__(
        self,
        copies: Copies,
        request: Request,
        result: Result,
        plain: Mapping[Object, Pose],
        edit_prefab: Callable[[Copies, Request], Result],
    ) -> None:
        self._copies, self._request, self._edit_prefab = copies, request, edit_prefab
        self._result, images = result, result.images
        self._sources = dict(zip(images.values(), images, strict=True))
        self._transforms = {image: request.transforms[source] for source, image in images.items()}
        self._plain = {image: plain[source] for source, image in images.items() if source in plain}
        self._stand_in_notes = self._bring_targets_along()
        self._order = parents_first(self._transforms)
        self._others = others = [obj for obj in self._order if obj not in self._plain]
        """Those that are not plain, and so are planned one by one."""
        self._matrices = SceneMatrices(others)
        for obj in others:
            self._matrices.world(obj)  # Remembered now, before any attempt moves it.
        self._signs = reversals_of(filter(self._is_placed, others), self._matrices)
        for sign, (_, shift) in self._signs.items():
            if shift is not IDENTITY:
                self._transforms[sign] = chain(self._transforms[sign], shift)
        self._flips = Flips(request, others, self._signs)
        self._footholds: dict[Object, Foothold | None] = {obj: self._top(obj) for obj in others}
        self._footholds |= dict.fromkeys(request.bystanders, Foothold(KEEP_AXES))
        children = (obj for obj in others if obj.parent and obj in self._sources)
        self._square = {obj for obj in children if not has_shear(self._matrices.local(obj))}
        self._right_now_only = self._under_animated_parents()
        self._check = SelfCheck(request.goal is not Goal.POSE, self._right_now_only)
        self._plans: dict[Object, Plan] = {}

    def attempt(self) -> Steps[dict[Object, Fault]]:
        """With no faults, the edit is done and the result is complete."""
        request = self._request
        if faults := (yield from portion(self._plan(), 0.0, 0.1)):
            return faults
        yield from portion(self._check.watch(self._at_stake()), 0.1, 0.3)
        attempt = Attempt(self._copies, request, self._plans, self._plain)
        prefabs = Prefabs(self._copies, request, self._plans, self._matrices, self._edit_prefab)
        changing = attempt.run(self._matrices, prefabs.content_for, self._result.left.keys())
        yield from portion(changing, 0.3, 0.7)
        checking = self._check.faults(self._plans, request.keep_modifiers)
        if faults := attempt.faults or (yield from portion(checking, 0.7, 1.0)):
            return faults
        self._complete_result(attempt)
        return {}

    def step_down(self, faults: Mapping[Object, Fault]) -> dict[Object, Fault]:
        """Returns the requested objects that have run out of rungs."""
        for obj in faults.keys() & self._plain.keys():
            del self._plain[obj]
            self._footholds[obj] = TOP
            self._matrices.world(obj)
        self._others = [obj for obj in self._order if obj not in self._plain]
        dropped = {}
        for obj in _root_causes(faults):
            plan, fault, was = self._plans.get(obj), faults[obj], self._footholds[obj] or TOP
            at, change = (plan.foothold, plan.change) if plan else (was, IDENTITY)
            moves = bool(plan and plan.moves)
            self._footholds[obj] = step_down(obj, at, change, moves, fault, self._request)
            if self._footholds[obj] is None and obj in self._sources:
                shape = fault.problem is Problem.SHAPE
                dropped[self._sources[obj]] = at.fault if at.fault and shape else fault
        return dropped

    def _bring_targets_along(self) -> list[Note]:
        request = self._request
        stand_ins = StandIns(self._copies, shown=not (request.in_prefab or request.apart))
        if request.in_prefab or request.goal in (Goal.BAKE, Goal.SCALE):
            expose_targets(self._copies, self._sources.keys() - self._plain.keys())
            brought = stand_ins.bring_along(self._sources.keys(), request.in_prefab, self._plain)
            self._transforms |= {copy: self._transforms[user] for copy, user in brought.items()}
        return stand_ins.notes

    def _is_placed(self, obj: Object) -> bool:
        """Not a sign that reads backwards now, which its mirror image puts right."""
        request = self._request
        return (
            request.goal is Goal.BAKE
            and request.places_signs
            and obj in self._sources
            and is_sign(obj)
            and determinant(self._transforms[obj]) < 0 < determinant(self._matrices.world(obj))
            and not ends_with_flip(obj)
        )

    def _top(self, obj: Object) -> Foothold:
        if obj in self._signs:
            return Foothold(PLACE)
        if not self._request.share_meshes:
            return TOP
        flips = needs_flip(determinant(self._matrices.world(obj)) < 0, self._transforms[obj])
        return Foothold(SHARE) if flips and self._flips.keeping_mesh(obj) else TOP

    def _plan(self) -> Steps[dict[Object, Fault]]:
        planner, faults = Planner(self._request, self._transforms, self._matrices, self._flips), {}
        for mirror, objects in by_transform({o: self._transforms[o] for o in self._plain}).items():
            planner.plans |= dict.fromkeys(objects, plain_plan(mirror))

        def plan(obj: Object) -> None:
            try:
                if foothold := self._footholds[obj]:
                    planner.add(obj, foothold)
            except GeometryError:
                faults[obj] = NO_PLACE

        yield from each(plan, self._others)
        self._plans = {obj: planner.plans[obj] for obj in self._order if obj in planner.plans}
        return faults

    def _at_stake(self) -> list[Object]:
        """Those that this attempt could make look wrong. A repair leaves most objects alone."""
        if self._request.goal is not Goal.REPAIR:
            return self._others
        touched = {
            obj
            for obj, plan in self._plans.items()
            if plan.acts or plan.foothold.pinned or instanced_collection(obj)
        }
        return [obj for obj in self._others if touched and not touched.isdisjoint(influences(obj))]

    def _complete_result(self, attempt: Attempt) -> None:
        result = self._result
        result.notes = [*self._stand_in_notes, *attempt.notes]
        result.changed, result.axes = set(self._plain), dict.fromkeys(self._plain, FLIP_X)
        result.carriers = attempt.carriers
        for obj in (obj for obj in self._sources if obj not in self._plain):
            plan = self._plans[obj]
            if plan.acts or obj in attempt.refilled:
                result.changed.add(obj)
            if plan.foothold.fault:
                result.fallen_back[obj] = plan.foothold.fault
            elif obj not in attempt.carriers and obj not in self._signs:
                result.axes[obj] = plan.change
            result.notes += self._notes(obj, plan)
        if self._request.goal.bakes:
            flipped = (o for o in self._sources if determinant(self._plans[o].change) < 0)
            result.notes += unmirrored_textures(o for o in flipped if o not in self._signs)

    def _under_animated_parents(self) -> set[Object]:
        """Where such a parent is not part of the edit, the image is right on this frame only."""
        if self._request.goal is Goal.REPAIR:
            return set()
        outside = {o.parent for o in self._others if o.parent} - self._transforms.keys()
        moving = {
            parent
            for parent in outside
            if any(o.animation_data or o.constraints for o in lineage(parent))
            and moves_in_time(parent)
        }
        return {o for o in self._others if not moving.isdisjoint(lineage(o))} if moving else set()

    def _notes(self, obj: Object, plan: Plan) -> list[Note]:
        (rung, pinned, fault), name, notes = plan.foothold, obj.name, []
        if fault and rung.outcome and plan.uses_rung and rung.has_left_traces(obj):
            notes.append(fault.note(name, rung.outcome, rung.warning, rung.advice))
        if fault and pinned:
            outcome = "had its constraints and drivers switched off"
            notes.append(fault.note(name, outcome, advice="It stands where they had put it"))
        if self._request.goal is Goal.REPAIR:
            return notes
        if obj in self._right_now_only and obj.parent not in self._transforms:
            text = "is mirrored on this frame only. To mirror its path, select its animated parent"
            notes.append(Note(name, text, False))
        matrices = self._matrices
        if (
            fault
            and rung is KEEP_AXES
            and determinant(chain(plan.transform, matrices.world(obj))) < 0
        ):
            advice = "For an engine, convert it to a mesh and press Repair"
            notes.append(fault.note(name, "was given a negative scale", advice=advice))
        if obj.parent and obj in self._square and has_shear(SceneMatrices().local(obj)):
            notes.append(Note(name, SHEARED))
        return notes


def _root_causes(faults: Mapping[Object, Fault]) -> list[Object]:
    """An object may be wrong only because one that it depends on is, so those go first."""

    def upstream(obj: Object) -> set[Object]:
        return {link for other in depends_on(obj) for link in lineage(other)}

    return [obj for obj in faults if upstream(obj).isdisjoint(faults)] or list(faults)
