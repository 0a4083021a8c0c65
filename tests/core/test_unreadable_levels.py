"""What is missing, unsupported, damaged or past a limit is named, and never read as clean."""

import base64
import os
import re
import shutil
import zlib
from random import Random

import pytest
from command_line import write_list
from editor_files import (
    BOX,
    SQUARE,
    body,
    element,
    layer,
    link,
    node,
    objects,
    sub_resource,
    tile_map_data,
    tileset,
    tmx,
    tscn,
    write,
)
from shared_data import data_path

from spirit_level.core import ParseError, read_level
from spirit_level.core.formats.builder import MAX_COLLIDERS
from spirit_level.core.text_files import MAX_FILE_BYTES

ROOT = node("/Level", "Node2D")


def packed_layer(data, side=2):
    text = base64.b64encode(data).decode()
    cells = element("data", text, encoding="base64", compression="zlib")
    return element("layer", cells, name="Ground", width=side, height=side)


def assert_refused(path, cause):
    with pytest.raises(ParseError, match=cause):
        read_level(path)


MAPS = {
    r'tile set "gone.tsx": there is no such file': [
        element("tileset", firstgid=1, source="gone.tsx")
    ],
    r'tile set "map.tmx": it is not a tile set': [element("tileset", firstgid=1, source="map.tmx")],
    r'tile set "\.": there is no such file': [element("tileset", firstgid=1, source=".")],
    r'object 4 on line 4: the template "gone.tx"': [
        objects(element("object", id=4, template="gone.tx"))
    ],
    r'template "map.tmx": it holds no object': [objects(element("object", template="map.tmx"))],
    r'"Ground": tile 1 belongs to no tile set': [layer([[1]])],
    r'"Ground": it should hold 2 by 2 cells, but holds 3': [layer([[0, 0], [0]])],
    r'"Ground": its cells must be whole numbers': [layer([[0, 1.5]])],
    r'"Ground": its cells are cut short': [packed_layer(zlib.compress(bytes(16))[:-5])],
    r'"Ground": its cells are damaged': [packed_layer(b"not zlib")],
    r'"Ground": it should hold 2 by 2 cells, but holds more': [
        packed_layer(zlib.compress(bytes(10**7)))
    ],
    r'"Ground": its 10,000,000,000 cells are over the limit': [packed_layer(b"", 100_000)],
    r'"Ground": it takes the map over the limit': [packed_layer(b"", 5000)] * 5,
    r"'x' must be a number within range, not 'nan'": [objects(element("object", x="nan"))],
    r"nested deeper than the limit of 100": ["<group>" * 5000, "</group>" * 5000],
    r"not valid XML.*merge conflict": ["<<<<<<< HEAD"],
}


@pytest.mark.parametrize("cause", MAPS)
def test_a_map_that_cannot_be_read(cause, tmp_path):
    assert_refused(tmx(tmp_path, *MAPS[cause]), cause)


def test_an_unknown_orientation_is_named(tmp_path):
    assert_refused(tmx(tmp_path, orientation="oblique"), "'oblique' is not supported")


