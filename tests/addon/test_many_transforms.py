"""Copy and Paste of many objects by name, and layouts that come back from an engine."""

import json
from types import SimpleNamespace

import bpy
import numpy as np
import pytest
from gltf_reference import TO_GLTF
from numpy.testing import assert_allclose
from reflect_cases import OTHER
from scenes import (
    POSE,
    add,
    block,
    collection,
    configure,
    cube,
    everything,
    instancer,
    notes,
    parent_keeping_place,
    select,
    world,
)
from shared_data import data_path

from spirit_level.addon.operators import copy_paste

UPRIGHT = "1, 0, 0, 0, 1, 0, 0, 0, 1"


def at(x, y, z):
    return f"transform = Transform3D({UPRIGHT}, {x}, {y}, {z})"


def scene_text(*nodes):
    """A node is the inside of its header, and its properties."""
    sections = ("\n".join((f"[node {header}]", *properties)) for header, *properties in nodes)
    return "[gd_scene format=3]\n\n" + "\n\n".join(sections) + "\n"


def child(name, parent=".", *properties, kind='type="Node3D"'):
    return f'name="{name}" {kind} parent="{parent}"', *properties


LEVEL = ('name="Level" type="Node3D"',)


def paste(text, *objects):
    bpy.context.view_layer.update()
    for obj in bpy.context.scene.objects:
        obj.select_set(obj in objects)
    return bpy.ops.spirit_level.apply_trs(text=text)


def places():
    return {o.name: tuple(world(o)[:3, 3].round(4)) for o in bpy.context.scene.objects}


def family():
    parent = cube("Cart", **(OTHER | {"scale": (2, 2, 2)}))
    wheel = parent_keeping_place(cube("Wheel.L", **(POSE | {"scale": (1, -2, 3)})), parent)
    eye = add("Eye", bpy.data.cameras.new("Eye"), parent=parent, rotation_euler=(1, 2, 3))
    return parent, wheel, eye, cube("Cube.004", **POSE)


def scatter(objects):
    before = [world(obj) for obj in objects]
    for number, obj in enumerate(objects):
        obj.location, obj.rotation_euler, obj.scale = (9, number, 9), (0, 1, number), (3, 3, 3)
    return before


@pytest.fixture
def clipboard(monkeypatch):
    """Blender has none in the background."""
    holder = SimpleNamespace(clipboard="")
    monkeypatch.setattr(copy_paste, "window_manager", lambda: holder)
    return holder


@pytest.mark.parametrize("space", ["WORLD", "LOCAL"])
@pytest.mark.parametrize("convention", ["BLENDER", "UNITY", "GODOT", "UNREAL", "GLTF", "THREEJS"])
def test_copy_takes_all_that_are_selected_and_paste_puts_each_back(clipboard, convention, space):
    select(*(objects := family()))
    bpy.ops.spirit_level.extract_trs(convention=convention, space=space)
    before = scatter(objects)
    assert bpy.ops.spirit_level.apply_trs() == {"FINISHED"}
    assert_allclose([world(obj) for obj in objects], before, atol=1e-4)
    assert notes() == {}


def test_one_object_is_copied_as_the_engines_own_text(clipboard):
    select(cube(location=(1, 2, 3)))
    bpy.ops.spirit_level.extract_trs(convention="GODOT")
    assert clipboard.clipboard.startswith("Transform3D(")


def test_paste_keeps_to_the_selection_and_names_what_it_lacks(clipboard):
    first, second, stranger = (cube(name, location=(1, 2, 3)) for name in ("asset", "nodes", "C"))
    select(first, second)
    bpy.ops.spirit_level.extract_trs()
    first.location = second.location = stranger.location = 0, 0, 0
    paste(clipboard.clipboard, first, stranger)
    assert places() == {"asset": (1, 2, 3), "nodes": (0, 0, 0), "C": (0, 0, 0)}
    assert list(notes()) == ["C"]


@pytest.mark.parametrize("form", ["GLB", "GLTF_SEPARATE"])
def test_an_exported_gltf_puts_everything_back(form, tmp_path):
    objects = [*family(), add("Lamp", bpy.data.lights.new("Lamp", "SPOT"), **OTHER)]
    objects[-1].scale = 1, 1, 1
    path = tmp_path / ("level.glb" if form == "GLB" else "level.gltf")
    options = {"export_format": form, "export_cameras": True, "export_lights": True}
    bpy.ops.export_scene.gltf(filepath=str(path), **options)
    before = scatter(objects)
    bpy.ops.object.select_all(action="DESELECT")
    bpy.ops.spirit_level.apply_trs(filepath=str(path))
    assert_allclose([world(obj) for obj in objects], before, atol=1e-4)
    assert notes() == {}


