"""The public test data, which lies beside the checkout and is no part of it."""

import json
import os
from pathlib import Path

import pytest

from spirit_level import core

ROOT = Path(__file__).resolve().parents[2]
LEVELS = [
    "godot_isometric_dungeon",
    "godot_kinematic_character",
    "godot_physics_platformer",
    "godot_platformer",
    "professor_pinball",
    "quilly_map1",
    "silly_sam_cliff",
    "silly_sam_intro",
    "sticker_knight_sandbox2",
    "thicket",
]
SCENES = [
    "MorphStressTest.glb",
    "NegativeScaleTest.glb",
    "OrientationTest.glb",
    "RiggedFigure.glb",
    "johnny_smiter_level.blend",
    "scifi_level.blend",
    "terrain_trees.glb",
]


def data_path(name):
    path = ROOT.parent / "shared" / "data" / name
    if not path.exists():
        reason = f"../shared/data/{name} is absent"
        if os.environ.get("CI"):
            pytest.fail(reason)
        pytest.skip(reason)
    return path


def data_json(name):
    return json.loads(data_path(name).read_text(encoding="utf-8"))


def shape_of(record):
    fields = {key: value for key, value in record.items() if key not in ("name", "type")}
    return getattr(core, record["type"].title())(**fields)


def assert_expected_pairs(level, pairs):
    expected = data_json(f"levels/{level}.expected.json")
    found = {tuple(sorted(pair)) for pair in pairs} - set(map(tuple, expected["borderline"]))
    assert found == set(map(tuple, expected["overlapping"]))
