"""The benchmarks of merging and of silhouettes, beside shapely's union."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import shapely
from peers import Row, best_times, growth, require, versus

from spirit_level.core import Polygon, Rect, Shape, merge
from spirit_level.core.flat.outline.tracing import traced
from spirit_level.core.flat.shapes import parts_of

DATA = Path(__file__).resolve().parents[2] / "shared/data"
# Of the 54 trees, which share one mesh and differ only in their tilt and size.
_TREES = 6


def _geometry(shape: Shape) -> Any:
    outer, *holes = traced(shape)
    return shapely.Polygon(outer, holes)


def _cover_the_same(shapes: list[Shape], union: Any) -> bool:
    areas = (part for shape in shapes for part in parts_of(shape) if type(part) in (Polygon, Rect))
    ours = shapely.union_all([_geometry(area) for area in areas])
    return ours.symmetric_difference(union).area < 1e-6 * union.length


def thicket() -> Iterator[Row]:
    if (path := DATA / "levels/thicket.json").exists():
        records = json.loads(path.read_text(encoding="utf-8"))["colliders"]
        shapes: list[Shape] = [Polygon(r["points"]) for r in records if r["type"] == "polygon"]
        shapes += [
            Rect(r["center"], r["size"], r.get("angle", 0)) for r in records if r["type"] == "rect"
        ]
        peer = partial(shapely.union_all, [_geometry(shape) for shape in shapes])
        yield (
            "Merge Thicket, against shapely's `union_all`",
            versus(partial(merge, shapes), peer, 15, same=_cover_the_same),
        )


def tiles() -> Iterator[Row]:
    for name, share in (("tiles", 1.0), ("tiles with random holes", 0.8)):
        calls = [partial(_merged_tiles, _cells(count, share)) for count in (10_000, 100_000)]
        (small, few), (large, many) = best_times(*calls, rounds=2)
        areas = [sum(_geometry(shape).area for shape in found) for found in (few, many)]
        require(areas == [10_000, 100_000])
        yield f"Merge 10,000 to 100,000 {name}", growth(small, large)


def _cells(count: int, share: float) -> list[tuple[int, int]]:
    """So many cells of a square field, of which they fill this share."""
    places = Random(1).sample(range(round(count / share)), count)
    return [divmod(place, round((count / share) ** 0.5)) for place in sorted(places)]


def _merged_tiles(cells: list[tuple[int, int]]) -> list[Shape]:
    return merge(Rect(cell, (1, 1)) for cell in cells)


def trees() -> Iterator[Row]:
    import bpy

    from spirit_level.addon.scene.colliders.models import Models

    if not (path := DATA / "scenes/terrain_trees.glb").exists():
        return
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(path))
    objects = [obj for obj in bpy.data.objects if obj.type == "MESH" and obj.data.users > 1]
    mesh, matrices = objects[0].data, [np.array(o.matrix_world)[:3, :3] for o in objects[:_TREES]]
    points = np.array([vertex.co for vertex in mesh.vertices])
    triangles = np.array([face.vertices for face in mesh.loop_triangles])

    def ours() -> list[Shape]:
        model = Models().of_mesh(mesh)
        return [model.fit("OUTLINE", *map(tuple, rows.tolist()), 0.0).shape for rows in matrices]

    def peer() -> list[Any]:
        faces = (shapely.polygons((points @ rows[:2].T)[triangles]) for rows in matrices)
        return [shapely.union_all(own[shapely.area(own) > 0]) for own in faces]

    def same(shapes: list[Shape], unions: list[Any]) -> bool:
        return all(_cover_the_same([s], union) for s, union in zip(shapes, unions, strict=True))

    yield (
        "The outline of a tilted tree, against shapely's `union_all` of its triangles",
        versus(ours, peer, 2, same=same, calls=_TREES),
    )
