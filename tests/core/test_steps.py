import json
import math
import os
import random

import pytest
from command_line import checked, spirit_level
from random_shapes import moved

from spirit_level.core import Circle, Compound, Polygon, Rect, Segment, Triangle
from spirit_level.core.check.pairs import check_colliders
from spirit_level.core.check.tracker import Tracker
from spirit_level.core.scene.collider import Collider
from spirit_level.core.scene.physics import BodyKind, Physics
from spirit_level.core.scene.settings import Settings, name_pairs

ROUNDS = int(os.environ.get("OUTLINE_ROUNDS", "1"))
RULES = Settings(step_height=0.01)
LIP = 0.003


def box(x0, y0, x1, y1):
    return Rect(((x0 + x1) / 2, (y0 + y1) / 2), (x1 - x0, y1 - y0))


LOW, HIGH = box(0, -1, 1, 0), box(1, -1, 2, LIP)


def steps(*shapes, rules=RULES, y_down=False):
    """The heights by pair, with the shapes named A, B, C."""
    colliders = [
        shape if isinstance(shape, Collider) else Collider(chr(65 + index), shape)
        for index, shape in enumerate(shapes)
    ]
    found = check_colliders(colliders, rules, y_down)[0]
    return {"".join(f.objects): f.details["height"] for f in found if f.code == "step"}


@pytest.mark.parametrize("mirror", [False, True])
@pytest.mark.parametrize(("offset", "angle"), [((0, 0), 0), ((1e5, -3e4), 0), ((7, 3), 0.5)])
@pytest.mark.parametrize(
    "pair",
    [
        (LOW, HIGH),
        (box(0, -1, 3, 0), box(1, 0, 2, LIP)),
        (LOW, Triangle((1, -1), (2, 0.2), (1, LIP))),
        (LOW, Polygon([(1, -1), (3, -1), (3, 2), (2, 2), (2, LIP), (1, LIP)])),
        (LOW, Compound([HIGH, box(5, 5, 6, 6)])),
        (Segment((0, 0), (1, 0)), HIGH),
        (LOW, box(1.00005, -1, 2, LIP)),
    ],
    ids=["tiles", "mat", "ramp", "concave", "compound", "segment", "crack"],
)
def test_a_lip_is_a_step_wherever_it_lies(pair, offset, angle, mirror):
    shapes = [moved(shape, offset, angle, mirror) for shape in pair]
    assert steps(*shapes) == {"AB": pytest.approx(LIP, abs=1e-8)}


@pytest.mark.parametrize(
    "shapes",
    [
        (LOW, box(1, -1, 2, 0)),
        (LOW, box(1, -1, 2, 0.00005)),
        (LOW, box(1, -1, 2, 0.011)),
        (LOW, box(1.001, -1, 2, LIP)),
        (LOW, box(0.9, -1, 2, LIP)),
        (LOW, box(1, -1 - LIP, 2, 0)),
        (LOW, box(LIP, 0, 1 + LIP, 1)),
        (LOW, Triangle((1, 0), (2, 0), (2, LIP))),
        (LOW, Circle((0.5, 0.5), 0.5)),
        (LOW, HIGH, box(0, 0, 1, 1)),
        (LOW, HIGH, box(1, LIP, 2, 1)),
    ],
    ids=[
        "flush",
        "rounding",
        "stair",
        "apart",
        "overlap",
        "ceiling",
        "wall",
        "ramp",
        "ball",
        "filled",
        "built_on",
    ],
)
def test_what_stops_no_player_or_is_meant_to_is_no_step(shapes):
    assert steps(*shapes) == {}


def test_floors_face_the_other_way_where_y_is_down():
    assert steps(LOW, HIGH, y_down=True) == {}
    assert steps(LOW, box(1, -1 - LIP, 2, 0), y_down=True) == {"AB": pytest.approx(LIP)}


