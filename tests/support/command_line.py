"""Running the command line as a process of its own, as a pipeline does."""

import json
import os
import subprocess
import sys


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
