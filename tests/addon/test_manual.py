"""The examples in the manual run, and its links lead somewhere."""

import re
import shlex

import bpy
import pytest
from command_line import spirit_level
from demo import build_west_wing
from shared_data import ROOT

from spirit_level import __version__, core

PAGES = {
    path: path.read_text(encoding="utf-8")
    for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
}


def blocks(language):
    return [
        pytest.param(code, id=f"{path.stem}-{number}")
        for path, text in PAGES.items()
        for number, code in enumerate(re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL))
    ]


@pytest.mark.parametrize("code", blocks("python"))
def test_python_examples(code, tmp_path, monkeypatch):
    assert "assert " in code
    monkeypatch.chdir(tmp_path)
    exec(code, {})


@pytest.mark.parametrize("code", blocks("console"))
def test_command_examples(code, tmp_path):
    build_west_wing()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"))
    for line in code.splitlines():
        done = spirit_level(*shlex.split(line)[2:], cwd=tmp_path)
        assert (done.returncode, done.stderr) == (int("junit" in line), ""), line


def test_links_the_version_and_the_api_are_current():
    for path, text in PAGES.items():
        for target in re.findall(r"\]\(([^)#]+)", text):
            assert (path.parent / target).exists(), (path, target)
    assert f"spirit_level-{__version__}.zip" in PAGES[ROOT / "README.md"]
    assert [
        name for name in core.__all__ if f"`{name}" not in PAGES[ROOT / "docs" / "core.md"]
    ] == []
