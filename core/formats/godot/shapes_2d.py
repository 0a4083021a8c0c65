"""The areas of Godot's 2D shapes."""

from ...flat.shapes import Circle, Rect, Shape
from ..drawn_rings import filled
from ..figures import stadium
from .resources import Fields, UnsupportedError, kept

_LINES = (
    *("ConcavePolygonShape2D", "LineShape2D", "RayShape2D", "SegmentShape2D"),
    *("SeparationRayShape2D", "WorldBoundaryShape2D"),
)
KINDS_2D = {
    "RectangleShape2D": "box",
    "CircleShape2D": "sphere",
    "CapsuleShape2D": "capsule",
    "ConvexPolygonShape2D": "hull",
    "ConcavePolygonShape2D": "triangles",
}


@kept
def polygon_of(node: Fields) -> Shape | None:
    return None if node.integer("build_mode") else filled(node.points("polygon"))


@kept
def shape_of(resource: Fields) -> Shape | None:
    """None for one with no area."""
    if resource.type == "RectangleShape2D":
        half_width, half_height = resource.vector("extents", (10.0, 10.0))
        size = 2 * half_width, 2 * half_height
        width, height = size if resource.is_godot_3 else resource.vector("size", size)
        return Rect((0.0, 0.0), (abs(width), abs(height))) if width and height else None
    if resource.type == "CircleShape2D":
        radius = resource.number("radius", 10.0)
        return Circle((0.0, 0.0), radius) if radius else None
    if resource.type == "CapsuleShape2D":
        width = 2 * resource.number("radius", 10.0)
        if resource.is_godot_3:
            height = width + abs(resource.number("height", 20.0))
        else:
            height = resource.number("height", max(30.0, width))
        return stadium((0.0, 0.0), min(width, height), height) if width and height else None
    if resource.type == "ConvexPolygonShape2D":
        return filled(resource.points("points"))
    if resource.type in _LINES:
        return None
    raise UnsupportedError(f"{resource.type:.40} is not a shape that is supported")
