"""Which files `check` takes in a game's folder, and what it says of the others."""

import json
import subprocess

import pytest
from command_line import write_list
from editor_files import (
    BOX,
    SQUARE,
    body,
    element,
    layer,
    link,
    node,
    objects,
    tileset,
    tmx,
    tscn,
    write,
)
from programs import program

LEVEL = node("/Level", "Node2D")
DOUBLED = SQUARE, LEVEL, body("A"), body("B")
TWINS = objects(BOX, BOX.replace('id="1"', 'id="2"'))


@pytest.mark.parametrize("is_repository", [True, False])
def test_no_arguments_mean_this_folder_less_what_is_not_the_games(
    is_repository, tmp_path, check, found
):
    git = program("git")
    if is_repository:
        subprocess.run([git, "init", "-q"], check=True)
    hidden = ["build/a.tscn", "old.tscn", ".godot/b.tscn", "addons/tool/c.tscn", "drafts/d.tscn"]
    for name in ("levels/one.tscn", "levels/addons/two.tscn", *hidden):
        tscn(tmp_path, *DOUBLED, file=name)
    write(tmp_path / ".gitignore", "/build\nold.*\n")
    write(tmp_path / "drafts" / ".gdignore", "")
    assert found() == dict.fromkeys(["levels/addons/two.tscn", "levels/one.tscn"], ["duplicate"])  # noqa: RUF024
    total = check()[1].splitlines()[-1]
    said = (
        "Checked 2 files",
        "passed over 5",
        "2 ignored by git",
        "1 hidden",
        "1 in addons/",
        "2 errors",
    )
    assert [words for words in said if words not in total] == []
    for name in hidden:
        assert found(name) == {name: ["duplicate"]}
    assert [list(found(folder)) for folder in ("build", "addons")] == [hidden[:1], hidden[3:4]]
    assert list(found("levels", "--exclude", "addons/**")) == ["levels/one.tscn"]


@pytest.mark.parametrize(
    "words",
    [
        {"Colliders": "Kollisionskörper"},
        {"Colliders": ["Kollider", "Collisionneurs"], "Start": ["Los"]},
        {"Colliders": [{"de": "Kollider"}]},
        {"Colliders": {"de": "Kollider"}, "version": 7},
        ["Colliders"],
    ],
)
def test_a_word_list_with_the_key_colliders_is_passed_over(words, tmp_path, check):
    write_list(tmp_path / "level.json", ("A", 0))
    write(tmp_path / "words.json", json.dumps(words))
    status, out, err = check()
    assert (status, err, "passed over 1" in out) == (0, "", True)
    assert check("words.json")[0] == 2


def test_levels_that_were_not_checked_are_counted_with_the_reason(tmp_path, check):
    tmx(tmp_path, tileset(), layer([[1]], "Walls"), file="walled.tmx")
    tmx(tmp_path, tileset(), layer([[2]], "Sky"), file="sky.tmx")
    tscn(tmp_path, link(1, "res://rock.fbx"), LEVEL, node("Rock", instance=1), file="menu.tscn")
    write(tmp_path / "rock.fbx", "")
    write(tmp_path / "packed.scn", "RSRC")
    status, out, _ = check()
    assert status == 0
    for words in (
        "in 2 files (it has no colliders)",
        "sky.tmx: chosen: no layer",
        "rock.fbx",
        "packed.scn: passed over: it is a binary",
        "1 part unread",
    ):
        assert words in out
    report = json.loads(check("--format", "json", "--layers", "Walls")[1])
    assert {it["path"]: it["reason"][:18] for it in report["passed_over"]}[
        "sky.tmx"
    ] == "no layer is called"
    files = {file["path"]: file for file in json.loads(check("--format", "json")[1])["files"]}
    assert files["sky.tmx"]["not_checked"]["overlap"] == "it has no colliders"
    assert ["rock.fbx" in str(part) for part in files["menu.tscn"]["unread"]] == [True]


def test_a_run_that_checks_nothing_by_mistake_fails(tmp_path, check):
    assert check()[0] == 2
    tmx(tmp_path, tileset(), layer([[1]]))
    write(tmp_path / "project.godot", "")
    for path in (".", "map.tmx"):
        status, _, err = check(path, "--layers", "Grund")
        assert (status, '"Ground"' in err) == (2, True)


def test_the_files_of_a_commit_are_clean_if_they_hold_nothing_to_check(tmp_path, check):
    tscn(tmp_path, node("/Menu", "Control"), file="menu.tscn")
    others = ["README.md", "hero.gd", "theme.tres", "package.json", "web/App.tsx", "icon.png"]
    for name in others:
        write(tmp_path / name, "{}")
    status, out, err = check("menu.tscn", *others)
    assert (status, err, "passed over 6" in out) == (0, "", True)
    assert (check(*others)[0], check("gone.tscn")[0]) == (0, 2)


