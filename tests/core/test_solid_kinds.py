"""Each kind of solid under any affine matrix, beside SciPy and plain sampling."""

import pickle
from itertools import product

import numpy as np
import pytest
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from spirit_level.core.errors import GeometryError
from spirit_level.core.maths.linalg import IDENTITY, diagonal
from spirit_level.core.solid.fitting import fitted_box, fitted_capsule, fitted_sphere
from spirit_level.core.solid.hull import hull_of
from spirit_level.core.solid.mesh import Mesh, Triangles
from spirit_level.core.solid.solids import (
    boundary_solid,
    box_solid,
    capsule_between,
    capsule_solid,
    cylinder_solid,
    hull_solid,
    mesh_solid,
    sphere_solid,
)

CUBE = np.array(list(product((-1, 1), repeat=3)), float)
KINDS = ["box", "sphere", "capsule", "cylinder", "hull", "mesh"]


def tuples(rows):
    return [tuple(row) for row in np.asarray(rows).tolist()]


def random_matrix(rng, even):
    matrix = np.eye(4)
    linear = np.eye(3) * rng.uniform(0.5, 2)
    if not even:
        linear = np.diag(rng.uniform(0.5, 2, 3)) + np.triu(rng.uniform(-0.5, 0.5, (3, 3)), 1)
    matrix[:3, :3] = Rotation.random(random_state=rng).as_matrix() @ linear * rng.choice((-1, 1))
    matrix[:3, 3] = rng.uniform(-50, 50, 3)
    return matrix


def mesh_of(points, corners=()):
    return Mesh(object(), lambda: Triangles(tuples(points), tuples(corners)))


def outward_hull(points):
    hull = ConvexHull(points)
    a, b, c = points[hull.simplices].transpose(1, 0, 2)
    is_turned = (np.cross(b - a, c - a) * hull.equations[:, :3]).sum(1) < 0
    return np.where(is_turned[:, None], hull.simplices[:, ::-1], hull.simplices)


def solid_and_samples(kind, matrix, rng):
    world, index = tuple(tuples(matrix)), np.arange(1500) + 0.5
    z, turn = 1 - 2 * index / len(index), index * np.pi * (3 - 5**0.5)
    ball = np.c_[np.sqrt(1 - z * z) * np.cos(turn), np.sqrt(1 - z * z) * np.sin(turn), z]
    ring, cloud = np.c_[np.cos(turn), 0 * z, np.sin(turn)][:400], rng.normal(size=(60, 3))
    up = np.array([0, 0.8, 0])
    solid, points = {
        "box": (box_solid(world, (1.0, 2.0, 0.5)), CUBE * (1, 2, 0.5)),
        "sphere": (sphere_solid(world, 0.5), ball / 2),
        "capsule": (capsule_solid(world, 0.5, 0.8, 1), np.r_[ball / 2 + up, ball / 2 - up]),
        "cylinder": (cylinder_solid(world, 0.5, 0.8, 1), np.r_[ring / 2 + up, ring / 2 - up]),
        "hull": (hull_solid(world, tuples(cloud)), cloud),
        "mesh": (mesh_solid(world, mesh_of(cloud, outward_hull(cloud))), cloud),
    }[kind]
    return solid, points @ matrix[:3, :3].T + matrix[:3, 3]


@pytest.mark.parametrize("even", [True, False])
@pytest.mark.parametrize("kind", KINDS)
def test_bounds_rays_and_points_agree_with_the_hull_of_samples(kind, even):
    rng = np.random.default_rng(KINDS.index(kind))
    solid, samples = solid_and_samples(kind, random_matrix(rng, even), rng)
    solid = pickle.loads(pickle.dumps(solid))
    error = 0.02 if kind in ("sphere", "capsule", "cylinder") else 1e-7
    assert solid.bounds == pytest.approx([*samples.min(0), *samples.max(0)], abs=error / 10)
    assert solid.is_convex and solid.is_closed
    hull, center = ConvexHull(samples), samples.mean(0)
    normals, levels = hull.equations[:, :3], hull.equations[:, 3]
    a, b, c = (np.array(solid.triangles()) - center).transpose(1, 0, 2)
    assert (a * np.cross(b, c)).sum() / 6 == pytest.approx(hull.volume, rel=4 * error)
    for point in tuples(center + rng.normal(size=(40, 3))):
        height = (normals @ point + levels).max()
        foot = np.array(solid.nearest(point))
        assert (normals @ foot + levels).max() == pytest.approx(0, abs=error)
        assert (
            np.linalg.norm(foot - point)
            <= np.linalg.norm(samples[hull.vertices] - point, axis=1).min() + error
        )
        if abs(height) > error:
            assert solid.holds(point) == (height < 0)
            hit = solid.ray(point, tuple(center - point))
            assert hit.is_back == (height < 0)
            assert (normals @ hit.point + levels).max() == pytest.approx(0, abs=error)
            assert np.dot(hit.normal, hit.point - center) > 0
            assert solid.ray(point, tuple(center - point), hit.distance * 0.99) is None
        if height < 0:
            assert np.linalg.norm(foot - point) == pytest.approx(-height, abs=error)


