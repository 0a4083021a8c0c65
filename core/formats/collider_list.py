"""Collider lists: JSON that describes a level's shapes, and needs no Blender to check."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..errors import ParseError, SpiritLevelError
from ..flat.queries import checked_tolerance
from ..flat.shapes import Capsule, Circle, Compound, Point, Polygon, Rect, Segment, Shape, Triangle
from ..scene.collider import Collider
from ..scene.findings import Finding
from ..scene.physics import STATIC, BodyKind, Physics
from ..scene.scene import Scene
from ..scene.settings import Settings, name_pairs
from ..text_files import MAX_NESTING, check_version, parse_json, too_deep
from .options import NotALevelError, ReadOptions

_VERSION = 1
_TYPES: dict[str, type[Shape]] = {
    kind.__name__.lower(): kind
    for kind in (Point, Segment, Circle, Capsule, Rect, Triangle, Polygon, Compound)
}
_OPTIONAL = ("angle", "holes")
_OPTIONAL_RULES = ("step_height", "ignore_areas", "ignore_masked")
# A list holds what its level's pairs are judged by. The other settings belong to one check.
_STORED_SETTINGS = Settings._fields[: Settings._fields.index("all_pairs")]


def read_collider_list(text: str | bytes, path: Path, options: ReadOptions) -> Scene:
    level = parse_collider_list(text)
    return level._replace(colliders=options.chosen(level.colliders))


def parse_collider_list(text: str | bytes) -> Scene:
    document = parse_json(text)
    fields = _lower_keys(document) if isinstance(document, dict) else {}
    if "colliders" not in fields:
        raise NotALevelError('it has no "colliders"; write one with `spirit-level export`')
    check_version(fields, _VERSION)
    if not (fields.keys() & {"rules", "source"} or _describes_shapes(fields["colliders"])):
        raise NotALevelError('its "colliders" is no list of shapes, each with a "type"')
    if not isinstance(fields["colliders"], list):
        raise ParseError('"colliders" must be a list')
    rules = _rules(fields.get("rules", {}))
    colliders, problems = [], []
    for position, record in enumerate(fields["colliders"], 1):
        name = f"#{position}"
        try:
            record = _lower_keys(record)
            name = _label(record, "name") or name
            colliders.append(_collider(name, record))
        except SpiritLevelError as error:
            problems.append(Finding("bad_collider", (name,), f'"{name}" cannot be read: {error}'))
    return Scene(colliders, rules, _flag(fields.get("y_down")), problems)


def _describes_shapes(records: object) -> bool:
    """A game's word list or settings may have a key called "Colliders" too."""
    if not isinstance(records, list):
        return False
    keys = {key.strip().lower() for record in records if isinstance(record, dict) for key in record}
    shape_keys = {"type", *(key for kind in _TYPES.values() for key in kind._fields)}
    return not records or bool(keys & shape_keys)


def format_collider_list(level: Scene, source: str) -> str:
    """One collider to a line, so that two exports compare well."""
    settings = {
        key: sorted(value) if isinstance(value, frozenset) else value
        for key, value in zip(_STORED_SETTINGS, level.settings, strict=False)
        if value or key not in _OPTIONAL_RULES
    }
    lines = []
    for collider in level.colliders:
        extras = {key: getattr(collider, key) for key in ("part", "layer", "body", "span", "tile")}
        extras["physics"] = _physics_record(collider.physics)
        record = {"name": collider.name, **_record(collider.shape)}
        lines.append(json.dumps(record | {key: value for key, value in extras.items() if value}))
    axes = {"y_down": True} if level.y_down else {}
    header = json.dumps({"version": _VERSION, "source": source, **axes, "rules": settings})
    return f'{header[:-1]}, "colliders": [\n' + ",\n".join(lines) + "\n]}\n"


def _record(shape: Shape) -> dict[str, Any]:
    fields = {name: getattr(shape, name) for name in shape._fields if getattr(shape, name) != ()}
    if isinstance(shape, Compound):
        fields = {"parts": [_record(part) for part in shape.parts]}
    return {"type": type(shape).__name__.lower(), **fields}


def _physics_record(physics: Physics) -> dict[str, Any]:
    return {key: v for key, v in physics._asdict().items() if v != getattr(STATIC, key)}


def _collider(name: str, record: dict[str, Any]) -> Collider:
    part, layer, body, tile = (_label(record, key) for key in ("part", "layer", "body", "tile"))
    span = _field(record, "span", _point) if record.get("span") else None
    # Lists from other programs may use this key for something else.
    physics = _field(record, "physics", _physics) if type(record.get("physics")) is dict else STATIC
    return Collider(name, _shape(record), part, layer, body, span, physics, tile)


