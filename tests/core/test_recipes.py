"""The manual's samples and recipes for `check`, and the hook and the action that they name."""

import json
import os
import re
import subprocess
import sys
import textwrap
from xml.etree import ElementTree

import pytest
from command_line import checked
from editor_files import BOX, element, objects, tmx, write
from manual_pages import PAGES
from programs import program
from shared_data import ROOT

from spirit_level.core.check.keys import KEYS
from spirit_level.core.formats.table import LEVEL_SUFFIXES

HEADLESS, CI = (PAGES[ROOT / "docs" / name] for name in ("headless.md", "ci.md"))
TWINS = BOX, BOX.replace('id="1"', 'id="2"')


def samples(language, page):
    return re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)


def test_the_manual_has_every_flag_of_check():
    assert [flag for flag in KEYS if not re.search(rf"`--(no-)?{flag}[ `]", HEADLESS)] == []


def test_the_sample_list_is_read_and_gives_a_report_like_the_sample(tmp_path):
    report, colliders = samples("json", HEADLESS)
    status, (found,) = checked(write(tmp_path / "list.json", colliders))
    (shown,) = json.loads(report)["files"]
    assert (status, found.keys()) == (1, shown.keys())
    finding, sample = found["findings"][0], shown["findings"][0]
    assert finding.keys() == sample.keys()
    assert [finding[key] for key in ("objects", "depth", "normal")] == [
        sample[key] for key in ("objects", "depth", "normal")
    ]


def test_the_sample_settings_hold(tmp_path, found):
    write(tmp_path / "spirit-level.toml", *samples("toml", HEADLESS))
    tmx(tmp_path, objects(*TWINS), file="drafts/a.tmx")
    tmx(tmp_path, objects(*TWINS, name="Variants"), file="levels/b.tmx")
    assert found() == {"levels/b.tmx": []}


def test_the_hook_takes_levels_and_their_parts_and_no_add_ons():
    hook = dict(
        re.findall(r"^[- ] (\w+): (.*)", (ROOT / ".pre-commit-hooks.yaml").read_text(), re.M)
    )
    assert f"id: {hook['id']}" in CI
    wanted = [
        f"levels/a{suffix}"
        for suffix in {*LEVEL_SUFFIXES, ".TMX", ".tsx", ".tres", ".world"} - {".scn"}
    ]
    wanted += ["spirit-level.toml", "a.glb.import"]
    others = ["addons/a.tscn", "game/.hidden/a.tscn", "a.gd", "a.png.import", "pyproject.toml"]
    taken = [
        name
        for name in wanted + others
        if re.search(hook["files"], name) and not re.search(hook["exclude"], name)
    ]
    assert taken == wanted


@pytest.mark.skipif(os.name == "nt", reason="its stand-in for Python is a shell script")
def test_the_action_fails_only_on_a_new_finding(tmp_path, check):
    """Its own script runs, but with this Python in the place of one that it would install."""
    script = textwrap.dedent((ROOT / "action.yml").read_text().rpartition("run: |\n")[2])
    stand_in = f'#!/bin/sh\n[ "$2" = -m ] || exec "{sys.executable}" "$@"\n'
    (python := write(tmp_path / ".temp/spirit-level/bin/python", stand_in)).chmod(0o755)
    (arguments,) = re.findall(r"args: (.*)", CI)
    summary = tmp_path / "summary.md"
    environment = {
        "PYTHON": python,
        "RUNNER_TEMP": tmp_path / ".temp",
        "GITHUB_STEP_SUMMARY": summary,
    }
    environment |= {"ARGS": f"{arguments} --exclude '$(touch ran)'"}

    def job():
        command = [program("bash"), "-eo", "pipefail", "-c", script]
        done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
        return done.returncode, done.stdout.count("::error file=levels/a.tmx,line=")

    tmx(tmp_path, objects(*TWINS), file="levels/a.tmx")
    check("levels", "--write-baseline", "known.json")
    assert job() == (0, 0)
    more = (element("object", id=number, x=90, width=1, height=1) for number in (3, 4))
    tmx(tmp_path, objects(*TWINS, *more), file="levels/a.tmx")
    assert (job(), summary.read_text().count("duplicate"), (tmp_path / "ran").exists()) == (
        (1, 1),
        1,
        False,
    )


def test_the_gitlab_recipe_checks_every_file_or_fails(tmp_path):
    script = "\n".join(re.findall(r"^    - ((?:git|split|xargs) .*)", CI, re.MULTILINE))
    script = script.replace("*.blend", "*.tmx")
    command = f'exec "{sys.executable}" -m spirit_level "$@"'
    write(tmp_path / "bin" / "spirit-level", f"#!{program('bash')}\n{command}\n").chmod(0o755)
    write(tmp_path / "known.json", '{"files": []}')
    path = f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}"

    def job(**variables):
        """Whether it passes, and the files in its report."""
        report = write(tmp_path / "report.xml", "")
        lines = f"git init -q; git add .\n{script}"
        environment = {k: v for k, v in os.environ.items() if not k.startswith(("CI_NODE", "GIT_"))}
        environment |= variables | {"PATH": path}
        done = subprocess.run(
            ["bash", "-ec", lines], cwd=tmp_path, env=environment, capture_output=True
        )
        suites = ElementTree.fromstring(report.read_text() or "<none/>")
        return not done.returncode, [suite.get("name") for suite in suites]

    assert job() == (False, [])
    names = ["a b.tmx", "forêt.tmx", 'say "hi".tmx']
    for name in names:
        tmx(tmp_path, objects(*[BOX] * (1 + ("ê" in name))), file=f"levels/{name}")
    names = [f"levels/{name}" for name in names]
    assert job(CI_NODE_TOTAL="1") == (False, names)
    shards = [job(CI_NODE_INDEX=index, CI_NODE_TOTAL="2") for index in "12"]
    assert shards == [(True, names[::2]), (False, names[1:2])]
