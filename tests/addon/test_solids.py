"""The check in 3D, beside references that share none of its code."""

import math
from itertools import combinations, product

import bpy
import numpy as np
import pytest
from command_line import checked, overlapping
from exactness import open_and_select_all
from mathutils import Vector
from mathutils.bvhtree import BVHTree
from scenes import add, block, configure, flag, found, mesh_of, primitive, select, tile, world
from shared_data import data_path
from solid_references import signed_depth

CELL = np.array(list(product((0, 1), repeat=3)), float)
SOLID = {"space": "SOLID", "colliders": "ALL"}


def overlaps(tmp_path, **options):
    findings = flag(tmp_path, **(SOLID | options))["findings"]
    return {tuple(f["objects"]): f for f in findings if f["code"] == "overlap"}


def voxels(name, cells, **values):
    """The outside of a set of unit cubes."""
    corners, faces = {}, []
    for cell, axis, side in product(cells, range(3), (0, 1)):
        if tuple(c + (2 * side - 1) * (i == axis) for i, c in enumerate(cell)) not in cells:
            ring = [np.roll((side, u, v), axis) + cell for u, v in ((0, 0), (1, 0), (1, 1), (0, 1))]
            faces.append(
                [corners.setdefault(tuple(p), len(corners)) for p in ring[:: 2 * side - 1]]
            )
    return add(name, mesh_of(list(corners), faces), **values)


def placed(obj, points):
    matrix = world(obj)
    return np.asarray(points) @ matrix[:3, :3].T + matrix[:3, 3]


def terrain(name, height, size=8, **values):
    points = [(x, y, height(x, y)) for x in range(size + 1) for y in range(size + 1)]
    starts = [x * (size + 1) + y for x in range(size) for y in range(size)]
    faces = [f for i in starts for f in ((i, i + size + 1, i + size + 2), (i, i + size + 2, i + 1))]
    return add(name, mesh_of(points, faces), **values)


def test_resting_is_no_finding_and_sinking_is_as_deep_as_it_is(tmp_path):
    tile("Plane", size=20)
    block("Resting", location=(0, 0, 0.5))
    block("Above", location=(0, 0, 5.5))
    block("Floor", location=(40, 0, -0.5), scale=(30, 30, 1))
    block("Sunk", location=(41, 2, 0.5 - 0.00026))
    ((pair, finding),) = overlaps(tmp_path).items()
    assert (pair, finding["normal"]) == (("Floor", "Sunk"), [0, 0, 1])
    assert finding["depth"] == pytest.approx(0.00026, abs=1e-7)


@pytest.mark.parametrize("seed", range(4))
def test_marked_shapes_are_as_deep_as_the_minkowski_difference(seed, tmp_path):
    rng, cores = np.random.default_rng(seed), {}
    for index in range(16):
        kind = ("UBX_", "USP_", "UCP_", "UCX_")[index % 4]
        pose = {"location": rng.uniform(0, 3.5, 3), "rotation_euler": rng.uniform(0, 6, 3)}
        if kind in ("UBX_", "UCX_"):
            points = CELL - 0.5 if kind == "UBX_" else rng.normal(0, 0.6, (12, 3))
            obj = add(
                f"{kind}{index}", mesh_of(points.tolist()), scale=rng.uniform(0.5, 2, 3), **pose
            )
            cores[obj.name] = placed(obj, points), 0
            continue
        obj = configure(
            primitive("uv_sphere", f"{kind}{index}", radius=0.5, segments=8, ring_count=8), **pose
        )
        half = 0.7 * (kind == "UCP_")
        for vertex in obj.data.vertices:
            vertex.co.z += math.copysign(half, vertex.co.z + 1e-3)
        cores[obj.name] = placed(obj, [(0, 0, -half), (0, 0, half)]), 0.5
    depths = {
        (a, b): signed_depth(cores[a][0], cores[b][0]) + cores[a][1] + cores[b][1]
        for a, b in combinations(sorted(cores), 2)
    }
    ours = {pair: f["depth"] for pair, f in overlaps(tmp_path, colliders="MARKED").items()}
    assert ours == pytest.approx({pair: d for pair, d in depths.items() if d > 1e-4}, abs=1e-5)
    assert len(ours) > 5


