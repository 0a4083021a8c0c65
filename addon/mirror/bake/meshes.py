"""Transforming a mesh so that its faces stay outward and its shading stays as it was."""

from functools import partial
from math import cos, radians
from typing import Any

import bmesh
import numpy as np
from bpy.types import Mesh
from mathutils import Matrix as BlenderMatrix

from ....core.maths.axes import similarity_of
from ....core.maths.linalg import FLIP_X, Matrix, determinant
from ...notes import UnfitError
from ...scene.geometry import array_of, turned_normals
from ...scene.relations import is_linked
from ...write.journal import Journal

_SAME_DIRECTION = cos(radians(0.7))


def bake_mesh(mesh: Mesh, matrix: Matrix, sculpted: bool = False) -> None:
    """`sculpted` says that a Multires modifier keeps displacements in it."""
    stored = mesh.attributes.get("custom_normal")
    free = stored is not None and stored.data_type == "FLOAT_VECTOR"
    # Smooth normals are averaged by angle, so a stretch changes them unless they are written down.
    keep = mesh.has_custom_normals or (not similarity_of(matrix) and mesh.normals_domain != "FACE")
    normals = turned_normals(array_of(mesh.corner_normals, "vector"), matrix) if keep else None
    mesh.transform(BlenderMatrix(matrix), shape_keys=True)
    if determinant(matrix) < 0:
        if sculpted:
            _reverse_sculpted(mesh)
        else:
            mesh.flip_normals()
        normals = None if normals is None else normals[_flipped_corners(mesh)]
    if normals is not None and not (free and _shades_as(mesh, normals)):
        _set_normals(mesh, normals)
    mesh.update()


def _reverse_sculpted(mesh: Mesh) -> None:
    """`flip_normals` would turn the bumps inward, which a mirror has done once already."""
    editable = bmesh.new()
    try:
        editable.from_mesh(mesh)
        bmesh.ops.reverse_faces(editable, faces=list(editable.faces), flip_multires=False)
        editable.to_mesh(mesh)
    finally:
        editable.free()


def flip_in_place(journal: Journal, mesh: Any) -> bool:
    """Only where flipping again gives every bit back. It spares Blender rebuilding its graph."""
    if not isinstance(mesh, Mesh) or mesh.has_custom_normals or is_linked(mesh):
        return False
    journal.on_failure(mesh.update)
    for step in (
        partial(mesh.transform, BlenderMatrix(FLIP_X), shape_keys=True),
        mesh.flip_normals,
    ):
        step()
        journal.on_failure(step)
    mesh.update()
    return True


def _flipped_corners(mesh: Mesh) -> np.ndarray:
    """Flipping keeps each face's first corner and reverses the rest."""
    starts = array_of(mesh.polygons, "loop_start", 1, np.int32)
    sizes = np.diff(starts, append=len(mesh.loops))
    start, size = np.repeat(starts, sizes), np.repeat(sizes, sizes)
    return start + (start - np.arange(len(mesh.loops))) % size


def _set_normals(mesh: Mesh, normals: np.ndarray) -> None:
    mesh.normals_split_custom_set(normals.tolist())
    if _shades_as(mesh, normals):
        return
    # Custom normals are stored as angles within a fan of faces, which slivers make coarse.
    # Splitting the fans at the corners that came out wrong gives each a frame of its own.
    edges = array_of(mesh.loops, "edge_index", 1, np.int32)
    corners = array_of(mesh.loops, "vertex_index", 1, np.int32)
    sharp = array_of(mesh.edges, "use_edge_sharp", 1, bool)
    sharp[edges[np.isin(corners, corners[_wrong_corners(mesh, normals)])]] = True
    mesh.edges.foreach_set("use_edge_sharp", sharp)
    mesh.normals_split_custom_set(normals.tolist())
    if not _shades_as(mesh, normals):
        raise UnfitError("its custom normals would come out wrong")


def _shades_as(mesh: Mesh, normals: np.ndarray) -> bool:
    return not _wrong_corners(mesh, normals).any()


def _wrong_corners(mesh: Mesh, normals: np.ndarray) -> np.ndarray:
    agreement = (array_of(mesh.corner_normals, "vector") * normals).sum(1)
    sizes = array_of(mesh.polygons, "loop_total", 1, np.int32)
    seen = np.repeat(array_of(mesh.polygons, "area", 1) > 0, sizes) & normals.any(1)
    return seen & (agreement < _SAME_DIRECTION)
