"""A level's symmetry: the transforms that take its source to each of its other parts."""

from collections.abc import Set
from functools import partial
from math import cos, sin, tau
from typing import NamedTuple

from ..errors import GeometryError
from .linalg import (
    IDENTITY,
    Matrix,
    Vec3,
    VectorLike,
    as_vec3,
    chain,
    cross,
    from_columns,
    inverse,
    normalized,
    transform_point,
    translation_matrix,
)
from .reflection import householder

MAX_PARTS = 64
_PARALLEL = 1e-6


class Symmetry(NamedTuple):
    transforms: tuple[Matrix, ...]
    """One for each turn. Turn 0 is the source, and has the identity."""
    normals: tuple[Vec3, ...]
    """Of the mirror planes: one, two for quadrants, and none for a rotation."""
    axis: Vec3
    point: Vec3

    @property
    def turns(self) -> range:
        """But for the source's."""
        return range(1, len(self.transforms))

    def mirrors(self, turn: int) -> bool:
        return 0 < turn <= len(self.normals)

    def product(self, first: int, second: int) -> int:
        return first ^ second if self.normals else (first + second) % len(self.transforms)

    def undoing(self, turn: int) -> int:
        return turn if self.normals else -turn % len(self.transforms)

    def in_axes(self, change: Matrix) -> "Symmetry":
        """The same, for a level whose axes are turned by this matrix."""
        back, turned = inverse(change), partial(transform_point, change)
        transforms = (chain(change, matrix, back) for matrix in self.transforms[1:])
        normals = tuple(map(turned, self.normals))
        return Symmetry((IDENTITY, *transforms), normals, turned(self.axis), turned(self.point))

    def products_of(self, turns: Set[int]) -> set[int]:
        """All that these lead to, one after another. What they do not move, none of those does."""
        found = [0]
        for turn in found:
            found += {self.product(turn, other) for other in turns}.difference(found)
        return set(found)

    def first_alike(self, turn: int, idle: Set[int]) -> int:
        """The earliest turn with the same image of an object that the `idle` turns do not move."""
        return min(self.product(turn, other) for other in (0, *idle))


def symmetry_of(
    kind: str, count: int, normal: VectorLike, axis: VectorLike, point: VectorLike
) -> Symmetry:
    """`kind` is MIRROR or ROTATION, and `count` includes the source."""
    center = as_vec3(point, "the symmetry's point")
    if kind == "ROTATION":
        if not 2 <= count <= MAX_PARTS:
            raise GeometryError(f"a rotation has 2 to {MAX_PARTS} parts, not {count}")
        line = _direction(axis, "axis")
        turns = (_rotation(line, center, turn / count) for turn in range(1, count))
        return Symmetry((IDENTITY, *turns), (), line, center)
    if count not in (2, 4):
        raise GeometryError(f"a mirror has 2 parts, or 4 for quadrants, not {count}")
    first, mirror = _direction(normal, "normal"), householder(normal, center)
    if count == 2:
        return Symmetry((IDENTITY, mirror), (first,), (0.0, 0.0, 0.0), center)
    across = cross(_direction(axis, "axis"), first)
    if max(map(abs, across)) < _PARALLEL:
        raise GeometryError("the axis lies along the normal, so the two name no second plane")
    second, other = normalized(across), householder(across, center)
    transforms = IDENTITY, mirror, other, chain(mirror, other)
    return Symmetry(transforms, (first, second), cross(first, second), center)


def _direction(vector: VectorLike, what: str) -> Vec3:
    values = as_vec3(vector, f"the symmetry's {what}")
    largest = max(map(abs, values))
    if not largest:
        raise GeometryError(f"the symmetry's {what} is zero, so it has no direction")
    return normalized([value / largest for value in values])


def _rotation(axis: Vec3, point: Vec3, share: float) -> Matrix:
    # Rounded, so that quarter turns are exact.
    c, s = (round(f(tau * share), 15) + 0.0 for f in (cos, sin))
    columns = [
        [
            c * e + s * t + (1 - c) * along * a
            for e, t, a in zip(unit, cross(axis, unit), axis, strict=True)
        ]
        for unit, along in zip((row[:3] for row in IDENTITY[:3]), axis, strict=True)
    ]
    return chain(from_columns(columns, point), translation_matrix([-value for value in point]))
