"""What is saved in the .blend file. Enums are stored by position, so new items go last."""

from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    BoolVectorProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Context, PropertyGroup

from ..core.tolerances import SYMMETRY_TOLERANCE
from . import choices
from .plane_choice import PlaneChoice, note_choice

# The names of our properties on Blender's data.
GROUP, COLLECTION_MARK = "spirit_level", "spirit_level_colliders"
SYMMETRY = "spirit_level_symmetry"
RECORD, LEGACY_ORIGIN = "spirit_level_record", "spirit_level_origin"

MAX_LAYERS = 32
DEFAULT_LAYER = "Default"


def _touch(settings: Any, _context: Context) -> None:
    """Makes a change from a script reach the live check, as one from a button does."""
    settings.id_data.update_tag()


def _stored(**more: Any) -> dict[str, Any]:
    """Not animatable, and noticed when changed."""
    return {"options": set(), "update": _touch, **more}


def _placing() -> dict[str, Any]:
    """Shows the plane while it is changed."""
    return _stored(update=note_choice)


def _overridable(**more: Any) -> dict[str, Any]:
    return _stored(override={"LIBRARY_OVERRIDABLE"}, **more)


def _bits(name: str, description: str) -> Any:
    first = [not bit for bit in range(32)]
    looks = _overridable(size=32, subtype="LAYER", default=first)
    return BoolVectorProperty(name=name, description=description, **looks)


class EngineBits:
    own_bits: BoolProperty(
        name="Own Bits",
        description="Choose the engine's collision layers by hand",
        **_overridable(),
    )
    layer_bits: _bits("Is On", "The engine's collision layers that it is on")
    mask_bits: _bits("Detects", "The engine's collision layers that it detects")


class ColliderLayer(EngineBits, PropertyGroup):
    name: StringProperty(name="Name", description="The layer's name", **_stored())
    number: IntProperty(description="Never changes, so objects keep their layer when it is renamed")
    may_overlap: BoolVectorProperty(
        name="May Overlap",
        description="Do not flag overlaps between these two layers",
        size=MAX_LAYERS,
        **_stored(),
    )
    """By layer number. Each pair is stored on the layer with the higher number."""


class AcceptedPair(PropertyGroup):
    first: PointerProperty(name="First", type=bpy.types.Object)
    second: PointerProperty(name="Second", type=bpy.types.Object)
    by_part: BoolProperty(description="Only these two parts are accepted, not the whole objects")
    first_part: StringProperty()
    second_part: StringProperty()
    first_place: StringProperty(
        description="Where in its prefab the part was, should it be renamed"
    )
    second_place: StringProperty(description="Likewise")


class TeamWords(PropertyGroup):
    first: StringProperty(name="Word", description="A word that is swapped", **_stored())
    second: StringProperty(name="Counterpart", description="The word in its place", **_stored())


class SymmetrySettings(PlaneChoice, PropertyGroup):
    """A source collection has its own. The scene's are for the next one, and for checks."""

    symmetry: choices.symmetry(**_placing())
    count: choices.count(**_placing())
    normal: choices.normal(**_placing())
    axis: choices.axis(**_placing())
    point: choices.point(**_placing())
    forward: choices.forward(**_stored())
    share_meshes: choices.share_meshes(**_stored())
    keep_modifiers: choices.keep_modifiers(**_stored())
    tolerance: choices.tolerance(
        description="Objects that are off by no more than this count as symmetric",
        default=SYMMETRY_TOLERANCE,
        **_stored(min=0),
    )
    has_own_teams: BoolProperty(description="A list cannot have a default, so this stands for it")
    teams: CollectionProperty(type=TeamWords)
    ledger: StringProperty(subtype="BYTE_STRING", options={"HIDDEN"})


class SceneSettings(PlaneChoice, PropertyGroup):
    mirror_plane: choices.mirror_plane(**_placing())
    mirror_axis: choices.mirror_axis(**_placing())
    normal: choices.normal(**_placing())
    point: choices.point(**_placing())
    mirror_space: choices.mirror_space(**_placing())
    handedness: choices.handedness(**_stored())
    duplicate: choices.duplicate(**_stored())
    keep_modifiers: choices.keep_modifiers(**_stored())
    forward: choices.forward(**_stored())
    symmetry: PointerProperty(type=SymmetrySettings)

    convention: choices.convention(**_stored())
    paste_convention: choices.paste_convention(**_stored())
    transform_space: choices.transform_space(**_stored())

    space: choices.space(**_stored())
    plane: choices.plane(**_stored())
    colliders: choices.colliders(**_stored())
    tolerance: choices.tolerance(**_stored(min=0))
    find_gaps: BoolProperty(
        name="Gaps", description="Also flag cracks between neighbors", **_stored()
    )
    gap_width: FloatProperty(
        name="Gap Width",
        description="Flag cracks narrower than this",
        default=0.01,
        min=0,
        precision=4,
        step=1,
        subtype="DISTANCE",
        **_stored(),
    )
    ignore_apart: BoolProperty(
        name="Apart in Depth",
        description="Ignore pairs that are apart along the line of sight, "
        "such as floors of a building or parallax layers",
        **_stored(),
    )
    ignore_same_body: BoolProperty(
        name="Parts of One Body",
        description="Ignore pairs under one parent, in one instance, or of one Unreal mesh",
        **_stored(),
    )
    ignore_as_engine: BoolProperty(
        name="As the Engine Does",
        description="Ignore areas, shapes of one body, and layers and masks that never meet",
        **_stored(),
    )
    find_steps: BoolProperty(
        name="Steps", description="Also flag low ledges between colliders that touch", **_stored()
    )
    step_height: FloatProperty(
        name="Step Height",
        description="Flag ledges lower than this",
        default=0.05,
        min=0,
        precision=4,
        step=1,
        subtype="DISTANCE",
        **_stored(),
    )
    layers: CollectionProperty(type=ColliderLayer)
    active_layer: IntProperty(name="Layer", description="The layer being edited", options=set())
    accepted: CollectionProperty(type=AcceptedPair)
    active_accepted: IntProperty(
        name="Accepted Pair", description="A pair that is not flagged", options=set()
    )
    show_overlay: BoolProperty(
        name="Overlay",
        description="Draw the outlines from the last check in the viewport",
        default=True,
        **_stored(),
    )
    live: BoolProperty(
        name="Live", description="Check again whenever something changes", **_stored()
    )

    pixel_scale: choices.pixel_scale(options=set())
    merge: choices.merge(options=set())
    convex: choices.convex(options=set())
    godot: choices.godot(options=set())
    show_export: BoolProperty(description="Draw the outlines that an export writes", options=set())

    invoke_count: choices.invoke_count(options=set())
    cases: choices.cases(options={"ENUM_FLAG"})


