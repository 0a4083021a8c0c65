import math
import random

import pytest
import shapely
from random_shapes import KINDS, moved, random_shape, reference

from spirit_level.core import Circle, Polygon, contact, relate
from spirit_level.core.collision.predicates import convex_hull
from spirit_level.core.outline.fitting import fit_capsule, fit_circle, fit_hull, fit_rect
from spirit_level.core.outline.placing import placed, placed_circle, shifted
from spirit_level.core.outline.snapping import summed
from spirit_level.core.outline.tracing import traced
from spirit_level.core.outline.union import polygons_of, union_boundary


def union_of(faces, blur):
    rings = [shapely.geometry.polygon.orient(face).exterior.coords for face in faces]
    cells = [[(int(x), int(y)) for x, y in ring] for ring in rings]
    edges = summed((ring[i], ring[i + 1], 1) for ring in cells for i in range(len(ring) - 1))
    return polygons_of(union_boundary(edges), blur)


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


def test_fitted_rects_and_circles_are_the_smallest():
    rng = random.Random(2)
    for _ in range(200):
        points = [(rng.gauss(0, 3), rng.gauss(0, 1)) for _ in range(rng.randint(1, 30))]
        hull, cloud = convex_hull(points), shapely.MultiPoint(points)
        assert math.prod(fit_rect(hull).size) == pytest.approx(
            shapely.oriented_envelope(cloud).area, abs=1e-9
        )
        assert fit_circle(hull).radius == pytest.approx(shapely.minimum_bounding_radius(cloud))
        assert reference(fit_hull(hull, 1e-9))[0].equals(cloud.convex_hull)


def test_a_capsule_is_recovered_from_its_corners():
    for capsule in (random_shape(random.Random(seed), "capsule") for seed in range(30)):
        found = fit_capsule(convex_hull(traced(capsule)[0]))
        assert found.radius == pytest.approx(capsule.radius)
        assert sum(sorted((found.a, found.b)), ()) == pytest.approx(
            sum(sorted((capsule.a, capsule.b)), ())
        )


@pytest.mark.parametrize("kind", KINDS)
def test_placed_shapes_behave_as_shapes_made_there(kind):
    rng = random.Random(3)
    for _ in range(30):
        shape, other = random_shape(rng, kind), random_shape(rng, "rect")
        pairs = [(shifted(shape, (0.5, 1)), moved(shape, (0.5, 1)))]
        if type(shape) is Polygon:
            pairs.append(
                (placed(shape, (-1, 0, 0.5, 0, 1, 1)), moved(shape, (0.5, 1), mirror=True))
            )
        for fast, slow in pairs:
            assert relate(fast, other) == relate(slow, other)
            if found := contact(slow, other):
                assert contact(fast, other).depth == pytest.approx(found.depth)


def test_a_stretched_circle_is_an_ellipse():
    assert placed_circle(Circle((1, 0), 1), (0, 2, 0, 2, 0, 0), 1e-4) == Circle((0, 2), 2)
    ellipse = placed_circle(Circle((0, 0), 1), (3, 0, 0, 0, 1, 0), 1e-4)
    assert reference(ellipse)[0].area == pytest.approx(3 * math.pi, rel=1e-4)
