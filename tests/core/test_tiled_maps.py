import base64
import gzip
import json
import math
import struct
import sys
import zlib

import pytest
import shapely
from editor_files import (
    BOX,
    DIAGONAL,
    HORIZONTAL,
    VERTICAL,
    bounds_in,
    element,
    layer,
    objects,
    tileset,
    tmx,
    write,
    write_png,
)
from native_levels import region

from spirit_level.core import Capsule, Circle, ParseError, read_level
from spirit_level.core.check.run import flag_scene

GIDS = [0, 1, 1 + HORIZONTAL, 2]
PACKED = struct.pack("<4I", *GIDS)
CELLS = {"Ground (1, 0)": (18, 4, 24, 12), "Ground (0, 1)": (8, 20, 14, 28)}
BASE64 = {"": PACKED, "zlib": zlib.compress(PACKED), "gzip": gzip.compress(PACKED)}


def encoded_map(folder, *content, **attributes):
    data = element("data", *content, **attributes)
    return tmx(folder, tileset(), element("layer", data, name="Ground", width=2, height=2))


def json_map(folder, file="map.tmj", tiles=None, **fields):
    shapes = {"objectgroup": {"objects": [{"x": 2, "y": 4, "width": 6, "height": 8}]}}
    size = {"tilewidth": 16, "tileheight": 16}
    ground = {"type": "tilelayer", "name": "Ground", "width": 2, "height": 2, **fields}
    sets = [{"firstgid": 1, "tiles": tiles(shapes) if tiles else [{"id": 0, **shapes}], **size}]
    return write(
        folder / file, json.dumps({"layers": [ground], "tilesets": sets, **size}, indent=1)
    )


@pytest.mark.parametrize("compression", BASE64)
def test_base64_in_xml_and_json(compression, tmp_path):
    text, how = (
        base64.b64encode(BASE64[compression]).decode(),
        {"encoding": "base64", "compression": compression},
    )
    assert bounds_in(encoded_map(tmp_path, text[:5], f"  {text[5:]}", **how)) == CELLS
    assert bounds_in(json_map(tmp_path, data=text, **how)) == CELLS


def test_cells_as_numbers_and_as_elements(tmp_path):
    assert bounds_in(tmx(tmp_path, tileset(), layer([GIDS[:2], GIDS[2:]]))) == CELLS
    assert (
        bounds_in(encoded_map(tmp_path, "<tile/>", *(f'<tile gid="{n}"/>' for n in GIDS[1:])))
        == CELLS
    )
    assert bounds_in(json_map(tmp_path, "map.json", data=GIDS)) == CELLS
    for spelled in (struct.unpack("<4i", PACKED), [*map(float, GIDS)], [*map(str, GIDS)]):
        assert bounds_in(json_map(tmp_path, data=spelled)) == CELLS
    assert bounds_in(json_map(tmp_path, data=GIDS, tiles=lambda shapes: {"0": shapes})) == CELLS


def test_zstd_is_read_where_python_has_it_and_named_elsewhere(tmp_path):
    frame = b"\x28\xb5\x2f\xfd\x20\x10\x81\x00\x00" + PACKED  # One block, stored as it is.
    path = encoded_map(
        tmp_path, base64.b64encode(frame).decode(), encoding="base64", compression="zstd"
    )
    if sys.version_info >= (3, 14):
        assert bounds_in(path) == CELLS
    else:
        with pytest.raises(ParseError, match=r"Ground.*zstd.*Tile Layer Format"):
            read_level(path)


@pytest.mark.parametrize(
    ("grid", "corner"),
    [
        ({}, (-48, -16)),
        ({"orientation": "isometric"}, (-8, -32)),
        ({"orientation": "staggered", "staggeraxis": "y", "staggerindex": "odd"}, (-40, -8)),
        (
            {
                "orientation": "hexagonal",
                "staggeraxis": "x",
                "staggerindex": "even",
                "hexsidelength": 8,
            },
            (-36, -16),
        ),
    ],
)
def test_chunks_of_an_infinite_map_may_lie_before_the_origin(grid, corner, tmp_path):
    data = element(
        "data", element("chunk", "0,0,0,1", x=-4, y=-2, width=2, height=2), encoding="csv"
    )
    layers = (
        element("layer", data, name="Ground"),
        element("layer", '<data encoding="csv"/>', width=2, height=2),
    )
    (x, y), path = corner, tmx(tmp_path, tileset(), *layers, infinite=1, **grid)
    assert bounds_in(path) == {"Ground (-3, -1)": (x + 2, y + 4, x + 8, y + 12)}


