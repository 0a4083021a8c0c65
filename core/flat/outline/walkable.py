"""Which surfaces a player can stand on."""

from math import hypot

from ..predicates import Vec2

# The cosine of the steepest slope that is a floor: 53°, a little past the usual limit of 45°.
FLOOR_COSINE = 0.6


def is_floor(a: Vec2, b: Vec2, y_down: bool) -> bool:
    """Of an edge that has its shape on the left."""
    run = b[0] - a[0] if y_down else a[0] - b[0]
    return run > FLOOR_COSINE * hypot(run, b[1] - a[1])
