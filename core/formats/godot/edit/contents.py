"""What each class of node holds in its own axes, and how that takes a change of them."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from ....maths.axes import diagonal_of
from ....maths.linalg import FLIP_X, Matrix, determinant, diagonal
from ..classes import EMPTIES, MARKERS, SHAPES_2D, SHAPES_3D, TILE_MAPS, Space, physics_of
from ..resources import Fields, UnsupportedError, kept
from ..scripts import script_of
from ..walk import Placed
from .properties import Setting, Settings, wish_for
from .shapes import (
    SWAP_XZ,
    UnfitError,
    baked_shape,
    factors,
    moved_points,
    moved_vector,
    scaled,
    sized,
)
from .sharing import Wish, Wishes
from .tiles import flipped_tiles

_FLIP_Z = diagonal(1.0, 1.0, -1.0)
_AIMED = re.compile(
    r"(Directional|Omni|Spot)Light3D|Camera[23]D|Audio(StreamPlayer|Listener)[23]D|Label3D"
    r"|\w+Joint[23]D|RemoteTransform[23]D|RayCast[23]D|SpringArm3D|VehicleWheel3D"
)
_DRAWS = re.compile(r"\b_draw\s*\(", re.IGNORECASE)
_MATERIAL_KEYS = ("material_override", "material_overlay", "surface_material_override/0")
_QUARTER_TURN = 1.5707964
# What a flip of X reverses: the two ends of a range, with the default of the upper one.
_JOINT_RANGES = {
    "HingeJoint3D": [("angular_limit/lower", "angular_limit/upper", _QUARTER_TURN)],
    "SliderJoint3D": [("linear_limit/lower_distance", "linear_limit/upper_distance", 1.0)],
    "PinJoint2D": [("angular_limit_lower", "angular_limit_upper", 0.0)],
    "Generic6DOFJoint3D": [
        ("linear_limit_x/lower_distance", "linear_limit_x/upper_distance", 0.0),
        *((f"angular_limit_{a}/lower_angle", f"angular_limit_{a}/upper_angle", 0.0) for a in "yz"),
    ],
}
_JOINT_TARGETS = re.compile(
    r"motor[/_]target_velocity"
    r"|(linear_\w+_x|angular_\w+_[yz])/(target_velocity|equilibrium_point)"
)


class Kind(Enum):
    GROUP = auto()
    """It holds nothing but its children."""
    BODY = auto()
    SHAPE = auto()
    BULK = auto()
    """It is drawn and collides at once: a map of cells, or CSG."""
    AIMED = auto()
    """It has a direction and no shape, or must stay readable."""
    DRAWN = auto()
    """All else. It can hold any stretch or mirror as it is."""

    @property
    def is_physics(self) -> bool:
        return self in (Kind.BODY, Kind.SHAPE, Kind.BULK)


class Content(NamedTuple):
    settings: Settings
    wishes: Wishes = ()


def kind_of(node: Placed) -> Kind:
    kind = _kind(node.fields)
    is_operand = node.parent is not None and node.parent.fields.type.startswith("CSG")
    return Kind.DRAWN if is_operand and node.fields.type.startswith("CSG") else kind


@kept
def _kind(node: Fields) -> Kind:
    name = node.type
    if physics_of(node):
        return Kind.BODY
    if name in SHAPES_2D or name in SHAPES_3D:
        return Kind.SHAPE
    if name in (*TILE_MAPS, "GridMap"):
        return Kind.BULK if _has_colliding_cells(node) else Kind.DRAWN
    if name.startswith("CSG") and node.flag("use_collision"):
        return Kind.BULK
    if name in MARKERS or _AIMED.fullmatch(name):
        return Kind.AIMED
    return Kind.GROUP if name in EMPTIES and not _DRAWS.search(script_of(node)) else Kind.DRAWN


def _has_colliding_cells(node: Fields) -> bool:
    if node.type == "GridMap":
        return True
    try:
        tiles = node.resource("tile_set") if node.flag("collision_enabled", True) else None
    except UnsupportedError:
        return True
    return tiles is not None and any(key.startswith("physics_layer") for key in tiles.names())


def flip_of(node: Placed) -> Matrix:
    """The mirror of its own axes that its content can follow."""
    if node.fields.type in ("CSGCylinder3D", "CSGTorus3D"):
        return _FLIP_Z  # Their first corner lies on X.
    return SWAP_XZ if is_height_map(node) else FLIP_X


def is_height_map(node: Placed) -> bool:
    try:
        shape = node.fields.resource("shape") if node.fields.type == "CollisionShape3D" else None
    except UnsupportedError:
        return False
    return shape is not None and shape.type == "HeightMapShape3D"


def baked_content(node: Placed, baked: Matrix) -> Content:
    """Raises `UnfitError` where it would not be exact."""
    fields, kind = node.fields, kind_of(node)
    try:
        if kind is Kind.SHAPE:
            return _shape(fields, baked)
        if kind is Kind.BULK:
            return Content(_bulk(fields, baked))
        if kind is Kind.DRAWN:
            return _mesh(fields, baked)
    except UnsupportedError:
        raise UnfitError("its shape is in a file that is not text") from None
    if kind is Kind.BODY and _DRAWS.search(script_of(fields)):
        raise UnfitError("its script draws")
    return Content(dict(_own_numbers(node, baked)))


def _shape(node: Fields, baked: Matrix) -> Content:
    if node.type == "CollisionPolygon2D":
        return Content(moved_points(node, "polygon", baked, 2))
    if node.type == "CollisionPolygon3D":
        return Content(_extruded(node, baked))
    shape = node.resource("shape")
    wish = shape and baked_shape(shape, baked)
    return Content({}, [("shape", wish)] if wish and wish.texts else [])


def _extruded(node: Fields, baked: Matrix) -> Settings:
    (_, _, a, _), (_, _, b, _), (c, d, depth, _) = baked[:3]
    if max(map(abs, (a, b, c, d))) > 1e-6 * abs(depth) or depth < 0:
        raise UnfitError("a polygon cannot lean along its depth")
    return {**moved_points(node, "polygon", baked, 2), **scaled(node, depth=(1.0, depth))}


def _bulk(node: Fields, baked: Matrix) -> Settings:
    if node.type == "TileMapLayer" and baked == FLIP_X:
        return flipped_tiles(node)
    if not node.type.startswith("CSG"):
        raise UnfitError("its cells cannot be stretched or mirrored")
    if node.type == "CSGCombiner3D":
        return {}
    if node.value("material") and not _is_plain_enough(node.resource("material"), baked):
        raise UnfitError("its material would look different")
    if node.type == "CSGBox3D":
        return sized(node, (1.0, 1.0, 1.0), factors(baked, "a box"))
    if node.type == "CSGSphere3D":
        return scaled(node, radius=(0.5, factors(baked, "a sphere", (0, 1, 2))[0]))
    if node.type == "CSGCylinder3D":
        x, y, _ = factors(baked, "a cylinder", (0, 2))
        return scaled(node, radius=(0.5, x), height=(2.0, y))
    if node.type == "CSGTorus3D":
        by = factors(baked, "a torus", (0, 1, 2))[0]
        return scaled(node, inner_radius=(0.5, by), outer_radius=(1.0, by))
    if node.type == "CSGPolygon3D" and not node.integer("mode") and node.value("polygon"):
        return _extruded(node, baked)
    raise UnfitError("its mesh is not one that can be resized")


def _is_plain_enough(material: Fields | None, baked: Matrix) -> bool:
    """A shape that collides may show its texture unmirrored, but not at another size."""
    if diagonal_of(baked) and factors(baked, "") == (1, 1, 1):
        return True
    return material is None or not _is_projected(material)


def _is_projected(material: Fields) -> bool:
    """Whether its texture is laid out by the mesh's own coordinates."""
    return material.flag("uv1_triplanar") and not material.flag("uv1_world_triplanar")


