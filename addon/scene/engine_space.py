"""An object's transform in an engine's terms."""

from math import degrees
from typing import NamedTuple

from bpy.types import ArmatureModifier, Object

from ...core.errors import GeometryError
from ...core.maths.engines import BLENDER, GLTF, UNITY, Engine
from ...core.maths.linalg import (
    IDENTITY,
    Matrix,
    Vec3,
    chain,
    inverse,
    is_finite,
    translation_matrix,
)
from ...core.maths.rotations import nearest_euler
from ...core.maths.trs import Decomposition
from ...core.transforms.writers import engine_text, shear_loss
from .matrices import SceneMatrices, rows, total_scale
from .relations import instanced_collection

# glTFast leaves the node as glTF has it, and adds a turned child to hold the camera or light.
UNITY_AIM_HINT = (
    "for the object that holds the Camera or Light component. glTFast puts that on a child, so "
    "paste on the child in world space"
)


class Extracted(NamedTuple):
    matrix: Matrix
    parts: Decomposition
    """In the engine's space."""
    text: str
    loss: str


def is_aimed(obj: Object | None) -> bool:
    return obj is not None and obj.type in ("CAMERA", "LIGHT")


def aim(obj: Object | None, engine: Engine) -> Matrix:
    return engine.aim if is_aimed(obj) else IDENTITY


def content_offset(obj: Object | None, engine: Engine) -> Matrix:
    """The glTF exporter moves an instancer's node by its prefab's offset, and its children too."""
    content = instanced_collection(obj) if obj and engine is not BLENDER else None
    return translation_matrix((-content.instance_offset)[:]) if content else IDENTITY


def node_frame(obj: Object, engine: Engine) -> Matrix:
    """Where its node lies in its own axes."""
    return engine.aim if is_aimed(obj) else content_offset(obj, engine)


def is_skinned(obj: Object | None) -> bool:
    if obj is None or obj.type != "MESH" or not obj.vertex_groups:
        return False
    return any(isinstance(m, ArmatureModifier) and m.object for m in obj.modifiers)


def special_frame(obj: Object, engine: Engine, matrices: SceneMatrices) -> Matrix | None:
    """What the glTF exporter's node is relative to, where that is not the parent object."""
    parent = obj.parent
    if engine is BLENDER:
        return None
    if is_skinned(obj):
        return matrices.world(obj)  # Its node has no transform: the joints place it.
    if parent and is_skinned(parent):
        rig = parent.parent
        return matrices.world(rig) if rig and rig.pose else IDENTITY
    bones = parent.pose.bones if parent and parent.pose and obj.parent_type == "BONE" else None
    if parent and bones and obj.parent_bone in bones:
        # A joint lies at the bone's head, and keeps the bone's own axes.
        return chain(matrices.world(parent), rows(bones[obj.parent_bone].matrix), GLTF.aim)
    return None


def for_engine(obj: Object, engine: Engine, local: bool, matrices: SceneMatrices) -> Matrix:
    if not local:
        return chain(matrices.world(obj), node_frame(obj, engine))
    if frame := special_frame(obj, engine, matrices):
        return chain(inverse(frame), matrices.world(obj), node_frame(obj, engine))
    return chain(inverse(aim(obj.parent, engine)), matrices.local(obj), node_frame(obj, engine))


def extract(obj: Object, engine: Engine, local: bool, matrices: SceneMatrices) -> Extracted:
    matrix = for_engine(obj, engine, local, matrices)
    if not is_finite(matrix):
        raise GeometryError(f'the transform of "{obj.name}" holds NaN or infinity')
    written = parts = engine.split(matrix, total_scale(obj))
    if engine is UNITY and obj.parent and not local:
        # Unity's world placement pairs a world position and rotation with the local scale.
        written = parts._replace(scale=engine.split(for_engine(obj, engine, True, matrices)).scale)
    return Extracted(matrix, parts, engine_text(engine, matrix, written), shear_loss(engine, parts))


def euler_shown(obj: Object, engine: Engine, parts: Decomposition) -> Vec3:
    """Blender shows an object's own Euler order and turns; an engine has one way for all."""
    if engine is not BLENDER or len(obj.rotation_mode) != 3:
        return engine.euler(parts.rotation)
    x, y, z = map(degrees, nearest_euler(parts.rotation, obj.rotation_mode, obj.rotation_euler[:]))
    return x, y, z
