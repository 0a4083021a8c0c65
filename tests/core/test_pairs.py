import itertools
import math
import random

import pytest
import shapely
from random_shapes import CONVEX_KINDS, KINDS, moved, random_shape, reference, reference_depth
from shared_data import data_json, shape_of

from spirit_level.core import (
    Capsule,
    Circle,
    Compound,
    GeometryError,
    Point,
    Polygon,
    Rect,
    Segment,
    Triangle,
    contact,
    find_overlaps,
    relate,
)

ALL_PAIRS = list(itertools.product(KINDS, repeat=2))
ELL = Polygon([(0, 0), (3, 0), (3, 1), (1, 1), (1, 3), (0, 3)])


def box(x, y, width, height):
    return Rect((x + width / 2, y + height / 2), (width, height))


def samples(kinds, count, grid=False):
    rng = random.Random(str(kinds))
    return [[random_shape(rng, kind, grid) for kind in kinds] for _ in range(count)]


def test_jts_cases_in_both_orders():
    cases = data_json("relate/jts.json")
    assert len(cases) == 133
    for case in cases:
        a, b = shape_of(case["a"]), shape_of(case["b"])
        assert relate(a, b) == relate(b, a) == case["relation"], case["id"]
        assert (contact(a, b) is None) == (case["relation"] == "separate"), case["id"]
        assert len(find_overlaps([a, b])) == (case["relation"] == "overlapping"), case["id"]


@pytest.mark.parametrize("kinds", ALL_PAIRS, ids="-".join)
def test_relation_and_contact_point_agree_with_shapely(kinds):
    for a, b in samples(kinds, 40):
        (first, ra), (second, rb) = reference(a), reference(b)
        gap = first.distance(second) - ra - rb
        assert relate(a, b) == ("separate" if gap > 0 else "overlapping"), (a, b)
        found = contact(a, b)
        if gap > 0:
            assert found is None
            assert relate(a, b, gap * 1.001) == "touching", (a, b)
            assert relate(a, b, gap * 0.999) == "separate", (a, b)
        else:
            assert math.hypot(*found.normal) == pytest.approx(1)
            assert first.distance(shapely.Point(found.point)) <= ra + 1e-9, (a, b)
            assert second.distance(shapely.Point(found.point)) <= rb + 1e-9, (a, b)
            assert contact(b, a).depth == pytest.approx(found.depth, abs=1e-9), (a, b)
            assert relate(a, b, found.depth * 0.99) == "overlapping", (a, b)
            assert relate(a, b, found.depth * 1.01) == "touching", (a, b)


@pytest.mark.parametrize("kinds", ALL_PAIRS, ids="-".join)
def test_exact_touching_on_a_grid(kinds):
    for a, b in samples(kinds, 60, grid=True):
        (first, ra), (second, rb) = reference(a), reference(b)
        if ra + rb:
            depth = round(ra + rb - first.distance(second), 9)
            expected = "overlapping" if depth > 0 else "separate" if depth < 0 else "touching"
        elif not first.intersects(second):
            expected = "separate"
        elif first.area and second.area:
            expected = "overlapping" if first.intersection(second).area else "touching"
        elif first.area or second.area:
            expected = "touching" if first.touches(second) else "overlapping"
        else:
            expected = (
                "overlapping" if first.crosses(second) or first.equals(second) else "touching"
            )
        assert relate(a, b) == expected, (a, b)
        assert len(find_overlaps([a, b])) == (expected == "overlapping"), (a, b)
        assert relate(a, b, 1e-6) == expected, (a, b)


@pytest.mark.parametrize("kinds", ALL_PAIRS, ids="-".join)
def test_turning_a_pair_never_changes_its_relation(kinds):
    for index, (a, b) in enumerate(samples(kinds, 60, grid=True)):
        if not all(reference(s)[0].boundary.is_simple for s in (a, b) if type(s) is Polygon):
            continue  # Rounding would push a hole through the ring that it touches.
        turned = [moved(shape, (index, 7), 0.1 * index + 0.3) for shape in (a, b)]
        assert relate(*turned, 1e-6) == relate(a, b, 1e-6), (a, b, index)


@pytest.mark.parametrize("kinds", list(itertools.product(CONVEX_KINDS, repeat=2)), ids="-".join)
def test_convex_depth_is_the_shortest_move_that_parts_them(kinds):
    for a, b in samples(kinds, 30) + samples(kinds, 30, grid=True):
        if found := contact(a, b):
            assert found.depth == pytest.approx(reference_depth(a, b), abs=1e-9), (a, b)
            push = [part * (found.depth + 1e-6) for part in found.normal]
            assert reference_depth(a, moved(b, push)) < 1e-9, (a, b)


@pytest.mark.parametrize("kinds", ALL_PAIRS, ids="-".join)
def test_kind_agrees_with_shapely(kinds):
    for a, b in samples(kinds, 40):
        first, second = (core.buffer(r, 64) if r else core for core, r in map(reference, (a, b)))
        for found in find_overlaps([a, b]):
            inside = first.covers(second) or second.covers(first)
            assert found.kind == ("contained" if inside else "partial"), (a, b)


@pytest.mark.parametrize("kind", KINDS)
def test_a_shape_duplicates_itself(kind):
    for (shape,) in samples([kind], 20):
        for tolerance in (0, 1e-4):
            assert [found.kind for found in find_overlaps([shape, shape], tolerance)] == [
                "duplicate"
            ]


