"""Pictures of a level in 2D, as its editor shows it."""

from collections.abc import Sequence
from math import dist

from ...flat.box_tree import build_tree, leaves_near, spatially_sorted
from ...flat.outline.tracing import traced
from ...flat.predicates import Vec2
from ...maths.linalg import Vec3
from ...scene.collider import Collider
from ...scene.findings import Finding
from ...scene.node import Role
from ...scene.scene import Scene
from ...solid.boxes import box_of
from .canvas import HEIGHT, WIDTH, Look, Panel
from .cast import Cast, cast_of, collider_look, corners, fault_size, write_names

# In the level's metres.
_LEAST_SPAN, _MOST_SPAN_AT_A_POINT = 3.5, 16
_MOST_NEIGHBOURS = 250
_LENS = 104
# A fault of fewer pixels gets a close-up.
_PLAIN_TO_SEE = 4
_OPACITY = {Look.SCENERY: 0.75, Look.AREA: 0.12, Look.SECOND: 0.3}


class FlatArtist:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        leaves = [(*collider.shape.bounds, collider) for collider in scene.colliders]
        self._colliders = build_tree(spatially_sorted(leaves))
        self._spawns = [node for node in scene.tree.nodes if node.role is Role.SPAWN]
        self._unit = "px" if scene.y_down else ""

    def panels(self, finding: Finding) -> list[Panel]:
        cast = cast_of(finding, self._scene)
        spot = self._spot(finding)
        if not (view := self._view(finding, cast, spot)):
            return []
        panels = [self._panel((0, 0, WIDTH, HEIGHT), *view, finding, cast)]
        write_names(panels[0], finding, cast)
        if spot and (finding.pair or not cast.marked):
            panels[0].ring(self._upright(spot))
            if 0 < (size := fault_size(finding)) * panels[0].scale < _PLAIN_TO_SEE:
                lens = WIDTH - _LENS - 4, HEIGHT - _LENS - 4, _LENS, _LENS
                panels.append(self._panel(lens, spot, 8 * size, finding, cast))
                panels[1].text(6, 14, "Close up")
        return panels

    def _spot(self, finding: Finding) -> Vec2 | None:
        point = finding.details.get("point")
        if not point and not (finding.nodes or finding.pair):
            point = next((place["position"] for place in finding.details.get("places", ())), None)
        if not point:
            return None
        return self._on_plane(point) if len(point) == 3 else (point[0], point[1])

    def _view(self, finding: Finding, cast: Cast, spot: Vec2 | None) -> tuple[Vec2, float] | None:
        """Its centre and its height."""
        least = _LEAST_SPAN * self._scene.metre
        if spot and len(finding.pair) > 1:
            smaller = min(collider.size for collider in finding.pair)
            if self._scene.metre == 1:  # Its unit may be anything.
                return spot, 3 * smaller or least
            most = _MOST_SPAN_AT_A_POINT * self._scene.metre
            return spot, max(least, min(3 * smaller, most))
        firsts = (c for c, look in cast.colliders.values() if look is Look.FIRST or not spot)
        points = [corner for collider in firsts for corner in corners(collider.shape.bounds)]
        points += [self._on_plane(p) for part in self._figure(finding) for p in part]
        points += [spot] if spot else []
        if not (points := points or [self._on_plane(node.position) for node, _ in cast.marked]):
            return None
        x0, y0, x1, y1 = box_of(points)
        span = 1.5 * max((x1 - x0) * HEIGHT / WIDTH, y1 - y0)
        return ((x0 + x1) / 2, (y0 + y1) / 2), max(span, least)

    def _panel(
        self,
        frame: tuple[int, int, int, int],
        centre: Vec2,
        span: float,
        finding: Finding,
        cast: Cast,
    ) -> Panel:
        panel = Panel(frame, self._upright(centre), span)
        (x, y), across = centre, span * frame[2] / frame[3]
        window = x - across / 2, y - span / 2, x + across / 2, y + span / 2
        near: list[Collider] = [leaf[4] for leaf in leaves_near(self._colliders, window)]
        near.sort(key=lambda c: (id(c) not in cast.colliders, _distance(centre, c.shape.bounds)))
        rings: dict[Look, list[Sequence[Vec2]]] = {look: [] for look in Look}
        for collider in near[:_MOST_NEIGHBOURS]:
            _, look = cast.colliders.get(id(collider)) or (collider, collider_look(collider))
            rings[look] += self._rings(collider)
        for look in Look:
            panel.shape(rings[look], look, _OPACITY.get(look, 0.5))
        self._draw_figure(panel, finding)
        for node in self._spawns:
            if dist(place := self._on_plane(node.position), centre) < across:
                panel.marker(self._upright(place), Look.SPAWN)
        for node, look in cast.marked:
            if not rings[look]:
                panel.marker(self._upright(self._on_plane(node.position)), look)
        panel.ruler(self._unit)
        return panel

    def _draw_figure(self, panel: Panel, finding: Finding) -> None:
        parts = [[self._upright(self._on_plane(p)) for p in part] for part in self._figure(finding)]
        panel.shape((part for part in parts if len(part) == 3), Look.FIGURE, 0.7)
        panel.lines((part for part in parts if len(part) == 2), Look.FIGURE)

    def _figure(self, finding: Finding) -> list[Sequence[Vec3]]:
        return [*finding.figure.triangles, *finding.figure.lines] if finding.figure else []

    def _rings(self, collider: Collider) -> list[Sequence[Vec2]]:
        """All turn one way and holes the other, so that one path fills them all."""
        rings = [[self._upright(point) for point in ring] for ring in traced(collider.shape)]
        holes = len(getattr(collider.shape, "holes", ()))
        for index, ring in enumerate(rings):
            area = sum(
                a[0] * b[1] - a[1] * b[0] for a, b in zip(ring, [*ring[1:], ring[0]], strict=True)
            )
            if (area < 0) != (0 < index <= holes):
                ring.reverse()
        return [*rings]

    def _on_plane(self, point: Sequence[float]) -> Vec2:
        return point[self._scene.plane[0]], point[self._scene.plane[1]]

    def _upright(self, point: Sequence[float]) -> Vec2:
        return point[0], -point[1] if self._scene.y_down else point[1]


def _distance(point: Vec2, box: Sequence[float]) -> float:
    x, y = point
    return max(box[0] - x, x - box[2], box[1] - y, y - box[3], 0)
