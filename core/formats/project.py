"""The files of one run: each is found once, and parsed once."""

import re
from collections import OrderedDict
from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypeVar, cast

from ..text_files import read_text
from .linked_files import located, normalised, project_files

_Parsed = TypeVar("_Parsed")

# Of files on disk. What is made from them takes about ten times as much.
_KEPT_BYTES, _LARGEST_PREFAB = 2_000_000, 16_000
_DECLARES_UID = (".tscn", ".tres", ".escn")
_OWN_UID = re.compile(rb'(?:\[gd_[^\]]*\b|\n)uid\s*=\s*"(uid://\w+)"')


class _Entry(NamedTuple):
    value: object
    size: int
    level: int
    """The last that used it."""


class Project:
    """It never looks at a file twice, so make a new one after changing any."""

    def __init__(self, unsaved: Mapping[Path, str] | None = None) -> None:
        """`unsaved` holds texts that stand in for files on disk, by normalised path."""
        self._unsaved = unsaved or {}
        self._entries: OrderedDict[tuple[Hashable, Path], _Entry] = OrderedDict()
        self._parsers: set[Hashable] = set()
        self._size = self._level = 0
        self.dropped_bytes = 0
        """Of the old documents that it has let go of."""
        self._files: dict[tuple[Path, str], Path | None] = {}
        self._godot_files: dict[tuple[str, str, str], Path | None] = {}
        self._roots: dict[Path, Path | None] = {}
        self._uids: dict[Path, str] = {}
        self._by_uid: dict[Path, dict[str, Path]] = {}

    def text(self, path: Path) -> str:
        unsaved = self._unsaved.get(normalised(path)) if self._unsaved else None
        return read_text(path) if unsaved is None else unsaved

    def parsed(self, path: Path, parse: Callable[[Path, "Project"], _Parsed]) -> _Parsed:
        """What `parse` makes of a file. Pass the same function each time, and not a lambda."""
        key = parse, path
        if entry := self._entries.pop(key, None):
            value, size = entry.value, entry.size
        else:
            value, size = parse(path, self), _size_of(path)
            self._size += size
            self._parsers.add(parse)
        self._entries[key] = _Entry(value, size, self._level)
        return cast(_Parsed, value)

    def forget_if_large(self, path: Path) -> None:
        """A large level is seldom a prefab too, and is cheaper to free now than when it is old."""
        for key in ((parse, path) for parse in self._parsers):
            if key in self._entries and self._entries[key].size > _LARGEST_PREFAB:
                self._size -= self._entries.pop(key).size

    def start_level(self) -> None:
        """Drops the documents that were used longest ago, but none that the last level used."""
        while self._size > _KEPT_BYTES and next(iter(self._entries.values())).level < self._level:
            size = self._entries.popitem(last=False)[1].size
            self._size, self.dropped_bytes = self._size - size, self.dropped_bytes + size
        self._level += 1

    def located(self, folder: Path, reference: str) -> Path | None:
        if (folder, reference) not in self._files:
            self._files[folder, reference] = located(folder, reference)
        return self._files[folder, reference]

    def godot_root(self, folder: Path) -> Path | None:
        """What `res://` means in a folder."""
        if folder not in self._roots:
            if (folder / "project.godot").is_file():
                self._roots[folder] = folder
            else:
                self._roots[folder] = self.godot_root(folder.parent) if folder.name else None
        return self._roots[folder]

    def godot_file(self, folder: Path, reference: str, uid: str = "") -> Path | None:
        """What a file in `folder` refers to, normalised. A uid wins, as a path may be stale."""
        root = self.godot_root(folder)
        key = str(root if root and reference.startswith("res://") else folder), reference, uid
        if key not in self._godot_files:
            self._godot_files[key] = self._godot_file(folder, root, reference, uid)
        return self._godot_files[key]

    def _godot_file(self, folder: Path, root: Path | None, reference: str, uid: str) -> Path | None:
        if reference.startswith("uid://"):
            uid = reference
        path = self._by_godot_path(folder, root, reference)
        if uid and not (path and self._has_uid(path, uid)):
            return self._files_by_uid(root or folder).get(uid, path)
        return path

    def _by_godot_path(self, folder: Path, root: Path | None, reference: str) -> Path | None:
        if not reference.startswith("res://"):
            return self.located(folder, reference)
        # Without a project.godot, the root is the nearest folder under which the path is found.
        roots = [root] if root else [folder, *folder.parents]
        inner = reference.removeprefix("res://").lstrip("/")
        return next(filter(None, (self.located(base, inner) for base in roots)), None)

    def _has_uid(self, path: Path, uid: str) -> bool:
        """A file that declares none where we can read it is taken at its word."""
        own = self._uid_of(path)
        return own == uid or not (own or path.suffix in _DECLARES_UID)

    def _files_by_uid(self, root: Path) -> dict[str, Path]:
        if root not in self._by_uid:
            files = [
                path.with_suffix("") if path.suffix == ".import" else path
                for path in project_files(normalised(root))
                if path.suffix in (*_DECLARES_UID, ".import")
            ]
            self._by_uid[root] = {self._uid_of(path): path for path in files if path.is_file()}
        return self._by_uid[root]

    def _uid_of(self, path: Path) -> str:
        if path not in self._uids:
            holder = path if path.suffix in _DECLARES_UID else Path(f"{path}.import")
            self._uids[path] = ""
            with suppress(OSError):
                if holder.is_file():
                    with holder.open("rb") as file:
                        if match := _OWN_UID.search(file.read(1024)):
                            self._uids[path] = match[1].decode()
        return self._uids[path]


def _size_of(path: Path) -> int:
    with suppress(OSError):
        return path.stat().st_size
    return 0
