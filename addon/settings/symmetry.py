"""The settings of a symmetric level."""

from bpy.props import (
    BoolProperty,
    CollectionProperty,
    StringProperty,
)
from bpy.types import PropertyGroup

from ...core.maths.tolerances import SYMMETRY_TOLERANCE
from . import choices
from .common import placing, stored
from .plane_choice import PlaneChoice


class TeamWords(PropertyGroup):
    first: StringProperty(name="Word", description="A word that is swapped", **stored())
    second: StringProperty(name="Counterpart", description="The word in its place", **stored())


class SymmetrySettings(PlaneChoice, PropertyGroup):
    """A source collection has its own. The scene's are for the next one, and for checks."""

    symmetry: choices.symmetry(**placing())
    count: choices.count(**placing())
    normal: choices.normal(**placing())
    axis: choices.axis(**placing())
    point: choices.point(**placing())
    forward: choices.forward(**stored())
    share_meshes: choices.share_meshes(**stored())
    keep_modifiers: choices.keep_modifiers(**stored())
    tolerance: choices.tolerance(
        description="Objects that are off by no more than this count as symmetric",
        default=SYMMETRY_TOLERANCE,
        **stored(min=0),
    )
    has_own_teams: BoolProperty(description="A list cannot have a default, so this stands for it")
    teams: CollectionProperty(type=TeamWords)
    ledger: StringProperty(subtype="BYTE_STRING", options={"HIDDEN"})
