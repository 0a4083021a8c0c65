"""Check Symmetry compares all that a player would notice, and takes a prop as one thing."""

import math
import random

import bpy
import numpy as np
import pytest
from scenes import (
    add,
    block,
    collection,
    configure,
    cube,
    everything,
    instancer,
    primitive,
    select,
    world,
)
from symmetric_levels import MIRROR, asymmetries, asymmetry, symmetrize

from spirit_level import core
from spirit_level.addon.check.results import activate, latest
from spirit_level.addon.operators.check_symmetry import fixes_for
from spirit_level.core.check.run import check_scene
from spirit_level.core.maths.symmetry import symmetry_of

ops = bpy.ops.spirit_level
SYMMETRIES = {
    "mirror": MIRROR,
    "oblique": MIRROR | {"normal": (1, 0.2, 0)},
    "half turn": {"symmetry": "ROTATION", "count": 2},
}


def summary(tmp_path, **options):
    return [(f["kind"], *f["objects"]) for f in asymmetries(tmp_path, **options)]


def fix(swap=False):
    activate(0)
    return ops.fix_asymmetry(swap=swap)


def named(name):
    return bpy.data.objects[name]


def arena(**options):
    half = collection("Half")
    cube("Red_Wall-col", into=half, location=(-9, 6, 0))
    block("Red_Cover", into=half, location=(-5, -6, 0))
    add("Red_Spawn", into=half, location=(-12, 0, 0), rotation_euler=(0, 0, -1.2))
    add("Red_Ammo", into=half, location=(-7, 2, 0))
    add("Red_Lamp", bpy.data.lights.new("Lamp", "SPOT"), into=half, location=(-6, 0, 4))
    add("Red_Sign", bpy.data.curves.new("Sign", "FONT"), into=half, location=(-8, -2, 2))
    add("Flag", into=half)
    symmetrize(**options)
    named("Blue_Lamp").data = named("Blue_Lamp").data.copy()
    named("Blue_Lamp").data.color = 0, 0, 1
    named("Blue_Sign").data = configure(named("Blue_Sign").data.copy(), body="Blue base")


def turn_spawn():
    named("Blue_Spawn").rotation_euler.z += math.pi


def flip(name="Blue_Wall-col", faces=slice(None)):
    import bmesh  # It is there only once bpy is.

    obj, mesh = named(name), bmesh.new()
    obj.data = obj.data.copy()
    mesh.from_mesh(obj.data)
    bmesh.ops.reverse_faces(mesh, faces=list(mesh.faces)[faces])
    mesh.to_mesh(obj.data)


def swap_markers():
    spawn, ammo = named("Blue_Spawn"), named("Blue_Ammo")
    spawn.location, ammo.location = ammo.location.copy(), spawn.location.copy()


def brighten():
    named("Blue_Lamp").data.energy *= 3


FAULTS = {
    "spawn": (turn_spawn, ["facing"]),
    "normals": (flip, ["facing"]),
    "one normal": (lambda: flip("Blue_Cover", slice(1)), ["facing"]),
    "mark": (lambda: configure(named("Blue_Wall-col"), name="Blue_Wall"), ["collision"]),
    "hull": (lambda: configure(named("Blue_Wall-col").spirit_level, shape="CIRCLE"), ["collision"]),
    "area": (lambda: configure(named("Blue_Wall-col").spirit_level, body="AREA"), ["collision"]),
    "unseen": (lambda: configure(named("Blue_Cover"), hide_render=True), ["collision"]),
    "markers": (swap_markers, ["marker", "marker"]),
    "power": (brighten, ["light"]),
    "cone": (lambda: configure(named("Blue_Lamp").data, spot_size=2), ["light"]),
}


