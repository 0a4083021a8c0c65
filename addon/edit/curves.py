"""Scaling F-curves, and mixing those of a location."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from bpy.types import FCurve, Object

from ..scene.animation import action_users, curves_of, drivers_of
from ..scene.geometry import array_of

_POINTS = ("co", "handle_left", "handle_right")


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


def curve_values(curve: FCurve, factor: float, offset: float) -> Iterator[tuple[Any, str, Any]]:
    """The settings that turn the curve's value v into factor·v + offset."""
    for key in curve.keyframe_points:
        for name in _POINTS:
            frame, value = getattr(key, name)
            yield key, name, (frame, factor * value + offset + 0.0)
        if key.interpolation == "ELASTIC":
            yield key, "amplitude", key.amplitude * abs(factor)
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
    curves: Any, path: str, rows: Sequence[Sequence[float]], still: Sequence[float]
) -> None:
    """Each component becomes its row times (x, y, z, 1). One with no curve holds its `still`."""
    sources = {c.array_index: c for c in curves if c.data_path == path}
    if not sources:
        return
    results = {}
    for index, row in enumerate(rows):
        terms = [(row[axis], curve) for axis, curve in sources.items() if abs(row[axis]) > 1e-9]
        constant = row[3] + sum(row[axis] * still[axis] for axis in range(3) if axis not in sources)
        if terms:
            results[index] = _mixed(terms, constant), terms[0][1].extrapolation
    group = next(iter(sources.values())).group
    for index, (keys, extrapolation) in results.items():
        curve = sources.get(index) or curves.new(path, index=index)
        if group and not curve.group:
            curve.group = group
        curve.extrapolation = extrapolation
        curve.keyframe_points.clear()
        curve.keyframe_points.add(len(keys["interpolation"]))
        for name, values in keys.items():
            curve.keyframe_points.foreach_set(name, values.ravel())
        curve.update()
    for index in sources.keys() - results.keys():
        curves.remove(sources[index])


def _keys(curve: FCurve) -> dict[str, np.ndarray]:
    keys = curve.keyframe_points
    choices = ("interpolation", "easing", "type", "handle_left_type", "handle_right_type")
    return (
        {name: array_of(keys, name, 1, np.int32) for name in choices}
        | {name: array_of(keys, name, 1) for name in ("back", "amplitude", "period")}
        | {name: array_of(keys, name, 2) for name in _POINTS}
    )


def _mixed(terms: list[tuple[float, FCurve]], constant: float) -> dict[str, np.ndarray]:
    """Key for key where the curves are keyed together; otherwise a key on every frame."""
    all_keys = [_keys(curve) for _, curve in terms]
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


def _sampled(
    terms: list[tuple[float, FCurve]], constant: float, keyed: np.ndarray
) -> dict[str, np.ndarray]:
    frames = np.union1d(keyed, np.arange(np.floor(keyed.min()) - 1, np.ceil(keyed.max()) + 2))
    points = [
        (f, constant + sum(weight * curve.evaluate(f) for weight, curve in terms)) for f in frames
    ]
    linear = 1
    return {
        "interpolation": np.full(len(frames), linear, np.int32),
        "co": np.array(points, np.float32),
    }
