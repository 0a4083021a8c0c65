"""`--fix` and `--diff`: only what is safe, no other byte, and all files or none."""

import json
import random
import subprocess
from pathlib import Path

import pytest
from editor_files import SQUARE, body, element, link, node, objects, tmx, tscn, write
from programs import program

LEVEL = node("/Level", "Node2D")


def crate(number, *children, x=0, name="Crate"):
    numbered = {"id": number} if number else {}
    return element("object", *children, **numbered, name=name, x=x, y=0, width=8, height=8)


def target(number):
    return element("properties", f'<property name="to" type="object" value="{number}"/>')


def tmj(path, records, indent=1):
    layer = {"id": 1, "name": "Things", "objects": records, "type": "objectgroup"}
    sizes = {"width": 2, "height": 2, "tilewidth": 16, "tileheight": 16}
    grouped = [{"name": "All", "type": "group", "layers": [layer]}]
    return write(
        path, json.dumps({"type": "map", **sizes, "layers": grouped, "tilesets": []}, indent=indent)
    )


def record(number, x=0, **more):
    return {"id": number, "name": 'Crate "{[', "x": x, "y": 0, "width": 8, "height": 8, **more}


@pytest.mark.parametrize("bits", [{"collision_layer": 0}, {"collision_mask": 6}])
def test_a_copy_on_other_collision_layers_is_told_and_stays(bits, tmp_path, check):
    path = tscn(tmp_path, SQUARE, LEVEL, body("A", **bits), body("B"))
    before = path.read_bytes()
    status, out, _ = check("--fix")
    assert (status, "is a copy" in out, path.read_bytes()) == (1, True, before)


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_a_map_loses_its_copies_and_no_other_byte(encoding, newline, tmp_path, check):
    def saved(*children):
        path = tmx(tmp_path, objects(*children))
        path.write_text(path.read_text("utf-8"), encoding, newline=newline)
        return path

    remark, other = '<!-- Tür: <object id="2"/> -->', crate(4, x=20)
    expected = saved(crate(1), remark, other).read_bytes()
    path = saved(crate(1), remark, crate(2), other, crate(3))
    assert "1 fixable with --fix" in check()[1]
    status, out, _ = check("--fix")
    assert (status, out.endswith("no errors, 1 fixed\n"), path.read_bytes()) == (0, True, expected)
    stamp = path.stat()
    assert (check("--fix")[0], path.stat().st_ino) == (0, stamp.st_ino)


@pytest.mark.parametrize("indent", [1, None])
@pytest.mark.parametrize("seed", range(6))
def test_maps_in_json_keep_one_of_each_stack(seed, indent, tmp_path, check):
    chance = random.Random(seed)
    numbers = chance.sample(range(1, 99), 12) if seed % 2 else [0] * 12
    records = [record(number, 20 * chance.randrange(5)) for number in numbers]
    path = tmj(tmp_path / "map.tmj", records, indent)
    assert check("--fix")[0] == 0
    kept = json.loads(path.read_text())["layers"][0]["layers"][0]["objects"]
    assert sorted(it["x"] for it in kept) == sorted({it["x"] for it in records})
    assert path.read_text() == tmj(tmp_path / "expected.tmj", kept, indent).read_text()


def test_what_the_game_may_ask_for_stays(tmp_path, check):
    tmx(tmp_path, objects(crate(1), crate(2), crate(3, target(2), x=20)), file="referred.tmx")
    tmx(tmp_path, objects(crate(1), crate(2, name="Key")), file="named.tmx")
    tmx(tmp_path, objects(crate(1)), objects(crate(2), name="Hard Mode"), file="layered.tmx")
    nested = {"name": "door", "type": "class", "value": {"opens": {"to": 2}}}
    tmj(tmp_path / "class.tmj", [record(1), record(2), record(3, 20, properties=[nested])])
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert "fixable" not in check()[1]
    assert (check("--fix")[0], {path: path.read_bytes() for path in before}) == (1, before)


def test_what_is_ignored_or_known_is_not_fixed(tmp_path, check):
    path = tmx(tmp_path, objects(crate(1), crate(2)))
    before = path.read_bytes()
    check("--write-baseline", "known.json")
    assert (
        check("--fix", "--baseline", "known.json")[0]
        == check("--fix", "--ignore", "duplicate,overlap")[0]
        == 0
    )
    assert path.read_bytes() == before


@pytest.fixture
def game(tmp_path):
    """A prefab with a doubled part, placed twice on one spot, and a map with Windows line ends."""
    tscn(tmp_path, SQUARE, node("/Prop", "Node2D"), body("Box"), body("Box2"), file="prop.tscn")
    twins = node("One", instance=1), node("Two", instance=1)
    tscn(tmp_path, link(1, "res://prop.tscn"), LEVEL, *twins)
    path = tmx(tmp_path, objects(crate(1), crate(2)), file="maps/a b.tmx")
    path.write_bytes(path.read_bytes().rstrip().replace(b"\n", b"\r\n"))
    return tmp_path


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_diff_changes_nothing_and_is_the_very_fix(game, check):
    before = contents(game)
    status, patch, err = check("--diff")
    assert (status, contents(game), "would change 3 files" in err) == (1, before, True)
    assert check("--fix")[0] == 0
    fixed = contents(game)
    assert (check("--diff")[:2], check("--fix")[0], contents(game)) == ((0, ""), 0, fixed)
    assert (b"Box2" in fixed[game / "prop.tscn"], b"Two" in fixed[game / "level.tscn"]) == (
        False,
        False,
    )
    subprocess.run([program("git"), "apply", "--reverse", "-"], input=patch.encode(), check=True)
    assert contents(game) == before


def test_a_level_that_only_uses_the_named_file_is_left_alone(game, check):
    before = (game / "level.tscn").read_bytes()
    assert (check("prop.tscn", "--fix")[0], (game / "level.tscn").read_bytes()) == (1, before)
    assert "Box2" not in (game / "prop.tscn").read_text()


@pytest.mark.parametrize("failing", ["os.fsync", "pathlib.Path.replace"])
@pytest.mark.parametrize("error", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_failure_midway_changes_no_file(failing, error, game, check, monkeypatch):
    before, calls, replace = contents(game), [], Path.replace

    def second_fails(*arguments):
        calls.append(arguments)
        if len(calls) == 2:
            raise error
        return replace(*arguments) if len(arguments) == 2 else None

    monkeypatch.setattr(failing, second_fails)
    assert (check("--fix")[0], contents(game)) == (2, before)
