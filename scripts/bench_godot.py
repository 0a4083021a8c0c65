"""Checking a Godot project, beside Godot's own import and load of it; and on ten times the work."""

import os
import shutil
import struct
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from math import isqrt
from pathlib import Path
from tempfile import TemporaryDirectory

from peers import DATA, Row, best_times, growth, require, speed

PLATFORMER = DATA / "projects/kenney-platformer"
_LOAD = """extends SceneTree
func _initialize():
    for path in OS.get_cmdline_user_args():
        load(path).instantiate().free()
    print("LOADED")
    quit()
"""
_PLACED = "Transform3D(1, 0, 0, 0, 1, 0, 0, 0, 1, {}, {}, {})"
_SPAWN = f'[node name="Spawn" type="Marker3D" parent="."]\ntransform = {_PLACED.format(3, 2, 3)}\n'
_BOX = """[gd_scene format=3]
[sub_resource type="BoxShape3D" id="shape"]
size = Vector3(2, 2, 2)
[sub_resource type="BoxMesh" id="mesh"]
size = Vector3(2, 2, 2)
"""
_CRATE = f"""{_BOX}[node name="Crate" type="StaticBody3D"]
[node name="Shape" type="CollisionShape3D" parent="."]
shape = SubResource("shape")
[node name="Mesh" type="MeshInstance3D" parent="."]
mesh = SubResource("mesh")
"""


def _check(path: Path) -> float:
    """In a process of its own, so that start-up counts. Returns its peak of memory in GB."""
    command = [sys.executable, "-m", "spirit_level", "check", str(path), "--jobs", "1"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    require(os.waitstatus_to_exitcode(status) in (0, 1), "the check failed")
    return usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)


def _import_and_load(godot: str, project: Path) -> None:
    scenes = [f"res://{path.relative_to(project).as_posix()}" for path in project.rglob("*.tscn")]
    start = partial(subprocess.run, cwd=project, capture_output=True, text=True, check=False)
    start([godot, "--headless", "--import"])
    loading = start([godot, "--headless", "-s", "res://load.gd", "--", *scenes])
    require("LOADED" in loading.stdout, "Godot did not load the project")


def project() -> Iterator[Row]:
    """As in CI, where no import is kept. Godot also imports pictures and sounds."""
    godot = shutil.which(os.environ.get("GODOT4") or "godot4")
    if not (godot and PLATFORMER.exists()):
        return
    with TemporaryDirectory() as folder:
        copy = Path(
            shutil.copytree(PLATFORMER, Path(folder, "game"), copy_function=shutil.copyfile)
        )
        (copy / "load.gd").write_text(_LOAD, encoding="utf-8")
        (ours, _), (theirs, _) = best_times(
            partial(_check, copy),
            partial(_import_and_load, godot, copy),
            rounds=2,
            prepare=partial(shutil.rmtree, copy / ".godot", ignore_errors=True),
        )
    yield "`check` on Kenney's 3D platformer, against Godot's import and load", speed(ours, theirs)


def _grid(count: int) -> str:
    width = isqrt(count)
    data = b"".join(struct.pack("<hhh6x", i % width, 0, i // width) for i in range(count))
    cells = ", ".join(str(number) for (number,) in struct.iter_unpack("<i", data))
    return f"""{_BOX}[sub_resource type="MeshLibrary" id="kit"]
item/0/mesh = SubResource("mesh")
item/0/shapes = [SubResource("shape"), {_PLACED.format(0, 0, 0)}]
[node name="Grid" type="GridMap"]
mesh_library = SubResource("kit")
data = {{"cells": PackedInt32Array({cells})}}
{_SPAWN}"""


def _instances(count: int) -> str:
    width = isqrt(count)
    crates = "".join(
        f'[node name="Crate{i}" parent="." instance=ExtResource("1")]\n'
        f"transform = {_PLACED.format(i % width * 2, 1, i // width * 2)}\n"
        for i in range(count)
    )
    link = '[ext_resource type="PackedScene" path="crate.tscn" id="1"]'
    return f'[gd_scene format=3]\n{link}\n[node name="Level" type="Node3D"]\n{crates}{_SPAWN}'


def _tenfold(scene: Callable[[int], str], count: int) -> str:
    with TemporaryDirectory() as folder:
        Path(folder, "crate.tscn").write_text(_CRATE, encoding="utf-8")
        paths = [Path(folder, f"{size}.tscn") for size in (count // 10, count)]
        for path in paths:
            path.write_text(scene(int(path.stem)), encoding="utf-8")
        (small, _), (large, peak) = best_times(*(partial(_check, it) for it in paths), rounds=1)
    return f"{growth(small, large)}, {peak:.2f} GB at the peak"


def large_scenes() -> Iterator[Row]:
    yield "`check` on a GridMap, 10,000 to 100,000 cells", _tenfold(_grid, 100_000)
    yield "`check` on a Godot scene, 1,000 to 10,000 instances", _tenfold(_instances, 10_000)
