import random

import numpy as np
import pytest
import shapely
from random_shapes import reference

from spirit_level.addon.colliders import silhouette
from spirit_level.addon.colliders.union import summed, union_boundary, welded
from spirit_level.core.collision.shapes import parts_of
from spirit_level.core.outline.polygons import polygons_of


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


def test_a_mesh_resolved_half_at_a_time_gives_the_same_silhouette(monkeypatch):
    rng = np.random.default_rng(1)
    corners = rng.uniform(0, 10, (1500, 1, 3)) + rng.normal(0, 0.5, (1500, 3, 3))
    expected = shapely.union_all(shapely.polygons(corners[:, :, :2]))
    monkeypatch.setattr(silhouette, "_LEAST_EFFORT", 2000)
    shape = silhouette.silhouette(
        corners.reshape(-1, 3), np.arange(4500).reshape(-1, 3), np.empty((0, 2), int), 10
    )
    assert (
        shapely.union_all([reference(part)[0] for part in parts_of(shape)])
        .symmetric_difference(expected)
        .area
        < 1e-4
    )
