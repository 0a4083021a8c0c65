"""The collections that instancers need: copies with a matrix baked in, or their faults mended."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial

from bpy.types import Collection, Object

from ...core.maths.linalg import IDENTITY, Matrix, chain, determinant, inverse, translation_matrix
from ..access import present
from ..derived.copies import Copies
from ..derived.records import Role
from ..notes import Note, UnfitError
from ..scene.audit import audit_by_object
from ..scene.matrices import SceneMatrices
from ..scene.relations import instanced_collection, with_instanced
from .ladder import PLACE
from .plan import Plan
from .request import Goal, Request, Result


def swap_prefabs(request: Request, instancers: Iterable[Object]) -> None:
    """Gives fresh copies the other team's prefabs."""
    if request.counterpart is None:
        return
    for obj in instancers:
        if content := instanced_collection(obj):
            obj.instance_collection = _counterpart_of(content, request.counterpart)


def _counterpart_of(content: Collection, swap: Callable[[Collection], Collection]) -> Collection:
    """One that holds the prefab itself, as a variant may, would come to hold itself without end."""
    other = swap(content)
    inside = with_instanced(other.all_objects) if other != content else ()
    return content if any(instanced_collection(part) == content for part in inside) else other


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
        self._dressed: dict[Collection, bool] = {}
        self._notes: dict[Collection, list[Note]] = {}

    def content_for(self, instancer: Object, plan: Plan) -> tuple[Collection | None, list[Note]]:
        source = present(instancer.instance_collection)
        baked = IDENTITY if plan.rung is PLACE else plan.baked
        mirrors = determinant(plan.transform) < 0
        in_image = self._request.in_image or (mirrors and self._copies.for_duplicates)
        parted = in_image and not source.library
        if baked is IDENTITY and not (
            parted or self._has_faults(source) or self._differs_by_team(source)
        ):
            return None, []
        readable = mirrors and self._request.places_signs
        derive = partial(self._derive, source, baked, readable, in_image)
        content = self._copies.once(source, (baked, self._request.goal, readable, in_image), derive)
        notes = [
            Note(instancer.name, f"instances an object that {note.text}", detail=f'"{note.name}"')
            for note in self._notes.get(content, ())
        ]
        if self._has_faults(content):
            text = "instances an object that is still mirrored or sheared. Check Level names it"
            notes.append(Note(instancer.name, text))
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

    def _differs_by_team(self, content: Collection) -> bool:
        swap, leaves_out = self._request.counterpart, self._request.leaves_out

        def differs(part: Object) -> bool:
            shown = [instanced_collection(part), *(slot.material for slot in part.material_slots)]
            swapped = swap and any(swap(block) != block for block in shown if block)
            return bool(swapped or (leaves_out and leaves_out(part)))

        if content not in self._dressed:
            self._dressed[content] = any(map(differs, with_instanced(content.all_objects)))
        return self._dressed[content]

    def _copy(self, source: Collection) -> tuple[Collection, dict[Object, Object]]:
        """As the other team has it."""
        swap, leaves_out = self._request.counterpart, self._request.leaves_out
        parts = [obj for obj in source.all_objects if not (leaves_out and leaves_out(obj))]
        members = self._copies.of_objects(parts)
        swap_prefabs(self._request, members.values())
        for slot in (slot for member in members.values() for slot in member.material_slots):
            if swap and slot.material and (other := swap(slot.material)) != slot.material:
                slot.link, slot.material = "OBJECT", other
        return self._copies.of_collection(source, members.get, Role.COPY), members

    def _derive(
        self, source: Collection, baked: Matrix, readable: bool, in_image: bool
    ) -> Collection:
        """The matrix is applied about the instance offset."""
        content, members = self._copy(source)
        offset = translation_matrix(source.instance_offset[:])
        steps = [] if baked is IDENTITY else [(Goal.BAKE, chain(offset, baked, inverse(offset)))]
        if self._request.goal is Goal.REPAIR or not steps:
            steps.append((self._request.goal, IDENTITY))
        names = {copy.name: obj.name for obj, copy in members.items()}
        self._notes[content] = []
        for goal, transform in steps:
            inner = replace(
                self._request,
                goal=goal,
                transforms=dict.fromkeys(members.values(), transform),
                duplicate=False,
                aligned=frozenset(),
                bystanders=frozenset(),
                apart=frozenset(),
                in_prefab=True,
                in_image=in_image,
                places_signs=readable,
            )
            result = self._edit(self._copies, inner)
            if goal is Goal.BAKE and result.left:
                copy, fault = next(iter(result.left.items()))
                raise UnfitError(
                    f'"{names[copy.name]}" inside it cannot be mirrored: {fault.reason}'
                )
            self._notes[content] += [
                note._replace(name=names.get(note.name, note.name))
                for note in result.notes
                if note.warning
            ]
        return content
