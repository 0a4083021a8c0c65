"""How deep two meshes lie in each other.

Every measure here is a move that would not yet part them, so a pair that only rests is never
flagged. The deepest of these is taken: two triangles that cross; a point of one surface inside the
other solid; a point behind a face that both share; and a sheet that passes through along an edge.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from math import inf

from ..maths.linalg import Vec3, cross
from .boxes import grown, holds_point, moved_box
from .convex import Convex, SolidContact, measure_solids
from .form import Form
from .triangle_pairs import (
    Pair,
    corners_of,
    crossing,
    is_flush,
    is_level,
    meeting_line,
    touching_pairs,
)
from .vectors import ZERO, along, between, centroid, minus, plus, thinned, times, unit

# Once a crossing is found, more pairs and more faces than these would only refine its depth.
_ENOUGH_PAIRS, _ENOUGH_FACES = 150, 8
# How many are tried at most where nothing crosses: faces, lines along which they meet, and probes.
_MOST_FACES, _MOST_LINES, _MOST_PROBES = 12, 300, 6
# Asking whether an open shell surrounds a point takes all its faces.
_POINTS_BY_FACES = 20_000
# Of a huge mesh, a point of each of so many faces is quicker than finding its islands.
_MOST_NEAR = 500


class MeshPair:
    """In the first one's frame. A side is 0 for the first and 1 for the second."""

    def __init__(self, a: Form, b: Form, offset: Vec3, slack: float) -> None:
        self._forms, self._origins, self._slack = (a, b), (ZERO, offset), slack
        self._faces = a.faces, b.faces
        other = moved_box(b.bounds, offset)
        self._shared = (*map(max, a.bounds[:3], other[:3]), *map(min, a.bounds[3:], other[3:]))

    def measure(self) -> SolidContact | None:
        deepest, pairs = self._crossing()
        if not deepest:
            found = self._without_crossing(pairs) if pairs else self.by_islands()
            return max(filter(None, found), default=None)
        for side in self._sides_with_a_host():
            deepest = (
                self._inside(side, self._spread(side, _ENOUGH_FACES), deepest.depth) or deepest
            )
        return deepest

    def _sides_with_a_host(self) -> list[int]:
        """Whether a huge mesh is closed is asked only once a point lies between its faces."""
        hosts = enumerate(reversed(self._forms))
        return [side for side, host in hosts if host.is_huge or host.encloses]

    def _crossing(self) -> tuple[SolidContact | None, list[Pair]]:
        pairs: list[Pair] = []
        best, depth, enough = None, self._slack, inf
        for pair in touching_pairs(*self._faces, self._origins[1], self._slack):
            pairs.append(pair)
            if found := crossing(pair, depth):
                depth, best = found[0], (pair, found[1])
                enough = min(enough, len(pairs) + _ENOUGH_PAIRS)
            if len(pairs) > enough:
                break
        if best is None:
            return None, pairs
        pair, normal = best
        ends = meeting_line(pair, 0.0) or [centroid(*corners) for corners in corners_of(pair)]
        return self._widened(SolidContact(depth, normal, between(ends[0], ends[1])), pair), pairs

    def _widened(self, contact: SolidContact, pair: Pair) -> SolidContact:
        """A convex solid must clear the other's triangle as a whole, not only with one face."""
        (a, b), (first, second) = self._forms, pair[0]
        own, other = a.convex or Convex(first.corners), b.convex or Convex(second.corners)
        if len(own.points) + len(other.points) > 6:
            return measure_solids(own, other, contact.depth, self._origins[1]) or contact
        return contact

    def by_islands(self) -> Iterator[SolidContact | None]:
        """Where the surfaces do not meet, each island is wholly inside or wholly outside."""
        for side in self._sides_with_a_host():
            yield self._inside(side, self._all_over(side), self._slack)

    def _without_crossing(self, pairs: list[Pair]) -> Iterator[SolidContact | None]:
        """Grids make solids enter each other exactly along edges and faces."""
        slack, (a, b) = self._slack, self._forms
        flush: list[Pair] = []
        angled: list[Pair] = []
        for pair in pairs:
            if not is_level(pair, slack):
                angled.append(pair)
            elif is_flush(pair, slack):
                flush.append(pair)
        # Two open boxes that share a wall's plane are taken for the solids that they look like.
        as_solids = bool(flush) and not (a.encloses or b.encloses or self._is_nested())
        hosted = (0, 1) if as_solids else self._sides_with_a_host()
        for side in hosted:
            points = [*self._beside_lines(side, angled, flush), *self._all_over(side)]
            yield self._inside(side, points, slack, as_solids)
        if not as_solids and all(form.is_huge or not form.encloses for form in self._forms):
            through = [self._through_along_edge(side, angled) for side in (0, 1)]
            if any(through) and not (a.encloses or b.encloses):
                yield from through
        if flush and a.encloses and b.encloses:
            yield from map(self._behind_shared_face, thinned(flush, _MOST_PROBES))

    def _is_nested(self) -> bool:
        box = self._shared
        return any(
            all(
                form.bounds[i + 3] - form.bounds[i] <= box[i + 3] - box[i] + self._slack
                for i in range(3)
            )
            for form in self._forms
        )

    def _spread(self, side: int, most: int) -> list[Vec3]:
        """Corners and centres of some of its triangles in the shared box."""
        origin = self._origins[side]
        box = grown(moved_box(self._shared, times(origin, -1)), self._slack)
        faces = self._faces[side].spread_within(box, most)
        points = [corner for face in faces for corner in face.corners]
        points += [centroid(*face.corners) for face in faces]
        return [plus(point, origin) for point in dict.fromkeys(points)]

    def _all_over(self, side: int) -> list[Vec3]:
        """Those, and a point of each island if some may have been left out."""
        points, form = self._spread(side, _MOST_FACES), self._forms[side]
        if len(points) <= _MOST_FACES:
            return points
        origin = self._origins[side]
        if form.is_huge:
            box = moved_box(self._shared, times(origin, -1))
            near = list(islice(self._faces[side].within(box), _MOST_NEAR + 1))
            if len(near) <= _MOST_NEAR:
                return points + [plus(face.corners[0], origin) for face in near]
        points += [plus(point, origin) for point in form.mapped(form.mesh.shell.island_points)]
        return points

    def _beside_lines(self, side: int, angled: list[Pair], flush: list[Pair]) -> Iterator[Vec3]:
        """Points of its triangles just behind the faces that they meet, and further behind.

        A face that only stands on a triangle says nothing, unless that runs on from a shared one.
        """
        slack, shared = self._slack, {faces[side].number for faces, _, _ in flush}
        behind = [
            pair
            for pair in angled
            if min(pair[1][side]) < -slack
            and (min(pair[1][1 - side]) < -slack or pair[0][side].number in shared)
        ]
        for pair in thinned(behind, _MOST_LINES):
            if not (ends := meeting_line(pair, slack)):
                continue
            height, lowest = min(zip(pair[1][side], corners_of(pair)[side], strict=True))
            middle = between(*ends)
            yield between(middle, lowest)
            yield between(middle, lowest, min(3 * slack / -height, 1.0))

    def _inside(
        self, side: int, points: Iterable[Vec3], floor: float, is_open: bool = False
    ) -> SolidContact | None:
        """Of these points of one surface, the deepest in the other solid, beyond `floor`."""
        host, faces, origin = self._forms[1 - side], self._faces[1 - side], self._origins[1 - side]
        room = grown(host.bounds, -floor)
        tried: Sequence[Vec3] = [minus(point, origin) for point in dict.fromkeys(points)]
        tried = [point for point in tried if holds_point(room, point)]
        if is_open:
            tried = [point for point in tried if not faces.is_near(point, floor)]
            tried = thinned(tried, _POINTS_BY_FACES // len(host.mesh.triangles.corners) + 2)
        best = None
        for point in filter(faces.surrounds if is_open else faces.holds, tried):
            found = faces.nearest(point, enough=floor)
            if found and found[0] > floor:
                floor, way = found[0], unit(minus(found[1], point))
                best = SolidContact(floor, times(way, 1 if side else -1), plus(point, origin))
        return best

    def _behind_shared_face(self, pair: Pair) -> SolidContact | None:
        """Where one is, or holds, the very shape of the other, no surface lies inside either."""
        (a, b), face = self._faces, pair[0][0]
        inward = times(face.normal, -1)
        start = along(centroid(*face.corners), inward, self._slack)
        if not (hit := a.first_hit(start, inward, inf)):
            return None
        point = along(start, inward, hit[0] / 2)
        other = minus(point, self._origins[1])
        if not (b.holds(other) and a.holds(point)):
            return None
        depth = sum(found[0] for found in (a.nearest(point), b.nearest(other)) if found)
        return SolidContact(depth, face.normal, point) if depth > self._slack else None

    def _through_along_edge(self, side: int, angled: list[Pair]) -> SolidContact | None:
        """An edge lies in the other sheet, with one of its faces on either side."""
        slack, host, origin = self._slack, self._faces[1 - side], self._origins[1 - side]
        edges: dict[tuple[int, frozenset[Vec3]], list[tuple[float, Pair]]] = {}
        for pair in angled:
            faces, heights, _ = pair
            low, middle, high = sorted(heights[side])
            if -slack <= middle <= slack and (low >= -slack or high <= slack):
                corners = zip(faces[side].corners, heights[side], strict=True)
                ends = frozenset(corner for corner, height in corners if abs(height) <= slack)
                tip = high if high > slack else low
                edges.setdefault((faces[1 - side].number, ends), []).append((tip, pair))
        best = None
        for members in edges.values():
            tips, pair = [tip for tip, _ in members], members[0][1]
            above, below = max(tips), -min(tips)
            if min(above, below) <= (best.depth if best else slack):
                continue
            if not (line := meeting_line(pair, slack)):
                continue
            start, end = line
            normal, middle = pair[0][1 - side].normal, between(start, end)
            aside = unit(cross(normal, minus(end, start)))
            beside = (along(minus(middle, origin), aside, way * slack) for way in (2.5, -2.5))
            if all(host.is_near(point, 1.5 * slack) for point in beside):
                way = 1 if (below <= above) == bool(side) else -1
                best = SolidContact(min(above, below), times(normal, way), middle)
        return best
