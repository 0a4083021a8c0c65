"""The tile numbers of a layer, from each of Tiled's encodings.

Cells are counted before they are read, so that a layer past the limit is refused early, and data is
never unpacked past its layer's size.
"""

import json
import sys
import zlib
from array import array
from base64 import b64decode
from collections.abc import Sequence
from importlib import import_module
from typing import Any, NamedTuple

from ...errors import ParseError
from .records import Record

MAX_LAYER_CELLS = 25_000_000


class Block(NamedTuple):
    """A finite layer, or one chunk of an infinite one."""

    column: int
    row: int
    width: int
    gids: Sequence[int]
    line: int
    """Of its first row."""
    lines_per_row: int
    """1 where each row has a line of its own, and otherwise 0."""


def cell_count(layer: Record) -> int:
    """As the layer states it, before any cell is unpacked."""
    sizes = [_size(part) for part in _parts(layer)]
    if any(min(size) < 0 for size in sizes):
        raise ParseError("its size is negative")
    if (count := sum(width * height for width, height in sizes)) > MAX_LAYER_CELLS:
        raise ParseError(f"its {count:,} cells are over the limit of {MAX_LAYER_CELLS:,}")
    return count


def blocks_of(layer: Record) -> list[Block]:
    """Of a layer whose `cell_count` is accepted."""
    return [_block(part, layer, *_size(part)) for part in _parts(layer)]


def _parts(layer: Record) -> list[Record]:
    return layer.children("chunks") or [layer]


def _size(part: Record) -> tuple[int, int]:
    return part.integer("width"), part.integer("height")


def is_blank(layer: Record) -> bool:
    data = layer.fields.get("data")
    return not layer.children("chunks") and not (data.strip() if isinstance(data, str) else data)


def _block(part: Record, layer: Record, width: int, height: int) -> Block:
    data, encoding = part.fields.get("data", ""), layer.text("encoding").strip().lower()
    line, lines_per_row = part.integer("#data", part.line), 0
    if not isinstance(data, str):
        gids = _gids(data)
    elif encoding == "base64":
        gids = _unpacked(data, layer.text("compression").strip().lower(), width * height)
    elif encoding in ("csv", ""):
        rows = data.strip()
        gids = _gids(_split(rows.removesuffix(",")))
        if rows.count("\n") == height - 1:
            line, lines_per_row = line + data.count("\n", 0, data.find(rows[:1])), 1
    else:
        raise ParseError(f"the encoding {encoding!r:.40} is unknown")
    if len(gids) != width * height:
        amount = "more" if len(gids) > width * height else f"{len(gids):,}"
        raise ParseError(f"it should hold {width:,} by {height:,} cells, but holds {amount}")
    return Block(part.integer("x"), part.integer("y"), width, gids, line, lines_per_row)


def _split(text: str) -> list[Any]:
    try:
        return json.loads(f"[{text}]")  # Twice as quick as converting each.
    except (ValueError, RecursionError):
        return text.split(",")


def _gids(numbers: list[Any]) -> Sequence[int]:
    try:
        try:
            return array("I", numbers)
        except (TypeError, OverflowError):
            return array("I", map(_gid, numbers))
    except (TypeError, ValueError, OverflowError):
        raise ParseError("its cells must be whole numbers of 32 bits, between commas") from None


def _gid(value: Any) -> int:
    """Other programs write 1.0 or "1", and a flipped tile as a signed number."""
    if not (number := float(value)).is_integer():
        raise ValueError(value)
    return int(number) + 2**32 * (-(2**31) <= number < 0)


def _unpacked(text: str, compression: str, count: int) -> Sequence[int]:
    gids = array("I")
    try:
        data = b64decode("".join(text.split()), validate=True)
    except ValueError:
        raise ParseError("its cells are not valid base64") from None
    if compression:
        data = _decompressed(data, compression, (count + 1) * gids.itemsize)
    if len(data) % gids.itemsize:
        raise ParseError("its cells are cut short")
    gids.frombytes(data)
    if sys.byteorder == "big":
        gids.byteswap()
    return gids


def _decompressed(data: bytes, compression: str, limit: int) -> bytes:
    if compression in ("zlib", "gzip"):
        decompressor, failure = zlib.decompressobj(zlib.MAX_WBITS | 32), zlib.error  # Takes both.
    elif compression == "zstd" and sys.version_info >= (3, 14):
        zstd = import_module("compression.zstd")
        decompressor, failure = zstd.ZstdDecompressor(), zstd.ZstdError
    else:
        cause = "needs Python 3.14" if compression == "zstd" else "is unknown"
        remedy = "choose another Tile Layer Format in the map's properties"
        raise ParseError(f"the compression {compression!r:.40} {cause}; {remedy}")
    try:
        result = decompressor.decompress(data, limit)
    except failure as error:
        raise ParseError(f"its cells are damaged ({error})") from None
    if len(result) < limit and not decompressor.eof:
        raise ParseError("its cells are cut short")
    return result
