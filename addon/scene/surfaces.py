"""Reading what evaluated objects of each kind look like."""

from typing import Any
from zlib import crc32

import numpy as np
from bpy.types import Mesh, Object

from ..access import present
from .appearance import NOTHING, UV_MAP, Surface
from .geometry import array_of, mesh_of, positions, strokes_of, transformed
from .matrices import rows

# Of a UV map's width, and of a colour's range.
_UV_PRECISION, _COLOR_PRECISION = 2e-3, 2e-2


def aim_of(_evaluated: Object) -> Surface:
    """Lights, cameras, speakers and fields point along their Z axis, with Y up."""
    return Surface(np.zeros((1, 3)), aims=np.array([[(0, 0, 0), (0, 0, -1), (0, 1, 0)]], float))


def plain_points(evaluated: Object) -> Surface:
    data = evaluated.data
    return Surface(positions(data) if hasattr(data, "attributes") else np.zeros((1, 3)))


def bone_ends(evaluated: Object) -> Surface:
    bones = present(evaluated.pose).bones
    points = [p[:] for b in bones for p in (b.head, b.tail, b.head + b.z_axis * b.length)]
    return Surface(np.array(points).reshape(-1, 3))


def pencil_points(evaluated: Object) -> Surface:
    pencil: Any = evaluated.data
    if evaluated.type == "GPENCIL":
        placed = [array_of(stroke.points, "co") for stroke in strokes_of(pencil)]
    else:
        placed = [
            transformed(positions(frame.drawing), rows(layer.matrix_local))
            for layer in pencil.layers
            if (frame := layer.current_frame()) and frame.drawing
        ]
    return Surface(np.concatenate([NOTHING, *placed]))


def ball_surface(evaluated: Object) -> Surface:
    """A metaball's mesh is a sampling of its surface, whose faces no mirror keeps."""
    with mesh_of(evaluated) as mesh:
        return Surface(positions(mesh) if mesh else NOTHING)


def tessellation(evaluated: Object) -> Surface:
    """Of a curve, a surface or text. Their UVs are Blender's own, and follow the winding."""
    with mesh_of(evaluated) as mesh:
        return _faces(mesh, _materials(evaluated, mesh), {}) if mesh else Surface(NOTHING)


def mesh_surface(evaluated: Object) -> Surface:
    with mesh_of(evaluated) as mesh:
        if not mesh:
            return Surface(NOTHING)
        return _faces(mesh, _materials(evaluated, mesh), _painted_layers(mesh))


def data_surface(mesh: Mesh) -> Surface:
    """With no object. Slots count as materials, since an object may fill each differently."""
    return _faces(
        mesh, [4.0 * slot for slot in range(len(mesh.materials) or 1)], _painted_layers(mesh)
    )


def _painted_layers(mesh: Mesh) -> dict[str, np.ndarray]:
    layers = {
        f"{UV_MAP} {layer.name}": array_of(layer.uv, "vector", 2) / _UV_PRECISION
        for layer in mesh.uv_layers
    }
    for layer in mesh.color_attributes:
        colors = array_of(getattr(layer, "data"), "color", 4) / _COLOR_PRECISION  # noqa: B009
        by_vertex = layer.domain == "POINT"
        corners = array_of(mesh.loops, "vertex_index", 1, np.int32) if by_vertex else slice(None)
        layers[f"color {layer.name}"] = colors[corners]
    return layers


def _faces(mesh: Mesh, materials: list[float], painted: dict[str, np.ndarray]) -> Surface:
    points = positions(mesh)
    if not len(mesh.polygons):
        return Surface(points)
    sizes = array_of(mesh.polygons, "loop_total", 1, np.int32)
    vertices = array_of(mesh.loops, "vertex_index", 1, np.int32)
    corners = points[vertices]
    starts = np.cumsum(sizes) - sizes
    centers = np.repeat(np.add.reduceat(corners, starts) / sizes[:, None], sizes, axis=0)
    radii = np.maximum.reduceat(np.linalg.norm(corners - centers, axis=1), starts)
    # A sliver has no normal to speak of: rounding decides where it points.
    areas = array_of(mesh.polygons, "area", 1)
    solid = np.repeat(areas > radii * 1e-4 * np.abs(points).max(), sizes)
    # By vertex within each face, an order that flipping the face does not change.
    order = np.argsort(
        np.repeat(np.arange(len(sizes)), sizes) * len(points) + vertices, kind="stable"
    )
    real = order[solid]
    slots = array_of(mesh.polygons, "material_index", 1, np.int32).clip(0, len(materials) - 1)
    return Surface(
        points,
        corners[real],
        (0.75 * corners + 0.25 * centers)[real],
        np.repeat(array_of(mesh.polygon_normals, "vector"), sizes, axis=0)[real],
        array_of(mesh.corner_normals, "vector")[real],
        layers={
            "materials": np.repeat(np.array(materials)[slots], sizes)[real, None],
            **{name: values[real] for name, values in painted.items()},
        },
    )


def _materials(evaluated: Object, mesh: Mesh) -> list[float]:
    """For each slot, a number that stands for its material, and is far from that of any other."""
    slots = [slot.material for slot in evaluated.material_slots] or list(mesh.materials) or [None]
    return [4.0 * crc32(m.name_full.encode(errors="replace")) if m else 0.0 for m in slots]
