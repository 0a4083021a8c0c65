"""Timing side by side, and shapely at its best as the peer for overlaps."""

import gc
import os
from collections.abc import Callable
from operator import eq
from pathlib import Path
from time import perf_counter, process_time
from typing import Any

import numpy as np
import shapely
import workloads

from spirit_level.core.bench.summary import duration

DATA = Path(__file__).resolve().parents[2] / "shared/data"
"""Public levels, kept beside the checkout. Rows that need them are left out without them."""

Row = tuple[str, str]
"""What was measured, and the figure."""


class DisagreementError(Exception):
    """A time means nothing where the answer is wrong."""


def timed(call: Callable[[], Any]) -> tuple[float, Any]:
    """Seconds on the clock; or on the processors if fewer, as others then had the machine too."""
    gc.collect()
    started, used = perf_counter(), _processor_seconds()
    result = call()
    return min(perf_counter() - started, _processor_seconds() - used), result


def _processor_seconds() -> float:
    times = os.times()
    return process_time() + times.children_user + times.children_system


def best_times(
    *calls: Callable[[], Any], rounds: int = 5, prepare: Callable[[], Any] = lambda: None
) -> list[tuple[float, Any]]:
    """Each call's best time and its result. They take turns, so that load affects all alike.

    `prepare` runs before every call, and is not timed.
    """
    best = [(float("inf"), None) for _ in calls]
    for _ in range(rounds):
        for index, call in enumerate(calls):
            prepare()
            seconds, result = timed(call)
            best[index] = min(seconds, best[index][0]), result
    return best


def require(agreed: object, what: str = "the two answers differ") -> None:
    if not agreed:
        raise DisagreementError(what)


def speed(our_time: float, peer_time: float) -> str:
    ratio = peer_time / our_time
    digits = 2 if ratio < 1 else 1 if ratio < 100 else 0
    return f"{ratio:.{digits}f}× as fast ({duration(our_time)} against {duration(peer_time)})"


def growth(small_time: float, large_time: float) -> str:
    times = f"{duration(small_time)} to {duration(large_time)}"
    return f"{large_time / small_time:.1f}× the time ({times})"


def versus(
    ours: Callable[[], Any],
    peer: Callable[[], Any],
    rounds: int = 5,
    *,
    prepare: Callable[[], Any] = lambda: None,
    same: Callable[[Any, Any], bool] = eq,
    calls: int = 1,
) -> str:
    """`calls` says how many times each side repeats the work that the row names."""
    (our_time, our_answer), (peer_time, peer_answer) = best_times(
        ours, peer, rounds=rounds, prepare=prepare
    )
    require(same(our_answer, peer_answer))
    return speed(our_time / calls, peer_time / calls)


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
