"""Writing files whole or not at all, and never over a file of another kind."""

import os
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from enum import Enum
from pathlib import Path
from uuid import uuid4

from ..errors import ParseError, SpiritLevelError
from ..transforms.parsing import SET_FORMAT, read_pasted
from .text_files import decoded

_HEAD_BYTES = 65_536

EXPORT_MARK = "Exported by Spirit Level, and replaced by its next export."
"""A comment. Tiled and Godot drop it on saving, so a file that was edited there is not ours."""


class FileKind(Enum):
    """The value is what a message calls it."""

    REPORT = "a report"
    BASELINE = "a baseline"
    MAP = "an SVG map"
    COLLIDER_LIST = "a collider list"
    TRANSFORMS = "a transform file"
    TIMINGS = "a benchmark's results"
    BLEND = "a Blender file"
    GLTF = "a glTF file"
    GODOT_EXPORT = "an exported Godot scene"
    GODOT_SCENE = "a Godot scene that was made or edited elsewhere"
    TILED_EXPORT = "an exported Tiled map"
    TILED_MAP = "a Tiled map that was made or edited elsewhere"
    OTHER = "another kind of file"


_BY_SUFFIX = {
    ".blend": FileKind.BLEND,
    ".glb": FileKind.GLTF,
    ".gltf": FileKind.GLTF,
    ".tscn": FileKind.GODOT_EXPORT,
    ".tmx": FileKind.TILED_EXPORT,
} | dict.fromkeys(
    (".blend1", ".fbx", ".obj", ".usd", ".png", ".py", ".tmj", ".tsx", ".tres"),
    FileKind.OTHER,
)
# Blender compresses with gzip or Zstandard.
_BY_MAGIC = {
    b"BLENDER": FileKind.BLEND,
    b"\x1f\x8b": FileKind.BLEND,
    b"(\xb5/\xfd": FileKind.BLEND,
    b"glTF": FileKind.GLTF,
}
# Only a file's start is read, so one that is huge or cut short is still known.
_BY_START = {
    rf"\[gd_scene[^\n]*\n; {EXPORT_MARK}": FileKind.GODOT_EXPORT,
    r"\[gd_scene\b": FileKind.GODOT_SCENE,
    rf"<\?[^>]*>\s*<map\b[^>]*>\s*<!-- {EXPORT_MARK}": FileKind.TILED_EXPORT,
    r"(<\?[^>]*>\s*)?<map\b": FileKind.TILED_MAP,
    rf'\{{.*"{SET_FORMAT}"': FileKind.TRANSFORMS,
    r'\{.*"colliders"\s*:\s*\[': FileKind.COLLIDER_LIST,
    r'\{.*"files"\s*:\s*\[\s*\{[^\[]*"colliders"\s*:\s*\d': FileKind.REPORT,
    r'\{[^\[]*"files"\s*:\s*\[\s*(\]|\{[^\[]*"findings")': FileKind.BASELINE,
    r'\{.*"timings"\s*:\s*\[': FileKind.TIMINGS,
    r'\{.*"(asset|accessors)"\s*:': FileKind.GLTF,
    r"(<\?[^>]*>\s*)?<testsuites\b": FileKind.REPORT,
    r"(<\?[^>]*>\s*)?<svg\b": FileKind.MAP,
    r"[^\n]*: ([\d,]+ colliders?, |not checked)": FileKind.REPORT,
}
_USERS_OWN = {
    FileKind.GODOT_EXPORT: FileKind.GODOT_SCENE,
    FileKind.TILED_EXPORT: FileKind.TILED_MAP,
}


def check_output(path: Path, kind: FileKind, overwrite: bool = False) -> None:
    """Refuses a path that holds, or is named as, something else.

    Only with `overwrite` does an export replace a scene or a map that is not an export.
    """
    if path.is_dir():
        raise SpiritLevelError(f"{path} is a folder; give a file's name")
    named = _BY_SUFFIX.get(path.suffix.lower(), kind)
    found = _kind_of(path) if path.is_file() else None
    if found and found is _USERS_OWN.get(kind):
        if not overwrite:
            raise SpiritLevelError(
                f"{path} is {found.value}, and all in it would be lost; "
                "choose another name, or ask to overwrite it"
            )
    elif found and found is not kind:
        raise SpiritLevelError(
            f"{path} is {found.value}, so {kind.value} is not written over it; choose another name"
        )
    if named is not kind:
        raise SpiritLevelError(f"{path} is named as {named.value}, and not as {kind.value}")


def _kind_of(path: Path) -> FileKind | None:
    """None for a file that holds nothing."""
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    if kind := next((kind for magic, kind in _BY_MAGIC.items() if head.startswith(magic)), None):
        return kind
    text = decoded(head, "replace").strip()
    if text in ("", "{}", "[]"):
        return None
    for pattern, kind in _BY_START.items():
        if re.match(pattern, text, re.DOTALL | re.IGNORECASE):
            return kind
    if len(text) < 1000 and _is_one_transform(text):
        return FileKind.TRANSFORMS
    return FileKind.OTHER


def _is_one_transform(text: str) -> bool:
    try:
        read_pasted(
            text, None, "translation" if text.count("=") == 3 and "Yaw" not in text else None
        )
    except ParseError:
        return False
    return '"name"' not in text


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch path of the same name. All that is written there moves into place on success."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    # Not a private temporary folder: on Windows a file keeps the rights of where it was made.
    scratch = path.parent / f".spirit-level-{uuid4().hex[:8]}"
    scratch.mkdir()
    try:
        yield scratch / path.name
        for written in sorted(scratch.iterdir(), key=lambda other: other.name == path.name):
            target = path.parent / written.name
            if target.is_file():
                shutil.copymode(target, written)
            written.replace(target)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def write_text(path: Path, text: str, kind: FileKind) -> None:
    check_output(path, kind)
    write_together({path: text})


def write_together(texts: Mapping[Path, str]) -> None:
    """No file is replaced until all are written. Each path must have passed `check_output`."""
    with ExitStack() as pending:
        for path, text in texts.items():
            if path.exists() and not path.is_file():
                path.write_text(text, encoding="utf-8")  # A pipe or device must not be replaced.
                continue
            scratch = pending.enter_context(replacing(path))
            with scratch.open("w", encoding="utf-8", newline="\n") as file:
                file.write(text)
                file.flush()
                os.fsync(file.fileno())
