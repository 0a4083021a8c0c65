"""The main job: builds half a level, reflects it into a whole one, checks it, prints the findings.

It also runs in Blender itself, with the extension enabled: blender --python scripts/demo.py
"""

import json
import tempfile
from math import radians
from pathlib import Path

import bpy


def build_west_wing() -> None:
    bpy.data.batch_remove(list(bpy.data.objects))
    bpy.ops.mesh.primitive_cube_add(size=1)
    block = bpy.context.object.data
    bpy.ops.mesh.primitive_cylinder_add(radius=0.5, depth=1)
    post = bpy.context.object.data
    bpy.data.batch_remove(list(bpy.data.objects))

    def place(
        name: str, x: float, y: float, size: float = 1, turn: float = 0, mesh: object = block
    ) -> None:
        obj = bpy.data.objects.new(name, mesh)
        obj.location, obj.scale, obj.rotation_euler.z = (x, y, 0.5), (size, size, 1), radians(turn)
        bpy.context.scene.collection.objects.link(obj)
        obj.select_set(True)

    # Godot's -col and Unreal's USP_ mark these as colliders, with no set-up.
    walls = [(x, y) for x in range(-6, 0) for y in range(-4, 5) if x == -6 or abs(y) == 4]
    for number, (x, y) in enumerate(walls):
        place(f"Wall{number:02}.L-col", x + 0.5, y)
    place("USP_Pillar.L", -3, -1.5, size=1.4, mesh=post)
    place("Crate.L-col", -4.75, 2, size=0.7, turn=25)  # Pushed into the wall.
    place("Chest.L-col", -1.8, 1.2, size=1.1, turn=-15)
    place("Bench.L-col", -0.35, -2.2)  # Over the mirror plane, so it will meet its own image.


def main() -> None:
    if not hasattr(bpy.types.Scene, "spirit_level"):
        import spirit_level

        spirit_level.register()
    build_west_wing()
    bpy.ops.spirit_level.reflect(normal=(1, 0, 0), point=(0, 0, 0), duplicate=True)
    negative = sum(obj.matrix_world.is_negative for obj in bpy.data.objects)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "report.json")
        bpy.ops.spirit_level.flag_overlaps(filepath=str(path))
        report = json.loads(path.read_text(encoding="utf-8"))["files"][0]
    print(f"{report['colliders']} colliders, {negative} with a negative scale")
    for finding in report["findings"]:
        print(f"  {finding['code']}: {finding['message']}")


if __name__ == "__main__":
    main()
