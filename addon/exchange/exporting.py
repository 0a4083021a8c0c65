"""The scene's colliders as a level that a writer takes."""

import bpy

from ...core.errors import SpiritLevelError
from ...core.progress import Steps, finish
from ...core.scene.scene import Scene
from ..access import current_scene, scene_settings
from ..check.level import SceneLevel
from ..scene.colliders.marks import Marks
from ..scene.colliders.options import options_of
from ..scene.helpers import Helpers
from .reading import export_warnings, scene_of


def level_to_export(plane: str, colliders: str, collection: str = "") -> Steps[Scene]:
    """Of the whole scene, or of the collection with this name."""
    if collection and collection not in bpy.data.collections:
        raise SpiritLevelError(f'there is no collection "{collection}"')
    if collection and colliders == "SELECTED":  # The collection takes the selection's place.
        colliders = "ALL"
    options = options_of(current_scene(), space="FLAT", plane=plane, colliders=colliders)
    # What the user picks by hand is meant, though it be a kit.
    is_picked = colliders == "SELECTED" or bool(collection and _is_kit(collection))
    scene_level = yield from SceneLevel.read(options._replace(drops_helpers=not is_picked))
    objects = (
        bpy.data.collections[collection].all_objects if collection else current_scene().objects
    )
    uids = {obj.session_uid for obj in objects}
    readings = [reading for uid, reading in scene_level.readings.items() if uid in uids]
    found = [collider for reading in readings for collider in reading.colliders]
    problems = [problem for reading in readings for problem in reading.problems]
    if not found:
        where = f' in "{collection}"' if collection else ""
        cause = problems[0].message if problems else "mark some, or export all objects"
        raise SpiritLevelError(f"no collider was found{where}; {cause}")
    warnings = sorted({warning for reading in readings for warning in reading.warnings})
    if scene_level.hint:
        warnings.insert(0, scene_level.hint)
    warnings += export_warnings(scene_level)
    return scene_of(scene_level)._replace(colliders=found, problems=problems, warnings=warnings)


def _is_kit(collection: str) -> bool:
    helpers = Helpers(list(current_scene().objects), Marks(), set())
    return helpers.kit.issuperset(bpy.data.collections[collection].all_objects)


def likely_colliders(plane: str, wanted: str, collection: str = "") -> str:
    """What a dialog offers: all objects where the wanted choice has none. Raises if neither has."""
    try:
        finish(level_to_export(plane, wanted, collection))
    except SpiritLevelError:
        finish(level_to_export(plane, "ALL", collection))
        return "ALL"
    return wanted


def likely_plane() -> str:
    """The scene's own. Where it has none yet, the one on which its colliders seem to lie."""
    if (plane := scene_settings().plane) != "AUTO":
        return plane
    return SceneLevel(options_of(current_scene(), space="FLAT")).options.plane
