"""Writing a node's new transform, and working out what its keys need."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import combinations
from math import atan2, cos, prod, sin

from ...maths.axes import diagonal_of, has_shear, similarity_of
from ...maths.linalg import (
    FLIP_X,
    IDENTITY,
    Matrix,
    chain,
    column,
    determinant,
    diagonal,
    dot,
    linear_part,
    transpose,
)
from ...maths.rotations import NO_ROTATION, quaternion_product
from ...maths.trs import decompose_affine
from .document import Json
from .hierarchy import DEFAULTS, local_matrix
from .maps import Affine, column_major, point_map, vector_map

# Readers split a matrix in 32 bits, and take what rounding leaves of a larger one for shear.
_LARGEST_MATRIX_SCALE = 16


@lru_cache(maxsize=64)
def part_maps(
    carried: Matrix, change: Matrix, negative: tuple[bool, ...] = (False, False, False)
) -> Mapping[str, Affine] | None:
    """What turns each part of L into that part of C·L·D; None if the parts would mix.

    The maps are affine, so they serve keys and tangents alike, and nothing is resampled. They
    leave the scale, whose `negative` axes are given, positive; or negative along X alone where
    C·L·D is a mirror.
    """
    similarity, factors = similarity_of(carried), diagonal_of(change)
    if similarity is None or factors is None:
        return None
    _, size, mirrors = similarity
    side = -1.0 if mirrors else 1.0
    # C is a turn after `side` along X. The signs that leave the scale join the rotation.
    signs = [-1.0 if n != (f < 0) else 1.0 for n, f in zip(negative, factors, strict=True)]
    signs[0] *= side * prod(signs)
    left_over = (side * signs[0], signs[1], signs[2])
    half_turn = NO_ROTATION if min(left_over) > 0 else (0.0, *(float(s > 0) for s in left_over))
    turn = decompose_affine(carried, mirror_axis=0).rotation

    def turned(x: float, y: float, z: float, w: float) -> tuple[float, ...]:
        product = quaternion_product(turn, (w, x, side * y, side * z))
        w, x, y, z = quaternion_product(product, half_turn)
        return x, y, z, w

    stretch = (size * sign * factor for sign, factor in zip(signs, factors, strict=True))
    return {
        "translation": point_map(carried),
        "rotation": Affine(transpose([turned(*unit) for unit in IDENTITY])),
        "scale": vector_map(diagonal(*stretch)),
    }


def place(node: Json, carried: Matrix, change: Matrix) -> Mapping[str, Affine]:
    """Returns the maps for its keys. Where the parts mix, only the translation has one."""
    maps = part_maps(carried, change, tuple(s < 0 for s in node.get("scale", DEFAULTS["scale"])))
    if maps and "matrix" not in node:
        for key, affine in maps.items():
            _set_part(node, key, affine.of_one(node.get(key, DEFAULTS[key])))
    else:
        set_matrix(node, chain(carried, local_matrix(node), change))
    return maps or {"translation": point_map(carried)}


def set_matrix(node: Json, matrix: Matrix) -> None:
    """In the form that the node has, where that can hold it."""
    parts = decompose_affine(matrix)
    fits = 0 < min(map(abs, parts.scale)) <= max(map(abs, parts.scale)) <= _LARGEST_MATRIX_SCALE
    if "matrix" in node and matrix != IDENTITY and (fits or has_shear(matrix)):
        node["matrix"] = list(column_major(matrix))
        return
    node.pop("matrix", None)
    w, x, y, z = parts.rotation
    for key, values in zip(DEFAULTS, (parts.translation, (x, y, z, w), parts.scale), strict=True):
        _set_part(node, key, values)


def _set_part(node: Json, key: str, values: Sequence[float]) -> None:
    if key == "rotation":
        is_turn = any(abs(value) > 1e-15 for value in values[:3])
        values = [max(-1.0, min(value, 1.0)) for value in values] if is_turn else DEFAULTS[key]
    if list(values) != node.get(key, DEFAULTS[key]):
        node[key] = [value + 0.0 for value in values]


def split_stretch(matrix: Matrix) -> tuple[Matrix, Matrix]:
    """Two factors that nodes can hold: one with square axes and no mirror, then a turn or mirror.

    This is the singular value decomposition, by turning pairs of axes until they are square.
    """
    turn = FLIP_X if determinant(matrix) < 0 else IDENTITY
    for i, j in list(combinations(range(3), 2)) * 8:
        square = linear_part(chain(matrix, turn))
        a, b = column(square, i), column(square, j)
        angle = atan2(2 * dot(a, b), dot(a, a) - dot(b, b)) / 2
        rows = [list(row) for row in IDENTITY]
        rows[i][i] = rows[j][j] = cos(angle)
        rows[i][j], rows[j][i] = -sin(angle), sin(angle)
        turn = chain(turn, tuple(map(tuple, rows)))
    return chain(matrix, turn), transpose(turn)
