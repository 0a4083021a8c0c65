"""A document's meshes as the triangles that a player sees first: morphed and skinned at rest."""

from array import array
from collections.abc import Hashable, Sequence
from contextlib import suppress
from functools import partial
from hashlib import blake2b
from itertools import pairwise
from math import isfinite
from typing import NamedTuple

from ...errors import GeometryError, SpiritLevelError
from ...maths.linalg import IDENTITY, Matrix, Vec3, chain, determinant, inverse, transform_point
from ...scene.node import Drawing
from ...solid.mesh import Mesh, Triangles
from .accessors import Columns, one_of, read_columns
from .document import Document, Json, NeedsBlenderError
from .hierarchy import Hierarchy
from .maps import FAN, TRIANGLES, from_column_major
from .materials import Materials
from .schema import OPAQUE_GEOMETRY, damaged

_POINTS, _LINES, _LINE_LOOP = 0, 1, 2


class _Surface(NamedTuple):
    """One primitive."""

    positions: Columns
    order: Sequence[int]
    mode: int
    is_mirrored: bool
    """By its joints, which turns its faces."""


class Models:
    """Each mesh is read once. A compressed one raises `NeedsBlenderError`."""

    def __init__(self, document: Document) -> None:
        self._document, self._materials = document, Materials(document)
        self._by_use: dict[Hashable, Mesh] = {}
        self._by_content: dict[Hashable, Mesh] = {}
        self._uvs: dict[int, list[Sequence[Sequence[float]]]] = {}

    def mesh(
        self, index: int, weights: Sequence[float] | None = None, joints: tuple[Matrix, ...] = ()
    ) -> Mesh:
        """`joints` take a skinned mesh from its bind pose to its node's space."""
        record = self._document.all("meshes")[index]
        weights = tuple(record.get("weights", ()) if weights is None else weights)
        if (use := (index, weights, joints)) not in self._by_use:
            surfaces = [self._surface(it, weights, joints) for it in _primitives(record)]
            mesh = _mesh_of(surfaces)
            self._by_use[use] = self._by_content.setdefault(mesh.key, mesh)
        return self._by_use[use]

    def drawing(self, tree: Hierarchy, index: int) -> Drawing | None:
        """Of a node, in its own space."""
        node = tree.nodes[index]
        if "mesh" not in node:
            return None
        mesh = self.mesh(node["mesh"], node.get("weights"), self._pose(tree, index))
        primitives = _primitives(self._document.all("meshes")[node["mesh"]])
        uvs = None if "skin" in node else partial(self._uvs_at, node["mesh"])
        return Drawing(mesh, tuple(map(self._materials.of, primitives)), uvs=uvs)

    def _uvs_at(self, index: int, triangle: int) -> Sequence[Sequence[float]]:
        if index not in self._uvs:
            self._uvs[index] = []
            with suppress(SpiritLevelError):  # The faces then count as different.
                self._uvs[index] = self._read_uvs(index)
        return self._uvs[index][triangle] if triangle < len(self._uvs[index]) else ()

    def _read_uvs(self, index: int) -> list[Sequence[Sequence[float]]]:
        """Of a mesh whose triangles are plain lists, as nearly all are."""
        found: list[Sequence[Sequence[float]]] = []
        for primitive in _primitives(self._document.all("meshes")[index]):
            positions, order, mode, _ = self._surface(primitive, (), ())
            if mode != TRIANGLES:
                return []
            faces = _faces(list(order), mode)
            if (accessor := primitive["attributes"].get("TEXCOORD_0")) is None:
                found += [()] * len(faces)
            else:
                us, vs = self._per_vertex(accessor, "VEC2", len(positions[0]))
                found += [[(us[corner], vs[corner]) for corner in face] for face in faces]
        return found

    def compression(self, index: int) -> str:
        """Why the mesh cannot be read; or nothing."""
        try:
            self.mesh(index)
        except NeedsBlenderError as reason:
            return str(reason)
        return ""

    def stated_bounds(self, index: int) -> tuple[float, ...] | None:
        """As its accessors give them, which they do for a compressed mesh too."""
        corners = []
        for primitive in _primitives(self._document.all("meshes")[index]):
            accessor = self._document.all("accessors")[primitive["attributes"]["POSITION"]]
            for corner in (accessor.get("min"), accessor.get("max")):
                if corner is None or len(corner) != 3:
                    return None
                corners.append([value / one_of(accessor) for value in corner])
        columns = list(zip(*corners, strict=True))
        return (*map(min, columns), *map(max, columns)) or None

    def _surface(
        self, primitive: Json, weights: Sequence[float], joints: tuple[Matrix, ...]
    ) -> _Surface:
        document, attributes = self._document, primitive["attributes"]
        for name in OPAQUE_GEOMETRY:
            if name in primitive.get("extensions", ()) and not _has_fallback(document, primitive):
                raise NeedsBlenderError(f"its meshes are stored with {name}")
        positions = read_columns(document, attributes["POSITION"], "VEC3")
        count = len(positions[0])
        for weight, target in zip(weights, primitive.get("targets", ()), strict=False):
            if weight and "POSITION" in target:
                offsets = self._per_vertex(target["POSITION"], "VEC3", count)
                for axis, pair in enumerate(zip(positions, offsets, strict=True)):
                    positions[axis] = [at + weight * by for at, by in zip(*pair, strict=True)]
        if joints and "JOINTS_0" in attributes and "WEIGHTS_0" in attributes:
            positions = self._skinned(positions, attributes, joints)
        order: Sequence[int] = range(count)
        if "indices" in primitive:
            (order,) = read_columns(document, primitive["indices"], "SCALAR")
            if not isinstance(order, array) or order.typecode not in "BHI" or max(order) >= count:
                raise damaged("the indices of a mesh name vertices that it does not have")
        is_mirrored = 2 * sum(determinant(joint) < 0 for joint in joints) > len(joints)
        return _Surface(positions, order, primitive.get("mode", TRIANGLES), is_mirrored)

    def _per_vertex(self, accessor: int, kind: str, count: int) -> Columns:
        columns = read_columns(self._document, accessor, kind)
        if len(columns[0]) != count:
            raise damaged(f"accessor {accessor} is not as long as its mesh")
        return columns

    def _pose(self, tree: Hierarchy, index: int) -> tuple[Matrix, ...]:
        joints = tree.joints_of(index)
        if not joints:
            return ()
        skin = self._document.all("skins")[tree.nodes[index]["skin"]]
        binds = [IDENTITY] * len(joints)
        if "inverseBindMatrices" in skin:
            columns = read_columns(self._document, skin["inverseBindMatrices"], "MAT4")
            binds = list(map(from_column_major, zip(*columns, strict=True)))
        if len(binds) < len(joints):
            raise damaged("a skin has fewer bind matrices than joints")
        try:
            into_node = inverse(tree.worlds[index])
        except GeometryError:
            return ()  # It has a scale of zero, which is a finding of its own.
        pairs = zip(joints, binds, strict=False)
        return tuple(chain(into_node, tree.worlds[joint], bind) for joint, bind in pairs)

    def _skinned(self, positions: Columns, attributes: Json, joints: Sequence[Matrix]) -> Columns:
        count, numbers, shares = len(positions[0]), [], []
        for name, accessor in attributes.items():
            weights = attributes.get(name.replace("JOINTS_", "WEIGHTS_"))
            if name.startswith("JOINTS_") and weights is not None:
                numbers += self._per_vertex(accessor, "VEC4", count)
                shares += self._per_vertex(weights, "VEC4", count)
        blends: dict[Hashable, Matrix] = {}
        points = []
        rows = (zip(*columns, strict=True) for columns in (positions, numbers, shares))
        for point, its_joints, its_shares in zip(*rows, strict=True):
            if (key := (its_joints, its_shares)) not in blends:
                blends[key] = _blend(joints, its_joints, its_shares)
            points.append(transform_point(blends[key], point))
        return list(zip(*points, strict=True))


