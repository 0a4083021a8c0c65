"""The nodes of a scene as the running game has them: each instance's own, in their places."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from ...errors import ParseError
from ...maths.linalg import IDENTITY, Matrix, chain
from ...scene.collider import Place
from ...scene.marks import says_spawn
from .animation import moved_paths
from .classes import MARKERS, SHAPES_2D, TILE_MAPS, Space, has_solids, space_of
from .resources import Document, Fields, kept
from .syntax import Section
from .transforms import local_matrix
from .tree_node import TreeNode

_INHERIT, _DISABLED = 0, 4


@dataclass(slots=True, eq=False)
class Placed:
    node: TreeNode
    fields: Fields
    path: str
    """From the root. The root's own is its name."""
    parent: "Placed | None"
    space: Space
    local: Matrix
    world: Matrix
    is_top_level: bool
    """Whether `local` is relative to the world, and not to its parent."""
    section: Section | None
    """In the level's own file, if that adds or changes it."""
    line: int
    """In the level's own file: that of the node, or of the instance that brings it."""
    is_inherited: bool
    is_visible: bool
    is_processed: bool
    is_keyed: bool = False
    """Whether an animation, a path, a bone or another node sets its own transform."""
    children: dict[str, "Placed"] = field(default_factory=dict)

    @property
    def place(self) -> Place:
        x, y, z, _ = self.world
        position = (x[3], y[3], z[3]) if self.space is Space.SOLID else (x[3], y[3])
        return tuple.__new__(Place, (self.line, position, self.path, "", None, None))

    def family(self) -> Iterator["Placed"]:
        """Itself, and all below it."""
        waiting: list[Placed] = [self]
        while waiting:
            yield (member := waiting.pop())
            waiting += reversed(member.children.values())

    def at(self, node_path: str) -> "Placed | None":
        """What a `NodePath` of this node names."""
        found: Placed | None = self
        for step in node_path.partition(":")[0].split("/"):
            if found and step.startswith("%"):
                found = found._unique(step[1:])
            elif found and step not in (".", ""):
                found = found.parent if step == ".." else found.children.get(step)
        return found

    def _unique(self, name: str) -> "Placed | None":
        scene = self
        while scene.parent and not scene.node.prefab:
            scene = scene.parent
        named = (it for it in scene.family() if it.node.name == name)
        return next((it for it in named if it.fields.flag("unique_name_in_owner")), None)


class _Own(NamedTuple):
    """What a node brings to its place, whoever its parent is."""

    space: Space
    local: Matrix
    is_top_level: bool
    is_visible: bool
    process_mode: int
    moves: tuple[str, ...]


# Godot saves a position of NaN as it is. On a sprite or a camera, that spoils nothing else.
_ADRIFT = _Own(Space.NONE, IDENTITY, True, False, _INHERIT, (".",))


def _holds_geometry(top: TreeNode) -> bool:
    nodes = [top]
    for node in nodes:
        if node.fields.type in (*SHAPES_2D, *TILE_MAPS) or has_solids(node.fields):
            return True
        if node.fields.type in MARKERS and says_spawn(node.name):
            return True
        nodes += node.children.values()
    return False


@kept
def _own(node: Fields) -> _Own:
    return _Own(
        space_of(node),
        local_matrix(node),
        node.flag("top_level"),
        node.flag("visible", True),
        node.integer("process_mode") if not node.is_godot_3 else _INHERIT,
        moved_paths(node),
    )


def walk(root: TreeNode, parent: Placed | None = None, path: str = "") -> list[Placed]:
    """Parents first, in the editor's order. A scene that a tile places has a `parent` and path."""
    level: Document | None = None if parent else root.document
    path = path or (f"/{root.name}" if root.name in root.children else root.name)
    placed: list[Placed] = []
    movers: list[tuple[Placed, tuple[str, ...]]] = []
    waiting = [(root, parent, path)]
    while waiting:
        node, above, path = waiting.pop()
        try:
            own = _own(node.fields)
        except ParseError as error:
            if _holds_geometry(node):
                raise ParseError(f'node "{path}": {error}') from None
            own = _ADRIFT
        placed.append(it := _place(node, own, above, path, level))
        if own.moves:
            movers.append((it, own.moves))
        if node.children:
            prefix = f"{path}/" if above else ""
            waiting += [(c, it, prefix + name) for name, c in reversed(node.children.items())]
    for mover, paths in movers:
        for target in filter(None, map(mover.at, paths)):
            target.is_keyed = True
    return placed


def _place(
    node: TreeNode, own: _Own, parent: Placed | None, path: str, level: Document | None
) -> Placed:
    space, local, is_top_level, is_visible, process_mode, _ = own
    section = node.section if node.document is level else None
    above, line, is_processed = IDENTITY, section.line if section else 0, process_mode != _DISABLED
    if parent:
        if not node.fields.type and space is Space.NONE:  # An unread scene is of its parent's kind.
            space = parent.space
        if parent.space is space or (space is Space.FLAT and parent.fields.type == "CanvasLayer"):
            is_visible = is_visible and parent.is_visible
        is_top_level = is_top_level or parent.space is not space
        if not is_top_level:
            above = parent.world
        if process_mode == _INHERIT:
            is_processed = parent.is_processed
        line = line or parent.line
    placed = Placed(
        node,
        node.fields,
        path,
        parent,
        space,
        local,
        above if local is IDENTITY else chain(above, local),
        is_top_level,
        section,
        line,
        node.owner is not level,
        is_visible,
        is_processed,
    )
    if parent:
        parent.children[node.name] = placed
    return placed
