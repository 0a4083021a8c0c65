"""An update compares what is seen: a change that moves nothing on screen moves no copy."""

import bpy
import numpy as np
import pytest
from mathutils import Vector
from scenes import (
    add,
    block,
    collection,
    cube,
    instancer,
    key,
    notes,
    parent_keeping_place,
    select,
    world,
)
from symmetric_cases import half, named, resolve
from symmetric_levels import MIRROR, asymmetry, distance_between, symmetrize, world_points


def on(*objects):
    select(*objects)
    return bpy.ops.object


def set_origin(*objects):
    bpy.context.scene.cursor.location = (3, -7, 2)
    on(*objects).origin_set(type="ORIGIN_CURSOR")


def vertices(name):
    obj = named(name)
    matrix = world(obj)
    return np.array([v.co for v in obj.data.vertices]) @ matrix[:3, :3].T + matrix[:3, 3]


def shown_after(change):
    """How far anything has moved once the change is made and the copies are updated."""
    before = world_points()
    change()
    symmetrize()
    return distance_between(before, world_points())


@pytest.fixture
def level():
    source = collection("Half")
    wall = cube("Wall", into=source, location=(-9, 2, 0), scale=(2, 2, 2))
    parent_keeping_place(cube("Sign", into=source, location=(-6, 5, 1)), wall)
    cube("Crate", into=source, location=(-4, -3, 0))
    symmetrize()


def nudge(obj):
    obj.location.y += 0.5


def dent(obj):
    obj.data.vertices[1].co.z += 0.3


COPY_EDITS = {
    "nudged": nudge,
    "turned": lambda obj: obj.rotation_euler.rotate_axis("Z", 0.6),
    "stretched": lambda obj: setattr(obj.scale, "z", 3),
    "dented": dent,
}
INVISIBLE = {
    "apply": lambda obj: on(obj).transform_apply(),
    "apply rotation": lambda obj: on(obj).transform_apply(location=False),
    "set origin": set_origin,
    "apply to the parent": lambda obj: on(obj.parent or obj).transform_apply(),
    "clear parent": lambda obj: on(named("Sign")).parent_clear(type="CLEAR_KEEP_TRANSFORM"),
    "set origin of all": lambda _: set_origin(*bpy.context.scene.objects),
    "apply to the copy": lambda obj: on(named(f"{obj.name}.001")).transform_apply(),
}


@pytest.mark.parametrize("name", ["Wall", "Sign"])
@pytest.mark.parametrize("edit", COPY_EDITS)
@pytest.mark.parametrize("change", INVISIBLE)
def test_what_moves_nothing_on_screen_moves_no_edited_copy(level, name, edit, change):
    COPY_EDITS[edit](named(f"{name}.001"))
    symmetrize()
    INVISIBLE[change](named(name))
    assert shown_after(lambda: None) < 1e-4
    assert not notes()
    if edit != "nudged" and not (name == "Wall" and edit == "stretched"):
        before = vertices(f"{name}.001")
        named(name).matrix_world.translation += Vector((-1, 0, 2))
        bpy.context.view_layer.update()
        symmetrize()
        assert np.allclose(vertices(f"{name}.001"), np.add(before, (1, 0, 2)), atol=1e-4)
        assert not notes()


@pytest.mark.parametrize("change", INVISIBLE)
@pytest.mark.parametrize("update_between", [False, True])
def test_a_nudged_copy_goes_on_following_the_mesh(level, change, update_between):
    nudge(named("Crate.001"))
    INVISIBLE[change](named("Crate"))
    if update_between:
        symmetrize()
    dent(named("Crate"))
    symmetrize()
    expected = vertices("Crate") * (-1, 1, 1) + (0, 0.5, 0)
    assert np.allclose(vertices("Crate.001"), expected, atol=1e-4)
    assert not notes()


@pytest.mark.parametrize("options", [MIRROR, {"symmetry": "ROTATION", "count": 3}])
def test_setting_every_origin_is_no_edit_of_any_copy(level, options):
    symmetrize(**options)
    assert shown_after(lambda: set_origin(*bpy.context.scene.objects)) < 1e-4
    set_origin(*half().objects)
    on(*bpy.context.scene.objects).origin_set(type="ORIGIN_GEOMETRY")
    symmetrize()
    nudge(named("Wall")), dent(named("Sign"))
    bpy.data.objects.remove(named("Crate"))
    symmetrize()
    assert (notes(), len(bpy.data.objects)) == ({}, 2 * options["count"])
    assert asymmetry(**options) < 1e-3


def test_a_source_that_is_moved_and_then_applied_is_in_conflict_with_a_nudged_copy(level):
    nudge(named("Crate.001"))
    before = vertices("Crate.001")
    named("Crate").location.z += 4
    on(named("Crate")).transform_apply()
    symmetrize()
    assert np.allclose(vertices("Crate.001"), before, atol=1e-4)
    assert "(location)" in notes()["Crate.001"]


def test_applying_an_empty_leaves_what_it_carries(level):
    group = add("Group", into=half(), location=(-5, 5, 0), rotation_euler=(0, 0, 1))
    parent_keeping_place(named("Crate"), group)
    symmetrize()
    nudge(named("Group.001"))
    assert shown_after(lambda: on(group).transform_apply()) < 1e-4
    assert not notes()


