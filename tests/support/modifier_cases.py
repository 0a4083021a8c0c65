"""Adds the scenes with modifiers and constraints to `reflect_cases.CASES`."""

import math

import bpy
from reflect_cases import CASES, NEAR, OTHER, case, curve
from scenes import (
    add,
    collection,
    configure,
    constraint,
    cube,
    key,
    mesh_of,
    modifier,
    nodes,
    scatter,
)


def _modified(name, kind, **values):
    def build():
        obj = cube()
        modifier(obj, "SUBSURF", subdivision_type="SIMPLE")
        modifier(obj, kind, **values)
        return [obj]

    CASES[name] = build


_modified("mirror_modifier", "MIRROR")
_modified("array_modifier", "ARRAY", use_constant_offset=True)
_modified("solidify_modifier", "SOLIDIFY")
_modified("bevel_modifier", "BEVEL")
_modified("weighted_normal_modifier", "WEIGHTED_NORMAL")
_modified("displace_modifier", "DISPLACE", direction="X")
for _method in ("TWIST", "BEND", "TAPER", "STRETCH"):
    for _axis in "XYZ":
        _modified(
            f"{_method}_{_axis}".lower(), "SIMPLE_DEFORM", deform_method=_method, deform_axis=_axis
        )
        _modified(
            f"{_method}_{_axis}_limited".lower(),
            "SIMPLE_DEFORM",
            deform_method=_method,
            deform_axis=_axis,
            limits=(0.2, 0.7),
        )
for _axis in "XYZ":

    def _screw(axis=_axis):
        profile = mesh_of([(1, 0.2, 0.3), (1.5, 0.6, 1), (1.2, 1.1, 2)], edges=[(0, 1), (1, 2)])
        return [modifier(cube(mesh=profile), "SCREW", axis=axis, angle=2, screw_offset=0.5).id_data]

    CASES[f"screw_{_axis.lower()}"] = _screw


@case
def mirror_with_bisect():
    obj = cube()
    for vertex in obj.data.vertices:
        vertex.co.x -= 0.8
    return [modifier(obj, "MIRROR", use_bisect_axis=(True, False, False)).id_data]


def _targeted(name, make):
    def build(both):
        obj = cube()
        target = make(obj)
        return [obj, target] if both else [obj]

    CASES[f"{name}_and_its_target"] = lambda: build(True)
    CASES[f"{name}_alone"] = lambda: build(False)
    CASES[f"only_the_target_of_{name}"] = lambda: build(True)[1:]


def _hook(obj):
    hook = modifier(obj, "HOOK", object=add("Target", **NEAR))
    hook.vertex_indices_set([0, 1])
    return hook.object


def _along_curve(axis):
    def make(obj):
        modifier(obj, "SUBSURF", subdivision_type="SIMPLE")
        return modifier(obj, "CURVE", object=curve("Target", 0.3, NEAR), deform_axis=axis).object

    return make


_targeted(
    "array",
    lambda o: (
        modifier(
            o, "ARRAY", use_object_offset=True, offset_object=add("Target", **NEAR)
        ).offset_object
    ),
)
_targeted(
    "mirror", lambda o: modifier(o, "MIRROR", mirror_object=add("Target", **NEAR)).mirror_object
)
_targeted("boolean", lambda o: modifier(o, "BOOLEAN", object=cube("Target", **NEAR)).object)
_targeted("shrinkwrap", lambda o: modifier(o, "SHRINKWRAP", target=cube("Target", **NEAR)).target)
_targeted("hook", _hook)
for _axis in ("POS_X", "POS_Y", "POS_Z", "NEG_X"):
    _targeted(f"curve_{_axis.lower()}", _along_curve(_axis))
for _kind in ("COPY_LOCATION", "COPY_ROTATION", "CHILD_OF", "DAMPED_TRACK", "TRACK_TO"):
    _targeted(
        _kind.lower(),
        lambda o, kind=_kind: constraint(o, kind, target=add("Target", **OTHER)).target,
    )


@case
def follow_path():
    path = curve("Path", pose=NEAR)
    follower = constraint(
        cube(location=(0.2, 0, 0.1)),
        "FOLLOW_PATH",
        target=path,
        use_curve_follow=True,
        use_fixed_location=True,
    )
    key(follower, "offset_factor", {1: 0, 20: 1})
    return [follower.id_data, path]


@case
def only_the_source_of_particles():
    emitter, source = cube(), cube("Source", **OTHER)
    modifier(emitter, "PARTICLE_SYSTEM")
    configure(
        emitter.particle_systems[0].settings,
        type="HAIR",
        count=5,
        render_type="OBJECT",
        instance_object=source,
    )
    return [source]


@case
def textured_displace():
    return [modifier(cube(), "DISPLACE", texture=bpy.data.textures.new("Clouds", "CLOUDS")).id_data]


@case
def nodes_that_translate():
    obj = cube()
    nodes(obj, "GeometryNodeTransform")[0].inputs["Translation"].default_value = (1, 0, 0)
    return [obj]


@case
def nodes_that_scatter():
    obj = cube()
    scatter(obj, cube("Rock", into=collection("Rocks", linked=False)))
    return [obj]


@case
def sculpted_multires():
    obj = cube()
    bpy.context.view_layer.objects.active = obj
    levels = modifier(obj, "MULTIRES")
    bpy.ops.object.multires_subdivide(modifier=levels.name)
    shaped = bpy.data.meshes.new_from_object(
        obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    )
    for vertex in shaped.vertices:
        vertex.co.x += 0.1 * math.sin(vertex.index)
    add("Shape", shaped).select_set(True)
    bpy.ops.object.multires_reshape(modifier=levels.name)
    return [obj]


ALL_CASES = CASES
