import importlib.util
import os

import pytest

import spirit_level

if not importlib.util.find_spec("bpy") and not os.environ.get("CI"):
    collect_ignore_glob = ["test_*.py"]


@pytest.fixture(autouse=True)
def empty_file():
    import bpy

    if not hasattr(bpy.types.Scene, "spirit_level"):
        spirit_level.register()
    bpy.ops.wm.read_homefile(use_empty=True)
