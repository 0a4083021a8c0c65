"""Counts the objects that are mirrored exactly, by Reflect and by Blender's own operators.

python scripts/dev.py exactness FILE...
"""

import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import bpy
from mathutils import Vector
from world_geometry import fault, mirror_matrix, show_everything, snapshot

import spirit_level
from spirit_level.addon.check.results import latest

NORMAL, POINT = (1.0, 2.0, 0.5), (0.3, -0.2, 0.7)


def open_and_select_all(path: Path) -> None:
    if path.suffix.lower() == ".blend":
        bpy.ops.wm.open_mainfile(filepath=str(path), use_scripts=False)
    else:
        bpy.ops.wm.read_homefile(use_empty=True)
        bpy.ops.import_scene.gltf(filepath=str(path), loglevel=40)
    if bpy.context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    show_everything()
    bpy.ops.object.select_all(action="SELECT")


def by_spirit_level() -> None:
    bpy.ops.spirit_level.reflect(
        normal=NORMAL, point=POINT, space="WORLD", handedness="BAKE", duplicate=False
    )


def mirror_operator() -> None:
    bpy.ops.transform.mirror(
        orient_type="GLOBAL",
        orient_matrix=Vector(NORMAL).to_track_quat("X", "Z").to_matrix(),
        orient_matrix_type="GLOBAL",
        constraint_axis=(True, False, False),
        center_override=POINT,
    )


def by_blender() -> None:
    mirror_operator()
    bpy.ops.object.make_single_user(type="SELECTED_OBJECTS", obdata=True)
    with suppress(RuntimeError):  # It refuses some objects, which then count as not exact.
        bpy.ops.object.transform_apply(location=False, rotation=False, scale=True)


def faults_after(path: Path, method: Callable[[], None]) -> dict[str, str]:
    """For every object of the file, what is wrong with it, or nothing."""
    open_and_select_all(path)
    before = snapshot()
    method()
    after, mirror = snapshot(), mirror_matrix(NORMAL, POINT)
    return {name: fault(seen, after[name], mirror) for name, seen in before.items()}


def main(paths: list[Path]) -> None:
    spirit_level.register()
    rows, misses = [], []
    for path in paths:
        theirs, ours = faults_after(path, by_blender), faults_after(path, by_spirit_level)
        named = {name for group in latest.notes for name in group.names}
        rows.append((path.name, len(ours), *(list(f.values()).count("") for f in (ours, theirs))))
        misses += [
            f"{path.name}: {name}: {problem}, {'named' if name in named else 'NOT NAMED'}"
            for name, problem in ours.items()
            if problem
        ]
    rows.append(("All", *(sum(row[column] for row in rows) for column in (1, 2, 3))))
    print(
        f"\n| File | Objects | Spirit Level | Blender {bpy.app.version_string} |\n|---|---|---|---|"
    )
    print(*("| {} | {} | {} | {} |".format(*row) for row in rows), *misses, sep="\n")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main([Path(argument).resolve() for argument in sys.argv[1:]])
