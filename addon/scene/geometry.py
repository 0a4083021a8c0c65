"""Evaluated geometry as arrays."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

import numpy as np
from bpy.types import Depsgraph, Mesh, Object

from ...core.maths.linalg import Matrix
from .matrices import rows

MESH_LIKE = frozenset({"MESH", "CURVE", "SURFACE", "FONT", "META"})
_Data = TypeVar("_Data")


def array_of(items: Any, name: str, width: int = 3, dtype: Any = np.float32) -> np.ndarray:
    values = np.empty(len(items) * width, dtype)
    items.foreach_get(name, values)
    return values.reshape(-1, width) if width > 1 else values


def positions(data: Any) -> np.ndarray:
    """Of a mesh, a point cloud, hair curves or a grease pencil drawing."""
    attribute = data.attributes.get("position")
    return array_of(attribute.data, "vector").astype(float) if attribute else np.empty((0, 3))


def strokes_of(pencil: Any) -> Iterator[Any]:
    """Of the grease pencil objects of Blender 4.2."""
    return (stroke for layer in pencil.layers for frame in layer.frames for stroke in frame.strokes)


def transformed(points: np.ndarray, matrix: Matrix) -> np.ndarray:
    array = np.array(matrix)
    return points @ array[:3, :3].T + array[:3, 3]


def turned_normals(normals: np.ndarray, matrix: Matrix) -> np.ndarray:
    """By the inverse transpose, so that the outside stays the outside under a mirror."""
    turned = normals @ np.linalg.pinv(np.array(matrix)[:3, :3])
    return turned / np.maximum(np.linalg.norm(turned, axis=1, keepdims=True), 1e-30)


@contextmanager
def mesh_of(evaluated: Object) -> Iterator[Mesh | None]:
    data = evaluated.data
    if isinstance(data, Mesh) and not data.is_editmode:
        yield data
    elif evaluated.type in MESH_LIKE:
        try:
            yield evaluated.to_mesh()
        finally:
            evaluated.to_mesh_clear()
    else:
        yield None


def makes_instances(obj: Object) -> bool:
    """Other than by instancing a collection."""
    return obj.instance_type in ("VERTS", "FACES") or any(
        modifier.type in ("NODES", "PARTICLE_SYSTEM") for modifier in obj.modifiers
    )


class Piece(NamedTuple):
    data: Any
    matrix: Matrix
    source: Object | None = None
    """For an instance, the object instanced; or the instancer, if the geometry is its own."""


def evaluated_pieces(
    depsgraph: Depsgraph, actors: Mapping[Object, Object], read: Callable[[Object], _Data]
) -> dict[Object, list[Piece]]:
    """What `read` makes of each object and of its instances, once for each piece of data."""
    pieces: dict[Object, list[Piece]] = {obj: [] for obj in actors}
    owners = {actor: obj for obj, actor in actors.items() if makes_instances(actor)}
    known: dict[int, _Data] = {}
    instances: Any = depsgraph.object_instances if owners else ()
    for instance in instances:
        owner = owners.get(instance.parent.original) if instance.is_instance else None
        if owner:
            # The iterator reuses its items, so all must be read before it moves on.
            shown: Any = instance.object
            key = (shown.data or shown.original).as_pointer()
            if key not in known:
                known[key] = read(shown)
            source = owners.get(shown.original, shown.original)
            pieces[owner].append(Piece(known[key], rows(instance.matrix_world), source))
    for obj, actor in actors.items():
        # The surface of a curve or text is listed among its own instances.
        if obj.type == "MESH" or all(piece.source != obj for piece in pieces[obj]):
            shown = actor.evaluated_get(depsgraph)
            pieces[obj].insert(0, Piece(read(shown), rows(shown.matrix_world)))
    return pieces
