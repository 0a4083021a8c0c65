"""Check Level on a 2D file, and the pieces that its tests build with."""

from editor_files import (
    element,
    node,
)

from spirit_level.core.check.run import check_scene
from spirit_level.core.formats.options import ReadOptions
from spirit_level.core.formats.project import Project
from spirit_level.core.formats.table import read_levels

ROOT = node("/Level", "Node2D")
PLAYER = "CharacterBody2D"


def report_of(path, project=None, layers=(), **settings):
    options = ReadOptions(layers, finds_solid_layers=True)
    (scene,) = read_levels(path, options, project or Project())
    return check_scene(scene.with_settings(settings), str(path))


def found(path, **settings):
    return [(f.severity.value, f.code, *f.objects) for f in report_of(path, **settings).findings]


def at(x, y=0):
    return {"position": f"Vector2({x}, {y})"}


def thing(number, x, y, width=16, height=16, *children, **attributes):
    return element(
        "object", *children, id=number, x=x, y=y, width=width, height=height, **attributes
    )
