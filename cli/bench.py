"""The bench command."""

from argparse import Namespace

from ..core.bench.cases import core_cases
from ..core.bench.runner import Case, Timing, run_cases
from ..core.bench.summary import timings_json, timings_text
from ..core.errors import SpiritLevelError
from .console import CLEAN, Console
from .inputs import opened

_ALL_CASES = ("TRIANGLE", "PAIRS", "MATRICES", "BROAD_PHASE", "SCENE")


def bench(arguments: Namespace, console: Console) -> int:
    timings: list[Timing] = []

    def time(cases: list[Case]) -> None:
        for share in run_cases(cases, arguments.invoke_count, timings):
            console.progress(f"{share:.0%}")

    if arguments.file:
        with opened(arguments.file, console) as scenes:
            time(scenes.all_cases(_ALL_CASES))
    else:
        try:
            with console.blender() as scenes:
                time(scenes.all_cases(_ALL_CASES[:-1]))
        except SpiritLevelError:
            console.complain("Blender is not installed, so mathutils is left out")
            time(core_cases(_ALL_CASES))
    console.write((timings_json if arguments.format == "json" else timings_text)(timings))
    return CLEAN
