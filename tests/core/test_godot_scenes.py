import math
import struct

import pytest
import shapely
from editor_files import (
    SQUARE,
    body,
    bounds_in,
    cell_bytes,
    link,
    node,
    section,
    sub_resource,
    tile_data,
    tile_map_data,
    tscn,
    write,
    write_png,
)
from native_levels import region

from spirit_level.core import read_level
from spirit_level.core.check.run import flag_scene
from spirit_level.core.scene.physics import BodyKind, Physics
from spirit_level.core.scene.settings import ENGINE_EXCUSES

ROOT = node("/Level", "Node2D")


@pytest.mark.parametrize(
    ("version", "kind", "properties", "corner"),
    [
        (3, "Rectangle", {"extents": "Vector2( 3, 4 )"}, (3, 4)),
        (4, "Rectangle", {"size": "Vector2(3, 4)"}, (1.5, 2)),
        (3, "Circle", {}, (10, 10)),
        (4, "Circle", {"radius": "2.5e+00"}, (2.5, 2.5)),
        (3, "Capsule", {}, (10, 20)),
        (4, "Capsule", {}, (10, 15)),
        (3, "Capsule", {"radius": 4, "height": 12}, (4, 10)),
        (4, "Capsule", {"radius": 4, "height": 12}, (4, 6)),
        (4, "Capsule", {"radius": 25}, (25, 25)),
        (4, "ConvexPolygon", {"points": "PackedVector2Array(-3, -4, 3, 0, 0, 4)"}, (3, 4)),
    ],
)
def test_sizes_and_their_defaults_in_each_version(version, kind, properties, corner, tmp_path):
    path = tscn(
        tmp_path, sub_resource(1, f"{kind}Shape2D", **properties), body("/Wall"), version=version
    )
    assert bounds_in(path) == {"Shape": (-corner[0], -corner[1], *corner)}


def test_only_enabled_areas_directly_under_a_body_count(tmp_path):
    shape = {"shape": "SubResource(1)"}
    level = read_level(
        tscn(
            tmp_path,
            SQUARE,
            sub_resource(2, "WorldBoundaryShape2D"),
            body("/Wall", visible="false"),
            node("Off", "CollisionShape2D", disabled="true", **shape),
            node("Unset", "CollisionShape2D"),
            node("Edge", "CollisionShape2D", shape="SubResource(2)"),
            node(
                "Rim",
                "CollisionPolygon2D",
                build_mode=1,
                polygon="PackedVector2Array(0, 0, 1, 0, 0, 1)",
            ),
            body("Hero", "ClassOfAnExtension"),
        )
    )
    assert [collider.name for collider in level.colliders] == ["Shape"]
    assert [warning.partition(": ")[2] for warning in level.warnings] == [
        '"Edge", "Rim"',
        '"Hero/Shape"',
    ]


def test_skew_and_what_restarts_the_chain_of_transforms(tmp_path):
    moved = node("/Level", "Node2D", position="Vector2(100, 0)")
    fresh = body("Top", top_level="true"), node("Plain", "Node"), body("Plain/Wall")
    path = tscn(
        tmp_path, SQUARE, moved, body("Leaning", skew=math.pi / 6, scale="Vector2(1, 2)"), *fresh
    )
    leaning, *others = (region(collider.shape) for collider in read_level(path).colliders)
    height = 10 * math.sqrt(3)
    expected = shapely.Polygon([(100, -height), (120, -height), (100, height), (80, height)])
    assert leaning.hausdorff_distance(expected) < 1e-9
    assert [other.bounds for other in others] == [(-10, -10, 10, 10)] * 2


