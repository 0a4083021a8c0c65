"""How an object has moved on screen between two sightings."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from bpy.types import Mesh, Object

from ..stored.resting import SAME, placed
from ..stored.shapes import ANCHORS, points_of
from ..stored.sightings import Sighting, alike, count_among

# Of a matrix's largest scale. One with a smaller scale than that has no inverse worth the name.
_FLAT = 1e-6
_LAST_BITS = 3e-7


class Motion(NamedTuple):
    matrix: np.ndarray
    """In world space."""
    is_rebased: bool = False
    """Its points have moved within it as one body: by Ctrl+A, say, and not by reshaping."""
    is_known: bool = True
    """False after a new shape and a new matrix at once. `matrix` then moves the shape's middle."""


def is_invertible(matrix: np.ndarray) -> bool:
    if not np.isfinite(matrix).all():
        return False
    return bool(abs(np.linalg.det(matrix)) > _FLAT**2 * np.abs(matrix[:3, :3]).max() ** 3)


def motion_between(then: Sighting, now: Sighting, obj: Object, is_applied: bool = False) -> Motion:
    """`is_applied` says that it has no location of its own, as after Ctrl+A."""
    is_still = alike(then.world, now.world)
    by_matrix = SAME if is_still else now.world @ np.linalg.inv(then.world)
    if not (len(then.probes) and len(now.probes)):
        return Motion(by_matrix)
    if np.array_equal(then.probes.astype(np.float32), now.probes.astype(np.float32)):
        return Motion(by_matrix, then.structure == now.structure and _is_only_points(obj))
    if then.structure == now.structure:
        guesses = _in_place(then, now, is_applied) if is_still else _with_new_matrix(then, now)
        for matrix in guesses:
            if alike(placed(then.seen, matrix), now.seen):
                return Motion(matrix, is_rebased=True)
    if is_still:
        return Motion(SAME)
    # It was reshaped in part. The rest of it has stayed either in the world or in its own space.
    points = points_of(obj)
    in_world = count_among(then.seen[:ANCHORS], placed(points, now.world))
    in_itself = count_among(then.probes[:ANCHORS], points)
    if in_world or in_itself:
        return Motion(SAME if in_world > in_itself else by_matrix)
    return Motion(_shift(now.seen[ANCHORS] - then.seen[ANCHORS]), is_known=False)


def _is_only_points(obj: Object) -> bool:
    """Whether its shape holds nothing that probes and structure would miss."""
    mesh = obj.data
    return isinstance(mesh, Mesh) and not (mesh.shape_keys or mesh.has_custom_normals)


def _with_new_matrix(then: Sighting, now: Sighting) -> Iterator[np.ndarray]:
    """It has moved as one body in the world, or its points have in its own space."""
    yield SAME
    yield from _fits(then.seen, now.seen, may_scale=True)
    for inner in _fits(then.probes, now.probes, may_scale=True):
        yield now.world @ inner @ np.linalg.inv(then.world)


def _in_place(then: Sighting, now: Sighting, is_applied: bool) -> Iterator[np.ndarray]:
    """What Ctrl+A leaves of a move or a turn. Any other change of the points is a new shape."""
    # A second Set Origin leaves rounding. A dent in a dense mesh is as faint, in the mixes alone.
    change = np.abs(now.probes - then.probes)
    if change[:ANCHORS].any() or change.max() <= _LAST_BITS * np.abs(then.probes).max():
        yield SAME
    origin = now.world[:3, 3]
    for matrix in _fits(then.seen, now.seen, may_scale=False):
        if not alike(matrix, SAME) and (is_applied or alike(placed(origin, matrix), origin)):
            yield matrix


def _fits(old: np.ndarray, new: np.ndarray, may_scale: bool) -> Iterator[np.ndarray]:
    """A plain move, which settles points on a line; then a turn and one scale, after Umeyama."""
    start, end = old.mean(0), new.mean(0)
    yield _shift(end - start)
    sizes = float(np.linalg.norm(old - start)), float(np.linalg.norm(new - end))
    if not all(0 < size < np.inf for size in sizes):
        return
    left, _, right = np.linalg.svd((new - end).T @ (old - start))
    turn = np.eye(4)
    turn[:3, :3] = left @ np.diag([1, 1, np.sign(np.linalg.det(left @ right))]) @ right
    yield _shift(end) @ turn @ _shift(-start)
    if may_scale:
        turn[:3, :3] *= sizes[1] / sizes[0]
        yield _shift(end) @ turn @ _shift(-start)


def _shift(step: np.ndarray) -> np.ndarray:
    matrix = np.eye(4)
    matrix[:3, 3] = step
    return matrix
