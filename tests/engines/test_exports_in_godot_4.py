"""Exports in real Godot 4: a game's scenery stands still, and a merged floor has no seams."""

import json
from random import Random

import pytest
import shapely
from export_cases import CUTS, EVERY_SHAPE, export, geometry, listed, rect, shapes_in
from programs import godot4
from shared_data import data_path

from spirit_level import core

STANDING = """
extends SceneTree
var level = load("res://%s").instantiate()
var frames = 0
var before = {}
func _initialize():
    root.add_child(level)
func _physics_process(_delta):
    frames += 1
    var bodies = level.find_children("*", "CollisionObject2D", true, false)
    if frames == 1:
        for body in bodies:
            before[body] = body.global_transform
    if frames < 120:
        return false
    var hits = []
    for at in %s:
        var query = PhysicsPointQueryParameters2D.new()
        query.position = Vector2(at[0], at[1])
        query.collide_with_areas = true
        var bits = 0
        for hit in root.world_2d.direct_space_state.intersect_point(query):
            bits |= hit.collider.collision_layer
        hits.append(bits)
    var moved = bodies.filter(func(body): return body.global_transform != before[body])
    var classes = bodies.map(func(body): return body.get_class())
    print("RESULT ", JSON.stringify([classes, moved.size(), hits]))
    return true
"""
PUSH = """
extends SceneTree
var box = RigidBody2D.new()
var frames = 0
var stalls = 0
func _initialize():
    root.add_child(load("res://%s").instantiate())
    var holder = CollisionShape2D.new()
    holder.shape = RectangleShape2D.new()
    holder.shape.size = Vector2(14, 14)
    box.add_child(holder)
    box.position = Vector2(20, -7)
    box.lock_rotation = true
    box.can_sleep = false
    box.physics_material_override = PhysicsMaterial.new()
    box.physics_material_override.friction = 0
    root.add_child(box)
func _physics_process(_delta):
    frames += 1
    if frames > 30:
        stalls += int(frames > 33 and box.linear_velocity.x < 10)
        box.linear_velocity.x = 20
    if frames == 630:
        print("RESULT ", JSON.stringify([stalls, box.position.x]))
    return frames == 630
"""


def played(folder, script):
    (folder / "judge.gd").write_text(script)
    printed = godot4(folder, "--fixed-fps", "60", "-s", "res://judge.gd")
    assert "ERROR" not in printed and "RESULT " in printed, printed
    return json.loads(printed.partition("RESULT ")[2].splitlines()[0])


def test_a_merged_game_scene_is_its_scenery_standing_still(tmp_path, capsys):
    source = data_path("projects/moddable-platformer/main.tscn")
    path = export(source, tmp_path, "godot4", "--merge")
    assert "left out" in capsys.readouterr().out
    colliders, chance = core.read_level(source).colliders, Random(1)
    scenery = [
        (geometry(c.shape), c.physics.layer_bits)
        for c in colliders
        if c.name.startswith(("TileMap", "Platforms")) and "Area" not in c.name
    ]
    points, wanted = [], []
    for collider in colliders:
        x, y = geometry(collider.shape).centroid.coords[0]
        point = shapely.Point(x + chance.uniform(-90, 90), y + chance.uniform(-90, 90))
        if all(shape.boundary.distance(point) > 0.1 for shape, _ in scenery):
            points.append(list(point.coords[0]))
            wanted.append(sum({bits for shape, bits in scenery if shape.contains(point)}))
    classes, moved, hits = played(tmp_path, STANDING % (path.name, points))
    assert (set(classes), moved, hits) == ({"StaticBody2D"}, 0, wanted)
    assert len(set(wanted)) > 1


def test_a_pushed_box_catches_on_a_floor_of_tiles_and_not_on_its_export(tmp_path):
    source = listed(tmp_path, [rect(f"Tile {x}", x - 0.5, -0.5, 1, 1) for x in range(60)])

    def pushed(*flags):
        path = export(source, tmp_path, "godot4", "--scale", 16, *flags)
        return played(tmp_path, PUSH % path.name)

    stalls, _ = pushed()
    assert stalls > 100
    assert pushed(*CUTS["merged"]) == [0, pytest.approx(220, abs=3)]


def test_every_kind_of_shape_is_solid_where_it_should_be(tmp_path):
    source, chance = listed(tmp_path, EVERY_SHAPE), Random(2)
    path = export(source, tmp_path, "godot4", "--scale", 16)
    shapes = shapes_in(source, 16)
    whole, points = shapely.union_all([shape for shape in shapes if shape.area]), []
    for x0, y0, x1, y1 in (shape.bounds for shape in shapes if shape.area):
        tried = ([chance.uniform(x0, x1), chance.uniform(y0, y1)] for _ in range(40))
        points += [at for at in tried if whole.boundary.distance(shapely.Point(at)) > 0.2]
    *_, hits = played(tmp_path, STANDING % (path.name, points))
    assert hits == [int(whole.contains(shapely.Point(at))) for at in points]
