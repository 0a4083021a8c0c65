"""Parting duplicates from their sources' data, so that an edit of one never reaches the other."""

from collections.abc import Mapping
from functools import partial

from bpy.types import Object

from ...core.maths.linalg import Matrix, determinant
from ..derived.copies import Copies
from ..derived.records import Role
from ..scene.relations import with_instanced
from .request import Request

# What is tinted or worded for one side is never shared, not even with a copy that is only turned.
_PER_SIDE = ("LIGHT", "FONT")


def give_own_data(copies: Copies, request: Request, images: Mapping[Object, Object]) -> None:
    """To those whose data the edit had no need to change. Linked duplicates stay linked."""
    for source, image in images.items():
        if image.data in copies.fresh and image.type not in _PER_SIDE:
            continue
        transform = request.transforms[source]
        mirrors = determinant(transform) < 0
        for obj in with_instanced([image]) & copies.fresh.keys():
            shared = obj.type == "MESH" and request.share_meshes
            if obj.type in _PER_SIDE:
                _part(copies, obj, _side_of(transform))
            elif mirrors and not shared:
                _part(copies, obj, "")


def _part(copies: Copies, obj: Object, side: str) -> None:
    data = obj.data
    if data is None or data.library:
        return
    side += copies.side_of(obj)
    if data in copies.fresh:
        copies.fresh[data] = copies.fresh[data]._replace(side=side)
    else:
        make = partial(copies.of, data, Role.COPY, side=side)
        copies.journal.set(obj, "data", copies.once(data, side, make))


def _side_of(transform: Matrix) -> str:
    return str([round(value, 3) + 0.0 for row in transform[:3] for value in row[:3]])
