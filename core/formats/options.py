"""What the readers of all formats are given."""

from fnmatch import fnmatchcase
from typing import NamedTuple

from ..errors import ParseError


class NotALevelError(ParseError):
    """A sound file that is about something else. A search of a folder passes over it."""


class ReadOptions(NamedTuple):
    layers: tuple[str, ...] = ()
    """Patterns for the layers that collide. With none, all do."""

    def chooses(self, layer: str) -> bool:
        """A pattern may name the layer's whole path, the layer alone, or a group that holds it."""
        steps = layer.casefold().split("/")
        ends = range(1, len(steps) + 1)
        names = ["/".join(steps[start:end]) for end in ends for start in range(end)]
        patterns = map(str.casefold, self.layers)
        return any(name == p or fnmatchcase(name, p) for p in patterns for name in names)
