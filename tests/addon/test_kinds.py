"""Sizes, sides, limits and unkeyed changes: what an edit must carry besides geometry."""

import math

import bpy
import numpy as np
import pytest
from modifier_cases import ALL_CASES
from numpy.testing import assert_allclose
from scenes import (
    ACROSS_X,
    MIRROR,
    add,
    block,
    configure,
    constraint,
    cube,
    family_names,
    faults_of,
    flag,
    key,
    modifier,
    nodes,
    notes,
    reflect,
    reflect_faults,
    repair_faults,
    select,
    world,
)
from scipy.spatial.transform import Rotation
from world_geometry import fault, mirror_matrix, snapshot

from spirit_level.addon.mirror.bake.kinds import KINDS
from spirit_level.addon.mirror.edit import edit_objects
from spirit_level.addon.mirror.request import Goal, Request
from spirit_level.addon.write.journal import transaction

ACROSS_Y = {"normal": (0, 1, 0), "point": (0, 0, 0)}
TURNED = {"rotation_euler": (0, 0, math.pi / 4)}


def test_every_type_of_object_has_a_record():
    assert set(bpy.types.Object.bl_rna.properties["type"].enum_items.keys()) <= KINDS.keys()


@pytest.mark.parametrize("duplicate", [False, True])
@pytest.mark.parametrize(
    "name", [name for name in ALL_CASES if "track_to" not in name and name != "metaball"]
)
def test_an_edit_takes_a_turn_and_says_which_copy_is_whose(name, duplicate):
    turn = np.eye(4)
    turn[:3, :3], turn[:3, 3] = Rotation.from_rotvec((0.3, -0.4, 1.9)).as_matrix(), (1, -2, 3)
    objects = [bpy.data.objects[name] for name in sorted(family_names(ALL_CASES[name]()))]
    bpy.context.scene.frame_set(4)
    before = snapshot()
    with transaction() as journal:
        transforms = dict.fromkeys(objects, tuple(map(tuple, turn.tolist())))
        images = edit_objects(journal, Request(Goal.BAKE, transforms, duplicate)).images
    bpy.context.scene.frame_set(4)
    after = snapshot()
    assert [(image == obj) for obj, image in images.items()] == [not duplicate] * len(objects)
    assert not any(
        fault(before[obj.name], after[image.name], turn) for obj, image in images.items()
    )


def area_light(**values):
    return add("Lamp", bpy.data.lights.new("Lamp", "AREA"), **values)


def world_size(obj):
    light = obj.data if obj.type == "LIGHT" and obj.data.type == "AREA" else None
    oblong = light and light.shape in ("RECTANGLE", "ELLIPSE")
    own = (
        (light.size, light.size_y if oblong else light.size, 0) if light else obj.empty_display_size
    )
    return np.linalg.norm(world(obj)[:3, :3], axis=0) * own


@pytest.mark.parametrize(
    "make",
    [
        area_light,
        lambda **v: add("Zone", empty_display_type="CUBE", **v),
        lambda **v: add("Picture", empty_display_type="IMAGE", **v),
        lambda **v: add("Zone-colonly", **v),
        lambda **v: add("Probe", bpy.data.lightprobes.new("Probe", "VOLUME"), **v),
        lambda **v: add("Spot", bpy.data.lights.new("Spot", "SPOT"), **v),
    ],
    ids=["area light", "cube", "image", "collider", "probe", "spot"],
)
@pytest.mark.parametrize("x", [4, -4])
def test_repair_keeps_the_size_of_a_stretched_parent(make, x, tmp_path):
    parent = make(scale=(x, 1, 1))
    block("Child", parent=parent, **TURNED)
    size = world_size(parent)
    assert repair_faults(parent) == {}
    assert_allclose(world_size(parent), size, rtol=1e-5)
    assert not [f for f in flag(tmp_path)["findings"] if "culprit" in f]


def test_a_marker_is_not_turned_to_spare_its_parent_and_is_named():
    spawn = add("Spawn", parent=add("Zone", empty_display_type="CUBE", scale=(4, 1, 1)), **TURNED)
    forward = world(spawn)[:3, 1]
    repair_faults(spawn.parent)
    assert_allclose(np.cross(world(spawn)[:3, 1], forward), 0, atol=1e-5)
    assert list(notes(warnings_only=True)) == ["Spawn"]


def test_an_image_empty_covers_the_mirrored_extent():
    def corners():
        local = [
            (x + picture.empty_image_offset[0], y + picture.empty_image_offset[1], 0, 1)
            for x in (0, 1)
            for y in (0, 1)
        ]
        return np.array(local) @ world(picture).T

    picture = add(
        "Picture", empty_display_type="IMAGE", empty_image_offset=(0, 0), location=(3, 0, 0)
    )
    before = corners()
    reflect(picture)
    assert_allclose(np.sort(corners(), 0), np.sort(before @ MIRROR.T, 0), atol=1e-5)


