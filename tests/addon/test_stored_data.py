"""What the first release stored must open whole in every later one. Never regenerate these."""

import bpy
import pytest
from command_line import checked, overlapping
from scenes import add, flag, select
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
