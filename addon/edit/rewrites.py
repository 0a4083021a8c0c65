"""Linear changes to an object's settings, applied alike to their values, keys and drivers."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from bpy.types import Action, FCurve, Object

from ..scene.animation import action_users, curves_in, curves_of, drivers_of
from .curves import curve_values, mix_curves
from .journal import Journal

_Scaling = tuple[float, float]
_Mix = tuple[tuple[tuple[float, ...], ...], tuple[float, ...]]


class ActionCopies:
    """Edits go to copies, which leaves an action whole for its other users.

    Objects that need the same edit of the same action share one copy again.
    """

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._copies: dict[Action, list[tuple[Action, dict[str, Any]]]] = {}

    def assign(self, user: Any, edit: Any) -> bool:
        """Gives the user a copy that is to hold this edit. False if it holds it already."""
        action, slot = user.action, getattr(user, "action_slot", None)
        slot_name = slot.identifier if slot else ""
        copies = self._copies.setdefault(action, [])
        free = (entry for entry in copies if entry[1].get(slot_name, edit) == edit)
        entry = next(free, None)
        if entry is None:
            entry = self._journal.made(action.copy()), {}
            copies.append(entry)
            self._journal.on_success(partial(_take_name, entry[0], action))
        copy, edits = entry
        if slot:
            self._journal.on_failure(partial(setattr, user, "action_slot", slot))
        self._journal.set(user, "action", copy)
        if slot:
            user.action_slot = copy.slots[slot_name]
        fresh = slot_name not in edits
        edits[slot_name] = edit
        return fresh


def _take_name(copy: Action, original: Action) -> None:
    """Engines find clips by name, so the name goes with the users."""
    if original.users == original.use_fake_user and not original.library:
        name, original.name = original.name, f"{original.name} unreflected"
        copy.name, copy.use_fake_user = name, original.use_fake_user


class Rewrites:
    def __init__(self, journal: Journal, obj: Object) -> None:
        self._journal, self._obj = journal, obj
        self._animated = obj.animation_data is not None
        self._scalings: dict[tuple[str, int], _Scaling] = {}
        self._mixes: dict[str, _Mix] = {}

    def scale(
        self,
        holder: Any,
        key: str,
        factors: float | Sequence[float],
        offsets: float | Sequence[float] = 0.0,
    ) -> None:
        old = getattr(holder, key)
        several = isinstance(factors, Sequence)
        values = old[:] if several else (old,)
        factors = factors if isinstance(factors, Sequence) else (factors,)
        offsets = offsets if isinstance(offsets, Sequence) else (offsets,) * len(values)
        new = tuple([v * f + o + 0.0 for v, f, o in zip(values, factors, offsets, strict=True)])
        if new != values:
            self._journal.set(holder, key, new if several else new[0])
        if self._animated:
            for index, scaling in enumerate(zip(factors, offsets, strict=True)):
                if scaling != (1, 0):
                    self._scalings[holder.path_from_id(key), index] = scaling

    def set(self, holder: Any, key: str, value: Any) -> None:
        """For settings that no curve can follow."""
        self._journal.set(holder, key, value)

    def negate_range(self, holder: Any, low_key: str, high_key: str) -> None:
        low, high = getattr(holder, low_key), getattr(holder, high_key)
        if low != -high:
            self.set(holder, low_key, -high + 0.0)
            self.set(holder, high_key, -low + 0.0)

    def mix(self, key: str, rows: Sequence[Sequence[float]]) -> None:
        """A vector of the object's own becomes `rows` times (x, y, z, 1)."""
        x, y, z = old = getattr(self._obj, key)[:]
        new = tuple([a * x + b * y + c * z + d + 0.0 for a, b, c, d in rows])
        if new != old:
            self._journal.set(self._obj, key, new)
        if self._animated:
            self._mixes[key] = tuple(map(tuple, rows)), old

    def apply_to_animation(self, copies: ActionCopies) -> None:
        for driver in drivers_of(self._obj):
            if scaling := self._scaling_of(driver):
                self._scale_driver(driver, *scaling)
        for user in action_users(self._obj):
            curves = curves_of(user)
            paths = {curve.data_path for curve in curves}
            scalings = [self._scaling_of(curve) for curve in curves]
            mixes = {path: mix for path, mix in self._mixes.items() if path in paths}
            # What stands still matters only to a location that lacks some of its curves.
            whole = {p for p in mixes if sum(curve.data_path == p for curve in curves) == 3}
            edit = scalings, {path: mix[0] if path in whole else mix for path, mix in mixes.items()}
            if not (any(scalings) or mixes) or not copies.assign(user, edit):
                continue
            for curve, scaling in zip(curves_of(user), scalings, strict=True):
                if scaling:
                    for holder, key, value in list(curve_values(curve, *scaling)):
                        setattr(holder, key, value)
                    curve.update()
            for path, (rows, still) in mixes.items():
                mix_curves(
                    curves_in(user.action, getattr(user, "action_slot", None)), path, rows, still
                )

    def _scaling_of(self, curve: FCurve) -> _Scaling | None:
        return self._scalings.get((curve.data_path, curve.array_index))

    def _scale_driver(self, driver: FCurve, factor: float, offset: float) -> None:
        if not driver.keyframe_points and not driver.modifiers:
            # With nothing to map its value through, it gains the mapping that changes nothing.
            self._journal.on_failure(
                partial(driver.modifiers.remove, driver.modifiers.new("GENERATOR"))
            )
        for holder, key, value in list(curve_values(driver, factor, offset)):
            self._journal.set(holder, key, value)
