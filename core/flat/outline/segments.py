"""Thinning out the segments that edge-on faces and loose edges leave in a silhouette."""

from collections.abc import Iterable, Iterator
from math import atan2, dist, pi

from ..body import distance_to_edge
from ..predicates import Vec2
from ..rings import Edge

# Segments are compared only within one of this many directions and offsets.
_BINS = 256


def merged_segments(segments: Iterable[Edge], size: float, rounding: float) -> list[Edge]:
    """Those that run along one line and meet become one. `size` is that of their bounds."""
    bins: dict[tuple[int, int], list[Edge]] = {}
    origin = None
    for a, b in segments:
        if length := dist(a, b):
            origin = origin or a
            turn = round(atan2(b[1] - a[1], b[0] - a[0]) / pi * _BINS) % (2 * _BINS)
            if turn >= _BINS:
                a, b, turn = b, a, turn - _BINS
            offset = (
                (b[0] - a[0]) * (origin[1] - a[1]) - (b[1] - a[1]) * (origin[0] - a[0])
            ) / length
            bins.setdefault((turn, round(offset / size * _BINS)), []).append((a, b))
    return [run for members in bins.values() for run in _runs(members, rounding)]


def _runs(segments: list[Edge], rounding: float) -> Iterator[Edge]:
    """They all point much the same way, so one pass along that way meets each run in order."""
    (ax, ay), (bx, by) = segments[0]
    dx, dy, length = bx - ax, by - ay, dist(*segments[0])

    def along(point: Vec2) -> float:
        return (point[0] * dx + point[1] * dy) / length

    runs: list[Edge] = []
    for a, b in sorted(segments, key=lambda segment: along(segment[0])):
        yield from (run for run in runs if along(run[1]) < along(a) - rounding)
        runs = [run for run in runs if along(run[1]) >= along(a) - rounding]
        for index, (start, end) in enumerate(runs):
            joined = start, max(end, b, key=along)
            if all(distance_to_edge(point, joined)[0] <= rounding for point in (a, b, end)):
                runs[index] = joined
                break
        else:
            runs.append((a, b))
    yield from runs
