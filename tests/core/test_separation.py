import math
import random

import pytest
from random_shapes import CONVEX_KINDS, KINDS, moved, random_shape, reference_depth

from spirit_level.core import Rect, relate
from spirit_level.core.flat.separation import shortest_escape


def escape(shape, obstacles):
    return shortest_escape(shape, lambda _: obstacles, 1e-7)


def test_one_convex_obstacle_is_left_by_the_depth():
    rng = random.Random(1)
    for _ in range(200):
        shape, obstacle = (random_shape(rng, rng.choice(CONVEX_KINDS)) for _ in "ab")
        depth = max(0, reference_depth(shape, obstacle))
        assert math.hypot(*escape(shape, [obstacle])) == pytest.approx(depth, abs=1e-6)


def test_no_sampled_move_is_shorter_among_many_obstacles():
    rng = random.Random(2)
    for _ in range(40):
        shape, *obstacles = (random_shape(rng, rng.choice(KINDS)) for _ in range(4))

        def free(move, shape=shape, obstacles=obstacles):
            return all(
                relate(moved(shape, move), other, 1e-6) != "overlapping" for other in obstacles
            )

        move = escape(shape, obstacles)
        assert free(move)
        for _ in range(40 if any(move) else 0):
            length, angle = math.hypot(*move) * rng.uniform(0.7, 0.99), rng.uniform(0, math.tau)
            assert not free((length * math.cos(angle), length * math.sin(angle)))


def test_a_tile_returns_to_its_slot_and_a_buried_one_is_given_up():
    floor = [Rect((x, y), (1, 1)) for x in range(-12, 13) for y in range(-12, 13)]
    slotted = [tile for tile in floor if tile.center != (0, 0)]
    assert escape(Rect((0.2, -0.3), (1, 1)), slotted) == pytest.approx((-0.2, 0.3))
    assert escape(Rect((0.2, -0.3), (1, 1)), floor) is None
