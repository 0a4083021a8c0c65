"""What the first release stored must open whole in every later one. Never regenerate these."""

import bpy
import pytest
from command_line import checked, overlapping
from scenes import ACROSS_X, add, flag, reflect, reflect_faults, select
from shared_data import ROOT

FIXTURES = ROOT / "tests" / "fixtures"


def test_settings_saved_by_blender_4_2(tmp_path):
    bpy.ops.wm.open_mainfile(filepath=str(FIXTURES / "saved_by_4_2.blend"))
    settings, objects = bpy.context.scene.spirit_level, bpy.data.objects
    assert (
        settings.mirror_plane,
        settings.normal[:],
        settings.handedness,
        settings.keep_modifiers,
    ) == ("CUSTOM", (0, 1, 0), "POSE", True)
    assert (settings.convention, settings.plane, settings.invoke_count) == ("GODOT", "XZ", 77)
    assert (settings.tolerance, settings.ignore_apart, settings.ignore_same_body) == (
        pytest.approx(0.01),
        True,
        True,
    )
    assert (objects["Zone"].spirit_level.layer, objects["Crate"].spirit_level.shape) == (
        "Trigger",
        "CIRCLE",
    )
    found = [(finding["code"], *finding["objects"]) for finding in flag(tmp_path)["findings"]]
    assert found == [("overlap", "Crate", "Wall"), ("gap", "Near", "Wall")]


def test_a_version_1_collider_list_and_baseline():
    path = FIXTURES / "colliders_v1.json"
    assert overlapping(checked(path)[1][0]) == [["Crate", "Wall"]]
    status, (file,) = checked(path, "--baseline", FIXTURES / "baseline_v1.json")
    assert (status, file["known"]) == (0, 2)


def test_a_version_1_transform_file():
    select(crate := add("Crate"))
    bpy.ops.spirit_level.apply_trs(filepath=str(FIXTURES / "transforms_v1.json"))
    assert crate.location[:] == (10, 0, 0)


def test_what_release_1_0_reflected_returns_to_its_sources():
    bpy.ops.wm.open_mainfile(filepath=str(FIXTURES / "reflected_by_1_0.blend"))
    objects = bpy.data.objects
    assert not any(block.spirit_level_origin for block in (*objects, *bpy.data.meshes))
    chosen = [objects[name] for name in ("Mirrored", "Mirrored instance", "Wall", "Nodes")]
    assert reflect_faults(*chosen, plane=ACROSS_X, may_vanish={"Pivot.001"}) == {}
    assert objects["Mirrored"].data == objects["Plain"].data
    assert objects["Mirrored instance"].instance_collection == bpy.data.collections["Prefab"]
    assert objects["Wall"].modifiers[0].mirror_object == objects["Pivot"]
    assert [modifier.name for modifier in objects["Nodes"].modifiers] == ["Nodes"]
    assert (len(objects), len(bpy.data.meshes), len(bpy.data.collections)) == (8, 4, 1)


def test_the_mirrored_copies_of_release_1_0_are_reused():
    bpy.ops.wm.open_mainfile(filepath=str(FIXTURES / "reflected_by_1_0.blend"))
    objects = bpy.data.objects
    reflect(objects["Plain"], objects["Plain instance"])
    assert objects["Plain"].data == objects["Mirrored"].data
    contents = {objects[f"{name} instance"].instance_collection for name in ("Plain", "Mirrored")}
    assert len(contents) == 1
