"""The benchmarks that need a scene in Blender."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from statistics import median
from time import thread_time

import bpy
import numpy as np
import workloads
from bpy.types import Object
from exactness import open_and_select_all
from peers import DATA, Row, best_times, growth, require, shapely_polygons, shapely_rects, speed

import spirit_level
from spirit_level.addon.check import results
from spirit_level.addon.check.live import monitor
from spirit_level.core.bench.summary import duration

Pairs = set[tuple[int, ...]]


def _new_file() -> None:
    if not hasattr(bpy.types.Scene, "spirit_level"):
        spirit_level.register()
    bpy.ops.wm.read_homefile(use_empty=True)


def _linked_tiles(rects: list[workloads.RectNumbers]) -> list[Object]:
    """In a new file, each named by its index."""
    _new_file()
    bpy.ops.mesh.primitive_plane_add(size=1)
    mesh = bpy.context.object.data
    bpy.data.objects.remove(bpy.context.object)
    objects = [bpy.data.objects.new(f"{index:05}", mesh) for index in range(len(rects))]
    for obj, (x, y, *_) in zip(objects, rects, strict=True):
        obj.location, obj.spirit_level.shape = (x, y, 0), "OUTLINE"
        bpy.context.scene.collection.objects.link(obj)
    bpy.context.view_layer.update()
    return objects


def _as_if_just_opened() -> None:
    monitor.forget()
    results.clear()
    for obj in bpy.context.selected_objects:
        obj.select_set(False)
    bpy.context.view_layer.update()


def _flagged_pairs() -> Pairs:
    return {tuple(map(int, f.objects)) for f in results.latest.findings if f.code == "overlap"}


def _flag_overlaps() -> Pairs:
    bpy.ops.spirit_level.flag_overlaps()
    bpy.context.view_layer.update()
    return _flagged_pairs()


def _shapely_script(tiles: list[Object]) -> Pairs:
    corners = tiles[0].data.polygons[0].vertices[:]
    return shapely_polygons(
        [[(o.matrix_world @ o.data.vertices[i].co)[:2] for i in corners] for o in tiles]
    )


def flag() -> Iterator[Row]:
    tiles = _linked_tiles(workloads.tiles(10_000))
    script = partial(_shapely_script, tiles)
    offenders = {tiles[index] for pair in script() for index in pair}

    def select() -> None:
        for obj in offenders:
            obj.select_set(True)
        bpy.context.view_layer.update()

    (selecting, _), (peer, expected), (first, found) = best_times(
        select, script, _flag_overlaps, rounds=9, prepare=_as_if_just_opened
    )
    require(found == expected and set(bpy.context.selected_objects) == offenders)
    yield (
        "The first Flag Overlaps on 10,000 linked tiles, against vertices read into shapely",
        speed(first, peer),
    )
    yield (
        "Of that, Blender's update of the selection, which the peer leaves out",
        duration(selecting),
    )
    (again, found), (peer, expected) = best_times(_flag_overlaps, script, rounds=7)
    require(found == expected)
    yield "Flag Overlaps again, with the selection as it was", speed(again, peer)


def live() -> Iterator[Row]:
    tiles = _linked_tiles(workloads.tiles(10_000))
    settings = bpy.context.scene.spirit_level

    def afresh() -> None:
        monitor.check()
        list(monitor.drawing.take_changes())

    rounds = []
    for _ in range(5):
        settings.live = False
        ((check, _),) = best_times(monitor.check, rounds=2)  # The first also frees what Live had.
        settings.live = True
        ((redrawn, _),) = best_times(afresh, rounds=1)
        rounds.append((median(_live_update(tiles[5050]) for _ in range(12)), check, redrawn))
        require(_flagged_pairs() == _shapely_script(tiles))
    update, check, redrawn = np.min(rounds, 0)
    yield "Live after moving 1 of 10,000 tiles, against a full check", speed(update, check)
    yield "The same, against starting Live afresh, overlay included", speed(update, redrawn)


def _live_update(obj: Object) -> float:
    """Seconds in our handler and our refresh with its drawing data, without Blender's update."""
    clock, hooks = [], bpy.app.handlers.depsgraph_update_post
    hooks.insert(0, lambda *_: clock.append(-thread_time()))
    hooks.append(lambda *_: clock.append(thread_time()))
    obj.location.x += 0.01
    bpy.context.view_layer.update()
    del hooks[0], hooks[-1]
    started = thread_time()
    monitor.refresh(at_hidden=False)
    require(list(monitor.drawing.take_changes()), "Live missed the move")
    return thread_time() - started + sum(clock)


def row() -> Iterator[Row]:
    times = []
    for count in (5_000, 50_000):
        _linked_tiles(rects := workloads.long_row(count))
        ((seconds, found),) = best_times(_flag_overlaps, rounds=3, prepare=_as_if_just_opened)
        require(found == shapely_rects(rects))
        times.append(seconds)
    yield "The first Flag Overlaps on one long row of tiles, 5,000 to 50,000", growth(*times)


