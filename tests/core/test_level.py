import json
import random
import re

import pytest
from random_shapes import KINDS, random_shape

from spirit_level.core import Compound, ParseError, Rect
from spirit_level.core.check.pairs import check_colliders
from spirit_level.core.formats.collider_list import format_collider_list, parse_collider_list
from spirit_level.core.scene.collider import Collider
from spirit_level.core.scene.marks import marked_mesh_shape, marked_shape
from spirit_level.core.scene.physics import BodyKind, Physics
from spirit_level.core.scene.scene import Scene
from spirit_level.core.scene.settings import Settings, name_pairs
from spirit_level.core.symmetry.copy_names import names_for_copies, other_side


def tile(name, x, **fields):
    return Collider(name, Rect((x, 0), (1, 1)), **fields)


def codes(colliders, **rules):
    return [finding.code for finding in check_colliders(colliders, Settings(**rules))[0]]


def test_a_hairline_crack_is_a_gap_when_asked_for():
    tiles = [tile("A", 0), tile("B", 1.002), tile("C", 2.002), tile("D", 3.5)]
    assert codes(tiles) == []
    (gap,) = check_colliders(tiles, Settings(gap_width=0.01))[0]
    assert (gap.objects, gap.details["width"]) == (("A", "B"), pytest.approx(0.002))


@pytest.mark.parametrize(
    "rule",
    [
        {"ignore_same_body": True},
        {"ignore_apart": True},
        {"allowed_layers": name_pairs([("Trigger", "")])},
        {"accepted": name_pairs([("B", "A")])},
    ],
)
def test_each_rule_silences_its_own_pair_only(rule):
    excused = [
        tile("A", 0, body="Cart", span=(0, 1)),
        tile("B", 0.5, body="Cart", span=(1, 2), layer="Trigger"),
    ]
    others = [tile("C", 5, span=(0, 0)), tile("D", 5.5, span=(0, 1))]
    assert codes(excused + others) == ["overlap"] * 2
    assert [f.objects for f in check_colliders(excused + others, Settings(**rule))[0]] == [
        ("C", "D")
    ]


def test_a_collider_list_round_trips_with_its_rules():
    rng = random.Random(1)
    shapes = [random_shape(rng, kind) for kind in KINDS]
    colliders = [
        Collider(f"é{i}", s, "p", "l", "b", (0, 1), Physics(BodyKind.AREA, i, 0, (0, 1)), "t")
        for i, s in enumerate([*shapes, Compound(shapes)])
    ]
    rules = Settings(0.5, 1e-7, 0.1, True, True, name_pairs([("l", "")]), name_pairs([("b", "a")]))
    level = Scene(colliders, rules._replace(step_height=2, ignore_areas=True), True, [])
    assert parse_collider_list(format_collider_list(level, "x")) == level


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"type": "blob"}, "'type'"),
        ({"type": "circle", "center": [0, 0]}, "'radius' is missing"),
        ({"type": "circle", "center": [0, 0], "radius": "1,5"}, "'radius'"),
        ({"type": "circle", "center": [0, True], "radius": 1}, "'center'"),
        ({"type": "rect", "center": [0, 0], "size": [1, -1]}, "size is negative"),
        ({"type": "polygon", "points": [[0, 0], [1, 1], [1, 0], [0, 1]]}, "'points'"),
        ({"type": "point", "at": ["nan", 0]}, "'at'"),
    ],
)
def test_a_bad_collider_is_named_with_its_field_and_the_rest_are_read(fields, named):
    records = [
        {"name": "Bad", **fields},
        {"NAME": "Good", "Type": "POINT", "At": ["1", 2], "note": 1},
    ]
    found = parse_collider_list(json.dumps({"Colliders": records}))
    assert [collider.shape.at for collider in found.colliders] == [(1, 2)]
    assert re.search(f'"Bad".*{named}', found.problems[0].message)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" ", "empty"),
        ('{"colliders": [', "cut short"),
        ('{"version": 2, "colliders": []}', "update"),
        pytest.param("[" * 100_000, "nested", id="very deep"),
        ('{"colliders": [], "rules": {"tolerance": -1}}', "tolerance"),
    ],
)
def test_an_unreadable_list_names_its_cause(text, cause):
    with pytest.raises(ParseError, match=cause):
        parse_collider_list(text)


def test_engine_markers():
    expected = {
        "UBX_Rock": "BOX",
        "USP_Rock_00": "CIRCLE",
        "UCP_Rock": "CAPSULE",
        "UCX_Rock_01": "HULL",
        "Wall-col.001": "OUTLINE",
        "Wall_COL_02": "OUTLINE",
        "Wall$color": "OUTLINE",
        "Wall-colonly": "OUTLINE",
        "Wall-convcolonly": "HULL",
        "Wall_Collider.002": "OUTLINE",
        "Wall-col.L": None,
        "Wall.col": "OUTLINE",
        "Wall.colonly": "OUTLINE",
        "Wall_collider (1)": "OUTLINE",
        "Crate-rigid": "HULL",
        "MCDCX_Rock": "HULL",
        "Wallcol": None,
        "Protocol": None,
        "Wall-column": None,
    }
    assert {name: marked_shape(name) for name in expected} == expected
    assert [marked_mesh_shape(name) for name in ("Wall-convcol", "Wall-colonly")] == ["HULL", None]


def test_side_names_swap_and_markers_survive():
    swaps = {
        "Arm.L": "Arm.R",
        "door_left-col": "door_right-col",
        "LeftWing.001": "RightWing.001",
        "Bright": "Bright",
        "l_eye": "r_eye",
    }
    assert {name: other_side(name) for name in swaps} == swaps
    names = [
        "Rock",
        "UCX_Rock_00",
        "Wall-col",
        "Gate.L",
        "UBX_Gate.L",
        "UCX_Lone",
        "x" * 59 + "-col",
    ]
    copies = names_for_copies(names, set(names), 63)
    assert [copies[name] for name in names[:-1]] == [
        "Rock.001",
        "UCX_Rock.001_00",
        "Wall-col.001",
        "Gate.R",
        "UBX_Gate.R",
        "UCX_Lone_01",
    ]
    assert copies[names[-1]] == "x" * 55 + "-col.001"


@pytest.mark.parametrize(
    "expected",
    [
        {"Rock": "Rock.001", "UCX_Rock_A": "UCX_Rock.001_A", "MCDCX_rock": "MCDCX_Rock.001"},
        {
            "Crate_LOD0": "Crate.001_LOD0",
            "Crate_LOD1": "Crate.001_LOD1",
            "UCX_Crate": "UCX_Crate.001",
        },
        {"Wall_01": "Wall_01.001", "UCX_Wall_01": "UCX_Wall_01.001"},
        {"UCX_Tree_A": "UCX_Tree_01"},
    ],
)
def test_copies_stay_tied_together_for_unreal(expected):
    assert names_for_copies(list(expected), {*expected, "Tree"}, 63) == expected
