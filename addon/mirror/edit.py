"""The edit loop: plan each object, apply, verify, and after a fault roll back and step down."""

from collections.abc import Mapping

from bpy.types import Object

from ...core.axes import has_shear
from ...core.errors import GeometryError
from ...core.linalg import IDENTITY, chain, determinant
from ...core.progress import Steps, finish, portion
from ..derived.copies import Copies
from ..derived.duplicates import duplicate
from ..derived.settle import settle
from ..derived.stand_ins import StandIns
from ..notes import LINKED, Note
from ..scene.matrices import SceneMatrices, lineage
from ..scene.relations import depends_on, is_linked, parents_first
from ..scene.timing import moves_in_time
from ..write.journal import Journal
from .apply import Attempt
from .flips import Flips
from .ladder import KEEP_AXES, SHARE, TOP, Foothold, step_down
from .plan import Plan, Planner
from .prefabs import Prefabs
from .request import Fault, Goal, Problem, Request, Result
from .verify import SelfCheck


def edit_objects(journal: Journal, request: Request) -> Result:
    """Children follow only if they are in the request. All else goes on looking as it did."""
    return finish(edit_in_steps(journal, request))


def edit_in_steps(journal: Journal, request: Request) -> Steps[Result]:
    """Stopped at any step, it leaves changes that the journal can take back."""
    copies = Copies(journal)
    result = yield from portion(_edit(copies, request), 0.0, 0.9)
    settle(copies)
    result.made = {*copies.fresh, *result.carriers.values()}
    return result


def _edit(copies: Copies, request: Request) -> Steps[Result]:
    journal, linked = copies.journal, Fault(Problem.PLACE, LINKED)
    left = {obj: linked for obj in request.transforms if is_linked(obj) and not request.duplicate}
    start, cast = journal.mark(), _Cast(copies, request, left)
    yield 0.3
    while faults := cast.attempt():
        journal.roll_back(cast.ready)
        if dropped := cast.step_down(faults):
            # Those that stay behind need stand-ins and no copies, so the cast is made anew.
            left |= dropped
            journal.roll_back(start)
            cast = _Cast(copies, request, left)
        yield 0.6
    yield 1.0
    return cast.result


def _edit_at_once(copies: Copies, request: Request) -> Result:
    return finish(_edit(copies, request))


