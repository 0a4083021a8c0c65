"""Whole Godot 3D scenes as a source of transforms, when they are damaged."""

import re
from random import Random

import pytest

from spirit_level.core.errors import ParseError
from spirit_level.core.formats.layout_matching import match_names, world_matrices
from spirit_level.core.formats.layouts import parse_layout
from spirit_level.core.maths.linalg import IDENTITY

SCENE = """[gd_scene load_steps=2 format=3]
[ext_resource type="PackedScene" path="res://town.glb" id="1"]
[node name="Level" type="Node3D"]
[node name="Town" parent="." instance=ExtResource("1")]
transform = Transform3D(1, 0, 0, 0, 1, 0, 0, 0, 1, 4, 5, 6)
[node name="Door_001" parent="Town/House" index="0"]
position = Vector3(1, 2, 3)
rotation = Vector3(0, 1.5, 0)
scale = Vector3(2, 2, 2)
[node name="Lamp" type="OmniLight3D" parent="Town/House/Door_001"]
top_level = true
rotation_degrees = Vector3(0, 90, 0)
"""
ODD = ["", "nan", "inf", "1e999", "1e308", "null", '"a"', "[1]", "{}", "0", "Vector3()", "/", "\n"]


def test_fuzzing_raises_nothing_but_our_own_error():
    rng, tokens, read = Random(1), re.findall(r'"[^"]*"|[\w.]+|\W', SCENE), 0
    for _ in range(2000):
        mutant = list(tokens)
        for _ in range(rng.randint(1, 3)):
            mutant[rng.randrange(2, len(mutant))] = rng.choice(rng.choice((ODD, tokens)))
        try:
            layout = parse_layout("".join(mutant))
        except ParseError:
            continue
        if layout:
            matches = match_names(layout.nodes, {"House": None, "Door.001": "House", "Lamp": None})
            read += any(world_matrices(layout.nodes, matches.objects, lambda name: IDENTITY))
    assert read > 200


def test_a_path_past_the_limit_is_refused():
    with pytest.raises(ParseError, match=r"line 6: .* limit of 200"):
        parse_layout(SCENE.replace('"Town/House"', f'"{"a/" * 100_000}b"'))