@pytest.mark.parametrize("name", ["scenes/NegativeScaleTest.glb", "scenes/RiggedFigure.glb"])
def test_a_real_file_puts_its_imported_objects_back(name):
    bpy.ops.import_scene.gltf(filepath=str(data_path(name)), disable_bone_shape=True)
    objects = [obj for obj in bpy.context.scene.objects if not obj.modifiers]
    before = scatter(objects)
    bpy.ops.object.select_all(action="DESELECT")
    bpy.ops.spirit_level.apply_trs(filepath=str(data_path(name)))
    assert_allclose([world(obj) for obj in objects], before, atol=1e-4)
    assert notes() == {}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_godot_scene_is_read_through_its_hierarchy(encoding, tmp_path):
    crate = cube("Cube.004")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"))
    text = scene_text(
        LEVEL,
        child("Props", ".", "transform = Transform3D(0, 0, 2, 0, 2, 0, -2, 0, 0, 10, 0, 0)"),
        child("Cube_004", "Props", at(1, 2, 3), kind='instance=ExtResource("1")'),
        child("Score", ".", "position = Vector2(4, 4)", kind='type="Sprite2D"'),
    )
    (tmp_path / "level.tscn").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    bpy.ops.spirit_level.apply_trs(filepath="//level.tscn")
    in_godot = np.array([[0, 0, 2, 16], [0, 2, 0, 4], [-2, 0, 0, -2], [0, 0, 0, 1]])
    assert_allclose(world(crate), TO_GLTF.T @ in_godot @ TO_GLTF, atol=1e-5)
    assert list(notes()) == ["Props"]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("Cube.004", "Cube_004"),
        ("Cube.004", "Cube004"),
        ("Wall-col", "Wall"),
        ("Wall-convcolonly.001", "Wall_001"),
        ("Old Gate.L", "Old_GateL"),
        ("Tür: 2", "Tür_ 2"),
        ("Rock (big)", "Rock__big_"),
    ],
)
def test_names_are_matched_as_engines_change_them(ours, theirs):
    cube(ours)
    paste(
        json.dumps(
            {"asset": {"version": "2.0"}, "nodes": [{"name": theirs, "translation": [1, 2, 3]}]}
        )
    )
    assert (places(), notes()) == ({ours: (1, -3, 2)}, {})


def test_what_did_not_match_is_listed_and_nothing_is_guessed():
    for name in ("Cube.001", "Cube_001", "A.b", "A:b", "Twin", "Extra"):
        add(name)
    nodes = [child(name, ".", at(1, 0, 0)) for name in ("Cube_001", "A_b", "Spawn")]
    paste(scene_text(LEVEL, *nodes, child("Twin", "A_b"), child("Twin", "Spawn")))
    assert {name for name, place in places().items() if any(place)} == {"Cube_001"}
    assert set(notes(warnings_only=True)) == {"A.b", "A:b", "Twin", "Spawn"}
    assert set(notes()) - set(notes(warnings_only=True)) == {"Cube.001", "Extra"}


def test_defaults_plain_nodes_and_top_level_restart_as_in_godot():
    for name in ("Plain", "Loose", "Top", "Parts"):
        cube(name, location=(7, 7, 7))
    text = scene_text(
        (*LEVEL, at(1, 0, 0)),
        child("Plain"),
        child("Group", kind='type="Node"'),
        child("Loose", "Group", at(0, 1, 0)),
        child("Top", "Plain", "top_level = true", at(0, 2, 0)),
        child("Parts", "Plain", "position = Vector3(0, 3, 0)"),
    )
    paste(text)
    assert places() == {
        "Plain": (1, 0, 0),
        "Loose": (0, 0, 1),
        "Top": (0, 0, 2),
        "Parts": (1, 0, 3),
    }


def test_a_godot_3_scene():
    cube("Cube.004")
    node = child("Cube004", ".", at(1, 2, 3).replace("3D", ""), kind='type="MeshInstance"')
    paste(scene_text(('name="Level" type="Spatial"',), node).replace("format=3", "format=2"))
    assert places() == {"Cube.004": (1, -3, 2)}


