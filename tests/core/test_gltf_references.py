"""What nodes say of each other stays true when a glTF file is reflected."""

import json
from copy import deepcopy

import numpy as np
import pytest
from gltf_edits import ACROSS_X, MIRROR, OBLIQUE, edited, run
from gltf_reference import Gltf, assert_shows
from gltf_samples import Sample, cube_sample
from programs import ask_godot4
from shared_data import data_path

from spirit_level.core import read_level

KHR = "KHR_physics_rigid_bodies"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.glb"


def test_a_copys_joint_and_trigger_name_copies(out):
    after = edited("reflect", data_path("small/gltf/joint.gltf"), out, *ACROSS_X, "--duplicate")
    names = [node["name"] for node in after.nodes]
    for end in ("", ".001"):
        hinge, goal = (
            after.nodes[names.index(n + end)]["extensions"][KHR] for n in ("HingeB", "Goal")
        )
        assert names[hinge["joint"]["connectedNode"]] == f"HingeA{end}"
        assert [names[index] for index in goal["trigger"]["nodes"]] == [f"Zone{end}"]


@pytest.mark.parametrize(
    "extensions",
    [
        {"OMI_physics_body": {"trigger": {"nodes": ["N"]}}},
        {"OMI_physics_joint": {"nodeA": "N", "nodeB": "N"}},
        {"OMI_physics_joint": {"connectedNode": "N"}},
        {"OMI_vehicle_body": {"pilotSeat": "N"}},
        {"VRMC_node_constraint": {"constraint": {"aim": {"source": "N"}}}},
        {"MOZ_hubs_components": {"video": {"target": {"__mhc_link_type": "node", "index": "N"}}}},
    ],
)
def test_every_known_reference_follows_a_copy(extensions, tmp_path, out):
    def naming(index):
        return json.loads(json.dumps(extensions).replace('"N"', str(index)))

    sample = cube_sample()
    sample.node("User", extensions=naming(1))
    sample.node("Used")
    after = edited("reflect", sample.write(tmp_path / "in"), out, *ACROSS_X, "--duplicate")
    assert [node.get("extensions") for node in after.nodes] == [naming(1), None, naming(3), None]


def test_lopsided_limits_are_reversed_and_half_a_joint_is_named(tmp_path, out):
    sample = cube_sample()
    hinge = {
        "limits": [{"angularAxes": [1], "min": 0, "max": 2}, {"linearAxes": [1], "max": 3}],
        "drives": [{"type": "angular", "axis": 1, "velocityTarget": 4}],
    }
    sample.root["extensions"] = {KHR: {"physicsJoints": [hinge]}}
    sample.node("Door", extensions={KHR: {"joint": {"joint": 0, "connectedNode": 1}}})
    sample.node("Post")
    source, image = sample.write(tmp_path / "in"), deepcopy(hinge)
    image["limits"][0].update(min=-2, max=0)
    image["drives"][0].update(velocityTarget=-4)
    after = edited("reflect", source, out, *OBLIQUE, "--duplicate")
    joints = after.root["extensions"][KHR]["physicsJoints"]
    assert [joints[n["extensions"][KHR]["joint"]["joint"]] for n in after.nodes[::2]] == [
        hinge,
        image,
    ]
    status, said = run("reflect", source, "-o", out, *OBLIQUE, "--select", "Door")
    assert (status, '"Door" has a physics joint to a node that was not' in said) == (1, True)


@pytest.mark.parametrize("in_scene", [False, True])
def test_a_shape_that_borrows_a_node_is_mirrored(in_scene, tmp_path, out):
    sample = Sample()
    sample.node("Wall", extensions={KHR: {"collider": {"geometry": {"node": 1}}}})
    sample.node("Part", sample.node("Lender", mesh=sample.mesh()), mesh=sample.mesh())
    if not in_scene:
        sample.root["scenes"][0]["nodes"].pop()
    source = sample.write(tmp_path / "in")
    edited("reflect", source, out, *ACROSS_X, "--duplicate")
    (before,) = (c.shape.bounds for c in read_level(source, space="solid").colliders)
    x0, y0, z0, x1, y1, z1 = before
    after = [c.shape.bounds for c in read_level(out, space="solid").colliders]
    assert np.allclose(after, [before, (-x1, y0, z0, -x0, y1, z1)], atol=1e-5)


def single_rooted(**root):
    sample = cube_sample()
    sample.uses("GODOT_single_root")
    sample.node("Level", form="none", **root)
    sample.node("Handle", sample.node("Door", 0, mesh=0), mesh=0)
    return sample


@pytest.mark.parametrize("duplicate", [False, True])
@pytest.mark.parametrize("root", [{}, {"mesh": 0}, {"mesh": 0, "translation": [1, 2, 3]}])
def test_a_single_root_stays_single(root, duplicate, tmp_path, out):
    sample = single_rooted(**root)
    sample.rig("Hero", 0, inside=True)
    before = Gltf(sample.write(tmp_path / "in"))
    after = edited("reflect", before.path, out, *OBLIQUE, *["--duplicate"] * duplicate)
    assert after.root["scenes"] == [{"nodes": [0]}]
    assert_shows(after, before, MIRROR, duplicate=duplicate)


_WRITE_AND_READ = """extends SceneTree
func _init():
	var document = GLTFDocument.new()
	var state = GLTFState.new()
	var found = []
	if FileAccess.file_exists("res://out.glb"):
		document.append_from_file("res://out.glb", state)
		var level = document.generate_scene(state)
		for shape in level.find_children("*", "CollisionShape3D", true, false):
			var at = (level.transform * shape.get_parent().transform * shape.transform).origin
			found.append([at.x, at.y, at.z])
	else:
		var level = Node3D.new()
		var body = StaticBody3D.new()
		var shape = CollisionShape3D.new()
		shape.shape = BoxShape3D.new()
		shape.position = Vector3(1, 0, 0)
		body.position = Vector3(3, 1, 2)
		level.add_child(body)
		body.add_child(shape)
		document.append_from_scene(level, state)
		document.write_to_filesystem(state, "res://in.glb")
	print("RESULT ", JSON.stringify(found))
	quit()
"""


def test_godot_imports_both_halves_of_a_file_that_it_wrote(tmp_path, out):
    ask_godot4(tmp_path, _WRITE_AND_READ)
    assert run("reflect", tmp_path / "in.glb", "-o", out, *ACROSS_X, "--duplicate").status == 0
    assert b"GODOT_single_root" in out.read_bytes()
    assert ask_godot4(tmp_path, _WRITE_AND_READ)[0] == [[4, 1, 2], [-4, 1, 2]]
    assert [c.shape.bounds[0] for c in read_level(out).colliders] == [3.5, -4.5]
