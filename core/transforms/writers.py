"""A transform as the text that each engine takes back."""

import json
import warnings
from collections.abc import Iterable
from math import degrees

from ..maths.engines import BLENDER, GLTF, GODOT, THREEJS, UNITY, UNREAL, Engine, engine_named
from ..maths.linalg import Matrix, MatrixLike, as_affine, transpose
from ..maths.trs import Decomposition


class ShearLostWarning(UserWarning):
    """The engine's text has a translation, a rotation and a scale, so it cannot hold shear."""


def format_transform(matrix: MatrixLike, convention: str) -> str:
    """Text for a matrix in Blender's space. Warns where the form cannot hold its shear."""
    engine, matrix = engine_named(convention), as_affine(matrix)
    parts = engine.split(matrix)
    if loss := shear_loss(engine, parts):
        warnings.warn(loss, ShearLostWarning, stacklevel=2)
    return engine_text(engine, matrix, parts)


def shear_loss(engine: Engine, parts: Decomposition) -> str:
    if engine in (BLENDER, GODOT, THREEJS) or not parts.sheared:
        return ""
    return f"{engine.label}'s text cannot hold shear: {degrees(parts.skew):.4g}° of skew is lost"


def engine_text(engine: Engine, matrix: Matrix, parts: Decomposition) -> str:
    rows = engine.from_blender(matrix)
    if engine is BLENDER:
        return "Matrix((\n" + "".join(f"    ({_joined(row)}),\n" for row in rows) + "))"
    if engine is GODOT:
        basis = [value for row in rows[:3] for value in row[:3]]
        return f"Transform3D({_joined([*basis, *parts.translation])})"
    if engine is THREEJS:
        return json.dumps({"elements": _tidy(v for axis in transpose(rows) for v in axis)})
    translation, rotation, scale = map(
        _tidy, (parts.translation, engine.ordered(parts.rotation), parts.scale)
    )
    if engine is GLTF:
        return json.dumps({"translation": translation, "rotation": rotation, "scale": scale})
    if engine is UNITY:
        fields = {"position": translation, "rotation": rotation, "scale": scale}
        placement = {key: dict(zip("xyzw", values, strict=False)) for key, values in fields.items()}
        return "UnityEditor.TransformWorldPlacementJSON:" + json.dumps(
            placement, separators=(",", ":")
        )
    return "\n".join(unreal_fields(parts).values())


def unreal_fields(parts: Decomposition) -> dict[str, str]:
    """By part. Each field of the Details panel takes only its own."""
    roll, pitch, yaw = UNREAL.euler(parts.rotation)
    return {
        "translation": _unreal_field("XYZ", _tidy(parts.translation)),
        "rotation": _unreal_field(("Pitch", "Yaw", "Roll"), (pitch, yaw, roll)),
        "scale": _unreal_field("XYZ", _tidy(parts.scale)),
    }


def _tidy(values: Iterable[float]) -> list[float]:
    """Without negative zeros, or the last digits that only our own rounding made."""
    return [float(f"{value:.15g}") + 0.0 for value in values]


def _joined(values: Iterable[float]) -> str:
    return ", ".join(map(repr, _tidy(values)))


def _unreal_field(names: Iterable[str], values: Iterable[float]) -> str:
    """Unreal's six decimals, and up to six more where they matter."""
    digits = (f"{round(value, 12) + 0.0:.12f}" for value in values)
    pairs = zip(names, digits, strict=True)
    return (
        "(" + ",".join(f"{name}={text[:-6]}{text[-6:].rstrip('0')}" for name, text in pairs) + ")"
    )
