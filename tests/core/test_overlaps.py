import itertools
import random

import pytest
from random_shapes import KINDS, moved, random_shape
from shared_data import LEVELS, assert_expected_pairs, data_json, shape_of

from spirit_level.core import OverlapLimitWarning, Rect, find_overlaps, relate
from spirit_level.core.flat.broad_phase import candidate_pairs

PLACEMENTS = {
    "as_given": {},
    "turned": {"angle": 0.7},
    "mirrored": {"mirror": True},
    "far": {"offset": (5000, -5000)},
    "all_three": {"angle": 2.1, "mirror": True, "offset": (-5000, 5000)},
}


@pytest.mark.parametrize("placement", PLACEMENTS)
@pytest.mark.parametrize("level", LEVELS)
def test_real_levels_give_their_expected_pairs(level, placement):
    records = data_json(f"levels/{level}.json")["colliders"]
    shapes = [moved(shape_of(record), **PLACEMENTS[placement]) for record in records]
    found = find_overlaps(shapes, 0.0001)
    assert_expected_pairs(
        level, [(records[o.first]["name"], records[o.second]["name"]) for o in found]
    )


@pytest.mark.parametrize("tolerance", [0, 1e-4, 0.3])
@pytest.mark.parametrize("grid", [False, True])
def test_find_overlaps_equals_relate_on_every_pair(tolerance, grid):
    rng = random.Random(5)
    shapes = [
        moved(random_shape(rng, rng.choice(KINDS), grid), (rng.randint(0, 12), rng.randint(0, 12)))
        for _ in range(130)
    ]
    expected = [
        (i, j)
        for i, j in itertools.combinations(range(len(shapes)), 2)
        if relate(shapes[i], shapes[j], tolerance) == "overlapping"
    ]
    assert len(expected) > 100
    assert [pair[:2] for pair in find_overlaps(shapes, tolerance)] == expected


@pytest.mark.parametrize("spread", [(30, 30), (300, 1), (1, 300), (2, 2)])
def test_broad_phase_equals_brute_force(spread):
    rng = random.Random(2)
    boxes = []
    for index in range(300):
        x, y = rng.randint(0, spread[0]), rng.randint(0, spread[1])
        width, height = (rng.choice([0.01, 1, 1, 2, 2.5, 100]) for _ in "xy")
        boxes.append((x, y, x + width, y + height, index))
    expected = [
        (a[4], b[4])
        for a, b in itertools.combinations(boxes, 2)
        if a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]
    ]
    assert sorted(tuple(sorted(pair)) for pair in candidate_pairs(boxes)) == expected


def test_a_stack_stops_at_the_limit_and_says_so():
    with pytest.warns(OverlapLimitWarning, match="limit of 500 "):
        found = find_overlaps([Rect((0, 0), (1, 1))] * 10_000, limit=500)
    assert len(found) == 500


def test_no_shapes_no_overlaps():
    assert find_overlaps([]) == []
