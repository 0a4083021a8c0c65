"""Copies that earlier edits made are reused only while they are right, and never cost any work."""

import bpy
import numpy as np
import pytest
from scenes import (
    ACROSS_X,
    MIRROR,
    add,
    collection,
    configure,
    cube,
    flag,
    instancer,
    key,
    modifier,
    nodes,
    notes,
    reflect,
    reflect_faults,
    repair_faults,
    select,
)
from world_geometry import fault, snapshot

from spirit_level.addon.derived.leftovers import leftovers
from spirit_level.addon.scene.animation import action_users, curves_of


def prefab(linked=True):
    content = collection("Prefab", linked)
    return content, cube("Rock", into=content)


def mirrored(*objects, **options):
    return reflect_faults(*objects, plane=ACROSS_X, **options)


def test_a_prefabs_mesh_and_then_its_instancer():
    content, rock = prefab()
    holder = instancer("A", content, location=(5, 1, 0))
    assert (mirrored(rock), mirrored(holder)) == ({}, {})
    assert (mirrored(holder), mirrored(rock)) == ({}, {})
    assert (holder.instance_collection, len(bpy.data.objects)) == (content, 2)


def test_an_instancer_and_then_it_with_its_prefabs_mesh():
    content, rock = prefab()
    holder = instancer("A", content, location=(5, 1, 0))
    assert (mirrored(holder), mirrored(holder, rock)) == ({}, {})


def test_an_instancer_and_a_loose_user_of_its_mesh_twice():
    content, rock = prefab(linked=False)
    pair = instancer("A", content, location=(5, 1, 0)), cube("Loose", rock.data)
    assert (mirrored(*pair), mirrored(*pair)) == ({}, {})
    assert (pair[0].instance_collection, set(bpy.data.meshes)) == (content, {rock.data})
    assert not content.use_fake_user


def test_repair_after_the_user_of_a_stand_in_was_deleted():
    parent = cube("Parent", scale=(-1, 1, 1))
    child = cube("Child", parent=parent)
    wall = modifier(cube("Wall"), "MIRROR", mirror_object=child).id_data
    reflect(child)
    bpy.data.objects.remove(wall)
    assert repair_faults(parent) == {}
    assert min(parent.scale) > 0


def set_input(nodes_modifier, value):
    socket = nodes_modifier.node_group.interface.items_tree["Amount"].identifier
    if hasattr(nodes_modifier, "properties"):
        getattr(nodes_modifier.properties.inputs, socket).value = value
    else:
        nodes_modifier[socket] = value


def get_input(nodes_modifier):
    socket = nodes_modifier.node_group.interface.items_tree["Amount"].identifier
    if hasattr(nodes_modifier, "properties"):
        return getattr(nodes_modifier.properties.inputs, socket).value
    return nodes_modifier[socket]


def first_key(obj):
    return curves_of(action_users(obj)[0])[0].keyframe_points[0]


@pytest.mark.parametrize(
    ("change", "shows"),
    [
        (lambda o: configure(o, name="Rock-col"), lambda o: o.name.startswith("Rock-col")),
        (lambda o: set_input(o.modifiers[0], 2.0), lambda o: get_input(o.modifiers[0]) == 2),
        (
            lambda o: configure(first_key(o), interpolation="CONSTANT"),
            lambda o: first_key(o).interpolation == "CONSTANT",
        ),
    ],
    ids=["name", "node input", "interpolation"],
)
def test_a_second_instance_gets_the_prefabs_current_contents(change, shows):
    content, rock = prefab(linked=False)
    nodes(rock)
    rock.modifiers[0].node_group.interface.new_socket("Amount", socket_type="NodeSocketFloat")
    key(rock, "location", {1: (1, 0, 0), 9: (2, 0, 3)})
    first, second, third = (instancer(name, content) for name in "ABC")
    assert (mirrored(first), mirrored(second)) == ({}, {})
    assert first.instance_collection == second.instance_collection
    change(rock)
    assert mirrored(third, frames=(1, 5)) == {}
    assert shows(third.instance_collection.objects[0])


def wall_with_stand_in():
    wall = modifier(cube("Wall"), "MIRROR", mirror_object=add("Pivot", location=(1, 2, 3))).id_data
    reflect(wall)
    return wall, wall.modifiers[0].mirror_object


@pytest.mark.parametrize("name", ["Spawn", "Pivot.002"])
def test_the_users_duplicate_of_a_stand_in_stays(name):
    wall, stand_in = wall_with_stand_in()
    spawn = configure(stand_in.copy(), name=name)
    bpy.context.scene.collection.objects.link(spawn)
    reflect(cube("Other"))
    reflect(wall)
    assert set(bpy.data.objects.keys()) == {"Wall", "Pivot", "Other", name}
    assert leftovers() == []


def two_uv_maps(mesh):
    return [mesh.uv_layers.new(name=name) for name in ("First", "Second")]


