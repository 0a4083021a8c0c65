"""The nodes of a document as they stand now: parents, matrices, rigs, keys and names."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from ...errors import ParseError
from ...maths.linalg import IDENTITY, Matrix, chain, determinant
from ...maths.trs import compose
from ...scene.marks import name_stem, named_by
from .accessors import read_columns
from .document import Document, Json, extension
from .maps import from_column_major
from .schema import INSTANCING, LEVELS_OF_DETAIL, LIGHTS, POINTER, SINGLE_ROOT, damaged

DEFAULTS = {"translation": [0, 0, 0], "rotation": [0, 0, 0, 1], "scale": [1, 1, 1]}
MAX_DEPTH = 2000
_LARGEST_ENTRY = 1e60  # Determinants must stay finite.
_NODE_POINTER = re.compile(r"/nodes/([0-9]{1,9})/(.+)")


class Channel(NamedTuple):
    animation: Json
    record: Json
    node: int | None
    path: str


def channels_of(document: Document) -> Iterator[Channel]:
    for animation in document.all("animations"):
        for record in animation["channels"]:
            target = record["target"]
            pointer = extension(target, POINTER)
            if found := pointer and _NODE_POINTER.fullmatch(pointer["pointer"]):
                yield Channel(animation, record, int(found[1]), found[2])
            else:
                yield Channel(animation, record, target.get("node"), target["path"])


def local_matrix(node: Json) -> Matrix:
    if "matrix" in node:
        return from_column_major(node["matrix"])
    if DEFAULTS.keys().isdisjoint(node):
        return IDENTITY
    translation, (x, y, z, w), scale = (node.get(key, value) for key, value in DEFAULTS.items())
    return compose(translation, (w, x, y, z) if x or y or z else (1, 0, 0, 0), scale)


def instance_matrices(document: Document, node: Json) -> list[Matrix]:
    attributes = (extension(node, INSTANCING) or {}).get("attributes", {})
    parts = {
        key: read_columns(document, attributes[key.upper()], f"VEC{len(default)}")
        for key, default in DEFAULTS.items()
        if key.upper() in attributes
    }
    if len({document.all("accessors")[index]["count"] for index in attributes.values()}) > 1:
        raise damaged("the attributes of some instances differ in length")
    elements = (zip(*columns, strict=True) for columns in parts.values())
    rows = zip(*elements, strict=True)
    return [local_matrix(dict(zip(parts, row, strict=True))) for row in rows]


def lower_details(node: Json) -> list[int]:
    """The nodes that take its place at a distance. They are in no list of children."""
    return (extension(node, LEVELS_OF_DETAIL) or {}).get("ids", [])


class Hierarchy:
    def __init__(self, document: Document) -> None:
        self.document, self.nodes = document, document.all("nodes")
        self.parents = self._find_parents()
        self.children: list[list[int]] = [[] for _ in self.nodes]
        for child, parent in self.parents.items():
            self.children[parent].append(child)
        self.order = self._parents_first()
        self.locals = [local_matrix(node) for node in self.nodes]
        self.worlds = list(self.locals)
        self.mirrored = [False] * len(self.nodes)
        """In the world. Signs are counted, so that a scale of zero hides nothing."""
        for index in self.order:
            self._place(index)
        self.keyed: dict[int | None, set[str]] = {}
        for channel in channels_of(document):
            if channel.path in DEFAULTS:
                self.keyed.setdefault(channel.node, set()).add(channel.path)

    def _find_parents(self) -> dict[int, int]:
        parents: dict[int, int] = {}
        for index, node in enumerate(self.nodes):
            for child in node.get("children", ()):
                if parents.setdefault(child, index) != index:
                    raise damaged(f"node {child} has two parents")
        for index, parent in list(parents.items()):
            for lower in lower_details(self.nodes[index]):
                parents.setdefault(lower, parent)
        return parents

    def _parents_first(self) -> list[int]:
        order = []
        stack = [(i, 1) for i in reversed(range(len(self.nodes))) if i not in self.parents]
        while stack:
            index, depth = stack.pop()
            if depth > MAX_DEPTH:
                raise ParseError(f"its nodes are nested deeper than the limit of {MAX_DEPTH:,}")
            order.append(index)
            stack += [(child, depth + 1) for child in reversed(self.children[index])]
        if len(order) < len(self.nodes):
            raise damaged("a node is its own ancestor")
        return order

    def _place(self, index: int) -> None:
        node, parent = self.nodes[index], self.parents.get(index)
        signs = [determinant(self.locals[index])] if "matrix" in node else node.get("scale", ())
        self.mirrored[index] = sum(sign < 0 for sign in signs) % 2 == 1
        if parent is not None:
            self.mirrored[index] ^= self.mirrored[parent]
            self.worlds[index] = chain(self.worlds[parent], self.locals[index])
        if any(abs(value) > _LARGEST_ENTRY for row in self.worlds[index] for value in row):
            raise damaged(f"the transform of node {index} is too large")

    def lineage(self, index: int | None) -> Iterator[int]:
        """The node, and its ancestors up to the root."""
        while index is not None:
            yield index
            index = self.parents.get(index)

    def with_ancestors(self, nodes: Iterable[int]) -> set[int]:
        found: set[int] = set()
        for node in nodes:
            for index in self.lineage(node):
                if index in found:
                    break
                found.add(index)
        return found

    def with_descendants(self, nodes: Iterable[int]) -> set[int]:
        found, queue = set(), list(nodes)
        for index in queue:
            if index not in found:
                found.add(index)
                queue += [*self.children[index], *lower_details(self.nodes[index])]
        return found

    def joints_of(self, index: int) -> list[int]:
        """Those that move the node's mesh; none if it is not skinned."""
        node = self.nodes[index]
        skinned = "skin" in node and "mesh" in node
        return self.document.all("skins")[node["skin"]]["joints"] if skinned else []

    @cached_property
    def bones(self) -> set[int]:
        """Joints, and the nodes between them and the one that holds their whole rig."""
        bones: set[int] = set()
        for joints in (set(skin["joints"]) for skin in self.document.all("skins")):
            rig = self.with_ancestors(joints)
            tops = [index for index in rig if index not in self.parents]
            while len(tops) == 1 and tops[0] not in joints:
                rig.remove(tops[0])
                tops = [child for child in self.children[tops[0]] if child in rig]
            bones |= rig
        return bones

    def is_object(self, index: int) -> bool:
        """As Blender counts them: a bone is none, unless it is all there is to name its rig."""
        return index not in self.bones or index not in self.parents or "mesh" in self.nodes[index]

    def is_lower(self, index: int) -> bool:
        """Whether it is another node's lower level of detail."""
        return index in self._lower

    @cached_property
    def _lower(self) -> set[int]:
        return {i for own, node in enumerate(self.nodes) for i in lower_details(node) if i != own}

    @cached_property
    def single_root(self) -> int | None:
        """Where the file says that its first node is the scene, Godot imports no other root."""
        is_single = SINGLE_ROOT in self.document.root.get("extensionsUsed", ())
        return 0 if is_single and self.nodes and 0 not in self.parents else None

    def is_aimed(self, index: int) -> bool:
        return "camera" in self.nodes[index] or extension(self.nodes[index], LIGHTS) is not None

    def turns_or_scales(self, index: int) -> bool:
        return not self.keyed.get(index, set()).isdisjoint(("rotation", "scale"))

    @cached_property
    def labels(self) -> dict[int, str]:
        """A name for each node, which for objects is unique, after Blender's importer."""
        labels, taken, numbers = {}, set(), Counter()
        for index in self.order:
            label = self._own_name(index)
            if self.is_object(index):
                stem = name_stem(label)
                while label in taken:
                    numbers[stem] += 1
                    label = f"{stem}.{numbers[stem]:03}"
                taken.add(label)
            labels[index] = label
        return labels

    def _own_name(self, index: int) -> str:
        node = self.nodes[index]
        if node.get("name"):
            return node["name"]
        if "mesh" in node:
            return self.document.all("meshes")[node["mesh"]].get("name") or f"Mesh_{node['mesh']}"
        if "camera" in node:
            return self.document.all("cameras")[node["camera"]].get("name") or "Camera"
        return f"Node_{index}"

    def matching(self, patterns: Sequence[str] | None) -> set[int]:
        """The objects of these names, and the roots of such scenes. No pattern means all."""
        if not patterns:
            return set(self.order)
        groups = [
            (name, [index])
            for index in filter(self.is_object, self.order)
            for name in (self.labels[index], self.nodes[index].get("name"))
        ]
        groups += [(s.get("name"), s.get("nodes", [])) for s in self.document.all("scenes")]
        return set(named_by(patterns, [(name, nodes) for name, nodes in groups if name]))