@pytest.mark.parametrize(
    ("symmetry", "detached", "swap"),
    [("mirror", False, False), ("oblique", True, False), ("half turn", True, True)],
)
@pytest.mark.parametrize("fault", FAULTS)
def test_what_a_player_would_notice_is_found_and_mended(fault, symmetry, detached, swap, tmp_path):
    options, (spoil, kinds) = SYMMETRIES[symmetry], FAULTS[fault]
    arena(**options)
    if detached:
        ops.detach_all(collection="Half")
    assert summary(tmp_path, **options) == []
    spoil()
    assert [kind for kind, *_ in summary(tmp_path, **options)] == kinds
    finding = latest.listed[0][0]
    assert f'"{finding.objects[not swap]}"' in fixes_for(finding)[swap].label
    assert (fix(swap), latest.findings) == ({"FINISHED"}, [])
    assert named("Blue_Lamp").data.color[:] == (0, 0, 1)


def in_gltf(tmp_path, options, **reading):
    """What the rule finds in the scene's export, from the file alone."""
    path = tmp_path / "arena.glb"
    bpy.ops.export_scene.gltf(filepath=str(path), export_lights=True)
    given = {"normal": (1, 0, 0), "axis": (0, 0, 1), "point": (0, 0, 0)} | options
    symmetry = symmetry_of(given.pop("symmetry"), **given)
    scene = core.read_level(path, **reading).with_settings({"symmetry": symmetry})
    findings = (f for f in check_scene(scene).findings if f.code == "asymmetric")
    return sorted((f.details["kind"], *sorted(f.objects)) for f in findings)


@pytest.mark.parametrize(
    ("symmetry", "reading"), [("oblique", {"space": "SOLID"}), ("half turn", {"space": "FLAT"})]
)
def test_a_gltf_export_has_the_same_findings(symmetry, reading, tmp_path):
    options = SYMMETRIES[symmetry] | {"point": (0, 0.5, 0)}
    arena(**options)
    bpy.data.batch_remove([named("Red_Sign"), named("Blue_Sign"), named("Flag")])
    with_child(bpy.data.collections["Half"])
    symmetrize()
    assert in_gltf(tmp_path, options, **reading) == []
    flip("Blue_Cover"), brighten(), turn_spawn()
    named("Blue_Wall-col").name = "Blue_Wall"
    named("Blue_Crate").location.y += 0.3
    found = sorted((kind, *sorted(names)) for kind, *names in summary(tmp_path, **options))
    assert (len(found), in_gltf(tmp_path, options, **reading)) == (5, found)


@pytest.mark.parametrize(
    ("left", "right", "kinds"),
    [
        ("Orc_Spawn", "Elf_Spawn", []),
        ("PlayerStart", "spawn.001", []),
        ("Empty", "Empty.001", []),
        ("Goal A", "Goal B", []),
        ("Ammo_Spawn", "Player_Spawn", ["marker"]),
        ("Red_Health_Small", "Blue_Health_Large", ["marker"]),
    ],
)
def test_markers_are_of_one_kind_but_for_their_team(left, right, kinds, tmp_path):
    add(left, location=(-4, 0, 0)), add(right, location=(4, 0, 0))
    assert [kind for kind, *_ in summary(tmp_path)] == kinds


def test_markers_may_face_along_x(tmp_path):
    arena(forward="X")
    assert summary(tmp_path) == []
    turn_spawn()
    assert summary(tmp_path) == [("facing", "Red_Spawn", "Blue_Spawn")]


@pytest.mark.parametrize("turn", [0, 0.7])
def test_a_sign_is_right_when_it_is_placed(turn, tmp_path):
    sign = cube("Sign", into=collection("Half"), location=(-5, 0, 0), scale=(3, 0.1, 1))
    sign.rotation_euler, sign.spirit_level.keep_readable = (0, 0, turn), True
    symmetrize()
    assert summary(tmp_path) == []
    named("Sign.001").location.z += 0.1
    assert summary(tmp_path) == [("offset", "Sign", "Sign.001")]


def test_half_of_one_floor_may_not_be_upside_down(tmp_path):
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=2, y_subdivisions=1)
    bpy.ops.mesh.primitive_plane_add(rotation=(0, math.pi / 2, 0))
    assert summary(tmp_path) == []
    flip("Grid", slice(1))
    assert summary(tmp_path) == [("facing", "Grid")]
    with pytest.raises(RuntimeError, match="Recalculate Outside"):
        fix()


