"""Reflect and Repair on glTF files, judged by what a viewer would draw."""

import os
import re

import numpy as np
import pytest
from gltf_edits import ACROSS_X, MIRROR, OBLIQUE, SHARED, edited, run
from gltf_reference import Gltf, all_else, assert_shows, mirror_of, unit
from gltf_samples import LAYOUTS, Sample, furnished, modes, moving_parts, random_scene
from shared_data import data_path

SCENES = int(os.environ.get("GLTF_SCENES", "28"))


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.glb"


@pytest.mark.parametrize("name", SHARED)
def test_real_files_become_their_mirror_image(name, out):
    before = Gltf(data_path(name))
    after = edited("reflect", before.path, out, *OBLIQUE)
    assert_shows(after, before, MIRROR)
    assert after.faults() <= before.faults()
    if "Negative" not in name:  # There, mirrored and plain nodes must stop sharing meshes.
        assert all_else(after) == all_else(before)
        assert len(after.buffers[0]) == len(before.buffers[0])


@pytest.mark.parametrize("name", SHARED)
def test_real_files_are_repaired_with_nothing_moving(name, out):
    before = Gltf(data_path(name))
    after = edited("repair", before.path, out)
    assert_shows(after, before)
    assert not after.faults()
    if not before.faults():
        assert (after.root, after.buffers) == (before.root, before.buffers)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("make", [modes, moving_parts])
def test_every_mode_and_moving_part_in_every_layout(make, layout, tmp_path, out):
    before = Gltf(make(layout).write(tmp_path / "in"))
    after = edited("reflect", before.path, out, *OBLIQUE)
    assert_shows(after, before, MIRROR)
    assert all_else(after) == all_else(before)
    assert not after.faults()


@pytest.mark.parametrize("layout", ["plain", "interleaved", "signed"])
def test_reflecting_back_across_an_axis_restores_every_number(layout, tmp_path, out):
    before = Gltf(moving_parts(layout).write(tmp_path / "in"))
    edited("reflect", before.path, out, *ACROSS_X)
    after = edited("reflect", out, out, *ACROSS_X, "--overwrite")
    assert after.root == before.root
    assert all(
        np.array_equal(after.read(i), before.read(i)) for i in range(len(after.root["accessors"]))
    )


def test_strips_do_not_grow_with_each_reflection(tmp_path, out):
    sample = Sample()
    sample.node("Ribbon", mesh=sample.mesh(mode=5, count=6))
    before = Gltf(sample.write(tmp_path / "in"))
    edited("reflect", before.path, out, *ACROSS_X)
    after = edited("reflect", out, out, *ACROSS_X, "--overwrite")
    indices = before.root["meshes"][0]["primitives"][0]["indices"]
    assert np.array_equal(after.read(indices), before.read(indices))


@pytest.mark.parametrize("duplicate", [False, True])
@pytest.mark.parametrize("name", ["Lift2", "Hero", "HeroSkin", "Ghost", "Forest", "Eye", "Barrel"])
def test_only_the_selection_is_reflected(name, duplicate, tmp_path, out):
    before = Gltf(furnished().write(tmp_path / "in"))
    flags = ["--select", name, *["--duplicate"] * duplicate]
    after = edited("reflect", before.path, out, *OBLIQUE, *flags)
    assert_shows(after, before, MIRROR, before.family(name), duplicate)


def test_copies_are_named_for_the_other_side_and_share_one_mirrored_mesh(tmp_path, out):
    sample = Sample()
    mesh = sample.mesh()
    for name in ("Wall.L", "Rock", "UCX_Rock_A", "Hall"):
        sample.node(name, mesh=mesh)
    flags = "--duplicate", "--select", "*.L", "--select", "*Rock*"
    after = edited("reflect", sample.write(tmp_path / "in"), out, *ACROSS_X, *flags)
    assert after.nodes[:4] == sample.root["nodes"]
    assert {n["name"]: n["mesh"] for n in after.nodes[4:]} == dict.fromkeys(
        ("Wall.R", "Rock.001", "UCX_Rock.001_A"), 1
    )


def test_select_takes_a_scene_and_the_names_that_blender_gives(tmp_path, out):
    sample = Sample()
    sample.node("Crate", mesh=sample.mesh())
    sample.node("Crate", mesh=0)
    sample.add("scenes", {"name": "Cellar"})
    del sample.root["nodes"][sample.node("", mesh=0)]["name"]
    before = Gltf(sample.write(tmp_path / "in"))
    for pattern, moved in (("Crate.001", {1}), ("Cellar", {2}), ("Shape0", {2})):
        after = edited("reflect", before.path, out, *OBLIQUE, "--select", pattern)
        assert_shows(after, before, MIRROR, moved)
    status, said = run("reflect", before.path, "-o", out, *OBLIQUE, "--select", "Attic")
    assert (status, 'is called "Attic"' in said) == (2, True)


