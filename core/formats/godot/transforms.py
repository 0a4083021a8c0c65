"""Where a node is within its parent, as a 4x4 matrix in 2D and in 3D alike."""

from functools import reduce
from math import cos, radians, sin

from ...errors import ParseError
from ...flat.outline.placing import Affine
from ...maths.linalg import IDENTITY, Matrix, chain, diagonal, translation_matrix
from ..figures import chained, rotation, scaling, translation
from .classes import Space, space_of
from .resources import Fields, kept
from .syntax import Call

PLACING_KEYS = frozenset(
    (
        *("transform", "position", "rotation", "rotation_degrees", "scale", "skew", "translation"),
        *("offset_left", "offset_top", "margin_left", "margin_top", "scroll_offset"),
        *("screen_offset", "rect_rotation", "rect_scale"),
    )
)
_EULER_ORDERS = ("XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX")


@kept
def local_matrix(node: Fields) -> Matrix:
    space = space_of(node)
    if space is Space.NONE or PLACING_KEYS.isdisjoint(node.names()):
        return IDENTITY
    if space is Space.SOLID:
        return _matrix_3d(node)
    a, b, x, c, d, y = _affine_2d(node)
    return (a, b, 0.0, x), (c, d, 0.0, y), IDENTITY[2], IDENTITY[3]


def affine_of(matrix: Matrix) -> Affine:
    (a, b, _, x), (c, d, _, y) = matrix[:2]
    return a, b, x, c, d, y


def matrix_of(value: object) -> Matrix:
    """Of a `Transform3D`, which lists its basis by rows and then its origin."""
    numbers = value.arguments if isinstance(value, Call) else []
    if len(numbers) != 12 or not all(type(n) in (int, float) and abs(n) < 1e15 for n in numbers):
        raise ParseError(f"a transform must be 12 numbers within range, not {value!r:.60}")
    a, b, c, d, e, f, g, h, i, x, y, z = map(float, numbers)
    return (a, b, c, x), (d, e, f, y), (g, h, i, z), IDENTITY[3]


def transform_value(matrix: Matrix) -> Call:
    rows = matrix[:3]
    return Call("Transform3D", [*(n for row in rows for n in row[:3]), *(row[3] for row in rows)])


def _matrix_3d(node: Fields) -> Matrix:
    """Godot saves only `transform`. People and tools also write its parts, which it takes too."""
    stated = node.value("transform")
    matrix = IDENTITY if stated is None else matrix_of(stated)
    names = node.names()
    if not names.isdisjoint(("rotation", "rotation_degrees", "scale")):
        x, y, z = map(radians, node.vector_3d("rotation_degrees"))
        angles = dict(zip("XYZ", node.vector_3d("rotation", (x, y, z)), strict=True))
        order = _EULER_ORDERS[node.integer("rotation_order", 2) % len(_EULER_ORDERS)]
        turn = reduce(chain, (_turn(axis, angles[axis]) for axis in order))
        origin = translation_matrix([row[3] for row in matrix[:3]])
        matrix = chain(origin, turn, diagonal(*node.vector_3d("scale", (1.0, 1.0, 1.0))))
    for key in names & {"position", "translation"}:
        rows = zip(matrix, node.vector_3d(key), strict=False)
        matrix = (*((*row[:3], offset) for row, offset in rows), IDENTITY[3])
    return matrix


def _turn(axis: str, angle: float) -> Matrix:
    first = ("XYZ".index(axis) + 1) % 3
    second = (first + 1) % 3
    rows = [list(row) for row in IDENTITY]
    rows[first][first] = rows[second][second] = cos(angle)
    rows[second][first], rows[first][second] = sin(angle), -sin(angle)
    return tuple(map(tuple, rows))


def _affine_2d(node: Fields) -> Affine:
    """Of a Node2D or a Control. Each lacks the other's properties, so one formula serves both."""
    stated = PLACING_KEYS.intersection(node.names())
    if node.type.endswith("2D") and "transform" in stated:
        return node.transform("transform")
    if stated <= {"position", "scale"} and node.type.endswith("2D") and "Parallax" not in node.type:
        (x, y), (width, height) = node.vector("position"), node.vector("scale", (1.0, 1.0))
        return float(width), 0.0, float(x), 0.0, float(height), float(y)
    edge, rect = ("margin", "rect_") if node.is_godot_3 else ("offset", "")
    x, y = node.vector("position", (node.number(f"{edge}_left"), node.number(f"{edge}_top")))
    if node.type == "Parallax2D":
        x, y = _scrolled(node, 0), _scrolled(node, 1)
    pivot_x, pivot_y = node.vector(f"{rect}pivot_offset")
    degrees = node.number("rotation_degrees", node.number("rect_rotation"))
    skew = 0.0 if node.is_godot_3 else node.number("skew")
    return chained(
        translation(x + pivot_x, y + pivot_y),
        rotation(node.number("rotation", radians(degrees))),
        (1.0, -sin(skew), 0.0, 0.0, cos(skew), 0.0),
        scaling(*node.vector("scale", node.vector("rect_scale", (1.0, 1.0)))),
        translation(-pivot_x, -pivot_y),
    )


def _scrolled(parallax: Fields, axis: int) -> float:
    """Where a Parallax2D puts itself before any camera has moved it."""
    screen = parallax.vector("screen_offset")[axis]
    lag = screen * parallax.vector("scroll_scale", (1.0, 1.0))[axis]
    lag -= parallax.vector("scroll_offset")[axis]
    period = parallax.vector("repeat_size")[axis] * parallax.vector("scale", (1.0, 1.0))[axis]
    return screen - (lag % period if period else lag)
