"""Editing a glTF file through the command line, and judging the result."""

from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from typing import NamedTuple

from gltf_reference import Gltf, mirror_of

from spirit_level.cli import main

NORMAL, POINT = (1, -2, 0.5), (0.5, 1, -1)
OBLIQUE = ("--normal", *NORMAL, "--point", *POINT)
MIRROR = mirror_of(NORMAL, POINT)
ACROSS_X = ("--normal", 1, 0, 0)
SHARED = [
    "scenes/MorphStressTest.glb",
    "scenes/NegativeScaleTest.glb",
    "scenes/OrientationTest.glb",
    "scenes/RiggedFigure.glb",
    "scenes/terrain_trees.glb",
    "levels-3d/museum.glb",
]


class Done(NamedTuple):
    status: int
    said: str


def run(*arguments):
    """In this process, which suits only commands that start no Blender."""
    with redirect_stdout(StringIO()) as said, redirect_stderr(said):
        status = main(list(map(str, arguments)))
    assert "Traceback" not in said.getvalue(), said.getvalue()
    return Done(status, said.getvalue())


def edited(command, source, output, *flags):
    status, said = run(command, source, "-o", output, *flags)
    assert status == 0, said
    return Gltf(output)
