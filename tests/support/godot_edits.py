"""Editing Godot scenes through the command line, and seeded scenes in 2D and in motion."""

import re
import struct
from base64 import b64encode
from random import Random

import numpy as np
from gltf_edits import run
from godot_samples import Text, call, transform
from programs import ask_godot4
from scipy.spatial.transform import Rotation

_SCRIPT = """
extends SceneTree

func _initialize():
    var answers = {}
    paused = true
    await process_frame
    for file in OS.get_cmdline_user_args():
        var top = load("res://" + file).instantiate()
        var all = top.find_children("*", "", true, false)
        for it in all + [top]:
            it.set_script(null)
        root.add_child(top)
        answers[file] = [look(top, all)]
        var players = all.filter(func(it): return it is AnimationPlayer and it.has_animation("go"))
        for time in [0.3, 0.9] if players else []:
            for player in players:
                player.play("go")
                player.seek(time, true)
            answers[file].append(look(top, all))
        top.free()
    print("RESULT ", JSON.stringify(answers))
    quit()

func look(top, all):
    var found = {}
    for it in all:
        if it is Node3D or it is CanvasItem:
            var world = it.get_global_transform()
            var basis = world.basis if it is Node3D else world
            found[str(top.get_path_to(it))] = {
                "class": it.get_class(), "determinant": basis.determinant(),
                "axes": [numbers(basis.x), numbers(basis.y)],
                "points": points(it).map(func(point): return numbers(world * point)),
                "reach": reach(it, world),
            }
    return found

func points(it):
    if it is CollisionPolygon2D:
        return Array(it.polygon)
    if it is Control:
        return corners(Rect2(Vector2(), it.size))
    if it is TileMapLayer:
        return tile_points(it)
    var shape = it.get("shape")
    if shape is RectangleShape2D:
        return corners(shape.get_rect())
    if shape is SegmentShape2D:
        return [shape.a, shape.b]
    if shape is CapsuleShape2D:
        return [-1, 1].map(func(side): return Vector2(0, side * (shape.height / 2 - shape.radius)))
    if shape is ConvexPolygonShape2D or shape is ConvexPolygonShape3D:
        return Array(shape.points)
    if shape is ConcavePolygonShape2D:
        return Array(shape.segments)
    if it is Sprite2D or it is AnimatedSprite2D:
        return [Vector2(), Vector2(9, 0), Vector2(2, 5)]
    if it is MeshInstance3D:
        return [Vector3(), Vector3(3, 0, 0), Vector3(1, 2, 0), Vector3(0, 1, 1)]
    return [Vector3() if it is Node3D else Vector2()]

func tile_points(layer):
    var found = []
    for cell in layer.get_used_cells():
        var data = layer.get_cell_tile_data(cell)
        if not data or not layer.tile_set.get_physics_layers_count():
            found.append(layer.map_to_local(cell))
            continue
        for i in data.get_collision_polygons_count(0):
            for p in data.get_collision_polygon_points(0, i):
                p = Vector2(p.y, p.x) if layer.is_cell_transposed(cell) else p
                p.x *= -1 if layer.is_cell_flipped_h(cell) else 1
                p.y *= -1 if layer.is_cell_flipped_v(cell) else 1
                found.append(layer.map_to_local(cell) + p)
    return found

func reach(it, world):
    var shape = it.get("shape")
    if shape is CircleShape2D or shape is CapsuleShape2D:
        var rows = [Vector2(world.x.x, world.y.x), Vector2(world.x.y, world.y.y)]
        return rows.map(func(row): return row.length() * shape.radius)
    return []

func corners(box):
    return [box.position, Vector2(box.end.x, box.position.y), box.end, Vector2(box.position.x, box.end.y)]

func numbers(v):
    return [v.x, v.y, v.z] if v is Vector3 else [v.x, v.y, 0]
"""


def looks(project, scenes):
    """By scene and moment, each node's `points` in the world; and all else that Godot printed.

    The moments are the saved pose, and two of each animation that is called "go".
    """
    return ask_godot4(project, _SCRIPT, *scenes)


