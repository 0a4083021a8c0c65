"""Levels to export, the ways to export them, and how to compare what comes out."""

import json
import math
from random import Random

import shapely
from native_levels import region
from shapely import affinity

from spirit_level import core
from spirit_level.cli import main

TARGETS = {
    "godot3": ("out.tscn", "--godot", 3),
    "godot4": ("out.tscn",),
    "tiled": ("out.tmx",),
    "list": ("out.json",),
}


CUTS = {"whole": (), "merged": ("--merge",), "pieces": ("--merge", "--convex", 8)}


# Pixels: 32-bit rounding in Godot, and in Tiled a polygon in place of a capsule.
SLACK = {"godot3": 0.02, "godot4": 0.02, "tiled": 0.07, "list": 1e-3}


def run(*arguments):
    return main([str(argument) for argument in arguments])


def export(source, folder, target, *flags):
    name, *own_flags = TARGETS[target]
    assert run("export", source, "-o", folder / name, *own_flags, *flags) == 0
    return folder / name


def listed(folder, records, **header):
    path = folder / "level.json"
    path.write_text(json.dumps({**header, "colliders": records}))
    return path


def rect(name, x, y, width=32, height=32, **more):
    return {"name": name, "type": "rect", "center": [x, y], "size": [width, height], **more}


def shapes_in(path, scale=1):
    """In pixels, with y down."""
    level = core.read_level(path)
    factors = (1, 1) if level.y_down else (scale, -scale)
    return [affinity.scale(geometry(c.shape), *factors, origin=(0, 0)) for c in level.colliders]


def geometry(shape):
    """Also of the shapes that only lists hold."""
    if isinstance(shape, core.Compound):
        return shapely.union_all([geometry(part) for part in shape.parts])
    if isinstance(shape, core.Triangle):
        return shapely.Polygon([shape.a, shape.b, shape.c])
    if isinstance(shape, core.Point):
        return shapely.Point(shape.at)
    if isinstance(shape, core.Segment):
        return shapely.LineString([shape.a, shape.b])
    return shapely.make_valid(region(shape))


def assert_same_area(found, expected, slack):
    """Neither reaches more than `slack` beyond the other."""
    a, b = (shapely.union_all([g for g in side if g.area]) for side in (found, expected))
    assert a.area > 0
    assert a.difference(b.buffer(slack, join_style="mitre")).area < slack**2
    assert b.difference(a.buffer(slack, join_style="mitre")).area < slack**2


EVERY_SHAPE = [
    rect("Turned", 3, 2, 4, 1, angle=0.5),
    rect("Quarter", 9, 2, 4, 1, angle=math.pi / 2),
    {"name": "Ball", "type": "circle", "center": [-3, 1], "radius": 0.75},
    {"name": "Pill", "type": "capsule", "a": [-8, 0], "b": [-6, 3], "radius": 0.5},
    {"name": "Round", "type": "capsule", "a": [-8, 9], "b": [-8, 9], "radius": 0.5},
    {"name": "Wedge", "type": "triangle", "a": [0, -3], "b": [2, -3], "c": [0, -5]},
    {
        "name": "Room",
        "type": "polygon",
        "points": [[0, 9], [9, 9], [9, 18], [0, 18]],
        "holes": [[[1, 10], [4, 10], [4, 13]], [[4, 13], [8, 13], [8, 17]]],
    },
    {
        "name": "Pair",
        "type": "compound",
        "parts": [rect("", 20, 0, 1, 1), {"type": "circle", "center": [23, 0], "radius": 1}],
    },
    {"name": "Wire", "type": "segment", "a": [30, 0], "b": [31, 2]},
    rect("Flat", 35, 0, 2, 0),
    {"name": "Spawn", "type": "point", "at": [40, 1]},
]


PHYSICS = [
    rect(
        "Coin",
        0,
        0,
        layer="Items",
        physics={"kind": "area", "layer_bits": 4, "mask_bits": 2**31 + 1},
    ),
    rect("Crate", 32, 0, physics={"kind": "moving", "node_type": "RigidBody2D"}),
    rect("Lift", 64, 0, physics={"kind": "moving", "node_type": 'Node" script="x'}),
    rect("Ledge", 96, 0, 32, 8, angle=math.pi, physics={"one_way": [0, -1]}),
    rect("Gate", 128, 0, 32, 8, physics={"one_way": [1, 0]}),
    rect("Ramp", 160, 0, 32, 8, angle=0.3, physics={"one_way": [0, -1]}),
    {
        "name": "Log",
        "type": "capsule",
        "a": [200, 0],
        "b": [230, 0],
        "radius": 4,
        "physics": {"one_way": [0, -1]},
    },
    rect("Wall", 0, 32, layer="Walls"),
    rect("Floor", 32, 32),
]


def random_level(seed):
    """Tiles that touch at sides and corners and enclose holes, under a few turned shapes."""
    random = Random(seed)
    cells = [(x, y) for x in range(9) for y in range(9) if random.random() < 0.6]
    records = [rect(f"Tile {x} {y}", 16 * x, 16 * y, 16, 16) for x, y in cells]
    for number in range(4):
        place = [random.uniform(0, 140) for _ in "xy"]
        records.append(rect(f"Plank {number}", *place, 50, 5, angle=random.uniform(0, 7)))
    return records
