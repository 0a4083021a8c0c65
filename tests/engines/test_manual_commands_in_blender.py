"""The manual's commands run, and give the status and the lines that it shows."""

import re
import runpy
import shlex
import shutil
import subprocess
import sys

import bpy
import pytest
from command_line import spirit_level
from demo import build_west_wing
from manual_pages import blocks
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


def test_the_script_redraws_every_drawing(tmp_path):
    copy = shutil.copytree(PICTURES, tmp_path / "scripts" / "pictures")
    subprocess.run([sys.executable, copy, "drawings"], check=True)
    drawn, kept = (
        {path.name for path in root.glob("docs/pictures/*.svg")} for root in (tmp_path, ROOT)
    )
    assert drawn == kept != set()