def test_a_small_map_of_too_many_colliders_is_refused_before_any_is_made(tmp_path):
    cells = packed_layer(zlib.compress(b"\1\0\0\0" * 300**2), 300)
    path = tmx(tmp_path, tileset(shapes=BOX * (MAX_COLLIDERS // 300**2 + 1)), cells)
    assert_refused(path, '"Ground": it takes the level over the limit of 2,000,000 colliders')


def test_too_many_tile_objects_are_refused_before_any_is_made(tmp_path):
    placed = objects(*[element("object", gid=1)] * 2001)
    assert_refused(
        tmx(tmp_path, tileset(shapes=BOX * 1000), placed), '"Things".*2,000,000 colliders'
    )


@pytest.mark.parametrize("entity", ['"0,0"', 'SYSTEM "cells.txt"'])
def test_xml_entities_are_never_expanded(entity, tmp_path):
    write(tmp_path / "cells.txt", "0,0")
    path = tmx(tmp_path, layer([[0, 0]]).replace("0,0", "&cells;"))
    write(path, path.read_text().replace("<map", f"<!DOCTYPE map [<!ENTITY cells {entity}>]><map"))
    assert_refused(path, "XML entity 'cells'")


def test_the_doctype_of_old_maps_and_escaped_names_are_read(tmp_path):
    path = tmx(tmp_path, objects(BOX, name="R&amp;D &#233;"))
    write(path, path.read_text().replace("<map", '<!DOCTYPE map SYSTEM "map.dtd"><map'))
    assert [collider.layer for collider in read_level(path).colliders] == ["R&D é"]


TILES = node(
    "Ground", "TileMapLayer", tile_set="ExtResource(1)", tile_map_data=tile_map_data((0,) * 6)
)
SCENES = {
    r'scene "res://gone.tscn": there is no such file': [
        link(1, "res://gone.tscn"),
        node("/A", instance=1),
    ],
    r'"Ground": the resource "res://gone.tres"': [
        link(1, "res://gone.tres", "TileSet"),
        ROOT,
        TILES,
    ],
    r'"res://level.tscn": it holds itself': [
        link(1, "res://level.tscn"),
        ROOT,
        node("A", instance=1),
    ],
    r'"Shape": level.tscn has no \[sub_resource\] 1': [body("/Wall")],
    r"""node "Wall": 'position' must hold numbers""": [
        SQUARE,
        body("/Wall", position="Vector2(nan, 0)"),
    ],
    r"'position' must be 2 numbers, not 'ZERO'": [SQUARE, body("/Wall", position="ZERO")],
    r"level.tscn, line 6: expected the end": [SQUARE, body("/Wall", rotation="1 2")],
    r"line 5 holds a merge conflict": [ROOT, "<<<<<<< HEAD"],
    r"line 4: expected a value whose quotes and brackets close": [ROOT + "\nposition = Vector2(1,"],
    r"it has no root node": [SQUARE],
    r"nested no deeper than the limit": [SQUARE, body("/Wall", position="[" * 5000 + "]" * 5000)],
    r"deeper than the limit of 200 nodes": [
        ROOT,
        *(node("/".join("A" * n), "Node") for n in range(1, 203)),
    ],
}


@pytest.mark.parametrize("cause", SCENES)
def test_a_scene_that_cannot_be_read(cause, tmp_path):
    assert_refused(tscn(tmp_path, *SCENES[cause]), cause)


def test_a_scene_that_holds_itself_through_another_or_as_a_tile(tmp_path):
    tscn(tmp_path, link(1, "level.tscn"), node("/Heir", instance=1), file="heir.tscn")
    assert_refused(
        tscn(tmp_path, link(1, "heir.tscn"), ROOT, node("A", instance=1)), "heir.*holds itself"
    )
    source = sub_resource(
        1, "TileSetScenesCollectionSource", **{"scenes/0/scene": "ExtResource(1)"}
    )
    tile_set = sub_resource(2, "TileSet", **{"sources/0": "SubResource(1)"})
    tiles = TILES.replace("ExtResource(1)", "SubResource(2)")
    assert_refused(
        tscn(tmp_path, link(1, "heir.tscn"), source, tile_set, ROOT, tiles),
        "holds itself as a tile",
    )


@pytest.mark.parametrize(
    ("copies", "depth", "cause"),
    [
        (10, 12, r'6\.tscn": .*limit of 1,000,000 nodes'),
        (1, 60, r'9\.tscn": .*limit of 50'),
        (10, 5, r'node "Copy1/.*limit of 10,000,000 cells'),
    ],
)
def test_instances_of_instances_are_refused_before_they_are_expanded(
    copies, depth, cause, tmp_path
):
    cells = tile_map_data(*((column, 0, 0, 0, 0, 0) for column in range(10_000)))
    ground = node("/Ground", "TileMapLayer", tile_set="SubResource(1)", tile_map_data=cells)
    path = tscn(tmp_path, sub_resource(1, "TileSet"), ground, file="0.tscn")
    for number in range(1, depth):
        instances = (node(f"Copy{copy}", instance=1) for copy in range(copies))
        path = tscn(tmp_path, link(1, path.name), ROOT, *instances, file=f"{number}.tscn")
    assert_refused(path, cause)


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ([link(1, "res://a.scn"), ROOT, node("Ground", instance=1)], "res://a.scn: it is not text"),
        ([link(1, "res://a.res", "TileSet"), ROOT, TILES], "res://a.res: it is not text"),
        (
            [
                ROOT,
                node("Ground", "StaticBody2D"),
                node("Ground/Odd", "CollisionShape2D", shape="SubResource(2)"),
            ],
            "StarShape2D",
        ),
    ],
)
def test_what_only_godot_can_load_costs_one_node_and_is_named(parts, cause, tmp_path):
    for name in ("a.scn", "a.res"):
        write(tmp_path / name, "RSRC")
    level = read_level(tscn(tmp_path, SQUARE, sub_resource(2, "StarShape2D"), *parts, body("Wall")))
    (unread,) = level.unread
    assert (unread.place.node[:6], len(level.colliders), level.problems) == ("Ground", 1, [])
    assert cause in f"{unread.name}: {unread.reason}"


@pytest.mark.parametrize("suffix", [".tmx", ".tmj", ".tscn", ".json"])
def test_files_that_are_no_level_at_all(suffix, tmp_path):
    path = tmp_path / f"level{suffix}"
    assert_refused(write(path, " \n"), "empty")
    assert_refused(write(path, "version https://git-lfs.github.com/spec/v1\n"), "git lfs pull")
    os.truncate(path, MAX_FILE_BYTES + 1)
    assert_refused(path, "limit of 200 MB")


ODD_VALUES = [
    "",
    "0",
    "-1",
    "0.5",
    "1e-320",
    "1e14",
    "1e308",
    "9" * 30,
    "nan",
    "null",
    "true",
    "[]",
    "{}",
    "[[1]]",
    '""',
    "é²",
    "\0",
    "\\",
    "..",
]
TOKEN = re.compile(r'-?\d+(?:\.\d+)?|(?<==")[^"\n]*|(?<=[=:] )[^\n,]+|\w+\([^()]*\)')


def mutated(text, random):
    start, end = random.choice([token.span() for token in TOKEN.finditer(text)] or [(0, 0)])
    lines = text.splitlines(keepends=True) or [""]
    line, place = random.randrange(len(lines)), random.randrange(len(text) + 1)
    return random.choice(
        [
            *[text[:start] + random.choice(ODD_VALUES) + text[end:]] * 4,
            *[text[:start] + random.choice(TOKEN.findall(text) or [""]) + text[end:]] * 3,
            "".join(lines[:line] + lines[line + 1 :]),
            "".join([*lines[:line], random.choice(lines), *lines[line:]]),
            text[:place] + random.choice('"<>[](){}&;=,\n') + text[place + 1 :],
            text[:place],
        ]
    )


@pytest.mark.parametrize(
    "name",
    [
        "tiled/made/flips.tmx",
        "tiled/excalibur/isometric/isometric.tmx",
        "tiled/excalibur/orthogonal-infinite/orthogonal-infinite.tmx",
        "tiled/excalibur-tests/orthogonal-complex.tmj",
        "godot3/made/level.tscn",
        "godot3/isometric/dungeon.tscn",
        "godot4/made/level.tscn",
        "godot4/kinematic_character/world.tscn",
        "list.json",
    ],
)
def test_damaged_files_raise_only_our_own_error(name, tmp_path):
    """LEVEL_MUTATIONS=5000 runs more."""
    if name == "list.json":
        level = write_list(tmp_path / name, ("A", 0), ("B", 0.5))
    else:
        source = data_path(f"native/{name}")
        shutil.copytree(source.parent, tmp_path, copy_function=shutil.copyfile, dirs_exist_ok=True)
        level = tmp_path / source.name
    files, random, refused = [level, *sorted(tmp_path.rglob("*.t*"))], Random(name), []
    for _ in range(int(os.environ.get("LEVEL_MUTATIONS", "60"))):
        file = random.choice(files)
        text = original = file.read_text(encoding="utf-8")
        for _ in range(random.randint(1, 3)):
            text = mutated(text, random)
        write(file, text)
        try:
            read_level(level, layers=random.choice(((), "*")))
            refused.append(False)
        except ParseError:
            refused.append(True)
        write(file, original)
    assert set(refused) == {False, True}
