"""Whether two meshes whose corners meet also have the same faces, facing the same way."""

from collections import Counter
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from math import dist

from ..maths.linalg import Vec3, dot
from ..solid.box_index import BoxIndex
from ..solid.boxes import box_of, grown, size_of
from ..solid.vectors import ZERO, area_vector, plus, unit

Corners = tuple[int, int, int]
NOWHERE = -1


class Fit(Enum):
    SAME = auto()
    FLIPPED = auto()
    """The same surface, of which some faces look the other way."""
    APART = auto()


def welded(points: Sequence[Vec3]) -> list[int]:
    """For each point, the first that is equal to it."""
    firsts: dict[Vec3, int] = {}
    return [firsts.setdefault(point, index) for index, point in enumerate(points)]


def nearest_indices(points: Sequence[Vec3], among: Sequence[Vec3], slack: float) -> list[int]:
    """For each point, one of `among` that is within the slack, or `NOWHERE`."""
    scale = 1 / (min(slack, 1e-4 * size_of(box_of(among))) or 1e-9)

    def cell(point: Vec3) -> tuple[float, ...]:
        # Off the round numbers, on which levels are built.
        x, y, z = point
        return (x * scale + 0.37) // 1, (y * scale + 0.37) // 1, (z * scale + 0.37) // 1

    cells = {cell(among[index]): index for index in reversed(range(len(among)))}
    found = [cells.get(cell(point), NOWHERE) for point in points]
    missed = [
        place
        for place, index in enumerate(found)
        if index == NOWHERE or dist(points[place], among[index]) > slack
    ]
    if missed:
        index = BoxIndex([point + point for point in among])
        for place in missed:
            point = points[place]
            near = ((dist(point, among[i]), i) for i in index.meeting(grown(point + point, slack)))
            distance, nearest = min(near, default=(0.0, NOWHERE))
            found[place] = nearest if distance <= slack else NOWHERE
    return found


def renumbered(corners: Iterable[Corners], order: Sequence[int], reverse: bool) -> list[Corners]:
    """Each begins at its least corner, so that equal triangles are equal tuples."""
    found = []
    for i, j, k in corners:
        a, b, c = (order[k], order[j], order[i]) if reverse else (order[i], order[j], order[k])
        found.append((a, b, c) if a <= b and a <= c else (b, c, a) if b <= c else (c, a, b))
    return found


def fit_of_triangles(
    ours: set[Corners], theirs: set[Corners], points: Sequence[Vec3]
) -> tuple[Fit, set[int]]:
    """Both over the same points. A polygon may be cut into other triangles, even a bent one.

    The fit holds but for the triangles at the corners that it also returns: there the rims differ.
    """
    own, other = (
        [triangle for triangle in rest if len(set(triangle)) == 3]
        for rest in (ours - theirs, theirs - ours)
    )
    own_normals, other_normals = _normals(own, points), _normals(other, points)
    own_rim, other_rim = _rim(own), _rim(other)
    edges = own_rim.keys() | other_rim.keys()
    excess = {edge: own_rim.get(edge, 0) - other_rim.get(edge, 0) for edge in edges}
    doubtful = {NOWHERE, *(own_normals.keys() ^ other_normals.keys())}
    doubtful.update(corner for edge, count in excess.items() if count % 2 for corner in edge)
    # A reversed face runs its rim backwards. A closed shell has no rim, whichever way it faces.
    is_flipped = any(count and doubtful.isdisjoint(edge) for edge, count in excess.items()) or any(
        dot(normal, other_normals[corner]) < -0.9
        for corner, normal in own_normals.items()
        if corner not in doubtful
    )
    return Fit.FLIPPED if is_flipped else Fit.SAME, doubtful


def _rim(triangles: list[Corners]) -> dict[tuple[int, int], int]:
    """For each edge, how much more often it is run upwards than downwards."""
    counts: Counter[tuple[int, int]] = Counter()
    for a, b, c in triangles:
        for start, end in ((a, b), (b, c), (c, a)):
            counts[min(start, end), max(start, end)] += 1 if start < end else -1
    return {edge: count for edge, count in counts.items() if count}


def _normals(triangles: list[Corners], points: Sequence[Vec3]) -> dict[int, Vec3]:
    sums: dict[int, Vec3] = {}
    for a, b, c in triangles:
        area = area_vector(points[a], points[b], points[c])
        for index in (a, b, c):
            sums[index] = plus(sums.get(index, ZERO), area)
    return {index: unit(total) for index, total in sums.items()}
