"""Tiled's maps, tile sets and templates, from XML or JSON, in one form: that of its JSON."""

import re
from collections.abc import Iterator
from math import isfinite
from typing import Any
from xml.parsers import expat

from ...errors import ParseError
from ...flat.predicates import Vec2
from ...text_files import parse_json

MAX_XML_DEPTH = 100
_LINE = "#line"
_LAYER_TYPES = {
    "layer": "tilelayer",
    "objectgroup": "objectgroup",
    "imagelayer": "imagelayer",
    "group": "group",
}
# By an element's tag and its parent's: the list that JSON keeps it in.
_LISTS = {
    ("map", "tileset"): "tilesets",
    ("tileset", "tile"): "tiles",
    ("objectgroup", "object"): "objects",
    ("data", "chunk"): "chunks",
    ("properties", "property"): "properties",
} | {(parent, tag): "layers" for parent in ("map", "group") for tag in _LAYER_TYPES}
_JSON_MARKS = re.compile(r'"(?:[^"\\]++|\\.)*+"|\{')


class Record:
    """Its fields are checked as they are asked for, since XML holds them all as text."""

    __slots__ = ("fields",)

    def __init__(self, fields: Any) -> None:
        if not isinstance(fields, dict):
            raise ParseError(f"expected named fields, not {fields!r:.40}")
        self.fields: dict[str, Any] = fields

    @property
    def line(self) -> int:
        return self.integer(_LINE, 1)

    def has(self, key: str) -> bool:
        return self.fields.get(key) not in (None, False, "false")

    def text(self, key: str, default: str = "") -> str:
        return default if self.fields.get(key) is None else str(self.fields[key])

    def number(self, key: str, default: float = 0.0) -> float:
        value = self.fields.get(key)
        return default if value is None or value == "" else _number(value, key)

    def integer(self, key: str, default: int = 0) -> int:
        if not float(number := self.number(key, default)).is_integer():
            raise ParseError(f"'{key}' must be a whole number, not {number}")
        return int(number)

    def child(self, key: str) -> "Record":
        """An empty one where there is none."""
        return Record(self.fields.get(key) or {})

    def children(self, key: str) -> list["Record"]:
        items = self.fields.get(key) or []
        if not isinstance(items, list):
            raise ParseError(f"'{key}' must be a list, not {items!r:.40}")
        return [Record(item) for item in items]

    def properties(self) -> dict[str, Any]:
        """Its custom ones. Before Tiled 1.2, JSON kept them by their names."""
        if isinstance(named := self.fields.get("properties"), dict):
            return named
        return {item.text("name"): item.fields.get("value") for item in self.children("properties")}

    def points(self, key: str) -> list[Vec2]:
        if not isinstance(self.fields[key], dict):
            return [(point.number("x"), point.number("y")) for point in self.children(key)]
        pairs = (pair.partition(",") for pair in self.child(key).text("points").split())
        return [(_number(x, "points"), _number(y, "points")) for x, _, y in pairs]


def _number(value: Any, key: str) -> float:
    try:
        if not isinstance(value, bool) and isfinite(number := float(value)) and abs(number) < 1e15:
            return number
    except (TypeError, ValueError, OverflowError):
        pass
    raise ParseError(f"'{key}' must be a number within range, not {value!r:.40}")


def parse_record(text: str) -> Record:
    """Its "type" is the tag of an XML file's root."""
    text = text.lstrip("\ufeff")
    if text.lstrip().startswith("<"):
        return Record(_XmlReader().read(text))
    if text.strip() and "{" not in text:
        raise ParseError("it is neither XML nor JSON as Tiled writes them; save it from Tiled")
    document = parse_json(text)
    for fields, line in zip(_json_objects(document), _opening_lines(text), strict=False):
        fields[_LINE] = line
    return Record(document)


def _json_objects(value: Any) -> Iterator[dict[str, Any]]:
    """In the order in which their braces open."""
    if isinstance(value, dict):
        children = list(value.values())
        yield value
    else:
        children = value if isinstance(value, list) and value and type(value[0]) is not int else ()
    for child in children:
        if isinstance(child, dict | list):
            yield from _json_objects(child)


def _opening_lines(text: str) -> Iterator[int]:
    line, counted = 1, 0
    for mark in _JSON_MARKS.finditer(text):
        if mark[0] == "{":
            line, counted = line + text.count("\n", counted, mark.start()), mark.start()
            yield line


class _XmlReader:
    def __init__(self) -> None:
        self._parser = expat.ParserCreate()
        self._parser.buffer_text = True
        self._parser.StartElementHandler = self._start
        self._parser.EndElementHandler = self._end
        self._parser.CharacterDataHandler = self._characters
        self._parser.EntityDeclHandler = self._refuse_entity
        self._parser.SkippedEntityHandler = self._refuse_entity
        self._open: list[tuple[str, dict[str, Any]]] = []
        self._root: dict[str, Any] = {}
        self._text: list[str] = []
        self._gids: list[str] = []
        self._blank_lines = 0

    def read(self, text: str) -> dict[str, Any]:
        start = text.index("<")
        self._blank_lines = text.count("\n", 0, start)
        try:
            self._parser.Parse(text[start:].rstrip("\0\x1a"), True)
        except (expat.ExpatError, UnicodeError) as error:
            hint = "it may be cut short, or hold a merge conflict"
            raise ParseError(f"not valid XML ({error}); {hint}") from None
        return self._root

    def _start(self, tag: str, fields: dict[str, Any]) -> None:
        if len(self._open) >= MAX_XML_DEPTH:
            raise ParseError(f"the XML is nested deeper than the limit of {MAX_XML_DEPTH} levels")
        parent_tag, parent = self._open[-1] if self._open else ("", {})
        fields[_LINE] = self._parser.CurrentLineNumber + self._blank_lines
        if not parent_tag:
            self._root, fields["type"] = fields, tag
        elif tag == "tile" and parent_tag in ("data", "chunk"):
            self._gids.append(fields.get("gid", "0"))
        elif key := _LISTS.get((parent_tag, tag)):
            if not isinstance(parent.get(key), list):
                parent[key] = []
            parent[key].append(fields)
            if key == "layers":
                fields["type"] = _LAYER_TYPES[tag]
        elif tag == "image":
            parent["image"] = fields.get("source", "")
            parent |= {f"image{side}": fields.get(side) for side in ("width", "height")}
        elif tag in ("data", "properties"):
            # JSON keeps what these hold on their parent.
            parent |= {key: fields[key] for key in ("encoding", "compression") if key in fields}
            parent[f"#{tag}"], fields = fields[_LINE], parent
        else:
            parent[tag] = fields
        if tag in ("data", "chunk"):
            self._text, self._gids = [], []
        self._open.append((tag, fields))

    def _characters(self, text: str) -> None:
        if self._open[-1][0] in ("data", "chunk"):
            self._text.append(text)

    def _end(self, tag: str) -> None:
        _, fields = self._open.pop()
        if tag in ("data", "chunk"):
            fields["data"] = ",".join(self._gids) or "".join(self._text)
            self._text, self._gids = [], []

    def _refuse_entity(self, name: str, *_: object) -> None:
        raise ParseError(f"it uses the XML entity {name!r:.40}, which Tiled never writes")