@pytest.mark.parametrize("seed", range(30))
def test_hulls_of_points_on_grids_and_spheres_are_closed_and_whole(seed):
    rng = np.random.default_rng(seed)
    points = rng.integers(-2, 3, (80, 3)).astype(float)
    if seed % 3 == 0:
        points /= np.maximum(np.linalg.norm(points, axis=1), 1)[:, None]
    if seed % 2:
        points = Rotation.random(random_state=rng).apply(points).astype(np.float32).astype(float)
    corners, triangles = hull_of(tuples(points))
    a, b, c = np.array(corners)[np.array(triangles)].transpose(1, 0, 2)
    assert (a * np.cross(b, c)).sum() / 6 == pytest.approx(ConvexHull(points).volume, rel=1e-7)
    sides = [(t[i - 1], t[i]) for t in triangles for i in range(3)]
    assert sorted(sides) == sorted(side[::-1] for side in set(sides))


def test_a_world_boundary_fills_all_behind_its_plane():
    sheared = ((2.0, 0, 0, 0), (2.0, -1.0, 0, 5.0), (0, 0, 1.0, 0), IDENTITY[3])
    ground = boundary_solid(sheared, (0.0, -1.0, 0.0), 1.0)  # Below y = x + 6.
    assert ground.is_boundless and ground.holds((100.0, 105.0, -40.0))
    assert ground.ray((10.0, 20.0, 3.0), (0.0, -1.0, 0.0)).distance == pytest.approx(4)
    ball = capsule_between((0.0, 6.0, 0.0), (0.0, 6.0, 0.0), 0.5)
    assert ground.measure(ball, 0.0).depth == pytest.approx(0.5)


def test_fitted_shapes_are_those_that_the_mesh_was_made_from():
    turn = Rotation.from_rotvec((0.3, 0.5, 0.7))
    corners = turn.apply(CUBE * (1, 2, 3)) + 5
    box = fitted_box(IDENTITY, mesh_of(corners, outward_hull(corners)))
    assert box.bounds == pytest.approx([*corners.min(0), *corners.max(0)])
    tips = np.r_[np.eye(3), -np.eye(3)]
    ball = fitted_sphere(diagonal(2.0, 2.0, 2.0), mesh_of(tips + 1))
    assert ball.bounds == pytest.approx((0, 0, 0, 4, 4, 4))
    pill = fitted_capsule(IDENTITY, mesh_of(turn.apply(tips * (1, 1, 3))))
    reach = np.abs(turn.apply((0, 0, 2))) + 1
    assert pill.bounds == pytest.approx([*-reach, *reach])


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: box_solid(diagonal(0.0, 0.0, 1.0), (1.0, 1.0, 1.0)), "scale of zero"),
        (lambda: box_solid(diagonal(np.nan, 1.0, 1.0), (1.0, 1.0, 1.0)), "transform holds NaN"),
        (lambda: sphere_solid(IDENTITY, -1.0), "size is negative"),
        (lambda: hull_solid(IDENTITY, []), "no points"),
        (lambda: mesh_solid(IDENTITY, mesh_of([])), "no points"),
        (lambda: fitted_box(IDENTITY, mesh_of([(0, 0, 0), (0, np.nan, 0)])), "vertex holds NaN"),
        (lambda: boundary_solid(IDENTITY, (0.0, 0.0, 0.0), 0.0), "no direction"),
    ],
)
def test_what_is_no_solid_says_why(make, cause):
    with pytest.raises(GeometryError, match=cause):
        make()
