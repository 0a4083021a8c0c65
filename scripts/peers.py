"""Timing side by side, and shapely at its best as the peer for overlaps."""

import gc
import sys
from collections.abc import Callable
from time import perf_counter
from typing import Any

import numpy as np
import shapely
import workloads

Row = tuple[str, str]
"""What was measured, and the figure."""


def best_times(*calls: Callable[[], Any], rounds: int = 5) -> list[tuple[float, Any]]:
    """Each call's best time and its result. They take turns, so that load affects all alike."""
    best = [(float("inf"), None) for _ in calls]
    for _ in range(rounds):
        for index, call in enumerate(calls):
            gc.collect()
            started = perf_counter()
            result = call()
            best[index] = min(perf_counter() - started, best[index][0]), result
    return best


def versus(ours: Callable[[], Any], peer: Callable[[], Any], rounds: int = 5) -> str:
    (our_time, our_answer), (peer_time, peer_answer) = best_times(ours, peer, rounds=rounds)
    if our_answer != peer_answer:
        sys.exit("The two answers differ.")
    return (
        f"{peer_time / our_time:.1f}x ({our_time * 1e3:,.1f} ms against {peer_time * 1e3:,.1f} ms)"
    )


def shapely_pairs(polygons: np.ndarray) -> set[tuple[int, int]]:
    first, second = shapely.STRtree(polygons).query(polygons, predicate="intersects")
    first, second = first[first < second], second[first < second]
    real = ~shapely.touches(polygons[first], polygons[second])
    return set(zip(first[real].tolist(), second[real].tolist(), strict=True))


def shapely_rects(rects: list[workloads.RectNumbers]) -> set[tuple[int, int]]:
    x, y, width, height, angle = np.array(rects).T
    if not angle.any():
        return shapely_pairs(
            shapely.box(x - width / 2, y - height / 2, x + width / 2, y + height / 2)
        )
    u, v = np.outer(width, (-0.5, 0.5, 0.5, -0.5)), np.outer(height, (-0.5, -0.5, 0.5, 0.5))
    c, s = np.cos(angle)[:, None], np.sin(angle)[:, None]
    return shapely_pairs(
        shapely.polygons(np.stack([x[:, None] + c * u - s * v, y[:, None] + s * u + c * v], 2))
    )


def shapely_polygons(rings: list[Any]) -> set[tuple[int, int]]:
    owners = np.repeat(np.arange(len(rings)), [len(ring) for ring in rings])
    points = np.array([point for ring in rings for point in ring])
    return shapely_pairs(shapely.polygons(shapely.linearrings(points, indices=owners)))
