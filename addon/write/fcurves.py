"""Scaling F-curves, and mixing those of a location."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from bpy.types import ActionGroup, FCurve, Object

from ..access import present
from ..scene.animation import action_users, curves_of, drivers_of
from ..scene.geometry import array_of
from .journal import Journal

Keys = dict[str, np.ndarray]
"""Each setting of a curve's keyframes, for all of them at once."""

_POINTS = ("co", "handle_left", "handle_right")
_CHOICES = ("interpolation", "easing", "type", "handle_left_type", "handle_right_type")
_SELECTION = ("select_control_point", "select_left_handle", "select_right_handle")


def can_mix(obj: Object, path: str) -> bool:
    """Whether the curves of a location can be combined into others, or moved as a whole."""
    users = action_users(obj)
    blends = {getattr(user, "blend_type", None) or user.action_blend_type for user in users}
    curves = [curve for user in users for curve in curves_of(user) if curve.data_path == path]
    return (
        blends <= {"REPLACE"}
        and all(driver.data_path != path for driver in drivers_of(obj))
        and all(
            curve.keyframe_points and not curve.modifiers and not curve.mute for curve in curves
        )
    )


def keys_of(curve: FCurve) -> Keys:
    keys = curve.keyframe_points
    return (
        {name: array_of(keys, name, 1, np.int32) for name in _CHOICES}
        | {name: array_of(keys, name, 1, bool) for name in _SELECTION}
        | {name: array_of(keys, name, 1) for name in ("back", "amplitude", "period")}
        | {name: array_of(keys, name, 2) for name in _POINTS}
    )


def put_keys(curve: FCurve, keys: Keys) -> None:
    if len(curve.keyframe_points) != len(keys["co"]):
        curve.keyframe_points.clear()
        curve.keyframe_points.add(len(keys["co"]))
    for name, values in keys.items():
        curve.keyframe_points.foreach_set(name, values.ravel())
    present(curve.id_data).update_tag()


def _replace_keys(journal: Journal, curve: FCurve, keys: Keys) -> None:
    journal.on_failure(partial(put_keys, curve, keys_of(curve)))
    put_keys(curve, keys)
    curve.update()


def scale_curve(journal: Journal, curve: FCurve, factor: float, offset: float) -> None:
    """Turns the curve's value v into factor·v + offset."""
    keys = keys_of(curve)
    for name in _POINTS:
        keys[name][:, 1] = factor * keys[name][:, 1].astype(float) + offset + 0.0
    keys["amplitude"] *= abs(factor)
    _replace_keys(journal, curve, keys)
    for modifier, key, value in list(_modifier_values(curve, factor, offset)):
        journal.set(modifier, key, value)


def _modifier_values(curve: FCurve, factor: float, offset: float) -> Iterator[tuple[Any, str, Any]]:
    modifier: Any
    for modifier in curve.modifiers:
        shift = 0.0 if getattr(modifier, "use_additive", False) else offset
        if modifier.type == "GENERATOR":
            first, *rest = (factor * value for value in modifier.coefficients)
            yield modifier, "coefficients", (first + shift, *rest)
        elif modifier.type == "FNGENERATOR":
            yield modifier, "amplitude", modifier.amplitude * factor
            yield modifier, "value_offset", modifier.value_offset * factor + shift
        elif modifier.type == "NOISE":
            yield modifier, "strength", modifier.strength * factor


def mix_curves(
    journal: Journal,
    curves: Any,
    path: str,
    rows: Sequence[Sequence[float]],
    still: Sequence[float],
) -> None:
    """Each component becomes its row times (x, y, z, 1). One with no curve holds its `still`."""
    sources: dict[int, FCurve] = {c.array_index: c for c in curves if c.data_path == path}
    if not sources:
        return
    results = {}
    for index, row in enumerate(rows):
        terms = [(row[axis], curve) for axis, curve in sources.items() if abs(row[axis]) > 1e-9]
        constant = row[3] + sum(row[axis] * still[axis] for axis in range(3) if axis not in sources)
        if terms:
            results[index] = _mixed(terms, constant), terms[0][1].extrapolation
    group = next(iter(sources.values())).group
    # A curve whose axis now stands still serves one that has begun to move.
    idle = [curve for index, curve in sources.items() if index not in results]
    for index, (keys, extrapolation) in results.items():
        curve = sources.get(index) or (idle.pop() if idle else None)
        if curve is None:
            curve = _new_curve(curves, path, index, group)
            journal.on_failure(partial(_remove_curve, curves, path, index))
        journal.set(curve, "array_index", index)
        journal.set(curve, "extrapolation", extrapolation)
        _replace_keys(journal, curve, keys)
    for curve in idle:
        row = rows[curve.array_index]
        held = row[3] + sum(row[axis] * still[axis] for axis in range(3) if axis not in sources)
        scale_curve(journal, curve, 0.0, held)


def _new_curve(curves: Any, path: str, index: int, group: ActionGroup | None) -> FCurve:
    curve = curves.new(path, index=index)
    if group:
        curve.group = group
    return curve


def _remove_curve(curves: Any, path: str, index: int) -> None:
    curves.remove(curves.find(path, index=index))


def _mixed(terms: list[tuple[float, FCurve]], constant: float) -> Keys:
    """Key for key where the curves are keyed together; otherwise a key on every frame."""
    all_keys = [keys_of(curve) for _, curve in terms]
    keys = dict(all_keys[0])
    together = all(
        np.array_equal(other["interpolation"], keys["interpolation"])
        and np.array_equal(other["easing"], keys["easing"])
        and all(np.allclose(other[name][:, 0], keys[name][:, 0], 0, 1e-3) for name in _POINTS)
        for other in all_keys[1:]
    )
    if not together:
        return _sampled(terms, constant, np.concatenate([other["co"][:, 0] for other in all_keys]))
    for name in _POINTS:
        pairs = zip(terms, all_keys, strict=True)
        values = constant + sum(
            weight * other[name][:, 1].astype(float) for (weight, _), other in pairs
        )
        keys[name] = np.column_stack([keys[name][:, 0], values]).astype(np.float32)
    if len(terms) > 1:
        # Automatic handles would be worked out afresh, and a sum's are not the sum of theirs.
        keys["handle_left_type"] = keys["handle_right_type"] = np.zeros_like(keys["type"])
    return keys


def _sampled(terms: list[tuple[float, FCurve]], constant: float, keyed: np.ndarray) -> Keys:
    frames = np.union1d(keyed, np.arange(np.floor(keyed.min()) - 1, np.ceil(keyed.max()) + 2))
    points = [
        (f, constant + sum(weight * curve.evaluate(f) for weight, curve in terms)) for f in frames
    ]
    linear = 1
    return {
        "interpolation": np.full(len(frames), linear, np.int32),
        "co": np.array(points, np.float32),
    }
