"""Names for mirrored copies: the other side's, free, and still tied together as engines need."""

import re
from collections.abc import Callable, Iterable, Mapping

from ..scene.marks import UNREAL_PREFIX, name_stem, unreal_mesh_names

_SIDE = re.compile(
    r"(?<![A-Za-z])(?:left|right|LEFT|RIGHT)(?![A-Za-z])|(?:Left|Right)(?![a-z])"
    r"|(?<=[._ -])[LRlr](?=$|[._ $-])|^[LRlr](?=[._ -])"
)
_SIDES = {"l": "r", "r": "l", "left": "right", "right": "left"}
# A longer prefix and suffix would leave a new stem no room.
_LONGEST_ENDS = 40
_LEVEL_OF_DETAIL = re.compile(r"(.+)(_LOD\d{1,3})", re.IGNORECASE | re.DOTALL)


def other_side(name: str) -> str:
    """The name with its last side word swapped, or the same name if it has none."""
    sides = list(_SIDE.finditer(name))
    if not sides:
        return name
    word = sides[-1][0]
    other = _SIDES[word.lower()]
    other = other.upper() if word.isupper() else other.title() if word.istitle() else other
    return name[: sides[-1].start()] + other + name[sides[-1].end() :]


def names_for_copies(
    names: list[str],
    taken: set[str],
    max_bytes: int,
    rename: Callable[[str], str] = other_side,
    given: Mapping[str, str] = {},
) -> dict[str, str]:
    """A mesh, its levels of detail and its Unreal colliders share a stem, and get a new one.

    `given` has the names that other copies keep, by those of their sources.
    """
    kept = {
        family_stem(old).casefold(): family_stem(new)
        for old, new in given.items()
        if not UNREAL_PREFIX.match(old)
    }
    copied = _stems(names) | kept.keys()
    meshes = copied | _stems(taken)
    families: dict[str, list[tuple[str, str, str]]] = {}
    strays = []
    for name in sorted(names, key=lambda name: (bool(UNREAL_PREFIX.match(name)), name)):
        prefix, stem, suffix = _split(name, lambda mesh: mesh.casefold() in meshes)
        if prefix and stem.casefold() not in copied:
            strays.append((prefix, stem, suffix))
        else:
            families.setdefault(stem.casefold(), []).append((prefix, stem, suffix))
    namer = _Namer(taken, max_bytes, rename)
    for key, family in families.items():
        if key in kept:
            namer.join_family(family, kept[key])
        else:
            namer.name_family(family)
    for prefix, mesh, suffix in strays:
        namer.name_piece(prefix, mesh, suffix, rename(mesh))
    return namer.chosen


def name_families(names: list[str]) -> dict[str, str]:
    """For each name, a key that it shares with those that engines tie it to."""
    meshes = _stems(names)
    return {
        name: _split(name, lambda mesh: mesh.casefold() in meshes)[1].casefold() for name in names
    }


def family_stem(name: str) -> str:
    """Less an Unreal collider's prefix and number, or a level of detail."""
    return _split(name, lambda _: False)[1]


def _stems(names: Iterable[str]) -> set[str]:
    return {_split(name)[1].casefold() for name in names if not UNREAL_PREFIX.match(name)}


def _split(name: str, exists: Callable[[str], bool] = bool) -> tuple[str, str, str]:
    """What comes before the stem, the stem, and what comes after."""
    if prefix := UNREAL_PREFIX.match(name):
        candidates = unreal_mesh_names(name)
        numbered = candidates[-1] if name.rpartition("_")[2].isdigit() else candidates[0]
        stem = next(filter(exists, candidates), numbered)
        if len(name) - len(stem) > _LONGEST_ENDS:
            stem = candidates[0]
        return prefix[0], stem, name[prefix.end() + len(stem) :]
    detail = _LEVEL_OF_DETAIL.fullmatch(name)
    return ("", detail[1], detail[2]) if detail else ("", name, "")


class _Namer:
    def __init__(self, taken: set[str], max_bytes: int, rename: Callable[[str], str]) -> None:
        self._taken, self._max_bytes, self._rename = set(taken), max_bytes, rename
        self._counters: dict[tuple[str, str], int] = {}
        self.chosen: dict[str, str] = {}

    def name_family(self, members: list[tuple[str, str, str]]) -> None:
        """One new stem that leaves all their names free."""
        stem = base = self._rename(members[0][1])
        around = max(len((prefix + suffix).encode()) for prefix, _, suffix in members)
        while not all(self._is_free(prefix + stem + suffix) for prefix, _, suffix in members):
            ending = f".{self._next('', name_stem(base)):03}"
            stem = self._fitted(name_stem(base), around + len(ending)) + ending
        for prefix, old, suffix in members:
            # Two names that differ only in case cannot both take the one stem.
            if self._is_free(prefix + stem + suffix):
                self._take(prefix + old + suffix, prefix + stem + suffix)
            else:
                self.name_family([(prefix, old, suffix)])

    def join_family(self, members: list[tuple[str, str, str]], stem: str) -> None:
        for prefix, old, suffix in members:
            if prefix:
                self.name_piece(prefix, old, suffix, stem)
            elif self._is_free(stem + suffix):
                self._take(old + suffix, stem + suffix)
            else:
                self.name_family([(prefix, old, suffix)])

    def name_piece(self, prefix: str, mesh: str, suffix: str, stem: str) -> None:
        """A collider becomes one more piece of the mesh that is called `stem`."""
        name = prefix + stem + suffix
        while not self._is_free(name):
            ending = f"_{self._next(prefix, stem):02}"
            name = prefix + self._fitted(stem, len(prefix + ending)) + ending
        self._take(prefix + mesh + suffix, name)

    def _is_free(self, name: str) -> bool:
        return name not in self._taken and len(name.encode()) <= self._max_bytes

    def _next(self, prefix: str, stem: str) -> int:
        self._counters[prefix, stem] = self._counters.get((prefix, stem), 0) + 1
        return self._counters[prefix, stem]

    def _fitted(self, stem: str, others: int) -> str:
        """Markers end a name, so a long one loses its start."""
        room = self._max_bytes - others
        return stem.encode()[-room:].decode(errors="ignore") if room > 0 else ""

    def _take(self, old: str, new: str) -> None:
        self._taken.add(new)
        self.chosen[old] = new