def layer_names(settings: Any) -> dict[int, str]:
    """By number, and distinct even where the user's names are not."""
    names = {0: DEFAULT_LAYER}
    for layer in settings.layers:
        clash = not layer.name or layer.name in names.values()
        names[layer.number] = f"{layer.name} ({layer.number})" if clash else layer.name
    return names


# Blender keeps pointers into the strings of a computed enum, so they must outlive the call.
_layer_items: dict[tuple[int, str], tuple[str, str, str, int]] = {}


def _layers(_settings: Any, _context: Context | None) -> list[tuple[str, str, str, int]]:
    return [
        _layer_items.setdefault(
            (number, name), (name, name, "Put the object on this layer", number)
        )
        for number, name in layer_names(getattr(bpy.context.scene, GROUP)).items()
    ]


def _get_layer(settings: Any) -> int:
    return (
        settings.layer_number
        if settings.layer_number in layer_names(getattr(bpy.context.scene, GROUP))
        else 0
    )


def _set_layer(settings: Any, number: int) -> None:
    settings.layer_number = number


class ObjectSettings(EngineBits, PropertyGroup):
    shape: EnumProperty(
        name="Shape",
        description="The collider that this object stands for",
        items=(
            ("AUTO", "Auto", "A collider if its name or collection marks it as one"),
            ("NONE", "None", "Never a collider"),
            ("OUTLINE", "Outline", "Its exact silhouette, with holes and islands"),
            ("HULL", "Hull", "The convex hull of its silhouette"),
            ("RECT", "Rectangle", "The smallest rectangle around it, turned as needed"),
            ("CIRCLE", "Circle", "The smallest circle around it"),
            ("CAPSULE", "Capsule", "A capsule along its length"),
            ("POINT", "Point", "Its origin"),
        ),
        **_overridable(),
    )
    fixed: BoolProperty(
        name="Fixed",
        description="Separate never moves this object",
        override={"LIBRARY_OVERRIDABLE"},
        options=set(),
    )
    body: EnumProperty(
        name="Body",
        description="What this object, with the colliders below it, is in the engine",
        items=(
            ("AUTO", "Auto", "Part of the body above it. With none, static unless a rigid body"),
            ("STATIC", "Static", "A body that never moves"),
            ("AREA", "Area", "It detects bodies, and does not stop them"),
            ("ANIMATED", "Moving Platform", "A body that an animation moves"),
            ("CHARACTER", "Character", "A body that a script moves"),
            ("RIGID", "Rigid", "A body that the physics moves"),
        ),
        **_overridable(),
    )
    one_way: BoolProperty(
        name="One-Way", description="Stop only what comes from above", **_overridable()
    )
    one_way_angle: FloatProperty(
        name="Tilt",
        description="How far the side that stops bodies is turned from the top, anticlockwise",
        subtype="ANGLE",
        **_overridable(),
    )
    left_out: BoolProperty(
        name="Leave Out",
        description="Symmetrize does not copy this object, and Check Symmetry passes over it",
        **_overridable(),
    )
    layer_number: IntProperty(min=0, max=MAX_LAYERS - 1, **_overridable())
    layer: EnumProperty(
        name="Layer",
        description="Its collider layer",
        items=_layers,
        get=_get_layer,
        set=_set_layer,
        options=set(),
    )


CLASSES = (ColliderLayer, AcceptedPair, TeamWords, SymmetrySettings, SceneSettings, ObjectSettings)
PROPERTIES = (
    (bpy.types.Scene, GROUP, PointerProperty(type=SceneSettings)),
    (
        bpy.types.Object,
        GROUP,
        PointerProperty(type=ObjectSettings, override={"LIBRARY_OVERRIDABLE"}),
    ),
    (
        bpy.types.Collection,
        COLLECTION_MARK,
        BoolProperty(
            name="Colliders",
            description="Treat all objects in this collection as colliders",
            **_stored(),
        ),
    ),
    (bpy.types.Collection, SYMMETRY, PointerProperty(type=SymmetrySettings)),
    # Bytes, because exporters write out custom properties that are text.
    (bpy.types.ID, RECORD, StringProperty(subtype="BYTE_STRING", options={"HIDDEN"})),
    (bpy.types.ID, LEGACY_ORIGIN, StringProperty(options={"HIDDEN"})),
)
