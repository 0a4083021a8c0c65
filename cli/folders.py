"""The search of a folder for levels, and what it passes over."""

import os
import subprocess
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from ..core.check.settings_file import SETTINGS_NAME
from ..core.formats.linked_files import normalised
from ..core.formats.table import LEVEL_SUFFIXES
from ..core.formats.worlds import WORLD_SUFFIX
from ..core.reports.records import PassedOver

IN_ADD_ONS = "in addons/"
_SUFFIXES = {".blend", WORLD_SUFFIX, *LEVEL_SUFFIXES}
_PROJECT_MARKS = ("project.godot", SETTINGS_NAME, ".git", "*.tiled-project")
# A repository's own settings may name a program as its monitor, which git would run.
_GIT = ("git", "-c", "core.fsmonitor=false")
_IGNORED = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")


def project_folder(file: Path) -> Path | None:
    """The nearest above it that Godot, Tiled, git or a settings file marks as a project's."""
    parents = normalised(file).parents
    return next((it for it in parents if any(any(it.glob(mark)) for mark in _PROJECT_MARKS)), None)


def search(top: Path, is_excluded: Callable[[Path], bool]) -> Iterator[Path | PassedOver]:
    """The folder itself is searched whatever it is, since the user named it."""
    ignored = _ignored_by_git(top)
    add_ons: list[Path] = []
    unopened: list[OSError] = []
    for parent, folders, names in os.walk(top, onerror=unopened.append):
        here, searched = Path(parent), []
        if "project.godot" in names:
            add_ons.append(here / "addons")
        for name in sorted(set(folders) - {".git"}):
            if kind := _why_closed(here / name, ignored):
                yield PassedOver(str(here / name), kind)
            elif (here / name).is_symlink():
                reason = "it is a link to a folder; name it to have it checked"
                yield PassedOver(str(here / name), "linked", reason)
            else:
                searched.append(name)
        folders[:] = searched
        for path in (here / name for name in sorted(names) if not name.startswith(".")):
            if path.suffix.lower() not in _SUFFIXES:
                continue
            if path in ignored:
                yield PassedOver(str(path), "ignored by git")
            elif any(map(path.is_relative_to, add_ons)):
                yield PassedOver(str(path), IN_ADD_ONS)
            else:
                yield PassedOver(str(path), "excluded") if is_excluded(path) else path
    for error in unopened:
        yield PassedOver(error.filename, "not opened", f"it cannot be opened: {error.strerror}")


def _why_closed(folder: Path, ignored: set[Path]) -> str:
    if folder.name.startswith("."):
        return "hidden"
    if folder in ignored:
        return "ignored by git"
    return "with a .gdignore" if os.path.exists(folder / ".gdignore") else ""  # noqa: PTH110


def _ignored_by_git(folder: Path) -> set[Path]:
    """Git knows best. Without it, nothing counts as ignored."""
    with suppress(OSError):
        listed = _git(folder, *_IGNORED)
        if listed is None and (folder / ".gitignore").is_file():
            with TemporaryDirectory() as empty:  # A project that is not under git, or not yet.
                _git(folder, "init", "--quiet", "--bare", empty)
                listed = _git(folder, f"--git-dir={empty}", "--work-tree=.", *_IGNORED)
        return {folder / os.fsdecode(name) for name in (listed or b"").split(b"\0") if name}
    return set()


def _git(folder: Path, *arguments: str) -> bytes | None:
    # In a hook, these would point git at the repository's top from whichever folder it is in.
    own = {
        k: v
        for k, v in os.environ.items()
        if k not in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
    }
    done = subprocess.run([*_GIT, *arguments], cwd=folder, env=own, capture_output=True)
    return None if done.returncode else done.stdout