def _primitives(mesh: Json) -> list[Json]:
    return [it for it in mesh["primitives"] if "POSITION" in it["attributes"]]


def _has_fallback(document: Document, primitive: Json) -> bool:
    """A file may hold a compressed mesh in the plain way too."""
    is_plain = "bufferView" in document.all("accessors")[primitive["attributes"]["POSITION"]]
    return is_plain and primitive.get("mode", TRIANGLES) != _POINTS


def _blend(joints: Sequence[Matrix], numbers: Sequence[int], shares: Sequence[float]) -> Matrix:
    used = [(number, share) for number, share in zip(numbers, shares, strict=True) if share]
    if any(number not in range(len(joints)) for number, _ in used):
        raise damaged("a vertex names a joint that its skin does not have")
    if not (total := sum(shares)):
        return IDENTITY
    return tuple(
        tuple(sum(joints[int(n)][row][i] * share for n, share in used) / total for i in range(4))
        for row in range(4)
    )


def _digest(surfaces: Sequence[_Surface]) -> bytes:
    digest = blake2b(digest_size=16)
    for positions, order, mode, _ in surfaces:
        digest.update(f"{mode} {len(positions[0])} {len(order)}".encode())
        for numbers in (*positions, order):
            digest.update(numbers if isinstance(numbers, array) else array("f", numbers))
    return digest.digest()


def _mesh_of(surfaces: Sequence[_Surface]) -> Mesh:
    if not all(isfinite(sum(column)) for surface in surfaces for column in surface.positions):
        raise damaged("a vertex holds NaN or infinity")
    return Mesh(_digest(surfaces), partial(_triangles, surfaces))


def _triangles(surfaces: Sequence[_Surface]) -> Triangles:
    """Exporters split vertices at each seam of normals or UVs, so they are joined again here."""
    numbers: dict[Vec3, int] = {}
    corners: list[tuple[int, int, int]] = []
    slots: list[int] = []
    wires: list[tuple[int, int]] = []
    for slot, ((xs, ys, zs), order, mode, is_mirrored) in enumerate(surfaces):
        points = list(zip(xs, ys, zs, strict=True))
        # Primitives may share one list of vertices, of which each uses a few.
        joined = {i: numbers.setdefault(points[i], len(numbers)) for i in dict.fromkeys(order)}
        run = list(map(joined.__getitem__, order))
        if mode < TRIANGLES:
            wires += _lines(run, mode)
        else:
            faces = _faces(run, mode)
            corners += [(a, c, b) for a, b, c in faces] if is_mirrored else faces
            slots += [slot] * len(faces)
    return Triangles(list(numbers), corners, slots if len(surfaces) > 1 else (), wires=wires)


def _faces(order: list[int], mode: int) -> list[tuple[int, int, int]]:
    if mode == TRIANGLES:
        return list(zip(order[::3], order[1::3], order[2::3], strict=False))
    if mode == FAN:
        return [(order[0], b, c) for b, c in pairwise(order[1:])]
    run = enumerate(zip(order, order[1:], order[2:], strict=False))
    return [(a, c, b) if i % 2 else (a, b, c) for i, (a, b, c) in run if a != b != c != a]


def _lines(order: list[int], mode: int) -> list[tuple[int, int]]:
    if mode == _POINTS:
        return []
    if mode == _LINE_LOOP:
        order = [*order, order[0]]
    step = 2 if mode == _LINES else 1
    return list(zip(order[::step], order[1::step], strict=False))
