"""The manual's diagrams. The core computes every verdict, figure and outline in them."""

from math import cos, degrees, radians, sin

from drawing import BLUE, GRAY, MAGENTA, Figure, Vec2, row

from spirit_level import core
from spirit_level.core import Circle, Polygon, Rect, Shape, Triangle
from spirit_level.core.maths.linalg import Matrix


def touching() -> str:
    figures, tolerance, fixed = [], 0.2, Rect((-0.9, -0.2), (1.8, 2.2))
    for gap, words in ((0.5, "0.5 apart"), (0, "flush"), (-0.15, "0.15 deep"), (-0.6, "0.6 deep")):
        other = Rect((0.8 + gap, 0.3), (1.6, 1.8))
        verdict = core.relate(fixed, other, tolerance)
        figure = Figure(str(verdict).title(), f"{words}, tolerance {tolerance}")
        color = MAGENTA if verdict == "overlapping" else BLUE
        figures.append(figure.shape(fixed).shape(other, color))
    return row(figures)


def _depth_of(title: str, fixed: Shape, other: Rect | Circle, is_move: bool) -> Figure:
    contact = core.contact(fixed, other)
    assert contact
    step = contact.normal[0] * contact.depth, contact.normal[1] * contact.depth
    figure = Figure(title, f"depth {contact.depth:.2g}").shape(fixed).shape(other, MAGENTA)
    if is_move:
        x, y = other.center[0] + step[0], other.center[1] + step[1]
        figure.shape(type(other)((x, y), _size_of(other)), MAGENTA, ghost=True)
        figure.arrow(other.center, step)
    return figure.dots([contact.point], MAGENTA)


def _size_of(shape: Rect | Circle) -> Vec2 | float:
    return shape.radius if isinstance(shape, Circle) else shape.size


def depth() -> str:
    ramp = Triangle((-2, -1.5), (2, -1.5), (2, 0.9))
    notch = Polygon(
        [(-2, -1.5), (2, -1.5), (2, 1), (0.8, 1), (0.8, -0.7), (-0.8, -0.7), (-0.8, 1), (-2, 1)]
    )
    return row(
        [
            _depth_of("Convex: the shortest move", ramp, Circle((0, 0), 0.8), True),
            _depth_of(
                "Contained: the way out", Rect((-0.5, 0), (3, 3)), Rect((0.3, 0), (1, 1)), True
            ),
            _depth_of("Concave: how far it reaches", notch, Rect((0, 0.35), (2, 2.1)), False),
        ]
    )


def _turned(angle: float, scale: tuple[float, float, float] = (1, 1, 1)) -> Matrix:
    half = radians(angle) / 2
    return core.compose((0, 0, 0), (cos(half), 0, 0, sin(half)), scale)


def _square_under(matrix: Matrix) -> Polygon:
    (xx, xy, *_), (yx, yy, *_), *_ = matrix
    corners = ((-0.8, -0.8), (0.8, -0.8), (0.8, 0.8), (-0.8, 0.8))
    return Polygon([(xx * x + xy * y, yx * x + yy * y) for x, y in corners])


def _with_axes(title: str, matrix: Matrix, drawn: Matrix, color: str) -> Figure:
    figure = Figure(title, f"shear {degrees(core.decompose(matrix).skew):.0f}°")
    figure.shape(_square_under(drawn), color)
    for axis in (0, 1):
        figure.arrow((0, 0), (0.8 * matrix[0][axis], 0.8 * matrix[1][axis]))
    return figure


def shear() -> str:
    child = _turned(30)
    world = core.matrix_product(_turned(0, (2, 1, 1)), child)
    parts = core.decompose(world)
    without_shear = core.compose(parts.translation, parts.rotation, parts.scale)
    lost = _with_axes("With the shear dropped", without_shear, without_shear, MAGENTA)
    return row(
        [
            _with_axes("A turned child", child, child, GRAY),
            _with_axes("Under a stretched parent", world, world, MAGENTA),
            lost.shape(_square_under(world), ghost=True),
            _with_axes("With the shear in the mesh", without_shear, world, BLUE),
        ]
    )


def merging() -> str:
    plan, side = ("##......", "##......", "####..##", "########", "########"), 0.6
    tiles: list[Shape] = [
        Rect(((x - 3.5) * side, (2 - y) * side), (side, side))
        for y, line in enumerate(plan)
        for x, cell in enumerate(line)
        if cell == "#"
    ]
    tiles.append(Triangle((-2 * side, side / 2), (-side, side / 2), (-2 * side, 1.5 * side)))
    (outline,) = core.merge(tiles)
    pieces = core.convex_pieces(outline, max_vertices=8)
    figures = [
        Figure("Tiles", f"{len(tiles)} shapes"),
        Figure("Merged", f"1 outline of {len(outline.points)} corners"),
        Figure("Cut", f"{len(pieces)} convex pieces"),
    ]
    for figure, shapes in zip(figures, (tiles, [outline], pieces), strict=True):
        for shape in shapes:
            figure.shape(shape, GRAY if shapes is tiles else BLUE)
    figures[1].dots(outline.points, BLUE)
    return row(figures)


DIAGRAMS = (touching, depth, shear, merging)
