"""What a player meets in a `Scene`, as figures: meshes, colliders, markers and lights."""

from collections.abc import Iterator
from functools import cached_property
from math import hypot, isclose, isfinite
from pathlib import PurePosixPath

from ..errors import GeometryError
from ..flat.shapes import Shape, parts_of
from ..maths.linalg import IDENTITY, chain, column, diagonal, is_finite, translation_matrix
from ..maths.symmetry import Symmetry
from ..progress import Steps, each
from ..scene.collider import Collider
from ..scene.marks import marked_shape, unreal_key, unreal_mesh_names
from ..scene.node import Node, Role
from ..scene.physics import BodyKind
from ..scene.scene import Scene, Source
from ..solid.placed import PlacedSolid
from .asymmetries import Figures, Kin
from .asymmetry import Piece
from .flat import Outline
from .orbits import Owner
from .placed import AIM, POINT, Placed, point_mesh
from .traits import LAMP, MARKER, SEEN, SURFACE, Traits, marker_words, uses_of

_MARKER_KINDS = {"Marker2D", "Marker3D", "Position2D", "Position3D"}
# With nothing below them, these mark a place too.
_PLAIN_KINDS = {"EMPTY", "Node3D", "Spatial"}
_AXIS = point_mesh((0.0, 0.0, -1.0), (0.0, 0.0, 1.0))


def has_depth(scene: Scene) -> bool:
    """A model's nodes are in 3D even where its colliders are seen on a plane."""
    return scene.is_solid or scene.source in (Source.GLTF, Source.BLENDER)


