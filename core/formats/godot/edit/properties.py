"""From the values that a node or a resource is to have, to the lines that say so."""

from collections.abc import Mapping
from math import atan2, copysign, hypot, pi, remainder, tau
from typing import NamedTuple

from ....maths.linalg import IDENTITY, Matrix, determinant, linear_part, transform_point
from .. import classes
from ..classes import Space
from ..resources import Fields
from ..syntax import Properties
from ..transforms import transform_value
from ..walk import Placed
from .sharing import Wish, source_of
from .values import Value, is_same, value_text, vector

_PARTS_3D = ("position", "rotation", "rotation_degrees", "scale", "quaternion", "basis")
# Radians. Less is what rounding leaves, and moves nothing by a thousandth of a pixel.
_NO_ANGLE = 1e-6
_NO_CONTROLS = ("BackBufferCopy", "ParallaxLayer", "TouchScreenButton")


class Setting(NamedTuple):
    value: Value
    default: Value | None = None
    """Godot leaves out a property that has this value."""


Settings = Mapping[str, Setting | None]
"""None takes a property out, where another says the same."""


def texts_of(
    holder: Fields, settings: Settings, has_own_layer: bool = True
) -> dict[str, str | None]:
    """Only of what changes. Without a layer of its own, all that it has is inherited."""
    inherited = Fields(holder.type, holder.layers[1:] if has_own_layer else holder.layers)
    texts: dict[str, str | None] = {}
    for key, setting in settings.items():
        now = holder.value(key)
        if setting is None:
            texts |= {} if now is None else {key: None}
        elif not is_same(setting.default if now is None else now, setting.value):
            below = inherited.value(key)
            below = setting.default if below is None else below
            old, _ = source_of(holder, key) or ("", None)
            is_plain = below is not None and is_same(below, setting.value)
            texts[key] = None if is_plain else value_text(setting.value, old)
    return texts


def wish_for(resource: Fields, settings: Settings, kind: str = "") -> Wish:
    texts = texts_of(resource, settings)
    if texts and not isinstance(resource.layers[0][0], Properties):
        texts = texts_of(
            Fields("", ()), settings
        )  # An import made it, so there is no text to keep.
    return Wish(resource, tuple(texts.items()), (), kind)


def is_control(node: Placed) -> bool:
    """Of the flat nodes, only these have no skew."""
    return classes.is_control(node.fields) and node.fields.type not in _NO_CONTROLS


def placing(node: Placed, local: Matrix) -> Settings | None:
    """None if it cannot hold that matrix."""
    if node.space is Space.SOLID:
        return {
            "transform": Setting(transform_value(local), transform_value(IDENTITY))
        } | dict.fromkeys(_PARTS_3D)
    fields, position = node.fields, (local[0][3], local[1][3])
    rotation, scale, skew = _parts_2d(local, fields)
    settings: dict[str, Setting | None] = {}
    if not is_same(
        transform_value(linear_part(local)), transform_value(linear_part(node.local))
    ) or fields.value("transform"):
        settings = {"transform": None, "rotation_degrees": None, "rotation": Setting(rotation, 0.0)}
        settings |= {"scale": Setting(vector(scale), vector((1, 1))), "skew": Setting(skew, 0.0)}
    if not is_control(node):
        return settings | {"position": Setting(vector(position), vector((0, 0)))}
    if skew:
        return None
    # It turns and scales about its pivot, which so lands where its corner would otherwise be.
    pivot = (*fields.vector("pivot_offset"), 0.0)
    shifts = map(float.__sub__, transform_point(local, pivot), transform_point(node.local, pivot))
    for shift, sides in zip(shifts, (("left", "right"), ("top", "bottom")), strict=False):
        settings |= {
            f"offset_{it}": Setting(fields.number(f"offset_{it}") + shift, 0.0) for it in sides
        }
    return settings


def _parts_2d(local: Matrix, old: Fields) -> tuple[float, tuple[float, float], float]:
    """Rotation, scale and skew. A mirror stays on the axis that has it, or else goes on X."""
    (a, b, _, _), (c, d, _, _) = local[:2]
    old_x, old_y = old.vector("scale", (1.0, 1.0))
    sign_x, sign_y = 1.0, 1.0
    if determinant(local) < 0:
        sign_x = copysign(1.0, old_x) if old_x * old_y < 0 else -1.0
        sign_y = -sign_x
    rotation = atan2(c * sign_x, a * sign_x)
    skew = remainder(atan2(-b * sign_y, d * sign_y) - rotation, tau)
    if abs(remainder(rotation - old.number("rotation"), tau)) < _NO_ANGLE:
        rotation = float(old.number("rotation"))
    elif abs(remainder(rotation, pi)) < _NO_ANGLE:
        rotation = pi if abs(rotation) > 1 else 0.0
    scale = sign_x * hypot(a, c), sign_y * hypot(b, d)
    return rotation, scale, skew if abs(skew) > _NO_ANGLE else 0.0