@pytest.mark.parametrize("edit", [nudge, dent])
def test_whatever_hangs_on_a_copy_stays_when_its_origin_changes(level, edit):
    lift = cube("Lift", into=half(), parent=named("Crate"), rotation_euler=(0, 0, 0))
    key(lift, "delta_location", {9: (0, 0, 4), 1: (0, 0, 0)})
    symmetrize()
    edit(named("Crate.001"))
    parent_keeping_place(block("Mine", location=(4, 4, 4)), named("Crate.001"))
    set_origin(named("Crate"))
    assert shown_after(lambda: None) < 1e-4
    assert not notes()


@pytest.mark.parametrize("kind", ["curve", "text", "prefab"])
def test_the_origin_of_other_kinds_is_free_too(level, kind):
    place = {"into": half(), "location": (-5, -9, 0)}
    if kind == "curve":
        bpy.ops.curve.primitive_bezier_curve_add()
        data = bpy.context.object.data
        bpy.data.objects.remove(bpy.context.object)
        data.bevel_depth = 0.1
        thing = add("Thing", data, **place)
    elif kind == "text":
        thing = add("Thing", bpy.data.curves.new("Text", "FONT"), **place)
    else:
        cube("Part", into=(prefab := collection("Prefab", linked=False)))
        thing = instancer("Thing", prefab, **place)
    symmetrize()
    nudge(named("Thing.001"))
    assert shown_after(lambda: set_origin(thing)) < 1e-3
    assert not notes()


@pytest.mark.parametrize("edited", [None, "Wall.001", "Crate.001"])
def test_joining_two_sources_moves_no_copy(level, edited):
    if edited:
        nudge(named(edited))
    count = len(world_points())
    assert shown_after(lambda: on(named("Wall"), named("Crate")).join()) < 1e-4
    assert (len(world_points()), notes(warnings_only=True)) == (count, {})
    resolve("RESET", named("Wall.001"))
    assert (asymmetry(**MIRROR) < 1e-3, len(bpy.data.objects)) == (True, 4)


@pytest.mark.parametrize("sources_too", [False, True])
def test_joining_two_copies_is_no_conflict(level, sources_too):
    on(named("Wall.001"), named("Crate.001")).join()
    if sources_too:
        on(named("Wall"), named("Crate")).join()
    assert shown_after(lambda: None) < 1e-4
    assert not notes()
    (dent if sources_too else nudge)(named("Wall" if sources_too else "Crate"))
    symmetrize()
    assert list(notes()) == ([] if sources_too else ["Crate"])


def test_a_copy_that_is_moved_between_two_applies_goes_on_following_the_mesh(level):
    for obj in (named("Crate"), named("Crate.001")):
        on(obj).transform_apply()
    symmetrize()
    nudge(named("Crate.001"))
    on(named("Crate.001")).transform_apply()
    dent(named("Crate"))
    symmetrize()
    expected = np.add(vertices("Crate") * (-1, 1, 1), (0, 0.5, 0))
    assert (np.allclose(vertices("Crate.001"), expected, atol=1e-4), notes()) == (True, {})


@pytest.mark.parametrize("chosen", ["source", "both", "source of a nudged copy"])
@pytest.mark.parametrize("held_by", ["keys", "a bone"])
def test_the_origin_of_what_keys_or_a_bone_move_throws_no_copy(level, chosen, held_by):
    door = named("Crate")
    if held_by == "keys":
        key(door, "rotation_euler", {9: (0, 0, 2), 1: (0, 0, 0)})
    else:
        bpy.ops.object.armature_add(location=(-3, -8, 0))
        half().objects.link(rig := bpy.context.object)
        door.parent, door.parent_type, door.parent_bone = rig, "BONE", "Bone"
    symmetrize()
    if "nudged" in chosen:
        nudge(named("Crate.001"))
    objects = [door, named("Crate.001")] if chosen == "both" else [door]
    assert shown_after(lambda: set_origin(*objects)) < 1e-4
    # With a new pivot the door swings otherwise, which its nudged copy cannot do unasked.
    assert bool(notes()) == (held_by == "keys" and "nudged" in chosen)


@pytest.mark.parametrize("kind", ["ORIGIN_GEOMETRY", "ORIGIN_CURSOR"])
def test_setting_every_origin_in_a_level_with_prefabs_and_text_is_no_conflict(level, kind):
    half().children.link(prefab := collection("Shadow", linked=False))
    select(cube("Blob", into=prefab, location=(-7, -7, 0)))
    bpy.ops.object.origin_set(type="ORIGIN_GEOMETRY")
    cube("Rock", into=(pile := collection("Pile", linked=False)))
    for y, content in enumerate((prefab, pile, pile)):
        instancer("Placed", content, into=half(), location=(-20, 4 * y, 0))
    add("Label", bpy.data.curves.new("Text", "FONT"), half(), location=(-5, -9, 0))
    symmetrize()
    on(*bpy.context.scene.objects).origin_set(type=kind)
    symmetrize()
    assert not notes()
    named("Rock").location.z += 1
    symmetrize()
    assert not notes()


def test_a_dent_in_a_copy_outlasts_a_time_in_which_its_source_was_keyed(level):
    dent(copy := named("Crate.001"))
    dented = copy.data.vertices[1].co[:]
    key(crate := named("Crate"), "location", {9: (-4, -3, 5), 1: (-4, -3, 0)})
    symmetrize()
    crate.animation_data_clear()
    symmetrize()
    crate.data.vertices[5].co.x += 0.2
    symmetrize()
    assert (named("Crate.001").data.vertices[1].co[:], list(notes())) == (dented, ["Crate.001"])
