"""The syntax that Godot 3 and 4 share in text scenes and resources.

A file is a run of `[tag key=value]` headers, each followed by `key = value` lines. Most values
are meshes, curves and animations that nobody here asks for, so each is only delimited at first,
and parsed when it is looked up.
"""

import re
from collections.abc import Iterator, KeysView, Mapping
from functools import reduce
from typing import Any, NamedTuple

from ...errors import ParseError
from ...text_files import MAX_NESTING

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_BLANK = re.compile(r"(?:\s++|;[^\n]*+)*+")
_KEY = re.compile(rf'({_STRING}|[^\s="\[][^\n="]*+)\s*=\s*', re.DOTALL)
_WORD = re.compile(r"[^\W\d]\w*")
_ATTRIBUTE = re.compile(r"(\w+)\s*=")
_LONE_RETURN = re.compile(r"\r(?!\n)")
# Nearly all of a file is as Godot writes it, and is passed with one match for each line.
_USUAL_ATTRIBUTE = re.compile(r' (\w+)=(?:"([^"\\\n]*+)"|(\d{1,18})\b|ExtResource\("(\w++)"\))')
_USUAL_HEADER = re.compile(rf"\[(\w+)((?:{_USUAL_ATTRIBUTE.pattern})*)\]")
_BRACKETS = reduce(
    lambda inner, _: rf'[(\[{{](?:[^"()\[\]{{}};]++|{_STRING}|{inner})*+[)\]}}]', range(4), "(?!)"
)
_USUAL_PROPERTY = re.compile(
    rf"([\w/:]++) = ((?:[-+.&\w]++|{_STRING}|{_BRACKETS})++)(?:[\r\n]++|\Z)", re.DOTALL
)
_PLAIN_NUMBER = r"-?\d++(?:\.\d++)?(?:e[-+]\d++)?"
_USUAL_VALUE = re.compile(
    rf"(Vector[23]|Transform3D|SubResource|ExtResource)"
    rf'\((?:({_PLAIN_NUMBER}(?:, {_PLAIN_NUMBER})*+)|"(\w++)")\)'
)
_DELIMITER = re.compile(rf'{_STRING}|;[^\n]*|[\n"()\[\]{{}}]', re.DOTALL)
_ATOM = re.compile(
    rf"[&^@]?(?P<string>{_STRING})|(?P<word>-?[^\W\d]\w*)"
    r"|(?P<number>[-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?)|(?P<colour>#\w+)",
    re.DOTALL,
)
_NUMBERS = re.compile(r"\(([-+\d\s.,eE]*+)\)")
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|U0[0-9a-fA-F]{5}|.)", re.DOTALL)
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f"}
_CONSTANTS = {"true": True, "false": False, "null": None, "nil": None} | {
    word: float(word.replace("inf_neg", "-inf")) for word in ("inf", "-inf", "inf_neg", "nan")
}

Span = tuple[int, int, int]
"""Where a key starts in its file's text, where its value starts, and where that ends."""


class Call(NamedTuple):
    """A value such as `Vector2(1, 2)` or `ExtResource("1")`."""

    name: str
    arguments: list[Any]

    def __repr__(self) -> str:
        """As its author knows it from the file, since messages quote it."""
        return f"{self.name}({', '.join(map(repr, self.arguments))})"


class Properties(Mapping[str, Any]):
    """Values are numbers, text, booleans, None, lists, dicts or `Call`s."""

    __slots__ = ("_values", "spans", "text")

    def __init__(self, text: str) -> None:
        self.text = text
        """Of the whole file."""
        self.spans: dict[str, Span] = {}
        self._values: dict[str, Any] = {}

    def __getitem__(self, key: str) -> Any:
        if key not in self._values:
            _, start, end = self.spans[key]
            if usual := _USUAL_VALUE.fullmatch(self.text, start, end):
                name, numbers, link = usual.groups()
                value = Call(name, [link] if link else [*map(_number, numbers.split(", "))])
            else:
                parser = _Parser(self.text, start)
                value = parser.value()
                if parser.at < end:
                    raise parser.error("the end of the value")
            self._values[key] = value
        return self._values[key]

    def __contains__(self, key: object) -> bool:
        return key in self.spans

    def __iter__(self) -> Iterator[str]:
        return iter(self.spans)

    def keys(self) -> KeysView[str]:
        return self.spans.keys()

    def __len__(self) -> int:
        return len(self.spans)

    def sources(self) -> dict[str, str]:
        """The values as they are written."""
        text = self.text
        return {key: text[start:end] for key, (_, start, end) in self.spans.items()}

    def source(self, key: str) -> str:
        """The value as it is written."""
        _, start, end = self.spans[key]
        return self.text[start:end]


class Section(NamedTuple):
    tag: str
    attributes: dict[str, Any]
    properties: Properties
    line: int
    start: int
    """Of the header's opening bracket."""
    header_end: int

    @property
    def end(self) -> int:
        """Of its last value, or else of its header."""
        return max((span[2] for span in self.properties.spans.values()), default=self.header_end)

    def attribute_spans(self) -> dict[str, Span]:
        spans: dict[str, Span] = {}
        _Parser(self.properties.text, self.start).header(spans)
        return spans


