import json
import math

import bpy
import numpy as np
import pytest
from mathutils import Matrix
from numpy.testing import assert_allclose
from reflect_cases import OTHER
from scenes import (
    POSE,
    add,
    configure,
    constraint,
    cube,
    everything,
    notes,
    parent_keeping_place,
    select,
    world,
)
from shared_data import data_json

CONVENTIONS = ["BLENDER", "UNITY", "GODOT", "UNREAL", "GLTF", "THREEJS"]
SHEARED = "Transform3D(1, 0.75, 0, 0, 1, 0, 0, 0, 1, 1, 2, 3)"


def extracted(tmp_path, obj, **options):
    select(obj)
    bpy.ops.spirit_level.extract_trs(filepath=str(tmp_path / "one.txt"), **options)
    return (tmp_path / "one.txt").read_text()


def apply(obj, text, **options):
    select(obj)
    return bpy.ops.spirit_level.apply_trs(text=text, **options)


def test_every_sample_reaches_an_object():
    obj = cube(parent=cube("Parent", **OTHER))
    for sample in data_json("transform-samples.json"):
        obj.matrix_parent_inverse = Matrix()
        obj.matrix_world = Matrix()
        apply(obj, sample["text"], convention=sample["convention"].upper())
        assert_allclose(world(obj), sample["blender_matrix"], atol=1e-4, err_msg=sample["id"])


@pytest.mark.parametrize("space", ["WORLD", "LOCAL"])
@pytest.mark.parametrize("convention", CONVENTIONS)
@pytest.mark.parametrize("mode", ["XYZ", "ZXY", "QUATERNION", "AXIS_ANGLE", "camera"])
def test_extract_then_apply_gives_the_same_place(tmp_path, convention, space, mode):
    parent = cube("Parent", **(OTHER | {"scale": (2, 2, 2)}))
    data = bpy.data.cameras.new("Camera") if mode == "camera" else None
    source = parent_keeping_place(add("Source", data, **(POSE | {"scale": (1, -2, 3)})), parent)
    mode = "XYZ" if data else mode
    target = add(
        "Target",
        data,
        parent=parent,
        rotation_mode=mode,
        delta_location=(1, 2, 3),
        delta_rotation_euler=(0.3, 0, 1),
        delta_scale=(2, 1, 1),
    )
    apply(target, extracted(tmp_path, source, convention=convention, space=space), space=space)
    assert_allclose(world(target), world(source), atol=1e-5)
    assert (target.rotation_mode, target.delta_location[:], notes()) == (mode, (1, 2, 3), {})


@pytest.mark.parametrize("convention", CONVENTIONS)
def test_one_negative_axis_stays_one(tmp_path, convention):
    turned, plain = (
        cube(scale=(1, -2, 3), rotation_euler=(3, 1, 7)),
        cube("Plain", scale=(1, -2, 3), rotation_euler=(0, 0, 0)),
    )
    fresh = add("Fresh")
    for source, target in ((turned, turned), (plain, fresh)):
        expected = source.rotation_euler[:]
        apply(target, extracted(tmp_path, source, convention=convention))
        assert_allclose([target.scale, target.rotation_euler], [(1, -2, 3), expected], atol=1e-5)


def test_unity_world_placement_holds_the_local_scale(tmp_path):
    child = add("Child", parent=add("Parent", scale=(2, 2, 2)), scale=(1, 2, 3))
    placement = json.loads(extracted(tmp_path, child, convention="UNITY").partition(":")[2])
    assert placement["scale"] == {"x": 1, "y": 3, "z": 2}


def test_our_gltf_numbers_equal_the_exporters(tmp_path):
    parent = cube("Parent")
    cube("Mirrored", scale=(1, -2, 3))
    cube("Child", parent=parent, **OTHER)
    camera = add("Camera", bpy.data.cameras.new("Camera"), **OTHER)
    add("Spot", bpy.data.lights.new("Spot", "SPOT"), parent=parent, **OTHER)
    cube("Hood", parent=camera, **OTHER)
    select(*bpy.data.objects)
    bpy.ops.spirit_level.extract_trs(
        convention="GLTF", space="LOCAL", filepath=str(tmp_path / "ours.json")
    )
    bpy.ops.export_scene.gltf(
        filepath=str(tmp_path / "theirs.gltf"),
        export_format="GLTF_SEPARATE",
        export_cameras=True,
        export_lights=True,
    )
    ours = json.loads((tmp_path / "ours.json").read_text())["objects"]
    nodes = json.loads((tmp_path / "theirs.gltf").read_text())["nodes"]
    assert len(nodes) == len(ours)
    for node in nodes:
        for part, default in (
            ("translation", (0, 0, 0)),
            ("rotation", (0, 0, 0, 1)),
            ("scale", (1, 1, 1)),
        ):
            assert_allclose(
                ours[node["name"]][part],
                node.get(part, default),
                atol=1e-5,
                err_msg=f"{node['name']} {part}",
            )


