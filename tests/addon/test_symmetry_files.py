"""A symmetric level through undo, appending, duplication and other versions of Blender."""

import bpy
import pytest
from scenes import (
    add,
    notes,
)
from shared_data import ROOT
from symmetric_cases import build_pair, half, named
from symmetric_levels import (
    MIRROR,
    asymmetry,
    symmetrize,
)

from spirit_level.addon.symmetry.stored.status import status_of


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
