"""Merging and cutting, judged by shapely. OUTLINE_ROUNDS=50 tries fifty times the seeds."""

import math
import os
import random
from functools import cache

import numpy as np
import pytest
import shapely
from outline_checks import (
    FAMILIES,
    PLACES,
    assert_convex_cover,
    assert_same_cover,
    degenerate_shapes,
    geometries,
    placed_at,
    straight_corners,
)
from random_shapes import moved
from shared_data import LEVELS, data_json, shape_of

from spirit_level.core import (
    Capsule,
    Circle,
    Compound,
    GeometryError,
    Point,
    Polygon,
    Rect,
    Segment,
    convex_pieces,
    merge,
)
from spirit_level.core.flat.outline.areas import corners_of
from spirit_level.core.flat.outline.pieces import without_holes

ROUNDS = int(os.environ.get("OUTLINE_ROUNDS", "1"))


@cache
def level_shapes(level):
    records = data_json(f"levels/{level}.json")["colliders"]
    return [shape_of(record) for record in records if record["type"] in ("rect", "polygon")]


@cache
def level_pieces(level):
    return [(shape, convex_pieces(shape)) for shape in merge(level_shapes(level))]


def tiles(*rows):
    cells = [(x, -y) for y, row in enumerate(rows) for x, mark in enumerate(row) if mark == "#"]
    return [Rect(cell, (1, 1)) for cell in cells]


def ring_sizes(shapes):
    return sorted(
        [len(s.points), *map(len, s.holes)] if type(s) is Polygon else [4] for s in shapes
    )


def in_32_bits(shape):
    return Polygon(np.array(corners_of(shape), np.float32).tolist())


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("place", PLACES if ROUNDS > 1 else PLACES[::3])
def test_a_real_level_merges_and_is_cut_without_loss(level, place):
    shapes = placed_at(level_shapes(level), place)
    outlines = merge(shapes)
    assert_same_cover(outlines, shapes)
    assert len(outlines) <= len(level_pieces(level)) + 2
    assert not straight_corners(outlines, 1e-14)
    for outline in outlines:
        assert_convex_cover(convex_pieces(outline), outline, 8)


def test_the_real_levels_make_few_pieces_and_no_slivers():
    pieces = [piece for level in LEVELS for _, own in level_pieces(level) for piece in own]
    assert sum(len(level_shapes(level)) for level in LEVELS) == 5356
    assert len(pieces) <= 740
    assert min(piece.area / (piece.length / 2) ** 2 for piece in geometries(pieces)) > 0.004


@pytest.mark.parametrize("level", LEVELS)
def test_blenders_rounding_leaves_no_seam_in_a_turned_level(level):
    shapes = [in_32_bits(moved(shape, (150, -90), 0.4)) for shape in level_shapes(level)]
    assert ring_sizes(merge(shapes, 1e-4)) == ring_sizes(merge(level_shapes(level), 1e-4))


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("place", PLACES)
def test_degenerate_input_merges_and_is_cut_without_loss(family, place):
    for seed in range(3 * ROUNDS):
        rng = random.Random(f"{family} {place} {seed}")
        shapes = placed_at(degenerate_shapes(rng, family), place)
        tolerance, limit = rng.choice((0, 0, 1e-6, 1e-3)), rng.choice((3, 4, 8))
        outlines = merge(shapes, tolerance)
        assert_same_cover(outlines, shapes, tolerance)
        for outline in outlines:
            if isinstance(outline, Polygon):
                assert_convex_cover(convex_pieces(outline, limit), outline, limit)
                simple = without_holes(outline)
                assert_same_cover(simple, [outline])
                assert not any(piece.holes for piece in simple)


