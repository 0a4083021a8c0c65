"""Scenes that Blender's own Mirror and Apply Scale get wrong. Each returns what to select."""

import random

import bpy
from mathutils import Vector
from scenes import (
    POSE,
    add,
    collection,
    configure,
    constraint,
    cube,
    instancer,
    key,
    modifier,
    parent_keeping_place,
    primitive,
)

CASES = {}
OTHER = {"location": (-1, 2, 0.5), "rotation_euler": (0.7, 0.2, -0.4), "scale": (1, 1, 1)}
NEAR = {"location": (3.4, 1.5, -1.6), "rotation_euler": (0.2, 0.1, 0.3), "scale": (1, 1, 1)}


def case(build):
    CASES[build.__name__] = build
    return build


def _cube_with(name, **values):
    CASES[name] = lambda: [cube(**values)]


_cube_with("plain_cube")
_cube_with(
    "deltas", delta_location=(1, 2, 3), delta_rotation_euler=(0.2, 0.4, -1), delta_scale=(2, 1, 0.5)
)
_cube_with("delta_location_and_scale", delta_location=(1, 2, 3), delta_scale=(2, -1, 0.5))
_cube_with(
    "quaternion_mode", rotation_mode="QUATERNION", delta_rotation_quaternion=(0.9, 0.1, 0.2, 0.3)
)
_cube_with("axis_angle_mode", rotation_mode="AXIS_ANGLE")
_cube_with("zyx_mode", rotation_mode="ZYX")
_cube_with("already_mirrored", scale=(1, -2, 3))
_cube_with("two_negative_axes", scale=(-1, -2, 3))
_cube_with("locked", lock_location=[True] * 3, lock_rotation=[True] * 3, lock_scale=[True] * 3)


@case
def linked_duplicates_of_different_scales():
    first = cube()
    return [first, cube("Other", first.data, **OTHER)]


@case
def one_of_two_linked_duplicates():
    return linked_duplicates_of_different_scales()[:1]


@case
def custom_normals():
    obj, rng = configure(primitive("monkey"), **POSE), random.Random(1)
    obj.data.shade_smooth()
    bent = [
        (n.vector + Vector([rng.uniform(-0.3, 0.3) for _ in "xyz"])).normalized()
        for n in obj.data.corner_normals
    ]
    obj.data.normals_split_custom_set(bent)
    return [obj]


@case
def shape_keys():
    obj = cube()
    obj.shape_key_add()
    configure(obj.shape_key_add(), value=0.6).data[0].co.x -= 1
    return [obj]


@case
def parent_and_child():
    parent = cube("Parent", **OTHER)
    return [parent, cube(parent=parent)]


@case
def only_the_parent():
    return parent_and_child()[:1]


@case
def child_of_a_uniform_parent():
    return [cube(parent=cube("Parent", **(OTHER | {"scale": (2, 2, 2)})))]


@case
def child_of_a_stretched_parent():
    child = cube(parent=cube("Parent"), **OTHER)
    cube("Grandchild", parent=child)
    return [child]


@case
def stretched_parent_and_turned_child():
    return [child_of_a_stretched_parent()[0].parent]


@case
def child_of_a_mirrored_parent():
    return [cube(parent=cube("Parent", **(OTHER | {"scale": (-1, 1, 1)})))]


@case
def mirrored_parent_and_child():
    return [child_of_a_mirrored_parent()[0].parent]


@case
def parent_inverse_that_cancels_the_parent():
    return [parent_keeping_place(cube(**OTHER), cube("Parent"))]


@case
def rigid_parent_inverse():
    return [parent_keeping_place(cube(), cube("Parent", **OTHER))]


@case
def parent_with_a_parent_inverse_child():
    return [rigid_parent_inverse()[0].parent]


@case
def parent_changed_since_parenting():
    (child,) = rigid_parent_inverse()
    configure(child.parent, rotation_euler=(1, 0.3, 0.2), scale=(2, 1, 0.5))
    return [child]


@case
def vertex_parent():
    parent = cube("Parent", **OTHER)
    cube(parent=parent, parent_type="VERTEX", parent_vertices=(5, 0, 0))
    cube("On three", parent=parent, parent_type="VERTEX_3", parent_vertices=(5, 1, 2))
    return [parent]


