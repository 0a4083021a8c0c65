"""The file that a command works on. Blender is one reader among the others."""

from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from ..core.check.keys import LEVEL_KEYS
from ..core.check.request import Request
from ..core.errors import ParseError, SpiritLevelError
from ..core.formats.gltf.document import GLTF_SUFFIXES
from ..core.formats.gltf.reader import read_gltf_scenes
from ..core.formats.options import ReadOptions
from ..core.formats.project import Project
from ..core.formats.table import UnknownFormatError, read_levels
from ..core.scene.scene import Scene
from ..core.text_files import refuse_lfs_pointer
from .console import Console
from .decoding import decompress
from .flags import flags_given

SCENE_SUFFIXES = (".blend", *GLTF_SUFFIXES)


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
    try:
        with path.open("rb") as file:
            head = file.read(100)
    except OSError as error:
        raise ParseError(f"the file cannot be opened: {error.strerror}") from None
    if not head:
        raise ParseError("the file is empty; save it again")
    refuse_lfs_pointer(head)


@contextmanager
def opened(path: Path, console: Console) -> Iterator[ModuleType]:
    try:
        check_scene_path(path)
        with console.blender() as scenes:
            for warning in scenes.open_scene(path):
                console.complain(f"{path}: warning: {warning}")
            yield scenes
    except SpiritLevelError as error:
        raise SpiritLevelError(f"{path}: {error}") from None


@contextmanager
def scenes_of(
    path: Path, request: Request, project: Project, console: Console
) -> Iterator[Iterable[Scene]]:
    """Those to check in a file of any kind. They are good only while it is open."""
    if path.suffix.lower() != ".blend":
        yield _read(path, request.read_options, project)
        return
    check_scene_path(path)
    with (
        console.blender() as scenes,
        scenes.scene_of(path, request.reading, console.share_done) as scene,
    ):
        yield [scene]


def _read(path: Path, options: ReadOptions, project: Project) -> Iterable[Scene]:
    if path.suffix.lower() in GLTF_SUFFIXES:
        check_scene_path(path)
        return read_gltf_scenes(path, options, decompress)
    try:
        return read_levels(path, options, project)
    except UnknownFormatError as error:
        raise UnknownFormatError(f"{error}, a Blender file (.blend)") from None


def level_of(arguments: Namespace, console: Console) -> Scene:
    """The flat level of the command's one file, of any kind, under the command's flags."""
    path, request = arguments.file, Request(flags_given(arguments, LEVEL_KEYS))
    reading: dict[str, Any] = {**request.reading, "space": "FLAT"}
    try:
        if path.suffix.lower() == ".blend":
            check_scene_path(path)
            with console.blender() as scenes, scenes.colliders_of(path, reading) as scene:
                return request.applied_to(scene)
        scene, *others = _read(path, ReadOptions(**reading), Project())
    except SpiritLevelError as error:
        raise SpiritLevelError(f"{path}: {error}") from None
    if others:
        scene = scene._replace(warnings=[*scene.warnings, "only its default scene is used"])
    return request.applied_to(scene)


def refuse_input_as_output(arguments: Namespace) -> None:
    output = arguments.output
    if same_file(arguments.file, output) and not arguments.overwrite:
        raise SpiritLevelError(f"{output} is the input; choose another name, or pass --overwrite")