def test_a_vortex_turns_the_other_way_and_a_hinge_swings_the_other_way():
    bpy.ops.object.effector_add(type="VORTEX")
    vortex, hinge = bpy.context.object, add("Hinge")
    select(hinge)
    bpy.ops.rigidbody.world_add()
    bpy.ops.rigidbody.constraint_add(type="HINGE")
    joint = configure(hinge.rigid_body_constraint, limit_ang_z_lower=-0.25, limit_ang_z_upper=1)
    reflect(vortex, hinge)
    assert (vortex.field.strength, joint.limit_ang_z_lower, joint.limit_ang_z_upper) == (
        -1,
        -1,
        0.25,
    )


def test_a_cameras_keyed_shift_is_mirrored():
    camera = add("Camera", bpy.data.cameras.new("Camera"))
    key(camera.data, "shift_x", {1: 0, 9: 0.5})
    reflect(camera)
    bpy.context.scene.frame_set(9)
    assert camera.data.shift_x == -0.5


def limited(**values):
    obj = block("Block", location=(1, 1, 0), **values)
    flags = {f"use_{end}_{axis}": True for end in ("min", "max") for axis in "xy"}
    return obj, constraint(obj, "LIMIT_LOCATION", min_x=-3, max_x=10, min_y=-2, max_y=5, **flags)


@pytest.mark.parametrize(
    ("plane", "expected"),
    [
        (ACROSS_Y, (-3, 10, -5, 2)),
        ({"normal": (1, 0, 0), "point": (1, 0, 0)}, (-8, 5, -2, 5)),
        ({"normal": (1, -1, 0), "point": (0, 0, 0)}, (-2, 5, -3, 10)),
    ],
)
def test_world_limits_follow_the_plane(plane, expected):
    obj, limit = limited()
    assert (reflect_faults(obj, plane=plane), notes()) == ({}, {})
    assert (limit.min_x, limit.max_x, limit.min_y, limit.max_y) == expected


def test_repair_leaves_world_limits_alone():
    obj, limit = limited(scale=(-1, 1, 1))
    assert repair_faults(obj) == {}
    assert (limit.min_x, limit.max_x, limit.min_y, limit.max_y, *obj.scale) == (
        -3,
        10,
        -2,
        5,
        1,
        1,
        1,
    )


def test_a_limit_with_no_image_is_switched_off_and_named():
    obj, limit = limited()
    assert reflect_faults(obj) == {}
    assert limit.mute
    assert "Limit Location" in notes(warnings_only=True)["Block"]


@pytest.mark.parametrize("plane", [ACROSS_X, ACROSS_Y], ids=["x", "y"])
@pytest.mark.parametrize("parented", [False, True])
@pytest.mark.parametrize("space", ["WORLD", "LOCAL"])
@pytest.mark.parametrize("kind", ["LIMIT_LOCATION", "LIMIT_ROTATION", "FLOOR"])
def test_limits_that_hold_an_object_back_do_so_in_the_mirror(kind, space, parented, plane):
    parent = add("Parent", location=(1, 2, 0)) if parented else None
    obj = cube(parent=parent, location=(3, 2, 0), rotation_euler=(0, 0, 0.9), scale=(1, 1, 1))
    wall = add("Wall", location=(1, 1, 1))
    settings = {
        "LIMIT_LOCATION": {"use_max_x": True, "max_x": 1.5, "use_min_y": True, "min_y": 4.5},
        "LIMIT_ROTATION": {"use_limit_z": True, "min_z": 0.1, "max_z": 0.4},
        "FLOOR": {"target": wall, "floor_location": "FLOOR_NEGATIVE_X", "offset": 0.25},
    }
    limit = constraint(
        obj, kind, owner_space="WORLD" if kind == "FLOOR" else space, **settings[kind]
    )
    assert reflect_faults(parent or obj, wall, plane=plane) == {}
    assert (limit.mute, notes()) == (False, {})


def edited_without_keys(edit, movers, mirror):
    """Stepping through frames would itself undo what is not keyed."""
    bpy.context.view_layer.update()
    before = snapshot()
    assert edit() == {"FINISHED"}
    after = snapshot()
    images = {name: mirror if name in movers else np.eye(4) for name in before}
    return [name for name in before if fault(before[name], after[name], images[name], True)]


def lift(**values):
    obj = cube("Lift", **values)
    key(obj, "location", {1: (1, 2, 3), 9: (4, 0, 1)})
    bpy.context.scene.frame_set(1)
    obj.location.z += 5
    return obj


