"""The file that a command works on, and the flags that override its settings."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from ..core.check.settings import ENGINE_EXCUSES
from ..core.errors import ParseError, SpiritLevelError
from ..core.formats.options import ReadOptions
from ..core.formats.table import UnknownFormatError, read_level
from ..core.scene.scene import Scene
from .console import Console

SCENE_SUFFIXES = (".blend", ".glb", ".gltf")


def overrides_of(arguments: Namespace) -> dict[str, Any]:
    flags = {
        key: getattr(arguments, key, None)
        for key in ("space", "plane", "colliders", "tolerance", "gap_width", "step_height")
    }
    if getattr(arguments, "all_pairs", False):
        flags |= dict.fromkeys(ENGINE_EXCUSES, False)
    return {
        key: v.upper() if isinstance(v, str) else v for key, v in flags.items() if v is not None
    }


def same_file(a: Path, b: Path) -> bool:
    """Not for a device such as /dev/null, which may well serve twice."""
    if a.exists() and b.exists():
        return a.is_file() and a.samefile(b)
    return a.resolve() == b.resolve()


def check_scene_path(path: Path) -> None:
    """What can be refused without starting Blender."""
    if not path.is_file():
        raise ParseError("there is no such file; check the path")
    if path.suffix.lower() not in SCENE_SUFFIXES:
        raise ParseError(f"a scene file ends in {', '.join(SCENE_SUFFIXES)}")
    if not path.stat().st_size:
        raise ParseError("the file is empty; save it again")


@contextmanager
def opened(path: Path, console: Console, whole: bool = True) -> Iterator[ModuleType]:
    try:
        check_scene_path(path)
        with console.blender() as scenes:
            for warning in scenes.open_scene(path, whole):
                console.complain(f"{path}: warning: {warning}")
            yield scenes
    except SpiritLevelError as error:
        raise SpiritLevelError(f"{path}: {error}") from None


def read_options_of(arguments: Namespace) -> ReadOptions:
    return ReadOptions(tuple(arguments.layers), arguments.plain_tiles)


def level_in(path: Path, arguments: Namespace) -> Scene:
    """Of a file that needs no Blender."""
    try:
        level = read_level(path, layers=arguments.layers, plain_tiles=arguments.plain_tiles)
    except UnknownFormatError as error:
        scenes = f"a scene file ({', '.join(SCENE_SUFFIXES)})"
        raise UnknownFormatError(f"{error}, {scenes}") from None
    return level.with_settings(overrides_of(arguments))


def level_of(arguments: Namespace, console: Console) -> Scene:
    """The flat level of the command's one file, of any kind, under the command's flags."""
    path, overrides = arguments.file, overrides_of(arguments)
    if path.suffix.lower() in SCENE_SUFFIXES:
        with opened(path, console, whole=False) as scenes:
            scene = scenes.scene_level(overrides | {"space": "FLAT"})
            report = scene.report(str(path))
            problems = [f for f in report.findings if f.code == "bad_collider"]
            colliders = read_options_of(arguments).chosen(report.colliders)
            return Scene(colliders, scene.options.rules, False, problems, report.warnings)
    try:
        return level_in(path, arguments)
    except SpiritLevelError as error:
        raise SpiritLevelError(f"{path}: {error}") from None


def refuse_input_as_output(arguments: Namespace) -> None:
    output = arguments.output
    if same_file(arguments.file, output) and not arguments.overwrite:
        raise SpiritLevelError(f"{output} is the input; choose another name, or pass --overwrite")
