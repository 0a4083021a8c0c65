"""What tells a node from a twin in the same place, whatever ids its file gives its resources."""

import re
from collections.abc import Hashable, Mapping
from hashlib import blake2b

from .resources import Document, Fields, kept
from .syntax import Call, Properties

_NO_TRAIT = frozenset(
    (
        *("transform", "position", "rotation", "rotation_degrees", "scale", "skew", "translation"),
        *("collision_layer", "collision_mask", "disabled", "use_collision", "collision_enabled"),
        *("unique_name_in_owner", "editor_description", "debug_color", "debug_fill"),
        *("metadata/spirit_level_ignore", "resource_name", "resource_local_to_scene"),
    )
)
_REFERENCE = re.compile(r'(Ext|Sub)Resource\(\s*"?([^")\s]*)"?\s*\)')
_MAX_DEPTH = 50


class Traits:
    """Worked out when compared, as only nodes that share a place are."""

    __slots__ = ("_fields",)

    def __init__(self, fields: Fields) -> None:
        self._fields = fields

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Traits) and traits_of(self._fields) == traits_of(other._fields)

    def __hash__(self) -> int:
        return hash(traits_of(self._fields))


@kept
def traits_of(fields: Fields) -> Hashable:
    merged: dict[str, Hashable] = {}
    for layer in reversed(fields.layers):
        merged |= _layer_traits(*layer, 0)
    return fields.type, frozenset(merged.items())


def _layer_traits(
    properties: Mapping[str, object], document: Document, depth: int
) -> dict[str, Hashable]:
    if type(properties) is not Properties:  # Of a model, where each resource has a key.
        return {key: _imported(value) for key, value in properties.items() if key not in _NO_TRAIT}
    known = document.made.setdefault(_layer_traits, {})
    if id(properties) not in known:
        known[id(properties)] = {
            key: _resolved(source, document, depth) if "Resource(" in source else source
            for key, source in properties.sources().items()
            if key not in _NO_TRAIT and not key.startswith("metadata/_")
        }
    return known[id(properties)]


def _imported(value: object) -> Hashable:
    return value.value("key") if isinstance(value, Fields) else repr(value)


def _resolved(source: str, document: Document, depth: int) -> str:
    if depth > _MAX_DEPTH:
        return source
    return _REFERENCE.sub(lambda match: _identity(match[1], match[2], document, depth), source)


def _identity(kind: str, key: str, document: Document, depth: int) -> str:
    """A file is known by its path, and a resource within the scene by its contents."""
    known = document.made.setdefault(_identity, {})
    if (kind, key) not in known:
        known[kind, key] = key  # For one that holds itself, or that the file lacks.
        reference = Call(f"{kind}Resource", [key])
        if kind == "Ext" and document.has("ext_resource", key):
            known[kind, key] = document.link(reference).name
        elif kind == "Sub" and document.has("sub_resource", key):
            resource = document.resource(reference)
            own = sorted(_layer_traits(*resource.layers[0], depth + 1).items())
            text = f"{resource.type}{own}".encode(errors="replace")
            known[kind, key] = blake2b(text, digest_size=12).hexdigest()
    return known[kind, key]
