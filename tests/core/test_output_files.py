"""No output replaces a file of another kind, and a failed run leaves its outputs as they were."""

import json
import os

import pytest
from command_line import write_list

from spirit_level.cli import main
from spirit_level.core.formats import output_files

OUTPUTS = {"--write-baseline": "known.json", "-o": "report.json", "--svg": "map.svg"}
FOREIGN = {
    "level.blend": b"BLENDER-v405\0\0",
    "packed.blend": b"(\xb5/\xfd\0\0",
    "no suffix": b"glTF\2\0\0\0",
    "list.json": b'{"Colliders": [{"name": "Cut sh',
    "utf16.json": '{"colliders": []}'.encode("utf-16"),
    "package.json": b'{"name": "game"}',
    "map.tmx": b'<?xml version="1.0"?><map/>',
    "notes.txt": b"To do\n",
    "README.md": b"# My game\n",
}


def run(*arguments):
    return main([str(argument) for argument in arguments])


@pytest.fixture
def level(tmp_path):
    return write_list(tmp_path / "level.json", ("A", 0), ("B", 0.5))


@pytest.mark.parametrize("flag", OUTPUTS)
@pytest.mark.parametrize("name", FOREIGN)
def test_a_forgotten_name_costs_no_file(name, flag, level, tmp_path, capsys):
    (tmp_path / name).write_bytes(FOREIGN[name])
    assert run("check", flag, tmp_path / name, level) == 2
    assert (tmp_path / name).read_bytes() == FOREIGN[name]
    assert name in capsys.readouterr().err


@pytest.mark.parametrize("second", OUTPUTS)
@pytest.mark.parametrize("first", OUTPUTS)
@pytest.mark.parametrize("form", ["text", "json", "junit"])
def test_our_own_files_are_replaced_only_by_their_kind(first, second, form, level, tmp_path):
    path = tmp_path / "output"
    run("check", level, "--format", form, first, path)
    written = path.read_bytes()
    assert (run("check", level, second, path) == 2) == (first != second)
    assert first == second or path.read_bytes() == written


def test_the_baseline_is_never_the_report(level, tmp_path):
    known = tmp_path / "known.json"
    assert run("check", level, "--write-baseline", known, "-o", known) == 2
    assert run("check", level, "--write-baseline", known) == 0
    assert run("check", level, "--baseline", known, "-o", known) == 2
    assert run("check", level, "--baseline", known) == 0


def test_a_level_that_is_cut_short_keeps_its_baseline(level, tmp_path):
    known, whole = tmp_path / "known.json", level.read_text()
    run("check", level, "--write-baseline", known)
    level.write_text(whole[:40])
    assert run("check", level, "--write-baseline", known) == 2
    level.write_text(whole)
    assert run("check", level, "--baseline", known) == 0


def test_one_output_that_cannot_be_written_leaves_the_others(level, tmp_path):
    known = tmp_path / "known.json"
    known.write_text(old := '{"version": 1, "files": []}')
    assert run("check", level, "--write-baseline", known, "-o", level / "report.txt") == 2
    assert (known.read_text(), sorted(os.listdir(tmp_path))) == (old, ["known.json", "level.json"])  # noqa: PTH208


@pytest.mark.parametrize("late", [False, True])
def test_an_interruption_says_whether_the_file_was_written(
    late, level, tmp_path, monkeypatch, capsys
):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("spirit_level.cli.console.Console.write" if late else "os.fsync", interrupt)
    assert run("check", level, "-o", tmp_path / "report.txt") == 2
    assert (
        ("after writing" in capsys.readouterr().err) == (tmp_path / "report.txt").exists() == late
    )


def test_export_overwrites_a_list_only_when_asked(level):
    assert run("export", level, "-o", level) == 2
    assert run("export", level, "-o", level, "--overwrite", "--tolerance", "0.5") == 0
    assert json.loads(level.read_text())["rules"]["tolerance"] == 0.5


@pytest.mark.skipif(os.name == "nt", reason="Windows has no modes")
def test_files_are_made_with_ordinary_rights_and_keep_theirs(tmp_path):
    (plain := tmp_path / "plain").mkdir()
    path = tmp_path / "report.txt"
    path.touch(0o640)
    with output_files.replacing(path) as scratch:
        assert scratch.parent.stat().st_mode == plain.stat().st_mode
        scratch.write_text("new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o640)
