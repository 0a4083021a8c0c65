"""Real Tiled draws, and real Godot 3 collides, where the readers put the shapes."""

import itertools
import os
import struct
import subprocess
from random import Random

import numpy as np
import pytest
import shapely
from editor_files import (
    DIAGONAL,
    HORIZONTAL,
    THIRD_TURN,
    VERTICAL,
    element,
    layer,
    link,
    node,
    objects,
    sub_resource,
    tile_data,
    tileset,
    tmx,
    tscn,
    write,
    write_png,
)
from engine_judges import program, run_godot
from native_levels import region

from spirit_level.core import read_level

# No flip or turn leaves an F as it was.
LETTER = [(2, 2), (18, 2), (18, 8), (8, 8), (8, 12), (14, 12), (14, 17), (8, 17), (8, 26), (2, 26)]
IMAGE = 22, 30
FLIPS = [sum(bits) for bits in itertools.product((0, HORIZONTAL), (0, VERTICAL), (0, DIAGONAL))]
STAGGERS = [
    {"staggeraxis": axis, "staggerindex": index} for axis in "xy" for index in ("odd", "even")
]
GRIDS = [
    {"orientation": "orthogonal"},
    {"orientation": "isometric"},
    *({"orientation": "staggered", **stagger} for stagger in STAGGERS),
    *({"orientation": "hexagonal", "hexsidelength": 20, **stagger} for stagger in STAGGERS),
    {"orientation": "staggered", "tilewidth": 81, "tileheight": 65, **STAGGERS[0]},
    {"orientation": "hexagonal", "hexsidelength": 21, "tilewidth": 81, **STAGGERS[2]},
    *(
        {
            "orientation": "hexagonal",
            "hexsidelength": 17,
            "tilewidth": 31,
            "tileheight": 35,
            "width": 8,
            **s,
        }
        for s in STAGGERS[::2]
    ),
]


def run_tiled(name, *arguments):
    folder = str(arguments[-1].parent)
    homes = dict.fromkeys(("XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_RUNTIME_DIR"), folder)
    environment = os.environ | homes | {"QT_QPA_PLATFORM": "offscreen"}
    command = [program(name), *arguments]
    subprocess.run(command, env=environment, capture_output=True, check=True, timeout=120)
    return arguments[-1]


def pixels_in(area, width, height):
    return shapely.contains_xy(area, *np.meshgrid(np.arange(width) + 0.5, np.arange(height) + 0.5))


def letter_tiles(folder, **attributes):
    """The tile's image shows its collision shape, so Tiled's picture shows the map's shapes."""
    write_png(folder / "letter.png", pixels_in(shapely.Polygon(LETTER), *IMAGE))
    polygon = element("polygon", points=" ".join(f"{x},{y}" for x, y in LETTER))
    return tileset(
        element("tileoffset", x=5, y=-3),
        element("image", source="letter.png", width=IMAGE[0], height=IMAGE[1]),
        shapes=element("object", polygon, id=1, x=0, y=0),
        **{"tilewidth": IMAGE[0], "tileheight": IMAGE[1], "tilecount": 1} | attributes,
    )


def assert_drawn_as_read(path, slack):
    picture = run_tiled("tmxrasterizer", "--no-smoothing", path, path.with_suffix(".ppm"))
    _, size, _, data = picture.read_bytes().split(b"\n", 3)
    width, height = map(int, size.split())
    drawn = np.frombuffer(data, "u1").reshape(height, width, 3)[..., 0] > 127
    area = shapely.union_all([region(collider.shape) for collider in read_level(path).colliders])
    assert drawn.sum() == pytest.approx(area.area, rel=0.03)
    assert drawn[pixels_in(area.buffer(-slack), width, height)].all()
    assert not drawn[~pixels_in(area.buffer(slack), width, height)].any()


def named(settings):
    return "-".join(map(str, settings.values())) or "plain"


@pytest.mark.parametrize("grid", GRIDS, ids=named)
def test_tiled_draws_cells_and_tile_objects_on_our_shapes(grid, tmp_path):
    flips = itertools.cycle(
        f for f in FLIPS if grid["orientation"] != "hexagonal" or not f & DIAGONAL
    )
    rows = [[0] * 5] + [[0, *(1 + next(flips) for _ in range(3)), 0] for _ in range(3)] + [[0] * 5]
    placed = element("object", id=1, gid=1 + HORIZONTAL, x=90, y=70, width=44, height=60)
    group = element("group", layer(rows, offsetx=3), objects(placed), name="Group", offsety=7)
    size = {"width": 5, "height": 5, "tilewidth": 80, "tileheight": 64}
    assert_drawn_as_read(tmx(tmp_path, letter_tiles(tmp_path), group, **size | grid), 0.01)


