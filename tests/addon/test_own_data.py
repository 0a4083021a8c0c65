"""A source and its mirror image share nothing, and what is derived keeps its name."""

import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scenes import (
    ACROSS_X,
    MIRROR,
    add,
    block,
    collection,
    configure,
    cube,
    instancer,
    mesh_of,
    nodes,
    notes,
    reflect,
    reflect_faults,
    repair_faults,
    select,
)
from world_geometry import fault, mirror_matrix, snapshot

from spirit_level.addon.derived.comparison import Comparer
from spirit_level.addon.derived.fingerprints import Fingerprints
from spirit_level.addon.derived.names import hand_over_names
from spirit_level.addon.mirror.edit import edit_objects
from spirit_level.addon.mirror.request import Goal, Request
from spirit_level.addon.write.journal import transaction
from spirit_level.core.maths.linalg import FLIP_X, diagonal

QUAD = [(1, 0, 0), (3, 0.2, 0), (2.5, 2, 0), (1.2, 1, 0)], [(0, 1, 2, 3)]
TETRAHEDRON = (
    [(0, 0, 0), (2, 0, 0), (0.3, 1, 0), (0.4, 0.2, 3)],
    [(0, 2, 1), (0, 1, 3), (1, 2, 3), (2, 0, 3)],
)
HALF_TURN = diagonal(-1.0, -1.0, 1.0)


def duplicate(obj, **plane):
    reflect(obj, duplicate=True, **plane)
    return bpy.context.object


def image_of(obj, transform=FLIP_X, **options):
    with transaction() as journal:
        request = Request(Goal.BAKE, {obj: transform}, duplicate=True, **options)
        return edit_objects(journal, request).images[obj]


@pytest.mark.parametrize("layers", range(1, 8))
@pytest.mark.parametrize("domain", ["POINT", "CORNER"])
def test_a_small_mesh_with_many_layers_finds_its_way_back(layers, domain):
    mesh = mesh_of(*QUAD)
    mesh.uv_layers.new()
    for index in range(layers):
        mesh.color_attributes.new(f"Paint {index}", "BYTE_COLOR", domain)
    first, _ = cube("First", mesh), cube("Second", mesh)
    assert (reflect_faults(first), reflect_faults(first)) == ({}, {})
    assert list(bpy.data.meshes) == [mesh]


@pytest.mark.parametrize("kind", ["MESH", "CURVES", "POINTCLOUD"])
def test_reading_all_that_data_holds_moves_none_of_its_layers(kind):
    select(cube(mesh=mesh_of(*QUAD)))
    if kind == "CURVES":
        bpy.ops.object.curves_random_add()
    elif kind == "POINTCLOUD":
        if bpy.app.version < (4, 5):
            pytest.skip("Blender 4.2 cannot convert to a point cloud")
        bpy.ops.object.convert(target=kind)
    data = bpy.context.object.data
    twin = data.copy()

    def layers():
        return [(layer.name, layer.as_pointer()) for layer in data.attributes]

    before = layers()
    with transaction() as journal:
        assert Comparer(journal, lambda *_: False).match(data, twin)
    assert Fingerprints(lambda _: None).of_pointer(data)
    assert layers() == before


def test_a_modifier_that_was_put_back_takes_its_earlier_settings_back_too():
    obj = cube()
    nodes(obj, "GeometryNodeTransform")[0].inputs["Translation"].default_value = (1, 0, 0)
    reflect(obj)
    with transaction() as journal:
        start = journal.mark()
        journal.set(obj.modifiers[-1], "use_pin_to_last", True)
        edit_objects(journal, Request(Goal.BAKE, {obj: FLIP_X}))
        assert len(obj.modifiers) == 1
        journal.roll_back(start)
    assert [item.use_pin_to_last for item in obj.modifiers] == [False] * 3


def test_linked_tetrahedra_share_again_after_saving(tmp_path):
    reflect(cube("Second", cube("First", mesh_of(*TETRAHEDRON)).data))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "day.blend"))
    bpy.ops.wm.revert_mainfile()
    reflect(bpy.data.objects["Second"])
    assert len(bpy.data.meshes) == 1


def test_linked_duplicates_added_one_by_one_share_one_mirrored_mesh():
    half, mesh = collection("Half"), mesh_of(*QUAD)
    for index in range(4):
        select(cube(f"Quad{index}", mesh, into=half, location=(3, 4 * index, 0)))
        bpy.ops.spirit_level.symmetrize(collection="Half")
    assert (len(bpy.data.objects), len(bpy.data.meshes)) == (8, 2)


