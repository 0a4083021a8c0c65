"""Check Level on Tiled maps."""

import pytest
from editor_files import (
    element,
    layer,
    objects,
    tileset,
    tmx,
)
from flat_checks import found, report_of, thing


def properties(**values):
    return element("properties", *(element("property", name=k, value=v) for k, v in values.items()))


def test_events_are_areas_beside_a_layer_for_collision(tmp_path):
    walls = objects(thing(1, 0, 0), thing(2, 8, 0), name="WallsCollisions")
    events = objects(thing(3, 0, 0, type="event"), thing(4, 4, 4), name="Events")
    report = report_of(tmx(tmp_path, walls, events))
    assert [(f.severity, f.code) for f in report.findings] == [("note", "overlap")]
    assert report.choices == ['solid layers: "WallsCollisions"; choose others with --layers']


@pytest.mark.parametrize(
    ("attributes", "children", "is_solid"),
    [
        ({"name": "Solid"}, (), True),
        ({"name": "Walls"}, (), True),
        ({"name": "L1", "class": "Collision"}, (), True),
        ({"name": "L1"}, (properties(collides="true"),), True),
        ({"name": "Walls"}, (properties(isSolid="false"),), False),
        ({"name": "Background Walls"}, (), False),
        ({"name": "Ground"}, (), False),
    ],
)
def test_a_spawn_is_stuck_in_the_plain_tiles_of_a_solid_layer(
    tmp_path, attributes, children, is_solid
):
    tiles = layer([[2, 2], [2, 2]], **attributes).replace("<data", "\n".join((*children, "<data")))
    spawn = thing(1, 16, 16, 0, 0, element("point"), name="Player Start")
    path = tmx(tmp_path, tileset(), tiles, objects(spawn))
    assert [row[1] for row in found(path)] == ["stuck"] * is_solid


def test_a_spawn_that_stands_on_the_ground_is_free_and_one_under_it_is_not(tmp_path):
    ground = layer([[0, 0, 0], [0, 0, 0], [2, 2, 2]])
    spawns = (thing(i, 8 + 16 * i, y, 0, 0, type="Spawn") for i, y in enumerate((32, 20, 40)))
    path = tmx(tmp_path, tileset(), ground, objects(*spawns), width=3, height=3)
    (finding,) = report_of(path).findings
    assert (finding.code, finding.details["point"]) == ("stuck", (40, 40))


def test_two_tile_layers_over_each_other_are_one_finding(tmp_path):
    def level(second):
        return tmx(tmp_path, tileset(), layer([[1, 1], [1, 1]], "A"), layer(second, "B"))

    assert found(level([[1, 1], [1, 1]])) == [("error", "duplicate", "A", "B")]
    assert [row[:2] for row in found(level([[1, 1], [1, 0]]))] == [("note", "overlap")]


def test_tiled_objects_are_doubles_by_their_properties(tmp_path):
    chests = (
        thing(i, 0, 0, 16, 16, properties(loot=loot), type="Chest")
        for i, loot in enumerate("aab", 1)
    )
    expected = ("error", "duplicate", "Things/Chest (id 1)", "Things/Chest (id 2)")
    assert found(tmx(tmp_path, objects(*chests))) == [expected]
