"""Who plays which part in a finding's picture."""

from collections.abc import Sequence
from typing import NamedTuple

from ...scene.collider import Collider
from ...scene.findings import Finding
from ...scene.node import Node, Role
from ...scene.physics import BodyKind
from ...scene.scene import Scene
from .canvas import Look, Panel

_BY_BODY = {BodyKind.STATIC: Look.SCENERY, BodyKind.MOVING: Look.MOVING, BodyKind.AREA: Look.AREA}
_BY_ROLE = {Role.MOVING: Look.MOVING, Role.AREA: Look.AREA}
_CULPRITS = (Look.FIRST, Look.SECOND)
_LONGEST_NAME = 48


class Cast(NamedTuple):
    colliders: dict[int, tuple[Collider, Look]]
    """By their ids."""
    nodes: dict[Node, Look]
    """With all below them."""
    marked: list[tuple[Node, Look]]
    """Those whose place is to be marked, if they have no shape to show it."""


def cast_of(finding: Finding, scene: Scene) -> Cast:
    """The first two objects of a finding are its culprits. The rest of a stack lies there too."""
    cast = Cast({}, {}, [])
    if not finding.pair and "cell" in next(iter(finding.details.get("places", ())), {}):
        return cast  # It is about one cell, and not about its whole layer.
    heads = dict(zip(finding.nodes, _CULPRITS, strict=False))
    if len(heads) == 2 and finding.nodes[0] in finding.nodes[1].lineage():
        del heads[finding.nodes[1]]
    cast.marked.extend(reversed(heads.items()))
    if len(finding.pair) < 2:
        for head in heads:
            for node in scene.tree.family(head):
                cast.nodes[node] = next(heads[up] for up in node.lineage() if up in heads)
    for node, look in cast.nodes.items():
        # Of a layer, the finding may name one cell.
        named = [collider for collider in node.colliders if collider.name in finding.objects]
        cast.colliders.update({id(it): (it, look) for it in named or node.colliders})
    # A body's hitbox or field of view is no part of what went wrong with the body.
    solid = {key: it for key, it in cast.colliders.items() if collider_look(it[0]) is not Look.AREA}
    if len({look for _, look in solid.values()}) == len(
        {look for _, look in cast.colliders.values()}
    ):
        cast = cast._replace(colliders=solid)
    looks = _CULPRITS if len(finding.pair) > 1 or not heads else (Look.SECOND,)
    for collider, look in zip(finding.pair, looks, strict=False):
        cast.colliders.setdefault(id(collider), (collider, look))
    if len(finding.pair) > 1:
        cast.marked.clear()
    return cast


def collider_look(collider: Collider) -> Look:
    return _BY_BODY[collider.physics.kind]


def node_look(node: Node) -> Look:
    return _BY_ROLE.get(node.role, Look.SCENERY)


def fault_size(finding: Finding) -> float:
    """How deep, wide or high it is, if it is measured so."""
    sizes = (finding.details.get(key) for key in ("depth", "width", "height"))
    return next((float(size) for size in sizes if isinstance(size, int | float)), 0.0)


def corners(box: Sequence[float]) -> tuple[Sequence[float], Sequence[float]]:
    return box[: len(box) // 2], box[len(box) // 2 :]


def write_names(panel: Panel, finding: Finding, cast: Cast) -> None:
    heads = [node for node, _ in reversed(cast.marked)]
    named = heads or finding.pair
    names = [it.label for it in named] or finding.objects
    for row, (name, look) in enumerate(zip(names, _CULPRITS, strict=False), 1):
        short = name if len(name) <= _LONGEST_NAME else "…" + name[1 - _LONGEST_NAME :]
        panel.text(8, 2 + 14 * row, short, look.stroke)
