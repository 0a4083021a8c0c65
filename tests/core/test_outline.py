import math
import random

import pytest
import shapely
from random_shapes import KINDS, moved, random_shape, reference

from spirit_level.core import Circle, Polygon, contact, relate
from spirit_level.core.flat.outline.fitting import fit_capsule, fit_circle, fit_hull, fit_rect
from spirit_level.core.flat.outline.placing import placed, placed_circle, shifted
from spirit_level.core.flat.outline.tracing import traced
from spirit_level.core.flat.predicates import convex_hull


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
