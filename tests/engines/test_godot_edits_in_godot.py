"""Real Godot 4 finds everything in its right place after Repair and Reflect of its scenes."""

import os
import re
import shutil
from random import Random

import bpy
import numpy as np
import pytest
from godot_edits import (
    complaints,
    edited_scene,
    looks,
    mirror_about,
    moving_scene,
    seeded_flat_scenes,
    tiled_scene,
)
from godot_judge import judged
from godot_samples import Text, call, seeded_project, transform
from scipy.spatial import KDTree
from shared_data import data_path

SCENES = int(os.environ.get("GODOT_EDIT_SCENES", "6"))
ACROSS_X = ("--normal", 1, 0, 0, "--point", 1.5, 0, 0)
OBLIQUE = (2, 1, -1), (1, 0.5, 0)
JOLT = 'config_version=5\n[physics]\n3d/physics_engine="Jolt Physics"\n'
REAL = {
    "ik": ["fps/fps_example.tscn"],
    "kenney-platformer": ["scenes/main.tscn"],
    "kinematic-character": ["level.tscn"],
}


def plane_flags(normal, point):
    return "--normal", *normal, "--point", *point


def boxes(answer, kind, mirrored=False):
    """By path. Godot splits a polygon in its own way, and names some bodies at random."""
    found = {}
    for it in (it for it in answer[kind] if it["bounds"]):
        x0, y0, z0, x1, y1, z1 = it["bounds"]
        box = np.array([3 - x1, y0, z0, 3 - x0, y1, z1] if mirrored else it["bounds"])
        known = found.get(it["path"], box)
        found[it["path"]] = np.r_[np.minimum(known, box)[:3], np.maximum(known, box)[3:]]
    return list(found.values())


def assert_same(found, expected, tolerance, what):
    assert len(found) == len(expected), what
    if len(expected):
        for a, b in ((found, expected), (expected, found)):
            assert KDTree(a).query(b, p=np.inf)[0].max() < tolerance, what


def faults(answer):
    """The paths of the shapes that are mirrored, and of those that are stretched or sheared."""
    mirrored, deformed = set(), set()
    for path in {shape["path"].split(" (")[0] for shape in answer["shapes"]}:
        axes = np.array(answer["nodes"][path][:3])
        sizes = np.linalg.svd(axes)[1]
        mirrored |= {path} if np.linalg.det(axes) < 0 else set()
        deformed |= {path} if sizes[0] > 1.003 * sizes[2] else set()
    return mirrored, deformed


def check_3d(project, names):
    edits = {
        name: [
            edited_scene("repair", project / name, "repaired_"),
            edited_scene("reflect", project / name, "image_", *ACROSS_X),
            edited_scene("reflect", project / name, "both_", *ACROSS_X, "--duplicate"),
        ]
        for name in names
    }
    files = {it: str(it.relative_to(project)) for own in edits.values() for it, _ in own}
    before, old_log = judged(project, names, imports=True)
    after, new_log = judged(project, list(files.values()))
    assert complaints(new_log) <= complaints(old_log)
    for name, own in edits.items():
        (fixed, left), (image, kept), (both, _) = ((after[files[it]], said) for it, said in own)
        for kind in ("shapes", "meshes"):
            plain, mirrored = boxes(before[name], kind), boxes(before[name], kind, True)
            assert_same(boxes(fixed, kind), plain, 2e-3, (name, "repair", kind))
            assert_same(boxes(image, kind), mirrored, 2e-3, (name, "reflect", kind))
            assert_same(boxes(both, kind), plain + mirrored, 2e-3, (name, "duplicate", kind))
        assert set.union(*faults(fixed)) <= left, name
        assert faults(image)[0] <= kept, name
        assert edited_scene("repair", own[0][0], "again_")[0].read_bytes() == own[0][0].read_bytes()
    return before, after


def test_seeded_scenes_in_3d(tmp_path):
    names, text = seeded_project(tmp_path, SCENES), Text()
    text.node("Level", "Node3D")
    for kind in ("Sphere", "Cylinder", "Torus"):  # With an odd count, only one flip fits each.
        count = {"radial_segments" if kind == "Sphere" else "sides": 5}
        text.node(kind, f"CSG{kind}3D", use_collision="true", **count)
    before, after = check_3d(tmp_path, [*names, text.save(tmp_path / "odd.tscn").name])
    had = sum(len(set.union(*faults(it))) for it in before.values())
    has = sum(len(set.union(*faults(after[f"repaired_{name}"]))) for name in before)
    print(f"{had} distorted shapes, of which {has} are left and named")
    assert has < had / 2


