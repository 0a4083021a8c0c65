"""Patterns for files, which read as those of a `.gitignore` do."""

import os
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from pathlib import Path, PurePath


def matches_any(path: Path, patterns: Iterable[str], folder: Path) -> bool:
    """Whether one names the path, or a folder above it. They are relative to `folder`."""
    return any(_matches(path, pattern.strip().replace("\\", "/"), folder) for pattern in patterns)


def _matches(path: Path, pattern: str, folder: Path) -> bool:
    pattern = pattern.replace("res://", "/").rstrip("/")
    steps = [step for step in pattern.split("/") if step not in ("", ".")]
    try:
        names = PurePath(os.path.relpath(path, folder)).parts
    except ValueError:  # On another drive.
        return False
    if names[:1] == ("..",) and steps[:1] != [".."]:
        return False
    return _leads(steps if "/" in pattern else ["**", *steps], names)


def _leads(steps: Sequence[str], names: Sequence[str]) -> bool:
    """Whether the steps match the first few names."""
    reached = {0}
    for step in steps:
        if step == "**" and reached:
            reached = set(range(min(reached), len(names) + 1))
        else:
            open_ends = (end for end in reached if end < len(names))
            reached = {i + 1 for i in open_ends if names[i] == step or fnmatchcase(names[i], step)}
    return bool(reached)
