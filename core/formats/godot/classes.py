"""What Godot's classes are: 2D or 3D, a body, a shape, a marker."""

import re
from enum import Enum
from functools import cache

from ...scene.physics import BodyKind, Physics
from .resources import Fields, kept


class Space(Enum):
    """A node takes its place from its parent only if both are of one space."""

    NONE = 0
    FLAT = 2
    SOLID = 3


VIEWPORTS = ("SubViewport", "Viewport", "Window")
SHAPES_2D = ("CollisionShape2D", "CollisionPolygon2D")
SHAPES_3D = ("CollisionShape3D", "CollisionPolygon3D", "CollisionShape", "CollisionPolygon")
TILE_MAPS = ("TileMap", "TileMapLayer")
MARKERS = ("Marker2D", "Marker3D", "Position2D", "Position3D")
EMPTIES = ("Node2D", "Node3D", "Spatial")
RIGID_BODIES = ("RigidBody2D", "RigidBody3D", "RigidBody", "VehicleBody3D", "VehicleBody")
UNREAD_CLASSES = {
    "MultiMeshInstance3D": "the faces of a MultiMesh are not read",
    "SoftBody3D": "a soft body has no fixed shape",
    "Terrain3D": "it is an extension's terrain",
    "VoxelTerrain": "it is an extension's terrain",
    "VoxelLodTerrain": "it is an extension's terrain",
}

_PLACELESS = (
    *VIEWPORTS,
    *("AnimationPlayer", "AnimationTree", "AudioStreamPlayer", "CanvasLayer", "HTTPRequest"),
    *("MultiplayerSpawner", "MultiplayerSynchronizer", "NavigationAgent2D", "NavigationAgent3D"),
    *("Node", "ParallaxBackground", "ResourcePreloader", "Timer", "Tween", "WorldEnvironment"),
)
# With the 3D classes whose names do not end in 3D: a few of Godot 4's, and those of Godot 3.
_SOLID = re.compile(
    r".*3D|Spatial|GridMap|Decal|FogVolume|VoxelGI|Lightmap(GI|Probe)|(Reflection|GI)Probe"
    r"|(Multi|Navigation)?MeshInstance|(Static|Rigid|Kinematic|Vehicle|Soft)Body|Area|Camera"
    r"|Collision(Shape|Polygon)|(Omni|Spot|Directional)Light|Skeleton|BoneAttachment|CSG\w+"
    r"|Path(Follow)?|(CPU)?Particles|Navigation|RayCast|SpringArm|VehicleWheel|Room(Manager)?"
)
_BODY = re.compile(
    r"((?P<static>StaticBody)|(?P<area>Area)|PhysicalBone"
    r"|(Animatable|Character|Kinematic|Rigid|Vehicle)Body)([23]D)?"
)
_VALUES_3D = ("Transform3D", "Transform", "Vector3")
_GODOT_3_STATIC = 1


@cache
def _space_of_class(name: str) -> Space | None:
    if name in _PLACELESS:
        return Space.NONE
    if _SOLID.fullmatch(name):
        return Space.SOLID
    return Space.FLAT if name.endswith("2D") else None


@kept
def space_of(node: Fields) -> Space:
    """A control, a class from an extension or an unread scene is known by its properties."""
    if space := _space_of_class(node.type):
        return space
    for key in ("transform", "position", "rotation", "rotation_degrees", "scale"):
        if (value := node.value(key)) is not None:
            return Space.SOLID if getattr(value, "name", "") in _VALUES_3D else Space.FLAT
    return Space.FLAT if node.type else Space.NONE


def has_solids(node: Fields) -> bool:
    kind = node.type
    return kind in (*SHAPES_3D, "GridMap", *UNREAD_CLASSES) or kind.startswith(
        ("CSG", "MeshInstance")
    )


def is_control(node: Fields) -> bool:
    is_flat = space_of(node) is Space.FLAT and node.type not in ("", *TILE_MAPS)
    if node.is_godot_3:
        return is_flat and not node.type.endswith(("2D", "Sprite", "YSort"))
    return is_flat and not node.type.endswith(("2D", "CanvasGroup", "CanvasModulate"))


@kept
def physics_of(node: Fields) -> Physics | None:
    """None unless it is a body or an area."""
    if not (body := _BODY.fullmatch(node.type)):
        return None
    if body["area"]:
        return Physics(BodyKind.AREA, *bits_of(node))
    if body["static"] or _is_frozen(node):
        return Physics(BodyKind.STATIC, *bits_of(node))
    return Physics(BodyKind.MOVING, *bits_of(node), None, node.type)


def _is_frozen(node: Fields) -> bool:
    if node.type not in RIGID_BODIES:
        return False
    return node.integer("mode") == _GODOT_3_STATIC if node.is_godot_3 else node.flag("freeze")


@kept
def layer_of(body: Fields) -> str:
    """The name of a layer, which our exports keep in a body's metadata."""
    layer = metadata_of(body, "layer")
    return layer if isinstance(layer, str) else ""


def metadata_of(node: Fields, key: str) -> object:
    if node.is_godot_3 and isinstance(metadata := node.value("__meta__"), dict):
        return metadata.get(key)
    return node.value(f"metadata/{key}")


def bits_of(fields: Fields, prefix: str = "") -> tuple[int, int]:
    layer, mask = (fields.integer(f"{prefix}collision_{key}", 1) for key in ("layer", "mask"))
    return layer % 2**32, mask % 2**32


def is_laid_out_at_run_time(node: Fields) -> bool:
    anchored = node.number("anchor_left") or node.number("anchor_top")
    return bool(anchored) or node.type.endswith("Container")
