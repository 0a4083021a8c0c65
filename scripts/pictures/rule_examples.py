"""A small level for each rule, with the one fault that the rule's entry gives as its example."""

from collections.abc import Callable
from itertools import product
from math import cos, sin
from pathlib import Path

from spirit_level.core import compose, read_level
from spirit_level.core.maths.linalg import Vec3, chain
from spirit_level.core.maths.symmetry import symmetry_of
from spirit_level.core.scene.collider import Collider
from spirit_level.core.scene.node import Drawing, Material, Node, Role
from spirit_level.core.scene.physics import BodyKind, Physics
from spirit_level.core.scene.scene import Scene, Source
from spirit_level.core.scene.settings import Settings
from spirit_level.core.scene.tree import Tree
from spirit_level.core.solid.mesh import Mesh, Triangles
from spirit_level.core.solid.solids import cylinder_solid, mesh_solid

_SIDES = (0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)
_CROSSED = """<map orientation="orthogonal" width="12" height="8" tilewidth="16" tileheight="16">
<objectgroup name="Collision">
<object id="1" name="Floor" x="0" y="96" width="192" height="16"/>
<object id="2" name="Rock" x="64" y="48"><polygon points="0,48 64,0 8,4 64,48"/></object>
</objectgroup></map>"""


def box(
    name: str,
    size: Vec3,
    at: Vec3,
    *,
    parent: Node | None = None,
    turn: float = 0,
    scale: Vec3 = (1, 1, 1),
    collides: BodyKind | None = BodyKind.STATIC,
    is_shown: bool = True,
    paint: str = "",
) -> Node:
    points = [*product(*((-side / 2, side / 2) for side in size))]
    corners = [each for a, b, c, d in _SIDES for each in ((a, b, c), (a, c, d))]
    mesh = Mesh(size, lambda: Triangles(points, corners))
    local = compose(at, (cos(turn / 2), 0, 0, sin(turn / 2)), scale)
    world = chain(parent.world, local) if parent else local
    colliders = []
    if collides:
        colliders = [Collider(name, mesh_solid(world, mesh), physics=Physics(collides))]
    drawing = Drawing(mesh, (Material(paint),), is_shown)
    return Node(name, parent, local, world, drawing=drawing, colliders=colliders)


def spawn(at: Vec3) -> Node:
    world = compose(at, (1, 0, 0, 0), (1, 1, 1))
    return Node("Spawn", None, world, world, Role.SPAWN)


def floor() -> Node:
    return box("Floor", (6, 6, 0.2), (0, 0, -0.1))


def crate(name: str = "Crate", x: float = 0, y: float = 0, **more: object) -> Node:
    return box(name, (1, 1, 1), (x, y, 0.5), **more)


def level(*nodes: Node, source: Source = Source.GLTF, **settings: object) -> Scene:
    colliders = [collider for node in nodes for collider in node.colliders]
    tree = Tree(lambda: nodes)
    return Scene(colliders, Settings(**settings), tree=tree, source=source, is_solid=True)


def _collider_off(_: Path) -> Scene:
    hull = crate("UCX_Crate", 1.4, 0.3, is_shown=False)
    return level(floor(), crate(collides=None), hull)


def _scaled(_: Path) -> Scene:
    world = compose((0, 0, 0.6), (1, 0, 0, 0), (2.5, 1, 1))
    shape = Collider("Barrel", cylinder_solid(world, 0.5, 0.6))
    barrel = Node("Barrel", None, world, world, colliders=[shape], shape_kind="cylinder")
    return level(floor(), barrel, source=Source.GODOT)


def _sheared(_: Path) -> Scene:
    stretch = compose((0, 0, 0), (1, 0, 0, 0), (2.5, 1, 1))
    group = Node("Props", None, stretch, stretch)
    return level(floor(), group, crate(parent=group, turn=0.6))


def _two_floors(x: float, z: float) -> Scene:
    return level(box("Tile", (2, 2, 0.2), (0, 0, 0)), box("Tile.001", (2, 2, 0.2), (x, 0, z)))


def _bad_collider(folder: Path) -> Scene:
    (path := folder / "crossed.tmx").write_text(_CROSSED, encoding="utf-8")
    return read_level(path)


def _asymmetric(_: Path) -> Scene:
    mirror = symmetry_of("MIRROR", 2, (1, 0, 0), (0, 0, 1), (0, 0, 0))
    return level(floor(), crate("Crate.L", -1.5), crate("Crate.R", 1.5, 0.5), symmetry=mirror)


_LOOSE = {"collides": BodyKind.MOVING}
EXAMPLES: dict[str, Callable[[Path], Scene]] = {
    "duplicate": lambda _: level(floor(), crate(), crate("Crate.001"), crate("Other", 1.6, 0.8)),
    "collider_off": _collider_off,
    "stuck": lambda _: level(
        floor(), box("Wall", (4, 0.4, 2.5), (0, 0, 1.25)), spawn((0, -0.2, 0))
    ),
    "no_ground": lambda _: level(box("Floor", (3, 3, 0.2), (0, 0, -0.1)), spawn((2.2, 0, 0))),
    "flicker": lambda _: level(
        box("Floor", (4, 4, 0.2), (0, 0, -0.1), paint="Stone"),
        box("Rug", (2, 1.4, 0.05), (0, 0, -0.025), paint="Wool", collides=None),
    ),
    "scaled": _scaled,
    "overlap": lambda _: level(
        floor(), crate(**_LOOSE), crate("Crate.001", 0.7, 0.3, turn=0.4, **_LOOSE)
    ),
    "gap": lambda _: _two_floors(2.04, 0),
    "step": lambda _: _two_floors(2, 0.04),
    "no_collider": lambda _: level(
        *(box(f"Platform{n}-col", (1.5, 1.5, 0.2), (2 * n, 0, 0.4 * n)) for n in (-1, 1, 2)),
        box("Platform0", (1.5, 1.5, 0.2), (0, 0, 0), collides=None),
    ),
    "bad_collider": _bad_collider,
    "mirrored": lambda _: level(floor(), box("Wall", (3, 0.4, 2), (0, 0, 1), scale=(-1, 1, 1))),
    "sheared": _sheared,
    "zero_scale": lambda _: level(floor(), crate(scale=(1, 1, 0), collides=None)),
    "asymmetric": _asymmetric,
}