def curve(name="Curve", tilt=0.0, pose=POSE, **values):
    data = configure(bpy.data.curves.new(name, "CURVE"), **({"dimensions": "3D"} | values))
    spline = data.splines.new("BEZIER")
    spline.bezier_points.add(2)
    spline.use_cyclic_u = data.dimensions == "2D"
    for point, place in zip(spline.bezier_points, ((0, 0, 0), (2, 1, 0.5), (1, 3, 0)), strict=True):
        height = place[2] * (data.dimensions == "3D")
        configure(
            point,
            co=(*place[:2], height),
            handle_left_type="AUTO",
            handle_right_type="AUTO",
            tilt=tilt,
        )
    return add(name, data, **pose)


CASES["bezier_with_tilt"] = lambda: [curve(tilt=0.6, bevel_depth=0.1, extrude=0.2, offset=0.05)]
CASES["bezier_without_tilt"] = lambda: [curve(bevel_depth=0.1, extrude=0.2)]
CASES["filled_2d_curve"] = lambda: [curve(dimensions="2D", fill_mode="BOTH", extrude=0.1)]
CASES["camera"] = lambda: [add("Camera", bpy.data.cameras.new("Camera"), **POSE)]
CASES["spot_light"] = lambda: [add("Spot", bpy.data.lights.new("Spot", "SPOT"), **POSE)]


@case
def curve_with_a_profile():
    profile = curve("Profile", dimensions="2D", pose={"scale": (0.1, 0.1, 0.1)})
    return [curve(bevel_mode="OBJECT", bevel_object=profile), profile]


@case
def surface():
    bpy.ops.surface.primitive_nurbs_surface_surface_add()
    bpy.context.object.data.splines[0].points[1].co.z += 1
    return [configure(bpy.context.object, **POSE)]


@case
def metaball():
    data = bpy.data.metaballs.new("Ball")
    configure(
        data.elements.new(type="ELLIPSOID"), co=(1, 0.3, 0), size_x=2, rotation=(0.9, 0.1, 0.3, 0.3)
    )
    return [add("Ball", data, **POSE)]


@case
def lattice():
    cage = add(
        "Lattice",
        configure(bpy.data.lattices.new("Lattice"), points_u=3),
        **(NEAR | {"scale": (3, 3, 3)}),
    )
    cage.data.points[0].co_deform.x -= 0.4
    return [modifier(cube(), "LATTICE", object=cage).id_data, cage]


@case
def rig_at_rest():
    rig = add("Rig", bpy.data.armatures.new("Rig"), **OTHER)
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    root = configure(
        rig.data.edit_bones.new("Root"), head=(0.2, 0, 0), tail=(0.5, 0.3, 1), roll=0.4
    )
    configure(
        rig.data.edit_bones.new("Tip"),
        parent=root,
        use_connect=True,
        tail=(1.2, 0.1, 1.6),
        roll=-0.9,
    )
    bpy.ops.object.mode_set(mode="OBJECT")
    skin = cube("Skin", parent=rig, location=(0.1, 0, 0))
    skin.vertex_groups.new(name="Root").add(range(4), 1, "REPLACE")
    skin.vertex_groups.new(name="Tip").add(range(4, 8), 1, "REPLACE")
    modifier(skin, "ARMATURE", object=rig)
    return [rig]


@case
def rig_posed_with_a_prop_on_a_bone():
    (rig,) = rig_at_rest()
    configure(
        rig.pose.bones["Root"], location=(0.3, 0.1, 0.2), rotation_quaternion=(0.9, 0.2, 0.3, 0.1)
    )
    configure(rig.pose.bones["Tip"], rotation_mode="YZX", rotation_euler=(0.5, 0.6, 0.7))
    cube("Sword", parent=rig, parent_type="BONE", parent_bone="Tip")
    return [rig]


@case
def only_the_prop_on_a_bone():
    rig_posed_with_a_prop_on_a_bone()
    return [bpy.data.objects["Sword"]]


