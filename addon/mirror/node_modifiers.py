"""The Geometry Nodes modifiers that the fallbacks add, and take away again."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import pairwise
from typing import Any

import bpy
from bpy.types import Mesh, Modifier, NodeTree, Object

from ...core.maths.linalg import FLIP_X, IDENTITY, Matrix, determinant
from ..derived.comparison import Comparer
from ..derived.copies import Copies
from ..derived.node_targets import set_input
from ..derived.records import Record, Role, new_token, read_record, write_record
from ..write.journal import Journal

_RESULT = "result"


def _family(matrix: Matrix) -> str:
    return f"transform {[value + 0.0 for row in matrix[:3] for value in row[:3]]}"


def _claims_to_flip(modifier: Any) -> bool:
    tree = getattr(modifier, "node_group", None)
    record = tree and modifier.show_viewport and modifier.show_render and read_record(tree)
    return bool(record and record.family == _family(FLIP_X))


def is_ours(modifier: Any) -> bool:
    tree = getattr(modifier, "node_group", None)
    return bool(tree and read_record(tree))


def _start(obj: Object) -> int:
    """Multires works only as the first modifier, so ours goes after it."""
    return int(bool(obj.modifiers) and obj.modifiers[0].type == "MULTIRES")


def ends_with_flip(obj: Object) -> bool:
    return bool(obj.modifiers) and _claims_to_flip(obj.modifiers[-1])


def starts_with_flip(obj: Object) -> bool:
    start = _start(obj)
    return len(obj.modifiers) > start + 1 and _claims_to_flip(obj.modifiers[start])


def transform_input(copies: Copies, obj: Object, matrix: Matrix) -> None:
    """Starts the stack with a modifier that applies the matrix; or removes one that it cancels."""
    start = _start(obj)
    if matrix == FLIP_X and starts_with_flip(obj) and _cancel(copies, obj, start):
        return
    _append(copies.journal, obj, _transform_tree(copies, matrix))
    obj.modifiers.move(len(obj.modifiers) - 1, start)


def transform_result(copies: Copies, obj: Object, matrix: Matrix) -> None:
    """Ends the stack likewise."""
    last = len(obj.modifiers) - 1
    if not (matrix == FLIP_X and ends_with_flip(obj) and _cancel(copies, obj, last)):
        _append(copies.journal, obj, _transform_tree(copies, matrix))


@contextmanager
def realized(copies: Copies, obj: Object) -> Iterator[Object]:
    """A passing copy whose instances are part of its mesh. Itself, if its nodes make none."""
    if all(modifier.type != "NODES" for modifier in obj.modifiers):
        yield obj
        return
    whole = obj.copy()
    try:
        for modifier in whole.modifiers:
            modifier.use_pin_to_last = False
        last: Any = whole.modifiers.new("Realize", "NODES")
        last.node_group = _transform_tree(copies, IDENTITY)
        yield whole
    finally:
        bpy.data.objects.remove(whole)


def replace_result(copies: Copies, obj: Object, shown: Mesh, rendered: Mesh | None = None) -> None:
    """Switches the modifiers off, and adds one that gives this mesh; and another for renders.

    The object keeps its own mesh, which is what an exporter that drops modifiers writes.
    """
    for modifier in obj.modifiers:
        copies.journal.set(modifier, "show_viewport", False)
        copies.journal.set(modifier, "show_render", False)
    _append_result(copies, obj, shown).show_render = rendered is None
    if rendered:
        _append_result(copies, obj, rendered).show_viewport = False


def _append_result(copies: Copies, obj: Object, mesh: Mesh) -> Modifier:
    holder = copies.built(bpy.data.objects.new(f"{obj.name} applied", mesh), Role.STAND_IN)
    # Appending the object to another file puts this into that scene too.
    holder.hide_viewport = holder.hide_render = True
    copies.store(holder)
    tree: Any = _tree(copies, "Spirit Level Applied", _RESULT, _fill_with_result)
    modifier = _append(copies.journal, obj, tree)
    set_input(copies.journal, modifier, tree.interface.items_tree["Object"].identifier, holder)
    return modifier


def _cancel(copies: Copies, obj: Object, index: int) -> bool:
    """False, with nothing done, if the user has edited its node tree."""
    modifier: Any = obj.modifiers[index]
    tree, name = modifier.node_group, modifier.name
    plain = _transform_tree(copies, FLIP_X)
    if tree != plain and not Comparer(copies.journal, lambda *_: False).match(plain, tree):
        return False

    def restore() -> None:
        again: Any = obj.modifiers.new(name, "NODES")
        again.node_group = tree
        obj.modifiers.move(len(obj.modifiers) - 1, index)

    obj.modifiers.remove(modifier)
    copies.journal.on_failure(restore)
    return True


def _append(journal: Journal, obj: Object, tree: NodeTree) -> Any:
    for pinned in [modifier for modifier in obj.modifiers if modifier.use_pin_to_last]:
        journal.set(pinned, "use_pin_to_last", False)
    modifier: Any = obj.modifiers.new(tree.name.partition(".")[0], "NODES")
    name = modifier.name  # A later step may remove it and, failing, put another in its place.
    journal.on_failure(lambda: obj.modifiers.remove(obj.modifiers[name]))
    modifier.node_group = tree
    return modifier


def _transform_tree(copies: Copies, matrix: Matrix) -> NodeTree:
    name = "Spirit Level Mirror" if matrix == FLIP_X else "Spirit Level Transform"
    return _tree(copies, name, _family(matrix), partial(_fill_with_transform, matrix))


def _tree(copies: Copies, name: str, family: str, fill: Callable[[Any], None]) -> NodeTree:
    def build() -> NodeTree:
        tree: Any = bpy.data.node_groups.new(name, "GeometryNodeTree")
        copies.built(tree, Role.COPY, family)
        write_record(copies.journal, tree, Record(new_token(), family, Role.COPY, tree.name))
        for side in ("INPUT", "OUTPUT"):
            tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
        fill(tree)
        return tree

    return copies.once(None, family, build)


def _row_of_nodes(tree: Any, kinds: list[str]) -> list[Any]:
    nodes = [tree.nodes.new(kind) for kind in ("NodeGroupInput", *kinds, "NodeGroupOutput")]
    for index, node in enumerate(nodes):
        node.location.x = 200 * index
    return nodes


def _fill_with_result(tree: Any) -> None:
    tree.interface.new_socket("Object", in_out="INPUT", socket_type="NodeSocketObject")
    start, info, end = _row_of_nodes(tree, ["GeometryNodeObjectInfo"])
    tree.links.new(start.outputs["Object"], info.inputs["Object"])
    tree.links.new(info.outputs["Geometry"], end.inputs[0])


def _fill_with_transform(matrix: Matrix, tree: Any) -> None:
    # Instances left as they are would each get a negative scale of their own.
    kinds = ["GeometryNodeRealizeInstances", "GeometryNodeTransform"]
    nodes = _row_of_nodes(tree, kinds + ["GeometryNodeFlipFaces"] * (determinant(matrix) < 0))
    for earlier, later in pairwise(nodes):
        tree.links.new(earlier.outputs[0], later.inputs[0])
    transform = nodes[2]
    if matrix == FLIP_X:
        transform.inputs["Scale"].default_value = (-1, 1, 1)
        return
    if matrix is IDENTITY:
        return
    if "Mode" in transform.inputs:
        transform.inputs["Mode"].default_value = "Matrix"
    else:
        transform.mode = "MATRIX"
    numbers = tree.nodes.new("FunctionNodeCombineMatrix")
    numbers.location = (200, -200)
    for index, socket in enumerate(numbers.inputs):
        socket.default_value = matrix[index % 4][index // 4]
    tree.links.new(numbers.outputs[0], transform.inputs["Transform"])
