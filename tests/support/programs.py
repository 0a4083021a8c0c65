"""The real editors and engines that judge us, each from a variable or the PATH."""

import json
import os
import shutil
import subprocess

import pytest

_PROJECT = 'config_version=5\n\n[application]\n\nconfig/name="Judge"\n'


def program(name):
    """`godot4` is taken from $GODOT4, `godot3-server` from $GODOT3_SERVER, and so on."""
    variable = name.upper().replace("-", "_")
    if not (path := shutil.which(os.environ.get(variable) or name)):
        reason = f"{name} is not on the PATH, and ${variable} does not name it"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    return path


def godot4(project, *arguments):
    """All that it prints. The folder becomes a project if it is none."""
    if not (project / "project.godot").exists():
        (project / "project.godot").write_text(_PROJECT)
    command = [program("godot4"), "--headless", "--path", project, *arguments]
    run = subprocess.run(command, cwd=project, capture_output=True, text=True, timeout=900)
    return run.stdout + run.stderr


def ask_godot4(project, script, *arguments):
    """The JSON that the script prints after RESULT, and all else that Godot printed."""
    (project / "judge.gd").write_text(script, encoding="utf-8")
    lines = godot4(project, "-s", "res://judge.gd", "--", *arguments).splitlines()
    results = [line.removeprefix("RESULT ") for line in lines if line.startswith("RESULT ")]
    rest = "\n".join(line for line in lines if not line.startswith("RESULT "))
    assert results, rest
    return json.loads(results[-1]), rest
