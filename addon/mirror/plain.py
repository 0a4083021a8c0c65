"""Plain meshes, which most of a level is: nothing hangs on them but their data and their children.

They depend on nothing and are never in doubt, so an edit plans them once and moves them in bulk.
"""

from collections.abc import Mapping

from bpy.types import Object

from ...core.maths.linalg import FLIP_X, Matrix
from ..scene.animation import data_drivers
from ..write.poses import Pose, finite_poses, turn_of
from .ladder import TOP
from .plan import Plan
from .request import Goal, Request
from .signs import is_sign


def plain_meshes(request: Request) -> dict[Object, Pose]:
    """Those for which the request comes down to flipping the mesh's X and mirroring the pose."""
    if request.goal is not Goal.BAKE or request.share_meshes or request.forward == "X":
        return {}
    users = {
        obj: obj.data
        for mirror, objects in by_transform(request.transforms).items()
        if turn_of(mirror)
        for obj in objects
        if obj.type == "MESH"
        and not (obj.parent or obj.modifiers or obj.constraints or obj.animation_data)
        and not (obj.field or obj.rigid_body_constraint or obj.instance_type != "NONE")
        and not is_sign(obj)
    }
    one_user_each = dict(zip(users.values(), users, strict=True))
    if driven := {mesh for mesh, obj in one_user_each.items() if data_drivers(obj)}:
        users = {obj: mesh for obj, mesh in users.items() if mesh not in driven}
    return finite_poses(users) if users else {}


def plain_plan(mirror: Matrix) -> Plan:
    return Plan(mirror, FLIP_X, mirror, TOP)


def by_transform(transforms: Mapping[Object, Matrix]) -> dict[Matrix, list[Object]]:
    groups: dict[Matrix, list[Object]] = {}
    last, group = None, []
    for obj, transform in transforms.items():
        if transform is not last:  # Hashing a matrix takes longer than all the rest.
            last, group = transform, groups.setdefault(transform, [])
        group.append(obj)
    return groups
