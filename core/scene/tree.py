"""A level's nodes, and the ways among them."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from operator import attrgetter

from .collider import Collider
from .grid import grids_and_loose
from .node import Node, Role
from .physics import BodyKind

ROLES = {BodyKind.STATIC: Role.SCENERY, BodyKind.MOVING: Role.MOVING, BodyKind.AREA: Role.AREA}


class Tree:
    def __init__(self, read: Callable[[], Sequence[Node]] = tuple) -> None:
        """`read` is called once at most, so what needs only colliders never pays for nodes."""
        self._read = read

    @classmethod
    def of_colliders(cls, colliders: Sequence[Collider]) -> "Tree":
        """For a level that holds nothing else."""
        return cls(lambda: [_node_of(collider) for collider in colliders])

    @cached_property
    def nodes(self) -> Sequence[Node]:
        """Parents come before their children, and siblings in the order of their editor."""
        return self._read()

    def children(self, node: Node | None) -> Sequence[Node]:
        """Those of None are the roots."""
        return self._children.get(node, ())

    def family(self, node: Node) -> Iterator[Node]:
        """Itself, and all below it."""
        waiting = [node]
        while waiting:
            yield (member := waiting.pop())
            waiting += reversed(self.children(member))

    def holder(self, collider: Collider) -> Node | None:
        if node := self._holders.get(id(collider)):
            return node
        return self._holders.get(collider.layer) if collider.place and collider.place.cell else None

    @cached_property
    def _children(self) -> dict[Node | None, list[Node]]:
        children: dict[Node | None, list[Node]] = {}
        for node in self.nodes:
            children.setdefault(node.parent, []).append(node)
        return children

    @cached_property
    def _holders(self) -> dict[int | str, Node]:
        """By the ids of loose colliders, and by the names of grids."""
        holders: dict[int | str, Node] = {}
        for node in filter(attrgetter("colliders"), self.nodes):
            grids, loose = grids_and_loose(node.colliders)
            for key in (*map(id, loose), *(grid.layer.name for grid in grids)):
                holders[key] = node
        return holders


def _node_of(collider: Collider) -> Node:
    role, traits = ROLES[collider.physics.kind], collider.layer
    return Node(collider.name, role=role, part=collider.part, colliders=(collider,), traits=traits)
