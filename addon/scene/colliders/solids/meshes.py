"""How deep two meshes lie in each other.

Every measure here is a move that would not yet part them, so a pair that only rests is never
flagged. The deepest of these is taken: two triangles that cross; a point of one surface inside the
other solid; a point behind a face that both share; and a sheet that passes through along an edge.
"""

from collections.abc import Iterator

import numpy as np

from .....core.solid.convex import SolidContact
from .form import Form
from .shell import cross, dots, units
from .triangles import Pairs, deepest_crossing, flush_pairs, meeting_lines, touching_pairs

# Once a crossing is found, more pairs than this would only refine its depth.
_ENOUGH_PAIRS = 2000
# How many points are tried, at most: for being inside, and of those for how deep.
_MOST_POINTS, _MOST_DEPTHS, _MOST_PROBES = 300, 40, 6
_POINTS_BY_FACES = 400_000


def contact_of(depth: float, normal: np.ndarray, point: np.ndarray) -> SolidContact:
    (x, y, z), (u, v, w) = (normal + 0.0).tolist(), point.tolist()
    return SolidContact(float(depth), (x, y, z), (u, v, w))


def thinned(rows: np.ndarray, most: int) -> np.ndarray:
    return rows if len(rows) <= most else rows[np.linspace(0, len(rows) - 1, most).astype(int)]