@pytest.mark.parametrize("other", ["box", "convex", "concave", "segment"])
def test_concave_depth_is_at_least_the_deepest_sampled_point(other):
    for a, b in samples(("concave", other), 40):
        if found := contact(a, b):
            host, guest = reference(a)[0], reference(b)[0]
            outline = shapely.segmentize(guest.boundary if guest.area else guest, 0.02)
            points = shapely.points(shapely.get_coordinates(outline))
            depths = shapely.distance(host.boundary, points[shapely.contains(host, points)])
            assert found.depth >= depths.max(initial=0) - 1e-9


def test_extra_vertices_along_an_edge_change_nothing():
    for a, b in samples(("concave", "rect"), 40, grid=True):
        pairs = zip(a.points, a.points[1:] + a.points[:1], strict=True)
        cut = Polygon(r for p, q in pairs for r in (p, ((p[0] + q[0]) / 2, (p[1] + q[1]) / 2)))
        assert contact(cut, b) == contact(a, b)


def test_a_tile_that_fits_a_notch_to_within_rounding_only_touches():
    notch = Polygon([(0, 0), (3, 0), (3, 2), (2, 2), (2, 1), (1, 1), (1, 2), (0, 2)])
    assert relate(notch, Rect((1.5, 1.5), (1.00001, 1)), 1e-4) == "touching"


def test_abutting_rects_touch_and_are_never_flagged():
    for pair in ((box(0, 0, 32, 32), box(32, 0, 32, 32)), (box(0, 0, 2, 2), box(2, 2, 2, 2))):
        assert relate(*pair) == "touching"
        assert contact(*pair).depth == 0
        assert find_overlaps(pair) == []


def test_quarter_turned_tiles_only_touch():
    assert relate(Rect((0, 0), (1, 3), math.pi / 2), Rect((0, 1), (3, 1), math.pi)) == "touching"


def test_a_circle_is_round_at_a_rect_corner():
    assert relate(box(0, 0, 1, 1), Circle((1.8, 1.8), 1)) == "separate"
    assert contact(box(0, 0, 1, 1), Circle((1.7, 1.7), 1)).depth == pytest.approx(0.0101, abs=1e-4)


def test_a_flat_box_hits_only_what_it_meets():
    assert relate(Rect((1000, 1000), (20, 0)), Circle((50, 50), 20)) == "separate"
    assert relate(Rect((1000, 1000), (20, 0)), Circle((1000, 1010), 20)) == "overlapping"


def test_a_concave_shape_is_not_its_hull():
    square = box(1.2, 1.2, 0.6, 0.6)
    assert relate(ELL, square, 0.199) == "separate"
    assert relate(ELL, square, 0.201) == "touching"


def test_stacked_duplicates_are_found_whatever_their_type():
    square = Polygon([(0, 0), (0, 2), (2, 2), (2, 0)])
    found = find_overlaps([box(0, 0, 2, 2), box(0, 0, 2, 2), square])
    assert [(pair.kind, pair.depth) for pair in found] == [("duplicate", 2)] * 3


def test_a_compound_counts_as_one_shape():
    islands = Compound([box(0, 0, 1, 1), box(3, 0, 1, 1)])
    assert relate(islands, box(1.5, 0, 1, 1)) == "separate"
    assert relate(box(1, 0, 2, 1), islands) == "touching"
    assert contact(islands, box(2.25, 0, 1, 1))[:2] == (0.25, (-1, 0))
    found = find_overlaps([islands, islands, Point((3.5, 0.5))])
    assert [pair.kind for pair in found] == ["duplicate", "contained", "contained"]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Point((math.nan, 0)), "NaN"),
        (lambda: Segment((0, 0), (math.inf, 0)), "infinity"),
        (lambda: Circle((0, 0), -1), "negative"),
        (lambda: Capsule((0, 0), (1, 0), math.nan), "finite"),
        (lambda: Rect((0, 0), (-1, 1)), "negative"),
        (lambda: Rect((0, 0), (1, 1), math.inf), "angle"),
        (lambda: Triangle((0, 0), (1, 0), "ab"), "numbers"),
        (lambda: Polygon([(0, 0), (1, 1)]), "3 points"),
        (lambda: Polygon([(0, 0), (1, 1), (math.nan, 0)]), "NaN"),
        (lambda: Polygon([(0, 0), (1, 1), (1, 0), (0, 1)]), "crosses itself"),
        (lambda: Polygon(ELL.points, [[(5, 5), (6, 5), (6, 6)]]), "hole outside"),
        (lambda: relate(ELL, ELL, -1), "tolerance"),
        (lambda: find_overlaps([ELL, (0, 0)]), "expected a shape"),
    ],
)
def test_input_with_no_answer_names_its_cause(make, cause):
    with pytest.raises(GeometryError, match=cause):
        make()


def test_rings_are_refused_exactly_when_they_cross():
    rng = random.Random(1)
    for _ in range(500):
        ring = [(rng.random(), rng.random()) for _ in range(rng.randint(4, 7))]
        if shapely.Polygon(ring).is_valid:
            assert Polygon(ring).points == tuple(ring)
        else:
            with pytest.raises(GeometryError):
                Polygon(ring)
