"""A scene's tree of nodes, with its instanced and inherited scenes and their overrides.

The instances of a scene share its nodes, and an override copies only those above the one that it
changes. So the size of a tree is known long before anything has walked it.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from ...errors import ParseError
from ..linked_files import inside
from .resources import Document, Fields, Link, UnsupportedError
from .syntax import Section

MAX_NODES = 1_000_000
MAX_NODE_DEPTH = 200
MAX_INSTANCE_DEPTH = 50
SHAPE_NODES = ("CollisionShape2D", "CollisionPolygon2D")
TILE_NODES = ("TileMap", "TileMapLayer")
_MODEL_SUFFIXES = (".glb", ".gltf", ".blend", ".fbx", ".dae", ".obj")


@dataclass(slots=True)
class Node:
    name: str
    fields: Fields
    document: Document
    """The last to make or change it, or anything below it."""
    line: int = 0
    """Of its section in that file, if it has one."""
    children: dict[str, "Node"] = field(default_factory=dict)
    opaque: bool = False
    """Whether it stands for a scene whose nodes we do not know."""
    unsupported: str = ""
    size: int = 1
    matters: bool = False
    """Whether it or anything below it may collide in 2D."""


class Scenes:
    def __init__(self, warn: Callable[[str], None]) -> None:
        self._warn = warn
        self._roots: dict[Document, Node] = {}
        self._open: list[Document] = []

    def instance(self, link: Link) -> Node:
        with inside(f'the scene "{link.name}"'):
            return self.root_of(link.document())

    def root_of(self, document: Document) -> Node:
        if document in self._open:
            raise ParseError("it holds itself, so Godot cannot load it either")
        if len(self._open) >= MAX_INSTANCE_DEPTH:
            raise ParseError(f"scenes are nested deeper than the limit of {MAX_INSTANCE_DEPTH}")
        if document not in self._roots:
            self._open.append(document)
            self._roots[document] = self._build(document)
            self._open.pop()
        return self._roots[document]

    def _build(self, document: Document) -> Node:
        sections = [section for section in document.sections if section.tag == "node"]
        if not sections or "parent" in sections[0].attributes:
            raise ParseError("it has no root node; it may be cut short")
        root = self._node(sections[0], document, None)
        if root is None:
            raise ParseError("its root node has no type")
        for section in sections[1:]:
            self._attach(section, document, root)
        _measure(root, document, 0)
        if root.size > MAX_NODES:
            raise ParseError(f"with its instances, it is over the limit of {MAX_NODES:,} nodes")
        return root

    def _attach(self, section: Section, document: Document, root: Node) -> None:
        name, path = _name_of(section), section.attributes.get("parent")
        if not isinstance(path, str):
            raise ParseError(f'line {section.line}: the node "{name}" has no parent')
        where = f'"{path}/{name}" in {document.path.name}'
        parent = root
        for step in (step for step in path.split("/") if step not in (".", "")):
            if step not in parent.children:
                if not parent.opaque:
                    self._warn(f"the parent of {where} is gone, so Godot puts it under the root")
                    parent, name = root, f"{path.replace('/', '@')}#{name}"
                    break
                stand_in = Fields("Node", (({}, document),))
                parent.children[step] = Node(step, stand_in, document, opaque=True)
            if (child := parent.children[step]).document is not document:
                child = parent.children[step] = _copy(child, document, 0)
            parent = child
        existing = parent.children.get(name)
        if node := self._node(section, document, existing):
            if existing and section.attributes.keys() & {"type", "instance"}:
                node.name = f"{name} (line {section.line})"  # Godot keeps both.
                parent.children[node.name], node.name = replace(existing, name=node.name), name
            parent.children[name] = node
        elif not parent.opaque:
            self._warn(f"{where} changes a node that is gone, so Godot drops the change")

    def _node(self, section: Section, document: Document, existing: Node | None) -> Node | None:
        name, attributes = _name_of(section), section.attributes
        own = section.properties, document
        blank = Node(name, Fields("Node", (own,)), document, section.line, opaque=True)
        if "instance_placeholder" in attributes:
            self._warn(f'"{name}" is a placeholder that a script loads, so it is left out')
            return blank
        if "instance" in attributes:
            link = document.link(attributes["instance"])
            if link.suffix in _MODEL_SUFFIXES:
                return blank
            try:
                existing = self.instance(link)
            except UnsupportedError as error:
                return replace(blank, unsupported=str(error))
        elif "type" in attributes:
            return Node(name, Fields(str(attributes["type"]), (own,)), document, section.line)
        if existing is None:
            return None
        node = _copy(existing, document, section.line)
        node.name, node.fields = name, Fields(node.fields.type, (own, *node.fields.layers))
        return node


def _name_of(section: Section) -> str:
    return str(section.attributes.get("name", ""))


def _copy(node: Node, document: Document, line: int) -> Node:
    return replace(node, document=document, line=line, children=dict(node.children))


def _measure(node: Node, document: Document, depth: int) -> None:
    if depth > MAX_NODE_DEPTH:
        raise ParseError(f'"{node.name}" is nested deeper than the limit of {MAX_NODE_DEPTH} nodes')
    children = node.children.values()
    for child in children:
        if child.document is document:
            _measure(child, document, depth + 1)
    node.size = 1 + sum(child.size for child in children)
    collides = node.fields.type in (*SHAPE_NODES, *TILE_NODES) or bool(node.unsupported)
    node.matters = collides or any(child.matters for child in children)