def test_scale_handedness_mirrors_by_a_negative_scale_alone(tmp_path, out):
    before = Gltf(furnished().write(tmp_path / "in"))
    after = edited("reflect", before.path, out, *OBLIQUE, "--handedness", "scale")
    assert_shows(after, before, MIRROR)
    assert before.family("Lift0", "Forest") <= after.faults()
    position = before.root["meshes"][0]["primitives"][0]["attributes"]["POSITION"]
    assert np.array_equal(after.read(position), before.read(position))


def test_pose_handedness_mirrors_place_forward_and_up_but_no_shape(tmp_path, out):
    before = Gltf(moving_parts().write(tmp_path / "in"))
    after = edited("reflect", before.path, out, *OBLIQUE, "--handedness", "pose")
    assert after.root["meshes"] == before.root["meshes"]
    for moment in before.moments():
        old, new = before.worlds(0, moment), after.worlds(0, moment)
        for index, node in enumerate(before.nodes):
            if not re.search("Bone|Skin", node["name"]):
                assert np.allclose(new[index], MIRROR @ old[index] * (-1, 1, 1, 1), atol=1e-5)
        for was, now in zip(before.draws(0, moment), after.draws(0, moment), strict=True):
            # The same shape, up to a turn: equal distances, and a volume of the same sign.
            a, b = was.points[1:] - was.points[0], now.points[1:] - now.points[0]
            assert np.allclose(a @ a.T, b @ b.T, atol=1e-3)
            assert np.linalg.det(a[:3]) * np.linalg.det(b[:3]) > 0


def test_a_sampler_and_an_accessor_that_others_use_stay_theirs(tmp_path, out):
    sample = Sample()
    first, second = (sample.node(name, mesh=sample.mesh()) for name in "AB")
    sample.key(first, "translation")
    channels = sample.root["animations"][0]["channels"]
    channels.append({"sampler": 0, "target": {"node": second, "path": "translation"}})
    channels.append({"sampler": 0, "target": {"node": first, "path": "scale"}})
    before = Gltf(sample.write(tmp_path / "in"))
    assert_shows(
        edited("reflect", before.path, out, *OBLIQUE, "--select", "A"), before, MIRROR, {0}
    )


def test_a_child_of_unreflected_keys_is_named(tmp_path, out):
    source = moving_parts().write(tmp_path / "in")
    status, said = run("reflect", source, "-o", out, *OBLIQUE, "--select", "Door0")
    assert status == 1
    assert '"Door0" is the mirror image only at rest' in said


def test_a_zero_scale_is_reflected_with_its_family_and_named_otherwise(tmp_path, out):
    sample = Sample()
    sample.node("Pip", sample.node("Hidden", scale=(0, 0, 0)), mesh=sample.mesh())
    sample.key(0, "scale")
    sample.root["animations"][0]["samplers"][0]["output"] = sample.accessor(
        [[0] * 3, [1] * 3, [2] * 3]
    )
    before = Gltf(sample.write(tmp_path / "in"))
    assert_shows(edited("reflect", before.path, out, *OBLIQUE), before, MIRROR)
    status, said = run("reflect", before.path, "-o", out, *OBLIQUE, "--select", "Pip")
    assert (status, '"Pip" was left alone' in said, Gltf(out).root) == (1, True, before.root)
    status, said = run("repair", before.path, "-o", out)
    assert (status, "has a scale of zero" in said) == (1, True)


def test_lower_levels_of_detail_follow_their_node(tmp_path, out):
    sample = Sample()
    sample.uses("MSFT_lod")
    sample.node(
        "Tree", sample.node("Grove"), mesh=sample.mesh(), extensions={"MSFT_lod": {"ids": [2]}}
    )
    sample.add("nodes", {"name": "Far", "mesh": sample.mesh(), "translation": [1, 2, 3]})
    before = Gltf(sample.write(tmp_path / "in"))
    after = edited("reflect", before.path, out, *OBLIQUE, "--select", "Tree", "--duplicate")
    for file in (before, after):
        shown = file.nodes[0]["children"]
        shown[:] = [file.nodes[index]["extensions"]["MSFT_lod"]["ids"][0] for index in shown]
    assert_shows(after, before, MIRROR, duplicate=True)


