"""Timing cases a slice at a time, so that a caller can show progress and stop early."""

from collections.abc import Callable, Sequence
from itertools import cycle, islice
from operator import eq
from statistics import median, quantiles
from time import perf_counter
from typing import Any, NamedTuple

from ..collector import collector_paused
from ..progress import Steps

_SLICE_SECONDS = 0.02
_LEAST_SLICES = 7
# Seconds. What the clock cannot see still takes this long, so that ratios stay finite.
_INSTANT = 1e-9


class Case(NamedTuple):
    group: str
    name: str
    call: Callable[..., Any]
    inputs: Sequence[tuple[Any, ...]]
    answer: Callable[[Any], Any] | None = None
    """Puts a result in the form of the group's first case. None if they answer different things."""
    same: Callable[[Any, Any], bool] = eq
    weight: int = 1
    """How many invocations one call counts for."""


class Timing(NamedTuple):
    group: str
    name: str
    calls: int
    seconds: float
    """For one call: the median of the slices, less the loop's own time."""
    spread: float
    """Half the range of the middle half of the slices, in seconds."""
    disagreements: int
    """On how many of the inputs its answer differs from that of the group's first case."""
    inputs: int
    ratio: float = 1.0
    """To the fastest of its group."""


def run_cases(cases: Sequence[Case], invoke_count: int) -> Steps[list[Timing]]:
    timings = []
    references: dict[str, list[Any]] = {}
    for done, case in enumerate(cases):
        # Collecting the answers is also the warm-up.
        started = perf_counter()
        results = [case.call(*arguments) for arguments in case.inputs]
        estimate = (perf_counter() - started) / len(case.inputs)
        answers = list(map(case.answer, results)) if case.answer else []
        expected = references.setdefault(case.group, answers)
        disagreements = sum(not case.same(a, b) for a, b in zip(answers, expected, strict=False))
        yield done / len(cases)

        calls = invoke_count if case.weight == 1 else max(3, invoke_count // case.weight)
        size = max(1, min(int(_SLICE_SECONDS / (estimate or _INSTANT)), calls // _LEAST_SLICES))
        inputs, samples = cycle(case.inputs), []
        for start in range(0, calls, size):
            samples.append(
                _time_per_call(case.call, list(islice(inputs, min(size, calls - start))))
            )
            yield (done + min(start + size, calls) / calls) / len(cases)
        timing = timing_of(case.group, case.name, calls, samples)
        timings.append(timing._replace(disagreements=disagreements, inputs=len(results)))
    return with_ratios(timings)


def timing_of(group: str, name: str, calls: int, samples: Sequence[float]) -> Timing:
    low, _, high = quantiles(samples, method="inclusive") if len(samples) > 1 else (0, 0, 0)
    return Timing(group, name, calls, max(median(samples), _INSTANT), (high - low) / 2, 0, 1)


def with_ratios(timings: Sequence[Timing]) -> list[Timing]:
    return [
        timing._replace(
            ratio=timing.seconds / min(t.seconds for t in timings if t.group == timing.group)
        )
        for timing in timings
    ]


def _time_per_call(call: Callable[..., Any], batch: list[tuple[Any, ...]]) -> float:
    with collector_paused():
        started = perf_counter()
        for arguments in batch:
            call(*arguments)
        middle = perf_counter()
        for _arguments in batch:
            pass
        ended = perf_counter()
    return ((middle - started) - (ended - middle)) / len(batch)
