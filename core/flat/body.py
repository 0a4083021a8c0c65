"""The one form that the pair routines work on: an outline, grown by a radius."""

from collections.abc import Sequence
from functools import cached_property
from math import atan2, hypot, inf

from .box_tree import Node, build_tree, leaves_near
from .predicates import Ring, Vec2, bounds_of, orientation
from .rings import Edge, ring_edges

Nearest = tuple[float, Vec2, Edge]
"""A distance, the point of the outline at that distance, and the edge it lies on."""


class Body:
    """A point, a segment or an area. A circle is a point with a radius, a capsule a segment."""

    def __init__(self, hull: Ring, radius: float = 0.0, edges: Sequence[Edge] = ()) -> None:
        self.hull = hull
        """Anticlockwise corners if the body is convex, otherwise empty."""
        self.radius = radius
        self.solid = bool(edges) or len(hull) > 2
        """Whether the outline encloses an area, which is then on the left of each edge."""
        self.edges = edges or list(ring_edges(hull))[: None if self.solid else 1]

    @cached_property
    def vertices(self) -> Sequence[Vec2]:
        return [start for start, _ in self.edges] if self.solid else self.hull

    @cached_property
    def planes(self) -> list[tuple[float, float, float, float]]:
        """For each side of the hull, its outward unit normal and its first corner."""
        if len(self.hull) < 2:
            return []
        return [(*outward_normal(edge), *edge[0]) for edge in ring_edges(self.hull)]

    @cached_property
    def corners_by_angle(self) -> list[tuple[float, float, float]]:
        """Each corner after the angle of the side that it starts, for finding extreme points."""
        return sorted((atan2(ny, nx), x, y) for nx, ny, x, y in self.planes)

    @cached_property
    def tree(self) -> list[Node]:
        return build_tree([(*bounds_of(edge), edge) for edge in self.edges])

    def locate(self, point: Vec2) -> int:
        """Exactly: 1 inside the outline, 0 on it, -1 outside."""
        x, y = point
        inside = False
        for x0, _, _, _, ((ax, ay), (bx, by)) in leaves_near(self.tree, (x, y, inf, y)):
            straddles = (ay > y) != (by > y)
            if x < x0:
                inside ^= straddles
            elif (side := orientation(ax, ay, bx, by, x, y)) == 0:
                return 0
            elif straddles and (side > 0) == (by > ay):
                inside = not inside
        return 1 if inside and self.solid else -1

    def nearest(self, point: Vec2, within: float = inf, enough: float = -1.0) -> Nearest | None:
        """The nearest point of the outline, if `within` reach; or any as near as `enough`."""
        x, y = point
        best = None
        stack = [(0.0, self.tree)]
        while stack:
            distance, group = stack.pop()
            if distance > within:
                continue
            branches: list[tuple[float, list[Node]]] = []
            for x0, y0, x1, y1, content in group:
                distance = hypot(
                    x0 - x if x < x0 else x - x1 if x > x1 else 0.0,
                    y0 - y if y < y0 else y - y1 if y > y1 else 0.0,
                )
                if distance > within:
                    continue
                if type(content) is list:
                    branches.append((distance, content))
                    continue
                distance, foot = distance_to_edge(point, content)
                if distance <= within:
                    within, best = distance, (distance, foot, content)
                    if distance <= enough:
                        return best
            branches.sort(key=lambda branch: -branch[0])
            stack += branches
        return best


def outward_normal(edge: Edge) -> Vec2:
    (ax, ay), (bx, by) = edge
    length = hypot(bx - ax, by - ay)
    return ((by - ay) / length, (ax - bx) / length) if length else (1.0, 0.0)


def distance_to_edge(point: Vec2, edge: Edge) -> tuple[float, Vec2]:
    """The distance, and the point of the edge at that distance."""
    (ax, ay), (bx, by) = edge
    px, py, dx, dy = point[0] - ax, point[1] - ay, bx - ax, by - ay
    along, square = px * dx + py * dy, dx * dx + dy * dy
    if along <= 0 or not square:
        return hypot(px, py), edge[0]
    if along >= square:
        return hypot(point[0] - bx, point[1] - by), edge[1]
    along /= square
    return abs(px * dy - py * dx) / hypot(dx, dy), (ax + along * dx, ay + along * dy)


def between(a: Vec2, b: Vec2, share: float) -> Vec2:
    return a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share
