"""Writing files whole or not at all, and never over a file of another kind."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from enum import Enum
from pathlib import Path
from uuid import uuid4

from ..errors import ParseError, SpiritLevelError
from ..text_files import decoded
from ..transforms.parsing import SET_FORMAT, read_pasted

_HEAD_BYTES, _TAIL_BYTES = 65_536, 2_000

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
# What we write into each kind, less its white space: how it starts, and what soon follows.
_MARKS = (
    (FileKind.TRANSFORMS, "{", f'"{SET_FORMAT}"'),
    (FileKind.REPORT, '{"version":1,"files":[', '","colliders":'),
    (FileKind.REPORT, '{"version":1,"files":[]', '"passed_over":'),
    (FileKind.BASELINE, '{"version":1,"files":[', ""),
    (FileKind.COLLIDER_LIST, "{", '"colliders":['),
    (FileKind.TIMINGS, '{"version":1,', '"timings":['),
    (FileKind.REPORT, "<", 'name="spirit-level"'),
    (FileKind.MAP, "<", '2000/svg"font-family="sans-serif"width="1200"'),
)
# The total of a report in text; before 2.0, its first line.
_TOTAL = re.compile(r"\bChecked [\d,]+ files?\b.*: |\A.*: ([\d,]+ colliders?, |not checked)")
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
        file.seek(max(0, path.stat().st_size - _TAIL_BYTES))
        tail = file.read()
    # Without its zero bytes, the UTF-16 of PowerShell's `>` reads as what was printed.
    text, end = (decoded(part.replace(b"\0", b""), "ignore").strip() for part in (head, tail))
    packed = "".join(text.split())
    if packed in ("", "{}", "[]") and len(head) < _HEAD_BYTES:
        return None
    if named := _BY_SUFFIX.get(path.suffix.lower()):
        return named if EXPORT_MARK in text[:_TAIL_BYTES] else _USERS_OWN.get(named, named)
    for kind, start, mark in _MARKS:
        if packed.startswith(start) and mark in packed:
            return kind
    if _TOTAL.search(text.partition("\n")[0]) or _TOTAL.search(end.rpartition("\n")[2]):
        return FileKind.REPORT
    return FileKind.TRANSFORMS if len(text) < 1000 and _is_one_transform(text) else FileKind.OTHER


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


def write_together(texts: Mapping[Path, str | Iterable[str]]) -> None:
    """No file is replaced until all are written. Each path must have passed `check_output`."""
    with ExitStack() as pending:
        for path, text in texts.items():
            is_stream = path.exists() and not path.is_file()  # A pipe must not be replaced.
            target = path if is_stream else pending.enter_context(replacing(path))
            with target.open("w", encoding="utf-8", newline="\n") as file:
                file.writelines([text] if isinstance(text, str) else text)
                file.flush()
                if not is_stream:
                    os.fsync(file.fileno())
