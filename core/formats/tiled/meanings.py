"""What a map's layers and objects are to its game. Tiled does not say, but their authors do."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ...scene.marks import says_spawn, words_of
from .records import Record


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# What only collides is called by the first; what is drawn and may collide too, by the second.
_COLLIDING = _words(
    "collision collisions collider colliders collide collides collidable collidables "
    "solid solids blocked blocking blocker blockers impassable"
)
_BUILT = _words("wall walls obstacle obstacles platform platforms barrier barriers bounds")
_GROUND = _words("ground grounds terrain slope slopes block blocks")
_ONLY_SEEN = _words(
    "no non not fake background back bg deco decor decoration decorations shadow shadows top above"
)
_SENSING = _words("event events trigger triggers area zone sensor portal warp teleport")


def class_of(record: Record, is_layer: bool = False) -> str:
    """Tiled has called an object's class its type, before 1.9 and after."""
    return record.text("class") or ("" if is_layer else record.text("type"))


def collides_by_property(properties: Mapping[str, object]) -> bool | None:
    """Such as `collides` or `isSolid`. None where there is no such switch."""
    for name, value in properties.items():
        words, switch = set(words_of(name)) - {"is", "has"}, str(value).lower()
        if len(words) == 1 and words <= _COLLIDING and switch in ("true", "false", "1", "0"):
            return switch in ("true", "1")
    return None


class SolidLayers(NamedTuple):
    """By their paths."""

    certain: set[str]
    """Made for collision alone. Beside such a layer, the others are art and events."""
    likely: set[str]
    ground: set[str]
    """Of tiles. Seen from the side they are solid, and seen from above they are walked on."""

    def include(self, path: str) -> bool:
        return path in self.certain or path in self.likely or path in self.ground


def solid_layers(layers: Iterable[tuple[str, Record]]) -> SolidLayers:
    certain, traced, built, ground = set(), set(), set(), set()
    for path, record in layers:
        words = {*words_of(path), *words_of(class_of(record, is_layer=True))}
        switch = collides_by_property(record.properties())
        if switch is False or (switch is None and words & _ONLY_SEEN):
            continue
        if switch or words & _COLLIDING:
            certain.add(path)
        elif words & (_BUILT | _GROUND) and record.text("type") == "objectgroup":
            traced.add(path)
        elif words & _BUILT:
            built.add(path)
        elif words & _GROUND:
            ground.add(path)
    if certain:
        return SolidLayers(certain, traced, set())
    return SolidLayers(set(), traced | built, set() if traced else ground)


def is_spawn(record: Record, kind: str, layer: str) -> bool:
    """An event that is named for what it spawns may lie anywhere."""
    if kind:
        return says_spawn(kind) or (says_spawn(record.text("name")) and not _senses(kind))
    return says_spawn(record.text("name") or layer.rpartition("/")[2])


def is_area(record: Record, kind: str, in_solid_layer: bool | None) -> bool:
    """`in_solid_layer` is None in a map that has no layer for collision alone."""
    if (switch := collides_by_property(record.properties())) is not None:
        return not switch
    if _senses(kind):
        return True
    if in_solid_layer or set(words_of(kind)) & (_COLLIDING | _BUILT | _GROUND):
        return False
    return bool(kind) or (in_solid_layer is False and not record.has("gid"))


def _senses(kind: str) -> bool:
    return not _SENSING.isdisjoint(words_of(kind))
