"""What Repair and Reflect write into a Godot scene, and all that they leave as it is."""

import re
import shutil
from difflib import ndiff

import numpy as np
import pytest
from gltf_edits import ACROSS_X, run
from godot_edits import add_player, edited_scene, seeded_flat_scenes
from godot_samples import Text, seeded_project, transform
from shared_data import data_path

from spirit_level.core import read_level
from spirit_level.core.check.run import check_scene

WIDE = transform(np.diag([3, 1, 1]), (5, 0, 0))
CRATE = """[gd_scene load_steps=2 format=3 uid="uid://c1"]

; Shared by both.
[sub_resource type="BoxShape3D" id="1"]
margin = 0.1

[node name="Level" type="Node3D"]

[node name="Wide" type="StaticBody3D" parent="."]
transform = Transform3D(3, 0, 0, 0, 1, 0, 0, 0, 1, 5.50, 0, 0) ; Tür
collision_layer   =   3

[node name="Shape" type="CollisionShape3D" parent="Wide"]
shape = SubResource("1")

[node name="Look" type="Sprite3D" parent="Wide"]
visible = false

[node name="Plain" type="StaticBody3D" parent="."]

[node name="Shape" type="CollisionShape3D" parent="Plain"]
shape = SubResource("1")"""


def changed_lines(before, after):
    return [line for line in ndiff(before.splitlines(), after.splitlines()) if line[0] in "+-"]


def level_with(kind="Box", body="StaticBody3D", **values):
    text = Text()
    text.node("Level", "Node3D")
    text.node("Body", body, transform=WIDE, **values)
    text.node("Body/Shape", "CollisionShape3D", shape=text.resource(f"{kind}Shape3D"))
    return text


@pytest.mark.parametrize(("mark", "end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_only_the_lines_concerned_change(mark, end, tmp_path):
    (source := tmp_path / "level.tscn").write_bytes((mark + CRATE.replace("\n", end)).encode())
    text = edited_scene("repair", source, "out_")[0].read_bytes().decode()
    (new,) = re.findall(r'id="(BoxShape3D_\w{5})"', text)
    copy = f'\n\n[sub_resource type="BoxShape3D" id="{new}"]\nmargin = 0.1\nsize = Vector3(3, 1, 1)'
    expected = (
        CRATE.replace("load_steps=2", "load_steps=3")
        .replace("margin = 0.1", f"margin = 0.1{copy}")
        .replace("(3, 0, 0, 0, 1,", "(1, 0, 0, 0, 1,")
        .replace('SubResource("1")', f'SubResource("{new}")', 1)
        .replace("visible", "transform = Transform3D(3, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0)\nvisible")
    )
    assert text == mark + expected.replace("\n", end)


def test_the_stretched_walls_of_a_real_level_make_a_short_diff(tmp_path):
    source, out = data_path("projects/ik/fps/fps_example.tscn"), tmp_path / "out.tscn"
    assert run("repair", source, "-o", out).status == 0
    lines = changed_lines(source.read_text(), out.read_text())
    assert len(lines) < 120 and not any("[node" in line for line in lines)
    assert (
        out.read_text().count('type="BoxShape3D"')
        == source.read_text().count('type="BoxShape3D"') + 2
    )


def test_a_stretched_instance_gets_overrides(tmp_path):
    prefab = Text()
    prefab.node("Crate", "StaticBody3D")
    prefab.node("Shape", "CollisionShape3D", shape=prefab.resource("BoxShape3D"))
    kept = prefab.save(tmp_path / "crate.tscn").read_bytes()
    level = Text()
    level.node("Level", "Node3D")
    for name in "AB":
        level.node(name, scene="crate.tscn", transform=WIDE)
    text = edited_scene("repair", level.save(tmp_path / "level.tscn"), "out_")[0].read_text()
    assert (tmp_path / "crate.tscn").read_bytes() == kept
    assert (text.count("[sub_resource"), text.count('[node name="Shape" parent=')) == (1, 2)
    assert text.endswith('\n\n[editable path="A"]\n[editable path="B"]\n')


def animated():
    text = level_with()
    add_player(text, "Player", [{"type": '"value"', "path": 'NodePath("Body:position")'}])
    return text


def scripted():
    text = level_with()
    source = {"script/source": '"func _ready():\n\t$Shape.shape.size.x = 2\n"'}
    text.nodes[1] += f"\nscript = {text.resource('GDScript', **source)}"
    return text


def grid():
    text = Text()
    text.node("Level", "Node3D")
    text.node("Body", "GridMap", transform=transform(np.diag([-1, 1, 1])))
    return text


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: level_with("Sphere"), "a sphere cannot be stretched"),
        (animated, "it is animated"),
        (scripted, "a script sets its shape"),
        (grid, "its cells cannot"),
    ],
)
def test_what_cannot_be_exact_is_left_and_named(make, reason, tmp_path):
    source, out = make().save(tmp_path / "level.tscn"), tmp_path / "out.tscn"
    status, said = run("repair", source, "-o", out)
    assert (status, reason in said, '"Body"' in said) == (1, True, True), said
    assert out.read_bytes() == source.read_bytes()


