from itertools import product

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from solid_references import signed_depth

from spirit_level.core.solid.convex import Convex, measure_solids

CUBE = np.array(list(product((-1, 1), repeat=3)), float)


def random_solid(rng, on_grid):
    kind = rng.choice(["box", "hull", "sphere", "capsule", "floor", "point"])
    size = rng.integers(1, 5, 3) / 2 if on_grid else rng.uniform(0.2, 2, 3)
    points = {
        "box": CUBE,
        "hull": rng.integers(-2, 3, (9, 3)) / 2
        if on_grid
        else rng.normal(size=(rng.integers(4, 40), 3)),
        "capsule": np.array([(0, 0, -1), (0, 0, 1)]),
        "floor": CUBE[::2] * (1, 1, 0),
    }.get(kind, np.zeros((1, 3))) * size
    if on_grid:
        points = points[:, rng.permutation(3)] + rng.integers(-3, 4, 3) / 2
    else:
        points = Rotation.random(random_state=rng).apply(points) + rng.uniform(-1.5, 1.5, 3)
    return Convex(
        [tuple(p) for p in points.tolist()], float(size[0]) * (kind in ("sphere", "capsule"))
    )


@pytest.mark.parametrize("on_grid", [False, True])
@pytest.mark.parametrize("seed", range(10))
def test_depth_and_direction_agree_with_the_minkowski_difference(seed, on_grid):
    rng = np.random.default_rng(seed)
    for _ in range(100):
        a, b = random_solid(rng, on_grid), random_solid(rng, on_grid)
        expected = signed_depth(a.points, b.points) + a.radius + b.radius
        found = measure_solids(a, b, -100.0)
        assert found.depth == pytest.approx(expected, abs=1e-7), (a, b)
        assert np.linalg.norm(found.normal) == pytest.approx(1)
        overlap = measure_solids(a, b, 1e-4)
        assert (overlap is not None) == (expected > 1e-4), (a, b)
        if overlap:
            assert overlap.depth == pytest.approx(expected, abs=1e-7)
            parted = np.array(b.points) + np.array(overlap.normal) * overlap.depth
            assert signed_depth(a.points, parted) + a.radius + b.radius == pytest.approx(
                0, abs=1e-7
            )


def test_a_box_that_rests_touches_and_one_sunk_is_as_deep_as_it_is_sunk():
    floor = Convex([(x * 20.0, y * 20.0, z - 1.0) for x, y, z in CUBE.tolist()])
    box = Convex([tuple(corner) for corner in CUBE.tolist()])
    assert measure_solids(floor, box, 0.0, (3.0, 4.0, 1.0)) is None
    depth, normal, point = measure_solids(floor, box, 1e-4, (3.0, 4.0, 1 - 0.00026))
    assert (depth, normal, point[2]) == (pytest.approx(0.00026), (0, 0, 1), pytest.approx(-0.00013))
