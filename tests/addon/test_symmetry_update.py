"""Updates: the source's edits arrive, the copies stay themselves, and their own edits are kept."""

import os
import random

import bpy
import pytest
from scenes import (
    add,
    collection,
    constraint,
    cube,
    everything,
    key,
    modifier,
    notes,
    select,
)
from symmetric_cases import QUADRANTS, TURNED, build_level, build_pair, half, named, resolve
from symmetric_levels import (
    MIRROR,
    Editor,
    asymmetry,
    copies_in,
    differences_from_fresh,
    has_negative_scale,
    symmetrize,
)

from spirit_level.addon.symmetry.stored.recipe import options_for
from spirit_level.addon.symmetry.stored.status import status_of
from spirit_level.addon.symmetry.update.symmetrize import symmetrize as symmetrize_in_steps
from spirit_level.addon.write.journal import Journal


@pytest.fixture
def crate():
    """Its copy is Crate.001."""
    return build_pair()


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEQUENCES", "6"))))
def test_random_edits_and_reloads_leave_what_a_fresh_symmetrize_gives(seed, tmp_path):
    options, chance = (MIRROR, TURNED, QUADRANTS)[seed % 3], random.Random(seed)
    symmetrize(build_level().name, **options)
    for step in range(8):
        edits = [Editor(half(), chance).edit() for _ in range(chance.choice((1, 1, 3)))]
        if chance.random() < 0.15:
            bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"))
            bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "level.blend"))
        symmetrize()
        assert asymmetry(**options) < 1e-3, (step, edits)
        assert status_of(half()) == (0, True, (), ""), (step, edits)
    assert not has_negative_scale(copies_in(half()))
    assert not differences_from_fresh(half(), **options)


def add_rigid_body(obj):
    select(obj)
    bpy.ops.rigidbody.object_add()


def add_driver(obj):
    obj.driver_add("pass_index").driver.expression = "7"


EDITS = {
    "modifier": (lambda o: modifier(o, "BEVEL", width=0.07), lambda o: round(o.modifiers[0].width, 4) == 0.07),
    "constraint": (
        lambda o: constraint(o, "TRACK_TO", target=named("Wall")),
        lambda o: o.constraints[0].target == named("Wall.001"),
    ),
    "parent": (lambda o: setattr(o, "parent", named("Wall")), lambda o: o.parent == named("Wall.001")),
    "material": (
        lambda o: o.data.materials.append(bpy.data.materials.new("Oak")),
        lambda o: o.active_material.name == "Oak",
    ),
    "keys": (lambda o: key(o, "location", {1: (-4, 0, 0), 5: (-5, 0, 0)}), lambda o: o.animation_data.action),
    "property": (lambda o: o.__setitem__("loot", 5), lambda o: o["loot"] == 5),
    "visibility": (lambda o: setattr(o, "hide_render", True), lambda o: o.hide_render),
    "shadows": (lambda o: setattr(o.display, "show_shadows", False), lambda o: not o.display.show_shadows),
    "collider": (lambda o: setattr(o.spirit_level, "shape", "HULL"), lambda o: o.spirit_level.shape == "HULL"),
    "group": (lambda o: o.vertex_groups.new(name="Soft"), lambda o: o.vertex_groups.keys() == ["Soft"]),
    "name": (lambda o: setattr(o, "name", "Red Crate"), lambda o: o.name == "Blue Crate"),
    "rigid body": (add_rigid_body, lambda o: o.name in bpy.context.scene.rigidbody_world.collection.objects and o.rigid_body),
    "driver": (add_driver, lambda o: o.animation_data.drivers[0].driver.expression == "7"),
}  # fmt: skip


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_reaches_the_copy_and_what_points_at_the_copy_still_does(crate, edit):
    change, has_arrived = EDITS[edit]
    watcher = constraint(add("Watcher"), "TRACK_TO", target=named("Crate.001"))
    named("Crate.001").color, identity = (1, 0, 0, 1), named("Crate.001").session_uid
    change(crate)
    assert status_of(half()).out_of_date == 1
    symmetrize()
    assert has_arrived(watcher.target)
    assert (watcher.target.session_uid == identity) == (edit != "rigid body")
    assert watcher.target.color[:] == (1, 0, 0, 1)
    assert status_of(half()) == (0, True, (), "")
    assert (len(bpy.data.objects), len(bpy.data.meshes)) == (5, 4)
    assert asymmetry(**MIRROR) < 1e-3


def test_a_removed_modifier_goes_with_its_cutter(crate):
    cutter = cube("Cutter", into=half(), location=(-4.2, 0.2, 0))
    modifier(crate, "BOOLEAN", object=cutter)
    symmetrize()
    assert named("Crate.001").modifiers[0].object == named("Cutter.001")
    crate.modifiers.clear()
    bpy.data.objects.remove(cutter)
    symmetrize()
    assert not named("Crate.001").modifiers
    assert sorted(bpy.data.objects.keys()) == ["Crate", "Crate.001", "Wall", "Wall.001"]


def test_an_edited_mesh_or_prefab_leaves_no_old_copy_and_keeps_its_name():
    build_level()
    symmetrize()
    before = [
        sorted(blocks.keys())
        for blocks in (bpy.data.meshes, bpy.data.collections, bpy.data.actions)
    ]
    for name in ("Wall", "Shade"):
        named(name).data.vertices[0].co.z += 0.3
    key(named("Lift"), "location", {9: (-8, -8, 1)})
    bpy.context.scene.frame_set(5)
    symmetrize()
    assert asymmetry(**MIRROR) < 1e-3
    assert [
        len(blocks) for blocks in (bpy.data.meshes, bpy.data.collections, bpy.data.actions)
    ] == [len(names) for names in before]
    assert named("Wall.001").data.name in before[0]
    assert named("Lamp.001").instance_collection.name in before[1]
    assert named("Lift.001").animation_data.action.name in before[2]


