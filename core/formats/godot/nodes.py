"""Godot's nodes as those of a `Scene`: what each is to the level."""

import re
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from functools import partial
from itertools import groupby
from math import radians
from operator import attrgetter
from typing import NamedTuple

from ...collector import collector_paused
from ...errors import SpiritLevelError
from ...scene.collider import Collider
from ...scene.grid import Colliders, grids_and_loose
from ...scene.marks import IGNORE_PROPERTY, ignored_codes, says_spawn
from ...scene.node import Light, Node, Role
from ...scene.physics import BodyKind
from .classes import (
    EMPTIES,
    MARKERS,
    SHAPES_2D,
    SHAPES_3D,
    Space,
    is_control,
    metadata_of,
    physics_of,
)
from .reading import Reading
from .resources import Fields, kept
from .scripts import has_script, script_of
from .shapes_2d import KINDS_2D
from .syntax import Call
from .traits import Traits
from .walk import Placed

_ROLES = {BodyKind.STATIC: Role.SCENERY, BodyKind.MOVING: Role.MOVING, BodyKind.AREA: Role.AREA}
_SHAPE_KINDS = KINDS_2D | {
    f"{name}Shape{suffix}": kind
    for name, kind in {
        "Box": "box",
        "Sphere": "sphere",
        "Capsule": "capsule",
        "Cylinder": "cylinder",
        "ConvexPolygon": "hull",
        "ConcavePolygon": "triangles",
    }.items()
    for suffix in ("3D", "")
}
_SIGNS = frozenset((*MARKERS, *EMPTIES))
_LAYER_KINDS = re.compile("Parallax|Canvas|(Sub)?Viewport")
_LAYER_KEYS = frozenset(("z_index", "modulate", "material", "visibility_layer"))
_LIGHTS = {"OmniLight3D": "point", "SpotLight3D": "spot", "DirectionalLight3D": "sun"}
# By class: how the names of the properties end that give it something to show.
_SHOWN_BY = {
    **dict.fromkeys(("Sprite", "PointLight", "Light"), ("texture",)),
    **dict.fromkeys(("TileMap", "TileMapLayer", "GridMap"), ("data",)),
    **dict.fromkeys(("GPUParticles", "CPUParticles", "Particles"), ("",)),
    **dict.fromkeys(("MeshInstance", "MultiMeshInstance"), ("mesh",)),
    "AnimatedSprite": ("frames",),
    "Polygon": ("polygon",),
    "Line": ("points",),
    "Label": ("text",),
    "Decal": ("texture_albedo", "texture_emission"),
}


class _Own(NamedTuple):
    """What all the instances of a node have in common."""

    body_role: Role | None
    shape_kind: str
    traits: Hashable
    ignored: frozenset[str]
    scale: tuple[float, float, float] | None
    light: Light | None
    is_sprite: bool
    is_control: bool
    is_layer: bool
    script: Callable[[], str] | None


@kept
def _own(fields: Fields) -> _Own:
    physics, scale = physics_of(fields), None
    if fields.type.endswith("2D") and fields.value("scale") is not None:
        with suppress(SpiritLevelError):  # Where it matters, the walk has refused it.
            scale = *fields.vector("scale"), 1.0
    ignored = metadata_of(fields, IGNORE_PROPERTY)
    if isinstance(ignored, Call):  # A PackedStringArray.
        ignored = ignored.arguments
    return _Own(
        physics and _ROLES[physics.kind],
        _shape_kind(fields),
        Traits(fields),
        frozenset() if ignored is None else ignored_codes(ignored),
        scale,
        _light(fields),
        _is_sprite(fields),
        is_control(fields),
        _LAYER_KINDS.match(fields.type) is not None or not _LAYER_KEYS.isdisjoint(fields.names()),
        partial(script_of, fields) if has_script(fields) else None,
    )


def _light(fields: Fields) -> Light | None:
    if not (kind := _LIGHTS.get(fields.type)):
        return None
    cone = 2 * radians(fields.number("spot_angle", 45.0)) if kind == "spot" else 0.0
    reach = 0.0 if kind == "sun" else fields.number("omni_range", fields.number("spot_range", 5.0))
    return Light(kind, fields.number("light_energy", 1.0), cone, reach)


