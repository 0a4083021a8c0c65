"""Blender's importer shows the mirror image of edited glTF, and takes what we cannot edit."""

import json

import bpy
import numpy as np
import pytest
from command_line import checked, overlapping, spirit_level
from gltf_edits import NORMAL, OBLIQUE, POINT, SHARED, edited, run
from gltf_reference import Gltf
from gltf_samples import LAYOUTS, Sample, furnished, glb_bytes, modes, moving_parts
from shared_data import data_path
from world_geometry import fault, mirror_matrix, snapshot

from spirit_level import register
from spirit_level.addon.exchange.reading import reading_scene
from spirit_level.cli.decoding import decompress
from spirit_level.core import read_level
from spirit_level.core.check.run import check_scene
from spirit_level.core.formats.gltf.reader import read_gltf
from spirit_level.core.formats.options import ReadOptions
from spirit_level.core.progress import finish
from spirit_level.core.scene.node import Role

FRAMES = (3, 10, 18, 29)


def imported(path, frames=(1,)):
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(path), disable_bone_shape=True, loglevel=40)
    # Of a forest, a few trees are enough.
    forest = sorted((o for o in bpy.data.objects if o.data and o.data.users > 50), key=repr)
    bpy.data.batch_remove(forest[3:])
    shots = []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        shots.append(snapshot())
    return shots


def faults(source, output, mirror, frames, **options):
    found = {}
    pairs = zip(frames, imported(source, frames), imported(output, frames), strict=True)
    for frame, before, after in pairs:
        assert before.keys() == after.keys()
        assert any(len(seen.points) for seen in before.values())
        for name, seen in before.items():
            if why := fault(seen, after[name], mirror, **options):
                found[name, frame] = why
    return found


@pytest.mark.parametrize("name", SHARED)
def test_real_files(name, tmp_path):
    source = data_path(name)
    frames = FRAMES if "animations" in Gltf(source).root else (1,)
    # The trees are sheared. Blender drops that, alike on both sides only of an axis's plane.
    normal = (1, 0, 0) if "trees" in name else NORMAL
    after = edited("reflect", source, tmp_path / "out.glb", "--normal", *normal, "--point", *POINT)
    assert faults(source, after.path, mirror_matrix(normal, POINT), frames) == {}


def test_a_repair_moves_nothing(tmp_path):
    source = data_path("scenes/NegativeScaleTest.glb")
    assert (
        faults(source, edited("repair", source, tmp_path / "out.glb").path, np.eye(4), (1,)) == {}
    )


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("make", [modes, moving_parts])
def test_every_mode_and_moving_part_in_every_layout(make, layout, tmp_path):
    sample = make(layout)
    for primitive in (p for mesh in sample.root["meshes"] for p in mesh["primitives"]):
        del primitive["attributes"]["NORMAL"]  # Blender cannot hold ones that point anywhere.
    source = sample.write(tmp_path / "in")
    after = edited("reflect", source, tmp_path / "out.glb", *OBLIQUE)
    frames = FRAMES if make is moving_parts else (1,)
    assert faults(source, after.path, mirror_matrix(NORMAL, POINT), frames) == {}


@pytest.mark.skipif(bpy.app.version[:2] != (4, 5), reason="only this module comes with Draco")
def test_draco_is_unpacked_and_nothing_is_lost(tmp_path):
    source, output = tmp_path / "draco.glb", tmp_path / "out.glb"
    imported(data_path("scenes/OrientationTest.glb"))
    bpy.ops.export_scene.gltf(filepath=str(source), export_draco_mesh_compression_enable=True)
    file = Gltf(source)
    file.root["extensionsUsed"].append("ACME_tags")
    file.root["asset"]["copyright"] = "Nobody"
    file.root["materials"].append({"name": "Spare"})
    file.root["nodes"][0] |= {"extras": {"loot": 3}, "extensions": {"OMI_physics_body": {}}}
    source.write_bytes(glb_bytes(file.root, file.buffers[0]))
    done = spirit_level("reflect", source, "-o", output, *OBLIQUE)
    assert (done.returncode, "unpacked" in done.stdout) == (0, True), done
    after = Gltf(output).root
    assert (after["extensionsUsed"], "extensionsRequired" in after) == (["ACME_tags"], False)
    assert [after[key] for key in ("asset", "materials")] == [
        file.root["asset"],
        file.root["materials"],
    ]
    assert after["nodes"][0].keys() >= {"extras", "extensions"}
    assert faults(source, output, mirror_matrix(NORMAL, POINT), (1,)) == {}
    # Where no mesh has to change, the file stays compressed.
    assert edited("repair", source, output).root == file.root
    scene = read_gltf(source, ReadOptions(colliders="ALL"), decompress)
    assert (len(scene.colliders), scene.unread) == (len(file.root["meshes"]), [])


