"""Times Spirit Level beside its peers, and prints the figures of docs/benchmarks.md.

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
    "Beside a peer": {
        "overlaps": "bench_shapes.overlaps",
        "calls": "bench_maths.calls",
        "triangles": "bench_maths.triangles",
        "merge": "bench_outlines.thicket",
        "trees": "bench_outlines.trees",
        "flag": "bench_scenes.flag",
        "level": "bench_scenes.level",
        "live": "bench_scenes.live",
        "reflect": "bench_edits.reflect",
        "symmetry": "bench_symmetry.rows",
        "tiled": "bench_formats.reading",
        "gltf": "bench_gltf.rows",
        "godot": "bench_godot.project",
    },
    "Ten times the work": {
        "layouts": "bench_shapes.layouts",
        "merge_tiles": "bench_outlines.tiles",
        "row": "bench_scenes.row",
        "level_growth": "bench_scenes.level_growth",
        "chain": "bench_scenes.chain",
        "duplicate": "bench_edits.duplicate",
        "godot_scenes": "bench_godot.large_scenes",
    },
    "Hard cases": {
        "solids": "bench_scenes.solids",
        "meshes": "bench_scenes.large_meshes",
        "repair": "bench_edits.repair",
        "extremes": "bench_shapes.extremes",
    },
}
"""For each table, by name, the functions that yield its rows."""


def _print_rows(path: str) -> None:
    # Blender prints each operator's report, which does not belong in the table.
    table = os.fdopen(os.dup(sys.stdout.fileno()), "w", encoding="utf-8")
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    module, _, function = path.partition(".")
    try:
        for work, figure in getattr(import_module(module), function)():
            print(f"| {work} | {figure} |", file=table, flush=True)
    except DisagreementError as error:
        sys.exit(f"{path}: {error}")
    os._exit(0)  # Blender takes seconds to free a large scene.


def _runs_well(path: str) -> bool:
    process = get_context("spawn").Process(target=_print_rows, args=(path,))
    process.start()
    process.join()
    return process.exitcode == 0


def main(chosen: list[str]) -> int | str:
    names = [name for paths in TABLES.values() for name in paths]
    if not set(chosen) <= set(names):
        return f"{__doc__}\nThe names are: {', '.join(names)}."
    print(
        f"Measured on {os.cpu_count()} cores ({platform.machine()}, {platform.system()}), with "
        f"Python {platform.python_version()}, shapely {version('shapely')} and "
        f"Blender {version('bpy')}."
    )
    failed = []
    for title, paths in TABLES.items():
        if wanted := [name for name in paths if name in (chosen or names)]:
            print(f"\n| {title} | Result |\n|---|---|", flush=True)
            failed += [name for name in wanted if not _runs_well(paths[name])]
    return f"Failed: {', '.join(failed)}" if failed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