@pytest.mark.parametrize(
    ("change", "shows"),
    [
        (lambda o: configure(o.vertex_groups[0], name="Top"), lambda o: "Top" in o.vertex_groups),
        (
            lambda o: o.vertex_groups[0].add([1], 0.5, "REPLACE"),
            lambda o: o.data.vertices[1].groups,
        ),
        (
            lambda o: configure(o.data.uv_layers[1], active_render=True),
            lambda o: o.data.uv_layers[1].active_render,
        ),
        (lambda o: o.data.__setitem__("tags", [1, 3]), lambda o: o.data["tags"][1] == 3),
        (lambda o: configure(o.data, name="Mesh-col"), lambda o: "-col" in o.data.name),
    ],
    ids=["group name", "weight", "render UV map", "list property", "marker"],
)
def test_reflecting_back_keeps_what_was_changed_on_the_mirrored_mesh(change, shows):
    first = cube("First")
    first.vertex_groups.new(name="Group")
    two_uv_maps(first.data)
    first.data["tags"] = [1, 2]
    second = cube("Second", first.data)
    reflect(first)
    change(first)
    reflect(first)
    assert shows(first)
    assert not shows(second)


def test_sculpting_on_a_mirrored_copy_is_never_taken_for_no_change():
    first = cube("First")
    select(first)
    bpy.ops.object.multires_subdivide(modifier=modifier(first, "MULTIRES").name)
    second = first.copy()
    bpy.context.scene.collection.objects.link(second)
    reflect(first)
    reflect(first)
    assert first.data != second.data


@pytest.mark.parametrize("renamed", [0, 1])
def test_the_way_back_survives_renaming_and_reloading(renamed, tmp_path):
    first = cube("First")
    pair = first, cube("Second", first.data)
    reflect(first)
    pair[renamed].data.name = "Boulder"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "day.blend"))
    bpy.ops.wm.revert_mainfile()
    reflect(bpy.data.objects["First"])
    assert bpy.data.objects["First"].data == bpy.data.objects["Second"].data


def test_custom_normals_do_not_hide_the_way_back():
    first = cube("First")
    first.data.shade_smooth()
    first.data.normals_split_custom_set_from_vertices([(0.1 * i, 0.5, 0.8) for i in range(8)])
    second = cube("Second", first.data)
    assert (mirrored(first), mirrored(first)) == ({}, {})
    assert set(bpy.data.meshes) == {first.data} == {second.data}


def test_a_mesh_that_the_user_made_single_is_not_shared_again():
    first = cube("First")
    cube("Second", first.data)
    reflect(first)
    single = cube("Single", bpy.data.objects["Second"].data.copy())
    reflect(single)
    assert single.data.users == 1


def test_a_prefab_that_loses_its_last_instancer_stays_in_the_file(tmp_path):
    reflect(instancer("A", prefab(linked=False)[0]))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "day.blend"))
    bpy.ops.wm.revert_mainfile()
    assert bpy.data.collections["Prefab"].objects.keys() == ["Rock"]


def test_a_mirror_modifier_of_ours_that_the_user_edited_stays():
    obj = cube()
    nodes(obj, "GeometryNodeTransform")[0].inputs["Translation"].default_value = (1, 0, 0)
    reflect(obj)
    obj.modifiers[-1].node_group.nodes.new("NodeFrame").label = "Mine"
    assert reflect_faults(obj) == {}
    assert any(node.label == "Mine" for m in obj.modifiers for node in m.node_group.nodes)


def test_clean_up_deletes_only_what_nothing_uses():
    wall, unused = wall_with_stand_in()
    assert bpy.ops.spirit_level.clean_up() == {"CANCELLED"}
    assert mirrored(wall) == {}
    assert leftovers() == [unused]
    assert bpy.ops.spirit_level.clean_up() == {"FINISHED"}
    assert set(bpy.data.objects) == {
        wall,
        bpy.data.objects["Pivot"],
        wall.modifiers[0].mirror_object,
    }


@pytest.mark.parametrize("nested", [False, True])
def test_the_duplicate_of_a_collider_in_a_prefab_is_a_collider(nested, tmp_path):
    marked = collection("Colliders")
    home = collection("Part", linked=False) if nested else marked
    if nested:
        marked.children.link(home)
    instancer("A", home, location=(0, 50, 0))
    reflect(cube("Rock", into=home), **ACROSS_X, duplicate=True)
    assert flag(tmp_path)["colliders"] == 3


def test_rigid_bodies_are_duplicated_and_their_stand_ins_are_not_simulated():
    crate = cube("Crate")
    select(crate)
    bpy.ops.rigidbody.object_add()
    modifier(cube("Wall"), "MIRROR", mirror_object=crate)
    reflect(crate, duplicate=True)
    reflect(crate)
    simulated = bpy.context.scene.rigidbody_world.collection.objects
    assert sorted(simulated.keys()) == ["Crate", "Crate.001"]
    assert all(obj.rigid_body for obj in simulated)


def test_many_rigid_bodies_make_one_note_and_still_ones_none():
    crates = [cube(f"Crate{i}") for i in range(9)]
    select(*crates)
    bpy.ops.rigidbody.objects_add()
    crates[0].rigid_body.type, crates[1].rigid_body.kinematic = "PASSIVE", True
    crates[2].rigid_body.enabled = False
    reflect(*crates)
    (row,) = bpy.context.window_manager.spirit_level.notes
    assert (row.count, row.icon, row.message[:17]) == (6, "INFO", "Each of 6 objects")
    assert list(notes()) == [crate.name for crate in crates[3:]]
    bpy.context.scene.rigidbody_world.enabled = False
    reflect(*crates)
    assert notes() == {}


