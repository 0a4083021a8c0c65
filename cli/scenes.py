"""Scene files for the command line, handled by the same calls as the operators make."""

import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Object

from .. import register
from ..addon.access import current_scene
from ..addon.check.benchmarks import measure
from ..addon.exchange.reading import flat_scene, reading_scene
from ..addon.mirror.reflect import reflect_in_steps
from ..addon.mirror.repair import repair_in_steps
from ..addon.mirror.request import Goal
from ..addon.scene.colliders.options import OPTION_KEYS
from ..core.errors import ParseError, SpiritLevelError
from ..core.formats.gltf.document import GLTF_SUFFIXES
from ..core.formats.options import ReadOptions
from ..core.formats.output_files import replacing
from ..core.progress import Progress, finish
from ..core.scene.marks import named_by
from ..core.scene.scene import Scene

__all__ = [
    "Goal",
    "chosen_objects",
    "colliders_of",
    "measure",
    "open_scene",
    "reflect_in_steps",
    "repair_in_steps",
    "save_scene",
    "scene_of",
]


def open_scene(path: Path) -> list[str]:
    """With the file's scripts disabled. Returns warnings."""
    if not hasattr(bpy.types.Scene, "spirit_level"):
        register()
    if path.suffix.lower() not in GLTF_SUFFIXES:
        return _open_blend(path)
    _import_gltf(path)
    return []


def _newer_blender() -> str:
    """The remedy. On an older Python, upgrading the module finds no Blender 5."""
    if bpy.app.version < (5,) and not bpy.app.binary_path:
        python = "{}.{}".format(*sys.version_info)
        return f"use a newer Blender: Blender 5 needs Python 3.13, and this is Python {python}"
    return "use a newer Blender"


def _open_blend(path: Path) -> list[str]:
    ours = "{}.{}".format(*bpy.app.version)
    try:
        bpy.ops.wm.open_mainfile(filepath=str(path.resolve()), load_ui=False, use_scripts=False)
    except RuntimeError as error:
        raise ParseError(
            f"Blender {ours} cannot open it ({_gist(error, path)}): "
            f"it is cut short, damaged or too new; restore it, or {_newer_blender()}"
        ) from None
    newer = "it was saved by Blender {}.{}, and this is {}".format(*bpy.data.version[:2], ours)
    if bpy.data.version[0] > bpy.app.version[0]:
        raise ParseError(f"{newer}; {_newer_blender()}")
    lost = {
        block.library.filepath
        for library in bpy.data.libraries
        for block in library.users_id
        if block.is_missing
    }
    if lost:
        raise ParseError(
            f"data linked from {', '.join(sorted(lost))} is missing; "
            "restore that library, or relocate it in the Outliner"
        )
    if bpy.context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    scene = current_scene()
    others = [other.name for other in bpy.data.scenes if other != scene and len(other.objects)]
    warnings = {
        newer: bpy.data.version[:2] > bpy.app.version[:2],
        f'only its active scene, "{scene.name}", is used, and not: {", ".join(others)}': others,
        "its scripts are not run, so drivers that need Python stand still": bpy.app.autoexec_fail,
    }
    return [warning for warning, applies in warnings.items() if applies]


def _import_gltf(path: Path) -> None:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True, load_ui=False)
    try:
        bpy.ops.import_scene.gltf(filepath=str(path.resolve()), disable_bone_shape=True)
    except AttributeError:
        raise SpiritLevelError(
            "Blender's glTF add-on is switched off; enable it in the preferences"
        ) from None
    except RuntimeError as error:
        if re.search(r"(extern|intern)_draco", str(error)):  # The library that failed to load.
            raise ParseError(
                "this Blender has no Draco decoder; run `blender --command spirit_level`, "
                "or export the file without compression"
            ) from None
        raise ParseError(
            f"it cannot be read as glTF ({_gist(error, path)}); export it again"
        ) from None


def _gist(error: RuntimeError, path: Path) -> str:
    """Blender's message may be a whole traceback."""
    lines = [
        line for line in str(error).splitlines() if line.strip() and not line.startswith("Location")
    ]
    if not lines:
        return "no reason given"
    return lines[-1].replace(str(path.resolve()), path.name).removeprefix("Error: ")[:120]


def save_scene(path: Path) -> None:
    try:
        if path.suffix.lower() == ".blend":
            # Blender itself writes beside the target and renames, and remaps relative paths.
            path.parent.mkdir(parents=True, exist_ok=True)
            bpy.ops.wm.save_as_mainfile(filepath=str(path.resolve()), copy=True)
            return
        with replacing(path) as scratch:
            bpy.ops.export_scene.gltf(
                filepath=str(scratch),
                export_format="GLB" if path.suffix.lower() == ".glb" else "GLTF_SEPARATE",
                export_apply=True,
                export_cameras=True,
                export_lights=True,
                export_extras=True,
                use_active_scene=True,
            )
    except RuntimeError as error:
        raise SpiritLevelError(f"cannot write {path}: {_gist(error, path)}") from None


def chosen_objects(patterns: Sequence[str] | None) -> list[Object]:
    scene = current_scene()
    if not patterns:
        return list(scene.objects)
    groups = [(obj.name, [obj]) for obj in scene.objects]
    groups += [(c.name, list(c.all_objects)) for c in scene.collection.children_recursive]
    return named_by(patterns, groups)


@contextmanager
def scene_of(
    path: Path, reading: Mapping[str, Any], show: Progress | None = None
) -> Iterator[Scene]:
    """The file stays open meanwhile. `reading` holds what was asked: space, plane, layers…"""
    warnings = open_scene(path)
    scene = finish(reading_scene(reading), show)
    yield scene._replace(warnings=[*warnings, *scene.warnings])


@contextmanager
def colliders_of(path: Path, reading: Mapping[str, Any]) -> Iterator[Scene]:
    """For an export: flat, with bodies and excuses as the file's own settings have them."""
    warnings = open_scene(path)
    overrides = {key: value for key, value in reading.items() if key in OPTION_KEYS}
    scene = flat_scene(overrides)
    colliders = ReadOptions(tuple(reading.get("layers", ()))).chosen(scene.colliders)
    yield scene._replace(colliders=colliders, warnings=[*warnings, *scene.warnings])
