"""What a level draws, and which parts of a surface a player could see."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from math import cos, inf, pi, sin
from typing import NamedTuple

from ..errors import GeometryError
from ..maths.linalg import Vec3, cross, dot
from ..scene.node import Drawing, Material, Node, Role
from ..solid.box_index import BoxIndex
from ..solid.boxes import box_of, grown, holds_point, moved_box
from ..solid.placed import PlacedSolid
from ..solid.protocol import Hit
from ..solid.rings import Ring, area_of, behind, length_of, middle_of, sides_of
from ..solid.solids import mesh_solid
from ..solid.vectors import AXES, along, between, minus, plus, square_to, times, unit
from .level import Level

# In metres: how far before a surface it is looked at; the least room in which it shows; the
# headroom of a player; and the narrowest strip that shows beside what covers the rest.
_LIFT, _ROOM, _HEADROOM, _STRIP = 0.004, 0.1, 1.5, 0.004
# A closed mesh round this many others, or round a spawn, is a room or a sky.
_FURNITURE = 8
_MOST_CUTS, _MOST_PIECES = 64, 48
_STEEP = 0.7
# In metres: how far behind a wall its floor is looked for, and all the room that a view needs.
_ASIDE, _VIEW = 2.5, 4.0
# In metres: how far round the top of a wall the ground is tried, and how far below it must lie.
_WALLS = ((2.5, 1.9), (12.0, 8.0))
# None runs along a wall that is square or diagonal.
_TURNS = [(step + 0.5) * pi / 4 for step in range(8)]


class Surface(NamedTuple):
    """A mesh that is drawn, and stays where it is."""

    node: Node
    drawing: Drawing
    solid: PlacedSolid

    def material(self, triangle: int) -> Material:
        slots, materials = self.drawing.mesh.triangles.slots, self.drawing.materials
        return materials[min(slots[triangle], len(materials) - 1) if slots else 0]


def surface_of(node: Node) -> Surface | None:
    drawing = node.drawing
    if not (drawing and drawing.is_shown and node.role in (Role.SCENERY, Role.AREA)):
        return None
    if any(link.is_animated for link in node.lineage()):
        return None
    with suppress(GeometryError):  # Other rules tell of these.
        if drawing.mesh.triangles.corners:
            return Surface(node, drawing, mesh_solid(node.world, drawing.mesh))
    return None


def _ways_from(normal: Vec3) -> Iterator[Vec3]:
    yield normal
    for way in square_to(normal):
        yield from (unit(along(normal, way, sign)) for sign in (1, -1))


class Sight:
    def __init__(self, level: Level, surfaces: Sequence[Surface]) -> None:
        self._level, self._surfaces, self._metre = level, surfaces, level.scene.metre
        self._up = AXES[level.scene.up]
        self._index = BoxIndex([surface.solid.bounds for surface in surfaces])
        self._is_opaque = [
            not all(material.is_see_through for material in surface.drawing.materials)
            for surface in surfaces
        ]
        self._rooms: dict[int, bool] = {}

    def surfaces_near(self, box: Sequence[float]) -> list[Surface]:
        return [self._surfaces[index] for index in self._index.meeting(box)]

    def seen_parts(self, ring: Ring, normal: Vec3) -> Iterator[Ring]:
        lift = times(normal, _LIFT * self._metre)
        pieces = self._cut([plus(corner, lift) for corner in ring], normal)
        for piece in pieces:
            if len(pieces) > 1 and area_of(piece) < _STRIP * self._metre * length_of(piece) / 2:
                continue
            if self._shows(middle_of(piece), normal):
                yield [minus(corner, lift) for corner in piece]

    def best_view(self, point: Vec3, normal: Vec3) -> Vec3:
        """The direction from a point of a surface in which there is most room."""
        start, reach = along(point, normal, _LIFT * self._metre), _VIEW * self._metre

        def room(way: Vec3) -> float:
            hit = self._first_hit(start, way, reach)
            return hit.distance if hit else reach

        return normal if room(normal) == reach else max(_ways_from(normal), key=room)

    def is_underfoot(self, normal: Vec3) -> bool:
        return dot(normal, self._up) >= _STEEP

    def is_out_of_the_way(self, point: Vec3, normal: Vec3) -> bool:
        """On top of a wall that is taller than a player, or on the outer side of an outer wall."""
        metre, rise = self._metre, dot(normal, self._up)
        if abs(rise) < _STEEP:
            before, beyond = (along(point, normal, way * _ASIDE * metre) for way in (0.2, -1))
            return self._drop(before) == inf and self._drop(beyond) < inf
        if rise < 0:
            return False
        above = along(point, self._up, _LIFT * metre)
        return any(self._is_on_a_ridge(above, *sizes) for sizes in _WALLS)

    def _is_on_a_ridge(self, point: Vec3, radius: float, height: float) -> bool:
        """Whether most of the ground round it lies this far below."""
        (first, second), tall = square_to(self._up), height * self._metre
        lower = along(point, self._up, -tall)
        if not self._opaque_in(self._column(lower, radius * self._metre)):
            return False
        ways = (along(times(first, cos(turn)), second, sin(turn)) for turn in _TURNS)
        drops = sorted(self._drop(along(point, way, radius * self._metre)) for way in ways)
        return drops[len(drops) // 2] > tall and any(tall < drop < inf for drop in drops)

    def _column(self, top: Vec3, radius: float) -> Sequence[float]:
        box, up = [*grown(top + top, radius)], self._level.scene.up
        box[up], box[up + 3] = -inf, top[up]
        return box

    def _drop(self, point: Vec3) -> float:
        hit = self._first_hit(point, times(self._up, -1), inf)
        return hit.distance if hit else inf

    def _cut(self, ring: Ring, normal: Vec3) -> list[Ring]:
        """Into pieces that no surface passes through, so that one point tells for each."""
        pieces = [ring]
        for (start, end), _ in zip(self._crossings(ring, normal), range(_MOST_CUTS), strict=False):
            run = unit(minus(end, start))
            across = cross(run, normal)
            level, cut = dot(across, start), []
            for piece in pieces:
                reached = [dot(run, corner) for corner in piece]
                if max(reached) <= dot(run, start) or min(reached) >= dot(run, end):
                    cut.append(piece)
                else:
                    halves = behind(piece, across, level), behind(piece, times(across, -1), -level)
                    cut += filter(None, halves)
            if len(pieces := cut or pieces) >= _MOST_PIECES:
                break
        return pieces

    def _crossings(self, ring: Ring, normal: Vec3) -> Iterator[tuple[Vec3, Vec3]]:
        box = box_of(ring)
        for index in self._opaque_in(box):
            solid = self._surfaces[index].solid
            level = dot(normal, minus(ring[0], solid.origin))
            for face in solid.form.faces.within(moved_box(box, times(solid.origin, -1))):
                rises = {corner: dot(normal, corner) - level for corner in face.corners}
                ends = [
                    plus(between(a, b, rises[a] / (rises[a] - rises[b])), solid.origin)
                    for a, b in sides_of(face.corners)
                    if (rises[a] > 0) != (rises[b] > 0)
                ]
                if ends and ends[0] != ends[1]:
                    yield ends[0], ends[1]

    def _shows(self, point: Vec3, normal: Vec3) -> bool:
        """An underside does only from a floor that is well below it."""
        if self._is_buried(point):
            return False
        if (
            dot(normal, self._up) < -_STEEP
            and not _HEADROOM * self._metre < self._drop(point) < inf
        ):
            return False
        return not all(
            self._first_hit(point, way, _ROOM * self._metre) for way in _ways_from(normal)
        )

    def _is_buried(self, point: Vec3) -> bool:
        """In a solid, under the ground, or in a low thing that is open at the bottom."""
        for index in self._opaque_in(point + point):
            if self._surfaces[index].solid.holds(point) and not self._is_room(index):
                return True
        above = self._first_hit(point, self._up, inf)
        if not (above and above.is_back):
            return False
        return not _HEADROOM * self._metre < above.distance + self._drop(point) < inf

    def _first_hit(self, point: Vec3, way: Vec3, reach: float) -> Hit | None:
        """An endless ray runs along an axis."""
        (x, y, z), (u, v, w) = point, along(point, way, min(reach, 1e30))
        box = min(x, u), min(y, v), min(z, w), max(x, u), max(y, v), max(z, w)
        first = None
        for index in self._opaque_in(box):
            if hit := self._surfaces[index].solid.ray(point, way, reach):
                first, reach = hit, hit.distance
        return first

    def _opaque_in(self, box: Sequence[float]) -> list[int]:
        return [index for index in self._index.meeting(box) if self._is_opaque[index]]

    def _is_room(self, index: int) -> bool:
        """Its faces look outward, but Blender and glTF draw their backs too."""
        if index not in self._rooms:
            _, drawing, solid = self._surfaces[index]
            self._rooms[index] = any(
                material.is_two_sided for material in drawing.materials
            ) and self._is_lived_in(solid)
        return self._rooms[index]

    def _is_lived_in(self, solid: PlacedSolid) -> bool:
        marks = (self._marks[index] for index in self._mark_index.meeting(solid.bounds))
        if any(map(solid.holds, marks)):
            return True
        room, count = grown(solid.bounds, _LIFT * self._metre), 0
        for other in self.surfaces_near(room):
            x0, y0, z0, x1, y1, z1 = other.solid.bounds
            low, high = (x0, y0, z0), (x1, y1, z1)
            if holds_point(room, low) and holds_point(room, high) and other.solid is not solid:
                count += solid.holds(between(low, high))
                if count >= _FURNITURE:
                    return True
        return False

    @cached_property
    def _marks(self) -> list[Vec3]:
        """Where a player's head is at a spawn."""
        spawns = (node for node in self._level.nodes if node.role is Role.SPAWN)
        return [along(node.position, self._up, _HEADROOM * self._metre / 2) for node in spawns]

    @cached_property
    def _mark_index(self) -> BoxIndex:
        return BoxIndex([point + point for point in self._marks])
