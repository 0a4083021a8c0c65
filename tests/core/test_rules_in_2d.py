"""Check Level on Godot's 2D scenes and collider lists, and the names that it goes by."""

import random
from collections import Counter

import pytest
from editor_files import (
    SQUARE,
    body,
    element,
    link,
    node,
    objects,
    sub_resource,
    tmx,
    tscn,
)
from flat_checks import PLAYER, ROOT, at, found, report_of, thing

from spirit_level.core import ParseError, Rect
from spirit_level.core.check.repeats import without_repeats_across_files
from spirit_level.core.check.run import check_scene
from spirit_level.core.scene.changes import Delete, Move
from spirit_level.core.scene.collider import Collider
from spirit_level.core.scene.marks import ignored_codes, says_collider, says_spawn
from spirit_level.core.scene.scene import Scene


def crates(folder, *instances):
    tscn(folder, SQUARE, body("/Crate"), file="crate.tscn")
    return tscn(folder, link(1, "res://crate.tscn"), ROOT, *instances)


@pytest.mark.parametrize(
    "name",
    ["Spawn", "red_spawn.001", "PlayerSpawn2", "SPAWN_A", "player-start", "info_player_start"],
)
def test_a_spawn_is_known_however_it_is_spelt(name):
    assert says_spawn(name)


def test_names_are_read_by_their_words():
    assert not any(map(says_spawn, ["EnemySpawner", "Despawn", "StartButton", "Pawn"]))
    assert all(map(says_collider, ["WallsCollisions", "level_collider.003", "COLLISION"]))
    assert not any(map(says_collider, ["NoCollision", "Collie"]))
    assert ignored_codes("Duplicate, stuck") == {"duplicate", "stuck"}
    assert (ignored_codes(True), ignored_codes("false")) == ({"all"}, set())


def test_a_stack_of_a_hundred_is_one_finding_whose_fix_keeps_the_first(tmp_path):
    path = crates(tmp_path, *(node(f"Crate{i}", instance=1, **at(40)) for i in range(100)))
    (finding,) = report_of(path).findings
    assert (finding.code, finding.objects[0], finding.details["count"]) == (
        "duplicate",
        "Crate0",
        100,
    )
    (fix,) = finding.fixes
    assert [(type(change), change.node.name) for change in fix.changes] == [
        (Delete, f"Crate{i}") for i in range(1, 100)
    ]


@pytest.mark.parametrize(
    ("difference", "is_double"),
    [
        ({}, True),
        ({"collision_layer": 4, "collision_mask": 0}, True),
        ({"rotation": 0.5}, False),
        ({"metadata/loot": '"gold"'}, False),
    ],
)
def test_a_duplicate_has_the_same_transform_and_properties(tmp_path, difference, is_double):
    path = crates(tmp_path, node("A", instance=1), node("B", instance=1, **difference))
    assert (("error", "duplicate", "A", "B") in found(path)) == is_double


def test_a_doubled_group_is_one_finding(tmp_path):
    groups = [
        part
        for name in "AB"
        for part in (
            node(name, "Node2D"),
            *(node(f"{name}/C{i}", instance=1, **at(40 * i)) for i in range(3)),
        )
    ]
    assert found(crates(tmp_path, *groups)) == [("error", "duplicate", "A", "B")]


@pytest.mark.parametrize(
    ("kind", "own", "is_double"),
    [
        ("Node2D", {"y_sort_enabled": "true"}, True),
        ("Node2D", {"z_index": 3}, False),
        ("Node2D", {"script": "ExtResource(1)"}, False),
        ("ParallaxLayer", {"motion_scale": "Vector2(2, 2)"}, False),
    ],
)
def test_twins_are_two_things_under_a_layer_or_a_script(tmp_path, kind, own, is_double):
    parts = node("A", instance=1), node("Group", kind, **own), node("Group/B", instance=1)
    assert (("error", "duplicate", "A", "Group/B") in found(crates(tmp_path, *parts))) == is_double


@pytest.mark.parametrize("is_shown", [True, False])
def test_a_hidden_canvas_layer_hides_its_sprites(tmp_path, is_shown):
    screen = node("Screen", "CanvasLayer", visible=str(is_shown).lower())
    sprites = (node(f"Screen/{name}", "Sprite2D", texture="ExtResource(1)") for name in "AB")
    assert len(found(crates(tmp_path, screen, *sprites))) == is_shown


