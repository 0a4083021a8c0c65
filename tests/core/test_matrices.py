import itertools
import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from spirit_level import core
from spirit_level.core.maths.rotations import euler_to_quaternion, quaternion_to_euler


def affine(linear, translation=(0, 0, 0)):
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = linear, translation
    return matrix


def rotation_of(quaternion):
    return Rotation.from_quat(np.roll(quaternion, -1))


def test_arithmetic_equals_numpy():
    rng = np.random.default_rng(1)
    for size in (2, 3, 4):
        a, b = rng.normal(size=(2, size, size))
        assert_allclose(core.matrix_sum(a, b), a + b)
        assert_allclose(core.matrix_difference(a, b), a - b)
        assert_allclose(core.matrix_product(a, b), a @ b)
        assert_allclose(core.scalar_multiple(a, 3), a * 3)
        assert_allclose(core.scalar_quotient(a, 3), a / 3)
        assert_allclose(core.outer_product(a[0], b[0]), np.outer(a[0], b[0]))
        assert_allclose(core.transpose(a), a.T)
        assert_allclose(core.inverse(a), np.linalg.inv(a))


def test_compose_and_decompose_agree_with_scipy():
    rng = np.random.default_rng(2)
    half_turns = [(0, *axis) for axis in itertools.product((0, 1, -1), repeat=3) if any(axis)]
    for quaternion in [*rng.normal(size=(200, 4)), *half_turns]:
        translation, scale = rng.normal(size=3), rng.uniform(0.1, 5, 3)
        matrix = affine(rotation_of(quaternion).as_matrix() * scale, translation)
        assert_allclose(core.compose(translation, quaternion, scale), matrix, atol=1e-12)
        parts = core.decompose(matrix)
        assert_allclose(parts.scale, scale)
        assert (rotation_of(parts.rotation).inv() * rotation_of(quaternion)).magnitude() < 1e-9
        assert not parts.mirrored
        assert not parts.sheared


def test_any_affine_matrix_comes_back_flat_ones_too():
    rng = np.random.default_rng(3)
    for linear in [*rng.normal(size=(200, 3, 3)), *rng.integers(-1, 2, (600, 3, 3))]:
        matrix = affine(linear, rng.normal(size=3))
        parts = core.decompose(matrix)
        assert_allclose(parts.matrix(), matrix, atol=1e-12)
        assert math.hypot(*parts.rotation) == pytest.approx(1)
        assert parts.mirrored == (np.linalg.det(linear) < -1e-12)
        assert sum(value < 0 for value in parts.scale) == parts.mirrored


def test_the_mirror_goes_where_it_leaves_the_least_rotation():
    for rotation in Rotation.random(100, 4):
        linear = -rotation.as_matrix()
        least = min(Rotation.from_matrix(linear * flip).magnitude() for flip in 1 - 2 * np.eye(3))
        assert rotation_of(core.decompose(affine(linear)).rotation).magnitude() == pytest.approx(
            least
        )


def test_a_mirror_is_kept_and_a_half_turn_is_none():
    assert core.decompose(np.diag([1, 1, -1, 1]))[1:] == ((1, 0, 0, 0), (1, 1, -1), (0, 0, 0), True)
    assert core.decompose(np.diag([-1, -1, 1, 1]))[1:] == (
        (0, 0, 0, 1),
        (1, 1, 1),
        (0, 0, 0),
        False,
    )


def test_shear_under_a_stretched_parent_is_measured():
    linear = np.diag([2, 1, 1]) @ Rotation.from_euler("z", 45, degrees=True).as_matrix()
    assert math.degrees(core.decompose(affine(linear)).skew) == pytest.approx(36.87, abs=0.01)


@pytest.mark.parametrize("order", ["XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX"])
def test_euler_angles_agree_with_scipy_in_gimbal_lock_too(order):
    quarters = np.array(list(itertools.product(range(-1, 3), repeat=3))) * math.pi / 2
    for angles in [*np.random.default_rng(5).uniform(-3, 3, (50, 3)), *quarters]:
        expected = Rotation.from_euler(order.lower(), [angles["XYZ".index(a)] for a in order])
        quaternion = euler_to_quaternion(angles, order)
        again = euler_to_quaternion(quaternion_to_euler(quaternion, order), order)
        for found in (quaternion, again):
            assert_allclose(rotation_of(found).as_matrix(), expected.as_matrix(), atol=1e-9)


def test_householder_moves_points_to_their_mirror_images():
    for normal, point, probe in np.random.default_rng(6).normal(size=(50, 3, 3)):
        image = probe - 2 * normal * ((probe - point) @ normal) / (normal @ normal)
        assert_allclose((np.array(core.householder(normal, point)) @ [*probe, 1])[:3], image)


def test_reflect_pose_keeps_forward_up_and_positive_scale():
    for normal, point, *linear in np.random.default_rng(7).normal(size=(50, 5, 3)):
        matrix = affine(linear, point + 1)
        pose = np.array(core.reflect_pose(matrix, normal, point))
        assert_allclose(pose[:, 1:], (core.householder(normal, point) @ matrix)[:, 1:], atol=1e-12)
        assert np.linalg.det(pose) == pytest.approx(abs(np.linalg.det(matrix)))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: core.householder((0, 0, 0)), "zero"),
        (lambda: core.householder((math.nan, 0, 1)), "NaN"),
        (lambda: core.decompose(np.ones((4, 4))), "projective"),
        (lambda: core.decompose(np.eye(3)), "4x4"),
        (lambda: core.compose((0, 0, 0), (0, 0, 0, 0), (1, 1, 1)), "zero quaternion"),
        (lambda: core.inverse([(1, 2, 3), (4, 5, 6), (7, 8, 9)]), "singular"),
        (lambda: core.scalar_quotient(np.eye(2), 0), "zero"),
        (lambda: core.matrix_product(np.eye(2), np.eye(3)), "columns"),
    ],
)
def test_input_with_no_answer_names_its_cause(call, cause):
    with pytest.raises(core.GeometryError, match=cause):
        call()