def test_removing_a_layer_reaches_prefabs_outside_the_scene():
    content, rock = prefab(linked=False)
    instancer("A", content)
    bpy.ops.spirit_level.add_layer(name="Trigger")
    rock.spirit_level.layer = "Trigger"
    bpy.ops.spirit_level.remove_layer()
    bpy.ops.spirit_level.add_layer(name="Water")
    assert rock.spirit_level.layer == "Default"


def displaced_by_the_world():
    wall, clouds = cube("Wall"), bpy.data.textures.new("Clouds", "CLOUDS")
    modifier(wall, "DISPLACE", texture=clouds, texture_coords="GLOBAL")
    return wall


def test_applied_modifiers_survive_more_edits_and_appending(tmp_path):
    wall = displaced_by_the_world()
    assert reflect_faults(wall) == {}
    assert "will not show" in notes(warnings_only=True)["Wall"]
    assert (mirrored(wall), notes(warnings_only=True)) == ({}, {})
    bpy.ops.wm.save_as_mainfile(filepath=str(path := tmp_path / "wall.blend"))
    before = snapshot()["Wall"]
    bpy.ops.wm.read_homefile(use_empty=True)
    # With Select on, Blender unhides all that it appends.
    bpy.ops.wm.append(directory=f"{path}/Object/", filename="Wall", autoselect=False)
    assert [obj.name for obj in bpy.context.visible_objects] == ["Wall"]
    assert fault(before, snapshot()["Wall"], np.eye(4)) == ""


def test_modifiers_are_not_applied_as_the_keys_have_them():
    wall = displaced_by_the_world()
    key(wall.modifiers[0], "strength", {1: 0.2})
    bpy.context.scene.frame_set(1)
    wall.modifiers[0].strength = 2
    before = snapshot()["Wall"]
    reflect(wall)
    assert fault(before, snapshot()["Wall"], MIRROR, True) == "" or "left alone" in notes()["Wall"]
    assert wall.modifiers[0].strength == 2


def test_the_duplicate_of_a_hidden_cutter_is_hidden():
    wall, cutters = cube("Wall"), collection("Cutters")
    cube("Cut", into=cutters, parent=wall, location=(0.5, 0.5, 0.5))
    modifier(wall, "BOOLEAN", operand_type="COLLECTION", collection=cutters)
    bpy.context.view_layer.layer_collection.children["Cutters"].exclude = True
    reflect(wall, duplicate=True)
    assert {obj.name for obj in bpy.context.visible_objects} == {"Wall", "Wall.001"}


def test_a_joint_keeps_its_bodies_and_is_named():
    wall, door, hinge = cube("Wall"), cube("Door"), add("Hinge")
    select(wall, door)
    bpy.ops.rigidbody.objects_add()
    select(hinge)
    bpy.ops.rigidbody.constraint_add(type="HINGE")
    joint = configure(hinge.rigid_body_constraint, object1=wall, object2=door)
    reflect(wall)
    assert (joint.object1, "Wall" in notes(warnings_only=True)["Hinge"]) == (wall, True)
    reflect(wall, door, hinge, duplicate=True)
    assert bpy.data.objects["Hinge.001"].rigid_body_constraint.object2.name == "Door.001"


def test_an_object_whose_material_follows_a_reflected_one_is_named():
    floor, anchor = cube("Floor"), add("Anchor")
    paint = configure(bpy.data.materials.new("Paint"), use_nodes=True)
    paint.node_tree.nodes.new("ShaderNodeTexCoord").object = anchor
    floor.data.materials.append(paint)
    reflect(anchor)
    assert list(notes(warnings_only=True)) == ["Floor"]


def test_a_duplicate_is_kept_out_of_the_same_lights():
    wall, sun = cube("Wall"), add("Sun", bpy.data.lights.new("Sun", "SUN"))
    sun.light_linking.receiver_collection = receivers = collection("Receivers", linked=False)
    receivers.objects.link(wall)
    receivers.collection_objects[0].light_linking.link_state = "EXCLUDE"
    reflect(wall, duplicate=True)
    assert [e.light_linking.link_state for e in receivers.collection_objects] == ["EXCLUDE"] * 2


@pytest.mark.parametrize("fake_user", [False, True])
@pytest.mark.parametrize("kind", ["data", "instance_collection"])
def test_a_copy_that_was_marked_as_an_asset_stays(kind, fake_user):
    content, rock = prefab()
    obj = cube("Second", rock.data) if kind == "data" else instancer("Holder", content)
    reflect(obj)
    asset = getattr(obj, kind)
    asset.asset_mark()
    asset.use_fake_user, name = fake_user, asset.name
    reflect(obj)
    bpy.ops.spirit_level.clean_up()
    assert (asset.name, bool(asset.asset_data)) == (name, True)
    assert kind == "data" or len(asset.objects) == 1
