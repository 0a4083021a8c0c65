"""glTF read as a scene with no Blender, judged by a viewer that was written from the format."""

import json

import numpy as np
import pytest
import shapely
from gltf_edits import SHARED
from gltf_reference import Gltf
from gltf_samples import LAYOUTS, Sample, cube_sample, modes, moving_parts, random_scene
from scipy.spatial import KDTree
from shared_data import data_path

from spirit_level.core import read_level
from spirit_level.core.check.run import check_scene, flag_scene
from spirit_level.core.errors import ParseError
from spirit_level.core.flat.shapes import Polygon, Rect, body_of, parts_of
from spirit_level.core.formats.gltf.reader import read_gltf_scenes
from spirit_level.core.formats.options import ReadOptions
from spirit_level.core.scene.node import Role

KHR, OMI = "KHR_physics_rigid_bodies", "OMI_physics_body"
LEVEL = [0, 0, 0, 1]


def small(name):
    return read_level(data_path(f"small/gltf/{name}.gltf"))


def pairs(scene):
    return [f.objects for f in flag_scene(scene).findings if f.code == "overlap"]


def bounds(scene):
    return {collider.label: collider.shape.bounds for collider in scene.colliders}


def assert_draws(scene, file):
    """The same triangles: each face's middle, and the way that it faces."""

    def faces(points, corners):
        a, b, c = (points[corners[:, i]] for i in range(3))
        return np.c_[(a + b + c) / 3, np.cross(b - a, c - a)]

    expected = np.vstack([faces(draw.points, draw.faces) for draw in file.draws()])
    found = []
    for node in (node for node in scene.tree.nodes if node.drawing):
        world, triangles = np.array(node.world), node.drawing.mesh.triangles
        corners = np.reshape(triangles.corners, (-1, 3)).astype(int)
        points = np.array(triangles.points) @ world[:3, :3].T + world[:3, 3]
        found.append(faces(points, corners[:, :: int(np.sign(np.linalg.det(world)))]))
    found = np.vstack(found)
    assert len(found) == len(expected)
    if len(found):
        assert KDTree(found).query(expected)[0].max() < 1e-4 * max(1, np.abs(expected).max())


@pytest.mark.parametrize("name", [name for name in SHARED if "trees" not in name])
def test_real_files_are_read_as_they_are_drawn(name):
    assert_draws(read_level(data_path(name), space="solid"), Gltf(data_path(name)))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_modes_morphs_skins_and_instances_are_at_their_default_pose(layout, tmp_path):
    for sample in (modes(layout), moving_parts(layout), random_scene(LAYOUTS.index(layout))):
        path = sample.write(tmp_path / "in")
        assert_draws(read_level(path, space="solid"), Gltf(path))


def test_shear_is_kept():
    report = check_scene(read_level(data_path("scenes/terrain_trees.glb")))
    assert sum(finding.code == "sheared" for finding in report.findings) == 54


@pytest.mark.parametrize("name", ["orphan", "lod"])
def test_what_no_scene_shows_does_not_collide(name):
    assert bounds(small(name)) == {"A-col": (2.5, -0.5, -0.5, 3.5, 0.5, 0.5)}


@pytest.mark.parametrize("name", ["basisu", "vis"])
def test_extensions_that_do_not_concern_shapes_are_no_obstacle(name):
    scene = small(name)
    assert pairs(scene) == [("A-col", "B-col")]
    assert [node.drawing.is_shown for node in scene.tree.nodes] == [True, name != "vis"]


def test_instances_are_under_their_nodes_name():
    scene, file = small("inst"), Gltf(data_path("small/gltf/inst.gltf"))
    assert list(bounds(scene)) == [f"A-col > #{number}" for number in (1, 2, 3)]
    expected = [(*draw.points.min(0), *draw.points.max(0)) for draw in file.draws()]
    assert np.allclose(list(bounds(scene).values()), expected)


def test_physics_shapes_need_no_mark():
    assert pairs(small("khrphys")) == [("Door", "Post")]
    assert pairs(small("joint")) == []  # The same two, with a hinge between them.
    roles = {node.name: node.role for node in small("joint").tree.nodes if node.colliders}
    assert roles == {"Post": Role.SCENERY, "Door": Role.MOVING, "Zone": Role.AREA}


