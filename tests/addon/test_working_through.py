"""Marks, hints, and going through findings one by one."""

import math

import bpy
import numpy as np
import pytest
from exactness import open_and_select_all
from scenes import (
    ACROSS_X,
    add,
    block,
    collection,
    configure,
    flag,
    found,
    instancer,
    notes,
    reflect,
    select,
    tile,
    world,
)
from shared_data import data_path

from spirit_level.addon.check.live import monitor
from spirit_level.addon.check.results import latest, lists
from spirit_level.addon.check.rows import amount_of, subjects_of
from spirit_level.addon.ui import preferences

ops = bpy.ops.spirit_level
SPACES = pytest.mark.parametrize("space", ["FLAT", "SOLID"])


def selected():
    return {obj.name for obj in bpy.context.selected_objects}


def places():
    return {obj.name: world(obj)[:3, 3].round(5).tolist() for obj in bpy.context.scene.objects}


def moved_since(before):
    return {name for name, place in places().items() if place != before[name]}


def check(**settings):
    configure(bpy.context.scene.spirit_level, **({"colliders": "ALL"} | settings))
    ops.flag_overlaps()


def test_solids_at_different_heights_are_no_duplicates(tmp_path):
    block("Low-col"), block("High-col", location=(0, 0, 5))
    tile("Floor 1", 9), tile("Floor 2", location=(9, 0, 3))
    tile("Sprite", 20), tile("Sprite above", location=(20, 0, 0.01))
    kinds = [finding["kind"] for finding in flag(tmp_path, plane="XY")["findings"]]
    assert kinds == ["partial", "partial", "duplicate"]
    ops.select_duplicates()
    assert selected() == {"Sprite above"}


def test_select_duplicates_picks_the_copy_that_reflect_made(tmp_path):
    reflect(block("Gate.R-col"), **ACROSS_X, duplicate=True)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "gate.blend"))
    bpy.ops.wm.revert_mainfile()
    ops.select_duplicates()
    assert selected() == {"Gate.L-col"}


def platformer(make):
    return [make(f"{x} {z}-col", location=(x, 0, z)) for x in range(8) for z in range(3)]


@pytest.mark.parametrize(
    "make", [block, lambda name, **pose: tile(name, rotation_euler=(math.pi / 2, 0, 0), **pose)]
)
def test_a_platformer_is_not_checked_from_above(make, tmp_path):
    for obj in platformer(make):
        obj.spirit_level.shape = "AUTO" if make is block else "RECT"
    assert flag(tmp_path)["findings"] == []
    assert monitor.level.layout == ("SOLID" if make is block else "FLAT", "XZ")
    assert "--plane xz" in flag(tmp_path, plane="XY")["warnings"][0]


@pytest.mark.parametrize(
    ("name", "colliders"), [("top_down.blend", "PHYSICS"), ("museum.glb", "MARKED")]
)
def test_real_3d_levels_look_3d(name, colliders):
    open_and_select_all(data_path(f"levels-3d/{name}"))
    ops.flag_overlaps(colliders=colliders)
    assert monitor.level.layout.space == "SOLID"


def test_marks_follow_the_engines():
    for name in ("Wall_collider (1)", "Wall.col", "Wall.colonly", "Crate-rigid", "MCDCX_Rock"):
        block(name)
    block("By its mesh").data.name = "Door_collider.001"
    marked = set(bpy.data.objects.keys())
    block("Dropped-col", parent=add("Middle", parent=add("Draft-noimp")))
    add("Empty-col"), add("Empty-convcol"), add("Empty-rigid")
    content = collection("Prefab", linked=False)
    block("Inside-col", into=content)
    instancer("Sketch-noimp", content)
    assert {collider.name for collider in monitor.check({}).tracker.colliders} == marked


def test_unreal_colliders_of_numbered_meshes_are_two_bodies(tmp_path):
    for name in ("Wall_01", "Wall_02", "UCX_Wall_01", "UCX_Wall_02"):
        block(name)
    for name in ("Rock", "UCX_Rock_01", "UCX_rock_B"):
        block(name, location=(9, 0, 0))
    bpy.context.scene.spirit_level.ignore_same_body = True
    assert found(tmp_path) == [("UCX_Wall_01", "UCX_Wall_02")]


@SPACES
def test_colliders_that_an_engine_would_mistake_are_named(space, tmp_path):
    add("Zone-colonly", empty_display_type="CUBE")
    block("Inverted-col", location=(5, 0, 0)).data.flip_normals()
    block("Mirrored-col", location=(9, 0, 0), scale=(-1, 1, 1))
    first, second = flag(tmp_path, space=space)["warnings"]
    assert '"Inverted-col" is closed but inside out' in first
    assert '"Zone-colonly" is an empty' in second


