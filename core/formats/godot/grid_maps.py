"""A GridMap's cells, and the shapes and meshes that its MeshLibrary gives them."""

import struct
from collections.abc import Iterator
from typing import NamedTuple

from ...errors import ParseError
from ...maths.linalg import IDENTITY, Matrix, Vec3, from_columns
from .resources import Fields, kept
from .tiles import packed_integers
from .transforms import matrix_of

# By a cell's orientation: where its x, y and z axes point. A small letter is a negative axis.
_ORIENTATIONS = [
    "XYZ",
    "YxZ",
    "xyZ",
    "yXZ",
    "XZy",
    "YZX",
    "xZY",
    "yZx",
    "Xyz",
    "YXz",
    "xYz",
    "yxz",
    "XzY",
    "Yzx",
    "xzy",
    "yzX",
    "zYX",
    "zxY",
    "zyx",
    "zXy",
    "ZyX",
    "ZXY",
    "ZYx",
    "Zxy",
]

Cell = tuple[int, int, int]


class Use(NamedTuple):
    """An item of the library, in one orientation."""

    item: int
    orientation: int


@kept
def cells_of(grid: Fields) -> dict[Use, list[Cell]]:
    data, document = grid.find("data")
    if not isinstance(data, dict | None):
        raise ParseError("'data' must be a dictionary")
    packed = packed_integers(Fields("", ((data or {}, document),)), "cells")
    if len(packed) % 12:
        raise ParseError("its cells are cut short")
    held = {(x, y, z): rest for x, y, z, rest in struct.iter_unpack("<hhh2xI", packed)}
    by_value: dict[int, list[Cell]] = {}
    for cell, value in held.items():
        by_value.setdefault(value & 0x1FFFFF, []).append(cell)
    return {Use(value & 0xFFFF, value >> 16): cells for value, cells in by_value.items()}


def centres_of(grid: Fields, cells: list[Cell]) -> list[Vec3]:
    """In the grid's own space."""
    width, height, depth = grid.vector_3d("cell_size", (2.0, 2.0, 2.0))
    u, v, w = (0.5 if grid.flag(f"cell_center_{axis}", True) else 0.0 for axis in "xyz")
    return [((x + u) * width, (y + v) * height, (z + w) * depth) for x, y, z in cells]


def turn_of(grid: Fields, use: Use) -> Matrix:
    """With the scale that all cells have."""
    if use.orientation >= len(_ORIENTATIONS):
        raise ParseError(f"a cell has the orientation {use.orientation}, and there are only 24")
    scale = float(grid.number("cell_scale", 1.0))
    return from_columns(
        [scale if letter == axis else -scale if letter == axis.lower() else 0.0 for axis in "XYZ"]
        for letter in _ORIENTATIONS[use.orientation]
    )


@kept
def items_of(library: Fields) -> set[int]:
    steps = (name.split("/") for name in library.names() if name.startswith("item/"))
    return {int(step[1]) for step in steps if step[1].isdecimal() and len(step[1]) < 9}


def shapes_of(library: Fields, item: int) -> Iterator[tuple[Fields, Matrix]]:
    listed, document = library.find(f"item/{item}/shapes")
    if not isinstance(listed, list | None):
        raise ParseError(f"'item/{item}/shapes' must be a list")
    listed = listed or []
    for index, reference in enumerate(listed[::2]):
        if reference is not None:
            has_place = 2 * index + 1 < len(listed)
            matrix = matrix_of(listed[2 * index + 1]) if has_place else IDENTITY
            yield document.resource(reference), matrix


def mesh_matrix(library: Fields, item: int) -> Matrix:
    stated = library.value(f"item/{item}/mesh_transform")
    return IDENTITY if stated is None else matrix_of(stated)
