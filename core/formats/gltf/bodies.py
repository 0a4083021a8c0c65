"""What the physics extensions of OMI and Khronos say of a node, in all their drafts."""

from collections.abc import Iterator
from typing import NamedTuple

from ...errors import GeometryError
from ...maths.linalg import IDENTITY, Matrix, Vec3, chain
from ...scene.physics import BodyKind
from .document import Document, Json, item_at, object_at
from .hierarchy import Hierarchy
from .schema import KHR_BODY, KHR_SHAPE_LISTS, OMI_BODY, OMI_JOINT, OMI_SHAPE_LISTS

_KINDS = {"convex": "hull", "trimesh": "triangles"}
_OMI_BODIES = {"static": BodyKind.STATIC, "trigger": BodyKind.AREA}
_OMI_CLASSES = {"kinematic": "AnimatableBody3D", "character": "CharacterBody3D"}
# Metres across, for a plane that has no end.
_ENDLESS = 20_000.0


class Body(NamedTuple):
    kind: BodyKind
    node_type: str = ""


class PhysicsShape(NamedTuple):
    kind: str
    """Box, sphere, capsule, cylinder, hull or triangles, in lower case. Others keep their word."""
    size: Vec3 = (0.0, 0.0, 0.0)
    """Of a round shape: its radius below, the height between its two centres, its radius above."""
    meshes: tuple[tuple[int, Matrix], ...] = ()
    """Of a hull or triangles, each with its place in the node's space."""
    is_trigger: bool = False
    layer_bits: int = 1
    mask_bits: int = 1


def body_of(node: Json) -> Body | None:
    """The shapes of a body are on its own node, and on all below it up to the next body."""
    khronos, omi = (object_at(node, "extensions", name) for name in (KHR_BODY, OMI_BODY))
    if "motion" in khronos:
        is_kinematic = object_at(khronos, "motion").get("isKinematic")
        return Body(BodyKind.MOVING, "AnimatableBody3D" if is_kinematic else "RigidBody3D")
    if "motion" in omi or "type" in omi:
        word = str((object_at(omi, "motion") or omi).get("type"))
        if word in _OMI_BODIES:
            return Body(_OMI_BODIES[word])
        return Body(BodyKind.MOVING, _OMI_CLASSES.get(word, "RigidBody3D"))
    for body in (khronos, omi):
        if "trigger" in body and object_at(body, "trigger").keys().isdisjoint(
            ("shape", "geometry")
        ):
            return Body(BodyKind.AREA)
    return None


def joints_by_body(tree: Hierarchy) -> dict[str, frozenset[str]]:
    """By name. Bodies that share a joint do not collide, unless that says so."""
    found: dict[str, frozenset[str]] = {}
    for index, node in enumerate(tree.nodes):
        extensions = node.get("extensions", {})
        joint = object_at(extensions, KHR_BODY, "joint") or object_at(extensions, OMI_JOINT)
        if not joint or joint.get("enableCollision"):
            continue
        ends = joint.get("nodeA", index), joint.get("nodeB", joint.get("connectedNode", -1))
        for end in (int(end) for end in ends if item_at(tree.nodes, end)):
            above = [i for i in tree.lineage(end) if body_of(tree.nodes[i])]
            above += [i for i in tree.lineage(end) if _has_collider(tree.nodes[i])]
            if above:
                name = tree.labels[above[0]]
                found[name] = found.get(name, frozenset()) | {tree.labels[index]}
    return found


def _has_collider(node: Json) -> bool:
    return any(object_at(node, "extensions", name, "collider") for name in (KHR_BODY, OMI_BODY))


def shapes_of(tree: Hierarchy, index: int) -> Iterator[PhysicsShape]:
    """Raises `GeometryError` for one that names what the file does not have."""
    root, extensions = tree.document.root, tree.nodes[index].get("extensions", {})
    for role in ("collider", "trigger"):
        use = object_at(extensions, KHR_BODY, role)
        if "geometry" in use or "shape" in use:
            shape = _khronos_shape(tree, index, object_at(use, "geometry") or use)
            layer, mask = _filter_bits(root, KHR_BODY, use)
            yield shape._replace(is_trigger=role == "trigger", layer_bits=layer, mask_bits=mask)
        use = object_at(extensions, OMI_BODY, role)
        if use.get("shape", -1) != -1:
            shape = _omi_shape(tree.document, "OMI_physics_shape", use)
            layer, mask = _filter_bits(root, OMI_BODY, use)
            yield shape._replace(is_trigger=role == "trigger", layer_bits=layer, mask_bits=mask)
    for name in OMI_SHAPE_LISTS:
        if use := object_at(extensions, name):
            yield _omi_shape(tree.document, name, use)


