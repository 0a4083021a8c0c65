"""Symmetries, team words, and the symmetry of 2D levels."""

import json
import random
from math import cos, sin, tau

import pytest
from command_line import checked, spirit_level
from shapely import box, unary_union
from shapely.affinity import scale

from spirit_level import core
from spirit_level.core.check.run import check_scene
from spirit_level.core.maths.symmetry import symmetry_of
from spirit_level.core.scene.collider import Collider
from spirit_level.core.scene.physics import BodyKind, Physics
from spirit_level.core.scene.scene import Scene
from spirit_level.core.symmetry.teams import DEFAULT_TEAMS, Teams


def symmetry(kind="MIRROR", count=2, normal=(1, 0, 0), point=(0, 0, 0)):
    return symmetry_of(kind, count, normal, (0, 0, 1), point)


def flat_asymmetries(scene, symmetry, tolerance):
    changes = {"symmetry": symmetry, "symmetry_tolerance": tolerance}
    findings = check_scene(scene.with_settings(changes)).findings
    return [finding for finding in findings if finding.code == "asymmetric"]


@pytest.mark.parametrize(
    ("kind", "count", "name", "copies"),
    [
        ("MIRROR", 2, "Red_Spawn", ["Blue_Spawn"]),
        ("MIRROR", 2, "spawnRED.002", ["spawnBLUE.002"]),
        ("MIRROR", 2, "Redwood shredder", ["Redwood shredder"]),
        ("MIRROR", 2, "NorthWestGate.L", ["NorthEastGate.R"]),
        ("MIRROR", 2, "North Base", ["South Base"]),
        ("MIRROR", 4, "North West", ["North East", "South West", "South East"]),
        ("MIRROR", 4, "Crate", ["Crate_1", "Crate_2", "Crate_3"]),
        ("ROTATION", 2, "Red Left", ["Blue Left"]),
        ("ROTATION", 3, "Red.001", ["Red_1.001", "Red_2.001"]),
    ],
)
def test_copies_are_named_for_their_team_or_turn(kind, count, name, copies):
    teams = Teams(DEFAULT_TEAMS, symmetry(kind, count))
    assert [teams.name(name, turn) for turn in range(1, count)] == copies


def test_a_users_words_are_text_and_no_pattern():
    teams = Teams([("a.*", "\\1"), ("", "x"), ("Süd", "Nord")], symmetry())
    assert teams.swapped("a.* ab SÜD", 1) == "\\1 ab NORD"


def shapes_of(chance, place):
    """`place` takes a point of the first part to this one."""
    for index in range(12):
        x, y = 20 + 6 * index, chance.uniform(1, 4)
        corners = [
            place(x + dx + chance.random(), y + dy + chance.random())
            for dx, dy in ((0, 0), (3, 0), (1.2, 1), (0, 3))
        ]
        yield (
            core.Polygon(corners),
            core.Circle(corners[0], 1.0),
            core.Capsule(*corners[:2], 0.5),
            core.Segment(*corners[:2]),
        )[index % 4]


