"""The options that panels and operators share, declared once."""

from collections.abc import Callable
from functools import partial
from typing import Any

from bpy.props import BoolProperty, EnumProperty, FloatProperty, FloatVectorProperty, IntProperty

from ...core.maths.engines import ENGINES
from ...core.maths.tolerances import DEFAULT_TOLERANCE

Option = Callable[..., Any]


def _enum(name: str, description: str, *items: tuple[str, str, str], **more: Any) -> Option:
    return partial(EnumProperty, name=name, description=description, items=items, **more)


_ENGINES = [
    (key.upper(), e.label, f"The axes, units and text of {e.label}") for key, e in ENGINES.items()
]

mirror_plane = _enum(
    "Mirror Plane",
    "The plane to reflect across",
    ("WORLD_X", "World X", "Swap left and right through the world origin"),
    ("WORLD_Y", "World Y", "Swap front and back through the world origin"),
    ("WORLD_Z", "World Z", "Swap up and down through the world origin"),
    ("CURSOR", "Cursor + Rotation", "Through the 3D cursor, and turned as the cursor is"),
    ("OBJECT", "Active Object", "Through the active object, square to one of its axes"),
    ("FACE", "Active Face", "The plane of the active object's active face"),
    ("VIEW", "Viewport", "Through the center of the viewport, square to one of its axes"),
    ("CUSTOM", "Custom", "Where you drag it, or a typed normal and point"),
    ("CURSOR_LOCATION", "Cursor Location", "Through the 3D cursor, square to a world axis"),
)
PLANES_WITH_AN_AXIS = ("CURSOR", "CURSOR_LOCATION", "OBJECT", "VIEW")
mirror_axis = _enum(
    "Axis",
    "The axis that is reversed",
    *((axis, axis, f"Reverse the {axis} axis") for axis in "XYZ"),
)
normal = partial(
    FloatVectorProperty,
    name="Normal",
    description="The direction square to the plane, of any length",
    subtype="XYZ",
    default=(1, 0, 0),
)
point = partial(
    FloatVectorProperty, name="Point", description="Any point of the plane", subtype="TRANSLATION"
)
mirror_space = _enum(
    "Relative To",
    "What the mirror plane is relative to",
    ("WORLD", "World", "One plane for all objects"),
    ("PARENT", "Parent", "Each selected object is reflected within its own parent"),
)
handedness = _enum(
    "Result",
    "What becomes of the objects",
    ("BAKE", "Mirror Image", "Flip the shapes themselves, so that no scale is negative"),
    ("POSE", "Placement Only", "Move and aim them as in a mirror, without flipping their shapes"),
    ("SCALE", "Negative Scale", "Flip them with a negative scale, and leave their data as it is"),
)
duplicate = partial(
    BoolProperty, name="Duplicate", description="Reflect copies, to make the other half of a level"
)

keep_modifiers = partial(
    BoolProperty,
    name="Keep Modifiers",
    description="Never apply modifiers to stay exact. Flat faces may then be split differently, "
    "and an object may be left with a negative scale",
)

forward = _enum(
    "Forward",
    "The axis that spawns and other markers face along, which is mirrored with them",
    ("Y", "Y or Z", "They face along their Y or Z axis, as in Blender, Godot and Unity"),
    ("X", "X", "They face along their X axis, as in Unreal"),
)

symmetry = _enum(
    "Symmetry",
    "How the parts of the level repeat",
    ("MIRROR", "Mirror", "Two halves, or four quadrants, that are mirror images"),
    ("ROTATION", "Rotation", "The same part, turned about an axis"),
)
count = partial(
    IntProperty,
    name="Parts",
    description="How many parts the whole has, with the source: 2 or 4 for a mirror, "
    "2 to 64 for a rotation",
    default=2,
    soft_min=2,
    soft_max=64,
)
axis = partial(
    FloatVectorProperty,
    name="Axis",
    description="The direction of the line that the parts are turned about, or that quadrants "
    "meet in",
    subtype="XYZ",
    default=(0, 0, 1),
)
share_meshes = partial(
    BoolProperty,
    name="Share Meshes",
    description="Let a copy use its source's mesh if that is symmetric, so that engines batch the "
    "two. Its texture is then not mirrored, and an edit of either changes both",
)

