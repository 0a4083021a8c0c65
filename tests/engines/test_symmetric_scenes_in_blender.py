"""Real levels as the source: symmetric through a day of edits, and each single fault is found."""

import os
import random

import bpy
import numpy as np
import pytest
from mathutils import Matrix, Vector
from shared_data import SCENES
from symmetric_levels import (
    Editor,
    asymmetries,
    asymmetry,
    copies_in,
    differences_from_fresh,
    has_negative_scale,
    open_as_source,
    symmetrize,
)

import spirit_level
from spirit_level.addon.symmetry.stored.status import status_of

EDITS, FAULTS = (int(os.environ.get(*setting)) for setting in (("EDITS", 2), ("FAULTS", 3)))
LEVELS = [*(f"scenes/{name}" for name in SCENES), "levels-3d/top_down.blend"]
SYMMETRIES = {
    "mirror": {"symmetry": "MIRROR", "count": 2, "normal": (1, 0.3, 0), "point": (1, 0, 0)},
    "rotation": {"symmetry": "ROTATION", "count": 3, "point": (2, 1, 0)},
}


@pytest.fixture(autouse=True)
def empty_file():
    if not hasattr(bpy.types.Scene, "spirit_level"):
        spirit_level.register()
    bpy.ops.wm.read_homefile(use_empty=True)


@pytest.mark.parametrize("kind", SYMMETRIES)
@pytest.mark.parametrize("level", LEVELS)
def test_a_real_level_stays_symmetric(level, kind, tmp_path):
    source, options = open_as_source(level), SYMMETRIES[kind]
    editor, edit = Editor(source, random.Random(level + kind)), "none"
    for step in range(EDITS + 1):
        symmetrize(**options)
        assert asymmetry(**options) < 2e-3, (step, edit)
        assert status_of(source) == (0, True, (), ""), (step, edit)
        if step in (0, EDITS):
            assert asymmetries(tmp_path, **options) == [], (step, edit)
            assert not has_negative_scale(copies_in(source))
        edit = editor.edit() if step < EDITS else ""
    assert not differences_from_fresh(source, **options)


def nudge(obj, chance):
    location, step = obj.location.copy(), Vector([chance.gauss(0, 1) for _ in range(3)])
    frame = obj.parent.matrix_world @ obj.matrix_parent_inverse if obj.parent else Matrix()
    obj.location += frame.to_3x3().inverted() @ (0.05 * step.normalized())
    return lambda: setattr(obj, "location", location)


def dent(obj, chance):
    """Pushes in its outermost corner in some direction, on a mesh of its own."""
    shared, obj.data = obj.data, obj.data.copy()
    direction = Vector([chance.gauss(0, 1) for _ in range(3)]).normalized()
    tip = max(obj.data.vertices, key=lambda vertex: vertex.co @ direction).co.copy()
    frame = obj.matrix_world.to_3x3()
    step = direction * (-0.05 / (frame @ direction).length)
    keys = obj.data.shape_keys.key_blocks if obj.data.shape_keys else ()
    for index in [v.index for v in obj.data.vertices if v.co == tip]:
        for point in (obj.data.vertices[index], *(block.data[index] for block in keys)):
            point.co += step
    obj.data.update()
    return lambda: setattr(obj, "data", shared)


def delete(obj, _chance):
    homes = obj.users_collection
    for home in homes:
        home.objects.unlink(obj)
    return lambda: [home.objects.link(obj) for home in homes]


def is_prop(obj, targets):
    """A fault in it shows in no other object."""
    free = not (obj.children or obj.constraints or obj.animation_data or obj in targets)
    return obj.type == "MESH" and len(obj.data.polygons) and free and obj.parent_type == "OBJECT"


@pytest.mark.parametrize("kind", SYMMETRIES)
@pytest.mark.parametrize("level", [name for name in LEVELS if name.endswith(".blend")])
def test_each_single_fault_is_found_and_nothing_else(level, kind, tmp_path):
    options, chance = SYMMETRIES[kind], random.Random(level + kind)
    open_as_source(level)
    symmetrize(**options)
    objects = sorted(bpy.context.scene.objects, key=lambda obj: obj.name)
    targets = {
        getattr(m, key, None)
        for o in objects
        for m in o.modifiers
        for key in ("object", "mirror_object")
    }
    cutters = {c for o in objects for m in o.modifiers if (c := getattr(m, "collection", None))}
    prefabs = {obj.instance_collection for obj in objects if obj.instance_collection}
    targets.update(obj for home in cutters | prefabs for obj in home.all_objects)
    props = [obj for obj in objects if is_prop(obj, targets)]
    for index in range(FAULTS):
        spoil = (nudge, dent, delete)[index % 3]
        obj = chance.choice([o for o in props if spoil is not dent or not o.modifiers])
        place = np.mean([obj.matrix_world @ Vector(corner) for corner in obj.bound_box], axis=0)
        reach = obj.dimensions.length / 2 + 0.1
        undo = spoil(obj, chance)
        found = asymmetries(tmp_path, **options)
        assert len(found) == 1, (obj.name, spoil.__name__, found)
        if spoil is delete:
            assert np.linalg.norm(found[0]["point"] - place) < reach, (obj.name, found)
        else:
            assert obj.name in found[0]["objects"], (obj.name, found)
            # One that is moved under its cutters changes shape too.
            is_cut = any(modifier.type == "BOOLEAN" for modifier in obj.modifiers)
            kinds = ["shape"] if spoil is dent else ["offset", *["shape"] * is_cut]
            assert found[0]["kind"] in kinds, (obj.name, found)
        undo()
        bpy.context.view_layer.update()
