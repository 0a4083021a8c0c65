import random

import bpy
import numpy as np
import pytest
import shapely
from random_shapes import reference
from shared_data import data_path

from spirit_level.addon.scene.colliders import silhouette
from spirit_level.addon.scene.colliders.exposure import exposed
from spirit_level.addon.scene.colliders.union import summed, union_boundary, welded
from spirit_level.core.flat.outline import union as core_union
from spirit_level.core.flat.outline.polygons import polygons_of
from spirit_level.core.flat.shapes import Polygon, parts_of


def union_of(faces, blur):
    rings = [shapely.get_coordinates(shapely.geometry.polygon.orient(face)) for face in faces]
    points, places = welded(
        np.array(
            [[ring[i], ring[i + 1]] for ring in rings for i in range(len(ring) - 1)], np.int64
        ).reshape(-1, 2)
    )
    boundary = union_boundary(summed(points, places[::2], places[1::2], 1))
    rows = zip(*(part.tolist() for part in boundary), strict=True)
    return polygons_of([(tuple(a), tuple(b))[::weight] for a, b, weight in rows], blur)


@pytest.mark.parametrize("steps", [4, 8, 1 << 20])
def test_union_agrees_with_shapely(steps):
    rng, cell = random.Random(steps), (1 << 28) // steps
    for _ in range(60):
        faces = [
            shapely.Polygon(
                [(rng.randint(0, steps) * cell, rng.randint(0, steps) * cell) for _ in "abc"]
            )
            for _ in range(rng.randint(1, 12))
        ]
        faces = [face for face in faces if face.area]
        found = [reference(polygon)[0] for polygon in union_of(faces, 16)]
        assert all(polygon.is_valid for polygon in found)
        assert (
            shapely.union_all(found).symmetric_difference(shapely.union_all(faces)).area
            < 1e-6 * 2**56
        )


def test_snapping_leaves_no_crossing_even_on_a_coarse_grid():
    rng = random.Random(1)
    for _ in range(300):
        faces = [
            shapely.Polygon([(rng.randint(0, 12), rng.randint(0, 12)) for _ in "abc"])
            for _ in range(6)
        ]
        faces = [face for face in faces if face.area]
        found = [reference(polygon)[0] for polygon in union_of(faces, 0)]
        assert all(polygon.is_valid for polygon in found)
        assert shapely.union_all(faces).buffer(1).covers(shapely.union_all(found))


def test_a_chessboard_has_islands_and_a_frame_has_a_hole():
    cells = [(x, y) for x in range(3) for y in range(3)]
    tiles = {(x, y): shapely.box(x * 100, y * 100, x * 100 + 100, y * 100 + 100) for x, y in cells}
    assert len(union_of([tiles[cell] for cell in cells if sum(cell) % 2], 1)) == 4
    (frame,) = union_of([tiles[cell] for cell in cells if cell != (1, 1)], 1)
    assert [len(frame.points), *map(len, frame.holes)] == [4, 4]


def test_arrays_and_the_core_take_the_same_union_edge_for_edge():
    rng = np.random.default_rng(1)
    for size in (6, 12, 100, 1 << 28):
        for _ in range(25):
            points, places = welded(rng.integers(0, size, (24, 2)))
            edges = summed(points, places, np.roll(places.reshape(-1, 3), 1, 1).ravel(), 1)
            expected = core_union.union_boundary(as_dict(edges))
            found = as_dict(union_boundary(edges))
            assert sorted(edge[::weight] for edge, weight in found.items()) == sorted(expected)


def as_dict(edges):
    rows = zip(*(part.tolist() for part in edges), strict=True)
    return {(tuple(a), tuple(b)): weight for a, b, weight in rows}


def leaves(rng):
    return rng.uniform(0, 10, (1200, 1, 2)) + rng.normal(0, 0.4, (1200, 3, 2))


def leaves_on_a_grid(rng):
    return (rng.integers(0, 40, (1200, 1, 2)) + rng.integers(0, 4, (1200, 3, 2))) / 4


def leaves_on_a_turned_grid(rng):
    return (leaves_on_a_grid(rng) @ [(0.8, 0.6), (-0.6, 0.8)]).astype(np.float32).astype(float)


@pytest.mark.parametrize("make", [leaves, leaves_on_a_grid, leaves_on_a_turned_grid])
@pytest.mark.parametrize("way", ["cut down", "by halves"])
def test_a_crowded_silhouette_is_the_union_of_its_triangles(make, way, monkeypatch):
    corners, results = make(np.random.default_rng(1)), []

    def cut_down(edges):
        results.append(exposed(edges) if way == "cut down" else None)
        return results[-1]

    monkeypatch.setattr(silhouette, "exposed", cut_down)
    monkeypatch.setattr(silhouette, "_EFFORT", 5000)
    assert_silhouette(corners.reshape(-1, 2), np.arange(corners.size // 2).reshape(-1, 3))
    assert results and all(results) == (way == "cut down")


def test_a_real_tree_has_the_outline_that_shapely_gives_it():
    bpy.ops.import_scene.gltf(filepath=str(data_path("scenes/terrain_trees.glb")))
    tree = bpy.data.objects["MultiMeshScatter211"]
    points = np.array([vertex.co for vertex in tree.data.vertices])
    triangles = np.array([face.vertices for face in tree.data.loop_triangles])
    assert_silhouette(points @ np.array(tree.matrix_world)[:2, :3].T, triangles)


def assert_silhouette(points, triangles):
    shape = silhouette.silhouette(points, triangles, np.empty((0, 2), int), np.abs(points).max())
    polygons = [part for part in parts_of(shape) if isinstance(part, Polygon)]
    for polygon in polygons:
        assert polygon == Polygon(polygon.points, polygon.holes) and reference(polygon)[0].is_valid
    faces = shapely.polygons(points[triangles])
    expected = shapely.union_all(faces[shapely.area(faces) > 0], grid_size=2.0**-30)
    found = shapely.union_all([reference(polygon)[0] for polygon in polygons])
    assert found.symmetric_difference(expected).area < 1e-6 * expected.length
