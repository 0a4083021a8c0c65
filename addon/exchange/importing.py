"""Bringing a level in as collider objects, and confirming that they give its findings."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from bpy.types import Object

from ...core.check.report import FileReport
from ...core.check.run import flag_scene
from ...core.check.settings_file import request_for
from ...core.edit.notes import Note
from ...core.errors import SpiritLevelError
from ...core.formats.conversion import in_units
from ...core.formats.table import read_level
from ...core.progress import Steps, each, portion
from ...core.scene.collider import Collider
from ...core.scene.findings import Finding
from ...core.scene.layout import Layout
from ...core.scene.physics import BodyKind
from ...core.scene.scene import Scene
from ..access import current_scene
from ..check.level import SceneLevel
from ..scene.colliders.options import options_of
from ..write.journal import transaction
from .objects import Builder
from .scene_rules import accept_pairs, add_layers, adopt_rules
from .solids import SolidBuilder, as_imported, markers_of

# Blender's time to evaluate linked duplicates grows faster than their number.
MAX_OBJECTS = 100_000
# Units. Squares of larger coordinates do not fit in Blender's 32 bits.
_FARTHEST = 1e18

_DIFFERS = "differs from the file in what it overlaps, by this scene's rules or 32-bit rounding"
_UNREADABLE = "cannot be read, so it is not imported"


class Imported(NamedTuple):
    objects: list[Object]
    """The colliders', and then the empties that are bodies."""
    notes: list[Note]


def level_to_import(path: Path, layers: str) -> Scene:
    """`layers` are patterns, parted by commas."""
    level = read_level(path, layers=filter(None, map(str.strip, layers.split(","))))
    if not level.colliders:
        causes = [*(problem.message for problem in level.problems), *level.warnings]
        raise SpiritLevelError("; ".join(["no collider was found", *causes[:3]]))
    return level


def likely_layers(path: Path, wanted: str) -> str:
    """What a dialog offers: every layer's plain tiles, if nothing else collides. Or it raises."""
    try:
        level_to_import(path, wanted)
    except SpiritLevelError:
        level_to_import(path, "*")
        return "*"
    return wanted


def import_level(level: Scene, name: str, scale: float, plane: str) -> Steps[Imported]:
    """`scale` is in pixels per unit, and applies only to a level in pixels."""
    # Blender keeps its objects sorted by name, and looks for a new one's place from the end.
    level = level._replace(colliders=sorted(level.colliders, key=lambda c: c.label.lower()))
    in_scene = in_units(level, scale)
    _check_size(in_scene.colliders)
    scene = current_scene()
    with transaction() as journal:
        adopt_rules(
            journal, in_scene.settings, Layout("FLAT", plane), scale if level.y_down else None
        )
        layers = add_layers(journal, in_scene)
        builder = Builder(journal, name, options_of(scene, plane=plane).axes, layers)
        objects = yield from portion(each(builder.add_collider, in_scene.colliders), 0, 0.5)
        members = _bodies(in_scene.colliders, objects)
        bodies = yield from portion(each(builder.add_body, members), 0.5, 0.6)
        accept_pairs(journal, in_scene, objects)
        journal.link(scene.collection, builder.collection)
        yield 0.6
        options = options_of(scene, space="FLAT", plane=plane, colliders="SELECTED")
        reading = SceneLevel.read(options, {obj.session_uid for obj in objects})
        arrived = yield from portion(reading, 0.6, 0.9)
        notes = builder.notes + list(_differences(level, objects, arrived.report("")))
        yield 0.99
    notes += [Note(f.objects[0], _UNREADABLE, detail=f.message) for f in level.problems]
    return Imported(list(dict.fromkeys(objects + bodies)), notes)


def import_solids(level: Scene, path: Path) -> Steps[tuple[Imported, FileReport, SceneLevel]]:
    """Of a level in 3D. Also returns the file's own findings, and its objects as they are read."""
    _check_size(level.colliders)
    report = yield from portion(request_for(path).checking(level, str(path)), 0, 0.3)
    colliders = sorted(level.colliders, key=lambda collider: collider.label.lower())
    scene, markers = current_scene(), markers_of(level)
    with transaction() as journal:
        adopt_rules(journal, level.settings, Layout("SOLID", ""), None)
        builder = SolidBuilder(journal, path.stem, level, add_layers(journal, level))
        objects = yield from portion(each(builder.add_collider, colliders), 0.3, 0.7)
        bodies = [builder.add_body(members) for members in _bodies(colliders, objects)]
        accept_pairs(journal, level._replace(colliders=colliders), objects)
        empties = [builder.add_marker(marker) for marker in markers]
        journal.link(scene.collection, builder.collection)
        options = options_of(scene, space="SOLID", colliders="SELECTED")
        reading = SceneLevel.read(options, {obj.session_uid for obj in objects})
        arrived = yield from portion(reading, 0.7, 0.99)
    made = zip([*colliders, *markers], objects + empties, strict=True)
    names = {id(part): obj.name for part, obj in made}
    report = as_imported(report, names, {c.name: c for c in arrived.colliders()})
    notes = [Note(part.name, "is not imported", detail=part.reason) for part in level.unread]
    notes += [Note(f.objects[0], _UNREADABLE, detail=f.message) for f in level.problems]
    imported = Imported(list(dict.fromkeys(objects + bodies + empties)), builder.notes + notes)
    return imported, report, arrived


def _check_size(colliders: Sequence[Collider]) -> None:
    if len(colliders) > MAX_OBJECTS:
        raise SpiritLevelError(
            f"it has {len(colliders):,} colliders, over the limit of {MAX_OBJECTS:,} objects; "
            "choose some layers, or import what `export --merge` makes of it"
        )
    for collider in colliders:
        if not all(
            abs(value) < _FARTHEST for value in collider.shape.bounds + (collider.span or ())
        ):
            raise SpiritLevelError(f'"{collider.label}" lies too far from the origin for Blender')


def _bodies(
    colliders: Iterable[Collider], objects: Iterable[Object]
) -> list[list[tuple[Collider, Object]]]:
    """An area or a moving collider that names no body is one by itself."""
    bodies: dict[object, list[tuple[Collider, Object]]] = {}
    for collider, obj in zip(colliders, objects, strict=True):
        physics = collider.physics
        if collider.body or physics.kind is not BodyKind.STATIC:
            key = collider.body or obj, physics.kind, physics.node_type
            bodies.setdefault(key, []).append((collider, obj))
    return list(bodies.values())


def _differences(level: Scene, objects: list[Object], here: FileReport) -> Iterator[Note]:
    # Under the objects' names, since Blender has made those unique.
    names = {id(c): obj.name for c, obj in zip(level.colliders, objects, strict=True)}
    there = flag_scene(level)
    ours = {tuple(sorted(finding.objects)) for finding in _overlaps(here.findings)}
    theirs = {tuple(sorted(names[id(c)] for c in f.pair)) for f in _overlaps(there.findings)}
    # A check that stops at its limit lists any of the pairs.
    for first, second in () if here.error or there.error else ours ^ theirs:
        yield Note(first, _DIFFERS, detail=f'"{second}"')
    for finding in here.findings:
        if finding.code == "bad_collider":
            yield Note(finding.objects[0], "has lost its shape", detail=finding.message)


def _overlaps(findings: Iterable[Finding]) -> Iterator[Finding]:
    return (finding for finding in findings if finding.code == "overlap")