def test_a_mirrored_pair_of_meshes_in_the_source_can_be_edited_apart(crate):
    select(crate)
    bpy.ops.spirit_level.reflect(normal=(0, 1, 0), point=(0, 3, 0), duplicate=True)
    symmetrize()
    crate.data.vertices[0].co.z += 0.4
    symmetrize()
    assert asymmetry(**MIRROR) < 1e-3
    assert not notes()


def test_with_nothing_to_do_the_file_does_not_change():
    build_level()
    symmetrize(**QUADRANTS)
    bpy.context.scene.frame_set(4)
    before, ledger = everything(), half().spirit_level_symmetry.ledger
    identities = [block.session_uid for block in (*bpy.data.objects, *bpy.data.meshes)]
    symmetrize()
    assert (everything(), half().spirit_level_symmetry.ledger) == (before, ledger)
    assert [block.session_uid for block in (*bpy.data.objects, *bpy.data.meshes)] == identities


def test_fewer_parts_delete_the_others_with_their_collections(crate):
    symmetrize(symmetry="ROTATION", count=5)
    symmetrize(count=3)
    assert asymmetry(symmetry="ROTATION", count=3) < 1e-3
    assert (len(bpy.data.objects), len(bpy.data.collections), len(bpy.data.meshes)) == (6, 3, 2)


def test_collections_follow_in_name_and_nesting(crate):
    outer, inner = collection("Red Base", linked=False), collection("Roof", linked=False)
    half().children.link(outer), half().children.link(inner)
    symmetrize()
    image = bpy.data.collections["Blue Base"]
    half().children.unlink(inner), outer.children.link(inner)
    outer.name, outer["team"] = "North Base", "red"
    symmetrize()
    assert (image.name, image.children.keys(), image["team"]) == (
        "South Base",
        ["Roof.001"],
        "blue",
    )
    bpy.data.batch_remove([outer, inner])
    symmetrize()
    assert sorted(bpy.data.collections.keys()) == ["Half", "Half Mirror"]


def test_a_source_that_is_reflected_takes_its_copys_mesh_with_no_conflict(crate):
    select(crate)
    bpy.ops.spirit_level.reflect(normal=(1, 0, 0), point=(-5, 0, 0))
    symmetrize()
    assert (asymmetry(**MIRROR) < 1e-3, notes()) == (True, {})


@pytest.mark.parametrize("update_first", [False, True])
def test_the_child_of_a_deleted_copy_stays_in_place_and_gets_its_parent_back(crate, update_first):
    crate.parent = named("Wall")
    constraint(cube("Turret", into=half(), location=(-9, 9, 0)), "TRACK_TO", target=crate.parent)
    symmetrize()
    place = named("Crate.001").matrix_world.translation.copy()
    bpy.data.objects.remove(named("Wall.001"))
    if update_first:
        symmetrize()
        assert (named("Crate.001").matrix_world.translation - place).length < 1e-4
    resolve("RESET", named("Wall"))
    assert (
        named("Crate.001").parent == named("Turret.001").constraints[0].target == named("Wall.001")
    )
    assert (asymmetry(**MIRROR) < 1e-3, notes(warnings_only=True)) == (True, {})


def test_a_copy_whose_modifiers_were_applied_follows_their_texture(crate):
    crate.data.materials.append(None)
    clouds = bpy.data.textures.new("Clouds", "CLOUDS")
    modifier(crate, "DISPLACE", texture=clouds, texture_coords="GLOBAL")
    symmetrize(**TURNED)
    clouds.noise_scale = 1.7
    symmetrize()
    assert asymmetry(**TURNED) < 1e-3


def test_looking_at_a_copy_in_edit_mode_or_exporting_it_is_no_edit(crate):
    select(named("Crate.001"))
    for _ in range(2):
        bpy.ops.object.editmode_toggle()
    named("Crate.001").data.materials.append(None)  # As the FBX exporter does.
    crate.data.vertices[0].co.z += 0.3
    symmetrize()
    assert (asymmetry(**MIRROR) < 1e-3, notes()) == (True, {})


def edit_in_every_way():
    build_level()
    symmetrize()
    named("Twin").location.y, named("Sign").name = 9, "Red Sign"
    named("Wall").data.vertices[0].co.z += 0.3
    add_driver(named("Turret"))
    modifier(named("Lift"), "BEVEL")
    bpy.data.objects.remove(named("Lamp"))
    cube("New", into=half())
    bpy.context.view_layer.update()
    return everything(), half().spirit_level_symmetry.ledger


def test_stopping_at_any_step_changes_nothing():
    before, stop, ended = edit_in_every_way(), 0, False
    while not ended:
        steps = symmetrize_in_steps(half(), options_for(half(), {}))
        stop += 3
        if not (ended := len(list(zip(range(stop), steps, strict=False))) < stop):
            steps.close()
            assert (everything(), half().spirit_level_symmetry.ledger) == before
    assert stop > 9
    assert asymmetry(**MIRROR) < 1e-3


def test_a_failure_at_the_very_end_changes_nothing(monkeypatch):
    before = edit_in_every_way()
    monkeypatch.setattr(Journal, "commit", lambda _: 1 / 0)
    with pytest.raises(RuntimeError, match="ZeroDivisionError"):
        symmetrize()
    assert (everything(), half().spirit_level_symmetry.ledger) == before
