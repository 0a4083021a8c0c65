"""Modifiers that the viewport does not show, and node trees that name their own targets."""

import bpy
import numpy as np
import pytest
from scenes import (
    ACROSS_X,
    MIRROR,
    collection,
    cube,
    everything,
    modifier,
    nodes,
    notes,
    reflect,
    reflect_faults,
    select,
)
from world_geometry import fault, mirror_matrix, snapshot

from spirit_level.addon.mirror.reflect import reflect_in_steps


def as_rendered():
    for item in (item for obj in bpy.data.objects for item in obj.modifiers):
        item.show_viewport, item.show_render = item.show_render, item.show_viewport
    seen = snapshot()
    for item in (item for obj in bpy.data.objects for item in obj.modifiers):
        item.show_viewport, item.show_render = item.show_render, item.show_viewport
    return seen


@pytest.mark.parametrize("coordinates", ["LOCAL", "GLOBAL"])
@pytest.mark.parametrize("hidden", ["show_viewport", "show_render"])
def test_a_displacement_is_right_both_on_screen_and_in_renders(coordinates, hidden):
    rock, clouds = cube("Rock"), bpy.data.textures.new("Clouds", "CLOUDS")
    modifier(rock, "DISPLACE", texture=clouds, texture_coords=coordinates, **{hidden: False})
    before = as_rendered()["Rock"]
    assert reflect_faults(rock) == {}
    assert fault(before, as_rendered()["Rock"], MIRROR) == ""


def test_applied_modifiers_keep_their_render_levels():
    rock, clouds = cube("Rock"), bpy.data.textures.new("Clouds", "CLOUDS")
    modifier(rock, "SUBSURF", levels=1, render_levels=2)
    modifier(rock, "DISPLACE", texture=clouds, texture_coords="GLOBAL")
    assert reflect_faults(rock) == {}
    assert (len(snapshot()["Rock"].points), len(as_rendered()["Rock"].points)) == (26, 98)


def showing(kind, target, nested=False, offset=(0, 0, 0), into=None):
    """An object that joins its own mesh and the target, read relative to itself."""
    obj = cube("Holder", into=into)
    move, join = nodes(obj, "GeometryNodeTransform", "GeometryNodeJoinGeometry")
    move.inputs["Translation"].default_value = offset
    tree = join.id_data
    info = tree.nodes.new(f"GeometryNode{kind}Info")
    info.inputs[kind].default_value, info.transform_space = target, "RELATIVE"
    tree.links.new(info.outputs["Geometry" if kind == "Object" else 0], join.inputs[0])
    if nested:
        obj.modifiers.clear()
        start, end = nodes(obj) or obj.modifiers[0].node_group.nodes
        outer = start.id_data
        group = outer.nodes.new("GeometryNodeGroup")
        group.node_tree = tree
        outer.links.new(start.outputs[0], group.inputs[0])
        outer.links.new(group.outputs[0], end.inputs[0])
    return obj


def rocks():
    content = collection("Rocks")
    cube("Rock", into=content, location=(7, 2, 1)), cube("Stone", into=content, location=(5, 6, 0))
    return content


@pytest.mark.parametrize("kind", ["Object", "Collection"])
@pytest.mark.parametrize("nested", [False, True])
def test_a_relative_target_named_in_the_tree_comes_along(kind, nested):
    content = rocks()
    holder = showing(kind, content.objects[0] if kind == "Object" else content, nested)
    assert (reflect_faults(holder), notes(warnings_only=True)) == ({}, {})
    assert (reflect_faults(holder), notes(warnings_only=True)) == ({}, {})


def test_a_lopsided_tree_with_a_relative_collection_has_its_image_too():
    assert reflect_faults(showing("Collection", rocks(), offset=(1, 0, 0))) == {}
    assert "left alone" not in notes()["Holder"]


def test_cancelling_gives_the_users_tree_back():
    holder = showing("Collection", rocks(), nested=True)
    reflect(cube("Other"))
    before, tree = everything(), holder.modifiers[0].node_group
    steps = reflect_in_steps([holder], **ACROSS_X)
    while next(steps) < 0.86:
        pass
    steps.close()
    assert (everything(), holder.modifiers[0].node_group) == (before, tree)


@pytest.mark.parametrize("inside", [False, True])
def test_symmetrize_follows_a_relative_collection(inside):
    half, content = collection("Half"), rocks()
    if inside:
        bpy.context.scene.collection.children.unlink(content)
        half.children.link(content)
    select(showing("Collection", content, into=half))
    for height in (0, 3):
        content.objects[0].location.z = height
        bpy.ops.spirit_level.symmetrize(collection="Half")
        seen = snapshot()
        assert fault(seen["Holder"], seen["Holder.001"], mirror_matrix(**ACROSS_X)) == ""
        assert notes(warnings_only=True) == {}
    assert np.linalg.det(bpy.data.objects["Holder.001"].matrix_world) > 0


@pytest.mark.parametrize("coordinates", ["UV", "Generated", "Object", None])
def test_a_texture_that_no_mirror_reaches_is_named(coordinates):
    paint = bpy.data.materials.new("Paint")
    paint.use_nodes = True
    tree = paint.node_tree
    pattern, source = (tree.nodes.new(f"ShaderNodeTex{kind}") for kind in ("Checker", "Coord"))
    tree.links.new(pattern.outputs[0], tree.nodes["Principled BSDF"].inputs[0])
    if coordinates:
        tree.links.new(source.outputs[coordinates], pattern.inputs[0])
    (wall := cube("Wall")).data.materials.append(paint)
    reflect(wall, cube("Bare"))
    assert list(notes()) == ([] if coordinates == "UV" else ["Wall"])