def test_unkeyed_changes_are_mirrored_or_kept():
    obj = lift(scale=(-1, 1, 1))
    other = configure(obj.copy(), name="Other")
    bpy.context.scene.collection.objects.link(other)
    bpy.context.view_layer.update()
    other.location.z = 20
    select(obj)
    assert edited_without_keys(bpy.ops.spirit_level.repair_transforms, (), None) == []
    assert edited_without_keys(lambda: reflect(obj), ["Lift"], MIRROR) == []
    assert edited_without_keys(lambda: reflect(obj, duplicate=True), (), None) == []
    assert_allclose(world(bpy.context.object)[:3, 3], (1, 2, 8), atol=1e-5)


def test_the_child_of_a_parent_moved_without_keys_is_mirrored():
    child = modifier(cube("Child", parent=lift(scale=(1, 1, 1))), "ARRAY").id_data
    assert edited_without_keys(lambda: reflect(child), ["Child"], MIRROR) == []


def test_an_unkeyed_pose_is_mirrored():
    (rig,) = ALL_CASES["rig_with_an_action"]()
    bpy.context.scene.frame_set(1)
    rig.pose.bones["Root"].location = (2, 1, 0.5)
    assert edited_without_keys(lambda: reflect(rig), family_names([rig]), MIRROR) == []


def test_each_object_is_checked_on_its_own_keys():
    obj, slow = cube(), cube("Slow")
    displace = modifier(obj, "DISPLACE", texture=bpy.data.textures.new("Clouds", "CLOUDS"))
    key(displace, "strength", {1: 0, 14: 0, 15: 1, 16: 0, 30: 0})
    key(slow, "location", {1: (0, 0, 0), 250: (1, 2, 3)})
    assert reflect_faults(obj, slow, frames=(1, 15, 250)) == {}


def painted_corners(obj):
    """For each corner: its place, its face's centre, its material and its UV."""
    evaluated = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    mesh, matrix = evaluated.data, evaluated.matrix_world
    return [
        (
            matrix @ mesh.vertices[mesh.loops[i].vertex_index].co,
            matrix @ face.center,
            getattr(evaluated.material_slots[face.material_index].material, "name", None),
            np.round(mesh.uv_layers[0].uv[i].vector, 3).tolist(),
        )
        for face in mesh.polygons
        for i in face.loop_indices
    ]


def material_by_position(obj):
    (paint,) = nodes(obj, "GeometryNodeSetMaterial")
    tree = paint.id_data
    position, split = map(tree.nodes.new, ("GeometryNodeInputPosition", "ShaderNodeSeparateXYZ"))
    tree.links.new(position.outputs[0], split.inputs[0])
    tree.links.new(split.outputs["X"], paint.inputs["Selection"])
    paint.inputs["Material"].default_value = bpy.data.materials.new("Red")


def projected_uvs(obj):
    modifier(obj, "UV_PROJECT").projectors[0].object = add("Projector", location=(1, 0, 3))


@pytest.mark.parametrize("paint", [material_by_position, projected_uvs])
def test_materials_and_uvs_that_modifiers_make_are_mirrored(paint):
    def keyed(corners, x):
        return sorted(
            (np.round([x * p.x, p.y, p.z, x * c.x, c.y, c.z], 3).tolist(), str(material), uv)
            for p, c, material, uv in corners
        )

    obj = block("Block", location=(3, 0, 0))
    obj.data.uv_layers.new()
    obj.data.materials.append(bpy.data.materials.new("Grey"))
    paint(obj)
    before = painted_corners(obj)
    assert faults_of(lambda: reflect(obj, **ACROSS_X), {"Block"}, mirror_matrix(**ACROSS_X)) == {}
    assert keyed(painted_corners(obj), 1) == keyed(before, -1)


def test_a_rig_in_bone_collections_is_shared_again_when_reflected_back():
    rig = add("Rig", bpy.data.armatures.new("Rig"))
    select(rig)
    bpy.ops.object.mode_set(mode="EDIT")
    group, parent = rig.data.collections.new("Bones"), None
    for i in range(65):
        bone = rig.data.edit_bones.new(f"Bone{i}")
        parent = configure(bone, head=(i / 9, 0, i), tail=(i / 7, 0.2, i + 1), parent=parent)
        group.assign(bone)
    bpy.ops.object.mode_set(mode="OBJECT")
    other = add("Other", rig.data)
    reflect(rig)
    assert rig.data.bones["Bone9"].head_local.x == -1
    reflect(rig)
    assert set(bpy.data.armatures) == {rig.data} == {other.data}


def test_a_keyed_limit_is_switched_off_and_named():
    obj, limit = limited()
    key(limit, "max_x", {1: 10, 20: 12})
    reflect(obj, **ACROSS_X)
    assert (limit.mute, list(notes(warnings_only=True))) == (True, ["Block"])


def test_scale_limits_follow_a_stretch_into_the_mesh():
    parent = block("Parent", scale=(4, 1, 1))
    block("Child", parent=parent, **TURNED)
    limit = constraint(parent, "LIMIT_SCALE", use_max_x=True, max_x=5)
    assert repair_faults(parent) == {}
    assert (parent.scale.x, limit.max_x) == (1, 1.25)
