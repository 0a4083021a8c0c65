"""Moving colliders out of overlap by the shortest moves, and picking out stacked duplicates."""

from collections import Counter
from collections.abc import Iterable, Iterator
from math import hypot

from bpy.types import Object

from ...core.collision.predicates import extent, grown
from ...core.collision.shapes import Compound, Shape
from ...core.errors import GeometryError
from ...core.level.findings import Collider, Finding
from ...core.level.separation import MAX_OBSTACLES, shortest_escape
from ...core.linalg import chain, inverse, linear_part, transform_point
from ..access import current_layer, current_scene
from ..notes import LINKED, Note, Outcome, UnfitError
from ..scene.animation import animated_paths
from ..scene.matrices import SceneMatrices, lineage, parent_inverse
from ..scene.relations import children_by_parent, is_linked, with_descendants
from ..write.channels import write_channel
from ..write.journal import Journal, transaction
from .level import Level


def separate_objects(objects: Iterable[Object], level: Level) -> Outcome:
    """Each moves with its children, the smallest first, while all other colliders hold still."""
    children = children_by_parent(current_scene().objects)
    families = {obj: with_descendants([obj], children) for obj in objects}

    def turn(obj: Object) -> tuple[int, float]:
        boxes = (collider.shape.bounds for collider in _colliders(families[obj], level))
        size = sum(hypot(x1 - x0, y1 - y0) for x0, y0, x1, y1 in boxes)
        return sum(link in families for link in lineage(obj)), round(size, 5)

    reasons, moved = {}, 0
    with transaction() as journal:
        # Of two that are alike the later name moves, so "Crate.001" leaves "Crate".
        for obj in sorted(sorted(families, key=lambda obj: obj.name, reverse=True), key=turn):
            try:
                moved += _free(journal, families[obj], level)
            except UnfitError as error:
                reasons[obj] = f", because {error}"
    notes = [
        Note(obj.name, f"could not be freed{reasons.get(obj, '')}", detail=found.message)
        for obj, family in families.items()
        if (found := next(_overlaps(_colliders(family, level), level), None))
    ]
    return Outcome(moved, notes)


def _colliders(objects: list[Object], level: Level) -> list[Collider]:
    readings = (level.readings.get(obj.session_uid) for obj in objects)
    return [collider for reading in readings if reading for collider in reading.colliders]


def _overlaps(colliders: list[Collider], level: Level) -> Iterator[Finding]:
    return (f for c in colliders for f in level.tracker.involving(c) if f.code == "overlap")


def _free(journal: Journal, family: list[Object], level: Level) -> bool:
    """Whether it had to move."""
    obj, own = family[0], _colliders(family, level)
    rules, ids = level.options.rules, set(map(id, own))
    if all(id(collider) in ids for found in _overlaps(own, level) for collider in found.pair):
        return False
    if is_linked(obj):
        raise UnfitError(LINKED)
    shape = own[0].shape if len(own) == 1 else Compound(collider.shape for collider in own)
    slack = rules.slack(extent(shape.bounds))

    def neighbours(trial: Shape) -> Iterator[Shape]:
        for other in level.tracker.grid.near(grown(trial.bounds, slack)):
            if id(other) not in ids and not all(rules.excuses(c, other) for c in own):
                yield other.shape

    # Half the tolerance is left for the rounding of the new location.
    move = shortest_escape(shape, neighbours, slack / 2)
    if move is None:
        raise UnfitError(f"it is buried among more than {MAX_OBSTACLES} colliders")
    if not any(move):
        raise UnfitError("no one direction parts shapes that have no area")
    offset = [0.0, 0.0, 0.0]
    offset[level.options.axes[0]], offset[level.options.axes[1]] = move
    try:
        frame = inverse(linear_part(chain(SceneMatrices([obj]).anchor(obj), parent_inverse(obj))))
    except GeometryError:
        raise UnfitError("its parent has a scale of zero") from None
    step = transform_point(frame, offset)
    if any(lock and abs(part) > slack for lock, part in zip(obj.lock_location, step, strict=True)):
        raise UnfitError("its location is locked")
    if "location" in animated_paths(obj):
        raise UnfitError("its location is animated")
    write_channel(
        journal, obj, "location", [a + b for a, b in zip(obj.location[:], step, strict=True)]
    )
    current_layer().update()
    level.update(family)
    return True


def surplus_duplicates(level: Level) -> set[str]:
    """All but one object of each stack. The first by name stays: "Crate" outlives "Crate.001"."""
    parts = Counter(collider.name for collider in level.tracker.colliders)
    doubled = {
        (finding.pair[1].name, finding.pair[1].part)
        for finding in level.tracker.findings
        if finding.details.get("kind") == "duplicate" and len(set(finding.objects)) == 2
    }
    # An instancer is surplus only if all its parts are.
    counts = Counter(name for name, _ in doubled)
    return {name for name, count in counts.items() if count == parts[name]}
