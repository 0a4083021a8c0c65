"""A .glb or .gltf file in memory: its JSON as it stands, and the bytes of its buffers."""

import re
import struct
from base64 import b64decode
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import unquote, unquote_to_bytes

from ...errors import ParseError, SpiritLevelError
from ...text_files import decoded, parse_json, refuse_lfs_pointer
from .schema import check_structure, damaged

Json = dict[str, Any]

GLTF_SUFFIXES = (".glb", ".gltf")
MAGIC, JSON_CHUNK, BINARY_CHUNK = b"glTF", b"JSON", b"BIN\0"
MAX_BYTES = 2**32 - 1  # All that a .glb can hold.
_NOT_RELATIVE = re.compile(r"[A-Za-z][\w+.-]*:|[/\\]")


class NeedsBlenderError(SpiritLevelError):
    """The file is sound, but holds data that we cannot edit. The message says which."""


@dataclass
class Document:
    path: Path
    root: Json
    binary_chunk: bytes | None = None
    other_chunks: list[tuple[bytes, bytes]] = field(default_factory=list)
    _loaded: dict[int, bytearray] = field(default_factory=dict)

    def __post_init__(self) -> None:
        check_structure(self.root)

    def all(self, kind: str) -> list[Json]:
        """The nodes, say, or the meshes."""
        return self.root.get(kind, [])

    def add(self, kind: str, item: Json) -> int:
        self.root.setdefault(kind, []).append(item)
        return len(self.root[kind]) - 1

    def has_bytes(self, buffer: int) -> bool:
        """A compressed file may declare a buffer that only the decoder fills."""
        in_chunk = buffer == 0 and self.binary_chunk is not None
        return in_chunk or buffer in self._loaded or "uri" in self.all("buffers")[buffer]

    def bytes_of(self, buffer: int) -> bytearray:
        """Read on first use. Changes to them are saved."""
        if buffer not in self._loaded:
            record = self.all("buffers")[buffer]
            if not self.has_bytes(buffer):
                raise damaged(f"buffer {buffer} has no data")
            data = self.fetch(record["uri"]) if "uri" in record else self.binary_chunk or b""
            if len(data) < record["byteLength"]:
                raise damaged(f"buffer {buffer} is cut short")
            self._loaded[buffer] = bytearray(memoryview(data)[: record["byteLength"]])
        return self._loaded[buffer]

    @cached_property
    def stored_bytes(self) -> int:
        buffers = filter(self.has_bytes, range(len(self.all("buffers"))))
        return sum(len(self.bytes_of(buffer)) for buffer in buffers)

    def append_bytes(self, data: bytes | bytearray) -> Json:
        """Returns the fields of a buffer view that shows them."""
        buffer = next(filter(self.has_bytes, range(len(self.all("buffers")))), None)
        if buffer is None:
            buffer = self.add("buffers", {})
            self._loaded[buffer] = bytearray()
        content = self.bytes_of(buffer)
        content += bytes(-len(content) % 4)
        view = {"buffer": buffer, "byteOffset": len(content), "byteLength": len(data)}
        content += data
        self.all("buffers")[buffer]["byteLength"] = len(content)
        return view

    def file_of(self, uri: str) -> Path | None:
        """None for embedded data, a web address or an absolute path."""
        name = unquote(uri)
        if _NOT_RELATIVE.match(name) or not name.isprintable():
            return None
        return self.path.parent / name

    def fetch(self, uri: str) -> bytes:
        if uri.startswith("data:"):
            header, _, content = uri.partition(",")
            try:
                data = unquote_to_bytes(content)
                return b64decode(data + b"==") if header.endswith(";base64") else data
            except ValueError:
                raise damaged("its embedded data is not base64") from None
        file = self.file_of(uri)
        if file is None:
            raise ParseError(
                f'it needs "{uri:.100}", which is no relative path; put that beside it'
            )
        try:
            return _read_bytes(file)
        except ParseError as error:
            raise ParseError(f'it needs "{unquote(uri):.100}", and {error}') from None


def read_document(path: Path) -> Document:
    data = _read_bytes(path)
    chunks = _chunks(data) if data.startswith(MAGIC) else [(JSON_CHUNK, data)]
    if not chunks or chunks[0][0] != JSON_CHUNK:
        raise damaged("it does not start with its JSON")
    text = decoded(chunks.pop(0)[1]).rstrip("\0")
    binary = chunks.pop(0)[1] if chunks and chunks[0][0] == BINARY_CHUNK else None
    return Document(path, parse_json(text), binary, chunks)


def extension(holder: Json, name: str) -> Any:
    return holder.get("extensions", {}).get(name)


def object_at(holder: object, *keys: str) -> Json:
    """The object down this path, in a part that nothing has checked. It is empty if absent."""
    for key in keys:
        holder = holder.get(key) if isinstance(holder, dict) else None
    return holder if isinstance(holder, dict) else {}


def item_at(items: object, index: object) -> Json:
    """Likewise, of a list."""
    if isinstance(items, list) and isinstance(index, int | float) and index in range(len(items)):
        return object_at(items[int(index)])
    return {}


def is_file(path: Path) -> bool:
    """False also for a name that the system refuses."""
    try:
        return path.is_file()
    except OSError:
        return False


def _read_bytes(path: Path) -> bytes:
    if not is_file(path):
        raise ParseError("there is no such file; check the path")
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ParseError("the file is over the limit of 4 GB; split it")
        data = path.read_bytes()
    except OSError as error:
        raise ParseError(f"the file cannot be opened: {error.strerror}") from None
    refuse_lfs_pointer(data)
    return data


def _chunks(data: bytes) -> list[tuple[bytes, bytes]]:
    if len(data) < 12:
        raise damaged("it is cut short")
    version, end = struct.unpack_from("<II", data, 4)
    if version != 2:
        raise damaged(f"its version is {version}, and not 2")
    # Godot counts the header of a binary chunk even where it writes none.
    if end > len(data) + 8:
        raise damaged("it is cut short")
    end = min(end, len(data))
    chunks, start = [], 12
    while start + 8 <= end:
        length, kind = struct.unpack_from("<I4s", data, start)
        start += 8 + length
        if start > end:
            raise damaged("it is cut short")
        if length:
            chunks.append((kind, data[start - length : start]))
    return chunks
