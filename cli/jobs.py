"""Checking files on all cores, in the standard library's pool of processes."""

import os
import signal
import sys
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING

from ..core.reports.records import FileRecord
from .console import Console
from .file_check import FileChecker, Outcome, Wants
from .selection import Job

if TYPE_CHECKING:
    from concurrent.futures import Executor

_MOST_PROCESSES = 61  # Windows can wait for no more.
# Neighbours in a folder share their prefabs, so a process takes several at a time.
_LARGEST_BATCH = 16
_CRASHED = "the process that checked it crashed; check it alone to see why"


def check_files(
    jobs: Sequence[Job], wants: Wants, console: Console, most: int | None
) -> Iterator[Outcome]:
    """In the order of `jobs`, however many processes there are."""
    processes = min(most or _cores(), len(jobs), _MOST_PROCESSES)
    if processes > 1 and _may_start():
        outcomes = _in_processes(jobs, wants, processes)
    else:
        outcomes = map(FileChecker(wants, console).check, jobs)
    for number, job in enumerate(jobs, 1):
        console.progress(f"[{number}/{len(jobs)}] {job.path}")
        yield next(outcomes)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _may_start() -> bool:
    """Inside Blender's own program, a new Python would have no `bpy`."""
    bpy = sys.modules.get("bpy")
    return bool(sys.executable) and not (bpy and bpy.app.binary_path)


def _in_processes(jobs: Sequence[Job], wants: Wants, processes: int) -> Iterator[Outcome]:
    """A crash breaks the whole pool, so its files are then tried one by one to find the cause."""
    from concurrent.futures import BrokenExecutor

    size = max(1, min(_LARGEST_BATCH, len(jobs) // (8 * processes)))
    done = 0
    while done < len(jobs):
        try:
            for outcome in _pooled(jobs[done:], wants, processes, size):
                done += 1
                yield outcome
        except BrokenExecutor:
            try:
                for outcome in _pooled(jobs[done : done + size * processes], wants, 1, 1):
                    done += 1
                    yield outcome
            except BrokenExecutor:
                done += 1
                yield Outcome(FileRecord(str(jobs[done - 1].path), error=_CRASHED))


def _pooled(jobs: Sequence[Job], wants: Wants, processes: int, size: int) -> Iterator[Outcome]:
    """Only a few batches are handed out ahead, so that results never pile up behind a slow one."""
    with _pool(processes) as pool:
        starts = range(0, len(jobs), size)
        batches = (pool.submit(_check_batch, jobs[at : at + size], wants) for at in starts)
        pending = deque(islice(batches, 8 * processes if processes > 1 else 1))
        while pending:
            yield from pending.popleft().result()
            pending.extend(islice(batches, 1))


@contextmanager
def _pool(processes: int) -> Iterator["Executor"]:
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import active_children, get_context

    # A new Python must not import from the folder that is being checked.
    os.environ.setdefault("PYTHONSAFEPATH", "1")
    # Blender's threads do not survive a fork.
    context, others = get_context("spawn" if "bpy" in sys.modules else None), active_children()
    with ProcessPoolExecutor(processes, context, _leave_interrupts_to_parent) as pool:
        try:
            yield pool
        finally:
            # All results are in, or none is wanted. Blender's own shutdown is slow, and may crash.
            for worker in set(active_children()).difference(others):
                worker.kill()


def _leave_interrupts_to_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _check_batch(jobs: Sequence[Job], wants: Wants) -> list[Outcome]:
    return [_checker(wants).check(job) for job in jobs]


@cache
def _checker(wants: Wants) -> FileChecker:
    """One for the life of a worker, with the documents that it has parsed."""
    return FileChecker(wants, Console(is_quiet=True))
