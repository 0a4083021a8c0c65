"""Symmetry measured on evaluated world geometry with SciPy, and a user's edits to a source."""

import json
from math import tau

import bpy
import numpy as np
from mathutils import Matrix
from scenes import collection, cube, modifier
from scipy.spatial import KDTree
from shared_data import data_path
from world_geometry import _read as read
from world_geometry import mirror_matrix, show_everything

MIRROR = {"symmetry": "MIRROR", "count": 2, "normal": (1, 0, 0), "point": (0, 0, 0)}
_SURFACES = ("MESH", "CURVE", "SURFACE", "FONT")


def symmetrize(name="Half", **options):
    assert bpy.ops.spirit_level.symmetrize(collection=name, **options) == {"FINISHED"}


def asymmetries(tmp_path, **options):
    path = tmp_path / "symmetry.json"
    assert bpy.ops.spirit_level.check_symmetry(filepath=str(path), **options) == {"FINISHED"}
    return json.loads(path.read_text(encoding="utf-8"))["files"][0]["findings"]


def transforms_of(symmetry, count, normal=(1, 0, 0), axis=(0, 0, 1), point=(0, 0, 0)):
    """Enough of them to give all the rest."""
    if symmetry == "MIRROR":
        normals = [normal, np.cross(axis, normal)][: count // 2]
        return [mirror_matrix(each, point) for each in normals]
    shift = Matrix.Translation(point)
    return [np.array(shift @ Matrix.Rotation(tau / count, 4, axis) @ shift.inverted())]


def world_points():
    """Every vertex, and a point over every corner, which shows the way that its face is turned."""
    found, known = [np.empty((0, 3))], {}
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        shown = instance.object
        is_helper = not instance.is_instance and b"stand-in" in shown.original.spirit_level_record
        if shown.type in _SURFACES and not is_helper:
            key = shown.data.as_pointer() if shown.type == "MESH" else None
            if key is None or key not in known:
                known[key] = _samples(shown)
            matrix, (points, corners, normals) = np.array(instance.matrix_world), known[key]
            turned = normals @ np.linalg.pinv(matrix[:3, :3])
            turned /= np.maximum(np.linalg.norm(turned, axis=1, keepdims=True), 1e-30)
            found += [_moved(points, matrix), _moved(corners, matrix) + 0.005 * turned]
    return np.concatenate(found)


def _samples(shown):
    mesh = shown.to_mesh()
    if mesh is None:
        return [np.empty((0, 3))] * 3
    points = read(mesh.vertices, "co", 3).astype(float)
    faces = np.repeat(
        np.arange(len(mesh.polygons)), read(mesh.polygons, "loop_total", 1, np.int32)[:, 0]
    )
    # A sliver's normal is rounding.
    solid = read(mesh.polygons, "area", 1) > 1e-8 * np.square(points).max(initial=0)
    normals = (read(mesh.polygons, "normal", 3) * solid)[faces]
    corners = points[read(mesh.loops, "vertex_index", 1, np.int32)[:, 0]]
    shown.to_mesh_clear()
    return points, corners, normals


def _moved(points, matrix):
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def distance_between(a, b):
    return max(_tree(x).query(_thinned(y))[0].max() for x, y in ((a, b), (b, a)))


def _tree(points):
    return KDTree(points, leafsize=64, balanced_tree=False, compact_nodes=False)


def _thinned(points):
    """A forest has millions."""
    return points[:: len(points) // 200_000 + 1]


def asymmetry(**options):
    """The furthest that any point's image is from the level."""
    points = world_points()
    tree, points = _tree(points), _thinned(points)
    return max(tree.query(_moved(points, matrix))[0].max() for matrix in transforms_of(**options))


def copies_in(source):
    return set(bpy.context.scene.objects) - set(source.all_objects)


def has_negative_scale(objects):
    objects = set(objects)
    instances = bpy.context.evaluated_depsgraph_get().object_instances
    return any(min(obj.scale) < 0 for obj in objects) or any(
        i.matrix_world.is_negative for i in instances if (i.parent or i.object).original in objects
    )


def open_as_source(name):
    """The whole of a real scene, in the collection Half."""
    path = data_path(name)
    if path.suffix == ".blend":
        bpy.ops.wm.open_mainfile(filepath=str(path), load_ui=False)
    else:
        bpy.ops.import_scene.gltf(filepath=str(path), disable_bone_shape=True)
    if bpy.context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    show_everything()
    root, half = bpy.context.scene.collection, collection("Half", linked=False)
    for members, new in ((root.objects, half.objects), (root.children, half.children)):
        for member in list(members):
            new.link(member)
            members.unlink(member)
    root.children.link(half)
    return half


class Editor:
    """Each method is something that a user does to a source."""

    def __init__(self, source, random):
        self.source, self.random = source, random
        self.edits = [
            *(self.move, self.move, self.turn, self.scale, self.add, self.duplicate, self.delete),
            *(self.rename, self.reparent, self.dent, self.paint, self.bevel, self.file_away),
        ]

    def edit(self):
        edit = self.random.choice(self.edits)
        bpy.context.view_layer.update()
        edit()
        # What was moved but not keyed springs back.
        bpy.context.scene.frame_set(bpy.context.scene.frame_current)
        return edit.__name__

    def pick(self, *types):
        objects = [o for o in self.source.all_objects if not types or o.type in types]
        return self.random.choice(sorted(objects, key=lambda o: o.name) or [self.add()])

    def vector(self, size):
        return [self.random.uniform(-size, size) for _ in range(3)]

    def move(self):
        obj = self.pick()
        obj.location = np.add(obj.location, self.vector(2))

    def turn(self):
        obj = self.pick("MESH", "EMPTY")
        obj.rotation_mode, obj.rotation_euler = "XYZ", self.vector(3)

    def scale(self):
        obj = self.pick("MESH")
        obj.scale *= self.random.choice((0.5, 1.5, -1))

    def add(self):
        return cube("Added", into=self.source, location=self.vector(8))

    def duplicate(self):
        model = self.pick("MESH", "EMPTY")
        twin = model.copy()
        model.users_collection[0].objects.link(
            twin
        ) if not model.rigid_body else self.source.objects.link(twin)
        twin.location = np.add(twin.location, self.vector(3))

    def delete(self):
        if len(self.source.all_objects) > 2:
            bpy.data.objects.remove(self.pick())

    def rename(self):
        self.pick().name = self.random.choice(("Red_Base", "Door.L", "Wall-col", "Thing"))

    def reparent(self):
        child, parent = self.pick("MESH", "EMPTY"), self.pick("MESH", "EMPTY")
        if parent != child and parent not in child.children_recursive and not child.animation_data:
            world = child.matrix_world.copy()
            child.parent, child.parent_type = parent, "OBJECT"
            child.matrix_parent_inverse = (
                parent.matrix_world.inverted() @ world @ child.matrix_basis.inverted()
            )

    def dent(self):
        mesh = self.pick("MESH").data
        if mesh.vertices and not mesh.library:
            keys = mesh.shape_keys.key_blocks if mesh.shape_keys else ()
            index, step = self.random.randrange(len(mesh.vertices)), self.vector(0.2)
            for point in (mesh.vertices[index], *(key.data[index] for key in keys)):
                point.co = np.add(point.co, step)
            mesh.update()

    def paint(self):
        self.pick("MESH").data.materials.append(bpy.data.materials.new("Paint"))

    def bevel(self):
        obj = self.pick("MESH")
        if obj.modifiers:
            obj.modifiers.remove(obj.modifiers[-1])
        else:
            modifier(obj, "ARRAY", relative_offset_displace=self.vector(1.5))

    def file_away(self):
        obj, home = self.pick(), collection("Props", linked=False)
        self.source.children.link(home)
        for old in obj.users_collection:
            if old == self.source or old in self.source.children_recursive:
                old.objects.unlink(obj)
        home.objects.link(obj)


def describe_copies(source):
    """What two levels must share to be equal, whatever their copies are numbered."""
    bpy.context.view_layer.update()
    return sorted(
        (
            obj.type,
            obj.parent is not None,
            [slot.material and slot.material.name for slot in obj.material_slots].__repr__(),
            [m.type for m in obj.modifiers],
            len(obj.users_collection),
        )
        for obj in copies_in(source)
    ), np.array([np.ravel(obj.matrix_world) for obj in copies_in(source)]).reshape(-1, 16)


def differences_from_fresh(source, **options):
    """Deletes the copies, makes them anew, and says what is not as it was."""
    (kinds, matrices), points = describe_copies(source), world_points()
    images = set(bpy.context.scene.collection.children_recursive) - {
        source,
        *source.children_recursive,
    }
    bpy.data.batch_remove([*copies_in(source), *images])
    source.property_unset("spirit_level_symmetry")
    symmetrize(source.name, **options)
    new_kinds, new_matrices = describe_copies(source)
    if kinds != new_kinds:
        return (
            [kind for kind in kinds if kind not in new_kinds],
            [kind for kind in new_kinds if kind not in kinds],
            len(kinds),
            len(new_kinds),
        )
    gaps = (
        distance_between(points, world_points()),
        len(matrices) and distance_between(matrices, new_matrices),
    )
    return [gap for gap in gaps if gap > 2e-3]
