"""Times Spirit Level beside its peers, and prints the table of docs/benchmarks.md.

python scripts/dev.py bench [NAME...]

Each name runs in a process of its own, so that none inherits another's heap or scene.
"""

import os
import platform
import sys
from importlib import import_module
from importlib.metadata import version
from multiprocessing import get_context

from peers import DisagreementError

TABLES = {
    "Beside a peer": (
        "bench_shapes.overlaps",
        "bench_maths.calls",
        "bench_maths.triangles",
        "bench_scenes.flag",
        "bench_scenes.live",
    ),
    "Ten times the work": (
        "bench_shapes.layouts",
        "bench_scenes.scene_row",
        "bench_scenes.chain",
    ),
    "Hard cases": (
        "bench_scenes.solids",
        "bench_scenes.large_meshes",
        "bench_shapes.extremes",
    ),
}
"""For each table, the functions that yield its rows. A function's name chooses it."""


def _name_of(path: str) -> str:
    return path.partition(".")[2]


def _print_rows(path: str) -> None:
    # Blender prints each operator's report, which does not belong in the table.
    table = os.fdopen(os.dup(sys.stdout.fileno()), "w", encoding="utf-8")
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    module, _, function = path.partition(".")
    try:
        for work, figure in getattr(import_module(module), function)():
            print(f"| {work} | {figure} |", file=table, flush=True)
    except DisagreementError as error:
        sys.exit(f"{function}: {error}")
    os._exit(0)  # Blender takes seconds to free a large scene.


def _runs_well(path: str) -> bool:
    process = get_context("spawn").Process(target=_print_rows, args=(path,))
    process.start()
    process.join()
    return process.exitcode == 0


def main(chosen: list[str]) -> int | str:
    names = [_name_of(path) for paths in TABLES.values() for path in paths]
    if not set(chosen) <= set(names):
        return f"{__doc__}\nThe names are: {', '.join(names)}."
    print(
        f"Measured on {os.cpu_count()} cores ({platform.machine()}, {platform.system()}), with "
        f"Python {platform.python_version()}, shapely {version('shapely')} and "
        f"Blender {version('bpy')}."
    )
    failed = []
    for title, paths in TABLES.items():
        if wanted := [path for path in paths if _name_of(path) in (chosen or names)]:
            print(f"\n| {title} | Result |\n|---|---|", flush=True)
            failed += [_name_of(path) for path in wanted if not _runs_well(path)]
    return f"Failed: {', '.join(failed)}" if failed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
