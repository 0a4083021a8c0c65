"""An accessor's numbers, as one column for each component, in any layout of the buffers."""

from array import array
from collections.abc import Sequence
from typing import Any, NamedTuple

from ...errors import ParseError
from .document import Document, Json, NeedsBlenderError
from .schema import COMPONENT_CODES, WIDTHS, damaged

Columns = list[Sequence[Any]]

FLOAT = 5126
# Zeros take no room in the file. Real ones belong to a mesh, and so are fewer than its bytes.
_FREE_ZEROS = 100_000
_NORMALIZED_ONES = {"b": 127, "B": 255, "h": 32767, "H": 65535}


class Span(NamedTuple):
    """Where the elements of an accessor, or of a sparse part of one, lie in a buffer."""

    buffer: int
    start: int
    stride: int
    size: int
    """Of one element."""
    elements: int

    @property
    def end(self) -> int:
        return self.start + self.stride * (self.elements - 1) + self.size

    def overlaps(self, other: "Span") -> bool:
        if self.start >= other.end or other.start >= self.end:
            return False
        shift = (other.start - self.start) % self.stride
        interleaved = self.size <= shift <= self.stride - other.size
        return self.stride != other.stride or not interleaved


class Part(NamedTuple):
    """One run of elements: an accessor's own, or its sparse indices or values."""

    record: Json
    """What holds its `bufferView` and `byteOffset`."""
    code: str
    """The type of a component, as `array` names it."""
    width: int
    elements: int

    def span(self, document: Document) -> Span:
        view = document.all("bufferViews")[self.record["bufferView"]]
        size = array(self.code).itemsize * self.width
        start = view.get("byteOffset", 0) + self.record.get("byteOffset", 0)
        return Span(view["buffer"], start, view.get("byteStride") or size, size, self.elements)

    def read(self, document: Document) -> list[array]:
        if "bufferView" not in self.record:
            if self.elements > (limit := max(_FREE_ZEROS, document.stored_bytes // 4)):
                raise ParseError(f"an accessor of zeros is longer than the limit of {limit:,}")
            return [array(self.code, [0]) * self.elements for _ in range(self.width)]
        block, step = self._block(document)
        return [block[component::step] for component in range(self.width)]

    def overwrite(self, document: Document, columns: list[array]) -> None:
        block, step = self._block(document)
        for component, column in enumerate(columns):
            block[component::step] = column
        span = self.span(document)
        document.bytes_of(span.buffer)[span.start : span.end] = block.tobytes()

    def _block(self, document: Document) -> tuple[array, int]:
        """All numbers from its first to its last, and the step from one element to the next."""
        number = self.record["bufferView"]
        view, span = document.all("bufferViews")[number], self.span(document)
        for name in view.get("extensions", ()):
            if "meshopt" in name or name in document.root.get("extensionsRequired", ()):
                raise NeedsBlenderError(f"its data is stored with {name}")
        content, block = document.bytes_of(span.buffer), array(self.code)
        if span.stride < span.size or span.stride % block.itemsize:
            raise damaged(f"the stride of buffer view {number} does not fit its accessor")
        if not span.end <= view.get("byteOffset", 0) + view["byteLength"] <= len(content):
            raise damaged(f"the data of buffer view {number} is cut short")
        block.frombytes(content[span.start : span.end])
        return block, span.stride // block.itemsize


def parts_of(accessor: Json) -> list[Part]:
    """Its own run, and then its sparse indices and values if it has them."""
    code, width = COMPONENT_CODES[accessor["componentType"]], WIDTHS[accessor["type"]]
    parts = [Part(accessor, code, width, accessor["count"])]
    if sparse := accessor.get("sparse"):
        indices = sparse["indices"]
        parts.append(Part(indices, COMPONENT_CODES[indices["componentType"]], 1, sparse["count"]))
        parts.append(Part(sparse["values"], code, width, sparse["count"]))
    return parts


def read_columns(document: Document, index: int, kind: str) -> Columns:
    """With sparse values put in, and normalized integers as the fractions that they mean."""
    accessor = document.all("accessors")[index]
    own, *sparse = parts = parts_of(accessor)
    if accessor["type"] != kind:
        raise damaged(f"accessor {index} is {accessor['type']} where {kind} is needed")
    if not all(part.elements for part in parts):
        raise damaged(f"accessor {index} is empty")
    columns = own.read(document)
    if sparse:
        (places,), values = (part.read(document) for part in sparse)
        if max(places) >= own.elements:
            raise damaged(f"a sparse index of accessor {index} is out of range")
        for column, replacements in zip(columns, values, strict=True):
            for place, value in zip(places, replacements, strict=True):
                column[place] = value
    if (one := one_of(accessor)) != 1:
        return [[max(value / one, -1.0) for value in column] for column in columns]
    return list(columns)


def one_of(accessor: Json) -> int:
    """The stored number that stands for 1."""
    code = COMPONENT_CODES[accessor["componentType"]]
    return _NORMALIZED_ONES.get(code, 1) if accessor.get("normalized") else 1


def encoded(accessor: Json, columns: Columns) -> list[array]:
    """In the accessor's own type where that holds them exactly, and otherwise as floats."""
    code = COMPONENT_CODES[accessor["componentType"]]
    if code != "f":
        try:
            return [_integers(code, column, one_of(accessor)) for column in columns]
        except (OverflowError, ValueError):
            pass
    return [array("f", column) for column in columns]


def _integers(code: str, column: Sequence[Any], one: int) -> array:
    if isinstance(column, array) and column.typecode == code:
        return column
    whole = array(code, [round(value * one) for value in column])
    if any(abs(value * one - kept) > 1e-6 for value, kept in zip(column, whole, strict=True)):
        raise ValueError
    return whole


def packed(columns: list[array], aligned: bool = False) -> tuple[bytes, int]:
    """The bytes and their stride. Each element of a vertex attribute must be `aligned` to 4."""
    size = columns[0].itemsize
    step = len(columns) + (-len(columns) * size % 4 // size if aligned else 0)
    block = array(columns[0].typecode, [0]) * (step * len(columns[0]))
    for component, column in enumerate(columns):
        block[component::step] = column
    return block.tobytes(), step * size


def add_accessor(document: Document, kind: str, columns: list[array], **view: int) -> int:
    component = next(key for key, code in COMPONENT_CODES.items() if code == columns[0].typecode)
    shown = document.add("bufferViews", document.append_bytes(packed(columns)[0]) | view)
    return document.add(
        "accessors",
        {"bufferView": shown, "componentType": component, "count": len(columns[0]), "type": kind},
    )
