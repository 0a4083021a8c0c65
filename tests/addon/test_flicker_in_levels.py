"""Flicker in real levels: what they have, and signs that are put where a player looks."""

import random
from collections import Counter

import bpy
import numpy as np
import pytest
from exactness import open_and_select_all
from mathutils import Vector
from mathutils.bvhtree import BVHTree
from scenes import add, mesh_of, world
from shared_data import data_path

from spirit_level.addon.exchange.reading import reading_scene
from spirit_level.core import read_level
from spirit_level.core.progress import finish
from spirit_level.core.rules.flicker import FLICKER
from spirit_level.core.rules.level import Level
from spirit_level.core.scene.findings import Severity

UP = Vector((0, 0, 1))


def flickers():
    found = finish(FLICKER.find(Level(finish(reading_scene({"space": "SOLID"})))))
    return [finding.objects for finding in found if finding.severity is Severity.ERROR]


def still_triangles():
    depsgraph, triangles = bpy.context.evaluated_depsgraph_get(), []
    for obj in bpy.context.scene.objects:
        if obj.type == "MESH" and obj.visible_get() and "collider" not in obj.name:
            mesh, matrix = obj.evaluated_get(depsgraph).data, world(obj)
            points = np.array([v.co for v in mesh.vertices]) @ matrix[:3, :3].T + matrix[:3, 3]
            turn = 1 if np.linalg.det(matrix) > 0 else -1
            triangles += [points[face.vertices[:][::turn], :] for face in mesh.loop_triangles]
    return np.array(triangles)


def signs(rng):
    """The middles of faces that someone sees who stands on a floor of the level."""
    triangles = still_triangles()
    tree = BVHTree.FromPolygons(
        triangles.reshape(-1, 3).tolist(), np.arange(triangles.size // 3).reshape(-1, 3).tolist()
    )
    areas = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    floors, places = triangles[areas[:, 2] > 2], []
    while True:
        foot = Vector(rng.choice(floors).mean(0)) + UP / 100
        if tree.ray_cast(foot, UP, 2)[0] or (tree.ray_cast(foot, UP)[1] or -UP).z > 0:
            continue
        way = Vector([rng.gauss(0, 1) for _ in range(3)])
        point, normal, index, _ = tree.ray_cast(foot + 1.6 * UP, way)
        if not point or normal.dot(way) > 0 or any((point - p).length < 0.7 for p in places):
            continue
        corners = triangles[index]
        share = min(1, 0.3 / np.linalg.norm(corners - point, axis=1).max())
        if np.linalg.norm(areas[index]) / 2 * share**2 > 0.02:
            places.append(point)
            yield (corners - point) * share + point


def test_the_door_frame_of_the_space_station_flickers():
    open_and_select_all(data_path("scenes/scifi_level.blend"))
    assert flickers() == [("Cube.009", "DoorFrame")]


@pytest.mark.parametrize("level", ["scenes/scifi_level.blend", "levels-3d/museum.glb"])
def test_signs_that_lie_in_a_face_are_each_found_once(level):
    open_and_select_all(data_path(level))
    paint, names = bpy.data.materials.new("Paint"), [f"Sign {number}" for number in range(50)]
    for name, corners in zip(names, signs(random.Random(1)), strict=False):
        add(name, mesh_of(corners.tolist(), [(0, 1, 2)])).data.materials.append(paint)
    told = Counter(name for pair in flickers() for name in pair)
    assert sum(told[name] == 1 for name in names) >= 48


@pytest.mark.parametrize(("swatch", "is_seen"), [((0.2, 0.3), False), ((0.7, 0.3), True)])
def test_a_kit_with_one_palette_flickers_only_between_two_colors(tmp_path, swatch, is_seen):
    palette = bpy.data.materials.new("Palette")
    if bpy.app.version < (5,):
        palette.use_nodes = True
    tree = palette.node_tree
    texture = tree.nodes.new("ShaderNodeTexImage")
    texture.image = bpy.data.images.new("Palette", 8, 8)
    tree.links.new(texture.outputs[0], tree.nodes["Principled BSDF"].inputs["Base Color"])
    for name, size, uv in (("Floor", 9, (0.2, 0.3)), ("Patch", 2, swatch)):
        bpy.ops.mesh.primitive_plane_add(size=size)
        obj = bpy.context.object
        obj.name = name
        obj.data.materials.append(palette)
        obj.data.uv_layers[0].uv.foreach_set("vector", uv * 4)
    expected = [("Floor", "Patch")] * is_seen
    assert flickers() == expected
    bpy.ops.export_scene.gltf(filepath=str(path := tmp_path / "kit.glb"))
    found = finish(FLICKER.find(Level(read_level(path, space="SOLID"))))
    assert [finding.objects for finding in found] == expected
