"""Carrying out a set of plans once."""

from collections.abc import Callable, Iterator, Mapping, Set
from contextlib import contextmanager
from functools import partial

from bpy.types import Collection, Object

from ...core.errors import GeometryError
from ...core.maths.linalg import (
    FLIP_X,
    IDENTITY,
    Matrix,
    chain,
    determinant,
    inverse,
    transform_point,
)
from ...core.maths.rotations import quaternion_to_matrix
from ...core.maths.trs import decompose_affine
from ...core.progress import Steps, portion
from ..derived.copies import Copies
from ..derived.records import Role
from ..notes import Note, UnfitError
from ..scene.matrices import SceneMatrices, parent_inverse, rows
from ..scene.relations import homes_by_object, instanced_collection, simulation_collections
from ..write.actions import ActionEdits
from ..write.placement import Placement, mirror_still_root, pin
from ..write.poses import Pose, mirror_poses
from ..write.setting_edits import SettingEdits
from .bake.constraints import Spaces, carry_constraints
from .bake.kinds import kind_of
from .bake.modifiers import carry_hooks, flip_modifier
from .bake.physics import flip_joint, mirror_force_field
from .clips import mirror_spare_clips
from .data import bake_data
from .dependents import protect_dependents
from .ladder import BAKE, PLACE, SHARE, TOP, Axes, Finish
from .plain import by_transform
from .plan import Plan
from .request import NO_PLACE, Fault, Goal, Problem, Request

ContentFor = Callable[[Object, Plan], tuple[Collection | None, list[Note]]]
"""The collection that an instancer needs, if it needs another."""


