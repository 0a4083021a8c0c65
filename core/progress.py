"""Long work in steps, so that whoever runs it can show progress and stop it.

Such work is a generator that yields the share done, from 0 to 1, and returns its result. To stop
it is to close it, which unwinds its `with` blocks: a transaction rolls back.
"""

from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from itertools import chain, islice
from time import perf_counter
from typing import TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

Steps = Generator[float, None, _Result]
Progress = Callable[[float], object]
"""Shows the share done."""

_BATCH_SECONDS, _LARGEST_BATCH = 0.01, 256
# A stream is counted ahead this far. Past it, the share done only nears its end.
_COUNTED = 200_000


def finish(steps: Steps[_Result], show: Progress | None = None) -> _Result:
    """Runs the work to its end. `show` gets the share done, at most once for each hundredth."""
    shown = -1.0
    with closing(steps):
        while True:
            try:
                share = next(steps)
            except StopIteration as end:
                return end.value
            if show and share >= shown + 0.01:
                show(shown := share)


def portion(steps: Steps[_Result], start: float, end: float) -> Steps[_Result]:
    """The same work, as the part of a larger one that lies between these two shares."""
    with closing(steps):
        while True:
            try:
                share = next(steps)
            except StopIteration as last:
                return last.value
            yield start + (end - start) * share


def each(work: Callable[[_Item], _Result], items: Sequence[_Item]) -> Steps[list[_Result]]:
    """Like `map`, with a step for each item."""
    results = []
    for item in items:
        results.append(work(item))
        yield len(results) / len(items)
    return results


def in_batches(
    work: Callable[[list[_Item]], Iterable[_Result]], items: Iterable[_Item], most: int
) -> Steps[list[_Result]]:
    """The first `most` results of work on a stream, in batches that grow while they are quick."""
    rest = iter(items)
    counted = list(islice(rest, _COUNTED))
    stream, results, done, size = chain(counted, rest), [], 0, 1
    while len(results) < most and (batch := list(islice(stream, size))):
        started = perf_counter()
        results += islice(work(batch), most - len(results))
        quick = perf_counter() - started < _BATCH_SECONDS
        size = min(2 * size, _LARGEST_BATCH) if quick else max(1, size // 4)
        done += len(batch)
        yield done / (len(counted) if len(counted) < _COUNTED else done + _COUNTED)
    return results
