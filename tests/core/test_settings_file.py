"""spirit-level.toml, as people write and save it."""

import json
import shutil
import subprocess

import pytest
from command_line import write_list
from editor_files import BOX, SQUARE, body, layer, node, objects, tileset, tmx, tscn, write

from spirit_level.core.check.keys import KEYS
from spirit_level.core.check.path_patterns import matches_any
from spirit_level.core.check.settings_file import request_for

TWINS = objects(BOX, BOX.replace('id="1"', 'id="2"'))
SETTINGS = """\
exclude = ["drafts/**"]

[[levels]]
match = "maps/town*.tmx"
ignore = ["duplicate", "overlap"]
"""


@pytest.fixture
def game(tmp_path):
    for name in ("maps/town.tmx", "maps/cave.tmx", "drafts/old/town.tmx"):
        tmx(tmp_path, TWINS, file=name)
    return tmp_path


@pytest.mark.parametrize(
    "saved",
    [
        SETTINGS,
        "\ufeff" + SETTINGS.replace("\n", "\r\n"),
        SETTINGS.replace("/", "\\"),
        SETTINGS.replace("/", "\\\\"),
        SETTINGS.replace("/", "\\").replace('"', "'"),
        SETTINGS.replace("/**", "\\"),
        SETTINGS.replace('["drafts/**"]', '"./drafts"').replace("maps/", "res://maps/"),
        SETTINGS.replace("exclude", "Exclude")
        .replace('e", "o', "e, O")
        .replace("[[levels]]", "[levels]"),
    ],
)
def test_excludes_and_settings_for_some_levels(saved, game, found):
    (game / "spirit-level.toml").write_bytes(saved.encode())
    assert found() == {"maps/cave.tmx": ["duplicate"], "maps/town.tmx": []}


def test_it_holds_from_any_folder_and_for_files_that_are_named(game, found, check, monkeypatch):
    write(game / "spirit-level.toml", SETTINGS)
    monkeypatch.chdir(game / "maps")
    assert found() == {"cave.tmx": ["duplicate"], "town.tmx": []}
    status, out, _ = check("town.tmx", "../drafts/old/town.tmx")
    assert (status, "1 excluded" in out) == (0, True)


def test_the_nearest_file_holds(game, found):
    write(game / "spirit-level.toml", SETTINGS)
    for folder in ("maps", "drafts/old"):
        write(game / folder / "spirit-level.toml", "")
    assert found() == {"maps/cave.tmx": ["duplicate"], "maps/town.tmx": ["duplicate"]}


def test_a_flag_wins_over_the_file(tmp_path, check):
    write_list(tmp_path / "a.json", ("A", 0), ("B", 0.9))
    write(
        tmp_path / "spirit-level.toml", 'format = "json"\n[[levels]]\nmatch = "*"\ntolerance = 0.2'
    )
    status, out, _ = check()
    assert (status, json.loads(out)["files"][0]["findings"]) == (0, [])
    status, out, _ = check("--tolerance", 0.01, "--format", "text")
    assert (status, out.splitlines()[-1].endswith("1 error")) == (1, True)


def test_a_switch_of_the_file_can_be_switched_off(tmp_path, check):
    tscn(tmp_path, SQUARE, node("/L", "Node2D"), body("A"), body("B", position="Vector2(15, 9)"))
    assert (check()[0], check("--strict")[0]) == (0, 1)
    write(tmp_path / "spirit-level.toml", "strict = true")
    assert (check()[0], check("--no-strict")[0]) == (1, 0)


def test_what_tables_ignore_adds_up_and_paths_are_the_files(tmp_path):
    text = (
        'ignore = ["gap"]\nbaseline = "ci\\known.json"\nno-plain-tiles = true\nmirror = [1, 0, 0]\n'
    )
    text += '[[levels]]\nmatch = ["x", "*.tmx"]\nignore = "step"\nrotation = 4\nlayers = ["Walls"]'
    write(tmp_path / "spirit-level.toml", text)
    assert request_for(tmp_path / "maps" / "a.tmx").values == {
        "ignore": ("gap", "step"),
        "baseline": tmp_path / "ci" / "known.json",
        "plain-tiles": False,
        "rotation": 4,
        "layers": ("Walls",),
    }


