"""Small symmetric levels, and ways into them."""

import bpy
from scenes import (
    collection,
    constraint,
    cube,
    instancer,
    key,
    select,
)
from symmetric_levels import (
    symmetrize,
)

TURNED = {"symmetry": "ROTATION", "count": 3, "point": (6, 0, 0)}
QUADRANTS = {"symmetry": "MIRROR", "count": 4, "normal": (1, 0.3, 0), "point": (6, 5, 0)}


def named(name):
    return bpy.data.objects[name]


def half():
    return bpy.data.collections["Half"]


def resolve(remedy, *objects):
    select(*objects)
    assert bpy.ops.spirit_level.resolve_copies(remedy=remedy) == {"FINISHED"}


def build_level():
    source, prefab = collection("Half"), collection("Lamp", linked=False)
    wall = cube("Wall", into=source, scale=(1, 1, 1))
    cube("Sign", into=source, parent=wall, scale=(2, 2, 2))
    cube("Twin", wall.data, into=source, location=(-5, 2, 0))
    cube("Shade", into=prefab)
    instancer("Lamp", prefab, into=source, location=(-4, -2, 0))
    key(cube("Lift", into=source), "location", {1: (-6, -6, 0), 9: (-7, -5, 3)})
    constraint(cube("Turret", into=source, location=(0, -8, 0)), "TRACK_TO", target=wall)
    return source


def build_pair():
    """A wall and a crate with their copies. Returns the crate."""
    source = collection("Half")
    cube("Wall", into=source, location=(-9, 0, 0))
    made = cube("Crate", into=source, location=(-4, 0, 0))
    symmetrize()
    return made
