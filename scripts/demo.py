"""The main job: mirrors half of a two-team map, plants faults in it, finds them and mends them.

It also runs in Blender itself, with the extension enabled: blender --python scripts/demo.py
"""

import json
import tempfile
from math import radians
from pathlib import Path

import bpy
from mathutils import Matrix


def build_west_wing() -> None:
    """In the collection Red Half, and selected."""
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.collections])
    bpy.ops.mesh.primitive_cube_add(size=1)
    block = bpy.context.object.data
    bpy.ops.mesh.primitive_cylinder_add(radius=0.5, depth=1)
    post = bpy.context.object.data
    bpy.data.batch_remove(list(bpy.data.objects))
    half = bpy.data.collections.new("Red Half")
    bpy.context.scene.collection.children.link(half)

    def place(
        name: str, x: float, y: float, size: float = 1, turn: float = 0, mesh: object = block
    ) -> bpy.types.Object:
        obj = bpy.data.objects.new(name, mesh)
        obj.location, obj.scale, obj.rotation_euler.z = (x, y, 0.5), (size, size, 1), radians(turn)
        half.objects.link(obj)
        obj.select_set(True)
        return obj

    # Godot's -col and Unreal's USP_ mark these as colliders, with no set-up.
    walls = [(x, y) for x in range(-6, 0) for y in range(-4, 5) if x == -6 or abs(y) == 4]
    for number, (x, y) in enumerate(walls):
        place(f"Wall{number:02}.L-col", x + 0.5, y)
    place("USP_Pillar.L", -3, -1.5, size=1.4, mesh=post)
    place("Crate.L-col", -4.75, 2, size=0.7, turn=25)  # Pushed into the wall.
    place("Chest.L-col", -1.8, 1.2, size=1.1, turn=-15)
    place("Bench.L-col", -0.35, -2.2)  # Over the mirror plane, so it will meet its own image.
    place("Tower", 0, 0, size=1.2, mesh=post)  # Its own image, so there stays one.
    spawn = place("Red_Spawn", -4.2, 0, mesh=post.copy())
    spawn.scale.z, spawn.location.z, spawn["team"] = 0.1, 0.05, "red"
    for team, color in (("Blue", (0.1, 0.25, 0.9, 1)), ("Red", (0.9, 0.1, 0.1, 1))):
        paint = bpy.data.materials.new(f"{team} Team")
        paint.diffuse_color = color
    spawn.data.materials.append(paint)


def add_to_the_half(name: str, location: tuple[float, ...], *size: float) -> bpy.types.Object:
    """A box of this size, or with none an empty."""
    mesh = bpy.data.objects["Chest.L-col"].data.copy() if size else None
    if mesh:
        mesh.transform(Matrix.Diagonal((*size, 1)))
    obj = bpy.data.objects.new(name, mesh)
    obj.location = location
    bpy.data.collections["Red Half"].objects.link(obj)
    return obj


def furnish() -> None:
    bpy.data.objects["USP_Pillar.L"].scale.z = 1.4
    add_to_the_half("Floor-col", (0, 0, -0.1), 12, 9, 0.2)
    add_to_the_half("Red_PlayerStart", (-4.2, 0, 0))
    barrel = add_to_the_half("Barrel.L", (-3, 2.6, 0.4), 0.6, 0.6, 0.8)
    add_to_the_half("Barrel.L-convcolonly", (0, 0, 0), 0.6, 0.6, 0.8).parent = barrel


def plant_faults() -> None:
    objects = bpy.data.objects
    bpy.data.collections["Red Half"].objects.link(objects["Chest.L-col"].copy())
    objects["Red_PlayerStart"].location.x = -5.2
    objects["Barrel.L-convcolonly"].location.x = 1
    rug = add_to_the_half("Red_Rug", (-2, -3, -0.01), 1.5, 0.8, 0.02)
    rug.data.materials.append(bpy.data.materials["Red Team"])


def update_and_check() -> list[str]:
    """The errors."""
    bpy.ops.spirit_level.symmetrize(collection="Red Half")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "report.json")
        bpy.ops.spirit_level.check_level(filepath=str(path))
        findings = json.loads(path.read_text(encoding="utf-8"))["files"][0]["findings"]
    return [f"{f['code']}: {f['message']}" for f in findings if f["severity"] == "error"]


def show(errors: list[str]) -> None:
    print(*(f"  {error}" for error in errors or ["no errors"]), sep="\n")


def main() -> None:
    if not hasattr(bpy.types.Scene, "spirit_level"):
        import spirit_level

        spirit_level.register()
    tools, objects = bpy.ops.spirit_level, bpy.data.objects
    build_west_wing()
    furnish()
    print("Mirror the red half, and check the level")
    tools.symmetrize(collection="Red Half", normal=(1, 0, 0), point=(0, 0, 0))
    pad = objects["Blue_Spawn"]
    print(f"  {pad.name} has the team {pad['team']} and the material {pad.active_material.name}")
    print(f"  {sum(obj.matrix_world.is_negative for obj in objects)} objects have a negative scale")
    show(update_and_check())

    print("Plant four faults, and check again")
    plant_faults()
    show(errors := update_and_check())

    print("Press each one's fix")
    for _ in errors:
        tools.fix_finding()
        left = update_and_check()
    show(left)
    if left or len(errors) != 4:
        raise SystemExit("The demo did not go as it should.")


if __name__ == "__main__":
    main()
