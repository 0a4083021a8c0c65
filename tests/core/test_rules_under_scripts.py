"""What a Godot script may put right when the game starts is a note."""

import pytest
from editor_files import (
    SQUARE,
    body,
    link,
    node,
    tile_map_data,
    tile_set,
    tscn,
    write,
)
from flat_checks import PLAYER, ROOT, at, found, report_of


def test_bodies_of_two_kinds_on_one_spot_are_for_a_script_to_choose_from(tmp_path):
    path = tscn(tmp_path, SQUARE, ROOT, body("Walker", PLAYER), body("Roller", "RigidBody2D"))
    assert [row[:2] for row in found(path)] == [("note", "overlap")]


def scripted(folder, text, *nodes):
    write(folder / "script.gd", text)
    return tscn(folder, link(9, "res://script.gd", "Script"), SQUARE, *nodes)


@pytest.mark.parametrize(
    ("name", "kind", "place", "severity", "doubt"),
    [
        ("Guard", PLAYER, (8, 0), "note", "its script may place it"),
        ("Crate", "RigidBody2D", (8, 0), "error", ""),
        ("Crate", "RigidBody2D", (0, -12), "error", ""),
        ("Player", PLAYER, (12, 0), "error", ""),
        ("Player", PLAYER, (0, -6), "error", ""),
        ("Player", PLAYER, (0, -12), "note", "its first step lifts it out"),
    ],
)
def test_a_body_that_its_script_frees_is_a_note(tmp_path, name, kind, place, severity, doubt):
    figure = body(name, kind, script="ExtResource(9)", **at(*place))
    (finding,) = report_of(scripted(tmp_path, "", ROOT, body("Wall"), figure)).findings
    assert (finding.severity, finding.code, finding.objects[0]) == (severity, "stuck", name)
    assert finding.message.partition(", but ")[2].partition(", at")[0] == doubt


@pytest.mark.parametrize(
    ("text", "severity"),
    [
        ("for cell in $Tiles.get_used_cells():\n\t$Tiles.erase_cell(cell)", "note"),
        ("func dig(cell):\n\t$Tiles.erase_cell(cell)", "error"),
    ],
)
def test_a_tile_that_a_script_replaces_holds_nobody(tmp_path, text, severity):
    cells = tile_map_data((0, 0, 0, 0, 0, 0))
    path = scripted(
        tmp_path,
        text,
        *tile_set([[(-8, -8), (8, -8), (8, 8), (-8, 8)]]),
        node("/Level", "Node2D", script="ExtResource(9)"),
        node("Tiles", "TileMapLayer", tile_set='SubResource("set")', tile_map_data=cells),
        body("Player", PLAYER, **at(8, 8)),
    )
    assert found(path) == [(severity, "stuck", "Player", "Tiles (0, 0)")]


@pytest.mark.parametrize(("x", "severity"), [(0, "note"), (40, "error")])
def test_unplaced_bodies_under_a_script_are_its_pool(tmp_path, x, severity):
    root = node("/Debris", "Node2D", script="ExtResource(9)")
    chunks = (body(name, "RigidBody2D", **at(x)) for name in ("Chunk", "Chunk2"))
    (finding,) = report_of(scripted(tmp_path, "", root, *chunks)).findings
    assert (finding.code, finding.severity) == ("duplicate", severity)
    assert [fix.is_safe for fix in finding.fixes] == [severity == "error"]


def test_a_scripted_enemy_in_a_crate_is_a_note_and_the_player_in_one_an_error(tmp_path):
    for name, severity in ("Guard", "note"), ("Player", "error"):
        figure = body(name, PLAYER, script="ExtResource(9)", **at(9))
        path = scripted(tmp_path, "", ROOT, body("Crate", "RigidBody2D"), figure)
        assert [row[:2] for row in found(path)] == [(severity, "overlap")]
