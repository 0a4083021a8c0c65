"""An object's settings."""

from bpy.props import (
    BoolProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
)
from bpy.types import PropertyGroup

from .common import overridable
from .layers import MAX_LAYERS, EngineBits, get_layer, layer_items, set_layer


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
        **overridable(),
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
        **overridable(),
    )
    one_way: BoolProperty(
        name="One-Way", description="Stop only what comes from above", **overridable()
    )
    one_way_angle: FloatProperty(
        name="Tilt",
        description="How far the side that stops bodies is turned from the top, anticlockwise",
        subtype="ANGLE",
        **overridable(),
    )
    left_out: BoolProperty(
        name="Leave Out",
        description="Symmetrize does not copy this object, and Check Symmetry passes over it",
        **overridable(),
    )
    keep_readable: BoolProperty(
        name="Keep Readable",
        description="Reflect and Symmetrize put this object in the mirrored place, but do not "
        "flip it. For signs and logos",
        **overridable(),
    )
    layer_number: IntProperty(min=0, max=MAX_LAYERS - 1, **overridable())
    layer: EnumProperty(
        name="Layer",
        description="Its collider layer",
        items=layer_items,
        get=get_layer,
        set=set_layer,
        options=set(),
    )
