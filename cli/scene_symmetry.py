"""Symmetry for the scene that the command line has opened."""

import bpy
from bpy.types import Collection

from ..addon.access import current_scene, symmetry_settings
from ..addon.symmetry.stored.focus import collection_named
from ..addon.symmetry.stored.recipe import Options, options_for, set_team_words
from ..addon.symmetry.stored.sources import sources_in
from ..addon.symmetry.update.steps import Update
from ..addon.symmetry.update.symmetrize import symmetrize, update_all
from ..core.errors import SpiritLevelError
from ..core.progress import finish


def symmetrize_scene(
    name: str | None, given: Options, teams: list[list[str]] | None, is_gltf: bool
) -> Update:
    if is_gltf:
        source = _gathered(name or "Source")
    elif name:
        source = collection_named(name)
    elif len(sources := sources_in(current_scene().collection)) == 1:
        source = sources[0]
    elif given or teams or not sources:
        raise SpiritLevelError("name the collection to symmetrize with --collection")
    else:
        return finish(update_all(sources))
    if teams:
        set_team_words(symmetry_settings(source), [(first, second) for first, second in teams])
    return finish(symmetrize(source, options_for(source, given)))


def _gathered(name: str) -> Collection:
    """A glTF file has no collections, so all of it is the source."""
    root, source = current_scene().collection, bpy.data.collections.new(name)
    for obj in list(root.objects):
        source.objects.link(obj)
        root.objects.unlink(obj)
    for child in list(root.children):
        source.children.link(child)
        root.children.unlink(child)
    root.children.link(source)
    return source
