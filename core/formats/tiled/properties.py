"""The custom properties in which a Tiled object carries what an engine must know of it."""

from collections.abc import Mapping
from math import degrees, isfinite, radians

from ...scene.physics import STATIC, BodyKind, Physics
from ..conversion import one_way_at, tilt_of

BODY = "body"
_KIND, _NODE_TYPE, _ONE_WAY, _TILT = "body_kind", "node_type", "one_way", "one_way_tilt"
_LAYER, _MASK = "collision_layer", "collision_mask"


def properties_of(physics: Physics) -> dict[str, str | bool | int | float]:
    """Only those that differ from a plain static body's."""
    values = {
        _KIND: (physics.kind.value, STATIC.kind.value),
        _NODE_TYPE: (physics.node_type, ""),
        _LAYER: (_signed(physics.layer_bits), STATIC.layer_bits),
        _MASK: (_signed(physics.mask_bits), STATIC.mask_bits),
        _ONE_WAY: (physics.one_way is not None, False),
        _TILT: (degrees(tilt_of(physics.one_way, y_down=True)) if physics.one_way else 0, 0),
    }
    return {name: value for name, (value, plain) in values.items() if value != plain}


def physics_from(properties: Mapping[str, object]) -> Physics:
    """A value that we would not write is the game's own use of the name, and is passed over."""
    kind = str(properties.get(_KIND))
    is_one_way = str(properties.get(_ONE_WAY)).lower() == "true"
    tilt = radians(_number(properties.get(_TILT), 0))
    return Physics(
        BodyKind(kind) if kind in list(BodyKind) else STATIC.kind,
        int(_number(properties.get(_LAYER), STATIC.layer_bits)) % 2**32,
        int(_number(properties.get(_MASK), STATIC.mask_bits)) % 2**32,
        one_way_at(tilt, y_down=True) if is_one_way else None,
        str(properties.get(_NODE_TYPE, "")) if kind == BodyKind.MOVING else "",
    )


def _signed(bits: int) -> int:
    """Tiled's integers have 32 bits with the sign."""
    return bits - 2**32 if bits >= 2**31 else bits


def _number(value: object, default: float) -> float:
    try:
        number = float(str(value))
    except ValueError:
        return default
    return number if isfinite(number) else default
