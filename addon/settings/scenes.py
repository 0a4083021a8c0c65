"""A scene's settings."""

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import PropertyGroup

from ...core.rules.registry import RULES
from . import choices
from .common import placing, stored
from .layers import ColliderLayer
from .plane_choice import PlaneChoice
from .symmetry import SymmetrySettings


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


class AcceptedPart(PropertyGroup):
    object: PointerProperty(type=bpy.types.Object)
    part: StringProperty()
    place: StringProperty(description="Where in its prefab the part was, should it be renamed")


class AcceptedFinding(PropertyGroup):
    code: StringProperty()
    parts: CollectionProperty(type=AcceptedPart)


RULE_OPTIONS = tuple(
    dict.fromkeys(
        option
        for rule in RULES.values()
        for option in rule.options
        if option.key not in ("tolerance", "gap_width", "step_height")
    )
)
"""Those that have no setting written out below."""


class RuleOptions:
    """A length for each of `RULE_OPTIONS`. One that was never set is left to its rule."""


RuleOptions.__annotations__ = {
    option.key: FloatProperty(
        name=option.label,
        description=f"For Check Level: {option.help}",
        default=option.default,
        min=0,
        subtype="DISTANCE",
        **stored(),
    )
    for option in RULE_OPTIONS
}


class SceneSettings(RuleOptions, PlaneChoice, PropertyGroup):
    mirror_plane: choices.mirror_plane(**placing())
    mirror_axis: choices.mirror_axis(**placing())
    normal: choices.normal(**placing())
    point: choices.point(**placing())
    mirror_space: choices.mirror_space(**placing())
    handedness: choices.handedness(**stored())
    duplicate: choices.duplicate(**stored())
    keep_modifiers: choices.keep_modifiers(**stored())
    forward: choices.forward(**stored())
    symmetry: PointerProperty(type=SymmetrySettings)

    convention: choices.convention(**stored())
    paste_convention: choices.paste_convention(**stored())
    transform_space: choices.transform_space(**stored())

    space: choices.space(**stored())
    plane: choices.plane(**stored())
    colliders: choices.colliders(**stored())
    tolerance: choices.tolerance(**stored(min=0))
    find_gaps: BoolProperty(
        name="Gaps", description="Also flag cracks between neighbors", **stored()
    )
    gap_width: FloatProperty(
        name="Gap Width",
        description="Flag cracks narrower than this",
        default=0.01,
        min=0,
        precision=4,
        step=1,
        subtype="DISTANCE",
        **stored(),
    )
    ignore_apart: BoolProperty(
        name="Apart in Depth",
        description="Ignore pairs that are apart along the line of sight, "
        "such as floors of a building or parallax layers",
        **stored(),
    )
    ignore_same_body: BoolProperty(
        name="Parts of One Body",
        description="Ignore pairs under one parent, in one instance, or of one Unreal mesh",
        **stored(),
    )
    ignore_as_engine: BoolProperty(
        name="As the Engine Does",
        description="Ignore areas, shapes of one body, and layers and masks that never meet",
        **stored(),
    )
    find_steps: BoolProperty(
        name="Steps", description="Also flag low ledges between colliders that touch", **stored()
    )
    step_height: FloatProperty(
        name="Step Height",
        description="Flag ledges lower than this",
        default=0.05,
        min=0,
        precision=4,
        step=1,
        subtype="DISTANCE",
        **stored(),
    )
    layers: CollectionProperty(type=ColliderLayer)
    active_layer: IntProperty(name="Layer", description="The layer being edited", options=set())
    accepted: CollectionProperty(type=AcceptedPair)
    active_accepted: IntProperty(
        name="Accepted Pair", description="A pair that is not flagged", options=set()
    )
    accepted_findings: CollectionProperty(type=AcceptedFinding)
    active_accepted_finding: IntProperty(
        name="Accepted Finding", description="A finding that is not listed", options=set()
    )
    show_overlay: BoolProperty(
        name="Overlay",
        description="Draw what the last check found in the viewport",
        default=True,
        **stored(),
    )
    live: BoolProperty(
        name="Live", description="Flag overlaps again whenever something moves", **stored()
    )

    pixel_scale: choices.pixel_scale(options=set())
    merge: choices.merge(options=set())
    convex: choices.convex(options=set())
    godot: choices.godot(options=set())
    show_export: BoolProperty(description="Draw the outlines that an export writes", options=set())

    invoke_count: choices.invoke_count(options=set())
    cases: choices.cases(options={"ENUM_FLAG"})
