"""What objects look like, and whether one look is another under a matrix."""

from collections.abc import Callable, Iterator, Mapping, Set
from math import radians
from types import MappingProxyType
from typing import NamedTuple

import numpy as np
from bpy.types import Object

from ...core.maths.linalg import Matrix, determinant, linear_part
from .geometry import Piece, evaluated_pieces, transformed, turned_normals
from .matrices import rows
from .stage import Stage

# Of an object's size, and of its distance from the origin, where 32-bit floats coarsen.
_PRECISION, _ROUNDING = 1e-4, 2e-6
_NORMAL_PRECISION, _AIM_PRECISION = radians(1), 1e-3
_GRIDS = 40
_PLACES, _NORMALS = ("points", "corners", "insets"), ("face_normals", "corner_normals")
UV_MAP = "UV map"
NOTHING = np.empty((0, 3))


class Surface(NamedTuple):
    points: np.ndarray
    corners: np.ndarray = NOTHING
    insets: np.ndarray = NOTHING
    """For each corner, a point just inside its face, which tells that face from its neighbours."""
    face_normals: np.ndarray = NOTHING
    corner_normals: np.ndarray = NOTHING
    aims: np.ndarray = np.empty((0, 3, 3))
    """For each light or camera: its place, its forward and its up."""
    layers: Mapping[str, np.ndarray] = MappingProxyType({})
    """For each corner, what no transform changes, in units of the precision that it needs."""

    def under(self, matrix: Matrix) -> "Surface":
        return self._replace(
            **{key: transformed(getattr(self, key), matrix) for key in _PLACES},
            **{key: turned_normals(getattr(self, key), matrix) for key in _NORMALS},
            aims=_turned_aims(self.aims, matrix),
        )


def _turned_aims(aims: np.ndarray, matrix: Matrix) -> np.ndarray:
    if not len(aims):
        return aims

    def unit(vectors: np.ndarray) -> np.ndarray:
        return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-30)

    forward, up = (unit(transformed(aims[:, axis], linear_part(matrix))) for axis in (1, 2))
    up = unit(up - forward * (up * forward).sum(1, keepdims=True))
    return np.stack([transformed(aims[:, 0], matrix), forward, up], 1)


class Look(NamedTuple):
    matrix: Matrix
    pieces: list[Piece]


def looks_on(
    stage: Stage, objects: list[Object], shaped: Set[Object], read: Callable[[Object], Surface]
) -> dict[Object, Look]:
    """As the stage stands: their matrices, and what `read` makes of those in `shaped`."""
    actors = {obj: stage.actors[obj] for obj in objects if obj in shaped}
    pieces = evaluated_pieces(stage.depsgraph, actors, read)
    return {
        obj: Look(rows(stage.evaluated(obj).matrix_world), pieces.get(obj, [])) for obj in objects
    }


def same_place(expected: Matrix, found: Matrix) -> bool:
    want, got = np.array(expected)[:3], np.array(found)[:3]
    size = np.abs(want[:, :3]).max()
    slack = _PRECISION * size + _ROUNDING * np.abs(want[:, 3]).max() * np.array([0, 0, 0, 1])
    return bool((np.abs(want - got) <= slack).all())


def difference(
    before: Look, transform: Matrix, after: Look, any_split: bool, textures: bool = True
) -> str:
    """What is wrong with `after` as the image of `before`, or nothing.

    With `any_split`, a flat region may be cut into faces differently, as Booleans tend to do.
    Without `textures`, UV maps are passed over.
    """
    expected, found = _whole(before.pieces).under(transform), _whole(after.pieces)
    both = np.concatenate([expected.points, found.points])
    if not len(both):
        return ""
    if not np.isfinite(both).all():
        return "some of its vertices have NaN for a position"
    cell = max(_PRECISION * np.ptp(both, axis=0).max(), 4 * _ROUNDING * np.abs(both).max(), 1e-12)
    if expected.layers.keys() != found.layers.keys():
        return "its faces would come out wrong"
    aspects = zip(
        _aspects(expected, cell, any_split), _aspects(found, cell, any_split), strict=True
    )
    return next(
        (
            f"its {what} would come out wrong"
            for (what, a), (_, b) in aspects
            if (textures or not what.startswith(UV_MAP)) and not same_rows(a, b)
        ),
        "",
    )


def _aspects(surface: Surface, cell: float, any_split: bool) -> Iterator[tuple[str, np.ndarray]]:
    """All that an engine sees of it, as rows in which 1 is the difference that matters."""
    yield "shape", surface.points / cell
    aims = surface.aims.reshape(-1, 9)
    yield "aim", np.hstack([aims[:, :3] / cell, aims[:, 3:] / _AIM_PRECISION])
    where = (surface.corners if any_split else surface.insets) / cell
    yield "faces", np.hstack([where, surface.face_normals / _NORMAL_PRECISION])
    yield "shading", np.hstack([where, surface.corner_normals / _NORMAL_PRECISION])
    for name in sorted(surface.layers):
        yield name, np.hstack([where, np.nan_to_num(surface.layers[name])])


def has_mirrored_instances(look: Look) -> bool:
    return any(determinant(piece.matrix) < 0 for piece in look.pieces if piece.source)


def _whole(pieces: list[Piece]) -> Surface:
    surfaces = [piece.data.under(piece.matrix) for piece in pieces] or [Surface(NOTHING)]
    widths = {name: values.shape[1] for s in surfaces for name, values in s.layers.items()}
    layers = {
        name: np.concatenate(
            [s.layers.get(name, np.zeros((len(s.corners), width))) for s in surfaces]
        )
        for name, width in widths.items()
    }
    keys = (*_PLACES, *_NORMALS, "aims")
    joined = {key: np.concatenate([getattr(s, key) for s in surfaces]) for key in keys}
    return Surface(**joined, layers=layers)


def same_rows(a: np.ndarray, b: np.ndarray) -> bool:
    """Whether every row of each has a row of the other within about 1, in any order.

    Rows that share a cell of a unit grid are that close. A pair that one grid happens to part is
    caught by another, shifted at random.
    """
    if not len(a) or not len(b):
        return len(a) == len(b)
    lone_a, lone_b = np.ones(len(a), bool), np.ones(len(b), bool)
    if a.shape == b.shape:  # Most often the rows are in the same order too.
        lone_a = np.abs(a - b).max(1) > 1
        lone_b = lone_a.copy()
        if not lone_a.any():
            return True
    generator = np.random.default_rng(0)
    weights = generator.integers(1, 2**62, a.shape[1])
    for attempt in range(_GRIDS):
        shift = generator.random(a.shape[1])
        cells_a, cells_b = (np.floor(side + shift).astype(np.int64) @ weights for side in (a, b))
        lone = lone_a.sum() + lone_b.sum()
        lone_a[lone_a] = ~np.isin(cells_a[lone_a], cells_b)
        lone_b[lone_b] = ~np.isin(cells_b[lone_b], cells_a)
        if not lone_a.any() and not lone_b.any():
            return True
        if attempt and lone_a.sum() + lone_b.sum() == lone > 100:
            break
    return False
