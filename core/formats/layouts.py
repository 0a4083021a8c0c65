"""The nodes of a whole Godot 3D scene or glTF file, each with its name and its place."""

import re
from pathlib import Path
from typing import NamedTuple

from ..errors import ParseError
from ..maths.engines import GLTF, GODOT, Engine
from ..maths.linalg import Matrix
from ..text_files import parse_json
from .gltf.document import Document
from .gltf.hierarchy import Hierarchy
from .godot.classes import Space, space_of
from .godot.resources import Document as GodotDocument
from .godot.syntax import parse_sections
from .godot.transforms import local_matrix
from .godot.tree import own_tree
from .godot.tree_node import TreeNode
from .linked_files import inside
from .project import Project

_GODOT_HEADER = re.compile(r"\ufeff?(?:\s++|;[^\n]*+)*+\[gd_scene\b")


class Node(NamedTuple):
    name: str
    parent: int | None
    """The earlier node that it is relative to; None for the world."""
    local: Matrix | None
    """In the engine's axes. None where the file leaves it as an instanced scene has it."""
    instances: bool = False
    """It is the root of another scene, whose objects have their own origin."""
    is_bone: bool = False
    overrides: bool = False
    """It changes a node of an instanced scene, and is not added here."""


class Layout(NamedTuple):
    engine: Engine
    nodes: list[Node]


def parse_layout(text: str) -> Layout | None:
    """None for text that is no whole scene."""
    if _GODOT_HEADER.match(text):
        return _godot_layout(text)
    if '"asset"' in text and '"nodes"' in text and text.lstrip("\ufeff \t\r\n").startswith("{"):
        return gltf_layout(Document(Path(), parse_json(text)))
    return None


def gltf_layout(document: Document) -> Layout:
    tree = Hierarchy(document)
    position: dict[int | None, int] = {index: number for number, index in enumerate(tree.order)}
    nodes = [
        Node(
            tree.nodes[index].get("name") or tree.labels[index],
            position.get(tree.parents.get(index)),
            tree.locals[index],
            is_bone=index in tree.bones,
        )
        for index in tree.order
    ]
    if not nodes:
        raise ParseError("it has no nodes")
    return Layout(GLTF, nodes)


def _godot_layout(text: str) -> Layout:
    root = own_tree(GodotDocument(Path(), Project(), parse_sections(text))).root
    nodes: list[Node] = []
    waiting: list[tuple[TreeNode, int | None]] = [(root, None)]
    while waiting:
        node, parent = waiting.pop()
        with inside(f'line {node.section.line if node.section else 1}: "{node.name}"'):
            own = _godot_node(node, parent, node is root)
        # The children of a node with no place in 3D start from the world.
        waiting += [
            (child, len(nodes) if own else None) for child in [*node.children.values()][::-1]
        ]
        if own:
            nodes.append(own)
    if not nodes:
        raise ParseError("the scene has no 3D nodes")
    return Layout(GODOT, nodes)


def _godot_node(node: TreeNode, parent: int | None, is_root: bool) -> Node | None:
    fields, space = node.fields, space_of(node.fields)
    is_unstated = not fields.type and space is Space.NONE
    if not (space is Space.SOLID or is_unstated):
        return None
    instances = bool(node.prefab)
    # Godot leaves out an identity, but also whatever a node inherits.
    inherits = is_unstated and (is_root or not instances)
    return Node(
        node.name,
        None if fields.flag("top_level") else parent,
        None if inherits else local_matrix(fields),
        instances,
        fields.type.startswith("BoneAttachment"),
        overrides=not (fields.type or instances),
    )