@pytest.mark.parametrize(
    ("name", "shape", "half"),
    [
        (KHR, {"type": "sphere", "sphere": {"radius": 2}}, (2, 2, 2)),
        (KHR, {"type": "capsule", "capsule": {}}, (0.25, 0.5, 0.25)),
        (KHR, {"type": "cylinder", "cylinder": {"height": 3, "radiusTop": 1}}, (1, 1.5, 1)),
        (KHR, {"type": "plane", "plane": {"sizeX": 4, "sizeZ": 6}}, (2, 0, 3)),
        (OMI, {"type": "box", "box": {"size": [1, 2, 3]}}, (0.5, 1, 1.5)),
        (OMI, {"type": "capsule", "capsule": {"radius": 0.5, "height": 3}}, (0.5, 1.5, 0.5)),
        (OMI, {"type": "capsule", "capsule": {"radiusTop": 0.5, "height": 3}}, (0.5, 2, 0.5)),
        (OMI, {"type": "convex", "convex": {"mesh": 0}}, (0.5, 0.5, 0.5)),
        (OMI, {"type": "trimesh", "mesh": 0.0}, (0.5, 0.5, 0.5)),
    ],
)
def test_each_physics_shape_has_its_size(name, shape, half, tmp_path):
    sample = cube_sample()
    shapes = "KHR_implicit_shapes" if name == KHR else "OMI_physics_shape"
    sample.root["extensions"] = {shapes: {"shapes": [shape]}}
    use = {"geometry": {"shape": 0}} if name == KHR else {"shape": 0}
    sample.node("It", form="none", translation=[1, 2, 3], extensions={name: {"collider": use}})
    sample.node(
        "Lost", extensions={name: {"collider": json.loads(json.dumps(use).replace("0", "7"))}}
    )
    scene = read_level(sample.write(tmp_path / "in"), space="solid")
    assert np.allclose(
        bounds(scene)["It"], [*np.subtract((1, 2, 3), half), *np.add((1, 2, 3), half)]
    )
    assert [(it.code, it.objects) for it in scene.problems] == [("bad_collider", ("Lost",))]


def test_collision_filters_excuse_pairs(tmp_path):
    sample = cube_sample()
    filters = [
        {"collisionSystems": ["a"], "notCollideWithSystems": ["b"]},
        {"collisionSystems": ["b"]},
    ]
    sample.root["extensions"] = {KHR: {"collisionFilters": filters}}
    for name, choice in (("A", {"collisionFilter": 0}), ("B", {"collisionFilter": 1}), ("C", {})):
        body = {"collider": {"geometry": {"mesh": 0}, **choice}}
        sample.node(name, form="none", extensions={KHR: body})
    assert pairs(read_level(sample.write(tmp_path / "in"))) == [("A", "C"), ("B", "C")]


def test_names_say_what_things_are(tmp_path):
    sample = cube_sample()
    crate = sample.node("Crate", mesh=0, extras={"spirit_level_ignore": "stuck, flicker"})
    sample.node("Hull-convcolonly", crate, mesh=0)
    sample.node("UCX_Crate_00", mesh=0)
    sample.node("Ball-rigid", mesh=0)
    sample.node("Fence", sample.node("WallsCollisions"), mesh=0)
    sample.node("Spare-col", sample.node("Kit-noimp"), mesh=0)
    sample.node("PlayerStart", sample.node("Spawns"))
    path = sample.write(tmp_path / "in")
    nodes = {node.name: node for node in read_level(path).tree.nodes}
    assert {c.name: c.body for node in nodes.values() for c in node.colliders} == {
        "Hull-convcolonly": "Crate",
        "UCX_Crate_00": "Crate",
        "Ball-rigid": "Ball-rigid",
        "Fence": "Fence",
    }
    assert {name: node.role for name, node in nodes.items() if node.role != Role.SCENERY} == {
        "Ball-rigid": Role.MOVING,
        "Kit-noimp": Role.HELPER,
        "Spare-col": Role.HELPER,
        "PlayerStart": Role.SPAWN,
    }
    shown = [name for name, node in nodes.items() if node.drawing and node.drawing.is_shown]
    assert (shown, nodes["Crate"].ignored) == (
        ["Crate", "Ball-rigid", "Spare-col"],
        {"stuck", "flicker"},
    )
    assert len(read_level(path, colliders="all").colliders) == 6
    assert not read_level(path, colliders="physics").colliders


