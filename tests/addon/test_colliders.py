import math

import bpy
import numpy as np
import pytest
import shapely
from exactness import open_and_select_all
from levels import build_level
from random_shapes import reference
from reflect_cases import curve
from scenes import (
    add,
    block,
    collection,
    configure,
    constraint,
    flag,
    found,
    instancer,
    key,
    mesh_of,
    modifier,
    notes,
    primitive,
    scatter,
    select,
    tile,
)
from shared_data import LEVELS, SCENES, assert_expected_pairs, data_json, data_path

from spirit_level import core
from spirit_level.addon.check.level import SceneLevel
from spirit_level.addon.check.results import latest
from spirit_level.addon.scene.colliders.options import options_of
from spirit_level.core.flat.shapes import parts_of


@pytest.fixture(autouse=True)
def seen_from_the_top(empty_file):
    bpy.context.scene.spirit_level.plane = "XY"


def shapes(**overrides):
    level = SceneLevel(options_of(bpy.context.scene, **overrides))
    return {collider.label: collider.shape for collider in level.tracker.colliders}


def shape_as(obj, kind, **overrides):
    obj.spirit_level.shape = kind
    return shapes(**overrides)[obj.name]


@pytest.mark.parametrize("plane", ["XY", "XZ", "YZ"])
@pytest.mark.parametrize("level", LEVELS)
def test_real_levels_as_objects(tmp_path, level, plane):
    records = data_json(f"levels/{level}.json")["colliders"]
    build_level([record | {"name": str(index)} for index, record in enumerate(records)], plane)
    pairs = found(tmp_path, plane=plane)
    assert_expected_pairs(
        level, [[records[int(index)]["name"] for index in pair] for pair in pairs]
    )
    assert {obj.name for obj in bpy.context.selected_objects} == {
        name for pair in pairs for name in pair
    }


@pytest.mark.parametrize("plane", ["XY", "XZ", "YZ"])
@pytest.mark.parametrize("scene", SCENES)
def test_silhouettes_of_real_meshes_agree_with_shapely(scene, plane):
    open_and_select_all(data_path(f"scenes/{scene}"))
    meshes = [obj for obj in bpy.context.scene.objects if obj.type == "MESH" and obj.data.polygons]
    # The copies of one tree would add time and nothing else.
    meshes = [
        obj
        for index, obj in enumerate(meshes)
        if sum(o.data == obj.data for o in meshes[:index]) < 2
    ]
    select(*meshes)
    ours, depsgraph = (
        shapes(plane=plane, colliders="SELECTED"),
        bpy.context.evaluated_depsgraph_get(),
    )
    for obj in meshes:
        mesh, matrix = obj.evaluated_get(depsgraph).data, np.array(obj.matrix_world)
        points = (np.array([v.co for v in mesh.vertices]) @ matrix[:3, :3].T + matrix[:3, 3])[
            :, ["XYZ".index(a) for a in plane]
        ]
        faces = shapely.polygons(points[[t.vertices[:] for t in mesh.loop_triangles]])
        size = np.ptp(points, axis=0).max()
        expected = shapely.union_all(faces[shapely.area(faces) > 0], grid_size=size * 1e-9)
        parts = [reference(part)[0] for part in parts_of(ours[obj.name])]
        area = shapely.union_all([part for part in parts if part.area], grid_size=size * 1e-9)
        assert (
            shapely.symmetric_difference(area, expected, grid_size=size * 1e-9).area
            < 1e-5 * size**2
        ), obj.name
        used = shapely.points(points[[loop.vertex_index for loop in mesh.loops]])
        assert len(
            set(shapely.STRtree(parts).query(used, "dwithin", 2e-5 * size + 1e-5)[0])
        ) == len(used), obj.name


def test_an_outline_keeps_holes_and_islands():
    ring = primitive("torus")
    assert len(shape_as(ring, "OUTLINE").holes) == 1
    modifier(ring, "ARRAY", relative_offset_displace=(2, 0, 0), count=3)
    assert len(shape_as(ring, "OUTLINE").parts) == 3
    assert shape_as(ring, "HULL").holes == ()


