"""Running the command line as a process of its own, as a pipeline does."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from spirit_level.cli import main


def spirit_level(*arguments, cwd=None, **environment):
    command = [sys.executable, "-m", "spirit_level", *map(str, arguments)]
    done = subprocess.run(
        command,
        capture_output=True,
        cwd=cwd,
        env=os.environ | environment,
        encoding="utf-8",
        timeout=300,
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done


def checked(*arguments, **options):
    """The exit status, and the JSON report's files."""
    done = spirit_level("check", *arguments, "--format", "json", **options)
    return done.returncode, json.loads(done.stdout)["files"]


def overlapping(report):
    return [finding["objects"] for finding in report["findings"] if finding["code"] == "overlap"]


def write_list(path, *tiles):
    records = [
        {"name": name, "type": "rect", "center": [x, 0], "size": [1, 1]} for name, x in tiles
    ]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(
        json.dumps({"colliders": records}, indent=1, ensure_ascii=False), encoding="utf-8"
    )
    return path


@pytest.fixture
def check(tmp_path, monkeypatch, capsys):
    """Runs `check` in this process and in the test's folder. Gives the status, stdout and stderr."""
    monkeypatch.chdir(tmp_path)
    for name in ("GITHUB_WORKSPACE", "GITHUB_STEP_SUMMARY", "FORCE_COLOR", "NO_COLOR"):
        monkeypatch.delenv(name, raising=False)

    def run(*arguments):
        jobs = [] if {"-j", "--jobs"} & set(arguments) else ["-j", "1"]
        return main(["check", *jobs, *map(str, arguments)]), *capsys.readouterr()

    return run


@pytest.fixture
def found(check):
    """The codes of the findings in each file that `check` took, by its path."""

    def run(*arguments):
        files = json.loads(check(*arguments, "--format", "json")[1])["files"]
        return {Path(f["path"]).as_posix(): [it["code"] for it in f["findings"]] for f in files}

    return run