@pytest.mark.parametrize(
    "build",
    [
        lambda: block("Box"),
        lambda: cube(scale=(-1, 1, 1)),
        lambda: add("Point", mesh_of([(0, 0, 0)])),
        lambda: add("Lamp", bpy.data.lights.new("Lamp", "POINT")),
        lambda: add("Camera", bpy.data.cameras.new("Camera")),
        lambda: add("Speaker", bpy.data.speakers.new("Speaker")),
        lambda: add("Text", bpy.data.curves.new("Text", "FONT")),
        lambda: add("Curve", bpy.data.curves.new("Curve", "CURVE")),
    ],
)
@pytest.mark.parametrize("in_prefab", [False, True])
def test_a_mirror_image_has_its_own_data_whatever_is_reflected_later(build, in_prefab):
    def data(obj):
        return (obj.instance_collection.objects[0] if in_prefab else obj).data

    source = build()
    if in_prefab:
        content = collection("Prefab", linked=False)
        content.objects.link(source)
        source = instancer("Holder", content)
    image = duplicate(source)
    assert data(duplicate(source)) == data(image) != data(source)
    for turned in (source, image, source, image):
        reflect(turned)
        assert data(image) != data(source)


def test_a_turned_copy_shares_its_mesh_but_not_its_light():
    box, lamp = cube(), add("Lamp", bpy.data.lights.new("Lamp", "POINT"))
    assert image_of(box, HALF_TURN).data == box.data
    assert len({lamp.data, image_of(lamp, HALF_TURN).data, image_of(lamp).data}) == 3


def test_a_source_does_not_take_the_mesh_that_release_1_1_made_for_its_copy():
    source = cube()
    image = duplicate(source)
    family = source.data.spirit_level_record.split(b'"family": ')[1].split(b",")[0]
    image.data.spirit_level_record = (
        b'{"version": 2, "token": "ab", "family": %s, "role": "copy", "name": "Mesh.001", '
        b'"kept": false, "generation": 0}' % family
    )
    reflect(source)
    assert source.data != image.data


@pytest.mark.parametrize("duplicating", [False, True])
def test_no_reflect_in_the_source_takes_the_mesh_of_a_copy(duplicating):
    half = collection("Half")
    select(source := cube(into=half))
    bpy.ops.spirit_level.symmetrize(collection="Half")
    (copy,) = set(bpy.data.objects) - {source}
    reflect(source, duplicate=duplicating)
    assert copy.data.users == 1
    source.data.vertices[0].co.z -= 1
    bpy.ops.spirit_level.symmetrize(collection="Half")
    seen = snapshot()
    assert fault(seen[source.name], seen[copy.name], mirror_matrix(**ACROSS_X)) == ""


def test_a_symmetric_copy_shares_no_mesh_with_the_part_of_a_prefab():
    half, content = collection("Half"), collection("Prefab", linked=False)
    loose = cube("Loose", cube("Part", into=content).data, into=half)
    select(instancer("Holder", content, into=half, location=(9, 0, 0)))
    for _ in range(2):
        bpy.ops.spirit_level.symmetrize(collection="Half")
        meshes = {bpy.data.objects[name].data for name in ("Loose", "Loose.001", "Part.001")}
        assert len(meshes) == len(bpy.data.meshes) == 3
        loose.data.vertices[0].co.z -= 1


def test_a_long_name_keeps_its_marker():
    source = cube()
    source.data.name = "W" * (bpy.types.ID.bl_rna.properties["name"].length_max - 5) + "-col"
    assert duplicate(source).data.name.endswith("-col.001")


def test_a_prefab_made_anew_hands_its_names_to_the_same_parts():
    content = collection("Prefab", linked=False)
    rocks = [cube("Rock", into=content, location=(0, y, 0)) for y in range(3)]
    holder = instancer("Holder", content)

    def names(prefab):
        return prefab.name, {o.location.y: (o.name, o.data.name) for o in prefab.objects}

    old = image_of(holder).instance_collection
    name, parts = names(old)
    bpy.data.objects.remove(rocks[0])
    rocks[2].data.vertices[0].co.z -= 1
    new = image_of(holder).instance_collection
    gone = {old, *old.objects, *(o.data for o in old.objects)} - {o.data for o in new.objects}
    with transaction() as journal:
        hand_over_names(journal, {old: new}, gone)
    assert names(new) == (name, {y: parts[y] for y in (1, 2)})


