"""Blender's scene as the rules see it: what each thing is, and whether the level is 2D or 3D."""

import bpy
import numpy as np
import pytest
from scenes import add, block, collection, instancer, modifier, scatter, select, tile
from shared_data import data_path

from spirit_level.addon.check.results import latest
from spirit_level.addon.exchange.reading import flat_scene, reading_scene
from spirit_level.core.progress import finish
from spirit_level.core.scene.node import Role
from spirit_level.core.scene.physics import BodyKind


def read(**overrides):
    scene = finish(reading_scene(overrides))
    held = [collider for node in scene.tree.nodes for collider in node.colliders]
    assert sorted(map(id, held)) == sorted(map(id, scene.colliders))
    return scene, {node.label: node for node in scene.tree.nodes}


def labels(scene):
    return {collider.label for collider in scene.colliders}


def excluded(name):
    made = collection(name)
    bpy.context.view_layer.layer_collection.children[name].exclude = True
    return made


def rigid(obj, kind):
    select(obj)
    bpy.ops.rigidbody.object_add(type=kind)
    return obj


def test_drawn_nodes_lie_where_blender_shows_them():
    inner, outer = excluded("Inner"), excluded("Outer")
    inner.instance_offset = (1, 2, 0)
    leg = block("Leg", into=inner, location=(1, 0, 0), rotation_euler=(0, 0, 0.4))
    modifier(block("Top", into=inner, parent=leg, location=(0, 0, 2)), "ARRAY")
    instancer("Table", inner, into=outer, location=(0, 3, 0), scale=(2, 2, 2))
    instancer("Room", outer, location=(9, 0, 0), rotation_euler=(0.3, 0, 1))
    scatter(block("Rocks", location=(-9, 0, 0), scale=(5, 5, 5)), block("Rock", into=inner))
    bpy.ops.object.text_add(location=(0, 20, 0))

    _, nodes = read()

    found = []
    for node in nodes.values():
        above = np.array(node.parent.world) if node.parent else np.eye(4)
        assert np.allclose(above @ node.local, node.world, atol=1e-5)
        if node.drawing:
            world = np.array(node.world)
            found.append(node.drawing.mesh.triangles.points @ world[:3, :3].T + world[:3, 3])
    shown = [
        np.array([it.matrix_world @ v.co for v in it.object.data.vertices]).reshape(-1, 3)
        for it in bpy.context.evaluated_depsgraph_get().object_instances
        if it.object.type == "MESH"
    ]
    assert np.allclose(np.sort(np.vstack(found), 0), np.sort(np.vstack(shown), 0), atol=1e-4)
    assert nodes["Room > Table > Top"].parent is nodes["Room > Table > Leg"]
    assert nodes["Room > Table"].prefab == "Inner"


def test_helpers_are_no_part_of_the_level():
    wall, cutters, kit = block("Wall"), collection("Holes"), excluded("Kit")
    modifier(wall, "BOOLEAN", object=block("Cutter", location=(0.6, 0, 0)))
    block("Hole", into=cutters, location=(-0.6, 0, 0))
    modifier(wall, "BOOLEAN", operand_type="COLLECTION", collection=cutters)
    block("Below", parent=add("Draft-noimp"))
    block("Spare-col", into=kit)
    block("UCX_Wall", into=kit)
    block("Fence", into=excluded("Colliders"))

    scene, nodes = read(colliders="ALL")

    helpers = {label for label, node in nodes.items() if node.role is Role.HELPER}
    assert helpers == {"Cutter", "Hole", "Draft-noimp", "Below", "Spare-col"}
    assert labels(scene) == {"Wall", "UCX_Wall", "Fence"}
    assert any("Spare-col" in choice for choice in scene.choices)
    exported = flat_scene({"colliders": "ALL"})
    assert labels(exported) == labels(scene)
    assert "left out as Boolean cutters" in exported.warnings[-1]


def test_colliders_are_found_as_people_name_them_and_are_not_drawn():
    block("A", into=collection("WallsCollisions"))
    block("Door Collider")
    block("B", parent=add("Collision"))
    block("Hidden-col", hide_render=True)
    block("Floor-col")
    block("No Collision")
    rigid(block("Barrel"), "ACTIVE")

    scene, nodes = read()

    assert labels(scene) == {"A", "Door Collider", "B", "Hidden-col", "Floor-col", "Barrel"}
    shown = {label for label, node in nodes.items() if node.drawing and node.drawing.is_shown}
    assert shown == {"Floor-col", "No Collision", "Barrel"}
    assert nodes["Barrel"].role is Role.MOVING


