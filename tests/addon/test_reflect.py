import math

import bpy
import numpy as np
import pytest
from exactness import open_and_select_all
from modifier_cases import ALL_CASES
from numpy.testing import assert_allclose
from scenes import (
    MIRROR,
    OBLIQUE,
    add,
    block,
    collection,
    configure,
    constraint,
    cube,
    everything,
    faults_of,
    modifier,
    notes,
    reflect,
    reflect_faults,
    select,
    world,
)
from shared_data import data_path
from world_geometry import fault, snapshot

from spirit_level.core import reflect_pose


def test_a_mirrored_prop_faces_outward_with_unit_scale():
    prop = block("Prop", location=(3, 1, 0))
    assert reflect_faults(prop, plane={"normal": (1, 1, 0), "point": (1, 0, 0)}) == {}
    assert_allclose(prop.location, (0, -2, 0), atol=1e-6)
    assert prop.scale[:] == (1, 1, 1)


def test_across_x_the_channels_only_change_sign():
    obj = cube(rotation_euler=(0.25, 0.5, 7))
    select(obj)
    bpy.ops.spirit_level.reflect()
    assert (obj.location[:], obj.rotation_euler[:]) == ((-3, 1, -2), (0.25, -0.5, -7))


def test_uvs_and_attributes_stay_with_their_corners():
    def per_corner(mesh):
        uvs, tags = mesh.uv_layers[0].data, mesh.attributes["tag"].data
        return {
            (face.index, mesh.loops[i].vertex_index): (uvs[i].uv[:], tags[i].value)
            for face in mesh.polygons
            for i in face.loop_indices
        }

    obj = cube()
    obj.data.uv_layers.new().data.foreach_set("uv", np.arange(48.0))
    obj.data.attributes.new("tag", "INT", "CORNER").data.foreach_set("value", range(24))
    before = per_corner(obj.data)
    reflect(obj)
    assert per_corner(obj.data) == before


def test_grease_pencil_points_are_mirrored():
    def points():
        frame = pencil.data.layers[-1].frames[0]
        strokes = frame.drawing.strokes if hasattr(frame, "drawing") else frame.strokes
        local = [getattr(p, "position", None) or p.co for stroke in strokes for p in stroke.points]
        return np.c_[local, np.ones(len(local))] @ world(pencil).T

    (bpy.ops.object.grease_pencil_add if bpy.app.version >= (4, 3) else bpy.ops.object.gpencil_add)(
        type="STROKE"
    )
    pencil = configure(bpy.context.object, location=(1, 2, 3), rotation_euler=(0.3, 0.2, 0.1))
    before = points()
    reflect(pencil)
    assert_allclose(points(), before @ MIRROR.T, atol=1e-5)
    assert (min(pencil.scale) > 0, notes()) == (True, {})


@pytest.mark.parametrize("how", ["eye", "monitor", "excluded"])
def test_hidden_descendants_follow(how):
    parent, attic = cube("Parent"), collection("Attic")
    child = cube(parent=parent, into=attic)
    modifier(child, "DISPLACE", texture=bpy.data.textures.new("Clouds", "CLOUDS"))

    def hide(state):
        if how == "eye":
            child.hide_set(state)
        child.hide_viewport = state and how == "monitor"
        bpy.context.view_layer.layer_collection.children[0].exclude = state and how == "excluded"

    def edit():
        hide(True)
        result = reflect(parent)
        hide(False)
        return result

    assert faults_of(edit, {"Parent", "Cube"}, MIRROR) == {}


@pytest.mark.parametrize(
    "name", ["child_of_a_stretched_parent", "stretched_parent_and_turned_child"]
)
def test_no_local_matrix_gains_shear(name):
    reflect(*ALL_CASES[name]())
    for obj in bpy.data.objects:
        axes = np.array(obj.matrix_local.to_3x3().normalized())
        assert_allclose(axes.T @ axes, np.eye(3), atol=1e-5)


@pytest.mark.parametrize(
    "name",
    [
        "parent_and_child",
        "parent_with_a_parent_inverse_child",
        "child_of_a_stretched_parent",
        "keys_on_a_child",
        "rig_posed_with_a_prop_on_a_bone",
        "already_mirrored",
    ],
)
def test_pose_mirrors_place_and_aim_and_leaves_data_alone(name):
    chosen = ALL_CASES[name]()
    family = {obj for root in chosen for obj in (root, *root.children_recursive)}
    bpy.context.scene.frame_set(7)
    before = {obj: (world(obj), obj.data) for obj in family}
    reflect(*chosen, handedness="POSE")
    bpy.context.scene.frame_set(7)
    for obj, (matrix, data) in before.items():
        assert_allclose(world(obj), reflect_pose(matrix, **OBLIQUE), atol=2e-5)
        assert (obj.data, min(obj.scale) > 0) == (data, True)


def test_scale_uses_one_negative_axis():
    obj = block("Block")
    reflect(obj, normal=(0, 1, 0), handedness="SCALE")
    assert (obj.scale[:], obj.rotation_euler[:]) == ((1, -1, 1), (0, 0, 0))


@pytest.mark.parametrize("handedness", ["BAKE", "SCALE"])
def test_parent_space_mirrors_within_the_parent(handedness):
    child = cube(parent=cube("Parent"))
    frame = world(child.parent)
    mirror = frame @ MIRROR @ np.linalg.inv(frame)
    assert (
        faults_of(
            lambda: reflect(child, space="PARENT", handedness=handedness),
            {"Cube"},
            mirror,
            allow_negative=handedness == "SCALE",
        )
        == {}
    )


