"""A sound arena, built as people build, and a way to plant each fault in it."""

import bpy
from scenes import add, block, collection, instancer, modifier


def painted(obj, color):
    material = bpy.data.materials.get(color) or bpy.data.materials.new(color)
    obj.data.materials.append(material)
    return obj


def slab(name, location, size, color="Stone", **values):
    obj = painted(block(name, location=location, **values), color)
    for vertex in obj.data.vertices:
        vertex.co = [a * b for a, b in zip(vertex.co, size, strict=True)]
    return obj


def sound_arena():
    """Pieces sunk into each other, props with colliders, a cutter and a kit."""
    slab("Floor-col", (0, 0, -0.5), (24, 24, 1))
    wall = slab("Wall-col", (0, 8, 1.4), (16, 1, 3.2), "Brick")
    slab("Pillar-col", (5, 7.4, 1.6), (1, 1, 3.8))
    modifier(wall, "BOOLEAN", object=slab("Door", (-4, 8, 1), (1.4, 2, 2), display_type="WIRE"))
    crate = slab("Crate", (-6, 0, 0.5), (1, 1, 1), "Wood")
    block("Crate-convcolonly", parent=crate)
    slab("Barrel", (6, -3, 0.6), (0.8, 0.8, 1.2), "Wood")
    slab("UCX_Barrel", (6, -3, 0.6), (0.8, 0.8, 1.2))
    kit = collection("Kit")
    for name in ("Bench-col", "Spare-col"):
        slab(name, (0, 0, 0.2), (2, 0.6, 0.5), "Wood", into=collection(name[:-4], linked=False))
        kit.children.link(bpy.data.collections[name[:-4]])
    bpy.context.view_layer.layer_collection.children["Kit"].exclude = True
    instancer("Bench", bpy.data.collections["Bench"], location=(0, -7, 0))
    add("PlayerStart")
    bpy.context.view_layer.update()


def doubled(name):
    copy = bpy.data.objects[name].copy()
    bpy.context.scene.collection.objects.link(copy)
    return copy


def _shift(name, *offset):
    obj = bpy.data.objects[name]
    obj.location = [a + b for a, b in zip(obj.location, offset, strict=True)]


FAULTS = {
    "duplicate": lambda: doubled("Bench"),
    "stuck": lambda: add("Red Spawn", location=(2, 8, 0)),
    "no_ground": lambda: add("Blue Spawn", location=(14, 0, 0)),
    "flicker": lambda: slab("Rug", (4, 2, -0.05), (3, 2, 0.1), "Wool"),
    "collider_off": lambda: _shift("UCX_Barrel", 0, -1.5, 0),
    "bad_collider": lambda: add("Void-col", bpy.data.meshes.new("Void")),
    "mirrored": lambda: slab("Sign", (-9, -9, 2), (1, 0.2, 1), "Wood", scale=(-1, 1, 1)),
    "zero_scale": lambda: slab("Lost", (9, -9, 2), (1, 1, 1), scale=(1, 1, 0)),
}
