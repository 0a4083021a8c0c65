"""What the engine receives: Blender's default exports of a reflected level."""

import json

import bpy
import numpy as np
import pytest
from exactness import open_and_select_all
from modifier_cases import ALL_CASES
from numpy.testing import assert_allclose
from scenes import MIRROR, OBLIQUE, add, cube, notes, reflect, select
from shared_data import data_path
from world_geometry import fault, snapshot

REAL = [
    "scenes/scifi_level.blend",
    "scenes/johnny_smiter_level.blend",
    "scenes/RiggedFigure.glb",
    "levels-3d/top_down.blend",
]
BUILT = ["textured_displace", "nodes_that_translate", "sculpted_multires", "keys_in_an_nla_strip"]


def export(path, **options):
    exporter = bpy.ops.export_scene.fbx if path.suffix == ".fbx" else bpy.ops.export_scene.gltf
    exporter(filepath=str(path), **options)
    return path


def loaded(path):
    """The meshes on two frames, by name, and the clips."""
    bpy.ops.wm.read_homefile(use_empty=True)
    if path.suffix == ".fbx":
        bpy.ops.import_scene.fbx(filepath=str(path))
    else:
        bpy.ops.import_scene.gltf(filepath=str(path), disable_bone_shape=True)
    frames = []
    for frame in (1, 9):
        bpy.context.scene.frame_set(frame)
        frames.append({name: seen for name, seen in snapshot().items() if len(seen.points)})
    return frames, sorted(bpy.data.actions.keys())


@pytest.mark.parametrize("suffix", [".glb", ".fbx"])
@pytest.mark.parametrize("source", REAL + BUILT)
def test_the_default_export_is_the_mirror_image_with_the_same_clips(source, suffix, tmp_path):
    if source in REAL:
        open_and_select_all(data_path(source))
    else:
        select(*ALL_CASES[source]())
    if bpy.context.scene.rigidbody_world:
        bpy.context.scene.rigidbody_world.enabled = False  # FBX would bake the simulation.
    shown = {obj.name for obj in bpy.context.selected_objects}
    precision = (
        5e-4 if "top_down" in source else 1e-4
    )  # Its sword hangs from a dozen sampled bones.
    first = export(tmp_path / f"before{suffix}")
    bpy.ops.spirit_level.reflect(**OBLIQUE)
    second = export(tmp_path / f"after{suffix}")
    (before, clips), (after, clips_after) = loaded(first), loaded(second)
    if "johnny" not in source:  # Its prefabs' members are copied, and so renamed.
        assert (clips_after, after[0].keys()) == (clips, before[0].keys())
    for was, now in zip(before, after, strict=True):
        faults = {
            n: fault(was[n], now[n], MIRROR, True, True, precision) for n in shown & was.keys()
        }
        assert faults
        # Exporters cut faces into triangles as they please, and glTF keeps no custom normals apart.
        assert {n: f for n, f in faults.items() if f not in ("", "normals differ")} == {}


def test_a_rigs_spare_clips_are_mirrored_unless_another_rig_needs_them():
    (rig,) = ALL_CASES["rig_with_an_action"]()
    walk = rig.animation_data.action
    walk.use_fake_user, rig.animation_data.action = True, None
    reflect(rig)
    assert notes() == {}
    reflect(rig, duplicate=True)
    assert walk.name in notes(warnings_only=True)["Rig.001"]
    rig.animation_data.action = walk
    if hasattr(walk, "slots"):
        rig.animation_data.action_slot = walk.slots[0]
    bpy.context.scene.frame_set(20)
    assert rig.pose.bones["Root"].location[:] == (-1, 2, 3)


def test_no_record_of_ours_is_exported(tmp_path):
    first = cube()
    cube("Twin", first.data)
    chosen = [first, *ALL_CASES["mirror_alone"](), *ALL_CASES["collection_instances"]()]
    first["mine"] = 1
    reflect(*chosen)
    gltf = export(tmp_path / "level.glb", export_extras=True).read_bytes()
    fbx = export(tmp_path / "level.fbx", use_custom_props=True).read_bytes()
    for written in (gltf, fbx):
        assert b"mine" in written
        assert b"spirit_level" not in written


@pytest.mark.parametrize("name", ["Sword", "Skin", "Badge"])
def test_local_transforms_are_the_gltf_exporters_nodes(name, tmp_path):
    ALL_CASES["rig_posed_with_a_prop_on_a_bone"]()
    obj = add("Badge", parent=bpy.data.objects["Skin"], location=(1, 2, 3))
    bpy.data.objects["Skin"].scale = (2, 2, 2)
    select(obj := bpy.data.objects[name])
    path = export(tmp_path / "rig.gltf", export_format="GLTF_SEPARATE")
    (node,) = (node for node in json.loads(path.read_text())["nodes"] if node["name"] == name)
    text = tmp_path / "node.txt"
    bpy.ops.spirit_level.extract_trs(convention="GLTF", space="LOCAL", filepath=str(text))
    ours = json.loads(text.read_text())
    assert_allclose(ours["translation"], node.get("translation", (0, 0, 0)), atol=1e-4)
    assert_allclose(ours["scale"], node.get("scale", (1, 1, 1)), atol=1e-4)
    assert abs(np.dot(ours["rotation"], node.get("rotation", (0, 0, 0, 1)))) > 1 - 1e-6
    before = obj.matrix_world.copy()
    bpy.ops.spirit_level.apply_trs(space="LOCAL", filepath=str(text))
    assert_allclose(obj.matrix_world, before, atol=1e-4)


@pytest.mark.parametrize("duplicate", [False, True])
def test_the_top_down_level_reflects_and_then_repairs_exactly(duplicate):
    open_and_select_all(data_path("levels-3d/top_down.blend"))
    for obj in bpy.data.objects:
        obj["source"] = obj.name
    before = snapshot()
    bpy.ops.spirit_level.reflect(**OBLIQUE, duplicate=duplicate)
    after, images = snapshot(), bpy.context.selected_objects
    assert (len(images), notes(warnings_only=True)) == (65, {})
    assert not any(fault(before[obj["source"]], after[obj.name], MIRROR) for obj in images)
    assert len(bpy.context.window_manager.spirit_level.notes) <= 1
    bpy.ops.spirit_level.reflect(handedness="SCALE")
    before = snapshot()
    bpy.ops.spirit_level.repair_transforms()
    after = snapshot()
    assert not any(fault(before[obj.name], after[obj.name], np.eye(4)) for obj in images)