@pytest.mark.parametrize("stagger", STAGGERS[1:3], ids=named)
def test_tiled_turns_hexagonal_tiles_by_sixths_as_we_do(stagger, tmp_path):
    gids = [1 + flip + turn for flip in FLIPS for turn in (0, THIRD_TURN)]
    rows = [[*gids[start : start + 4], 0] for start in range(0, 16, 4)] + [[0] * 5]
    size = {"width": 5, "height": 5, "tilewidth": 80, "tileheight": 64, "hexsidelength": 20}
    parts = letter_tiles(tmp_path), layer(rows, offsetx=20)
    assert_drawn_as_read(tmx(tmp_path, *parts, orientation="hexagonal", **size | stagger), 1)


@pytest.mark.parametrize("alignment", ["topleft", "top", "center", "right", "bottomright"])
def test_tiled_aligns_scales_and_turns_tile_objects_as_we_do(alignment, tmp_path):
    placed = [
        element("object", id=n, gid=1 + flip, x=90 * n, y=90, width=44, height=45, rotation=50 * n)
        for n, flip in enumerate(FLIPS[::2], 1)
    ]
    parts = letter_tiles(tmp_path, objectalignment=alignment), objects(*placed)
    assert_drawn_as_read(tmx(tmp_path, *parts, width=30, height=12), 1)


@pytest.mark.parametrize("infinite", [0, 1])
def test_a_map_that_tiled_saves_as_json_is_the_same_level(infinite, tmp_path):
    write(
        tmp_path / "round.tx",
        element("template", element("object", "<ellipse/>", width=9, height=5)),
    )
    things = objects(
        element("object", id=1, template="round.tx", x=4, y=2, rotation=30),
        element("object", '<polygon points="0,0 9,0 0,7"/>', id=2, name="Ramp", x=1.5, y=40),
        element("object", id=3, gid=1 + VERTICAL, x=3, y=90, width=11, height=15),
    )
    parts = (
        letter_tiles(tmp_path),
        layer([[1, 0], [0, 1 + DIAGONAL]]),
        element("group", things, name="G", offsetx=0.5),
    )
    path = tmx(tmp_path, *parts, infinite=infinite)
    saved = run_tiled("tiled", "--export-map", "json", path, tmp_path / "saved.json")
    ours, theirs = ([c[:2] for c in read_level(file).colliders] for file in (path, saved))
    assert (len(ours), ours) == (5, theirs)


PROBE = """
extends SceneTree
var frames = 0
func _initialize():
    root.add_child(load("res://level.tscn").instance())
func _iteration(_delta):
    frames += 1
    if frames != 3:
        return
    quit()
    var file = File.new()
    file.open("res://points.txt", File.READ)
    var hits = []
    for point in parse_json(file.get_as_text()):
        var space = root.world_2d.direct_space_state
        hits.append(space.intersect_point(Vector2(point[0], point[1])).size() > 0)
    print("RESULT ", to_json(hits))
"""
TILE_MAPS = [
    {},
    {"mode": 1},
    {"mode": 1, "cell_y_sort": "true", "cell_size": "Vector2(161, 121)"},
    {"mode": 2, "cell_custom_transform": "Transform2D(130, 20, -30, 110, 0, 0)"},
    *({"cell_half_offset": offset} for offset in (0, 1, 3, 4)),
    {"centered_textures": "true"},
    *({"compatibility_mode": "true", "cell_tile_origin": origin} for origin in (0, 1, 2)),
    {"cell_tile_origin": 1, "rotation": 0.3, "scale": "Vector2(1.25, 0.75)"},
]


def godot_3_tile_set():
    def entry(column, x):
        moved = f"Transform2D(1, 0, 0, 1, {x}, 3)"
        return f'{{\n"autotile_coord": Vector2({column}, 0),\n"shape": SubResource(1),\n"shape_transform": {moved}\n}}'

    tiles = {
        "0/texture": "SubResource(2)",
        "0/region": "Rect2(0, 0, 30, 44)",
        "0/tile_mode": 0,
        "0/shapes": f"[ {entry(0, 5)} ]",
        "1/texture": "SubResource(2)",
        "1/region": "Rect2(0, 0, 96, 26)",
        "1/tile_mode": 1,
        "1/autotile/tile_size": "Vector2(48, 26)",
        "1/shapes": f"[ {entry(0, 0)}, {entry(1, 9)} ]",
    }
    return (
        sub_resource(1, "ConvexPolygonShape2D", points="PoolVector2Array(0, 0, 24, 0, 6, 16)"),
        sub_resource(2, "ImageTexture"),
        sub_resource(3, "TileSet", **tiles),
    )


