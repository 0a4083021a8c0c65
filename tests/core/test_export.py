"""The export command, judged by shapely and our own readers."""

import math
import re
from random import Random

import pytest
from command_line import spirit_level
from export_cases import (
    CUTS,
    EVERY_SHAPE,
    PHYSICS,
    SLACK,
    TARGETS,
    assert_same_area,
    export,
    geometry,
    listed,
    random_level,
    rect,
    run,
    shapes_in,
)
from shared_data import data_path

from spirit_level import core
from spirit_level.core.check.run import flag_scene

NATIVE = [
    "godot3/platformer/src/Level/Level.tscn",
    "godot3/professor-pinball/Table.tscn",
    "godot4/made/level.tscn",
    "godot4/kinematic_character/world.tscn",
]


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("name", NATIVE)
def test_a_godot_level_keeps_its_pixels_settings_and_findings(name, target, tmp_path):
    source = data_path(f"native/{name}")
    path = export(source, tmp_path, target, "--scale", 7)
    before, after = core.read_level(source), core.read_level(path)
    assert after.y_down
    assert_same_area(shapes_in(path), shapes_in(source), SLACK[target])

    def settings(level):
        return sorted((*c.physics[:3], bool(c.physics.one_way)) for c in level.colliders)

    assert settings(after) == settings(before)
    assert len(flag_scene(after).findings) == len(flag_scene(before).findings)
    if target.startswith("godot"):
        nodes = {c.name for c in before.colliders if c.place.cell is None}
        assert nodes <= {c.name for c in after.colliders}


def test_godot_4_gets_its_own_words_and_sizes(tmp_path):
    text = export(listed(tmp_path, EVERY_SHAPE), tmp_path, "godot4", "--scale", 16).read_text()
    assert text.startswith("[gd_scene format=3]")
    for words in ("size = Vector2(16, 64)", "PackedVector2Array(", 'SubResource("', "Marker2D"):
        assert words in text
    (height,) = re.findall(r"radius = 8.0\nheight = (.*)", text)
    assert float(height) == pytest.approx(16 * (math.hypot(2, 3) + 1))


@pytest.mark.parametrize("target", ["godot3", "godot4", "tiled"])
def test_our_readers_get_back_layers_and_settings(target, tmp_path):
    source = listed(tmp_path, PHYSICS)
    back = core.read_level(export(source, tmp_path, target)).colliders
    for given in core.read_level(source).colliders:
        (found,) = [c for c in back if given.name in c.name]
        assert found.layer == (given.layer or "Colliders" * (target == "tiled"))
        assert found.physics[:3] == given.physics[:3]
        x, y = given.physics.one_way or (0, 0)
        assert (found.physics.one_way or (0, 0)) == pytest.approx((x, -y), abs=1e-5)


@pytest.mark.parametrize("target", TARGETS)
def test_pieces_are_convex_and_have_few_corners(target, tmp_path):
    source = listed(tmp_path, random_level(1) + EVERY_SHAPE[3:4])
    level = core.read_level(export(source, tmp_path, target, "--merge", "--convex", 5))
    for shape in (c.shape for c in level.colliders if not isinstance(c.shape, core.Capsule)):
        piece = geometry(shape)
        assert len(piece.exterior.coords) <= 6
        assert piece.area == pytest.approx(piece.convex_hull.area)


@pytest.mark.parametrize("cut", CUTS)
@pytest.mark.parametrize("target", TARGETS)
def test_the_same_level_gives_the_same_bytes_in_any_order(target, cut, tmp_path):
    records = random_level(2) + PHYSICS + EVERY_SHAPE + [rect("Twin", x, 900) for x in (0, 50)]
    first = export(listed(tmp_path, records), tmp_path, target, *CUTS[cut]).read_bytes()
    Random(0).shuffle(records)
    assert export(listed(tmp_path, records), tmp_path, target, *CUTS[cut]).read_bytes() == first


@pytest.mark.parametrize("target", TARGETS)
def test_one_more_collider_changes_no_line_of_the_others(target, tmp_path):
    records = random_level(3)
    before = export(listed(tmp_path, records), tmp_path, target).read_text().splitlines()
    after = export(
        listed(tmp_path, [rect("A", 0, 0, 1, 2), *records]), tmp_path, target
    ).read_text()
    assert [line for line in before if line not in after.splitlines() and "<map " not in line] == []


