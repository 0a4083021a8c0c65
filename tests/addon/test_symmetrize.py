"""The first Symmetrize: what is copied, shared, named and swapped."""

from math import radians

import bpy
import numpy as np
import pytest
from scenes import (
    add,
    block,
    collection,
    configure,
    constraint,
    cube,
    everything,
    instancer,
    key,
    link_from_library,
    modifier,
    notes,
    primitive,
    select,
    world,
)
from symmetric_levels import (
    MIRROR,
    asymmetries,
    asymmetry,
    copies_in,
    has_negative_scale,
    symmetrize,
)

SYMMETRIES = [
    MIRROR,
    {"symmetry": "MIRROR", "count": 2, "normal": (1, 0.4, 0.2), "point": (9, 1, 0)},
    {
        "symmetry": "MIRROR",
        "count": 4,
        "normal": (1, 0.4, 0),
        "axis": (0, 0, 1),
        "point": (9, 8, 0),
    },
    {"symmetry": "ROTATION", "count": 2, "point": (9, 0, 0)},
    {"symmetry": "ROTATION", "count": 5, "axis": (0.2, 0, 1), "point": (9, 1, 0)},
]
objects = lambda: bpy.data.objects  # noqa: E731


@pytest.fixture
def half():
    return collection("Half")


def names_of_copies(source):
    return sorted(obj.name for obj in copies_in(source))


@pytest.mark.parametrize("options", SYMMETRIES)
def test_a_mixed_level_becomes_symmetric_on_every_frame(half, options, tmp_path):
    props = collection("Props", linked=False)
    half.children.link(props)
    wall, prefab = cube("Wall", into=half), collection("Lamp", linked=False)
    cube("Sign", into=props, parent=wall, scale=(-1, 1, 1), rotation_euler=(0, 0, 0))
    cube("Shade", into=prefab)
    instancer("Lamp", prefab, into=props, location=(-4, 2, 0))
    modifier(cube("Fence", into=half, location=(-9, 0, 0)), "ARRAY")
    key(cube("Lift", into=half), "location", {1: (-6, -6, 0), 9: (-7, -5, 3)})
    constraint(cube("Turret", into=half, location=(0, -8, 0)), "TRACK_TO", target=wall)
    symmetrize(**options)
    assert len(copies_in(half)) == 6 * (options["count"] - 1)
    assert not has_negative_scale(copies_in(half))
    for frame in (1, 5):
        bpy.context.scene.frame_set(frame)
        assert asymmetry(**options) < 1e-3
        assert asymmetries(tmp_path, **options) == []
    images = [c for c in bpy.context.scene.collection.children if c != half]
    assert [(len(c.objects), [len(inner.objects) for inner in c.children]) for c in images] == [
        (4, [2])
    ] * (options["count"] - 1)


def test_a_rotation_shares_the_data_and_numbers_the_copies(half):
    wall = cube("Wall-col", into=half)
    cube("UCX_Rock_01", into=half, location=(5, 5, 0))
    cube("Rock", into=half, location=(5, 5, 0))
    symmetrize(symmetry="ROTATION", count=3)
    assert len(bpy.data.meshes) == 3
    assert objects()["Wall-col_2"].data == wall.data
    assert names_of_copies(half) == [
        *("Rock_1", "Rock_2", "UCX_Rock_1_01", "UCX_Rock_2_01", "Wall-col_1", "Wall-col_2")
    ]
    assert {"Half_1", "Half_2"} <= set(bpy.data.collections.keys())


def test_what_is_its_own_image_is_not_doubled_and_nor_is_its_collider(half):
    bridge = block("Bridge", into=half, scale=(8, 2, 2))
    rough = block("UCX_Bridge_00", into=half, scale=(8.2, 2, 2), location=(0.03, 0, 0))
    block("Bridge-colonly", into=half, parent=bridge)
    block("UCX_Bridge_01", into=half, location=(-3, 0, 2))
    block("Lantern", into=half, parent=bridge, location=(-0.3, 0, 1), scale=(0.1, 0.1, 0.1))
    add("Flag", into=half, location=(0, 4, 0))
    symmetrize()
    assert names_of_copies(half) == ["Lantern.001", "UCX_Bridge_02"]
    assert objects()["Lantern.001"].parent == bridge
    assert list(notes()) == [rough.name]


