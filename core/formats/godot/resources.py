"""The text files of a Godot project, and the resources that they hold and refer to."""

from base64 import b64decode
from collections.abc import Callable, KeysView, Mapping, Sequence
from functools import cached_property, wraps
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from ...errors import ParseError, SpiritLevelError
from ...flat.outline.placing import Affine
from ...flat.predicates import Vec2
from ...maths.linalg import Vec3
from ...solid.mesh import Mesh
from ..figures import IDENTITY
from ..linked_files import NO_SUCH_FILE, inside, normalised
from ..project import Project
from .syntax import Call, Section, parse_sections

TEXT_SUFFIXES = (".tscn", ".tres", ".escn")

_Holder = TypeVar("_Holder", "Document", "Fields")
_Made = TypeVar("_Made")


class UnsupportedError(SpiritLevelError):
    """Something that Godot can load and we cannot. It costs the level one node, not the rest."""

    def __init__(
        self, reason: str, file: str = "", bounds: tuple[float, ...] | None = None
    ) -> None:
        super().__init__(reason)
        self.file = file
        """Where the cause is a file, which is then named once for all its users."""
        self.bounds = bounds
        """In the space of the node, if they are known."""


def kept(make: Callable[[_Holder], _Made]) -> Callable[[_Holder], _Made]:
    """Keeps the result with the document or the fields, for all the levels that share them."""

    @wraps(make)
    def keeping(holder: _Holder) -> _Made:
        if make not in (made := holder.made):
            made[make] = make(holder)
        return made[make]

    return keeping


class Document:
    def __init__(
        self, path: Path, project: Project, sections: Sequence[Section] = (), version: int = 3
    ) -> None:
        """With no sections, it stands for a model."""
        self.path, self.folder, self.project = path, path.parent, project
        self.sections = sections
        """The first is the file's own header."""
        self.is_godot_3 = version == 2
        self.made: dict[object, Any] = {}
        self._by_id = {
            (section.tag, str(section.attributes["id"])): section
            for section in sections
            if "id" in section.attributes
        }
        self._resources: dict[str, Fields] = {}

    @cached_property
    def name(self) -> str:
        """As Godot spells its path."""
        root = self.project.godot_root(self.folder)
        return f"res://{self.path.relative_to(root).as_posix()}" if root else str(self.path)

    @cached_property
    def main_resource(self) -> "Fields":
        sections = [section for section in self.sections if section.tag == "resource"]
        if not sections:
            raise ParseError("it has no [resource]; it may be cut short")
        kind = str(self.sections[0].attributes.get("type"))
        return Fields(kind, ((sections[0].properties, self),))

    def link(self, reference: object) -> "Link":
        """What an `ExtResource` names."""
        attributes = self.section(reference, "ext_resource").attributes
        return Link(str(attributes.get("path", "")), str(attributes.get("uid", "")), self)

    def resource(self, reference: object) -> "Fields":
        if isinstance(reference, Fields):  # Made by the import of a model.
            return reference
        if isinstance(reference, Call) and reference.name == "ExtResource":
            link = self.link(reference)
            with inside(f'the resource "{link.name}"'):
                return link.document().main_resource
        section = self.section(reference, "sub_resource")
        if (key := str(section.attributes["id"])) not in self._resources:
            kind = str(section.attributes.get("type"))
            self._resources[key] = Fields(kind, ((section.properties, self),))
        return self._resources[key]

    def has(self, tag: str, key: str) -> bool:
        return (tag, key) in self._by_id

    def section(self, reference: object, tag: str) -> Section:
        if not (isinstance(reference, Call) and reference.arguments):
            raise ParseError(f"expected a resource, not {reference!r:.40}")
        if not (section := self._by_id.get((tag, str(reference.arguments[0])))):
            raise ParseError(f"{self.path.name} has no [{tag}] {reference.arguments[0]!r:.40}")
        return section


def parse_document(text: str, path: Path, project: Project) -> Document:
    """Of a text that is, or is to be, the file at `path`."""
    sections = parse_sections(text)
    if sections[0].tag not in ("gd_scene", "gd_resource"):
        raise ParseError("it is not a Godot scene or resource")
    version = sections[0].attributes.get("format")
    if version not in (2, 3, 4):
        raise ParseError(f"its format is {version!r:.20}; Godot 3 and 4 write 2, 3 or 4")
    return Document(normalised(path), project, sections, version)


def read_document(path: Path, project: Project) -> Document:
    return parse_document(project.text(path), path, project)


