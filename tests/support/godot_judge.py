"""What real Godot 4 makes of 3D scenes: its shapes, meshes and nodes in the world, and ray hits."""

import json

import numpy as np
from programs import ask_godot4, godot4

_SCRIPT = """
extends SceneTree

func _initialize():
    var asked = JSON.parse_string(FileAccess.get_file_as_string("res://asked.json"))
    var answers = {}
    paused = true
    await process_frame
    for file in asked:
        var packed = load("res://" + file)
        if packed:
            answers[file] = await examine(packed.instantiate(), asked[file])
    print("RESULT ", JSON.stringify(answers))
    quit()

func examine(top, rays):
    var all = [top] + top.find_children("*", "", true, false)
    var has_csg = false
    for it in all:
        it.set_script(null)
        has_csg = has_csg or it is CSGShape3D
        if it is AnimationMixer:
            it.active = false
    root.add_child(top)
    for frame in 2 if has_csg or rays else 0:
        await process_frame
    var answer = {"shapes": [], "meshes": [], "nodes": {}, "hits": []}
    for it in all:
        if it is Node3D:
            describe(it, str(top.get_path_to(it)), answer)
    if rays:  # A GridMap's shapes enter the space only with a step.
        for it in all:
            if it is RigidBody3D:
                it.freeze = true
        PhysicsServer3D.set_active(true)
        await physics_frame
        await physics_frame
        PhysicsServer3D.set_active(false)
    for ray in rays:
        var query = PhysicsRayQueryParameters3D.create(vector(ray[0]), vector(ray[1]))
        var hit = root.world_3d.direct_space_state.intersect_ray(query)
        answer.hits.append(numbers(hit.position) if hit else null)
    top.free()
    return answer

func describe(it, path, answer):
    var world = it.global_transform
    answer.nodes[path] = [world.basis.x, world.basis.y, world.basis.z, world.origin].map(numbers)
    if it is CollisionShape3D or it is CollisionPolygon3D:
        var body = it.get_parent()
        if body is CollisionObject3D and PhysicsServer3D.call(
            "area_get_space" if body is Area3D else "body_get_space", body.get_rid()
        ).is_valid():
            for id in body.get_shape_owners():
                if body.shape_owner_get_owner(id) == it and not it.disabled:
                    var at = body.global_transform * body.shape_owner_get_transform(id)
                    for i in body.shape_owner_get_shape_count(id):
                        add_shape(answer, path, body, body.shape_owner_get_shape(id, i), at)
    elif it is GridMap and it.mesh_library:
        var items = it.mesh_library.get_item_list()
        for cell in it.get_used_cells():
            if it.get_cell_item(cell) in items:
                var listed = it.mesh_library.get_item_shapes(it.get_cell_item(cell))
                var turn = it.get_cell_item_basis(cell) * it.cell_scale
                var at = world * Transform3D(turn, it.map_to_local(cell))
                for i in len(listed) / 2:
                    add_shape(answer, "%s %s" % [path, cell], it, listed[2*i], at * listed[2*i+1])
    elif it is CSGShape3D and it.is_root_shape() and it.use_collision:
        if it.bake_collision_shape():
            add_shape(answer, path, it, it.bake_collision_shape(), world)
    elif it is MeshInstance3D and it.mesh and not it.skin:
        var faces = PackedVector3Array()
        for surface in it.mesh.get_surface_count():
            if it.mesh is ArrayMesh and it.mesh.surface_get_primitive_type(surface) != 3:
                continue
            var arrays = it.mesh.surface_get_arrays(surface)
            var order = arrays[Mesh.ARRAY_INDEX]
            for index in order if order else range(len(arrays[0])):
                faces.append(arrays[0][index])
        if faces:
            answer.meshes.append({
                "path": path, "bounds": around(world * faces), "volume": volume(faces),
                "visible": it.is_visible_in_tree(),
            })

func add_shape(answer, path, body, shape, at):
    answer.shapes.append({
        "path": path, "body": body.get_class(), "type": shape.get_class(),
        "layer": body.collision_layer, "mask": body.collision_mask, "bounds": bounds(shape, at),
    })

func bounds(shape, at):
    if shape is ConvexPolygonShape3D:
        return around(at * shape.points)
    if shape is ConcavePolygonShape3D:
        return around(at * shape.get_faces())
    if shape is HeightMapShape3D:
        var points = PackedVector3Array()
        var corner = Vector3(1 - shape.map_width, 0, 1 - shape.map_depth) / 2
        for i in len(shape.map_data):
            points.append(corner + Vector3(i % shape.map_width, shape.map_data[i], i / shape.map_width))
        return around(at * points)
    var reach = Vector3()
    var rows = at.basis.transposed()
    for axis in 3:
        var row = rows[axis]
        if shape is BoxShape3D:
            reach[axis] = row.abs().dot(shape.size) / 2
        elif shape is SphereShape3D:
            reach[axis] = row.length() * shape.radius
        elif shape is CapsuleShape3D:
            reach[axis] = row.length() * shape.radius + abs(row.y) * (shape.height / 2 - shape.radius)
        elif shape is CylinderShape3D:
            reach[axis] = Vector2(row.x, row.z).length() * shape.radius + abs(row.y) * shape.height / 2
        else:
            return null
    return numbers(at.origin - reach) + numbers(at.origin + reach)

func around(points):
    if points.is_empty():
        return null
    var box = AABB(points[0], Vector3())
    for point in points:
        box = box.expand(point)
    return numbers(box.position) + numbers(box.end)

func volume(faces):
    var total = 0.0
    for i in range(0, len(faces), 3):
        total += (faces[i] + Vector3.ONE).dot((faces[i+2] - faces[i]).cross(faces[i+1] - faces[i]))
    return total / 6

func numbers(v):
    return [v.x, v.y, v.z]

func vector(list):
    return Vector3(list[0], list[1], list[2])
"""