@pytest.mark.parametrize(
    ("options", "copies"),
    [({"count": 4}, 1), ({"symmetry": "ROTATION", "count": 4}, 3), ({"symmetry": "ROTATION"}, 1)],
)
def test_a_tower_in_the_middle_stays_one_and_a_gate_on_one_plane_is_copied_as_needed(
    half, options, copies
):
    block("Tower", into=half)
    block("Gate", into=half, location=(0, 5, 0), scale=(3, 1, 1))
    symmetrize(**options)
    assert [name[:4] for name in names_of_copies(half)] == ["Gate"] * copies


def test_two_sources_that_are_each_others_image_get_no_copies_until_one_moves(half):
    left, right = (
        block("A", into=half, location=(-2, 0, 0)),
        block("B", into=half, location=(2, 0, 0)),
    )
    symmetrize()
    assert not copies_in(half)
    left.location.y = 5
    symmetrize()
    assert len(copies_in(half)) == 2
    right.location.y = 5
    symmetrize()
    assert not copies_in(half)


def test_markers_are_twins_only_by_name(half):
    for name, x, y in (("Ammo", -3, 0), ("Health", 3, 0), ("Red Flag", -3, 5), ("Blue Flag", 3, 5)):
        add(name, into=half, location=(x, y, 0))
    symmetrize()
    assert names_of_copies(half) == ["Ammo.001", "Health.001"]


def test_a_door_in_the_middle_that_slides_aside_is_copied(half):
    key(block("Door", into=half), "location", {1: (0, 0, 0), 9: (-2, 0, 0)})
    key(block("Lift", into=half), "location", {1: (0, 5, 0), 9: (0, 5, 4)})
    symmetrize()
    assert names_of_copies(half) == ["Door.001"]


@pytest.mark.parametrize("options", [{}, {"symmetry": "ROTATION", "count": 3}])
def test_what_crosses_the_middle_lopsidedly_is_copied_and_named(half, options):
    block("Slab", into=half, location=(0.2, 0.1, 0), scale=(3, 1, 1))
    block("Floor", into=half, location=(-0.5, 0.5, 4))
    symmetrize(**options)
    assert len(copies_in(half)) == 2 * (options.get("count", 2) - 1)
    assert list(notes(warnings_only=True)) == ["Slab"]


def test_suns_the_scenes_camera_and_what_is_left_out_are_not_copied(half):
    place = {"into": half, "location": (-3, 0, 0)}
    add("Sun", bpy.data.lights.new("Sun", "SUN"), **place)
    add("Lamp", bpy.data.lights.new("Lamp", "POINT"), **place)
    bpy.context.scene.camera = add("Main", bpy.data.cameras.new("Main"), **place)
    add("Spy", bpy.data.cameras.new("Spy"), **place)
    cube("Statue", **place).spirit_level.left_out = True
    symmetrize()
    assert names_of_copies(half) == ["Lamp.001", "Spy.001"]


@pytest.mark.parametrize("share", [True, False])
def test_a_symmetric_mesh_is_shared_only_when_that_is_asked_for(half, share):
    bpy.context.view_layer.active_layer_collection = (
        bpy.context.view_layer.layer_collection.children[0]
    )
    crate = primitive("cube", "Crate", location=(-4, 0, 0), rotation=(0.2, 0.3, 0.4))
    rock = cube("Rock", into=half)
    symmetrize(**({"share_meshes": True} if share else {}))
    assert (objects()["Crate.001"].data == crate.data) == share
    assert objects()["Rock.001"].data != rock.data
    assert asymmetry(**MIRROR) < 1e-4


