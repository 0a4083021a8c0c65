"""What a node draws: a built-in mesh, an `ArrayMesh` in text, or the mesh of a model."""

import struct
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from math import isfinite
from typing import NamedTuple

from ...errors import ParseError
from ...maths.linalg import Matrix, Vec3, determinant, transform_point
from ...scene.node import Drawing, Material
from ...solid.boxes import box_around
from ...solid.mesh import Mesh, Triangles
from . import primitives
from .materials import material_of
from .resources import Fields, UnsupportedError, kept

_PRIMITIVES: dict[str, Callable[[Fields], Mesh]] = {
    "BoxMesh": lambda mesh: primitives.box(mesh.vector_3d("size", (1.0, 1.0, 1.0))),
    "PlaneMesh": primitives.plane,
    "QuadMesh": primitives.plane,
    "PrismMesh": primitives.prism,
    "CylinderMesh": primitives.cylinder,
    "SphereMesh": primitives.sphere,
    "CapsuleMesh": primitives.capsule,
    "TorusMesh": primitives.torus,
}
# These have no faces of their own until the game runs.
_FACELESS = ("ImmediateMesh", "PointMesh", "RibbonTrailMesh", "TubeTrailMesh", "PlaceholderMesh")
_TRIANGLES, _STRIP = 3, 4
_IS_2D, _IS_COMPRESSED, _POSITIONS_FIRST = (1 << bit for bit in (25, 29, 35))
_SHADOWS_ONLY = 3


@kept
def drawing_of(node: Fields) -> Drawing | None:
    """Of a MeshInstance3D, with its own materials in the place of its mesh's."""
    if not (drawing := mesh_in(node, "mesh")):
        return None
    override = material_of(*node.find("material_override"))
    materials = [
        override or material_of(*node.find(f"surface_material_override/{slot}")) or own
        for slot, own in enumerate(drawing.materials)
    ]
    return as_shown_by(node, drawing._replace(materials=tuple(materials)))


def as_shown_by(node: Fields, drawing: Drawing) -> Drawing:
    """A mesh that appears only from afar is a lower level of detail of another."""
    is_unseen = node.integer("cast_shadow") == _SHADOWS_ONLY or not node.integer("layers", 1)
    if is_unseen or node.number("visibility_range_begin"):
        return drawing._replace(is_shown=False)
    if node.number("transparency"):
        clear = (material._replace(is_see_through=True) for material in drawing.materials)
        return drawing._replace(materials=tuple(clear))
    return drawing


def mesh_in(holder: Fields, key: str) -> Drawing | None:
    reference, document = holder.find(key)
    if getattr(reference, "name", "") == "ExtResource":
        link = document.link(reference)
        if not link.file():  # It only draws, so the rest of the level can still be checked.
            raise UnsupportedError("there is no such file", link.name)
    return None if reference is None else _drawing(document.resource(reference))


@kept
def _drawing(mesh: Fields) -> Drawing | None:
    if isinstance(imported := mesh.value("imported"), Drawing):
        return imported
    if mesh.type == "ArrayMesh":
        return _array_mesh(mesh)
    if mesh.type in _FACELESS:
        return None
    if mesh.type not in _PRIMITIVES:
        raise UnsupportedError(f"the faces of a {mesh.type:.40} are not read")
    geometry = _PRIMITIVES[mesh.type](mesh)
    if mesh.flag("flip_faces"):
        geometry = Mesh(("flipped", geometry.key), partial(_flipped, geometry))
    return Drawing(geometry, (material_of(*mesh.find("material")) or Material(),))


def _flipped(mesh: Mesh) -> Triangles:
    return mesh.triangles._replace(corners=[(a, c, b) for a, b, c in mesh.triangles.corners])


def joined(parts: Sequence[tuple[Drawing, Matrix]]) -> Drawing:
    """One drawing of several, each under a matrix."""
    materials = tuple(dict.fromkeys(it for drawing, _ in parts for it in drawing.materials))

    def read() -> Triangles:
        points: list[Vec3] = []
        corners: list[tuple[int, int, int]] = []
        slots: list[int] = []
        for drawing, matrix in parts:
            own, start, is_mirrored = drawing.mesh.triangles, len(points), determinant(matrix) < 0
            points += [transform_point(matrix, point) for point in own.points]
            faces = _flipped(drawing.mesh).corners if is_mirrored else own.corners
            corners += [(a + start, b + start, c + start) for a, b, c in faces]
            renumbered = [materials.index(material) for material in drawing.materials]
            slots += [renumbered[slot] for slot in own.slots or [0] * len(faces)]
        return Triangles(points, corners, slots)

    return Drawing(Mesh(tuple((it.mesh.key, at) for it, at in parts), read), materials)