def test_nothing_is_written_of_a_file_that_cannot_be_unpacked(tmp_path):
    sample, output = furnished(), tmp_path / "out.glb"
    sample.uses("EXT_meshopt_compression")
    sample.root["bufferViews"][0]["extensions"] = {"EXT_meshopt_compression": {}}
    status, said = run("reflect", sample.write(tmp_path / "in"), "-o", output, *OBLIQUE)
    assert (status, "without compression" in said, output.exists()) == (2, True, False)


def scenes_of_tiles(stem, *scenes):
    sample = Sample()
    corners = sample.accessor([(0, 0, 0), (0, 0, 1), (1, 0, 0), (1, 0, 1)])
    mesh = sample.mesh({"attributes": {"POSITION": corners}, "mode": 5})
    sample.root["scenes"] = []
    for tiles in scenes:
        sample.add("scenes", {"name": f"Room{len(sample.root['scenes'])}"})
        for name, x in tiles.items():
            sample.node(name, form="none", mesh=mesh, translation=[x, 0, 0])
    return sample.write(stem, "external")


def test_each_scene_of_a_file_is_checked_alone(tmp_path):
    clean = scenes_of_tiles(tmp_path / "clean", {"A-col": 0}, {"B-col": 0.5}, {"Sky": 0})
    faulty = scenes_of_tiles(tmp_path / "faulty", {"A-col": 0}, {"B-col": 0, "C-col": 0.5})
    status, files = checked(clean, faulty)
    assert [(file["colliders"], overlapping(file), file.get("error")) for file in files] == [
        (2, [], None),
        (3, [["B-col", "C-col"]], None),
    ]
    assert status == 1
    assert checked(clean, "--colliders", "all")[1][0]["colliders"] == 3


def test_symmetry_is_checked_in_every_scene(tmp_path):
    source = scenes_of_tiles(tmp_path / "in", {"A-col": 3}, {"B-col": -4}, {"C-col": -0.5})
    (file,) = checked(source, "--mirror", 1, 0, 0)[1]
    assert [finding["objects"] for finding in file["findings"]] == [["A-col"], ["B-col"]]


def test_an_export_takes_the_default_scene_and_says_so(tmp_path):
    source = scenes_of_tiles(tmp_path / "in", {"A-col": 0}, {"B-col": 0.5})
    done = spirit_level("export", source, "-o", tmp_path / "list.json")
    listed = json.loads((tmp_path / "list.json").read_text())["colliders"]
    assert ([record["name"] for record in listed], "default scene" in done.stdout) == (
        ["A-col"],
        True,
    )


@pytest.mark.skipif("bpy.app.version >= (5,)")
def test_a_file_of_blender_5_says_which_python_opens_it(tmp_path):
    path = tmp_path / "new.blend"
    bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True, compress=False)
    path.write_bytes(b"BLENDER17-01v0502" + path.read_bytes()[12:])
    done = spirit_level("check", path)
    assert (done.returncode, "Blender 5 needs Python 3.13" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    "name",
    ["scenes/johnny_smiter_level.blend", "scenes/scifi_level.blend", "levels-3d/top_down.blend"],
)
def test_a_blend_and_its_export_give_the_same_findings(name, tmp_path):
    """Blender's exporter writes no collections and no rigid bodies, so marks take their place."""

    def findings(scene):
        return {(it.code, *sorted(it.objects), it.severity) for it in check_scene(scene).findings}

    if not hasattr(bpy.types.Scene, "spirit_level"):
        register()
    bpy.ops.wm.open_mainfile(filepath=str(data_path(name)))
    for node in finish(reading_scene({})).tree.nodes:
        if obj := None if node.part else bpy.data.objects[node.name]:
            if obj.rigid_body:
                with bpy.context.temp_override(object=obj):
                    bpy.ops.rigidbody.object_remove()
            if node.colliders:
                obj.name += "-col" if node.drawing.is_shown else "-colonly"
                obj.hide_viewport = False
    scene = finish(reading_scene({}))
    for obj in bpy.context.view_layer.objects:
        obj.hide_set(False)
        obj.select_set(
            any(it.name == obj.name and it.role != Role.HELPER for it in scene.tree.nodes)
        )
    options = {"export_apply": True, "use_selection": True, "export_animations": False}
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "out.glb"), **options)
    assert findings(read_level(tmp_path / "out.glb")) == findings(scene) != set()
