"""Keeping our settings and records out of the files that Blender's exporters write.

The FBX exporter passes over what add-ons register. The glTF exporter writes it into the extras.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module

import bpy
from bpy.app import handlers

from ..settings.common import COLLECTION_MARK, GROUP, LEGACY_ORIGIN, RECORD, SYMMETRY

_OURS = (GROUP, COLLECTION_MARK, SYMMETRY, RECORD, LEGACY_ORIGIN)
# Blender 4.3 renamed it.
_EXTRAS_MODULES = ("extras", "gltf2_blender_extras")
_SEAL = "not_for_export"


@contextmanager
def kept_out_of_exports() -> Iterator[None]:
    """By the exporter's list of properties to skip. Its hooks serve only installed add-ons."""
    skipped = _skipped_by_gltf()
    skipped.extend(_OURS)
    handlers.save_pre.append(_seal_settings)
    try:
        yield
    finally:
        handlers.save_pre.remove(_seal_settings)
        for name in _OURS:
            skipped.remove(name)


def _skipped_by_gltf() -> list[str]:
    for name in _EXTRAS_MODULES:
        with suppress(ImportError, AttributeError):
            return import_module(f"io_scene_gltf2.blender.com.{name}").BLACK_LIST
    return []


@handlers.persistent
def _seal_settings(*_: object) -> None:
    """For a Blender without this add-on, whose exporter skips a group only if it holds bytes."""
    for block in (*bpy.data.scenes, *bpy.data.objects):
        if block.is_property_set(GROUP) and not (block.library or block.override_library):
            getattr(block, GROUP)[_SEAL] = b"1"
