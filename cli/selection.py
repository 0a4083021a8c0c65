"""From the paths that were given to the levels to check, each with its settings."""

import glob
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from ..core.check.path_patterns import matches_any
from ..core.check.request import Request
from ..core.check.settings_file import SETTINGS_NAME, SettingsFiles
from ..core.errors import ParseError
from ..core.formats.linked_files import normalised
from ..core.formats.links import GODOT_PARTS, OTHER_MODELS, Links
from ..core.formats.project import Project
from ..core.formats.worlds import WORLD_SUFFIX, maps_of_world
from ..core.reports.records import FileRecord, PassedOver
from ..core.text_files import read_text
from .folders import project_folder, search

_TILED_PARTS = (".tsx", ".tsj", ".tx", ".tj")
_GODOT_PARTS = (*GODOT_PARTS, *OTHER_MODELS, ".blend", ".import", ".bin")
_ONLY_PARTS = (*_TILED_PARTS, ".tres", ".res", ".meshlib", ".import")
# To pass one of these over quietly would read as "this level is clean".
_UNREAD_LEVELS = (*OTHER_MODELS, ".usd", ".usda", ".usdc", ".usdz", ".ldtk", ".unity", ".umap")


class Job(NamedTuple):
    path: Path
    request: Request
    must_be_level: bool = False
    """Otherwise it is passed over if it is none: a search found it, or a commit changed it."""
    is_named: bool = False
    may_fix: bool = True
    """Not where it is checked only because it uses a file that was given."""


def expanded(paths: Sequence[Path]) -> list[Path]:
    """The shells of Windows leave that to the program."""
    found: list[Path] = []
    for path in paths:
        matches = [] if os.path.lexists(path) else glob.glob(str(path), recursive=True)  # noqa: PTH207
        found += sorted(map(Path, matches)) or [path]
    return found


class Selection:
    def __init__(
        self, paths: Sequence[Path], flags: Mapping[str, Any], settings: SettingsFiles
    ) -> None:
        self._flags, self._settings = flags, settings
        self._bases = [Path(), *(path for path in paths if path.is_dir())]
        self._jobs: dict[Path, Job] = {}
        self._passed: dict[Path, PassedOver] = {}
        self.failures: list[FileRecord] = []
        """Worlds that could not be read."""
        for path in paths:
            if path.is_dir():
                self._add_folder(path)
            else:
                self._add_named(path)
        self._add_users([path for path in paths if not path.is_dir()])

    @property
    def jobs(self) -> list[Job]:
        return list(self._jobs.values())

    @property
    def passed_over(self) -> list[PassedOver]:
        return [entry for key, entry in self._passed.items() if key not in self._jobs]

    def _add_folder(self, folder: Path, may_fix: bool = True) -> None:
        found = list(search(folder, self._is_excluded))
        for entry in found:
            if isinstance(entry, PassedOver):
                self._passed[normalised(Path(entry.path))] = entry
        for path in sorted(
            (entry for entry in found if isinstance(entry, Path)), key=Path.as_posix
        ):
            self._add(Job(path, Request(), may_fix=may_fix))

    def _add_named(self, path: Path) -> None:
        suffix = path.suffix.lower()
        if self._is_excluded(path):
            self._passed[normalised(path)] = PassedOver(str(path), "excluded")
        elif suffix in _ONLY_PARTS and path.is_file():
            self._passed[normalised(path)] = PassedOver(str(path), "with no level")
        else:
            is_in_project = project_folder(path) is not None and path.exists()
            is_doubtful = suffix in _UNREAD_LEVELS and not Project().godot_root(
                normalised(path).parent
            )
            self._add(Job(path, Request(), is_doubtful or not is_in_project, is_named=True))

    def _add_users(self, files: Sequence[Path]) -> None:
        """The levels that use a tile set, a template, a prefab, a model or settings among these."""
        for settings in (file for file in files if file.name == SETTINGS_NAME and file.is_file()):
            self._add_folder(settings.parent, may_fix=False)
        changed, links = {normalised(file) for file in files}, Links()
        for folder, suffixes in dict.fromkeys(filter(None, map(_where_used, files))):
            for level in search(folder, self._is_excluded):
                if (
                    isinstance(level, Path)
                    and level.suffix.lower() in suffixes
                    and links.used_by(level) & changed
                ):
                    self._add(Job(_as_typed(level), Request(), may_fix=False))

    def _add(self, job: Job) -> None:
        if job.path.suffix.lower() == WORLD_SUFFIX:
            for level in self._maps_of(job.path):
                self._add(job._replace(path=level, must_be_level=True))
            return
        request = self._settings.of(job.path.parent).request_for(job.path).overridden(self._flags)
        self._jobs.setdefault(normalised(job.path), job._replace(request=request))

    def _maps_of(self, world: Path) -> Iterator[Path]:
        try:
            maps = maps_of_world(world)
        except ParseError as error:
            self.failures.append(FileRecord(str(world), error=str(error)))
            return
        for level in maps:
            if self._is_excluded(level):
                self._passed[normalised(level)] = PassedOver(str(level), "excluded")
            elif level.suffix.lower() != WORLD_SUFFIX:
                yield level if world.is_absolute() else _as_typed(level)

    def _is_excluded(self, path: Path) -> bool:
        if "exclude" in self._flags:
            return any(matches_any(path, self._flags["exclude"], base) for base in self._bases)
        # A folder that is excluded stays so, though it has a settings file of its own.
        folders = (*self._bases[1:], path.parent)
        return any(self._settings.of(folder).excludes(path) for folder in folders)


def _where_used(file: Path) -> tuple[Path, tuple[str, ...]] | None:
    """The folder in which its users lie, and their suffixes."""
    folder = normalised(file).parent
    if file.suffix.lower() in _GODOT_PARTS:
        root = Project().godot_root(folder)
        return (root, (".tscn", ".escn")) if root else None
    if not _is_tiled_part(file):
        return None
    here = Path.cwd()
    around = here if folder.is_relative_to(here) and here.name else folder
    return project_folder(file) or around, (".tmx", ".tmj", ".json")


def _is_tiled_part(file: Path) -> bool:
    if file.suffix.lower() == ".json":
        with suppress(ParseError):
            text = read_text(file)
            return '"layers"' not in text and ('"tilecount"' in text or '"template"' in text)
    return file.suffix.lower() in _TILED_PARTS


def _as_typed(path: Path) -> Path:
    """Short, where it lies below the current folder."""
    whole, here = normalised(path), Path.cwd()
    return whole.relative_to(here) if whole.is_relative_to(here) else whole
