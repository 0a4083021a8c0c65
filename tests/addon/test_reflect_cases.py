import bpy
import pytest
from exactness import by_spirit_level, faults_after
from modifier_cases import ALL_CASES
from scenes import OBLIQUE, everything, notes, on_frames, reflect_faults, select
from shared_data import SCENES, data_path
from world_geometry import fault, mirror_matrix

FRAMES = (1, 4, 11, 20)
SIDEWAYS = {"normal": (0, 1, 0), "point": (0, 2, 0)}
# Where only a modifier or a constraint can be blamed, the object is exact and named for how.
NEEDS_NODES = {
    "textured_displace",
    "nodes_that_translate",
    "nodes_that_scatter",
    "curve_with_a_profile",
}
LOSES_ITS_CONSTRAINT = {"track_to_and_its_target", "track_to_alone"}


@pytest.mark.parametrize("plane", [OBLIQUE, SIDEWAYS], ids=["oblique", "sideways"])
@pytest.mark.parametrize("name", ALL_CASES)
def test_bake_is_exact_and_stays_editable(name, plane):
    chosen = ALL_CASES[name]()
    modifiers = {obj: len(obj.modifiers) for obj in bpy.data.objects}
    modes = {obj: obj.rotation_mode for obj in bpy.data.objects}
    assert reflect_faults(*chosen, frames=FRAMES, plane=plane) == {}, notes()
    assert {obj: obj.rotation_mode for obj in modes} == modes
    warned = name in LOSES_ITS_CONSTRAINT and plane is OBLIQUE
    assert bool(notes(warnings_only=True)) == warned, notes()
    if name not in NEEDS_NODES:
        assert {obj: len(obj.modifiers) for obj in modifiers} == modifiers, notes()


@pytest.mark.parametrize("name", ALL_CASES)
def test_scale_is_exact_and_leaves_data_alone(name):
    chosen = ALL_CASES[name]()
    data = {obj: obj.data for obj in bpy.data.objects}
    # Blender 4.2 gives a metaball with a negative scale no surface, so it is left alone.
    status = "CANCELLED" if name == "metaball" and bpy.app.version < (4, 3) else "FINISHED"
    faults = reflect_faults(*chosen, frames=FRAMES, handedness="SCALE", status=status)
    assert faults.keys() <= notes(warnings_only=True).keys()
    assert not faults or name == "metaball" or any(obj.constraints for obj in data), notes()
    assert {obj: obj.data for obj in data} == data


@pytest.mark.parametrize("name", ALL_CASES)
def test_reflecting_twice_restores_the_look_and_the_count_of_meshes(name):
    select(*ALL_CASES[name]())
    before, meshes = on_frames(FRAMES), {obj.data for obj in bpy.data.objects}
    count = len(bpy.data.objects)
    for _ in range(2):
        bpy.ops.spirit_level.reflect(**OBLIQUE)
    for was, now in zip(before, on_frames(FRAMES), strict=True):
        assert not any(
            fault(was[n], now[n], mirror_matrix(**OBLIQUE) @ mirror_matrix(**OBLIQUE), True)
            for n in was
        )
    if name.startswith("collection_instances"):
        return  # Their content was mirrored to begin with, and is now mended in a copy.
    assert len({obj.data for obj in bpy.data.objects if obj.users} - {None}) <= len(meshes - {None})
    carriers = [obj for obj in bpy.data.objects if obj.name.endswith("carrier")]
    assert len(bpy.data.objects) - len(carriers) == count


@pytest.mark.parametrize("name", ALL_CASES)
def test_an_error_midway_changes_nothing(name, monkeypatch):
    def fail(*_):
        raise MemoryError

    select(*ALL_CASES[name]())
    bpy.context.scene.frame_set(1)
    state, before = everything(), on_frames((1, 11))
    monkeypatch.setattr("spirit_level.addon.mirror.verify.SelfCheck.faults", fail)
    with pytest.raises(RuntimeError, match="MemoryError"):
        bpy.ops.spirit_level.reflect(**OBLIQUE)
    assert everything() == state
    identity = mirror_matrix(**OBLIQUE) @ mirror_matrix(**OBLIQUE)
    for was, now in zip(before, on_frames((1, 11)), strict=True):
        assert not any(fault(was[n], now[n], identity, True) for n in was)


@pytest.mark.parametrize("name", ALL_CASES)
def test_duplicating_leaves_the_originals_and_mirrors_the_copies(name):
    chosen = ALL_CASES[name]()
    select(*chosen)
    names, before = [obj.name for obj in chosen], on_frames(FRAMES)
    bpy.ops.spirit_level.reflect(**OBLIQUE, duplicate=True)
    copies = [obj.name for obj in bpy.context.selected_objects]
    assert len(copies) == len(chosen)
    mirror = mirror_matrix(**OBLIQUE)
    if name == "metaball":
        assert notes(warnings_only=True)
        return
    for was, now in zip(before, on_frames(FRAMES), strict=True):
        assert not any(fault(was[n], now[n], mirror @ mirror, True) for n in was)
        for source in names:
            assert "" in [fault(was[source], now[copy], mirror) for copy in copies], source


@pytest.mark.parametrize("scene", SCENES)
def test_real_scenes_are_exact(scene):
    faults = faults_after(data_path(f"scenes/{scene}"), by_spirit_level)
    assert {name: problem for name, problem in faults.items() if problem} == {}
