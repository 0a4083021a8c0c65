"""Importing levels as objects, and exporting a scene: from scripts and from a collection."""

import json
import math
import os
from types import SimpleNamespace

import bpy
import pytest
import shapely
from export_cases import (
    EVERY_SHAPE,
    PHYSICS,
    assert_same_area,
    geometry,
    listed,
    rect,
    shapes_in,
)
from native_levels import NATIVE_LEVELS
from scenes import add, block, collection, configure, everything, flag, instancer, notes, tile
from shared_data import data_path

from spirit_level import core
from spirit_level.addon.check.live import monitor
from spirit_level.addon.check.results import latest
from spirit_level.addon.exchange import importing
from spirit_level.addon.exchange.preview import preview
from spirit_level.addon.operators.exchange import ExportColliders
from spirit_level.core.check.run import flag_scene

ops = bpy.ops.spirit_level
SCALES = [float(scale) for scale in os.environ.get("SCALES", "1 32 100").split()]


def imported(path, **options):
    assert ops.import_colliders(filepath=str(path), **options) == {"FINISHED"}


def exported(path, **options):
    assert ops.export_colliders(filepath=str(path), **options) == {"FINISHED"}
    return path


def physics_of(level):
    def rounded(one_way):
        return tuple(round(value, 4) for value in one_way or ())

    return sorted((*c.physics[:3], rounded(c.physics.one_way)) for c in level.colliders)


def row_of_tiles(count=3, **values):
    return [tile(f"Tile {i}", i + 0.5, 0.5, **values) for i in range(count)]


@pytest.mark.parametrize("name", NATIVE_LEVELS)
def test_a_real_level_gives_the_same_findings_once_imported(name, tmp_path):
    source = data_path(f"native/{name}")
    level, scale = core.read_level(source), SCALES[NATIVE_LEVELS.index(name) % len(SCALES)]
    imported(source, scale=scale)
    assert notes(warnings_only=True) == {}
    report = flag(tmp_path)
    assert report["colliders"] == len(level.colliders)

    def depths(findings, factor):
        """Blender 4 keeps the last 60 bytes of a long name."""
        return sorted(
            (
                sorted(name[-50:] for name in f.objects),
                f.code,
                f.details["kind"],
                f.details["depth"] * factor,
            )
            for f in findings
        )

    here, there = depths(latest.findings, scale), depths(flag_scene(level).findings, 1)
    assert [f[:3] for f in here] == [f[:3] for f in there]
    assert [f[3] for f in here] == pytest.approx([f[3] for f in there], abs=0.01)
    kinds = {c.tile or c.name for c in level.colliders}
    assert len(bpy.data.meshes) == len(kinds)
    assert {c.layer for c in level.colliders} - {""} <= set(
        bpy.context.scene.spirit_level.layers.keys()
    )
    assert all(min(obj.scale) > 0 for obj in bpy.data.objects)


@pytest.mark.parametrize("plane", ["XY", "XZ", "YZ"])
@pytest.mark.parametrize(
    "name",
    ["godot4/made/level.tscn", "godot3/professor-pinball/Table.tscn", "tiled/made/flips.tmx"],
)
def test_a_level_leaves_blender_as_it_came(name, plane, tmp_path):
    source = data_path(f"native/{name}")
    imported(source, scale=50, plane=plane)
    path = exported(tmp_path / "out.tscn")
    before, after = core.read_level(source), core.read_level(path)
    assert_same_area(shapes_in(path), shapes_in(source), 0.02)
    assert physics_of(after) == physics_of(before)
    assert len(flag_scene(after).findings) == len(flag_scene(before).findings)
    if name.startswith("godot"):
        assert {(c.name, c.body, type(c.shape)) for c in after.colliders} == {
            (c.name, c.body, type(c.shape)) for c in before.colliders
        }


def test_y_is_negated_and_scaled_about_the_origin(tmp_path):
    imported(listed(tmp_path, [rect("Wall", 64, 32, 32, 16)], y_down=True), scale=32, plane="XZ")
    wall = bpy.data.objects["Wall"]
    assert (wall.location[:], wall.dimensions[:]) == ((2, 0, -1), (1, 0, 0.5))


def test_a_list_keeps_its_units_and_every_kind_of_shape(tmp_path):
    source = listed(tmp_path, EVERY_SHAPE)
    imported(source, scale=32)
    assert list(notes()) == ["Pair"]
    after = {c.name: c.shape for c in core.read_level(exported(tmp_path / "out.json")).colliders}
    for collider in core.read_level(source).colliders:
        found, given = geometry(after[collider.name]), geometry(collider.shape)
        assert found.hausdorff_distance(given) < (0.01 if collider.name == "Pair" else 1e-4), (
            collider.name
        )
        assert found.area == pytest.approx(given.area, abs=0.02)


