"""The bench command."""

from argparse import Namespace

from ..core.bench.cases import MATHS, core_cases
from ..core.bench.runner import run_cases
from ..core.bench.summary import Results, results_json, results_text
from ..core.errors import SpiritLevelError
from ..core.progress import finish
from .console import CLEAN, Console
from .inputs import opened


def run_bench(arguments: Namespace, console: Console) -> int:
    results = _measure(arguments, console)
    console.write((results_json if arguments.format == "json" else results_text)(results))
    return CLEAN


def _measure(arguments: Namespace, console: Console) -> Results:
    count, show = arguments.invoke_count, console.share_done
    if arguments.file:
        with opened(arguments.file, console) as scenes:
            return finish(scenes.measure([*MATHS, "SCENE"], count), show)
    try:
        with console.blender() as scenes:
            return finish(scenes.measure(MATHS, count), show)
    except SpiritLevelError:
        console.complain("Blender is not installed, so mathutils is left out")
        return Results(finish(run_cases(core_cases(MATHS), count), show))
