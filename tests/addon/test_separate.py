"""Separate moves whole props, and prefers the move that upsets nothing."""

import itertools
import math

import bpy
import numpy as np
import pytest
from mathutils import Matrix
from scenes import add, block, collection, configure, notes, select, world

from spirit_level.addon.check.results import latest

ops = bpy.ops.spirit_level


def check(**settings):
    configure(bpy.context.scene.spirit_level, **({"space": "SOLID"} | settings))
    ops.flag_overlaps()
    return [finding.objects for finding in latest.findings]


def place(obj):
    return world(obj)[:3, 3]


def with_child(name, at):
    crate = block(name, location=at)
    return crate, block(f"{name}_Shape-convcolonly", parent=crate)


def with_pieces(name, at):
    pieces = [block(f"UCX_{name}_0{n}", location=at, scale=(1, 0.5, 1)) for n in (1, 2)]
    pieces[0].location.y, pieces[1].location.y = 0.25, -0.25
    return block(name, location=at), *pieces


def in_collection(name, at):
    crate = block(name, location=at)
    return crate, block(f"Box of {name}", into=collection("Colliders"), parent=crate)


def under_an_empty(name, at):
    handle = add(name, location=at)
    return block(f"{name} Mesh", parent=handle), block(f"{name} Box-colonly", parent=handle)


def beside(name, at):
    return block(name, location=at), block(f"{name}-colonly", location=at)


@pytest.mark.parametrize("way", ["pair", "selection", "colliders selected"])
@pytest.mark.parametrize("prop", [with_child, with_pieces, in_collection, under_an_empty, beside])
def test_a_prop_moves_with_its_colliders(prop, way):
    staying, moving = prop("A", (0, 0, 0)), prop("B", (0.7, 0, 0))
    before = {obj: place(obj) for obj in (*staying, *moving)}
    first, second = check()[0]
    if way == "pair":
        ops.separate(first=first, second=second)
    else:
        select(*(moving[1:] if way == "colliders selected" else before))
        ops.separate_selection()
    for obj, was in before.items():
        assert place(obj) - was == pytest.approx((0.3 * (obj in moving), 0, 0), abs=1e-5)
    assert (check(), notes()) == ([], {})


def test_a_prop_is_not_parted_from_its_own_collider():
    crate, collider = with_child("Crate", (0, 0, 0))
    check(colliders="ALL")
    assert ops.separate(first=crate.name, second=collider.name) == {"CANCELLED"}
    assert "one prop" in notes()["Crate"]
    select(crate, collider)
    assert (ops.separate(), notes()) == ({"CANCELLED"}, {})


def test_a_compound_body_moves_whole():
    wall, cart = block("Wall", scale=(1, 9, 9)), block("Cart", location=(2, 0, 0))
    wheel = block("Wheel", parent=cart, location=(-1.2, 0, 0))
    select(wall, cart, wheel)
    bpy.ops.rigidbody.objects_add(type="PASSIVE")
    cart.rigid_body.collision_shape = "COMPOUND"
    assert check(colliders="PHYSICS") == [("Wall", "Wheel")]
    ops.separate(first="Wall", second="Wheel")
    assert (cart.location.x, wheel.location.x) == pytest.approx((2.2, -1.2), abs=1e-4)


def test_a_locked_piece_holds_its_prop():
    block("Wall-col", scale=(1, 9, 9))
    crate, piece, _ = with_pieces("Crate", (0.7, 0, 0))
    piece.lock_location = [True] * 3
    assert ops.separate(first=check()[0][0], second="Wall-col") == {"CANCELLED"}
    assert piece.name in notes()["Crate"]
    assert crate.location.x == pytest.approx(0.7)


@pytest.mark.parametrize("way", ["pair", "selection"])
@pytest.mark.parametrize(("space", "turn"), [("SOLID", 0), ("SOLID", 0.5), ("FLAT", 0)])
@pytest.mark.parametrize("names", list(itertools.permutations("ABC"))[::2])
def test_a_floor_tile_slides_back_and_does_not_sink(names, space, turn, way):
    frame = Matrix.Rotation(turn, 4, "Z")
    tiles = [block(f"{name}-col") for name in names]
    for tile, x in zip(tiles, (0, 4, 7.75), strict=True):
        tile.matrix_world = frame @ Matrix.LocRotScale((x, 0, 0), None, (4, 4, 0.2))
    ((first, second),) = check(space=space, plane="XZ")
    select(*tiles)
    ops.separate(**({"first": first, "second": second} if way == "pair" else {}))
    wanted = [(x * math.cos(turn), x * math.sin(turn), 0) for x in (0, 4, 8)]
    assert np.array([place(tile) for tile in tiles]) == pytest.approx(np.array(wanted), abs=1e-5)


def test_a_crate_is_not_pushed_into_the_next():
    block("Floor-col", scale=(20, 20, 1), location=(0, 0, -1))
    block("Post-col", scale=(1, 1, 6), location=(0, 0, 2.5))
    crate = block("Crate-col", location=(0.8, 0.6, 0))
    block("Chest-col", location=(1.9, 0.6, 0))
    check()
    ops.separate(first="Crate-col", second="Post-col")
    assert (place(crate), check()) == (pytest.approx((0.8, 1, 0), abs=1e-5), [])


def test_a_script_leaves_what_would_move_further_than_its_size():
    block("Hill-col", scale=(20, 20, 20))
    crate = block("Crate-col")
    check()
    select(crate)
    assert ops.separate() == {"CANCELLED"}
    assert "its own size" in notes()["Crate-col"]
    assert crate.location.length == 0