def _is_sprite(fields: Fields) -> bool:
    """One that has nothing to show until a script fills it is none."""
    shown = _SHOWN_BY.get(fields.type.removesuffix("2D").removesuffix("3D"))
    return shown is not None and any(key.endswith(shown) for key in fields.names())


@collector_paused()
def scene_nodes(reading: Reading, colliders: Sequence[Collider], space: Space) -> list[Node]:
    """Nodes of the other space are there to hold the tree together, but are no spawns or bodies."""
    held = _by_node(colliders)
    nodes: dict[Placed | None, Node] = {}
    in_controls: set[Placed] = set()
    for placed in reading.nodes:
        own, kind = _own(placed.fields), placed.fields.type
        body_role, shape_kind, traits = own[:3]
        if placed.space is not space:
            body_role, shape_kind = None, ""
        parent, groups = nodes.get(placed.parent), placed.node.groups
        role = _role(body_role, parent.role if parent else Role.SCENERY)
        if placed in reading.helpers:
            role = Role.HELPER
        elif (
            kind in _SIGNS and role is Role.SCENERY and placed.space is space and _is_spawn(placed)
        ):
            role = Role.SPAWN
        is_carried = parent is not None and parent.is_animated and not placed.is_top_level
        if own.is_control or placed.parent in in_controls:
            in_controls.add(placed)
        is_seen = placed.is_visible and placed not in in_controls
        drawing = reading.drawings.get(placed)
        nodes[placed] = Node(
            placed.path,
            parent,
            placed.local,
            placed.world,
            role,
            kind=kind,
            place=placed.place,
            prefab=placed.node.prefab,
            is_inherited=placed.is_inherited,
            drawing=drawing,
            colliders=held.get(placed.path, ()),
            shape_kind=shape_kind,
            is_body=body_role is not None,
            is_animated=placed.is_keyed or is_carried,
            traits=(traits, groups) if groups else traits,
            scale=own.scale,
            ignored=own.ignored,
            light=own.light,
            is_sprite=is_seen and not drawing and (own.is_sprite or placed.node.unread is not None),
            is_layer=own.is_layer,
            script=own.script,
        )
    return list(nodes.values())


def _by_node(colliders: Sequence[Collider]) -> dict[str, Sequence[Collider]]:
    grids, loose = grids_and_loose(colliders)
    held: dict[str, list[Collider]] = {}
    for path, run in groupby(loose, attrgetter("place.node")):
        held.setdefault(path, []).extend(run)
    layers = groupby(grids, attrgetter("layer.node"))
    return {**held, **{path: Colliders([*run]) for path, run in layers}}


def _role(own: Role | None, above: Role) -> Role:
    if own is None or above is Role.HELPER:
        return Role.SCENERY if above is Role.SPAWN else above
    return above if own is Role.SCENERY and above is Role.MOVING else own


def _is_spawn(placed: Placed) -> bool:
    """A marker or a bare node that is called so, or a marker in a node such as `SpawnPoints`."""
    is_marker, parent = placed.fields.type in MARKERS, placed.parent
    if parent is None:
        return False
    node = placed.node
    names = node.name, node.prefab.rpartition("/")[2].partition(".")[0], *node.groups
    is_named = any(map(says_spawn, names))
    if is_named and not is_marker and any(map(_is_more_than_a_sign, placed.children.values())):
        return False
    if is_named:
        # A bare node at the origin is where a script puts what it spawns.
        return is_marker or any(row[3] for row in placed.local[:3]) or not _is_folder(placed)
    return is_marker and parent.fields.type in (*EMPTIES, "Node") and _lists_spawns(parent)


def _is_more_than_a_sign(child: Placed) -> bool:
    return child.fields.type in _SIGNS or physics_of(child.fields) is not None


def _is_folder(placed: Placed) -> bool:
    return placed.node.name.lower().endswith("s")


def _lists_spawns(placed: Placed) -> bool:
    return placed.parent is not None and says_spawn(placed.node.name)


def _shape_kind(fields: Fields) -> str:
    if fields.type not in SHAPES_2D and fields.type not in SHAPES_3D:
        return ""
    if fields.type.startswith("CollisionPolygon"):
        return "hull"
    with suppress(SpiritLevelError):  # Reported with the colliders.
        shape = fields.resource("shape")
        return _SHAPE_KINDS.get(shape.type, "other") if shape else ""
    return "other"
