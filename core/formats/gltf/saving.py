"""Writing a document, with the files that it names, whole or not at all."""

import filecmp
import json
import os
import shutil
import struct
from base64 import b64encode
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path
from urllib.parse import quote

from ...errors import ParseError, SpiritLevelError
from ..output_files import replacing
from .document import (
    BINARY_CHUNK,
    JSON_CHUNK,
    MAGIC,
    MAX_BYTES,
    Document,
    Json,
    is_file,
    read_document,
)

_IMAGE_TYPES = {
    b"\x89PNG": "image/png",
    b"\xff\xd8": "image/jpeg",
    b"RIFF": "image/webp",
    b"\xabKTX": "image/ktx2",
}


def save_document(document: Document, path: Path) -> None:
    """Its references then hold for `path`, so it can be saved only once."""
    binary = path.suffix.lower() == ".glb"
    if document.other_chunks and not binary:
        raise SpiritLevelError("it has extra chunks that only a .glb can hold; write a .glb")
    if binary and document.path.suffix.lower() != ".glb":
        _pack(document)
    has_chunk = binary and bool(document.all("buffers")) and document.has_bytes(0)
    chunks = [(BINARY_CHUNK, document.bytes_of(0))] if has_chunk else []
    buffers = _place_buffers(document, path, has_chunk)
    linked = _place_linked_files(document, path.parent)
    # The stack moves the last file into place first, so the main one never names a missing file.
    with ExitStack() as pending:
        main = pending.enter_context(replacing(path))
        if binary:
            _write_glb(main, [(JSON_CHUNK, _text(document, None)), *chunks, *document.other_chunks])
        else:
            main.write_bytes(_text(document, 2) + b"\n")
        for target, content in buffers.items():
            pending.enter_context(replacing(target)).write_bytes(content)
        for target, source in linked.items():
            shutil.copyfile(source, pending.enter_context(replacing(target)))


def _text(document: Document, indent: int | None) -> bytes:
    separators = (",", ": " if indent else ":")
    text = json.dumps(document.root, ensure_ascii=False, indent=indent, separators=separators)
    return text.encode("utf-8", "backslashreplace")  # A lone surrogate gets its JSON escape back.


def _write_glb(path: Path, chunks: list[tuple[bytes, bytes | bytearray]]) -> None:
    length = 12 + sum(8 + len(data) + -len(data) % 4 for _, data in chunks)
    if length > MAX_BYTES:
        raise SpiritLevelError("the result is over the 4 GB that a .glb holds; write a .gltf")
    with path.open("wb") as file:
        file.write(struct.pack("<4sII", MAGIC, 2, length))
        for kind, data in chunks:
            padding = (b" " if kind == JSON_CHUNK else b"\0") * (-len(data) % 4)
            file.writelines((struct.pack("<I4s", len(data) + len(padding), kind), data, padding))


def _pack(document: Document) -> None:
    """Whoever turns a .gltf into a .glb expects one file."""
    buffers, views = document.all("buffers"), document.all("bufferViews")
    # An extension may hold a buffer's number, which must then stay as it is.
    if len(buffers) > 1 and not any("extensions" in item for item in (*buffers, *views)):
        contents = [document.bytes_of(index) for index in range(len(buffers))]
        starts = [0, *(document.append_bytes(data)["byteOffset"] for data in contents[1:])]
        for view in filter(lambda view: view["buffer"], views):
            view.update(buffer=0, byteOffset=view.get("byteOffset", 0) + starts[view["buffer"]])
        del buffers[1:]
    for image in filter(lambda image: "uri" in image, document.all("images")):
        try:
            data = document.fetch(image["uri"])
        except ParseError:
            continue  # The reference to an absent image stays.
        if kind := next((v for magic, v in _IMAGE_TYPES.items() if data.startswith(magic)), None):
            del image["uri"]
            image["mimeType"] = kind
            image["bufferView"] = document.add("bufferViews", document.append_bytes(data))


def _place_buffers(document: Document, path: Path, has_chunk: bool) -> dict[Path, bytearray]:
    files, names = {}, _buffer_files(document, path)
    for index, buffer in enumerate(document.all("buffers")):
        if not document.has_bytes(index):
            continue
        content = document.bytes_of(index)
        if has_chunk and index == 0:
            buffer.pop("uri", None)
        elif buffer.get("uri", "").startswith("data:"):
            media_type = buffer["uri"].partition(",")[0].removesuffix(";base64")
            buffer["uri"] = f"{media_type};base64,{b64encode(content).decode()}"
        else:
            files[target := next(names)] = content
            buffer["uri"] = quote(os.fsencode(target.name))
    return files


def _buffer_files(document: Document, path: Path) -> Iterator[Path]:
    """Names after the output's. A file is replaced only if it is the earlier output's own."""
    replaceable = set()
    with suppress(ParseError):
        replaceable = _files_of_buffers(read_document(path))
    if path.resolve() != document.path.resolve():
        with suppress(ParseError):
            replaceable -= _files_of_buffers(read_document(document.path))
    for number in count():
        file = path.with_name(f"{path.stem}_{number}.bin" if number else f"{path.stem}.bin")
        if not file.exists() or file.resolve() in replaceable:
            yield file


def _files_of_buffers(document: Document) -> set[Path]:
    files = (document.file_of(buffer.get("uri", "")) for buffer in document.all("buffers"))
    return {file.resolve() for file in files if file and is_file(file)}


def _links(value: object) -> Iterator[Json]:
    """The objects with a `uri`, as extensions have for sounds and light profiles."""
    if isinstance(value, dict):
        if isinstance(value.get("uri"), str):
            yield value
        value = list(value.values())
    for item in value if isinstance(value, list) else ():
        yield from _links(item)


def _place_linked_files(document: Document, folder: Path) -> dict[Path, Path]:
    """The files to copy, by target. A link that cannot keep its address gets one to its file."""
    copies = {}
    for link in _links([document.all("images"), document.root.get("extensions")]):
        source = document.file_of(link["uri"])
        if source is None or not is_file(source):
            continue
        relative = Path(os.path.relpath(source, document.path.parent))
        target = folder / relative
        if is_file(target) and filecmp.cmp(source, target, shallow=False):
            continue
        if ".." not in relative.parts and not target.exists():
            copies[target] = source
            continue
        try:
            way_back = Path(os.path.relpath(source.resolve(), folder.resolve()))
            link["uri"] = quote(os.fsencode(way_back.as_posix()))
        except ValueError:  # On Windows, no relative path leads to another drive.
            link["uri"] = source.resolve().as_uri()
    return copies
