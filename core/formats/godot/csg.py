"""The pieces of a CSG shape. A union keeps them as they are; what cuts them is not worked out."""

from dataclasses import dataclass
from math import radians

from ...errors import GeometryError
from ...maths.linalg import Matrix, chain
from ...scene.node import Drawing, Material
from ...solid.boxes import boxes_meet, grown
from ...solid.mesh import Mesh
from ...solid.protocol import Solid
from ...solid.solids import mesh_solid
from ..drawn_rings import filled
from . import primitives
from .materials import material_of
from .meshes import mesh_in
from .resources import Fields, UnsupportedError, kept
from .walk import Placed

_UNION, _INTERSECTION = 0, 1
_DEPTH, _SPIN = 0, 1
# Metres. A cutter that only lies against a piece takes nothing from it.
_TOUCH = 1e-4


@dataclass(slots=True)
class Piece:
    placed: Placed
    within_root: Matrix
    drawing: Drawing | None = None
    solid: Solid | None = None
    error: UnsupportedError | None = None
    """Why it is not what the game has."""


def is_csg(placed: Placed | None) -> bool:
    return placed is not None and placed.fields.type.startswith("CSG")


def pieces_of(placed: Placed, within_root: Matrix, cutters: set[Placed]) -> list[Piece]:
    """Those that are left of a CSG node and all below it. `cutters` gains the others."""
    pieces = _own_pieces(placed, within_root)
    for child in filter(is_csg, placed.children.values()):
        if not child.fields.flag("visible", True):
            cutters.add(child)
            continue
        added = pieces_of(child, chain(within_root, child.local), cutters)
        operation = child.fields.integer("operation")
        if operation == _UNION:
            pieces += added
            continue
        cutters.add(child)
        for piece in pieces:
            if not piece.error and (operation == _INTERSECTION or _is_cut(piece, added)):
                reason = f'the CSG shape "{child.path}" cuts it, and cuts are not worked out'
                piece.error = UnsupportedError(reason)
    return pieces


def _is_cut(piece: Piece, cutters: list[Piece]) -> bool:
    def cuts(cutter: Solid | None, solid: Solid | None) -> bool:
        if not (cutter and solid):
            return True
        if not boxes_meet(grown(cutter.bounds, -_TOUCH), solid.bounds):
            return False
        return not (cutter.is_convex and solid.is_convex) or bool(solid.measure(cutter, _TOUCH))

    return any(cuts(cutter.solid, piece.solid) for cutter in cutters)


def _own_pieces(placed: Placed, within_root: Matrix) -> list[Piece]:
    try:
        drawing = _drawing(placed.fields)
        if not (drawing and drawing.mesh.triangles.corners):
            return []
        return [Piece(placed, within_root, drawing, mesh_solid(placed.world, drawing.mesh))]
    except GeometryError as error:
        return [Piece(placed, within_root, error=UnsupportedError(str(error)))]
    except UnsupportedError as error:
        return [Piece(placed, within_root, error=error)]


@kept
def _drawing(node: Fields) -> Drawing | None:
    material = material_of(*node.find("material"))
    if node.type == "CSGMesh3D":
        drawing = mesh_in(node, "mesh")
        if drawing and material:
            return drawing._replace(materials=(material,) * len(drawing.materials))
        return drawing
    mesh = _mesh(node)
    return mesh and Drawing(mesh, (material or Material(),))


def _mesh(node: Fields) -> Mesh | None:
    match node.type:
        case "CSGBox3D":
            return primitives.box(node.vector_3d("size", (1.0, 1.0, 1.0)))
        case "CSGCylinder3D":
            return primitives.cylinder(node)
        case "CSGSphere3D":
            return primitives.sphere(node)
        case "CSGTorus3D":
            return primitives.torus(node)
        case "CSGPolygon3D":
            return _polygon(node)
    return None


def _polygon(node: Fields) -> Mesh | None:
    is_default = node.value("polygon") is None
    shape = filled([(0, 0), (0, 1), (1, 1), (1, 0)] if is_default else node.points("polygon"))
    if not shape:
        return None
    if node.integer("mode") == _DEPTH:
        return primitives.extruded(shape, 0.0, -abs(node.number("depth", 1.0)))
    if node.integer("mode") == _SPIN:
        angle = radians(node.number("spin_degrees", 360.0))
        return primitives.spun(shape, angle, node.integer("spin_sides", 8))
    raise UnsupportedError("a CSG polygon that follows a path is not worked out")