convention = _enum("Engine", "Whose numbers and text to give", *_ENGINES)
paste_convention = _enum(
    "Paste From",
    "Whose text is pasted",
    ("AUTO", "Detect", "Recognize the engine from the text"),
    *_ENGINES,
)
transform_space = _enum(
    "Relative To",
    "What the transform is relative to",
    ("WORLD", "World", "Relative to the world"),
    ("LOCAL", "Parent", "Relative to the parent object"),
)

space = _enum(
    "Check In",
    "Whether colliders are compared as flat outlines or as solids",
    ("FLAT", "2D", "Compare their outlines, as a 2D game does"),
    ("SOLID", "3D", "Flag only those that reach into each other in 3D"),
    ("AUTO", "Auto", "2D if the colliders are flat and lie in one plane, and else 3D"),
    default="AUTO",
)
plane = _enum(
    "Seen From",
    "Where a 2D level is seen from",
    ("XY", "Top", "Top-down: the level lies along X and Y"),
    ("XZ", "Front", "Side-on: the level lies along X and Z"),
    ("YZ", "Side", "Side-on: the level lies along Y and Z"),
    ("AUTO", "Auto", "From where the colliders are seen face on"),
    default="AUTO",
)
colliders = _enum(
    "Objects",
    "Which objects are colliders",
    ("MARKED", "Marked", "Objects with a shape chosen, or marked by their name or collection"),
    ("SELECTED", "Selected", "The selected objects that have geometry"),
    ("ALL", "All", "Every object that has geometry"),
    ("PHYSICS", "Rigid Bodies", "Objects with a rigid body, each as its collision shape"),
)
tolerance = partial(
    FloatProperty,
    name="Tolerance",
    description="Colliders that reach no deeper into each other than this only touch. "
    "An allowance for rounding is added far from the origin",
    default=DEFAULT_TOLERANCE,
    soft_min=0,
    precision=5,
    step=1,
    subtype="DISTANCE",
)

pixel_scale = partial(
    FloatProperty,
    name="Pixels per Unit",
    description="How many pixels of Tiled or Godot make one unit of Blender",
    default=1,
    min=1e-6,
    soft_min=1,
    soft_max=1000,
    step=100,
)
merge = partial(
    BoolProperty,
    name="Merge",
    description="Join static colliders that touch, so that bodies cannot catch on their seams",
)
convex = partial(
    IntProperty,
    name="Piece Corners",
    description="Cut polygons into convex pieces of at most this many corners. Box2D takes 8. "
    "Zero leaves them whole",
    min=0,
    soft_max=16,
)
godot = _enum(
    "Godot",
    "The version of Godot that a scene is written for",
    ("4", "Godot 4", "Write a scene for Godot 4"),
    ("3", "Godot 3", "Write a scene for Godot 3"),
)

invoke_count = partial(
    IntProperty,
    name="Invoke Count",
    description="How many calls to time in each case. Cases on a whole level take fewer",
    default=500,
    min=1,
    soft_max=1_000_000,
)
cases = _enum(
    "Cases",
    "What to time",
    ("TRIANGLE", "Point in Triangle", "Barycentric, same side, and mathutils"),
    ("PAIRS", "Shape Pairs", "The overlap test of each pair of shapes"),
    ("MATRICES", "Matrices", "Decompose and reflect, beside mathutils"),
    ("BROAD_PHASE", "Broad Phase", "Finding near pairs, beside brute force"),
    ("SCENE", "This Scene", "A check of this scene, its costliest colliders, and Live"),
    default={"TRIANGLE", "PAIRS", "MATRICES", "BROAD_PHASE", "SCENE"},
)
