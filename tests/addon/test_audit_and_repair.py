import math

import bpy
import numpy as np
import pytest
from exactness import open_and_select_all
from modifier_cases import ALL_CASES
from reflect_cases import OTHER
from scenes import (
    add,
    block,
    collection,
    configure,
    cube,
    faults_of,
    flag,
    instancer,
    key,
    modifier,
    notes,
    parent_keeping_place,
    repair_faults,
    select,
)
from shared_data import SCENES, data_path
from world_geometry import fault, snapshot

TURNED = {"rotation_euler": (0, 0, math.pi / 4)}


def audit(tmp_path):
    return {(f["code"], f["objects"][0]): f for f in flag(tmp_path)["findings"] if "culprit" in f}


def sheared_child(**values):
    return block("Child", parent=block("Parent", scale=(2, 1, 1)), **TURNED, **values)


def control_p_child():
    return parent_keeping_place(block("Child", **TURNED), block("Parent", scale=(2, 1, 1)))


@pytest.mark.parametrize("build", [sheared_child, control_p_child])
def test_shear_is_reported_with_its_angle_and_culprit(tmp_path, build):
    build()
    ((subject, finding),) = audit(tmp_path).items()
    assert (subject, finding["culprit"]) == (("sheared", "Child"), "Parent")
    assert "36.87°" in finding["message"]


def test_an_inherited_mirror_names_the_ancestor(tmp_path):
    block("Child", parent=add("Middle", parent=add("Root", scale=(-1, 1, 1))))
    assert '"Root"' in audit(tmp_path)["mirrored", "Child"]["message"]


@pytest.mark.parametrize("others", [0, 9])
@pytest.mark.parametrize("how", ["alone", "delta", "parent", "keyed", "prefab", "light", "shared"])
def test_two_negative_axes_are_listed_and_become_a_half_turn(how, others):
    for index in range(others):
        add(f"Other{index}")
    turned = chosen = cube("Turned", scale=(-1, -1, 1))
    if how == "delta":
        configure(turned, scale=(1, 2, 1), delta_scale=(1, -1, -1))
    elif how == "parent":
        cube("Child", parent=turned)
    elif how == "keyed":
        key(turned, "rotation_euler", {1: (0, 0, 0), 9: (1, 2, 0)})
    elif how == "shared":
        cube("Twin", turned.data)
    elif how == "light":
        bpy.data.objects.remove(turned)
        turned = chosen = add("Turned", bpy.data.lights.new("Spot", "SPOT"), scale=(1, -1, -1))
    elif how == "prefab":
        bpy.context.scene.collection.objects.unlink(turned)
        (content := collection("Prefab", linked=False)).objects.link(turned)
        chosen = instancer("Holder", content)
    data = turned.data
    bpy.ops.spirit_level.audit_transforms()
    assert chosen.select_get()
    assert (repair_faults(chosen, frames=(1, 5)), notes()) == ({}, {})
    turned = chosen.instance_collection.objects[0] if how == "prefab" else turned
    assert (min(*turned.scale, *turned.delta_scale), turned.data) == (1, data)


def test_zero_scale_is_its_own_finding(tmp_path):
    block("Flat", scale=(1, 0, 1))
    assert list(audit(tmp_path)) == [("zero_scale", "Flat")]


@pytest.mark.parametrize("how", ["hide_viewport", "exclude"])
def test_hidden_objects_are_audited_after_reload(tmp_path, how):
    attic = collection("Attic")
    block("Hidden", into=attic, scale=(-1, 1, 1))
    setattr(
        attic if how == "hide_viewport" else bpy.context.view_layer.layer_collection.children[0],
        how,
        True,
    )
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "hidden.blend"))
    bpy.ops.wm.revert_mainfile()
    assert list(audit(tmp_path)) == [("mirrored", "Hidden")]


