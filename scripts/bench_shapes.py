"""The search for overlaps among plain shapes: beside shapely, and as the level grows."""

import gc
import json
import tracemalloc
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import workloads
from peers import (
    DATA,
    Row,
    best_times,
    growth,
    require,
    shapely_polygons,
    shapely_rects,
    timed,
    versus,
)

from spirit_level.core import Polygon, Rect, find_overlaps
from spirit_level.core.bench.summary import duration

TOLERANCE = 1e-4


def our_rects(rects: list[workloads.RectNumbers], tolerance: float) -> set[tuple[int, int]]:
    shapes = [Rect((x, y), (width, height), angle) for x, y, width, height, angle in rects]
    return {found[:2] for found in find_overlaps(shapes, tolerance)}


def our_polygons(rings: list[Any]) -> set[tuple[int, int]]:
    return {found[:2] for found in find_overlaps([Polygon(ring) for ring in rings], TOLERANCE)}


def _check_of(layout: Callable[[int], Any]) -> Callable[[Any], set[tuple[int, int]]]:
    # Shapely has no tolerance, and among so many turned rects a few overlap by less than ours.
    return partial(our_rects, tolerance=0.0 if layout is workloads.turned_rects else TOLERANCE)


def _name_of(layout: Callable[[int], Any]) -> str:
    return layout.__name__.replace("_", " ")


def overlaps() -> Iterator[Row]:
    for layout in (workloads.tiles, workloads.turned_rects):
        for count, rounds in ((10_000, 15), (100_000, 3)):
            rects = layout(count)
            yield (
                f"{count:,} {_name_of(layout)}, against shapely",
                versus(partial(_check_of(layout), rects), partial(shapely_rects, rects), rounds),
            )
    if (thicket := DATA / "levels/thicket.json").exists():
        colliders = json.loads(thicket.read_text(encoding="utf-8"))["colliders"]
        rings = [record["points"] for record in colliders if record["type"] == "polygon"]
        yield (
            f"The {len(rings):,} polygons of Tuomas Pöyry's Thicket, against shapely",
            versus(partial(our_polygons, rings), partial(shapely_polygons, rings), 15),
        )


def _peak_bytes(call: Callable[[], Any]) -> int:
    gc.collect()  # Empties Python's stock of spare tuples, whose reuse would go uncounted.
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def layouts() -> Iterator[Row]:
    jobs = [(make, 5_000, "rects", _check_of(make), shapely_rects) for make in workloads.LAYOUTS]
    for make in (workloads.wavy_outlines, workloads.round_outlines):
        jobs.append((make, 1_000, "vertices", our_polygons, shapely_polygons))
    for make, count, unit, check, peer in jobs:
        levels = [make(size) for size in (count, 10 * count)]
        calls = [partial(check, level) for level in levels]
        times, answers = zip(*best_times(*calls), strict=True)
        require(list(answers) == list(map(peer, levels)))
        small, large = map(_peak_bytes, calls)
        yield (
            f"{_name_of(make).capitalize()}, {count:,} to {10 * count:,} {unit}",
            f"{growth(*times)}, {large / small:.1f}× the memory",
        )


def extremes() -> Iterator[Row]:
    peak = _peak_bytes(partial(our_rects, workloads.tiles(1_000_000), TOLERANCE))
    yield "Memory for 1,000,000 tiles", f"{peak / 1e9:.2f} GB at the peak"
    with warnings.catch_warnings(action="ignore"):
        seconds, pairs = timed(partial(our_rects, [(0, 0, 1, 1, 0)] * 10_000, 0.0))
    yield "10,000 shapes on one spot", f"stops at {len(pairs):,} pairs in {duration(seconds)}"