class SceneFigures:
    def __init__(self, scene: Scene, symmetry: Symmetry) -> None:
        self._scene, self._symmetry, self._has_depth = scene, symmetry, has_depth(scene)
        self._nodes = [node for node in scene.tree.nodes if node.role is not Role.HELPER]
        self._options = scene.settings.options or {}
        self.colliders: dict[Piece, Collider] = {}

    def read(self) -> Steps[Figures]:
        drawn = yield from each(lambda node: list(self._of_node(node)), self._nodes)
        pieces = [piece for own in drawn for piece in own]
        for collider in self._scene.colliders:
            for piece in self._of_collider(collider):
                self.colliders[piece] = collider
                pieces.append(piece)
        return Figures(pieces, self._kin_of, self._options.get("teams") or ())

    def node_of(self, name: str) -> Node | None:
        return self._by_name.get(name)

    def _of_node(self, node: Node) -> Iterator[Piece]:
        if not is_finite(node.world):
            return
        if self._has_depth and node.drawing and self._counts_as_drawn(node):
            uses = frozenset({SEEN} if node.drawing.is_shown else ())
            fit = self._fit_of(node)
            uses = uses.union(*(uses_of(c.physics) for c in node.colliders)) if fit else uses
            owner = Owner(node.name, SURFACE, uses, traits=Traits(uses, fit))
            mesh = node.drawing.mesh
            if isfinite(sum(mesh.bounds)) and mesh.triangles.points:
                yield Placed(owner, mesh, node.world)
        if (light := node.light) and light.kind != "sun":
            owner = Owner(node.name, LAMP, traits=Traits(light=light))
            length = hypot(*column(node.world, 2)) or 1.0
            aim = chain(node.world, diagonal(1.0, 1.0, 1 / length))
            yield Placed(owner, POINT if light.kind == "point" else AIM, aim)
        elif self._is_marker(node):
            up = self._scene.up
            forward = 0 if self._options.get("forward") == "X" else 3 - up
            is_spawn = node.role is Role.SPAWN
            axes = (forward, up) if self._has_depth else ()
            traits = Traits(words=self._words_of(node), axes=axes, is_aimed=is_spawn)
            yield Placed(Owner(node.name, MARKER, traits=traits), POINT, node.world)

    def _counts_as_drawn(self, node: Node) -> bool:
        return bool(node.drawing and (node.drawing.is_shown or self._fit_of(node)))

    def _fit_of(self, node: Node) -> str:
        """How it collides, if that is by the mesh that it draws."""
        if not (self._has_depth and node.drawing and node.colliders):
            return ""
        solid, mesh = node.colliders[0].solid, node.drawing.mesh
        if not isinstance(solid, PlacedSolid):
            return marked_shape(node.name) or "OUTLINE"
        if len(node.colliders) > 1 or not node.drawing.is_shown:
            return ""
        return {mesh.key: "OUTLINE", ("hull", mesh.key): "HULL"}.get(solid.form.mesh.key, "")

    def _is_marker(self, node: Node) -> bool:
        if node.colliders or node.drawing:
            return False
        if node.role is Role.SPAWN or node.kind in _MARKER_KINDS:
            return True
        # One that was never moved is a folder, which a script fills.
        is_leaf = not self._scene.tree.children(node) and node.local != IDENTITY
        return self._has_depth and is_leaf and node.kind in _PLAIN_KINDS

    def _words_of(self, node: Node) -> frozenset[str]:
        if self._scene.source is Source.TILED:
            return frozenset({"spawn"}) if node.role is Role.SPAWN else marker_words(node.kind)
        return marker_words(node.name.rpartition("/")[2])

    def _of_collider(self, collider: Collider) -> Iterator[Piece]:
        holder = self._scene.tree.holder(collider)
        if holder and self._fit_of(holder):
            return
        uses = uses_of(collider.physics)
        words = frozenset[str]()
        if holder and collider.physics.kind is BodyKind.AREA:
            words = self._area_words(holder)
        is_drawn = bool(holder and holder.drawing and holder.drawing.is_shown)
        owner = Owner(collider.name, SURFACE, uses, False, Traits(uses, words=words), is_drawn)
        shape = collider.shape
        if isinstance(shape, PlacedSolid):
            yield self._of_solid(owner, shape, holder.shape_kind if holder else "")
        elif isinstance(shape, Shape) and not self._has_depth:
            yield from (Outline(owner, part) for part in parts_of(shape))

    def _area_words(self, holder: Node) -> frozenset[str]:
        """A pickup is what its prefab or its class says."""
        if self._scene.source is Source.TILED:
            return self._words_of(holder)
        prefab = next((link.prefab for link in holder.lineage() if link.prefab), "")
        return marker_words(PurePosixPath(prefab).stem)

    def _of_solid(self, owner: Owner, solid: PlacedSolid, shape_kind: str) -> Placed:
        if solid.is_boundless:
            foot = solid.nearest(self._symmetry.point)
            return Placed(owner._replace(kind="boundary"), POINT, translation_matrix(foot))
        form = solid.form
        rows = ((*row, at) for row, at in zip(form.rows, solid.origin, strict=True))
        matrix = (*rows, IDENTITY[3])
        width, depth = (hypot(*column(matrix, axis)) for axis in (0, 1))
        if shape_kind == "cylinder" and isclose(width, depth, rel_tol=1e-4):
            # Its facets are ours, and would tell a turn about its axis.
            return Placed(owner._replace(kind="cylinder"), _AXIS, matrix, width)
        return Placed(owner, form.mesh, matrix, form.radius)

    def _kin_of(self, name: str) -> Kin:
        node = self._by_name.get(name)
        if node is None:
            return Kin(name)
        return Kin(self._prop_of(node).name, [link.name for link in node.lineage()][1:])

    def _prop_of(self, node: Node) -> Node:
        if node.is_inherited:
            return next((link for link in node.lineage() if not link.is_inherited), node)
        meshes = (self._by_key.get(name.casefold()) for name in unreal_mesh_names(node.name))
        if mesh := next(filter(None, meshes), None):
            return mesh
        parent = node.parent
        is_seen = node.drawing and node.drawing.is_shown
        above = parent.parent if parent and parent.is_body and not parent.drawing else parent
        if node.colliders and not is_seen and above and above.drawing:
            return above
        return parent if parent and parent.is_body else node

    @cached_property
    def _by_name(self) -> dict[str, Node]:
        return {node.name: node for node in reversed(self._nodes)}

    @cached_property
    def _by_key(self) -> dict[str, Node]:
        return {unreal_key(node.name): node for node in self._nodes if node.drawing}


def require_flat(symmetry: Symmetry) -> None:
    if any(abs(matrix[2][2] - 1) > 1e-9 for matrix in symmetry.transforms):
        raise GeometryError(
            "its shapes are 2D, so a mirror's normal must have no Z, and an axis only Z"
        )
