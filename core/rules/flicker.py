"""Faces of two drawn objects in one plane, where a player sees them fight."""

from collections.abc import Iterator, Sequence
from math import hypot
from operator import sub
from typing import NamedTuple

from ..flat.overlaps import pair_limit
from ..maths.linalg import Vec3, dot
from ..maths.tolerances import FLOAT32_ALLOWANCE
from ..progress import Steps, in_batches, portion
from ..scene.changes import Fix, Move
from ..scene.findings import Figure, Finding, Severity
from ..scene.node import Material, Node
from ..scene.scene import Source
from ..solid.boxes import box_of, grown, size_of
from ..solid.coplanar import Coplanar, Patch, sample_of, without_seams
from ..solid.form import Form
from ..solid.placed import PlacedSolid
from ..solid.rings import Ring, area_of, fan, middle_of
from ..solid.vectors import ZERO, along, minus, plus, times
from .level import Level
from .looks import look_alike
from .pairs import Pairs, near_pairs
from .rule import MESHES, SOLIDS, Rule
from .sight import Sight, Surface, surface_of

# In metres: faces this near fight at any distance, and an author's own lift is more; a patch
# narrower than this is a seam; and the fix lifts by this much.
_FLUSH, _SLIVER, _LIFT = 2e-4, 0.01, 0.002
# In square metres: the least for an error, and for a note.
_ERROR_AREA, _LEAST_AREA = 0.01, 0.0025
# Of the patches of two meshes, so many are looked at first, and at most; and so many are drawn.
_FEW_PATCHES, _MOST_PATCHES, _MOST_DRAWN = 32, 256, 1000
# In metres. Pairs of the same two forms whose offsets are this alike have the same patches.
_SAME_OFFSET = 2e-5
_MOST_LIFTS, _KEPT_PAIRS = 5, 20_000


class _Seen(NamedTuple):
    """A part of a fight that shows."""

    area: float
    ring: Ring
    normal: Vec3
    materials: tuple[Material, Material]
    surfaces: tuple[Surface, Surface]


def _find(level: Level) -> Steps[list[Finding]]:
    nodes = level.nodes
    reading = in_batches(lambda some: filter(None, map(surface_of, some)), nodes, len(nodes))
    surfaces = yield from portion(reading, 0.0, 0.2)
    search, limit = _Search(level, surfaces), pair_limit(len(surfaces))
    fights = yield from portion(in_batches(search.fights, search.pairs(), limit + 1), 0.2, 0.9)
    if len(fights) > limit:
        level.cut_short = f"stopped at the limit of {limit:,} pairs; fix these and check again"
    by_objects: dict[frozenset[Node], list[_Seen]] = {}
    for fight in fights[:limit]:
        a, b = fight[0].surfaces
        by_objects.setdefault(frozenset(_objects_of(a.node, b.node)), []).extend(fight)
    groups = list(by_objects.values())
    telling = in_batches(lambda some: filter(None, map(search.finding, some)), groups, limit)
    findings = yield from portion(telling, 0.9, 1.0)
    return sorted(findings, key=lambda finding: (-finding.details["area"], finding.objects))


def _objects_of(a: Node, b: Node) -> tuple[Node, Node]:
    """The instances that bring them, up to the innermost prefab that brings both."""
    return _object_of(a, {*b.lineage()}), _object_of(b, {*a.lineage()})


def _object_of(node: Node, shared: set[Node]) -> Node:
    found = link = node
    while link.is_inherited and link.parent and link.parent not in shared:
        link = link.parent
        if link.prefab:
            found = link
    return found


