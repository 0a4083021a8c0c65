"""The Minkowski difference of two hulls, known only by its farthest point in each direction.

The hulls meet where it holds the origin, and its outline's distance from there is their depth.
"""

from collections.abc import Sequence

from ..maths.linalg import Vec3
from ..maths.tolerances import FLOAT64_NOISE
from .vectors import minus


def _farthest(points: Sequence[Vec3], x: float, y: float, z: float) -> Vec3:
    heights = [x * a + y * b + z * c for a, b, c in points]
    return points[heights.index(max(heights))]


class Difference:
    def __init__(self, a: Sequence[Vec3], b: Sequence[Vec3], offset: Vec3) -> None:
        self._a, self._b, self._offset = a, b, offset
        size = max(max(map(max, a)), -min(map(min, a)), max(map(max, b)), -min(map(min, b)))
        self.noise = 64 * FLOAT64_NOISE * max(size, *map(abs, offset), 1e-30)
        """What rounding may do to a distance."""

    def support(self, direction: Vec3) -> tuple[Vec3, Vec3]:
        """Its farthest point that way, and the point of the first hull that gives it."""
        x, y, z = direction
        on_a = _farthest(self._a, x, y, z)
        return minus(minus(on_a, _farthest(self._b, -x, -y, -z)), self._offset), on_a
