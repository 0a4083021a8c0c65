"""The scene's colliders as a level that a writer takes."""

import bpy

from ...core.errors import SpiritLevelError
from ...core.level.model import Level
from ..access import current_scene
from ..colliders.level import Level as SceneLevel
from ..colliders.rules import options_of


def flat_level(scene_level: SceneLevel) -> Level:
    report = scene_level.report("")
    problems = [finding for finding in report.findings if finding.code == "bad_collider"]
    return Level(report.colliders, scene_level.options.rules, False, problems, report.warnings)


def level_to_export(plane: str, colliders: str, collection: str = "") -> Level:
    """Of the whole scene, or of the collection with this name."""
    if collection and collection not in bpy.data.collections:
        raise SpiritLevelError(f'there is no collection "{collection}"')
    if collection and colliders == "SELECTED":  # The collection takes the selection's place.
        colliders = "ALL"
    options = options_of(current_scene(), space="FLAT", plane=plane, colliders=colliders)
    level = flat_level(SceneLevel(options))
    if collection:
        names = {obj.name for obj in bpy.data.collections[collection].all_objects}
        level = level._replace(
            colliders=[collider for collider in level.colliders if collider.name in names],
            problems=[problem for problem in level.problems if problem.objects[0] in names],
        )
    if not level.colliders:
        where = f' in "{collection}"' * bool(collection)
        cause = level.problems[0].message if level.problems else "mark some, or export all objects"
        raise SpiritLevelError(f"no collider was found{where}; {cause}")
    return level
