"""A scene as the rules see it during one check: without its helpers, and with what they share."""

from collections.abc import Sequence
from functools import cached_property

from ..check.findings import Finding
from ..flat.overlaps import pair_limit
from ..progress import Steps, in_batches
from ..scene.collider import Collider
from ..scene.node import Node, Role
from ..scene.scene import Scene
from .pairs import Searcher, collider_order


class Level:
    def __init__(self, scene: Scene) -> None:
        self.scene, self.settings, self.tree = scene, scene.settings, scene.tree

    @cached_property
    def nodes(self) -> Sequence[Node]:
        return [node for node in self.tree.nodes if node.role is not Role.HELPER]

    @cached_property
    def colliders(self) -> Sequence[Collider]:
        return sorted(self.scene.colliders, key=collider_order)

    def search(self, searcher: Searcher) -> Steps[list[Finding]]:
        search = searcher(self.colliders, self.settings, self.scene.upward)
        if search is None:
            return []
        return (yield from in_batches(search.find, search.pairs, pair_limit(len(self.colliders))))
