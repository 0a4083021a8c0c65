"""A Godot scene as a level, in its saved pose and its own axes."""

from collections import Counter
from functools import partial
from pathlib import Path

from ...maths.tolerances import FLOAT32_ALLOWANCE
from ...scene.scene import Scene, Source
from ...scene.settings import ENGINE_EXCUSES, Settings
from ...scene.tree import Tree
from ..linked_files import normalised
from ..options import ReadOptions
from ..project import Project
from .classes import SHAPES_2D, TILE_MAPS, Space, has_solids
from .colliders_2d import FlatColliders
from .colliders_3d import SolidColliders
from .nodes import scene_nodes
from .reading import Reading
from .resources import Document, UnsupportedError, read_document
from .walk import Placed

_ASKED = {"FLAT": Space.FLAT, "SOLID": Space.SOLID}


def read_scene(path: Path, options: ReadOptions, project: Project) -> Scene:
    return scene_of(project.parsed(normalised(path), read_document), options)


def scene_of(document: Document, options: ReadOptions) -> Scene:
    reading = Reading(document, options)
    parts = _parts_by_space(reading)
    space = _chosen_space(reading, parts, options)
    level = _solid_level(reading) if space is Space.SOLID else _flat_level(reading)
    for placed in reading.nodes:
        if error := placed.node.unread:
            is_here = placed.space in (space, Space.NONE)
            reading.leave_unread(placed, error, may_collide=is_here)
    warnings = [*level.warnings]
    for other, nodes in parts.items():
        if other is not space:
            flag = "--space solid" if other is Space.SOLID else "--space flat"
            reason = f"the scene is checked in {space.value}D; check its {other.value}D part with"
            reading.leave_unread(nodes[0], UnsupportedError(f"{reason} {flag}"), may_collide=False)
    if parts and _ASKED.get(options.space, space) is not space:
        warnings.append(f"it is made of {space.value}D nodes, so it is checked in {space.value}D")
    return level._replace(
        tree=Tree(partial(scene_nodes, reading, level.colliders, space)),
        source=Source.GODOT,
        unread=reading.unread,
        warnings=warnings,
    )


def _parts_by_space(reading: Reading) -> dict[Space, list[Placed]]:
    """The nodes that collide, or that draw a mesh."""
    by_class = {placed.fields.type: placed.fields for placed in reading.nodes}
    spaces = {kind: Space.SOLID for kind, fields in by_class.items() if has_solids(fields)}
    spaces |= dict.fromkeys((*SHAPES_2D, *TILE_MAPS), Space.FLAT)
    parts: dict[Space, list[Placed]] = {}
    for placed in reading.nodes:
        if space := spaces.get(placed.fields.type):
            parts.setdefault(space, []).append(placed)
    return parts


def _chosen_space(
    reading: Reading, parts: dict[Space, list[Placed]], options: ReadOptions
) -> Space:
    """Godot keeps 2D and 3D in worlds of their own. A scene with both goes by its root."""
    if (asked := _ASKED.get(options.space)) and asked in parts:
        return asked
    if (root := reading.nodes[0]).space in parts and _names_its_space(root):
        return root.space
    counts = Counter({space: len(nodes) for space, nodes in parts.items()})
    counts = counts or Counter(it.space for it in reading.nodes if _names_its_space(it))
    return Space.SOLID if counts[Space.SOLID] > counts[Space.FLAT] else Space.FLAT


def _names_its_space(placed: Placed) -> bool:
    """A control does not, as it lies over a 3D level as well."""
    return placed.space is Space.SOLID or placed.fields.type.endswith("2D")


def _flat_level(reading: Reading) -> Scene:
    flat = FlatColliders(reading)
    flat.read()
    return reading.builder.level()._replace(metre=flat.tile_size)


def _solid_level(reading: Reading) -> Scene:
    solid = SolidColliders(reading)
    solid.read()
    level = reading.builder.level()._replace(
        colliders=solid.colliders,
        settings=Settings(allowance=FLOAT32_ALLOWANCE),
        y_down=False,
        is_solid=True,
        up=1,
        plane=(0, 2),
    )
    return level.with_settings(dict.fromkeys(ENGINE_EXCUSES, True))
