"""Seeded days of work on a symmetric level, on its sources and on its copies."""

import copy
from random import Random

import bpy
import numpy as np
from mathutils import Vector
from scenes import add, collection, mesh_of, select
from symmetric_judge import NAME, PLACE, SHAPE, Judge, conflicts_listed
from symmetric_levels import symmetrize

SYMMETRIES = [
    *[{"symmetry": "MIRROR", "count": 2}] * 3,
    {"symmetry": "MIRROR", "count": 2, "normal": (1, 0.4, 0.1), "point": (1, 2, 0)},
    {"symmetry": "MIRROR", "count": 4},
    {"symmetry": "ROTATION", "count": 2},
]
_CUBE = [(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)]
_SHAPES = [
    ([(0, 0, 0), (2, 0, 0), (0, 2, 0)], [(0, 1, 2)]),
    ([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)], [(0, 1, 2, 3)]),
    ([(0, 0, 0), (2, 0, 0), (0, 2, 0), (0, 0, 2)], [(0, 2, 1), (0, 1, 3), (0, 3, 2), (1, 2, 3)]),
    ([*_CUBE[::2], (0, 0, 1)], [(0, 1, 3, 2), (0, 2, 4), (2, 3, 4), (3, 1, 4), (1, 0, 4)]),
    (_CUBE[:6], [(0, 1, 3, 2), (0, 4, 5, 1), (2, 3, 5, 4), (0, 2, 4), (1, 5, 3)]),
    (_CUBE, [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]),
]
_NAMES = ("Crate", "Crate", "Wall-col", "Red_Gate", "Rock-convcolonly", "UCX_Crate_00", "Door.L")
_MESH_NAMES = ("Mesh", "Wall", "Wall-col", "Rock-convcol")
_MATERIALS = ("Red", "Blue", "Stone", "Oak")


