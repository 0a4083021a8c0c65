"""What we write, as real Godot 3 and real Tiled load it and play it."""

import math
import os
import re
from random import Random

import pytest
import shapely
from engine_judges import in_godot, in_tiled, run_godot
from export_cases import (
    CUTS,
    EVERY_SHAPE,
    PHYSICS,
    SLACK,
    assert_same_area,
    export,
    listed,
    random_level,
    rect,
    shapes_in,
)
from shared_data import LEVELS, data_path

from spirit_level import core

JUDGES = {"godot3": in_godot, "tiled": in_tiled}


@pytest.mark.parametrize("cut", CUTS)
@pytest.mark.parametrize("target", JUDGES)
@pytest.mark.parametrize("name", LEVELS)
def test_the_real_programs_hold_the_geometry_of_real_levels(name, target, cut, tmp_path):
    source = data_path(f"levels/{name}.json")
    expected = shapes_in(source)
    scale = 1 if shapely.union_all(expected).envelope.length > 1000 else 32
    path = export(source, tmp_path, target, "--scale", scale, *CUTS[cut])
    held = [record["geometry"] for record in JUDGES[target](path)]
    assert_same_area(held, shapes_in(source, scale), SLACK[target])
    assert_same_area(shapes_in(path), held, 0.02)


@pytest.mark.parametrize("target", JUDGES)
def test_every_kind_of_shape_arrives_or_is_named(target, tmp_path, capsys):
    source = listed(tmp_path, EVERY_SHAPE)
    records = JUDGES[target](export(source, tmp_path, target, "--scale", 16))
    expected = dict(zip((r["name"] for r in EVERY_SHAPE), shapes_in(source, 16), strict=True))
    for name, shape in expected.items():
        own = [r["geometry"] for r in records if r.get("path", r.get("name")).startswith(name)]
        if shape.area:
            assert_same_area(own, [shape], SLACK[target])
        elif (name, target) != ("Spawn", "godot3"):
            assert own[0].hausdorff_distance(shape.envelope if name == "Flat" else shape) < 1e-4
    warned = re.findall(r'warning: "(\w+)"', capsys.readouterr().out)
    assert warned == {"godot3": ["Spawn"], "tiled": ["Pill"]}[target]


def test_real_godot_has_the_bodies_layers_and_one_way_sides_and_merges_none_of_them(tmp_path):
    source = listed(tmp_path, PHYSICS)
    records = in_godot(export(source, tmp_path, "godot3", "--merge"))
    found = {
        r["path"]: (
            r["type"],
            r["layer"],
            r["bits"],
            r["one_way"] and tuple(round(v, 5) for v in r["down"]),
        )
        for r in records
    }
    assert found == {
        "Items/Coin/Coin": ("Area2D", "Items", (4, 2**31 + 1), False),
        "Crate/Crate": ("RigidBody2D", "", (1, 1), False),
        "Lift/Lift": ("KinematicBody2D", "", (1, 1), False),
        "Ledge/Ledge": ("StaticBody2D", "", (1, 1), (0, 1)),
        "Gate/Gate": ("StaticBody2D", "", (1, 1), (1, 0)),
        "Ramp/Ramp": ("StaticBody2D", "", (1, 1), (0, 1)),
        "Log/Log": ("StaticBody2D", "", (1, 1), (0, 1)),
        "Walls/Wall/Wall": ("StaticBody2D", "Walls", (1, 1), False),
        "Floor/Floor": ("StaticBody2D", "", (1, 1), False),
    }
    assert_same_area([r["geometry"] for r in records], shapes_in(source), 0.06)


NAMES = [
    "Wall",
    "Wall",
    "Wall_2",
    "Wall #2",
    "Wall.001",
    "Wall_001",
    "a/b",
    "..",
    " ",
    '"] [node name="x',
    "<b>&amp;</b>",
    "-->",
    "壁🧱",
    "line\nbreak\0",
    "\ud800",
    "back\\",
    "%a:b@c",
    "; no comment",
]


