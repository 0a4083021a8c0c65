"""The edit loop: plan each object, apply, verify, and after a fault roll back and step down."""

from collections.abc import Container

import bpy
from bpy.types import Object

from ...core.maths.linalg import is_finite
from ...core.progress import Steps, finish, portion
from ..derived.copies import Copies
from ..derived.duplicates import duplicate_in_steps
from ..derived.settle import settle
from ..notes import LINKED
from ..scene.matrices import SceneMatrices
from ..scene.relations import is_linked
from ..write.journal import Journal
from .cast import Cast
from .own_data import give_own_data
from .plain import plain_meshes
from .prefabs import swap_prefabs
from .request import NO_PLACE, Fault, Goal, Problem, Request, Result


def edit_objects(journal: Journal, request: Request) -> Result:
    """Children follow only if they are in the request. All else goes on looking as it did."""
    return finish(edit_in_steps(journal, request))


def edit_in_steps(journal: Journal, request: Request) -> Steps[Result]:
    """Stopped at any step, it leaves changes that the journal can take back."""
    originals = [*request.transforms, *(obj for home in request.apart for obj in home.objects)]
    copies = Copies(journal, originals if request.duplicate else None, bool(request.apart))
    result = yield from portion(_edit(copies, request), 0.0, 0.85)
    if request.duplicate and request.goal is Goal.BAKE:
        give_own_data(copies, request, result.images)
    yield from portion(settle(copies), 0.85, 1.0)
    result.made = {*copies.fresh, *result.carriers.values()}
    return result


def _edit(copies: Copies, request: Request) -> Steps[Result]:
    journal, plain = copies.journal, plain_meshes(request)
    start, left, done = journal.mark(), _left_out(request, plain), 0.0

    def share(part: float) -> tuple[float, float]:
        """Of what is still to do, as nobody knows how many attempts it will take."""
        nonlocal done
        return done, (done := done + (1 - done) * part)

    while True:
        sources = [obj for obj in request.transforms if obj not in left]
        result = Result(dict(zip(sources, sources, strict=True)), left=dict(left))
        if request.duplicate:
            duplicating = duplicate_in_steps(copies, sources, request.apart)
            result.images, result.annexes = yield from portion(duplicating, *share(0.25))
            swap_prefabs(request, result.images.values())
        cast, dropped = Cast(copies, request, result, plain, _edit_at_once), {}
        ready = journal.mark()
        while not dropped:
            faults = yield from portion(cast.attempt(), *share(0.7))
            if not faults:
                return result
            journal.roll_back(ready)
            dropped = cast.step_down(faults)
        # Those that stay behind need stand-ins and no copies, so the cast is made anew.
        left |= dropped
        journal.roll_back(start)


def _edit_at_once(copies: Copies, request: Request) -> Result:
    return finish(_edit(copies, request))


def _left_out(request: Request, plain: Container[Object]) -> dict[Object, Fault]:
    """The objects that need no attempt to be found unfit."""
    moves = request.goal is not Goal.REPAIR and not request.in_prefab
    doubtful = [obj for obj in request.transforms if obj not in plain] if moves else []
    matrices = SceneMatrices(doubtful)
    left = {obj: NO_PLACE for obj in doubtful if not is_finite(matrices.world(obj))}
    if bpy.data.libraries and not request.duplicate:
        for obj in filter(is_linked, request.transforms):
            left.setdefault(obj, Fault(Problem.PLACE, LINKED))
    return left
