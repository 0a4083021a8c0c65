"""Stacks: the same thing several times in one place.

Nodes are sorted by their kind, where they stand and their traits, and only neighbours in that order
are compared in full. Parents come first, so a doubled prefab is one stack, not one for each part.
"""

import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import pairwise
from operator import add, mul
from typing import NamedTuple

from ..flat.containment import covers
from ..maths.linalg import cross, dot, is_finite, transform_point
from ..maths.tolerances import SKEW_TOLERANCE
from ..solid.boxes import size_of
from ..solid.mesh import Mesh
from ..solid.vectors import minus
from .collider import Collider
from .node import Node, Role
from .tree import Tree

Slack = Callable[[float], float]
"""How far apart two copies may lie, at this distance from the origin."""

# No grid lines up with this direction, so few nodes share a position along it.
_SWEEP = 0.5403, 0.3183, 0.1414
# What Blender, Godot and our Tiled reader put after the name of a copy.
_NUMBER = re.compile(r"(?<![\d._ ])[\d._ ]*+( ?\(id \d+\)| ?\[\d+\])?$")


class Stack(NamedTuple):
    original: Node
    copies: list[Node]
    needed: frozenset[Node]
    """The copies that have something below them that the original lacks."""

    def is_spare(self, copy: Node) -> bool:
        return copy not in self.needed


def find_stacks(tree: Tree, slack: Slack) -> list[Stack]:
    return _Search(tree, slack).stacks()


