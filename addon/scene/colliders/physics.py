"""The shapes that Blender's own simulation gives rigid bodies."""

import numpy as np
from bpy.types import Mesh, Object

from ...access import present
from .models import Model, Models

PHYSICS = "PHYSICS"
"""Stands for a kind of shape until the body's own is known."""
# With these, a mesh's deformed shape is not the one that is stored.
_DEFORMING = frozenset(
    {"ARMATURE", "CAST", "CURVE", "DISPLACE", "HOOK", "LATTICE", "MESH_DEFORM", "SHRINKWRAP"}
    | {"SIMPLE_DEFORM", "SMOOTH", "SURFACE_DEFORM", "WARP", "WAVE"}
)


def is_compound(obj: Object | None) -> bool:
    """Its shape is those of its children."""
    return bool(obj and obj.rigid_body and obj.rigid_body.collision_shape == "COMPOUND")


def physics_shape(obj: Object, evaluated: Model, models: Models) -> tuple[str, Model | None]:
    """The kind to fit, and what to. Primitives take the mesh's size, but lie about the origin."""
    body = present(obj.rigid_body)
    shape = body.collision_shape
    if shape in ("MESH", "CONVEX_HULL"):
        mesh = obj.data if isinstance(obj.data, Mesh) and not obj.data.is_editmode else None
        deformed = (mesh and mesh.shape_keys) or any(m.type in _DEFORMING for m in obj.modifiers)
        stored = body.mesh_source == "BASE" or (body.mesh_source == "DEFORM" and not deformed)
        model = models.of_mesh(mesh) if mesh and stored and obj.modifiers else evaluated
        return "OUTLINE" if shape == "MESH" else "HULL", model
    x, y, z = (np.ptp(evaluated.points, axis=0) / 2).tolist()
    if shape == "BOX":
        return "BOX", models.of_box((x, y, z))
    if shape == "SPHERE":
        return "CIRCLE", models.of_empty(max(x, y, z), True)
    return "CAPSULE" if shape == "CAPSULE" else "HULL", models.of_primitive(shape, max(x, y), z)
