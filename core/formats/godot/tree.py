"""A scene's tree of nodes, with its instanced and inherited scenes and their overrides.

The instances of a scene share its nodes, and an override copies only those above the one that it
changes. So the size of a tree is known long before anything has walked it.
"""

from collections import deque
from typing import NamedTuple

from ...errors import ParseError
from ..linked_files import inside
from .models import MODEL_SUFFIXES, model_root
from .resources import Document, Fields, Link, UnsupportedError
from .syntax import Call, Section
from .tree_node import MAX_NODE_DEPTH, TreeNode

MAX_NODES = 1_000_000
MAX_INSTANCE_DEPTH = 50

_Path = list[str]


class SceneTree(NamedTuple):
    root: TreeNode
    warnings: tuple[str, ...] = ()
    """With those of the scenes in it."""


def tree_of(document: Document, holders: tuple[Document, ...] = ()) -> SceneTree:
    """`holders` are the scenes through which it was reached."""
    if any(holder.path == document.path for holder in holders):
        raise ParseError("it holds itself, so Godot cannot load it either")
    if len(holders) >= MAX_INSTANCE_DEPTH:
        raise ParseError(f"scenes are nested deeper than the limit of {MAX_INSTANCE_DEPTH}")
    if SceneTree not in document.made:
        document.made[SceneTree] = _Builder(document, (*holders, document)).build()
    return document.made[SceneTree]


def own_tree(document: Document) -> SceneTree:
    """Of the text alone. The scenes that it instances are opaque."""
    return _Builder(document, ()).build()


def instance(link: Link, holders: tuple[Document, ...] = ()) -> SceneTree:
    with inside(f'the scene "{link.name}"'):
        file = link.file()
        if str(file or link.path).lower().endswith(MODEL_SUFFIXES):
            return SceneTree(model_root(link))
        return tree_of(link.document(), holders)