def test_a_repair_clears_what_the_check_found_and_moves_no_shape(tmp_path):
    solid = seeded_project(tmp_path, 10, 2, ("body", "instance"), ("Box", "ConvexPolygon"))
    cleared = 0
    for source in (*(tmp_path / name for name in solid), *seeded_flat_scenes(tmp_path, 10)):
        out, left = edited_scene("repair", source, "out_")
        if not left:
            assert "scaled" not in {it.code for it in check_scene(read_level(out)).findings}
            cleared += "scaled" in {it.code for it in check_scene(read_level(source)).findings}
    assert cleared > 3


def test_a_scene_that_overrides_what_changed_is_named(tmp_path):
    (tmp_path / "project.godot").touch()
    source, user = level_with().save(tmp_path / "room.tscn"), Text()
    user.node("World", "Node3D")
    user.node("Room", scene="room.tscn")
    user.node("Room/Body", transform=transform())
    user.save(tmp_path / "world.tscn")
    status, said = run("repair", source, "-o", source, "--overwrite")
    assert (status, "world.tscn" in said) == (1, True)


BASE = """[gd_scene format=3]

[sub_resource type="BoxShape3D" id="1"]

[node name="Level" type="Node3D" unique_id=1]

[node name="Score" type="Node" parent="." unique_id=2]

[node name="RedBase" type="Node3D" parent="." unique_id=3 groups=["red", "bases"]]
transform = Transform3D(1, 0, 0, 0, 1, 0, 0, 0, 1, 9, 0, 0)
goal = NodePath("RedGoal")
score = NodePath("../Score")
doors = [NodePath("%Door"), NodePath("../RedBase/RedGoal:monitoring")]
metadata/team = "red"
metadata/hint = "NodePath(\\"RedGoal\\") is left"

[node name="RedGoal" type="Area3D" parent="RedBase" unique_id=4]

[node name="Shape" type="CollisionShape3D" parent="RedBase/RedGoal" unique_id=5]
shape = SubResource("1")

[node name="Door" type="Node3D" parent="RedBase" unique_id=6]
unique_name_in_owner = true

[node name="Wall" type="Marker3D" parent="." unique_id=7]

[connection signal="body_entered" from="RedBase/RedGoal" to="RedBase" method="open"]
[connection signal="body_entered" from="RedBase/RedGoal" to="Score" method="add"]
"""


