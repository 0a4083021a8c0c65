"""Writing a level as a collider list, which holds all that a level does."""

from collections.abc import Iterator

from ..flat.shapes import parts_of
from ..scene.collider import Collider
from ..scene.scene import Scene
from .collider_list import format_collider_list
from .output_files import FileKind
from .writing import WriteOptions, Writer, Written


def _write(level: Scene, options: WriteOptions) -> Written:
    if options.convex:
        level = level._replace(colliders=[p for c in level.colliders for p in _pieces(c)])
    shapes = sum(len(parts_of(collider.shape)) for collider in level.colliders)
    return Written(format_collider_list(level, options.source), shapes, [])


def _pieces(collider: Collider) -> Iterator[Collider]:
    """A record for each, so that a game can make one fixture from each line."""
    pieces = parts_of(collider.shape)
    if len(pieces) == 1:
        yield collider._replace(shape=pieces[0])
        return
    whole = collider._replace(body=collider.body or collider.label, tile="")
    for number, piece in enumerate(pieces, 1):
        yield whole._replace(shape=piece, part=f"{collider.part} #{number}".lstrip())


LIST_WRITER = Writer(FileKind.COLLIDER_LIST, _write, for_engine=False)