def parse_sections(text: str) -> list[Section]:
    """The first is the file's own header. Positions are those in `text`, whatever its line ends."""
    if "\r" in text:
        text = _LONE_RETURN.sub("\n", text)
    parser = _Parser(text, int(text.startswith("\ufeff")))
    sections: list[Section] = []
    line, counted = 1, 0
    while (start := parser.at) < len(text):
        if text[start] == "[":
            line, counted = line + text.count("\n", counted, start), start
            tag, attributes = parser.usual_header() or parser.header({})
            sections.append(Section(tag, attributes, Properties(text), line, start, parser.end))
        elif sections and (key := _KEY.match(text, start)):
            name = _unquoted(key[1]) if key[1][0] == '"' else key[1].rstrip()
            sections[-1].properties.spans[name] = start, key.end(), parser.pass_value(key.end())
        else:
            raise parser.error("a [section] or a property" if sections else "[gd_scene]")
        parser.usual_properties(sections[-1].properties.spans)
    if not sections:
        raise ParseError("the file is empty; save it again")
    return sections


def _unquoted(string: str) -> str:
    def character(match: re.Match[str]) -> str:
        code = match[1]
        return chr(int(code[1:], 16)) if len(code) > 1 else _ESCAPES.get(code, code)

    inner = string[1:-1].replace("\r\n", "\n")
    return _ESCAPE.sub(character, inner) if "\\" in inner else inner


def _number(text: str) -> float:
    return (
        int(text)
        if "." not in text and len(text) < 20 and text.lstrip("+-").isdigit()
        else float(text)
    )


class _Parser:
    """`at` always rests on the next character that means something, and `end` after the last."""

    def __init__(self, text: str, start: int) -> None:
        self._text = text
        self._move(start)

    def error(self, expected: str) -> ParseError:
        line = self._text.count("\n", 0, self.at) + 1
        found = self._text[self.at : self.at + 30].partition("\n")[0].rstrip()
        if found.startswith(("<<<<<<<", "=======", ">>>>>>>")):
            return ParseError(f"line {line} holds a merge conflict; resolve it")
        instead = f"not {found!r}" if found else "but the file is cut short"
        return ParseError(f"line {line}: expected {expected}, {instead}")

    def usual_header(self) -> tuple[str, dict[str, Any]] | None:
        if not (match := _USUAL_HEADER.match(self._text, self.at)):
            return None
        self._move(match.end())
        return match[1], {
            key: int(number) if number else Call("ExtResource", [link]) if link else string
            for key, string, number, link in _USUAL_ATTRIBUTE.findall(match[2])
        }

    def usual_properties(self, spans: dict[str, Span]) -> None:
        text, at = self._text, self.at
        while match := _USUAL_PROPERTY.match(text, at):
            spans[match[1]] = at, *match.span(2)
            at = match.end()
        self._move(at)

    def header(self, spans: dict[str, Span]) -> tuple[str, dict[str, Any]]:
        self._take("[")
        if not (tag := _WORD.match(self._text, self.at)):
            raise self.error("the name of a section")
        self._move(tag.end())
        attributes = {}
        while not self._take("]"):
            if not (key := _ATTRIBUTE.match(self._text, self.at)):
                raise self.error("an attribute or ]")
            self._move(key.end())
            start = self.at
            attributes[key[1]] = self.value()
            spans[key[1]] = key.start(), start, self.end
        return tag[0], attributes

    def pass_value(self, start: int) -> int:
        """Returns where the value ends: at the first line's end outside brackets and strings."""
        depth, end = 0, len(self._text)
        for match in _DELIMITER.finditer(self._text, start):
            mark = match[0]
            depth += (mark in "([{") - (mark in ")]}")
            if mark == '"' or depth < 0:
                depth = -1
                break
            if mark[0] in "\n;" and not depth:
                end = match.start()
                break
        if depth:
            self.at = start
            raise self.error("a value whose quotes and brackets close")
        self._move(end)
        return start + len(self._text[start:end].rstrip())

    def value(self, depth: int = 0) -> Any:
        if depth > MAX_NESTING:
            raise self.error(f"values nested no deeper than the limit of {MAX_NESTING} levels")
        if self._take("["):
            return self._items("]", depth)
        if self._take("{"):
            items = self._items("}", depth)
            keys = (key if isinstance(key, str | int) else repr(key) for key in items[::2])
            return dict(zip(keys, items[1::2], strict=False))
        if not (atom := _ATOM.match(self._text, self.at)):
            raise self.error("a value")
        self._move(atom.end())
        if atom["string"]:
            return _unquoted(atom["string"])
        if atom["number"]:
            return _number(atom["number"])
        if atom["word"] in _CONSTANTS:
            return _CONSTANTS[atom["word"]]
        return self._call(atom[0], depth)

    def _call(self, name: str, depth: int) -> Any:
        typed = name in ("Array", "Dictionary") and self._take("[")
        if typed:
            self._items("]", depth)
        if plain := _NUMBERS.match(self._text, self.at):
            try:
                parts = plain[1].rstrip().removesuffix(",").split(",") if plain[1].strip() else ()
                numbers = [_number(part.strip()) for part in parts]
            except ValueError:
                raise self.error("numbers with commas between them") from None
            self._move(plain.end())
            return Call(name, numbers)
        if not self._take("("):
            return name  # Of a type.
        arguments = self._items(")", depth)
        return arguments[0] if typed and arguments else Call(name, arguments)

    def _items(self, closer: str, depth: int) -> list[Any]:
        items = []
        while not self._take(closer):
            items.append(self.value(depth + 1))
            if not (self._take(",") or self._take(":") or self._text.startswith(closer, self.at)):
                raise self.error(f"a comma or {closer}")
        return items

    def _take(self, mark: str) -> bool:
        if found := self._text.startswith(mark, self.at):
            self._move(self.at + 1)
        return found

    def _move(self, position: int) -> None:
        blank = _BLANK.match(self._text, position)
        self.at, self.end = blank.end() if blank else position, position
