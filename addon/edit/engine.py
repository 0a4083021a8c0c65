"""What Reflect and Repair share: try the best way for each object, check, and try again."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from bpy.types import Collection, Object

from ...core.errors import GeometryError
from ...core.frames import has_shear
from ...core.linalg import IDENTITY, Matrix, chain, determinant, inverse, translation_matrix
from ..scene.animation import drivers_of
from ..scene.matrices import Places, lineage
from ..scene.relations import depends_on, parents_first
from .attempt import Attempt
from .bake.finishing import ends_with_flip
from .copies import copy_collection, copy_objects
from .journal import Journal
from .outcome import Note, UnfitError
from .plans import Approach, Goal, Plan, Planner, Way
from .self_check import Fault, SelfCheck, moves_in_time
from .stand_ins import StandIns
from .twins import Twins


@dataclass
class Result:
    plans: dict[Object, Plan] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)
    reasons: dict[Object, str] = field(default_factory=dict)
    """For each object that could not be served the best way, why not."""
    left: dict[Object, str] = field(default_factory=dict)
    """Objects that no way serves. If there are any, the caller starts again without them."""


class Engine:
    def __init__(
        self,
        journal: Journal,
        goal: Goal,
        mirrors: Mapping[Object, Matrix],
        keep_modifiers: bool,
        *,
        aligned: frozenset[Object] = frozenset(),
        bystanders: frozenset[Object] = frozenset(),
        spared: frozenset[Object] = frozenset(),
    ) -> None:
        """The keywords serve Repair.

        `aligned` objects take their parent's axes, `bystanders` are only checked, and `spared`
        ones are outside the edit but must not feel it.
        """
        self._journal, self._goal, self._mirrors = journal, goal, dict(mirrors)
        self._keep_modifiers, self._aligned, self._spared = keep_modifiers, aligned, spared
        self._approaches: dict[Object, Approach] = defaultdict(Approach)
        self._approaches |= {obj: Approach(Way.NEGATIVE) for obj in bystanders}
        self._content_notes: dict[Collection | None, list[Note]] = {}
        self._twins = Twins(journal)

    def run(self, shared_twins: Twins | None = None) -> Result:
        """`shared_twins` is given where the objects are the content of another edit's instancer."""
        own, stand_ins = set(self._mirrors), StandIns(self._journal)
        if shared_twins or self._goal in (Goal.BAKE, Goal.SCALE):
            for copy, user in stand_ins.bring_along(self._mirrors, bool(shared_twins)).items():
                self._mirrors[copy] = self._mirrors[user]
        order = parents_first(self._mirrors)
        places = Places(order)
        for obj in order:
            places.world(obj)  # Remembered now, before any attempt moves it.
        riders = self._riders(order)
        check = SelfCheck(order, self._goal is not Goal.POSE, riders)
        while True:
            mark = self._journal.mark()
            # Twins made by an attempt that is rolled back must not be handed out again.
            self._twins = Twins(self._journal, shared_twins)
            plans, faults = self._plan(order, places)
            attempt = Attempt(self._journal, self._goal, plans, self._twins)
            if not faults:
                attempt.run(self._approaches, places, self._make_content, set(self._spared))
            faults = faults or attempt.faults or check.faults(plans, self._keep_modifiers)
            if not faults:
                self._twins.share()
                break
            self._journal.roll_back(mark)
            for obj in _root_causes(faults):
                self._step_down(obj, plans.get(obj), faults[obj])
            left = {
                o: a.reason for o, a in self._approaches.items() if a.way is Way.LEFT and o in own
            }
            if left:
                return Result(left=left)
        plans = {obj: plan for obj, plan in plans.items() if obj in own}
        notes = [*stand_ins.notes, *attempt.notes]
        for obj, plan in plans.items():
            notes += self._notes(obj, plan, places, obj in riders)
        return Result(plans, notes, {obj: self._approaches[obj].reason for obj in plans})

    def _riders(self, order: list[Object]) -> set[Object]:
        """Objects carried by an animated parent that is not reflected: right on this frame only."""
        if self._goal is Goal.REPAIR:
            return set()
        parents = {obj.parent for obj in order if obj.parent and obj.parent not in self._mirrors}
        moving = {
            p
            for p in parents
            if any(o.animation_data or o.constraints for o in lineage(p)) and moves_in_time(p)
        }
        return {obj for obj in order if not moving.isdisjoint(lineage(obj))} if moving else set()

    def _plan(
        self, order: list[Object], places: Places
    ) -> tuple[dict[Object, Plan], dict[Object, Fault]]:
        planner, faults = Planner(self._goal, self._mirrors, places, self._aligned), {}
        for obj in order:
            try:
                if self._approaches[obj].way is not Way.LEFT:
                    planner.add(obj, self._approaches[obj])
            except GeometryError:
                faults[obj] = Fault("it or its parent has a scale of zero or NaN", misplaced=True)
        return planner.plans, faults

    def _step_down(self, obj: Object, plan: Plan | None, fault: Fault) -> None:
        approach = self._approaches[obj]
        way = plan.way if plan else approach.way
        if fault.misplaced or not approach.reason:
            approach.reason = fault.reason
        if fault.misplaced:
            if (obj.constraints or drivers_of(obj)) and not approach.pinned and plan and plan.moves:
                approach.pinned = True
            else:
                keep = self._goal is Goal.REPAIR and way < Way.NEGATIVE
                approach.way, approach.pinned = Way.NEGATIVE if keep else Way.LEFT, False
        elif self._goal in (Goal.POSE, Goal.SCALE) or (plan and plan.change is IDENTITY):
            approach.way = Way.LEFT
        else:
            approach.way = Way(way + 1)
        if approach.way is Way.FROZEN and self._keep_modifiers:
            approach.way = Way.FLIP_ONLY

    def _make_content(self, source: Collection, baked: Matrix) -> Collection:
        """A copy of an instanced collection with the matrix applied about its instance offset."""
        copies = copy_objects(self._journal, source.all_objects)
        content = copy_collection(self._journal, source, copies.get)
        offset = translation_matrix(source.instance_offset[:])
        mirror = chain(offset, baked, inverse(offset))
        mirrors = dict.fromkeys(copies.values(), IDENTITY if baked is IDENTITY else mirror)
        goal = self._goal if baked is IDENTITY else Goal.BAKE
        result = Engine(self._journal, goal, mirrors, self._keep_modifiers).run(self._twins)
        names = {copy.name: obj.name for obj, copy in copies.items()}
        for copy, reason in result.left.items():
            raise UnfitError(f'"{names[copy.name]}" inside it cannot be mirrored: {reason}')
        notes = [note._replace(name=names.get(note.name, note.name)) for note in result.notes]
        if goal is not self._goal:
            in_place = dict.fromkeys(mirrors, IDENTITY)
            repair = Engine(self._journal, self._goal, in_place, self._keep_modifiers)
            notes += repair.run(self._twins).notes
        self._content_notes[content] = [note for note in notes if note.warning]
        return content

    def _notes(self, obj: Object, plan: Plan, places: Places, rider: bool) -> list[Note]:
        approach, name, notes = self._approaches[obj], obj.name, []
        because = f", because {approach.reason}"
        changed = plan.change is not IDENTITY
        if (
            plan.way is Way.NODES
            and changed
            and (ends_with_flip(obj) or determinant(plan.change) > 0)
        ):
            notes.append(
                Note(name, f"got a last modifier that transforms its result{because}", False)
            )
        if plan.way is Way.FROZEN and changed:
            frozen = "had its modifiers applied and switched off"
            notes.append(Note(name, f"{frozen}{because} (Keep Modifiers prevents this)"))
        if approach.pinned:
            notes.append(Note(name, f"had its constraints and drivers switched off{because}"))
        if rider and obj.parent not in self._mirrors:
            notes.append(
                Note(
                    name,
                    "is mirrored on this frame, and goes on following its animated parent",
                    False,
                )
            )
        if self._goal is not Goal.REPAIR:
            if plan.way is Way.NEGATIVE and determinant(chain(plan.mirror, places.world(obj))) < 0:
                notes.append(Note(name, f"was mirrored by a negative scale{because}"))
            if obj.parent and has_shear(Places().local(obj)) and not has_shear(places.local(obj)):
                notes.append(Note(name, "has shear in its parent inverse, which exporters drop"))
        inside = self._content_notes.get(obj.instance_collection, ())
        return notes + [Note(name, f"holds {note.message}") for note in inside]


def _root_causes(faults: Mapping[Object, Fault]) -> list[Object]:
    """An object may be wrong only because one that it depends on is, so those go first."""

    def upstream(obj: Object) -> set[Object]:
        return {link for other in depends_on(obj) for link in lineage(other)}

    return [obj for obj in faults if upstream(obj).isdisjoint(faults)] or list(faults)
