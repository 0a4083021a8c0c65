"""A sound level has no error, and a fault that is planted in one is found as one finding."""

import os
import random

import bpy
import pytest
from shared_data import data_path
from sound_arena import Planter, build_arena, drawn_meshes, slab

from spirit_level.addon.exchange.reading import reading_scene
from spirit_level.core.check.run import check_scene
from spirit_level.core.progress import finish

PLANTS = int(os.environ.get("PLANTS", "2"))
CODES = [
    name
    for name in vars(Planter)
    if name[0] != "_" and name not in ("name", "victim", "in_the_open")
]
LEVELS = [
    "scenes/scifi_level.blend",
    "scenes/johnny_smiter_level.blend",
    "levels-3d/top_down.blend",
]


def findings(**overrides):
    bpy.context.view_layer.update()
    return check_scene(finish(reading_scene(overrides))).findings


def codes_blaming(name, found, code):
    """Its errors, and its notes of the code in question."""
    return [
        f.code for f in found if name in f.objects and (f.severity == "error" or f.code == code)
    ]


def test_a_sound_arena_has_no_error():
    build_arena()
    found = findings()
    assert [f.message for f in found if f.severity == "error"] == []
    assert {f.code for f in found} == {"overlap"}


@pytest.mark.parametrize("code", CODES)
def test_a_fault_in_the_arena_is_one_finding(code):
    build_arena()
    name = getattr(Planter(random.Random(1)), code)()
    found = findings()
    assert codes_blaming(name, found, code) == [code]
    assert [f.code for f in found if f.severity == "error"] in ([code], [])


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize(
    "codes", [["stuck", "no_ground"], [c for c in CODES if c not in ("stuck", "no_ground")]]
)
def test_faults_in_a_real_level_are_found(level, codes):
    planted = []
    for seed in range(0, PLANTS, 3):
        bpy.ops.wm.open_mainfile(filepath=str(data_path(level)))
        if bpy.context.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
        # These levels mark few colliders or none, and some rules need a level that has them.
        for obj in drawn_meshes()[::2]:
            obj.spirit_level.shape = "AUTO" if obj.rigid_body else "OUTLINE"
        planter = Planter(random.Random(seed))
        names = [
            (code, getattr(planter, code)()) for code in codes for _ in range(min(3, PLANTS - seed))
        ]
        found = findings(
            **({"colliders": "ALL", "ignore": {"overlap", "flicker"}} if "stuck" in codes else {})
        )
        planted += [(code, name, codes_blaming(name, found, code)) for code, name in names if name]
    missed = [plant for plant in planted if plant[2] != [plant[0]]]
    print({code: sum(plant[0] == code for plant in planted) for code in codes}, missed)
    assert planted
    assert len(missed) <= len(planted) // 20, missed


def test_a_prop_that_is_turned_without_its_collider_is_found():
    build_arena()
    slab("Bench", (4, 0.6, 0.5), (4, 2, 0.24), rotation_euler=(0, 0, 1.5))
    slab("UCX_Bench", (4, 0.6, 0.5), (4, 2, 0.24))
    (error,) = [f for f in findings() if f.severity == "error"]
    assert (error.code, "turned away" in error.message, len(error.fixes)) == (
        "collider_off",
        True,
        1,
    )


def test_a_mirrored_prop_is_one_finding_with_its_collider():
    build_arena()
    bpy.data.objects["Crate1"].scale.x = -1
    assert [f.objects for f in findings() if f.severity == "error"] == [("Crate1",)]
