"""A Godot scene as a level, in its saved pose and its own axes."""

from functools import partial
from pathlib import Path

from ...scene.scene import Scene, Source
from ...scene.tree import Tree
from ..linked_files import normalised
from ..options import ReadOptions
from ..project import Project
from .classes import Space
from .colliders_2d import FlatColliders
from .nodes import scene_nodes
from .reading import Reading
from .resources import Document, read_document


def read_scene(path: Path, options: ReadOptions, project: Project) -> Scene:
    return scene_of(project.parsed(normalised(path), read_document), options)


def scene_of(document: Document, options: ReadOptions) -> Scene:
    reading = Reading(document, options)
    flat = FlatColliders(reading)
    flat.read()
    for placed in reading.nodes:
        if placed.node.unread:
            reading.leave_unread(placed, placed.node.unread)
    level = reading.builder.level()
    return level._replace(
        tree=Tree(partial(scene_nodes, reading.nodes, level.colliders, Space.FLAT, {})),
        source=Source.GODOT,
        metre=flat.tile_size,
        unread=reading.unread,
    )
