"""Check Level on Godot's 3D scenes."""

import numpy as np
import pytest
from godot_samples import Text, call, transform

from spirit_level.core import SpiritLevelError, read_level
from spirit_level.core.check.run import check_scene


def prop(text, path, size, at, kind="StaticBody3D", shift=(0, 0, 0), collides=True):
    text.node(path, kind, transform=transform(None, at))
    text.node(
        f"{path}/Mesh", "MeshInstance3D", mesh=text.resource("BoxMesh", size=call("Vector3", size))
    )
    if collides:
        shape = text.resource("BoxShape3D", size=call("Vector3", size))
        text.node(
            f"{path}/Shape", "CollisionShape3D", shape=shape, transform=transform(None, shift)
        )


@pytest.fixture
def yard():
    text = Text()
    text.node("Level", "Node3D")
    prop(text, "Floor", (20, 1, 20), (0, -0.5, 0))
    prop(text, "Wall", (1, 4, 8), (6, 1.9, 0))
    text.node("Spawn", "Marker3D", transform=transform(None, (-3, 0, 0)))
    return text


def found(text, folder):
    """But for scenery in scenery."""
    findings = check_scene(read_level(text.save(folder / "level.tscn"))).findings
    rows = [(f.severity.value, f.code, f.objects[0]) for f in findings]
    return [row for row in rows if row[:2] != ("note", "overlap")]


def test_a_sound_yard_has_no_error(yard, tmp_path):
    prop(yard, "Crate", (1, 1, 1), (2, 0.48, 2), "RigidBody3D")
    assert found(yard, tmp_path) == []


def test_a_bad_value_is_quoted_as_the_scene_has_it(yard, tmp_path):
    value = "Transform3D(1, 0, 0, 0, 1, 0, 0, 0, 1, nan, 0, 8)"
    yard.node("Lost", "StaticBody3D", transform=value)
    yard.node("Lost/Shape", "CollisionShape3D", shape=yard.resource("BoxShape3D"))
    with pytest.raises(SpiritLevelError) as error:
        found(yard, tmp_path)
    assert f"not {value}" in str(error.value)


def test_a_shape_that_has_left_its_bodys_mesh(yard, tmp_path):
    prop(yard, "Crate", (1, 1, 1), (2, 0.5, 2), shift=(0.6, 0, 0))
    assert found(yard, tmp_path) == [("error", "collider_off", "Crate/Shape")]


def test_a_spawn_over_a_floor_whose_shape_has_left_is_one_finding(yard, tmp_path):
    prop(yard, "Deck", (4, 0.4, 4), (30, 0, 0), shift=(0, 0, 6))
    yard.node("Spawn2", "Marker3D", transform=transform(None, (30, 0.2, 0)))
    assert found(yard, tmp_path) == [("error", "collider_off", "Deck/Shape")]
    yard.nodes[-2] += '\nmetadata/spirit_level_ignore = "collider_off"'
    assert found(yard, tmp_path) == [("error", "no_ground", "Spawn2")]


@pytest.mark.parametrize(
    ("kind", "at", "shift"),
    [("StaticBody3D", (-3, 1, 3), (0, 0, -3)), ("RigidBody3D", (3, 1, 0), (3, 0, 0))],
)
def test_what_a_stray_shape_traps_is_told_only_if_the_shape_is_to_stay(
    kind, at, shift, yard, tmp_path
):
    prop(yard, "Crate", (2, 2, 2), at, kind, shift)
    assert found(yard, tmp_path) == [("error", "collider_off", "Crate/Shape")]
    yard.nodes[-1] += '\nmetadata/spirit_level_ignore = "collider_off"'
    assert [row[:2] for row in found(yard, tmp_path)] == [("error", "stuck")]


@pytest.mark.parametrize(
    ("size", "other_color", "severity"),
    [((2, 0.6, 1), 1, "note"), ((2, 0.6, 1), 0, "error"), ((2, 1, 0.6), 1, "error")],
)
def test_one_texture_on_godots_boxes_is_an_error_only_underfoot(
    size, other_color, severity, yard, tmp_path
):
    texture = yard.resource("NoiseTexture2D")
    for name, x, sides, red in (("A", 0, (2, 1, 1), 1), ("B", 1.3, size, other_color)):
        color = f"Color({red}, 1, 1, 1)"
        material = yard.resource("StandardMaterial3D", albedo_texture=texture, albedo_color=color)
        mesh = yard.resource("BoxMesh", size=call("Vector3", sides), material=material)
        yard.node(name, "MeshInstance3D", mesh=mesh, transform=transform(None, (x, 0.45, 3)))
    assert [row for row in found(yard, tmp_path) if row[1] == "flicker"] == [
        (severity, "flicker", "A")
    ]