@pytest.mark.parametrize("placing", ["on the grid", "on half steps", "turned together", "anyhow"])
@pytest.mark.parametrize("seed", range(4))
def test_concave_verdicts_agree_with_those_of_their_cubes(seed, placing, tmp_path):
    rng, cubes = np.random.default_rng(seed), {}
    root = add("Root", rotation_euler=rng.uniform(0, 6, 3) * (placing == "turned together"))
    for index in range(14):
        walk = np.cumsum(
            np.eye(3, dtype=int)[rng.integers(0, 3, 6)] * rng.choice((-1, 1), (6, 1)), 0
        )
        cells = set(map(tuple, walk.tolist()))
        pose = {
            "location": rng.integers(0, 10, 3) / 2 if "half" in placing else rng.integers(0, 5, 3)
        }
        if placing == "anyhow":
            pose = {"location": rng.uniform(0, 6, 3), "rotation_euler": rng.uniform(0, 6, 3)}
        obj = voxels(f"{index:02}", cells, parent=root, scale=(rng.choice((-1, 1)), 1, 1), **pose)
        cubes[obj.name] = [placed(obj, CELL + cell) for cell in cells]

    def depth(a, b):
        near = (
            pair
            for pair in product(cubes[a], cubes[b])
            if math.dist(*(c.mean(0) for c in pair)) < 1.74
        )
        return max((signed_depth(*pair) for pair in near), default=-1)

    depths, ours = {pair: depth(*pair) for pair in combinations(cubes, 2)}, overlaps(tmp_path)
    assert (
        {p for p, d in depths.items() if d > 3e-4}
        <= ours.keys()
        <= {p for p, d in depths.items() if d > 9e-5}
    )
    assert 3 < len(ours) < 60


@pytest.mark.parametrize("seed", range(3))
def test_props_on_terrain_agree_with_its_triangles(seed, tmp_path):
    rng, expected = np.random.default_rng(seed), set()
    ground = terrain("Ground", lambda x, y: 0.4 * math.sin(x * 1.3) * math.cos(y))
    triangles = [
        [ground.data.vertices[i].co for i in face.vertices] for face in ground.data.polygons
    ]
    for index, (x, y) in enumerate(product((1, 3, 5, 7), repeat=2)):
        pose = {"location": (x, y, rng.uniform(-0.3, 1.2)), "rotation_euler": rng.uniform(0, 6, 3)}
        shape = ("BOX", "SPHERE", "CAPSULE")[index % 3]
        if shape == "BOX":
            core, radius = placed(obj := block(f"Prop{index}", **pose), CELL - 0.5), 0
        else:
            half = 0.4 * (shape == "CAPSULE")
            points = [
                (0.3, 0, 0),
                (-0.3, 0, 0),
                (0, 0.3, 0),
                (0, -0.3, 0),
                (0, 0, 0.3 + half),
                (0, 0, -0.3 - half),
            ]
            obj = add(f"{'UCP' if half else 'USP'}_{index}", mesh_of(points), **pose)
            obj.spirit_level.shape = "CAPSULE" if half else "CIRCLE"
            core, radius = placed(obj, [(0, 0, -half), (0, 0, half)]), 0.3
        near = (t for t in triangles if math.dist(t[0][:2], (x, y)) < 2.5)
        if max(signed_depth(t, core) for t in near) + radius > 1e-4:
            expected.add(("Ground", obj.name))
    assert overlaps(tmp_path).keys() == expected != set()


ROOM = set(product(range(5), repeat=3)) - set(product(range(1, 4), repeat=3))
ARCH = {(0, 0, 0), (0, 0, 1), (1, 0, 1), (2, 0, 1), (2, 0, 0)}


def test_a_crate_under_an_arch_or_in_a_room_is_free(tmp_path):
    voxels("Arch", ARCH, location=(10, 0, 0))
    block("Snug", location=(11.5, 0.5, 0.5))
    voxels("Room", ROOM)
    block("Indoors", location=(1.5, 1.5, 1.5))
    block("Hall", location=(20, 0, 0), scale=(5, 5, 5)).data.flip_normals()
    block("In the hall", location=(18, 0, -2))
    roofless = voxels("Yard", {(0, 0, 0)}, location=(30, 0, 0), scale=(5, 5, 5))
    corners = [vertex.co for vertex in roofless.data.vertices]
    roofless.data = mesh_of(
        corners, [f.vertices for f in roofless.data.polygons if f.normal.z < 0.5]
    )
    block("In the yard", location=(30.5, 2, 0.5))
    assert overlaps(tmp_path) == {}


