"""Which files a level is made of, told from the references in their text alone."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from html import unescape
from pathlib import Path
from urllib.parse import unquote

from ..errors import ParseError
from ..text_files import read_text
from .linked_files import normalised
from .project import Project

_GODOT_LINK = re.compile(r'\[ext_resource\b((?:[^\]"]++|"[^"]*+")*+)\]')
_GODOT_TARGET = re.compile(r'\b(path|uid)\s*=\s*"([^"]*)"')
_XML_LINK = re.compile(r"""\b(?:source|template)\s*=\s*(["'])(.*?)\1""")
_JSON_LINK = re.compile(r'"(source|template|fileName|uri)"\s*:\s*("(?!data:)(?:[^"\\]++|\\.)*+")')
# What a Godot scene may use and a check reads. Scripts, pictures and sounds change no finding.
GODOT_PARTS = (".tscn", ".escn", ".tres", ".scn", ".res", ".meshlib", ".glb", ".gltf")
OTHER_MODELS = (".fbx", ".obj", ".dae")


class Links:
    def __init__(self) -> None:
        self._project = Project()
        self._direct: dict[Path, list[Path]] = {}

    def used_by(self, level: Path) -> set[Path]:
        """Its tile sets, templates, scenes, resources and models, and theirs in turn.

        The paths are absolute. A missing file is there too, as its removal may be the change.
        """
        found, waiting = set(), [normalised(level)]
        while waiting:
            if (file := waiting.pop()) not in self._direct:
                self._direct[file] = _links_of(file, self._project)
            waiting += (new := set(self._direct[file]) - found)
            found |= new
        return found


def _links_of(path: Path, project: Project) -> list[Path]:
    links = [Path(f"{path}.import")] if path.suffix.lower() in (".glb", ".gltf") else []
    if (find := _FINDERS.get(path.suffix.lower())) and path.is_file():
        with suppress(ParseError):  # The check of the level itself says what is wrong.
            links += find(read_text(path), path.parent, project)
    return links


def _godot_links(text: str, folder: Path, project: Project) -> Iterator[Path]:
    for attributes in _GODOT_LINK.findall(text):
        target = dict(_GODOT_TARGET.findall(attributes))
        reference = target.get("path", "")
        if reference.lower().endswith(
            (*GODOT_PARTS, *OTHER_MODELS, ".blend")
        ) or reference.startswith("uid://"):
            base = project.godot_root(folder) if reference.startswith("res://") else folder
            missing = normalised((base or folder) / reference.removeprefix("res://"))
            yield project.godot_file(folder, reference, target.get("uid", "")) or missing


def _xml_links(text: str, folder: Path, project: Project) -> Iterator[Path]:
    for reference in {unescape(match[2]) for match in _XML_LINK.finditer(text)}:
        yield project.located(folder, reference) or normalised(folder / reference)


def _json_links(text: str, folder: Path, project: Project) -> Iterator[Path]:
    for key, quoted in set(_JSON_LINK.findall(text)):
        with suppress(ValueError):
            reference = unquote(json.loads(quoted)) if key == "uri" else json.loads(quoted)
            yield project.located(folder, reference) or normalised(folder / reference)


_FINDERS: dict[str, Callable[[str, Path, Project], Iterator[Path]]] = {
    **dict.fromkeys((".tscn", ".escn", ".tres"), _godot_links),
    **dict.fromkeys((".tmx", ".tsx", ".tx"), _xml_links),
    **dict.fromkeys((".tmj", ".tsj", ".tj", ".json", ".gltf"), _json_links),
}