def _mesh(node: Fields, baked: Matrix) -> Content:
    """A primitive can take the stretch, so that the body below it need not undo one."""
    mesh = node.resource("mesh") if node.type == "MeshInstance3D" else None
    if mesh is None or script_of(node):
        raise UnfitError("it is drawn")
    wishes = list(_materials(node, _MATERIAL_KEYS, baked))
    wish = wish_for(mesh, _primitive(mesh, baked))
    wish = wish._replace(inner=tuple(_materials(mesh, ("material",), baked)))
    return Content({}, [*wishes, ("mesh", wish)] if wish.texts or wish.inner else wishes)


def _primitive(mesh: Fields, baked: Matrix) -> Settings:
    if mesh.type == "BoxMesh":
        return sized(mesh, (1.0, 1.0, 1.0), factors(baked, "a box"))
    if mesh.type == "PlaneMesh" and mesh.names().isdisjoint(("orientation", "center_offset")):
        return sized(mesh, (2.0, 2.0), factors(baked, "a plane")[::2])
    if mesh.type == "CylinderMesh":
        x, y, _ = factors(baked, "a cylinder", (0, 2))
        return scaled(mesh, top_radius=(0.5, x), bottom_radius=(0.5, x), height=(2.0, y))
    if mesh.type == "SphereMesh":
        by = factors(baked, "a sphere", (0, 1, 2))[0]
        return scaled(mesh, radius=(0.5, by), height=(1.0, by))
    raise UnfitError("its mesh is not one that can be resized")


def _materials(holder: Fields, keys: tuple[str, ...], baked: Matrix) -> Iterator[tuple[str, Wish]]:
    """What keeps its textures where they are on the resized mesh."""
    for key in keys:
        if not (material := holder.resource(key)):
            continue
        names, by = material.names(), diagonal_of(baked)
        is_known = material.type in ("StandardMaterial3D", "ORMMaterial3D")
        if not by or not is_known or not names.isdisjoint(("next_pass", "grow", "uv2_triplanar")):
            raise UnfitError("its material would look different")
        if not any(name.endswith("_texture") for name in names):
            continue
        if _is_projected(material):
            undone = [1 / factor for factor in by]
            yield key, wish_for(material, sized(material, (1.0, 1.0, 1.0), undone, "uv1_scale"))
        elif determinant(baked) < 0:
            raise UnfitError("its texture would not be mirrored")


def _own_numbers(node: Placed, baked: Matrix) -> Iterator[tuple[str, Setting | None]]:
    fields, origin = node.fields, (0.0,) * (3 if node.space is Space.SOLID else 2)
    for key in ("center_of_mass", "gravity_point_center"):
        if fields.value(key):
            yield from moved_vector(fields, key, origin, baked).items()
    if fields.type.startswith("RayCast") and fields.value("target_position"):
        default = (0, -1, 0) if node.space is Space.SOLID else (0, 50)
        yield from moved_vector(fields, "target_position", default, baked).items()
    if determinant(baked) > 0 or "Joint" not in fields.type:
        return
    for lower, upper, default in _JOINT_RANGES.get(fields.type, ()):
        yield lower, Setting(-float(fields.number(upper, default)), -default)
        yield upper, Setting(-float(fields.number(lower, -default)), default)
    for key in filter(_JOINT_TARGETS.fullmatch, sorted(fields.names())):
        yield key, Setting(-float(fields.number(key)))
    if fields.flag("motor/enable") and fields.value("motor/target_velocity") is None:
        yield "motor/target_velocity", Setting(-1.0)
