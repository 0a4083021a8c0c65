"""Single calls of the maths, beside the textbook formulas in plain Python, which check nothing."""

from collections.abc import Callable, Iterator, Sequence
from itertools import starmap
from math import sqrt
from random import Random
from typing import Any

import numpy as np
from peers import Row, versus

from spirit_level.core import (
    compose,
    decompose,
    householder,
    point_in_triangle,
    points_in_triangle,
    reflect_pose,
)

_ROUNDS = 25


def textbook_point_in_triangle(p: Any, a: Any, b: Any, c: Any) -> bool:
    """Ericson's barycentric coordinates, from five dot products."""
    x0, y0 = b[0] - a[0], b[1] - a[1]
    x1, y1 = c[0] - a[0], c[1] - a[1]
    x2, y2 = p[0] - a[0], p[1] - a[1]
    d00, d01, d11 = x0 * x0 + y0 * y0, x0 * x1 + y0 * y1, x1 * x1 + y1 * y1
    d20, d21 = x2 * x0 + y2 * y0, x2 * x1 + y2 * y1
    denominator = d00 * d11 - d01 * d01
    v = (d11 * d20 - d01 * d21) / denominator
    w = (d00 * d21 - d01 * d20) / denominator
    return v >= 0 and w >= 0 and v + w <= 1


def textbook_decompose(m: Any) -> tuple[Any, Any, Any]:
    """Column lengths, and Shoemake's quaternion. It knows neither mirrors nor shear."""
    scale = [sqrt(m[0][i] ** 2 + m[1][i] ** 2 + m[2][i] ** 2) for i in range(3)]
    r = [[row[i] / scale[i] for i in range(3)] for row in m[:3]]
    trace = r[0][0] + r[1][1] + r[2][2]
    if trace > 0:
        s = 2 * sqrt(1 + trace)
        turn = [s / 4, (r[2][1] - r[1][2]) / s, (r[0][2] - r[2][0]) / s, (r[1][0] - r[0][1]) / s]
    else:
        i = 1 if r[1][1] > r[0][0] else 0
        i = 2 if r[2][2] > r[i][i] else i
        j, k = (i + 1) % 3, (i + 2) % 3
        s = 2 * sqrt(1 + r[i][i] - r[j][j] - r[k][k])
        turn = [(r[k][j] - r[j][k]) / s, 0.0, 0.0, 0.0]
        turn[1 + i] = s / 4
        turn[1 + j] = (r[j][i] + r[i][j]) / s
        turn[1 + k] = (r[k][i] + r[i][k]) / s
    return (m[0][3], m[1][3], m[2][3]), turn, scale


def textbook_product(a: Any, b: Any) -> Any:
    return [[sum(a[i][k] * b[k][j] for k in range(4)) for j in range(4)] for i in range(4)]


def _for_each(call: Callable[..., Any], inputs: Sequence[Any]) -> Callable[[], list[Any]]:
    return lambda: list(starmap(call, inputs))


def _same_parts(ours: list[Any], theirs: list[Any]) -> bool:
    return np.allclose([compose(*parts[:3]) for parts in ours], [compose(*p) for p in theirs])


def _same_but_for_x(ours: list[Any], theirs: list[Any]) -> bool:
    return np.allclose(ours, np.array(theirs) * (-1, 1, 1, 1))


def calls() -> Iterator[Row]:
    rng = Random(1)

    def vector(size: int = 3) -> tuple[float, ...]:
        return tuple(rng.gauss(0, 1) for _ in range(size))

    corners = [[vector(2) for _ in "pabc"] for _ in range(10_000)]
    tests = (_for_each(test, corners) for test in (point_in_triangle, textbook_point_in_triangle))
    yield (
        "`point_in_triangle`, against the textbook formula",
        versus(*tests, _ROUNDS, calls=len(corners)),
    )
    poses = [
        (compose(vector(), vector(4), [rng.uniform(0.5, 2) for _ in "xyz"]),) for _ in range(1000)
    ]
    splits = (_for_each(split, poses) for split in (decompose, textbook_decompose))
    yield (
        "`decompose`, against the textbook formula",
        versus(*splits, _ROUNDS, same=_same_parts, calls=len(poses)),
    )
    planes = [(pose, vector(), vector()) for (pose,) in poses]
    ours = _for_each(reflect_pose, planes)
    peer = _for_each(textbook_product, [(householder(*plane), pose) for pose, *plane in planes])
    yield (
        "`reflect_pose`, against one 4×4 product",
        versus(ours, peer, _ROUNDS, same=_same_but_for_x, calls=len(poses)),
    )


def triangles() -> Iterator[Row]:
    import bpy  # noqa: F401  (It brings mathutils.)
    from mathutils import Vector
    from mathutils.geometry import intersect_point_tri_2d

    rng, corners = Random(1), ((0.1, 0.1), (0.9, 0.2), (0.4, 0.95))
    points = [(rng.random(), rng.random()) for _ in range(100_000)]
    a, b, c = map(Vector, corners)
    yield (
        "`points_in_triangle` on 100,000 points, against a loop over `mathutils`",
        versus(
            lambda: points_in_triangle(points, *corners),
            lambda: [intersect_point_tri_2d(p, a, b, c) != 0 for p in points],
            15,
        ),
    )
