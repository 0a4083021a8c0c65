"""Linear changes to a data-block's settings, applied alike to their values, keys and drivers."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from bpy.types import Action, FCurve

from ..scene.animation import action_users, curves_in, drivers_of
from .actions import ActionEdits, CurveEdit, Mix, Scaling
from .fcurves import scale_curve
from .journal import Journal


class SettingEdits:
    def __init__(self, journal: Journal, block: Any) -> None:
        self._journal, self._block = journal, block
        # A rig may have actions that are not assigned to it.
        self._animated = bool(block.animation_data or getattr(block, "pose", None))
        self._scalings: dict[tuple[str, int], Scaling] = {}
        self._mixes: dict[str, Mix] = {}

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
        if getattr(holder, key) != value:
            self._journal.set(holder, key, value)

    def swap(self, holder: Any, key: str, one: str, other: str) -> None:
        """Of two items of an enum."""
        if (value := getattr(holder, key)) in (one, other):
            self.set(holder, key, other if value == one else one)

    def negate_range(self, holder: Any, low_key: str, high_key: str, offset: float = 0.0) -> None:
        low, high = getattr(holder, low_key), getattr(holder, high_key)
        self.set(holder, low_key, offset - high)
        self.set(holder, high_key, offset - low)

    def mix(self, key: str, rows: Sequence[Sequence[float]]) -> None:
        """A vector of the block's own becomes `rows` times (x, y, z, 1)."""
        x, y, z = old = getattr(self._block, key)[:]
        new = tuple([a * x + b * y + c * z + d + 0.0 for a, b, c, d in rows])
        if new != old:
            self._journal.set(self._block, key, new)
        if self._animated:
            self._mixes[key] = Mix(tuple(map(tuple, rows)), old)

    def carry_to_animation(self, actions: ActionEdits) -> None:
        for driver in drivers_of(self._block):
            if scaling := self._scalings.get((driver.data_path, driver.array_index)):
                self._scale_driver(driver, *scaling)
        for user in action_users(self._block):
            self.carry_to_action(actions, user.action, getattr(user, "action_slot", None), user)

    def carry_to_action(
        self, actions: ActionEdits, action: Action, slot: Any, user: Any = None
    ) -> None:
        channels = {(c.data_path, c.array_index) for c in curves_in(action, slot) or ()}
        scalings = {
            channel: self._scalings[channel] for channel in channels & self._scalings.keys()
        }
        mixes = {}
        for path, mix in self._mixes.items():
            keyed = [(path, index) in channels for index in range(3)]
            if any(keyed):
                # Users that differ only in values that the curves overrule can share the result.
                still = (0.0 if k else value for k, value in zip(keyed, mix.still, strict=True))
                mixes[path] = mix._replace(still=tuple(still))
        if scalings or mixes:
            actions.request(action, slot, user, CurveEdit(scalings, mixes))

    def _scale_driver(self, driver: FCurve, factor: float, offset: float) -> None:
        if not driver.keyframe_points and not driver.modifiers:
            # With nothing to map its value through, it gains the mapping that changes nothing.
            mapping = driver.modifiers.new("GENERATOR")
            self._journal.on_failure(partial(driver.modifiers.remove, mapping))
        scale_curve(self._journal, driver, factor, offset)