class _Cast:
    """The objects that take part, with the copies and stand-ins that they need."""

    def __init__(self, copies: Copies, request: Request, left: Mapping[Object, Fault]) -> None:
        self._copies, self._request = copies, request
        sources = [obj for obj in request.transforms if obj not in left]
        images, annexes = {obj: obj for obj in sources}, {}
        if request.duplicate:
            images, annexes = duplicate(copies, sources, request.apart)
        self.result = Result(images, left=dict(left), annexes=annexes)
        self._sources = {image: source for source, image in images.items()}
        self._transforms = {image: request.transforms[source] for source, image in images.items()}
        stand_ins = StandIns(copies, shown=not (request.in_prefab or request.apart))
        if request.in_prefab or request.goal in (Goal.BAKE, Goal.SCALE):
            for copy, user in stand_ins.bring_along(set(self._sources), request.in_prefab).items():
                self._transforms[copy] = self._transforms[user]
        self._stand_in_notes = stand_ins.notes
        self._order = parents_first(self._transforms)
        self._matrices = SceneMatrices(self._order)
        for obj in self._order:
            self._matrices.world(obj)  # Remembered now, before any attempt moves it.
        self._flips = Flips(request, self._order)
        self._footholds: dict[Object, Foothold | None] = {o: self._top(o) for o in self._order}
        self._footholds |= dict.fromkeys(request.bystanders, Foothold(KEEP_AXES))
        children = (obj for obj in self._sources if obj.parent)
        self._square = {obj for obj in children if not has_shear(self._matrices.local(obj))}
        self._right_now_only = self._under_animated_parents()
        self._check = SelfCheck(self._order, request.goal is not Goal.POSE, self._right_now_only)
        self._plans: dict[Object, Plan] = {}
        self.ready = copies.journal.mark()

    def attempt(self) -> dict[Object, Fault]:
        """With no faults, the edit is done and `result` is complete."""
        request = self._request
        if faults := self._plan():
            return faults
        attempt = Attempt(self._copies, request, self._plans)
        prefabs = Prefabs(self._copies, request, self._plans, self._matrices, _edit_at_once)
        attempt.run(self._matrices, prefabs.content_for, self.result.left.keys())
        if faults := attempt.faults or self._check.faults(self._plans, request.keep_modifiers):
            return faults
        self.result.notes = [*self._stand_in_notes, *attempt.notes]
        for obj in self._sources:
            plan = self._plans[obj]
            if plan.moves or plan.carried is not IDENTITY or obj in attempt.refilled:
                self.result.changed.add(obj)
            if plan.foothold.fault:
                self.result.fallen_back[obj] = plan.foothold.fault
            elif obj not in attempt.carriers:
                self.result.axes[obj] = plan.change
            self.result.notes += self._notes(obj, plan)
        self.result.carriers = attempt.carriers
        return {}

    def step_down(self, faults: Mapping[Object, Fault]) -> dict[Object, Fault]:
        """Returns the requested objects that have run out of rungs."""
        dropped = {}
        for obj in _root_causes(faults):
            plan, fault, was = self._plans.get(obj), faults[obj], self._footholds[obj] or TOP
            at, change = (plan.foothold, plan.change) if plan else (was, IDENTITY)
            moves = bool(plan and plan.moves)
            self._footholds[obj] = step_down(obj, at, change, moves, fault, self._request.goal)
            if self._footholds[obj] is None and obj in self._sources:
                shape = fault.problem is Problem.SHAPE
                dropped[self._sources[obj]] = at.fault if at.fault and shape else fault
        return dropped

    def _top(self, obj: Object) -> Foothold:
        if not self._request.share_meshes:
            return TOP
        flips = determinant(self._transforms[obj]) * determinant(self._matrices.world(obj)) < 0
        return Foothold(SHARE) if flips and self._flips.keeping_mesh(obj) else TOP

    def _plan(self) -> dict[Object, Fault]:
        planner, faults = Planner(self._request, self._transforms, self._matrices, self._flips), {}
        for obj in self._order:
            try:
                if foothold := self._footholds[obj]:
                    planner.add(obj, foothold)
            except GeometryError:
                faults[obj] = Fault(Problem.PLACE, "it or its parent has a scale of zero or NaN")
        self._plans = planner.plans
        return faults

    def _under_animated_parents(self) -> set[Object]:
        """Where such a parent is not part of the edit, the image is right on this frame only."""
        if self._request.goal is Goal.REPAIR:
            return set()
        outside = {o.parent for o in self._order if o.parent} - self._transforms.keys()
        moving = {
            parent
            for parent in outside
            if any(o.animation_data or o.constraints for o in lineage(parent))
            and moves_in_time(parent)
        }
        return {o for o in self._order if not moving.isdisjoint(lineage(o))} if moving else set()

    def _notes(self, obj: Object, plan: Plan) -> list[Note]:
        (rung, pinned, fault), name, notes = plan.foothold, obj.name, []
        if fault and rung.outcome and plan.change is not IDENTITY and rung.has_left_traces(obj):
            notes.append(fault.note(name, rung.outcome, rung.warning))
        if fault and pinned:
            notes.append(fault.note(name, "had its constraints and drivers switched off"))
        if self._request.goal is Goal.REPAIR:
            return notes
        if obj in self._right_now_only and obj.parent not in self._transforms:
            text = "is mirrored on this frame, and goes on following its animated parent"
            notes.append(Note(name, text, False))
        matrices = self._matrices
        if (
            fault
            and rung is KEEP_AXES
            and determinant(chain(plan.transform, matrices.world(obj))) < 0
        ):
            notes.append(fault.note(name, "was mirrored by a negative scale"))
        if obj.parent and obj in self._square and has_shear(SceneMatrices().local(obj)):
            notes.append(Note(name, "has shear in its parent inverse, which exporters drop"))
        return notes


def _root_causes(faults: Mapping[Object, Fault]) -> list[Object]:
    """An object may be wrong only because one that it depends on is, so those go first."""

    def upstream(obj: Object) -> set[Object]:
        return {link for other in depends_on(obj) for link in lineage(other)}

    return [obj for obj in faults if upstream(obj).isdisjoint(faults)] or list(faults)
