"""The union of faces from their edges: all that they wind round at least once.

Points lie on an integer grid small enough for exact products in 64 bits. Edges are snap-rounded:
every end and crossing makes its grid point hot, and each edge is bent through the hot points whose
pixels it passes. That leaves edges meeting only at their ends, however nearly they coincided.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

GRID_BITS = 29
# Pairs are expanded this many at a time, to bound the memory.
_BATCH = 1_000_000


class Edges(NamedTuple):
    """Each runs from its lesser point to its greater, by x and then by y."""

    starts: np.ndarray
    ends: np.ndarray
    weights: np.ndarray
    """How many more times it runs forwards than backwards; never zero."""


def welded(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct points in order, and where each given one went."""
    codes, places = np.unique(points[:, 0] << 31 | points[:, 1], return_inverse=True)
    return np.column_stack([codes >> 31, codes & (2**31 - 1)]), places


def summed(
    points: np.ndarray, tails: np.ndarray, heads: np.ndarray, weights: np.ndarray | int
) -> Edges:
    """Edges between welded points, with those that coincide added up."""
    codes, which = np.unique(
        np.minimum(tails, heads) * len(points) + np.maximum(tails, heads), return_inverse=True
    )
    totals = np.bincount(which, np.sign(heads - tails) * weights, len(codes)).astype(np.int64)
    starts, ends = np.divmod(codes[totals != 0], max(len(points), 1))
    return Edges(points[starts], points[ends], totals[totals != 0])


def summed_along_lines(edges: Edges) -> Edges:
    """With those that lie on one line added up stretch by stretch, so that none overlap."""
    along = edges.ends - edges.starts
    along //= np.gcd(*along.T)[:, None]
    lines = np.tile([along[:, 0] << 31 | along[:, 1] + 2**30, _cross(along, edges.starts)], 2)
    points = np.concatenate(edges[:2])
    keys = np.vstack([points[:, 0] << 31 | points[:, 1], lines])
    order = np.lexsort(keys)
    totals = np.concatenate([edges.weights, -edges.weights])[order].cumsum()
    # Each line's total comes back to zero, so no stretch leads from one line to the next.
    real = np.flatnonzero((totals[:-1] != 0) & (np.diff(keys[0, order]) != 0))
    return Edges(points[order[real]], points[order[real + 1]], totals[real])