def _omi_shape(document: Document, name: str, use: Json) -> PhysicsShape:
    plural, key = OMI_SHAPE_LISTS[name]
    shapes = object_at(document.root, "extensions", name).get(plural)
    record = item_at(shapes, use[key]) if key in use else use
    return _listed_shape(document, record, is_omi=True)


def _khronos_shape(tree: Hierarchy, index: int, geometry: Json) -> PhysicsShape:
    document, kind = tree.document, "hull" if geometry.get("convexHull") else "triangles"
    if "shape" in geometry:
        lists = (object_at(document.root, "extensions", name) for name in KHR_SHAPE_LISTS)
        shapes = next(filter(None, lists), {}).get("shapes")
        return _listed_shape(document, item_at(shapes, geometry["shape"]), is_omi=False)
    if "node" not in geometry:
        return PhysicsShape(kind, meshes=_one_mesh(document, geometry))
    if not item_at(tree.nodes, geometry["node"]):
        raise GeometryError("its physics shape names a node that the file does not have")
    top = int(geometry["node"])
    placed = [(top, IDENTITY if top == index else tree.locals[top])]
    for number, matrix in placed:
        children = tree.nodes[number].get("children", ())
        placed += [(child, chain(matrix, tree.locals[child])) for child in children]
    meshes = tuple((tree.nodes[i]["mesh"], at) for i, at in placed if "mesh" in tree.nodes[i])
    return PhysicsShape(kind, meshes=meshes)


def _one_mesh(document: Document, holder: Json) -> tuple[tuple[int, Matrix]]:
    if not item_at(document.all("meshes"), holder.get("mesh")):
        raise GeometryError("its physics shape names a mesh that the file does not have")
    return ((int(holder["mesh"]), IDENTITY),)


def _listed_shape(document: Document, record: Json, is_omi: bool) -> PhysicsShape:
    word = record.get("type")
    if not isinstance(word, str):
        raise GeometryError("it names a physics shape that the file does not have")
    kind, values = _KINDS.get(word, word), object_at(record, word) or record
    shape = PhysicsShape(kind, is_trigger=bool(record.get("isTrigger") or values.get("isTrigger")))
    if kind in ("hull", "triangles") or word == "mesh":
        is_hull = kind == "hull" or values.get("convexHull")
        kind = "hull" if is_hull else "triangles"
        return shape._replace(kind=kind, meshes=_one_mesh(document, values))
    if kind == "box":
        size = values.get("size", [1, 1, 1])
        if not isinstance(size, list) or len(size) != 3:
            raise GeometryError("the size of its box is not three numbers")
        return shape._replace(size=(_length(size[0]), _length(size[1]), _length(size[2])))
    if kind == "plane":
        x, z = (_length(values.get(key, _ENDLESS)) for key in ("sizeX", "sizeZ"))
        return shape._replace(kind="box", size=(x, 0.0, z))
    if kind in ("sphere", "capsule", "cylinder"):
        return shape._replace(size=_round_size(kind, values, is_omi))
    return shape


def _round_size(kind: str, values: Json, is_omi: bool) -> Vec3:
    radius = values.get("radius", 0.5 if is_omi or kind == "sphere" else 0.25)
    below, above = (_length(values.get(key, radius)) for key in ("radiusBottom", "radiusTop"))
    if kind == "sphere":
        return below, 0.0, below
    if not is_omi:
        return below, _length(values.get("height", 0.5)), above
    if kind == "capsule" and values.keys() & {"radiusBottom", "radiusTop"}:
        return below, _length(values.get("height", 1)), above
    # OMI's drafts with one radius, which Godot writes, give the height with the caps.
    height = _length(values.get("height", 2))
    return below, max(0.0, height - 2 * below) if kind == "capsule" else height, above


def _length(value: object) -> float:
    if not isinstance(value, int | float) or not 0 <= value < 1e38:
        raise GeometryError(f"its physics shape has a size of {value!r:.40}")
    return float(value)


def _filter_bits(root: Json, name: str, use: Json) -> tuple[int, int]:
    """Each filter is a layer, after that of the shapes with none. Both of a pair must agree."""
    records = object_at(root, "extensions", name).get("collisionFilters")
    if not isinstance(records, list):
        return 1, 1
    filters = [{}, *map(object_at, records)]
    own = item_at(records, use.get("collisionFilter"))
    agreed = (_lets(own, other) and _lets(other, own) for other in filters)
    return 1 << filters.index(own), sum(meets << bit for bit, meets in enumerate(agreed))


def _lets(own: Json, other: Json) -> bool:
    def systems(holder: Json, key: str) -> set[str]:
        return set(map(str, holder[key])) if isinstance(holder.get(key), list) else set()

    theirs = systems(other, "collisionSystems")
    if not theirs:
        return True
    if "collideWithSystems" in own and not theirs & systems(own, "collideWithSystems"):
        return False
    return not theirs <= systems(own, "notCollideWithSystems")