class Link(NamedTuple):
    path: str
    uid: str
    holder: Document

    @property
    def name(self) -> str:
        return self.path or self.uid

    def file(self) -> Path | None:
        return self.holder.project.godot_file(self.holder.folder, self.path, self.uid)

    def document(self) -> Document:
        if not (path := self.file()):
            raise ParseError(NO_SUCH_FILE)
        if path.suffix.lower() not in TEXT_SUFFIXES:
            is_model = path.suffix.lower() == ".obj"
            remedy = "export it as .glb" if is_model else "save it as .tscn or .tres"
            kind = ".obj models are not read" if is_model else "it is not text"
            raise UnsupportedError(f"{kind}; {remedy} to have it checked", self.name)
        return self.holder.project.parsed(path, read_document)


def project_root(file: Path) -> Path | None:
    """The folder that `res://` means."""
    return Project().godot_root(normalised(file).parent)


class Fields:
    """The properties of a node or a resource, checked as they are asked for."""

    __slots__ = ("_holders", "layers", "made", "type")

    def __init__(self, kind: str, layers: tuple[tuple[Mapping[str, Any], Document], ...]) -> None:
        self.type = kind
        self.layers = layers
        """Overrides first, each with the file that its resource ids belong to."""
        self.made: dict[object, Any] = {}
        self._holders: dict[str, tuple[Mapping[str, Any], Document]] = {}
        for layer in reversed(layers):
            self._holders |= dict.fromkeys(layer[0].keys(), layer)

    @property
    def is_godot_3(self) -> bool:
        return self.layers[-1][1].is_godot_3

    def names(self) -> KeysView[str]:
        return self._holders.keys()

    def value(self, key: str) -> Any:
        return self.find(key)[0] if key in self._holders else None

    def flag(self, key: str, default: bool = False) -> bool:
        if key not in self._holders or (value := self.value(key)) is None:
            return default
        return bool(value)

    def number(self, key: str, default: float = 0.0) -> float:
        if key not in self._holders or (value := self.value(key)) is None:
            return default
        return _checked([value], key)[0]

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
        if key not in self._holders:
            return default
        x, y = self.numbers(key, 2) or default
        return x, y

    def vector_3d(self, key: str, default: Vec3 = (0.0, 0.0, 0.0)) -> Vec3:
        x, y, z = self.numbers(key, 3) or default
        return float(x), float(y), float(z)

    def points_3d(self, key: str) -> list[Vec3]:
        """A shape that a model's import makes answers as a saved one would."""
        if isinstance(mesh := self.value("imported"), Mesh):
            points, corners = mesh.triangles[:2]
            return (
                [points[i] for a, b, c in corners for i in (a, c, b)]
                if key == "data"
                else [*points]
            )
        if len(numbers := list(map(float, self.numbers(key)))) % 3:
            raise ParseError(f"'{key}' must hold triples of numbers")
        return list(zip(numbers[::3], numbers[1::3], numbers[2::3], strict=True))

    def points(self, key: str) -> list[Vec2]:
        if len(numbers := self.numbers(key)) % 2:
            raise ParseError(f"'{key}' must hold pairs of numbers")
        return list(zip(numbers[::2], numbers[1::2], strict=True))

    def packed_bytes(self, key: str) -> bytes:
        """Godot writes them as numbers or in base64."""
        value = self.value(key)
        items = value.arguments if isinstance(value, Call) else [] if value is None else [None]
        try:
            if len(items) == 1 and isinstance(items[0], str):
                return b64decode(items[0], validate=True)
            return bytes(items)  # type: ignore[arg-type]
        except (TypeError, ValueError):
            raise ParseError(f"'{key}' is neither base64 nor a list of bytes") from None

    def transform(self, key: str, default: Affine = IDENTITY) -> Affine:
        if not (numbers := self.numbers(key, 6)):
            return default
        a, c, b, d, x, y = numbers
        return a, b, x, c, d, y

    def resource(self, key: str) -> "Fields | None":
        value, document = self.find(key)
        return None if value is None else document.resource(value)

    def link(self, key: str) -> Link | None:
        value, document = self.find(key)
        return None if value is None else document.link(value)

    def find(self, key: str) -> tuple[Any, Document]:
        """A value, and the file that its resource ids belong to."""
        if not (layer := self._holders.get(key)):
            return None, self.layers[0][1]
        properties, document = layer
        try:
            return properties[key], document
        except ParseError as error:  # Values are parsed only now.
            raise ParseError(f"{document.path.name}, {error}") from None


def _checked(numbers: list[Any], key: str) -> list[Any]:
    for number in numbers:
        if type(number) not in (int, float) or not -1e15 < number < 1e15:
            raise ParseError(f"'{key}' must hold numbers within range, not {number!r:.40}")
    return numbers