def test_loose_edges_and_a_wall_seen_edge_on_are_segments():
    wall = configure(primitive("grid"), rotation_euler=(math.pi / 2, 0, 0.3))
    assert math.dist(*(lambda s: (s.a, s.b))(shape_as(wall, "OUTLINE"))) == pytest.approx(2)
    lollipop = add(
        "Lollipop", mesh_of([(0, 0, 0), (1, 0, 0), (0, 1, 0), (-2, -2, 5)], [(0, 1, 2)], [(0, 3)])
    )
    assert [type(part) for part in shape_as(lollipop, "OUTLINE").parts] == [
        core.Polygon,
        core.Segment,
    ]
    assert shape_as(block("Block"), "OUTLINE") == core.Rect((0, 0), (1, 1))


def test_fitted_shapes():
    plank = block("Plank", scale=(4, 1, 1), rotation_euler=(0, 0, 0.5), location=(1, 2, 3))
    rect = shape_as(plank, "RECT")
    assert (*rect.center, *rect.size, rect.angle) == pytest.approx((1, 2, 4, 1, 0.5))
    plank.data.transform(plank.matrix_basis)
    plank.matrix_basis.identity()
    assert sorted(shape_as(plank, "RECT").size) == pytest.approx((1, 4), abs=1e-5)
    capsule = shape_as(plank, "CAPSULE")
    assert (math.dist(capsule.a, capsule.b), capsule.radius) == pytest.approx((3, 0.5), abs=1e-5)
    ball = configure(
        primitive("uv_sphere", segments=8, ring_count=4),
        rotation_euler=(0.4, 0.3, 0),
        scale=(2, 2, 2),
    )
    assert shape_as(ball, "CIRCLE").radius == pytest.approx(2, abs=1e-5)
    assert shape_as(configure(ball, location=(4, 5, 6)), "POINT", plane="YZ").at == (5, 6)
    marker = add("Marker", empty_display_size=3)
    assert (shape_as(marker, "CIRCLE").radius, shape_as(marker, "RECT").size) == (3, (6, 6))


def test_curves_and_text_are_read_as_evaluated():
    text = add("Text", configure(bpy.data.curves.new("Text", "FONT"), body="o"))
    assert len(shape_as(text, "OUTLINE").holes) == 1
    assert isinstance(shape_as(curve(bevel_depth=0.1), "OUTLINE"), core.Polygon)


def test_a_stretched_circle_is_checked_as_an_ellipse_with_a_warning(tmp_path):
    add("Oval", scale=(3, 1, 1)).spirit_level.shape = "CIRCLE"
    tile("Beside", 3.4), tile("Above", 0, 1.6)
    assert found(tmp_path) == [("Beside", "Oval")]
    assert "engines keep it round" in flag(tmp_path)["warnings"][0]


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize("start", [0, 1000, 10_000])
def test_32_bit_seams_are_not_flagged(tmp_path, start, turned):
    row = [
        tile(f"T{i:03}", start + i * 0.1, size=0.1, rotation_euler=(0, 0, turned * math.pi / 2))
        for i in range(100)
    ]
    assert found(tmp_path) == []
    row[50].location.x += 0.02
    assert found(tmp_path) == [("T050", "T051")]


def test_stacked_duplicates_are_found_and_all_but_one_selected(tmp_path):
    for name, x in (("A", 0), ("A.001", 0), ("A.002", 0), ("B", 5), ("B.001", 5), ("C", 5.5)):
        tile(name, x, size=2)
    assert flag(tmp_path)["findings"][0]["kind"] == "duplicate"
    bpy.ops.spirit_level.select_duplicates()
    assert sorted(obj.name for obj in bpy.context.selected_objects) == ["A.001", "A.002", "B.001"]


def test_a_mirrored_instance_is_checked_where_it_stands(tmp_path):
    content = collection("Prefab", linked=False)
    tile("Inner", 2, into=content)
    instancer("Copy", content, scale=(-1, 1, 1))
    tile("Left", -2.5), tile("Right", 2.5)
    assert found(tmp_path) == [("Copy", "Left")]


