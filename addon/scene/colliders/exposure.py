"""Cutting a pile of edges down to the stretches that no face covers, ahead of their exact union.

Most crossings of a tree's leaves lie deep inside its silhouette, and are never worked out:
1. A quadtree knows the winding number at the centre of each cell. It drops a cell whose edges are
   too few to bring that down to zero, and splits the others until they hold few edges.
2. In those cells, each edge is followed through its crossings, for where it turns exposed or
   covered.

Corners are first shaken by a fraction of a grid step, so that no three lie on a line and floats
can decide every side. The stretches must then join up into loops, which checks the whole.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from .union import Edges, runs, summed, summed_along_lines, welded

# In grid steps: small enough to be rounded away again.
_SHAKE = 0.125
# Foliage takes about 5 comparisons for each edge.
_MOST_PAIRS_PER_EDGE = 200
# A cell with more edges than this is split. Measured best on trees and on rough terrain.
_FEW_EDGES = 4
# Edges that run along each other or share a corner stay together however small the cells get.
_SMALLEST, _IDLE_SPLITS = 2.0**-16, 2
# Arrays of this length stay in the processor's cache.
_BATCH = 24_000
_ACROSS, _UP = np.array([[-1, -1, 1, 1], [-1, 1, -1, 1]])[..., None]


class _Lines(NamedTuple):
    """The edges, within the square from -1 to 1."""

    ax: np.ndarray
    ay: np.ndarray
    bx: np.ndarray
    by: np.ndarray
    weights: np.ndarray
    tails: np.ndarray
    heads: np.ndarray


class _Cells(NamedTuple):
    """Squares, and the edges that pass through them."""

    half_sizes: np.ndarray
    xs: np.ndarray
    ys: np.ndarray
    windings: np.ndarray
    counts: np.ndarray
    edges: np.ndarray
    """Those of the first cell, then those of the second, and so on."""

    def only(self, wanted: np.ndarray) -> "_Cells":
        own = [values[wanted] for values in self[:-1]]
        return _Cells._make([*own, self.edges[self.by_edge(wanted)]])

    def by_edge(self, values: np.ndarray) -> np.ndarray:
        return np.repeat(values, self.counts)

    def pairs(self) -> int:
        return int(self.counts @ self.counts)


def exposed(edges: Edges) -> Edges | None:
    """Edges with the same union, to within a grid step.

    None where too many run along each other, or in the rare case that the check fails.
    """
    edges = summed_along_lines(edges)
    points, places = welded(np.concatenate(edges[:2]))
    tails, heads = np.split(places, 2)
    tails, heads = np.where(edges.weights > 0, (tails, heads), (heads, tails))
    weights = np.abs(edges.weights).astype(np.int32)
    middle, radii = (points.min(0) + points.max(0)) / 2, np.ptp(points, axis=0) * 0.51 + 1
    shaken = points + np.random.default_rng(0).uniform(-_SHAKE, _SHAKE, points.shape)
    xs, ys = np.ascontiguousarray(((shaken - middle) / radii).T)
    lines = _Lines(xs[tails], ys[tails], xs[heads], ys[heads], weights, tails, heads)
    ends = _ends_of_stretches(lines)
    if ends is None:
        return None
    corners, order = welded(np.rint(ends * radii + middle).astype(np.int64))
    closed = np.array_equal(np.sort(order[::2]), np.sort(order[1::2]))
    return summed(corners, order[::2], order[1::2], 1) if closed else None


def _ends_of_stretches(lines: _Lines) -> np.ndarray | None:
    """The start and the end of each in turn; None if they are too dear, or do not pair up."""
    leaves, spare = [], _MOST_PAIRS_PER_EDGE * len(lines.ax)
    for cells in _leaves(lines):
        leaves.append(cells)
        if (spare := spare - cells.pairs()) < 0:
            return None
    found = [turns for cells in _batches(leaves) for turns in _turns(lines, cells)]
    edge, other, share, opens = map(np.concatenate, zip(*found, strict=True))
    order = np.lexsort((share, edge))
    edge, other, share, opens = edge[order], other[order], share[order], opens[order]
    if not np.array_equal(edge[::2], edge[1::2]) or opens[1::2].any() or not opens[::2].all():
        return None
    # Both edges of a crossing must put it in the very same place.
    turned = np.flatnonzero(other < edge)
    share[turned] = _crossing_shares(lines, other[turned], edge[turned])
    edge = np.minimum(edge, other)
    x, y = lines.ax[edge], lines.ay[edge]
    return np.column_stack([x + (lines.bx[edge] - x) * share, y + (lines.by[edge] - y) * share])


def _leaves(lines: _Lines) -> Iterator[_Cells]:
    """Small cells that together hold all that is exposed."""
    gains = _gains(lines.ax + 1, lines.ay + 1, lines.bx + 1, lines.by + 1, 1.0, 1.0)
    root = (np.array([value]) for value in (1.0, 0.0, 0.0, gains @ lines.weights, len(gains)))
    pending = [(_Cells._make([*root, np.arange(len(gains))]), 0)]
    while pending:
        cells, idle = pending.pop()
        crowded = cells.counts > _FEW_EDGES
        if not crowded.any() or idle > _IDLE_SPLITS or cells.half_sizes[0] < _SMALLEST:
            yield cells
        elif len(cells.edges) > _BATCH and len(crowded) > 1:
            first = np.arange(len(crowded)) < len(crowded) // 2
            pending += (cells.only(first), idle), (cells.only(~first), idle)
        else:
            if not crowded.all():
                yield cells.only(~crowded)
                cells = cells.only(crowded)
            quarters = _quarters(lines, cells)
            pending.append((quarters, idle + (quarters.pairs() > 1.5 * cells.pairs())))


def _batches(parts: Iterable[_Cells]) -> Iterator[_Cells]:
    held: list[_Cells] = []
    for cells in parts:
        if sum(part.pairs() for part in held) > _BATCH:
            yield _joined(held)
            held = []
        held.append(cells)
    yield _joined(held)


def _joined(parts: list[_Cells]) -> _Cells:
    return _Cells(*map(np.concatenate, zip(*parts, strict=True)))


def _quarters(lines: _Lines, cells: _Cells) -> _Cells:
    """Of cells of one size: those that an edge passes through, unless surely covered."""
    half, firsts = cells.half_sizes[0] / 2, cells.counts.cumsum() - cells.counts
    ax, ay, bx, by = _about_centres(lines, cells.edges, *map(cells.by_edge, (cells.xs, cells.ys)))
    dx, dy, weights = (bx - ax) * half, (by - ay) * half, lines.weights[cells.edges]
    side, reach = ax * by - ay * bx, np.abs(dx) + np.abs(dy)

    # A row for each quarter, in the order of _ACROSS and _UP.
    rising, falling = dx - dy, dx + dy
    sides = np.array([side - rising, side + falling, side - falling, side + rising])
    left, right = (ax < 0) | (bx < 0), (ax > 0) | (bx > 0)
    low, high = (ay < 0) | (by < 0), (ay > 0) | (by > 0)
    inside = np.array([left & low, left & high, right & low, right & high])
    inside &= np.abs(sides) <= reach
    on_rising, on_falling = (ay > ax) != (by > bx), (ay > -ax) != (by > -bx)
    on_left = sides > 0
    gains = on_left.view(np.int8) - (side > 0).view(np.int8)
    gains *= np.array([on_rising, on_falling, on_falling, on_rising])

    def totals(values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, firsts, axis=1, dtype=np.int32)

    windings, counts = cells.windings + totals(gains * weights), totals(inside)
    # From a centre, the winding number drops only across edges that have it on their left.
    doubtful = (windings <= totals((on_left & inside) * weights)) & (counts > 0)
    inside &= np.repeat(doubtful, cells.counts, axis=1)
    xs, ys = (cells.xs + half * _ACROSS)[doubtful], (cells.ys + half * _UP)[doubtful]
    edges = np.concatenate([cells.edges.compress(row) for row in inside])
    counts = counts[doubtful].astype(np.int64)
    return _Cells(np.full(len(xs), half), xs, ys, windings[doubtful], counts, edges)


def _about_centres(
    lines: _Lines, edge: np.ndarray, x: np.ndarray, y: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    return lines.ax[edge] - x, lines.ay[edge] - y, lines.bx[edge] - x, lines.by[edge] - y


def _gains(
    ax: np.ndarray,
    ay: np.ndarray,
    bx: np.ndarray,
    by: np.ndarray,
    x: np.ndarray | float,
    y: np.ndarray | float,
) -> np.ndarray:
    """On the way from the origin to (x, y): 1 for an edge crossed to its left, -1 to its right."""
    first, second = x * ay - y * ax, x * by - y * bx
    before = ax * by - ay * bx
    crossed = ((before + (first - second) > 0).view(np.int8)) - (before > 0).view(np.int8)
    return crossed * ((first > 0) != (second > 0))


def _crossing_shares(lines: _Lines, edge: np.ndarray, other: np.ndarray) -> np.ndarray:
    ax, ay, bx, by = _about_centres(lines, other, lines.ax[edge], lines.ay[edge])
    dx, dy = lines.bx[edge] - lines.ax[edge], lines.by[edge] - lines.ay[edge]
    return (ax * (by - ay) - ay * (bx - ax)) / (dx * (by - ay) - dy * (bx - ax))


def _turns(lines: _Lines, cells: _Cells) -> Iterator[tuple[np.ndarray, ...]]:
    """For each turn: the edge, what it crosses (itself at an end), how far, whether exposed."""
    edge, counts, windings = cells.edges, cells.counts, cells.by_edge(cells.windings)
    ax, ay, bx, by = _about_centres(lines, edge, *map(cells.by_edge, (cells.xs, cells.ys)))
    dx, dy, weights = bx - ax, by - ay, lines.weights[edge]
    tails, heads = lines.tails[edge], lines.heads[edge]
    enters, leaves = _shares_within(ax, ay, dx, dy, cells.by_edge(cells.half_sizes))
    middles = (enters + leaves) / 2
    mx, my = ax + dx * middles, ay + dy * middles
    firsts = cells.by_edge(counts.cumsum() - counts)
    for own, other in runs(firsts, cells.by_edge(counts)):
        if not len(own):
            continue
        entries = np.arange(own[0], own[-1] + 1)
        own, other = own[own != other], other[own != other]
        cx, cy, ex, ey = ax[other], ay[other], bx[other], by[other]

        # The winding number on the right of each edge, in the middle of its stretch in the cell.
        gains = _gains(cx, cy, ex, ey, mx[own], my[own]) * weights[other]
        right = windings[entries] - (weights * (ax * dy > ay * dx))[entries]
        right = right + np.bincount(own - entries[0], gains, len(entries))

        x, y, u, v = ax[own], ay[own], dx[own], dy[own]
        first, second = u * (cy - y) - v * (cx - x), u * (ey - y) - v * (ex - x)
        through = np.flatnonzero((first > 0) != (second > 0))
        own, other, gains = own[through], other[through], np.where(first[through] > 0, 1, -1)
        apart = (tails[own] != tails[other]) & (tails[own] != heads[other])
        apart &= (heads[own] != tails[other]) & (heads[own] != heads[other])
        own, other, gains = own[apart], other[apart], gains[apart]
        share = _crossing_shares(lines, edge[own], edge[other])
        order = np.flatnonzero((enters[own] < share) & (share < leaves[own]))
        order = order[np.lexsort((share[order], own[order]))]
        own, other, share = own[order], other[order], share[order]
        gains, local = gains[order] * weights[other], own - entries[0]

        at_start = right - np.bincount(local, gains * (share < middles[own]), len(entries))
        totals = np.bincount(local, gains, len(entries))
        after = gains.cumsum() + (at_start - (totals.cumsum() - totals))[local]
        opens = _is_exposed(after, weights[own])
        turns = opens != _is_exposed(after - gains, weights[own])
        yield edge[own[turns]], edge[other[turns]], share[turns], opens[turns]
        for end, shares, winding in ((0.0, enters, at_start), (1.0, leaves, at_start + totals)):
            bare = edge[entries[(shares[entries] == end) & _is_exposed(winding, weights[entries])]]
            yield bare, bare, np.full(len(bare), end), np.full(len(bare), not end)


def _is_exposed(on_right: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return (on_right <= 0) & (on_right + weights > 0)


def _shares_within(
    x: np.ndarray, y: np.ndarray, dx: np.ndarray, dy: np.ndarray, half_size: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """How far along each edge it enters and leaves the square round the origin."""
    across, up = np.copysign(half_size, dx), np.copysign(half_size, dy)
    enters = np.maximum(np.maximum((-across - x) / dx, (-up - y) / dy), 0)
    return enters, np.minimum(np.minimum((across - x) / dx, (up - y) / dy), 1)