@pytest.mark.parametrize("target", JUDGES)
def test_names_stay_text_and_become_legal_and_unique(target, tmp_path):
    records = [
        rect(name, 40 * i, 0, layer=layer) for i, name in enumerate(NAMES) for layer in ("", name)
    ]
    path = export(listed(tmp_path, records), tmp_path, target)
    held = JUDGES[target](path)
    names = [record.get("path", record.get("name")) for record in held]
    assert len(set(names)) == len(records) == len(core.read_level(path).colliders)
    assert {"壁🧱", "<b>&amp;</b>", '"] [node name="x', "back\\"} <= {r["layer"] for r in held}
    assert any("壁🧱" in name for name in names)


@pytest.mark.parametrize("target", JUDGES)
@pytest.mark.parametrize("cut", ["merged", "pieces"])
def test_holes_and_pinches_survive_in_the_real_programs(cut, target, tmp_path):
    records = [
        record
        | {
            "name": f"{seed} {record['name']}",
            "center": [record["center"][0] + 300 * seed, record["center"][1]],
        }
        for seed in range(20)
        for record in random_level(seed)
    ]
    source = listed(tmp_path, records)
    held = [r["geometry"] for r in JUDGES[target](export(source, tmp_path, target, *CUTS[cut]))]
    assert_same_area(held, shapes_in(source), 0.01)
    assert sum(g.area for g in held) == pytest.approx(
        shapely.union_all(shapes_in(source)).area, rel=1e-5
    )


@pytest.mark.parametrize("size", [16, 0.1])
def test_godot_makes_a_shape_of_every_turned_wall_with_boxes_in_it(size, tmp_path):
    """Corners lie in line but for rounding, on which Godot's own splitting can fail."""
    records, random = [], Random(1)
    for number in range(int(os.environ.get("WALLS", 300))):
        x, y, angle = number % 20 * 20 * size, number // 20 * 20 * size, random.uniform(0, 7)
        records.append(rect(f"Wall {number}", x, y, 14 * size, 4 * size, angle=angle))
        for box in range(random.randint(1, 3)):
            along, across, c, s = random.uniform(-7, 7), 2, math.cos(angle), math.sin(angle)
            place = x + size * (c * along - s * across), y + size * (s * along + c * across)
            records.append(
                rect(f"Box {number} {box}", *place, size, 2 * size, angle=random.uniform(0, 7))
            )
    source = listed(tmp_path, records)
    held = [r["geometry"] for r in in_godot(export(source, tmp_path, "godot3", "--merge"))]
    assert sum(g.area for g in held) == pytest.approx(
        shapely.union_all(shapes_in(source)).area, rel=1e-5
    )


PUSH = """
extends SceneTree
var box = RigidBody2D.new()
var frames = 0
var stalls = 0
func _initialize():
    root.add_child(load("res://out.tscn").instance())
    var holder = CollisionShape2D.new()
    holder.shape = RectangleShape2D.new()
    holder.shape.extents = Vector2(7, 7)
    box.add_child(holder)
    box.position = Vector2(20, -7)
    box.mode = RigidBody2D.MODE_CHARACTER
    box.can_sleep = false
    box.gravity_scale = 10
    box.physics_material_override = PhysicsMaterial.new()
    box.physics_material_override.friction = 0
    root.add_child(box)
func _iteration(delta):
    frames += 1
    if frames > 30:
        stalls += int(frames > 33 and box.linear_velocity.x < %(speed)d / 2)
        box.linear_velocity.x = %(speed)d
    if frames == 630:
        print("RESULT ", to_json([stalls, box.position.x]))
        quit()
    return false
"""


@pytest.mark.parametrize("is_room", [False, True])
def test_a_pushed_box_catches_on_a_floor_of_tiles_and_not_on_its_export(is_room, tmp_path):
    cells = {(x, -1) for x in range(60)}
    if is_room:  # A hole to cut, with dents above and below the floor.
        cells |= {(x, y) for x in range(60) for y in range(-2, 5) if x in (0, 59) or y == 4}
        cells |= {(x, y) for x in range(3, 59, 3) for y in (-2, 3)}
    source = listed(tmp_path, [rect(f"Tile {x} {y}", x - 0.5, y + 0.5, 1, 1) for x, y in cells])

    def pushed(*flags):
        export(source, tmp_path, "godot3", "--scale", 16, *flags)
        return run_godot(tmp_path, PUSH % {"speed": 20}, "--fixed-fps", "60")

    stalls, reached = pushed()
    assert stalls > 100 and reached < 200
    for cut in ("merged", "pieces"):
        assert pushed(*CUTS[cut]) == [0, pytest.approx(220, abs=3)]
