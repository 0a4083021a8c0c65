"""A scene as the rules see it during one check: without its helpers, and with what they share."""

from collections.abc import Callable, Iterable, Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import chain
from math import inf
from typing import Any, TypeVar

from ..flat.overlaps import pair_limit
from ..flat.predicates import Bounds, grown
from ..maths.linalg import Vec3
from ..progress import Steps, in_batches
from ..scene.collider import Collider, footprint
from ..scene.findings import Finding, Unread
from ..scene.grid import grids_and_loose
from ..scene.node import Node, Role
from ..scene.physics import BodyKind
from ..scene.scene import Scene
from ..scene.stacks import Stack, find_stacks
from ..scene.tree import Tree
from ..solid.box_index import BoxIndex
from .geometry import Box, do_boxes_meet
from .pairs import Search, collider_order
from .tiles import Tiles, stays_in_bulk

_Shared = TypeVar("_Shared")
# In pixels. Larger tiles are backdrops, and say nothing of the size of a player.
_LONGEST_METRE = 64
# In metres. A crack or a ledge that is any larger is seen at a glance, and is likely meant.
_MARGIN, _PIXEL_MARGIN = 0.05, 0.1


class Level:
    def __init__(self, scene: Scene) -> None:
        if scene.y_down:
            scene = scene._replace(metre=min(scene.metre, _LONGEST_METRE))
        self.scene = scene
        # Rules find accepted pairs too, so that the run can count them.
        self.settings = scene.settings._replace(accepted=frozenset(), accepted_parts=frozenset())
        self.tree = scene.tree if scene.tree.nodes else Tree.of_colliders(scene.colliders)
        self.earlier: list[Finding] = []
        """What the rules before this one found. A rule adds no second finding for their causes."""
        self.cut_short = ""
        """Why a search stopped before its end, if one did."""
        self.undecided: dict[str, str] = {}
        """By code: where a rule drew no conclusion, because of what was not read."""
        self._shared: dict[object, Any] = {}

    def shared(self, work: Callable[["Level"], _Shared]) -> _Shared:
        """Does it once for all rules that ask."""
        if work not in self._shared:
            self._shared[work] = work(self)
        return self._shared[work]

    @cached_property
    def stacks(self) -> list[Stack]:
        if "duplicate" in self.settings.ignore:
            return []
        return find_stacks(self.tree, self.settings.slack)

    @cached_property
    def extra_copies(self) -> set[Node]:
        """All that `duplicate` would delete. No other rule sees these."""
        extras: set[Node] = set()
        for stack in self.stacks:
            for copy in stack.copies:
                extras.update(self.tree.family(copy) if stack.is_spare(copy) else (copy,))
        return extras

    @cached_property
    def nodes(self) -> Sequence[Node]:
        extras = self.extra_copies
        return [n for n in self.tree.nodes if n.role is not Role.HELPER and n not in extras]

    @cached_property
    def colliders(self) -> Sequence[Collider]:
        """Of the grids that stay in bulk, only the cells that touch something or overlap."""
        loose, tiles = self._loose_and_tiles
        if not tiles:
            return loose
        ignored = BodyKind.AREA if self.settings.ignore_areas else None
        boxes = (it.shape.bounds for it in loose if it.physics.kind is not ignored)
        cells = [tiles.near(grown(footprint(box), self.floor_margin)) for box in boxes]
        return _in_order(chain(loose, tiles.overlapping(self._excuses_by_name), *cells))

    @cached_property
    def _loose_and_tiles(self) -> tuple[list[Collider], Tiles | None]:
        extras: set[int] = set()
        for node in () if self.settings.all_pairs else self.extra_copies:
            extras.update(map(id, chain(*grids_and_loose(node.colliders))))
        grids, loose = grids_and_loose(self.scene.colliders)
        grids = [grid for grid in grids if id(grid) not in extras]
        bulk = [grid for grid in grids if stays_in_bulk(grid, self.settings)]
        loose = chain(loose, *(grid for grid in grids if not stays_in_bulk(grid, self.settings)))
        kept = sorted((it for it in loose if id(it) not in extras), key=collider_order)
        return kept, Tiles(bulk, self.settings) if bulk else None

    def _excuses_by_name(self, a: Collider, b: Collider) -> bool:
        """Two cells, but not the rest of their layers."""
        finding = Finding("overlap", (a.name, b.name), "", pair=(a, b))
        is_whole = any(self.ignores(node, "overlap") for node in self.nodes_of(finding))
        return not is_whole and self.excuses(finding)

    @property
    def floor_margin(self) -> float:
        """The widest crack and the highest ledge that are looked for unasked."""
        return self.scene.metre * (_PIXEL_MARGIN if self.scene.y_down else _MARGIN)

    @cached_property
    def is_cell(self) -> list[bool]:
        """For each of its colliders, whether it belongs to a grid."""
        return [bool(c.place and c.place.cell) for c in self.colliders]

    def near(self, box: Box) -> list[Collider]:
        """The colliders whose bounds meet these, in bulk or not."""
        loose, tiles = self._loose_and_tiles
        found = [loose[index] for index in self._index.meeting(_with_depth(box))]
        if not tiles:
            return found
        cells = (it for it in tiles.near(footprint(box)) if do_boxes_meet(it.shape.bounds, box))
        return _in_order(chain(found, cells))

    def over(self, area: Bounds) -> list[Collider]:
        """The colliders whose footprints meet this one."""
        if not self.scene.is_solid:
            return self.near(area)
        low, high = [*area[:2]], [*area[2:]]
        low.insert(self.scene.up, -inf)
        high.insert(self.scene.up, inf)
        return self.near((*low, *high))

    @cached_property
    def _index(self) -> BoxIndex:
        return BoxIndex([_with_depth(it.shape.bounds) for it in self._loose_and_tiles[0]])

    def unread_in(self, box: Box) -> Unread | None:
        """Something that may collide there, unknown to the check."""
        parts = (part for part in self.scene.unread if part.may_collide)
        return next((p for p in parts if not p.bounds or do_boxes_meet(p.bounds, box)), None)

    def body_of(self, collider: Collider) -> Node | None:
        """What its author would select to move it."""
        holder = self.tree.holder(collider)
        return next((node for node in holder.lineage() if node.is_body), holder) if holder else None

    def is_scenery(self, collider: Collider) -> bool:
        """Doors and platforms that keys move count too: they slide through walls by design."""
        physics = collider.physics
        if physics.kind is not BodyKind.MOVING:
            return physics.kind is BodyKind.STATIC
        is_platform = physics.one_way or physics.node_type.startswith("Animatable")
        return bool(is_platform) or self.is_animated(collider)

    def is_animated(self, collider: Collider) -> bool:
        holder = self.tree.holder(collider)
        return bool(holder and any(node.is_animated for node in holder.lineage()))

    def nodes_of(self, finding: Finding) -> tuple[Node, ...]:
        return finding.nodes or tuple(filter(None, map(self.tree.holder, finding.pair)))

    def told(self, code: str) -> set[Node]:
        """The nodes that a rule before this one has blamed."""
        return {f.nodes[0] for f in self.earlier if f.code == code and f.nodes}

    def standing(self, code: str) -> list[Finding]:
        """What a rule before this one found, and the user has neither ignored nor accepted."""
        found = (it for it in self.earlier if it.code == code and not self.excuses(it))
        return [it for it in found if not self.scene.settings.accepts_finding(code, it.labels)]

    def ignores(self, node: Node, code: str) -> bool:
        return any(
            code in link.ignored or "all" in link.ignored or self._matches(link.label)
            for link in node.lineage()
        )

    def excuses(self, finding: Finding) -> bool:
        """Whether the user has ignored or accepted it."""
        if not self._has_excuses:
            return False
        nodes = self.nodes_of(finding)
        if any(self.ignores(node, finding.code) for node in nodes):
            return True
        if any(map(self._matches, finding.objects)):
            return True
        two = finding.pair or nodes
        return len(two) == 2 and self.scene.settings.accepts(*two)

    @cached_property
    def _has_excuses(self) -> bool:
        own = self.scene.settings
        listed = own.ignore_objects or own.accepted or own.accepted_parts
        return bool(listed) or any(node.ignored for node in self.tree.nodes)

    def _matches(self, name: str) -> bool:
        return any(name == p or fnmatchcase(name, p) for p in self.settings.ignore_objects)

    def search(self, search: Search | None) -> Steps[list[Finding]]:
        if search is None:
            return []
        limit = pair_limit(len(self.scene.colliders))
        findings = yield from in_batches(search.find, search.pairs, limit + 1)
        if len(findings) > limit:
            self.cut_short = f"stopped at the limit of {limit:,} pairs; fix these and check again"
        return findings[:limit]

    def length(self, value: float) -> str:
        unit, size = ("px", 1) if self.scene.y_down else ("m", self.scene.metre)
        return f"{float(f'{value / size:.3g}'):,g} {unit}"

    def in_world(self, vector: Sequence[float]) -> Vec3:
        """From the colliders' axes to the nodes'."""
        lifted = [0.0, 0.0, 0.0]
        for axis, value in zip(self.axes, vector, strict=True):
            lifted[axis] = value
        return lifted[0], lifted[1], lifted[2]

    def in_shapes(self, point: Vec3) -> tuple[float, ...]:
        """From the nodes' axes to the colliders'."""
        return tuple(point[axis] for axis in self.axes)

    @property
    def axes(self) -> tuple[int, ...]:
        return (0, 1, 2) if self.scene.is_solid else self.scene.plane


def _in_order(colliders: Iterable[Collider]) -> list[Collider]:
    """Each once."""
    return sorted({id(collider): collider for collider in colliders}.values(), key=collider_order)


def _with_depth(box: Box) -> Box:
    return box if len(box) == 6 else (box[0], box[1], 0, box[2], box[3], 0)
