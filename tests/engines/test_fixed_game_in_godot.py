"""After `check --fix` in a whole game, real Godot 4 holds the same shapes, but for the doubles."""

import json
import shutil

import shapely
from engine_judges import godot_part
from programs import godot4
from shapely.affinity import affine_transform
from shared_data import data_path

from spirit_level import cli


def outline(shape):
    if shape["type"] == "convex":
        own = shapely.Polygon(shape["points"])
    elif shape["type"] == "rect":
        own = godot_part("RectangleShape2D", shape["half"])
    elif shape["type"] == "circle":
        own = godot_part("CircleShape2D", [shape["radius"]])
    else:
        own = godot_part("CapsuleShape2D", [shape["b"] - 2 * shape["a"], shape["a"]])
    return affine_transform(own, shape["transform"])


def shapes_in(project, scene, out):
    """One outline for each node: Godot cuts a polygon into other pieces once its scale is in it."""
    (out / "asked.txt").write_text(scene.as_posix())
    godot4(project, "-s", out / "dump.gd", "--", out, out / "asked.txt")
    answer = out / f"{'__'.join(scene.parts)}.json"
    pieces = {}
    for shape in json.loads(answer.read_text(encoding="utf-8"))["shapes"]:
        if shape["type"] != "line":
            key = shape["name"], shape["class"], shape["layer"], shape["mask"]
            pieces.setdefault(key, []).append(outline(shape).buffer(0.01, join_style="mitre"))
    answer.unlink()
    return {key: shapely.union_all(own) for key, own in pieces.items()}


def are_alike(a, b):
    return a.buffer(0.05).contains(b) and b.buffer(0.05).contains(a)


def test_threadbare_loses_only_its_doubles(tmp_path):
    old, new = tmp_path / "old", tmp_path / "new"
    for copy in (old, new):
        shutil.copytree(data_path("projects/threadbare"), copy, copy_function=shutil.copyfile)
        (copy / "project.godot").write_text("config_version=5\n")  # So that no autoload runs.
    shutil.copyfile(data_path("../tools/godot_dump_2d.gd"), tmp_path / "dump.gd")
    cli.main(["check", str(new), "--fix", "--jobs", "1"])
    scenes = (path.relative_to(old) for path in old.rglob("*.tscn"))
    changed = [it for it in scenes if (old / it).read_bytes() != (new / it).read_bytes()]
    doubles = tile_layers = 0
    for scene in changed:
        before, after = (shapes_in(copy, scene, tmp_path) for copy in (old, new))
        assert after.keys() <= before.keys(), scene
        for key, shape in before.items():
            twins = [key] if key in after else [other for other in after if other[1:] == key[1:]]
            assert any(are_alike(shape, after[twin]) for twin in twins), (scene, key)
        doubles += len(before) - len(after)
        tile_layers += sum(key[1] == "tile" for key in after)
    assert doubles >= 61 and tile_layers
