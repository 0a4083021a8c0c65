"""What of a game's own scene an export can stand in for.

An export holds shapes, and no scripts, signals or masses. A wall needs none of those, but a player,
a crate or a coin without them is only a second, dead one.
"""

from ..edit.notes import Note
from ..scene.collider import Collider
from ..scene.node import Role
from ..scene.physics import BodyKind
from ..scene.scene import Scene

_LEFT_OUT = "is left out, as Merge writes only the scenery that stands still"
_BARE = "is written with its shapes alone: its script, signals and other settings stay behind"


def scenery_of(level: Scene) -> tuple[Scene, list[Note]]:
    """Without moving bodies, areas, and whatever those or an animation carry."""
    kept, notes = [], []
    for collider in level.colliders:
        if _stands_still(collider, level):
            kept.append(collider)
        else:
            notes.append(Note(collider.body or collider.name, _LEFT_OUT, warning=False))
    return level._replace(colliders=kept), notes


def bare_bodies(level: Scene) -> list[Note]:
    """For an export that keeps them all."""
    lively = (collider for collider in level.colliders if not _stands_still(collider, level))
    return [Note(collider.body or collider.name, _BARE) for collider in lively]


def _stands_still(collider: Collider, level: Scene) -> bool:
    if collider.physics.kind is not BodyKind.STATIC:
        return False
    holder = level.tree.holder(collider)
    above = holder.lineage() if holder else ()
    return not any(node.role is Role.MOVING or node.is_animated for node in above)
