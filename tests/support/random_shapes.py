"""Seeded shapes, and the same shapes in shapely's terms."""

import math

import shapely
from shapely import affinity

from spirit_level.core import Capsule, Circle, Compound, Point, Polygon, Rect, Segment, Triangle

CONVEX_KINDS = ["point", "segment", "circle", "capsule", "box", "rect", "triangle", "convex"]
KINDS = [*CONVEX_KINDS, "concave", "holed"]


def random_shape(rng, kind, grid=False):
    """On a grid, shapes often touch exactly."""

    def spot():
        if grid:
            return rng.randint(-3, 3), rng.randint(-3, 3)
        return rng.uniform(-2, 2), rng.uniform(-2, 2)

    def length():
        return rng.randint(1, 4) if grid else rng.uniform(0.1, 2.5)

    if kind == "point":
        return Point(spot())
    if kind == "segment":
        return Segment(spot(), spot())
    if kind == "circle":
        return Circle(spot(), length() / 2)
    if kind == "capsule":
        return Capsule(spot(), spot(), length() / 2)
    if kind in ("box", "rect"):
        angle = 0 if kind == "box" or grid else rng.uniform(-4, 4)
        return Rect(spot(), (length(), length()), angle)
    if kind == "triangle":
        return Triangle(spot(), spot(), spot())
    while True:
        area = shapely.MultiPoint([spot() for _ in range(6)]).convex_hull
        if kind == "concave":
            area = shapely.Polygon([spot() for _ in range(6)])
        if kind == "holed" and area.area:
            area = shapely.Polygon(area.exterior, [[spot() for _ in range(3)]])
        if (
            area.is_valid
            and area.area
            and (kind == "convex" or area.area < area.convex_hull.area - 1e-6)
        ):
            step = rng.choice((1, -1))
            return Polygon(
                area.exterior.coords[:-1][::step], [hole.coords[:-1] for hole in area.interiors]
            )


def reference(shape):
    """A shapely geometry and the radius around it, so that nothing round is approximated."""
    match shape:
        case Point():
            return shapely.Point(shape.at), 0
        case Circle():
            return shapely.Point(shape.center), shape.radius
        case Segment() | Capsule():
            return shapely.MultiPoint([shape.a, shape.b]).convex_hull, getattr(shape, "radius", 0)
        case Triangle():
            return shapely.MultiPoint([shape.a, shape.b, shape.c]).convex_hull, 0
        case Rect():
            w, h = shape.size[0] / 2, shape.size[1] / 2
            box = affinity.rotate(shapely.box(-w, -h, w, h), shape.angle, (0, 0), use_radians=True)
            return affinity.translate(box, *shape.center), 0
        case Compound():
            return shapely.GeometryCollection([reference(part)[0] for part in shape.parts]), 0
    return shapely.Polygon(shape.points, shape.holes), 0


def reference_depth(a, b):
    """For convex shapes: the distance from the origin to their Minkowski difference's edge."""
    (first, ra), (second, rb) = reference(a), reference(b)
    p, q = shapely.get_coordinates(first), shapely.get_coordinates(second)
    difference = shapely.MultiPoint((p[:, None] - q[None]).reshape(-1, 2)).convex_hull
    origin = shapely.Point(0, 0)
    if difference.area and difference.contains(origin):
        return ra + rb + difference.exterior.distance(origin)
    return ra + rb - difference.distance(origin)


def moved(shape, offset=(0, 0), angle=0.0, mirror=False):
    c, s = math.cos(angle), math.sin(angle)

    def place(point):
        x, y = -point[0] if mirror else point[0], point[1]
        return c * x - s * y + offset[0], s * x + c * y + offset[1]

    match shape:
        case Point():
            return Point(place(shape.at))
        case Circle():
            return Circle(place(shape.center), shape.radius)
        case Segment():
            return Segment(place(shape.a), place(shape.b))
        case Capsule():
            return Capsule(place(shape.a), place(shape.b), shape.radius)
        case Triangle():
            return Triangle(place(shape.a), place(shape.b), place(shape.c))
        case Rect():
            turn = angle + (-shape.angle if mirror else shape.angle)
            return Rect(place(shape.center), shape.size, turn)
        case Compound():
            return Compound(moved(part, offset, angle, mirror) for part in shape.parts)
    return Polygon(map(place, shape.points), [map(place, hole) for hole in shape.holes])
