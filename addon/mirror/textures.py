"""Textures that are not placed by a UV map, and so stay as they are on a mirrored mesh."""

from collections.abc import Iterable, Iterator
from typing import Any

import bpy
from bpy.types import Object

from ..notes import Note

_TEXT = (
    "has a texture placed by Generated or Object coordinates, which is not mirrored. "
    "Use a UV map if it must be"
)
# With nothing plugged into Vector, these use Generated coordinates.
_PROCEDURAL = frozenset(
    f"TEX_{kind}"
    for kind in ("BRICK", "CHECKER", "GABOR", "GRADIENT", "MAGIC", "NOISE", "VORONOI", "WAVE")
)


def unmirrored_textures(flipped: Iterable[Object]) -> Iterator[Note]:
    unmapped = {m for m in bpy.data.materials if m.node_tree and _goes_by_position(m.node_tree)}
    if not unmapped:
        return
    for obj in flipped:
        for material in unmapped.intersection(slot.material for slot in obj.material_slots):
            yield Note(obj.name, _TEXT, False, f'"{material.name}"')


def _goes_by_position(tree: Any) -> bool:
    for link in tree.links:
        node = link.from_node
        if node.type == "TEX_COORD" and link.from_socket.name in ("Generated", "Object"):
            return True
        if node.type in _PROCEDURAL and not node.inputs[0].is_linked:
            return True
        if node.type == "GROUP" and node.node_tree and _goes_by_position(node.node_tree):
            return True
    return False
