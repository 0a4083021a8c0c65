"""The benchmark cases that need Blender: mathutils as a peer, and the open scene."""

from collections.abc import Collection
from itertools import islice
from typing import Any

import bpy
from mathutils import Matrix, Vector
from mathutils.geometry import intersect_point_tri_2d

from ..core.bench.cases import DECOMPOSE, REFLECT, TRIANGLE, core_cases, same_matrix
from ..core.bench.runner import Case
from ..core.collision.broad_phase import candidate_pairs
from ..core.collision.overlaps import overlap_boxes, overlaps_among, pair_limit
from ..core.collision.shapes import Shape
from ..core.linalg import FLIP_X
from ..core.progress import finish
from .access import current_scene
from .colliders.marks import Marks
from .colliders.models import Models
from .colliders.reading import Reader
from .colliders.rules import options_of
from .scene.matrices import SceneMatrices, rows

_FLIP = Matrix(FLIP_X)


def all_cases(chosen: Collection[str]) -> list[Case]:
    cases = core_cases(chosen)
    last = {case.group: case for case in cases}
    for group, peer in (
        (TRIANGLE, _triangle_peer),
        (DECOMPOSE, _decompose_peer),
        (REFLECT, _reflect_peer),
    ):
        if group in last:
            cases.insert(cases.index(last[group]) + 1, peer(last[group]))
    return cases + (_scene_cases() if "SCENE" in chosen else [])


# The peers get their own types ready-made, which is how they are quickest.
def _triangle_peer(ours: Case) -> Case:
    inputs = [tuple(map(Vector, arguments[:4])) for arguments in ours.inputs]
    return Case(ours.group, "mathutils", intersect_point_tri_2d, inputs, bool)


def _decompose_peer(ours: Case) -> Case:
    def recomposed(parts: Any) -> Any:
        return rows(Matrix.LocRotScale(*parts))

    inputs = [(Matrix(matrix),) for (matrix,) in ours.inputs]
    return Case(ours.group, "mathutils", Matrix.decompose, inputs, recomposed, same_matrix)


def _reflect_peer(ours: Case) -> Case:
    def reflect(matrix: Matrix, normal: Vector, point: Vector) -> Matrix:
        mirror = Matrix.Scale(-1, 4, normal)
        mirror.translation = 2 * point.project(normal)
        return mirror @ matrix @ _FLIP

    inputs = [
        (Matrix(matrix), Vector(normal), Vector(point)) for matrix, normal, point in ours.inputs
    ]
    return Case(ours.group, "mathutils", reflect, inputs, rows, same_matrix)


def _scene_cases() -> list[Case]:
    options = options_of(current_scene(), space="FLAT")
    tolerance, allowance = options.rules.tolerance, options.rules.allowance

    def read() -> list[Shape]:
        # Objects are fetched afresh, since the user goes on working between slices.
        context = bpy.context
        objects = (
            context.selected_objects if options.colliders == "SELECTED" else current_scene().objects
        )
        marks = Marks(options.colliders)
        reader = Reader(options, marks, Models(), SceneMatrices.of_scene(current_scene()))
        readings = finish(reader.read(list(objects)))
        return [collider.shape for reading in readings for collider in reading.colliders]

    shapes = read()

    def broad_phase() -> list[tuple[int, int]]:
        pairs = candidate_pairs(overlap_boxes(shapes, tolerance, allowance))
        return list(islice(pairs, pair_limit(len(shapes))))

    pairs = broad_phase()
    steps = {
        "reading": read,
        "broad phase": broad_phase,
        "narrow phase": lambda: list(overlaps_among(shapes, pairs, tolerance, allowance)),
    }
    group = f"This scene, {len(shapes):,} colliders"
    return [Case(group, name, step, [()], weight=400) for name, step in steps.items() if shapes]