class _Builder:
    def __init__(self, document: Document, holders: tuple[Document, ...]) -> None:
        """`holders` end with the document itself. With none, it follows no link."""
        self._document, self._holders = document, holders
        self._file = document.path.name
        self._warnings: dict[str, None] = {}
        self._instances: dict[Link, TreeNode] = {}

    def build(self) -> SceneTree:
        sections = [section for section in self._document.sections if section.tag == "node"]
        if not sections or "parent" in sections[0].attributes:
            raise ParseError("it has no root node; it may be cut short")
        if not (root := self._added(sections[0])):
            raise ParseError("its root node has no type")
        self._root = root
        for section in sections[1:]:
            self._attach(section)
        self._measure(root)
        if root.size > MAX_NODES:
            raise ParseError(f"with its instances, it is over the limit of {MAX_NODES:,} nodes")
        return SceneTree(root, tuple(self._warnings))

    def _attach(self, section: Section) -> None:
        name, written = _name_of(section), section.attributes.get("parent")
        if not isinstance(written, str):
            raise ParseError(f'line {section.line}: the node "{name}" has no parent')
        path = [step for step in written.split("/") if step not in (".", "")]
        if len(path) >= MAX_NODE_DEPTH:
            limit = f"the limit of {MAX_NODE_DEPTH} nodes"
            raise ParseError(f'line {section.line}: "{name}" is nested deeper than {limit}')
        where = f'"{written}/{name}" in {self._file}'
        parent = self._own(path)
        if not parent and (found := self._by_id_path(section.attributes.get("parent_id_path"))):
            parent, path = self._own(found), found
        if node := self._added(section):
            if not parent:
                warning = f"the parent of {where} is gone, so Godot puts it under the root"
                self._warnings[warning] = None
                parent, node.name = self._root, f"{written.replace('/', '@')}#{name}"
            if twin := parent.children.get(node.name):  # Godot keeps both.
                twin = twin.copy(twin.document)
                twin.name = f"{node.name} (line {section.line})"
                parent.children[twin.name] = twin
            parent.children[node.name] = node
        elif parent and (node := self._own([*path, name]) or self._renamed(path, section)):
            self._lay_over(node, section)
        else:
            self._warnings[f"{where} changes a node that is gone, so Godot drops the change"] = None

    def _added(self, section: Section) -> TreeNode | None:
        """None for a section that only changes a node of an instance."""
        attributes = section.attributes
        if "instance_placeholder" in attributes:
            error = UnsupportedError(
                "it is a placeholder that a script loads", str(attributes["instance_placeholder"])
            )
            node = self._opaque("", error.file, error)
        elif "instance" in attributes and not self._holders:
            node = self._opaque("", repr(attributes["instance"]), None)
        elif "instance" in attributes:
            node = self._instance(self._document.link(attributes["instance"])).copy(self._document)
        elif "type" in attributes:
            node = TreeNode("", Fields(str(attributes["type"]), ()), self._document)
        else:
            return None
        node.name, node.owner = _name_of(section), self._document
        node.unique_id = attributes.get("unique_id")
        self._lay_over(node, section)
        return node

    def _instance(self, link: Link) -> TreeNode:
        if link not in self._instances:
            try:
                root, warnings = instance(link, self._holders)
            except UnsupportedError as error:
                node = self._opaque("", link.name, error)
            else:
                node = root.copy(self._document)
                node.prefab = root.document.name
                self._warnings |= dict.fromkeys(warnings)
            self._instances[link] = node
        return self._instances[link]

    def _opaque(self, name: str, prefab: str, error: UnsupportedError | None) -> TreeNode:
        fields = Fields("", (({}, self._document),))
        return TreeNode(name, fields, self._document, prefab=prefab, is_opaque=True, unread=error)

    def _lay_over(self, node: TreeNode, section: Section) -> None:
        layers = (section.properties, self._document), *node.fields.layers
        node.fields, node.section = Fields(node.fields.type, layers), section
        if isinstance(groups := section.attributes.get("groups"), list):
            node.groups |= frozenset(map(str, groups))

    def _own(self, path: _Path) -> TreeNode | None:
        """The node at a path, made this scene's own so that it may be changed."""
        node = self._root
        for step in path:
            if step not in node.children:
                if not node.is_opaque:
                    return None
                node.children[step] = self._opaque(step, "", None)
            if (child := node.children[step]).document is not self._document:
                child = node.children[step] = child.copy(self._document)
            node = child
        return node

    def _by_id_path(self, ids: object) -> _Path | None:
        """Each id is that of a node in the scene that the one before it instances."""
        node, path = self._root, []
        for unique_id in ids.arguments if isinstance(ids, Call) else []:
            if not (found := _search(node, unique_id)):
                return None
            node, path = found[0], path + found[1]
        return path

    def _renamed(self, path: _Path, section: Section) -> TreeNode | None:
        """Godot looks for the id in the nearest instance."""
        nodes = [self._root]
        for step in path:
            nodes.append(nodes[-1].children[step])
        depth = max((depth for depth, node in enumerate(nodes) if node.prefab), default=0)
        found = _search(nodes[depth], section.attributes.get("unique_id"))
        return found and self._own(path[:depth] + found[1])

    def _measure(self, node: TreeNode) -> None:
        children = node.children.values()
        for child in children:
            if child.document is self._document:
                self._measure(child)
        node.size = 1 + sum(child.size for child in children)


def _search(top: TreeNode, unique_id: object) -> tuple[TreeNode, _Path] | None:
    """Ids are unique within one file, so the nodes of the top's own scene come first."""
    if not unique_id:
        return None
    waiting = deque((child, [name]) for name, child in top.children.items())
    deeper: deque[tuple[TreeNode, _Path]] = deque()
    while waiting or deeper:
        node, path = (waiting or deeper).popleft()
        if node.unique_id == unique_id:
            return node, path
        queue = deeper if node.prefab else waiting
        queue += ((child, [*path, name]) for name, child in node.children.items())
    return None


def _name_of(section: Section) -> str:
    return str(section.attributes.get("name", ""))
