"""Carrying out a set of plans once."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any

from bpy.types import Collection, Object

from ...core.errors import GeometryError
from ...core.linalg import FLIP_X, IDENTITY, Matrix, chain, determinant, inverse, transform_point
from ..scene.audit import audit_by_object
from ..scene.matrices import Places, parent_inverse
from ..scene.relations import (
    Reference,
    Role,
    constraints_of,
    fixed_targets,
    instanced_collection,
    objects_in_use,
    references,
)
from .bake.armatures import flip_pose
from .bake.data import baked_copy, needs_own_data
from .bake.finishing import freeze, frozen_mesh, transform_result
from .bake.meshes import flip_in_place
from .bake.settings import carry_offsets, flip_constraint, flip_modifier, guide_tilts
from .copies import homes_by_object
from .journal import Journal
from .outcome import Note, UnfitError
from .placement import Placement, mirror_still_root, pin
from .plans import Approach, Goal, Plan, Way
from .rewrites import ActionCopies, Rewrites
from .self_check import Fault
from .stand_ins import StandIns
from .twins import Twins

ContentMaker = Callable[[Collection, Matrix], Collection]
_BAKING_WAYS = (Way.NATIVE, Way.FLIP_ONLY)


class Attempt:
    def __init__(
        self, journal: Journal, goal: Goal, plans: Mapping[Object, Plan], twins: Twins
    ) -> None:
        self._journal, self._goal, self._plans, self._twins = journal, goal, plans, twins
        self._actions = ActionCopies(journal)
        self._baking = goal in (Goal.BAKE, Goal.REPAIR)
        self._tilts = guide_tilts(
            obj for obj, plan in plans.items() if plan.way is Way.NATIVE and plan.change == FLIP_X
        )
        self._faulty: dict[Collection, bool] = {}
        self.faults: dict[Object, Fault] = {}
        self.notes: list[Note] = []

    def run(
        self,
        approaches: Mapping[Object, Approach],
        places: Places,
        make_content: ContentMaker,
        spared: set[Object],
    ) -> None:
        """Everything that is copied or read comes first, while the scene is still as it was."""
        data: dict[Object, Any] = {}
        pins: dict[Object, Matrix] = {}
        for obj, plan in self._plans.items():
            with self._blaming(obj):
                if self._baking and (new := self._new_content(obj, plan, places, make_content)):
                    data[obj] = new
                if approaches[obj].pinned:
                    pins[obj] = chain(inverse(places.anchor(obj)), places.world(obj))
        if self.faults:
            return
        self._protect_dependents(set(data), spared)
        self._move_instance_offsets()
        data |= self._baked_data() if self._baking else {}
        if self.faults:
            return
        carriers = {}
        for obj, plan in self._plans.items():
            if self._moved_plainly(obj, plan):
                if obj in data:
                    self._journal.set(obj, "data", data[obj])
                continue
            with self._blaming(obj, misplaced=True):
                if obj in pins:
                    pin(self._journal, obj, pins[obj])
                if carrier := self._change(obj, plan, data.get(obj)):
                    carriers[obj] = carrier
        homes = homes_by_object() if carriers else {}
        for obj, carrier in carriers.items():
            for home in homes.get(obj, ()):
                home.objects.link(carrier)
            self.notes.append(
                Note(
                    obj.name,
                    f'is now a child of "{carrier.name}", which turns its animation',
                    False,
                )
            )

    @contextmanager
    def _blaming(self, obj: Object, misplaced: bool = False) -> Iterator[None]:
        try:
            yield
        except UnfitError as error:
            self.faults[obj] = Fault(str(error))
        except GeometryError:
            self.faults[obj] = Fault("it or its parent has a scale of zero", misplaced)

    def _new_content(
        self, obj: Object, plan: Plan, places: Places, make_content: ContentMaker
    ) -> Any:
        baked = _undoing(plan.change)
        if content := instanced_collection(obj):
            if plan.keeps_content or plan.way is Way.NEGATIVE:
                return None
            if baked is IDENTITY and not self._has_faults(content, places):
                return None
            twin = self._twins.of(content, baked, partial(make_content, content, baked))
            if self._has_faults(twin, places):
                self.notes.append(
                    Note(obj.name, f'instances "{twin.name}", which has a faulty transform in it')
                )
            return twin
        frozen = plan.way is Way.FROZEN and baked is not IDENTITY
        return frozen_mesh(self._journal, obj, baked) if frozen else None

    def _baked_data(self) -> dict[Object, Any]:
        """New data for those that need it. Users of the same data and matrix share it."""
        users: dict[tuple[Any, Matrix, float], list[Object]] = {}
        for obj, plan in self._plans.items():
            baked = _undoing(plan.change)
            if baked is not IDENTITY and plan.way in _BAKING_WAYS and needs_own_data(obj, baked):
                users.setdefault((obj.data, baked, self._tilts.get(obj, 0.0)), []).append(obj)
        data = {}
        for (source, baked, tilt), objects in users.items():
            alone = source.users == len(objects) and not self._twins.has(source, baked)
            if alone and baked == FLIP_X and flip_in_place(self._journal, source):
                continue
            try:
                make = partial(baked_copy, self._journal, objects[0], baked, tilt)
                data |= dict.fromkeys(objects, self._twins.of(source, baked, make, tilt))
            except UnfitError as error:
                self.faults |= dict.fromkeys(objects, Fault(str(error)))
        return data

    def _moved_plainly(self, obj: Object, plan: Plan) -> bool:
        """Most objects of a level are meshes with nothing else to them, and take a short cut."""
        if plan.change is not FLIP_X or plan.way is not Way.NATIVE or obj.type != "MESH":
            return False
        plain = not (obj.parent or obj.modifiers or obj.constraints or obj.animation_data)
        return plain and mirror_still_root(self._journal, obj, plan.carried)

    def _has_faults(self, content: Collection, places: Places) -> bool:
        """Inside, and in objects that this edit will not mend where they are."""
        if content in self._faulty:
            return self._faulty[content]
        repair = self._goal is Goal.REPAIR
        members = [obj for obj in content.all_objects if not (repair and obj in self._plans)]
        codes = ("mirrored", "sheared") if repair else ("mirrored",)
        audited = audit_by_object(members, places).values()
        self._faulty[content] = any(f.code in codes for findings in audited for f in findings)
        return self._faulty[content]

    def _protect_dependents(self, given_content: set[Object], spared: set[Object]) -> None:
        """Whatever is not part of the edit must go on seeing the changed objects as they were."""
        changing = {obj for obj, plan in self._plans.items() if plan.moves}
        repair = self._goal is Goal.REPAIR
        needs: list[tuple[Object, Reference]] = []
        for obj in objects_in_use() if changing else ():
            plan = self._plans.get(obj)
            for reference in references(obj):
                if reference.role is Role.PROFILE:
                    needed = self._goal is not Goal.POSE
                elif reference.role is Role.CONTENT:
                    needed = (
                        not repair
                        and obj not in given_content
                        and not (plan and plan.keeps_content)
                    )
                else:
                    needed = plan is None and (not repair or obj in spared)
                if needed:
                    needs.append((obj, reference))
            outside = plan is None and (not repair or obj in spared)
            if outside and (followed := fixed_targets(obj) & changing):
                name = min(other.name for other in followed)
                self.notes.append(Note(obj.name, f'may have changed, as it depends on "{name}"'))
        stand_ins = StandIns(self._journal)
        stand_ins.leave_behind(needs, changing)
        self.notes += stand_ins.notes

    def _move_instance_offsets(self) -> None:
        mirrors = {
            obj.instance_collection: p.mirror for obj, p in self._plans.items() if p.keeps_content
        }
        for content, mirror in mirrors.items():
            self._journal.set(
                content, "instance_offset", transform_point(mirror, content.instance_offset[:])
            )

    def _change(self, obj: Object, plan: Plan, data: Any) -> Object | None:
        journal, rewrites, carrier = self._journal, Rewrites(self._journal, obj), None
        baked = _undoing(plan.change) if self._baking else IDENTITY
        may_mirror = self._goal is Goal.SCALE or plan.way is Way.NEGATIVE
        tidy_signs = self._goal in (Goal.BAKE, Goal.POSE) and not may_mirror
        if plan.change is not IDENTITY or plan.carried is not IDENTITY or tidy_signs:
            lead = chain(plan.carried, parent_inverse(obj))
            carrier = Placement(journal, rewrites, obj, plan.change).move(
                lead, plan.mirror, may_mirror
            )
        if plan.way is Way.FROZEN and data:
            freeze(journal, obj, data)
        elif data:
            journal.set(
                obj, "instance_collection" if isinstance(data, Collection) else "data", data
            )
        native = plan.way in _BAKING_WAYS
        if plan.way is Way.NODES and baked is not IDENTITY:
            transform_result(journal, obj, baked)
        elif native and determinant(baked) < 0:
            for modifier in obj.modifiers:
                flip_modifier(rewrites, modifier)
            if obj.pose:
                flip_pose(rewrites, obj)
        if determinant(plan.change) < 0:
            for constraint in obj.constraints if baked is IDENTITY else constraints_of(obj):
                flip_constraint(rewrites, constraint)
        if obj.modifiers or obj.constraints:
            hooks = plan.change if native and self._baking else IDENTITY
            carry_offsets(journal, obj, plan.mirror, hooks, self._change_of)
        rewrites.apply_to_animation(self._actions)
        return carrier

    def _change_of(self, obj: Object) -> Matrix:
        return self._plans[obj].change if obj in self._plans else IDENTITY


def _undoing(change: Matrix) -> Matrix:
    return change if change is IDENTITY or change == FLIP_X else inverse(change)