class _Search:
    def __init__(self, level: Level, surfaces: Sequence[Surface]) -> None:
        self._level, self._surfaces, self._metre = level, surfaces, level.scene.metre
        self._sight = Sight(level, surfaces)
        self._coplanar = Coplanar()
        # Pieces on a grid meet their neighbours in a few ways, again and again.
        self._known: dict[tuple[Form, Form, Vec3, float], list[Patch]] = {}

    def pairs(self) -> Pairs:
        boxes = [surface.solid.bounds for surface in self._surfaces]
        farthest = max((max(map(abs, box)) for box in boxes), default=0.0)
        return near_pairs(boxes, self._slack(farthest))

    def fights(self, pairs: Pairs) -> Iterator[list[_Seen]]:
        for pair in pairs:
            a, b = self._surfaces[min(pair)], self._surfaces[max(pair)]
            if (patches := self._patches(a, b)) and (seen := self._seen(a, b, patches)):
                yield seen

    def _slack(self, distance: float) -> float:
        return _FLUSH * self._metre + FLOAT32_ALLOWANCE * distance

    def _patches(self, a: Surface, b: Surface) -> list[Patch]:
        """About the first one's origin: those that would look different, and are no seam."""
        if len(looks := {*a.drawing.materials, *b.drawing.materials}) == 1 and looks.pop().is_plain:
            return []
        return [patch for patch in self._shared(a.solid, b.solid) if not look_alike(a, b, patch)]

    def _shared(self, a: PlacedSolid, b: PlacedSolid) -> list[Patch]:
        p, q, sliver = a.bounds, b.bounds, _SLIVER * self._metre
        extents = map(sub, map(min, p[3:], q[3:]), map(max, p, q[:3]))
        if sorted(extents)[1] < sliver / 2:
            return []
        offset = minus(b.origin, a.origin)
        slack = self._slack(max(map(abs, p + q)))
        (x, y, z), step = offset, _SAME_OFFSET * self._metre
        key = a.form, b.form, (round(x / step), round(y / step), round(z / step)), slack // step
        if key not in self._known:
            if len(self._known) >= _KEPT_PAIRS:
                self._known.clear()
            patches = self._coplanar.patches(a.form, b.form, offset, slack)
            self._known[key] = without_seams(list(patches), sliver)
        return self._known[key]

    def _seen(self, a: Surface, b: Surface, patches: list[Patch]) -> list[_Seen]:
        """A few patches stand for many, unless some of those show and some do not."""
        whole = sum(patch.area for patch in patches)
        if whole < _LEAST_AREA * self._metre**2:
            return []
        found = self._looked_at(a, b, sample_of(patches, _FEW_PATCHES))
        if not found or len(patches) <= _FEW_PATCHES:
            return found
        if sum(part.area for part in found) < 0.999 * whole:
            return self._looked_at(a, b, sample_of(patches, _MOST_PATCHES))
        return [_part_of(a, b, patch, _ring_of(a, patch), patch.area) for patch in patches]

    def _looked_at(self, a: Surface, b: Surface, patches: list[tuple[Patch, float]]) -> list[_Seen]:
        return [
            _part_of(a, b, patch, ring, area_of(ring) * weight)
            for patch, weight in patches
            for ring in self._sight.seen_parts(_ring_of(a, patch), patch.normal)
        ]

    def finding(self, parts: list[_Seen]) -> Finding | None:
        area, metre = sum(part.area for part in parts), self._metre
        if area < _LEAST_AREA * metre**2:
            return None
        parts = sorted(parts, key=lambda part: -area_of(part.ring))
        sure = next(filter(self._is_sure, parts[:_FEW_PATCHES]), None)
        largest = sure or parts[0]
        point, normal = middle_of(largest.ring), largest.normal
        small, large = sorted(largest.surfaces, key=lambda it: self._face_size(it, largest))
        first, second = _objects_of(small.node, large.node)
        names = sorted((first, second), key=lambda node: node.label)
        size = f"{float(f'{area / metre**2:.2g}'):,g} m²"
        triangles = [triangle for part in parts[:_MOST_DRAWN] for triangle in fan(part.ring)]
        return Finding(
            "flicker",
            (names[0].name, names[1].name),
            f'"{names[0].label}" and "{names[1].label}" have faces in one plane, '
            f"which flicker over {size}",
            {"area": area, "point": point, "normal": normal},
            nodes=(first, second),
            severity=Severity.ERROR if sure and area >= _ERROR_AREA * metre**2 else Severity.NOTE,
            fixes=tuple(self._fixes([largest, *parts], first, second)),
            figure=Figure(triangles, (), self._sight.best_view(point, normal)),
        )

    def _is_sure(self, part: _Seen) -> bool:
        """Two see-through faces may only blend. Walls of one texture cross at every corner."""
        a, b = part.materials
        if a.is_see_through and b.is_see_through:
            return False
        if a.key != b.key:
            return True
        if self._may_line_up(part) and not self._sight.is_underfoot(part.normal):
            return False
        return not self._sight.is_out_of_the_way(middle_of(part.ring), part.normal)

    def _may_line_up(self, part: _Seen) -> bool:
        """Godot lays a texture on its own meshes, and pieces on a grid often show the same."""
        is_read = part.materials[0].follows_uvs and all(it.drawing.uvs for it in part.surfaces)
        return self._level.scene.source is Source.GODOT and not is_read

    def _face_size(self, surface: Surface, part: _Seen) -> tuple[float, float]:
        form, point = surface.solid.form, minus(part.ring[0], surface.solid.origin)
        area = self._coplanar.area_in_plane(form, point, part.normal, _LIFT * self._metre)
        return float(f"{area:.4g}"), size_of(form.bounds)

    def _fixes(self, parts: list[_Seen], small: Node, large: Node) -> Iterator[Fix]:
        """What lies below a node moves with it, so a parent stays and its child goes back."""
        mover, way = small, _way_off([part.normal for part in parts])
        if small in large.lineage():
            mover, way = large, times(way, -1)
        if mover.is_inherited:
            return
        moving = set(self._level.tree.family(mover))
        box = grown(
            box_of(corner for part in parts for corner in part.ring), 10 * _LIFT * self._metre
        )
        near = self._sight.surfaces_near(box)
        own = [surface for surface in near if surface.node in moving]
        others = [surface for surface in near if surface.node not in moving]
        for count in range(1, _MOST_LIFTS + 1):
            offset = times(way, count * _LIFT * self._metre)
            if not any(self._comes_to_fight(a, b, offset) for a in own for b in others):
                distance = self._level.length(hypot(*offset))
                label = f'{"Lift" if mover is small else "Sink"} "{mover.label}" by {distance}'
                yield Fix(label, (Move(mover, offset),))
                return

    def _comes_to_fight(self, a: Surface, b: Surface, offset: Vec3) -> bool:
        """In a plane that the move brings it to."""
        moved = a._replace(solid=a.solid.moved(offset))
        least = 2 * _FLUSH * self._metre
        patches = [p for p in self._patches(moved, b) if abs(dot(p.normal, offset)) > least]
        return sum(patch.area for patch in patches) >= _LEAST_AREA * self._metre**2


