"""Pictures of a level in 3D: a block cut out round the fault, and two sections through it.

The culprits show through whatever hides them. The sections show how deep they really go.
"""

from collections.abc import Sequence
from math import dist, hypot
from typing import NamedTuple

from ...flat.predicates import Vec2
from ...maths.linalg import Vec3, cross, dot, normalized
from ...scene.findings import Figure, Finding
from ...scene.node import Node
from ...scene.scene import Scene
from ...solid.boxes import box_of
from .canvas import HEIGHT, WIDTH, Look, Panel
from .cast import (
    Cast,
    cast_of,
    collider_look,
    corners,
    fault_size,
    node_look,
    write_names,
)
from .facets import Facet, Triangle, coarsened, facets_of, section
from .surfaces import Surface, Surfaces, upright

# In the level's metres: how far the block reaches from its centre.
_LEAST_REACH, _MOST_REACH_AT_A_POINT = 1.5, 5
_MOST_SURFACES, _MOST_TRIANGLES, _MOST_FACETS = 60, 600, 120
_SIDE = 150
_UP, _OBLIQUE, _LIGHT = (0.0, 0.0, 1.0), (0.52, -0.68, 0.52), (0.35, -0.25, 0.9)


class _Actor(NamedTuple):
    look: Look
    triangles: Sequence[Triangle]
    """From the picture's centre."""


class _Camera(NamedTuple):
    eye: Vec3
    """The direction towards it."""
    right: Vec3
    up: Vec3

    def seen(self, points: Sequence[Vec3]) -> list[Vec2]:
        return [(dot(point, self.right), dot(point, self.up)) for point in points]


class _Stage(NamedTuple):
    actors: list[_Actor]
    lines: list[Sequence[Vec3]]
    markers: list[tuple[Vec3, Look]]
    spot: Vec3 | None