@pytest.mark.parametrize(
    ("name", "own"),
    [
        ("a.tscn", '[gd_scene format=3]\n\n[node name="A" type="Node2D"]\n'),
        ("a.tmx", '<?xml version="1.0"?>\n<map/>'),
    ],
)
def test_a_scene_or_map_of_the_users_is_replaced_only_when_asked(name, own, tmp_path):
    source, path = listed(tmp_path, PHYSICS), tmp_path / name
    path.write_text(own)
    assert (run("export", source, "-o", path), path.read_text()) == (2, own)
    assert run("export", source, "-o", path, "--overwrite") == 0
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert run("export", source, "-o", path) == 0
    assert run("check", source, "-o", path) == 2


@pytest.mark.parametrize("name", ["a.xyz", "a.tmj", "a.scn"])
def test_a_suffix_that_is_not_written_names_those_that_are(name, tmp_path, capsys):
    assert run("export", listed(tmp_path, PHYSICS), "-o", tmp_path / name) == 2
    assert set(re.findall(r"\((\.\w+)\)", capsys.readouterr().err)) == {".json", ".tscn", ".tmx"}
    assert not (tmp_path / name).exists()


def test_a_text_file_gets_a_list(tmp_path):
    source = listed(tmp_path, PHYSICS)
    assert run("export", source, "-o", tmp_path / "a.txt") == 0
    assert (tmp_path / "a.txt").read_text() == export(source, tmp_path, "list").read_text()


def test_a_layer_does_not_hang_under_a_moving_body_of_its_name(tmp_path):
    records = [rect("Lift", 0, 0, physics={"kind": "moving"}), rect("Rail", 90, 0, layer="Lift")]
    back = core.read_level(export(listed(tmp_path, records), tmp_path, "godot4")).colliders
    assert sorted((c.body, c.layer) for c in back) == [("Lift", ""), ("Lift_2/Rail", "Lift")]


@pytest.mark.parametrize(("span", "is_lost"), [([3, 4], True), ([0.5, 4], False)])
def test_floors_that_only_their_depth_keeps_apart_are_named(span, is_lost, tmp_path, capsys):
    records = [rect("Cellar", 0, 0, span=[0, 1]), rect("Attic", 0, 0, span=span)]
    export(listed(tmp_path, records, rules={"ignore_apart": True}), tmp_path, "tiled")
    assert ('"Cellar" and "Attic"' in capsys.readouterr().out) == is_lost


@pytest.mark.parametrize(("angle", "size", "count"), [(0, 16, 1), (0, 3.3, 1), (0.37, 16, 2)])
def test_an_outline_stays_whole_unless_godot_might_fail_to_split_it(
    angle, size, count, tmp_path, capsys
):
    post = rect(
        "Post", -math.sin(angle) * size, math.cos(angle) * size, size, 2.7 * size, angle=angle
    )
    source = listed(tmp_path, [rect("Wall", 0, 0, 9 * size, size, angle=angle), post])
    path = export(source, tmp_path, "godot4", "--merge")
    assert (len(shapes_in(path)), "convex pieces" in capsys.readouterr().out) == (count, count > 1)
    assert_same_area(shapes_in(path), shapes_in(source), 1e-4)


def test_the_bytes_do_not_depend_on_the_process(tmp_path):
    source = listed(tmp_path, random_level(2) + PHYSICS + EVERY_SHAPE)
    first = export(source, tmp_path, "godot4", *CUTS["pieces"]).read_bytes()
    spirit_level("export", source, "-o", tmp_path / "b.tscn", *CUTS["pieces"], PYTHONHASHSEED="7")
    assert (tmp_path / "b.tscn").read_bytes() == first