def edited_scene(command, source, prefix, *flags):
    """The new file, beside its source, and the names in its warnings."""
    output = source.with_name(prefix + source.name)
    status, said = run(command, source, "-o", output, "--overwrite", *flags)
    assert status < 2, said
    warnings = [line for line in said.splitlines() if line.startswith("warning")]
    assert bool(warnings) == (status == 1)
    return output, set(re.findall(r'"([^"]*)"', "\n".join(warnings)))


def complaints(log):
    """Their kinds, without the names and numbers in them."""
    lines = (line for line in log.splitlines() if line.startswith(("ERROR", "WARNING")))
    return {re.sub(r"""'[^']*'|"[^"]*"|\([^)]*\)|res://\S*|[-\d.]+""", "", line) for line in lines}


def _placing_2d(rng):
    values = {"position": call("Vector2", rng.uniform(-200, 200), rng.uniform(-200, 200))}
    if rng.random() < 0.5:
        values["rotation"] = round(rng.uniform(-3, 3), 5)
    if rng.random() < 0.6:
        scales = [(2, 2), (-1, 1), (1, -1), (-1, -1), (rng.uniform(0.5, 3), rng.uniform(0.5, 3))]
        values["scale"] = call("Vector2", rng.choice(scales))
    if rng.random() < 0.1:
        values["skew"] = 0.3
    return values


def _add_body_2d(text, rng, path):
    ring = call("PackedVector2Array", [(0, 0), (30, 4), (22, 19), (-3, 11)])
    shapes = [
        ("Rectangle", {}),
        ("Rectangle", {"size": call("Vector2", 30, 12)}),
        ("Circle", {}),
        ("Capsule", {"height": 44.0}),
        ("ConvexPolygon", {"points": ring}),
        ("ConcavePolygon", {"segments": ring}),
        ("Segment", {"a": call("Vector2", 4, 1)}),
    ]
    kind = rng.choice(["StaticBody2D", "StaticBody2D", "Area2D", "RigidBody2D"])
    text.node(path, kind, **_placing_2d(rng))
    for number in range(rng.randint(1, 2)):
        kind, values = rng.choice(shapes)
        shape = text.resource(f"{kind}Shape2D", **values)
        placing = rng.choice([{}, {}, _placing_2d(rng)])
        text.node(f"{path}/Shape{number}", "CollisionShape2D", **placing, shape=shape)
    text.node(f"{path}/Polygon", "CollisionPolygon2D", polygon=ring)
    text.node(f"{path}/Sprite", "Sprite2D", **_placing_2d(rng))
    if rng.random() < 0.3:
        box = {"offset_left": -4.0, "offset_right": 90.0, "offset_bottom": 40.0}
        pivot = call("Vector2", 3, 8)
        text.node(f"{path}/Sign", rng.choice(["ColorRect", "Label"]), **box, pivot_offset=pivot)


def seeded_flat_scenes(folder, count):
    rng, text = Random(0), Text()
    text.node("Prefab", "Node2D")
    _add_body_2d(text, rng, "Body")
    text.save(folder / "prefab_2d.tscn")
    for index in range(count):
        text, folders = Text(), [""]
        text.node("Level", "Node2D")
        for number in range(6):
            path, kind = f"{rng.choice(folders)}N{number}", rng.random()
            if kind < 0.25:
                group = rng.choice(["Node2D", "Sprite2D"])
                folders.append(text.node(path, group, **_placing_2d(rng)) + "/")
            elif kind < 0.45:
                text.node(path, scene="prefab_2d.tscn", **_placing_2d(rng))
            else:
                _add_body_2d(text, rng, path)
        yield text.save(folder / f"flat{index}.tscn")


def tiled_scene(folder):
    """A lopsided tile in each of its eight flips, on a layer that is mirrored already."""
    text = Text()
    polygon = call("PackedVector2Array", [(-8, -8), (5, -2), (-3, 8)])
    tile = {"0:0/0": 0, "0:0/0/physics_layer_0/polygon_0/points": polygon}
    picture = text.resource("PlaceholderTexture2D", size=call("Vector2", 16, 16))
    atlas = text.resource("TileSetAtlasSource", texture=picture, **tile)
    tiles = text.resource("TileSet", **{"physics_layer_0/collision_layer": 1, "sources/0": atlas})
    cells = b"".join(struct.pack("<hhHHHH", i - 3, i % 3, 0, 0, 0, i << 12) for i in range(8))
    data = f'PackedByteArray("{b64encode(bytes(2) + cells).decode()}")'
    text.node("Level", "Node2D")
    for name, x in (("Ground", 1), ("Roof", -1)):
        scale = call("Vector2", 2 * x, 2)
        text.node(name, "TileMapLayer", scale=scale, tile_map_data=data, tile_set=tiles)
    return text.save(folder / "tiles.tscn")


