"""Small Tiled maps and Godot scenes, written as the editors write them."""

import base64
import struct
import zlib

import numpy as np
import pytest

from spirit_level.core import read_level

HORIZONTAL, VERTICAL, DIAGONAL, THIRD_TURN = (1 << bit for bit in (31, 30, 29, 28))
BOX = '<object id="1" x="2" y="4" width="6" height="8"/>'


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def bounds_in(path, **options):
    level = read_level(path, **options)
    assert level.problems == []
    return {c.name: pytest.approx(c.shape.bounds, abs=1e-6) for c in level.colliders}


def write_png(path, mask):
    """White where the mask is true, and clear elsewhere."""

    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    rows = b"".join(b"\0" + bytes(row) for row in np.repeat(mask, 4, axis=1).astype("u1") * 255)
    header = struct.pack(">IIBBBBB", *np.shape(mask)[::-1], 8, 6, 0, 0, 0)
    chunks = chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + chunks)


def element(tag, *children, **attributes):
    listed = "".join(f' {key}="{value}"' for key, value in attributes.items())
    return "\n".join((f"<{tag}{listed}>", *children, f"</{tag}>"))


def tileset(*children, shapes=BOX, **attributes):
    """Its first tile has these shapes, and the others are plain."""
    tile = element("tile", element("objectgroup", shapes), id=0)
    usual = {"firstgid": 1, "name": "set", "tilewidth": 16, "tileheight": 16, "tilecount": 4}
    return element("tileset", *children, tile, **usual | attributes)


def layer(rows, name="Ground", **attributes):
    data = element("data", ",\n".join(",".join(map(str, row)) for row in rows), encoding="csv")
    return element("layer", data, name=name, width=len(rows[0]), height=len(rows), **attributes)


def objects(*children, name="Things", **attributes):
    return element("objectgroup", *children, name=name, **attributes)


def tmx(folder, *children, file="map.tmx", **attributes):
    usual = {
        "orientation": "orthogonal",
        "width": 2,
        "height": 2,
        "tilewidth": 16,
        "tileheight": 16,
    }
    text = element("map", *children, version="1.8", **usual | attributes)
    return write(folder / file, f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n')


def section(header, **properties):
    return "\n".join((f"[{header}]", *(f"{key} = {value}" for key, value in properties.items())))


def node(path, kind="", instance=None, **properties):
    """The root's path starts with a slash. With neither kind nor instance, it is an override."""
    parent, _, name = path.rpartition("/")
    header = f'node name="{name}"' + f' type="{kind}"' * bool(kind)
    header += f' parent="{parent or "."}"' * (path[0] != "/")
    return section(header + f" instance=ExtResource({instance})" * bool(instance), **properties)


def sub_resource(number, kind, **properties):
    return section(f'sub_resource type="{kind}" id={number}', **properties)


def link(number, path, kind="PackedScene", uid=""):
    return (
        f'[ext_resource type="{kind}"'
        + f' uid="{uid}"' * bool(uid)
        + f' path="{path}" id={number}]'
    )


def body(path, kind="StaticBody2D", **properties):
    """With one shape, the scene's resource 1."""
    shape = "Shape" if path[0] == "/" else f"{path}/Shape"
    return (
        node(path, kind, **properties)
        + "\n\n"
        + node(shape, "CollisionShape2D", shape="SubResource(1)")
    )


SQUARE = sub_resource(1, "RectangleShape2D")
"""20 pixels wide in both versions."""


def tscn(folder, *sections, file="level.tscn", version=4, uid=""):
    write(folder / "project.godot", "config_version=4\n")
    header = f"[gd_scene format={version - 1}" + f' uid="{uid}"' * bool(uid) + "]"
    return write(folder / file, "\n\n".join((header, *sections)) + "\n")


def cell_bytes(cells):
    """Each is a column, a row, a source, a place in the atlas and an alternative."""
    return b"".join(struct.pack("<hh4H", *cell) for cell in cells)


def tile_map_data(*cells):
    return f'PackedByteArray("{base64.b64encode(bytes(2) + cell_bytes(cells)).decode()}")'


def tile_data(data, kind="PackedInt32Array"):
    return f"{kind}({', '.join(str(n) for (n,) in struct.iter_unpack('<i', data))})"


def tile_set(outlines, **properties):
    """The sections of `SubResource("set")`, whose tile (n, 0) of source 0 has the nth outline."""
    tiles = {}
    for number, outline in enumerate(outlines):
        corners = ", ".join(str(value) for corner in outline for value in corner)
        tiles[f"{number}:0/0"] = 0
        tiles[f"{number}:0/0/physics_layer_0/polygon_0/points"] = f"PackedVector2Array({corners})"
    properties |= {"physics_layer_0/collision_layer": 1, "sources/0": 'SubResource("atlas")'}
    return (
        sub_resource('"atlas"', "TileSetAtlasSource", **tiles),
        sub_resource('"set"', "TileSet", **properties),
    )