def test_a_changed_prefab_checks_the_levels_that_use_it(tmp_path, found):
    shape = '[gd_resource type="CircleShape2D" format=3]\n\n[resource]\n'
    write(tmp_path / "props" / "round.tres", shape)
    crate = (
        node("/Crate", "StaticBody2D"),
        node("Shape", "CollisionShape2D", shape="ExtResource(1)"),
    )
    tscn(
        tmp_path,
        link(1, "res://props/round.tres", "Shape2D"),
        *crate,
        file="props/crate.tscn",
        uid="uid://crate",
    )
    moved = link(1, "res://was/here.tscn", uid="uid://crate")
    tscn(tmp_path, moved, LEVEL, node("A", instance=1), file="room.tscn")
    tscn(tmp_path, link(1, "res://room.tscn"), LEVEL, node("Room", instance=1), file="world.tscn")
    tscn(tmp_path, *DOUBLED, file="other.tscn")
    users = ["props/crate.tscn", "room.tscn", "world.tscn"]
    assert list(found("props/crate.tscn")) == sorted(found("props/round.tres")) == users
    assert list(found("world.tscn")) == users[2:]
    assert len(found(write(tmp_path / "spirit-level.toml", "").name)) == 4


def test_a_changed_tile_set_checks_the_maps_that_use_it(tmp_path, found):
    write(tmp_path / "sets" / "a.tsx", tileset())
    used = element("tileset", firstgid=1, source="../sets/a.tsx")
    tmx(tmp_path, used, layer([[1]]), TWINS, file="maps/user.tmx")
    tmx(tmp_path, TWINS, file="maps/other.tmx")
    ((path, codes),) = found("sets/a.tsx").items()
    assert (path, "duplicate" in codes) == ("maps/user.tmx", True)


def test_a_tiled_world_has_its_maps_checked(tmp_path, check, found):
    for name in ("maps/a.tmx", "maps/unused.tmx", "part-1-2.tmx"):
        tmx(tmp_path, TWINS, file=name)
    world = {
        "maps": [{"fileName": "maps\\a.tmx"}],
        "patterns": [{"regexp": r"part-(\d+)-(\d+)\.tmx"}],
    }
    write(tmp_path / "all.world", json.dumps(world))
    assert found("all.world") == {"maps/a.tmx": ["duplicate"], "part-1-2.tmx": ["duplicate"]}
    assert len(found()) == 3
    (tmp_path / "maps" / "a.tmx").unlink()
    write(tmp_path / "cut.world", "{")
    status, _, err = check("all.world", "cut.world")
    assert (status, "a.tmx: there is no such file" in err, "cut.world: not valid" in err) == (
        2,
        True,
        True,
    )


def test_patterns_that_no_shell_expanded(tmp_path, check, found):
    for name in ("b.tmx", "a.tmx", "maps/c.tmx", "[old].tmx"):
        tmx(tmp_path, TWINS, file=name)
    assert list(found("?.tmx", "[old].tmx")) == ["a.tmx", "b.tmx", "[old].tmx"]
    assert len(found("**/*.tmx")) == 4
    status, _, err = check("*.tscn")
    assert (status, "*.tscn" in err) == (2, True)


@pytest.mark.parametrize("suffix", [".glb", ".gltf", ".blend", ".tscn", ".tmx", ".json", ".world"])
def test_a_git_lfs_pointer_is_told_to_pull(suffix, tmp_path, check):
    write(
        tmp_path / f"level{suffix}",
        "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n",
    )
    for path in (f"level{suffix}", "."):
        status, _, err = check(path)
        assert (status, "git lfs pull" in err) == (2, True)


def test_one_stray_byte_is_an_error_that_names_it(tmp_path, check):
    path = tscn(tmp_path, SQUARE, LEVEL, body("Tür"))
    path.write_bytes(path.read_bytes().replace(b"Level", b"L\xe9vel"))
    status, _, err = check()
    assert (status, "level.tscn: it is not valid UTF-8 (byte 0xE9 on line 5)" in err) == (2, True)


def test_a_tiled_map_is_mirrored_about_its_middle(tmp_path, check):
    tmx(
        tmp_path,
        tileset(shapes=element("object", width=16, height=16)),
        layer([[1, 0, 1]]),
        width=3,
        height=1,
    )
    assert check("--mirror", 1, 0, 0)[0] == 0
    assert check("--mirror", 1, 0, 0, "--point", 0, 0, 0)[0] == 1
    assert check("--point", 0, 0, 0)[0] == 2


def test_one_lost_file_is_told_once_with_all_the_levels_that_it_costs(tmp_path, check):
    names = [f"level{number}.tscn" for number in range(8)]
    for name in names:
        tscn(tmp_path, link(1, "res://lost.tscn"), LEVEL, node("A", instance=1), file=name)
    status, _, err = check()
    assert (status, err.count("lost.tscn"), err.count("\n")) == (2, 1, 1)
    assert all(name in err for name in names)


def test_a_project_that_lies_in_its_add_ons_says_so(tmp_path, check):
    tscn(tmp_path, *DOUBLED, file="addons/kit/level.tscn")
    status, _, err = check()
    assert (status, "all its scenes are in addons/" in err) == (2, True)