@pytest.mark.parametrize("inner", ["mesh", "sphere", "point", "wire"])
def test_a_solid_wholly_inside_another_is_found(inner, tmp_path):
    voxels("Arch", ARCH)
    obj = block("Inner", location=(0.5, 0.5, 1), scale=(0.2, 0.2, 0.2))
    obj.spirit_level.shape = {"sphere": "CIRCLE", "point": "POINT"}.get(inner, "OUTLINE")
    if inner == "wire":
        obj.data = mesh_of([(0, 0, 0), (1, 1, 1)], edges=[(0, 1)])
    assert overlaps(tmp_path)["Arch", "Inner"]["kind"] == "contained"


def test_sheets_that_cross_along_their_grid_lines_are_found_and_those_that_abut_are_not(tmp_path):
    terrain("Ground", lambda x, y: 0.2 * (x % 2) + 0.1 * y)
    terrain("Wall", lambda x, y: 0, location=(4, 0, 4), rotation_euler=(0, math.pi / 2, 0))
    terrain("Next", lambda x, y: 0.2 * (x % 2) + 0.1 * y, location=(8, 0, 0))
    terrain("Fence", lambda x, y: 0, location=(16, 0, 4), rotation_euler=(0, math.pi / 2, 0))
    assert list(overlaps(tmp_path)) == [("Ground", "Wall")]


def test_open_boxes_that_slide_into_each_other_are_found(tmp_path):
    first = block("First")
    first.data = mesh_of(
        [v.co for v in first.data.vertices],
        [f.vertices for f in first.data.polygons if f.normal.z > -0.5],
    )
    add("Second", first.data, location=(0.6, 0, 0))
    add("Beside", first.data, location=(-1, 0, 0))
    assert list(overlaps(tmp_path)) == [("First", "Second")]


@pytest.mark.parametrize(
    "make", [lambda n: voxels(n, ARCH), lambda n: terrain(n, min), block, tile]
)
def test_the_same_solid_in_the_same_place_is_a_duplicate(make, tmp_path):
    make("First"), make("Second")
    assert overlaps(tmp_path)["First", "Second"]["kind"] == "duplicate"


def test_gaps_are_found_in_3d(tmp_path):
    voxels("Arch", ARCH)
    block("Lid", location=(1.5, 0.5, 2.504))
    block("Top", location=(1.5, 0.5, 3.507))
    bpy.context.scene.spirit_level.find_gaps = True
    widths = {tuple(f["objects"]): f["width"] for f in flag(tmp_path, **SOLID)["findings"]}
    assert widths == pytest.approx({("Arch", "Lid"): 0.004, ("Lid", "Top"): 0.003}, abs=1e-6)


@pytest.mark.parametrize("space", ["FLAT", "SOLID"])
@pytest.mark.parametrize(
    ("shape", "reach"),
    [
        ("BOX", 0.5),
        ("SPHERE", 1),
        ("CAPSULE", 0.5),
        ("CYLINDER", 0.5),
        ("CONVEX_HULL", 0.5),
        ("MESH", 0.5),
    ],
)
def test_rigid_bodies_count_as_their_collision_shapes(shape, reach, space, tmp_path):
    body, wall = block("Body"), block("Wall", location=(0.9, 0, 0), scale=(1, 9, 9))
    body.data.transform(np.diag((1, 1, 2, 1)).tolist())
    block("Decoration")
    select(body, wall)
    bpy.ops.rigidbody.objects_add()
    body.rigid_body.collision_shape = shape
    ((pair, finding),) = overlaps(tmp_path, space=space, colliders="PHYSICS").items()
    assert (pair, finding["depth"]) == (("Body", "Wall"), pytest.approx(reach - 0.4, abs=1e-5))


def test_the_shapes_of_a_compound_body_may_overlap_each_other(tmp_path):
    cart = block("Cart")
    select(
        cart,
        block("Left", parent=cart),
        block("Right", parent=cart, location=(0.5, 0, 0)),
        block("Wall", location=(1.3, 0, 0)),
    )
    bpy.ops.rigidbody.objects_add()
    cart.rigid_body.collision_shape = "COMPOUND"
    assert list(overlaps(tmp_path, colliders="PHYSICS")) == [("Right", "Wall")]


