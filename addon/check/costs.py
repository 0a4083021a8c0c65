"""Timing a check of the open scene as Flag Overlaps makes it, object by object."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from statistics import median
from time import perf_counter
from typing import NamedTuple, TypeVar

from ...core.bench.runner import Timing, timing_of, with_ratios
from ...core.bench.scene import ObjectCost, SceneCost
from ...core.bench.summary import PHASES, SCENE, Results
from ...core.progress import Steps, portion
from ...core.scene.collider import Collider
from ..access import current_scene
from ..scene.colliders.options import Options
from .level import SceneLevel

_Result = TypeVar("_Result")

_COSTLIEST = 5
# A check is repeated this often at most, while all rounds together take less than these seconds.
_ROUNDS, _PATIENCE = 5, 0.5


class _Round(NamedTuple):
    level: SceneLevel
    phases: tuple[float, float, float]
    by_name: dict[str, float]


def scene_results(options: Options) -> Steps[Results]:
    """Empty for a scene with no colliders."""
    last = yield from portion(_timed_check(options), 0, 0.9)
    if not last.by_name:
        return Results()
    rounds, by_name = [last.phases], last.by_name
    while len(rounds) < _ROUNDS and sum(map(sum, rounds)) + sum(last.phases) < _PATIENCE:
        last = yield from portion(_timed_check(options), 0.9, 0.9)
        rounds.append(last.phases)
        by_name = {name: min(cost, last.by_name[name]) for name, cost in by_name.items()}
    level = last.level
    group = f"{SCENE}, {level.tracker.size:,} colliders"
    timings: list[Timing] = [
        timing_of(group, name, len(rounds), samples)
        for name, samples in zip(PHASES, zip(*rounds, strict=True), strict=True)
    ]
    names = sorted(by_name, key=by_name.__getitem__, reverse=True)
    usual = median(_move_seconds(level, names[len(names) // 2]) for _ in range(3))
    costliest = []
    for name in names[:_COSTLIEST]:
        costliest.append(ObjectCost(name, by_name[name], _move_seconds(level, name)))
        yield 0.9 + 0.1 * len(costliest) / _COSTLIEST
    seconds = sum(timing.seconds for timing in timings)
    return Results(with_ratios(timings), SceneCost(level.tracker.size, seconds, costliest, usual))


def _timed_check(options: Options) -> Steps[_Round]:
    by_name: dict[str, float] = defaultdict(float)
    first_pair: list[float] = []

    def watch(
        colliders: Sequence[Collider], pairs: Iterable[tuple[int, int]]
    ) -> Iterator[tuple[int, int]]:
        """The next pair is asked for once this one is tested."""
        for pair in pairs:
            started = perf_counter()
            yield pair
            seconds = perf_counter() - started
            first_pair[:] = first_pair or [seconds]
            for index in pair:
                by_name[colliders[index].name] += seconds / 2

    level, reading = yield from portion(_timed(SceneLevel.read(options)), 0, 0.5)
    _, checking = yield from portion(_timed(level.check(watch)), 0.5, 1)
    for found in level.readings.values():
        if found.colliders:
            by_name[found.colliders[0].name] += found.seconds
    # The first step of a check lists the pairs, and tests one.
    listing = checking[0] - sum(first_pair)
    return _Round(level, (sum(reading), listing, sum(checking) - listing), by_name)


def _timed(steps: Steps[_Result]) -> Steps[tuple[_Result, list[float]]]:
    """Adds the seconds of each step, which leave out what Blender does between them."""
    seconds = []
    with closing(steps):
        while True:
            started = perf_counter()
            try:
                share = next(steps)
            except StopIteration as end:
                return end.value, [*seconds, perf_counter() - started]
            seconds.append(perf_counter() - started)
            yield share


def _move_seconds(level: SceneLevel, name: str) -> float:
    """Reads the object and tests its pairs again, as Live would, though it has not moved."""
    obj, tracker = current_scene().objects[name], level.tracker
    tracker.replace([], [])  # Builds what Live builds only once.
    started = perf_counter()
    level.update([obj], only_moved=True)
    if reading := level.readings.get(obj.session_uid):
        tracker.replace(reading.colliders, reading.colliders)
    return perf_counter() - started
