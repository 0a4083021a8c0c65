"""The shapes. Each is checked when it is made, and cannot be changed afterwards.

Points may have a z, which is ignored. Flat shapes are the segments or points that they are.
"""

from collections.abc import Iterable
from math import cos, sin
from typing import Any, ClassVar

from ..errors import GeometryError
from ..maths.linalg import VectorLike, as_numbers, as_vec3
from ..maths.tolerances import FLOAT64_NOISE, MAX_COORDINATE
from .body import Body
from .box_tree import Node, build_tree, spatially_sorted
from .predicates import Bounds, Ring, Vec2, bounds_around, bounds_of, convex_hull, extent, grown
from .rings import boundary_edges, perimeter, plainly_convex, signed_area


def _point(value: VectorLike, what: str) -> Vec2:
    x, y, _ = as_vec3(value, what)
    if max(abs(x), abs(y)) >= MAX_COORDINATE:
        raise GeometryError(f"{what} is out of range: {(x, y)} exceeds {MAX_COORDINATE:g}")
    return x, y


def _number(value: float, what: str) -> float:
    try:
        (number,) = as_numbers((value,), what)
    except GeometryError:
        raise GeometryError(f"{what} must be a finite number, not {value!r:.60}") from None
    return number


def _radius(value: float) -> float:
    radius = _number(value, "the radius")
    if not 0 <= radius < MAX_COORDINATE:
        raise GeometryError(f"the radius is {'negative' if radius < 0 else 'too large'}: {radius}")
    return radius


def _ring(points: Iterable[VectorLike], what: str) -> tuple[Ring, Bounds]:
    try:
        given = list(points)
    except TypeError:
        raise GeometryError(f"{what} must be a sequence of points, not {points!r:.60}") from None
    if len(given) < 3:
        raise GeometryError(f"{what} needs at least 3 points, not {len(given)}")
    # Levels hold thousands of small polygons, so sound ones are read and measured in one pass.
    try:
        ring = tuple([(float(x), float(y)) for x, y in given])
        x0, y0 = x1, y1 = ring[0]
        total = 0.0
        for x, y in ring:
            total += x + y
            if x < x0:
                x0 = x
            elif x > x1:
                x1 = x
            if y < y0:
                y0 = y
            elif y > y1:
                y1 = y
        if x1 - x0 + y1 - y0 + abs(total) < MAX_COORDINATE > abs(x0):
            return ring, (x0, y0, x1, y1)
    except (TypeError, ValueError, OverflowError):
        pass
    ring = tuple(_point(point, f"a point of {what}") for point in given)
    return ring, bounds_of(ring)


class Shape:
    """What all shapes share. They compare equal when made from the same numbers."""

    __slots__ = ("_body", "_bounds")
    _fields: ClassVar[tuple[str, ...]]
    _body: Body
    _bounds: Bounds

    @property
    def bounds(self) -> Bounds:
        """Least x, least y, greatest x, greatest y."""
        return self._bounds

    def _make_body(self) -> Body:
        raise NotImplementedError

    def _values(self) -> tuple[Any, ...]:
        return tuple(getattr(self, name) for name in self._fields)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self._values() == other._values()

    def __hash__(self) -> int:
        return hash(self._values())

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._values()

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, self._values()))})"


def body_of(shape: Shape) -> Body:
    """Made on first use, as most shapes of a level never meet another."""
    try:
        return shape._body
    except AttributeError:
        shape._body = shape._make_body()
        return shape._body


class _Hull(Shape):
    """Up to three points and all that lies within a radius of their hull."""

    __slots__ = ("_points", "_radius")

    def __init__(self, radius: float = 0.0, **points: VectorLike) -> None:
        kind = type(self).__name__.lower()
        self._points = tuple([_point(at, f"'{name}' of the {kind}") for name, at in points.items()])
        self._radius = radius
        self._bounds = bounds_of(self._points)
        if radius:
            # Rounding must never leave the bounds smaller than the shape.
            self._bounds = grown(self._bounds, radius + (radius + extent(self._bounds)) * 2.0**-51)

    def _make_body(self) -> Body:
        return Body(convex_hull(self._points), self._radius)


class _Span(_Hull):
    __slots__ = ()

    @property
    def a(self) -> Vec2:
        return self._points[0]

    @property
    def b(self) -> Vec2:
        return self._points[1]


class Point(_Hull):
    __slots__ = ()
    _fields = ("at",)

    def __init__(self, at: VectorLike) -> None:
        super().__init__(at=at)

    @property
    def at(self) -> Vec2:
        return self._points[0]


class Segment(_Span):
    __slots__ = ()
    _fields = ("a", "b")

    def __init__(self, a: VectorLike, b: VectorLike) -> None:
        super().__init__(a=a, b=b)


class Circle(_Hull):
    __slots__ = ()
    _fields = ("center", "radius")

    def __init__(self, center: VectorLike, radius: float) -> None:
        super().__init__(_radius(radius), center=center)

    @property
    def center(self) -> Vec2:
        return self._points[0]

    @property
    def radius(self) -> float:
        return self._radius


class Capsule(_Span):
    """All that lies within `radius` of the segment from `a` to `b`."""

    __slots__ = ()
    _fields = ("a", "b", "radius")

    def __init__(self, a: VectorLike, b: VectorLike, radius: float) -> None:
        super().__init__(_radius(radius), a=a, b=b)

    @property
    def radius(self) -> float:
        return self._radius


