"""Props: which colliders stand for which drawn meshes."""

from typing import NamedTuple

from ..scene.marks import name_stem, unreal_key, unreal_mesh_names, without_marker
from ..scene.node import Node, Role
from .level import Level


class Prop(NamedTuple):
    meshes: list[Node]
    holders: list[Node]
    """Of its colliders. A mesh that collides as it is drawn is in both lists."""
    is_named: bool
    """Whether a name or a parent ties each collider to one mesh, and not only a shared body."""


def is_drawn(node: Node) -> bool:
    return bool(node.drawing and node.drawing.is_shown)


def find_props(level: Level) -> list[Prop]:
    drawn = [node for node in level.nodes if is_drawn(node)]
    by_name = {
        (node.name if node.part else "", unreal_key(_own_name(node))): node for node in drawn
    }
    props: dict[Node, Prop] = {}
    for node in level.nodes:
        if node.colliders and node.role is not Role.AREA and not _is_grid(node):
            owner = node if is_drawn(node) else _owner(level, node, by_name)
            if owner:
                if owner not in props:
                    props[owner] = Prop(_meshes(level, owner), [], is_drawn(owner))
                props[owner].holders.append(node)
    return [prop for prop in props.values() if prop.meshes]


def _is_grid(node: Node) -> bool:
    place = node.colliders[0].place
    return bool(place and place.cell)


def _own_name(node: Node) -> str:
    return node.label.rpartition(" > ")[2]


def _owner(level: Level, holder: Node, by_name: dict[tuple[str, str], Node]) -> Node | None:
    """The mesh that it is named for, or lies under; or else the body that holds both."""
    scope, name = holder.name if holder.part else "", _own_name(holder)
    number = name.removeprefix(name_stem(name))
    names = [*unreal_mesh_names(name_stem(name)), without_marker(name_stem(name))]
    named = (by_name.get((scope, unreal_key(stem + number))) for stem in names)
    parent = holder.parent
    if parent and is_drawn(parent):
        return parent
    if mesh := next(filter(None, named), None):
        return mesh
    body = level.body_of(holder.colliders[0]) or holder
    if body.is_body and _meshes(level, body):
        return body
    return body.parent if body.parent and is_drawn(body.parent) else None


def _meshes(level: Level, owner: Node) -> list[Node]:
    """It and those below it, but for those that are bodies or colliders of their own."""
    found, waiting = [], [owner]
    while waiting:
        node = waiting.pop()
        if is_drawn(node):
            found.append(node)
        waiting += (
            child
            for child in level.tree.children(node)
            if child.role is not Role.HELPER and not _stands_alone(level, child)
        )
    return found


def _stands_alone(level: Level, node: Node) -> bool:
    if node.is_body:
        return True
    below = level.tree.children(node)
    return is_drawn(node) and any(part.colliders or part.is_body for part in (node, *below))
