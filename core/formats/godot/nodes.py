"""What Godot's classes mean: where a node is, which body it is, and the shape of a resource."""

from math import cos, radians, sin

from ...flat.outline.placing import Affine
from ...flat.shapes import Circle, Rect, Shape
from ...scene.physics import BodyKind, Physics
from ..drawn_rings import filled
from ..figures import IDENTITY, chained, rotation, scaling, stadium, translation
from .resources import Fields, UnsupportedError

_MOVING = (
    "AnimatableBody2D",
    "CharacterBody2D",
    "KinematicBody2D",
    "PhysicalBone2D",
    "RigidBody2D",
)
_BODIES = {"StaticBody2D": BodyKind.STATIC, "Area2D": BodyKind.AREA} | dict.fromkeys(
    _MOVING, BodyKind.MOVING
)
VIEWPORTS = ("SubViewport", "Viewport", "Window")
# The classes with no place on the canvas, besides those of 3D. Their children start afresh.
_PLACELESS = frozenset(
    (
        *VIEWPORTS,
        *("AnimationPlayer", "AnimationTree", "AudioStreamPlayer", "CanvasLayer", "HTTPRequest"),
        *("MultiplayerSpawner", "MultiplayerSynchronizer", "NavigationAgent2D", "Node"),
        *("ParallaxBackground", "ResourcePreloader", "Spatial", "Timer", "Tween"),
        "WorldEnvironment",
    )
)
_LINES = (
    *("ConcavePolygonShape2D", "LineShape2D", "RayShape2D", "SegmentShape2D"),
    *("SeparationRayShape2D", "WorldBoundaryShape2D"),
)


def physics_of(node: Fields) -> Physics | None:
    """None unless it is a body or an area."""
    if not (kind := _BODIES.get(node.type)):
        return None
    return Physics(kind, *bits_of(node), None, node.type if kind is BodyKind.MOVING else "")


def layer_of(body: Fields) -> str:
    """The name of a layer, which our exports keep in a body's metadata."""
    metadata = body.value("__meta__")
    layer = metadata.get("layer") if isinstance(metadata, dict) else body.value("metadata/layer")
    return layer if isinstance(layer, str) else ""


def bits_of(fields: Fields, prefix: str = "") -> tuple[int, int]:
    layer, mask = (fields.integer(f"{prefix}collision_{key}", 1) for key in ("layer", "mask"))
    return layer % 2**32, mask % 2**32


def global_transform(node: Fields, parents: Affine) -> Affine:
    if node.type in _PLACELESS or node.type.endswith("3D"):
        return IDENTITY
    own = local_transform(node)
    return own if node.flag("top_level") else chained(parents, own)


def local_transform(node: Fields) -> Affine:
    """Of a Node2D or a Control. Each lacks the other's properties, so one formula serves both."""
    if node.type.endswith("2D") and node.value("transform") is not None:
        return node.transform("transform")
    edge, rect = ("margin", "rect_") if node.is_godot_3 else ("offset", "")
    x, y = node.vector("position", (node.number(f"{edge}_left"), node.number(f"{edge}_top")))
    pivot_x, pivot_y = node.vector(f"{rect}pivot_offset")
    degrees = node.number("rotation_degrees", node.number("rect_rotation"))
    skew = 0.0 if node.is_godot_3 else node.number("skew")
    return chained(
        translation(x + pivot_x, y + pivot_y),
        rotation(node.number("rotation", radians(degrees))),
        (1.0, -sin(skew), 0.0, 0.0, cos(skew), 0.0),
        scaling(*node.vector("scale", node.vector("rect_scale", (1.0, 1.0)))),
        translation(-pivot_x, -pivot_y),
    )


def is_laid_out_at_run_time(node: Fields) -> bool:
    anchored = node.number("anchor_left") or node.number("anchor_top")
    return bool(anchored) or node.type.endswith("Container")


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