def test_an_instance_keeps_its_colliders_when_only_its_source_is_reflected(tmp_path):
    content = collection("Prefab")
    source = tile("Inner", 2, into=content)
    instancer("Copy", content, location=(0, 5, 0)), tile("Wall", 2.5, 5)
    select(source)
    bpy.ops.spirit_level.reflect()
    assert found(tmp_path) == [("Copy", "Wall")]


def test_an_excluded_prefab_counts_only_where_it_is_instanced(tmp_path):
    content = collection("Prefab")
    tile("Inner", into=content)
    bpy.context.view_layer.layer_collection.children[0].exclude = True
    instancer("Copy", content, location=(5, 0, 0)), tile("Floor")
    assert (flag(tmp_path)["colliders"], found(tmp_path)) == (2, [])


def test_a_shape_chosen_for_an_instancer_is_one_collider():
    content = collection("Prefab", linked=False)
    block("A", into=content), block("B", into=content, location=(3, 0, 0))
    assert shape_as(instancer("Copy", content), "RECT").size == (4, 1)


@pytest.mark.parametrize("hidden", [False, True])
def test_geometry_nodes_instances_are_named_by_their_instancer(tmp_path, hidden):
    field = add("Field", mesh_of([(0, 0, 0), (4, 0, 0), (8, 0, 0)]), hide_viewport=hidden)
    scatter(field, tile("Rock", into=collection("Rocks", linked=False)))
    tile("Wall", 4.5)
    assert (flag(tmp_path)["colliders"], found(tmp_path)) == (4, [("Field", "Wall")])


@pytest.mark.parametrize("how", ["monitor", "collection", "excluded"])
def test_hidden_colliders_count_at_their_true_place(tmp_path, how):
    attic, wall = collection("Attic"), tile("Wall", 10)
    attic.hide_viewport = how == "collection"
    bpy.context.view_layer.layer_collection.children[0].exclude = how == "excluded"
    hidden = {"into": attic, "hide_viewport": how == "monitor"}
    tile("Child", 5, 0.9, parent=add("Parent", location=(5, 0, 0), **hidden), **hidden)
    modifier(tile("Arrayed", 7.5, -0.9, **hidden), "ARRAY", count=3)
    constraint(tile("Led", size=0.1, **hidden), "COPY_LOCATION", target=wall)
    key(
        tile("Keyed", size=0.1, **hidden), "location", {1: (0, 0, 0), 5: (10.3, 0, 0), 9: (0, 0, 0)}
    )
    bpy.context.scene.frame_set(5)
    assert found(tmp_path) == [(name, "Wall") for name in ("Arrayed", "Child", "Keyed", "Led")]


def test_edit_mode_changes_count(tmp_path):
    tile("Wall", 3)
    select(tile("Edited"))
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.transform.translate(value=(2.5, 0, 0))
    assert found(tmp_path) == [("Edited", "Wall")]


def test_names_and_collections_mark_colliders_with_no_set_up():
    names = ["UBX_A", "USP_B_00", "UCP_C", "UCX_D", "E-col", "F-convcolonly.001", "G_collider"]
    for name in (*names, "Plain", "Wall-col.L"):
        block(name, scale=(1, 1 + (name == "UCP_C"), 1))
    block("Excused-col").spirit_level.shape = "NONE"
    block("By mesh").data.name = "Wall-col"
    block("By flag", into=configure(collection("Stuff"), spirit_level_colliders=True))
    block("By name", into=collection("Colliders"))
    read = shapes()
    assert sorted(read) == sorted([*names, "By mesh", "By flag", "By name"])
    assert [type(read[name]) for name in names[:4]] == [
        core.Rect,
        core.Circle,
        core.Capsule,
        core.Polygon,
    ]
    assert len(shapes(colliders="ALL")) == len(read) + 2


def test_one_button_marks_and_unmarks():
    select(block("Plain"), block("UCX_Named"))
    for expected in (2, 0, 2):
        bpy.ops.spirit_level.mark_colliders()
        assert len(shapes()) == expected
    assert bpy.data.objects["UCX_Named"].spirit_level.shape == "AUTO"


