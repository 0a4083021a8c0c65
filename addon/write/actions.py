"""Editing actions: in place where all their users want the same, and otherwise in copies.

Engines take every action for a clip, so a copy is made only where two must exist.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from bpy.types import Action, Object

from ..scene.animation import curves_in
from ..scene.relations import constraints_of, is_linked
from .fcurves import mix_curves, scale_curve
from .journal import Journal

Scaling = tuple[float, float]
"""A factor and an offset."""


class Mix(NamedTuple):
    rows: tuple[tuple[float, ...], ...]
    still: tuple[float, ...]
    """The values of the components that have no curve."""


class CurveEdit(NamedTuple):
    scalings: dict[tuple[str, int], Scaling]
    """By data path and index."""
    mixes: dict[str, Mix]


class _Request(NamedTuple):
    user: Any
    """Animation data or an NLA strip; None for an action that is assigned to nothing."""
    slot: str
    edit: CurveEdit


class ActionEdits:
    """Gathers what each user needs, since only all of it tells which actions may be changed."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._requests: dict[Action, list[_Request]] = {}

    def request(self, action: Action, slot: Any, user: Any, edit: CurveEdit) -> None:
        request = _Request(user, slot.identifier if slot else "", edit)
        self._requests.setdefault(action, []).append(request)

    def apply(self, copy_of: Callable[[Action], Action]) -> set[Action]:
        """Returns the actions that were changed in place."""
        changed = set()
        for action, requests in self._requests.items():
            free = _slots_used_only_by(action, requests)
            in_place: dict[str, CurveEdit] = {}
            versions = [(action, in_place)]
            for user, slot, edit in requests:
                usable = versions if slot in free else versions[1:]
                version = next((v for v in usable if v[1].get(slot, edit) == edit), None)
                if version is None:
                    versions.append(version := (copy_of(action), {}))
                version[1][slot] = edit
                if version[0] != action:
                    assign_action(self._journal, user, version[0])
            for version, edits in versions:
                for slot, edit in edits.items():
                    self._edit(version, slot, edit)
            changed |= {action} if in_place else set()
        return changed

    def _edit(self, action: Action, slot: str, edit: CurveEdit) -> None:
        curves = curves_in(action, action.slots[slot] if slot else None)
        for curve in curves:
            if scaling := edit.scalings.get((curve.data_path, curve.array_index)):
                scale_curve(self._journal, curve, *scaling)
        for path, mix in edit.mixes.items():
            mix_curves(self._journal, curves, path, *mix)


def assign_action(journal: Journal, user: Any, action: Action) -> None:
    """In place of an action with the same slots."""
    slot = getattr(user, "action_slot", None)
    if slot:
        journal.on_failure(partial(setattr, user, "action_slot", slot))
    journal.set(user, "action", action)
    if slot:
        user.action_slot = action.slots[slot.identifier]


def _slots_used_only_by(action: Action, requests: list[_Request]) -> set[str]:
    users = [request.user for request in requests if request.user]
    owners = {user.id_data for user in users}
    constraints = (
        c for owner in owners if isinstance(owner, Object) for c in constraints_of(owner)
    )
    if is_linked(action) or any(getattr(c, "action", None) == action for c in constraints):
        return set()
    if not hasattr(action, "slots"):
        return {""} if action.users - action.use_fake_user == len(users) else set()
    return {
        slot
        for slot in {request.slot for request in requests}
        if set(action.slots[slot].users())
        <= {r.user.id_data for r in requests if r.user and r.slot == slot}
    }
