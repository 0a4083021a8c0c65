"""The manual's 3D level: the red half of a capture-the-flag map."""

from math import radians

import bmesh
import bpy
from mathutils import Matrix

Triple = tuple[float, float, float]
Part = tuple[str, Triple, Triple, str]  # A form, the middle of its base, its size and its paint.

PAINTS = {
    "Red Team": (0.85, 0.08, 0.06),
    "Blue Team": (0.06, 0.25, 0.95),
    "Stone": (0.55, 0.52, 0.47),
    "Grass": (0.17, 0.3, 0.11),
    "Leaves": (0.05, 0.2, 0.08),
    "Path": (0.5, 0.4, 0.24),
    "Wood": (0.45, 0.22, 0.07),
    "Water": (0.1, 0.35, 0.5),
}
MODELS: dict[str, list[Part]] = {
    "Ground": [
        ("box", (0, 0, -1), (13, 17, 1), "Grass"),
        ("box", (2, 0, 0), (9, 2, 0.02), "Path"),
        ("box", (-1.5, -2.5, 0), (2, 3, 0.02), "Path"),
    ],
    "River": [("box", (0, 0, -1), (3, 17, 0.6), "Water")],
    "Bridge": [
        ("box", (0, 0, 0), (4.4, 2.4, 0.2), "Wood"),
        *(("box", (0, y, 0.7), (4.4, 0.12, 0.12), "Wood") for y in (-1.1, 1.1)),
        *(("box", (x, y, 0.2), (0.2, 0.2, 0.8), "Wood") for x in (-2, 0, 2) for y in (-1.1, 1.1)),
    ],
    "Wall": [("box", (0, 0, 0), (4, 0.8, 1.6), "Stone")],
    "Merlons": [("box", (x - 1.5, 0, 1.6), (0.55, 0.8, 0.4), "Stone") for x in range(4)],
    "Tower": [
        ("cylinder", (0, 0, 0), (2.2, 2.2, 3.2), "Stone"),
        ("cone", (0, 0, 3.2), (2.9, 2.9, 1.8), "Red Team"),
    ],
    "Keep": [
        ("box", (0, 0, 0), (3.4, 4, 1.8), "Stone"),
        ("box", (-0.6, 0.9, 1.8), (2.2, 2.2, 1.6), "Stone"),
        ("cone", (-0.6, 0.9, 3.4), (3.3, 3.3, 1.4), "Red Team"),
        *(
            ("box", (1.9 + 0.4 * step, -1.2, 0), (0.4, 1.6, 1.5 - 0.3 * step), "Stone")
            for step in range(5)
        ),
    ],
    "Flag": [
        ("cylinder", (0, 0, 0), (0.12, 0.12, 2.6), "Wood"),
        ("box", (0.7, 0, 1.7), (1.3, 0.06, 0.8), "Red Team"),
    ],
    "Spawn": [("cylinder", (0, 0, 0), (2.2, 2.2, 0.1), "Red Team")],
    "Crate": [("box", (0, 0, 0), (1.1, 1.1, 1.1), "Wood")],
    "Barrel": [("cylinder", (0, 0, 0), (0.9, 0.9, 1.2), "Wood")],
    "Cover": [("box", (0, 0, 0), (0.7, 3, 1), "Stone")],
    "Tree": [
        ("cylinder", (0, 0, 0), (0.35, 0.35, 0.8), "Wood"),
        ("cone", (0, 0, 0.7), (2, 2, 1.8), "Leaves"),
        ("cone", (0, 0, 1.7), (1.4, 1.4, 1.5), "Leaves"),
    ],
}
WALLS = [(-10.5, 7.5, 0), (-6.5, 7.5, 0), (-10.5, -7.5, 0), (-6.5, -7.5, 0)]
WALLS += [(-13.5, y, 90) for y in (-4, 0, 4)]
# Each model's x, y and turn in degrees. A crate and a barrel are pushed into their neighbors.
PLACES = {
    "Ground": [(-8, 0, 0)],
    "Wall": WALLS,
    "Merlons": WALLS,
    "Tower": [(-13.3, 7.1, 0), (-13.3, -7.1, 0)],
    "Keep": [(-11, 2.2, 0)],
    "Flag": [(-8.6, 4.2, 0)],
    "Spawn": [(-9.5, -3.8, 0)],
    "Cover": [(-4.2, -3.6, 15), (-5, 3.2, -25)],
    "Crate": [(-4.85, -4.4, 40), (-6.4, 5.9, 0), (-7.6, 6.1, 10)],
    "Barrel": [(-12.85, -1.2, 0), (-12.3, -2.2, 0)],
    "Tree": [(-3, 6.9, 0), (-2.6, 4.6, 0)],
}
COLLIDERS = {"Wall", "Cover", "Crate", "Barrel"}


def _mesh(model: str) -> bpy.types.Mesh:
    mesh, builder = bpy.data.meshes.new(model), bmesh.new()
    paints = list(dict.fromkeys(part[3] for part in MODELS[model]))
    for form, base, size, paint in MODELS[model]:
        matrix = Matrix.LocRotScale(base, None, size) @ Matrix.Translation((0, 0, 0.5))
        if form == "box":
            made = bmesh.ops.create_cube(builder, size=1, matrix=matrix)
        else:
            radii = {"radius1": 0.5, "radius2": 0.5 * (form == "cylinder")}
            made = bmesh.ops.create_cone(
                builder, cap_ends=True, segments=12, depth=1, matrix=matrix, **radii
            )
        for face in {face for vertex in made["verts"] for face in vertex.link_faces}:
            face.material_index = paints.index(paint)
    for paint in paints:
        mesh.materials.append(bpy.data.materials[paint])
    builder.to_mesh(mesh)
    builder.free()
    return mesh


def build_red_half() -> None:
    """In a collection of that name, in place of all that the file held."""
    data = bpy.data
    data.batch_remove([*data.objects, *data.collections, *data.meshes, *data.materials])
    for name, color in PAINTS.items():
        data.materials.new(name).diffuse_color = (*color, 1)
    half = data.collections.new("Red Half")
    bpy.context.scene.collection.children.link(half)
    for model in ("River", "Bridge"):
        half.objects.link(data.objects.new(model, _mesh(model)))
    for model, places in PLACES.items():
        mesh = _mesh(model)
        for number, (x, y, turn) in enumerate(places, 1):
            name = f"{model}{number if len(places) > 1 else ''}"
            obj = data.objects.new(f"{name}.L-col" if model in COLLIDERS else f"Red_{name}", mesh)
            obj.location, obj.rotation_euler.z = (x, y, 0), radians(turn)
            half.objects.link(obj)
