"""The tracks of a scene's animations, each with the node and the property that it sets."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ....errors import SpiritLevelError
from ..animation import node_path
from ..resources import Fields, kept
from ..walk import Placed
from .sharing import Wish

PLAYERS = ("AnimationPlayer", "AnimationTree")
_PATH_KEY = re.compile(r"(tracks/\d+/)path")
_PLACING = re.compile(
    r"(global_)?(position|rotation|rotation_degrees|quaternion|basis|scale|skew|transform)(_3d)?"
    r"|offset_(left|top|right|bottom)"
)


class Track(NamedTuple):
    player: Placed
    library_key: str
    library: Fields
    animation: Fields
    prefix: str
    """Of its keys in the animation."""
    path: str
    target: Placed | None

    @property
    def kind(self) -> str:
        return str(self.animation.value(f"{self.prefix}type"))

    @property
    def property_path(self) -> list[str]:
        """Such as position and x. A track of a whole transform's part has its kind."""
        _, *steps = self.path.split(":")
        if self.kind.endswith("_3d"):
            return ["bone"] if steps else [self.kind]
        return steps or [self.kind]

    @property
    def is_placing(self) -> bool:
        return bool(_PLACING.fullmatch(self.property_path[0]))


def root_of(player: Placed) -> Placed | None:
    return player.at(node_path(player.fields.value("root_node")) or "..")


def tracks_of(nodes: Sequence[Placed]) -> Iterator[Track]:
    for player in nodes:
        if player.fields.type in PLAYERS and (root := root_of(player)):
            for key, library, animation in filter(None, _animations(player.fields)):
                for prefix, path in _paths(animation):
                    yield Track(player, key, library, animation, prefix, path, root.at(path))


def has_unread_tracks(node: Placed) -> bool:
    """Whether it plays animations that are not text, which may name any node."""
    return node.fields.type in PLAYERS and None in _animations(node.fields)


@kept
def _animations(player: Fields) -> list[tuple[str, Fields, Fields] | None]:
    """Each with its library and that one's key. None stands for what cannot be read."""
    found: list[tuple[str, Fields, Fields] | None] = []
    for key in player.names():
        try:
            if key.startswith("anims/") and (clip := player.resource(key)):  # In Godot 3.
                found.append((key, clip, clip))
            elif key.startswith("libraries"):
                found += [
                    (key, it, clip) for it in _held(player, key) for clip in _held(it, "_data")
                ]
        except SpiritLevelError:
            found.append(None)
    return found


def _held(holder: Fields, key: str) -> list[Fields]:
    value, document = holder.find(key)
    references = value.values() if isinstance(value, dict) else [value]
    return [document.resource(reference) for reference in references if reference]


@kept
def _paths(animation: Fields) -> list[tuple[str, str]]:
    keys = filter(None, map(_PATH_KEY.fullmatch, animation.layers[0][0]))
    return [(key[1], node_path(animation.value(key[0]))) for key in keys]


def wishes_for(changes: Mapping[Track, tuple[str, str]]) -> dict[Placed, list[tuple[str, Wish]]]:
    """For each player, from a key and its new text for each track."""
    texts: dict[tuple[Placed, str, Fields], dict[Fields, list[tuple[str, str]]]] = {}
    for track, (key, text) in changes.items():
        clips = texts.setdefault((track.player, track.library_key, track.library), {})
        clips.setdefault(track.animation, []).append((track.prefix + key, text))
    wishes: dict[Placed, list[tuple[str, Wish]]] = {}
    for (player, key, library), clips in texts.items():
        inner = tuple(("_data", Wish(clip, tuple(lines))) for clip, lines in clips.items())
        wishes.setdefault(player, []).append((key, Wish(library, inner=inner)))
    return wishes
