"""Two ways round modifiers that cannot be mirrored: transform their result, or freeze it."""

from functools import partial
from typing import Any

import bpy
from bpy.types import Mesh, NodeTree, Object

from ....core.linalg import FLIP_X, Matrix, determinant
from ...scene.stage import staged
from ..journal import Journal
from .meshes import bake_mesh

TAKES_NODES = frozenset({"MESH", "CURVE", "FONT", "CURVES", "POINTCLOUD", "VOLUME", "GREASEPENCIL"})


def _tag(matrix: Matrix) -> str:
    return f"transform {[value + 0.0 for row in matrix[:3] for value in row[:3]]}"


def ends_with_flip(obj: Object) -> bool:
    last: Any = obj.modifiers[-1] if obj.modifiers else None
    tree = getattr(last, "node_group", None)
    return bool(tree and last.show_viewport and tree.spirit_level_origin == _tag(FLIP_X))


def transform_result(journal: Journal, obj: Object, matrix: Matrix) -> None:
    """Ends the stack with a modifier that applies the matrix; or removes one that it cancels."""
    if matrix == FLIP_X and ends_with_flip(obj):
        journal.set(obj.modifiers[-1], "show_viewport", False)
        journal.on_success(partial(obj.modifiers.remove, obj.modifiers[-1]))
        return
    tree = _node_tree(journal, matrix)
    for pinned in [modifier for modifier in obj.modifiers if modifier.use_pin_to_last][:1]:
        journal.set(pinned, "use_pin_to_last", False)
    modifier: Any = obj.modifiers.new(tree.name, "NODES")
    journal.on_failure(partial(obj.modifiers.remove, modifier))
    modifier.node_group = tree


def _node_tree(journal: Journal, matrix: Matrix) -> NodeTree:
    for tree in bpy.data.node_groups:
        if tree.spirit_level_origin == _tag(matrix) and not tree.library:
            return tree
    name = "Spirit Level Mirror" if matrix == FLIP_X else "Spirit Level Transform"
    tree: Any = journal.made(bpy.data.node_groups.new(name, "GeometryNodeTree"))
    tree.spirit_level_origin = _tag(matrix)
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    # Instances left as they are would each get a negative scale of their own.
    kinds = ["NodeGroupInput", "GeometryNodeRealizeInstances", "GeometryNodeTransform"]
    kinds += ["GeometryNodeFlipFaces"] * (determinant(matrix) < 0) + ["NodeGroupOutput"]
    nodes = [tree.nodes.new(kind) for kind in kinds]
    for index, node in enumerate(nodes):
        node.location.x = 200 * index
        if index:
            tree.links.new(nodes[index - 1].outputs[0], node.inputs[0])
    transform = nodes[2]
    if matrix == FLIP_X:
        transform.inputs["Scale"].default_value = (-1, 1, 1)
        return tree
    if "Mode" in transform.inputs:
        transform.inputs["Mode"].default_value = "Matrix"
    else:
        transform.mode = "MATRIX"
    numbers = tree.nodes.new("FunctionNodeCombineMatrix")
    numbers.location = (200, -200)
    for index, socket in enumerate(numbers.inputs):
        socket.default_value = matrix[index % 4][index // 4]
    tree.links.new(numbers.outputs[0], transform.inputs["Transform"])
    return tree


def frozen_mesh(journal: Journal, obj: Object, matrix: Matrix) -> Mesh:
    """What the modifiers make of the object now, with the matrix baked in."""
    with staged([obj]) as stage:
        stage.evaluate()
        mesh = bpy.data.meshes.new_from_object(
            stage.evaluated(obj), preserve_all_data_layers=True, depsgraph=stage.depsgraph
        )
    journal.made(mesh).spirit_level_origin = ""
    bake_mesh(mesh, matrix)
    return mesh


def freeze(journal: Journal, obj: Object, mesh: Mesh) -> None:
    """The modifiers stay, switched off, and the mesh they started from stays in the file."""
    if not obj.data.library:
        journal.set(obj.data, "use_fake_user", True)
    journal.set(obj, "data", mesh)
    for modifier in obj.modifiers:
        journal.set(modifier, "show_viewport", False)
        journal.set(modifier, "show_render", False)
