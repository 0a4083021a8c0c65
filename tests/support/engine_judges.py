"""What real Godot 3 and real Tiled hold once they have loaded a file, as shapely geometry."""

import json
import math
import os
import subprocess

import shapely
from programs import program
from shapely import affinity

_ARC_SIDES = 64
_SHAPES = """
extends SceneTree
func _init():
    var scene = load("res://%s")
    var found = []
    if scene:
        var root = scene.instance()
        walk(root, root, Transform2D(), found)
        root.free()
        print("RESULT ", to_json(found))
    quit()
func numbers(values):
    var texts = []
    for value in values:
        texts += ["%%.9f" %% value.x, "%%.9f" %% value.y] if value is Vector2 else ["%%.9f" %% value]
    return texts
func walk(root, node, above, found):
    var here = above * node.transform
    if node is CollisionObject2D:
        for id in node.get_shape_owners():
            var at = here * node.shape_owner_get_transform(id)
            var holder = node.shape_owner_get_owner(id)
            var parts = []
            for i in node.shape_owner_get_shape_count(id):
                var shape = node.shape_owner_get_shape(id, i)
                var data = Physics2DServer.shape_get_data(shape.get_rid())
                if data is Rect2:
                    data = [data.position, data.size]
                parts.append([shape.get_class(), numbers(data if typeof(data) >= TYPE_ARRAY else [data])])
            found.append({
                "path": str(root.get_path_to(holder)), "type": node.get_class(), "parts": parts,
                "matrix": numbers([at.x, at.y, at.origin]), "one_way": holder.one_way_collision,
                "bits": [str(node.collision_layer), str(node.collision_mask)],
                "layer": node.get_meta("layer") if node.has_meta("layer") else ""})
    for child in node.get_children():
        walk(root, child, here, found)
"""


def run_godot(folder, script, *flags):
    """What the script prints after RESULT, as JSON."""
    (folder / "project.godot").write_text("config_version=4\n")
    (folder / "judge.gd").write_text(script)
    command = [
        program("godot3-server"),
        "--path",
        folder,
        *flags,
        "-s",
        "judge.gd",
    ]
    homes = dict.fromkeys(("XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"), str(folder))
    done = subprocess.run(
        command,
        capture_output=True,
        encoding="utf-8",
        timeout=120,
        env=os.environ | homes | {"LC_ALL": "C.UTF-8", "LANG": "en_US.UTF-8"},
    )
    assert "RESULT " in done.stdout and "ERROR" not in done.stderr, done.stdout[-999:] + done.stderr
    return json.loads(done.stdout.partition("RESULT ")[2].split("\n")[0], strict=False)


def in_godot(path):
    """A record for each shape node, with its `geometry` in the world."""
    records = run_godot(path.parent, _SHAPES % path.name)
    for record in records:
        a, c, b, d, x, y = map(float, record["matrix"])
        assert record["parts"], f"Godot made no shape of {record['path']}"
        parts = [godot_part(kind, list(map(float, data))) for kind, data in record["parts"]]
        record["geometry"] = affinity.affine_transform(shapely.union_all(parts), (a, b, c, d, x, y))
        record["down"], record["bits"] = (b, d), tuple(int(n) % 2**32 for n in record["bits"])
    return records


def godot_part(kind, data):
    points = list(zip(data[::2], data[1::2], strict=False))
    if kind == "RectangleShape2D":
        return shapely.box(-data[0], -data[1], *data)
    if kind == "CircleShape2D":
        return shapely.Point(0, 0).buffer(data[0], _ARC_SIDES)
    if kind == "CapsuleShape2D":
        height, radius = data
        return shapely.LineString([(0, -height / 2), (0, height / 2)]).buffer(radius, _ARC_SIDES)
    if kind == "SegmentShape2D":
        return shapely.LineString(points)
    return shapely.MultiPoint(points).convex_hull


def in_tiled(path):
    """Tiled's record of each object, with its `layer` and its `geometry`."""
    back = path.with_name("from_tiled.json")
    homes = dict.fromkeys(("XDG_DATA_HOME", "XDG_CONFIG_HOME"), str(path.parent))
    subprocess.run(
        [program("tiled"), "--export-map", "json", path, back],
        env=os.environ | homes | {"QT_QPA_PLATFORM": "offscreen"},
        capture_output=True,
        check=True,
        timeout=120,
    )
    layers = json.loads(back.read_text(encoding="utf-8"))["layers"]
    return [
        record | {"layer": layer["name"], "geometry": _tiled_object(record)}
        for layer in layers
        for record in layer["objects"]
    ]


def _tiled_object(record):
    w, h = record["width"], record["height"]
    if "polygon" in record:
        local = shapely.Polygon([(p["x"], p["y"]) for p in record["polygon"]])
        assert local.is_valid, record
    elif "polyline" in record:
        local = shapely.LineString([(p["x"], p["y"]) for p in record["polyline"]])
    elif record.get("ellipse"):
        assert w == h
        local = shapely.Point(w / 2, h / 2).buffer(w / 2, _ARC_SIDES)
    else:
        local = shapely.Point(0, 0) if record.get("point") else shapely.box(0, 0, w, h)
    c, s = math.cos(math.radians(record["rotation"])), math.sin(math.radians(record["rotation"]))
    return affinity.affine_transform(local, (c, -s, s, c, record["x"], record["y"]))