class SolidArtist:
    def __init__(self, scene: Scene) -> None:
        self._scene, self._surfaces = scene, Surfaces(scene)

    def panels(self, finding: Finding) -> list[Panel]:
        cast, figure = cast_of(finding, self._scene), finding.figure or Figure()
        owners = [*cast.colliders.items(), *((id(n), (n, look)) for n, look in cast.nodes.items())]
        culprits = {
            surface: look
            for key, (_, look) in owners
            if (surface := self._surfaces.by_owner.get(key))
        }
        if not (view := self._view(finding, cast, culprits)):
            return []
        centre, reach = view
        stage = self._stage(finding, cast, culprits, centre, reach)
        open_side = figure.seen_from and self._upright(figure.seen_from)
        side = self._side(finding, open_side)
        size = fault_size(finding)
        span = min(2 * reach, 16 * size) if size and len(finding.pair) > 1 else 2 * reach
        block = _block(stage, _camera(_eye(open_side, side)), reach)
        write_names(block, finding, cast)
        inward = -1 if open_side and open_side[2] > 0 else 1
        return [
            block,
            _cut(stage, _camera(side), span, 0, "Cut, from the side", 1),
            _cut(stage, _Camera(_UP, (1, 0, 0), (0, 1, 0)), span, 1, "Cut, from above", inward),
        ]

    def _side(self, finding: Finding, open_side: Vec3 | None) -> Vec3:
        """The level direction from which the fault is seen in profile."""
        along = self._upright(finding.details.get("normal") or (0, 0, 0))
        across = along if any(along) else open_side or along
        if hypot(*across[:2]) > 0.3:
            return normalized(cross(_UP, across))
        # Of two things that lie flat, the seam runs the way that they share most.
        pair = (self._surfaces.by_owner.get(id(collider)) for collider in finding.pair)
        boxes = [surface.box for surface in pair if surface] or [(0.0,) * 6]
        x, y = (min(b[axis + 3] for b in boxes) - max(b[axis] for b in boxes) for axis in (0, 1))
        return (1.0, 0.0, 0.0) if x > y else (0.0, -1.0, 0.0)

    def _view(
        self, finding: Finding, cast: Cast, culprits: dict[Surface, Look]
    ) -> tuple[Vec3, float] | None:
        """The block's centre, and its reach."""
        least, spot = _LEAST_REACH * self._scene.metre, self._spot(finding)
        if spot and len(finding.pair) > 1:
            smaller = min(collider.size for collider in finding.pair)
            return spot, max(least, min(smaller, _MOST_REACH_AT_A_POINT * self._scene.metre))
        figure = finding.figure or Figure()
        points: list[Sequence[float]] = [
            self._upright(point) for part in (*figure.triangles, *figure.lines) for point in part
        ]
        if points and not figure.triangles:
            least *= 1.7  # A spawn is shown with the ground that it has, or misses.
        firsts = [surface for surface, look in culprits.items() if look is Look.FIRST] or culprits
        points = points or [corner for surface in firsts for corner in corners(surface.box)]
        points = points or [self._upright(node.position) for node, _ in cast.marked]
        if not (points := points or ([spot] if spot else [])):
            return None
        low, high = corners(box_of(points))
        x, y, z = ((a + b) / 2 for a, b in zip(low, high, strict=True))
        if figure.triangles and spot:  # A patch may be a ring, with nothing at its middle.
            return spot, max(
                least, min(dist(low, high), 2 * _MOST_REACH_AT_A_POINT * self._scene.metre)
            )
        return (x, y, z), max(least, 0.8 * dist(low, high))

    def _stage(
        self,
        finding: Finding,
        cast: Cast,
        culprits: dict[Surface, Look],
        centre: Vec3,
        reach: float,
    ) -> _Stage:
        def placed(point: Sequence[float]) -> Vec3:
            x, y, z = self._upright(point)
            return x - centre[0], y - centre[1], z - centre[2]

        near = self._surfaces.near(centre, reach)
        near.sort(key=lambda it: (it not in culprits, _distance(centre, it.box), it.box))
        actors, boxes = [], set()
        for surface in near[:_MOST_SURFACES]:
            owner, look = surface.owner, culprits.get(surface)
            box = tuple(round(value / reach, 2) for value in surface.box)
            # A mesh and the collider that hugs it are drawn once.
            is_hidden = isinstance(owner, Node) and not (owner.drawing and owner.drawing.is_shown)
            if (box, look) in boxes or (not look and (is_hidden or (box, None) in boxes)):
                continue
            boxes |= {(box, look), (box, None)}
            look = look or (node_look(owner) if isinstance(owner, Node) else collider_look(owner))
            actors.append(_Actor(look, surface.around(centre, reach)))
        figure, shown = finding.figure or Figure(), {actor.look for actor in actors}
        actors.append(_Actor(Look.FIGURE, [[*map(placed, part)] for part in figure.triangles]))
        markers = [(placed(node.position), look) for node, look in cast.marked if look not in shown]
        point = finding.details.get("point")
        spot = placed(point) if point and not (figure.triangles or figure.lines) else None
        return _Stage(actors, [[*map(placed, line)] for line in figure.lines], markers, spot)

    def _spot(self, finding: Finding) -> Vec3 | None:
        point = finding.details.get("point")
        if not point and not (finding.nodes or finding.pair):
            point = next((place["position"] for place in finding.details.get("places", ())), None)
        return self._upright(point) if point and len(point) == 3 else None

    def _upright(self, point: Sequence[float]) -> Vec3:
        return upright(point, self._scene.up)


def _distance(point: Vec3, box: Sequence[float]) -> float:
    return max(0, *(max(box[i] - point[i], point[i] - box[i + 3]) for i in range(3)))


def _eye(open_side: Vec3 | None, side: Vec3) -> Vec3:
    """At a slant, since a face seen square on shows no depth."""
    if open_side and hypot(*open_side[:2]) < 0.3:
        return _OBLIQUE[0], _OBLIQUE[1], _OBLIQUE[2] if open_side[2] > 0 else -_OBLIQUE[2]
    x, y, _ = open_side or side
    x, y, _ = normalized((x, y, 0))
    return normalized((0.82 * x - 0.57 * y, 0.57 * x + 0.82 * y, 0.6))


def _camera(eye: Vec3) -> _Camera:
    right = normalized(cross(_UP, eye))
    return _Camera(eye, right, cross(eye, right))