def test_areas_have_no_steps_and_only_what_is_fixed_buries_one():
    area, moving = Physics(BodyKind.AREA), Physics(BodyKind.MOVING)
    assert not steps(LOW, Collider("B", HIGH, physics=area))
    for physics in (area, moving, Physics(one_way=(0, -1))):
        assert steps(LOW, HIGH, Collider("C", box(0, 0, 1, 1), physics=physics)).keys() == {"AB"}


def test_an_accepted_pair_is_excused_but_the_parts_of_one_body_are_not():
    assert not steps(LOW, HIGH, rules=RULES._replace(accepted=name_pairs(["AB"])))
    parts = Collider("A", LOW, body="Ground"), Collider("B", HIGH, body="Ground")
    assert steps(*parts, rules=RULES._replace(ignore_same_body=True)).keys() == {"AB"}


def test_a_skyline_has_a_step_wherever_neighbours_differ_a_little():
    rng = random.Random(1)
    tops = [rng.choice((0, 0, 0.002, 0.007, 0.5, 0.504)) for _ in range(200)]
    colliders = [Collider(f"{x:03}", box(x, -1, x + 1, top)) for x, top in enumerate(tops)]
    rises = {f"{x:03}{x + 1:03}": abs(tops[x + 1] - tops[x]) for x in range(len(tops) - 1)}
    assert steps(*colliders) == pytest.approx({k: r for k, r in rises.items() if 0 < r < 0.01})


@pytest.mark.parametrize("seed", range(3 * ROUNDS))
def test_a_tracker_keeps_the_steps_that_a_fresh_check_finds(seed):
    rng, seen = random.Random(seed), set()

    def tile(name):
        x, y = rng.randrange(8), rng.randrange(3)
        return Collider(name, box(x, y, x + rng.choice((1, 1, 3)), y + rng.choice((1, 1 - LIP))))

    colliders = [tile(f"{index:02}") for index in range(14)]
    tracker = Tracker(colliders, RULES)
    for _ in range(60):
        old = colliders.pop(rng.randrange(len(colliders)))
        colliders.append(tile(old.name))
        before = {id(c): {f.message for f in tracker.involving(c)} for c in colliders}
        touched = set(map(id, tracker.replace([old], colliders[-1:])))
        fresh = check_colliders(colliders, RULES)[0]
        assert sorted(f.message for f in tracker.findings) == sorted(f.message for f in fresh)
        for c in colliders:
            assert id(c) in touched or before[id(c)] == {f.message for f in tracker.involving(c)}
        seen.update(finding.code for finding in fresh)
    assert "step" in seen


def test_the_command_reports_steps_when_asked_and_a_baseline_excuses_them(tmp_path):
    path, baseline = tmp_path / "level.json", tmp_path / "baseline.json"
    records = [
        {"name": name, "type": "rect", "center": [x, y], "size": [1, 1]}
        for name, x, y in (("Low", 0, 0), ("High", 1, LIP))
    ]
    path.write_text(json.dumps({"colliders": records}))
    assert checked(path)[0] == 0
    status, (report,) = checked(path, "--steps", 0.01)
    (finding,) = report["findings"]
    assert (status, finding["code"], finding["objects"]) == (1, "step", ["High", "Low"])
    assert math.dist(finding["point"], (0.5, 0.5 + LIP)) < 1e-9
    spirit_level("check", path, "--steps", 0.01, "--write-baseline", baseline)
    assert checked(path, "--steps", 0.01, "--baseline", baseline)[0] == 0


def test_a_tiled_map_has_its_steps_on_top_as_the_editor_shows_it(tmp_path):
    path = tmp_path / "level.tmx"
    path.write_text("""<map orientation="orthogonal" width="8" height="8" tilewidth="16"
        tileheight="16"><objectgroup name="collision">
        <object id="1" name="Tall" x="0" y="31" width="16" height="17"/>
        <object id="2" name="Plain" x="16" y="32" width="16" height="16"/>
        <object id="3" name="Deep" x="32" y="32" width="16" height="17"/>
        </objectgroup></map>""")
    (finding,) = checked(path, "--steps", 2)[1][0]["findings"]
    assert (finding["height"], finding["point"]) == (1, [16, 31])