class MeshPair:
    """In the first one's frame. A side is 0 for the first and 1 for the second."""

    def __init__(self, a: Form, b: Form, offset: np.ndarray, slack: float) -> None:
        self._forms, self._origins, self._slack = (a, b), (np.zeros(3), offset), slack
        self._low = np.maximum(a.low, b.low + offset)
        self._high = np.minimum(a.high, b.high + offset)
        self._near = [
            form.faces.within(self._low - origin - slack, self._high - origin + slack)
            for form, origin in zip(self._forms, self._origins, strict=True)
        ]

    def touching(self) -> Iterator[Pairs]:
        a, b = self._forms
        first, second = self._near
        return touching_pairs(a.faces, first, b.faces, second, self._origins[1], self._slack)

    def meets(self) -> bool:
        return any(len(meeting_lines(pairs, self._slack)[1]) for pairs in self.touching())

    def measure(self) -> SolidContact | None:
        crossing, pairs = self._crossing()
        solid = [form.encloses for form in self._forms]
        if crossing:
            inside = (self._inside(s, self._spread(s)) for s in (0, 1) if solid[1 - s])
            return max([crossing, *filter(None, inside)])
        found = self._without_crossing(pairs, solid) if pairs else self._by_islands(solid)
        return max(filter(None, found), default=None)

    def _crossing(self) -> tuple[SolidContact | None, Pairs | None]:
        best, batches = None, []
        for pairs in self.touching():
            batches.append(pairs)
            if (found := deepest_crossing(pairs, self._slack)) and (not best or found[0] > best[0]):
                best = found
            if best and sum(batch.size for batch in batches) > _ENOUGH_PAIRS:
                break
        if best:
            _, starts, ends = meeting_lines(best[2], 0.0)
            point = (starts[0] + ends[0]) / 2 if len(starts) else best[2].corners.mean((0, 1, 2))
            return contact_of(best[0], best[1], point), None
        if len(batches) < 2:
            return None, batches[0] if batches else None
        return None, Pairs(*(np.concatenate(field, 1) for field in zip(*batches, strict=True)))

    def _by_islands(self, solid: list[bool]) -> Iterator[SolidContact | None]:
        """Where the surfaces do not meet, each island is wholly inside or wholly outside."""
        return (self._inside(side, self._spread(side)) for side in (0, 1) if solid[1 - side])

    def _without_crossing(self, pairs: Pairs, solid: list[bool]) -> Iterator[SolidContact | None]:
        """Grids make solids enter each other exactly along edges and faces."""
        lines, starts, ends = meeting_lines(pairs, self._slack)
        middles, flush = (starts + ends) / 2, flush_pairs(pairs, self._slack)
        # Two open boxes that share a wall's plane are taken for the solids that they look like.
        as_solids = not any(solid) and flush.size > 0 and not self._is_nested()
        for side in (0, 1):
            if solid[1 - side] or as_solids:
                beside = self._beside_lines(side, lines, middles)
                yield self._inside(side, np.vstack([self._spread(side), beside]))
            elif not solid[side]:
                yield self._through_along_edge(side, lines, starts, ends)
        if all(solid) and flush.size:
            yield self._behind_shared_faces(flush)

    def _is_nested(self) -> bool:
        size = self._high - self._low
        return any((form.high - form.low <= size + self._slack).all() for form in self._forms)

    def _spread(self, side: int) -> np.ndarray:
        """Corners and centres of its triangles in the shared box, with one of each island."""
        form, near = self._forms[side], self._near[side]
        if len(near) > _MOST_POINTS // 4:
            _, firsts = np.unique(form.shell.islands[form.triangles[near, 0]], return_index=True)
            near = np.union1d(thinned(near, _MOST_POINTS // 4), near[firsts])
        corners = form.points[np.unique(form.triangles[near])]
        return np.vstack([corners, form.faces.corners[near].mean(1)]) + self._origins[side]

    def _beside_lines(self, side: int, lines: Pairs, middles: np.ndarray) -> np.ndarray:
        """Points of its triangles just behind the faces that they meet, and further behind."""
        heights = lines.heights[side]
        behind = thinned(np.flatnonzero(heights.min(1) < -self._slack), _MOST_POINTS)
        lowest = heights[behind].argmin(1)
        way = lines.corners[side, behind, lowest] - middles[behind]
        just = np.minimum(3 * self._slack / -heights[behind, lowest], 1.0)[:, None]
        return np.vstack([middles[behind] + way / 2, middles[behind] + way * just])

    def _inside(self, side: int, points: np.ndarray) -> SolidContact | None:
        """The deepest of these points of one surface that lies in the other solid."""
        host, slack = self._forms[1 - side], self._slack
        points = points - self._origins[1 - side]
        points = points[((points > host.low + slack) & (points < host.high - slack)).all(1)]
        test = host.holds if host.encloses else host.surrounds
        step = max(1, _POINTS_BY_FACES // max(1, len(host.triangles)))
        held = [
            points[i : i + step][test(points[i : i + step])] for i in range(0, len(points), step)
        ]
        points = np.vstack(held) if held else points
        # Points on the surface pass for inside as often as not, so a few may all be such.
        for tried in (
            thinned(points, _MOST_DEPTHS),
            points[: len(points) * (len(points) > _MOST_DEPTHS)],
        ):
            depths = [host.tree.find_nearest(point)[3] or 0.0 for point in tried.tolist()]
            if depths and max(depths) > slack:
                point = tried[depths.index(max(depths))]
                depth, foot, _ = host.nearest(point)
                way = units(foot - point) * (1 if side else -1)
                return contact_of(depth, way, point + self._origins[1 - side])
        return None

    def _behind_shared_faces(self, flush: Pairs) -> SolidContact | None:
        """Where one is, or holds, the very shape of the other, no surface lies inside either."""
        (a, b), offset, found = self._forms, self._origins[1], []
        for index in thinned(np.arange(flush.size), _MOST_PROBES):
            inward = -flush.normals[0, index]
            start = flush.corners[0, index].mean(0) + inward * self._slack
            thickness = a.tree.ray_cast(tuple(start), tuple(inward))[3]
            point = start + inward * (thickness or 0.0) / 2
            if thickness and a.holds(point[None])[0] and b.holds(point[None] - offset)[0]:
                depth = a.nearest(point)[0] + b.nearest(point - offset)[0]
                found += [contact_of(depth, -inward, point)] * (depth > self._slack)
        return max(found, default=None)

    def _through_along_edge(
        self, side: int, lines: Pairs, starts: np.ndarray, ends: np.ndarray
    ) -> SolidContact | None:
        """An edge lies in the other sheet, with one of its faces on either side."""
        heights, slack = lines.heights[side], self._slack
        level = np.abs(heights) <= slack
        rows = np.flatnonzero(level.sum(1) == 2)
        if len(rows) < 2:
            return None
        vertices = self._forms[side].triangles[lines.indices[side, rows]]
        edges = np.sort(vertices[level[rows]].reshape(-1, 2), 1)
        _, groups = np.unique(
            np.c_[lines.indices[1 - side, rows], edges], axis=0, return_inverse=True
        )
        groups, tips = groups.ravel(), heights[rows][~level[rows]]
        above, below = np.zeros((2, len(rows)))
        np.maximum.at(above, groups, tips)
        np.maximum.at(below, groups, -tips)
        depths = np.minimum(above, below)[groups]
        host, origin = self._forms[1 - side], self._origins[1 - side]
        for index in np.argsort(-depths)[: min(_MOST_DEPTHS, int((depths > slack).sum()))]:
            row = rows[index]
            normal, middle = lines.normals[1 - side, row], (starts[row] + ends[row]) / 2
            aside = 2.5 * slack * units(cross(normal, ends[row] - starts[row]))
            if all(host.nearest(middle - origin + way)[0] < 1.5 * slack for way in (aside, -aside)):
                out = 1 if below[groups[index]] <= above[groups[index]] else -1
                return contact_of(float(depths[index]), normal * out * (1 if side else -1), middle)
        return None


def nearest_side(corners: np.ndarray, start: np.ndarray, end: np.ndarray) -> int:
    """The index of the triangle with the side that comes nearest to this segment."""
    tails = corners.reshape(-1, 3)
    sides, run = corners[:, (1, 2, 0)].reshape(-1, 3) - tails, end - start
    gap = start - tails
    a, b, c = run @ run, sides @ run, np.maximum(dots(sides, sides), 1e-300)
    d, e = gap @ run, dots(sides, gap)
    along_run = np.clip((b * e - c * d) / np.maximum(a * c - b * b, 1e-300), 0, 1)
    along_side = np.clip((b * along_run + e) / c, 0, 1)
    along_run = np.clip((b * along_side - d) / a, 0, 1)
    between = gap + along_run[:, None] * run - along_side[:, None] * sides
    return int(dots(between, between).argmin()) // 3