@pytest.mark.parametrize("seed", range(10 * ROUNDS))
def test_tiles_that_are_a_little_off_merge_as_exact_ones_do(seed):
    rng = random.Random(seed)
    exact = degenerate_shapes(rng, rng.choice(["tiles", "bricks"]))
    shaken = [moved(shape, (rng.uniform(0, 3e-4), rng.uniform(0, 3e-4))) for shape in exact]
    outlines, expected = merge(shaken, 1e-3), merge(exact)
    assert_same_cover(outlines, exact, 1e-3)
    length = sum(part.length for part in geometries(expected))
    assert sum(part.length for part in geometries(outlines)) == pytest.approx(length, abs=0.1)


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (["#####"], [[4]]),
        (["###", "#.#", "###"], [[4, 4]]),
        (["#.", ".#"], [[4], [4]]),
        (["##.", "#.#", "###"], [[6, 4]]),
        (["#####", "#...#", "#.#.#", "#...#", "#####"], [[4], [4, 4]]),
    ],
)
def test_tiles_become_islands_and_holes_with_no_spare_corner(rows, expected, place):
    assert ring_sizes(merge(placed_at(tiles(*rows), place))) == expected


def test_cracks_and_steps_close_within_the_tolerance_only():
    cracked = [Rect((0, 0), (1, 1)), Rect((1.001, 0), (1, 1))]
    stepped = [Rect((0, 0), (1, 1)), Rect((1, 0.001), (1, 1))]
    assert ring_sizes(merge(cracked, 0.0011)) == ring_sizes(merge(stepped, 0.0011)) == [[4]]
    assert merge(cracked, 0.0009) == cracked
    assert ring_sizes(merge(stepped, 0.0004)) == [[8]]


def test_a_wall_thinner_than_the_tolerance_stays():
    wall = Rect((0, 0), (1e-5, 3))
    assert merge([wall], 1e-3) == [wall]
    (joined,) = geometries(merge([wall, Rect((0, -2), (3, 1))], 1e-3))
    assert joined.bounds[3] == 1.5


def test_what_is_round_or_has_no_area_stays_what_it_is():
    others = [Circle((0, 0), 1), Capsule((0, 0), (1, 0), 1), Segment((0, 0), (1, 1)), Point((0, 0))]
    assert merge([*others, Compound(tiles("##"))])[:-1] == others
    assert all(convex_pieces(shape, 3) == [shape] for shape in others)
    assert merge([]) == []


def test_the_order_of_the_shapes_does_not_change_an_outline():
    shapes = list(level_shapes("godot_platformer"))
    expected = set(merge(shapes, 1e-4))
    random.Random(1).shuffle(shapes)
    assert set(merge(shapes, 1e-4)) == expected


def test_a_pile_of_shapes_merges():
    rng = random.Random(1)
    pile = [Rect((rng.random(), rng.random()), (2, 1), rng.uniform(0, 3)) for _ in range(120)]
    assert_same_cover(merge(pile), pile)


@pytest.mark.parametrize("y_down", [False, True])
def test_a_floor_stays_in_one_piece_above_the_dents_of_its_underside(y_down):
    rows = ["#########", "#########", "##.###..#", "#..##...#"]
    (ground,) = merge(tiles(*rows[:: -1 if y_down else 1]))
    x0, y0, x1, y1 = ground.bounds
    floor = shapely.LineString([(x, y0 if y_down else y1) for x in (x0, x1)])
    assert any(piece.covers(floor) for piece in geometries(convex_pieces(ground, y_down=y_down)))


@pytest.mark.parametrize("limit", [3, 5, 8])
def test_a_fine_curve_is_cut_into_few_pieces(limit):
    disc = Polygon([(math.cos(i * math.tau / 60), math.sin(i * math.tau / 60)) for i in range(60)])
    pieces = convex_pieces(disc, limit)
    assert_convex_cover(pieces, disc, limit)
    assert len(pieces) <= math.ceil(60 / (limit - 2))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: merge(7), "sequence of shapes"),
        (lambda: merge([(0, 0)]), "expected a shape"),
        (lambda: merge([], -1), "tolerance"),
        (lambda: merge([], math.nan), "tolerance"),
        (lambda: convex_pieces([]), "expected a shape"),
        (lambda: convex_pieces(Point((0, 0)), 2), "3 or more"),
        (lambda: convex_pieces(Point((0, 0)), 4.5), "whole number"),
    ],
)
def test_bad_input_is_named(call, cause):
    with pytest.raises(GeometryError, match=cause):
        call()
