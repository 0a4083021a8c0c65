"""Mirroring a layer of tiles by its cells' own flips."""

import struct
from base64 import b64encode

from ..resources import Fields
from .properties import Setting, Settings
from .shapes import UnfitError
from .sharing import source_of

_CELL = struct.Struct("<hhHHHH")
_HEADER = 2
_FLIP_H, _FLIP_V, _TRANSPOSED = 4096, 8192, 16384


def flipped_tiles(layer: Fields) -> Settings:
    """Along its own X, about its origin. Raises `UnfitError`."""
    data, tiles = layer.packed_bytes("tile_map_data"), layer.resource("tile_set")
    if len(data) <= _HEADER:
        return {}
    if tiles is None or tiles.integer("tile_shape") or (len(data) - _HEADER) % _CELL.size:
        raise UnfitError("only square tiles can be flipped")
    cells = list(_CELL.iter_unpack(data[_HEADER:]))
    for source, column, row, alternative in {cell[2:] for cell in cells}:
        atlas = tiles.resource(f"sources/{source}")
        if atlas and atlas.type != "TileSetAtlasSource":
            raise UnfitError("its tiles place scenes, which cannot be flipped")
        prefix = f"{column}:{row}/{alternative & ~(_FLIP_H | _FLIP_V | _TRANSPOSED)}/"
        across, down = atlas.vector(f"{prefix}texture_origin") if atlas else (0, 0)
        if across or (down and alternative & _TRANSPOSED):
            raise UnfitError("a tile's picture is off its cell, and would not follow a flip")
    flipped = (_CELL.pack(-1 - x, y, *tile, flags ^ _FLIP_H) for x, y, *tile, flags in cells)
    new = data[:_HEADER] + b"".join(flipped)
    old, _ = source_of(layer, "tile_map_data") or ("", None)
    listed = f'"{b64encode(new).decode()}"' if '"' in old else ", ".join(map(str, new))
    return {"tile_map_data": Setting(f"PackedByteArray({listed})")}
