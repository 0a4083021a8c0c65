"""Exports carry the user's custom properties, and none of our settings or records."""

import json

import bpy
import pytest
from scenes import collection, cube, instancer, select, tile

import spirit_level


def level_with_every_setting():
    half = collection("Half")
    half.spirit_level_colliders = True
    first, second = tile("First", 3, into=half), tile("Second", 3.2, into=half)
    first.spirit_level.fixed = second.spirit_level.left_out = True
    first["spirit_level_ignore"] = "duplicate"
    assert cube("Only looked at", into=half).spirit_level.shape == "AUTO"
    cube("Part", into=(prefab := collection("Prefab", linked=False)))
    select(instancer("Holder", prefab, into=half, location=(5, 0, 0)))
    bpy.ops.spirit_level.symmetrize(collection="Half")
    bpy.ops.spirit_level.flag_overlaps()
    pair = bpy.context.scene.spirit_level.accepted.add()
    pair.first, pair.second = first, second


def extras_exported(tmp_path, **options):
    path = tmp_path / "level.gltf"
    bpy.ops.export_scene.gltf(
        filepath=str(path), export_format="GLTF_SEPARATE", export_extras=True, **options
    )
    keys = set()
    json.loads(
        path.read_text(), object_hook=lambda entry: keys.update(entry.get("extras", ())) or entry
    )
    return keys


@pytest.mark.parametrize("hierarchy", [False, True])
def test_gltf_extras_hold_only_what_the_user_wrote(hierarchy, tmp_path):
    level_with_every_setting()
    found = extras_exported(tmp_path, export_hierarchy_full_collections=hierarchy)
    assert found == {"spirit_level_ignore"}


def test_fbx_holds_only_what_the_user_wrote(tmp_path):
    level_with_every_setting()
    bpy.ops.export_scene.fbx(filepath=str(path := tmp_path / "level.fbx"), use_custom_props=True)
    written = path.read_bytes()
    assert written.count(b"spirit_level") == written.count(b"spirit_level_ignore") > 0


def test_a_saved_file_keeps_its_settings_and_exports_none_without_the_add_on(tmp_path):
    level_with_every_setting()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"))
    spirit_level.unregister()
    bpy.ops.wm.revert_mainfile()
    found = extras_exported(tmp_path)
    spirit_level.register()
    assert found == {"spirit_level_ignore"}
    assert bpy.data.objects["Second"].spirit_level.left_out
    assert bpy.context.scene.spirit_level.accepted[0].first.name == "First"
