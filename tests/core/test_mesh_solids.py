"""Concave solids, beside the convex pieces that they are made of."""

from itertools import product

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from solid_references import signed_depth

from spirit_level.core.maths.linalg import IDENTITY, translation_matrix
from spirit_level.core.solid.box_index import BoxIndex
from spirit_level.core.solid.mesh import Mesh, Triangles
from spirit_level.core.solid.solids import box_solid, capsule_between, mesh_solid

CELL = np.array(list(product((0, 1), repeat=3)), float)


def voxels(cells):
    """The outside of a set of unit cubes, with its corners split at every edge."""
    points, corners = [], []
    for cell, axis, side in product(sorted(cells), range(3), (0, 1)):
        if tuple(c + (2 * side - 1) * (i == axis) for i, c in enumerate(cell)) not in cells:
            ring = [np.roll((side, u, v), axis) + cell for u, v in ((0, 0), (1, 0), (1, 1), (0, 1))]
            first = len(points)
            points += [tuple(map(float, point)) for point in ring[:: 2 * side - 1]]
            corners += [(first, first + 1, first + 2), (first, first + 2, first + 3)]
    return Mesh(frozenset(cells), lambda: Triangles(points, corners))


def random_piece(rng, on_grid):
    steps = np.eye(3, dtype=int)[rng.integers(0, 3, 4)] * rng.choice((-1, 1), (4, 1))
    cells, matrix = set(map(tuple, np.cumsum(steps, 0).tolist())), np.eye(4)
    if on_grid:
        matrix[:3, :3] = np.eye(3)[rng.permutation(3)] * rng.choice((-1, 1), 3)
        matrix[:3, 3] = rng.integers(0, 3, 3) / rng.choice((1, 2))
    else:
        shear = np.eye(3) * rng.choice((-1, 1)) + rng.uniform(-0.25, 0.25, (3, 3))
        matrix[:3, :3] = Rotation.random(random_state=rng).as_matrix() @ shear
        matrix[:3, 3] = rng.uniform(0, 2.5, 3)
    cubes = [(CELL + cell) @ matrix[:3, :3].T + matrix[:3, 3] for cell in cells]
    return mesh_solid(tuple(map(tuple, matrix.tolist())), voxels(cells)), cubes


@pytest.mark.parametrize("seed", range(3))
def test_pieces_on_a_grid_overlap_exactly_where_their_cubes_do(seed):
    rng, verdicts = np.random.default_rng(seed), []
    for _ in range(150):
        (a, first), (b, second) = random_piece(rng, True), random_piece(rng, True)
        verdicts.append(any(np.abs(p.mean(0) - q.mean(0)).max() < 1 for p in first for q in second))
        assert (a.measure(b, 1e-4) is not None) == verdicts[-1]
    assert 10 < sum(verdicts) < 130


@pytest.mark.parametrize("seed", range(3))
def test_gaps_and_depths_agree_with_those_of_their_cubes(seed):
    rng = np.random.default_rng(seed)
    for _ in range(15):
        (a, first), (b, second) = random_piece(rng, False), random_piece(rng, False)
        expected = max(signed_depth(p, q) for p in first for q in second)
        assert a.gap(b, 9.0).depth == pytest.approx(min(expected, 0), abs=1e-6)
        found = a.measure(b, 1e-4)
        assert (found is not None) == (expected > 1e-4)
        if found:  # No move that is shorter than the depth parts them.
            offset = np.array(found.normal) * found.depth * 0.99
            assert max(signed_depth(p, q + offset) for p in first for q in second) > 0


@pytest.mark.parametrize("seed", range(3))
def test_a_capsule_is_as_deep_as_in_the_nearest_cube_and_its_way_out_frees_it(seed):
    rng, buried = np.random.default_rng(seed), 0
    for _ in range(25):
        piece, cubes = random_piece(rng, False)
        ends = cubes[0].mean(0) + rng.normal(0, 0.8, 3) + rng.normal(0, 0.4, (2, 3))
        found = piece.measure(capsule_between(*map(tuple, ends.tolist()), 0.3), -9.0)
        expected = max(signed_depth(cube, ends) for cube in cubes)
        if expected < 0:
            assert found.depth == pytest.approx(expected + 0.3, abs=1e-7)
        else:
            buried += 1
            moved = ends + np.array(found.normal) * found.depth
            assert found.depth >= expected + 0.3 - 1e-3
            assert max(signed_depth(cube, moved) for cube in cubes) + 0.3 < 1e-3
    assert buried


def fine_floor():
    steps = np.linspace(-3, 3, 61).tolist()
    starts = [x * 61 + y for x in range(60) for y in range(60)]
    corners = [face for i in starts for face in ((i, i + 61, i + 62), (i, i + 62, i + 1))]
    points = [(x, y, 0.0) for x, y in product(steps, steps)]
    points[0] = (-3.0, -3.0, 1.0)
    return mesh_solid(IDENTITY, Mesh("floor", lambda: Triangles(points, corners)))


@pytest.mark.parametrize("sunk", [0.1, 0.3, 0.7])
def test_small_triangles_do_not_hide_how_deep_something_is_sunk(sunk):
    player = capsule_between((0.03, 0.01, 0.3 - sunk), (0.03, 0.01, 1.5 - sunk), 0.3)
    found = fine_floor().measure(player, 0.0)
    assert (found.depth, *found.normal) == pytest.approx((sunk, 0, 0, 1), abs=1e-3)
    crate = box_solid(translation_matrix((0.03, 0.01, 1 - sunk)), (1.0, 1.0, 1.0))
    assert fine_floor().measure(crate, 1e-4).depth == pytest.approx(sunk)


def test_no_ray_slips_between_triangles():
    floor = fine_floor()
    for x, y in product(np.linspace(-1, 1, 21).tolist(), repeat=2):
        assert floor.ray((x, y, 2.0), (0.0, 0.0, -1.0))[:2] == (2, (0, 0, 1))
    assert floor.ray((0.0, 0.0, -1.0), (0.0, 0.0, 1.0)).is_back
    assert not floor.is_closed and not floor.holds((0.0, 0.0, -0.1))


@pytest.mark.parametrize("seed", range(3))
def test_boxes_along_the_axes_agree_with_the_minkowski_difference(seed):
    rng = np.random.default_rng(seed)
    for _ in range(60):
        places, halves = rng.integers(-3, 4, (2, 3)) / 2, rng.integers(1, 4, (2, 3)) / 2
        a, b = (
            box_solid(translation_matrix(p), tuple(h)) for p, h in zip(places, halves, strict=True)
        )
        first, second = (2 * CELL - 1) * halves[:, None] + places[:, None]
        found = a.measure(b, -9.0)
        assert found.depth == pytest.approx(signed_depth(first, second), abs=1e-7)
        parted = second + np.array(found.normal) * found.depth
        assert signed_depth(first, parted) == pytest.approx(0, abs=1e-7)


def test_the_index_of_boxes_agrees_with_trying_all():
    rng = np.random.default_rng(1)
    lows = rng.uniform(0, 20, (900, 3))
    boxes = np.c_[lows, lows + rng.exponential(1, (900, 3))]
    index = BoxIndex(boxes.tolist())
    for box in boxes[:40]:
        meets = ((boxes[:, :3] <= box[3:]) & (boxes[:, 3:] >= box[:3])).all(1)
        assert index.meeting(box.tolist()) == np.flatnonzero(meets).tolist()
        way = rng.normal(size=3)
        farthest = np.where(way > 0, boxes[:, 3:], boxes[:, :3]) @ way
        assert index.reach(tuple(way.tolist())) == pytest.approx(farthest.max())
