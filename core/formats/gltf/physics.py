"""Mirroring the physics extensions of OMI and Khronos, whose numbers lie in a node's own axes.

Boxes, spheres, capsules and cylinders are their own mirror images. Meshes, motion and the limits
of joints are not.
"""

from collections.abc import Iterator, Mapping
from copy import deepcopy

from ...edit.notes import Note
from ...edit.plan import Step
from ...maths.linalg import IDENTITY, Matrix
from .document import Json, item_at, object_at
from .hierarchy import DEFAULTS, Hierarchy
from .placement import place
from .references import geometry_links
from .schema import KHR_BODY, KHR_SHAPE_LISTS, OMI_BODY, OMI_JOINT, OMI_SEAT, OMI_SHAPE_LISTS
from .sharing import unshare

MeshUser = tuple[Json, Matrix | None]
"""What names a `mesh`, and the matrix to bake into that."""

_ROLES = ("collider", "trigger")
_POLAR, _AXIAL = (-1, 1, 1), (1, -1, -1, 1)
_VECTORS = {
    **dict.fromkeys(("linearVelocity", "centerOfMass", "back", "foot", "knee"), _POLAR),
    **dict.fromkeys(("angularVelocity", "inertiaOrientation"), _AXIAL),
}
# A flip of X reverses a slide along X, and a turn about Y or Z.
_REVERSED = {"linear": (0,), "angular": (1, 2)}


def lenders(tree: Hierarchy) -> set[int]:
    """Nodes outside every scene that only lend their meshes to physics shapes."""
    links = (link["node"] for node in tree.nodes for link in geometry_links(node))
    named = {int(index) for index in links if item_at(tree.nodes, index)}
    roots = {index for scene in tree.document.all("scenes") for index in scene.get("nodes", ())}
    return tree.with_descendants(named - roots - tree.parents.keys()) if roots else set()


def copy_lent_meshes(tree: Hierarchy, steps: Mapping[int, Step]) -> Iterator[MeshUser]:
    """A shape that borrows other nodes gets its own, if it or they change. Before any does."""
    for index in tree.order:
        baked = steps[index].handed_down if index in steps else IDENTITY
        for link in geometry_links(tree.nodes[index]):
            if link["node"] == index or not item_at(tree.nodes, link["node"]):
                continue
            lent = sorted(tree.with_descendants([int(link["node"])]))
            if baked == IDENTITY and not any(i in steps and steps[i].moves for i in lent):
                continue
            copies = {i: len(tree.nodes) + number for number, i in enumerate(lent)}
            for source in map(tree.nodes.__getitem__, lent):
                kept = source.keys() & {"mesh", "weights", "matrix", *DEFAULTS}
                copy = {key: deepcopy(source[key]) for key in sorted(kept)}
                if "children" in source:
                    copy["children"] = [copies[child] for child in source["children"]]
                tree.document.add("nodes", copy)
                if baked != IDENTITY:
                    place(copy, baked, baked)
                yield copy, None if baked == IDENTITY else baked
            link["node"] = copies[link["node"]]


def mirror_physics(tree: Hierarchy, flips: Mapping[int, Matrix]) -> list[MeshUser]:
    """Returns the shapes that name a mesh."""
    users: list[MeshUser] = []
    for index in tree.order:
        extensions = tree.nodes[index].get("extensions", {})
        users += [
            (object_at(extensions, KHR_BODY, r, "geometry"), flips.get(index)) for r in _ROLES
        ]
        if index in flips:
            for name in (OMI_BODY, KHR_BODY, OMI_SEAT):
                _flip_vectors(object_at(extensions, name, "motion") or object_at(extensions, name))
    users += _listed_shapes(tree, flips)
    meshes = tree.document.all("meshes")
    return [(shape, flip) for shape, flip in users if item_at(meshes, shape.get("mesh"))]


