"""Times Spirit Level beside its peers in one process, and prints the ratios.

python scripts/dev.py bench [overlaps] [triangles] [growth] [memory] [scene] [limits]
"""

import gc
import json
import platform
import sys
import tracemalloc
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

import shapely
import workloads
from peers import Row, best_times, shapely_polygons, shapely_rects, versus

from spirit_level.core import Polygon, Rect, find_overlaps, points_in_triangle

TOLERANCE = 1e-4
THICKET = Path(__file__).resolve().parents[2] / "shared/data/levels/thicket.json"


def our_rects(rects: list[workloads.RectNumbers], tolerance: float = 0.0) -> set[tuple[int, int]]:
    shapes = [Rect((x, y), (width, height), angle) for x, y, width, height, angle in rects]
    return {found[:2] for found in find_overlaps(shapes, tolerance)}


def our_polygons(rings: list[Any]) -> set[tuple[int, int]]:
    return {found[:2] for found in find_overlaps([Polygon(ring) for ring in rings], TOLERANCE)}


def overlaps() -> Iterator[Row]:
    # Shapely has no tolerance, and among so many scattered rects a few overlap by less than ours.
    for make, tolerance in ((workloads.tiles, TOLERANCE), (workloads.scatter, 0.0)):
        for count in (10_000, 100_000):
            rects = make(count)
            yield (
                f"{count:,} {make.__name__}, against shapely",
                versus(
                    lambda r=rects, t=tolerance: our_rects(r, t), lambda r=rects: shapely_rects(r)
                ),
            )
    if THICKET.exists():
        colliders = json.loads(THICKET.read_text(encoding="utf-8"))["colliders"]
        rings = [record["points"] for record in colliders if record["type"] == "polygon"]
        yield (
            "Thicket's polygons, against shapely",
            versus(lambda: our_polygons(rings), lambda: shapely_polygons(rings), 15),
        )


def triangles() -> Iterator[Row]:
    import bpy  # noqa: F401  (It brings mathutils.)
    from mathutils import Vector
    from mathutils.geometry import intersect_point_tri_2d

    rng, corners = Random(1), ((0.1, 0.1), (0.9, 0.2), (0.4, 0.95))
    points = [(rng.random(), rng.random()) for _ in range(100_000)]
    a, b, c = map(Vector, corners)
    yield (
        "100,000 points in a triangle, against mathutils",
        versus(
            lambda: points_in_triangle(points, *corners),
            lambda: [intersect_point_tri_2d(p, a, b, c) != 0 for p in points],
            15,
        ),
    )


def peak_bytes(call: Callable[[], Any]) -> int:
    gc.collect()  # Empties Python's stock of spare tuples, whose reuse would go uncounted.
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def growth() -> Iterator[Row]:
    jobs = [(make, 10_000, lambda rects: our_rects(rects, TOLERANCE)) for make in workloads.LAYOUTS]
    jobs += [
        (make, 1_000, our_polygons) for make in (workloads.wavy_outlines, workloads.round_outlines)
    ]
    for make, count, check in jobs:
        calls = [partial(check, make(size)) for size in (count, 10 * count)]
        (small, _), (large, _) = best_times(*calls)
        memory = peak_bytes(calls[1]) / peak_bytes(calls[0])
        yield (
            f"Ten times the {make.__name__.replace('_', ' ')}",
            f"{large / small:.1f}x the time, {memory:.1f}x the memory",
        )


def memory() -> Iterator[Row]:
    for make in (workloads.tiles, workloads.scatter):
        rects = make(1_000_000)
        peak = peak_bytes(lambda rects=rects: our_rects(rects, TOLERANCE))
        yield f"1,000,000 {make.__name__}", f"{peak / 1e9:.2f} GB at the peak"


def scene() -> Iterator[Row]:
    import bench_scenes

    yield from bench_scenes.against_peers()


def limits() -> Iterator[Row]:
    import bench_scenes

    with warnings.catch_warnings(action="ignore"):
        ((seconds, pairs),) = best_times(lambda: our_rects([(0, 0, 1, 1, 0)] * 10_000), rounds=1)
    yield "10,000 shapes on one spot", f"stops at {len(pairs):,} pairs in {seconds:.1f} s"
    yield from bench_scenes.large_meshes()


if __name__ == "__main__":
    sections = {f.__name__: f for f in (overlaps, triangles, growth, memory, scene, limits)}
    if not set(sys.argv[1:]) <= sections.keys():
        sys.exit(__doc__)
    print(
        f"Python {platform.python_version()}, shapely {shapely.__version__}, {platform.machine()}"
    )
    for name in sys.argv[1:] or sections:
        for work, figure in sections[name]():
            print(f"| {work} | {figure} |", flush=True)
