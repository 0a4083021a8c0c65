"""The collections that instancers need: copies with a matrix baked in, or their faults mended."""

from collections.abc import Callable, Mapping
from functools import partial

from bpy.types import Collection, Object

from ...core.maths.linalg import IDENTITY, Matrix, chain, inverse, translation_matrix
from ..access import present
from ..derived.copies import Copies
from ..derived.records import Role
from ..notes import Note, UnfitError
from ..scene.audit import audit_by_object
from ..scene.matrices import SceneMatrices
from .plan import Plan
from .request import Goal, Request, Result


class Prefabs:
    """Serves one attempt, before it has changed anything."""

    def __init__(
        self,
        copies: Copies,
        request: Request,
        plans: Mapping[Object, Plan],
        matrices: SceneMatrices,
        edit: Callable[[Copies, Request], Result],
    ) -> None:
        self._copies, self._request, self._edit = copies, request, edit
        self._plans, self._matrices = plans, matrices
        self._faulty: dict[Collection, bool] = {}
        self._notes: dict[Collection, list[Note]] = {}

    def content_for(self, instancer: Object, plan: Plan) -> tuple[Collection | None, list[Note]]:
        source, baked = present(instancer.instance_collection), plan.baked
        if baked is IDENTITY and not self._has_faults(source):
            return None, []
        change = baked, self._request.goal
        content = self._copies.once(source, change, partial(self._derive, source, baked))
        notes = [
            Note(instancer.name, f"holds an object that {note.text}", detail=f'"{note.name}"')
            for note in self._notes.get(content, ())
        ]
        if self._has_faults(content):
            notes.append(Note(instancer.name, "instances an object with a faulty transform"))
        return content, notes

    def _has_faults(self, content: Collection) -> bool:
        """Inside, and in objects that this edit will not mend where they are."""
        if content not in self._faulty:
            repair = self._request.goal is Goal.REPAIR
            members = [obj for obj in content.all_objects if not (repair and obj in self._plans)]
            codes = ("mirrored", "sheared") if repair else ("mirrored",)
            audited = audit_by_object(members, self._matrices).values()
            self._faulty[content] = any(f.code in codes for found in audited for f in found)
        return self._faulty[content]

    def _derive(self, source: Collection, baked: Matrix) -> Collection:
        """The matrix is applied about the instance offset."""
        members = self._copies.of_objects(source.all_objects)
        content = self._copies.of_collection(source, members.__getitem__, Role.COPY)
        offset = translation_matrix(source.instance_offset[:])
        steps = [] if baked is IDENTITY else [(Goal.BAKE, chain(offset, baked, inverse(offset)))]
        if self._request.goal is Goal.REPAIR or not steps:
            steps.append((self._request.goal, IDENTITY))
        names = {copy.name: obj.name for obj, copy in members.items()}
        self._notes[content] = []
        for goal, transform in steps:
            transforms = dict.fromkeys(members.values(), transform)
            outer = self._request
            inner = Request(
                goal,
                transforms,
                False,
                outer.keep_modifiers,
                in_prefab=True,
                forward=outer.forward,
                share_meshes=outer.share_meshes,
            )
            result = self._edit(self._copies, inner)
            for copy, fault in result.left.items() if goal is Goal.BAKE else ():
                raise UnfitError(f'"{names[copy.name]}" inside it cannot follow: {fault.reason}')
            self._notes[content] += [
                note._replace(name=names.get(note.name, note.name))
                for note in result.notes
                if note.warning
            ]
        return content