def yard():
    block("Floor", scale=(40, 40, 1), location=(0, 0, -0.5))
    block("Wall", scale=(1, 10, 3), location=(0, 0, 1.5))
    block("Crate", location=(0.7, 0, 0.5))
    block("Chest", location=(0.9, 3, 0.5))
    block("Barrel", location=(-0.95, -3, 0.5))


@SPACES
def test_separating_a_pair_moves_the_smaller_by_its_arrow(space):
    yard()
    check(space=space, ignore_apart=True)
    ops.step_finding()
    focus, before = latest.focus, places()
    assert (focus.mover, selected()) == ("Crate", {"Crate", "Wall"})
    assert ops.separate(first="Crate", second="Wall") == {"FINISHED"}
    assert moved_since(before) == {"Crate"}
    assert places()["Crate"] == [1, 0, 0.5]
    assert np.array(focus.arrow) / np.linalg.norm(focus.arrow) * focus.distance == pytest.approx(
        (0.3, 0, 0), abs=1e-6
    )
    assert ops.separate(first="Crate", second="Wall") == {"CANCELLED"}


@SPACES
def test_a_fixed_object_stays_and_the_two_can_be_swapped(space):
    yard()
    check(space=space, ignore_apart=True)
    before = places()
    ops.separate(first="Barrel", second="Wall", swap=True)
    assert moved_since(before) == {"Wall"}
    select(bpy.data.objects["Chest"])
    ops.mark_fixed()
    assert ops.separate(first="Chest", second="Wall", swap=True) == {"CANCELLED"}
    assert "fixed" in notes()["Chest"]
    ops.separate(first="Chest", second="Wall")
    assert moved_since(before) == {"Wall"}
    assert "Barrel" in notes()["Wall"]


def test_a_child_leaves_its_parent_whatever_their_sizes():
    block("Large", parent=block("Small"), location=(1.2, 0, 0), scale=(2, 2, 2))
    check(space="SOLID")
    before = places()
    ops.separate(first="Large", second="Small")
    assert (moved_since(before), latest.findings) == ({"Large"}, [])


def test_list_selection_and_focus_agree_after_every_fix():
    yard()
    check(space="SOLID")
    assert (lists().active_finding, latest.focus) == (-1, None)
    assert [*map(amount_of, latest.listed)] == ["0.3 m", "0.1 m", "0.05 m"]
    lists().active_finding = 1
    ops.separate(first="Chest", second="Wall")
    assert (subjects_of(latest.active_findings), selected()) == (
        ["Barrel", "Wall"],
        {"Barrel", "Wall"},
    )
    ops.accept_pair()
    assert [(p.first.name, p.second.name) for p in bpy.context.scene.spirit_level.accepted] == [
        ("Barrel", "Wall")
    ]
    assert (latest.focus.mover, selected()) == ("Crate", {"Crate", "Wall"})


def test_the_active_row_follows_its_finding_as_others_come_and_go():
    yard()
    check(space="SOLID", live=True)
    ops.step_finding(step=-1)
    bpy.data.objects["Crate"].location.x = 5
    monitor.refresh()
    assert (lists().active_finding, latest.focus.mover) == (1, "Barrel")
    bpy.data.objects["Barrel"].location.x = -5
    monitor.refresh()
    assert (lists().active_finding, len(latest.findings)) == (-1, 1)
    with pytest.raises(RuntimeError, match="Click a finding"):
        ops.accept_pair()
    ops.step_finding(), ops.step_finding()
    assert selected() == {"Chest", "Wall"}


@SPACES
def test_the_shared_region_is_what_both_cover(space):
    block("Wall", scale=(1, 10, 3)), block("Crate", location=(0.7, 0, 0))
    check(space=space)
    ops.step_finding()
    corners = np.array(latest.focus.shared_faces).reshape(-1, 3, 3)
    area = (
        np.linalg.norm(
            np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=1
        ).sum()
        / 2
    )
    assert area == pytest.approx(0.3 if space == "FLAT" else 2 + 4 * 0.3, abs=1e-4)


def street(count):
    content = collection("House", linked=False)
    block("Door", into=content), block("Step", into=content, location=(0.8, 0, 0))
    block("Lamp", into=content, location=(0, 3, 0))
    return [instancer(f"House{i:02}", content, location=(10 * i, 0, 0)) for i in range(count)]