@pytest.mark.skipif(SCENES < 100, reason="Godot takes minutes to import them")
@pytest.mark.parametrize("name", REAL)
def test_real_scenes_in_3d(name, tmp_path):
    project = shutil.copytree(
        data_path(f"projects/{name}"), tmp_path / name, copy_function=shutil.copyfile
    )
    if name == "ik":  # The data lacks this model, whose nodes the scene changes.
        model, scene = Text(), project / REAL[name][0]
        for path in (
            "Bot",
            "Armature",
            "Armature/Skeleton3D",
            "Armature/Skeleton3D/godot_battle_bot",
        ):
            model.node(path, "Node3D")
        model.save(project / "bot.tscn")
        scene.write_text(
            re.sub(
                r'uid="\S+" path="\S+/godot_battle_bot.dae"',
                'path="res://bot.tscn"',
                scene.read_text(),
            )
        )
    before, after = check_3d(project, REAL[name])
    if name == "ik":
        assert len(faults(before["fps/fps_example.tscn"])[1]) == 19
        assert faults(after["fps/repaired_fps_example.tscn"]) == (set(), set())


def test_an_arena_from_blender(tmp_path):
    """Its instance is stretched and mirrored, and its bodies are those that the import makes."""
    bpy.ops.wm.read_homefile(use_empty=True)
    for x, name in enumerate(("Floor-col", "Rock-convcol", "Fence-colonly", "Ball-rigid", "Flag")):
        bpy.ops.mesh.primitive_cone_add(vertices=3, location=(3 * x, 1, 2), rotation=(0, 0, x))
        bpy.context.object.name, bpy.context.object.scale = name, (1, 1 + x % 2, 1)
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "arena.glb"))
    text = Text()
    text.node("Level", "Node3D")
    text.node("Plain", scene="arena.glb")
    text.node("Wide", scene="arena.glb", transform=transform(np.diag([-2, 1, 3]), (0, 9, 0)))
    before, after = check_3d(tmp_path, [text.save(tmp_path / "level.tscn").name])
    assert len(before["level.tscn"]["shapes"]) == 8
    assert faults(after["repaired_level.tscn"]) == (set(), set())
    assert not faults(after["both_level.tscn"])[0] - faults(before["level.tscn"])[0]


def round_shapes(folder):
    """Each under the most that it can take exactly."""
    text, heights = Text(), call("PackedFloat32Array", np.sin(np.arange(20) ** 2))
    text.node("Level", "Node3D")
    for z, (kind, values, scale) in enumerate(
        [
            ("Sphere", {}, (-2, 2, 2)),
            ("Capsule", {"radius": 0.3}, (2, -2, 2)),
            ("Cylinder", {}, (-2, 3, 2)),
            ("HeightMap", {"map_width": 4, "map_depth": 5, "map_data": heights}, (2, 3, 2)),
            ("HeightMap", {"map_width": 5, "map_depth": 4, "map_data": heights}, (-1, 1, 1)),
        ]
    ):
        body = text.node(
            f"B{z}", "StaticBody3D", transform=transform(np.diag(scale), (0, 0, 9 * z))
        )
        text.node(f"{body}/S", "CollisionShape3D", shape=text.resource(f"{kind}Shape3D", **values))
    return text.save(folder / "round.tscn").name


