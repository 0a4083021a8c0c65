"""The text files of a Godot project, and the resources that they hold and refer to."""

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from ...errors import ParseError, SpiritLevelError
from ...flat.outline.placing import Affine
from ...flat.predicates import Vec2
from ..figures import IDENTITY
from ..linked_files import NO_SUCH_FILE, inside, located, normalised, project_files
from ..text_files import decoded, read_text
from .syntax import Call, Section, parse_sections

TEXT_SUFFIXES = (".tscn", ".tres", ".escn")
_OWN_UID = re.compile(r'\s*\[gd_[^\]]*\buid\s*=\s*"([^"]+)"')


class UnsupportedError(SpiritLevelError):
    """Something that Godot can load and we cannot. It costs the level one node, not the rest."""


class Document:
    def __init__(self, text: str, path: Path, project: "Project") -> None:
        self.path, self.project = path, project
        header, *self.sections = parse_sections(text)
        if header.tag not in ("gd_scene", "gd_resource"):
            raise ParseError("it is not a Godot scene or resource")
        version = header.attributes.get("format")
        if version not in (2, 3, 4):
            raise ParseError(f"its format is {version!r:.20}; Godot 3 and 4 write 2, 3 or 4")
        self.is_godot_3 = version == 2
        self._type = str(header.attributes.get("type"))
        self._by_id = {(s.tag, str(s.attributes.get("id"))): s for s in self.sections}
        self._resources: dict[str, Fields] = {}

    @cached_property
    def main_resource(self) -> "Fields":
        sections = [section for section in self.sections if section.tag == "resource"]
        if not sections:
            raise ParseError("it has no [resource]; it may be cut short")
        return Fields(self._type, ((sections[0].properties, self),))

    def link(self, reference: Any) -> "Link":
        """What an `ExtResource` names."""
        attributes = self._section(reference, "ext_resource").attributes
        return Link(str(attributes.get("path", "")), str(attributes.get("uid", "")), self)

    def resource(self, reference: Any) -> "Fields":
        if isinstance(reference, Call) and reference.name == "ExtResource":
            link = self.link(reference)
            with inside(f'the resource "{link.name}"'):
                return link.document().main_resource
        section = self._section(reference, "sub_resource")
        fields = Fields(str(section.attributes.get("type")), ((section.properties, self),))
        return self._resources.setdefault(str(reference.arguments[0]), fields)

    def _section(self, reference: Any, tag: str) -> Section:
        if not (isinstance(reference, Call) and reference.arguments):
            raise ParseError(f"expected a resource, not {reference!r:.40}")
        if not (section := self._by_id.get((tag, str(reference.arguments[0])))):
            raise ParseError(f"{self.path.name} has no [{tag}] {reference.arguments[0]!r:.40}")
        return section


class Link(NamedTuple):
    path: str
    uid: str
    holder: Document

    @property
    def name(self) -> str:
        return self.path or self.uid

    @property
    def suffix(self) -> str:
        return Path(self.path).suffix.lower()

    def file(self) -> Path | None:
        return self.holder.project.locate(self)

    def document(self) -> Document:
        if not (path := self.file()):
            raise ParseError(NO_SUCH_FILE)
        if path.suffix.lower() not in TEXT_SUFFIXES:
            raise UnsupportedError(f'"{self.name}" is not text; save it as .tscn or .tres')
        return self.holder.project.document(path)


def project_root(file: Path) -> Path | None:
    """The folder that `res://` means."""
    return next((f for f in normalised(file).parents if (f / "project.godot").is_file()), None)