class _Surface(NamedTuple):
    vertices: bytes
    indices: bytes
    vertex_count: int
    index_count: int
    flags: int
    primitive: int
    box: tuple[float, ...]
    """Its corner, and then its size."""


def _array_mesh(mesh: Fields) -> Drawing | None:
    listed, document = mesh.find("_surfaces")
    if not isinstance(listed, list | None) or not all(isinstance(it, dict) for it in listed or ()):
        raise ParseError("'_surfaces' must be a list of dictionaries")
    records = [Fields("", ((record, document),)) for record in listed or ()]
    surfaces = tuple(map(_surface, records))
    materials = [material_of(*record.find("material")) or Material() for record in records]
    boxes = [
        (*it.box[:3], *(low + size for low, size in zip(it.box, it.box[3:], strict=False)))
        for it in surfaces
        if it.primitive in (_TRIANGLES, _STRIP) and it.vertex_count
    ]
    if not boxes:
        return None
    geometry = Mesh(surfaces, partial(_surface_triangles, surfaces), tuple(box_around(boxes)))
    return Drawing(geometry, tuple(materials))


def _surface(record: Fields) -> _Surface:
    surface = _Surface(
        record.packed_bytes("vertex_data"),
        record.packed_bytes("index_data"),
        record.integer("vertex_count"),
        record.integer("index_count"),
        record.integer("format"),
        record.integer("primitive", _TRIANGLES),
        tuple(record.numbers("aabb", 6) or [0.0] * 6),
    )
    if (
        min(surface.vertex_count, surface.index_count) < 0
        or len(surface.vertices) < surface.vertex_count * _position_format(surface).size
        or len(surface.indices) not in (2 * surface.index_count, 4 * surface.index_count)
    ):
        raise ParseError("the data of its mesh is cut short")
    return surface


def _position_format(surface: _Surface) -> struct.Struct:
    if surface.flags & _IS_2D:
        return struct.Struct("<2f")
    return struct.Struct("<3H2x" if surface.flags & _IS_COMPRESSED else "<3f")


def _positions(surface: _Surface) -> list[Vec3]:
    layout, count = _position_format(surface), surface.vertex_count
    # Before Godot 4.2, each position was followed by its normal and tangent.
    stride = layout.size if surface.flags & _POSITIONS_FIRST else len(surface.vertices) // count
    points = [layout.unpack_from(surface.vertices, stride * index) for index in range(count)]
    if surface.flags & _IS_2D:
        return [(x, y, 0.0) for x, y in points]
    if surface.flags & _IS_COMPRESSED:
        x0, y0, z0 = surface.box[:3]
        u, v, w = (size / 0xFFFF for size in surface.box[3:])
        return [(x0 + x * u, y0 + y * v, z0 + z * w) for x, y, z in points]
    return points


def _faces(surface: _Surface) -> Iterable[primitives.Face]:
    """Godot's fronts are clockwise. It draws no face whose corners are missing, and nor do we."""
    if surface.primitive not in (_TRIANGLES, _STRIP) or not surface.vertex_count:
        return
    points = {i: it for i, it in enumerate(_positions(surface)) if isfinite(sum(it))}
    order: Sequence[int] = range(surface.vertex_count)
    if count := surface.index_count:
        code = "H" if len(surface.indices) == 2 * count else "I"
        order = struct.unpack(f"<{count}{code}", surface.indices)
    is_strip = surface.primitive == _STRIP
    for start in range(0, len(order) - 2, 1 if is_strip else 3):
        a, b, c = map(points.get, order[start : start + 3])
        if a and b and c and a != b != c != a:
            yield (a, b, c) if is_strip and start % 2 else (a, c, b)


def _surface_triangles(surfaces: Sequence[_Surface]) -> Triangles:
    by_slot = [list(_faces(surface)) for surface in surfaces]
    slots = [slot for slot, faces in enumerate(by_slot) for _ in faces]
    return primitives.welded(face for faces in by_slot for face in faces)._replace(slots=slots)