def test_rays_hit_the_same_points_on_both_engines(tmp_path):
    """A scene as it was counts only on Godot's own engine, since Jolt gets a stretch wrong."""
    parts, shapes = (*["body"] * 5, "instance"), ("Box", "ConvexPolygon", "ConcavePolygon")
    names = [*seeded_project(tmp_path, SCENES, 1, parts, shapes), round_shapes(tmp_path)]
    for file in tmp_path.glob("*.tscn"):  # Godot resets the scale of one that was not repaired.
        file.write_text(file.read_text().replace("RigidBody3D", "StaticBody3D"))
    rng, mirror, rays, edited = Random(0), mirror_about(*OBLIQUE), {}, {}
    for name, answer in judged(tmp_path, names)[0].items():
        targets = [(box[:3] + box[3:]) / 2 for box in boxes(answer, "shapes")] * 6
        targets = [at + [rng.uniform(-0.4, 0.4) for _ in range(3)] for at in targets]
        ways = np.array([[rng.gauss(0, 40) for _ in range(3)] for _ in targets])
        if name == "round.tscn":
            ways = ways * (0.01, 0, 0.01) + (0, 6, 0)  # Only Jolt hits a height map from below.
        own = np.array([(at + way, at - way) for at, way in zip(targets, ways, strict=True)])
        fixed, left = edited_scene("repair", tmp_path / name, "repaired_")
        image, _ = edited_scene("reflect", fixed, "image_", *plane_flags(*OBLIQUE))
        rays |= {name: own.tolist(), fixed.name: own.tolist(), image.name: mirror(own).tolist()}
        edited[name] = fixed.name, image.name, left
    answers = [judged(tmp_path, list(rays), rays)[0]]
    (tmp_path / "project.godot").write_text(JOLT)
    exact = [it for own in edited.values() if not own[2] for it in own[:2]]
    answers.append(judged(tmp_path, exact, rays)[0])
    misses = []
    for name, (fixed, image, _) in edited.items():
        for answer in (it for it in answers if fixed in it):
            hits = answers[0][name]["hits"], answer[fixed]["hits"], answer[image]["hits"]
            for was, now, seen in zip(*hits, strict=True):
                if was and now and seen:
                    misses.append(np.abs([now, mirror(np.array(seen))] - np.array(was)).max())
                else:
                    misses.append(np.inf if was or now or seen else 0)
    off = sum(miss > 5e-3 for miss in misses)
    print(f"{off} of {len(misses)} rays differ; {len(exact) // 2} scenes on Jolt")
    assert "repaired_round.tscn" in exact and len(exact) > 2
    assert off <= len(misses) / 1000


def assert_looks(found, expected, mirror, name, tolerance):
    for now, was in zip(found, expected, strict=True):
        assert now.keys() == was.keys()
        for path, node in was.items():
            points = mirror(np.array(node["points"])) if node["points"] else []
            assert_same(now[path]["points"], points, tolerance, (name, path))


def is_physics(node):
    return node["class"].startswith("Collision") or node["class"].endswith(("Body2D", "Area2D"))


def check_2d(project, sources):
    normal, point = (1, 0, 0), (40, 0, 0)
    edits = [
        (
            it,
            edited_scene("repair", it, "repaired_"),
            edited_scene("reflect", it, "image_", *plane_flags(normal, point)),
        )
        for it in sources
    ]
    before, old_log = looks(project, [it.name for it in sources])
    after, new_log = looks(project, [it.name for _, *own in edits for it, _ in own])
    assert complaints(new_log) <= complaints(old_log)
    for source, (fixed, left), (image, kept) in edits:
        was = before[source.name]
        assert_looks(after[fixed.name], was, lambda points: points, fixed.name, 0.01)
        assert_looks(after[image.name], was, mirror_about(normal, point), image.name, 0.01)
        for path, node in after[fixed.name][0].items():
            sizes = np.linalg.svd(node["axes"])[1]
            is_sound = node["determinant"] > 0 and sizes[0] < 1.003 * sizes[1]
            assert is_sound or path in left or not is_physics(node), (fixed.name, path)
            assert np.allclose(node["reach"], was[0][path]["reach"], 1e-4)
        for path, node in after[image.name][0].items():
            is_handed = is_physics(node) or node["class"] in ("Label", "TileMapLayer")
            assert node["determinant"] > 0 or not is_handed or path in kept, (image.name, path)
        assert edited_scene("repair", fixed, "again_")[0].read_bytes() == fixed.read_bytes()


def test_seeded_scenes_in_2d(tmp_path):
    check_2d(tmp_path, [*seeded_flat_scenes(tmp_path, 2 * SCENES), tiled_scene(tmp_path)])


def test_what_moves_is_the_mirror_image_at_every_moment(tmp_path):
    cases = []
    for is_solid, normal in ((True, (2, 0, 1)), (False, (2, 1, 0))):
        source, flags = moving_scene(tmp_path, is_solid), plane_flags(normal, (3, 0, 0))
        image, warned = edited_scene("reflect", source, "image_", *flags)
        both, also_warned = edited_scene("reflect", source, "both_", *flags, "--duplicate")
        assert not warned | also_warned
        cases.append((source.name, image.name, both.name, mirror_about(normal, (3, 0, 0))))
    answers, log = looks(tmp_path, [name for case in cases for name in case[:3]])
    assert not complaints(log)
    for source, image, both, mirror in cases:
        assert len(answers[source]) == 3 and answers[source][1] != answers[source][2]
        assert_looks(answers[image], answers[source], mirror, image, 1e-3)
        for moments in zip(answers[source], answers[image], answers[both], strict=True):
            plain, mirrored, whole = (
                [p for n in it.values() for p in n["points"]] for it in moments
            )
            assert_same(whole, plain + mirrored, 1e-3, both)
