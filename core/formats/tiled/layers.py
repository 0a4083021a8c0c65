"""A map's layers of tiles and of objects, out of their groups."""

from collections.abc import Iterator
from typing import NamedTuple

from ...errors import ParseError
from ...flat.predicates import Vec2
from ..linked_files import inside
from .cells import cell_count
from .nodes import ignored_by
from .records import MAX_XML_DEPTH, Record

MAX_MAP_CELLS = 100_000_000


class Layer(NamedTuple):
    record: Record
    name: str
    """With those of the groups that hold it."""
    offset: Vec2
    has_cells: bool
    """Otherwise it has objects."""
    ignored: frozenset[str]
    """By the groups and the map that hold it."""


def layers_in(
    group: Record, prefix: str = "", outer: Vec2 = (0.0, 0.0), above: tuple[Record, ...] = ()
) -> Iterator[Layer]:
    if len(above) >= MAX_XML_DEPTH:
        raise ParseError(f"its groups are nested deeper than the limit of {MAX_XML_DEPTH} levels")
    ignored = frozenset().union(*map(ignored_by, (*above, group)))
    for record in group.children("layers"):
        kind, name = record.text("type"), prefix + (record.text("name") or "Layer")
        with inside(f'layer "{name}"'):
            offset = outer[0] + record.number("offsetx"), outer[1] + record.number("offsety")
            if kind not in ("group", "imagelayer", "tilelayer", "objectgroup"):
                raise ParseError(f"its type, {kind!r:.40}, is unknown")
        if kind == "group":
            yield from layers_in(record, f"{name}/", offset, (*above, group))
        elif kind != "imagelayer":
            yield Layer(record, name, offset, kind == "tilelayer", ignored)


def require_few_enough_cells(layers: list[Layer]) -> None:
    total = 0
    for layer in layers:
        with inside(f'layer "{layer.name}"'):
            total += cell_count(layer.record) if layer.has_cells else 0
            if total > MAX_MAP_CELLS:
                raise ParseError(f"it takes the map over the limit of {MAX_MAP_CELLS:,} cells")