def test_overrides_replace_properties_and_use_the_ids_of_their_own_file(tmp_path):
    tscn(tmp_path, SQUARE, body("/Crate", position="Vector2(5, 5)"), file="props/crate.tscn")
    small = sub_resource(1, "CircleShape2D", radius=1)
    heir = node("/Small", instance=1), node("Shape", shape="SubResource(1)")
    tscn(tmp_path, link(1, "crate.tscn"), small, *heir, file="props/small.tscn")
    path = tscn(
        tmp_path,
        link(1, "res://props/crate.tscn"),
        link(2, "res://props/small.tscn"),
        sub_resource(1, "CircleShape2D", radius=3),
        ROOT,
        node("A", instance=1),
        node("B", instance=2, position="Vector2(50, 0)"),
        node("C", instance=1),
        node("C/Shape", disabled="true"),
        node("C/Added", "CollisionShape2D", shape="SubResource(1)"),
        node("C/Gone", position="Vector2(1, 1)"),
        '[editable path="C"]',
        file="levels/one.tscn",
    )
    assert bounds_in(path) == {
        "A/Shape": (-5, -5, 15, 15),
        "B/Shape": (49, -1, 51, 1),
        "C/Added": (2, 2, 8, 8),
    }
    assert ['"C/Gone"' in warning for warning in read_level(path).warnings] == [True]


@pytest.mark.parametrize(
    ("path", "uid", "radius"),
    [
        ("res://old.tscn", "uid://moved", 2),
        ("res://gone.tscn", "uid://moved", 2),
        ("uid://moved", "", 2),
        ("res://old.tscn", "uid://unknown", 1),
    ],
)
def test_a_known_uid_wins_over_the_path(path, uid, radius, tmp_path):
    tscn(
        tmp_path,
        sub_resource(1, "CircleShape2D", radius=1),
        body("/Ball"),
        file="old.tscn",
        uid="uid://old",
    )
    header = '[gd_resource type="CircleShape2D" format=3 uid="uid://shape"]\n'
    write(tmp_path / "shapes" / "ball.tres", header + section("resource", radius=2))
    ball = body("/Ball").replace("SubResource", "ExtResource")
    tscn(
        tmp_path,
        link(1, "res://stale.tres", "Shape2D", "uid://shape"),
        ball,
        file="new/a.tscn",
        uid="uid://moved",
    )
    level = read_level(tscn(tmp_path, link(1, path, uid=uid), ROOT, node("Ball", instance=1)))
    assert [collider.shape.radius for collider in level.colliders] == [radius]


@pytest.mark.parametrize("newline", ["\n", "\r"])
def test_values_that_look_like_sections_stay_values(newline, tmp_path):
    text = r"""[gd_scene load_steps=2 format=4 uid="uid://b1"]
; A comment with a " and a [
[sub_resource type="GDScript" id="GDScript_a"]
script/source = "extends Node
[node name=\"Fake\" type=\"StaticBody2D\"]
var path = \"C:\\\\\"
"

[sub_resource type="CircleShape2D" id="Circle_b"]

[node name="Mur \"é\"" type="StaticBody2D" unique_id=12 groups=["a", "b]"] node_paths=PackedStringArray("x")]
items = Array[ExtResource("9")]([SubResource("GDScript_a"), null])
table = Dictionary[StringName, float]({
&"a)": inf,
&"b": -1e-05
})
event = Object(InputEventKey,"device":-1,"script":null)

"metadata/a = b" = [
[1, 2]
]
position = Vector2(1, 2)

[node name="Shape" type="CollisionShape2D" parent="." index="0"]
shape = SubResource("Circle_b")

[connection signal="a" from="." to="." method="b" binds= [1, "]"]]
"""
    (collider,) = read_level(write(tmp_path / "a.tscn", text.replace("\n", newline))).colliders
    assert (collider.body, collider.shape.center) == ('Mur "é"', (1, 2))


def test_the_engines_rules_excuse_pairs_until_all_are_asked_for(tmp_path):
    path = tscn(
        tmp_path,
        SQUARE,
        ROOT,
        body("Wall"),
        node("Wall/Twin", "CollisionShape2D", shape="SubResource(1)"),
        body("Trigger", "Area2D"),
        body("Ghost", "CharacterBody2D", collision_layer=2, collision_mask=2),
        body("Hunter", "RigidBody2D", collision_layer=0, collision_mask=2),
    )
    level = read_level(path)
    (finding,) = flag_scene(level).findings
    assert finding.objects == ("Ghost/Shape", "Hunter/Shape")
    place = finding.details["places"][0]
    assert (place["node"], place["position"]) == ("Ghost/Shape", (0, 0))
    assert 'parent="Ghost"' in path.read_text().splitlines()[place["line"] - 1]
    assert len(flag_scene(level.with_settings(dict.fromkeys(ENGINE_EXCUSES, False))).findings) == 10


