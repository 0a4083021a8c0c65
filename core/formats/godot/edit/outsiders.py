"""What the rest of a project says of a scene's nodes: its scripts, and the scenes that use it."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from ....edit.notes import Note
from ....errors import SpiritLevelError
from ...linked_files import project_files
from ...project import Project
from ..resources import Document, read_document
from ..scripts import SCRIPT_SUFFIXES
from ..transforms import PLACING_KEYS
from ..walk import Placed
from .draft import Draft
from .references import named_nodes

_SCENE_LINK = re.compile(r'\[ext_resource [^\n]*?type="PackedScene"[^\n]*')
_ADDRESS = re.compile(r'\b(uid|path)="([^"]*)"')
_BUILT_IN_SCRIPT = re.compile(r'^script/source = ("(?:[^"\\]++|\\.)*+")', re.MULTILINE | re.DOTALL)
_SHAPING_KEYS = PLACING_KEYS | {"shape", "polygon", "mesh", "size", "radius", "height", "depth"}


class Outsiders:
    """Each part is read when it is first asked for, and once for a run."""

    def __init__(self, folder: Path, project: Project) -> None:
        self._folder, self._project = folder, project

    @cached_property
    def _files(self) -> list[Path]:
        return list(project_files(self._folder))

    @cached_property
    def scripts(self) -> str:
        """All of them in one text, with those that scenes hold."""
        files = (path for path in self._files if path.suffix in SCRIPT_SUFFIXES)
        return "\n".join([*map(self._text, files), *self._scenes[1]])

    @cached_property
    def _scenes(self) -> tuple[dict[Path | None, list[Path]], list[str]]:
        """The scenes that link each scene, and the scripts that are built in."""
        users: dict[Path | None, list[Path]] = {}
        scripts: list[str] = []
        for path in (path for path in self._files if path.suffix == ".tscn"):
            text = self._text(path)
            for line in _SCENE_LINK.findall(text, 0, max(0, text.find("[node "))):
                link = dict(_ADDRESS.findall(line))
                file = self._project.godot_file(
                    path.parent, link.get("path", ""), link.get("uid", "")
                )
                users.setdefault(file, []).append(path)
            scripts += _BUILT_IN_SCRIPT.findall(text) if "script/source" in text else []
        return users, scripts

    def _text(self, path: Path) -> str:
        try:
            return self._project.text(path)
        except SpiritLevelError:
            with suppress(OSError):  # Names are still found among bytes that are not valid.
                return path.read_text("utf-8", "replace")
            return ""

    def users(self, scene: Path) -> list[Path]:
        """The scenes that instance or inherit it, at any depth."""
        found = dict.fromkeys(self._scenes[0].get(scene, ()))
        waiting = list(found)
        for path in waiting:
            new = [user for user in self._scenes[0].get(path, ()) if user not in found]
            found |= dict.fromkeys(new)
            waiting += new
        return waiting

    def uses(self, scene: Draft) -> "Uses":
        users = self.users(scene.document.path)
        uses = Uses(scene, users)
        for path in users:
            try:
                uses.add(Draft(self._project.parsed(path, read_document)))
            except SpiritLevelError:
                uses.is_whole = False
        return uses


def outsiders_of(document: Document) -> Outsiders:
    folder = document.project.godot_root(document.folder) or document.folder
    return document.project.parsed(folder, Outsiders)


class Uses:
    """What other scenes do to a scene's nodes. Each node has one scene that does so."""

    def __init__(self, scene: Draft, users: Sequence[Path]) -> None:
        self._scene, self.users = scene, set(users)
        self.named: dict[Placed, Path] = {}
        """In any way: by a path, a signal, a track, an override or a child."""
        self.reshaped: dict[Placed, Path] = {}
        """Given another transform or shape, or a child that has a place."""
        self.is_whole = True
        """False if one of those scenes cannot be read."""

    def add(self, user: Draft) -> None:
        sources, file = dict(self._instanced(user)), user.document.path
        if not sources:
            return
        for holder, target in named_nodes(user):
            if target in sources and (holder not in sources or self._overrides(holder)):
                self.named[sources[target]] = file
        for node, source in sources.items():
            keys = self._overrides(node)
            has_guests = any(child not in sources for child in node.children.values())
            if keys or has_guests:
                self.named[source] = file
            if source.parent is None:
                keys -= {"position"}
            tracks = (it for it in user.tracks.get(node, ()) if it.player not in sources)
            if keys & _SHAPING_KEYS or has_guests or any(track.is_placing for track in tracks):
                self.reshaped[source] = file

    def _instanced(self, user: Draft) -> Iterator[tuple[Placed, Placed]]:
        """Each node that the scene brings into another, with that node in the scene itself."""
        for node in user.nodes:
            if node.node.prefab and any(map(self._is_root_layer, node.fields.layers)):
                pairs = [(node, self._scene.root)]
                for found, source in pairs:
                    names = found.children.keys() & source.children.keys()
                    pairs += [(found.children[name], source.children[name]) for name in names]
                yield from pairs

    def _is_root_layer(self, layer: tuple[object, Document]) -> bool:
        properties, document = layer
        if document.path != self._scene.document.path:
            return False
        return properties is next(it for it in document.sections if it.tag == "node").properties

    def _overrides(self, node: Placed) -> set[str]:
        layers = (keys for keys, document in node.fields.layers if document.path in self.users)
        return {key for keys in layers for key in keys}


def reshaped_elsewhere(draft: Draft, edited: Collection[Placed]) -> list[Note]:
    """An override in another scene was made for the node as it was."""
    if not edited or not draft.document.project.godot_root(draft.document.folder):
        return []
    reshaped = outsiders_of(draft.document).uses(draft).reshaped
    text = "has changed, and another scene moves it, reshapes it or adds to it; look at it there"
    return [Note(it.path, text, detail=file.name) for it, file in reshaped.items() if it in edited]
