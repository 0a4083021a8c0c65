"""The main job: builds half of a two-team map, keeps it symmetric through edits, and checks it.

It also runs in Blender itself, with the extension enabled: blender --python scripts/demo.py
"""

import json
import tempfile
from collections.abc import Callable
from math import radians
from pathlib import Path

import bpy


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


def print_findings(check: Callable[..., object]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "report.json")
        check(filepath=str(path))
        for finding in json.loads(path.read_text(encoding="utf-8"))["files"][0]["findings"]:
            print(f"  {finding['code']}: {finding['message']}")


def main() -> None:
    if not hasattr(bpy.types.Scene, "spirit_level"):
        import spirit_level

        spirit_level.register()
    tools, objects = bpy.ops.spirit_level, bpy.data.objects
    build_west_wing()
    print("Symmetrize the red half")
    tools.symmetrize(collection="Red Half", normal=(1, 0, 0), point=(0, 0, 0))
    spawn = objects["Blue_Spawn"]
    print(
        f"  {spawn.name} has the team {spawn['team']} and the material {spawn.active_material.name}"
    )
    print(f"  {sum(obj.matrix_world.is_negative for obj in objects)} objects have a negative scale")

    print("Move the red chest, and check the symmetry")
    objects["Chest.L-col"].location.y += 0.5
    print_findings(tools.check_symmetry)
    print("Update the copies, and check again")
    tools.symmetrize(collection="Red Half")
    print_findings(tools.check_symmetry)
    print("Flag overlaps")
    print_findings(tools.flag_overlaps)


if __name__ == "__main__":
    main()
