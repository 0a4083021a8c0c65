"""Seeded levels for the benchmarks, as plain lists."""

from math import cos, isqrt, sin, tau
from random import Random

RectNumbers = tuple[float, float, float, float, float]
"""x, y, width, height and angle."""
Ring = list[tuple[float, float]]


def _displaced(places: list[tuple[int, int]]) -> list[RectNumbers]:
    rng = Random(1)
    shifts = (
        (rng.uniform(0.1, 0.4), rng.uniform(0.1, 0.4)) if rng.random() < 0.01 else (0, 0)
        for _ in places
    )
    return [
        (float(x + dx), float(y + dy), 1.0, 1.0, 0.0)
        for (x, y), (dx, dy) in zip(places, shifts, strict=True)
    ]


def tiles(count: int) -> list[RectNumbers]:
    """Abutting, with 1% displaced."""
    return _displaced([divmod(index, isqrt(count)) for index in range(count)])


def turned_rects(count: int) -> list[RectNumbers]:
    """Turned, and dense enough for about one overlap to two rects."""
    rng, side = Random(2), 2.6 * count**0.5
    return [
        (
            rng.uniform(0, side),
            rng.uniform(0, side),
            rng.uniform(0.5, 2),
            rng.uniform(0.5, 2),
            rng.uniform(0, tau),
        )
        for _ in range(count)
    ]


def long_row(count: int) -> list[RectNumbers]:
    return _displaced([(index, 0) for index in range(count)])


def tall_column(count: int) -> list[RectNumbers]:
    return _displaced([(0, index) for index in range(count)])


def far_clusters(count: int) -> list[RectNumbers]:
    return [
        (x + 1e6 * k, y + 3e6 * (k % 4), *rest)
        for k in range(10)
        for x, y, *rest in tiles(count // 10)
    ]


def tiles_under_one_huge_rect(count: int) -> list[RectNumbers]:
    return [*tiles(count), (0.25, 0.25, isqrt(count), 1e6, 0.0)]


def _outline(count: int, x: float, waves: int) -> Ring:
    turns = (tau * step / count for step in range(count))
    return [(x + (r := 10 + sin(waves * turn)) * cos(turn), r * sin(turn)) for turn in turns]


def wavy_outlines(vertices: int) -> list[Ring]:
    return [_outline(vertices, 0, 17), _outline(vertices, 12, 23)]


def round_outlines(vertices: int) -> list[Ring]:
    return [_outline(vertices, 0, 0), _outline(vertices, 12, 0)]


LAYOUTS = (tiles, turned_rects, long_row, tall_column, far_clusters, tiles_under_one_huge_rect)
