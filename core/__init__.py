"""The maths of Spirit Level, on the standard library alone. `__all__` is the supported API."""

from .errors import AmbiguousTextError, GeometryError, ParseError, SpiritLevelError
from .flat.outline.merge import merge
from .flat.outline.pieces import convex_pieces
from .flat.overlaps import Overlap, OverlapKind, OverlapLimitWarning, find_overlaps
from .flat.queries import Contact, Relation, contact, relate
from .flat.shapes import Capsule, Circle, Compound, Point, Polygon, Rect, Segment, Shape, Triangle
from .flat.triangles import barycentric, point_in_triangle, points_in_triangle
from .formats.table import read_level
from .maths.linalg import (
    inverse,
    matrix_difference,
    matrix_product,
    matrix_sum,
    outer_product,
    scalar_multiple,
    scalar_quotient,
    transpose,
)
from .maths.reflection import householder, reflect_pose
from .maths.trs import Decomposition, compose, decompose
from .transforms.parsing import parse_transform
from .transforms.writers import ShearLostWarning, format_transform

__all__ = [
    "AmbiguousTextError",
    "Capsule",
    "Circle",
    "Compound",
    "Contact",
    "Decomposition",
    "GeometryError",
    "Overlap",
    "OverlapKind",
    "OverlapLimitWarning",
    "ParseError",
    "Point",
    "Polygon",
    "Rect",
    "Relation",
    "Segment",
    "Shape",
    "ShearLostWarning",
    "SpiritLevelError",
    "Triangle",
    "barycentric",
    "compose",
    "contact",
    "convex_pieces",
    "decompose",
    "find_overlaps",
    "format_transform",
    "householder",
    "inverse",
    "matrix_difference",
    "matrix_product",
    "matrix_sum",
    "merge",
    "outer_product",
    "parse_transform",
    "point_in_triangle",
    "points_in_triangle",
    "read_level",
    "reflect_pose",
    "relate",
    "scalar_multiple",
    "scalar_quotient",
    "transpose",
]