def chain() -> Iterator[Row]:
    def check_time(count: int) -> float:
        links = _linked_tiles([(1.0, 0.0, 1.0, 1.0, 0.0)] * count)
        for parent, child in pairwise(links):
            child.parent = parent
        links[0].scale.x = -1
        ((seconds, found),) = best_times(_flag_overlaps, rounds=3, prepare=_as_if_just_opened)
        blamed = {f.objects[0]: f.details["culprit"] for f in results.latest.findings}
        require(not found)
        require(blamed == {o.name: links[0].name for o in links if o.matrix_world.is_negative})
        return seconds

    times = np.min([[check_time(count) for count in (100, 1_000)] for _ in range(3)], 0)
    yield "Flag Overlaps on a parent chain under a mirrored root, 100 to 1,000", growth(*times)


def solids() -> Iterator[Row]:
    """On the public levels beside the checkout, where those are."""
    for path in sorted((DATA / "levels-3d").glob("*.*")):
        if path.suffix in (".blend", ".glb"):
            _new_file()
            open_and_select_all(path)
            settings = {"colliders": "ALL", "tolerance": 0.001}
            checks = (partial(monitor.check, settings | {"space": s}) for s in ("SOLID", "FLAT"))
            (solid, _), (flat, _) = best_times(*checks, rounds=3)
            yield (
                f"All objects of {path.name} in 3D, against 2D",
                f"{solid / flat:.1f}× the time ({duration(solid)} against {duration(flat)})",
            )


def _yards(count: int) -> None:
    """Each is a floor tile, a wall sunk into it, and a turned crate with a collider child."""
    _new_file()
    bpy.ops.mesh.primitive_cube_add(size=1)
    cube = bpy.context.object.data
    bpy.data.objects.remove(bpy.context.object)
    meshes = {name: cube.copy() for name in ("Floor", "Wall", "Crate")}
    for name, mesh in meshes.items():
        mesh.materials.append(bpy.data.materials.new(name))

    def add(name: str, mesh: str | None, **values: object) -> Object:
        obj = bpy.data.objects.new(name, meshes.get(mesh or ""))
        for key, value in values.items():
            setattr(obj, key, value)
        bpy.context.scene.collection.objects.link(obj)
        return obj

    side = round(count**0.5)
    for index in range(count):
        x, y = 4 * (index % side), 4 * (index // side)
        add(f"Floor {index:05}-col", "Floor", location=(x, y, -0.5), scale=(4, 4, 1))
        add(f"Wall {index:05}-col", "Wall", location=(x, y + 1.5, 1.4), scale=(3, 0.4, 3))
        crate = add(f"Crate {index:05}", "Crate", location=(x + 1, y, 0.5))
        crate.rotation_euler.z = index
        add(f"Crate {index:05}-convcolonly", "Crate", parent=crate)
        if not index % 50:
            add(f"Spawn {index:05}", None, location=(x - 1, y - 1, 0))
    bpy.context.view_layer.update()


def _check_level() -> int:
    bpy.ops.spirit_level.check_level()
    return len(results.latest.whole.report.errors)


def _beside_flag_overlaps(rounds: int) -> str:
    flag_in_3d = partial(bpy.ops.spirit_level.flag_overlaps, space="SOLID")
    (whole, _), (pairs, _) = best_times(
        _check_level, flag_in_3d, rounds=rounds, prepare=_as_if_just_opened
    )
    return f"{whole / pairs:.1f}× the time ({duration(whole)} against {duration(pairs)})"


def level() -> Iterator[Row]:
    _yards(1_000)
    yield "Check Level on 4,000 objects, against Flag Overlaps in 3D", _beside_flag_overlaps(3)
    for name in ("levels-3d/museum.glb", "levels-3d/top_down.blend", "scenes/scifi_level.blend"):
        if (path := DATA / name).exists():
            _new_file()
            open_and_select_all(path)
            bpy.context.scene.spirit_level.colliders = "ALL"
            yield f"The same with all objects of {path.name}", _beside_flag_overlaps(2)


def level_growth() -> Iterator[Row]:
    times = []
    for count in (400, 4_000):
        _yards(count)
        ((seconds, errors),) = best_times(_check_level, rounds=2, prepare=_as_if_just_opened)
        require(not errors, "a sound level has errors")
        times.append(seconds)
    yield "Check Level on 1,600 to 16,000 objects", growth(*times)


def large_meshes() -> Iterator[Row]:
    def outline_time(plane: str) -> str:
        ((seconds, _),) = best_times(
            lambda: monitor.check({"plane": plane, "colliders": "ALL"}), rounds=1
        )
        return duration(seconds)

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