@pytest.mark.parametrize(
    ("properties", "direction"),
    [
        ({}, (0, 1)),
        ({"rotation": math.pi / 2}, (-1, 0)),
        ({"one_way_collision_direction": "Vector2(1, 0)"}, (1, 0)),
    ],
)
def test_a_one_way_shape_keeps_its_direction(properties, direction, tmp_path):
    shape = node(
        "Shape", "CollisionShape2D", shape="SubResource(1)", one_way_collision="true", **properties
    )
    (collider,) = read_level(
        tscn(tmp_path, SQUARE, node("/Lift", "AnimatableBody2D"), shape)
    ).colliders
    assert collider.physics == Physics(BodyKind.MOVING, 1, 1, direction, "AnimatableBody2D")


def tile_scene(folder, *nodes, links=(), **settings):
    """Its tile 0:0 is a box from (1, 2) to (4, 8), and 1:0 has two physics layers."""
    box = "PackedVector2Array(1, 2, 4, 2, 4, 8, 1, 8)"
    atlas = {
        "0:0/0": 0,
        "0:0/0/physics_layer_0/polygon_0/points": box,
        "0:0/1": 0,
        "0:0/1/flip_h": "true",
    }
    atlas |= {
        "0:0/1/physics_layer_0/polygon_0/points": box,
        "0:0/1/physics_layer_0/polygon_0/one_way": "true",
    }
    atlas |= {f"1:0/0/physics_layer_{number}/polygon_0/points": box for number in (0, 1)}
    settings |= {
        "sources/0": "SubResource(2)",
        "sources/5": "SubResource(3)",
        "physics_layer_1/collision_layer": 4,
    }
    resources = (
        sub_resource(2, "TileSetAtlasSource", **atlas),
        sub_resource(3, "TileSetScenesCollectionSource", **{"scenes/1/scene": "ExtResource(1)"}),
        sub_resource(4, "TileSet", **settings),
    )
    return tscn(folder, *links, *resources, ROOT, *nodes)


def tile_layer(*cells, name="Ground", **properties):
    return node(
        name,
        "TileMapLayer",
        tile_set="SubResource(4)",
        **{"tile_map_data": tile_map_data(*cells)} | properties,
    )


@pytest.mark.parametrize(
    ("alternative", "box"),
    [
        (0, (1, 2, 4, 8)),
        (1, (1, 2, 4, 8)),
        (4096, (-4, 2, -1, 8)),
        (8192, (1, -8, 4, -2)),
        (16384, (2, 1, 8, 4)),
        (16384 + 4096 + 1, (-8, 1, -2, 4)),
    ],
)
def test_a_cells_flips_move_its_shapes_and_an_alternatives_do_not(alternative, box, tmp_path):
    path = tile_scene(
        tmp_path, tile_layer((-1, 0, 0, 0, 0, alternative), position="Vector2(8, -8)")
    )
    assert bounds_in(path) == {"Ground (-1, 0)": box}


def test_old_and_new_tile_maps_hold_the_same_cells(tmp_path):
    cells = (2, -3, 0, 0, 0, 1), (0, 0, 0, 1, 0, 0)
    numbers = f"PackedByteArray({', '.join(map(str, bytes(2) + cell_bytes(cells)))})"
    data = tile_data(cell_bytes(cells))
    old = {
        "format": 2,
        "layer_0/tile_data": data,
        "layer_0/enabled": "false",
        "layer_1/name": '"Ground"',
        "layer_1/tile_data": data,
    }
    off = (
        tile_layer(*cells, name="A", enabled="false"),
        tile_layer(*cells, name="B", collision_enabled="false"),
    )
    for nodes in (
        [tile_layer(*cells), *off],
        [tile_layer(tile_map_data=numbers)],
        [node("Map", "TileMap", tile_set="SubResource(4)", **old)],
    ):
        found = read_level(tile_scene(tmp_path, *nodes)).colliders
        assert [
            (c.name.removeprefix("Map/"), c.shape.bounds, c.physics.layer_bits, c.physics.one_way)
            for c in found
        ] == [
            ("Ground (2, -3)", (41, -38, 44, -32), 1, (0, 1)),
            ("Ground (0, 0) #1", (9, 10, 12, 16), 1, None),
            ("Ground (0, 0) #2", (9, 10, 12, 16), 4, None),
        ]


