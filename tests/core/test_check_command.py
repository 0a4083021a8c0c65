import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
from command_line import checked, overlapping, spirit_level, write_list
from shared_data import LEVELS, assert_expected_pairs, data_path

from spirit_level.cli import main


def test_a_folder_of_real_levels(tmp_path):
    status, files = checked(data_path("levels"), "--all-pairs", "--svg", tmp_path / "maps.svg")
    assert (status, [Path(file["path"]).stem for file in files]) == (1, LEVELS)
    for level, file in zip(LEVELS, files, strict=True):
        assert_expected_pairs(level, overlapping(file))
    assert len(overlapping(files[-1])) == 71
    titles = ElementTree.parse(tmp_path / "maps.svg").findall(".//{*}title")
    assert len(titles) == sum(file["colliders"] for file in files)


def test_exit_statuses_and_one_unreadable_file_among_others(tmp_path):
    clean = write_list(tmp_path / "clean.json", ("A", 0), ("B", 1))
    faulty = write_list(tmp_path / "faulty.json", ("A", 0), ("B", 0.9))
    assert [
        checked(*arguments)[0]
        for arguments in (
            [clean],
            [faulty],
            [faulty, "--tolerance", 0.2],
            [faulty, "--ignore", "overlap"],
        )
    ] == [0, 1, 0, 0]
    done = spirit_level("check", tmp_path / "missing.json", faulty, "--format", "junit")
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "missing.json" in done.stderr
    suites = ElementTree.fromstring(done.stdout)
    assert [suites.get(key) for key in ("tests", "failures", "errors")] == ["2", "1", "1"]


def test_an_unforeseen_failure_in_one_file_spares_the_others(tmp_path, monkeypatch, capsys):
    def read(path):
        return path.read_bytes() if path.stem == "good" else 1 / 0

    monkeypatch.setattr("spirit_level.core.formats.table.read_bytes", read)
    paths = [write_list(tmp_path / f"{name}.json", ("A", 0)) for name in ("odd", "good")]
    assert main(["check", "-j1", *map(str, paths)]) == 2
    out, err = capsys.readouterr()
    assert ("1 file with 1 collider" in out, "odd.json: the check failed" in err) == (True, True)


def test_a_list_with_no_colliders_is_clean_and_says_so(tmp_path, check):
    status, out, _ = check(write_list(tmp_path / "empty.json"))
    assert (status, "it has no colliders" in out) == (0, True)


def test_parts_may_be_nested_only_to_the_limit(tmp_path, found):
    shape = {"type": "circle", "center": [0, 0], "radius": 1}
    for depth in range(1, 16):
        shape = {"type": "compound", "parts": [shape]}
        (tmp_path / f"{depth}.json").write_text(json.dumps({"colliders": [shape]}))
    assert found("14.json", "15.json") == {"14.json": [], "15.json": ["bad_collider"]}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_lists_as_people_save_them(tmp_path, encoding):
    clean = write_list(tmp_path / "clean.json", ("Café", 0), ("B", 0.5))
    text = (
        clean.read_text(encoding="utf-8")
        .replace("\n", "\r\n")
        .replace('"center"', '"Center"')
        .replace("0.5", '"0.5"')
    )
    (tmp_path / "SAVED.JSON").write_bytes(text.encode(encoding))
    assert (
        checked(tmp_path / "SAVED.JSON")[1][0]["findings"] == checked(clean)[1][0]["findings"] != []
    )


def test_names_survive_a_locale_that_is_not_utf_8(tmp_path):
    path = write_list(tmp_path / "level.json", ("壁", 0), ("B", 0.5))
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert "\\u58c1" in spirit_level("check", path, **ascii_only).stdout
    assert overlapping(checked(path, **ascii_only)[1][0]) == [["B", "壁"]]


def test_a_report_is_never_written_over_an_input(tmp_path):
    path = write_list(tmp_path / "level.json", ("A", 0))
    before = path.read_bytes()
    assert (spirit_level("check", path, "--svg", path).returncode, path.read_bytes()) == (2, before)


def test_bench_prints_json():
    timings = json.loads(spirit_level("bench", "--invoke-count", 10, "--format", "json").stdout)[
        "timings"
    ]
    assert [(t["name"], t["disagreements"]) for t in timings[:2]] == [
        ("barycentric", 0),
        ("same side", 0),
    ]