def test_a_diagonal_flip_comes_before_the_others(tmp_path):
    path = tmx(tmp_path, tileset(), layer([[1 + DIAGONAL + VERTICAL]]))
    assert bounds_in(path) == {"Ground (0, 0)": (4, 8, 12, 14)}


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, (2, -12, 8, -4)),
        ({"tilerendersize": "grid"}, (2, 2, 8, 6)),
        ({"tilerendersize": "grid", "fillmode": "preserve-aspect-fit"}, (5, 2, 8, 6)),
    ],
)
def test_a_tall_tile_stands_on_its_cell_or_is_fitted_to_it(settings, expected, tmp_path):
    path = tmx(tmp_path, tileset(tileheight=32, **settings), layer([[1]]))
    assert bounds_in(path) == {"Ground (0, 0)": expected}


def test_each_tile_of_a_collection_has_its_own_size(tmp_path):
    write_png(tmp_path / "b.png", [[1] * 5] * 7)
    stated = element("tile", element("image", source="a.png", width=40, height=20), id=7)
    measured = element("tile", element("image", source="b.png"), id=9)
    path = tmx(tmp_path, tileset(stated, measured), layer([[8, 10]]))
    assert list(bounds_in(path, layers="*").values()) == [(0, -4, 40, 16), (16, 9, 21, 16)]


def test_the_kinds_of_object(tmp_path):
    box = {"x": 10, "y": 20, "width": 8, "height": 4}
    kinds = (
        "",
        "<capsule/>",
        "<ellipse/>",
        "<point/>",
        "<text>Hi</text>",
        '<polyline points="0,0 5,5 9,0"/>',
    )
    drawn = [element("object", kind, id=number, **box) for number, kind in enumerate(kinds, 1)]
    drawn += (
        element("object", id=7, x=1, y=1),
        element("object", "<ellipse/>", id=8, width=4, height=4),
    )
    level = read_level(tmx(tmp_path, objects(*drawn, visible=0), '<imagelayer name="Sky"/>'))
    rect, capsule, ellipse, circle = (collider.shape for collider in level.colliders)
    assert rect.bounds == (10, 20, 18, 24)
    assert (capsule, circle) == (Capsule((12, 22), (16, 22), 2), Circle((2, 2), 2))
    assert region(ellipse).area == pytest.approx(math.pi * 8, rel=1e-3)
    assert level.warnings == [
        'lines, rays and empty shapes have no area, and are left out: "Things/object (id 6)"'
    ]


@pytest.mark.parametrize(
    ("points", "area"),
    [
        ("0,0 9,0 9,9 0,9 0,0", 81),
        ("0,0 9,0 9,0 9,9 20,9 9,9 0,9", 81),
        ("0,0 9,0 9,9 0,9 0,0 3,3 3,6 6,6 6,3 3,3", 72),
        ("0,0 0,4 4,4 4,0 8,0 8,4 12,4 12,0", 32),
        ("0,0 9,0 9,9 0.01,9 0.02,-0.01", 81),
    ],
    ids=["closed twice", "spike", "cut to a hole", "two islands", "missed its start"],
)
def test_polygons_as_people_draw_them(points, area, tmp_path):
    level = read_level(tmx(tmp_path, objects(element("object", element("polygon", points=points)))))
    assert [region(c.shape).area for c in level.colliders] == [pytest.approx(area, rel=2e-3)]


def test_a_polygon_that_crosses_itself_is_named_and_the_rest_is_read(tmp_path):
    knot = element("object", '<polygon points="0,0 9,9 9,0 0,5"/>', id=5, name="Knot")
    level = read_level(tmx(tmp_path, objects(knot, BOX)))
    (problem,) = level.problems
    assert (problem.code, problem.objects, len(level.colliders)) == (
        "bad_collider",
        ("Things/Knot (id 5)",),
        1,
    )
    assert "crosses itself" in problem.message