class Project:
    def __init__(self, scene: Path) -> None:
        self._folders = list(normalised(scene).parents)
        self._root = project_root(scene)
        self._documents: dict[Path, Document] = {}
        self._files: dict[Link, Path | None] = {}

    def document(self, path: Path, text: str | None = None) -> Document:
        path = normalised(path)
        if path not in self._documents:
            self._documents[path] = Document(read_text(path) if text is None else text, path, self)
        return self._documents[path]

    def locate(self, link: Link) -> Path | None:
        """A known uid wins over the path, which is stale once the file has been moved."""
        if link not in self._files:
            uid = link.path if link.path.startswith("uid://") else link.uid
            path = self._by_path(link)
            if uid and not (path and (path.suffix not in TEXT_SUFFIXES or _uid_of(path) == uid)):
                path = self._by_uid.get(uid, path)
            self._files[link] = path
        return self._files[link]

    def _by_path(self, link: Link) -> Path | None:
        if not link.path.startswith("res://"):
            return located(link.holder.path.parent, link.path)
        # Without a project.godot, the root is the nearest folder under which the path is found.
        roots = [self._root] if self._root else self._folders
        found = (located(root, link.path.removeprefix("res://").lstrip("/")) for root in roots)
        return next(filter(None, found), None)

    @cached_property
    def _by_uid(self) -> dict[str, Path]:
        files = project_files(self._root or self._folders[0])
        return {_uid_of(path): path for path in files if path.suffix in TEXT_SUFFIXES}


def _uid_of(path: Path) -> str:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                match = _OWN_UID.match(decoded(file.read(1024), "replace"))
            return match[1] if match else ""
    return ""


class Fields:
    """The properties of a node or a resource, checked as they are asked for."""

    __slots__ = ("layers", "type")

    def __init__(self, kind: str, layers: tuple[tuple[Mapping[str, Any], Document], ...]) -> None:
        self.type = kind
        self.layers = layers
        """Overrides first, each with the file that its resource ids belong to."""

    @property
    def is_godot_3(self) -> bool:
        return self.layers[-1][1].is_godot_3

    def names(self) -> set[str]:
        return {key for properties, _ in self.layers for key in properties}

    def value(self, key: str) -> Any:
        return self._find(key)[0]

    def flag(self, key: str, default: bool = False) -> bool:
        return default if (value := self.value(key)) is None else bool(value)

    def number(self, key: str, default: float = 0.0) -> float:
        return default if (value := self.value(key)) is None else _checked([value], key)[0]

    def integer(self, key: str, default: int = 0) -> int:
        return int(self.number(key, default))

    def numbers(self, key: str, count: int | None = None) -> list[Any]:
        """Of a vector or a packed array. Empty if there is none."""
        if (value := self.value(key)) is None:
            return []
        numbers = value.arguments if isinstance(value, Call) else value
        if not isinstance(numbers, list) or count not in (None, len(numbers)):
            raise ParseError(f"'{key}' must be {count or 'a list of'} numbers, not {value!r:.40}")
        return _checked(numbers, key)

    def vector(self, key: str, default: Vec2 = (0.0, 0.0)) -> Vec2:
        x, y = self.numbers(key, 2) or default
        return x, y

    def points(self, key: str) -> list[Vec2]:
        if len(numbers := self.numbers(key)) % 2:
            raise ParseError(f"'{key}' must hold pairs of numbers")
        return list(zip(numbers[::2], numbers[1::2], strict=True))

    def transform(self, key: str, default: Affine = IDENTITY) -> Affine:
        if not (numbers := self.numbers(key, 6)):
            return default
        a, c, b, d, x, y = numbers
        return a, b, x, c, d, y

    def resource(self, key: str) -> "Fields | None":
        value, document = self._find(key)
        return None if value is None else document.resource(value)

    def link(self, key: str) -> Link | None:
        value, document = self._find(key)
        return None if value is None else document.link(value)

    def _find(self, key: str) -> tuple[Any, Document]:
        for properties, document in self.layers:
            if key in properties:
                try:
                    return properties[key], document
                except ParseError as error:  # Values are parsed only now.
                    raise ParseError(f"{document.path.name}, {error}") from None
        return None, self.layers[0][1]


def _checked(numbers: list[Any], key: str) -> list[Any]:
    for number in numbers:
        if type(number) not in (int, float) or not -1e15 < number < 1e15:
            raise ParseError(f"'{key}' must hold numbers within range, not {number!r:.40}")
    return numbers
