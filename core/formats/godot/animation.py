"""Which nodes something else moves, so that their saved place says little."""

import re
from collections.abc import Iterator
from contextlib import suppress

from ...errors import SpiritLevelError
from .resources import Fields, kept
from .syntax import Call

_FOLLOWERS = (
    "PathFollow",
    "BoneAttachment",
    "PhysicalBone",
    "XRCamera",
    "XRController",
    "VehicleWheel",
)
_MOVING_TRACKS = ("position_3d", "rotation_3d", "scale_3d", "transform")
_MOVING_PROPERTY = re.compile(
    r"[^:]*:(global_)?(position|translation|rotation|quaternion|basis|scale|skew|transform)"
)
_TRACK_PATH = re.compile(r"tracks/\d+/path")


def moved_paths(node: Fields) -> tuple[str, ...]:
    """The paths from a node to those that it moves."""
    if node.type.startswith(_FOLLOWERS) or node.flag("is_keyed"):  # The latter, by its model.
        return (".",)
    if node.type.startswith("RemoteTransform"):
        return tuple(filter(None, [node_path(node.value("remote_path"))]))
    if node.type not in ("AnimationPlayer", "AnimationTree"):
        return ()
    root = node_path(node.value("root_node")) or ".."
    paths: set[str] = set()
    # An animation that is binary or missing costs us only this hint.
    with suppress(SpiritLevelError):
        for animation in _animations(node):
            paths |= _moved_by(animation)
    return tuple(f"{root}/{path}" for path in paths)


def node_path(value: object) -> str:
    return str(value.arguments[0]) if isinstance(value, Call) and value.arguments else ""


def _animations(player: Fields) -> Iterator[Fields]:
    """All but RESET, which only holds the saved pose."""
    for key in sorted(player.names()):
        if key.startswith("anims/") and key != "anims/RESET":
            if animation := player.resource(key):
                yield animation
        elif key.startswith("libraries"):
            value, document = player.find(key)
            for reference in value.values() if isinstance(value, dict) else [value]:
                data, holder = document.resource(reference).find("_data")
                if isinstance(data, dict):
                    yield from (holder.resource(v) for name, v in data.items() if name != "RESET")


@kept
def _moved_by(animation: Fields) -> set[str]:
    moved = set()
    for key in filter(_TRACK_PATH.fullmatch, animation.names()):
        path = node_path(animation.value(key))
        # With a colon, a transform track moves a bone and not the node.
        is_whole = ":" not in path and animation.value(f"{key[:-4]}type") in _MOVING_TRACKS
        if is_whole or _MOVING_PROPERTY.match(path):
            moved.add(path.partition(":")[0])
    return moved
