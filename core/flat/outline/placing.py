"""Moving shapes by a 2D affine map, so that one outline serves every linked duplicate."""

from functools import cache
from math import cos, hypot, pi, sin, sqrt, tau

from ..body import Body
from ..predicates import Ring, Vec2, bounds_of
from ..shapes import Capsule, Circle, Compound, Point, Polygon, Rect, Segment, Shape, body_of

Affine = tuple[float, float, float, float, float, float]
"""a, b, x, c, d, y: takes (u, v) to (a·u + b·v + x, c·u + d·v + y)."""

# Axes that differ by less than this share of their length keep a circle round.
_ROUND = 1e-5
_ELLIPSE_CORNERS = (32, 1024)
# Rounding may dent an ellipse that is this thin beside its length or its place.
_SLIVER = 1e-6


def placed(shape: Shape, affine: Affine) -> Shape:
    """A shape with no radius under a map that is not flat; or any shape under a translation."""
    if type(shape) is Compound:
        return Compound([placed(part, affine) for part in shape.parts])
    if type(shape) is Polygon:
        return _placed_polygon(shape, affine)
    body = body_of(shape)
    corners = _mapped(body.hull, affine)
    if len(corners) > 2:
        return Polygon(corners)
    if len(corners) == 2:
        return Capsule(*corners, body.radius) if body.radius else Segment(*corners)
    center = next(iter(corners))
    return Circle(center, body.radius) if body.radius else Point(center)


def shifted(shape: Shape, offset: Vec2) -> Shape:
    # Nearly every tile of a level comes this way, as a rect or a plainly convex polygon.
    dx, dy = offset
    if type(shape) is Rect:
        x, y, width, height, c, s, angle = shape._frame
        result = Rect.__new__(Rect)
        result._frame = x + dx, y + dy, width, height, c, s, angle
    elif type(shape) is Polygon and shape._winding:
        result = Polygon.__new__(Polygon)
        result._points, result._pending = shape.points, (1.0, 1.0, dx, dy)
        result._holes, result._winding = (), shape._winding
    else:
        return placed(shape, (1.0, 0.0, dx, 0.0, 1.0, dy))
    x0, y0, x1, y1 = shape._bounds
    result._bounds = x0 + dx, y0 + dy, x1 + dx, y1 + dy
    return result


def placed_circle(circle: Circle, affine: Affine, error: float) -> Circle | Polygon:
    """The circle if it stays round; otherwise its ellipse, as a polygon within `error` of it."""
    a, b, _, c, d, _ = affine
    turning, mirroring = hypot(a + d, c - b) / 2, hypot(a - d, c + b) / 2
    longest, shortest = turning + mirroring, abs(turning - mirroring)
    (x, y), radius = circle.center, circle.radius
    if longest - shortest <= _ROUND * longest or not radius:
        return Circle(_mapped((circle.center,), affine)[0], radius * (longest + shortest) / 2)
    needed = pi * sqrt(radius * longest / (2 * error)) if error else _ELLIPSE_CORNERS[1]
    count = 4 * int(min(max(needed, _ELLIPSE_CORNERS[0]), _ELLIPSE_CORNERS[1]) / 4 + 0.99)
    ((u, v),) = _mapped(((x, y),), affine)
    outer = a * radius, b * radius, u, c * radius, d * radius, v
    if shortest * radius < _SLIVER * max(longest * radius, abs(u), abs(v)):
        return Polygon(_mapped(_unit_circle(count).points, outer))
    return _placed_polygon(_unit_circle(count), outer)


@cache
def _unit_circle(count: int) -> Polygon:
    return Polygon([(cos(tau * step / count), sin(tau * step / count)) for step in range(count)])


def _mapped(ring: Ring, affine: Affine) -> Ring:
    a, b, x, c, d, y = affine
    return tuple([(a * u + b * v + x, c * u + d * v + y) for u, v in ring])


def _placed_polygon(polygon: Polygon, affine: Affine) -> Polygon:
    """Skips the checks, since an affine map cannot make a sound polygon cross itself."""
    a, b, x, c, d, y = affine
    step = 1 if a * d > b * c else -1
    result = Polygon.__new__(Polygon)
    if polygon._winding and not (b or c):  # Only stretched, so its corners can wait.
        result._points, result._pending = polygon.points, (a, d, x, y)
        result._holes, result._winding = (), polygon._winding * step
        result._bounds = bounds_of(_mapped((polygon._bounds[:2], polygon._bounds[2:]), affine))
        return result
    result._points, result._pending = _mapped(polygon.points, affine), None
    result._holes = polygon._holes and tuple(_mapped(hole, affine) for hole in polygon._holes)
    result._bounds = bounds_of(result._points)
    result._winding = polygon._winding * step
    if not result._winding:
        body = body_of(polygon)
        starts, ends = (_mapped(side, affine)[::step] for side in zip(*body.edges, strict=True))
        edges = list(zip(*(starts, ends)[::step], strict=True)) if body.solid else ()
        result._body = Body(_mapped(body.hull, affine)[::step], edges=edges)
    return result
