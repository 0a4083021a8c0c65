"""Objects and collections that a node tree names in its own nodes.

A tree is shared, so no stand-in can take their place there. The object gets a copy of the tree in
which they are inputs of the modifier, and from then on they are targets like any other.
"""

from collections.abc import Iterable
from typing import Any

from bpy.types import ID, NodesModifier, NodeTree, Object

from ..write.journal import Journal
from .copies import Copies
from .records import Role

_INFO_NODES = ("GeometryNodeObjectInfo", "GeometryNodeCollectionInfo")


def expose_targets(copies: Copies, objects: Iterable[Object]) -> None:
    """Those that are read relative to the object, and so must move when it does."""
    for obj in objects:
        for modifier in obj.modifiers:
            if not (isinstance(modifier, NodesModifier) and modifier.node_group):
                continue
            if _named_sockets(source := modifier.node_group):
                tree = _exposed(copies, source)
                copies.journal.set(modifier, "node_group", tree)
                for identifier, target in _new_inputs(source, tree):
                    set_input(copies.journal, modifier, identifier, target)


def set_input(journal: Journal, modifier: Any, identifier: str, target: ID) -> None:
    if hasattr(modifier, "properties"):
        journal.set(getattr(modifier.properties.inputs, identifier), "value", target)
    else:
        journal.set(modifier, f"[{identifier}]", target)
    modifier.id_data.update_tag()


def _named_sockets(tree: Any) -> list[Any]:
    """The inputs that name such a target, and the group nodes that hold one."""
    found = []
    for node in tree.nodes:
        inner = getattr(node, "node_tree", None)
        if inner and _named_sockets(inner):
            found.append(node)
        if (node.bl_idname in _INFO_NODES and node.transform_space == "RELATIVE") or (
            inner and _reads_relative(inner)
        ):
            found += [socket for socket in node.inputs if _names_target(socket)]
    return found


def _reads_relative(tree: Any) -> bool:
    return any(
        node.transform_space == "RELATIVE"
        if node.bl_idname in _INFO_NODES
        else getattr(node, "node_tree", None) and _reads_relative(node.node_tree)
        for node in tree.nodes
    )


def _names_target(socket: Any) -> bool:
    takes = socket.type in ("OBJECT", "COLLECTION")
    return takes and not socket.is_linked and socket.default_value is not None


def _exposed(copies: Copies, source: NodeTree) -> NodeTree:
    return copies.once(source, "exposed", lambda: _with_inputs(copies, source))


def _with_inputs(copies: Copies, source: NodeTree) -> NodeTree:
    tree: Any = copies.of(source, Role.COPY)
    # A new input rebuilds the sockets of the group's nodes, so all are looked up again by name.
    for name in [item.name for item in _named_sockets(tree) if hasattr(item, "node_tree")]:
        inner = tree.nodes[name].node_tree
        tree.nodes[name].node_tree = exposed = _exposed(copies, inner)
        for identifier, target in _new_inputs(inner, exposed):
            _socket(tree.nodes[name].inputs, identifier).default_value = target
    wanted = [(socket.node.name, socket.identifier) for socket in _named_sockets(tree)]
    start = tree.nodes.new("NodeGroupInput")
    for name, identifier in wanted:
        socket = _socket(tree.nodes[name].inputs, identifier)
        target, socket.default_value = socket.default_value, None
        new = tree.interface.new_socket(target.name, socket_type=socket.bl_idname)
        new.default_value = target
        outlet = _socket(start.outputs, new.identifier)
        tree.links.new(outlet, _socket(tree.nodes[name].inputs, identifier))
    return tree


def _new_inputs(source: Any, exposed: Any) -> list[tuple[str, ID]]:
    def inputs(tree: Any) -> dict[str, Any]:
        items = tree.interface.items_tree
        return {item.identifier: item for item in items if item.item_type == "SOCKET"}

    old = inputs(source)
    return [(key, item.default_value) for key, item in inputs(exposed).items() if key not in old]


def _socket(sockets: Any, identifier: str) -> Any:
    return next(socket for socket in sockets if socket.identifier == identifier)
