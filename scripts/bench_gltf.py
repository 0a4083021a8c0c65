"""Reflecting a glTF file directly, beside the trip through Blender's importer and exporter."""

from collections.abc import Iterator
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory

import bpy
import numpy as np
from peers import Row, versus

from spirit_level.addon.mirror.reflect import reflect_objects
from spirit_level.cli import main, scenes

TREES = Path(__file__).resolve().parents[2] / "shared/data/scenes/terrain_trees.glb"
NORMAL = (1, 0, 0)


def directly(output: Path) -> Path:
    main(["reflect", str(TREES), "--normal", *map(str, NORMAL), "-o", str(output)])
    return output


def through_blender(output: Path) -> Path:
    scenes.open_scene(TREES)
    reflect_objects(scenes.chosen_objects(None), NORMAL, (0, 0, 0))
    scenes.save_scene(output)
    return output


def corners(path: Path) -> np.ndarray:
    """Of each object's box in the world, as Blender imports it."""
    scenes.open_scene(path)
    objects = sorted(bpy.data.objects, key=lambda obj: obj.name)
    return np.array(
        [np.c_[obj.bound_box, [1] * 8] @ np.array(obj.matrix_world).T for obj in objects]
    )


def rows() -> Iterator[Row]:
    if not TREES.exists():
        return
    with TemporaryDirectory() as folder, redirect_stdout(StringIO()), redirect_stderr(StringIO()):
        figure = versus(
            lambda: directly(Path(folder, "direct.glb")),
            lambda: through_blender(Path(folder, "blender.glb")),
            3,
            same=lambda ours, theirs: np.allclose(corners(ours), corners(theirs), atol=1e-3),
        )
    yield "Reflecting terrain_trees.glb, against the trip through Blender", figure
