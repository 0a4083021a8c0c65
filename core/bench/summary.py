"""Timings in words, as a table and as JSON."""

import json
import platform
from collections.abc import Sequence

from .runner import Timing


def duration(seconds: float) -> str:
    for unit, size in (("s", 1.0), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= size * 0.9995:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds * 1e9:.3g} ns"


def with_spread(timing: Timing) -> str:
    return f"{duration(timing.seconds)} ±{timing.spread / timing.seconds:.0%}"


def by_group(timings: Sequence[Timing]) -> dict[str, list[Timing]]:
    groups: dict[str, list[Timing]] = {}
    for timing in timings:
        groups.setdefault(timing.group, []).append(timing)
    return groups


def verdict(group: Sequence[Timing]) -> str:
    """What the numbers of one group say."""
    if len(group) == 1:
        return ""
    fastest, *_, slowest = sorted(group, key=lambda timing: timing.seconds)
    if slowest.seconds - fastest.seconds <= slowest.spread + fastest.spread:
        sentences = ["No clear winner."]
    else:
        sentences = [
            f"Fastest: {fastest.name}.",
            f"Slowest: {slowest.name}, {slowest.ratio:.1f}× as long.",
        ]
    sentences += [
        f"Answers from {timing.name} differ on {timing.disagreements} of {timing.inputs} inputs."
        for timing in group
        if timing.disagreements
    ]
    return " ".join(sentences)


def timings_text(timings: Sequence[Timing]) -> str:
    lines = []
    for name, group in by_group(timings).items():
        lines.append(name)
        lines += [f"  {t.name:<20}{with_spread(t):>16}{t.ratio:>8.1f}×" for t in group]
        lines += [f"  {verdict(group)}"] * (len(group) > 1)
    return "\n".join(lines) + "\n"


def timings_json(timings: Sequence[Timing]) -> str:
    machine = {"python": platform.python_version(), "machine": platform.machine()}
    return (
        json.dumps({"version": 1, **machine, "timings": [t._asdict() for t in timings]}, indent=2)
        + "\n"
    )
