"""A copy has data of its own, which follows its source's a property at a time."""

import bpy
import numpy as np
import pytest
from scenes import add, block, collection, configure, cube, modifier, nodes, notes, select, world
from symmetric_cases import half, named, resolve
from symmetric_levels import MIRROR, asymmetry, symmetrize

HALF_TURN = {"symmetry": "ROTATION", "count": 2}


@pytest.fixture(autouse=True)
def source(empty_file):
    return collection("Half")


def lamp():
    return add("Red_Lamp", bpy.data.lights.new("Lamp", "SPOT"), half(), location=(-3, 0, 2))


@pytest.mark.parametrize("options", [MIRROR, HALF_TURN])
@pytest.mark.parametrize("made_single", [False, True])
def test_a_tint_stays_on_the_copy_while_the_power_follows(options, made_single):
    red = lamp()
    symmetrize(**options)
    blue = named("Blue_Lamp")
    if made_single:
        blue.data = blue.data.copy()
    blue.data.color, name = (0, 0, 1), blue.data.name
    assert red.data.color[:] == (1, 1, 1)
    for power in (50, 70):
        red.data.energy = power
        symmetrize()
        assert (blue.data.color[:], blue.data.energy, blue.data.name) == ((0, 0, 1), power, name)
        assert not notes()
    red.data.color = (1, 0, 0)
    symmetrize()
    assert "color" in notes()["Blue_Lamp"]
    resolve("RESET", blue)
    assert (blue.data.color[:], blue.data.name) == ((1, 0, 0), name)


def test_a_tinted_copy_follows_a_change_of_the_lights_type():
    red = lamp()
    symmetrize()
    named("Blue_Lamp").data.color = (0, 0, 1)
    red.data.type = "AREA"
    red.data.size = 3
    symmetrize()
    blue = named("Blue_Lamp").data
    assert (blue.type, blue.size, blue.color[:], notes()) == ("AREA", 3, (0, 0, 1), {})


def test_text_reads_forwards_and_is_retyped_on_one_side():
    text = configure(bpy.data.curves.new("Text", "FONT"), body="FFL")
    label = add("Label", text, half(), location=(-6, 0, 0))
    symmetrize()
    copy = named("Label.001")
    assert np.allclose(world(copy)[:3, :3], np.eye(3), atol=1e-6)
    assert not copy.modifiers
    copy.data.body = "BLUE"
    label.data.extrude = 0.25
    symmetrize()
    assert (label.data.body, copy.data.body, copy.data.extrude) == ("FFL", "BLUE", 0.25)
    assert not notes()


def test_a_sign_is_placed_and_not_flipped():
    sign = cube("Sign", into=half(), location=(-6, 0, 0))
    symmetrize()
    sign.spirit_level.keep_readable = True
    for _ in range(2):
        sign.location.y += 1
        symmetrize()
    copy = named("Sign.001")
    assert [v.co for v in copy.data.vertices] == [v.co for v in sign.data.vertices]
    assert (copy.data != sign.data, copy.location.x > 0, notes()) == (True, True, {})


def test_repainting_or_pulling_the_copy_of_a_box_changes_only_that():
    box = block("Box", into=half(), location=(-4, 0, 0))
    symmetrize()
    copy = named("Box.001")
    copy.data.materials.append(bpy.data.materials.new("Paint"))
    for vertex in copy.data.vertices:
        vertex.co.x += vertex.co.x > 0
    box.location.y = 2
    symmetrize()
    assert (box.dimensions.x, len(box.material_slots)) == (1, 0)
    assert (copy.location[:], max(v.co.x for v in copy.data.vertices)) == ((4, 2, 0), 1.5)
    assert (copy.active_material.name, notes()) == ("Paint", {})


def test_an_arrow_painted_on_a_plane_points_the_other_way():
    bpy.ops.mesh.primitive_plane_add(location=(-4, 0, 0))
    half().objects.link(plane := bpy.context.object)
    symmetrize()

    def painted(obj):
        corners = zip(obj.data.loops, obj.data.uv_layers[0].uv, strict=True)
        places = [obj.matrix_world @ vertex.co for vertex in obj.data.vertices]
        return {uv.vector[:]: places[loop.vertex_index][:2] for loop, uv in corners}

    assert painted(named("Plane.001")) == {uv: (-x, y) for uv, (x, y) in painted(plane).items()}


