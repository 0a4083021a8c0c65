"""`stuck` and `no_ground` beside real Godot's shape and ray queries."""

import random
from collections import Counter

import numpy as np
from editor_files import node, sub_resource, write
from programs import ask_godot4
from scipy.spatial.transform import Rotation

from spirit_level.core import read_level
from spirit_level.core.check.run import check_scene

SCENES, SPAWNS = 12, 60
# A player of radius 0.3 may be 0.1 deep in. Godot is asked a little to either side of that.
JUDGE = """
extends SceneTree
func _initialize():
    var found = {}
    for path in OS.get_cmdline_user_args():
        var level = load(path).instantiate()
        root.add_child(level)
        await physics_frame
        await physics_frame
        var space = level.get_world_3d().direct_space_state
        for spawn in level.find_children("Spawn*"):
            var at = spawn.global_position
            var rays = []
            for side in [Vector3.ZERO, Vector3.LEFT, Vector3.RIGHT, Vector3.FORWARD, Vector3.BACK]:
                var start = at + side * 0.1 + Vector3.UP * 0.3
                var ray = PhysicsRayQueryParameters3D.create(start, start + Vector3.DOWN * 100)
                rays.append(not space.intersect_ray(ray).is_empty())
            found[path + ":" + spawn.name] = [fits(space, at, 0.18), fits(space, at, 0.22), rays]
        level.free()
    print("RESULT ", JSON.stringify(found))
    quit()
func fits(space, at, radius):
    var query = PhysicsShapeQueryParameters3D.new()
    query.shape = CapsuleShape3D.new()
    query.shape.height = 1.2 + 2 * radius
    query.shape.radius = radius
    for lift in [0.9, 0.0]:
        query.transform = Transform3D(Basis(), at + Vector3.UP * lift)
        if space.intersect_shape(query, 1).is_empty():
            return true
    return false
"""


def numbers(values):
    return ", ".join(f"{value:.5f}" for value in np.ravel(values))


def seeded_level(rng):
    def place():
        return [rng.uniform(-6, 6), rng.uniform(-1, 3), rng.uniform(-6, 6)]

    hill = [[x, np.sin(x) * np.cos(z) - 2, z] for x in range(-4, 5, 2) for z in range(-4, 5, 2)]
    quads = [i for i in range(20) if i % 5 < 4]
    faces = [hill[i + step] for i in quads for step in (0, 5, 6, 0, 6, 1)]
    resources = [
        sub_resource('"0"', "BoxShape3D", size="Vector3(4, 0.5, 3)"),
        sub_resource('"1"', "SphereShape3D", radius=1.2),
        sub_resource('"2"', "CapsuleShape3D", radius=0.6, height=4),
        sub_resource(
            '"3"',
            "ConvexPolygonShape3D",
            points=f"PackedVector3Array({numbers([[rng.uniform(-2, 2) for _ in range(3)] for _ in range(9)])})",
        ),
        sub_resource(
            '"4"',
            "ConcavePolygonShape3D",
            data=f"PackedVector3Array({numbers(faces)})",
            backface_collision="true",
        ),
    ]
    nodes = [node("/Level", "Node3D"), node("Hill", "StaticBody3D")]
    nodes.append(node("Hill/Shape", "CollisionShape3D", shape='SubResource("4")'))
    for index in range(10):
        turn = Rotation.from_rotvec([rng.uniform(-0.6, 0.6) for _ in range(3)]).as_matrix()
        kind = "Area3D" if index == 9 else "StaticBody3D"
        nodes.append(
            node(
                f"Body{index}", kind, transform=f"Transform3D({numbers(turn)}, {numbers(place())})"
            )
        )
        nodes.append(
            node(f"Body{index}/Shape", "CollisionShape3D", shape=f'SubResource("{index % 4}")')
        )
    for index in range(SPAWNS):
        at = f"Transform3D({numbers(np.eye(3))}, {numbers(place())})"
        nodes.append(node(f"Spawn{index}", "Marker3D", transform=at))
    return "\n\n".join(("[gd_scene format=3]", *resources, *nodes)) + "\n"


def test_spawns_are_judged_as_godots_queries_judge_them(tmp_path):
    paths = [write(tmp_path / f"{n}.tscn", seeded_level(random.Random(n))) for n in range(SCENES)]
    judged, _ = ask_godot4(tmp_path, JUDGE, *(f"res://{path.name}" for path in paths))
    verdicts = Counter()
    for path in paths:
        codes = {f.objects[0]: f.code for f in check_scene(read_level(path)).errors}
        for name in (f"Spawn{index}" for index in range(SPAWNS)):
            barely_fits, fits_well, rays = judged[f"res://{path.name}:{name}"]
            if barely_fits != fits_well or (fits_well and len(set(rays)) > 1):
                continue
            expected = "stuck" if not fits_well else None if rays[0] else "no_ground"
            assert codes.get(name) == expected, (path.name, name)
            verdicts[expected] += 1
    print(verdicts)
    assert min(verdicts[code] for code in ("stuck", "no_ground", None)) > 50
