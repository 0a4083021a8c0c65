"""The physics extensions of OMI and Khronos, whose numbers lie in a node's own axes.

Boxes, spheres, capsules and cylinders are their own mirror images. Meshes and motion are not.
"""

from collections.abc import Iterator, Mapping
from typing import Any

from ...edit.notes import Note
from ...maths.linalg import Matrix
from .document import Json
from .hierarchy import Hierarchy
from .sharing import unshare

_BODIES = ("OMI_physics_body", "KHR_physics_rigid_bodies")
_SHAPE_LISTS = {"OMI_physics_shape": ("shapes", "shape"), "OMI_collider": ("colliders", "collider")}
_OMI_JOINT = "OMI_physics_joint"
PHYSICS_EXTENSIONS = (*_BODIES, *_SHAPE_LISTS, _OMI_JOINT)
_POLAR, _AXIAL = (-1, 1, 1), (1, -1, -1, 1)
_MOTION = {
    "linearVelocity": _POLAR,
    "centerOfMass": _POLAR,
    "angularVelocity": _AXIAL,
    "inertiaOrientation": _AXIAL,
}


def has_physics(node: Json) -> bool:
    return any(name in node.get("extensions", ()) for name in PHYSICS_EXTENSIONS)


def mirror_physics(
    tree: Hierarchy, flips: Mapping[int, Matrix], notes: list[Note]
) -> list[tuple[Json, Matrix | None]]:
    """Returns the shapes that name a mesh, each with the matrix to bake into it."""
    users: list[tuple[Json, Matrix | None]] = []
    for index in tree.order:
        extensions = tree.nodes[index].get("extensions", {})
        for body in (_at(extensions, name) for name in _BODIES):
            geometries = [_at(body, role, "geometry") for role in ("collider", "trigger")]
            users += [(shape, flips.get(index)) for shape in geometries]
            if index in flips:
                _flip_motion(_at(body, "motion") or body)
            if index in flips and any("node" in shape for shape in geometries):
                text = "takes its collider from another node, which may not be mirrored with it"
                notes.append(Note(tree.labels[index], text))
        joint = _OMI_JOINT in extensions or _at(extensions, _BODIES[1], "joint")
        if joint and index in flips:
            notes.append(Note(tree.labels[index], "has a physics joint, whose limits were kept"))
    users += _listed_shapes(tree, flips)
    meshes = tree.document.all("meshes")
    return [(shape, flip) for shape, flip in users if _is_index(shape.get("mesh"), meshes)]


def _listed_shapes(
    tree: Hierarchy, flips: Mapping[int, Matrix]
) -> Iterator[tuple[Json, Matrix | None]]:
    """OMI keeps shapes in a list, where nodes share them."""
    for name, (plural, key) in _SHAPE_LISTS.items():
        shapes = _at(tree.document.root, "extensions", name).get(plural)
        if not isinstance(shapes, list):
            continue
        users = []
        for index in tree.order:
            extensions = tree.nodes[index].get("extensions", {})
            roles = [_at(extensions, _BODIES[0], role) for role in ("collider", "trigger")]
            for holder in (_at(extensions, name), *roles):
                if _is_index(holder.get(key), shapes) and _mesh_holders(shapes[holder[key]]):
                    users.append((holder, key, flips.get(index)))
        wishes = unshare(shapes, users)
        for number, shape in enumerate(shapes):
            yield from ((holder, wishes.get(number)) for holder in _mesh_holders(shape))


def _mesh_holders(shape: Any) -> list[Json]:
    holders = (_at(shape), *(_at(shape, kind) for kind in ("convex", "trimesh", "hull")))
    return [holder for holder in holders if "mesh" in holder]


def _flip_motion(motion: Json) -> None:
    for key, signs in _MOTION.items():
        values = motion.get(key)
        if isinstance(values, list) and all(type(value) in (int, float) for value in values):
            values[: len(signs)] = [v * sign + 0 for v, sign in zip(values, signs, strict=False)]


def _at(holder: Any, *keys: str) -> Json:
    """The object down this path. Nothing has checked these extensions, so it may be absent."""
    for key in keys:
        holder = holder.get(key) if isinstance(holder, dict) else None
    return holder if isinstance(holder, dict) else {}


def _is_index(value: Any, items: list[Any]) -> bool:
    return type(value) is int and 0 <= value < len(items)
