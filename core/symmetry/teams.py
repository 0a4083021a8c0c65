"""Words that name a team or a side, and what each becomes in another part of a symmetric level."""

import re
from collections.abc import Iterable, Sequence

from ..maths.symmetry import Symmetry
from ..scene.marks import name_stem
from .copy_names import other_side

Pair = tuple[str, str]
DEFAULT_TEAMS: tuple[Pair, ...] = (("Red", "Blue"), ("East", "West"), ("North", "South"))
_COMPASS_AXES = {"east": 0, "west": 0, "north": 1, "south": 1}
_NOTICEABLY = 1e-3


class _Swap:
    """Of whole words, also within CamelCase, keeping their case."""

    def __init__(self, pairs: Iterable[Pair]) -> None:
        self._others = {
            a.lower(): b for pair in reversed(list(pairs)) for a, b in (pair, pair[::-1])
        }
        words = "|".join(map(re.escape, sorted(self._others, key=len, reverse=True)))
        start = r"(?:(?<![^\W\d_])|(?<=[a-z])(?=[A-Z]))"
        end = r"(?:(?![^\W\d_])|(?<=[a-z])(?=[A-Z]))"
        self._words = re.compile(f"{start}(?i:{words}){end}") if words else None

    def __call__(self, text: str) -> str:
        return self._words.sub(self._counterpart, text) if self._words else text

    def _counterpart(self, found: re.Match[str]) -> str:
        word = found[0]
        other = self._others.get(word.lower(), word)
        if word.islower():
            return other.lower()
        return other.upper() if word.isupper() and len(word) > 1 else other[:1].upper() + other[1:]


class Teams:
    def __init__(self, pairs: Sequence[Pair], symmetry: Symmetry) -> None:
        self._symmetry = symmetry
        pairs = [(a.strip(), b.strip()) for a, b in pairs if a.strip() and b.strip()]
        self._swaps = {turn: _Swap(self._crossed(pairs, turn)) for turn in symmetry.turns}
        self._swap_all, self._swap_sides = _Swap(pairs), _Swap([("Left", "Right")])

    def swapped(self, text: str, turn: int) -> str:
        """What a name or a word reads in that part."""
        if "/" in text or "\\" in text:
            return text  # A path, whose counterpart may not exist.
        swapped = self._words_swapped(text, turn)
        return self._swap_sides(swapped) if self._symmetry.mirrors(turn) else swapped

    @staticmethod
    def reads_as_name(text: str) -> bool:
        """One word, or two such as "Red Team". Anything longer may be a sentence."""
        words = text.split()
        if len(words) == 2:
            return all(word.isalnum() and word[0].isupper() for word in words)
        return len(words) == 1

    def name(self, name: str, turn: int) -> str:
        """For a copy. Where no word tells it from the other parts, its turn's number does."""
        swapped = self.renamed(name, turn)
        if len(self._symmetry.normals) == 1:
            return swapped
        earlier = (self.renamed(name, other) for other in range(1, turn))
        if swapped != name and swapped not in earlier:
            return swapped
        stem = name_stem(swapped)
        return f"{stem}_{turn}{swapped[len(stem) :]}"

    def renamed(self, name: str, turn: int) -> str:
        """Only in a name does a lone L or R stand for a side."""
        swapped = self._words_swapped(name, turn)
        return other_side(swapped) if self._symmetry.mirrors(turn) else swapped

    def _words_swapped(self, text: str, turn: int) -> str:
        swapped = self._swaps[turn](text)
        # The map's north need not be Blender's.
        return self._swap_all(text) if swapped == text and len(self._swaps) == 1 else swapped

    def _crossed(self, pairs: Sequence[Pair], turn: int) -> list[Pair]:
        """Teams change across the first plane or with a half turn; directions, if reversed."""
        symmetry = self._symmetry
        if not symmetry.normals and len(symmetry.transforms) > 2:
            return []
        matrix, other_team = symmetry.transforms[turn], turn % 2 == 1
        return [
            pair
            for pair in pairs
            for axis in [_COMPASS_AXES.get(pair[0].lower())]
            if (other_team if axis is None else matrix[axis][axis] < _NOTICEABLY)
        ]
