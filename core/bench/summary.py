"""Timings in words, as a table and as JSON."""

import json
import platform
from collections.abc import Sequence
from math import floor, log10
from typing import Any, NamedTuple

from ..wording import counted, printable
from .runner import Timing
from .scene import FRAME, SceneCost

SCENE = "This scene"
PHASES = {"reading": "Reading", "broad phase": "Finding pairs", "narrow phase": "Testing pairs"}
"""The names of a scene's timings, and what people read for each."""
# Two times are alike within their spreads, which count as at least and at most these shares.
_DOUBT = 0.05, 0.5


class Results(NamedTuple):
    timings: Sequence[Timing] = ()
    scene: SceneCost | None = None

    def group(self, name: str) -> list[Timing]:
        """A group's name may go on with its size."""
        return [timing for timing in self.timings if timing.group.startswith(name)]


def duration(seconds: float) -> str:
    for unit, size in (("s", 1.0), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= size * 0.9995:
            return f"{seconds / size:.{3 if seconds < 999 else 6}g} {unit}"
    return f"{seconds * 1e9:.3g} ns"


def end_of_scale(seconds: float) -> float:
    """The first round time that is no less."""
    power = 10.0 ** floor(log10(seconds))
    return next(step * power for step in (1, 2, 3, 5, 10) if step * power >= seconds * 0.999999)


def comparison(timing: Timing, other: Timing) -> str:
    slow, quick = sorted((timing.seconds, other.seconds), reverse=True)
    least, most = (share * quick for share in _DOUBT)
    if slow - quick <= min(max(timing.spread + other.spread, least), most):
        return "about as fast as"
    times = f"{slow / quick:.1f}" if slow < 10 * quick else f"{slow / quick:,.0f}"
    return f"{times}× {'slower' if timing.seconds == slow else 'faster'} than"


def verdict(group: Sequence[Timing]) -> str:
    """Each method beside the first; or, of many, the slowest beside the fastest."""
    if len(group) > 3:
        fastest, *_, slowest = sorted(group, key=lambda timing: timing.seconds)
        than = comparison(slowest, fastest)
        sentences = [f"The slowest ({slowest.name}) is {than} the fastest ({fastest.name})."]
    else:
        sentences = [
            f"{_subject(t)} is {comparison(t, group[0])} {group[0].name}." for t in group[1:]
        ]
    sentences += [
        f"Answers from {timing.name} differ on {timing.disagreements} of {timing.inputs} inputs."
        for timing in group
        if timing.disagreements
    ]
    return " ".join(sentences)


def _subject(timing: Timing) -> str:
    return timing.name if timing.name == "mathutils" else timing.name.capitalize()


def scene_verdict(scene: SceneCost) -> str:
    return f"A check of {counted(scene.colliders, 'collider')} takes {duration(scene.seconds)}."


def live_verdict(scene: SceneCost) -> tuple[bool, str]:
    """Whether Live keeps up with all that was timed, and that in words."""
    usual = f"{duration(scene.move_seconds)} for each move"
    worst = max(scene.costliest, key=lambda cost: cost.move_seconds)
    if scene.move_seconds > FRAME:
        return False, f"Live will lag: {usual}."
    if worst.move_seconds > FRAME:
        lag = f'"{printable(worst.name)}" takes {duration(worst.move_seconds)}'
        return False, f"Live will mostly keep up: {usual}, but {lag}."
    return True, f"Live will keep up: {usual}."


def results_text(results: Results) -> str:
    lines = _scene_lines(results.scene, results.group(SCENE)) if results.scene else []
    for name in dict.fromkeys(t.group for t in results.timings if not t.group.startswith(SCENE)):
        group = results.group(name)
        lines.append(f"{name}: time for one call")
        lines += [f"{_line(t.name, t.seconds)} ±{t.spread / t.seconds:.0%}" for t in group]
        lines += [f"  {verdict(group)}"] * (len(group) > 1)
    return "\n".join(lines) + "\n"


def _scene_lines(scene: SceneCost, phases: Sequence[Timing]) -> list[str]:
    return [
        scene_verdict(scene),
        *(_line(PHASES[timing.name], timing.seconds) for timing in phases),
        f"  {live_verdict(scene)[1]}",
        "Costliest colliders",
        *(_line(printable(cost.name), cost.seconds) for cost in scene.costliest),
    ]


def _line(name: str, seconds: float) -> str:
    return f"  {name:<20} {duration(seconds):>8}"


def results_json(results: Results) -> str:
    record: dict[str, Any] = {
        "version": 1,
        "python": platform.python_version(),
        "machine": platform.machine(),
        "timings": [timing._asdict() for timing in results.timings],
    }
    if scene := results.scene:
        record["scene"] = scene._asdict() | {"costliest": [c._asdict() for c in scene.costliest]}
    return json.dumps(record, indent=2) + "\n"