def test_an_instance_overrides_its_template_field_by_field(tmp_path):
    write(tmp_path / "sets" / "Set.tsx", tileset())
    crate = {"gid": 1, "width": 32, "height": 16, "name": "Crate"}
    template = {
        "type": "template",
        "object": crate,
        "tileset": {"firstgid": 1, "source": "..\\sets\\set.tsx"},
    }
    write(tmp_path / "templates" / "crate.tj", json.dumps(template))
    instance = {"template": "templates/crate.tj", "x": 100, "y": 16}
    things = objects(
        element("object", id=1, **instance),
        element("object", id=2, **instance, name="Small", width=16),
        element("object", id=3, **instance, gid=5 + HORIZONTAL),
    )
    sets = tileset(shapes=""), element("tileset", firstgid=5, source="sets/Set.tsx")
    assert bounds_in(tmx(tmp_path, *sets, things)) == {
        "Things/Crate (id 1)": (104, 4, 116, 12),
        "Things/Small (id 2)": (102, 4, 108, 12),
        "Things/Crate (id 3)": (116, 4, 128, 12),
    }


def test_layers_choose_what_collides_and_there_plain_tiles_count(tmp_path):
    plain = element("object", id=4, gid=2, x=40, y=50, width=10, height=20)
    solid = element(
        "group", layer([[1, 2]], "Walls", offsetx=0.5), objects(plain), name="Solid", offsetx=1
    )
    path = tmx(tmp_path, tileset(), solid, layer([[1, 2]], "Decor"))
    shaped = {"Solid/Walls (0, 0)": (3.5, 4, 9.5, 12)}
    walls = shaped | {"Solid/Walls (1, 0)": (17.5, 0, 33.5, 16)}
    assert bounds_in(path) == shaped | {"Decor (0, 0)": (2, 4, 8, 12)}
    assert bounds_in(path, layers="wall*") == walls
    assert bounds_in(path, layers=["Solid"]) == walls | {
        "Solid/Things/object (id 4)": (41, 30, 51, 50)
    }
    assert bounds_in(path, layers="Solid", plain_tiles=False) == shaped
    with pytest.raises(
        ParseError, match=r'no layer is called "Floor"; it has "Decor", "Solid/Things"'
    ):
        read_level(path, layers="Floor")


@pytest.mark.parametrize("axis", "xy")
@pytest.mark.parametrize("orientation", ["orthogonal", "isometric", "staggered", "hexagonal"])
def test_plain_cells_fill_their_grid_with_no_overlap_or_gap(orientation, axis, tmp_path):
    grid = {"orientation": orientation, "staggeraxis": axis, "hexsidelength": 6}
    level = read_level(tmx(tmp_path, tileset(), layer([[2] * 4] * 4), **grid), layers="Ground")
    union = shapely.union_all(cells := [region(collider.shape) for collider in level.colliders])
    assert (union.geom_type, list(union.interiors), union.area) == (
        "Polygon",
        [],
        16 * cells[0].area,
    )
    assert flag_scene(level).findings == []


def test_a_finding_says_where_to_click(tmp_path):
    rock = element("object", id=7, name="Rock", x=20, y=26, width=9, height=9)
    path = tmx(tmp_path, tileset(), layer([[0, 0], [0, 1]]), objects(rock))
    (finding,) = flag_scene(read_level(path)).findings
    cell, placed = finding.details["places"]
    lines = ["", *path.read_text().splitlines()]
    assert (lines[cell.pop("line")], 'id="7"' in lines[placed.pop("line")]) == ("0,1", True)
    assert cell == {"layer": "Ground", "cell": (1, 1), "position": (16, 16)}
    assert placed == {"layer": "Things", "object_id": 7, "position": (20, 26)}
    assert finding.message == '"Ground (1, 1)" and "Things/Rock (id 7)" overlap by 2, at (22, 27)'


def test_shapes_of_one_tile_may_overlap_and_layers_of_one_name_stay_apart(tmp_path):
    level = read_level(tmx(tmp_path, tileset(shapes=BOX * 2), layer([[1]])))
    assert (len(level.colliders), flag_scene(level).findings) == (2, [])
    level = read_level(tmx(tmp_path, tileset(), layer([[1]]), layer([[1]])))
    assert [f.objects for f in flag_scene(level).findings] == [
        ("Ground (0, 0)", "Ground [2] (0, 0)")
    ]


def test_a_tile_that_its_set_lacks_is_a_bad_collider(tmp_path):
    level = read_level(tmx(tmp_path, tileset(), layer([[1, 9]])))
    (problem,) = level.problems
    assert problem.message.startswith('"Ground" holds a tile that its tile set lacks (set tile 8)')
    assert len(problem.figure.lines) == 4
    assert (problem.code, problem.details["places"][0]["cell"]) == ("bad_collider", (1, 0))
