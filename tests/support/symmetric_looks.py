"""What objects show in the world, read from Blender's evaluated scene alone."""

from typing import NamedTuple

import numpy as np
from world_geometry import _read as read

CLOSE = 2e-3


class Look(NamedTuple):
    """One row for each corner of each face, sorted by face and vertex."""

    points: np.ndarray
    normals: np.ndarray
    uvs: np.ndarray
    colors: np.ndarray
    materials: list

    def under(self, matrix):
        normals = self.normals @ np.linalg.inv(matrix[:3, :3])
        return self._replace(
            points=self.points @ matrix[:3, :3].T + matrix[:3, 3],
            normals=normals / np.linalg.norm(normals, axis=1, keepdims=True),
        )

    def differences(self, other):
        if len(self.points) != len(other.points):
            return set(self._fields)
        found = {
            field
            for field, ours, theirs in zip(self._fields[:4], self, other, strict=False)
            if np.abs(ours - theirs).max() > (0.05 if field == "normals" else CLOSE)
        }
        return found | ({"materials"} if self.materials != other.materials else set())


def look_of(obj, depsgraph):
    shown = obj.evaluated_get(depsgraph)
    mesh = shown.data
    vertices = read(mesh.loops, "vertex_index", 1, np.int32)[:, 0]
    sizes = read(mesh.polygons, "loop_total", 1, np.int32)[:, 0]
    faces = np.repeat(np.arange(len(sizes)), sizes)
    order = np.lexsort((vertices, faces))
    vertices, faces = vertices[order], faces[order]
    slots = [slot.material and slot.material.name for slot in obj.material_slots] or [None]
    indices = read(mesh.polygons, "material_index", 1, np.int32)[faces, 0]
    return Look(
        read(mesh.vertices, "co", 3)[vertices].astype(float),
        read(mesh.polygons, "normal", 3)[faces].astype(float),
        read(mesh.attributes["UVMap"].data, "vector", 2)[order],
        read(mesh.attributes["Tint"].data, "color", 4)[vertices],
        [slots[index] for index in indices.clip(max=len(slots) - 1).tolist()],
    ).under(np.array([row[:] for row in shown.matrix_world]))


def is_affine_image(ours, theirs):
    """Whether some matrix takes the one shape to the other."""
    lifted = np.c_[ours.points - ours.points.mean(0), np.ones(len(ours.points))]
    fit = np.linalg.lstsq(lifted, theirs.points, rcond=1e-5)[0]
    return np.abs(lifted @ fit - theirs.points).max() < CLOSE
