"""Deleting doubled objects from the text of a Tiled map. Every other byte stays."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from xml.etree import ElementTree

from ...errors import SpiritLevelError
from ...scene.changes import Delete, Fix
from ...scene.node import Node

_XML_TOKEN = re.compile(
    r"""<!--.*?-->|<!\[CDATA\[.*?\]\]>|<(/?)([\w:]+)(?:"[^"]*+"|'[^']*+'|[^'">])*+>""", re.DOTALL
)
_JSON_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[{}\[\]]')


class _Object(NamedTuple):
    start: int
    end: int
    layer: int
    """Where its layer's list of objects starts."""
    line: int
    number: str
    position: tuple[float, float]
    content: str
    """All that it says but its id, in a form that does not depend on how it is laid out."""


class MapText:
    def __init__(self, text: str) -> None:
        """The text is one that the reader of maps has taken."""
        self._text, self._is_xml = text, text.lstrip().startswith("<")
        self._objects = list(self._read_objects())

    def fixable(self, fixes: Sequence[Fix]) -> list[Fix]:
        return self._plan(fixes)[0]

    def fixed(self, fixes: Sequence[Fix]) -> tuple[str, list[Fix]]:
        """The new text, and the fixes that it has."""
        done, doomed = self._plan(fixes)
        pieces, reached = [], 0
        for start, end in self._cuts(doomed):
            pieces.append(self._text[reached:start])
            reached = end
        text = "".join(pieces) + self._text[reached:]
        kept = [(it.number, it.content) for it in self._objects if it not in doomed]
        if [(it.number, it.content) for it in MapText(text)._objects] != kept:
            raise SpiritLevelError(
                "the fixed map would not hold the same objects; please report it"
            )
        return text, done

    def _plan(self, fixes: Sequence[Fix]) -> tuple[list[Fix], set[_Object]]:
        """An object goes only if nothing refers to it, and its very twin stays in its layer.

        A game may look an object up by its name or its layer, so those must be the same too.
        """
        referred = set(
            _xml_references(self._text) if self._is_xml else _references(json.loads(self._text))
        )
        left = Counter((it.layer, it.content) for it in self._objects)
        by_place: dict[tuple[int, str], list[_Object]] = {}
        for it in self._objects:
            by_place.setdefault((it.line, it.number), []).append(it)
        done: list[Fix] = []
        doomed: set[_Object] = set()
        for fix in fixes:
            chosen: set[_Object] = set()
            for change in fix.changes:
                if isinstance(change, Delete) and (
                    it := _object_of(change.node, by_place, doomed, chosen)
                ):
                    chosen.add(it)
            losses = Counter((it.layer, it.content) for it in chosen)
            is_free = not any(it.number in referred for it in chosen if it.number)
            if (
                len(chosen) == len(fix.changes)
                and is_free
                and all(left[k] > n for k, n in losses.items())
            ):
                left.subtract(losses)
                doomed |= chosen
                done.append(fix)
        return done, doomed

    def _cuts(self, doomed: set[_Object]) -> Iterator[tuple[int, int]]:
        """Each with the white space before it. In JSON, one comma goes too."""
        layers_begun = set()
        for index, it in enumerate(self._objects):
            if it not in doomed:
                layers_begun.add(it.layer)
            elif self._is_xml:
                start = it.start
                while self._text[start - 1].isspace():
                    start -= 1
                yield start, it.end
            elif it.layer in layers_begun:
                yield self._objects[index - 1].end, it.end
            else:
                yield it.start, self._objects[index + 1].start

    def _read_objects(self) -> Iterator[_Object]:
        line, counted = 1, 0
        for start, end, layer in (_xml_spans if self._is_xml else _json_spans)(self._text):
            line, counted = line + self._text.count("\n", counted, start), start
            if self._is_xml:
                element = ElementTree.fromstring(self._text[start:end])
                fields, number = element.attrib, element.attrib.pop("id", "")
                content = ElementTree.canonicalize(ElementTree.tostring(element))
                content = re.sub(r">\s+<", "><", content)
            else:
                fields = json.loads(self._text[start:end])
                number, content = fields.pop("id", ""), json.dumps(fields, sort_keys=True)
            position = float(fields.get("x") or 0), float(fields.get("y") or 0)
            yield _Object(start, end, layer, line, str(number or ""), position, content)


def _object_of(
    node: Node, by_place: dict[tuple[int, str], list[_Object]], *taken: set[_Object]
) -> _Object | None:
    if not (place := node.place):
        return None
    found = by_place.get((place.line, str(place.object_id or "")), [])
    if len(found) > 1:  # They have no ids, and share a line.
        found = [it for it in found if it.position == place.position[:2]]
        if len({(it.layer, it.content) for it in found}) > 1:
            return None
    return next((it for it in reversed(found) if not any(it in gone for gone in taken)), None)


def _xml_spans(text: str) -> Iterator[tuple[int, int, int]]:
    """Of each of the map's own objects: its start, its end, and the start of its layer."""
    stack: list[tuple[str, int]] = []
    for token in _XML_TOKEN.finditer(text):
        if token[2] and not token[1]:
            stack.append((token[2], token.start()))
        if token[2] and (token[1] or token[0].endswith("/>")):
            tag, start = stack.pop()
            if tag == "object" and all(outer != "tileset" for outer, _ in stack):
                yield start, token.end(), stack[-1][1]


def _json_spans(text: str) -> Iterator[tuple[int, int, int]]:
    stack: list[tuple[str, int]] = []
    last_text = ""
    for token in _JSON_TOKEN.finditer(text):
        if token[0] in "[{":
            stack.append((last_text if token[0] == "[" else "", token.start()))
        elif token[0] in "]}":
            _, start = stack.pop()
            lists = [key for key, _ in stack if key]
            if (
                token[0] == "}"
                and lists[-1:] == ['"objects"'] == [stack[-1][0]]
                and {*lists[:-1]} == {'"layers"'}
            ):
                yield start, token.end(), stack[-1][1]
        last_text = token[0] if token[0].startswith('"') else ""


def _xml_references(text: str) -> Iterator[str]:
    for token in _XML_TOKEN.finditer(text):
        if token[2] and not token[1] and re.search(r"""\btype\s*=\s*["']object["']""", token[0]):
            yield from re.findall(r"""\bvalue\s*=\s*["']\s*(\d+)""", token[0])


def _references(value: object, may_refer: bool = False) -> Iterator[str]:
    """In JSON the members of a class have no types, so any number among them may be an id."""
    if isinstance(value, dict):
        is_holder = value.get("type") in ("object", "class", "list")
        for key, member in value.items():
            if key != "data" or may_refer:
                yield from _references(member, may_refer or (is_holder and key == "value"))
    elif isinstance(value, list):
        for member in value:
            yield from _references(member, may_refer)
    elif may_refer:
        yield str(value)
