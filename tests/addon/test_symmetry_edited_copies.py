"""What the user changed on a copy is kept, and a conflict is listed."""

import bpy
import pytest
from scenes import (
    add,
    collection,
    modifier,
    notes,
)
from symmetric_cases import build_pair, half, named, resolve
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


def test_the_copys_own_edits_stay_while_the_rest_follows(crate):
    copy = named("Crate.001")
    copy.name, copy.scale.z, copy["loot"] = "Mine", 3, "gold"
    modifier(copy, "BEVEL")
    copy.data.vertices[0].co.z += 1
    dent = copy.data.vertices[0].co.z
    crate.location.y = 5
    modifier(crate, "TRIANGULATE")
    symmetrize()
    assert (copy.name, copy.scale.z, copy["loot"], copy.data.vertices[0].co.z) == (
        "Mine",
        3,
        "gold",
        dent,
    )
    assert (copy.location.y, copy.modifiers.keys()[:2]) == (5, ["Bevel", "Triangulate"])
    assert not notes(warnings_only=True)


@pytest.mark.parametrize(
    ("remedy", "after", "follows"), [("RESET", 5, True), ("KEEP", 2, True), ("DETACH", 2, False)]
)
def test_a_conflict_is_listed_until_it_is_resolved(crate, remedy, after, follows):
    copy = named("Crate.001")
    copy.location.y, crate.location.y = 2, 5
    for _ in range(2):
        symmetrize()
        assert copy.location.y == 2
        assert "(location)" in notes()["Crate.001"]
    resolve(remedy, copy)
    assert (copy.location.y, status_of(half()).conflicts) == (after, ())
    crate["loot"] = 1
    symmetrize()
    assert ("loot" in copy, notes()) == (follows, {})


def test_a_material_put_on_the_copys_mesh_stays_while_the_mesh_follows(crate):
    crate.data.materials.append(bpy.data.materials.new("Oak"))
    symmetrize()
    copy = named("Crate.001")
    assert copy.data.materials.keys() == ["Oak"]
    copy.data.materials[0] = bpy.data.materials.new("Pine")
    for _ in range(2):
        crate.data.vertices[0].co.z += 0.3
        symmetrize()
        assert (copy.active_material.name, asymmetry(**MIRROR) < 1e-3, notes()) == (
            "Pine",
            True,
            {},
        )
    resolve("RESET", copy)
    assert (copy.active_material.name, len(bpy.data.meshes)) == ("Oak", 4)


HANDS_ON = {
    "moved": lambda copy: setattr(copy.location, "z", 9),
    "renamed": lambda copy: setattr(copy, "name", "Mine"),
    "dented": lambda copy: setattr(copy.data.vertices[0].co, "z", 9),
    "a parent": lambda copy: add("Child", parent=copy),
    "filed": lambda copy: collection("Favourites").objects.link(copy),
}


@pytest.mark.parametrize("edit", HANDS_ON)
def test_a_copy_that_is_edited_or_in_use_outlives_its_source_until_it_is_reset(crate, edit):
    copy = named("Crate.001")
    HANDS_ON[edit](copy)
    bpy.data.batch_remove([crate, named("Wall")])
    symmetrize()
    assert "Wall.001" not in bpy.data.objects
    assert "was kept" in notes()[name := copy.name]
    resolve("RESET", copy)
    assert name not in bpy.data.objects


def test_a_deleted_copy_stays_deleted_and_is_listed_until_it_is_reset(crate):
    bpy.data.objects.remove(named("Crate.001"))
    crate.location.y = 3
    symmetrize()
    assert "Crate.001" not in bpy.data.objects
    assert "deleted" in notes()["Crate"]
    resolve("RESET", crate)
    assert asymmetry(**MIRROR) < 1e-3


def test_duplicates_of_a_source_or_a_copy_are_not_taken_for_it(crate):
    for model, home in ((crate, half()), (named("Crate.001"), bpy.data.collections["Half Mirror"])):
        twin = model.copy()
        twin.name, twin.location.z = f"A {model.name}", 7
        home.objects.link(twin)
    crate.location.y = 3
    symmetrize()
    assert (named("Crate.001").location.y, named("A Crate.001").location.y) == (3, 0)
    assert len(bpy.data.objects) == 7