def _track(path, kind, rng, width):
    """Three keys. A `width` of 0 means plain numbers."""
    keys = [[rng.uniform(0.4, 1.3) for _ in range(width or 1)] for _ in range(3)]
    if kind == "rotation_3d":
        keys = Rotation.from_rotvec(keys).as_quat()
    times = '"times": PackedFloat32Array(0, 0.5, 1)'
    if kind == "value":
        values = ", ".join(call(f"Vector{width}", it) if width else f"{it[0]:.4f}" for it in keys)
        text = f'{{\n{times},\n"transitions": PackedFloat32Array(1, 1, 1),\n"update": 0,\n"values": [{values}]\n}}'
    elif kind == "bezier":
        points = call("PackedFloat32Array", [(it[0], -0.2, 0.3, 0.2, -0.1) for it in keys])
        text = f'{{\n"handle_modes": PackedInt32Array(0, 0, 0),\n"points": {points},\n{times}\n}}'
    else:
        text = call("PackedFloat32Array", [(i / 2, 1, *it) for i, it in enumerate(keys)])
    return {"type": f'"{kind}"', "path": f'NodePath("{path}")', "keys": text}


def add_player(text, path, tracks):
    values = {
        f"tracks/{i}/{key}": it for i, track in enumerate(tracks) for key, it in track.items()
    }
    clip = text.resource("Animation", **values)
    library = text.resource("AnimationLibrary", _data=f'{{\n&"go": {clip}\n}}')
    text.node(path, "AnimationPlayer", libraries=f'{{\n&"": {library}\n}}')


def moving_scene(folder, is_solid):
    """Lifts and their pictures with every kind of track, in the level and in a prefab."""
    rng, d = Random(1), 3 if is_solid else 2
    turn = 3 if is_solid else 0
    kinds = [
        [(":position", "value", d), (":rotation", "value", turn), (":scale", "value", d)],
        [(":rotation:y" if is_solid else ":rotation_degrees", "bezier", 0)],
        *[[("", f"{part}_3d", 3) for part in ("position", "rotation", "scale")]] * is_solid,
    ]

    def lifts():
        text, tracks = Text(), []
        text.node("Top", f"Node{d}D")
        for number, own in enumerate(kinds):
            turned = Rotation.from_rotvec([0.3, 0.5, -0.2]).as_matrix()
            place = {"transform": transform(turned, (4, 1, 2))} if is_solid else {"rotation": 0.4}
            lift = text.node(
                f"Lift{number}", f"AnimatableBody{d}D", **place, sync_to_physics="false"
            )
            corners = (
                [[rng.uniform(-2, 2) for _ in range(3)] for _ in range(4)]
                if is_solid
                else [(0, 0), (9, 1), (2, 7)]
            )
            shape = text.resource(
                f"ConvexPolygonShape{d}D", points=call(f"PackedVector{d}Array", corners)
            )
            text.node(f"{lift}/Shape", f"CollisionShape{d}D", shape=shape)
            look = text.node(f"{lift}/Look", "MeshInstance3D" if is_solid else "Sprite2D", **place)
            tracks += [
                _track(it + end, kind, rng, width)
                for it in (lift, look)
                for end, kind, width in own
            ]
        add_player(text, "Player", tracks)
        return text

    lifts().save(folder / f"lifts{d}.tscn")
    level = lifts()
    level.node("Inner", scene=f"lifts{d}.tscn")
    return level.save(folder / f"moving{d}.tscn")


def mirror_about(normal, point):
    """As a function of points."""
    unit = np.divide(normal, np.linalg.norm(normal))
    return lambda points: points - 2 * ((np.subtract(points, point)) @ unit)[..., None] * unit