def judged(project, scenes, rays=None, imports=False):
    """By scene, its `shapes`, `meshes`, `nodes` and `hits`; and all else that Godot printed.

    `rays` holds, by scene, pairs of a start and an end. A project with models needs `imports`.
    """
    asked = {scene: (rays or {}).get(scene, []) for scene in scenes}
    if imports:
        godot4(project, "--import")
    (project / "asked.json").write_text(json.dumps(asked), encoding="utf-8")
    return ask_godot4(project, _SCRIPT)


def _merged(boxes):
    merged = {}
    for name, box in boxes:
        known = merged.get(name, box)
        merged[name] = [*np.minimum(known[:3], box[:3]), *np.maximum(known[3:], box[3:])]
    return merged


def _own_path(name, root):
    return "." if name == root.name else name


def _volume(triangles):
    """Of the cones from (-1, -1, -1), so that it tells which way an open mesh faces too."""
    a, b, c = np.array(triangles.points)[np.array(triangles.corners)].transpose(1, 0, 2)
    return np.sum((a + 1) * np.cross(b - a, c - a)) / 6


def differences(level, answer, tolerance=0.005):
    """Where a level that we read is not what Godot has, but for what it names as unread."""
    nodes = {_own_path(node.name, level.tree.nodes[0]): node for node in level.tree.nodes}
    paths = {node: path for path, node in nodes.items()}
    found, ours = [], {}
    for collider in level.colliders:
        holder = level.tree.holder(collider)
        if not collider.shape.is_boundless:
            # Godot has one shape for a whole CSG tree, and several for a concave polygon.
            name = paths[holder]
            if holder.kind.startswith("CSG"):
                name = _own_path(collider.body, level.tree.nodes[0])
            elif collider.place.cell:
                name += f" {collider.place.cell}"
            ours.setdefault(name, []).append(collider)
    shapes = [shape for shape in answer["shapes"] if shape["bounds"]]
    theirs = _merged((shape["path"], shape["bounds"]) for shape in shapes)
    boxes = _merged((name, it.shape.bounds) for name, own in ours.items() for it in own)
    for name in sorted(boxes.keys() | theirs.keys()):
        a, b = boxes.get(name), theirs.get(name)
        if a is None or b is None or not np.allclose(a, b, 0, tolerance):
            found.append(("shape", name, a, b))
    for shape in shapes:
        for collider in ours.get(shape["path"], ()):
            if collider.physics[1:3] != (shape["layer"], shape["mask"]):
                found.append(("layers", shape["path"], collider.physics, shape))
    for mesh in answer["meshes"]:
        node = nodes.get(mesh["path"])
        if not (node and node.drawing):
            found.append(("mesh", mesh["path"], None, mesh))
            continue
        triangles, world = node.drawing.mesh.triangles, np.array(node.world)
        points = np.array(triangles.points) @ world[:3, :3].T + world[:3, 3]
        box, volume = [*points.min(axis=0), *points.max(axis=0)], _volume(triangles)
        if not (
            np.allclose(box, mesh["bounds"], 0, tolerance)
            and np.isclose(volume, mesh["volume"], 0.01, 0.01)
            and node.drawing.is_shown <= mesh["visible"]
        ):
            found.append(("mesh", mesh["path"], (box, volume), mesh))
    return found
