"""Long work in steps, so that whoever runs it can show progress and stop it.

Such work is a generator that yields the share done, from 0 to 1, and returns its result. To stop
it is to close it, which unwinds its `with` blocks: a transaction rolls back.
"""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from typing import TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

Steps = Generator[float, None, _Result]


def finish(steps: Steps[_Result], show: Callable[[float], object] | None = None) -> _Result:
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