def _block(stage: _Stage, camera: _Camera, reach: float) -> Panel:
    panel = Panel((0, 0, WIDTH - _SIDE, HEIGHT), (0, 0), 2.5 * reach)
    faces: list[tuple[Look, Facet]] = []
    for look, triangles in stage.actors:
        if len(triangles) > _MOST_TRIANGLES and look is not Look.FIGURE:
            triangles = coarsened(triangles, reach / (12 if look.is_culprit else 6))
        facets = facets_of(triangles, reach, reach * 1e-4)
        front = [facet for facet in facets if dot(facet.normal, camera.eye) > 0]
        # A lone plane has nothing but its back to show from behind.
        is_whole = look is Look.FIGURE or (not front and look.is_culprit)
        shown = sorted(facets if is_whole else front, key=_extent, reverse=True)
        faces += [(look, facet) for facet in shown[:_MOST_FACETS]]
    faces.sort(key=lambda face: (face[0] is Look.SCENERY, -_extent(face[1])))
    for look, facet in sorted(faces[: 3 * _MOST_FACETS], key=lambda face: _order(*face, camera)):
        rings = [camera.seen(ring) for ring in facet.rings]
        panel.shape(rings, look, _opacity(look, facet, rings, reach), _shaded(look, facet.normal))
    _overlay(panel, stage, camera)
    return panel


def _extent(facet: Facet) -> float:
    return dist(*corners(box_of(point for ring in facet.rings for point in ring)))


def _order(look: Look, facet: Facet, camera: _Camera) -> tuple[int, float]:
    """From the back to the front. A floor is so large that its middle says nothing of that."""
    if look.is_culprit or look is Look.FIGURE:
        return list(Look).index(look), dot(facet.centre, camera.eye)
    if facet.normal[2] > 0.7 and facet.centre[2] <= 0 and camera.eye[2] > 0:
        return 0, facet.centre[2]
    return 1, dot(facet.centre, camera.eye)


def _opacity(look: Look, facet: Facet, rings: list[list[Vec2]], reach: float) -> float:
    if look is Look.FIGURE:
        return 0.9
    if look.is_culprit:
        return 0.45 if look is Look.FIRST else 0.3
    x0, y0, x1, y1 = box_of(rings[0])
    covers_middle = max(x0, -x1, y0, -y1) < reach / 4
    hides_fault = covers_middle and dot(facet.normal, facet.centre) > reach / 10
    return 0.12 if hides_fault or look is Look.AREA else 0.92


def _shaded(look: Look, normal: Vec3) -> str:
    light = 1.0 if look is Look.FIGURE else 0.9 + 0.22 * dot(normal, _LIGHT)
    return "#" + bytes(min(255, round(part * light)) for part in bytes.fromhex(look.fill[1:])).hex()


def _cut(stage: _Stage, camera: _Camera, span: float, row: int, title: str, inward: int) -> Panel:
    """Faces often lie at the centre, so it is a little to the side on which the culprits are."""
    culprits = [actor.triangles for actor in stage.actors if actor.look.is_culprit]

    def met(level: float) -> int:
        return sum(
            bool(section(triangles, camera.eye, level, span / 2000)) for triangles in culprits
        )

    level = max((inward * span * share for share in (0.002, -0.002, 0.04, -0.04)), key=met)
    panel = Panel((WIDTH - _SIDE, row * HEIGHT // 2, _SIDE, HEIGHT // 2), (0, 0), span)
    for look, triangles in sorted(stage.actors, key=lambda actor: list(Look).index(actor.look)):
        runs = section(triangles, camera.eye, level, span / 2000)
        closed = (camera.seen(run[:-1]) for run in runs if run[0] == run[-1])
        panel.shape(closed, look, {Look.SCENERY: 0.75, Look.AREA: 0.12}.get(look, 0.4))
        panel.lines((camera.seen(run) for run in runs if run[0] != run[-1]), look)
        if look is Look.FIGURE:
            for facet in facets_of(triangles, span, span * 1e-4):
                panel.shape(map(camera.seen, facet.rings), look, 0.8)
    _overlay(panel, stage, camera)
    panel.text(6, 14, title)
    panel.ruler("")
    return panel


def _overlay(panel: Panel, stage: _Stage, camera: _Camera) -> None:
    panel.lines(map(camera.seen, stage.lines), Look.FIGURE)
    for place, look in stage.markers:
        panel.marker(camera.seen([place])[0], look)
    if stage.spot and panel.width > _SIDE:
        panel.ring(camera.seen([stage.spot])[0])
