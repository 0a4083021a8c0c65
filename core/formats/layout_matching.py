"""Finding each object's node in a layout, by the names that engines give imported objects."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from types import MappingProxyType
from typing import NamedTuple

from ..maths.linalg import IDENTITY, Matrix, chain
from .layouts import Node

_GODOT_FORBIDS = re.compile(r'[.:@/"%]')
_GODOT_HINT = re.compile(
    r"[-_.$](?:(?:conv)?col(?:only)?|occ(?:only)?|rigid|navmesh|vehicle|wheel)(?=[\d\s_.]*$)",
    re.IGNORECASE,
)
# What becomes of a Blender object's name. An earlier form wins over a later one.
_FORMS: tuple[Callable[[str], str], ...] = (
    lambda name: name,
    lambda name: _GODOT_FORBIDS.sub("_", name),  # Godot 4
    lambda name: _GODOT_FORBIDS.sub("", name),  # Godot 3
    lambda name: _GODOT_FORBIDS.sub("_", _GODOT_HINT.sub("", name)),
    lambda name: _GODOT_FORBIDS.sub("", _GODOT_HINT.sub("", name)),
    lambda name: re.sub(r"[\[\].:/]", "", re.sub(r"\s", "_", name)),  # three.js
    lambda name: re.sub(r"[^\w-]", "_", name),  # Unreal
)


class Matches(NamedTuple):
    objects: dict[int, str]
    """By node."""
    ambiguous: set[str]
    """Objects that fit several nodes, or that fit a node which others fit as well."""
    contested: set[int]
    """The nodes that those fit."""
    instanced: dict[int, str]
    """Nodes that show an object inside an instance, which says nothing of its own place."""


def match_names(
    nodes: list[Node],
    parents: Mapping[str, str | None],
    instancers: Mapping[str, Set[str]] = MappingProxyType({}),
) -> Matches:
    """`parents` has every object's name, with its parent's. Nothing is settled by a guess.

    `instancers` has, for each part of a prefab, the objects that show it.
    """
    matches, waiting = Matches({}, set(), set(), {}), set(parents)
    free: dict[str, list[int]] = {}
    for index, node in enumerate(nodes):
        if not node.is_bone:
            free.setdefault(node.name, []).append(index)
    for form in _FORMS:
        claims: dict[str, list[str]] = {}
        for name in waiting:
            if form(name) in free:
                claims.setdefault(form(name), []).append(name)
        for key, names in claims.items():
            waiting.difference_update(names)
            candidates = free.pop(key)
            for name in filter(instancers.__contains__, names):
                inside = _in_instances(nodes, candidates, instancers[name], _above(name, parents))
                matches.instanced.update(dict.fromkeys(inside, name))
            candidates = [index for index in candidates if index not in matches.instanced]
            if not candidates:
                continue
            index = _best(nodes, candidates, parents[names[0]]) if len(names) == 1 else None
            if index is None:
                matches.ambiguous.update(names)
                matches.contested.update(candidates)
            else:
                matches.objects[index] = names[0]
    return matches


def _above(name: str, parents: Mapping[str, str | None]) -> Iterator[str]:
    while parent := parents.get(name):
        yield (name := parent)


def _in_instances(
    nodes: list[Node], candidates: list[int], instancers: Iterable[str], ancestors: Iterable[str]
) -> Iterator[int]:
    """Below an instancer, or below any moved stranger: an instancer may have been renamed."""
    theirs, own = ({f(name) for name in names for f in _FORMS} for names in (instancers, ancestors))
    for index in candidates:
        up = nodes[index].parent
        while up is not None:
            node = nodes[up]
            if node.name in theirs or (_is_moved(node) and not (node.name in own or node.is_bone)):
                yield index
                break
            up = node.parent


def _best(nodes: list[Node], candidates: list[int], parent: str | None) -> int | None:
    """Nodes may share a name. Then only one may have the object's parent."""
    # A scene's root is often named after its file, and a body after the mesh that it holds.
    inner = [i for i in candidates if nodes[i].parent is not None or _is_moved(nodes[i])]
    candidates = inner or candidates
    holders = {nodes[index].parent for index in candidates}
    candidates = [index for index in candidates if index not in holders]
    if len(candidates) > 1:
        wanted = {form(parent) for form in _FORMS} if parent else {None}
        candidates = [index for index in candidates if _parent_name(nodes, index) in wanted]
    return candidates[0] if len(candidates) == 1 else None


def _is_moved(node: Node) -> bool:
    return node.local not in (None, IDENTITY)


def _parent_name(nodes: list[Node], index: int) -> str | None:
    parent = nodes[index].parent
    return None if parent is None else nodes[parent].name


def exported_roots(nodes: list[Node], objects: Mapping[int, str]) -> set[int]:
    """Instances of the Blender scene itself, known by changes to the objects inside them."""
    inside = {index for index in objects if nodes[index].overrides}
    for index in reversed(range(len(nodes))):
        if index in inside and nodes[index].overrides and (up := nodes[index].parent) is not None:
            inside.add(up)
    return {index for index in inside if nodes[index].instances and index not in objects}


def world_matrices(
    nodes: list[Node], objects: Mapping[int, str], current: Callable[[str], Matrix]
) -> list[Matrix | None]:
    """In the engine's axes; None where a node on the way up is unknown.

    A transform that the file inherits is taken from the node's object, through `current`.
    """
    worlds: list[Matrix | None] = []
    roots = exported_roots(nodes, objects)
    for index, node in enumerate(nodes):
        above = IDENTITY if node.parent is None else worlds[node.parent]
        if index in roots:
            # Unchanged objects are not listed and so stay. The changed ones keep their places
            # among them, wherever the whole was put.
            worlds.append(IDENTITY)
            continue
        local = node.local or (current(objects[index]) if index in objects else None)
        if local is None and node.instances:
            local = IDENTITY  # The root of an inherited scene.
        worlds.append(chain(above, local) if above and local else None)
    return worlds
