"""What is saved in the .blend file. Enums are stored by position, so new items go last."""

import bpy
from bpy.props import (
    BoolProperty,
    PointerProperty,
    StringProperty,
)

from .common import COLLECTION_MARK, GROUP, LEGACY_ORIGIN, RECORD, SYMMETRY, stored
from .layers import ColliderLayer
from .objects import ObjectSettings
from .scenes import AcceptedFinding, AcceptedPair, AcceptedPart, SceneSettings
from .symmetry import SymmetrySettings, TeamWords

CLASSES = (
    ColliderLayer,
    AcceptedPair,
    AcceptedPart,
    AcceptedFinding,
    TeamWords,
    SymmetrySettings,
    SceneSettings,
    ObjectSettings,
)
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
            **stored(),
        ),
    ),
    (bpy.types.Collection, SYMMETRY, PointerProperty(type=SymmetrySettings)),
    # Bytes, because exporters write out custom properties that are text.
    (bpy.types.ID, RECORD, StringProperty(subtype="BYTE_STRING", options={"HIDDEN"})),
    (bpy.types.ID, LEGACY_ORIGIN, StringProperty(options={"HIDDEN"})),
)