def test_teams_swap_names_materials_and_text(half):
    red, blue, _ = (bpy.data.materials.new(name) for name in ("RedPaint", "BluePaint", "Redwood"))
    base = collection("East Base", linked=False)
    half.children.link(base)
    spawn, door = cube("Red_Spawn", into=base), cube("Door.L", into=half)
    for name in ("RedPaint", "Redwood"):
        spawn.data.materials.append(bpy.data.materials[name])
    spawn["team"], spawn["size"], spawn["opens"], spawn["lives"] = "red", "Size L", door, 3
    spawn["more"] = {"friends": ["red"], "sound": "//sfx/red.wav"}
    symmetrize()
    copy = objects()["Blue_Spawn"]
    assert copy["more"].to_dict() == {"friends": ["blue"], "sound": "//sfx/red.wav"}
    assert [c.name for c in copy.users_collection] == ["West Base"]
    assert [slot.material.name for slot in copy.material_slots] == [blue.name, "Redwood"]
    assert [copy[k] for k in ("team", "size", "opens", "lives")] == [
        "blue",
        "Size L",
        objects()["Door.R"],
        3,
    ]
    assert (spawn.material_slots[0].material, spawn["team"]) == (red, "red")


def test_the_word_pairs_can_be_edited_and_a_new_counterpart_is_taken_up(half):
    spawn = cube("Orc_Camp", into=half)
    spawn.data.materials.append(bpy.data.materials.new("Orc Hide"))
    symmetrize()
    bpy.ops.spirit_level.edit_teams(add=1)
    configure(half.spirit_level_symmetry.teams[-1], first="Orc", second="Elf")
    symmetrize()
    assert objects()["Elf_Camp"].active_material.name == "Orc Hide"
    bpy.data.materials.new("Elf Hide")
    symmetrize()
    assert objects()["Elf_Camp"].active_material.name == "Elf Hide"


@pytest.mark.parametrize(("forward", "column"), [("X", 0), ("Y", 1)])
def test_a_spawn_still_faces_the_enemy(half, forward, column):
    spawn = add("Spawn", into=half, location=(-5, 0, 0), rotation_euler=(0, 0, radians(20)))
    symmetrize(forward=forward)
    facing = world(objects()["Spawn.001"])[:3, column]
    assert np.allclose(facing, world(spawn)[:3, column] * (-1, 1, 1), atol=1e-6)


def test_copies_are_hidden_marked_and_simulated_as_their_sources_are(half):
    hidden, marked = collection("Blockout", linked=False), collection("Colliders")
    half.children.link(hidden)
    cube("Draft", into=hidden)
    bpy.context.view_layer.layer_collection.children["Half"].children[0].exclude = True
    barrel = cube("Barrel", into=half)
    marked.objects.link(barrel)
    select(barrel)
    bpy.ops.rigidbody.object_add()
    cube("Shy", into=half, location=(-9, 0, 0)).hide_set(True)
    symmetrize()
    assert "Draft.001" not in bpy.context.view_layer.objects
    assert objects()["Shy.001"].hide_get()
    assert bpy.context.selected_objects == [barrel]
    homes = {c.name for c in objects()["Barrel.001"].users_collection}
    assert homes == {"Half Mirror", "Colliders", "RigidBodyWorld"}


def test_a_source_inside_a_source_is_updated_first(half):
    tower = collection("Tower", linked=False)
    half.children.link(tower)
    fin = cube("Fin", into=tower, location=(-8, 0, 0))
    symmetrize("Tower", symmetry="ROTATION", count=3, point=(-10, 0, 0))
    symmetrize()
    fin.location.z = 4
    symmetrize()
    assert [round(obj.location.z, 4) for obj in objects()] == [4] * 6


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"collection": "Nothing"}, 'no collection is called "Nothing"'),
        ({"collection": "Empty"}, "holds no object"),
        ({"collection": ""}, "in a collection"),
        ({"collection": "Linked"}, "linked from a library"),
        ({"count": 3}, "2 parts, or 4"),
        ({"symmetry": "ROTATION", "count": 65}, "2 to 64"),
        ({"symmetry": "ROTATION", "count": 1}, "2 to 64"),
        ({"normal": (0, 0, 0)}, "normal is zero"),
        ({"point": (float("inf"), 0, 0)}, "point"),
        ({"count": 4, "axis": (2, 0, 0)}, "no second plane"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(half, tmp_path, options, cause):
    link_from_library(tmp_path, collection("Linked"), "collections")
    cube(into=half), collection("Empty")
    before = everything()
    with pytest.raises(RuntimeError, match=f"(?i){cause}"):
        bpy.ops.spirit_level.symmetrize(**({"collection": "Half"} | options))
    assert everything() == before
    assert not any(c.is_property_set("spirit_level_symmetry") for c in bpy.data.collections)