@pytest.mark.parametrize("target", ["godot3", "godot4", "tiled"])
def test_an_export_of_an_export_changes_nothing(target, tmp_path):
    first = export(
        listed(tmp_path, [*PHYSICS[:2], *PHYSICS[-2:], *EVERY_SHAPE[1:3]]), tmp_path, target
    )
    again = export(first, tmp_path / "again", target)
    before, after = (core.read_level(path).colliders for path in (first, again))
    assert sorted(c._replace(place=None) for c in after) == sorted(
        c._replace(place=None) for c in before
    )


@pytest.mark.parametrize(
    "flags",
    [
        "--scale 0",
        "--scale -1",
        "--scale nan",
        "--scale 1e200",
        "--convex 2",
        "--convex -3",
        "--godot 2",
    ],
)
def test_a_bad_flag_writes_nothing(flags, tmp_path):
    done = spirit_level(
        "export", listed(tmp_path, PHYSICS), "-o", tmp_path / "a.tscn", *flags.split()
    )
    assert (done.returncode, (tmp_path / "a.tscn").exists()) == (2, False)


GAME = """[gd_scene format=3]
%s
[sub_resource type="RectangleShape2D" id="box"]
[node name="Level" type="Node2D"]
"""
BODIES = {
    "Wall": ("StaticBody2D", ".", ""),
    "Frozen": ("RigidBody2D", ".", "freeze = true"),
    "Crate": ("RigidBody2D", ".", ""),
    "Lift": ("AnimatableBody2D", ".", ""),
    "Player": ("CharacterBody2D", ".", ""),
    "Shield": ("StaticBody2D", "Player", ""),
    "Coin": ("Area2D", ".", ""),
}


def game_scene(folder, links="", more=""):
    text = GAME % links
    for index, (name, (kind, parent, setting)) in enumerate(BODIES.items()):
        text += f'[node name="{name}" type="{kind}" parent="{parent}"]\n{setting}\n'
        text += f"position = Vector2({100 * index}, 0)\n"
        path = f"{parent}/{name}".removeprefix("./")
        text += f'[node name="Shape" type="CollisionShape2D" parent="{path}"]\n'
        text += 'shape = SubResource("box")\n'
    (folder / "game.tscn").write_text(text + more)
    return folder / "game.tscn"


def bodies_in(path):
    return {c.body: c.physics.kind.value for c in core.read_level(path).colliders}


def test_merging_a_games_scene_writes_its_scenery_and_names_the_rest(tmp_path, capsys):
    path = export(game_scene(tmp_path), tmp_path, "godot4", "--merge")
    assert bodies_in(path) == {"Wall": "static", "Frozen": "static"}
    printed = capsys.readouterr().out
    assert all(name in printed for name in ("Crate", "Lift", "Player", "Shield", "Coin"))


def test_a_plain_export_keeps_every_body_and_says_what_stays_behind(tmp_path, capsys):
    source = game_scene(tmp_path)
    plain = export(source, tmp_path, "godot4").rename(tmp_path / "plain.tscn")
    assert bodies_in(plain) == bodies_in(source)
    assert "script" in capsys.readouterr().out
    # What an export holds was asked for, so merging one drops nothing.
    assert bodies_in(export(plain, tmp_path, "godot4", "--merge")) == bodies_in(source)


def test_nothing_is_written_where_colliders_would_be_missing(tmp_path, capsys):
    (tmp_path / "bridge.scn").write_bytes(b"RSRC\0\0\0\0")
    link = '[ext_resource type="PackedScene" path="bridge.scn" id="1"]'
    node = '[node name="Bridge" parent="." instance=ExtResource("1")]\nposition = Vector2(9, 9)\n'
    source, output = game_scene(tmp_path, link, node), tmp_path / "out.tscn"
    assert (run("export", source, "-o", output), output.exists()) == (2, False)
    assert "bridge.scn" in capsys.readouterr().err
    assert (run("export", source, "-o", output, "--skip-unread"), output.exists()) == (1, True)


def test_a_3d_scene_is_refused(tmp_path, capsys):
    source, output = game_scene(tmp_path), tmp_path / "out.tscn"
    text = source.read_text().replace("RectangleShape", "BoxShape").replace("2D", "3D")
    source.write_text(re.sub("position = .*", "", text))
    assert (run("export", source, "-o", output), output.exists()) == (2, False)
    assert "3D scene" in capsys.readouterr().err