def test_a_list_keeps_its_bodies_layers_and_rules(tmp_path):
    records = [
        *PHYSICS,
        rect("Moss", 0, 40, layer="Decor"),
        rect("Rug", 32, 40),
        rect("Box", 400, 0),
        rect("Lid", 410, 0),
        rect("Loft", 400, 9, span=[5, 6]),
    ]
    rules = {
        "allowed_layers": [["Decor", "Walls"]],
        "accepted": [["Floor", "Rug"]],
        "ignore_apart": True,
    }
    source = listed(tmp_path, [{"span": [0, 1]} | record for record in records], rules=rules)
    imported(source)
    before = core.read_level(source)
    assert sorted(f["objects"] for f in flag(tmp_path)["findings"]) == sorted(
        list(f.objects) for f in flag_scene(before).findings
    )
    assert physics_of(core.read_level(exported(tmp_path / "out.json"))) == physics_of(before)


def test_a_list_that_names_one_tile_for_two_shapes_gets_two_meshes(tmp_path):
    imported(listed(tmp_path, [rect(f"W{w}", 9 * w, 0, w, 1, tile="Brick") for w in (1, 2)]))
    assert [obj.dimensions.x for obj in bpy.data.objects] == [1, 2]


def test_chosen_layers_bring_their_plain_tiles():
    source = data_path("native/tiled/sticker-knight/map/sandbox2.tmx")
    imported(source, layers="ground, cas*")
    assert (
        len(bpy.data.objects)
        == len(core.read_level(source, layers=["ground", "cas*"]).colliders)
        > 4
    )


def test_an_import_leaves_the_colliders_and_settings_that_are_there(tmp_path):
    tile("A", 500), tile("B", 500.999)
    settings = configure(bpy.context.scene.spirit_level, pixel_scale=8)
    before = flag(tmp_path)["findings"]
    imported(data_path("native/godot4/made/level.tscn"), scale=16)
    assert [f for f in flag(tmp_path)["findings"] if "A" in f["objects"]] == before != []
    assert settings.pixel_scale == 8


def test_a_second_import_is_a_second_copy(tmp_path):
    source = data_path("native/godot4/made/level.tscn")
    imported(source)
    first = set(bpy.data.objects)
    imported(source)
    assert set(bpy.context.selected_objects) == set(bpy.data.objects) - first
    assert len(bpy.context.selected_objects) == len(first)


def test_an_import_that_fails_midway_changes_nothing(tmp_path, monkeypatch):
    def fail(*_):
        raise core.SpiritLevelError("no room")

    settings = bpy.context.scene.spirit_level
    before = everything()
    monkeypatch.setattr(importing, "_differences", fail)
    with pytest.raises(RuntimeError, match="no room"):
        imported(data_path("native/tiled/made/flips.tmx"), scale=16, plane="XZ")
    assert (everything(), len(settings.layers)) == (before, 0)
    assert not any(map(settings.is_property_set, ("plane", "pixel_scale", "tolerance")))


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.tmx", "<map", "a.tmx"),
        ("a.tscn", '[gd_scene format=3]\n[node name="A" type="Node2D"]', "no collider"),
        ("a.json", json.dumps({"colliders": [rect("Far", 1e30, 0)]}), '"Far" lies too far'),
        (
            "a.json",
            json.dumps({"colliders": [{"name": "Odd", "type": "rect"}]}),
            '"Odd" cannot be read',
        ),
    ],
)
def test_a_file_that_cannot_be_imported_is_refused_with_the_cause(name, text, cause, tmp_path):
    (tmp_path / name).write_text(text)
    with pytest.raises(RuntimeError, match=cause):
        imported(tmp_path / name)
    assert not bpy.data.objects and not bpy.data.collections


def test_what_is_left_out_of_an_import_is_named(tmp_path):
    imported(listed(tmp_path, [rect("Good", 0, 0), {"name": "Odd"}]))
    assert (bpy.data.objects.keys(), list(notes(warnings_only=True))) == (["Good"], ["Odd"])


@pytest.mark.parametrize("suffix", [".tscn", ".tmx"])
def test_tiles_that_32_bits_round_merge_into_one_exact_rectangle(suffix, tmp_path):
    for i in range(30):
        tile(f"Tile {i}", 0.1 * i + 7.05, 0.05, size=0.1)
    path = exported(tmp_path / f"out{suffix}", scale=160, merge=True, convex=8)
    (floor,) = core.read_level(path).colliders
    assert floor.shape == core.Rect((1360, -8), (480, 16))


def test_an_export_changes_nothing_and_repeats_its_bytes_after_a_reload(tmp_path):
    row_of_tiles()
    before, options = everything(), {"scale": 32, "merge": True}
    first = exported(tmp_path / "out.tscn", **options).read_bytes()
    assert everything() == before
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"))
    bpy.ops.wm.revert_mainfile()
    exported("//out.tscn", **options)
    assert (tmp_path / "out.tscn").read_bytes() == first