class Day(Judge):
    def __init__(self, seed, folder):
        super().__init__(SYMMETRIES[seed % len(SYMMETRIES)])
        self.random, self.path, self.count = Random(seed), str(folder / "day.blend"), 0
        collection("Half")
        for name in _MATERIALS:
            bpy.data.materials.new(name).use_fake_user = True
        for _ in range(3):
            self.add()
        self.update()

    def run(self, steps):
        choices = [
            *(self.add, self.link, self.delete, self.parent, self.reflect, self.join, self.undo),
            *(self.move, self.move, self.turn, self.scale, self.dent, self.unwrap, self.tint),
            *(self.paint, self.rename, self.rename_mesh, self.reset, self.reopen),
            *(self.apply, self.apply, self.set_origin, self.set_origin),
        ]
        for _ in range(steps):
            step = self.random.choice(choices)
            self.log.append(step.__name__)
            step()
            if self.random.random() < 0.45:
                self.update()
        self.update()

    def pick(self, copies=0.4):
        objects = self.objects()
        of_copies = self.random.random() < copies
        keys = [key for key in sorted(objects) if bool(key[1]) == of_copies]
        key = self.random.choice(keys or sorted(objects))
        self.log.append(key)
        return objects[key]

    def vector(self, size):
        return Vector(
            [self.random.choice((-1, 1)) * self.random.uniform(0.3, 1) * size for _ in "xyz"]
        )

    def add(self):
        points, faces = self.random.choice(_SHAPES)
        rough = self.random.choice((0, 0.2))
        mesh = mesh_of([Vector(point) + self.vector(rough) for point in points], faces)
        mesh.name = self.random.choice(_MESH_NAMES)
        mesh.uv_layers.new(name="UVMap")
        for name, domain in (("Tint", "POINT"), ("Dirt", "CORNER"), ("Wear", "POINT")):
            mesh.color_attributes.new(name, "FLOAT_COLOR", domain)
        self.fill(mesh, "UVMap", "vector", 2), self.fill(mesh, "Tint", "color", 4)
        if self.random.random() < 0.7:
            mesh.materials.append(bpy.data.materials[self.random.choice(_MATERIALS)])
        self.place_new(add(self.random.choice(_NAMES), mesh, bpy.data.collections["Half"]))

    def place_new(self, obj):
        obj["number"] = self.count = self.count + 1
        obj.parent, obj.location = None, Vector((-20, -20, 0)) + self.vector(6)
        obj.rotation_euler = self.vector(self.random.choice((0, 2)))

    def fill(self, mesh, name, key, width):
        values = mesh.attributes[name].data
        values.foreach_set(key, [self.random.random() for _ in range(width * len(values))])
        mesh.update()

    def link(self):
        twin = self.pick(0).copy()
        bpy.data.collections["Half"].objects.link(twin)
        self.place_new(twin)

    def delete(self):
        """A duplicate that outlives its original before any update passes for it, renamed."""
        if any(number not in self.account.sources for number, _ in self.objects()):
            self.update()
        if len(bpy.data.collections["Half"].objects) > 2 and not (obj := self.pick(0)).children:
            bpy.data.objects.remove(obj)

    def move(self):
        (obj := self.pick()).location += self.vector(1)
        self.note([obj], PLACE)

    def turn(self):
        (obj := self.pick()).rotation_euler = self.vector(2)
        self.note([obj], PLACE)

    def scale(self):
        obj, factor = self.pick(), self.random.choice((0.7, 1.4))
        obj.scale *= factor
        if self.random.random() < 0.3:
            obj.scale.z *= factor
        self.note([obj], PLACE)
        self.note([obj, *obj.children_recursive], "scaled")

    def edit_mesh(self, edit, what):
        """It must reach nothing in another part. A rotation shares meshes, so the user parts them."""
        obj, before = self.pick(), self.looks()
        part = next(key[1] for key, other in self.objects().items() if other == obj)
        sharing = {key[1] for key, other in self.objects().items() if other.data == obj.data}
        is_turned = [np.linalg.det(matrix) > 0 for matrix in self.transforms]
        if len(sharing) > 1 and part:
            assert len({is_turned[other] for other in sharing}) == 1, "mirror images share a mesh"
            obj.data = obj.data.copy()
            self.note([obj], "own mesh")
        edit(obj.data)
        self.note([other for other in bpy.data.objects if other.data == obj.data], what)
        for key, look in self.looks().items():
            if key[1] != part and (part or not is_turned[key[1]]):
                assert not look.differences(before[key]), f"the edit reached {key}"

    def dent(self):
        def edit(mesh):
            self.random.choice(mesh.vertices[:]).co += self.vector(0.25)
            mesh.update()

        self.edit_mesh(edit, SHAPE)

    def unwrap(self):
        self.edit_mesh(lambda mesh: self.fill(mesh, "UVMap", "vector", 2), "uvs")

    def tint(self):
        self.edit_mesh(lambda mesh: self.fill(mesh, "Tint", "color", 4), "colors")

    def paint(self):
        def edit(mesh):
            if not mesh.materials:
                mesh.materials.append(None)
            mesh.materials[0] = bpy.data.materials[self.random.choice(_MATERIALS)]

        self.edit_mesh(edit, "materials")

    def rename(self):
        (obj := self.pick(0.2)).name = self.random.choice(_NAMES)
        self.note([obj], NAME)

    def rename_mesh(self):
        self.pick(0).data.name = self.random.choice(_MESH_NAMES)

    def invisibly(self, objects, operator, **options):
        """Blender's own operators do sometimes move things, as when they drop shear."""
        before = self.looks()
        select(*objects)
        operator(**options)
        now = self.objects()
        for key, look in self.looks().items():
            if look.differences(before[key]):
                self.note([now[key]], PLACE, SHAPE)

    def chosen(self):
        return list(bpy.context.scene.objects) if self.random.random() < 0.25 else [self.pick(0.25)]

    def apply(self):
        parts = self.random.choice(("location rotation scale", "rotation scale", "scale"))
        options = {key: key in parts for key in ("location", "rotation", "scale")}
        for obj in self.chosen():
            key = next(key for key, other in self.objects().items() if other == obj)
            if obj.data.users > 1:
                obj.data = obj.data.copy()
                self.note([obj], "own mesh")
            if "scaled" in self.account.edits[key]:  # Applied, that is just what a mesh edit is.
                self.note([obj], SHAPE)
            self.invisibly([obj], bpy.ops.object.transform_apply, **options)

    def set_origin(self):
        meshes = {obj.data for obj in self.chosen()}
        bpy.context.scene.cursor.location = self.vector(15)
        kind = self.random.choice(("ORIGIN_CURSOR", "ORIGIN_GEOMETRY"))
        users = [obj for obj in bpy.context.scene.objects if obj.data in meshes]
        self.invisibly(users, bpy.ops.object.origin_set, type=kind)

    def parent(self):
        child, parent = self.pick(0), self.pick(0)
        family = [child.parent, child, parent]
        if child.parent:
            self.invisibly([child], bpy.ops.object.parent_clear, type="CLEAR_KEEP_TRANSFORM")
        elif parent != child and parent not in child.children_recursive:
            self.invisibly([parent, child], bpy.ops.object.parent_set, keep_transform=True)
        self.account.parents.setdefault(child["number"], set()).update(
            obj["number"] for obj in family if obj
        )

    def reflect(self):
        select(obj := self.pick(0))
        normal = self.random.choice(((1, 0, 0), (0, 1, 0), (0, 0, 1)))
        before, objects = self.looks(), self.objects()
        bpy.ops.spirit_level.reflect(normal=normal, point=(-20, -20, 0))
        # Its children go with it, and so does any collider that is named after it.
        moved = [
            objects[key] for key, look in self.looks().items() if look.differences(before[key])
        ]
        assert all(other.name.startswith("UCX_") or other.parent or other == obj for other in moved)
        self.note([obj, *moved], PLACE, SHAPE, "uvs")

    def join(self):
        self.update()
        host, guest = self.pick(0), self.pick(0)
        if host == guest or guest.children or host.data.users > 1 or len(host.data.loops) > 30:
            return
        if not (host.data.materials and guest.data.materials):
            return
        keys = [(obj["number"], part) for obj in (host, guest) for part in range(1, 4)]
        before = {key: look for key, look in self.looks().items() if key in keys}
        touched = {p for n, p in keys if self.account.edits[n, p] or self.is_displaced(n, p)}
        conflicts = conflicts_listed()
        select(host, guest)
        bpy.ops.object.join()
        symmetrize()
        assert conflicts_listed() <= conflicts, "Join made a conflict"
        after = {key: look for key, look in self.looks().items() if key in keys}
        for part in range(1, len(self.transforms)):
            old, new = (
                np.vstack([look.points for key, look in looks.items() if key[1] == part])
                for looks in (before, after)
            )
            gaps = np.abs(old[:, None] - new).max(2)
            assert len(old) == len(new), "Join doubled or lost a copy"
            assert max(gaps.min(0).max(), gaps.min(1).max()) < 2e-3, "Join moved a copy"
        self.account.sources.pop(host["number"])
        self.reset(
            [obj for key, obj in self.objects().items() if key in keys and key[1] in touched]
        )

    def reset(self, copies=None):
        if copies is None:
            self.update()
            copies = [self.pick(1)]
        keys = [key for key, obj in self.objects().items() if obj in copies and key[1]]
        if keys:
            select(*copies)
            bpy.ops.spirit_level.resolve_copies(remedy="RESET")
        for key in keys:
            self.account.edits.pop(key, None)
            self.account.caused.discard(key)
        self.update()

    def undo(self):
        bpy.ops.ed.undo_push()
        account, looks = copy.deepcopy(self.account), self.looks()
        self.random.choice((self.move, self.dent, self.apply, self.add))()
        self.update()
        bpy.ops.ed.undo_push()
        bpy.ops.ed.undo()
        self.account, now = account, self.looks()
        assert now.keys() == looks.keys()
        assert not any(look.differences(looks[key]) for key, look in now.items())

    def reopen(self):
        bpy.ops.wm.save_as_mainfile(filepath=self.path)
        bpy.ops.wm.open_mainfile(filepath=self.path)