def _ring_of(a: Surface, patch: Patch) -> Ring:
    return [plus(corner, a.solid.origin) for corner in patch.ring]


def _part_of(a: Surface, b: Surface, patch: Patch, ring: Ring, area: float) -> _Seen:
    materials = a.material(patch.numbers[0]), b.material(patch.numbers[1])
    return _Seen(area, ring, patch.normal, materials, (a, b))


def _way_off(normals: Sequence[Vec3]) -> Vec3:
    """A move of at least about one unit across each of these planes, out of the first."""
    way = ZERO
    for normal in dict.fromkeys(normals):
        if abs(across := dot(way, normal)) < 0.5:
            way = along(way, normal, 1 - across)
    return way


FLICKER = Rule(
    "flicker",
    "Flicker",
    ("flicker", "flickers"),
    _find,
    finds="Faces of two drawn objects in one plane, facing one way, that can be seen and would "
    "look different.",
    why="The two surfaces flash through each other as the camera moves (z-fighting).",
    example="A rug that lies exactly in the floor, or a door frame flush with its wall.",
    remedy="Lift the smaller face a little, or cut the other away behind it.",
    severity_note="a note if it is tiny, between see-through faces, or between faces of one "
    "material on top of a tall wall, outside the level, or on the sides of Godot's own meshes",
    needs=(SOLIDS, MESHES),
    fix="Lifts the object with the smaller face by 2 mm.",
)