def test_the_inside_of_an_instance_is_audited_and_repaired(tmp_path):
    content = collection("Prefab", linked=False)
    cube("Flipped", into=content, scale=(-1, 1, 1))
    holders = [
        instancer("A", content),
        instancer("B", content, scale=(2, 1, 1)),
        instancer("C", content, scale=(1, 1, -1)),
    ]
    assert "Flipped" in audit(tmp_path)["mirrored", "A"]["message"]
    assert audit(tmp_path)["sheared", "B"]["culprit"] == "B"
    assert repair_faults(*holders) == {}
    assert audit(tmp_path) == {}


@pytest.mark.parametrize("build", [sheared_child, control_p_child])
@pytest.mark.parametrize("selected", ["child", "shared child", "parent"])
def test_repaired_shear_moves_nothing_and_survives_gltf(tmp_path, build, selected):
    child = build()
    child.data.shade_smooth()
    if selected == "shared child":
        cube("Twin", child.data)
    before = snapshot()
    assert repair_faults(child.parent if selected == "parent" else child) == {}
    assert audit(tmp_path) == {}
    assert (child.parent.scale.x == 2) == (selected == "child")
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "repaired.glb"))
    open_and_select_all(tmp_path / "repaired.glb")
    gap = np.linalg.norm(snapshot()["Child"].points[:, None] - before["Child"].points, axis=2)
    assert gap.min(1).max() < 1e-5


def test_mirrored_duplicates_still_share_a_mesh():
    first = cube(scale=(-1, 1, 1))
    others = cube("Y", first.data, scale=(1, -2, 1)), cube("Sound", first.data)
    original = first.data
    assert repair_faults(first, *others) == {}
    assert first.data == others[0].data != others[1].data == original


@pytest.mark.parametrize("root_scale", [(-1, 1, 1), (1, 1.5, -0.8)])
@pytest.mark.parametrize("name", ALL_CASES)
def test_repair_moves_nothing_and_names_what_it_cannot_mend(tmp_path, name, root_scale):
    ALL_CASES[name]()
    objects = list(bpy.context.scene.objects)
    root = add("Root", scale=root_scale)
    for obj in objects:
        obj.parent = obj.parent or root
    select(root)
    faults = faults_of(bpy.ops.spirit_level.repair_transforms, set(), np.eye(4), (1, 11))
    told = notes(warnings_only=True)
    assert {name: problem for name, problem in faults.items() if problem != "aim"} == {}, told
    assert {subject for _, subject in audit(tmp_path)} <= told.keys()
    if root_scale == (-1, 1, 1) and name not in ("follow_path", "only_the_source_of_particles"):
        assert not any(
            "could not be repaired" in note and "skew" not in note for note in told.values()
        )


def test_keys_and_modifiers_survive_and_turning_keys_under_shear_are_named():
    child = sheared_child()
    modifier(child, "ARRAY")
    key(child, "location", {1: (0, 0, 0), 9: (1, 2, 3)})
    spinner = cube("Spinner", parent=child.parent, **OTHER)
    key(spinner, "rotation_euler", {1: (0, 0, 1), 9: (1, 2, 3)})
    assert repair_faults(child.parent, frames=(1, 5, 9)) == {}
    assert list(notes(warnings_only=True)) == ["Spinner"]
    assert "animated" in notes()["Spinner"]


@pytest.mark.parametrize("scene", SCENES)
def test_real_scenes_are_repaired_with_nothing_moved(tmp_path, scene):
    open_and_select_all(data_path(f"scenes/{scene}"))
    before = snapshot()
    bpy.ops.spirit_level.repair_transforms()
    after = snapshot()
    assert {
        name: problem
        for name in before
        if (problem := fault(before[name], after[name], np.eye(4), True))
    } == {}
    assert audit(tmp_path) == {}


def test_the_audit_button_selects_the_offenders():
    block("Sound"), block("Mirrored", scale=(-1, 1, 1))
    bpy.ops.spirit_level.audit_transforms()
    assert [obj.name for obj in bpy.context.selected_objects] == ["Mirrored"]