def test_duplicate_makes_the_other_half():
    wing = collection("Wing")
    door = cube("Door.L", into=wing)
    hinge, collider = (
        add("Hinge_left", into=wing, parent=door),
        cube("UCX_Door.L_00", into=wing, parent=door),
    )
    modifier(door, "MIRROR", mirror_object=hinge)
    constraint(collider, "COPY_LOCATION", target=hinge)
    collider.spirit_level.shape = "HULL"
    select(door)
    bpy.ops.spirit_level.accept_pair(first=door.name, second=collider.name)
    reflect(door, duplicate=True)
    door, hinge, collider = (
        wing.objects[name] for name in ("Door.R", "Hinge_right", "UCX_Door.R_00")
    )
    assert hinge.parent == collider.parent == door == bpy.context.object
    assert door.modifiers[0].mirror_object == collider.constraints[0].target == hinge
    assert collider.spirit_level.shape == "HULL"
    assert bpy.context.scene.spirit_level.accepted[1].second == collider


def test_presets_and_arguments_left_out_take_the_panel():
    obj, settings = block("Block", location=(1, 2, 3)), bpy.context.scene.spirit_level
    guide = block("Guide", location=(0, 5, 0), rotation_euler=(0, 0, math.pi / 2))
    guide.data.polygons.active = 5
    guide.data.polygons[5].select = True
    bpy.context.scene.cursor.location = (0, 0, 4)
    select(obj)
    bpy.context.view_layer.objects.active = guide
    for panel, arguments, expected in (
        ({"mirror_plane": "WORLD_Y"}, {}, (1, -2, 3)),
        ({"mirror_plane": "WORLD_Y"}, {"point": (0, 1, 0)}, (1, 0, 3)),
        ({"mirror_plane": "CURSOR", "mirror_axis": "Z"}, {}, (1, 2, 5)),
        ({"mirror_plane": "OBJECT", "mirror_axis": "X"}, {}, (1, 8, 3)),
        ({"mirror_plane": "FACE"}, {}, (1, 2, -2)),
        ({"mirror_plane": "CUSTOM", "normal": (1, 0, 0), "point": (2, 0, 0)}, {}, (3, 2, 3)),
    ):
        obj.location = (1, 2, 3)
        configure(settings, **panel)
        bpy.ops.spirit_level.reflect(**arguments)
        assert_allclose(obj.location, expected, atol=1e-5)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"normal": (0, 0, 0)}, "zero"),
        ({"normal": (math.nan, 0, 1)}, "NaN"),
        ({"normal": (math.inf, 0, 1)}, "infinity"),
        ({"mirror_plane": "VIEW"}, "viewport"),
    ],
)
def test_a_bad_plane_is_refused_with_nothing_changed(options, cause):
    select(obj := cube())
    state = everything()
    with pytest.raises(RuntimeError, match=cause):
        reflect(obj, **options)
    assert everything() == state


def test_edit_mode_and_an_empty_selection_are_refused():
    obj = cube()
    with pytest.raises(RuntimeError, match="Nothing is selected"):
        reflect()
    select(obj)
    bpy.ops.object.mode_set(mode="EDIT")
    with pytest.raises(RuntimeError, match="Edit Mode"):
        bpy.ops.spirit_level.reflect()


@pytest.mark.parametrize(
    "name", ["rig_with_an_action", "collection_instances", "boolean_alone", "textured_displace"]
)
def test_one_undo_restores_everything(name):
    select(*ALL_CASES[name]())
    bpy.context.scene.frame_set(1)
    bpy.ops.ed.undo_push()
    state = everything()
    bpy.ops.spirit_level.reflect("EXEC_DEFAULT", True, **OBLIQUE)
    assert everything() != state
    bpy.ops.ed.undo()
    assert everything() == state


@pytest.mark.parametrize(
    "scene",
    ["NegativeScaleTest.glb", "OrientationTest.glb", "RiggedFigure.glb", "scifi_level.blend"],
)
def test_the_mirror_image_survives_gltf(scene, tmp_path):
    open_and_select_all(data_path(f"scenes/{scene}"))
    before = {name: seen for name, seen in snapshot().items() if len(seen.points)}
    bpy.ops.spirit_level.reflect(**OBLIQUE)
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "mirrored.glb"), export_apply=True)
    open_and_select_all(tmp_path / "mirrored.glb")
    after = snapshot()
    if "Rigged" in scene:
        del before["Icosphere"]  # The importer adds it, to draw bones with.
    faults = {
        name: fault(seen, after[name], MIRROR, any_split=True) for name, seen in before.items()
    }
    assert {name: problem for name, problem in faults.items() if problem} == {}


@pytest.mark.parametrize("name", ["UCX_Crate_01", "Crate-colonly"])
@pytest.mark.parametrize("duplicate", [False, True])
def test_a_collider_that_only_its_name_ties_to_a_prop_goes_along(name, duplicate):
    crate, piece = (cube(label, location=(-6, 1, 0)) for label in ("Crate", name))
    cube("Tag", parent=piece)
    others = [cube(f"{label}.007", location=(-9, 1, 0)) for label in ("Crate", name)]
    reflect(crate, normal=(1, 0, 0), point=(0, 0, 0), duplicate=duplicate)
    bpy.context.view_layer.update()
    across = [obj for obj in bpy.data.objects if obj.matrix_world.translation.x > 0]
    assert sorted(obj.name[:3] for obj in across) == sorted(["Cra", name[:3], "Tag"])
    assert [obj.location.x for obj in others] == [-9, -9]
    assert (piece.location.x, len(notes())) == (-6 if duplicate else 6, 1)