def spread(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each index as often as its count, and which of its repeats each is."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) - np.repeat(counts.cumsum() - counts, counts)


def union_boundary(edges: Edges, effort: float = np.inf) -> Edges | None:
    """The edges between covered and empty; None if more than `effort` pairs must be compared."""
    if not len(edges.weights):
        return edges
    grid = _Grid(edges)
    later = np.searchsorted(grid.cells, grid.cells, "right") - np.arange(len(grid.cells)) - 1
    if later.sum() > effort:
        return None
    crossings = [
        _crossings(edges, grid.owners[first], grid.owners[second])
        for first, second in runs(np.arange(len(later)) + 1, later)
    ]
    hot, _ = welded(np.concatenate([edges.starts, edges.ends, *crossings]))
    pieces = _snapped(edges, grid, hot)
    above = _windings_above(pieces)
    sides = (above > 0).astype(np.int64) - (above > pieces.weights)
    return Edges(pieces.starts[sides != 0], pieces.ends[sides != 0], sides[sides != 0])


def runs(firsts: np.ndarray, counts: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each index paired with `count` numbers from its `first` on, a batch at a time."""
    cuts = np.searchsorted(counts.cumsum(), np.arange(_BATCH, counts.sum(), _BATCH))
    for batch in np.split(np.arange(len(counts)), cuts):
        owners, steps = spread(counts[batch])
        yield batch[owners], firsts[batch][owners] + steps


def _cross(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0]


class _Grid:
    """The cells that each edge passes within a pixel of. Lines lie where the points are dense."""

    def __init__(self, edges: Edges) -> None:
        step = int(len(edges.weights) ** 0.5) + 1
        self._xs, self._ys = (
            np.unique(np.sort(axis)[::step]) for axis in np.concatenate(edges[:2]).T
        )
        starts, ends = edges.starts, edges.ends
        first, last = (
            np.searchsorted(self._xs, x, "right") for x in (starts[:, 0] - 1, ends[:, 0] + 1)
        )
        owners, steps = spread(last - first + 1)
        columns = first[owners] + steps
        x, y = starts[owners].T
        dx, dy = (ends - starts)[owners].T
        walls = np.concatenate([[-np.inf], self._xs, [np.inf]])
        shares = np.array([walls[columns] - 1.5 - x, walls[columns + 1] + 1.5 - x]) / np.maximum(
            dx, 1e-9
        )
        heights = y + dy * np.clip(shares, 0, 1)
        low, high = (
            np.searchsorted(self._ys, h, "right") for h in (heights.min(0) - 1, heights.max(0) + 1)
        )
        spans, steps = spread(high - low + 1)
        cells = columns[spans] * (len(self._ys) + 1) + low[spans] + steps
        order = np.argsort(cells, kind="stable")
        self.cells, self.owners = cells[order], owners[spans][order]

    def cells_of(self, points: np.ndarray) -> np.ndarray:
        columns = np.searchsorted(self._xs, points[:, 0], "right")
        return columns * (len(self._ys) + 1) + np.searchsorted(self._ys, points[:, 1], "right")


def _crossings(edges: Edges, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    a, c = edges.starts[first], edges.starts[second]
    along, across, offset = edges.ends[first] - a, edges.ends[second] - c, c - a
    span, share, other = _cross(across, along), _cross(along, offset), _cross(across, offset)
    share, other, span = share * np.sign(span), other * np.sign(span), np.abs(span)
    real = (share > 0) & (share < span) & (other > 0) & (other < span)
    c, across, share, span = c[real], across[real], share[real, None], span[real, None]
    steps = across * (share / span) + 0.5
    # Within rounding of a pixel's border, only Python's unbounded integers can tell the side.
    close = (np.abs(steps - np.rint(steps)) < 1e-5).any(1)
    length, part, whole = (values[close].astype(object) for values in (across, share, span))
    steps[close] = (2 * length * part + whole) // (2 * whole)
    return c + np.floor(steps).astype(np.int64)


def _snapped(edges: Edges, grid: _Grid, hot: np.ndarray) -> Edges:
    cells = grid.cells_of(hot)
    first, last = (np.searchsorted(grid.cells, cells, side) for side in ("left", "right"))
    stops = []
    for points, entries in runs(first, last - first):
        owners = grid.owners[entries]
        along = edges.ends[owners] - edges.starts[owners]
        offset = hot[points] - edges.starts[owners]
        span, side = np.abs(along).sum(1), 2 * _cross(along, offset)
        # A pixel owns its lower left corner alone, to agree with how crossings are rounded.
        passes = (-span < side) & (side < span + (along[:, 1] < 0))
        passes &= (offset * (along - offset) >= 0).all(1)
        stops.append(np.array([points, (along * offset).sum(1), owners])[:, passes])
    table = np.concatenate(stops, 1)
    points, _, owners = table[:, np.lexsort(table[1:])]
    same = owners[1:] == owners[:-1]
    return summed(hot, points[:-1][same], points[1:][same], edges.weights[owners[1:][same]])


def _windings_above(pieces: Edges) -> np.ndarray:
    """The winding number just above each edge, for edges that meet only at their ends."""
    points, places = welded(np.concatenate(pieces[:2]))
    tails, heads = np.split(places, 2)
    along = pieces.ends - pieces.starts
    slopes, weights = along[:, 1] / np.maximum(along[:, 0], 1e-30), pieces.weights
    # Round its start, each edge lies above those of a lesser slope.
    order = np.lexsort((slopes, tails))
    before = weights[order].cumsum() - weights[order]
    lift = np.empty_like(weights)
    lift[order] = before - before[np.searchsorted(tails[order], tails[order])]
    # What is below a point is also below the lowest edge that arrives there.
    order = np.lexsort((-slopes, heads))
    lowest = order[np.unique(heads[order], return_index=True)[1]]
    source, below = np.arange(len(points)), np.zeros(len(points), np.int64)
    source[heads[lowest]], below[heads[lowest]] = tails[lowest], lift[lowest]
    roots = np.flatnonzero(source == np.arange(len(points)))
    while (source != source[source]).any():
        below, source = below + below[source], source[source]
    # Where none arrives, the edges that pass beneath are counted.
    beneath = np.zeros(len(points), np.int64)
    first = np.searchsorted(roots, tails, "right")
    for edge, root in runs(first, np.searchsorted(roots, heads) - first):
        under = _cross(along[edge], points[roots[root]] - pieces.starts[edge]) > 0
        np.add.at(beneath, roots[root[under]], weights[edge[under]])
    return (beneath[source] + below)[tails] + lift + weights
