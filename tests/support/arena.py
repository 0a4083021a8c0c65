"""A sound arena, built as people build, and a way to plant each fault in it."""

from itertools import product

import bpy

_FACES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
_COLORS = {
    "Stone": (0.45, 0.46, 0.48, 1),
    "Brick": (0.5, 0.33, 0.27, 1),
    "Wood": (0.55, 0.42, 0.24, 1),
    "Wool": (0.2, 0.36, 0.3, 1),
}


def add(name, data=None, into=None, **values):
    """It needs nothing but bpy, since scripts in a real window build the arena too."""
    obj = bpy.data.objects.new(name, data)
    (into or bpy.context.scene.collection).objects.link(obj)
    for key, value in values.items():
        setattr(obj, key, value)
    return obj


def slab(name, location, size, color="Stone", **values):
    mesh = bpy.data.meshes.new(name.partition("-")[0])
    mesh.from_pydata([*product(*((-side / 2, side / 2) for side in size))], [], _FACES)
    mesh.materials.append(bpy.data.materials.get(color) or bpy.data.materials.new(color))
    mesh.materials[0].diffuse_color = _COLORS[color]
    return add(name, mesh, location=location, **values)


def sound_arena():
    """Pieces sunk into each other, props with colliders, a cutter and a kit."""
    slab("Floor-col", (0, 0, -0.5), (24, 24, 1))
    wall = slab("Wall-col", (0, 8, 1.4), (16, 1, 3.2), "Brick")
    slab("Pillar-col", (5, 7.4, 1.6), (1, 1, 3.8))
    door = slab("Door", (-4, 8, 0.8), (1.4, 2, 2.6), display_type="WIRE")
    wall.modifiers.new("Door", "BOOLEAN").object = door
    crate = slab("Crate", (-6, 0, 0.5), (1, 1, 1), "Wood")
    slab("Crate-convcolonly", (0, 0, 0), (1, 1, 1), parent=crate, display_type="WIRE")
    slab("Barrel", (6, -3, 0.6), (0.8, 0.8, 1.2), "Wood")
    slab("UCX_Barrel", (6, -3, 0.6), (0.8, 0.8, 1.2), display_type="WIRE")
    kit = bpy.data.collections.new("Kit")
    bpy.context.scene.collection.children.link(kit)
    for name in ("Bench", "Spare"):
        kit.children.link(home := bpy.data.collections.new(name))
        slab(f"{name}-col", (0, 0, 0.2), (2, 0.6, 0.5), "Wood", into=home)
    bpy.context.view_layer.layer_collection.children["Kit"].exclude = True
    bench = bpy.data.collections["Bench"]
    add("Bench", instance_type="COLLECTION", instance_collection=bench, location=(0, -7, 0))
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