@pytest.mark.parametrize("transform", [FLIP_X, HALF_TURN])
def test_a_prefab_is_dressed_for_the_other_team_at_any_depth(transform):
    red, blue = (bpy.data.materials.new(name) for name in ("Red", "Blue"))
    base, tower, red_gate, blue_gate = (
        collection(name, linked=False) for name in ("Base", "Tower", "Gate_Red", "Gate_Blue")
    )
    cube("Flag", into=tower).data.materials.append(red)
    add("Sun", bpy.data.lights.new("Sun", "SUN"), tower)
    cube("Red door", into=red_gate), cube("Blue door", into=blue_gate)
    instancer("Tower", tower, into=base), instancer("Gate", red_gate, into=base)
    swaps = {red: blue, red_gate: blue_gate}
    holder = instancer("Base", base)
    image = image_of(
        holder,
        transform,
        counterpart=lambda block: swaps.get(block, block),
        leaves_out=lambda part: part.type == "LIGHT",
    )

    def shown(obj):
        return {
            (i.object.name.split(".")[0], *(s.material.name for s in i.object.material_slots))
            for i in bpy.context.evaluated_depsgraph_get().object_instances
            if i.is_instance and i.parent.original == obj and i.object.data
        }

    assert shown(image) == {("Flag", "Blue"), ("Blue door",)}
    assert shown(holder) == {("Flag", "Red"), ("Red door",), ("Sun",)}


def is_only_turned(before, after):
    """Whether one set of points is the other, moved without a mirror."""
    fit, residue, *_ = np.linalg.lstsq(np.c_[before, np.ones(len(before))], after, rcond=None)
    return np.linalg.det(fit[:3]) > 0 and residue.max() < 1e-6


@pytest.mark.parametrize("align", ["LEFT", "CENTER", "RIGHT", "JUSTIFY"])
@pytest.mark.parametrize("width", [0, 9])
def test_text_stays_readable_and_on_its_board(align, width):
    data = configure(bpy.data.curves.new("Text", "FONT"), body="FLAG", extrude=0.1, align_x=align)
    data.offset_x, data.text_boxes[0].x, data.text_boxes[0].width = 0.5, 0.7, width
    text = add("Text", data, location=(3, 1, 2), rotation_euler=(1.57, 0, 0))
    image = duplicate(text, **ACROSS_X)
    before, after = (snapshot()[obj.name].points for obj in (text, image))
    assert is_only_turned(before, after)
    assert (image.location[:], list(image.modifiers), notes()) == ((-3, 1, 2), [], {})
    if (align, width) != ("JUSTIFY", 9):
        assert_allclose(after[:, 0].max(), -before[:, 0].min(), atol=0.15)


def test_repair_leaves_mirrored_text_looking_as_it_did():
    content = collection("Prefab", linked=False)
    add("Inside", configure(bpy.data.curves.new("Text", "FONT"), body="FLAG"), content)
    assert repair_faults(instancer("Holder", content, scale=(-1, 1, 1))) == {}


@pytest.mark.parametrize("turn", [(0, 0, 0), (0, 0, 1.5708), (0, 1.5708, 0), (0, 0, 0.7)])
@pytest.mark.parametrize("applied", [False, True])
def test_a_sign_covers_the_mirrored_place_and_reads_as_before(turn, applied):
    sign = block("Sign", location=(4, 1, 2), rotation_euler=turn)
    for vertex in sign.data.vertices:
        vertex.co = 3 * vertex.co.x + 1, 0.1 * vertex.co.y, vertex.co.z
    cube("Post", parent=sign)
    select(sign)
    if applied:
        bpy.ops.object.transform_apply()
    sign.spirit_level.keep_readable = True
    before = snapshot()
    reflect(sign, **ACROSS_X)
    after, mirror = snapshot(), mirror_matrix(**ACROSS_X)
    was, now = before["Sign"].points, after["Sign"].points
    assert is_only_turned(was, now)
    assert_allclose(np.sort(now, 0), np.sort(was @ mirror[:3, :3], 0), atol=1e-4)
    assert_allclose(now[:, 2], was[:, 2], atol=1e-4)
    assert fault(before["Post"], after["Post"], mirror) == ""


def test_text_in_a_prefab_is_placed():
    content = collection("Prefab", linked=False)
    add("Inside", configure(bpy.data.curves.new("Text", "FONT"), body="F", extrude=0.1), content)
    holder = instancer("Holder", content, location=(1, 2, 3))
    before = snapshot()["Holder"].points
    reflect(holder)
    assert is_only_turned(before, snapshot()["Holder"].points)
    assert_allclose(holder.location, (MIRROR @ (1, 2, 3, 1))[:3], atol=1e-5)
