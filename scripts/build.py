"""Builds the extension's zip with Blender's own builder, and validates it."""

import subprocess
import sys
from pathlib import Path

import bpy

from spirit_level import __version__

ROOT = Path(__file__).resolve().parent.parent


def build(folder: Path) -> Path:
    # What `blender --command extension` runs; the bpy module has it too, but no executable.
    builder = Path(bpy.utils.system_resource("SCRIPTS"), "addons_core/bl_pkg/cli/blender_ext.py")
    target = folder / f"spirit_level-{__version__}.zip"
    folder.mkdir(parents=True, exist_ok=True)
    for arguments in (
        ("build", "--source-dir", ROOT, "--output-filepath", target),
        ("validate", target),
    ):
        subprocess.run([sys.executable, builder, *arguments], check=True)
    return target


if __name__ == "__main__":
    print(build(ROOT / "dist"))
