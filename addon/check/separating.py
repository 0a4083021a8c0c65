"""Moving colliders out of overlap, and picking out stacked duplicates."""

from collections import Counter
from collections.abc import Iterable
from math import hypot
from typing import NamedTuple

from bpy.types import Object

from ...core.progress import Steps
from ..access import current_layer, current_scene
from ..derived.records import read_record
from ..notes import Note, Outcome, UnfitError
from ..scene.matrices import lineage
from ..scene.relations import children_by_parent, with_descendants
from ..write.channels import write_channel
from ..write.journal import Journal, Mark, transaction
from .level import SceneLevel
from .moves import (
    Move,
    colliders_of,
    local_step,
    move_apart,
    move_free,
    mover_of,
    overlaps_of,
    sides_of,
)


class Separation(NamedTuple):
    distances: dict[str, float]
    """How far each object moved, by name."""
    notes: list[Note]

    @property
    def outcome(self) -> Outcome:
        return Outcome(len(self.distances), self.notes)


def separate_pair(first: Object, second: Object, level: SceneLevel, swap: bool) -> Separation:
    """Moves one of the two, with its children."""
    obj = first
    with transaction() as journal:
        try:
            obj = mover_of(first, second, level, swap)
            move = move_apart(obj, second if obj == first else first, level)
            if not any(move.offset):
                return Separation({}, [Note(obj.name, "was not moved, as the two do not overlap")])
            before = _partners(obj, level)
            _carry_out(journal, move, level, with_descendants([obj], _children()))
        except UnfitError as error:
            return Separation({}, [Note(obj.name, f"was not moved, because {error}")])
    after = _partners(obj, level)
    still = after & {first.name, second.name} - {obj.name}
    notes = [Note(obj.name, "is held in the overlap by its constraints") for _ in still]
    notes += [Note(obj.name, "now overlaps another", detail=f'"{name}"') for name in after - before]
    return Separation({obj.name: hypot(*move.offset)}, notes)


def separate_objects(
    objects: Iterable[Object], level: SceneLevel, *, cautious: bool = False, trial: bool = False
) -> Steps[Separation]:
    """Each moves with its children, the smallest first, while all other colliders hold still.

    `cautious` leaves those that would move further than their own size. A `trial` is taken back.
    """
    children = _children()
    families = {obj: with_descendants([obj], children) for obj in objects}

    def turn(obj: Object) -> tuple[int, float]:
        size = sum(collider.size for collider in colliders_of(families[obj], level))
        return sum(link in families for link in lineage(obj)), round(size, 5)

    reasons, distances = {}, {}
    with transaction() as journal:
        # Of two that are alike the later name moves, so "Crate.001" leaves "Crate".
        order = sorted(sorted(families, key=lambda obj: obj.name, reverse=True), key=turn)
        for done, obj in enumerate(order):
            yield done / len(order)
            try:
                if distance := _free(journal, families[obj], level, cautious):
                    distances[obj.name] = distance
            except UnfitError as error:
                reasons[obj] = f", because {error}"
        if trial:
            journal.roll_back(Mark())
    notes = [
        Note(obj.name, f"could not be freed{reasons.get(obj, '')}", detail=found.message)
        for obj, family in families.items()
        if (found := next(overlaps_of(colliders_of(family, level), level), None))
    ]
    return Separation(distances, notes)


def _children() -> dict[Object, list[Object]]:
    return children_by_parent(current_scene().objects)


def _partners(obj: Object, level: SceneLevel) -> set[str]:
    found = overlaps_of(colliders_of([obj], level), level)
    return {name for finding in found for name in finding.objects}


def _free(journal: Journal, family: list[Object], level: SceneLevel, cautious: bool) -> float:
    """How far it had to move."""
    own = colliders_of(family, level)
    ids = set(map(id, own))
    if all(id(collider) in ids for found in overlaps_of(own, level) for collider in found.pair):
        return 0.0
    move = move_free(family, level)
    if cautious and hypot(*move.offset) > max(sides_of(own, level)) * (1 + 1e-4):
        raise UnfitError("it would move further than its own size")
    _carry_out(journal, move, level, family)
    return hypot(*move.offset)


def _carry_out(journal: Journal, move: Move, level: SceneLevel, family: list[Object]) -> None:
    step = local_step(move, level.options.rules.slack(hypot(*move.obj.location)))
    location = [a + b for a, b in zip(move.obj.location[:], step, strict=True)]
    write_channel(journal, move.obj, "location", location)
    current_layer().update()
    level.update(family)


def surplus_duplicates(level: SceneLevel) -> set[str]:
    """All but one of each stack: the original and not Reflect's copy, else the first by name."""
    stacked = [
        finding.pair
        for finding in level.tracker.findings
        if finding.details.get("kind") == "duplicate" and len(set(finding.objects)) == 2
    ]
    records = {obj.name: read_record(obj) for obj in current_scene().objects} if stacked else {}
    generations = {name: record.generation for name, record in records.items() if record}
    later = (max(pair, key=lambda c: (generations.get(c.name, 0), c.name)) for pair in stacked)
    # An instancer is surplus only if all its parts are.
    counts = Counter(name for name, _ in {(collider.name, collider.part) for collider in later})
    parts = Counter(collider.name for collider in level.tracker.colliders)
    return {name for name, count in counts.items() if count == parts[name]}
