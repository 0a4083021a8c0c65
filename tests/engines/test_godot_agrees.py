"""The reader of Godot's scenes, with real Godot 4 as its judge."""

import os
import shutil
from collections import Counter
from random import Random

import numpy as np
import pytest
from editor_files import SQUARE, body, node, tscn
from godot_judge import differences, judged
from godot_samples import SHAPES, Text, seeded_project, transform
from programs import ask_godot4
from scipy.spatial.transform import Rotation
from shared_data import data_path

from spirit_level.core import read_level
from spirit_level.core.formats.project import Project


def test_seeded_scenes_are_read_as_godot_loads_them(tmp_path):
    names = seeded_project(tmp_path, 200, int(os.environ.get("SEED", 0)))
    project = Project()
    levels = {name: read_level(tmp_path / name, project=project) for name in names}
    answers, _ = judged(tmp_path, names, imports=True)
    assert sum(len(answer["shapes"]) for answer in answers.values()) > 2000
    for name, level in levels.items():
        assert (level.unread, level.problems, level.warnings) == ([], [], []), name
        assert differences(level, answers[name]) == [], name


def test_rays_hit_the_faces_that_godot_has(tmp_path):
    """Bounds do not show how a height map is cut into triangles, or which way they face."""
    shapes = ("Box", "ConvexPolygon", "ConcavePolygon", "HeightMap")
    names, rng = seeded_project(tmp_path, 12, 1, ("grid", "body"), shapes), Random(1)
    for path in tmp_path.glob("level*"):  # A rigid body would lose its scale in the first step.
        path.write_text(path.read_text().replace("RigidBody3D", "StaticBody3D"))
    levels = {name: read_level(tmp_path / name) for name in names}
    rays = {name: [] for name in names}
    for name, level in levels.items():
        for collider in level.colliders:
            box = np.reshape(collider.shape.bounds, (2, 3))
            aim = np.array([rng.uniform(*ends) for ends in box.T])
            way = 200 * Rotation.from_rotvec([rng.uniform(-3, 3) for _ in "xyz"]).apply((1, 0, 0))
            rays[name].append([(aim + way).tolist(), (aim - way).tolist()])
    answers, _ = judged(tmp_path, names, rays)
    agreed = Counter()
    for name, level in levels.items():
        bodies = [
            it for it in level.colliders if it.physics.layer_bits and it.physics.kind != "area"
        ]
        for (start, end), theirs in zip(rays[name], answers[name]["hits"], strict=True):
            way = tuple(np.subtract(end, start).tolist())
            hits = [hit for it in bodies if (hit := it.shape.ray(tuple(start), way))]
            ours = min(hits, default=None)
            if ours and not ours.is_back:
                agreed[bool(theirs) and np.allclose(ours.point, theirs, 0, 0.005)] += 1
    assert agreed[True] > 50
    assert agreed[False] == 0


_SAVE_MESHES = """
extends SceneTree

func _initialize():
    var top = Node3D.new()
    for flags in [0, Mesh.ARRAY_FLAG_COMPRESS_ATTRIBUTES]:
        for source in [TorusMesh.new(), PrismMesh.new()]:
            var it = MeshInstance3D.new()
            it.mesh = ArrayMesh.new()
            var tool = SurfaceTool.new()
            tool.create_from(source, 0)
            tool.commit(it.mesh, flags)
            tool.deindex()
            tool.commit(it.mesh, flags)
            it.mesh.surface_set_material(1, StandardMaterial3D.new())
            it.position.x = top.get_child_count()
            top.add_child(it, true)
            it.owner = top
    var packed = PackedScene.new()
    packed.pack(top)
    ResourceSaver.save(packed, "res://meshes.tscn")
    top.free()
    print("RESULT 1")
    quit()
"""


def test_array_meshes_that_godot_saves_are_read(tmp_path):
    ask_godot4(tmp_path, _SAVE_MESHES)
    level = read_level(tmp_path / "meshes.tscn")
    answer = judged(tmp_path, ["meshes.tscn"])[0]["meshes.tscn"]
    assert (len(answer["meshes"]), differences(level, answer), level.unread) == (4, [], [])
    for drawn in level.tree.nodes[1:]:
        slots = drawn.drawing.mesh.triangles.slots
        assert slots.count(0) == slots.count(1) > 0
        assert len(set(drawn.drawing.materials)) == 2


_EXPORT = """
extends SceneTree

func _initialize():
    for file in OS.get_cmdline_user_args():
        var document = GLTFDocument.new()
        var state = GLTFState.new()
        document.append_from_scene(load("res://" + file).instantiate(), state)
        document.write_to_filesystem(state, "res://" + file + ".glb")
    print("RESULT 1")
    quit()
"""


def test_models_that_godot_exports_keep_their_bodies(tmp_path):
    names = seeded_project(tmp_path, 4, 3, ("body", "instance"), SHAPES[:6])
    ask_godot4(tmp_path, _EXPORT, *names)
    text = Text()
    text.node("Level", "Node3D")
    for number, name in enumerate(names):
        text.node(f"Model{number}", scene=f"{name}.glb", transform=transform(origin=(1, 2, 3)))
    level = read_level(text.save(tmp_path / "models.tscn"))
    answer = judged(tmp_path, ["models.tscn"], imports=True)[0]["models.tscn"]
    assert len(answer["shapes"]) > 40
    assert (differences(level, answer), level.unread) == ([], [])


