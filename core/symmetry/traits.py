"""What a player notices of an object besides its shape, and how two of them differ in that."""

from collections.abc import Iterable, Sequence
from math import degrees, isclose
from typing import NamedTuple

from ..scene.marks import name_stem, says_spawn, words_of
from ..scene.node import Light
from ..scene.physics import BodyKind, Physics

SURFACE, MARKER, LAMP = "surface", "marker", "lamp"
"""Kinds of figure."""
SEEN = "seen"
ONE_WAY = "one-way"
# Lights that differ by less than this share look the same.
_LIGHT_SHARE = 0.01
_USES = {
    BodyKind.STATIC: "collides",
    BodyKind.MOVING: "is a moving body",
    BodyKind.AREA: "is an area",
    ONE_WAY: "is a one-way platform",
    SEEN: "is drawn",
}
# Words that tell one team's marker from the other's, or that say nothing.
_SIDE_WORDS = frozenset(
    """red blue green yellow orange purple pink cyan black white gold silver
    east west north south left right top bottom upper lower front back near far ne nw se sw
    team side own home away ally allies axis friendly alpha beta bravo charlie delta ct
    attack attacker attackers defend defense defence defender defenders
    one two three four first second third fourth
    empty marker node object point pos position copy mirror mirrored image""".split()  # noqa: SIM905
)
# Beside "spawn", these say what appears there. Any other word there names a team.
_SPAWNED = frozenset(
    """ammo armor armour ball bomb boss coin crate enemy flag gun health item key loot medkit
    monster npc pickup power powerup shield vehicle weapon small medium large big mega""".split()  # noqa: SIM905
)


class Traits(NamedTuple):
    uses: frozenset[str] = frozenset()
    """`SEEN`, `ONE_WAY`, and the kind of body that it collides as."""
    fit: str = ""
    """The shape that the engine fits to it, where that is not the figure itself."""
    words: frozenset[str] = frozenset()
    """Those that say what kind of marker it is."""
    axes: tuple[int, ...] = ()
    """Those of its own axes that must point along their counterpart's image."""
    is_aimed: bool = False
    """Whether they must, even where neither of the two was ever turned."""
    light: Light | None = None


def uses_of(physics: Physics) -> frozenset[str]:
    return frozenset((physics.kind, ONE_WAY) if physics.one_way else (physics.kind,))


def marker_words(*names: str) -> frozenset[str]:
    words = {word for name in names for word in words_of(name_stem(name)) if len(word) > 1}
    if any(map(says_spawn, names)):
        words = {word for word in words if "spawn" not in word} - {"player", "start"} | {"spawn"}
    return frozenset(words)


def side_words(markers: Iterable[Traits], teams: Iterable[Sequence[str]]) -> frozenset[str]:
    """With those that the level's own spawns show to be teams: `Orc_Spawn` and `Elf_Spawn`."""
    learnt = {word for traits in markers if "spawn" in traits.words for word in traits.words}
    given = {word for pair in teams for name in pair for word in words_of(name)}
    return _SIDE_WORDS | given | (learnt - _SPAWNED - {"spawn"})


def use_difference(first: Traits, second: Traits) -> str:
    """A sentence, with {0} and {1} for their names; or nothing."""
    for use, verb in _USES.items():
        if (use in first.uses) != (use in second.uses):
            has, lacks = ("{0}", "{1}") if use in first.uses else ("{1}", "{0}")
            negation = "is not" if verb.startswith("is ") else "does not"
            return f"{has} {verb}, and its counterpart {lacks} {negation}"
    return ""


def light_difference(first: Light, second: Light) -> str:
    if first.kind != second.kind:
        return f"{{0}} and {{1}} are different lights: {first.kind} and {second.kind}"
    measures = {
        "power": (first.power, second.power),
        "cone, in degrees": (degrees(first.cone), degrees(second.cone)),
        "range": (first.reach, second.reach),
    }
    for measure, (a, b) in measures.items():
        if not isclose(a, b, rel_tol=_LIGHT_SHARE):
            return f"{{0}} and {{1}} differ in {measure}: {a:.4g} and {b:.4g}"
    return ""
