import pytest

from spirit_level.core import Circle, Compound, Polygon, Rect
from spirit_level.core.flat.shapes import parts_of
from spirit_level.core.formats.merging import convex_level, holeless_level, merged_level
from spirit_level.core.scene.collider import Collider
from spirit_level.core.scene.physics import BodyKind, Physics
from spirit_level.core.scene.scene import Scene
from spirit_level.core.scene.settings import Settings


def tile(name, x, y=0, **fields):
    return Collider(name, Rect((x, y), (1, 1)), **fields)


def merged(*colliders, **rules):
    return list(merged_level(Scene(colliders, Settings(**rules))).colliders)


def test_a_row_of_tiles_becomes_one_rect_named_after_its_leftmost():
    row = [
        tile(name, x, layer="Ground", tile="grass")
        for name, x in zip("ABC", (2, 0, 1), strict=True)
    ]
    ball = Collider("Ball", Circle((0, 0), 1), layer="Ground")
    assert merged(*row, ball) == [Collider("B", Rect((1, 0), (3, 1)), layer="Ground"), ball]


@pytest.mark.parametrize(
    "fields",
    [{"layer": "Ice"}, {"physics": Physics(layer_bits=2)}, {"physics": Physics(mask_bits=2)}],
)
def test_only_colliders_of_one_layer_and_the_same_settings_merge(fields):
    first, second = merged(tile("A", 0), tile("B", 1, **fields), tile("C", 2, **fields))
    assert (first, second) == (tile("A", 0), Collider("B", Rect((1.5, 0), (2, 1)), **fields))


@pytest.mark.parametrize(
    "physics", [Physics(BodyKind.AREA), Physics(BodyKind.MOVING), Physics(one_way=(0, -1))]
)
def test_areas_moving_bodies_and_one_way_platforms_stay_apart(physics):
    colliders = [tile("A", 0), tile("B", 1, physics=physics), tile("C", 2, physics=physics)]
    assert merged(*colliders) == colliders


def test_the_levels_tolerance_and_allowance_close_its_cracks():
    far = tile("A", 5000), tile("B", 5001.0005)
    assert len(merged(*far)) == 2
    assert len(merged(*far, tolerance=0.001)) == len(merged(*far, allowance=2.0**-22)) == 1


def test_the_part_of_a_compound_that_joins_nothing_stays_with_its_collider():
    island = Rect((9, 9), (1, 1))
    found = merged(tile("A", 0), Collider("B", Compound([Rect((1, 0), (1, 1)), island])))
    assert found == [Collider("A", Rect((0.5, 0), (2, 1))), Collider("B", island)]


def test_a_cut_collider_keeps_its_name_and_settings():
    frame = Polygon([(0, 0), (3, 0), (3, 3), (0, 3)], [[(1, 1), (2, 1), (2, 2), (1, 2)]])
    level = Scene([Collider("Moat", frame, physics=Physics(BodyKind.AREA)), tile("A", 9)])
    for cut, count in ((convex_level(level, 8), 4), (holeless_level(level), 2)):
        moat, untouched = cut.colliders
        assert (moat._replace(shape=frame), untouched) == tuple(level.colliders)
        assert len(parts_of(moat.shape)) == count