def test_copies_have_their_own_names_ids_paths_and_signals(tmp_path):
    (source := tmp_path / "level.tscn").write_text(BASE)
    text = edited_scene("reflect", source, "out_", *ACROSS_X, "--duplicate")[0].read_text()
    lines = changed_lines(BASE, text)
    assert all(line[0] == "+" for line in lines)
    assert len(set(re.findall(r"unique_id=(\d+)", text))) == text.count("[node") == 12
    assert [re.sub(r" unique_id=\d+", "", line[2:]) for line in lines if line[2:]] == [
        '[node name="BlueBase" type="Node3D" parent="." groups=["blue", "bases"]]',
        "transform = Transform3D(1, 0, 0, 0, 1, 0, 0, 0, 1, -9, 0, 0)",
        'goal = NodePath("BlueGoal")',
        'score = NodePath("../Score")',
        'doors = [NodePath("Door"), NodePath("BlueGoal:monitoring")]',
        'metadata/team = "blue"',
        'metadata/hint = "NodePath(\\"RedGoal\\") is left"',
        '[node name="BlueGoal" type="Area3D" parent="BlueBase"]',
        '[node name="Shape" type="CollisionShape3D" parent="BlueBase/BlueGoal"]',
        'shape = SubResource("1")',
        '[node name="Door" type="Node3D" parent="BlueBase"]',
        '[node name="Wall2" type="Marker3D" parent="."]',
        '[connection signal="body_entered" from="BlueBase/BlueGoal" to="BlueBase" method="open"]',
        '[connection signal="body_entered" from="BlueBase/BlueGoal" to="Score" method="add"]',
    ]


def test_two_reflections_give_the_text_back(tmp_path):
    (source := tmp_path / "level.tscn").write_text(BASE)
    flags = ("--normal", 1, 0, 1, "--point", 2, 0, 0, "--select", "Red*")
    once = edited_scene("reflect", source, "a_", *flags)[0]
    assert len(changed_lines(BASE, once.read_text())) == 2
    assert edited_scene("reflect", once, "b_", *flags)[0].read_text() == BASE


@pytest.mark.parametrize(("handedness", "sign"), [("bake", 1), ("pose", 1), ("scale", -1)])
def test_each_handedness(handedness, sign, tmp_path):
    source = level_with(linear_velocity="Vector3(1, 2, 3)").save(tmp_path / "level.tscn")
    out, _ = edited_scene("reflect", source, "out_", *ACROSS_X, "--handedness", handedness)
    level = read_level(out)
    assert level.colliders[0].shape.bounds == (-6.5, -0.5, -0.5, -3.5, 0.5, 0.5)
    assert np.sign(np.linalg.det(level.tree.nodes[-1].world)) == sign
    assert "linear_velocity = Vector3(-1, 2, 3)" in out.read_text()


def test_a_scene_that_names_files_from_its_folder_can_go_to_another(tmp_path):
    level_with().save(tmp_path / "room.tscn")
    text = Text()
    text.node("Level", scene="room.tscn")
    source = text.save(tmp_path / "level.tscn")
    source.write_text(source.read_text().replace("res://", ""))
    assert run("repair", source, "-o", out := tmp_path / "new" / "out.tscn").status == 0
    assert read_level(out).colliders[0].shape.bounds == read_level(source).colliders[0].shape.bounds


@pytest.mark.parametrize(
    ("text", "flags", "cause"),
    [
        (CRATE[:-3], (), "cut short|close"),
        (CRATE.replace("(3, 0,", "(3,"), (), "12 numbers"),
        (CRATE.replace("format=3", "format=2"), (), "Godot 3"),
        (CRATE.replace("margin", "<<<<<<< HEAD\nmargin"), (), "merge conflict"),
        (CRATE, ("--select", "Nope"), "no node or group"),
        ('[gd_scene format=3]\n[node name="A" type="Node2D"]', ("--normal", 0, 0, 1), "in 2D"),
    ],
)
def test_a_bad_request_writes_nothing(text, flags, cause, tmp_path):
    (source := tmp_path / "level.tscn").write_text(text, encoding="utf-8")
    status, said = run("reflect", source, "-o", tmp_path / "out.tscn", *ACROSS_X, *flags)
    assert (status, "level.tscn" in said, bool(re.search(cause, said))) == (2, True, True), said
    assert list(tmp_path.iterdir()) == [source]


def test_a_scene_is_replaced_only_when_asked(tmp_path):
    source = level_with().save(tmp_path / "level.tscn")
    other = shutil.copy(source, tmp_path / "other.tscn")
    for out in (source, other, tmp_path / "out.glb"):
        assert run("repair", source, "-o", out).status == 2
    assert source.read_bytes() == other.read_bytes()
    assert run("repair", source, "-o", source, "--overwrite").status == 0
    assert source.read_bytes() != other.read_bytes()