def test_physics_meshes_and_motion_are_mirrored(tmp_path, out):
    sample = Sample()
    hull = {"type": "convex", "convex": {"mesh": sample.mesh()}}
    sample.root["extensions"] = {"OMI_physics_shape": {"shapes": [hull]}}
    for name in ("Cart", "Other"):
        motion = {"type": "dynamic", "linearVelocity": [1, 2, 3], "angularVelocity": [1, 2, 3]}
        body = {"collider": {"shape": 0}, "motion": motion}
        sample.node(name, extensions={"OMI_physics_body": body})
    before = Gltf(sample.write(tmp_path / "in"))
    after = edited("reflect", before.path, out, *OBLIQUE, "--select", "Cart")
    motion = after.nodes[0]["extensions"]["OMI_physics_body"]["motion"]
    assert (motion["linearVelocity"], motion["angularVelocity"]) == ([-1, 2, 3], [1, -2, -3])
    for file in (before, after):
        shapes = file.root["extensions"]["OMI_physics_shape"]["shapes"]
        for node in file.nodes:
            shape = shapes[node["extensions"]["OMI_physics_body"]["collider"]["shape"]]
            node["mesh"] = shape["convex"]["mesh"]
    assert_shows(after, before, MIRROR, {0})


def test_a_khronos_collider_is_mirrored_and_an_unknown_extension_is_named(tmp_path, out):
    sample = Sample()
    body = {"collider": {"geometry": {"mesh": sample.mesh()}}, "joint": {"joint": 0}}
    sample.node("Gate", extensions={"KHR_physics_rigid_bodies": body, "ACME_wind": [1, 0, 0]})
    before = Gltf(sample.write(tmp_path / "in"))
    status, said = run("reflect", before.path, "-o", out, *OBLIQUE)
    assert (status, "ACME_wind" in said) == (0, True)
    after = Gltf(out)
    before.nodes[0]["mesh"] = after.nodes[0]["mesh"] = 0
    assert_shows(after, before, MIRROR)


def test_repair_says_which_nodes_stop_sharing_a_mesh(tmp_path, out):
    sample = Sample()
    sample.node("Upright", mesh=sample.mesh())
    sample.node("Leaning", sample.node("Stretched", scale=(1, 2, 3)), mesh=0)
    status, said = run("repair", sample.write(tmp_path / "in"), "-o", out)
    assert (status, 'note: "Leaning" got a copy of its mesh' in said) == (0, True)
    assert not Gltf(out).faults()


def test_repair_parts_mirrored_instances_from_plain_ones(tmp_path, out):
    sample = Sample()
    sample.instancer("Forest", signs=(1, -1, 1))
    before = Gltf(sample.write(tmp_path / "in"))
    after = edited("repair", before.path, out)
    assert_shows(after, before)
    assert (before.faults(), after.faults()) == ({0}, set())


def test_repair_names_a_scale_that_changes_sign(tmp_path, out):
    sample = Sample()
    sample.key(sample.node("Flipper", mesh=sample.mesh()), "scale")
    keys = sample.accessor([[1, 1, 1], [-1, 1, 1], [1, 1, 1]])
    sample.root["animations"][0]["samplers"][0]["output"] = keys
    status, said = run("repair", sample.write(tmp_path / "in"), "-o", out)
    assert (status, '"Flipper" could not be repaired, and is still mirrored' in said) == (1, True)


@pytest.mark.parametrize("seed", range(SCENES))
def test_random_runs_of_edits_are_right_or_name_the_object(seed, tmp_path):
    before, rng = Gltf(random_scene(seed).write(tmp_path / "0")), np.random.default_rng(seed)
    for step in range(1, 4):
        out, name = tmp_path / f"{step}.glb", f"N{rng.integers(7)}"
        selection = ["--select", name] * (rng.random() < 0.5)
        moved = before.family(name) if selection else set(range(len(before.nodes)))
        if rng.random() < 0.4:
            _, said = run("repair", before.path, "-o", out, *selection)
            after = Gltf(out)
            assert_shows(after, before)
            assert not [i for i in after.faults() & moved if not is_named(after, i, said)], said
        else:
            normal, duplicate = unit(rng.normal(size=3)), step == 3 and rng.random() < 0.6
            flags = ["--normal", *normal, "--point", 1, 2, 3, *["--duplicate"] * duplicate]
            status, said = run("reflect", before.path, "-o", out, *selection, *flags)
            after = Gltf(out)
            if status:
                assert "only at rest" in said
                before.moments = lambda: [None]
            assert_shows(after, before, mirror_of(normal, (1, 2, 3)), moved, duplicate)
            worlds = after.worlds()
            assert duplicate or all(
                np.linalg.det(worlds[i]) > 0 for i in moved if "skin" not in after.nodes[i]
            )
        before = after


def is_named(file, index, said):
    name = file.nodes[index]["name"]
    return any(f'"{name}"' in line for line in said.splitlines() if line.startswith("warning"))
