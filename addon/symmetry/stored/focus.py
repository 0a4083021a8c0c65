"""The collection that the Symmetry panel is about, and that an operator means if none is named."""

import bpy
from bpy.types import Collection

from ....core.errors import SpiritLevelError
from ...access import (
    current_collection,
    current_scene,
    is_source,
    scene_settings,
    symmetry_settings,
)
from ...derived.records import token_on
from ...settings.symmetry import SymmetrySettings
from .sources import sources_in


def collection_named(name: str) -> Collection:
    found = bpy.data.collections.get((name, None)) or bpy.data.collections.get(name)
    if found is None:
        raise SpiritLevelError(f'no collection is called "{name}"')
    return found


def collection_in_focus() -> Collection | None:
    """The active one; or the source that it lies in or is a copy of; or else the largest source."""
    root, active = current_scene().collection, current_collection()
    sources = sources_in(root)
    if active is None or active.is_embedded_data:
        return sources[-1] if sources else None
    token = token_on(active).encode()
    for source in sources:
        if active == source or active in source.children_recursive:
            return source
        if token and token in symmetry_settings(source).ledger:
            return source
    return active


def settings_in_focus() -> SymmetrySettings:
    """A source has its own. The scene's serve any other collection."""
    focus = collection_in_focus()
    return symmetry_settings(focus) if focus and is_source(focus) else scene_settings().symmetry
