"""A baseline excuses what it has seen, and no more."""

import json
import shutil

import pytest
from command_line import write_list
from editor_files import BOX, element, objects, tmx, write
from shared_data import ROOT


def test_only_new_findings_fail_in_any_checkout(tmp_path, check):
    first, second = tmp_path / "first", tmp_path / "second"
    write_list(first / "levels" / "a.json", ("A", 0), ("B", 0.5))
    assert check("first/levels", "--write-baseline", "first/known.json")[0] == 0
    shutil.copytree(first, second)
    arguments = second / "levels", "--baseline", second / "known.json", "--format", "json"
    assert check(*arguments)[0] == 0
    write_list(second / "levels" / "a.json", ("A", 0), ("B", 0.45), ("C", 1.2))
    status, out, _ = check(*arguments)
    (file,) = json.loads(out)["files"]
    assert (status, [it["objects"] for it in file["findings"]], file["known"]) == (
        1,
        [["B", "C"]],
        1,
    )


@pytest.mark.parametrize(("x", "status"), [(0.995, 0), (0.989, 0), (0.98, 1), (0.2, 1)])
def test_an_overlap_that_has_grown_is_new(x, status, tmp_path, check):
    check(write_list(tmp_path / "a.json", ("A", 0), ("B", 0.99)), "--write-baseline", "known.json")
    write_list(tmp_path / "a.json", ("A", 0), ("B", x))
    assert check("a.json", "--baseline", "known.json")[0] == status


def test_a_stack_that_has_grown_is_new(tmp_path, check):
    stack = [BOX.replace('id="1"', f'id="{number}"') for number in (1, 2, 3)]
    check(tmx(tmp_path, objects(*stack[:2])), "--write-baseline", "known.json")
    far = element("object", id=9, x=90, width=1, height=1)
    assert check(tmx(tmp_path, objects(far, *stack[:2])), "--baseline", "known.json")[0] == 0
    assert check(tmx(tmp_path, objects(*stack)), "--baseline", "known.json")[0] == 1


def test_objects_without_ids_are_known_by_where_they_stand(tmp_path, check):
    def box(x):
        return element("object", x=x, y=0, width=10, height=10 + x % 7)

    pairs = [box(x + step) for x in range(0, 1000, 100) for step in (0, 5)]
    flags = "--strict", "--baseline", "known.json"
    path = tmx(tmp_path, objects(box(-50), *pairs, name="Walls"))
    assert check(path, "--write-baseline", "known.json")[1].endswith("10 in the baseline\n")
    assert check(tmx(tmp_path, objects(*pairs, name="Walls")), *flags)[0] == 0
    tmx(tmp_path, objects(box(2000), box(2005), *pairs[2:], name="Walls"))
    assert check(path, *flags)[1].endswith("1 error, 9 in the baseline\n")


def test_a_baseline_of_1_1_knows_a_duplicate_as_an_overlap(tmp_path, check):
    tmx(tmp_path, objects(BOX, BOX.replace('id="1"', 'id="2"')))
    known = {"code": "overlap", "objects": [f"Things/object (id {number})" for number in (1, 2)]}
    write(
        tmp_path / "known.json",
        json.dumps({"version": 1, "files": [{"path": "map.tmx", "findings": [known]}]}),
    )
    assert (check()[0], check("--baseline", "known.json")[0]) == (1, 0)


def test_the_stored_baseline_excuses_its_level_and_can_be_written_again(tmp_path, check):
    for name in ("baseline_v1.json", "colliders_v1.json"):
        shutil.copy(ROOT / "tests" / "fixtures" / name, tmp_path)
    assert check("colliders_v1.json")[0] == 1
    assert check("colliders_v1.json", "--baseline", "baseline_v1.json")[0] == 0
    assert check("colliders_v1.json", "--write-baseline", "baseline_v1.json")[0] == 0


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_report_that_powershell_saved_serves_as_a_baseline(encoding, tmp_path, check):
    write_list(tmp_path / "a.json", ("Café", 0), ("B", 0.5))
    report = check("a.json", "--format", "json")[1]
    (tmp_path / "known.json").write_text(report, encoding, newline="\r\n")
    assert check("a.json", "--baseline", "known.json")[0] == 0


def test_the_settings_file_may_name_it(tmp_path, check):
    write_list(tmp_path / "levels" / "a.json", ("A", 0), ("B", 0.5))
    write(tmp_path / "spirit-level.toml", 'baseline = "known.json"')
    status, _, err = check()
    assert (status, err.count("\n"), "known.json" in err) == (2, 1, True)
    assert [check("--write-baseline", "known.json")[0] for _ in "12"] == [0, 0]
    assert check("levels")[1].endswith("no errors, 1 in the baseline\n")