def _listed_shapes(tree: Hierarchy, flips: Mapping[int, Matrix]) -> Iterator[MeshUser]:
    """Shapes that lie in a list of the file's, where nodes share them."""
    lists = OMI_SHAPE_LISTS | dict.fromkeys(KHR_SHAPE_LISTS, ("shapes", "shape"))
    for name, (plural, key) in lists.items():
        shapes = object_at(tree.document.root, "extensions", name).get(plural)
        if not isinstance(shapes, list):
            continue
        body = OMI_BODY if name in OMI_SHAPE_LISTS else KHR_BODY
        paths = [(name,), *((body, r) for r in _ROLES), *((body, r, "geometry") for r in _ROLES)]
        holders = (
            (i, object_at(tree.nodes[i], "extensions", *p)) for i in tree.order for p in paths
        )
        users = [
            (holder, key, flips.get(index))
            for index, holder in holders
            if _mesh_holders(item_at(shapes, holder.get(key)))
        ]
        wishes = unshare(shapes, users)
        for number, shape in enumerate(shapes):
            yield from ((holder, wishes.get(number)) for holder in _mesh_holders(shape))


def _mesh_holders(shape: object) -> list[Json]:
    inner = (object_at(shape, kind) for kind in ("convex", "trimesh", "hull", "mesh"))
    return [it for it in (object_at(shape), *inner) if isinstance(it.get("mesh"), int | float)]


def _flip_vectors(holder: Json) -> None:
    for key, signs in _VECTORS.items():
        values = holder.get(key)
        if isinstance(values, list) and all(type(value) in (int, float) for value in values):
            values[: len(signs)] = [v * sign + 0 for v, sign in zip(values, signs, strict=False)]


def mirror_joints(tree: Hierarchy, flips: Mapping[int, Matrix]) -> list[Note]:
    """A joint whose limits are lopsided gets a description of its own, with them reversed."""
    notes, root = [], tree.document.root
    for name, path in ((KHR_BODY, (KHR_BODY, "joint")), (OMI_JOINT, (OMI_JOINT,))):
        lists = object_at(root, "extensions", name)
        for index in filter(flips.__contains__, tree.order):
            joint = object_at(tree.nodes[index], "extensions", *path)
            if "joint" in joint:
                joint["joint"] = _mirrored_item(lists.get("physicsJoints"), joint["joint"])
            if isinstance(numbers := joint.get("constraints"), list):
                numbers[:] = [_mirrored_item(lists.get("constraints"), it) for it in numbers]
            ends = [joint[key] for key in ("connectedNode", "nodeA", "nodeB") if key in joint]
            if any(item_at(tree.nodes, end) and end not in flips for end in ends):
                text = "has a physics joint to a node that was not mirrored with it; select both"
                notes.append(Note(tree.labels[index], text))
    return notes


def _mirrored_item(items: object, index: object) -> object:
    if not isinstance(items, list) or not (record := deepcopy(item_at(items, index))):
        return index
    for limit in (record, *_objects(record.get("limits"))):
        if any(limit.get(f"{kind}Axes") == [a] for kind, axes in _REVERSED.items() for a in axes):
            _reverse_range(limit, "min", "max")
            _reverse_range(limit, "lowerLimit", "upperLimit")
    for drive in _objects(record.get("drives")):
        if drive.get("axis") in _REVERSED.get(str(drive.get("type")), ()):
            targets = drive.keys() & {"positionTarget", "velocityTarget"}
            drive.update({key: _negated(drive[key]) for key in targets})
    if record == item_at(items, index):
        return index
    if record not in items:
        items.append(record)
    return items.index(record)


def _objects(items: object) -> list[Json]:
    return list(map(object_at, items)) if isinstance(items, list) else []


def _reverse_range(limit: Json, low: str, high: str) -> None:
    ends = {high: limit.pop(low, None), low: limit.pop(high, None)}
    limit.update({key: _negated(ends[key]) for key in (low, high) if ends[key] is not None})


def _negated(value: object) -> object:
    return 0 - value if isinstance(value, int | float) else value
