"""An arena that is built as people build, and has no fault; and the faults to plant in a level."""

import bpy
from mathutils import Matrix, Vector, geometry
from scenes import add, block, collection, instancer, modifier


def painted(obj, name, shade):
    material = bpy.data.materials.get(name) or bpy.data.materials.new(name)
    material.diffuse_color = shade, 0.5, 0.2, 1
    if material.node_tree:
        material.node_tree.nodes["Principled BSDF"].inputs[0].default_value = shade, 0.5, 0.2, 1
    obj.data.materials.append(material)
    return obj


def slab(name, size, location, **values):
    obj = block(name, location=location, **values)
    obj.data.transform(Matrix.Diagonal((*size, 1)))
    return obj


def prop(name, location, into=None, turn=0.0):
    crate = painted(
        block(name, into=into, location=location, rotation_euler=(0, 0, turn)), "Wood", 0.6
    )
    return crate, block(f"{name}-convcolonly", into=into, parent=crate)


def build_arena():
    painted(slab("Floor-col", (40, 40, 1), (0, 0, -0.5)), "Stone", 0.2)
    for index, (x, y) in enumerate(((19, 0), (-19, 0), (0, 19), (0, -19))):
        size = (1, 39.4, 5) if x else (39.4, 1, 4.6)
        wall = painted(slab(f"Wall{index}-col", size, (x, y, 2)), "Brick", 0.9)
    cutter = slab("DoorCutter", (2, 3, 3), (0, -19, 1), display_type="WIRE")
    modifier(wall, "BOOLEAN", object=cutter)
    painted(slab("Ramp-col", (6, 3, 0.4), (8, 8, 0.6), rotation_euler=(0, 0.3, 0)), "Stone", 0.2)
    for index in range(4):
        painted(slab(f"Pillar{index}-col", (1, 1, 4), (-12 + 4 * index, 12, 1.8)), "Brick", 0.9)
        prop(f"Crate{index}", (-10 + 3 * index, -10, 0.48), turn=0.4 * index)
    painted(slab("Altar", (2, 1, 1), (12, -8, 0.45)), "Stone", 0.2)
    slab("UCX_Altar_00", (2, 1, 1), (12, -8, 0.45))
    kit = collection("Kit")
    bpy.context.view_layer.layer_collection.children["Kit"].exclude = True
    barrel = bpy.data.collections.new("Barrel")
    kit.children.link(barrel)
    prop("Barrel", (0, 0, 0.45), into=barrel)
    for index in range(3):
        instancer(f"Barrel{index}", barrel, location=(4 * index, -14, 0))
        prop(f"Spare{index}", (0, 0, 0.5), into=kit)
    add("Spawn_Red", location=(-14, 0, 0))
    add("PlayerStart.001", location=(14, 0, 0.95))
    bpy.context.view_layer.update()


def drawn_meshes():
    return sorted(
        (
            obj
            for obj in bpy.context.view_layer.objects
            if obj.type == "MESH"
            and obj.visible_get()
            and not obj.hide_render
            and obj.display_type != "WIRE"
            and len(obj.data.polygons)
            and not any(mark in obj.name for mark in ("colonly", "UCX_"))
        ),
        key=lambda obj: obj.name,
    )


def world_box(obj):
    evaluated = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    corners = [obj.matrix_world @ Vector(corner) for corner in evaluated.bound_box]
    return (Vector([end(c[axis] for c in corners) for axis in range(3)]) for end in (min, max))


