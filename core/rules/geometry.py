"""The few questions that rules ask of a collider alike, whether it is flat or solid."""

from collections.abc import Sequence

from ..flat.outline.placing import shifted
from ..flat.queries import measure
from ..flat.shapes import Point, Shape
from ..maths.linalg import Matrix
from ..scene.collider import Collider
from ..solid.protocol import Solid

Box = tuple[float, ...]
"""The least value along each of two or three axes, then the greatest."""


def depth_between(
    a: Shape | Solid, b: Collider, floor: float
) -> tuple[float, Sequence[float]] | None:
    """With the direction in which a leaves b. None unless the depth is above `floor`."""
    found = measure(b.shape, a, floor) if isinstance(a, Shape) else b.shape.measure(a, floor)
    return (found[0], found[1]) if found and found[0] > floor else None


def moved(shape: Shape | Solid, offset: Sequence[float]) -> Shape | Solid:
    if isinstance(shape, Shape):
        return shifted(shape, (offset[0], offset[1]))
    return shape.moved((offset[0], offset[1], offset[2]))


def reaches(collider: Collider, point: Sequence[float], slack: float) -> bool:
    if solid := collider.solid:
        return solid.reaches((point[0], point[1], point[2]), slack)
    return measure(collider.shape, Point(point), -slack) is not None


def sides_of(box: Box) -> list[float]:
    half = len(box) // 2
    return [high - low for low, high in zip(box[:half], box[half:], strict=True)]


def middle_of(box: Box) -> tuple[float, ...]:
    half = len(box) // 2
    return tuple((high + low) / 2 for low, high in zip(box[:half], box[half:], strict=True))


def box_under(matrix: Matrix, box: Box) -> Box:
    """It holds the moved box, and is larger than what lay in that if the matrix turns it."""
    (x0, y0, z0, x1, y1, z1), lows, highs = box, [], []
    for a, b, c, shift in matrix[:3]:
        ends = (a * x0, a * x1), (b * y0, b * y1), (c * z0, c * z1)
        lows.append(sum(map(min, ends)) + shift)
        highs.append(sum(map(max, ends)) + shift)
    return (*lows, *highs)


def do_boxes_meet(a: Box, b: Box) -> bool:
    half = len(a) // 2
    return all(a[axis] <= b[axis + half] and b[axis] <= a[axis + half] for axis in range(half))


def grown_box(box: Sequence[float], margin: float) -> Box:
    half = len(box) // 2
    return (*(low - margin for low in box[:half]), *(high + margin for high in box[half:]))