def _physics(record: Any) -> Physics:
    record = _lower_keys(record)
    readers: dict[str, Callable[[Any], Any]] = {
        "kind": _body_kind,
        "layer_bits": _bits,
        "mask_bits": _bits,
        "one_way": _point,
        "node_type": str,
    }
    given = (key for key in readers if record.get(key) is not None)
    return Physics(**{key: _field(record, key, readers[key]) for key in given})


def _body_kind(value: Any) -> BodyKind:
    try:
        return BodyKind(str(value).strip().lower())
    except ValueError:
        raise ParseError(f"it is one of {', '.join(BodyKind)}, not {value!r:.40}") from None


def _bits(value: Any) -> int:
    if not (0 <= (number := _number(value)) < 2**32 and number.is_integer()):
        raise ParseError(f"{value!r:.40} is not a set of 32 bits")
    return int(number)


def _flag(value: Any) -> bool:
    return str(value).lower() in ("true", "1")


def _shape(record: Any, nesting: int = 3) -> Shape:
    if nesting > MAX_NESTING:
        raise too_deep()
    record = _lower_keys(record)
    readers = {**_READERS, "parts": _each(lambda part: _shape(part, nesting + 2))}
    kind = _TYPES.get(_label(record, "type").strip().lower())
    if kind is None:
        raise ParseError(f"'type' is one of {', '.join(_TYPES)}, not {record.get('type')!r:.40}")
    values = {
        key: _field(record, key, readers.get(key, _point))
        for key in kind._fields
        if key not in _OPTIONAL or record.get(key) is not None
    }
    try:
        return kind(**values)
    except SpiritLevelError as error:
        raise ParseError(f"{error} (see {', '.join(map(repr, values))})") from None


def _field(record: dict[str, Any], key: str, read: Callable[[Any], Any]) -> Any:
    if key not in record:
        raise ParseError(f"'{key}' is missing")
    try:
        return read(record[key])
    except SpiritLevelError as error:
        raise ParseError(f"'{key}': {error}") from None


def _lower_keys(record: Any) -> dict[str, Any]:
    if not isinstance(record, dict):
        raise ParseError(f"expected an object with named fields, not {record!r:.40}")
    lowered = {key.strip().lower(): value for key, value in record.items()}
    if len(lowered) < len(record):
        lowered |= record  # An extra "Type" must not displace "type".
    return lowered


def _label(record: dict[str, Any], key: str) -> str:
    return "" if record.get(key) is None else str(record[key])


def _number(value: Any) -> float:
    try:
        if not isinstance(value, bool):
            return float(value.replace("−", "-") if isinstance(value, str) else value)
    except (TypeError, ValueError, OverflowError):
        pass
    raise ParseError(f"{value!r:.40} is not a number")


def _point(value: Any) -> tuple[float, float]:
    if isinstance(value, dict):
        value = [_field(_lower_keys(value), axis, _number) for axis in "xy"]
    if not isinstance(value, list) or len(value) not in (2, 3):
        raise ParseError(f"expected two numbers, not {value!r:.40}")
    return _number(value[0]), _number(value[1])


def _each(read: Callable[[Any], Any]) -> Callable[[Any], list[Any]]:
    def read_all(values: Any) -> list[Any]:
        if not isinstance(values, list):
            raise ParseError(f"expected a list, not {values!r:.40}")
        return [read(value) for value in values]

    return read_all


def _name_pair(value: Any) -> list[str]:
    if not isinstance(value, list) or len(value) != 2:
        raise ParseError(f"expected two names, not {value!r:.40}")
    return [str(name) for name in value]


def _rules(record: Any) -> Settings:
    record = _lower_keys(record)
    readers: dict[type, Callable[[Any], Any]] = {
        float: lambda value: checked_tolerance(_number(value), "it"),
        bool: _flag,
        frozenset: lambda value: name_pairs(_each(_name_pair)(value)),
    }
    defaults = {key: Settings._field_defaults[key] for key in _STORED_SETTINGS}
    return Settings(
        **{
            key: _field(record, key, readers[type(defaults[key])])
            for key in defaults
            if key in record
        }
    )


_READERS: dict[str, Callable[[Any], Any]] = {
    "radius": _number,
    "angle": _number,
    "points": _each(_point),
    "holes": _each(_each(_point)),
}
