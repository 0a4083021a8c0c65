"""What differs between the teams, what is the same on every side, and names that stay."""

import bpy
import pytest
from scenes import add, block, collection, cube, flag, instancer, notes, select
from symmetric_cases import half, named, resolve
from symmetric_levels import MIRROR, asymmetry, copies_in, symmetrize

from spirit_level.addon.symmetry.stored.status import outdated_sources
from spirit_level.addon.write.accepted import accept

HALF_TURN = {"symmetry": "ROTATION", "count": 2}


@pytest.fixture(autouse=True)
def source(empty_file):
    return collection("Half")


def parts_of(name):
    return named(name).instance_collection.all_objects


def prefab_with(name, part, material=None):
    prefab = collection(name, linked=False)
    prefab.use_fake_user, made = True, cube(part, into=prefab)
    if material:
        made.data.materials.append(bpy.data.materials.new(material))
    return prefab


@pytest.mark.parametrize("options", [MIRROR, HALF_TURN])
def test_a_prefab_takes_the_other_teams_material_once_there_is_one(options):
    instancer("Banner", prefab_with("Banner", "Cloth", "Red"), into=half(), location=(-9, 0, 0))
    symmetrize(**options)
    bpy.data.materials.new("Blue")
    symmetrize()
    (copy,) = copies_in(half())
    assert [parts_of(n)[0].active_material.name for n in ("Banner", copy.name)] == ["Red", "Blue"]
    assert (asymmetry(**options) < 1e-3, notes()) == (True, {})


@pytest.mark.parametrize("options", [MIRROR, HALF_TURN])
def test_the_other_teams_prefab_stands_on_its_side_and_is_followed(options):
    instancer("Red_Gate", prefab_with("Gate_Red", "Bars"), into=half(), location=(-9, 0, 0))
    blue = prefab_with("Gate_Blue", "Grille")
    symmetrize(**options)
    assert parts_of("Blue_Gate")[0].name.startswith("Grille")
    assert asymmetry(**options) < 1e-3
    cube("Spikes", into=blue)
    symmetrize()
    assert (len(parts_of("Blue_Gate")), notes()) == (2, {})


@pytest.mark.parametrize("options", [MIRROR, HALF_TURN])
def test_a_sun_in_a_prefab_stays_one(options):
    prefab = prefab_with("Yard", "Well")
    add("Sun", bpy.data.lights.new("Sun", "SUN"), prefab)
    instancer("Yard", prefab, into=half(), location=(-9, 0, 0))
    symmetrize(**options)
    shown = [i.object.type for i in bpy.context.evaluated_depsgraph_get().object_instances]
    assert (shown.count("LIGHT"), shown.count("MESH")) == (1, 2)


def test_sentences_stay_while_names_and_single_words_swap():
    texts = {
        "You have 3 lives left": "You have 3 lives left",
        "Little Red Riding Hood": "Little Red Riding Hood",
        "all right": "all right",
        "left": "right",
        "red_flag": "blue_flag",
        "Red Team": "Blue Team",
        "the old red gate": "the old blue gate",
    }
    gate = cube("the old red gate", into=half())
    for holder in (gate, half()):
        for index, text in enumerate(texts):
            holder[f"text{index}"] = text
    symmetrize()
    for copy in (named("the old blue gate"), bpy.data.collections["Half Mirror"]):
        assert [copy[f"text{index}"] for index in range(len(texts))] == [*texts.values()]


def test_a_copy_is_shown_when_its_source_is_and_keeps_its_own_eye():
    crate, _ = cube("Crate", into=half()), cube("Wall", into=half(), location=(-9, 0, 0))
    crate.hide_set(True)
    symmetrize()
    assert named("Crate.001").hide_get()
    crate.hide_set(False), named("Wall.001").hide_set(True)
    symmetrize()
    assert (named("Crate.001").visible_get(), named("Wall.001").visible_get()) == (True, False)


