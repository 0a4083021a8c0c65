"""Reflect mirrors the axis that markers face along."""

import bpy
import pytest
from numpy.testing import assert_allclose
from scenes import (
    MIRROR,
    POSE,
    add,
    collection,
    configure,
    cube,
    instancer,
    key,
    modifier,
    reflect,
    reflect_faults,
    world,
)


def prefab():
    content = collection("Prefab", linked=False)
    cube("Part", into=content)
    return instancer("Marker", content, **POSE)


def keyed():
    obj = cube("Marker")
    key(obj, "rotation_euler", {1: (0.3, -0.5, 0.9), 9: (1, 0.2, -2)})
    bpy.context.scene.frame_set(1)
    return obj


MARKERS = {
    "empty": lambda: add("Marker", **POSE),
    "mesh": lambda: cube("Marker"),
    "child": lambda: cube("Marker", parent=add("Parent", rotation_euler=(1, 2, 3))),
    "prefab": prefab,
    "keyed": keyed,
}


@pytest.mark.parametrize("forward", ["X", "Y"])
@pytest.mark.parametrize("marker", MARKERS)
def test_forward_and_up_are_mirrored_and_the_look_is_exact(marker, forward):
    obj = MARKERS[marker]()
    image, axes = MIRROR @ world(obj), ["XY".index(forward), 2, 3]
    assert reflect_faults(obj.parent or obj, frames=(1, 5), forward=forward) == {}
    assert_allclose(world(obj)[:, axes], image[:, axes], atol=1e-5)


@pytest.mark.parametrize("options", [{"handedness": "POSE"}, {"duplicate": True}])
def test_the_panels_forward_serves_poses_and_duplicates(options):
    obj = cube()
    image = MIRROR @ world(obj)
    bpy.context.scene.spirit_level.forward = "X"
    reflect(obj, **options)
    assert_allclose(world(bpy.context.object), image * (1, -1, 1, 1), atol=1e-5)


def test_what_cannot_flip_its_y_axis_keeps_the_usual_flip():
    camera, wall, pivot = add("Camera", bpy.data.cameras.new("Camera")), cube("Wall"), add("Pivot")
    modifier(wall, "MIRROR", mirror_object=configure(pivot, rotation_euler=(1, 0, 2)))
    images = {obj: MIRROR @ world(obj) for obj in (camera, wall, pivot)}
    assert reflect_faults(*images, forward="X") == {}
    for obj, image in images.items():
        assert_allclose(world(obj), image * (-1, 1, 1, 1), atol=1e-5)


def test_reflecting_back_returns_to_the_shared_mesh():
    obj = cube()
    other = cube("Other", obj.data)
    reflect(obj, forward="X")
    assert obj.data != other.data
    reflect(obj, forward="X")
    assert set(bpy.data.meshes) == {obj.data} == {other.data}
