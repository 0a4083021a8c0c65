"""The mirror plane: where the cursor puts it, when it is in sight, and its handles."""

import random
from math import radians

import bpy
import numpy as np
import pytest
from layouts import in_viewport
from mathutils import Quaternion, Vector
from numpy.testing import assert_allclose
from scenes import block, configure, select, world

from spirit_level.addon.operators.drag_plane import slide, turn
from spirit_level.addon.scene.guides import ALONG, NORMAL, UP, guide_of, shown_guide


def settings():
    return bpy.context.scene.spirit_level


@pytest.mark.parametrize(
    ("plane", "expected"), [("CURSOR_LOCATION", (-1, 2, 0)), ("CURSOR", (-1, -2, 0))]
)
def test_the_cursors_rotation_counts_only_when_asked_for(plane, expected):
    select(crate := block("Crate", location=(3, 2, 0)))
    configure(bpy.context.scene.cursor, location=(1, 0, 0), rotation_euler=(0, 0, radians(45)))
    bpy.ops.spirit_level.reflect(mirror_plane=plane)
    assert_allclose(crate.location, expected, atol=1e-5)


@pytest.mark.parametrize("plane", ["OBJECT", "FACE"])
def test_the_plane_of_a_turned_and_stretched_object_lies_along_its_face(plane):
    guide = block("Guide", location=(1, 2, 3), rotation_euler=(0.3, 0.5, 1), scale=(1, 2, 3))
    face = max(guide.data.polygons, key=lambda face: face.normal.x)
    guide.data.polygons.active, face.select = face.index, True
    select(crate := block("Crate", location=(4, -1, 2)))
    bpy.context.view_layer.objects.active = guide
    bpy.ops.spirit_level.reflect(mirror_plane=plane, mirror_axis="X")
    a, b, c = (guide.matrix_world @ guide.data.vertices[i].co for i in face.vertices[:3])
    normal, start = (b - a).cross(c - a).normalized(), Vector((4, -1, 2))
    height = (start - (a if plane == "FACE" else guide.location)).dot(normal)
    assert_allclose(crate.location, start - 2 * height * normal, atol=1e-4)


def test_a_plane_is_in_sight_from_being_chosen_until_it_is_used():
    select(block("Crate"))
    settings().mirror_plane = "WORLD_Z"
    assert shown_guide() is None, "a script chooses nothing"
    with in_viewport():
        settings().mirror_plane = "WORLD_Y"
    assert settings().plane_in_sight and shown_guide().directions[NORMAL][:] == (0, 1, 0)
    with in_viewport():
        settings().symmetry.count = 4
    assert not settings().plane_in_sight and shown_guide().parts == 4
    bpy.ops.spirit_level.reflect()
    assert shown_guide() is None


def test_the_eye_keeps_a_plane_in_sight_or_puts_it_away():
    select(block("Crate"))
    settings().plane_in_sight = True
    bpy.ops.spirit_level.reflect()
    assert settings().show_plane and shown_guide()
    with in_viewport():
        settings().mirror_plane = "WORLD_Y"
    settings().plane_in_sight = False
    assert shown_guide() is None


@pytest.mark.parametrize("space", ["WORLD", "PARENT"])
def test_after_any_dragging_reflect_uses_the_plane_that_is_drawn(space):
    chance = random.Random(space)
    parent = block("Parent", location=(1, 2, 3), rotation_euler=(0.3, 0.5, 1), scale=(2, 2, 2))
    select(crate := block("Crate", location=(3, 1, 2), parent=parent))
    configure(settings(), mirror_plane="WORLD_Y", mirror_space=space)
    bpy.context.view_layer.update()
    for _ in range(12):
        guide, amount = guide_of(settings()), chance.uniform(-2, 2)
        normal, point = guide.directions[NORMAL], guide.point
        if (direction := chance.choice((NORMAL, UP, ALONG))) == NORMAL:
            slide(guide, direction, amount)
            point = point + normal * amount
        else:
            turn(guide, direction, amount)
            normal = Quaternion(guide.directions[direction], amount) @ normal
        (sheet,) = guide_of(settings()).sheets(1)
        assert_allclose([(corner - point).dot(normal) for corner in sheet], 0, atol=1e-4)
        before = Vector(world(crate)[:3, 3])
        bpy.ops.spirit_level.reflect()
        image = before - 2 * (before - point).dot(normal) * normal
        assert_allclose(world(crate)[:3, 3], image, atol=1e-3)


def test_snapping_lands_on_the_grid_and_on_exact_axes():
    configure(settings(), mirror_plane="CUSTOM", normal=(1, 0.03, 0), point=(0.3, 0, 0))
    turn(guide_of(settings()), UP, radians(89), radians(5))
    assert settings().normal[:] == (0, 1, 0)
    settings().point.y = 0.3
    slide(guide_of(settings()), NORMAL, 1.6, 1)
    assert settings().point.y == 2


@pytest.mark.parametrize(("symmetry", "count"), [("MIRROR", 4), ("ROTATION", 3), ("ROTATION", 2)])
def test_a_symmetrys_sheets_part_the_level_evenly_about_its_axis(symmetry, count):
    stored = settings().symmetry
    configure(stored, symmetry=symmetry, count=count, axis=(0, 2, 0), point=(1, 0, 3))
    spokes = np.array([far - near for near, far, _, _ in guide_of(stored).sheets(1)])
    assert len(spokes) == count
    assert_allclose([*spokes.sum(axis=0), *spokes[:, 1]], 0, atol=1e-6)
    guide = guide_of(stored)
    for direction in guide.slides:
        slide(guide_of(stored), direction, 1)
    assert_allclose([abs(stored.point.x - 1), stored.point.y, abs(stored.point.z - 3)], (1, 0, 1))


@pytest.mark.parametrize(
    "options",
    [
        {"mirror_plane": "CUSTOM", "normal": (0, 0, 0)},
        {"mirror_plane": "CUSTOM", "point": (float("inf"), 0, 0)},
        {"mirror_plane": "FACE"},
    ],
)
def test_what_is_no_plane_is_not_drawn(options):
    configure(settings(), show_plane=True, **options)
    assert shown_guide() is None