@pytest.mark.parametrize("switch", ["exclude", "hide_viewport"])
@pytest.mark.parametrize("whole", [False, True])
def test_the_copy_of_a_hidden_collection_is_shown_with_it(switch, whole):
    half().children.link(roof := collection("Roof", linked=False))
    cube("Tile", into=roof)
    layer = bpy.context.view_layer.layer_collection.children["Half"]
    layer = layer if whole else layer.children[0]
    for hidden, shown in ((True, False), (False, True), (True, whole)):
        setattr(layer, switch, hidden)
        symmetrize()
        assert named("Tile.001").visible_get() == shown


@pytest.mark.parametrize("count", [2, 4])
def test_an_accepted_pair_is_accepted_on_every_side_until_it_is_taken_back(count, tmp_path):
    a, b = (block(n, into=half(), location=(x, -5, 0)) for n, x in (("A-col", -5), ("B-col", -5.5)))
    symmetrize(count=count)
    assert len(flag(tmp_path)["findings"]) == count
    accept(bpy.context.scene, a, b)
    for _ in range(2):
        symmetrize()
        assert (flag(tmp_path)["findings"], len(bpy.context.scene.spirit_level.accepted)) == (
            [],
            count,
        )
    bpy.context.scene.spirit_level.accepted.remove(0)
    symmetrize()
    assert len(flag(tmp_path)["findings"]) == count


@pytest.mark.parametrize("edit", ["driver", "particles"])
def test_an_edited_copy_becomes_the_rigid_body_that_its_source_is(edit):
    crate = cube("Crate", into=half())
    symmetrize()
    if edit == "driver":
        named("Crate.001").driver_add("pass_index").driver.expression = "7"
    else:
        named("Crate.001").modifiers.new("Dust", "PARTICLE_SYSTEM")
    select(crate)
    bpy.ops.rigidbody.object_add(type="PASSIVE")
    symmetrize()
    copy = named("Crate.001")
    assert (copy.rigid_body.type, notes()) == ("PASSIVE", {})
    assert copy.animation_data.drivers if edit == "driver" else copy.particle_systems


def test_no_name_changes_when_a_collider_is_added_or_a_setting_changes():
    for y in range(3):
        cube("Crate", into=half(), location=(-4, 3 * y, 0))
    symmetrize()
    bpy.data.objects.remove(named("Crate.001"))
    symmetrize()
    before = {obj: obj.name for obj in bpy.data.objects}
    for mesh in ("Crate", "Crate.002"):
        cube(f"UCX_{mesh}_00", into=half(), location=named(mesh).location)
    symmetrize()
    symmetrize(point=(1, 0, 0))
    resolve("RESET", named("Crate.005"))
    assert {obj: obj.name for obj in before} == before
    assert named("UCX_Crate.005_00").location == named("Crate.005").location
    assert named("UCX_Crate.003_00").location == named("Crate.003").location
    bpy.data.objects.remove(named("Crate.005"))
    resolve("RESET", named("Crate.002"))
    assert named("Crate.005").location.y == 6


def test_the_parts_of_a_mirrored_prefab_keep_their_names():
    prefab = prefab_with("Pile", "Rock")
    instancer("Pile", prefab, into=half(), location=(-9, 0, 0))
    symmetrize()

    def names():
        part = parts_of("Pile.001")[0]
        return named("Pile.001").instance_collection.name, part.name, part.data.name

    before = names()
    for step in range(3):
        named("Rock").data.vertices[0].co.z += 0.3
        if step == 1:
            cube("Rock", into=prefab, location=(0, 0, 5))
        symmetrize()
        assert (names(), asymmetry(**MIRROR) < 1e-3) == (before, True)


def test_sources_whose_copies_are_out_of_date_can_be_asked_for():
    crate, wall = cube("Crate", into=half()), cube("Wall", into=half(), location=(-9, 0, 0))
    symmetrize()
    wall.hide_set(True)
    assert outdated_sources(bpy.context.scene) == []
    crate.location.z += 1
    bpy.data.objects.remove(wall)
    assert outdated_sources(bpy.context.scene) == [(half(), ["Crate", "Wall"], "")]