def join(*parts):
    parts[0].data = parts[0].data.copy()
    select(*parts)
    bpy.ops.object.join()
    return parts[0]


@pytest.mark.parametrize("seed", range(12))
def test_it_is_blind_to_how_a_side_is_split_into_objects(seed, tmp_path):
    chance, half = random.Random(seed), collection("Half")
    options = chance.choice([*SYMMETRIES.values(), {"symmetry": "ROTATION", "count": 3}])
    for index in range(5):
        cube(f"Box{index}", into=half, location=(-20, 4 * index - 8, chance.random()))
    symmetrize(**options)
    ops.detach_all(collection="Half")
    for side in bpy.data.collections:
        join(*chance.sample(list(side.objects), chance.randint(2, 4)))
    assert summary(tmp_path, **options) == []
    spoilt = chance.choice(list(bpy.data.objects))
    spoilt.data = spoilt.data.copy()
    for vertex in spoilt.data.vertices[:8]:
        vertex.co.z += 0.05
    assert any(spoilt.name in finding for finding in summary(tmp_path, **options))


def test_a_part_of_a_joined_object_is_one_finding_that_no_button_spoils(tmp_path):
    for name, y in (("A", 0), ("B", 3)):
        block(name, location=(-4, y, 0))
    joined = join(block("Both", location=(4, 0, 0)), block("Other", location=(4, 3.1, 0)))
    assert summary(tmp_path) == [("shape", "B", joined.name)]
    before = [v.co[:] for v in joined.data.vertices]
    with pytest.raises(RuntimeError, match="Edit Mode"):
        fix()
    assert [v.co[:] for v in joined.data.vertices] == before
    bpy.data.objects.remove(named("B"))
    (finding,) = asymmetries(tmp_path)
    assert (finding["kind"], finding["point"]) == ("missing", pytest.approx((-4, 3.1, 0)))


def test_dense_floors_may_be_cut_differently(tmp_path):
    for x, cuts in ((-4, 25), (4, 18)):
        floor = primitive("grid", x_subdivisions=cuts, y_subdivisions=cuts, location=(x, 0, 0))
    assert summary(tmp_path) == []
    flip(floor.name, slice(100, 101))
    assert [kind for kind, *_ in summary(tmp_path)] == ["facing"]
    floor.data.vertices[200].co.z = 0.01
    assert [kind for kind, *_ in summary(tmp_path)] == ["shape"]


def test_large_meshes_may_be_joined_too(tmp_path):
    balls = {}
    for x in (-4, 4):
        for y in (0, 3):
            balls[x, y] = primitive("uv_sphere", f"Ball {x} {y}", location=(x, y, 0))
            balls[x, y].scale.x = x / 4
    join(balls[-4, 0], balls[-4, 3])
    assert summary(tmp_path) == []
    balls[4, 3].data.vertices[100].co *= 1.1
    assert summary(tmp_path) == [("shape", "Ball 4 3", "Ball -4 0")]


def test_a_floor_of_tiles_matches_one_slab_until_a_tile_goes(tmp_path):
    block("Slab-col", location=(-4, 0, 0), scale=(5, 5, 1))
    for x in range(5):
        for y in range(5):
            block(f"Tile {x} {y}-col", location=(2 + x, y - 2, 0))
    assert summary(tmp_path) == []
    bpy.data.objects.remove(named("Tile 1 3-col"))
    assert any("Slab-col" in finding for finding in summary(tmp_path))


def test_a_wall_that_collides_matches_a_wall_with_a_collider(tmp_path):
    block("Left-col", location=(-4, 0, 0))
    block("Shape-colonly", parent=block("Right", location=(4, 0, 0)))
    assert summary(tmp_path) == []


def test_a_prefab_that_lost_its_mark_is_found(tmp_path):
    for name, x in (("Wall-col", -4), ("Wall", 4)):
        block(name, into=(prefab := collection(name, linked=False)))
        instancer(f"At {x}", prefab, location=(x, 0, 0))
    assert summary(tmp_path) == [("collision", "At -4", "At 4")]
    assert (fix(), latest.findings) == ({"FINISHED"}, [])