@pytest.mark.parametrize("seed", range(60))
def test_each_single_fault_is_one_finding(seed):
    chance = random.Random(seed)
    kind, count = chance.choice([("MIRROR", 2), ("MIRROR", 4), ("ROTATION", 2), ("ROTATION", 5)])
    part, index, fault = (
        chance.randrange(count),
        chance.randrange(12),
        chance.choice(["nudge", "gone"]),
    )

    def shapes(turn, step=0.0):
        c, s = cos(tau * turn / count), sin(tau * turn / count)
        if kind == "MIRROR":
            return shapes_of(
                random.Random(seed), lambda x, y: (x * (-1) ** turn + step, y * (-1) ** (turn // 2))
            )
        return shapes_of(random.Random(seed), lambda x, y: (c * x - s * y + step, s * x + c * y))

    level = {f"{t}/{i}": shape for t in range(count) for i, shape in enumerate(shapes(t))}

    def findings():
        colliders = [Collider(*item) for item in level.items()]
        return flat_asymmetries(Scene(colliders), symmetry(kind, count), 0.001)

    assert findings() == []
    del level[name := f"{part}/{index}"]
    if fault == "nudge":
        level[name] = list(shapes(part, 0.05))[index]
    (finding,) = findings()
    assert {other.split("/")[1] for other in finding.objects} == {str(index)}
    if fault == "nudge":
        assert name in finding.objects
        assert finding.details["distance"] == pytest.approx(0.05)
    else:
        assert finding.details["kind"] == "missing"


def test_a_tiled_map_is_gated_in_its_own_pixels(tmp_path):
    walls = [{"id": n, "x": x, "y": 16, "width": 32, "height": 16} for n, x in ((1, 0), (2, 290))]
    size = {"width": 20, "height": 4, "tilewidth": 16, "tileheight": 16}
    layers = [{"type": "objectgroup", "name": "Walls", "objects": walls}]
    path = tmp_path / "arena.tmj"
    path.write_text(
        json.dumps(
            {"type": "map", "orientation": "orthogonal", **size, "layers": layers, "tilesets": []}
        )
    )
    flags = (path, "--mirror", 1, 0, 0, "--point", 160, 0, 0)
    status, (report,) = checked(*flags)
    (finding,) = report["findings"]
    assert (status, finding["code"], finding["distance"]) == (1, "asymmetric", 2)
    assert [place["object_id"] for place in finding["places"]] == [1, 2]
    assert checked(*flags, "--symmetry-tolerance", 2.5)[0] == 0
    assert checked(path, "--mirror", 1, 0, 0)[1] == [report]  # About its middle, by default.
    for form in ("github", "junit"):
        assert (
            "off by 2"
            in spirit_level("check", *flags, "--format", form, "--svg", tmp_path / "map.svg").stdout
        )
    assert "no Z" in spirit_level("check", path, "--mirror", 0, 0, 1).stderr
    assert "needs --mirror" in spirit_level("check", path, "--point", 0, 0, 1).stderr


def test_a_tiny_shape_that_is_nudged_past_its_size_is_still_the_counterpart():
    shapes = {f"wall {x}": core.Rect((x, 5), (1, 1)) for x in (-3, -2, 2, 3)}
    shapes |= {"a": core.Circle((-4, 0), 0.005), "b": core.Circle((4, 0.05), 0.005)}
    level = Scene([Collider(*item) for item in shapes.items()])
    assert [f.objects for f in flat_asymmetries(level, symmetry(), 0.001)] == [("a", "b")]


@pytest.mark.parametrize("seed", range(20))
def test_cuts_make_no_difference_and_a_lost_piece_does(seed):
    chance = random.Random(seed)
    cells = [(x, y) for x in range(1, 9) for y in range(8) if chance.random() < 0.7]
    left = unary_union([box(-x - 1, y, -x, y + 1) for x, y in cells]).buffer(-0.01, join_style=2)
    shapes = {}
    for part in getattr(left, "geoms", [left]):
        holes = [ring.coords[:-1] for ring in part.interiors]
        shapes[f"whole {len(shapes)}"] = core.Polygon(part.exterior.coords[:-1], holes)
    right = scale(left, -1, 1, origin=(0, 0))
    for x, y in cells:
        shapes[f"tile {x} {y}"] = core.Polygon(
            right.intersection(box(x, y, x + 1, y + 1)).exterior.coords[:-1]
        )

    def findings():
        level = Scene([Collider(*item) for item in shapes.items()])
        return flat_asymmetries(level, symmetry(), 0.001)

    assert findings() == []
    x, y = chance.choice(cells)
    del shapes[f"tile {x} {y}"]
    (finding,) = findings()
    assert abs(finding.details["point"][0]) == pytest.approx(x + 0.5, abs=0.51)
    assert finding.details["point"][1] == pytest.approx(y + 0.5, abs=0.51)


def test_a_wall_is_no_counterpart_of_an_area():
    area = Physics(BodyKind.AREA)
    sides = [Collider("a", core.Rect((-3, 0), (1, 1))), Collider("b", core.Rect((3, 0), (1, 1)))]
    level = Scene([sides[0], sides[1]._replace(physics=area)])
    (finding,) = flat_asymmetries(level, symmetry(), 0.001)
    assert finding.message.startswith('"a" collides, and its counterpart "b" does not')