def assert_collides_as_read(path):
    """Godot is asked about points just inside and just outside each corner of each shape."""
    regions = [region(collider.shape) for collider in read_level(path).colliders]
    rings = [
        area.buffer(by, join_style="mitre").simplify(0.1) for area in regions for by in (-0.2, 0.2)
    ]
    points = shapely.get_coordinates(rings)
    write(path.with_name("points.txt"), str(points.tolist()))
    inside = shapely.contains_xy(shapely.union_all(regions), *points.T)
    assert points[inside != run_godot(path.parent, PROBE)].tolist() == []
    return len(regions)


def test_godot_3_collides_with_tiles_where_we_put_them(tmp_path):
    kinds = itertools.product(range(8), ((0, 0), (1, 0), (1, 1)))
    cells = b"".join(
        struct.pack("<hhIhh", index % 5 - 2, index // 5 - 2, flags << 29 | tile, column, 0)
        for index, (flags, (tile, column)) in enumerate(kinds)
    )
    usual = {"tile_set": "SubResource(3)", "cell_size": "Vector2(140, 120)"}
    data = {"format": 1, "tile_data": tile_data(cells, "PoolIntArray")}
    maps = [
        node(f"Map{n}", "TileMap", position=f"Vector2({1000 * n}, 0)", **usual | settings | data)
        for n, settings in enumerate(TILE_MAPS)
    ]
    path = tscn(tmp_path, *godot_3_tile_set(), node("/Level", "Node2D"), *maps, version=3)
    assert assert_collides_as_read(path) == 24 * len(TILE_MAPS)


def test_godot_3_collides_with_random_trees_of_scenes_where_we_put_them(tmp_path):
    random = Random(1)

    def pose():
        x, y, turn = (round(random.uniform(-size, size), 2) for size in (900, 900, 3))
        scale = f"Vector2({random.choice((1, -1, 1.5))}, {random.choice((1, 0.75))})"
        return dict(
            random.sample([("rotation", turn), ("scale", scale)], 1), position=f"Vector2({x}, {y})"
        )

    def shapes(parent):
        keyhole = "0,0, 30,0, 30,30, 0,30, 0,0, 10,10, 10,20, 20,20, 20,10, 10,10"
        yield node(f"{parent}/Box", "CollisionShape2D", shape="SubResource(1)", **pose())
        yield node(
            f"{parent}/Frame",
            "CollisionPolygon2D",
            polygon=f"PoolVector2Array({keyhole})",
            **pose(),
        )

    box = sub_resource(1, "RectangleShape2D", extents="Vector2(9, 14)")
    prop = (
        node("/Prop", "Node2D", **pose()),
        node("Body", "StaticBody2D", **pose()),
        *shapes("Body"),
    )
    tscn(tmp_path, box, *prop, file="prop.tscn", version=3)
    heir = node("/Heir", instance=1), node("Body/Box", **pose()), node("Body/More", "StaticBody2D")
    tscn(
        tmp_path,
        link(1, "res://prop.tscn"),
        box,
        *heir,
        *shapes("Body/More"),
        file="heir.tscn",
        version=3,
    )
    nodes, paths = [node("/Level", "Node2D", **pose())], ["."]
    for number in range(24):
        paths.append(path := f"{random.choice(paths)}/N{number}".removeprefix("./"))
        if number % 2:
            nodes += (
                node(path, instance=random.choice((1, 2)), **pose()),
                node(f"{path}/Body", **pose()),
            )
        elif (kind := random.choice(("Node", "Control", "YSort", "Sprite"))) == "Control":
            nodes.append(
                node(
                    path,
                    kind,
                    margin_left=40,
                    margin_top=-9,
                    rect_rotation=20,
                    rect_pivot_offset="Vector2(5, 8)",
                )
            )
        else:
            nodes.append(node(path, kind, **pose()))
    links = link(1, "res://prop.tscn"), link(2, "heir.tscn")
    assert assert_collides_as_read(tscn(tmp_path, *links, *nodes, version=3)) > 24