@pytest.mark.parametrize("inherited", [True, False])
def test_changes_to_the_exported_scene_keep_their_places_among_the_rest(inherited):
    house = add("House", location=(10, 0, 0))
    cube("Door.001", parent=house)
    cube("Tree", location=(5, 0, 0))
    instance = 'instance=ExtResource("1")'
    above = [LEVEL, child("Town", ".", at(100, 0, 0), kind=instance)]
    prefix = "" if inherited else "Town/"
    door = child("Door_001", f"{prefix}House", at(0, 1, 0), kind="")
    tree = child("Tree", prefix[:-1] or ".", "visible = false", kind="")
    paste(scene_text(*([(f'name="Town" {instance}',)] if inherited else above), door, tree))
    assert places() == {"House": (10, 0, 0), "Door.001": (10, 0, 1), "Tree": (5, 0, 0)}
    assert (notes(warnings_only=True), "Town" in notes()) == ({}, not inherited)


def test_a_node_added_to_another_scenes_instance_goes_where_godot_shows_it():
    cube("Vase")
    table = child("Table", ".", at(4, 0, 0), kind='instance=ExtResource("1")')
    paste(scene_text(LEVEL, table, child("Vase", "Table", at(0, 1, 0))))
    assert places() == {"Vase": (4, 0, 1)}


def test_a_scene_with_one_transform_still_serves_any_object():
    paste(scene_text(LEVEL, child("Spawn", ".", at(1, 2, 3))), cube("Other"))
    assert places() == {"Other": (1, -3, 2)}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.tscn", scene_text(LEVEL, child("Cube", ".", at(1, 2, 3)))[:-9], "line 6"),
        ("a.tscn", scene_text(LEVEL, child("Cube", ".", at(1, 2, "nan"))), '"Cube"'),
        ("a.tscn", scene_text(('name="Menu" type="Control"',)), "no 3D nodes"),
        ("a.scn", "RSRC", "binary form"),
        ("a.glb", "glTF", "cut short"),
    ],
)
def test_a_bad_file_is_named_and_changes_nothing(name, content, cause, tmp_path):
    cube()
    (tmp_path / name).write_text(content)
    before = everything()
    with pytest.raises(RuntimeError, match=f"(?i){name}.*{cause}"):
        bpy.ops.spirit_level.apply_trs(filepath=str(tmp_path / name))
    assert everything() == before


@pytest.mark.parametrize("how", ["excluded", "shown", "unlinked"])
@pytest.mark.parametrize("places_at", [[10], [0], [10, 20]])
@pytest.mark.parametrize("renamed", [False, True])
def test_pasting_an_unchanged_export_moves_no_part_of_a_prefab(how, places_at, renamed, tmp_path):
    inner, outer = (collection(name, how != "unlinked") for name in ("Inner", "Outer"))
    cube("Knob", into=inner, parent=block("Door", into=inner))
    instancer("Doorway", inner, into=outer, location=(0, 3, 0)), block("Wall", into=outer)
    outer.instance_offset = (0, 0, 0) if renamed else (1, 0, 0)
    holders = [instancer("House", outer, location=(x, 0, 0)) for x in places_at]
    if not renamed:
        cube("Chimney", parent=configure(holders[0], rotation_euler=(0, 0, 1)))
    for layer in bpy.context.view_layer.layer_collection.children:
        layer.exclude = how == "excluded"
    bpy.ops.export_scene.gltf(filepath=str(path := tmp_path / "level.glb"))
    before = {obj: np.array(obj.matrix_basis) for obj in bpy.data.objects}
    if renamed:
        holders[-1].name = "Hut"
    elif len(holders) > 1:
        holders[-1].location.y += 5
    select()
    bpy.ops.spirit_level.apply_trs(filepath=str(path))
    for obj, matrix in before.items():
        assert_allclose(obj.matrix_basis, matrix, atol=1e-5, err_msg=obj.name)
    assert renamed or notes(warnings_only=True) == {}


@pytest.mark.parametrize(
    "other", ["{fileID: 5, guid: ab, type: 3}", "{fileID: 4, guid: cd,\n type: 3}"]
)
def test_unity_overrides_of_two_objects_are_refused(other):
    select(obj := cube(location=(1, 2, 3)))
    text = (
        "- target: {fileID: 4, guid: ab, type: 3}\n  propertyPath: m_LocalPosition.x\n  value: 7\n"
        f"- target: {other}\n  propertyPath: %s\n  value: 2\n"
    )
    with pytest.raises(RuntimeError, match="several transforms"):
        bpy.ops.spirit_level.apply_trs(text=text % "m_LocalScale.y")
    assert obj.location[:] == (1, 2, 3)
    bpy.ops.spirit_level.apply_trs(text=text % "m_Name")
    assert obj.location[:] == (-7, 2, 3)
