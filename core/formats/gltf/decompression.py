"""Putting plain data in the place of compressed data, which a decoder outside the core unpacks."""

from collections.abc import Mapping
from typing import NamedTuple, Protocol

from .accessors import parts_of
from .document import Document
from .schema import DRACO, MESHOPT

_VERTEX_BUFFER, _INDEX_BUFFER = 34962, 34963


class Unpacked(NamedTuple):
    """An accessor's elements, one straight after the other."""

    content: bytes
    elements: int


class Decoder(Protocol):
    def view(self, index: int) -> bytes:
        """Of a buffer view in meshopt's compression."""
        ...

    def primitive(self, mesh: int, index: int) -> Mapping[int, Unpacked]:
        """Of one in Draco's, by accessor."""
        ...


def compressions(document: Document) -> list[str]:
    holders = [it for mesh in document.all("meshes") for it in mesh["primitives"]]
    used = {
        name for it in (*holders, *document.all("bufferViews")) for name in it.get("extensions", ())
    }
    return [name for name in (DRACO, *MESHOPT) if name in used]


def unpack(document: Document, decoder: Decoder) -> None:
    """All is decoded first, so the document stays as it is if the decoder raises."""
    views, meshes = document.all("bufferViews"), document.all("meshes")
    plain_views = {
        index: decoder.view(index)
        for index, view in enumerate(views)
        if not view.get("extensions", {}).keys().isdisjoint(MESHOPT)
    }
    plain_primitives = [
        (primitive, decoder.primitive(number, index))
        for number, mesh in enumerate(meshes)
        for index, primitive in enumerate(mesh["primitives"])
        if DRACO in primitive.get("extensions", ())
    ]
    for index, content in plain_views.items():
        views[index].update(document.append_bytes(content))
    for primitive, accessors in plain_primitives:
        for index, unpacked in accessors.items():
            _store(document, index, unpacked, is_indices=index == primitive.get("indices"))
    buffers = document.all("buffers")
    while plain_views and not document.has_bytes(len(buffers) - 1):
        buffers.pop()  # It only stood for what a decoder fills.
    _drop_extensions(document)


def _store(document: Document, index: int, unpacked: Unpacked, is_indices: bool) -> None:
    content, elements = unpacked
    size, layout = (
        len(content) // elements,
        {"target": _INDEX_BUFFER if is_indices else _VERTEX_BUFFER},
    )
    if size % 4 and not is_indices:  # Each element of a vertex attribute starts at a multiple of 4.
        padding = bytes(-size % 4)
        content = b"".join(content[i : i + size] + padding for i in range(0, len(content), size))
        layout["byteStride"] = size + len(padding)
    accessor = document.all("accessors")[index]
    accessor.pop("byteOffset", None)
    view = document.add("bufferViews", document.append_bytes(content) | layout)
    accessor.update(bufferView=view, count=elements)
    if "min" in accessor or "max" in accessor:  # Draco rounds positions after these are stated.
        columns = parts_of(accessor)[0].read(document)
        accessor.update(min=list(map(min, columns)), max=list(map(max, columns)))


def _drop_extensions(document: Document) -> None:
    primitives = [it for mesh in document.all("meshes") for it in mesh["primitives"]]
    names = (DRACO, *MESHOPT)
    for holder in (*primitives, *document.all("bufferViews"), *document.all("buffers")):
        extensions = holder.pop("extensions", {})
        if others := {name: it for name, it in extensions.items() if name not in names}:
            holder["extensions"] = others
    for key in ("extensionsUsed", "extensionsRequired"):
        if kept := [name for name in document.root.pop(key, ()) if name not in names]:
            document.root[key] = kept
