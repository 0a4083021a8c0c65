"""A scene on which an edit has every kind of work to do."""

import bpy
from scenes import ACROSS_X, add, collection, cube, instancer, key, modifier, nodes, reflect, select


def busy_scene():
    """It has been reflected once, so that the next edit has copies to give up and delete."""
    content = collection("Prefab", linked=False)
    rock = cube("Rock", into=content)
    loose, wall, lift, scatter = (
        cube("Loose", rock.data),
        cube("Wall"),
        cube("Lift"),
        cube("Scatter"),
    )
    modifier(wall, "MIRROR", mirror_object=add("Pivot", location=(1, 2, 3)))
    key(lift, "location", {1: 0, 9: 3}, index=0)
    nodes(scatter, "GeometryNodeTransform")[0].inputs["Translation"].default_value = (1, 0, 0)
    cube("Child", parent=cube("Parent", scale=(-2, 1, 1)))
    select(loose)
    bpy.ops.rigidbody.object_add(type="PASSIVE")
    bpy.ops.spirit_level.accept_pair(first="Loose", second="Wall")
    chosen = instancer("A", content), loose, wall, lift, scatter
    reflect(*chosen, **ACROSS_X)
    select(*chosen, bpy.data.objects["Parent"])
    bpy.context.scene.frame_set(1)