_SHAPES_AFTER_A_STEP = """
extends SceneTree

func _initialize():
    await process_frame
    var found = {}
    for file in OS.get_cmdline_user_args():
        var top = load("res://" + file).instantiate()
        root.add_child(top)
        for step in 3:
            await physics_frame
        found[file] = {}
        for it in top.find_children("*", "CollisionShape2D", true, false):
            var body = it.get_parent()
            if body is PhysicsBody2D and PhysicsServer2D.body_get_space(body.get_rid()).is_valid():
                var at = PhysicsServer2D.body_get_state(body.get_rid(), 0) * it.transform
                var box = at * it.shape.get_rect()
                found[file][str(top.get_path_to(it))] = [
                    box.position.x, box.position.y, box.end.x, box.end.y
                ]
        top.free()
    print("RESULT ", JSON.stringify(found))
    quit()
"""


def test_2d_bodies_are_where_godots_physics_has_them(tmp_path):
    for path in data_path("small/renamed-node").iterdir():
        shutil.copyfile(path, tmp_path / path.name)
    floating = {"gravity_scale": 0, "collision_layer": 0, "collision_mask": 0}
    repeated = {"repeat_size": "Vector2(64, 0)", "scroll_scale": "Vector2(0.5, 2)"}
    tscn(
        tmp_path,
        SQUARE,
        node("/Level", "Node2D"),
        node("Far", "Parallax2D", scroll_offset="Vector2(100, 8)"),
        body("Far/Hill"),
        node("Tiled", "Parallax2D", scroll_offset="Vector2(100, 8)", **repeated),
        body("Tiled/Hill"),
        body("Big", "RigidBody2D", scale="Vector2(3, 3)", rotation=0.5, **floating),
        node("Group", "Node2D", scale="Vector2(-2, 1)", position="Vector2(300, 0)"),
        node("Group/Flipped", "RigidBody2D", **floating),
        node(
            "Group/Flipped/Shape",
            "CollisionShape2D",
            shape="SubResource(1)",
            position="Vector2(5, 7)",
        ),
        body("Frozen", "RigidBody2D", scale="Vector2(3, 3)", freeze="true"),
        body("Off", process_mode=4),
        node("Paused", "Node", process_mode=4),
        body("Paused/Wall"),
        body("Paused/Always", process_mode=3),
        body("Paused/Kept", disable_mode=2),
        body("Paused/Stilled", "CharacterBody2D", disable_mode=1),
        file="rows.tscn",
    )
    answers, _ = ask_godot4(tmp_path, _SHAPES_AFTER_A_STEP, "level.tscn", "rows.tscn")
    assert answers["level.tscn"]["Room/Stuff/Crate/Shape"] == [590, -10, 610, 10]
    assert len(answers["rows.tscn"]) == 8
    for name, answer in answers.items():
        ours = {it.name: it.shape.bounds for it in read_level(tmp_path / name).colliders}
        assert ours == {path: pytest.approx(box, abs=0.01) for path, box in answer.items()}


def test_an_arena_from_blender_is_read_as_godot_imports_it(tmp_path):
    bpy = pytest.importorskip("bpy")
    bpy.ops.wm.read_factory_settings(use_empty=True)
    add, rng = bpy.ops.mesh, Random(2)
    suffixes = ("-col", "-convcol", "-colonly", "-convcolonly", ":col", "@col", "%col", "/col")
    for number, suffix in enumerate((*suffixes, "-rigid", "-noimp", "-navmesh", "$col x", "") * 2):
        rng.choice([add.primitive_cube_add, add.primitive_monkey_add, add.primitive_cone_add])(
            location=[rng.uniform(-9, 9) for _ in "xyz"], rotation=(0, 0.3, rng.random())
        )
        piece = bpy.context.object
        piece.name, piece.scale = f"Piece {number % 13}{suffix}", (1, 2, rng.choice([0.5, -1]))
        if number % 3 == 0:
            piece.parent = bpy.data.objects[0] if bpy.data.objects[0] != piece else None
    bpy.ops.object.armature_add(location=(1, 2, 3))
    rig = bpy.context.object
    add.primitive_cube_add()
    held = bpy.context.object
    held.name, held.parent, held.parent_type, held.parent_bone = "Axe-col", rig, "BONE", "Bone"
    add.primitive_cube_add()
    skinned = bpy.context.object
    skinned.parent, skinned.modifiers.new("Rig", "ARMATURE").object = rig, rig
    skinned.vertex_groups.new(name="Bone").add(range(8), 1, "ADD")
    bpy.ops.object.empty_add(location=(1, 2, 3))
    bpy.context.object.name = "Spawn.001"
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "arena.glb"))
    text = Text()
    text.node("Level", "Node3D")
    text.node("Arena", scene="arena.glb", transform=transform(np.diag([2, 2, 2]), (1, 0, 0)))
    text.save(tmp_path / "level.tscn")
    answer = judged(tmp_path, ["level.tscn"], imports=True)[0]["level.tscn"]
    level = read_level(tmp_path / "level.tscn")
    assert len(answer["shapes"]) > 18
    assert (differences(level, answer), level.unread, level.warnings) == ([], [], [])
    assert {node.name for node in level.tree.nodes} >= answer["nodes"].keys() - {"."}
    (spawn,) = (node for node in level.tree.nodes if node.role == "spawn")
    assert (spawn.name, spawn.position) == ("Arena/Spawn_001", pytest.approx((3, 6, -4)))
