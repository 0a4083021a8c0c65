"""The command line as continuous integration meets it."""

import json
import os
import re
import sys
import tomllib
from contextlib import suppress

import pytest
from command_line import spirit_level, write_list
from editor_files import (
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
from packaging.requirements import Requirement
from shared_data import ROOT

from spirit_level.cli import console, main

LEVEL = node("/Level", "Node2D")


@pytest.fixture
def project(tmp_path):
    game = tmp_path / "game"
    tscn(
        game, SQUARE, LEVEL, body("A"), body("B", position="Vector2(19, 0)"), file="levels/one.tscn"
    )
    tscn(game, node("/Menu", "Control"), file="menu.tscn")
    tscn(game, link(1, "res://hero.fbx"), node("/Hero", instance=1), file="hero.tscn")
    write(game / "hero.fbx", "")
    tmx(game, tileset(), layer([[1, 1]]))
    tmx(game, tileset(), layer([[2, 2]]), file="backdrop.tmx")
    write_list(game / "list.json", ("A", 0), ("B", 0.5))
    for name in ("settings.json", ".godot/copy.tscn", "drafts/.gdignore", "drafts/old.tscn"):
        write(game / name, "// No level\n{}")
    return game


def test_a_projects_folder_gives_its_levels_and_names_what_is_broken(project, check, found):
    levels = ("backdrop.tmx", "hero.tscn", "levels/one.tscn", "list.json", "map.tmx", "menu.tscn")
    assert list(found("game")) == [f"game/{name}" for name in levels]
    tscn(project, link(1, "res://gone.tscn"), node("/Level", instance=1), file="broken.tscn")
    status, out, err = check("game")
    assert (status, re.findall(r"game.(\w+\.t?scn)", err)) == (2, ["broken.tscn"])
    assert "1 error, 1 file could not be read" in out.splitlines()[-1]


def test_all_pairs_shows_what_the_engine_excuses(tmp_path, check):
    path = tscn(tmp_path, SQUARE, LEVEL, body("Wall"), body("Trigger", "Area2D"))
    path.write_text(
        path.read_text().replace(
            '"Area2D" parent="."]', '"Area2D" parent="."]\nposition = Vector2(5, 0)'
        )
    )
    assert (check(path, "--strict")[0], check(path, "--strict", "--all-pairs")[0]) == (0, 1)


def test_a_width_or_height_of_zero_switches_its_rule_off(tmp_path, found):
    floors = {"A": (0, 0), "B": (20.3, 0), "C": (40.3, 1)}
    tscn(
        tmp_path,
        SQUARE,
        LEVEL,
        *(body(name, position=f"Vector2{at}") for name, at in floors.items()),
    )
    flags = [], ["--gaps", 0], ["--steps", 0], ["--gaps", 0, "--steps", 0]
    assert [found(*given)["level.tscn"] for given in flags] == [
        ["gap", "step"],
        ["step"],
        ["gap"],
        [],
    ]


def test_steps_are_found_on_the_floors_of_each_kind_of_level(tmp_path, check):
    """The ceilings differ by 3 and the floors by 1, so a wrong way up would show."""
    boxes = {"A": (0, 10), "B": (-1, 14)}
    drawn = [
        element("object", name=n, x=10 * i, y=y, width=10, height=h)
        for i, (n, (y, h)) in enumerate(boxes.items())
    ]
    sources = [tmx(tmp_path, objects(*drawn))]
    for name in ("level.tscn", "list.json"):
        assert main(["export", str(sources[0]), "-o", name]) == 0
        sources.append(name)
    upright = [
        {"type": "rect", "center": [x, y], "size": [10, h]}
        for x, y, h in ((5, -5, 10), (15, -6, 14))
    ]
    sources.append(write(tmp_path / "up.json", json.dumps({"colliders": upright})))
    assert check(*sources)[0] == 0
    status, out, _ = check(*sources, "--steps", 4, "--format", "json")
    found = [
        [(f["code"], f["height"]) for f in file["findings"]] for file in json.loads(out)["files"]
    ]
    assert (status, found) == (1, [[("step", 1)]] * 4)


def test_several_processes_give_the_same_page_and_map(project, check):
    write(project / "cut.tmx", "<map")
    alone, shared = (
        check("game", "--format", "html", "--jobs", n, "--svg", f"{n}.svg") for n in (1, 3)
    )
    assert (alone[0], alone) == (2, shared)
    assert project.with_name("1.svg").read_text() == project.with_name("3.svg").read_text()


def test_a_process_that_crashes_costs_only_its_own_file(project, tmp_path):
    hook = "lambda event, about: event == 'open' and str(about[0]).endswith('list.json') and os._exit(9)"
    write(tmp_path / "site" / "sitecustomize.py", f"import os, sys; sys.addaudithook({hook})")
    path = os.pathsep.join([str(tmp_path / "site"), os.environ.get("PYTHONPATH", "")])
    done = spirit_level("check", project, "--jobs", 2, PYTHONPATH=path)
    assert (done.returncode, "Checked 5 files" in done.stdout, done.stderr.count("\n")) == (
        2,
        True,
        1,
    )
    assert "list.json: the process that checked it crashed" in done.stderr


@pytest.mark.parametrize(("jobs", "shown"), [(1, "% [2/2] game/list.json"), (2, "[2/2] game/")])
def test_progress_shows_on_a_terminal_and_is_wiped(jobs, shown, project, check, monkeypatch):
    screen, terminal = pytest.importorskip("pty").openpty()
    with os.fdopen(terminal, "w") as stream, monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", stream)
        out = check("game/map.tmx", "game/list.json", "--jobs", jobs)[1]
    written = b""
    with os.fdopen(screen, "rb", buffering=0) as reader, suppress(OSError):
        while chunk := reader.read(4096):
            written += chunk
    assert shown in written.decode()
    assert written.endswith(b"\r" + b" " * 79 + b"\r")
    assert check("game/map.tmx", "game/list.json")[1:] == (out, "")


@pytest.mark.parametrize(
    "content", [b"Kaydara FBX Binary  \0\x1a\0\xe8", b"; FBX 7.4.0\n", b"\0\0\0\x18\xff", b""]
)
def test_a_file_of_another_kind_is_told_the_kinds_that_are_read(content, tmp_path, check):
    (tmp_path / "a.fbx").write_bytes(content)
    status, _, err = check("a.fbx")
    assert (
        status,
        [kind for kind in (".blend", ".glb", ".tmx", ".tscn", ".json") if kind not in err],
    ) == (2, [])


def test_an_export_of_another_kind_is_told_the_kinds_that_are_written(tmp_path, capsys):
    source, target = write_list(tmp_path / "a.json", ("A", 0)), tmp_path / "a.xyz"
    assert (main(["export", str(source), "-o", str(target)]), target.exists()) == (2, False)
    assert {".json", ".tscn", ".tmx"} <= set(re.findall(r"\.\w+", capsys.readouterr().err))


@pytest.mark.parametrize("minor", [12, 14])
def test_a_python_that_blender_lacks_installs_and_is_told_which_to_use(minor, monkeypatch):
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"][
        "optional-dependencies"
    ]
    python = {"python_version": f"3.{minor}"}
    assert not any(Requirement(line).marker.evaluate(python) for line in extras["blender"])
    with monkeypatch.context() as patch:
        patch.setattr(sys, "version_info", (3, minor, 0))
        message = console._no_blender(ImportError("No module named 'bpy'"))
    assert re.search(rf"3\.11.*3\.13.*3\.{minor}", message)