class Attempt:
    def __init__(
        self,
        copies: Copies,
        request: Request,
        plans: Mapping[Object, Plan],
        plain: Mapping[Object, Pose],
    ) -> None:
        self._copies, self._journal, self._plans = copies, copies.journal, plans
        self._plain, self._others = plain, [obj for obj in plans if obj not in plain]
        self._goal = request.goal
        self._actions = ActionEdits(copies.journal)
        self._contents: dict[Object, Collection] = {}
        self._pins: dict[Object, Matrix] = {}
        self._finishes: dict[Object, Finish] = {}
        self.carriers: dict[Object, Object] = {}
        self._flipped_rigs: dict[Object, SettingEdits] = {}
        self.faults: dict[Object, Fault] = {}
        self.notes: list[Note] = []

    def run(
        self, matrices: SceneMatrices, content_for: ContentFor, left: Set[Object]
    ) -> Steps[None]:
        """Everything that is copied or read comes first, while the scene is still as it was."""
        plans, plain = self._plans, self._plain.keys()
        special = [o for o in self._others if plans[o].foothold is not TOP or o.instance_collection]
        for done, obj in enumerate(special, 1):
            with self._blaming(obj, Problem.SHAPE):
                self._prepare(obj, plans[obj], matrices, content_for)
            yield 0.2 * done / len(special)
        if self.faults:
            return
        self.notes += protect_dependents(
            self._copies, self._goal, plans, self._contents.keys(), left, plain
        )
        self._move_instance_offsets()
        if self._goal.bakes:
            baking = bake_data(self._copies, self._actions, plans, plain)
            self.faults = yield from portion(baking, 0.2, 0.7)
        if self.faults:
            return
        for mirror, objects in by_transform({obj: plans[obj].transform for obj in plain}).items():
            mirror_poses(self._journal, {obj: self._plain[obj] for obj in objects}, mirror)
        for done, obj in enumerate(self._others, 1):
            if not self._moved_plainly(obj, plans[obj]):
                with self._blaming(obj, Problem.PLACE):
                    self._change(obj, plans[obj])
            yield 0.7 + 0.3 * done / len(self._others)
        self.notes += mirror_spare_clips(self._actions, self._flipped_rigs)
        edited = self._actions.apply(partial(self._copies.of, role=Role.COPY))
        self._copies.note_changed([*edited, *self._plans])
        self._link_carriers()

    @property
    def refilled(self) -> Set[Object]:
        """The instancers that were given another collection."""
        return self._contents.keys()

    @contextmanager
    def _blaming(self, obj: Object, when_flat: Problem) -> Iterator[None]:
        try:
            yield
        except UnfitError as error:
            self.faults[obj] = Fault(Problem.SHAPE, str(error))
        except GeometryError:
            self.faults[obj] = Fault(when_flat, NO_PLACE.reason)

    def _prepare(
        self, obj: Object, plan: Plan, matrices: SceneMatrices, content_for: ContentFor
    ) -> None:
        if plan.foothold.pinned:
            self._pins[obj] = chain(inverse(matrices.anchor(obj)), matrices.world(obj))
        if not self._goal.bakes or plan.keeps_content or plan.rung.axes is Axes.KEPT:
            return
        if instanced_collection(obj):
            content, notes = content_for(obj, plan)
            self._contents |= {obj: content} if content else {}
            self.notes += notes
        elif plan.rung.prepare and plan.uses_rung:
            self._finishes[obj] = plan.rung.prepare(self._copies, obj, plan.baked)

    def _move_instance_offsets(self) -> None:
        plans = self._plans
        kept = {o.instance_collection: plans[o] for o in self._others if plans[o].keeps_content}
        for content, plan in kept.items():
            if content:
                offset = transform_point(plan.transform, content.instance_offset[:])
                self._journal.set(content, "instance_offset", offset)

    def _moved_plainly(self, obj: Object, plan: Plan) -> bool:
        """The short cut of plain meshes, for one that had to be planned by itself."""
        if plan.change is not FLIP_X or plan.rung not in (BAKE, SHARE) or obj.type != "MESH":
            return False
        attached = obj.parent or obj.modifiers or obj.constraints or obj.animation_data
        plain = not (attached or obj.field or obj.rigid_body_constraint)
        return plain and mirror_still_root(self._journal, obj, plan.carried)

    def _change(self, obj: Object, plan: Plan) -> None:
        edits = SettingEdits(self._journal, obj)
        if obj in self._pins:
            pin(self._journal, obj, self._pins[obj])
        local = self._place(edits, obj, plan)
        if obj in self._contents:
            self._journal.set(obj, "instance_collection", self._contents[obj])
        self._adjust_settings(edits, obj, plan)
        self._adjust_constraints(edits, obj, plan, local)
        edits.carry_to_animation(self._actions)
        if obj in self._finishes:
            self._finishes[obj]()

    def _place(self, edits: SettingEdits, obj: Object, plan: Plan) -> Matrix:
        """Returns what became of the space that its constraints call local."""
        may_mirror = self._goal is Goal.SCALE or plan.rung.axes is Axes.KEPT
        tidy_signs = plan.drops_signs or (self._goal in (Goal.BAKE, Goal.POSE) and not may_mirror)
        if plan.change is IDENTITY and plan.carried is IDENTITY and not tidy_signs:
            return IDENTITY
        # With no parent, Blender takes that space to be turned as the object is.
        turned = _rotation_of(obj) if obj.constraints and not obj.parent else None
        placement = Placement(self._journal, edits, obj, plan.change)
        lead = chain(plan.carried, parent_inverse(obj))
        if carrier := placement.move(lead, plan.transform, may_mirror):
            self.carriers[obj] = carrier
        if turned and plan.transform is not IDENTITY:
            return chain(inverse(_rotation_of(obj)), placement.location_map, turned)
        return placement.location_map

    def _adjust_settings(self, edits: SettingEdits, obj: Object, plan: Plan) -> None:
        if self._goal is not Goal.POSE and determinant(plan.transform) < 0:
            mirror_force_field(edits, obj)
        if not self._goal.bakes or plan.change is IDENTITY or plan.rung is PLACE:
            return
        flips = determinant(plan.change) < 0
        if plan.rung.flips_modifiers:
            carry_hooks(edits, obj, plan.change, self._change_of)
        if plan.rung.flips_modifiers and flips:
            for modifier in obj.modifiers:
                flip_modifier(edits, modifier)
        if flips:
            flip_joint(edits, obj)
        if flips and (flip_object := kind_of(obj).flip_object):
            flip_object(edits, obj)
            self._flipped_rigs |= {obj: edits} if obj.pose else {}

    def _adjust_constraints(
        self, edits: SettingEdits, obj: Object, plan: Plan, local: Matrix
    ) -> None:
        spaces = Spaces(plan.transform, local, plan.change, self._change_of)
        lost = carry_constraints(edits, obj, spaces)
        if obj.pose and self._goal is not Goal.POSE and plan.rung is not PLACE:
            for bone in obj.pose.bones:
                lost += carry_constraints(edits, bone, spaces._replace(local=plan.baked))
        text = (
            "had a constraint's limit switched off, because it is keyed or the mirror plane is "
            "at an angle. Set it again"
        )
        self.notes += [Note(obj.name, text, detail=name) for name in lost]

    def _change_of(self, obj: Object) -> Matrix:
        return self._plans[obj].change if obj in self._plans else IDENTITY

    def _link_carriers(self) -> None:
        homes = homes_by_object() if self.carriers else {}
        for obj, carrier in self.carriers.items():
            for home in set(homes.get(obj, ())) - simulation_collections():
                self._journal.link(home, carrier)
            text = "got an empty as its parent, which turns its animation the new way. Keep it"
            self.notes.append(Note(obj.name, text, False, f'"{carrier.name}"'))


def _rotation_of(obj: Object) -> Matrix:
    return quaternion_to_matrix(decompose_affine(rows(obj.matrix_basis)).rotation)
