"""The current scene of Blender as the `Scene` that every rule and writer takes."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from bpy.types import Object

from ...core.collector import collector_paused
from ...core.errors import SpiritLevelError
from ...core.formats.options import ReadOptions
from ...core.progress import Steps, finish, portion
from ...core.scene.findings import Finding, Unread
from ...core.scene.marks import marked_shape, says_collider
from ...core.scene.scene import Scene, Source
from ...core.scene.settings import ENGINE_EXCUSES
from ...core.scene.tree import Tree
from ...core.wording import counted
from ..access import current_scene, present
from ..check.level import SceneLevel
from ..derived.tokens import Tokens
from ..scene.colliders.options import OPTION_KEYS, options_of
from ..scene.helpers import Helpers
from ..symmetry.check.run import scene_figures
from ..symmetry.stored.ledger import read_ledger
from ..symmetry.stored.sources import sources_in
from ..symmetry.stored.status import outdated_sources
from ..units import metre

_NO_SETTINGS = (*OPTION_KEYS, "layers", "plain_tiles")
_NO_SURFACE = {
    "CURVES": "hair",
    "POINTCLOUD": "a point cloud",
    "VOLUME": "a volume",
    "GPENCIL": "Grease Pencil",
    "GREASEPENCIL": "Grease Pencil",
}


def reading_level(overrides: Mapping[str, Any]) -> Steps[SceneLevel]:
    """For Check Level. `overrides` may replace the space, plane, colliders, and any setting."""
    own = {key: value for key, value in overrides.items() if key in OPTION_KEYS}
    options = options_of(current_scene(), **own)
    changes = dict.fromkeys(ENGINE_EXCUSES, not overrides.get("all_pairs"))
    changes |= {key: value for key, value in overrides.items() if key not in _NO_SETTINGS}
    if options.colliders == "SELECTED":  # Looking at a finding changes the selection.
        options = options._replace(colliders="MARKED")
    rules = options.rules.with_changes(changes)
    return SceneLevel.read(options._replace(rules=rules, as_game=True, drops_helpers=True))


def reading_scene(overrides: Mapping[str, Any]) -> Steps[Scene]:
    level = yield from portion(reading_level(overrides), 0, 0.5)
    return (yield from portion(whole_scene(level, overrides.get("layers", ())), 0.5, 1))


def flat_scene(overrides: Mapping[str, Any]) -> Scene:
    """For an export."""
    options = options_of(current_scene(), **{**overrides, "space": "FLAT"})
    level = SceneLevel(options._replace(drops_helpers=options.colliders != "SELECTED"))
    scene = scene_of(level)
    return scene._replace(
        problems=[problem for problem in scene.problems if problem.code == "bad_collider"],
        warnings=[*scene.warnings, *export_warnings(level)],
    )


def export_warnings(level: SceneLevel) -> list[str]:
    """What would surprise someone who has not checked the level."""
    warnings = [finding.message for finding in outdated_copies()]
    if level.options.drops_helpers and (names := level.dropped_colliders()):
        some = f'{counted(len(names), "object")}, such as "{min(names)}"'
        warnings.append(f"left out as Boolean cutters or as unused kit: {some}")
    return warnings


def whole_scene(level: SceneLevel, layers: Sequence[str] = ()) -> Steps[Scene]:
    """With its nodes read, so that it holds nothing of Blender's and outlives any change."""
    scene = scene_of(level)
    colliders = ReadOptions(tuple(layers)).chosen(scene.colliders)
    objects, reader = list(current_scene().objects), level.tree_reader(colliders, _images())
    with collector_paused():
        nodes = yield from reader.read(objects)
    return scene._replace(
        colliders=colliders,
        tree=Tree(lambda: nodes),
        problems=[*scene.problems, *outdated_copies()],
        figures=scene_figures,
        unread=list(_unread(objects, level.helpers)),
        choices=[*scene.choices, *_left_out(level.helpers, reader.hidden)],
    )


def scene_of(level: SceneLevel) -> Scene:
    """Its nodes are read when they are asked for, which must be before the scene changes."""
    options, colliders = level.options, level.colliders()
    return Scene(
        colliders,
        options.rules,
        problems=level.problems(),
        warnings=level.warnings(),
        tree=Tree(
            lambda: finish(level.tree_reader(colliders, {}).read(list(current_scene().objects)))
        ),
        source=Source.BLENDER,
        is_solid=options.space == "SOLID",
        plane=options.axes[:2],
        metre=metre(),
        choices=[level.layout.choice] if level.is_guessed else [],
    )


def outdated_copies() -> Iterator[Finding]:
    remedy = "press Update Copies in the Symmetry panel, or run `spirit-level symmetrize`"
    for source, names, error in outdated_sources(current_scene()):
        cause = f"cannot be updated: {error}" if error else f"are out of date; {remedy}"
        message = f'the symmetric copies of "{source.name}" {cause}'
        details = {"kind": "out_of_date", "source": source.name}
        yield Finding("asymmetric", tuple(sorted(names)) or (source.name,), message, details)


def _images() -> dict[Object, str]:
    """For each copy that Symmetrize keeps, its source's name."""
    if not (sources := sources_in(current_scene().collection)):
        return {}
    tokens, images = Tokens(), {}
    for source in sources:
        with suppress(SpiritLevelError):  # `outdated_copies` tells of a ledger that is damaged.
            for links in read_ledger(source).entries.values():
                for token, entry in links.items():
                    original, copy = tokens.find(token), tokens.find(entry.copy)
                    if original and isinstance(copy, Object) and not entry.detached:
                        images[copy] = original.name
    return images


def _unread(objects: Sequence[Object], helpers: Helpers) -> Iterator[Unread]:
    for obj in objects:
        if obj.type == "MESH" and not (obj.library or present(obj.data).library):
            continue
        blocks = (obj, obj.data, obj.instance_collection)
        if obj in helpers.in_scene:
            continue
        if lost := next((block for block in blocks if block and block.is_missing), None):
            yield Unread(obj.name, f'"{lost.name}" is missing from its library; relocate that')
        elif obj.type in _NO_SURFACE and (marked_shape(obj.name) or says_collider(obj.name)):
            yield Unread(obj.name, f"it is {_NO_SURFACE[obj.type]}; convert it to a mesh")


def _left_out(helpers: Helpers, hidden: Sequence[str]) -> Iterator[str]:
    def some(names: set[str], noun: str) -> str:
        return f'{counted(len(names), noun)}, such as "{min(names)}"'

    if names := {obj.name for obj in helpers.kit}:
        yield f"left out as kit, in an excluded or hidden collection: {some(names, 'object')}"
    if names := {obj.name for obj in helpers.cutters}:
        yield f"left out: {some(names, 'Boolean cutter')}"
    if names := set(hidden):
        yield f"taken as never drawn, so not checked for flicker: {some(names, 'hidden object')}"
