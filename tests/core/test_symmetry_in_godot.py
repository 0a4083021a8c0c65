"""The rule `asymmetric` on Godot's 3D scenes, in Godot's own axes."""

import json
from math import cos, pi, sin

import pytest

from spirit_level.cli import main

HEAD = """[gd_scene format=3]
[sub_resource type="BoxShape3D" id="box"]
size = Vector3(1, 2, 3)
[sub_resource type="BoxMesh" id="mesh"]
size = Vector3(1, 2, 3)
[sub_resource type="CylinderShape3D" id="post"]
[sub_resource type="CapsuleShape3D" id="pill"]
[node name="Arena" type="Node3D"]
"""
HALF_TURN, MIRROR = ["--rotation", "2"], ["--mirror", "0", "0", "1"]


def node(name, kind, parent, at, *lines):
    """`at` is x, y, z and a turn about Y."""
    text = f'[node name="{name}" type="{kind}" parent="{parent}"]\n'
    if at:
        c, s = cos(at[3]), sin(at[3])
        numbers = ", ".join(f"{v:.7f}" for v in (c, 0, s, 0, 1, 0, -s, 0, c, *at[:3]))
        text += f"transform = Transform3D({numbers})\n"
    return text + "".join(f"{line}\n" for line in lines)


def side(team, place, fault=""):
    def at(x, y, z, turn=0.0):
        return place(x, y, z, turn)

    crate, post = f"{team}Crate", f"{team}Post"
    text = node(crate, "StaticBody3D", ".", at(2, 1 + 0.2 * (fault == "nudge"), 6, 0.4))
    text += node("Mesh", "MeshInstance3D", crate, None, 'mesh = SubResource("mesh")')
    off = "disabled = true" if fault == "disabled" else ""
    text += node("Shape", "CollisionShape3D", crate, None, 'shape = SubResource("box")', off)
    text += node(post, "StaticBody3D", ".", at(-4, 1, 5, 0.1 * len(team)))
    text += node("Shape", "CollisionShape3D", post, None, 'shape = SubResource("post")')
    text += node("Top", "CollisionShape3D", post, (0, 3, 0, 0), 'shape = SubResource("pill")')
    text += node(f"{team}Spawn", "Marker3D", ".", at(0, 0, 12, pi if fault == "turn" else 0))
    power = f"light_energy = {3 if fault == 'power' else 1}"
    return text + node(f"{team}Lamp", "OmniLight3D", ".", at(1, 4, 8), power)


@pytest.mark.parametrize(
    ("flags", "image"),
    [
        (HALF_TURN, lambda x, y, z, turn: (-x, y, -z, turn + pi)),
        (MIRROR, lambda x, y, z, turn: (x, y, -z, pi - turn)),
    ],
)
@pytest.mark.parametrize(
    ("fault", "found"),
    [
        ("", []),
        ("nudge", [("offset", "RedCrate", "BlueCrate")]),
        ("disabled", [("missing", "RedCrate/Shape")]),
        ("turn", [("facing", "RedSpawn", "BlueSpawn")]),
        ("power", [("light", "RedLamp", "BlueLamp")]),
    ],
)
def test_each_fault_is_one_finding(flags, image, fault, found, tmp_path):
    level, report = tmp_path / "arena.tscn", tmp_path / "report.json"
    level.write_text(HEAD + side("Red", lambda *at: at) + side("Blue", image, fault))
    main(["check", str(level), *flags, "--format", "json", "-o", str(report)])
    (file,) = json.loads(report.read_text())["files"]
    findings = [f for f in file["findings"] if f["code"] == "asymmetric"]
    assert [(f["kind"], *f["objects"]) for f in findings] == found
    assert all(f["places"][0]["line"] for f in findings)
