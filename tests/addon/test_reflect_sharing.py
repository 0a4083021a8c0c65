"""Reflect keeps meshes and collections shared, and finds its mirrored copies again."""

import bpy
import pytest
from scenes import (
    collection,
    configure,
    cube,
    everything,
    instancer,
    link_from_library,
    reflect,
    reflect_faults,
)


def row_of_duplicates(count):
    first = cube()
    return [first, *(cube(f"Cube{i}", first.data, location=(i, 0, 0)) for i in range(1, count))]


def test_linked_duplicates_share_one_mirrored_mesh_and_return_to_the_original():
    row = row_of_duplicates(100)
    original = row[0].data
    assert reflect_faults(*row[:50]) == {}
    assert {obj.data for obj in row[50:]} == {original}
    (mirrored,) = {obj.data for obj in row[:50]}
    reflect(*row[50:60])
    assert {obj.data for obj in row[:60]} == {mirrored}
    reflect(*row[:60])
    assert {obj.data for obj in row} == set(bpy.data.meshes) == {original}


def test_the_mirrored_mesh_is_found_again_after_saving(tmp_path):
    reflect(row_of_duplicates(3)[0])
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "half.blend"))
    bpy.ops.wm.revert_mainfile()
    reflect(bpy.data.objects["Cube1"])
    assert bpy.data.objects["Cube1"].data == bpy.data.objects["Cube"].data


@pytest.mark.parametrize("edited", [0, 1])
def test_an_edited_mesh_is_never_swapped_for_its_old_twin(edited):
    row = row_of_duplicates(3)
    reflect(row[0])
    row[edited].data.vertices[0].co.z -= 1
    row[edited].data.update()
    assert reflect_faults(row[0], row[1]) == {}


def test_a_mesh_with_one_user_keeps_its_name():
    obj = cube()
    original = configure(obj.data, name="Wall-col")
    reflect(obj)
    assert obj.data.name == "Wall-col"
    reflect(obj)
    assert (obj.data, original.name, len(bpy.data.meshes)) == (original, "Wall-col", 1)


def test_one_mirrored_collection_serves_all_instances_and_goes_when_unused():
    content = collection("Prefab", linked=False)
    cube(into=content)
    first, second, third = (
        instancer(name, content, location=(i, 0, 0)) for i, name in enumerate("ABC")
    )
    state = everything()
    reflect(first)
    reflect(second)
    assert (
        first.instance_collection
        == second.instance_collection
        != content
        == third.instance_collection
    )
    reflect(first, second)
    assert {kind: everything()[kind] for kind in ("objects", "meshes", "collections")} == {
        kind: state[kind] for kind in ("objects", "meshes", "collections")
    }


def test_a_library_mesh_gets_a_local_copy(tmp_path):
    obj = cube("Holder")
    mesh = link_from_library(tmp_path, obj.data.copy(), "meshes")
    assert reflect_faults(cube("A", mesh), cube("B", mesh, location=(9, 0, 0))) == {}
    assert bpy.data.objects["A"].data == bpy.data.objects["B"].data
    assert bpy.data.objects["A"].data.library is None