def test_two_areas_may_share_a_shape(tmp_path):
    hurt = body("Hurt", "Area2D", **{"metadata/job": '"hurt"'})
    assert found(tscn(tmp_path, SQUARE, ROOT, body("Talk", "Area2D"), hurt)) == []


def test_seeded_doubles_are_all_found_and_nothing_else(tmp_path):
    rng = random.Random(3)
    places = [(40 * rng.randrange(12), 40 * rng.randrange(12)) for _ in range(150)]
    path = crates(tmp_path, *(node(f"C{i}", instance=1, **at(*p)) for i, p in enumerate(places)))
    stacks = {f.details["point"]: f.details["count"] for f in report_of(path).findings}
    assert stacks == {place: count for place, count in Counter(places).items() if count > 1}


def test_a_fault_in_a_prefab_is_told_once_and_by_its_own_file(tmp_path):
    prefab = tscn(tmp_path, SQUARE, ROOT, body("A"), body("B"), file="room.tscn")
    rooms = (node(f"Room{i}", instance=1, **at(100 * i)) for i in range(5))
    level = report_of(tscn(tmp_path, link(1, "res://room.tscn"), ROOT, *rooms))
    (finding,) = level.findings
    assert (finding.details["prefab"], finding.details["times"]) == ("res://room.tscn", 5)
    assert finding.fixes == ()
    reports = without_repeats_across_files([level, report_of(prefab)])
    assert [len(report.findings) for report in reports] == [0, 1]


def test_scenery_in_scenery_is_one_note_for_two_bodies(tmp_path):
    second = node("A/More", "CollisionShape2D", shape="SubResource(1)", **at(0, 5))
    path = tscn(tmp_path, SQUARE, ROOT, body("A"), second, body("B", **at(12)))
    assert [row[:2] for row in found(path)] == [("note", "overlap")]
    assert [row[:2] for row in found(path, strict=True)] == [("error", "overlap")]
    assert len(found(path, all_pairs=True)) == 2


def test_a_body_well_inside_a_wall_is_stuck_and_its_fix_frees_it(tmp_path):
    def level(x, **more):
        return tscn(tmp_path, SQUARE, ROOT, body("Wall"), body("Hero", PLAYER, **at(x), **more))

    (finding,) = report_of(level(8)).findings
    assert (finding.code, finding.objects[0], finding.details["depth"]) == ("stuck", "Hero", 12)
    ((move,),) = [fix.changes for fix in finding.fixes]
    assert isinstance(move, Move)
    assert found(level(8 + move.offset[0])) == []
    assert [row[:2] for row in found(level(19.5))] == [("note", "overlap")]
    assert found(level(8, collision_mask=2, collision_layer=2)) == []


def test_two_loose_bodies_in_each_other_are_an_error_and_a_door_in_a_wall_is_none(tmp_path):
    pair = body("A", "RigidBody2D"), body("B", "RigidBody2D", **at(15))
    assert [row[:2] for row in found(tscn(tmp_path, SQUARE, ROOT, *pair))] == [("error", "overlap")]
    pair = body("Wall"), body("Door", "AnimatableBody2D", **at(5))
    assert [row[:2] for row in found(tscn(tmp_path, SQUARE, ROOT, *pair))] == [("note", "overlap")]


@pytest.mark.parametrize(
    ("shape", "kind", "scale", "expected"),
    [
        ("CircleShape2D", "StaticBody2D", "3, 1", "error"),
        ("CircleShape2D", "StaticBody2D", "1.1, 1", "note"),
        ("CircleShape2D", "StaticBody2D", "3, 3", None),
        ("RectangleShape2D", "StaticBody2D", "3, 1", "note"),
        ("RectangleShape2D", "StaticBody2D", "-1, 1", "note"),
        ("RectangleShape2D", "RigidBody2D", "3, 3", "error"),
        ("RectangleShape2D", "RigidBody2D", "-1, 1", "error"),
    ],
)
def test_scale_is_an_error_where_the_engine_gets_it_wrong(tmp_path, shape, kind, scale, expected):
    group = node("Props", "Node2D", scale=f"Vector2({scale})")
    bodies = body("Props/A", kind), body("Props/B", kind, **at(90))
    path = tscn(tmp_path, sub_resource(1, shape), ROOT, group, *bodies)
    assert found(path) == ([(expected, "scaled", "Props")] if expected else [])


