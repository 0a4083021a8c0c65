"""The benchmarks that need a scene in Blender."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter

import bpy
import numpy as np
import workloads
from exactness import NORMAL, POINT, mirror_operator, open_and_select_all
from peers import Row, best_times, shapely_polygons, versus

import spirit_level
from spirit_level.addon.live import monitor


def _new_file() -> None:
    if not hasattr(bpy.types.Scene, "spirit_level"):
        spirit_level.register()
    bpy.ops.wm.read_homefile(use_empty=True)


def _linked_duplicates(count: int, primitive: str) -> list[bpy.types.Object]:
    _new_file()
    getattr(bpy.ops.mesh, f"primitive_{primitive}_add")(size=1)
    mesh = bpy.context.object.data
    bpy.data.objects.remove(bpy.context.object)
    objects = [bpy.data.objects.new(f"{index:05}", mesh) for index in range(count)]
    for obj, (x, y, *_) in zip(objects, workloads.tiles(count), strict=True):
        obj.location, obj.spirit_level.shape = (x, y, 0), "OUTLINE"
        bpy.context.scene.collection.objects.link(obj)
    bpy.context.view_layer.update()
    return objects


def against_peers() -> Iterator[Row]:
    objects = _linked_duplicates(10_000, "plane")

    def flag_overlaps() -> set[tuple[int, ...]]:
        bpy.ops.spirit_level.flag_overlaps()
        return {tuple(map(int, finding.objects)) for finding in monitor.level.findings()}

    def script() -> set[tuple[int, int]]:
        corners = objects[0].data.polygons[0].vertices[:]
        return shapely_polygons(
            [[(o.matrix_world @ o.data.vertices[i].co)[:2] for i in corners] for o in objects]
        )

    yield (
        "Flag Overlaps on 10,000 tiles, against a shapely script",
        versus(flag_overlaps, script, 9),
    )
    yield "Live update after moving 1 of 10,000", _live_share(objects)

    def timed_reflection(ours: bool) -> float:
        _linked_duplicates(5_000, "cube")
        bpy.ops.object.select_all(action="SELECT")
        bpy.context.view_layer.objects.active = bpy.context.selected_objects[0]
        started = perf_counter()
        if ours:
            bpy.ops.spirit_level.reflect(normal=NORMAL, point=POINT)
        else:
            mirror_operator()
            bpy.ops.object.transform_apply(location=False, rotation=False, scale=True)
        bpy.context.view_layer.update()
        return perf_counter() - started

    ours, theirs = np.min([[timed_reflection(True), timed_reflection(False)] for _ in range(5)], 0)
    yield (
        "Reflect 5,000 linked duplicates, against Mirror and Apply Scale",
        f"{theirs / ours:.1f}x ({ours * 1e3:,.0f} ms against {theirs * 1e3:,.0f} ms)",
    )


def _live_share(objects: list[bpy.types.Object]) -> str:
    """Our handler and our refresh with its drawing data, but not Blender's own update."""
    ((full, _),) = best_times(monitor.check)
    bpy.context.scene.spirit_level.live = True
    monitor.refresh()
    list(monitor.drawing.take_changes())
    clock, hooks = [], bpy.app.handlers.depsgraph_update_post
    hooks.insert(0, lambda *_: clock.append(-perf_counter()))
    hooks.append(lambda *_: clock.append(perf_counter()))
    times = []
    for _ in range(60):
        clock.clear()
        objects[5050].location.x += 0.01
        bpy.context.view_layer.update()
        started = perf_counter()
        monitor.refresh(at_hidden=False)
        assert list(monitor.drawing.take_changes())
        times.append(perf_counter() - started + sum(clock))
    return f"1/{full / median(times):.0f} of a full check ({median(times) * 1e3:.2f} ms)"


def solids() -> Iterator[Row]:
    """On the public levels beside the checkout, where those are."""
    for path in sorted((Path(__file__).resolve().parents[2] / "shared/data/levels-3d").glob("*.*")):
        if path.suffix in (".blend", ".glb"):
            _new_file()
            open_and_select_all(path)
            settings = {"colliders": "ALL", "tolerance": 0.001}
            checks = (partial(monitor.check, settings | {"space": s}) for s in ("SOLID", "FLAT"))
            (solid, _), (flat, _) = best_times(*checks)
            yield (
                f"All objects of {path.name} in 3D, against 2D",
                f"{solid / flat:.1f} times as long ({solid:.3f} s against {flat:.3f} s)",
            )


def large_meshes() -> Iterator[Row]:
    def outline_time(plane: str) -> str:
        ((seconds, _),) = best_times(
            lambda: monitor.check({"plane": plane, "colliders": "ALL"}), rounds=1
        )
        return f"{seconds:.1f} s"

    _new_file()
    bpy.ops.mesh.primitive_torus_add(major_segments=500, minor_segments=200, rotation=(0.6, 0.3, 0))
    yield "Outline of a tilted torus, 100,000 faces", outline_time("XY")
    _new_file()
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=317, y_subdivisions=317, size=100)
    yield "Outline of a flat grid seen edge-on, 100,000 faces", outline_time("XZ")
    vertices = bpy.context.object.data.vertices
    points = np.array([vertex.co for vertex in vertices])
    points[:, 2] = np.random.default_rng(1).normal(0, 0.3, len(points))
    vertices.foreach_set("co", points.ravel())
    bpy.context.object.data.update()
    yield "Outline of rough terrain from above, 100,000 faces", outline_time("XY")
    bpy.context.object.rotation_euler = (0.05, 0, 0.3)
    yield "The same at a grazing angle", outline_time("XZ")
