"""The benchmark cases that need Blender: mathutils as a peer, and the open scene."""

from collections.abc import Collection
from typing import Any

from mathutils import Matrix, Vector
from mathutils.geometry import intersect_point_tri_2d

from ...core.bench.cases import DECOMPOSE, REFLECT, TRIANGLE, core_cases, same_matrix
from ...core.bench.runner import Case, run_cases
from ...core.bench.summary import Results
from ...core.maths.linalg import FLIP_X
from ...core.progress import Steps, portion
from ..access import current_scene
from ..scene.colliders.options import options_of
from ..scene.matrices import rows
from .costs import scene_results

_FLIP = Matrix(FLIP_X)


def measure(chosen: Collection[str], invoke_count: int) -> Steps[Results]:
    scene, split = Results(), 0.0
    if "SCENE" in chosen:
        scene = yield from portion(scene_results(options_of(current_scene())), 0, split := 0.4)
    maths = yield from portion(run_cases(_maths_cases(chosen), invoke_count), split, 1)
    return scene._replace(timings=[*maths, *scene.timings])


def _maths_cases(chosen: Collection[str]) -> list[Case]:
    cases = core_cases(chosen)
    last = {case.group: case for case in cases}
    for group, peer in (
        (TRIANGLE, _triangle_peer),
        (DECOMPOSE, _decompose_peer),
        (REFLECT, _reflect_peer),
    ):
        if group in last:
            cases.insert(cases.index(last[group]) + 1, peer(last[group]))
    return cases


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
