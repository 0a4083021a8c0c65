"""Checking files in several processes.

They share a private folder. Each takes the next file by creating its claim there, and leaves the
report beside it. That needs no threads, and a process that crashes loses only its own file.
"""

import os
import pickle
import subprocess
import sys
import time
from argparse import Namespace
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from ..core.check.report import FileReport
from ..core.flat.shapes import Point
from ..core.scene.collider import Collider
from .console import Console
from .file_check import check_file

_POLL_SECONDS = 0.02
_CRASHED = "the process that checked it crashed; check it alone to see why"


def check_files(
    paths: Sequence[Path], arguments: Namespace, console: Console
) -> list[FileReport | None]:
    """In the order of `paths`, however many processes there are."""
    jobs = min(arguments.jobs, len(paths))
    done = _in_processes(paths, arguments, console, jobs) if jobs > 1 and _may_start() else {}
    for index, path in enumerate(paths):
        if index not in done:
            console.progress(f"[{len(done) + 1}/{len(paths)}] {path}")
            done[index] = check_file(path, arguments, console)
    return [done[index] for index in range(len(paths))]


def _may_start() -> bool:
    """Inside Blender's own program, a new Python would have no `bpy`."""
    bpy = sys.modules.get("bpy")
    return bool(sys.executable) and not (bpy and bpy.app.binary_path)


def _in_processes(
    paths: Sequence[Path], arguments: Namespace, console: Console, jobs: int
) -> dict[int, FileReport | None]:
    """By index. It lacks the files that no process came to."""
    done: dict[int, FileReport | None] = {}
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="spirit-level-")))
        (folder / "task").write_bytes(pickle.dumps((paths, arguments)))
        workers = [_start(folder, stack) for _ in range(jobs)]
        running = True
        while running:
            time.sleep(_POLL_SECONDS)
            running = any(worker.poll() is None for worker in workers)
            for file in list(folder.glob("*.report")):
                index = int(file.stem)
                done[index] = pickle.loads(file.read_bytes())
                file.unlink()
                console.progress(f"[{len(done)}/{len(paths)}] {paths[index]}")
        for index in (int(claim.stem) for claim in folder.glob("*.claim")):
            done.setdefault(index, FileReport(str(paths[index]), error=_CRASHED))
    return done


def _start(folder: Path, stack: ExitStack) -> subprocess.Popen[bytes]:
    # It imports from where we do, and never from the folder that is being checked.
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    script = f"import sys, {__name__} as jobs; jobs.work(sys.argv[1])"
    command, nowhere = [sys.executable, "-P", "-c", script, str(folder)], subprocess.DEVNULL
    worker = subprocess.Popen(
        command, stdin=nowhere, stdout=nowhere, stderr=nowhere, env=environment
    )
    stack.enter_context(worker)
    stack.callback(worker.kill)
    return worker


def work(shared: str) -> None:
    """The whole life of one process."""
    folder = Path(shared)
    paths, arguments = pickle.loads((folder / "task").read_bytes())
    console = Console()
    for index, path in enumerate(paths):
        with suppress(FileExistsError):
            (folder / f"{index}.claim").touch(exist_ok=False)
            report = check_file(path, arguments, console)
            partial = folder / f"{index}.part"
            partial.write_bytes(pickle.dumps(report and _portable(report, bool(arguments.svg))))
            partial.replace(partial.with_suffix(".report"))
    os._exit(0)  # Blender's shutdown is slow, and may crash.


class _SolidBounds(NamedTuple):
    """All that a map needs of a solid, whose trees cannot leave their process."""

    bounds: tuple[float, ...]


def _portable(report: FileReport, drawn: bool) -> FileReport:
    """Only a map needs the shapes. Every other report counts them."""
    counted = Collider("", Point((0, 0)))
    sent = {id(c): _without_trees(c) if drawn else counted for c in report.colliders}
    findings = [
        finding._replace(
            details=dict(finding.details),
            pair=tuple(sent.get(id(c)) or _without_trees(c) for c in finding.pair),
        )
        for finding in report.findings
    ]
    return replace(
        report, colliders=[sent[id(c)] for c in report.colliders], findings=findings, scene=None
    )


def _without_trees(collider: Collider) -> Collider:
    bounds: Any = _SolidBounds(tuple(collider.shape.bounds))
    return collider._replace(shape=bounds) if collider.solid else collider
