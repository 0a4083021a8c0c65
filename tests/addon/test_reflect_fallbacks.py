"""What Reflect cannot mirror directly ends exact another way, or is named."""

import math

import bpy
import numpy as np
import pytest
from exactness import open_and_select_all
from mathutils import Vector
from numpy.testing import assert_allclose
from scenes import (
    MIRROR,
    OBLIQUE,
    POSE,
    add,
    configure,
    constraint,
    cube,
    faults_of,
    key,
    link_from_library,
    modifier,
    notes,
    reflect,
    reflect_faults,
    scatter,
    select,
)
from shared_data import data_path
from world_geometry import snapshot


def test_an_object_under_an_animated_parent_is_named():
    parent = cube("Lift")
    key(parent, "location", {1: (0, 0, 0), 9: (0, 0, 5)})
    assert reflect_faults(cube(parent=parent)) == {}
    assert "animated parent" in notes()["Cube"]


def test_what_no_way_can_mirror_is_left_alone_and_named():
    obj, target = cube(), add("Target")
    key(target, "location", {1: (0, 0, 0), 9: (0, 9, 5)})
    constraint(obj, "TRACK_TO", target=target)
    select(obj, target)
    assert (
        faults_of(lambda: bpy.ops.spirit_level.reflect(**OBLIQUE), {"Target"}, MIRROR, (1, 5)) == {}
    )
    assert "left alone" in notes(warnings_only=True)["Cube"]


@pytest.mark.parametrize("keep", [False, True])
def test_a_boolean_whose_faces_would_change_is_applied_unless_kept(keep):
    open_and_select_all(data_path("scenes/johnny_smiter_level.blend"))
    bpy.ops.spirit_level.reflect(**OBLIQUE, keep_modifiers=keep)
    assert any("applied and switched off" in note for note in notes().values()) != keep
    assert all(m.show_viewport for m in bpy.data.objects["Cube.031"].modifiers) == keep


def instancing_on(kind):
    return cube("Child", parent=cube(instance_type=kind), location=(0, 0, 0)).parent


def driven_shape_key():
    obj, control = cube(), add("Control", location=(0.7, 0, 0))
    obj.shape_key_add()
    shape = obj.shape_key_add()
    shape.data[0].co.z -= 1
    driver = shape.driver_add("value").driver
    variable = configure(driver.variables.new(), type="TRANSFORMS")
    variable.targets[0].id, driver.expression = control, variable.name
    return [obj, control]


@pytest.mark.parametrize(
    "build",
    [
        lambda: [instancing_on("FACES")],
        lambda: [instancing_on("VERTS")],
        lambda: instancing_on("VERTS").children,
        driven_shape_key,
        lambda: driven_shape_key()[1:],
    ],
)
def test_indirect_dependence_ends_exact_or_named(build):
    assert reflect_faults(*build()).keys() <= notes(warnings_only=True).keys()


def test_scattered_lights_keep_their_aim():
    def aims():
        shown = bpy.context.evaluated_depsgraph_get().object_instances
        return np.array([item.matrix_world.col[2][:3] for item in shown if item.is_instance])

    obj = cube()
    scatter(obj, add("Spot", bpy.data.lights.new("Spot", "SPOT")))
    obj.modifiers[0].node_group.nodes["Instance on Points"].inputs["Rotation"].default_value = (
        0.3,
        0.8,
        0.2,
    )
    before = aims()
    reflect(obj)
    assert_allclose(aims(), before @ MIRROR[:3, :3].T, atol=1e-5)


def test_an_object_hidden_by_keys_is_still_mirrored():
    obj = cube()
    modifier(obj, "ARRAY")
    key(obj, "hide_viewport", {1: False, 5: True, 9: False})
    assert (reflect_faults(obj, frames=(1, 9)), notes()) == ({}, {})


def test_zero_scale_is_reflected_and_nan_is_named():
    flat, broken = cube("Flat", scale=(1, 0, 1)), cube("Broken", location=(math.nan, 0, 0))
    before = snapshot()["Flat"]
    reflect(flat, broken)
    assert_allclose(
        np.sort(snapshot()["Flat"].points, 0),
        np.sort(before.points @ MIRROR[:3, :3].T + MIRROR[:3, 3], 0),
        atol=1e-5,
    )
    assert list(notes()) == ["Broken"]


def test_a_library_object_is_named_and_the_rest_are_reflected(tmp_path):
    linked = link_from_library(tmp_path, cube("Linked"), "objects")
    bpy.context.scene.collection.objects.link(linked)
    assert faults_of(lambda: reflect(linked, cube("Local")), set(), MIRROR) == {}
    assert "library" in notes()["Linked"]
    assert bpy.data.objects["Local"].location != Vector(POSE["location"])
