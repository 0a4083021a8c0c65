"""What the tile maps of Godot 3 and 4 have in common."""

import struct
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, NamedTuple

from ...errors import ParseError
from ...flat.outline.placing import Affine
from ...flat.predicates import Vec2
from ...flat.shapes import Shape
from ...scene.physics import Physics
from .resources import Fields, Link

Cells = Mapping[tuple[int, int], Any]
"""What each column and row holds, in a form that its layer's `tile` takes."""


class TileShape(NamedTuple):
    shape: Callable[[], Shape | None]
    """Made on demand, so that one that fails costs only itself."""
    transform: Affine
    """From the shape to its cell's origin."""
    physics: Physics
    one_way: Affine | None
    """Within the layer, the transform whose y axis is the direction that it stops."""


class Tile(NamedTuple):
    name: str
    shapes: Sequence[TileShape] = ()
    scene: tuple[Link, Affine] | None = None
    exists: bool = True


class TileLayer(NamedTuple):
    name: str
    """Empty where the node is the layer."""
    cells: Cells
    origin: Callable[[int, int], Vec2]
    tile: Callable[[Any], Tile]


def cells_in(data: bytes, layout: str) -> dict[tuple[int, int], Hashable]:
    """Each record is a column, a row, and then the fields of `layout`."""
    try:
        places = struct.iter_unpack(f"<hh{struct.calcsize(f'<{layout}')}x", data)
        return dict(zip(places, struct.iter_unpack(f"<4x{layout}", data), strict=True))
    except struct.error:
        raise ParseError("its cells are cut short") from None


def packed_integers(node: Fields, key: str) -> bytes:
    numbers = node.numbers(key)
    return struct.pack(f"<{len(numbers)}I", *(int(number) % 2**32 for number in numbers))