def test_no_collider_is_never_a_clean_level(tmp_path):
    block("A"), block("B")
    assert "no collider" in flag(tmp_path)["error"]
    assert found(tmp_path, colliders="ALL") == [("A", "B")]


def test_unreadable_colliders_are_findings_and_the_check_goes_on(tmp_path):
    (
        tile("A"),
        tile("B", 0.5),
        tile("Flat", scale=(0, 1, 1)),
        tile("Lost", math.nan),
        tile("Void", mesh=mesh_of([])),
    )
    tile("Torn", 9).data.vertices[0].co.x = math.nan
    assert found(tmp_path, "bad_collider") == [("Flat",), ("Lost",), ("Torn",), ("Void",)]
    assert found(tmp_path) == [("A", "B")]


def test_a_hairline_crack_is_a_gap_on_request(tmp_path):
    tile("A"), tile("B", 1.002)
    assert flag(tmp_path)["findings"] == []
    bpy.context.scene.spirit_level.find_gaps = True
    assert flag(tmp_path)["findings"][0]["width"] == pytest.approx(0.002, abs=1e-6)


def test_silenced_pairs_stay_silent_after_renaming_and_reload(tmp_path):
    settings = configure(bpy.context.scene.spirit_level, ignore_same_body=True, ignore_apart=True)
    bpy.ops.spirit_level.add_layer(name="Trigger")
    settings.layers[0].may_overlap[0] = True
    tile("Floor"), tile("Upstairs", location=(0, 0, 3))
    tile("Trigger", 0.2).spirit_level.layer = "Trigger"
    tile("Wheel", 0.2, parent=tile("Cart", 5))
    tile("Rug", 10), tile("Mat", 10.2), tile("Real", 20), tile("Fault", 20.2)
    assert len(found(tmp_path)) == 2
    bpy.ops.spirit_level.accept_pair(first="Rug", second="Mat")
    bpy.data.objects["Rug"].name, settings.layers[0].name = "Carpet", "Zone"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "quiet.blend"))
    bpy.ops.wm.revert_mainfile()
    assert found(tmp_path) == [("Fault", "Real")]
    bpy.ops.spirit_level.remove_layer()
    bpy.ops.spirit_level.remove_accepted_pair()
    assert len(found(tmp_path)) == 3


def test_the_list_is_deepest_first_filters_and_selects(tmp_path):
    tile("A"), tile("B", 0.9), tile("C", 5), tile("D", 5.2), tile("Flipped", 9, scale=(-1, 1, 1))
    flag(tmp_path)
    lists = bpy.context.window_manager.spirit_level
    assert [row[0].objects for row in latest.listed] == [("C", "D"), ("A", "B"), ("Flipped",)]
    lists.active_finding = 1
    assert {obj.name for obj in bpy.context.selected_objects} == {"A", "B"}
    bpy.ops.spirit_level.accept_pair()
    lists.code = "OVERLAP"
    assert [row[0].objects for row in latest.listed] == [("C", "D")]


def test_separate_takes_the_shortest_move_and_names_the_stuck(tmp_path):
    tile("Wall"), tile("Corner", 1, 1), tile("Post", 10)
    crate = tile("Crate", 0.4, 0.1, size=0.5, parent=add("Parent", scale=(2, 2, 2)))
    select(crate, tile("Bolted", 10.2, lock_location=[True] * 3))
    bpy.ops.spirit_level.separate()
    assert crate.matrix_world.translation[:] == pytest.approx((1, 0, 0), abs=1e-6)
    assert "locked" in notes()["Bolted"]
    assert found(tmp_path) == [("Bolted", "Post")]


def test_separate_clears_a_real_level(tmp_path):
    build_level(data_json("levels/silly_sam_cliff.json")["colliders"], "XZ")
    bpy.context.scene.spirit_level.plane = "XZ"
    assert found(tmp_path)
    bpy.ops.spirit_level.separate()
    assert (found(tmp_path), notes()) == ([], {})
