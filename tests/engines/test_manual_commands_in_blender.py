"""The manual's commands run, and give the status and the lines that it shows."""

import json
import re
import runpy
import shlex
import shutil
import subprocess
import sys

import bpy
import pytest
from command_line import checked, spirit_level
from demo import build_west_wing
from manual_pages import PAGES, blocks
from shared_data import ROOT

PICTURES = ROOT / "scripts" / "pictures"


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("samples")
    bpy.ops.wm.read_homefile(use_empty=True)
    build_west_wing()
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "level.blend"))
    runpy.run_path(str(PICTURES / "cave.py"))["write_cave"](folder / "levels" / "cave.tmx")
    return folder


@pytest.fixture
def project(samples, tmp_path):
    return shutil.copytree(samples, tmp_path / "project")


@pytest.mark.parametrize("session", blocks("console"))
def test_command_examples(session, project):
    for typed, shown in re.findall(
        r"^\$ spirit-level (.*)\n((?:[^$].*\n)*)", session, re.MULTILINE
    ):
        done = spirit_level(*shlex.split(typed, comments=True), cwd=project)
        assert (done.returncode, done.stderr) == (int(typed.endswith("# exits with 1")), ""), typed
        assert done.stdout.startswith(shown.partition("…")[0]), typed


def test_the_github_recipe_fails_only_on_a_new_finding(project):
    (typed,) = re.findall(r"- run: spirit-level (.*)", PAGES[ROOT / "docs" / "ci.md"])
    spirit_level("check", "levels", "--write-baseline", "known.json", cwd=project)
    assert spirit_level(*typed.split(), cwd=project).returncode == 0
    cave = project / "levels" / "cave.tmx"
    cave.write_text(cave.read_text().replace('x="288"', 'x="285"'))
    done = spirit_level(*typed.split(), cwd=project)
    assert (done.returncode, done.stdout.count("::error file=levels/cave.tmx,line=")) == (1, 1)


def test_the_sample_list_is_read_and_gives_a_report_like_the_sample(tmp_path):
    samples = re.findall(r"```json\n(.*?)```", PAGES[ROOT / "docs" / "headless.md"], re.DOTALL)
    report, colliders = samples
    (tmp_path / "list.json").write_text(colliders)
    status, (found,) = checked(tmp_path / "list.json")
    (shown,) = json.loads(report)["files"]
    assert (status, found.keys()) == (1, shown.keys())
    assert found["findings"][0].keys() == shown["findings"][0].keys()


def test_the_script_redraws_every_drawing(tmp_path):
    copy = shutil.copytree(PICTURES, tmp_path / "scripts" / "pictures")
    subprocess.run([sys.executable, copy, "drawings"], check=True)
    drawn, kept = (
        {path.name for path in root.glob("docs/pictures/*.svg")} for root in (tmp_path, ROOT)
    )
    assert drawn == kept != set()