def test_a_crate_in_the_wall_and_a_spawn_over_the_void(yard, tmp_path):
    prop(yard, "Crate", (1, 1, 1), (5.7, 0.5, 0), "RigidBody3D")
    yard.node("Spawn2", "Marker3D", transform=transform(None, (30, 0, 0)))
    assert found(yard, tmp_path) == [("error", "stuck", "Crate"), ("error", "no_ground", "Spawn2")]


def test_a_platform_with_no_shape_is_a_note(yard, tmp_path):
    prop(yard, "Deck", (3, 0.3, 3), (0, 3, 0), "Node3D", collides=False)
    assert found(yard, tmp_path) == [("note", "no_collider", "Deck/Mesh")]


def test_a_doubled_prop_is_one_finding_though_it_would_flicker_and_overlap(yard, tmp_path):
    for name in ("Crate", "Crate2"):
        prop(yard, name, (1, 1, 1), (2, 0.5, 2), "RigidBody3D")
    assert found(yard, tmp_path) == [("error", "duplicate", "Crate")]


def test_no_ground_is_not_concluded_over_what_was_not_read(yard, tmp_path):
    (tmp_path / "terrain.scn").write_bytes(b"RSRC")
    yard.node("Terrain", scene="terrain.scn")
    yard.node("Spawn2", "Marker3D", transform=transform(None, (30, 0, 0)))
    report = check_scene(read_level(yard.save(tmp_path / "level.tscn")))
    assert (report.errors, "was not read" in report.not_checked["no_ground"]) == ([], True)


@pytest.mark.parametrize(
    ("shape", "kind", "scale", "severity"),
    [
        ("Box", "StaticBody3D", (3, 1, 1), "note"),
        ("Box", "StaticBody3D", (-1, 1, 1), "note"),
        ("Sphere", "StaticBody3D", (3, 1, 1), "error"),
        ("Capsule", "StaticBody3D", (3, 1, 1), "error"),
        ("Cylinder", "StaticBody3D", (3, 1, 1), "error"),
        ("Cylinder", "StaticBody3D", (1, 3, 1), "note"),
        ("Box", "StaticBody3D", (2, 0, 2), "error"),
        ("Box", "RigidBody3D", (2, 2, 2), "error"),
        ("Sphere", "StaticBody3D", (2, 2, 2), None),
    ],
)
def test_scale_is_an_error_where_either_engine_gets_it_wrong(
    yard, tmp_path, shape, kind, scale, severity
):
    yard.node("Thing", kind, transform=transform(np.diag(scale), (0, 6, 5)))
    yard.node("Thing/Shape", "CollisionShape3D", shape=yard.resource(f"{shape}Shape3D"))
    assert found(yard, tmp_path) == ([(severity, "scaled", "Thing")] if severity else [])


def test_a_floor_with_no_shape_under_a_spawn_is_one_finding(yard, tmp_path):
    prop(yard, "Deck", (4, 0.4, 4), (30, 0, 0), "Node3D", collides=False)
    yard.node("Spawn2", "Marker3D", transform=transform(None, (30, 0.2, 0)))
    assert found(yard, tmp_path) == [("error", "no_ground", "Spawn2")]


def test_a_world_boundary_is_ground_however_far_out(yard, tmp_path):
    yard.node("Sea", "StaticBody3D", transform=transform(None, (0, -5, 0)))
    yard.node("Sea/Shape", "CollisionShape3D", shape=yard.resource("WorldBoundaryShape3D"))
    yard.node("Spawn2", "Marker3D", transform=transform(None, (5000, 0, 0)))
    assert found(yard, tmp_path) == []


@pytest.mark.parametrize(("shift", "is_off"), [(0.3, False), (0.8, True)])
def test_a_characters_shape_is_fitted_loosely(yard, tmp_path, shift, is_off):
    prop(yard, "Bird", (1, 1, 1), (2, 3, 2), "CharacterBody3D", shift=(shift, 0, 0))
    script = yard.resource("GDScript")
    yard.nodes[-3] += f"\nscript = {script}"
    assert found(yard, tmp_path) == [("error", "collider_off", "Bird/Shape")] * is_off
