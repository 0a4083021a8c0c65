"""A two-team arena, exported and loaded in real Godot 4, then edited and exported again."""

import bpy
import numpy as np
import pytest
from programs import ask_godot4, godot4
from scenes import add, block, collection, cube, instancer, notes, select
from symmetric_cases import half, named
from symmetric_levels import distance_between, symmetrize

import spirit_level

_DESCRIBE = """
extends SceneTree

func _initialize():
    var found = {}
    for file in OS.get_cmdline_user_args():
        var level = load("res://" + file).instantiate()
        found[file] = {}
        for child in level.get_children():
            describe(level, child, Transform3D(), found[file])
        level.free()
    print("RESULT ", JSON.stringify(found))
    quit()

func describe(level, node, above, found):
    var world = above * node.transform
    var entry = {"kind": node.get_class(), "hand": sign(world.basis.determinant()), "points": []}
    entry["tag"] = node.get_meta("extras", {}).get("tag", "")
    entry["x"] = world.origin.x
    if node is CollisionShape3D:
        entry["kind"] = node.shape.get_class()
        var concave = node.shape is ConcavePolygonShape3D
        for point in node.shape.get_faces() if concave else node.shape.points:
            var at = world * point
            entry["points"].append([at.x, at.y, at.z])
    if node is Light3D:
        entry["light"] = [node.light_energy, node.light_color.r]
    found[str(level.get_path_to(node))] = entry
    for child in node.get_children():
        describe(level, child, world, found)
"""


def build_arena():
    source = collection("Half")
    bpy.data.materials.new("Blue").use_fake_user = True
    block("Floor-col", into=source, location=(0, 0, -1), scale=(40, 20, 1))
    tower = cube("Red_Tower-col", into=source, location=(-15, 4, 0), scale=(2, 2, 2))
    tower.data.materials.append(bpy.data.materials.new("Red"))
    cube("Ladder-convcolonly", into=source, parent=tower, location=(1, 0, 0), scale=(1, 1, 1))
    cube("Wall", into=source, location=(-6, -5, 0)).data.name = "Wall"
    for y in range(3):
        cube("Crate-convcol", into=source, location=(-9, 3 * y, 0))
    pile = collection("Pile", linked=False)
    for z in range(2):
        cube("Rock-col", into=pile, location=(0, 0, 2 * z))
    for y in (-8, 8):
        instancer("Cover", pile, into=source, location=(-4, y, 0))
    add("Red_Spawn", into=source, location=(-18, 0, 0))
    add("Red_Lamp", bpy.data.lights.new("Lamp", "POINT"), source, location=(-12, 0, 4))
    for number, obj in enumerate(bpy.data.objects):
        obj["tag"] = f"object {number}"
    symmetrize()


def edit_arena():
    named("Rock-col").data.vertices[0].co.z -= 0.4
    named("Red_Tower-col").data.vertices[3].co.x += 0.3
    named("Wall").data.name = "Wall-col"
    named("Red_Spawn").location.y = 3
    named("Blue_Lamp").data.color, named("Red_Lamp").data.energy = (0, 0, 1), 500
    bpy.data.objects.remove(named("Crate-convcol.001"))
    symmetrize()
    select(named("Red_Tower-col"))
    bpy.ops.object.transform_apply()
    select(*(obj for obj in bpy.context.scene.objects if obj.type == "MESH"))
    bpy.ops.object.origin_set(type="ORIGIN_GEOMETRY")
    named("Rock-col.001").data.vertices[2].co.y += 0.2
    cube("Crate-convcol.000", into=half(), location=(-3, 2, 0))
    symmetrize()


def export(path):
    assert not notes()
    bpy.ops.export_scene.gltf(filepath=str(path), export_extras=True, export_lights=True)


def assert_fair(nodes, count):
    shapes = [(node["kind"], np.array(node["points"])) for node in nodes.values() if node["points"]]
    assert len(shapes) == count
    for kind, points in shapes:
        alike = (other for other_kind, other in shapes if other_kind == kind)
        assert min(distance_between(points * (-1, 1, 1), other) for other in alike) < 5e-3
    assert {node["hand"] for node in nodes.values()} == {1}


def test_both_teams_have_the_same_colliders_and_every_node_keeps_its_path(tmp_path):
    if not hasattr(bpy.types.Scene, "spirit_level"):
        spirit_level.register()
    bpy.ops.wm.read_homefile(use_empty=True)
    build_arena()
    export(tmp_path / "first.glb")
    deleted = named("Crate-convcol.001")["tag"]
    edit_arena()
    export(tmp_path / "second.glb")
    godot4(tmp_path, "--import")
    levels, _ = ask_godot4(tmp_path, _DESCRIBE, "first.glb", "second.glb")
    first, second = levels["first.glb"], levels["second.glb"]
    assert_fair(first, 1 + 2 * 9)
    assert_fair(second, 1 + 2 * 10)
    gone = tuple(path for path, node in first.items() if node["tag"] == deleted)
    assert len(gone) == 2
    for path, node in first.items():
        if not path.startswith(gone):
            assert (second[path]["kind"], second[path]["tag"]) == (node["kind"], node["tag"])
    for path in ("Red_Spawn", "Red_Tower", "Red_Lamp"):
        assert second[path.replace("Red", "Blue")]["x"] == pytest.approx(-second[path]["x"])
    red, blue = second["Red_Lamp"]["light"], second["Blue_Lamp"]["light"]
    assert (blue[0], blue[1], red[1]) == (red[0], 0, 1)
    assert red[0] > first["Red_Lamp"]["light"][0]