@pytest.mark.parametrize("convention", CONVENTIONS)
def test_a_selection_goes_to_a_file_and_back_by_name(tmp_path, convention):
    objects = [cube('壁 "A"'), cube("B", scale=(1, -2, 3))]
    objects.append(cube("Sheared child", parent=objects[0], **OTHER))
    select(*objects)
    before, path = list(map(world, objects)), str(tmp_path / "all.json")
    bpy.ops.spirit_level.extract_trs(convention=convention, filepath=path)
    for obj in objects:
        obj.matrix_basis = Matrix()
    bpy.ops.spirit_level.apply_trs(filepath=path)
    assert_allclose(list(map(world, objects)), before, atol=1e-5)


@pytest.mark.parametrize(
    ("text", "options", "channel", "expected"),
    [
        ("(Pitch=0,Yaw=-90,Roll=0)", {}, "rotation_euler", (0, 0, math.pi / 2)),
        ("(X=100,Y=200,Z=300)", {"part": "TRANSLATION"}, "location", (1, -2, 3)),
        ("Vector3(1,2,-3)", {"part": "SCALE", "convention": "UNITY"}, "scale", (1, -3, 2)),
    ],
)
def test_a_partial_form_changes_only_its_part(text, options, channel, expected):
    obj = cube(scale=(1, -2, 3))
    before = {name: getattr(obj, name)[:] for name in POSE}
    apply(obj, text, **options)
    assert_allclose(
        [getattr(obj, name) for name in POSE],
        list((before | {channel: expected}).values()),
        atol=1e-6,
    )


def test_shear_is_held_or_its_loss_is_told(tmp_path, capfd):
    apply(cube("Alone"), SHEARED)
    assert "without its shear, which Blender keeps only under a parent (36.87°)" in notes()["Alone"]
    child = cube("Child", parent=add("Parent"))
    apply(child, SHEARED)
    assert "is now sheared under its parent" in notes()["Child"]
    assert world(child)[0, 2] == pytest.approx(0.75)
    extracted(tmp_path, child, convention="UNREAL")
    assert "cannot hold shear" in capfd.readouterr().out


def test_a_constraint_that_overrules_the_paste_is_named():
    obj = cube()
    constraint(obj, "COPY_LOCATION", target=add("Target"))
    apply(obj, '{"translation": [1, 2, 3]}')
    assert "constraints" in notes()["Cube"]


def test_auto_keying_keys_what_was_pasted():
    obj = cube()
    configure(bpy.context.scene.tool_settings, use_keyframe_insert_auto=True)
    configure(bpy.context.preferences.edit, use_keyframe_insert_available=False)
    apply(obj, '{"translation": [1, 2, 3]}')
    obj.location, obj.scale = (0, 0, 0), (5, 5, 5)
    bpy.context.scene.frame_set(2)
    assert (obj.location[:], obj.scale[:]) == ((1, -3, 2), (5, 5, 5))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("1 2 3", "convention"),
        ("(X=1,Y=2,Z=3)", "part"),
        ("Transform3D(nan)", "NaN"),
    ],
)
def test_bad_text_changes_nothing(text, cause):
    select(obj := cube())
    state = everything()
    with pytest.raises(RuntimeError, match=cause):
        apply(obj, text)
    assert everything() == state


def test_a_failure_on_the_second_object_takes_back_the_first():
    objects = cube("A"), cube("B", parent=add("Flat", scale=(0, 0, 0)))
    select(*objects)
    state = everything()
    with pytest.raises(RuntimeError, match=r'"B".*zero'):
        bpy.ops.spirit_level.apply_trs(text=repr(Matrix(np.eye(4))))
    assert everything() == state
