"""`spirit-level.toml`: a project's settings, which the button and the command line both follow."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import ParseError
from ..formats.linked_files import inside, normalised
from ..text_files import read_text
from .keys import KEYS, RUN_KEYS, file_path, misspelt, patterns, switch
from .path_patterns import matches_any
from .request import Request

SETTINGS_NAME = "spirit-level.toml"
_MAX_BYTES = 1_000_000
_ADDING_UP = ("ignore", "ignore-objects")
_WHOLE_RUN = ("exclude", *(key.flag for key in RUN_KEYS))
# TOML would make a tab of the \t in "maps\town.tmx". No value of ours holds a control character,
# so a backslash parts folders unless it escapes a backslash, a quote, or a character's number.
_BACKSLASH = re.compile(r'(\\"(?!\s*(?:[,\]#]|$))|\\u[0-9A-Fa-f]{4}|\\U[0-9A-Fa-f]{8})|\\\\?', re.M)


class _Levels(NamedTuple):
    match: tuple[str, ...]
    values: Mapping[str, Any]


class SettingsFile(NamedTuple):
    path: Path | None = None
    values: Mapping[str, Any] = {}
    levels: tuple[_Levels, ...] = ()

    def excludes(self, path: Path) -> bool:
        excluded = self.values.get("exclude", ())
        return self.path is not None and matches_any(path, excluded, self.path.parent)

    def request_for(self, level: Path) -> Request:
        """Each table that matches overrides those before it, but what they ignore adds up."""
        request = Request(self.values, self.path)
        for match, values in self.levels:
            if self.path and matches_any(level, match, self.path.parent):
                so_far = request.values
                sums = {k: (*so_far.get(k, ()), *values[k]) for k in _ADDING_UP if k in values}
                request = request.overridden({**values, **sums})
        return request


class SettingsFiles:
    """Finds the file that holds for a folder, and reads each once."""

    def __init__(self) -> None:
        self._by_folder: dict[Path, SettingsFile] = {}

    def of(self, folder: Path) -> SettingsFile:
        """The nearest one, in it or above it."""
        folder = normalised(folder)
        if folder not in self._by_folder:
            if (folder / SETTINGS_NAME).is_file():
                self._by_folder[folder] = read_settings(folder / SETTINGS_NAME)
            elif folder.parent == folder:
                self._by_folder[folder] = SettingsFile()
            else:
                self._by_folder[folder] = self.of(folder.parent)
        return self._by_folder[folder]


def request_for(level: Path) -> Request:
    return SettingsFiles().of(level.parent).request_for(level)


def read_settings(path: Path) -> SettingsFile:
    with inside(str(path)):
        text = _BACKSLASH.sub(lambda found: found[1] or "/", read_text(path, _MAX_BYTES))
        try:
            document = tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            hint = 'a line reads like this: exclude = ["drafts/**"]'
            if "\xa0" in text:
                hint = "it holds a no-break space, as text from a web page may; type a plain one"
            raise ParseError(f"not valid TOML ({error}); {hint}") from None
        top = {_spelt(name): value for name, value in document.items()}
        tables = top.pop("levels", [])
        levels = []
        for number, table in enumerate(tables if isinstance(tables, list) else [tables], 1):
            with inside(f"[[levels]] number {number}"):
                levels.append(_levels(table, path.parent))
        return SettingsFile(path, _values(top, path.parent, ["levels"]), tuple(levels))


def _levels(table: object, folder: Path) -> _Levels:
    if not isinstance(table, dict):
        raise ParseError('expected a table, with a line such as: match = "maps/*.tmx"')
    fields = {_spelt(name): value for name, value in table.items()}
    match = fields.pop("match", None)
    values = _values(fields, folder, ["match"])
    if misplaced := [flag for flag in values if flag in _WHOLE_RUN]:
        raise ParseError(f'"{misplaced[0]}" holds for all levels; move it above the first table')
    if match is None:
        raise ParseError('it names no levels; add a line such as: match = "maps/*.tmx"')
    with inside('"match"'):
        return _Levels(patterns(match), values)


def _values(fields: Mapping[str, object], folder: Path, others: Iterable[str]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for name, value in fields.items():
        flag = name.replace("_", "-")
        key = KEYS.get(flag.removeprefix("no-"))
        if key is None or (key.flag != flag and key.read is not switch):
            raise misspelt(name, "key", [*others, *map(_spelt, KEYS)])
        with inside(f'"{name}"'):
            read = key.read(value)
        if key.read is file_path:
            read = folder / str(read)
        values[key.flag] = read if key.flag == flag else not read
    return values


def _spelt(name: str) -> str:
    return name.strip().lower().lstrip("-").replace("-", "_")
