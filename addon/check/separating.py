"""Moving colliders out of overlap, and picking out stacked duplicates."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from math import hypot
from typing import NamedTuple

from bpy.types import Object

from ...core.progress import Steps
from ...core.scene.findings import Finding
from ..access import current_layer, current_scene
from ..derived.records import read_record
from ..notes import Note, Outcome
from ..scene.matrices import lineage
from ..write.channels import write_channel
from ..write.journal import Journal, Mark, transaction
from .level import SceneLevel
from .moves import Move, Planner, colliders_of, overlaps_of


class Separation(NamedTuple):
    distances: dict[str, float]
    """How far each object moved, by name."""
    notes: list[Note]

    @property
    def outcome(self) -> Outcome:
        return Outcome(len(self.distances), self.notes)


def separate_pair(first: Object, second: Object, level: SceneLevel, swap: bool) -> Separation:
    """Moves one of the two, with its colliders and its children."""
    planner = Planner(level)
    move = planner.for_pair(first, second, swap)
    obj = move.obj
    if move.obstacle:
        return Separation({}, [Note(obj.name, f"was not moved, because {move.obstacle}")])
    if not any(move.offset):
        return Separation({}, [Note(obj.name, "was not moved, as the two do not overlap")])
    before = _partners(obj, planner)
    with transaction() as journal:
        _carry_out(journal, move, planner)
    after = _partners(obj, planner)
    notes = [Note(obj.name, "now overlaps another", detail=f'"{name}"') for name in after - before]
    if after & {first.name, second.name}:
        notes.append(Note(obj.name, "is held in the overlap by its constraints"))
    return Separation({obj.name: hypot(*move.offset)}, notes)


def separate_objects(
    objects: Iterable[Object], level: SceneLevel, *, trial: bool = False
) -> Steps[Separation]:
    """Each prop moves, the smallest first, while all others hold still. A `trial` is taken back."""
    planner = Planner(level)
    heads = {planner.props.head(obj) for obj in objects}
    turns = {obj: (sum(link in heads for link in lineage(obj)), planner.size(obj)) for obj in heads}
    # Of two that are alike the later name moves, so "Crate.001" leaves "Crate".
    order = sorted(sorted(heads, key=lambda obj: obj.name, reverse=True), key=turns.__getitem__)
    reasons, distances, done = {}, {}, 0
    with transaction() as journal:
        for _, group in groupby(order, key=turns.__getitem__):
            queue = [(obj, True) for obj in group]
            for obj, may_wait in queue:
                yield done / len(order)
                done += may_wait
                if not _partners(obj, planner):
                    continue
                move = planner.for_one(obj)
                if move.obstacle:
                    reasons[obj] = f", because {move.obstacle}"
                elif may_wait and any(move.upsets):  # Its partner may have a better way out.
                    queue.append((obj, False))
                else:
                    _carry_out(journal, move, planner)
                    distances[obj.name] = hypot(*move.offset)
        if trial:
            journal.roll_back(Mark())
    notes = [
        Note(obj.name, f"could not be freed{reasons.get(obj, '')}", detail=found.message)
        for obj in order
        if (found := next(_overlaps_left(obj, planner), None))
    ]
    return Separation(distances, notes)


def _overlaps_left(obj: Object, planner: Planner) -> Iterator[Finding]:
    """But for those of a prop with its own colliders."""
    members = {member.name for member in planner.props.members(obj)}
    for found in overlaps_of(colliders_of(planner.family(obj), planner.level), planner.level):
        if len(set(found.objects)) == 1 or not members.issuperset(found.objects):
            yield found


def _partners(obj: Object, planner: Planner) -> set[str]:
    """What it overlaps, and would not take along."""
    family = planner.family(obj)
    found = overlaps_of(colliders_of(family, planner.level), planner.level)
    return {name for finding in found for name in finding.objects} - {o.name for o in family}


def _carry_out(journal: Journal, move: Move, planner: Planner) -> None:
    for obj, step in planner.steps(move).items():
        location = [a + b for a, b in zip(obj.location[:], step, strict=True)]
        write_channel(journal, obj, "location", location)
    current_layer().update()
    planner.level.update(planner.family(move.obj))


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