def test_the_space_is_saved_and_is_a_flag(tmp_path):
    block("Low-col"), block("High-col", location=(0.2, 0, 5))
    bpy.context.scene.spirit_level.space = "SOLID"
    assert found(tmp_path) == []
    bpy.ops.wm.save_as_mainfile(filepath=str(path := tmp_path / "tower.blend"))
    assert checked(path)[0] == 0
    status, (report,) = checked(
        path, "--space", "flat", "--plane", "XY", "--strict", "--svg", tmp_path / "map.svg"
    )
    assert (status, overlapping(report)) == (1, [["High-col", "Low-col"]])


class Surface:
    """An object as Blender's own tree of triangles sees it."""

    def __init__(self, obj):
        mesh = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
        self.points = placed(obj, [vertex.co for vertex in mesh.vertices])
        self.triangles = np.array([triangle.vertices for triangle in mesh.loop_triangles])
        self.tree = self.moved(np.zeros(3))
        places = np.unique(self.points.round(6), axis=0, return_inverse=True)[1].ravel()
        self.sides = self.triangles[:, (0, 1, 1, 2, 2, 0)].reshape(-1, 2)
        self.closed = not (
            np.unique(np.sort(places[self.sides]), axis=0, return_counts=True)[1] % 2
        ).any()

    def moved(self, offset):
        return BVHTree.FromPolygons((self.points + offset).tolist(), self.triangles.tolist())

    def holds(self, point, margin):
        if not self.closed or self.tree.find_nearest(point)[3] <= margin:
            return False
        way, crossings, point = Vector((0.31, 0.23, 0.92)), 0, Vector(point)
        while (point := self.tree.ray_cast(point, way)[0]) is not None:
            point, crossings = point + way * 1e-4, crossings + 1
        return crossings % 2 == 1

    def holds_some_of(self, other, margin):
        samples = np.vstack([other.points, other.points[other.triangles].mean(1)])
        near = ((samples > self.points.min(0)) & (samples < self.points.max(0))).all(1)
        return any(self.holds(point, margin) for point in samples[near].tolist())

    def is_pierced_by(self, other, margin):
        """An edge passes through a face, with room to spare at its ends and on all sides."""
        ends = other.points[other.sides]
        near = ((ends.min(1) < self.points.max(0)) & (ends.max(1) > self.points.min(0))).all(1)
        for start, end in ends[near]:
            hit, normal, index, _ = self.tree.ray_cast(start, end - start, math.dist(start, end))
            if hit and min(abs(normal.dot(Vector(p) - hit)) for p in (start, end)) > margin:
                a, b, c = self.points[self.triangles[index]]
                run = (end - start) / math.dist(start, end)
                across = [np.cross(q - p, run) for p, q in ((a, b), (b, c), (c, a))]
                if (
                    min(
                        abs(n @ (start - p)) / np.linalg.norm(n)
                        for n, p in zip(across, (a, b, c), strict=True)
                    )
                    > margin
                ):
                    return True
        return False


@pytest.mark.parametrize("name", ["top_down.blend", "museum.glb"])
def test_on_real_levels_every_finding_is_real_and_none_is_missed(name, tmp_path):
    open_and_select_all(data_path(f"levels-3d/{name}"))
    ours = overlaps(tmp_path, tolerance=0.001)
    surfaces = {obj.name: Surface(obj) for obj in bpy.context.scene.objects if obj.type == "MESH"}
    nudges = [
        0.0009 * np.array(way) / np.linalg.norm(way)
        for way in product((-1, 0, 1), repeat=3)
        if any(way)
    ]
    false, missed = [], []
    for pair in combinations(sorted(surfaces), 2):
        a, b = sorted((surfaces[name] for name in pair), key=lambda surface: -len(surface.points))
        if pair in ours:
            inside = a.holds_some_of(b, 0.0009) or b.holds_some_of(a, 0.0009)
            if not inside and not all(a.tree.overlap(b.moved(nudge)) for nudge in nudges):
                false.append(pair)
        elif (a.points.min(0) < b.points.max(0)).all() and (
            b.points.min(0) < a.points.max(0)
        ).all():
            tests = (Surface.holds_some_of, Surface.is_pierced_by)
            missed += [pair] * any(
                test(p, q, 0.0011) for test in tests for p, q in ((a, b), (b, a))
            )
    assert (false, missed) == ([], [])
    assert len(ours) > 30