def test_paint_on_some_faces_of_a_copy_stays_until_the_source_gets_other_faces():
    crate = cube("Crate", into=half())
    symmetrize()
    copy = named("Crate.001")
    for name in ("Oak", "Moss"):
        copy.data.materials.append(bpy.data.materials.new(name))
    copy.data.polygons[2].material_index = 1
    crate.data.vertices[0].co.z += 0.3
    symmetrize()
    assert [face.material_index for face in copy.data.polygons] == [0, 0, 1, 0, 0, 0]
    assert (copy.data.materials.keys(), notes()) == (["Oak", "Moss"], {})
    assert (asymmetry(**MIRROR) < 1e-3, len(bpy.data.meshes)) == (True, 2)
    select(crate)
    bpy.ops.object.modifier_apply(modifier=modifier(crate, "TRIANGULATE").name)
    symmetrize()
    assert (len(copy.data.polygons), "mesh" in notes()["Crate.001"]) == (6, True)


def test_linked_duplicates_share_one_mirrored_mesh_until_their_sources_part():
    crate = cube("Crate", into=half())
    twin = None
    for name in ("B", "C", "D"):
        symmetrize()
        twin = cube(name, crate.data, into=half(), location=(-4, ord(name), 0))
    symmetrize()
    assert len(bpy.data.meshes) == 2
    twin.data = twin.data.copy()
    symmetrize()
    assert (named("D.001").data.users, named("B.001").data.users) == (1, 3)


@pytest.mark.parametrize("options", [MIRROR, {"count": 4}])
def test_a_mark_in_the_name_of_a_mesh_follows_and_so_do_later_edits(options):
    wall = cube("Wall", into=half(), location=(-5, -5, 0))
    wall.data.name = "Wall"
    symmetrize(**options)
    wall.data.name = "Wall-col"
    symmetrize()
    names = {obj.name: obj.data.name for obj in bpy.data.objects}
    assert all(name.startswith("Wall-col") for name in names.values())
    wall.data.vertices[0].co.z += 0.3
    symmetrize()
    assert asymmetry(**(MIRROR | options)) < 1e-3
    assert ({obj.name: obj.data.name for obj in bpy.data.objects}, notes()) == (names, {})


def test_a_source_that_was_reflected_and_edited_gets_its_image():
    select(crate := cube("Crate", into=half(), location=(-4, 0, 0)))
    symmetrize()
    bpy.ops.spirit_level.reflect(normal=(1, 0, 0), point=(-5, 0, 0))
    crate.data.vertices[0].co.x += 1.2
    symmetrize()
    assert named("Crate.001").data != crate.data
    assert (asymmetry(**MIRROR) < 1e-3, notes()) == (True, {})


def test_what_collection_info_gathers_in_relative_space_has_its_image():
    cube("Rock", into=(rocks := collection("Rocks", linked=False)), location=(-7, 3, 0))
    field = cube("Field", into=half(), location=(-4, 0, 0))
    (join,) = nodes(field, "GeometryNodeJoinGeometry")
    info = configure(
        join.id_data.nodes.new("GeometryNodeCollectionInfo"), transform_space="RELATIVE"
    )
    info.inputs["Collection"].default_value = rocks
    join.id_data.links.new(info.outputs[0], join.inputs[0])
    for _ in range(2):
        symmetrize()
        assert (asymmetry(**MIRROR) < 1e-3, notes(warnings_only=True)) == (True, {})
        named("Rock").location.z += 1


def test_a_modifier_that_shows_only_in_renders_has_its_image_there():
    crate = cube("Crate", into=half(), location=(-4, 0, 0))
    clouds = bpy.data.textures.new("Clouds", "CLOUDS")
    modifier(crate, "DISPLACE", texture=clouds, show_viewport=False)
    symmetrize()
    assert asymmetry(**MIRROR) < 1e-3
    for obj in bpy.context.scene.objects:
        for item in obj.modifiers:
            item.show_viewport = item.show_render
    assert asymmetry(**MIRROR) < 1e-3