def test_a_copy_is_a_duplicate_unless_its_author_made_it_differ(tmp_path):
    sample = cube_sample()
    twin = sample.add("meshes", sample.root["meshes"][0] | {"name": "Other"})
    for name, fields in (("A", {}), ("B", {"mesh": twin}), ("C", {"extras": {"loot": 3}})):
        sample.node(name, form="none", **({"mesh": 0} | fields))
    findings = check_scene(read_level(sample.write(tmp_path / "in"))).findings
    assert [set(it.objects) for it in findings if it.code == "duplicate"] == [{"A", "B"}]


def test_compressed_meshes_are_unread_within_their_bounds(tmp_path):
    sample = cube_sample()
    positions = {
        "componentType": 5126,
        "type": "VEC3",
        "count": 8,
        "min": [-1, 0, -1],
        "max": [1, 2, 1],
    }
    draco = {"KHR_draco_mesh_compression": {"bufferView": 0, "attributes": {"POSITION": 0}}}
    packed = sample.mesh(
        {"attributes": {"POSITION": sample.add("accessors", positions)}, "extensions": draco}
    )
    for name, mesh, x in (("A-col", packed, 0), ("B-col", packed, 5), ("C-col", 0, 9)):
        sample.node(name, form="none", mesh=mesh, translation=[x, 0, 0])
    scene = read_level(sample.write(tmp_path / "in"))
    (unread,) = scene.unread
    assert (unread.name, unread.bounds, list(bounds(scene))) == (
        "A-col",
        (-1, 0, -1, 6, 2, 1),
        ["C-col"],
    )
    assert "draco" in unread.reason and "B-col" in unread.reason


def test_each_scene_is_read_alone(tmp_path):
    sample = cube_sample()
    sample.node("A-col", form="none", mesh=0)
    sample.add("scenes", {"name": "Cellar"})
    sample.node("A-col", form="none", mesh=0)
    sample.root["scene"] = 1
    path = sample.write(tmp_path / "in")
    scenes = read_gltf_scenes(path, ReadOptions())
    assert [list(bounds(scene)) for scene in scenes] == [["A-col.001"], ["A-col"]]
    assert [it.name for it in read_level(path).unread] == ["Scene 0"]


@pytest.mark.parametrize(("plane", "axes"), [("XY", (0, 1)), ("XZ", (0, 2)), ("YZ", (1, 2))])
def test_outlines_are_silhouettes_in_blenders_axes(plane, axes, tmp_path):
    sample = Sample(seed=4)
    for number in range(6):
        sample.node(f"N{number}-col", scale=(1, -2, 3), mesh=sample.mesh(count=12 * (number + 1)))
    path = sample.write(tmp_path / "in")
    for collider, draw in zip(
        read_level(path, plane=plane).colliders, Gltf(path).draws(), strict=True
    ):
        seen = (draw.points[:, (0, 2, 1)] * (1, -1, 1))[:, axes]
        expected = shapely.union_all([shapely.Polygon(seen[face]) for face in draw.faces])
        parts = [
            shapely.Polygon(it.points, it.holes)
            if isinstance(it, Polygon)
            else shapely.Polygon(body_of(it).hull)
            for it in parts_of(collider.shape)
            if isinstance(it, Polygon | Rect)
        ]
        assert shapely.union_all(parts).symmetric_difference(expected).area < 1e-4


def test_a_flat_level_is_checked_on_its_plane_and_one_with_depth_in_3d(tmp_path):
    sample = cube_sample()
    for x in range(3):
        sample.node(f"T{x}-col", scale=(1, 1, 1e-3), mesh=0, translation=[x, x, 0], rotation=LEVEL)
    scene = read_level(sample.write(tmp_path / "side"))
    assert (scene.is_solid, scene.plane, bounds(scene)["T2-col"]) == (
        False,
        (0, 2),
        (1.5, 1.5, 2.5, 2.5),
    )
    sample = cube_sample()
    sample.node("Floor-col", scale=(30, 1, 30), mesh=0, translation=[0, -0.5, 0], rotation=LEVEL)
    for x in range(10):
        sample.node(f"Crate{x}-col", form="none", mesh=0, translation=[x, 0.5, 0])
    scene = read_level(sample.write(tmp_path / "deep"))
    assert (scene.is_solid, pairs(scene)) == (True, [])


def test_a_pointer_of_git_lfs_says_so(tmp_path):
    (path := tmp_path / "level.glb").write_text("version https://git-lfs.github.com/spec/v1\n")
    with pytest.raises(ParseError, match="git lfs pull"):
        read_level(path)
