"""Each way of installing runs the main job outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import zipfile

import pytest
from command_line import write_list
from editor_files import SQUARE, body, element, node, objects, tmx, tscn, write
from shared_data import ROOT

import spirit_level

SOURCES = {
    path.relative_to(ROOT).as_posix()
    for pattern in ("__*.py", "addon/**/*.py", "cli/**/*.py", "core/**/*.py")
    for path in ROOT.glob(pattern)
}
FLIPPED = {
    "asset": {"version": "2.0"},
    "scenes": [{"nodes": [0]}],
    "nodes": [{"name": "Door", "scale": [-1, 1, 1]}],
}
CLEAN = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
MAIN_JOB = "Press each one's fix"


def run(*command, cwd, **environment):
    return subprocess.run(
        list(map(str, command)), cwd=cwd, env=CLEAN | environment, capture_output=True, text=True
    )


def test_the_zip_holds_only_the_extension_and_runs_once_installed(tmp_path):
    from build import build

    archive = build(tmp_path)
    with zipfile.ZipFile(archive) as contents:
        files = {name for name in contents.namelist() if not name.endswith("/")}
        manifest = tomllib.loads(contents.read("blender_manifest.toml").decode())
    assert files == SOURCES | {"blender_manifest.toml", "CHANGELOG.md", "LICENSE", "README.md"}
    assert manifest["version"] == spirit_level.__version__
    script = f"""
import bpy, runpy, sys
bpy.ops.extensions.package_install_files(filepath={str(archive)!r}, repo="user_default", enable_on_install=True)
runpy.run_path({str(ROOT / "scripts" / "demo.py")!r}, run_name="__main__")
assert "spirit_level" not in sys.modules and "gpu_extras.batch" not in sys.modules
"""
    (tmp_path / "home").mkdir()
    done = run(
        sys.executable, "-c", script, cwd=tmp_path, BLENDER_USER_RESOURCES=str(tmp_path / "home")
    )
    assert (done.returncode, MAIN_JOB in done.stdout) == (0, True), done.stderr


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_pip_installs_need_no_dependency_until_a_scene_is_opened(tmp_path, route):
    clone, home = tmp_path / "clone", tmp_path / "venv"
    shutil.copytree(
        ROOT,
        clone,
        ignore=shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "dist"),
    )
    run(sys.executable, "-m", "venv", home, cwd=tmp_path)
    programs = home / ("Scripts" if os.name == "nt" else "bin")
    if route == "wheel":
        run(programs / "pip", "wheel", "--wheel-dir", tmp_path, clone, cwd=tmp_path)
        (source,) = tmp_path.glob("*.whl")
        with zipfile.ZipFile(source) as wheel:
            assert {
                name.removeprefix("spirit_level/")
                for name in wheel.namelist()
                if name.endswith(".py")
            } == SOURCES
    else:
        for command in (
            "init",
            "add .",
            "-c user.name=Test -c user.email=test@example.com commit -m Test",
        ):
            run("git", *command.split(), cwd=clone)
        source = f"git+{clone.as_uri()}"
    assert run(programs / "pip", "install", source, cwd=tmp_path).returncode == 0
    level = write_list(tmp_path / "level.json", ("A", 0), ("B", 0.5))
    done = run(programs / "spirit-level", "check", level, cwd=tmp_path)
    assert (done.returncode, "overlap by 0.5" in done.stdout) == (1, True)
    walls = [element("object", id=n, x=6 * n, y=0, width=8, height=8) for n in (1, 2)]
    done = run(programs / "spirit-level", "check", tmx(tmp_path, objects(*walls)), cwd=tmp_path)
    assert (done.returncode, "overlap by 2" in done.stdout) == (0, True), done.stderr
    game = tscn(tmp_path / "game", SQUARE, node("/Level", "Node2D"), body("A"), body("B")).parent
    done = run(programs / "spirit-level", "check", cwd=game)
    assert (done.returncode, '"B" is a copy of "A"' in done.stdout) == (1, True), done.stderr
    model = write(tmp_path / "flipped.gltf", json.dumps(FLIPPED))
    done = run(programs / "spirit-level", "check", model, cwd=tmp_path)
    assert (done.returncode, "has a negative scale" in done.stdout) == (1, True), done.stderr
    scene = ROOT / "tests" / "fixtures" / "saved_by_4_2.blend"
    done = run(programs / "spirit-level", "check", scene, cwd=tmp_path)
    assert (done.returncode, done.stderr.count("\n"), "`blender` extra" in done.stderr) == (
        2,
        1,
        True,
    )
    # Lending it this environment's Blender stands for the extra, without a second download.
    with_blender = {"cwd": tmp_path, "PYTHONPATH": sysconfig.get_path("purelib")}
    done = run(programs / "spirit-level", "check", "--strict", scene, **with_blender)
    assert (done.returncode, "overlap" in done.stdout) == (1, True), done.stderr
    done = run(programs / "python", ROOT / "scripts" / "demo.py", **with_blender)
    assert (done.returncode, MAIN_JOB in done.stdout) == (0, True), done.stderr
