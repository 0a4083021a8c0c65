"""Collider lists built as Blender objects."""

import math

from mathutils import Matrix
from scenes import add, mesh_of, tile

TO_PLANE = {
    "XY": Matrix(),
    "XZ": Matrix(((1, 0, 0, 0), (0, 0, -1, 0), (0, 1, 0, 0), (0, 0, 0, 1))),
    "YZ": Matrix(((0, 0, 1, 0), (1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 0, 1))),
}


def _flat(name, ring):
    return add(name, mesh_of([(x, y, 0) for x, y in ring], [range(len(ring))]))


def build_level(records, plane="XY"):
    for record in records:
        name, kind = record["name"], record["type"]
        if kind == "point":
            obj = add(name, location=(*record["at"], 0))
        elif kind == "circle":
            obj = add(name, location=(*record["center"], 0), empty_display_size=record["radius"])
        elif kind == "rect":
            obj = tile(
                name,
                *record["center"],
                scale=(*record["size"], 1),
                rotation_euler=(0, 0, record.get("angle", 0)),
            )
        elif kind == "capsule":
            (a, b), r = (record["a"], record["b"]), record["radius"]
            turn = math.atan2(b[1] - a[1], b[0] - a[0])
            arcs = [
                (end, turn + math.pi * (side + step / 8))
                for end, side in ((a, 0.5), (b, 1.5))
                for step in range(9)
            ]
            obj = _flat(name, [(x + r * math.cos(t), y + r * math.sin(t)) for (x, y), t in arcs])
        else:
            x0, y0 = record["points"][0]
            obj = _flat(name, [(x - x0, y - y0) for x, y in record["points"]])
            obj.location = (x0, y0, 0)
        obj.spirit_level.shape = "OUTLINE" if kind == "polygon" else kind.upper()
        obj.matrix_basis = TO_PLANE[plane] @ obj.matrix_basis