class Planter:
    """Each method plants one fault at a seeded place, and returns the name that is to be blamed."""

    def __init__(self, rng):
        self.rng, self.count = rng, 0
        self.meshes = drawn_meshes()
        boxes = [tuple(world_box(obj)) for obj in self.meshes]
        self.low = Vector([min(low[axis] for low, _ in boxes) for axis in range(3)])
        self.high = Vector([max(high[axis] for _, high in boxes) for axis in range(3)])
        self.unused = rng.sample(self.meshes, len(self.meshes))

    def name(self, stem):
        self.count += 1
        return f"{stem}{self.count}"

    def victim(self, is_fit=lambda obj: True):
        obj = next(filter(is_fit, self.unused), None)
        if obj:
            self.unused.remove(obj)
        return obj

    def in_the_open(self):
        """Above the level, each at a height of its own."""
        x, y = (self.rng.uniform(self.low[axis], self.high[axis]) for axis in (0, 1))
        return Vector((x, y, self.high.z + 10 * (self.count + 1)))

    def duplicate(self):
        if obj := self.victim():
            copy = obj.copy()
            if self.rng.random() < 0.5:
                copy.data = obj.data.copy()
            obj.users_collection[0].objects.link(copy)
            return copy.name
        return None

    def stuck(self):
        """In the face of a wall."""
        walls = [
            obj.matrix_world @ face.center
            for obj in self.meshes
            if not obj.modifiers
            for face in obj.data.polygons
            if len(face.vertices) <= 4
            and _is_wall([obj.matrix_world @ obj.data.vertices[i].co for i in face.vertices])
        ]
        taken = {obj.location[:] for obj in bpy.data.objects if obj.name.startswith("Spawn")}
        if walls := [wall for wall in walls if wall[:] not in taken]:
            return add(self.name("Spawn"), location=self.rng.choice(walls)).name
        return None

    def no_ground(self):
        place = self.in_the_open()
        if self.rng.random() < 0.5:
            place.z = self.low.z - 3
        else:
            place.x = self.high.x + self.rng.uniform(1, 9)
        return add(self.name("Spawn"), location=place).name

    def collider_off(self):
        def is_prop(obj):
            return (
                not obj.children
                and not obj.modifiers
                and "col" not in obj.name
                and obj.spirit_level.shape == "AUTO"
                and min(obj.dimensions) > 0.3
                and min(obj.matrix_world.to_scale()) > 0
            )

        if obj := self.victim(is_prop):
            if obj.rigid_body:
                with bpy.context.temp_override(object=obj):
                    bpy.ops.rigidbody.object_remove()
            low, high = world_box(obj)
            axis, shift = self.rng.randrange(3), Vector()
            shift[axis] = self.rng.choice((-1, 1)) * self.rng.uniform(0.4, 2) * (high - low)[axis]
            collider = add(self.name("Hull") + "-convcolonly", obj.data.copy(), parent=obj)
            collider.matrix_world = Matrix.Translation(shift) @ obj.matrix_world
            return collider.name
        return None

    def no_collider(self):
        return slab(self.name("Platform"), (3, 2, 0.3), self.in_the_open()).name

    def _two_floors(self, offset):
        place = self.in_the_open()
        slab(self.name("Deck") + "-col", (2, 2, 0.2), place)
        return slab(self.name("Deck") + "-col", (2, 2, 0.2), place + Vector(offset)).name

    def gap(self):
        return self._two_floors((2 + self.rng.uniform(0.003, 0.04), 0, 0))

    def step(self):
        return self._two_floors((2, 0, self.rng.uniform(0.003, 0.04)))

    def overlap(self):
        place = self.in_the_open()
        block(self.name("Box") + "-rigid", location=place)
        shift = Vector([self.rng.uniform(0.3, 0.8) for _ in range(3)])
        return block(self.name("Box") + "-rigid", location=place + shift).name

    def mirrored(self):
        if obj := self.victim(
            lambda obj: not obj.children and min(obj.matrix_world.to_scale()) > 0
        ):
            obj.scale[self.rng.randrange(3)] *= -1
            return obj.name
        return None

    def sheared(self):
        parent = add(self.name("Group"), location=self.in_the_open(), scale=(3, 1, 1))
        return block(
            self.name("Box"), parent=parent, rotation_euler=(0, 0, self.rng.uniform(0.2, 1.3))
        ).name

    def zero_scale(self):
        if obj := self.victim(lambda obj: not obj.children):
            obj.scale[self.rng.randrange(3)] = 0
            return obj.name
        return None

    def bad_collider(self):
        return add(self.name("Nothing") + "-col", bpy.data.meshes.new("Empty")).name


def _is_wall(corners):
    normal = geometry.normal(corners)
    heights = [corner.z for corner in corners]
    area = geometry.area_tri(*corners[:3])
    return abs(normal.z) < 0.1 and max(heights) - min(heights) > 1.5 and area > 1
