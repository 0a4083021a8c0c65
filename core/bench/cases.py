"""Seeded workloads that mix hits with misses."""

from collections.abc import Callable, Collection, Sequence
from itertools import combinations, combinations_with_replacement
from math import cos, sin, tau
from random import Random

from ..flat.broad_phase import Box, candidate_pairs
from ..flat.overlaps import overlap_boxes
from ..flat.predicates import Vec2
from ..flat.queries import relate
from ..flat.shapes import Capsule, Circle, Point, Polygon, Rect, Segment, Shape, Triangle
from ..flat.triangles import point_in_triangle
from ..maths.linalg import Matrix, matrices_close
from ..maths.reflection import reflect_pose
from ..maths.trs import Decomposition, compose, decompose
from .runner import Case

TRIANGLE, DECOMPOSE, REFLECT = "Point in triangle", "Decompose", "Reflect"
_BOXES = 400
PAIRS, BROAD_PHASE = "Shape pairs", f"Broad phase, {_BOXES} boxes"
MATHS = ("TRIANGLE", "PAIRS", "MATRICES", "BROAD_PHASE")
"""The choices that need no scene."""


def core_cases(chosen: Collection[str]) -> list[Case]:
    makers = zip(MATHS, (_triangle, _pairs, _matrices, _broad_phase), strict=True)
    return [case for key, make in makers if key in chosen for case in make(Random(key))]


def same_matrix(a: Matrix, b: Matrix) -> bool:
    return matrices_close(a, b, 1e-4)


def _spot(rng: Random, half_width: float = 1.0) -> Vec2:
    return rng.uniform(-half_width, half_width), rng.uniform(-half_width, half_width)


def _triangle(rng: Random) -> list[Case]:
    inputs = [(_spot(rng, 0.4), _spot(rng), _spot(rng), _spot(rng)) for _ in range(255)]
    # Real meshes hold the odd flat triangle.
    inputs.append(((5.0, 0.0), (0.0, 0.0), (1.0, 0.0), (2.0, 0.0)))
    return [
        Case(TRIANGLE, name, point_in_triangle, [(*points, method) for points in inputs], bool)
        for name, method in (("barycentric", "barycentric"), ("same side", "same_side"))
    ]


def _pairs(rng: Random) -> list[Case]:
    def star() -> Shape:
        (x, y), turn = _spot(rng), rng.random()
        corners = ((tau * step / 8 + turn, 0.4 if step % 2 else 1.0) for step in range(8))
        return Polygon(
            (x + radius * cos(angle), y + radius * sin(angle)) for angle, radius in corners
        )

    makers: dict[str, Callable[[], Shape]] = {
        "point": lambda: Point(_spot(rng)),
        "segment": lambda: Segment(_spot(rng), _spot(rng)),
        "circle": lambda: Circle(_spot(rng), rng.uniform(0.3, 0.8)),
        "capsule": lambda: Capsule(_spot(rng), _spot(rng), rng.uniform(0.1, 0.4)),
        "rect": lambda: Rect(
            _spot(rng), (rng.uniform(0.5, 1.5), rng.uniform(0.5, 1.5)), rng.random()
        ),
        "triangle": lambda: Triangle(_spot(rng), _spot(rng), _spot(rng)),
        "polygon": star,
    }
    shapes = {kind: [make() for _ in range(64)] for kind, make in makers.items()}
    return [
        Case(
            PAIRS,
            f"{a}, {b}",
            relate,
            list(zip(shapes[a], shapes[b][:-49:-1], strict=False)),
        )
        for a, b in combinations_with_replacement(makers, 2)
    ]


def _matrices(rng: Random) -> list[Case]:
    def vector(size: int = 3) -> list[float]:
        return [rng.gauss(0, 1) for _ in range(size)]

    matrices = [
        compose(vector(), vector(4), [rng.uniform(0.5, 2) for _ in "xyz"]) for _ in range(64)
    ]
    return [
        Case(
            DECOMPOSE,
            "Spirit Level",
            decompose,
            [(m,) for m in matrices],
            Decomposition.matrix,
            same_matrix,
        ),
        Case(
            REFLECT,
            "Spirit Level",
            reflect_pose,
            [(m, vector(), vector()) for m in matrices],
            tuple,
            same_matrix,
        ),
    ]


def _broad_phase(rng: Random) -> list[Case]:
    def brute_force(boxes: Sequence[Box]) -> list[tuple[int, int]]:
        return [
            (a[4], b[4])
            for a, b in combinations(boxes, 2)
            if a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]
        ]

    def as_set(pairs: list[tuple[int, int]]) -> set[frozenset[int]]:
        return set(map(frozenset, pairs))

    inputs = [(overlap_boxes([Rect(_spot(rng, 20), (1, 1)) for _ in range(_BOXES)], 0.0),)]
    methods = {
        "banded sweep": lambda boxes: list(candidate_pairs(boxes)),
        "brute force": brute_force,
    }
    return [
        Case(BROAD_PHASE, name, call, inputs, as_set, weight=100) for name, call in methods.items()
    ]
