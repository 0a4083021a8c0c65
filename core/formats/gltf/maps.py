"""What a change of axes does to each kind of number in an accessor."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import repeat
from math import hypot
from operator import mul
from typing import Any

from ...maths.linalg import IDENTITY, Matrix, chain, transpose
from .accessors import Columns
from .schema import damaged

TRIANGLES, STRIP, FAN = 4, 5, 6


@dataclass(frozen=True)
class Affine:
    """Multiplies each element by a square matrix, and adds an offset."""

    rows: Matrix
    offset: tuple[float, ...] = ()
    spline: bool = False
    """Each value lies between its two tangents, which take no offset."""

    @property
    def kind(self) -> str:
        return f"VEC{len(self.rows)}"

    @property
    def is_identity(self) -> bool:
        size = len(self.rows)
        return not any(self.offset) and self.rows == tuple(row[:size] for row in IDENTITY[:size])

    def for_splines(self) -> "Affine":
        return replace(self, spline=True) if any(self.offset) else self

    def of_one(self, element: Sequence[float]) -> list[float]:
        shifts = zip(self.rows, self.offset or repeat(0.0), strict=False)
        return [sum(map(mul, row, element)) + shift for row, shift in shifts]

    def __call__(self, columns: Columns) -> Columns:
        result = [_combined(row, columns) for row in self.rows]
        values = slice(1, None, 3) if self.spline else slice(None)
        for axis, shift in enumerate(self.offset):
            if shift:
                result[axis] = moved = list(result[axis])
                moved[values] = [value + shift for value in moved[values]]
        return result


def vector_map(matrix: Matrix) -> Affine:
    return Affine(tuple(row[:3] for row in matrix[:3]))


def point_map(matrix: Matrix) -> Affine:
    return Affine(vector_map(matrix).rows, tuple(row[3] for row in matrix[:3]))


def _combined(factors: Sequence[float], columns: Columns) -> Sequence[Any]:
    """A flip is the usual case: it costs one pass over one column, and rounds nothing."""
    total = None
    for factor, column in zip(factors, columns, strict=True):
        if factor and total is None:
            total = column if factor == 1 else [factor * value for value in column]
        elif factor and total is not None:
            total = [so_far + factor * value for so_far, value in zip(total, column, strict=True)]
    return [0.0] * len(columns[0]) if total is None else total


@dataclass(frozen=True)
class Directions:
    """Normals and tangents, which keep their length."""

    linear: Affine
    side: float = 0.0
    """For tangents, the factor of the fourth number, which tells where the bitangent lies."""
    weights: tuple[float, ...] | None = None
    """For the offsets of a morph target: the factors that kept their base's length."""

    @property
    def kind(self) -> str:
        return "VEC4" if self.side else "VEC3"

    def weights_for(self, columns: Columns) -> tuple[float, ...]:
        lengths = zip(map(hypot, *columns[:3]), map(hypot, *self.linear(columns[:3])), strict=True)
        return tuple(before / after if after else 1.0 for before, after in lengths)

    def __call__(self, columns: Columns) -> Columns:
        weights = self.weights or self.weights_for(columns)
        if len(weights) != len(columns[0]):
            raise damaged("a morph target is not as long as its mesh")
        result: Columns = [
            [value * weight for value, weight in zip(column, weights, strict=True)]
            for column in self.linear(columns[:3])
        ]
        return result + [[self.side * value for value in column] for column in columns[3:]]


@dataclass(frozen=True)
class Rewinding:
    """The same triangles, each with its corners in the other order."""

    mode: int
    kind = "SCALAR"

    def __call__(self, columns: Columns) -> Columns:
        (order,) = columns
        if not isinstance(order, array) or order.typecode not in "BHI":
            raise damaged("the indices of a mesh are not whole numbers")
        if self.mode == FAN:
            return [order[:1] + order[:0:-1]]
        if self.mode == STRIP:
            # Triangles alternate, so one with no area at the start flips all that follow. Read
            # backwards, a strip flips only if their number is odd.
            if len(order) > 3 and order[0] == order[1]:
                return [order[1:]]
            return [order[::-1] if len(order) % 2 else order[:1] + order]
        end = len(order) - len(order) % 3
        order[1:end:3], order[2:end:3] = order[2:end:3], order[1:end:3]
        return [order]


@dataclass(frozen=True)
class Rebinding:
    """Inverse bind matrices, for joints and a mesh whose axes have changed."""

    joints: tuple[Matrix, ...]
    mesh: Matrix
    kind = "MAT4"

    def __call__(self, columns: Columns) -> Columns:
        elements = list(zip(*columns, strict=True))
        if len(elements) < len(self.joints):
            raise damaged("a skin has fewer bind matrices than joints")
        for index, joint in enumerate(self.joints):
            elements[index] = column_major(
                chain(joint, from_column_major(elements[index]), self.mesh)
            )
        return list(zip(*elements, strict=True))


def from_column_major(numbers: Sequence[float]) -> Matrix:
    return (*(tuple(map(float, numbers[row::4])) for row in range(3)), IDENTITY[3])


def column_major(matrix: Matrix) -> tuple[float, ...]:
    return tuple(value + 0.0 for column in transpose(matrix) for value in column)