def test_one_cause_is_one_row_and_is_accepted_together():
    street(40)
    block("Cart", location=(0, 3.5, 0))
    check()
    assert [(len(row), subjects_of(row)) for row in latest.listed] == [
        (1, ["Cart", "House00 > Lamp"]),
        (40, ["Door", "Step"]),
    ]
    lists().active_finding = 1
    assert "own parts" in latest.focus.obstacle
    ops.accept_pair()
    assert len(latest.active_findings) == 39
    ops.accept_pair(whole_row=True)
    assert [finding.objects for finding in latest.findings] == [("Cart", "House00")]


def test_accept_is_exact_to_the_part_and_survives_renaming_and_reflecting(tmp_path):
    (house,) = street(1)
    wall = block("Wall", location=(-0.9, 1.5, 0), scale=(1, 9, 1))
    check()
    lists().search = 'Lamp" and "Wall'
    lists().active_finding = 0
    ops.accept_pair()
    lists().search = ""
    assert len(latest.findings) == 2
    bpy.data.objects["Lamp"].name, house.name = "Light", "Inn"
    reflect(house, wall, normal=(1, 0, 0), point=(9, 0, 0))
    reflect(house, wall, **ACROSS_X, duplicate=True)
    messages = [finding["message"] for finding in flag(tmp_path)["findings"]]
    assert (len(messages), any("Light" in message for message in messages)) == (4, False)


def test_selected_objects_get_a_layer_in_one_click():
    yard()
    check(space="SOLID")
    ops.add_layer(name="Props")
    bpy.context.scene.spirit_level.layers[0].may_overlap[0] = True
    select(bpy.data.objects["Crate"], bpy.data.objects["Chest"])
    ops.assign_layer()
    assert [finding.objects for finding in latest.findings] == [("Barrel", "Wall")]


def test_separating_a_selection_leaves_what_would_move_too_far():
    yard()
    check(space="FLAT")
    before = places()
    select(*bpy.data.objects)
    bpy.data.objects["Floor"].spirit_level.fixed = True
    assert ops.separate_selection() == {"CANCELLED"}
    assert moved_since(before) == set()
    assert "its own size" in notes()["Crate"]
    check(space="SOLID")
    ops.separate_selection()
    assert (moved_since(before), latest.findings) == ({"Crate", "Chest", "Barrel"}, [])


@pytest.mark.parametrize("colliders", ["PHYSICS", "ALL"])
def test_separating_pairs_of_a_real_level_frees_each_and_moves_one(colliders):
    open_and_select_all(data_path("levels-3d/top_down.blend"))
    check(space="SOLID", colliders=colliders, tolerance=0.001)
    pairs = [
        finding.objects for finding in latest.findings if not {"Bot", "Sword"} & {*finding.objects}
    ]
    for first, second in pairs[:: 1 if colliders == "PHYSICS" else 6]:
        before = places()
        if (first, second) in {finding.objects for finding in latest.findings}:
            assert ops.separate(first=first, second=second) == {"FINISHED"}
            assert len(moved_since(before) & {first, second}) == 1
            assert (first, second) not in {finding.objects for finding in latest.findings}


# Machado, Oliveira and Fernandes (2009), at full severity, for linear RGB.
VISION = {
    "usual": np.eye(3),
    "protan": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deutan": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritan": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}


@pytest.mark.parametrize("vision", VISION)
def test_the_overlay_differs_from_the_selection_for_every_eye(vision):
    def seen(color):
        return (np.array(VISION[vision]) @ np.array(color[:3]) ** 2.2).clip(0, 1) ** (1 / 2.2)

    theme = bpy.context.preferences.themes[0].view_3d
    for key in ("overlap_color", "mover_color", "partner_color", "marker_color"):
        for selection in (theme.object_selected, theme.object_active):
            assert math.dist(seen(preferences.preference(key)), seen(selection)) > 0.25, key


def test_bad_colliders_of_one_name_share_a_row(tmp_path):
    own = add("Void-col", bpy.data.meshes.new("Void"))
    library = str(tmp_path / "library.blend")
    bpy.data.libraries.write(library, {own})
    with bpy.data.libraries.load(library, link=True) as (offered, taken):
        taken.objects = offered.objects
    bpy.context.scene.collection.objects.link(taken.objects[0])

    assert bpy.ops.spirit_level.flag_overlaps() == {"FINISHED"}
    assert [(subjects_of(row), len(row)) for row in latest.listed] == [(["Void"], 2)]
