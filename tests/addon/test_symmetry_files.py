"""A symmetric level through undo, appending, duplication and other versions of Blender."""

import bpy
import numpy as np
import pytest
from scenes import (
    add,
    notes,
    select,
)
from shared_data import ROOT
from symmetric_cases import build_pair, half, named
from symmetric_levels import (
    MIRROR,
    asymmetry,
    symmetrize,
)

from spirit_level.addon.symmetry.stored.status import outdated_sources, status_of


@pytest.fixture
def crate():
    """Its copy is Crate.001."""
    return build_pair()


@pytest.mark.parametrize("appended", [["Half"], ["Half", "Half Mirror"]])
def test_it_goes_on_in_a_file_that_it_was_appended_to(crate, tmp_path, appended):
    named("Crate.001")["loot"] = 1
    path = str(tmp_path / "level.blend")
    bpy.ops.wm.save_as_mainfile(filepath=path, copy=True)
    bpy.ops.wm.read_homefile(use_empty=True)
    add("Crate"), add("Crate.001")
    with bpy.data.libraries.load(path) as (_, wanted):
        wanted.collections = list(appended)
    for root in wanted.collections:
        bpy.context.scene.collection.children.link(root)
    for obj in half().objects:
        obj.location.y += 2
    symmetrize()
    assert asymmetry(**MIRROR) < 1e-3
    assert (len(bpy.data.objects), notes()) == (6, {})
    assert sum("loot" in obj for obj in bpy.data.objects) == len(appended) - 1


@pytest.mark.parametrize("route", ["append", "scene"])
def test_a_duplicated_level_updates_its_own_copies(crate, tmp_path, route):
    crate.parent = named("Wall")
    symmetrize()
    if route == "scene":
        bpy.ops.scene.new(type="FULL_COPY")
    else:
        path = str(tmp_path / "level.blend")
        bpy.ops.wm.save_as_mainfile(filepath=path, copy=True)
        with bpy.data.libraries.load(path) as (_, wanted):
            wanted.collections = ["Half", "Half Mirror"]
        for root in wanted.collections:
            bpy.context.scene.collection.children.link(root)
    for source, y in (("Half.001", 5), ("Half", 9)):
        for obj in bpy.data.collections[source].objects:
            obj.location.y = y
        symmetrize(source)
        assert not notes()
    assert (len(bpy.data.objects), len(bpy.data.collections)) == (8, 4)
    assert [obj.location.y for obj in bpy.data.collections["Half Mirror.001"].objects] == [5, 5]
    assert [obj.location.y for obj in bpy.data.collections["Half Mirror"].objects] == [9, 9]


def test_a_level_that_blender_4_2_saved_goes_on_in_any_version():
    bpy.ops.wm.open_mainfile(filepath=str(ROOT / "tests" / "fixtures" / "symmetric_by_1_1.blend"))
    assert status_of(half()).out_of_date == 0
    named("Wall").data.vertices[0].co.z += 0.3
    named("Shade").location.z += 1
    named("Twin").modifiers[0].count = 3
    bpy.data.objects.remove(named("Lift"))
    symmetrize()
    assert (asymmetry(**MIRROR) < 1e-3, notes()) == (True, {})
    assert named("Sign.001")["own"] == 1


def test_an_update_goes_on_after_undo(crate):
    bpy.ops.ed.undo_push()
    crate.location.y = 3
    bpy.ops.ed.undo_push()
    symmetrize()
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    assert (named("Crate.001").location.y, status_of(half()).out_of_date) == (0, 1)
    symmetrize()
    assert (named("Crate.001").location.y, notes()) == (3, {})


def test_detach_all_leaves_the_copies_and_mends_a_damaged_ledger(crate):
    half().spirit_level_symmetry.ledger = b'{"version": 1'
    with pytest.raises(RuntimeError, match="use Detach All"):
        symmetrize()
    assert bpy.ops.spirit_level.detach_all(collection="Half") == {"FINISHED"}
    assert len(bpy.data.objects) == 4
    assert not half().is_property_set("spirit_level_symmetry")


@pytest.fixture(params=[("mirrored", ".001", (-1, 1, 1)), ("turned", "_1", (-1, -1, 1))])
def map_of_1_1(request):
    """Some copies are nudged, turned, dented or tinted, and Waiting was moved after the update."""
    name, ending, signs = request.param
    path = ROOT / "tests" / "fixtures" / f"{name}_by_1_1.blend"
    bpy.ops.wm.open_mainfile(filepath=str(path))
    return lambda source: named(source + ending), signs


def corners(obj):
    bpy.context.view_layer.update()
    return np.array(sorted((obj.matrix_world @ v.co).to_tuple(3) for v in obj.data.vertices))


def test_a_map_of_release_1_1_updates_with_no_conflict_and_keeps_its_edits(map_of_1_1):
    copy_of, signs = map_of_1_1
    (outdated,) = outdated_sources(bpy.context.scene)
    assert set(outdated.names) - {"Label"} == {"Waiting"}
    edited = {name: corners(copy_of(name)) for name in ("Nudged", "NudgedBox", "Wedge", "Dented")}
    names = sorted(bpy.context.scene.objects.keys())
    named("Red_Torch").data.energy = 55
    symmetrize()
    assert (notes(), sorted(bpy.context.scene.objects.keys())) == ({}, names)
    assert all(np.allclose(corners(copy_of(name)), was, atol=2e-3) for name, was in edited.items())
    assert copy_of("Waiting").location.z == 2
    assert (named("Blue_Torch").data.color[:], named("Blue_Torch").data.energy) == ((0, 0, 1), 55)
    assert named("Blue_Lamp").data != named("Red_Lamp").data
    assert copy_of("Label").data != named("Label").data
    assert (copy_of("Box").data == named("Box").data) == (signs[1] < 0)
    assert status_of(half()) == (0, True, (), "")


def test_the_nudged_copies_of_release_1_1_stay_when_the_origins_change(map_of_1_1):
    copy_of, _ = map_of_1_1
    before = {name: corners(copy_of(name)) for name in ("Nudged", "NudgedBox", "Wedge", "Sign")}
    select(*map(named, before))
    bpy.ops.object.origin_set(type="ORIGIN_CURSOR")
    symmetrize()
    assert all(np.allclose(corners(copy_of(name)), was, atol=2e-3) for name, was in before.items())
    assert not notes()