@pytest.mark.parametrize(
    "value", ['PackedStringArray("stuck", "duplicate")', 'Array[String](["duplicate"])']
)
def test_an_ignore_may_be_any_list_that_the_inspector_offers(tmp_path, value):
    twin = node("B", instance=1, **{"metadata/spirit_level_ignore": value})
    report = report_of(crates(tmp_path, node("A", instance=1), twin))
    assert (report.findings, report.excused) == ([], 1)


def test_an_ignore_covers_all_below_it_and_is_counted(tmp_path):
    def level(codes):
        group = node("Pile", "Node2D", **{"metadata/spirit_level_ignore": f'"{codes}"'})
        return crates(tmp_path, group, node("Pile/A", instance=1), node("Pile/B", instance=1))

    report = report_of(level("stuck,duplicate"))
    assert (report.findings, report.excused) == ([], 1)
    assert len(found(level("stuck"))) == 1
    assert found(level("stuck"), ignore_objects=("Pi*",)) == []


def test_floors_have_their_cracks_and_ledges_noted_unasked():
    def level(x, y, **settings):
        floors = [Collider("A", Rect((0, 0), (2, 1))), Collider("B", Rect((x, y), (2, 1)))]
        scene = Scene(floors, plane=(0, 2)).with_settings(settings)
        return [(f.severity.value, f.code) for f in check_scene(scene).findings]

    assert level(2, 0) == []
    assert level(2.01, 0) == [("note", "gap")]
    assert level(2, 0.01) == [("note", "step")]
    assert level(0, 1.01) == []
    assert level(2.01, 0, gap_width=0.02) == [("error", "gap")]
    assert level(2, 0.01, step_height=0.02) == [("error", "step")]


def test_a_broken_shape_in_a_prefab_is_one_finding(tmp_path):
    crossed = node(
        "Shape", "CollisionPolygon2D", polygon="PackedVector2Array(0, 0, 9, 9, 9, 0, 0, 8)"
    )
    tscn(tmp_path, node("/Rock", "StaticBody2D"), crossed, file="rock.tscn")
    rocks = (node(f"Rock{i}", instance=1, **at(40 * i)) for i in range(3))
    path = tscn(tmp_path, link(1, "res://rock.tscn"), ROOT, *rocks)
    assert found(path) == [("error", "bad_collider", "Rock0/Shape")]


@pytest.mark.parametrize(("second", "is_double"), [("Spawn2", True), ("SpawnFromCave", False)])
def test_a_doubled_spawn_is_told_by_its_name(tmp_path, second, is_double):
    markers = (node(name, "Marker2D", **at(40)) for name in ("Spawn", second))
    expected = [("error", "duplicate", "Spawn", second)] * is_double
    assert found(tscn(tmp_path, ROOT, *markers)) == expected
    names = enumerate(("Spawn", second), 1)
    points = (thing(number, 8, 8, 0, 0, element("point"), name=name) for number, name in names)
    assert [row[1] for row in found(tmx(tmp_path, objects(*points)))] == ["duplicate"] * is_double


def test_a_spawn_with_no_place_is_named(tmp_path):
    path = tscn(tmp_path, ROOT, node("Spawn", "Marker2D", **at("nan")))
    with pytest.raises(ParseError, match=r'"Spawn".*position'):
        report_of(path)


def test_a_misspelt_ignore_is_named_and_keeps_its_node_from_a_safe_fix(tmp_path):
    excused = node("B", instance=1, **{"metadata/spirit_level_ignore": '"duplicates"'})
    report = report_of(crates(tmp_path, node("A", instance=1), excused))
    (warning,), (finding,) = report.warnings, report.findings
    assert '"B"' in warning and 'did you mean "duplicate"?' in warning
    assert [fix.is_safe for fix in finding.fixes] == [False]


def test_a_player_may_start_in_a_one_way_platform(tmp_path):
    shape = node(
        "Ledge/Shape", "CollisionShape2D", shape="SubResource(1)", one_way_collision="true"
    )
    path = tscn(
        tmp_path,
        SQUARE,
        ROOT,
        node("Ledge", "StaticBody2D"),
        shape,
        body("Player", PLAYER, **at(5)),
    )
    assert [row[:2] for row in found(path)] == [("note", "overlap")]
