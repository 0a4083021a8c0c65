import math
import random
from fractions import Fraction

import pytest

from spirit_level.core import GeometryError, barycentric, point_in_triangle, points_in_triangle

METHODS = ["barycentric", "same_side"]


def exactly_inside(*points):
    p, a, b, c = [tuple(map(Fraction, point)) for point in points]
    edges = (a, b), (b, c), (c, a)
    sides = [(v[0] - u[0]) * (p[1] - u[1]) - (v[1] - u[1]) * (p[0] - u[0]) for u, v in edges]
    if any(sides):
        return min(sides) >= 0 or max(sides) <= 0
    return min(a, b, c) <= p <= max(a, b, c)


def hard_cases(rng, scale, offset):
    for _ in range(60):
        a, b, c = [(offset + rng.random() * scale, offset + rng.random() * scale) for _ in "abc"]
        if rng.random() < 0.3:
            c = ((a[0] + b[0]) / 2, (a[1] + b[1]) / 2)
        points = [a, b, c, (offset + rng.random() * scale, offset + rng.random() * scale)]
        for u, v in ((a, b), (b, c), (c, a)):
            share = rng.uniform(-0.2, 1.2)
            x, y = u[0] + (v[0] - u[0]) * share, u[1] + (v[1] - u[1]) * share
            points += [(x, y), (math.nextafter(x, math.inf), y), (x, math.nextafter(y, -math.inf))]
        yield points, (a, b, c)


@pytest.mark.parametrize(
    ("scale", "offset"), [(1, 0), (1, 1e9), (1e-170, 0), (1e160, 0), (1e-3, -5)]
)
def test_all_routes_are_exact_beside_edges(scale, offset):
    for points, triangle in hard_cases(random.Random(3), scale, offset):
        expected = [exactly_inside(point, *triangle) for point in points]
        assert points_in_triangle(points, *triangle) == expected
        for method in METHODS:
            assert [point_in_triangle(p, *triangle, method=method) for p in points] == expected


def test_all_routes_are_exact_on_a_grid_with_flat_triangles():
    rng = random.Random(4)
    points = [(x, y) for x in range(4) for y in range(4)]
    for _ in range(300):
        triangle = rng.choices(points, k=3)
        expected = [exactly_inside(point, *triangle) for point in points]
        assert points_in_triangle(iter(points), *triangle) == expected
        for method in METHODS:
            assert [point_in_triangle(p, *triangle, method) for p in points] == expected


@pytest.mark.parametrize("method", METHODS)
def test_a_flat_triangle_holds_no_far_point(method):
    assert not point_in_triangle((5, 0), (0, 0), (1, 0), (2, 0), method)
    assert not point_in_triangle((5, 7), (0, 0), (0, 0), (0, 0), method)
    assert point_in_triangle((1.5, 0), (0, 0), (1, 0), (2, 0), method)


def test_3d_points_count_where_they_fall_on_the_plane():
    upright = (0, 0, 0), (2, 0, 0), (0, 0, 2)
    assert points_in_triangle([(0.5, 0, 0.5), (0.5, 3, 0.5), (2, 0, 2)], *upright) == [
        True,
        True,
        False,
    ]


def test_weights_rebuild_the_point():
    assert barycentric((1, 2), (0, 0), (4, 0), (0, 4)) == (0.25, 0.25, 0.5)
    with pytest.raises(GeometryError, match="flat"):
        barycentric((1, 0), (0, 0), (1, 0), (2, 0))


@pytest.mark.parametrize("bad", [math.nan, math.inf, -math.inf])
def test_non_finite_points_are_refused(bad):
    triangle = (0, 0), (1, 0), (0, 1)
    for point in ((bad, 0.2), (0.2, bad)):
        for method in METHODS:
            with pytest.raises(GeometryError):
                point_in_triangle(point, *triangle, method)
        with pytest.raises(GeometryError):
            points_in_triangle([(0, 0), point], *triangle)
