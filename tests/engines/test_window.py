"""The built zip in a real Blender window. `blender` needs a screen, and ImageMagick beside it."""

import os
import subprocess

from programs import program
from shared_data import ROOT


def test_the_zip_installs_and_check_level_finds_and_fixes_by_its_buttons(tmp_path):
    run = subprocess.run(
        [ROOT / "tests" / "window" / "run", tmp_path],
        env={**os.environ, "BLENDER": program("blender")},
        capture_output=True,
        text=True,
        timeout=600,
    )
    said = run.stdout + run.stderr
    assert run.returncode == 0 and "window test: passed" in said, said