# By layout: cell (2, -1) in half cells along the offset rows, and in rows; then with upright rows.
PLACES = [
    ((5, -1), (-2, 2)),
    ((4, -1), (-1, 2)),
    ((3, -1), (-1, 3)),
    ((2, 0), (0, 2)),
    ((1, -3), (-3, 1)),
    ((3, 1), (1, 3)),
]


@pytest.mark.parametrize(("shape", "pitch"), [(1, 8), (2, 16), (3, 12)])
def test_isometric_offset_and_hexagonal_layouts(shape, pitch, tmp_path):
    for layout, places in enumerate(PLACES):
        for upright, (halves, rows) in enumerate(places):
            grid = {"tile_shape": shape, "tile_layout": layout, "tile_offset_axis": upright}
            (cell,) = read_level(
                tile_scene(tmp_path, tile_layer((2, -1, 0, 0, 0, 0)), **grid)
            ).colliders
            assert (
                cell.place.position == (8 + 8 * halves, 8 + pitch * rows)[:: -1 if upright else 1]
            ), grid


def test_a_tile_may_be_a_scene_and_one_that_is_gone_is_a_finding(tmp_path):
    tscn(tmp_path, SQUARE, body("/Crate", position="Vector2(1, 0)"), file="crate.tscn")
    cells = (3, 0, 5, 0, 0, 1), (0, 0, 0, 7, 7, 0)
    path = tile_scene(tmp_path, tile_layer(*cells), links=[link(1, "res://crate.tscn")])
    level = read_level(path)
    (crate,), (problem,) = level.colliders, level.problems
    assert (crate.name, crate.shape.bounds) == ("Ground (3, 0)/Crate/Shape", (47, -2, 67, 18))
    assert level.tree.holder(crate).parent.parent.name == "Ground"
    assert "a tile that its tile set lacks (source 0 tile 7:7/0) in cell (0, 0)" in problem.message


def test_layers_choose_nodes_with_all_below_them(tmp_path):
    nodes = (
        tile_layer((0, 0, 0, 0, 0, 0)),
        node("Props", "Node2D"),
        node("Props/Rock", "StaticBody2D"),
    )
    rock = node(
        "Props/Rock/Shape", "CollisionPolygon2D", polygon="PackedVector2Array(0, 0, 1, 0, 0, 1)"
    )
    path = tile_scene(tmp_path, *nodes, rock)
    assert [list(bounds_in(path, layers=name)) for name in ("Gr*", "props")] == [
        ["Ground (0, 0)"],
        ["Props/Rock/Shape"],
    ]


def test_an_old_godot_3_tile_flips_within_its_texture_and_needs_one_to_collide(tmp_path):
    write_png(tmp_path / "tile.png", [[1] * 50] * 30)
    tiles = {
        "0/texture": "ExtResource(1)",
        "0/shape_offset": "Vector2( 10, 10 )",
        "1/name": '"Bare"',
    }
    tiles |= dict.fromkeys(("0/shapes", "1/shapes"), "[ SubResource( 1 ) ]")
    data = tile_data(struct.pack("<hhIhhI", 0, 0, 1 << 29, 1, 0, 1), "PoolIntArray")
    tile_map = node("/Map", "TileMap", tile_set="SubResource(2)", tile_data=data)
    parts = (
        link(1, "res://tile.png", "Texture"),
        SQUARE,
        sub_resource(2, "TileSet", **tiles),
        tile_map,
    )
    assert bounds_in(tscn(tmp_path, *parts, version=3)) == {"Map (0, 0)": (30, 0, 50, 20)}