class _Search:
    def __init__(self, tree: Tree, slack: Slack) -> None:
        self._tree, self._slack = tree, slack
        self._first_holders: dict[Node | None, Node] = {}
        """Of colliders, in each node's family."""

    def stacks(self) -> list[Stack]:
        order = {node: index for index, node in enumerate(self._tree.nodes)}
        kinds: dict[Hashable, list[Node]] = {}
        for node in self._things():
            kinds.setdefault(self._kind(node), []).append(node)
        piles = [pile for nodes in kinds.values() if len(nodes) > 1 for pile in self._piles(nodes)]
        depths = {id(pile): min(len([*node.lineage()]) for node in pile) for pile in piles}
        stacks, gone = [], set()
        for pile in sorted(piles, key=lambda pile: (depths[id(pile)], order[pile[0]])):
            members = [node for node in pile if node not in gone]
            if len(members) > 1:
                stacks.append(stack := self._stack(sorted(members, key=order.__getitem__)))
                for copy in filter(stack.is_spare, stack.copies):
                    gone.update(self._tree.family(copy))
        return stacks

    def _things(self) -> Iterator[Node]:
        """Those that have, or hold, something to see or to touch; and spawns."""
        solid: set[Node | None] = set()
        for node in reversed(self._tree.nodes):
            if holder := node if node.colliders else self._first_holders.get(node):
                self._first_holders[node] = self._first_holders[node.parent] = holder
            if node.role is Role.HELPER:
                continue
            if node in solid or node.colliders or _is_drawn(node) or node.is_sprite or node.light:
                solid.add(node.parent)
            elif node.role is not Role.SPAWN:
                continue
            if is_finite(node.world):
                yield node

    def _kind(self, node: Node) -> Hashable:
        if node.role is Role.SPAWN:  # A game tells `FromCave` from `FromTown` by name alone.
            return node.kind, node.prefab, _NUMBER.sub("", node.label)
        if node.prefab:
            return node.prefab
        if node.drawing and _is_drawn(node):
            return node.drawing.materials
        # Two areas may well have one shape, and do two jobs with it.
        body = node.parent if node.shape_kind and not node.is_body else None
        return node.kind, node.role, node.light, len(node.colliders), body

    def _piles(self, nodes: list[Node]) -> Iterator[list[Node]]:
        along = {node: self._position_along(node) for node in nodes}
        farthest = max([abs(row[3]) for node in nodes for row in node.world[:3]])
        slack = 4 * self._slack(max(farthest, *map(abs, along.values())))
        crowded: dict[Node, None] = {}
        for a, b in pairwise(sorted(nodes, key=along.__getitem__)):
            if along[b] - along[a] <= slack:
                crowded[a] = crowded[b] = None
        alike: dict[Hashable, list[Node]] = {}
        for node in crowded:
            alike.setdefault(node.traits, []).append(node)
        return (pile for row in alike.values() for pile in self._piles_in_row(row, along))

    def _piles_in_row(self, row: list[Node], along: dict[Node, float]) -> Iterator[list[Node]]:
        piles: list[list[Node]] = []
        start = 0
        for node in row:
            slack = 4 * self._slack(max(abs(along[node]), *map(abs, node.position)))
            while start < len(piles) and along[piles[start][0]] < along[node] - slack:
                start += 1
            twin = next((pile for pile in piles[start:] if self._are_twins(pile[0], node)), None)
            if twin:
                twin.append(node)
            else:
                piles.append([node])
        return (pile for pile in piles if len(pile) > 1)

    def _position_along(self, node: Node) -> float:
        """Many things may stand at the origin, so it is that of a corner of what they hold."""
        point: Sequence[float] = node.position
        if node.drawing and _is_drawn(node) and not node.prefab:
            point = transform_point(node.world, node.drawing.mesh.bounds[:3])
        elif not node.prefab and (holder := self._first_holders.get(node)):
            box = holder.colliders[0].shape.bounds
            point = box[: len(box) // 2]
        return sum(map(mul, _SWEEP, point))

    def _are_twins(self, a: Node, b: Node) -> bool:
        """Of one kind. A mesh is doubled whatever hangs below it."""
        if not self._in_one_place(a, b) or self._move_apart(a, b):
            return False
        if _is_drawn(a) and not a.prefab:
            return _look_alike(a, b)
        return self._is_alike_below(a, b, with_shapes=not a.prefab)

    def _move_apart(self, a: Node, b: Node) -> bool:
        """Whether keys, a path, a body, a script or a layer take one of them from the other."""
        above = ({*a.lineage()} ^ {*b.lineage()}) - {a, b}
        if any(map(_has_a_life_of_its_own, above)):
            return True
        # Twin instances play the same animation.
        return not a.prefab and (a.is_animated or b.is_animated)

    def _in_one_place(self, a: Node, b: Node) -> bool:
        slack = self._slack(max(map(abs, a.position)))
        for ours, theirs in zip(a.world[:3], b.world[:3], strict=True):
            turn = SKEW_TOLERANCE * max(1.0, *map(abs, ours[:3]))
            if abs(ours[3] - theirs[3]) > slack or any(
                abs(ours[axis] - theirs[axis]) > turn for axis in range(3)
            ):
                return False
        return True

    def _is_alike_below(self, first: Node, second: Node, with_shapes: bool) -> bool:
        """A prefab's shapes are not compared, since an instance may switch them off."""
        waiting = [(first, second, with_shapes)]
        for a, b, with_shapes in waiting:
            ours, theirs = self._tree.children(a), self._tree.children(b)
            if len(ours) != len(theirs) or not all(map(self._is_alike, ours, theirs)):
                return False
            if with_shapes and not self._have_same_shapes(a.colliders, b.colliders):
                return False
            waiting += (
                (p, q, with_shapes and not p.prefab) for p, q in zip(ours, theirs, strict=True)
            )
        return True

    def _is_alike(self, a: Node, b: Node) -> bool:
        return (
            (a.kind, a.prefab, a.traits) == (b.kind, b.prefab, b.traits)
            and self._in_one_place(a, b)
            and _look_alike(a, b)
        )

    def _have_same_shapes(self, ours: Sequence[Collider], theirs: Sequence[Collider]) -> bool:
        return len(ours) == len(theirs) and all(map(self._is_same_shape, ours, theirs))

    def _is_same_shape(self, a: Collider, b: Collider) -> bool:
        ours, theirs = (*a.shape.bounds, *(a.span or ())), (*b.shape.bounds, *(b.span or ()))
        slack = self._slack(max(map(abs, ours)))
        if (a.physics.kind, a.physics.one_way) != (b.physics.kind, b.physics.one_way):
            return False
        if any(abs(p - q) > slack for p, q in zip(ours, theirs, strict=False)):
            return False
        if a.solid:
            return a.solid.is_same(b.solid, slack)
        return a.shape == b.shape or (
            covers(a.shape, b.shape, slack) and covers(b.shape, a.shape, slack)
        )

    def _stack(self, members: list[Node]) -> Stack:
        """The one with the most on it stays; of equals, one that a prefab brings, or the first."""
        original = max(members, key=lambda node: (self._weight(node), node.is_inherited))
        above = {*original.lineage()}
        copies = [node for node in members if node is not original]
        needed = [n for n in copies if n in above or not self._adds_nothing(n, original)]
        return Stack(original, copies, frozenset(needed))

    def _weight(self, node: Node) -> tuple[int, int]:
        family = [*self._tree.family(node)]
        return sum(len(member.colliders) for member in family), len(family)

    def _adds_nothing(self, copy: Node, original: Node) -> bool:
        if copy.colliders and not self._have_same_shapes(copy.colliders, original.colliders):
            return False
        theirs = self._tree.children(original)
        return bool(copy.prefab or not _is_drawn(copy)) or all(
            any(
                self._is_alike(child, it) and self._is_alike_below(child, it, not it.prefab)
                for it in theirs
            )
            for child in self._tree.children(copy)
        )


def _has_a_life_of_its_own(node: Node) -> bool:
    is_loose = node.is_body and node.role is Role.MOVING
    return is_loose or node.is_animated or node.is_layer or node.script is not None


def _is_drawn(node: Node) -> bool:
    return bool(node.drawing and node.drawing.is_shown)


def _look_alike(a: Node, b: Node) -> bool:
    if not (a.drawing and b.drawing):
        return a.drawing is b.drawing
    ours, theirs = a.drawing, b.drawing
    is_alike = (ours.materials, ours.is_shown) == (theirs.materials, theirs.is_shown)
    return is_alike and _is_same_mesh(ours.mesh, theirs.mesh)


def _is_same_mesh(a: Mesh, b: Mesh) -> bool:
    """A Boolean modifier gives the same mesh in another order each time."""
    if a.key == b.key:
        return True
    return (
        a.bounds == b.bounds
        and len(a.triangles.corners) == len(b.triangles.corners)
        and set(a.triangles.points) == set(b.triangles.points)
        and _facing(a) == _facing(b)
    )


def _facing(mesh: Mesh) -> tuple[float, ...]:
    """A sheet and its back are two things, and so are a room and its outer skin."""
    points, sums = mesh.triangles.points, [0.0] * 4
    for i, j, k in mesh.triangles.corners:
        a, b, c = points[i], points[j], points[k]
        normal = cross(minus(b, a), minus(c, a))
        sums = [*map(add, sums, (*normal, dot(a, normal)))]
    size = size_of(mesh.bounds) or 1.0
    return tuple(round(value / size**2, 3) for value in sums)