class Triangle(_Span):
    __slots__ = ()
    _fields = ("a", "b", "c")

    def __init__(self, a: VectorLike, b: VectorLike, c: VectorLike) -> None:
        super().__init__(a=a, b=b, c=c)

    @property
    def c(self) -> Vec2:
        return self._points[2]


class Rect(Shape):
    """`size` is the full width and height; `angle` turns it about its centre, in radians."""

    __slots__ = ("_frame",)
    _fields = ("center", "size", "angle")

    def __init__(self, center: VectorLike, size: VectorLike, angle: float = 0.0) -> None:
        # Levels hold a million of these, so the checks that name a fault run only after one.
        try:
            x, y = center
            width, height = size
            total = x * x + y * y + width + height + angle * angle + 0.0
            if not (type(total) is float and total < MAX_COORDINATE and width >= 0.0 <= height):
                raise ValueError
        except (TypeError, ValueError, OverflowError):
            x, y = _point(center, "the rect's center")
            width, height = _point(size, "the rect's size")
            angle = _number(angle, "the rect's angle")
            if width < 0 or height < 0:
                raise GeometryError(f"the rect's size is negative: {(width, height)}") from None
        if angle:
            c, s = cos(angle), sin(angle)
            # No float is exactly a quarter turn, yet tiles turned by one must still only touch.
            if -1e-15 < c * s < 1e-15:
                c, s = float(round(c)), float(round(s))
            along, across = c * 0.5 if c > 0.0 else c * -0.5, s * 0.5 if s > 0.0 else s * -0.5
            reach_x, reach_y = along * width + across * height, across * width + along * height
        else:
            c, s, reach_x, reach_y = 1.0, 0.0, width * 0.5, height * 0.5
        self._frame = (x, y, width, height, c, s, angle)
        self._bounds = (x - reach_x, y - reach_y, x + reach_x, y + reach_y)

    @property
    def center(self) -> Vec2:
        return self._frame[0], self._frame[1]

    @property
    def size(self) -> Vec2:
        return self._frame[2], self._frame[3]

    @property
    def angle(self) -> float:
        return self._frame[6]

    def _make_body(self) -> Body:
        x, y, width, height, c, s, _ = self._frame
        w, h = width * 0.5, height * 0.5
        corners = ((-w, -h), (w, -h), (w, h), (-w, h))
        ring = tuple([(x + (c * u - s * v), y + (s * u + c * v)) for u, v in corners])
        return Body(ring if plainly_convex(ring, width + height) > 0 else convex_hull(ring))


class Polygon(Shape):
    """Convex or concave, in either winding. Rings may touch at points, but never cross."""

    __slots__ = ("_holes", "_pending", "_points", "_winding")
    _fields = ("points", "holes")

    def __init__(
        self, points: Iterable[VectorLike], holes: Iterable[Iterable[VectorLike]] = ()
    ) -> None:
        self._points, self._bounds = ring, (x0, y0, x1, y1) = _ring(points, "the polygon")
        self._pending: tuple[float, float, float, float] | None = None
        try:
            self._holes = tuple([_ring(hole, "a hole")[0] for hole in holes])
        except TypeError:
            raise GeometryError(f"holes must be a sequence of rings, not {holes!r:.60}") from None
        self._winding = 0 if self._holes else plainly_convex(ring, x1 - x0 + y1 - y0)
        if not self._winding:
            self._body = self._make_body()  # Now, since making it is what checks the rings.

    @property
    def points(self) -> Ring:
        if self._pending:  # Of most tiles and ellipses, only the bounds are ever asked for.
            (wide, high, dx, dy), self._pending = self._pending, None
            self._points = tuple([(wide * x + dx, high * y + dy) for x, y in self._points])
        return self._points

    @property
    def corner_count(self) -> int:
        return len(self._points)

    @property
    def holes(self) -> tuple[Ring, ...]:
        return self._holes

    def _make_body(self) -> Body:
        if self._winding:
            return Body(self.points[:: self._winding])
        if self._holes:
            return Body((), edges=boundary_edges(self._points, self._holes))
        hull = convex_hull(self._points)
        if len(hull) < 3:
            return Body(hull)
        edges = boundary_edges(self._points, ())
        # Turning a convex shape can dent it by a rounding error, which must not change its depth.
        dent = signed_area(hull) - abs(signed_area(self._points))
        convex = dent <= FLOAT64_NOISE * extent(self._bounds) * perimeter(hull) / 16
        return Body(hull if convex else (), edges=edges)


class Compound(Shape):
    """Separate shapes that count as one, such as the islands of a mesh."""

    __slots__ = ("_parts", "_tree")
    _fields = ("parts",)

    def __init__(self, parts: Iterable[Shape]) -> None:
        self._parts = tuple(piece for part in parts for piece in parts_of(part))
        if not self._parts:
            raise GeometryError("a compound needs at least one part")
        self._bounds = bounds_around(part.bounds for part in self._parts)
        self._tree: list[Node] = build_tree(
            spatially_sorted([(*part.bounds, part) for part in self._parts])
        )

    @property
    def parts(self) -> tuple[Shape, ...]:
        return self._parts


def parts_of(shape: Shape) -> tuple[Shape, ...]:
    if not isinstance(shape, Shape):
        raise GeometryError(f"expected a shape, not {shape!r:.60}")
    return shape.parts if isinstance(shape, Compound) else (shape,)
