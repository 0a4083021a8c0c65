"""The surfaces of a level in 3D, found by where they are. Here z is always up."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from itertools import product

from ...maths.linalg import Vec3, determinant, transform_point
from ...scene.collider import Collider
from ...scene.node import Drawing, Node, Role
from ...scene.scene import Scene
from ...solid.box_index import BoxIndex
from ...solid.boxes import box_of, boxes_meet, grown
from .cast import corners
from .facets import Triangle

_PATCH = 64


def upright(point: Sequence[float], up: int) -> Vec3:
    return (point[0], -point[2], point[1]) if up == 1 else (point[0], point[1], point[2])


class Surface:
    """A collider's, or that of the mesh that a node draws."""

    def __init__(
        self,
        owner: Collider | Node,
        extremes: Sequence[Sequence[float]],
        read: Callable[[], Sequence[Triangle]],
        up: int,
    ) -> None:
        self.owner, self._read, self._up = owner, read, up
        self.box = box_of(upright(point, up) for point in extremes)

    @cached_property
    def _patches(self) -> list[tuple[tuple[float, ...], list[Triangle]]]:
        """Triangles that follow each other in a mesh mostly lie together."""
        triangles = [[upright(point, self._up) for point in each] for each in self._read()]
        runs = (triangles[start : start + _PATCH] for start in range(0, len(triangles), _PATCH))
        return [(box_of(point for each in run for point in each), [*run]) for run in runs]

    def around(self, centre: Vec3, reach: float) -> list[Triangle]:
        """With the centre as their origin. A small surface comes whole, so its sections close."""
        window, (x, y, z) = grown(centre * 2, reach), centre
        is_small = len(self._patches) <= 8
        return [
            [(px - x, py - y, pz - z) for px, py, pz in triangle]
            for box, run in self._patches
            if is_small or boxes_meet(box, window)
            for triangle in run
        ]


class Surfaces:
    def __init__(self, scene: Scene) -> None:
        self.by_owner = {id(surface.owner): surface for surface in _surfaces_in(scene)}
        self._all = list(self.by_owner.values())
        self._index = BoxIndex([surface.box for surface in self._all])

    def near(self, centre: Vec3, reach: float) -> list[Surface]:
        return [self._all[index] for index in self._index.meeting(grown(centre * 2, reach))]


def _surfaces_in(scene: Scene) -> Iterator[Surface]:
    for collider in scene.colliders:
        if solid := collider.solid:
            yield Surface(collider, corners(solid.bounds), solid.triangles, scene.up)
    for node in scene.tree.nodes:
        if node.drawing and node.role is not Role.HELPER:
            box = product(*zip(*corners(node.drawing.mesh.bounds), strict=True))
            extremes = [transform_point(node.world, corner) for corner in box]
            yield Surface(node, extremes, partial(_drawn, node, node.drawing), scene.up)


def _drawn(node: Node, drawing: Drawing) -> list[Triangle]:
    mesh = drawing.mesh.triangles
    points = [transform_point(node.world, point) for point in mesh.points]
    order = -1 if determinant(node.world) < 0 else 1
    return [[points[index] for index in triangle[::order]] for triangle in mesh.corners]