@case
def rig_with_an_action():
    (rig,) = rig_posed_with_a_prop_on_a_bone()
    key(rig.pose.bones["Root"], "rotation_quaternion", {1: (1, 0, 0, 0), 20: (0.7, 0.1, 0.5, 0.4)})
    key(rig.pose.bones["Root"], "location", {1: (0, 0, 0), 20: (1, 2, 3)})
    return [rig]


@case
def rig_with_ik():
    (rig,) = rig_at_rest()
    target, pole = add("Target", location=(-0.5, 2.3, 1.2)), add("Pole", location=(2, 1, 1))
    constraint(rig.pose.bones["Tip"], "IK", target=target, pole_target=pole, pole_angle=0.4)
    return [rig, target, pole]


def prefab(linked=False):
    inner, outer = collection("Inner", linked), collection("Outer", linked)
    cube("Leaf", into=inner)
    cube("Flipped", into=inner, scale=(-1, 1, 1))
    cube("Trunk", into=outer, **OTHER)
    instancer("Nested", inner, into=outer, **NEAR)
    outer.instance_offset = (1, 2, 3)
    return outer


@case
def collection_instances():
    content = prefab()
    instancer("Bystander", content)
    return [
        instancer("A", content, **POSE),
        instancer("B", content, **OTHER),
        instancer("C", content, scale=(-1, 1, 1)),
    ]


@case
def collection_instances_with_their_sources():
    content = prefab(linked=True)
    (
        instancer("A", content, **POSE),
        instancer("B", content, **OTHER),
        instancer("C", content, scale=(-1, 1, 1)),
    )
    return list(bpy.data.objects)


@case
def only_the_sources_of_an_instance():
    content = prefab(linked=True)
    instancer("Bystander", content, **OTHER)
    return [bpy.data.objects["Leaf"], bpy.data.objects["Trunk"]]


@case
def keys():
    obj = cube()
    key(obj, "location", {1: (1, 2, 3), 8: (4, 0, 1), 20: (-2, 1, 5)})
    key(obj, "rotation_euler", {1: (0.1, 0.2, 0.3), 20: (2, -1, 7)})
    key(obj, "scale", {1: (1, 1, 1), 20: (2, 1, 0.5)})
    return [obj]


@case
def keys_on_a_mirrored_quaternion_object():
    obj = cube(rotation_mode="QUATERNION", scale=(1, -1, 1))
    key(obj, "rotation_quaternion", {1: (1, 0, 0, 0), 20: (0.2, 0.5, 0.4, 0.7)})
    return [obj]


@case
def keys_on_an_axis_angle_object():
    obj = cube(rotation_mode="AXIS_ANGLE")
    key(obj, "rotation_axis_angle", {1: (0.2, 0, 1, 1), 20: (3, 1, 0, 1)})
    return [obj]


@case
def keys_on_separate_frames():
    obj = cube()
    key(obj, "location", {1: 0, 20: 3}, index=0)
    key(obj, "location", {5: 1, 9: 4, 15: 0}, index=2)
    return [obj]


@case
def keys_on_one_axis():
    obj = cube()
    key(obj, "location", {1: 0, 20: 3}, index=1)
    return [obj]


@case
def keys_shared_with_a_bystander():
    (obj,) = keys()
    bpy.context.scene.collection.objects.link(obj.copy())
    return [obj]


@case
def keys_on_a_child():
    return [parent_keeping_place(keys()[0], cube("Parent", **OTHER)).parent]


@case
def keys_on_a_child_alone():
    return list(keys_on_a_child()[0].children)


@case
def keys_in_an_nla_strip():
    (obj,) = keys()
    obj.animation_data.nla_tracks.new().strips.new("Strip", 3, obj.animation_data.action)
    obj.animation_data.action = None
    return [obj]


@case
def keyed_modifier():
    obj = cube()
    key(modifier(obj, "SIMPLE_DEFORM"), "angle", {1: 0.2, 20: 2})
    return [obj]


@case
def driver():
    obj = cube()
    obj.driver_add("location", 0).driver.expression = "frame / 3"
    obj.driver_add("rotation_euler", 2).driver.expression = "frame / 7"
    return [obj]