def test_layers_for_some_maps(tmp_path, found):
    for name in ("a.tmx", "b.tmx"):
        tmx(tmp_path, tileset(), layer([[2]], "One"), layer([[3]], "Two"), file=name)
    write(tmp_path / "spirit-level.toml", '[[levels]]\nmatch = "a.tmx"\nlayers = ["One", "Two"]')
    assert found() == {"a.tmx": ["overlap"], "b.tmx": []}


def test_what_is_excused_is_counted(tmp_path, check):
    marked = {"metadata/spirit_level_ignore": '"duplicate,stuck"'}
    groups = node("Variants", "Node2D"), node("Own", "Node2D", position="Vector2(99, 0)", **marked)
    twins = (body(f"{group}/{name}") for group in ("Variants", "Own") for name in "AB")
    tscn(tmp_path, SQUARE, node("/L", "Node2D"), *groups, *twins)
    assert check()[1].endswith("1 error (1 fixable with --fix), 1 excused\n")
    write(tmp_path / "spirit-level.toml", 'ignore_objects = ["Variants\\*"]')
    assert check()[1].endswith("no errors, 2 excused\n")


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ('exlude = ["a"]', ['"exlude"', '"exclude"']),
        ('ignore = ["duplicat"]', ['"duplicat"', '"duplicate"']),
        ('[[level]]\nmatch = "a"', ['"level"', '"levels"']),
        ('[[levels]]\nmach = "a"', ['"mach"', '"match"', "number 1"]),
        ('[[levels]]\nmatch = "a"\nignore_object = []', ['"ignore_object"', '"ignore_objects"']),
        ("[[levels]]\nstrict = true", ["match ="]),
        ('[[levels]]\nmatch = "a"\nexclude = ["b"]', ['"exclude"', "above"]),
        ('space = "sold"', ['"space"', '"solid"']),
        ("tolerance = -1", ['"tolerance"', "-1"]),
        ('strict = "maybe"', ['"strict"', "true or false"]),
        ("mirror = [1, 0]", ['"mirror"', "three numbers"]),
        ("exclude = [1]", ['"exclude"', "quotes"]),
        ("exclude = [drafts]", ["TOML", "line 1"]),
        ("strict =\xa0true", ["no-break space"]),
        ("# T\udcfcr", ["UTF-8", "0xFC"]),
    ],
)
def test_a_slip_is_named_with_the_nearest_right_word(text, told, game, check):
    (game / "spirit-level.toml").write_bytes(text.encode(errors="surrogateescape"))
    status, out, err = check()
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert [word for word in ("spirit-level.toml", *told) if word not in err] == []


def test_a_misspelt_code_in_a_flag_is_named_too(game, check):
    status, _, err = check("--ignore", "gap,stuk")
    assert (status, 'did you mean "stuck"' in err) == (2, True)


def test_every_key_is_a_flag(check):
    usage = check("--help")[1]
    assert [flag for flag in KEYS if f"--{flag}" not in usage] == []


@pytest.mark.skipif(not shutil.which("git"), reason="git is the judge")
def test_patterns_match_as_those_of_git_do(tmp_path):
    files = ["a.tmx", "maps/a.tmx", "maps/deep/b.tmx", "x/maps/c.tscn", "maps2/a.tmx", "x/y/z.json"]
    patterns = (
        "*.tmx maps maps/ /maps maps/* maps/** maps/*.tmx **/maps/* x/**/z.json m?ps*/a.* [ax]*"
    )
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    for name in files:
        write(tmp_path / name, "")
    for pattern in patterns.split():
        command = ["git", "ls-files", "--others", "--ignored", "--exclude", pattern]
        theirs = subprocess.check_output(command, cwd=tmp_path, text=True).split()
        ours = [name for name in files if matches_any(tmp_path / name, [pattern], tmp_path)]
        assert sorted(ours) == theirs != [], pattern