def test_a_prop_and_its_colliders_are_one_body():
    crate, kit = block("Crate"), excluded("Kit")
    for name in ("A-convcolonly", "B-convcolonly"):
        block(name, parent=crate)
    block("UCX_Crate_01")
    block("Lamp-col", parent=crate)
    block("Shape-colonly", parent=block("Ball-rigid", into=kit), into=kit)
    for name in ("One", "Two"):
        instancer(name, kit)

    bodies = {}
    for collider in read()[0].colliders:
        bodies.setdefault((collider.body, collider.physics.kind), set()).add(collider.label)

    assert bodies == {
        ("Crate", BodyKind.STATIC): {"A-convcolonly", "B-convcolonly", "UCX_Crate_01"},
        ("Lamp-col", BodyKind.STATIC): {"Lamp-col"},
        ("One > Ball-rigid", BodyKind.MOVING): {"One > Ball-rigid", "One > Shape-colonly"},
        ("Two > Ball-rigid", BodyKind.MOVING): {"Two > Ball-rigid", "Two > Shape-colonly"},
    }


def test_an_empty_that_groups_spawns_is_none():
    add("PlayerStart", parent=add("Spawns"))
    block("Floor-col", parent=add("Spawn Room"))
    assert [label for label, n in read()[1].items() if n.role is Role.SPAWN] == ["PlayerStart"]


@pytest.mark.parametrize("linked", [False, True])
def test_a_copy_has_its_originals_traits_until_it_is_changed(linked):
    crate = block("Crate")
    crate["loot"], crate["sizes"] = "gold", [1, 2]
    crate.data.materials.append(bpy.data.materials.new("Wood"))
    select(crate)
    bpy.ops.object.duplicate(linked=linked)

    def sameness():
        return len({(node.traits, node.drawing.mesh.key) for node in read()[1].values()})

    assert sameness() == 1
    bpy.context.object["loot"] = "silver"
    assert sameness() == 2


def floor_with_crates(count, tiles=1):
    for index in range(tiles):
        tile(f"Floor {index}", 40 * index, size=40)
    for index in range(count):
        block(f"Crate {index}-col", location=(index % 8 * 2, index // 8 * 2, 0.5))


@pytest.mark.parametrize(("count", "tiles"), [(10, 1), (60, 1), (1, 700)])
@pytest.mark.parametrize("call", ["EXEC_DEFAULT", "INVOKE_DEFAULT"])
def test_crates_on_a_floor_are_checked_in_3d(count, tiles, call):
    floor_with_crates(count, tiles)
    bpy.ops.spirit_level.flag_overlaps(call)
    assert latest.findings == []
    assert read()[0].is_solid
    assert not bpy.context.scene.spirit_level.is_property_set("space")


def test_empties_as_colliders_have_depth_unless_they_lie_in_a_flat_level():
    for name, z in (("UBX_Low", 0), ("UBX_High", 5)):
        add(name, empty_display_type="CUBE", location=(0, 0, z))
    assert read()[0].is_solid
    tile("Wall", 9)
    assert read()[0].is_solid
    bpy.data.objects["UBX_High"].location = (3, 0, 0)
    assert not read()[0].is_solid


def test_a_choice_that_was_saved_stays():
    floor_with_crates(10)
    bpy.context.scene.spirit_level.space = "FLAT"
    bpy.ops.spirit_level.flag_overlaps()
    assert len(latest.findings) == 10
    assert read()[0].choices[0].startswith("it is checked in 2D")


def test_one_flat_floor_under_a_spawn_is_a_3d_level():
    tile("Floor", size=20)
    assert not read()[0].is_solid
    add("Spawn")
    assert read()[0].is_solid


@pytest.mark.parametrize("is_flat", [False, True])
def test_a_side_on_level_is_exported_from_the_side(is_flat):
    for index, (x, z) in enumerate([(0, 0), (1, 0), (2, 0), (4, 2), (6, 3)]):
        block(f"{index}-col", location=(x, 0, z), scale=(1, 1e-3 if is_flat else 1, 1))
    assert flat_scene({}).plane == (0, 2)
    assert read()[0].is_solid != is_flat


def test_a_real_levels_colliders_need_no_marking():
    bpy.ops.wm.open_mainfile(filepath=str(data_path("scenes/scifi_level.blend")))
    scene, nodes = read()
    homes = [bpy.data.collections[name] for name in ("WallsCollisions", "BookshelfCollisions")]
    assert labels(scene) == {obj.name for home in homes for obj in home.objects}
    assert scene.is_solid
    assert nodes["DoorFrame"].drawing.is_shown