def test_bodies_set_in_blender_reach_the_file_and_stay_out_of_the_merge(tmp_path):
    floor, _, coin, ledge, left, right = row_of_tiles(6)
    coin.spirit_level.body, ledge.spirit_level.one_way = "AREA", True
    left.parent = right.parent = add("Lift")
    left.parent.spirit_level.body = "ANIMATED"
    level = core.read_level(exported(tmp_path / "out.tscn", scale=16, merge=True))
    assert {c.name: (c.physics.kind, c.physics.one_way, c.shape.size) for c in level.colliders} == {
        f"{floor.name}/{floor.name}": ("static", None, (32, 16)),
        "Tile 2/Tile 2": ("area", None, (16, 16)),
        "Tile 3/Tile 3": ("static", (0, 1), (16, 16)),
        "Lift/Tile 4": ("moving", None, (16, 16)),
        "Lift/Tile 5": ("moving", None, (16, 16)),
    }


def test_instances_are_exported_where_they_stand(tmp_path):
    prefab = collection("Prefab", linked=False)
    tile("Crate", into=prefab)
    instancer("A", prefab, location=(3, 1, 0))
    instancer("B", prefab, location=(-3, 0, 0), rotation_euler=(0, 0, math.pi / 2), scale=(2, 1, 1))
    path = exported(tmp_path / "out.tmx", scale=10)
    assert_same_area(
        shapes_in(path), [shapely.box(25, -15, 35, -5), shapely.box(-35, -10, -25, 10)], 1e-3
    )


@pytest.mark.parametrize(
    ("handler", "name"), [("godot", "a.tscn"), ("tiled", "a.tmx"), ("list", "a.json")]
)
def test_a_collections_exporter_writes_that_collection_with_the_scenes_settings(
    handler, name, tmp_path
):
    room = collection("Room")
    row_of_tiles(into=room), tile("Outside", 3.5, 0.5)
    configure(bpy.context.scene.spirit_level, pixel_scale=16, merge=True)
    layer = bpy.context.view_layer
    layer.active_layer_collection = layer.layer_collection.children["Room"]
    bpy.ops.collection.exporter_add(name=f"SPIRIT_LEVEL_FH_{handler}")
    room.exporters[0].export_properties.filepath = str(tmp_path / name)
    for width in (48, 64):
        assert bpy.ops.collection.export_all() == {"FINISHED"}
        assert [shape.bounds for shape in shapes_in(tmp_path / name, 16)] == [(0, -16, width, 0)]
        tile("More", 3.5, 0.5, into=room)


@pytest.mark.parametrize(
    ("name", "chosen", "expected"),
    [("a.tmx", ".tscn", "a.tmx"), ("a.tscn", ".json", "a.json"), ("a.1", ".tscn", "a.1.tscn")],
)
def test_the_file_browser_follows_the_name_or_the_format_whichever_changed(name, chosen, expected):
    dialog = SimpleNamespace(
        filepath=name, suffix=chosen, _suffix_shown=".tscn", suffixes=ExportColliders.suffixes
    )
    assert ExportColliders.check(dialog, None)
    assert dialog.filepath == expected and expected.endswith(dialog.suffix)


def test_an_export_is_refused_with_the_cause(tmp_path):
    own = tmp_path / "own.tscn"
    own.write_text("[gd_scene format=3]\n")
    block("Unmarked")
    for options, cause in (
        ({"filepath": str(tmp_path / "a.tscn")}, "[Nn]o collider"),
        ({"filepath": str(tmp_path / "a.xyz"), "colliders": "ALL"}, "none of the kinds"),
        ({"filepath": str(tmp_path / "a.tmx"), "colliders": "ALL", "convex": 2}, "3 corners"),
        ({"filepath": str(tmp_path / "a.tmx"), "collection": "Gone"}, "no collection"),
        ({"filepath": str(own), "colliders": "ALL"}, "edited elsewhere"),
        ({}, "[Nn]o file"),
    ):
        with pytest.raises(RuntimeError, match=cause):
            ops.export_colliders(**options)
    assert [path.name for path in tmp_path.iterdir()] == [own.name]
    exported(own, colliders="ALL", overwrite=True)
    assert len(core.read_level(own).colliders) == 1


def test_the_preview_draws_what_is_written_and_follows_the_scene(tmp_path):
    def drawn():
        preview.lines()
        preview.work_out()
        ends = [(x * 16, y * -16) for x, y, _ in preview.lines()]
        return shapely.MultiLineString(list(zip(ends[::2], ends[1::2], strict=True)))

    def written():
        return shapely.union_all([s.boundary for s in shapes_in(exported(tmp_path / "out.tmx"))])

    row_of_tiles()
    top = tile("Top", 0.5, 1.5)
    settings = configure(bpy.context.scene.spirit_level, pixel_scale=16, merge=True, live=True)
    ops.preview_export()
    assert drawn().equals(written()) and preview.summary == "4 colliders as 1 shape"
    settings.convex = 4
    assert drawn().equals(written()) and preview.summary == "4 colliders as 2 shapes"
    top.location.x += 1
    monitor.refresh()
    assert drawn().equals(written())
    ops.preview_export()
    assert preview.lines() == []