def with_child(half):
    crate = cube("Red_Crate", into=half, location=(-6, 1, 0))
    block("Red_Hull-convcolonly", into=half, parent=crate, location=(0.5, 0.5, 0.5))
    return ["Blue_Crate"]


def with_pieces(half):
    cube("Red_Crate", into=half, location=(-6, 1, 0))
    for index in (1, 2):
        block(f"UCX_Red_Crate_0{index}", into=half, location=(-6, index, 0))
    return ["Blue_Crate", "UCX_Blue_Crate_01", "UCX_Blue_Crate_02"]


def under_an_empty(half):
    handle = add("Red_Handle", into=half, location=(-6, 1, 0))
    cube("Red_Crate", into=half, parent=handle, location=(0, 0, 0))
    block("Red_Hull-colonly", into=half, parent=handle)
    return ["Blue_Handle"]


PROPS = pytest.mark.parametrize("prop", [with_child, with_pieces, under_an_empty])


@PROPS
@pytest.mark.parametrize("swap", [False, True])
@pytest.mark.parametrize("detached", [False, True])
def test_a_moved_prop_is_one_finding_and_moves_back_whole(prop, detached, swap, tmp_path):
    roots = prop(collection("Half"))
    symmetrize()
    if detached:
        ops.detach_all(collection="Half")
    before = {obj: world(obj) for obj in bpy.data.objects}
    for name in roots:
        named(name).location.y += 0.4
    (finding,) = summary(tmp_path)
    assert (finding[0], set(finding[1:])) == ("offset", {"Red_Crate", "Blue_Crate"})
    red_moves = finding[1 + (not swap)] == "Red_Crate"
    assert (fix(swap), latest.findings) == ({"FINISHED"}, [])
    for obj, was in before.items():
        assert (world(obj) - was)[:3, 3] == pytest.approx((0, 0.4 * red_moves, 0), abs=1e-5)
        assert np.allclose(world(obj)[:3, :3], was[:3, :3], atol=1e-5)


def test_pieces_that_stayed_behind_stay_when_their_mesh_comes_back(tmp_path):
    with_pieces(collection("Half"))
    symmetrize(), ops.detach_all(collection="Half")
    named("Red_Crate").location.y += 0.4
    assert summary(tmp_path) == [("offset", "Blue_Crate", "Red_Crate")]
    assert (fix(), latest.findings) == ({"FINISHED"}, [])
    assert named("UCX_Red_Crate_01").location[:] == pytest.approx((-6, 1, 0), abs=1e-5)


@PROPS
@pytest.mark.parametrize("swap", [False, True])
def test_a_prop_with_no_counterpart_is_copied_or_deleted_whole(prop, swap, tmp_path):
    prop(collection("Half")), block("Middle")
    assert summary(tmp_path) == [("missing", "Red_Crate")]
    assert (fix(swap), latest.findings) == ({"FINISHED"}, [])
    assert asymmetry(**MIRROR) < 1e-3
    assert (len(bpy.data.objects) == 1) == swap


def test_a_lost_collider_comes_back_on_its_own_side(tmp_path):
    with_child(collection("Half"))
    symmetrize(), ops.detach_all(collection="Half")
    bpy.data.objects.remove(named("Blue_Hull-convcolonly"))
    assert summary(tmp_path) == [("missing", "Red_Hull-convcolonly")]
    assert (fix(), latest.findings) == ({"FINISHED"}, [])
    assert named("Blue_Hull-convcolonly").parent.name == "Blue_Crate"


def test_a_prop_that_cannot_move_whole_stays_whole(tmp_path):
    roots = with_pieces(collection("Half"))
    symmetrize(), ops.detach_all(collection="Half")
    for name in roots:
        named(name).location.y += 0.4
    named("UCX_Red_Crate_02").keyframe_insert("location")
    asymmetries(tmp_path), activate(0)
    before = everything()
    with pytest.raises(RuntimeError, match=r"UCX_Red_Crate_02.*keys"):
        ops.fix_asymmetry()
    assert everything() == before
